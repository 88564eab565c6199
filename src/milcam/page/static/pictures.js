// Loading pictures ahead of the user. Only a few load at once, so that an answer never queues behind them.

import { changed, state } from "./state.js";

const AT_ONCE = 3;
const MOST_KEPT = 48;

const entries = new Map(); // by address: { image } once it is decoded, { error } if it cannot be
let loading = 0;
let frame = 0;

export const pictureAddress = (name, isFull) => `${state.tab}/picture/${name}${isFull ? "?full" : ""}`;

export function maskAddress(name, isFull, version = state.cards.get(name)?.mask) {
  return version ? `${state.tab}/mask/${name}?${isFull ? "full&" : ""}version=${version}` : null;
}

export const loaded = (address) => entries.get(address)?.image;
export const failure = (address) => entries.get(address)?.error;

export const patchesOf = (address) => entries.get(address).patches ?? [];

export function keep(address, image, patches) {
  entries.set(address, { image, patches });
}

// Each in order of need. What lies ahead waits until the screen is complete and the answers are saved.
export function want(shown, ahead) {
  const wanted = [...shown, ...ahead].filter(Boolean);
  for (const address of entries.keys()) {
    if (!wanted.includes(address) && (entries.size > MOST_KEPT || address.includes("?full"))) entries.delete(address);
  }
  loadSome(shown);
  cancelAnimationFrame(frame);
  const isThere = (address) => !address || loaded(address) || failure(address);
  if (shown.every(isThere) && !state.isSaving) {
    frame = requestAnimationFrame(() => setTimeout(loadSome, 0, ahead));
  }
}

function loadSome(addresses) {
  addresses.filter((address) => address && !entries.has(address)).slice(0, AT_ONCE - loading).forEach(load);
}

export async function decoded(address) {
  const image = Object.assign(new Image(), { src: address, alt: "", draggable: false });
  await image.decode();
  return image;
}

async function load(address) {
  const entry = {};
  entries.set(address, entry);
  loading++;
  try {
    entry.image = await decoded(address);
  } catch {
    const reply = await fetch(address).then((response) => response.json()).catch(() => ({}));
    entry.error = reply.error ?? "This picture cannot be shown.";
  }
  loading--;
  changed();
}
