const PAGE_SIZE = 8;
const ZOOMS = [1, 2, 4, 8];
const ANSWER_KEYS = { r: "root", s: "soil", k: "skip" };

const byId = (id) => document.getElementById(id);
const picture = byId("stage").querySelector("img");
const { kind, items, counts } = await (await fetch("items")).json();
const isPoints = kind === "points";
let current = Math.max(0, items.findIndex((item) => !item.answer?.length));
let zoom = isPoints ? 0 : null; // a position in ZOOMS, or null for the grid
let queue = Promise.resolve();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showStatus(text, failed = false) {
  Object.assign(byId("status"), { textContent: text, className: failed ? "failed" : "" });
}

// Requests go one at a time, so that answers and undos land in the order that they were given.
function send(path, body, index = current) {
  showStatus("Saving…");
  const sent = (queue = queue.then(async () => {
    try {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
      if (!response || response.status > 400) throw new Error("milcam label has stopped. Start it again.");
      const reply = await response.json();
      if (reply.error) throw new Error(reply.error);
      if (reply.index !== null) items[reply.index].answer = reply.answer;
      if (path === "undo") current = reply.index ?? current;
      Object.assign(counts, reply.counts);
      if (sent === queue && !byId("status").className) showStatus(reply.index === null ? "Nothing to undo" : "Saved");
    } catch (error) {
      showStatus(`Not saved: ${error.message}`, true);
      current = index;
    }
    draw();
  }));
}

function answer(index, value, advances = true) {
  if (!items[index]) return;
  send(`answer/${index}`, value, index);
  const isSameSequence = items[index + 1]?.sequence === items[index].sequence;
  move(index + (advances && isSameSequence));
}

function move(index) {
  current = Math.max(0, Math.min(items.length - 1, index));
  draw();
  byId("grid").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
}

function answerButtons(index) {
  const buttons = Object.values(ANSWER_KEYS).map((value) =>
    element("button", { className: value, onclick: () => answer(index, value) }, value),
  );
  return element("div", { className: "answers" }, ...buttons);
}

function showAnswer(container, index) {
  for (const button of container.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.className === items[index].answer);
  }
}

const captionOf = (item) => [item.note, item.title].filter(Boolean).join(" · ");

function drawGrid() {
  const first = current - (current % PAGE_SIZE);
  const grid = byId("grid");
  if (grid.dataset.first !== String(first)) {
    grid.dataset.first = first;
    const cells = items.slice(first, first + PAGE_SIZE).map((item, offset) => {
      const index = first + offset;
      const open = () => ((zoom = 0), move(index));
      const image = element("img", { src: `picture/${index}`, alt: "This image cannot be read.", onclick: open });
      return element("figure", {}, image, element("figcaption", { title: item.title }, captionOf(item)), answerButtons(index));
    });
    grid.replaceChildren(...cells);
    items.slice(first + PAGE_SIZE, first + 2 * PAGE_SIZE).forEach((_, offset) => preload(first + PAGE_SIZE + offset));
  }
  [...grid.children].forEach((cell, offset) => {
    cell.classList.toggle("selected", first + offset === current);
    showAnswer(cell, first + offset);
  });
}

function preload(index) {
  new Image().src = `picture/${index}`;
}

function drawSingle() {
  const item = items[current];
  const source = isPoints ? `picture/${current}` : `picture/${current}?zoomed`;
  if (picture.getAttribute("src") !== source) {
    picture.src = source;
    byId("caption").replaceChildren(...(isPoints ? [] : [answerButtons(current)]), captionOf(item));
  }
  showAnswer(byId("caption"), current);
  const marks = (isPoints ? item.answer : []).map(([x, y]) => {
    const mark = element("i");
    mark.style.left = `${(100 * (x + 0.5)) / item.size[0]}%`;
    mark.style.top = `${(100 * (y + 0.5)) / item.size[1]}%`;
    return mark;
  });
  byId("marks").replaceChildren(...marks);
  if (isPoints && items[current + 1]) preload(current + 1);
  fit();
}

function fit() {
  if (zoom === null || !picture.naturalWidth) return;
  const { offsetWidth, offsetHeight } = byId("viewport");
  const width = Math.min(offsetWidth, (offsetHeight * picture.naturalWidth) / picture.naturalHeight);
  byId("stage").style.width = `${Math.floor(width) * ZOOMS[zoom]}px`;
}

// Step through the zooms, keeping the place (x, y), in shares of the picture, in the middle.
function stepZoom(x = 0.5, y = 0.5) {
  if (!items.length) return;
  zoom = zoom === null ? 0 : zoom + 1 < ZOOMS.length ? zoom + 1 : isPoints ? 0 : null;
  draw();
  const viewport = byId("viewport");
  viewport.scrollTo(x * picture.width - viewport.clientWidth / 2, y * picture.height - viewport.clientHeight / 2);
}

function draw() {
  const tallies = Object.entries(counts).map(([name, count]) => element("span", { className: name }, `${count} ${name}`));
  byId("counts").replaceChildren(...tallies);
  byId("position").textContent = isPoints ? `frame ${items[current].frame}` : `${Math.min(current + 1, items.length)} of ${items.length}`;
  byId("sequence").value = items[current]?.sequence;
  byId("finished").hidden = isPoints || !items.every((item) => item.answer);
  byId("grid").hidden = zoom !== null;
  byId("single").hidden = zoom === null;
  (zoom === null ? drawGrid : drawSingle)();
}

const stride = () => (zoom === null ? PAGE_SIZE : 1);
const columns = () => (zoom === null ? getComputedStyle(byId("grid")).gridTemplateColumns.split(" ").length : 10);
const keys = {
  arrowleft: () => move(current - 1),
  arrowright: () => move(current + 1),
  arrowup: () => move(current - columns()),
  arrowdown: () => move(current + columns()),
  escape: () => ((zoom = isPoints ? 0 : null), draw()),
  z: () => stepZoom(),
  u: () => send("undo", null),
};
if (isPoints) keys.n = byId("clear").onclick = () => answer(current, []);
else for (const [key, value] of Object.entries(ANSWER_KEYS)) keys[key] = () => answer(current, value);

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  const action = event.ctrlKey || event.metaKey || event.altKey ? key === "z" && keys.u : keys[key];
  if (!action || (event.repeat && !key.startsWith("arrow"))) return;
  event.preventDefault();
  action();
};
picture.onclick = (event) => {
  const box = picture.getBoundingClientRect();
  const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  if (!isPoints) return stepZoom(...shares);
  if (!picture.complete) return; // the last frame is still on the screen
  const item = items[current];
  const point = shares.map((share, axis) => Math.max(0, Math.min(item.size[axis] - 1, Math.floor(share * item.size[axis]))));
  item.answer = event.shiftKey ? [...item.answer, point] : [point];
  answer(current, item.answer, !event.shiftKey);
};
picture.onload = window.onresize = fit;
picture.onerror = async () => showStatus((await (await fetch(picture.src)).json()).error, true);
byId("previous").onclick = () => move(current - stride());
byId("next").onclick = () => move(current + stride());
byId("zoom").onclick = keys.z;
byId("undo").onclick = keys.u;
byId("sequence").append(...[...new Set(items.map((item) => item.sequence))].map((name) => element("option", {}, name)));
byId("sequence").onchange = (event) => (event.target.blur(), move(items.findIndex((item) => item.sequence === event.target.value)));
document.body.className = kind;
draw();
