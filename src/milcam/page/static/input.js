// Keys, buttons and the pointer: the same ways to move, zoom and undo in every tab.

import { byId, dropFocus, showStatus } from "./dom.js";
import { COLUMNS } from "./grid.js";
import { failure, loaded, pictureAddress } from "./pictures.js";
import { act, undo } from "./server.js";
import { changed, current, moveTo, PAGE_SIZE, state, visitBeside } from "./state.js";
import { fit, inImage, isZoomed, onScreen, panBy, stepZoom, zoomBy } from "./view.js";

const LEAST_DRAG = 5; // screen pixels; less is a click
const PAN_STEP = 150;
const ARROWS = { arrowleft: [1, 0], arrowright: [-1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

const viewport = byId("viewport");
let pointer; // where it is, while it is over the picture
let holdsSpace = false;

// An answer counts only for a picture that the user can see, or whose place says why there is none.
export function isOnScreen(name) {
  const addresses = [false, ...state.isSingle ? [true] : []].map((isFull) => pictureAddress(name, isFull));
  const isShown = state.cards.has(name) && addresses.some((address) => loaded(address) || failure(address));
  if (name && !isShown) showStatus("Not counted: the picture was still loading", "hint");
  return isShown;
}

export function mayAnswer() {
  if (state.isParked) showStatus("Not counted: that was answered. Press an arrow key to go on.", "hint");
  return !state.isParked && isOnScreen(current());
}

export function showVisit(name) {
  if (!name) return;
  Object.assign(state, { visit: name === state.names[state.position] ? null : name, isParked: false });
  changed();
}

function setSingle(isSingle) {
  state.isSingle = isSingle && state.names.length > 0;
  moveTo(state.position);
  fit();
}

function vertical(step) {
  if (!state.isSingle) moveTo(state.position + step * COLUMNS);
  else if (state.cards.get(current())?.visits) showVisit(visitBeside(step));
  else moveTo(state.position + step * 10);
}

const stride = () => state.isSingle ? 1 : PAGE_SIZE;
const COMMON_KEYS = {
  arrowleft: () => moveTo(state.position - (state.isParked ? 0 : 1)),
  arrowright: () => moveTo(state.position + 1),
  arrowup: () => vertical(-1),
  arrowdown: () => vertical(1),
  pageup: () => moveTo(state.position - stride()),
  pagedown: () => moveTo(state.position + stride()),
  home: () => moveTo(0),
  end: () => moveTo(Infinity),
  z: () => state.isSingle ? stepZoom(pointer) : setSingle(true),
  "+": () => state.isSingle && zoomBy(1.5, pointer),
  "-": () => state.isSingle && zoomBy(1 / 1.5, pointer),
  escape: () => state.isSingle && isZoomed() ? fit() : setSingle(false),
  u: undo,
  m: () => {
    state.showsMask = !state.showsMask;
    changed();
  },
};

export function listen(mode) {
  const keys = { ...COMMON_KEYS, ...mode.keys };
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    if (document.activeElement.matches("input[type=search], input[type=number], select")) return;
    let action = event.ctrlKey || event.metaKey ? key === "z" && undo : !event.altKey && keys[key];
    if (key === " ") action = () => holdSpace(true);
    if (event.shiftKey && key in ARROWS && state.isSingle) {
      action = () => panBy(...ARROWS[key].map((way) => way * PAN_STEP));
    }
    if (!action || (key === "enter" && document.activeElement.matches("button, a"))) return;
    event.preventDefault();
    if (!event.repeat || /^arrow|^page|^[-+[\]]$/.test(key)) action();
  };
  document.onkeyup = (event) => event.key === " " && holdSpace(false);
  globalThis.onblur = () => holdSpace(false);
  globalThis.onresize = changed;
  document.onclick = (event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail) button?.blur();
    if (event.detail > 1 && button?.matches("[data-once]")) return;
    if (button?.dataset.key) keys[button.dataset.key]();
    if (button?.dataset.action) act(button.dataset.action);
  };
  viewport.classList.toggle("draws", Boolean(mode.click));
  listenToPointer(mode);
}

function holdSpace(isHeld) {
  holdsSpace = isHeld;
  viewport.classList.toggle("pans", isHeld);
}

function listenToPointer(mode) {
  let press = null;
  let wasClick = false;
  viewport.oncontextmenu = (event) => event.preventDefault();
  viewport.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoomBy(Math.exp(-Math.max(-200, Math.min(200, pixels)) / (event.ctrlKey ? 100 : 400)), onScreen(event));
  };
  viewport.onpointerdown = (event) => {
    dropFocus();
    viewport.setPointerCapture(event.pointerId);
    const pans = event.button !== 0 || holdsSpace || !mode.drag;
    press = { name: current(), start: onScreen(event), points: pans ? null : [inImage(event)], isDrag: false };
    pointer = press.start;
  };
  viewport.onpointermove = (event) => {
    const last = press?.isDrag ? pointer : press?.start;
    pointer = onScreen(event);
    mode.hover?.(pointer);
    if (!press) return;
    press.isDrag ||= Math.hypot(pointer[0] - last[0], pointer[1] - last[1]) > LEAST_DRAG;
    press.points?.push(inImage(event));
    if (!press.isDrag) return;
    if (press.points) mode.dragging(press.points);
    else panBy(pointer[0] - last[0], pointer[1] - last[1]);
  };
  viewport.onpointerup = viewport.onpointercancel = (event) => {
    const counts = press?.name === current() && event.type === "pointerup";
    wasClick = counts && !press.isDrag && !holdsSpace;
    if (counts && press.isDrag && press.points) mode.drag(press.points);
    mode.dragging?.(null);
    press = null;
  };
  viewport.onpointerleave = () => mode.hover?.(pointer = undefined);
  // The second half of a double click would meet the next item.
  viewport.onclick = (event) => {
    if (!wasClick || event.detail > 1) return;
    if (mode.click) mode.click(inImage(event), event);
    else stepZoom(onScreen(event));
  };
}
