// The button that runs the workflow, and its progress.

import { byId } from "./dom.js";
import { state } from "./state.js";

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

export function drawRunning(mode) {
  const { state: stage, share = 0, text, seconds } = state.summary.run ?? {};
  const [button, bar, note] = byId("run").children;
  byId("run").hidden = !mode.run;
  Object.assign(button, { textContent: mode.run?.(), disabled: stage === "running" });
  Object.assign(bar, { hidden: stage !== "running", value: share });
  const notes = {
    running: `${clock(seconds)} · ${text}. You can go on working.`,
    done: "Finished. The masks and tables are up to date as of its start.",
    failed: text,
  };
  Object.assign(note, { hidden: !stage, className: stage === "done" ? "good" : stage, textContent: notes[stage] });
}
