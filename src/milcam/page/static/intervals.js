// The audit's intervals: how that of one group has narrowed, and how wide the others' are.

import { element, shape } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM, MARGIN] = [240, 92, 42, 16, 6];

const figures = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });
const short = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 });

// Each side by itself, since lengths are skewed.
function reach({ course }) {
  const [, total, low, high] = course.at(-1) ?? [];
  const percent = (end) => Math.round(100 * Math.abs(end - total) / total);
  return total ? `−${percent(low)} +${percent(high)} %` : "–";
}

function funnel({ course, drawn }) {
  const [lowest, highest] = [
    Math.min(...course.map((point) => point[2])),
    Math.max(...course.map((point) => point[3])),
  ];
  const x = (counted) => LEFT + (WIDTH - LEFT - MARGIN) * counted / drawn;
  const y = (length) => MARGIN + (HEIGHT - BOTTOM - MARGIN) * (highest - length) / (highest - lowest || 1);
  const along = (column) => course.map((point) => `${x(point[0])},${y(point[column])}`);
  const text = (left, top, anchor, content) => shape("text", { x: left, y: top, "text-anchor": anchor }, content);
  const [counted, total] = course.at(-1);
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The interval, by the number of answers" },
    shape("path", { class: "axis", d: `M${LEFT} 0V${HEIGHT - BOTTOM + 3}H${WIDTH}` }),
    shape("polygon", { points: [...along(3), ...along(2).reverse()].join(" ") }),
    shape("polyline", { points: along(1).join(" ") }),
    shape("circle", { cx: x(counted), cy: y(total), r: 3 }),
    ...[lowest, highest].map((length) => text(LEFT - 4, y(length) + 4, "end", short(length))),
    text(LEFT, HEIGHT - 1, "start", "0"),
    text(WIDTH, HEIGHT - 1, "end", `${drawn} answers`),
  );
}

export function intervalParts(groups, name) {
  const group = groups.find((each) => each.name === name);
  if (!group) return [];
  const [, total, low, high] = group.course.at(-1) ?? [];
  const row = (own) => {
    const cells = [own.name, `${own.counted} of ${own.drawn}`, reach(own)].map((cell) => element("td", {}, cell));
    return element("tr", { className: own === group ? "good" : "" }, ...cells);
  };
  const found = () => [
    element("p", {}, element("b", { className: "root" }, `${figures(total)} ${group.unit}`), ` ${reach(group)}`),
    element("p", {}, `95 % interval: ${figures(low)} to ${figures(high)}`),
    funnel(group),
  ];
  return [
    element("h2", {}, `Total length${group.name && `: ${group.name}`}`),
    ...group.course.length
      ? found()
      : [element("p", {}, "Too few answers for an interval yet. They count in order, so skip none.")],
    ...groups.length > 1 ? [element("div", { className: "groups" }, element("table", {}, ...groups.map(row)))] : [],
  ];
}
