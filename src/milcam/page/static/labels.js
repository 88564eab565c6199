// The tabs that label images and tiles.

import { byId, count, element, fill } from "./dom.js";
import { isOnScreen, mayAnswer } from "./input.js";
import { save } from "./server.js";
import { answerOf, current, moveOn, show, state } from "./state.js";

const LABELS = { r: "root", s: "soil", k: "skip" };
const FEWEST_FRESH = 15;
const STILL_HELPING = 0.1; // the share of fresh labels that the model gets wrong

function give(name, label) {
  save(name, label, label);
  if (name !== current()) show(name);
  if (label) moveOn();
  else show(name);
}

const percent = (part, whole) => whole ? `${Math.round(100 * part / whole)} %` : "–";

function advice({ fresh, fresh_right: right }) {
  if (fresh < FEWEST_FRESH) return `Label ${FEWEST_FRESH - fresh} more to see whether labels still help.`;
  const found = `It gets ${fresh - right} of your ${fresh} newest labels wrong, so`;
  return fresh - right > STILL_HELPING * fresh
    ? `${found} more labels still help. Train again.`
    : `${found} more like these teach it little. Correct its masks in Review.`;
}

function agreementParts(agreement) {
  const row = (tag, ...cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const last = agreement.models.at(-1);
  const [right, all] = last ? [last.root_right + last.soil_right, last.root + last.soil] : [0, 0];
  const rows = agreement.models.map((model) =>
    row("td", count(model.labels), percent(model.root_right, model.root), percent(model.soil_right, model.soil))
  );
  return [
    element("h2", {}, "The model"),
    element(
      "p",
      {},
      all ? `agrees with ${count(right)} of ${count(all)} held-out labels.` : "has no held-out labels yet.",
    ),
    ...all ? [element("table", {}, row("th", "Study's labels", "root", "soil"), ...rows)] : [],
    element("p", {}, advice(agreement)),
  ];
}

function setAside() {
  if (answerOf(current()) === "unusable") save(current(), "usable");
  else give(current(), "unusable");
}

const labelKeys = Object.entries({ ...LABELS, delete: "", backspace: "" })
  .map(([key, label]) => [key, () => mayAnswer() && give(current(), label)]);

export default {
  run: () => "Train the model",
  keys: { ...Object.fromEntries(labelKeys), x: () => mayAnswer() && setAside() },

  controls(name) {
    const buttons = Object.values(LABELS).map((label) => {
      const onclick = (event) => event.detail < 2 && isOnScreen(name) && give(name, label);
      return element("button", { className: label, onclick }, label);
    });
    return [element("div", { className: "answers" }, ...buttons)];
  },

  showAnswer(container, name) {
    for (const button of container.querySelectorAll("button")) button.ariaPressed = button.className === answerOf(name);
  },

  draw() {
    const { agreement } = state.summary;
    byId("agreement").hidden = !agreement;
    if (agreement) fill(byId("agreement"), agreement, () => agreementParts(agreement));
  },

  finished: () => state.summary.is_finished && "All labelled.",
};
