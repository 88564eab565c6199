// The tools that put a mask right, in Review and in Audit.

import { byId, shape, showStatus } from "./dom.js";
import { isOnScreen } from "./input.js";
import { failure, loaded, maskAddress } from "./pictures.js";
import { save } from "./server.js";
import { changed, current, state } from "./state.js";
import { scaleOf, view } from "./view.js";

const TOOL_KEYS = { f: "fix", r: "root", s: "soil", e: "erase" };
const COLOURS = { add: "added", root: "added", soil: "soil", erase: "skip" };
const HAND_SHAKE = 5; // screen pixels
const SIZE_STEP = 1.3;

let tool = "fix";
let drawn = null; // the stroke under the pointer
const unsaved = new Set();

const size = () => byId("size").valueAsNumber;
const gesture = (name, points) => ({
  tool: name,
  points,
  radius: (tool === "fix" ? HAND_SHAKE : size() / 2) / scaleOf(view()),
});
const stroke = (points) => gesture(tool === "fix" ? "add" : tool, points);

// Like a label, a gesture counts only for a mask that the user has had before them.
export function seesMask() {
  const address = maskAddress(current(), true);
  if (!state.isSingle || !isOnScreen(current())) return false;
  if (!loaded(address)) showStatus(failure(address) ?? "Not counted: the mask was still loading", "hint");
  return Boolean(loaded(address));
}

async function apply(given) {
  if (!seesMask()) return;
  const entry = { name: current(), ...given };
  state.showsMask = true;
  unsaved.add(entry);
  await save(entry.name, given);
  unsaved.delete(entry);
  changed();
}

function choose(name) {
  tool = name;
  changed();
}

function resize(factor) {
  byId("size").value = factor > 1 ? Math.ceil(size() * factor) : Math.floor(size() * factor);
  changed();
}

export const painting = {
  start: { isSingle: true, showsMask: true },

  keys: {
    ...Object.fromEntries(Object.entries(TOOL_KEYS).map(([key, name]) => [key, () => choose(name)])),
    x: () => isOnScreen(current()) && save(current(), state.cards.get(current()).is_unusable ? "usable" : "unusable"),
    "[": () => resize(1 / SIZE_STEP),
    "]": () => resize(SIZE_STEP),
  },

  click(point) {
    if (tool === "fix" && !state.showsMask) showStatus("Press M to see the pieces", "hint");
    else apply(gesture(tool === "fix" ? "remove" : tool, [point]));
  },

  drag: (points) => apply(stroke(points)),

  dragging(points) {
    drawn = points && stroke(points);
    changed();
  },

  hover(place) {
    byId("brush").toggleAttribute("hidden", !place);
    if (place) byId("brush").setAttribute("transform", `translate(${place})`);
  },

  marks(name) {
    const strokes = [...[...unsaved].filter((entry) => entry.name === name), drawn];
    return strokes.filter((each) => each && each.tool in COLOURS).map(({ tool: own, points, radius }) =>
      shape("polyline", {
        class: COLOURS[own],
        points: [points[0], ...points].join(" "),
        "stroke-width": own === "add" ? radius / 2 : 2 * radius,
      })
    );
  },

  draw() {
    for (const button of byId("tools").querySelectorAll("button")) {
      button.ariaPressed = TOOL_KEYS[button.dataset.key] === tool;
    }
    byId("size").parentElement.hidden = tool === "fix";
    byId("fix-help").hidden = tool !== "fix";
    byId("brush").setAttribute("r", tool === "fix" ? 0 : size() / 2);
  },
};
