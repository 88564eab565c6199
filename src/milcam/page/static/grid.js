// Eight items at a glance.

import { byId, element, fill, holdOnly } from "./dom.js";
import { failure, loaded, maskAddress, pictureAddress, want } from "./pictures.js";
import { current, gridPage, nearby, show, state } from "./state.js";

export const COLUMNS = 4;

export function captionParts(card) {
  const note = card?.is_unusable ? "unusable: the next run leaves it out" : card?.note ?? "";
  return Object.entries({ place: card?.place, note, title: card?.title })
    .filter(([, text]) => text)
    .map(([className, text]) => element("span", { className, title: text }, text));
}

export function drawGrid(mode) {
  const layersOf = (name) => [pictureAddress(name, false), state.showsMask && maskAddress(name, false)];
  const names = gridPage();
  want(names.flatMap(layersOf), nearby().flatMap(layersOf));
  fill(byId("grid"), names, () => names.map((name) => cell(name, mode)));
  names.forEach((name, index) => {
    const figure = byId("grid").children[index];
    const [layers, caption] = figure.children;
    const [picture, mask] = layersOf(name).map(loaded);
    const card = state.cards.get(name);
    const error = failure(pictureAddress(name, false));
    figure.classList.toggle("selected", name === current() && !state.isParked);
    if (error) layers.textContent = error;
    else holdOnly(layers, picture && card ? [picture, mask].filter(Boolean) : []);
    fill(caption, [card?.title, card?.note, card?.is_unusable], () => captionParts(card));
    mode.showAnswer?.(figure, name);
  });
}

function cell(name, mode) {
  const open = () => {
    state.isSingle = true;
    show(name);
  };
  const layers = element("div", { className: "layers", onclick: open });
  return element("figure", {}, layers, element("figcaption"), ...mode.controls?.(name) ?? []);
}
