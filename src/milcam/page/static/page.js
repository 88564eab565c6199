// Starts the page, and draws the frame that every tab shares.

import audit from "./audit.js";
import { byId, count, element, fill } from "./dom.js";
import { findAsAddressed } from "./filters.js";
import { drawGrid } from "./grid.js";
import { listen, showVisit } from "./input.js";
import labels from "./labels.js";
import points from "./points.js";
import review from "./review.js";
import { drawRunning } from "./running.js";
import { keepInStep, request } from "./server.js";
import { drawSingle } from "./single.js";
import { changed, current, moveTo, nearby, onChange, state } from "./state.js";

const TABS = {
  images: ["Label images", labels],
  tiles: ["Label tiles", labels],
  review: ["Review", review],
  audit: ["Audit", audit],
  points: ["Points", points],
};

function drawBar() {
  const { names, position, more } = state;
  byId("position").textContent = `${count(Math.min(position + 1, names.length))} of ${count(names.length)}${
    more === null ? "" : "+"
  }`;
  Object.assign(byId("slider"), { max: Math.max(0, names.length - 1), value: position });
  const hasMasks = nearby().some((name) => state.cards.get(name)?.mask);
  Object.assign(byId("mask"), { disabled: !hasMasks, ariaPressed: hasMasks && state.showsMask });
  byId("mask").title = hasMasks ? "" : "There is no mask yet. Make some with milcam run.";
  byId("back").disabled = !state.isSingle;
}

function drawPanel(mode) {
  const { counts = {}, put_back: putBack = {} } = state.summary;
  const tally = ([name, number]) => element("span", { className: name }, element("b", {}, count(number)), ` ${name}`);
  fill(byId("counts"), counts, () => Object.entries(counts).map(tally));
  byId("finished").textContent = mode.finished?.() ||
    (state.isParked && !state.visit ? "That was the last one here." : "");
  byId("finished").hidden = !byId("finished").textContent;

  const losses = Object.entries(putBack).map(([sheet, number]) =>
    `Another program saved ${sheet} without ${number} of your latest answers, which milcam has put back. `
  );
  byId("put-back").hidden = !losses.length;
  byId("put-back").firstElementChild.textContent = losses.join("");

  const visits = state.cards.get(current())?.visits ?? [];
  const button = ({ name, date }) =>
    element("button", { ariaPressed: name === current(), onclick: () => showVisit(name) }, date);
  byId("visits").hidden = !state.isSingle || visits.length < 2;
  byId("aligned").textContent = visits.find(({ name }) => name === current())?.matrix ? "aligned" : "not aligned";
  fill(byId("visits").lastElementChild, [current(), visits], () => visits.map(button));
}

function draw(mode) {
  const isEmpty = current() === undefined;
  Object.assign(byId("empty"), { hidden: !isEmpty, textContent: mode.empty ?? "Nothing here. Choose something else." });
  byId("grid").hidden = isEmpty || state.isSingle;
  byId("single").hidden = isEmpty || !state.isSingle;
  drawBar();
  drawPanel(mode);
  drawRunning(mode);
  mode.draw?.();
  if (!isEmpty) (state.isSingle ? drawSingle : drawGrid)(mode);
}

async function start() {
  const { tabs, first } = await request("tabs");
  state.tab = new URLSearchParams(location.search).get("tab") ?? first;
  const link = (tab) =>
    element("a", { href: `?tab=${tab}`, ariaCurrent: tab === state.tab ? "page" : null }, TABS[tab][0]);
  byId("tabs").append(...tabs.map(link));
  const [title, mode] = TABS[state.tab];
  document.title = `${title} · milcam`;
  await findAsAddressed();
  for (const part of document.querySelectorAll(`[data-for]:not([data-for~="${state.tab}"])`)) {
    part.toggleAttribute("hidden", true);
  }
  Object.assign(state, mode.start);
  byId("slider").oninput = (event) => moveTo(event.target.valueAsNumber);
  byId("size").oninput = changed;
  listen(mode);
  onChange(() => draw(mode));
  document.body.className = "ready";
  await keepInStep();
}

start().catch((error) => document.body.append(element("p", { id: "refusal", role: "alert" }, error.message)));
