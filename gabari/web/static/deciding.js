"use strict";
// Decisions in the workbench. Each is drawn at once and sent in its turn, with the decision that it replaces.
// One that is not recorded is taken back on its own card, and its note stays in the field.
function decideInWorkspace() {
  const keyOf = ({ chapter, fragment }) => JSON.stringify([chapter, fragment]);
  const decidable = () => $$("article:has(footer)");
  const work = new Map();
  const recorded = new Map();
  let sending = Promise.resolve();
  let waiting = 0;
  let sent = 0;

  // Bare signs hide what an editor has restored. An exported page can only say so; here it can be settled.
  function offerFetch(card) {
    const form = Object.assign(document.createElement("form"), { method: "post" });
    form.setAttribute("action", `/texts/fetch?id=${encodeURIComponent(card.dataset.fragment)}`);
    form.append(Object.assign(document.createElement("button"), { textContent: "Fetch it" }));
    card.querySelector(".settle")?.append(" ", form);
  }

  function learn() {
    for (const card of decidable().filter(card => !work.has(keyOf(card.dataset)))) {
      offerFetch(card);
      const asLoaded = { decision: card.dataset.decision ?? "", note: card.querySelector("textarea").defaultValue };
      work.set(keyOf(card.dataset), asLoaded);
      recorded.set(keyOf(card.dataset), asLoaded);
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

  // A decision on two fragments can change the groups of others. The next decision need not wait for that.
  async function showMoved({ chapter, fragment }) {
    const card = $$("article:has([value=join])").find(card => keyOf(card.dataset) === keyOf({ chapter, fragment }));
    if (!card) return;
    const line = card.querySelector(".moved") ?? Object.assign(document.createElement("p"), { className: "moved" });
    card.querySelector("footer").append(line);
    const asked = (line.dataset.asked = String(sent));
    const words = await ask(`/decisions/moved?${new URLSearchParams({ chapter, fragment })}`).catch(() => "");
    if (line.dataset.asked === asked) line.textContent = words;
  }

  function inTurn(pair, wanted, seen, undo) {
    const key = keyOf(pair);
    if (work.has(key)) work.set(key, wanted);
    $("trouble").hidden = true;
    document.body.dataset.saving = ++waiting;
    sent++;
    sending = sending.then(async () => {
      try {
        await ask("/decisions", { chapter: pair.chapter, fragment: pair.fragment, text: pair.text, wanted, seen, undo }, { keepalive: true });
        recorded.set(key, wanted);
        showMoved(pair);
        return "done";
      } catch (error) {
        const draft = undo || !wanted.note ? undefined : wanted.note;
        if (work.has(key)) work.set(key, { ...recorded.get(key), draft, remark: `Not recorded: ${error.message}` });
        page.redraw(pair);
        complain(new Error(`${pair.fragment} was not recorded: ${error.message}`));
        return error.status === OUT_OF_DATE ? "refused" : "failed";
      } finally {
        document.body.dataset.saving = --waiting;
        follow({ atOnce: true });
      }
    });
    return sending;
  }

  // Shows what has been decided on these cards, here or elsewhere, and leaves them where they are.
  async function showStanding() {
    const cards = decidable();
    const sentBefore = sent;
    const wasWaiting = waiting;
    const standing = await ask("/decisions/standing", cards.map(({ dataset }) => [dataset.chapter, dataset.fragment]));
    if (wasWaiting || sent !== sentBefore) throw new Error("A decision of this page has overtaken the answer.");
    cards.forEach((card, n) => {
      const { own, others } = standing[n];
      const key = keyOf(card.dataset);
      const list = card.querySelector(".earlier");
      list.replaceChildren(...others.map(textContent => Object.assign(document.createElement("li"), { textContent })));
      list.hidden = !others.length;
      const before = recorded.get(key);
      if (own.decision === before.decision && own.note === before.note) return;
      // A note that is being typed was begun on the old decision, so sending it must be refused.
      const field = card.querySelector("textarea");
      if (field.dataset.typed) return;
      field.blur();
      recorded.set(key, own);
      work.set(key, { ...work.get(key), ...own });
      page.redraw(card.dataset);
    });
    await showLiveParts();
  }

  // Counts and pictures that follow from the decisions, such as a group's.
  async function showLiveParts() {
    if (!document.querySelector("[data-live]")) return;
    const fresh = parsed(await ask(location.href, null, { headers: { "Gabari-Wait": "yes" } }).catch(error => (complain(error), "")));
    for (const part of $$("[data-live]")) if (fresh.getElementById(part.id)) part.replaceWith(fresh.getElementById(part.id));
    page.adopt();
  }

  learn();
  const page = review({
    scope: `${$("signer").value} ${location.pathname} ${new URLSearchParams(location.search).get("id")}`,
    storage: "sessionStorage",
    work: pair => work.get(keyOf(pair)),
    settled: ({ decision, note }) => ({ decision: decision || (note && "unsure"), note }),
    record: (pair, after, before) => inTurn(pair, after, before, false),
    undo: (pair, before, after) => inTurn(pair, before, after, Boolean(after.decision)),
    // A decided card has left its queue, and comes back with the page.
    fetchCard(pair) {
      sessionStorage.undone = JSON.stringify([pair, $("toast").textContent]);
      reload();
    },
  });
  following.ways.decisions = showStanding;
  addEventListener("beforeunload", event => {
    const hasDraft = [...work.values()].some(one => one.draft);
    if (waiting > 1 || hasDraft) event.preventDefault();
  });
  following.holds.push(() => [...work.values()].some(one => one.draft));
  document.addEventListener("formdata", ({ target, formData }) => {
    if (target.matches("[data-shown-cards]")) formData.set("pairs", JSON.stringify(page.shown().map(one => [one.chapter, one.fragment])));
  }, true);

  const [undone, told] = JSON.parse(sessionStorage.undone ?? "[]");
  // A page that still shows its last result may lack that card, which then comes with the next.
  if (!$("renewing")) sessionStorage.removeItem("undone");
  if (undone) page.show(undone, told);
  for (const box of $$("[data-later]")) fill(box).then(() => undone && page.show(undone, told));
}

if ($("bar")) decideInWorkspace();
