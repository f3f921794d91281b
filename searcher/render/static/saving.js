
// An exported page keeps the work in the browser, and saves it as a file to send back. Each pair has a key of its
// own, so that its work outlives the page, and two tabs do not overwrite one another.
const PREFIX = "gabari pair ";
const keyOf = ({ chapter, fragment }) => PREFIX + JSON.stringify([chapter, fragment]);
const work = new Map();
const onPage = new Set($$("article").map(card => keyOf(card.dataset)));

function inStorage(use) {
  try {
    return use(localStorage);
  } catch {
    $("unstored").hidden = false;
  }
}

const load = key => inStorage(storage => JSON.parse(storage.getItem(key)));
const store = (key, value) => inStorage(storage => storage.setItem(key, JSON.stringify(value)));

function keep(key, own) {
  work.set(key, own);
  store(key, own);
}

// Unsaved work that an earlier page of this name held is saved too. What was saved and then cleared is withdrawn.
const toSave = () =>
  [...work].filter(([key, own]) => (onPage.has(key) || (own.unsaved && own.page === location.pathname)) && (own.decision || own.note || own.wasSaved));

function showUnsaved() {
  const saving = toSave();
  const elsewhere = saving.filter(([key]) => !onPage.has(key)).map(([, own]) => own.fragment);
  $("save").classList.toggle("unsaved", saving.some(([, own]) => own.unsaved));
  $("elsewhere").hidden = !elsewhere.length;
  $("elsewhere").textContent = `An earlier page of this name had unsaved work on ${elsewhere.join(", ")}. “Save decisions” saves that too.`;
}

// The time is the decision's identity: a file that is imported again adds nothing.
function record(pair, { decision, note }) {
  const made = { ...pair, decision, note, time: new Date().toISOString(), page: location.pathname, unsaved: true };
  keep(keyOf(pair), { ...work.get(keyOf(pair)), ...made });
  showUnsaved();
  return "done";
}

function save() {
  const [saving, reviewer] = [toSave(), $("reviewer").value.trim()];
  if (!saving.length) return tell("There is nothing to save yet.");
  if (!reviewer) {
    $("reviewer").setAttribute("aria-invalid", true);
    $("reviewer").focus();
    return tell("Type your name and press Enter: the decisions are signed with it.");
  }
  const rows = [["chapter", "fragment", "decision", "note", "reviewer", "time", "text version"]];
  for (const [key, own] of saving) {
    rows.push([own.chapter, own.fragment, own.decision || (own.note ? "" : "withdraw"), own.note, reviewer, own.time, own.text]);
    keep(key, { ...own, unsaved: false, wasSaved: true });
  }
  // The apostrophe keeps a spreadsheet from running a cell as a formula.
  const quoted = cell => `"${cell.replace(/^[=+@-]/, "'$&").replaceAll('"', '""')}"`;
  const text = "\ufeff" + rows.map(row => row.map(quoted).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `decisions ${reviewer} ${new Date().toISOString().slice(0, 10)}`.replace(/[^\p{L}\p{N}]+/gu, "-") + ".csv";
  link.click();
  tell(`Saved ${link.download}. Please send that file back.`);
  showUnsaved();
}

for (const key of inStorage(Object.keys) ?? []) if (key.startsWith(PREFIX)) work.set(key, load(key));
$("reviewer").value = load("gabari reviewer") ?? "";

const page = review({
  scope: location.pathname,
  storage: "localStorage",
  keys: { s: save },
  record,
  undo: record,
  work(pair) {
    const { decision = "", note = "", text } = work.get(keyOf(pair)) ?? {};
    if (!decision || text === pair.text) return { decision, note };
    return { decision: "", note, remark: `You chose “${decision}”, but its signs have changed since. Please decide again.` };
  },
  place: id => (id ? store : load)(`gabari place ${location.pathname}`, id),
});

$("signing").addEventListener("submit", event => {
  event.preventDefault();
  document.activeElement.blur();
  save();
});
$("reviewer").addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  store("gabari reviewer", target.value);
});
addEventListener("storage", ({ key, newValue }) => {
  if (!key?.startsWith(PREFIX) || !newValue) return;
  work.set(key, JSON.parse(newValue));
  page.redraw(work.get(key));
  showUnsaved();
});
addEventListener("beforeunload", event => {
  if (!$("unstored").hidden && $("save").matches(".unsaved")) event.preventDefault();
});
showUnsaved();
