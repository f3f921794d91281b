"use strict";
const $ = id => document.getElementById(id);
const cards = [...document.querySelectorAll("article")];
const prefix = `gabari ${document.documentElement.dataset.export} `;
const VERDICT_KEYS = { a: "accept", p: "parallel", r: "reject", u: "unsure" };

// Each card's work has a key of its own, so that two tabs do not overwrite one another.
const work = new Map();
const steps = [];
const pointers = new Map(cards.map(card => [card, []]));
let current = null;
let toastTimer, readyTimer;

function load(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    $("unstored").hidden = false;
  }
}

function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    $("unstored").hidden = false;
  }
}

const workOn = card => work.get(card) ?? { decision: "", note: "" };
// A decision that was saved and then cleared has to be withdrawn in the next file.
const toSave = () => [...work].filter(([, own]) => own.decision || own.note.trim() || own.wasSaved);

function draw(card) {
  const { decision, note } = workOn(card);
  for (const element of [card, ...pointers.get(card)]) {
    if (decision) element.dataset.decision = decision;
    else delete element.dataset.decision;
  }
  for (const button of card.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.value === decision);
  }
  const field = card.querySelector("textarea");
  if (field.value !== note) field.value = note;
  card.querySelector(".written").textContent = note;
}

function tally() {
  const decided = [...work.values()].filter(own => own.decision).length;
  $("progress").textContent = `${decided} of ${cards.length} decided`;
  $("save").classList.toggle("unsaved", toSave().some(([, own]) => own.unsaved));
}

function keep(card, own) {
  work.set(card, own);
  store(prefix + card.id, own);
}

function change(card, changes) {
  keep(card, { ...workOn(card), ...changes, time: new Date().toISOString(), unsaved: true });
  draw(card);
  tally();
}

function tell(message) {
  $("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), 3000);
}

function select(card, scroll = true) {
  if (!card) return;
  for (const [one, on] of [[current, false], [card, true]]) {
    if (one) for (const element of [one, ...pointers.get(one)]) element.classList.toggle("current", on);
  }
  current = card;
  store(prefix + "place", card.id);
  clearTimeout(readyTimer);
  readyTimer = setTimeout(prepareNext, 150);
  if (scroll) {
    card.scrollIntoView();
    card.focus({ preventScroll: true });
  }
}

// While the reader judges one card, the next ones are laid out.
function prepareNext() {
  for (const card of document.querySelectorAll("article.ready")) card.classList.remove("ready");
  const next = neighbour(1);
  for (const card of [current, next, next && neighbour(1, next)]) card?.classList.add("ready");
}

function neighbour(step, from = current) {
  for (let n = cards.indexOf(from) + step; cards[n]; n += step) if (!cards[n].hidden) return cards[n];
}

function passes(card) {
  const { chapter, fragment, confidence, adds, new: isNew } = card.dataset;
  const kinds = {
    "": true,
    strong: confidence === "strong",
    possible: confidence !== "weak",
    adds: adds > 0,
    new: isNew > 0,
  };
  const plain = text => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const wanted = plain($("find").value);
  return (
    kinds[$("kind").value] &&
    ["", workOn(card).decision || "undecided"].includes($("state").value) &&
    (!wanted || [fragment, chapter, card.parentNode.dataset.name].some(name => plain(name).includes(wanted)))
  );
}

function filter(among = cards) {
  for (const card of among) card.hidden = !passes(card);
  const filtered = ["state", "kind", "find"].some(id => $(id).value);
  for (const section of new Set(among.map(card => card.parentNode))) {
    section.hidden = filtered && !section.querySelector("article:not([hidden])");
  }
  $("nothing").hidden = !filtered || cards.some(card => !card.hidden);
}

function decide(card, decision) {
  steps.push([card, workOn(card).decision]);
  change(card, { decision });
  tell(`${card.dataset.fragment}: ${decision || "undecided"}`);
  select(card, false);
  filter([card]);
  if (decision || card.hidden) select(neighbour(1) ?? (card.hidden && neighbour(-1)));
}

function undo() {
  const [card, decision] = steps.pop() ?? [current, ""];
  if (!card || workOn(card).decision === decision) return;
  change(card, { decision });
  tell(`${card.dataset.fragment}: ${decision || "undecided"} again`);
  filter([card]);
  if (!card.hidden) select(card);
}

function save() {
  const saving = toSave();
  if (!saving.length) return tell("There is nothing to save yet.");
  const reviewer = $("reviewer").value.trim();
  const rows = [["chapter", "fragment", "decision", "note", "reviewer", "time", "text version"]];
  for (const [card, own] of saving) {
    const decision = own.decision || (own.note.trim() ? "" : "withdraw");
    rows.push([card.dataset.chapter, card.dataset.fragment, decision, own.note, reviewer, own.time, card.dataset.text]);
    keep(card, { ...own, unsaved: false, wasSaved: true });
  }
  // The apostrophe keeps a spreadsheet from running a cell as a formula.
  const quoted = cell => `"${cell.trim().replace(/^[=+@-]/, "'$&").replaceAll('"', '""')}"`;
  const text = "\ufeff" + rows.map(row => row.map(quoted).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = ["decisions", reviewer, new Date().toISOString().slice(0, 10)].filter(Boolean).join(" ").replace(/[^\p{L}\p{N}]+/gu, "-") + ".csv";
  link.click();
  tell(`Saved ${link.download}. Please send that file back.`);
  tally();
}

// A key must act on a card that is in sight, however the reader got there.
function follow() {
  const top = $("bar").offsetHeight;
  const box = current?.getBoundingClientRect();
  if (!box || (box.bottom > top + 60 && box.top < innerHeight - 60)) return;
  const at = y => document.elementFromPoint(innerWidth / 2, y)?.closest("article");
  select(at(innerHeight * 0.4) ?? at(innerHeight * 0.5) ?? at(innerHeight * 0.8), false);
}

const KEYS = {
  j: () => select(neighbour(1)),
  k: () => select(neighbour(-1)),
  n: () => current?.querySelector("textarea").focus(),
  z: undo,
  s: save,
  "/": () => $("find").focus(),
  "?": () => {
    $("guide").open = !$("guide").open;
    $("guide").scrollIntoView();
  },
};
KEYS.arrowright = KEYS.j;
KEYS.arrowleft = KEYS.k;

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !event.key) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input, textarea, select")) {
    if (key === "escape" || (key === "enter" && !event.shiftKey && !event.target.matches("select"))) {
      event.preventDefault();
      event.target.blur();
    }
  } else if (Object.hasOwn(VERDICT_KEYS, key)) {
    if (current && !current.hidden && !event.repeat) decide(current, VERDICT_KEYS[key]);
  } else if (Object.hasOwn(KEYS, key)) {
    event.preventDefault();
    KEYS[key]();
  }
});

document.addEventListener("click", event => {
  const card = event.target.closest("article");
  const button = event.target.closest("article button");
  const target = $(event.target.closest("a[href^='#']")?.hash.slice(1));
  if (button) decide(card, workOn(card).decision === button.value ? "" : button.value);
  else if (card) select(card, false);
  else if (target) {
    if (target.closest("[hidden]")) {
      for (const id of ["state", "kind", "find"]) $(id).value = "";
      filter();
    }
    select(target.matches("article") ? target : target.querySelector("article:not([hidden])"), false);
  }
});

document.addEventListener("input", event => {
  const field = event.target;
  if (field.matches("textarea")) change(field.closest("article"), { note: field.value });
  else if (field.id === "reviewer") store("gabari reviewer", field.value);
  else {
    filter();
    if (current?.hidden) select(cards.find(card => !card.hidden), false);
    if (field.matches("select")) field.blur();
  }
});

function restore(card) {
  const own = load(prefix + card.id);
  if (own) {
    work.set(card, own);
    draw(card);
  }
}

addEventListener("storage", event => {
  const card = event.key?.startsWith(prefix) && $(event.key.slice(prefix.length));
  if (pointers.has(card)) restore(card);
  tally();
});
addEventListener("beforeunload", event => {
  if (!$("unstored").hidden && $("save").matches(".unsaved")) event.preventDefault();
});
addEventListener("scroll", follow, { passive: true });
$("save").addEventListener("click", save);
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${$("bar").offsetHeight + 12}px`;
}).observe($("bar"));

for (const link of document.querySelectorAll("a[href^='#hit-']")) pointers.get($(link.hash.slice(1))).push(link);
cards.forEach(restore);
$("reviewer").value = load("gabari reviewer") ?? "";
const place = $(load(prefix + "place"));
history.scrollRestoration = "manual";
select(place ?? cards[0], Boolean(place) && place !== cards[0]);
filter();
tally();
