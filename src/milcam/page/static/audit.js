// The tab that confirms the sampled masks.

import { byId, count, dropFocus, fill } from "./dom.js";
import { findAgain } from "./filters.js";
import { mayAnswer, showVisit } from "./input.js";
import { intervalParts } from "./intervals.js";
import { painting, seesMask } from "./painting.js";
import { act, save } from "./server.js";
import { changed, current, moveOn, state } from "./state.js";

let listed = null; // how many were drawn when the list was made

function confirm() {
  if (state.visit) return showVisit(state.names[state.position]);
  if (!state.isSingle || !state.showsMask) {
    Object.assign(state, { isSingle: true, showsMask: true });
    return changed();
  }
  if (!mayAnswer() || !seesMask()) return;
  save(current(), "confirm");
  moveOn();
}

byId("enlarge").onsubmit = (event) => {
  event.preventDefault();
  dropFocus();
  act("enlarge", { more: byId("more").valueAsNumber });
};

export default {
  ...painting,
  run: () => "Write summary.tsv",
  empty: "No sample has been drawn yet. Drawn images never teach the model, so correct and relearn first.",
  keys: { ...painting.keys, enter: confirm },

  showAnswer(container, name) {
    container.classList.toggle("confirmed", Boolean(state.cards.get(name)?.is_confirmed));
  },

  draw() {
    painting.draw();
    const { sample, groups = [] } = state.summary;
    if (!sample) return;
    if (listed === null && !sample.drawn) byId("more").value = sample.usual;
    if (listed !== null && listed !== sample.drawn) findAgain();
    listed = sample.drawn;
    byId("confirm").disabled = !sample.drawn;
    byId("confirm").firstChild.data = state.visit ? "Back to the sample " : "It is right: confirm ";
    byId("enlarge").hidden = sample.drawn === sample.units;
    byId("enlarge").lastElementChild.textContent = `${sample.drawn ? "more " : ""}of ${count(sample.units)}`;
    const group = state.cards.get(state.names[state.position])?.group;
    fill(byId("intervals"), [groups, group], () => intervalParts(groups, group));
  },

  finished: () => state.names.length > 0 && state.summary.counts?.["to do"] === 0 && "All answered.",
};
