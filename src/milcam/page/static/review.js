// The tab that corrects masks.

import { byId } from "./dom.js";
import { painting } from "./painting.js";
import { current, state } from "./state.js";

export default {
  ...painting,
  run: () => state.summary.trains ? "Relearn from the corrections" : "Measure with the corrections",

  draw() {
    painting.draw();
    const reason = state.summary.trains && state.cards.get(current())?.unteaching;
    byId("teaching").hidden = !reason;
    byId("teaching").textContent = `This image ${reason}: corrections change its traits, but teach nothing.`;
  },
};
