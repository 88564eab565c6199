// Talking to milcam: lists, cards, answers and undo.

import { byId, showStatus } from "./dom.js";
import { changed, moveTo, nearby, onChange, show, state } from "./state.js";

const POLL_MS = 700;
const NEAR_THE_END = 24;

export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error("milcam has stopped. Start it again, and open the new address.");
  }
  if (response.status > 400) throw new Error(`milcam failed (${response.status}). Its terminal says why.`);
  const reply = await response.json();
  if (reply.error) throw new Error(reply.error, { cause: reply.is_hint });
  return reply;
}

let query = new URLSearchParams();
let isExtending = false;

export async function list(filters) {
  const asked = query = new URLSearchParams(filters);
  await writes;
  const listing = await request(`${state.tab}/list?${asked}`);
  if (asked === query) {
    Object.assign(state, { names: listing.names, more: listing.more ?? null });
    moveTo(listing.start);
  }
  return listing;
}

async function extend() {
  const { names } = state;
  isExtending = true;
  const listing = await request(`${state.tab}/list?${query}&from=${state.more}`).finally(() => isExtending = false);
  if (names !== state.names) return;
  const known = new Set(names);
  Object.assign(state, { names: names.concat(listing.names.filter((name) => !known.has(name))), more: listing.more });
  moveTo(state.position + (state.isParked ? 1 : 0));
}

let writes = Promise.resolve(); // one at a time, so that answers and undos land in the order that they were given
let waiting = 0;
let written = 0;
let isPolling = false;
let pollFailure = null;

// Cards are asked for again and again, so the page shows what other tabs and programs have saved.
export async function poll() {
  if (isPolling) return;
  isPolling = true;
  const before = waiting ? null : written;
  try {
    const { cards, summary } = await request(`${state.tab}/state?names=${nearby()}`);
    const isFresh = !waiting && written === before;
    for (const [name, card] of Object.entries(cards)) {
      if (isFresh || !state.cards.has(name)) state.cards.set(name, card);
    }
    if (isFresh) state.summary = summary;
    if (byId("status").textContent === pollFailure) showStatus("");
    pollFailure = null;
  } catch (error) {
    if (pollFailure !== error.message) showStatus(pollFailure = error.message, "failed");
  }
  isPolling = false;
  changed();
}

export function keepInStep() {
  onChange(() => {
    if (!pollFailure && nearby().some((name) => !state.cards.has(name))) poll();
    if (state.more !== null && !isExtending && state.position + NEAR_THE_END > state.names.length) extend();
  });
  setInterval(() => document.hidden || poll(), POLL_MS);
  document.onvisibilitychange = poll;
  globalThis.onbeforeunload = (event) => waiting ? event.preventDefault() : undefined;
  return poll();
}

const refused = new Set(); // items whose further answers were given before their user saw the refusal
const replyHandlers = [];
export const onReply = (handler) => replyHandlers.push(handler);

function refuse(name, reason) {
  showStatus(`${name ? "Not saved" : "Not done"}: ${reason}`, "failed");
  refused.add(name);
  if (name) show(name);
}

// `send` returns the request, once its turn has come. Resolves to the reply, or to nothing if it failed.
function write(name, send, done = "Saved") {
  if (!waiting++ || byId("status").className === "hint") showStatus("Saving…");
  state.isSaving = true;
  return writes = writes.then(async () => {
    let reply;
    try {
      reply = refused.has(name) ? undefined : await send();
      if (reply) {
        for (const handler of replyHandlers) await handler(name, reply);
        for (const [own, card] of Object.entries(reply.cards)) state.cards.set(own, card);
        state.summary = reply.summary;
      }
    } catch (error) {
      if (error.cause) showStatus(error.message, "hint");
      else refuse(name, error.message);
    }
    written++;
    if (!--waiting) {
      if (refused.size) poll();
      else if (!byId("status").className) showStatus(done);
      state.isSaving = false;
      refused.clear();
      state.unsaved.clear();
    }
    changed();
    return reply;
  });
}

// Each tab undoes its own answers only, and remembers them through a reload.
const storageKey = () => `${location.pathname}${state.tab}`;
let steps;
const history = () => steps ??= JSON.parse(sessionStorage.getItem(storageKey()) ?? "[]");
const remember = () =>
  sessionStorage.setItem(storageKey(), JSON.stringify(history().filter((step) => "ticket" in step)));

// `shown` is what the item's answer will be, where the page can tell.
export function save(name, answer, shown) {
  const step = {
    name,
    before: shown === undefined ? undefined : state.unsaved.get(name) ?? state.cards.get(name).answer,
  };
  if (shown !== undefined) state.unsaved.set(name, shown);
  history().push(step);
  const send = async () => {
    const reply = await request(`${state.tab}/answer/${name}`, { seen: state.cards.get(name).answer, answer });
    step.ticket = reply.ticket;
    return reply;
  };
  return write(name, send).then((reply) => {
    if (!reply) steps = history().filter((other) => other !== step);
    remember();
    return reply;
  });
}

// The page steps back at once, so that the next key meets the item that the user means.
export function undo() {
  const step = history().pop();
  if (!step) return showStatus("Nothing to undo", "hint");
  if (step.before !== undefined) state.unsaved.set(step.name, step.before);
  const send = () => "ticket" in step && request(`${state.tab}/undo/${step.name}`, { ticket: step.ticket });
  write(step.name, send, "Undone").then(remember);
  show(step.name);
}

export const act = (action, body = {}) => write(null, () => request(`${state.tab}/do/${action}`, body), "");
