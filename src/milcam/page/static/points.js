// The tab that takes a point on each frame of a sequence.

import { shape } from "./dom.js";
import { isOnScreen, mayAnswer } from "./input.js";
import { save } from "./server.js";
import { answerOf, changed, current, moveOn, state } from "./state.js";

export default {
  start: { isSingle: true, showsMask: true },
  keepsZoom: true,

  keys: {
    n() {
      if (!mayAnswer()) return;
      save(current(), [], []);
      moveOn();
    },
  },

  click(place, event) {
    if (!(event.shiftKey ? isOnScreen(current()) : mayAnswer())) return;
    const point = place.map(Math.floor);
    if (point.some((at, axis) => at < 0 || at >= state.cards.get(current()).size[axis])) return;
    const points = [...event.shiftKey ? answerOf(current()) : [], point];
    save(current(), points, points);
    if (event.shiftKey) changed();
    else moveOn();
  },

  marks: (name) => answerOf(name).map(([x, y]) => shape("path", { class: "point", d: `M${x + 0.5} ${y + 0.5}h0.01` })),
};
