"use strict";
// What every page of the workbench does: it asks the server, shows long work, and follows the workspace.
const JOB_MILLISECONDS = { first: 40, most: 400 }; // most jobs end at once
const FOLLOW_MILLISECONDS = 1000;
const NOTICE_MILLISECONDS = 8000;
const OUT_OF_DATE = 409;

// The answer to a request. A failure is thrown, in the words to show, with its `status` if the server gave one.
async function ask(address, body, options = {}) {
  const json = body && !(body instanceof FormData);
  const sending = body && { method: "POST", body: json ? JSON.stringify(body) : body, headers: json ? { "Content-Type": "application/json" } : {} };
  const answer = await fetch(address, { ...sending, ...options }).catch(() => {
    throw new Error("gabari does not answer. Start the workbench again, and try once more.");
  });
  if (!answer.ok) throw Object.assign(new Error(await answer.text()), { status: answer.status });
  return answer.headers.get("Content-Type")?.includes("json") ? answer.json() : answer.text();
}

const pause = milliseconds => new Promise(done => setTimeout(done, milliseconds));
const parsed = html => Object.assign(document.createElement("template"), { innerHTML: html }).content;

function complain(error) {
  $("trouble").querySelector("p").textContent = error.message;
  $("trouble").hidden = false;
}

// Notices. This tab remembers those of its own jobs, each with the page on which it has been seen to end.
const notices = () => JSON.parse(sessionStorage.notices ?? "{}");
const keepNotice = (id, page) => (sessionStorage.notices = JSON.stringify({ ...notices(), [id]: page }));

function dismiss(id) {
  keepNotice(id, undefined);
  $(`job-${id}`)?.remove();
}

function clearNotices() {
  $("trouble").hidden = true;
  for (const ended of $$("#tray [data-job]:not([data-state=running])")) dismiss(ended.dataset.job);
}

// Shows a job in `box` until it ends, and gives what it showed last.
async function watch(id, box) {
  for (let shown, wait = JOB_MILLISECONDS.first; ; wait = Math.min(1.5 * wait, JOB_MILLISECONDS.most)) {
    const fresh = parsed(await ask(`/jobs/${id}`)).firstElementChild;
    // The buttons stay, or a click on one could be lost.
    if (shown && fresh.dataset.state === "running") shown.querySelector(".step").replaceWith(fresh.querySelector(".step"));
    else box.replaceChildren((shown = fresh));
    if (fresh.dataset.state !== "running") return fresh;
    await pause(wait);
  }
}

async function announce(id) {
  if ($(`job-${id}`)) return null;
  const box = Object.assign(document.createElement("div"), { id: `job-${id}` });
  $("tray").append(box);
  keepNotice(id, "");
  const ended = await watch(id, box).catch(error => {
    dismiss(id);
    if (error.status !== 404) throw error;
  });
  if (!ended) return null;
  keepNotice(id, location.href);
  if (!ended.matches("[data-state=failed], :has(li, form)")) setTimeout(dismiss, NOTICE_MILLISECONDS, id);
  return ended;
}

// Sends a change. Gives whether it was made.
async function send(address, body, button) {
  clearNotices();
  if (button) button.disabled = true;
  following.paused++;
  try {
    const { job, link } = await ask(address, body);
    tell("");
    const ended = job && (await announce(job));
    ended?.querySelector("a[download]")?.click();
    if (ended?.dataset.state === "failed") return false;
    const next = link ?? ended?.dataset.link;
    if (next && job) keepNotice(job, new URL(next, location).href);
    if (next) return leaveFor(next);
    return true;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    following.paused--;
    if (button) button.disabled = false;
    follow({ atOnce: true });
  }
}

function leaveFor(address) {
  following.paused = Infinity;
  for (const field of $$("[data-unsaved]")) delete field.dataset.unsaved;
  location.assign(address);
  return true;
}

document.addEventListener("submit", event => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  form.closest(".menu")?.removeAttribute("open");
  event.submitter?.blur();
  send(form.getAttribute("action"), new FormData(form, event.submitter), event.submitter);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-cancel]")) ask(`/jobs/${target.dataset.cancel}/cancel`, {}).catch(complain);
  if (target.matches("[data-dismiss]")) dismiss(target.dataset.dismiss);
  if (target.matches("#trouble button")) $("trouble").hidden = true;
  if (target.matches("[data-all]")) for (const box of $$("[type=checkbox]", target.form)) box.checked = target.checked;
});

// Following the workspace. Its state has a token for its texts, its decisions and its photos. A page names the
// parts that it depends on; it is loaded again when one changes, unless a script has a way of its own to show it.
const following = {
  shown: JSON.parse(document.body.dataset.state),
  last: null,
  paused: 0,
  ways: {},
  holds: [], // each says whether a reload would lose something just now
};

const isBusy = () =>
  following.paused > 0 ||
  following.holds.some(holds => holds()) ||
  Number(document.body.dataset.saving) > 0 ||
  Boolean(document.querySelector("dialog[open], .menu[open], [data-unsaved], [data-typed], form[method=post] [type=checkbox]:checked")) ||
  (document.activeElement.matches("input, textarea") && document.activeElement.value !== document.activeElement.defaultValue);

async function follow({ atOnce = false } = {}) {
  const parts = document.body.dataset.follows.split(" ").filter(Boolean);
  if (!parts.length || document.hidden || following.paused > 0) return;
  const state = await ask("/state").catch(() => null);
  if (!state) return;
  // During a run of changes, such as a fetch, the page waits for a lull.
  const isSettled = atOnce || state.texts === following.last?.texts;
  following.last = state;
  for (const part of parts.filter(part => state[part] !== following.shown[part])) {
    if (following.ways[part]) {
      const before = following.shown[part];
      following.shown[part] = state[part];
      await following.ways[part]().catch(() => (following.shown[part] = before));
    } else if (isSettled && !isBusy()) {
      return reload();
    }
  }
}

function reload() {
  following.paused = Infinity;
  if (!$("trouble").hidden) sessionStorage.trouble = $("trouble").querySelector("p").textContent;
  location.reload();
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

// A slow page is asked for again with its job, by a reload, which keeps the reader's filter and place.
const here = new URL(location);
if (here.searchParams.has("job")) {
  here.searchParams.delete("job");
  history.replaceState(history.state, "", here);
}
if ($("waiting")) {
  watch($("waiting").dataset.job, $("waiting")).then(() => {
    here.searchParams.set("job", $("waiting").dataset.job);
    history.replaceState(history.state, "", here);
    location.reload();
  }, complain);
}
// A page that shows an earlier result meanwhile is out of date once that job has ended.
if ($("renewing")) watch($("renewing").dataset.job, document.createElement("div")).finally(() => (following.shown.texts = "")).catch(complain);

for (const [id, page] of Object.entries(notices())) {
  if (page && page !== location.href) dismiss(id);
  else announce(id).catch(complain);
}
for (const id of $("tray").dataset.jobs.split(" ").filter(Boolean)) announce(id).catch(complain);
if (sessionStorage.trouble) complain(new Error(sessionStorage.trouble));
sessionStorage.removeItem("trouble");
new ResizeObserver(() => document.documentElement.style.setProperty("--tray", `${$("tray").offsetHeight}px`)).observe($("tray"));

document.addEventListener("visibilitychange", () => follow({ atOnce: true }));
addEventListener("beforeunload", event => document.querySelector("[data-unsaved]") && event.preventDefault());
// A page from the browser's memory would show the workspace as it was.
addEventListener("pageshow", event => event.persisted && location.reload());
(async () => {
  for (;;) {
    await pause(FOLLOW_MILLISECONDS);
    await follow();
  }
})();
