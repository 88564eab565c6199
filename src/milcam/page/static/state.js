// What the page knows and where the user stands. Whoever changes it calls changed(), and every view draws itself.

export const PAGE_SIZE = 8;

export const state = {
  tab: "",
  names: [], // of the items found
  more: null, // where the server's list goes on
  position: 0,
  visit: null, // an item that is shown in place of the one at `position`
  isParked: false, // the last item has just been answered, and a further key must not overwrite it
  isSaving: false,
  isSingle: false,
  showsMask: false,
  cards: new Map(), // by name, as the server last described them
  unsaved: new Map(), // answers on their way there
  summary: {},
};

const views = [];
export const onChange = (view) => views.push(view);
export const changed = () => views.forEach((view) => view());

export const current = () => state.visit ?? state.names[state.position];
export const answerOf = (name) => state.unsaved.has(name) ? state.unsaved.get(name) : state.cards.get(name)?.answer;

export function gridPage(offset = 0) {
  const first = state.position - (state.position % PAGE_SIZE) + offset * PAGE_SIZE;
  return first < 0 ? [] : state.names.slice(first, first + PAGE_SIZE);
}

export function visitBeside(step) {
  const visits = state.cards.get(current())?.visits ?? [];
  return visits[visits.findIndex((visit) => visit.name === current()) + step]?.name;
}

// What is on the screen, and then what may be next.
export function nearby() {
  if (!state.isSingle) return [...gridPage(), ...gridPage(1), ...gridPage(-1)];
  const beside = [1, -1, 2].map((step) => state.names[state.position + step]);
  return [...new Set([current(), beside[0], visitBeside(-1), visitBeside(1), ...beside])].filter(Boolean);
}

export function moveTo(position) {
  const inside = Math.max(0, Math.min(state.names.length - 1, position));
  Object.assign(state, { position: inside, visit: null, isParked: false });
  changed();
}

export function show(name) {
  const position = state.names.indexOf(name);
  if (position >= 0) return moveTo(position);
  Object.assign(state, { visit: name, isSingle: true, isParked: false });
  changed();
}

export function moveOn() {
  if (state.position + 1 < state.names.length && !state.visit) return moveTo(state.position + 1);
  state.isParked = true;
  changed();
}
