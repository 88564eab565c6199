// Small helpers for the document. Text from a study only ever becomes a text node.

/** @returns {any} */
export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A button that is replaced between press and release loses its click, so redraw only what has changed.
const drawn = new WeakMap();
export function fill(container, content, children) {
  const text = JSON.stringify(content);
  if (drawn.get(container) !== text) container.replaceChildren(...children());
  drawn.set(container, text);
}

export function holdOnly(container, children) {
  const isSame = children.length === container.childNodes.length &&
    children.every((child, index) => child === container.childNodes[index]);
  if (!isSame) container.replaceChildren(...children);
}

export function showStatus(text, className = "") {
  Object.assign(byId("status"), { textContent: text, className });
}

// Keys then reach the page again, and not the menu or button that was used last.
export const dropFocus = () => document.activeElement instanceof HTMLElement && document.activeElement.blur();
