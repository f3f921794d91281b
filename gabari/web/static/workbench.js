"use strict";
// What every page of the workbench does: search, dropped files, long work, and decisions.
const PHOTO = /\.(jpe?g|png|tiff?|webp|bmp|hei[cf])$/i;
const POLL_MILLISECONDS = 400;

// The answer to a request. A failure is thrown, in the words to show.
async function ask(address, body, options = {}) {
  const json = body && !(body instanceof FormData);
  const sending = body && { method: "POST", body: json ? JSON.stringify(body) : body, headers: json ? { "Content-Type": "application/json" } : {} };
  const answer = await fetch(address, { ...sending, ...options }).catch(() => {
    throw new Error("gabari does not answer. Start `gabari serve` again, and open the address that it prints.");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.headers.get("Content-Type")?.includes("json") ? answer.json() : answer.text();
}

const pause = () => new Promise(done => setTimeout(done, POLL_MILLISECONDS));

function complain(error) {
  $("trouble").querySelector("p").textContent = error.message;
  $("trouble").hidden = false;
}

// Shows a job in `box` until it ends, and gives what it showed last.
async function watch(id, box) {
  for (let shown; ; await pause()) {
    const html = await ask(`/jobs/${id}`);
    const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
    // The buttons stay, or a click on one could be lost.
    if (shown && fresh.dataset.state === "running") shown.querySelector(".step").replaceWith(fresh.querySelector(".step"));
    else box.replaceChildren((shown = fresh));
    if (fresh.dataset.state !== "running") return fresh;
  }
}

async function list(id, startedHere = false) {
  if ($(`job-${id}`)) return;
  const box = Object.assign(document.createElement("div"), { id: `job-${id}` });
  $("tray").append(box);
  const ended = await watch(id, box);
  if (!startedHere) return;
  ended.querySelector("a[download]")?.click();
  if (ended.dataset.link) location.assign(ended.dataset.link);
}

async function send(address, body, button) {
  $("trouble").hidden = true;
  if (button) button.disabled = true;
  try {
    const { job, link } = await ask(address, body);
    tell("");
    if (link) location.assign(link);
    else await list(job, true);
  } catch (error) {
    complain(error);
  }
  if (button) button.disabled = false;
}

document.addEventListener("submit", event => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  form.closest(".menu")?.removeAttribute("open");
  send(form.getAttribute("action"), new FormData(form, event.submitter), event.submitter);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-cancel]")) ask(`/jobs/${target.dataset.cancel}/cancel`, {}).catch(complain);
  if (target.matches("[data-dismiss]")) {
    ask(`/jobs/${target.dataset.dismiss}/dismiss`, {}).catch(() => {});
    target.closest(".job").parentNode.remove();
  }
  if (target.matches("#trouble button")) $("trouble").hidden = true;
  if (target.matches("[data-choose]")) $("chooser").click();
});

// Dropped files. One photo is read at once; for anything else the scholar says what it is.
let dropped = [];

function upload(kind) {
  const body = new FormData();
  body.append("kind", kind);
  for (const file of dropped) body.append("files", file);
  tell(`Sending ${dropped.length > 1 ? `${dropped.length} files` : dropped[0].name}…`);
  send(kind === "tablet" ? "/photos" : "/add", body);
}

function receive(files) {
  dropped = [...files];
  if (!dropped.length) return;
  const { limit } = $("chooser").dataset;
  if (dropped.reduce((sum, file) => sum + file.size + 1000, 0) >= limit) {
    return complain(new Error(`These files have more than ${limit >> 20} MB. Drop fewer at once, or use \`gabari add\`.`));
  }
  const photos = dropped.every(file => PHOTO.test(file.name));
  if (photos && dropped.length === 1) return upload("tablet");
  $("dropped").textContent = dropped.slice(0, 5).map(file => file.name).join(", ") + (dropped.length > 5 ? ` and ${dropped.length - 5} more` : "");
  for (const button of $$("#adding [data-for]")) button.hidden = (button.dataset.for === "photos") !== photos;
  $("adding").returnValue = "";
  $("adding").showModal();
}

$("adding").addEventListener("close", ({ target }) => target.returnValue && upload(target.returnValue));
$("chooser").addEventListener("change", ({ target }) => {
  receive(target.files);
  target.value = "";
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") receive(event.dataTransfer.files);
  });
}

// The search field keeps the lines of a pasted text.
$("query").addEventListener("keydown", event => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
$("signer").addEventListener("change", ({ target }) => {
  document.cookie = `gabari-reviewer=${encodeURIComponent(target.value)}; path=/; max-age=31536000; samesite=strict`;
  location.reload();
});

// Decisions are drawn at once and sent in their order. One that fails is taken back, on its own card.
function decideInWorkspace() {
  const keyOf = ({ chapter, fragment }) => JSON.stringify([chapter, fragment]);
  const asLoaded = card => ({ decision: card.dataset.decision ?? "", note: card.querySelector("textarea").defaultValue });
  const [work, recorded] = [new Map(), new Map()];
  let [sending, waiting] = [Promise.resolve(), 0];

  function learn() {
    for (const card of $$("article:has(footer)")) {
      if (!work.has(keyOf(card.dataset))) for (const known of [work, recorded]) known.set(keyOf(card.dataset), asLoaded(card));
    }
  }

  // What would keep the page waiting comes after it.
  async function fill(box) {
    try {
      box.innerHTML = await ask(box.dataset.later);
      learn();
      page.adopt();
    } catch (error) {
      box.textContent = error.message;
    }
  }

  function inTurn(pair, wanted, undo) {
    const key = keyOf(pair);
    if (work.has(key)) work.set(key, wanted);
    document.body.dataset.saving = ++waiting;
    return (sending = sending.then(async () => {
      let outcome = "done";
      try {
        await ask("/decisions", { chapter: pair.chapter, fragment: pair.fragment, ...wanted, undo }, { keepalive: true });
        recorded.set(key, wanted);
      } catch (error) {
        outcome = "refused";
        if (work.has(key)) work.set(key, { ...recorded.get(key), remark: `Not recorded: ${error.message}\n${wanted.note}` });
        page.redraw(pair);
        complain(new Error(`${pair.fragment} was not recorded: ${error.message}`));
      }
      document.body.dataset.saving = --waiting;
      // A decided card has left its queue, and comes back with the page.
      if (!work.has(key) && recorded.has(key)) showAgain(pair);
      return outcome;
    }));
  }

  function showAgain(pair) {
    sessionStorage.undone = JSON.stringify([pair, $("toast").textContent]);
    location.reload();
  }

  learn();
  addEventListener("beforeunload", event => waiting > 1 && event.preventDefault());
  const page = review({
    scope: `${$("signer").value} ${location.pathname} ${new URLSearchParams(location.search).get("id")}`,
    storage: "sessionStorage",
    work: pair => work.get(keyOf(pair)),
    settled: ({ decision, note }) => ({ decision: decision || (note && "unsure"), note }),
    record: (pair, wanted) => inTurn(pair, wanted, false),
    undo: (pair, before, after) => inTurn(pair, before, Boolean(after.decision)),
  });
  const [undone, told] = JSON.parse(sessionStorage.undone ?? "[]");
  sessionStorage.removeItem("undone");
  if (undone) page.show(undone, told);
  for (const box of $$("[data-later]")) fill(box).then(() => undone && page.show(undone, told));
}

const here = new URL(location);
if (here.searchParams.has("job")) {
  here.searchParams.delete("job");
  history.replaceState(history.state, "", here);
}
if ($("waiting")) {
  here.searchParams.set("job", $("waiting").dataset.job);
  watch($("waiting").dataset.job, $("waiting")).then(() => location.replace(here), complain);
}
for (const id of $("tray").dataset.jobs.split(" ").filter(Boolean)) list(id).catch(complain);
if ($("bar")) decideInWorkspace();
// A page from the browser's memory would show the decisions as they were.
addEventListener("pageshow", event => event.persisted && location.reload());
