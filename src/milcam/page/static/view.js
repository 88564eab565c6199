// Zooming and panning. `view` takes an image's pixels to the viewport's.

import { byId } from "./dom.js";
import { changed, current, state } from "./state.js";

const MOST_ZOOM = 24; // screen pixels to one of the image
const STEPS = [1, 2, 4, 8];

const viewport = byId("viewport");
let chosen = null; // null fits the image
let shown = {};

const sizeNow = () => state.cards.get(current())?.size ?? [1, 1];
export const scaleOf = (matrix) => Math.hypot(matrix.a, matrix.b);

function fitted([width, height] = sizeNow()) {
  const scale = Math.min(viewport.clientWidth / width, viewport.clientHeight / height);
  const [left, top] = [viewport.clientWidth - scale * width, viewport.clientHeight - scale * height];
  return new DOMMatrix([scale, 0, 0, scale, left / 2, top / 2]);
}

// Another visit of the same window keeps the same soil under the pointer, and another frame keeps the zoom.
export function view(keepsZoom = false) {
  const name = current();
  const card = state.cards.get(name);
  if (card && name !== shown.name) {
    const [from, to] = [shown.name, name].map((own) => card.visits?.find((visit) => visit.name === own));
    const isVisit = from && state.visit !== shown.visit;
    // A visit that could not be aligned takes the place of the one before, and hands that on.
    const place = to?.matrix ? new DOMMatrix(to.matrix) : isVisit && shown.place;
    if (isVisit && shown.place) chosen = (chosen ?? fitted(shown.size)).multiply(shown.place.inverse()).multiply(place);
    else if (!isVisit && !keepsZoom) chosen = null;
    shown = { name, size: card.size, visit: state.visit, place };
  }
  return chosen ?? fitted();
}

export const isZoomed = () => chosen !== null && scaleOf(chosen) > 1.05 * scaleOf(fitted());

/** @returns {[number, number]} */
export function onScreen(event) {
  const { left, top } = viewport.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

export function inImage(event) {
  const { x, y } = view().inverse().transformPoint(new DOMPoint(...onScreen(event)));
  return [x, y];
}

export function fit() {
  chosen = null;
  changed();
}

export function zoomBy(factor, [x, y] = [viewport.clientWidth / 2, viewport.clientHeight / 2]) {
  const scale = Math.min(scaleOf(view()) * factor, Math.max(MOST_ZOOM, scaleOf(fitted())));
  if (scale <= 1.001 * scaleOf(fitted())) return fit();
  const growth = scale / scaleOf(view());
  chosen = new DOMMatrix().scale(growth, growth, 1, x, y).multiply(view());
  panBy(0, 0);
}

export function stepZoom(place) {
  const zoom = scaleOf(view()) / scaleOf(fitted());
  const next = STEPS.find((step) => step > 1.05 * zoom && scaleOf(view()) < MOST_ZOOM / 1.05) ?? 1;
  zoomBy(next / zoom, place);
}

// The image always reaches the middle of the viewport, so it cannot get lost.
export function panBy(right, down) {
  const moved = new DOMMatrix().translate(right, down).multiply(view());
  const middle = moved.inverse().transformPoint(new DOMPoint(viewport.clientWidth / 2, viewport.clientHeight / 2));
  const [beyondX, beyondY] = [middle.x, middle.y].map((at, axis) => at - Math.max(0, Math.min(sizeNow()[axis], at)));
  chosen = moved.translate(beyondX, beyondY);
  changed();
}
