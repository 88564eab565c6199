// One item, large, with its mask over it.

import { byId, fill, holdOnly } from "./dom.js";
import { captionParts } from "./grid.js";
import { decoded, failure, keep, loaded, maskAddress, patchesOf, pictureAddress, want } from "./pictures.js";
import { onReply } from "./server.js";
import { current, nearby, state } from "./state.js";
import { scaleOf, view } from "./view.js";

const MOST_PATCHES = 24;

let painted = [];

export function drawSingle(mode) {
  const name = current();
  const card = state.cards.get(name);
  const needsMask = state.showsMask || mode.drag;
  const layersOf = (own) => [pictureAddress(own, true), needsMask && maskAddress(own, true)];
  want(layersOf(name), card ? nearby().flatMap(layersOf) : []);
  const matrix = view(mode.keepsZoom);
  const picture = card && (loaded(pictureAddress(name, true)) ?? loaded(pictureAddress(name, false)));
  const [width, height] = card?.size ?? [1, 1];
  holdOnly(byId("stage"), picture ? [picture] : []);
  Object.assign(byId("stage").style, { width: `${width}px`, height: `${height}px`, transform: matrix });
  byId("unseen").textContent = picture ? "" : failure(pictureAddress(name, true)) ?? "Loading…";
  paint(picture && state.showsMask && maskAddress(name, true), matrix, width, height);
  const marks = byId("marks").firstElementChild;
  marks.setAttribute("transform", matrix);
  marks.replaceChildren(...picture ? mode.marks?.(name) ?? [] : []);
  const controls = () => mode.controls?.(name) ?? [];
  fill(
    byId("caption"),
    [name, card?.title, card?.note, card?.is_unusable],
    () => [...controls(), ...captionParts(card)],
  );
  mode.showAnswer?.(byId("caption"), name);
}

// Scaled here, since a browser would scale a canvas so coarsely that thin roots break up.
function paint(address, matrix, width, height) {
  const mask = loaded(address);
  const canvas = byId("overlay");
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  const content = [mask, address, String(matrix), ...size];
  if (content.every((part, index) => part === painted[index])) return;
  painted = content;
  [canvas.width, canvas.height] = size;
  if (!canvas.classList.toggle("painted", Boolean(mask))) return;
  const context = canvas.getContext("2d");
  context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(matrix));
  Object.assign(context, { imageSmoothingEnabled: scaleOf(matrix) < 3, imageSmoothingQuality: "medium" });
  context.drawImage(mask, 0, 0, width, height);
  context.globalCompositeOperation = "lighter"; // leaves no seam
  for (const { image, box } of patchesOf(address)) {
    context.clearRect(...box);
    context.drawImage(image, ...box);
  }
}

// A stroke's reply holds only the part of the mask that it changed.
onReply(async (name, { patch, cards }) => {
  if (!name || !loaded(maskAddress(name, true))) return;
  const [before, after] = [maskAddress(name, true), maskAddress(name, true, cards[name].mask)];
  const [image, patches] = [loaded(before), patchesOf(before)];
  if (patch && patches.length < MOST_PATCHES) {
    keep(after, image, [...patches, { image: await decoded(patch.source), box: patch.box }]);
  } else if (name === current() && after !== before) keep(after, await decoded(after), []);
});
