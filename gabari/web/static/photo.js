"use strict";
// Correcting a photo's reading. The server keeps the boxes and sets them in lines; this draws them and sends the edits.
const address = $("viewer").dataset.address;
const LEAST_BOX = 4;
const LEGIBLE = 30; // pixels on the screen
let undoing = JSON.parse(sessionStorage[address] ?? "[]");
let state = { boxes: [], photos: [], revision: -1 };
let side = -1;
let selected = null;
let editing = Promise.resolve();
let searching = null;

// The server's order of the boxes changes with their lines, so a box is known by where it lies.
const placeOf = box => box && `${box.photo ?? 0} ${box.box}`;
const boxAt = place => state.boxes.find(box => placeOf(box) === place);
const boxOf = target => state.boxes[target.closest("[data-box]")?.dataset.box];
const isCertain = ({ signs }) => signs.length === 1 && signs[0].p === 1;

const viewer = photoViewer({
  grabbed: target => (selected && placeOf(boxOf(target)) === selected ? boxAt(selected) : null),
  clicked: target => select(placeOf(boxOf(target))),
  drawn(box, grabbed) {
    toggle("b", "drawing", false);
    if (box[2] < LEAST_BOX || box[3] < LEAST_BOX) return;
    // A box that has moved is classified again, unless the scholar has named its sign.
    edit(placeOf(grabbed), old => ({ ...old, box, line: 0, photo: side, signs: old && isCertain(old) ? old.signs : [] }));
  },
});

function made(tag, attributes, ...children) {
  const isShape = ["g", "rect", "text", "circle"].includes(tag);
  const element = isShape ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawBoxes() {
  const words = new Map($$("#text [data-box]").map(word => [Number(word.dataset.box), word]));
  $("boxes").replaceChildren();
  state.boxes.forEach((box, n) => {
    words.get(n)?.classList.toggle("certain", isCertain(box));
    if ((box.photo ?? 0) !== side) return;
    const [x, y, w, h] = box.box;
    const [frame, high] = [made("rect", {}), viewer.turn % 180 ? w : h];
    const upright = `translate(${x + w / 2} ${y + h / 2}) rotate(${-viewer.turn})`;
    const name = made("text", { transform: upright, y: -high / 4, "font-size": high / 4 }, words.get(n)?.textContent ?? "");
    const kind = `${box.line % 2 ? "odd" : ""} ${isCertain(box) ? "certain" : ""}`;
    viewer.outline(frame, box.box);
    $("boxes").append(made("g", { class: kind, "data-box": n, "data-line": box.line }, frame, name, made("circle", { cx: x + w, cy: y + h, r: Math.min(w, h) / 7 })));
  });
  markMatch();
  drawSelection();
}

function showSide(number, again = false) {
  if (number === side && !again) return;
  const turns = state.boxes.filter(box => (box.photo ?? 0) === number).map(box => box.turn ?? 0).sort((a, b) => a - b);
  const upright = (360 - 90 * Math.round((turns[turns.length >> 1] ?? 0) / 90)) % 360;
  viewer.open(state.photos[number]);
  // A reading that comes in leaves the view alone, unless it finds the writing turned.
  if (number !== side || (upright && upright !== viewer.turn)) viewer.turnTo(upright);
  side = number;
  const button = (photo, n) => made("button", { type: "button", "data-side": n, "aria-pressed": n === side, title: photo.name }, photo.view);
  $("sides").replaceChildren(...(state.photos.length > 1 ? state.photos.map(button) : []));
  drawBoxes();
}

function drawSelection() {
  const box = boxAt(selected);
  for (const element of $$("[data-box]")) element.classList.toggle("selected", boxOf(element) === box);
  // It is drawn last, so that it can be grabbed where boxes overlap.
  $("boxes").append(...$$("#boxes .selected"));
  [$("selected").hidden, $("unselected").hidden] = [!box, Boolean(box)];
  const guess = ({ sign, p }, n) =>
    made("button", { type: "button", "data-key": n + 1, style: `--p: ${100 * p}%`, title: `${state.names[sign]} (${sign})` },
      made("b", {}, state.names[sign]),
      made("small", {}, made("kbd", {}, n + 1), isCertain(box) ? " yours" : ` ${Math.round(100 * p)}%`));
  $("guesses").replaceChildren(...(box?.signs.map(guess) ?? []));
}

function select(place) {
  [selected, $("fault").textContent, $("typed").value] = [place, "", ""];
  const box = boxAt(place);
  if (box) showSide(box.photo ?? 0);
  if (box) viewer.bringIntoView(box.box, LEGIBLE);
  drawSelection();
  document.querySelector("#text .selected")?.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const places = $$("#text [data-box]").map(word => placeOf(boxOf(word)));
  select(places[places.indexOf(selected) + by] ?? selected);
}

function markMatch() {
  const lines = new Set(document.querySelector(".match[open]")?.dataset.lines.split(" "));
  for (const element of $$("#boxes [data-line], #text [data-line]")) element.classList.toggle("matching", lines.has(element.dataset.line));
  return state.boxes.find(box => lines.has(String(box.line)));
}

// The matches of an earlier reading never stay beside a new one.
async function search() {
  searching?.abort();
  const { signal } = (searching = new AbortController());
  $("matches").style.minHeight = `${Math.min($("matches").offsetHeight, 300)}px`;
  $("matches").replaceChildren(made("h2", {}, "Matches"), made("p", { class: "summary" }, "Searching…"));
  markMatch();
  try {
    $("matches").innerHTML = state.boxes.length ? await ask(`${address}/matches`, null, { signal }) : "";
  } catch (error) {
    if (signal.aborted) return;
    $("matches").replaceChildren(made("p", { class: "summary" }, `No search: ${error.message}`));
  }
  $("matches").style.minHeight = "";
}

function show(fresh) {
  const arrangement = ({ photos }) => JSON.stringify(photos);
  const isRearranged = arrangement(fresh) !== arrangement(state);
  const isFirstReading = !state.boxes.length && fresh.boxes.length > 1;
  // The steps to undo know a photo by its place.
  if (isRearranged && state.photos.length) keepUndoing([]);
  state = fresh;
  $("text").innerHTML = state.text;
  // A name that is being typed is left alone.
  if ($("about").dataset.html !== state.about) $("about").innerHTML = $("about").dataset.html = state.about;
  for (const field of $$("[name=revision]")) field.value = state.revision;
  if (isRearranged) [side, selected] = [-1, null];
  showSide(Math.max(side, 0), isFirstReading);
  drawBoxes();
  search();
}

function keepUndoing(steps) {
  undoing = steps;
  sessionStorage[address] = JSON.stringify(steps);
}

// Shows the reading as it stands in the workspace, in its turn among the edits.
function refresh() {
  const refreshing = editing.then(async () => {
    const fresh = await ask(`${address}/boxes`);
    if (fresh.revision !== state.revision || fresh.about !== state.about) show(fresh);
  });
  editing = refreshing.catch(error => ($("fault").textContent = error.message));
  return refreshing;
}

// Gives whether the server made the change. If the reading has changed elsewhere, that is shown instead.
async function put(old, fresh) {
  try {
    show(await ask(`${address}/boxes`, { revision: state.revision, old, new: fresh }));
    return true;
  } catch (error) {
    if (error.status === OUT_OF_DATE) await ask(`${address}/boxes`).then(show, () => {});
    $("fault").textContent = error.message;
    if ($("typed").value) $("typed").focus();
    return false;
  }
}

// Edits are sent one by one. `change` makes the new box from the one that lies at `place` by then, or gives null.
function edit(place, change) {
  const selectedThen = selected;
  editing = editing.then(async () => {
    const old = boxAt(place) ?? null;
    if (place && !old) return void ($("fault").textContent = "That box has been moved or deleted since.");
    const fresh = change(old);
    if (!(await put(old, fresh))) return;
    keepUndoing([...undoing, { before: old, after: boxAt(placeOf(fresh)) ?? null }]);
    if (selected === selectedThen) select(placeOf(fresh));
  });
}

const editSelected = change => selected && edit(selected, change);
const nameAs = sign => editSelected(old => ({ ...old, signs: [{ sign, p: 1 }] }));

function toggle(key, mode, on) {
  document.querySelector(`[data-key=${key}]`).setAttribute("aria-pressed", $("canvas").classList.toggle(mode, on));
}

function undo() {
  editing = editing.then(async () => {
    if (!undoing.length) return tell("There is nothing to undo.");
    const { before, after } = undoing.at(-1);
    const now = boxAt(placeOf(after ?? before)) ?? null;
    if (JSON.stringify(now?.signs) !== JSON.stringify(after?.signs)) {
      keepUndoing(undoing.slice(0, -1));
      return tell("That sign has been changed elsewhere since, and is left as it is.");
    }
    if (!(await put(now, before))) return;
    keepUndoing(undoing.slice(0, -1));
    select(placeOf(before));
  });
}

const KEYS = {
  "+": () => viewer.zoom(1.5),
  "-": () => viewer.zoom(1 / 1.5),
  f: viewer.fit,
  r() {
    viewer.turnTo(viewer.turn + 90);
    drawBoxes();
  },
  b: () => toggle("b", "drawing"),
  h: () => toggle("h", "bare"),
  z: undo,
  t: () => $("typed").focus(),
  g: () => editSelected(old => ({ ...old, signs: [] })),
  delete: () => editSelected(() => null),
  backspace: () => editSelected(() => null),
  arrowright: () => step(1),
  arrowleft: () => step(-1),
};
for (const n of [1, 2, 3, 4, 5]) KEYS[n] = () => boxAt(selected)?.signs[n - 1] && nameAs(boxAt(selected).signs[n - 1].sign);

document.addEventListener("keydown", event => {
  const key = event.key?.toLowerCase();
  if (!isShortcut(event) || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  KEYS[key]();
});
document.addEventListener("click", ({ target }) => {
  const { key, box, side } = target.closest("button")?.dataset ?? {};
  if (key) KEYS[key]();
  if (box) select(placeOf(state.boxes[box]));
  if (!side) return;
  select(null);
  showSide(Number(side));
});
$("typing").addEventListener("submit", event => {
  event.preventDefault();
  $("typed").blur();
  nameAs($("typed").value);
});
$("matches").addEventListener("toggle", () => {
  const first = markMatch();
  if (first) showSide(first.photo ?? 0);
  if (first) viewer.bringIntoView(first.box);
}, true);

async function awaitReading(job) {
  $("read").disabled = true;
  try {
    const ended = await watch(job, $("reading-job"));
    if (ended.dataset.state === "done") ended.remove();
    await refresh();
  } catch (error) {
    $("fault").textContent = error.message;
  }
  $("read").disabled = false;
}

$("read").addEventListener("click", () => {
  select(null);
  ask(`${address}/read`, {}).then(({ job }) => awaitReading(job), error => ($("fault").textContent = error.message));
});
following.ways.photos = following.ways.texts = refresh;
refresh().catch(() => {});
if ($("viewer").dataset.job) awaitReading($("viewer").dataset.job);
