// The menus that find items again. The page's address keeps them through a reload.

import { byId, dropFocus, element, fill, showStatus } from "./dom.js";
import { list } from "./server.js";
import { state } from "./state.js";

const TYPING_MS = 150;
const form = byId("filters");
let edits = 0;

export async function find(chosen) {
  const asked = edits;
  const listing = await list(chosen);
  if (asked !== edits) return listing; // a slow reply must not undo a later choice
  for (const menu of form.querySelectorAll("select")) {
    const entries = listing.filters[menu.name] ?? [];
    fill(menu, entries, () => entries.map(([value, caption]) => element("option", { value }, caption)));
    menu.value = chosen[menu.name] ?? "";
    menu.hidden = entries.length < (menu.name === "show" ? 1 : 3);
  }
  history.replaceState(null, "", `?${new URLSearchParams({ tab: state.tab, ...chosen })}`);
  return listing;
}

export function findAgain() {
  const chosen = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  return find(chosen).catch((error) => showStatus(error.message, "failed")).finally(() => form.ariaBusy = false);
}

export function findAsAddressed() {
  const { tab: _, ...chosen } = Object.fromEntries(new URLSearchParams(location.search));
  form.elements.name.value = chosen.name ?? "";
  return find(chosen);
}

let timer;
form.oninput = (event) => {
  const isMenu = event.target.matches("select");
  if (isMenu) dropFocus();
  form.ariaBusy = true;
  edits += 1;
  clearTimeout(timer);
  timer = setTimeout(findAgain, isMenu ? 0 : TYPING_MS);
};
form.onsubmit = (event) => {
  event.preventDefault();
  dropFocus();
};
