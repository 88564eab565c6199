// The tab that corrects masks.

import { byId } from "./dom.js";
import { painting } from "./painting.js";
import { current, state } from "./state.js";

export default {
  ...painting,
  run: "Relearn from the corrections",

  draw() {
    painting.draw();
    const reason = state.cards.get(current())?.unteaching;
    byId("teaching").hidden = !reason;
    byId("teaching").textContent = `This image ${reason}: corrections change its traits, but teach nothing.`;
  },
};
