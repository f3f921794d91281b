"use strict";
// The cards of a queue: which is current, the filters, and the keys. A keeper stores the decisions: the browser in
// an exported page, the workspace in the workbench.
const $ = id => document.getElementById(id);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const VERDICT_KEYS = { a: "accept", p: "parallel", o: "join", r: "reject", u: "unsure" };
const MOST_STEPS = 200;
const DOUBLE_CLICK = 400; // milliseconds
let toastTimer;

function tell(message) {
  $("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), 4000);
}

// Whether a key press is a shortcut, rather than typing or the use of a menu or a dialog.
const isShortcut = event =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !event.key) &&
  !event.target.matches("input, textarea, select") &&
  !document.querySelector(".menu[open], dialog[open]");

document.addEventListener("keydown", event => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" || (event.key === "Enter" && event.target.matches(".menu [type=radio]"))) {
    if (menu) menu.open = false;
    event.target.blur();
    if (!document.querySelector("dialog[open]")) event.preventDefault();
  } else if (event.key === "/" && isShortcut(event)) {
    event.preventDefault();
    document.querySelector("[data-slash]").focus();
    document.activeElement.select();
  }
});
document.addEventListener("click", event => {
  for (const menu of $$(".menu[open]")) if (!menu.contains(event.target)) menu.open = false;
});

// Paper cannot unfold anything.
addEventListener("beforeprint", () => {
  for (const folded of $$("details.more:not([open])")) folded.open = folded.dataset.printing = true;
});
addEventListener("afterprint", () => {
  for (const folded of $$("[data-printing]")) {
    folded.open = false;
    delete folded.dataset.printing;
  }
});

// A museum number or a title without its punctuation, accents and leading zeros: "BM 054638" is "bm 54638".
const loose = name =>
  (name.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").match(/\d+|\p{L}+/gu) ?? [])
    .map(part => part.replace(/^0+(?=\d)/, ""))
    .join(" ");

// A pair is a card's data: its chapter, fragment and text version. The work on it is { decision, note }.
// `keeper.work(pair)` gives that, perhaps with a `remark` and the `draft` of a note that could not be recorded.
// `record(pair, after, before)` and `undo(pair, before, after)` change it at once, and give, now or as a promise,
// "done", "refused" or "failed"; only what has failed can be tried again. `settled(work)` may complete what is recorded.
// The steps that `z` can undo are kept in the storage that `keeper.storage` names.
function review(keeper) {
  const [cards, homes, pointers] = [[], new Map(), new Map()];
  let order = cards;
  let current = null;
  let unstoredSteps = [];
  let readyTimer, lastClick;

  const cardOf = pair => cards.find(({ dataset }) => dataset.chapter === pair.chapter && dataset.fragment === pair.fragment);
  const workOn = card => keeper.work(card.dataset);
  const chosen = name => document.querySelector(`[name=${name}]:checked`);
  const filters = () => ({ state: chosen("state").value, kind: chosen("kind").value, find: $("find")?.value ?? "" });
  const named = ({ fragment, title }) => `${fragment} and ${title}`;

  // Read anew each time, since another tab may share them. A browser may refuse to store anything.
  function steps() {
    try {
      return JSON.parse(window[keeper.storage].getItem(`steps ${keeper.scope}`)) ?? [];
    } catch {
      return unstoredSteps;
    }
  }

  function keepSteps(all) {
    unstoredSteps = all.slice(-MOST_STEPS);
    try {
      window[keeper.storage].setItem(`steps ${keeper.scope}`, JSON.stringify(unstoredSteps));
    } catch {
      // They last as long as the page does.
    }
  }

  function draw(card) {
    const { decision, note, remark = "", draft } = workOn(card);
    for (const element of [card, ...pointers.get(card)]) {
      if (decision) element.dataset.decision = decision;
      else delete element.dataset.decision;
    }
    for (const button of $$("footer button", card)) button.setAttribute("aria-pressed", button.value === decision);
    const field = card.querySelector("textarea");
    if (field !== document.activeElement) field.value = draft ?? note;
    card.querySelector(".written").textContent = note;
    card.querySelector(".alert").textContent = remark;
  }

  function tally() {
    $("progress").textContent = `${cards.filter(card => card.dataset.decision).length} of ${cards.length} decided`;
  }

  function redraw(pair) {
    if (cardOf(pair)) draw(cardOf(pair));
    tally();
  }

  // Gives whether the card now stands as wanted.
  async function change(card, changes) {
    const { decision, note } = workOn(card);
    const { chapter, fragment, text, title } = card.dataset;
    const pair = { chapter, fragment, text, title };
    const wanted = { decision, note: card.querySelector("textarea").value.trim(), ...changes };
    const after = keeper.settled?.(wanted) ?? wanted;
    if (after.decision === decision && after.note === note) return true;
    const step = { pair, before: { decision, note }, after, id: Math.random() };
    const recording = keeper.record(pair, after, step.before);
    keepSteps([...steps(), step]);
    redraw(pair);
    if ((await recording) === "done") return true;
    keepSteps(steps().filter(one => one.id !== step.id));
    return false;
  }

  async function decide(card, decision) {
    tell("");
    if (await change(card, { decision })) tell(`${named(card.dataset)}: ${decision}`);
  }

  // The note goes too, since a note alone would count as "unsure".
  async function clear(card) {
    const field = card.querySelector("textarea");
    const hadNote = Boolean(field.value.trim());
    field.blur();
    if (!(await change(card, { decision: "", note: "" }))) return;
    tell(`${named(card.dataset)}: undecided${hadNote ? ", and its note is cleared. Press z to undo." : ""}`);
  }

  function show(pair, message) {
    tell(message);
    if (cardOf(pair)) reveal(cardOf(pair));
  }

  async function undo() {
    const step = steps().at(-1);
    if (!step) return tell("There is nothing to undo.");
    keepSteps(steps().slice(0, -1));
    const { pair, before, after } = step;
    const now = keeper.work(pair) ?? after;
    if (now.decision !== after.decision || now.note !== after.note) {
      return show(pair, `${named(pair)} has been changed elsewhere since, and is left as it is.`);
    }
    const undoing = keeper.undo(pair, before, after);
    redraw(pair);
    show(pair, "");
    const outcome = await undoing;
    if (outcome === "failed") keepSteps([...steps(), step]);
    if (outcome !== "done") return;
    const what = before.decision === after.decision ? "the note is undone" : `${before.decision || "undecided"} again`;
    tell(`${named(pair)}: ${what}`);
    if (!cardOf(pair)) keeper.fetchCard?.(pair);
  }

  function select(card) {
    for (const [one, on] of [[current, false], [card, true]]) {
      if (one) for (const element of [one, ...pointers.get(one)]) element.classList.toggle("current", on);
    }
    current = card ?? null;
    if (card) keeper.place?.(card.id);
    clearTimeout(readyTimer);
    readyTimer = setTimeout(prepareNext, 150);
  }

  function goTo(card) {
    if (!card) return;
    select(card);
    card.scrollIntoView();
    card.focus({ preventScroll: true });
  }

  // Goes to a card even if the filters hide it.
  function reveal(card) {
    if (card.hidden && !passes(card, filters())) setFilters({});
    card.hidden = card.parentNode.hidden = false;
    $("nothing").hidden = true;
    if (card === current && isSeen(card)) return;
    goTo(card);
  }

  // While the reader judges one card, the next ones are laid out.
  function prepareNext() {
    remember();
    for (const card of $$("article.ready")) card.classList.remove("ready");
    const next = current && neighbour(1);
    for (const card of [current, next, next && neighbour(1, next)]) card?.classList.add("ready");
  }

  function neighbour(step, from = current) {
    const shown = order.filter(card => !card.hidden || card === from);
    if (from) return shown[shown.indexOf(from) + step];
    const below = shown.findIndex(card => card.getBoundingClientRect().bottom > innerHeight / 2);
    return below < 0 ? shown.at(-1) : shown[step > 0 ? below : below - 1];
  }

  // A decided card stays in view until the reader moves on, even if it no longer passes the filters.
  function move(step) {
    const [left, next] = [current, neighbour(step)];
    if (left && !passes(left, filters())) {
      left.hidden = true;
      tidy();
      if (!next) select(null);
    }
    if (next) goTo(next);
    else if (current) tell(`This is the ${step > 0 ? "last" : "first"} card.`);
  }

  function inSight(card) {
    const { top, bottom } = card.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, $("bar").getBoundingClientRect().bottom);
  }

  const isSeen = card => !card.hidden && inSight(card) >= Math.min(card.offsetHeight - 2, innerHeight / 4);

  // The current card is one that the reader sees, however she got there. Else there is none.
  function follow() {
    if (current && isSeen(current)) return;
    // By measure, since Firefox finds no element at a point before it has first drawn the page.
    const seen = order.filter(card => isSeen(card) && card.checkVisibility?.() !== false);
    const whole = card => card.getBoundingClientRect().top < innerHeight / 2 && inSight(card) >= card.offsetHeight - 2;
    select(seen.find(whole) ?? seen.sort((a, b) => inSight(b) - inSight(a))[0]);
  }

  function onCurrent(act) {
    if (current && isSeen(current)) act(current);
    else tell("No card is in view. Press j for the next one.");
  }

  function passes(card, { state, kind, find }) {
    const { chapter, title, fragment, confidence, adds, best } = card.dataset;
    const kinds = { "": true, strong: confidence === "strong", possible: confidence !== "weak", adds: adds > 0, new: card.dataset.new > 0, best: best > 0 };
    return (
      kinds[kind] &&
      ["", card.dataset.decision ?? "undecided"].includes(state) &&
      (!find || [fragment, chapter, title].some(name => ` ${loose(name)}`.includes(` ${loose(find)}`)))
    );
  }

  // The best hits, and a fragment that was asked for by its number, are taken out of their queues and put in order.
  function filter() {
    const wanted = filters();
    const passing = cards.filter(card => passes(card, wanted));
    const exact = wanted.find ? passing.filter(card => loose(card.dataset.fragment) === loose(wanted.find)) : [];
    const picked = exact.length ? exact : wanted.kind === "best" ? passing : [];
    for (const [card, home] of homes) home.replaceWith(card);
    homes.clear();
    for (const card of picked.sort((a, b) => b.dataset.score - a.dataset.score)) {
      homes.set(card, new Comment());
      card.replaceWith(homes.get(card));
      $("picked").append(card);
    }
    const shown = new Set(picked.length ? picked : passing);
    for (const card of cards) card.hidden = !shown.has(card);
    order = picked.length ? picked : cards;
    $("showing").textContent = ["state", "kind"].map(chosen).filter(one => one.value).map(one => one.parentNode.textContent.trim().toLowerCase()).join(", ") || "all";
    tidy();
  }

  function tidy() {
    const filtered = Object.values(filters()).some(Boolean);
    for (const section of $$(".queue")) section.hidden = filtered && !section.querySelector("article:not([hidden])");
    if ($("overview")) $("overview").hidden = filtered;
    $("nothing").hidden = !filtered || cards.some(card => !card.hidden);
  }

  function setFilters({ state = "", kind = "", find = "" }) {
    for (const one of $$("#filters input")) one.checked = one.value === (one.name === "state" ? state : kind);
    for (const name of ["state", "kind"]) if (!chosen(name)) document.querySelector(`[name=${name}]`).checked = true;
    if ($("find")) $("find").value = find;
    filter();
  }

  // The filters and the place are part of the browser's history, so a reload and Back return to them.
  function remember() {
    // The current card may have left its queue by then, and one of the next takes its place.
    const following = current ? order.slice(order.indexOf(current) + 1).filter(card => !card.hidden) : [];
    const top = current?.getBoundingClientRect().top;
    history.replaceState({ filters: filters(), card: current?.id, following: following.slice(0, 50).map(card => card.id), top, scrollY }, "");
  }

  function restore(view) {
    setFilters(view.filters ?? {});
    select([view.card, ...(view.following ?? [])].map($).find(card => pointers.has(card) && !card.hidden));
    if (current) current.scrollIntoView();
    if (!current) scrollTo(0, view.scrollY ?? 0);
    else if (view.top !== undefined) scrollBy(0, current.getBoundingClientRect().top - view.top);
    follow();
  }

  const KEYS = {
    j: () => move(1),
    k: () => move(-1),
    arrowright: () => move(1),
    arrowleft: () => move(-1),
    n: () => onCurrent(card => card.querySelector("textarea").focus()),
    z: undo,
    "?": () => {
      $("guide").open = !$("guide").open;
      $("guide").scrollIntoView();
    },
    ...keeper.keys,
  };

  document.addEventListener("keydown", event => {
    const key = event.key?.toLowerCase();
    if (key === "enter" && event.target === $("find")) {
      event.target.blur();
      goTo(order.find(card => !card.hidden));
    } else if (!isShortcut(event)) {
      return;
    } else if (Object.hasOwn(KEYS, key)) {
      event.preventDefault();
      if (!(event.repeat && key === "z")) KEYS[key]();
    } else if (Object.hasOwn(VERDICT_KEYS, key) && !event.repeat) {
      onCurrent(card => {
        if (!card.querySelector(`button[value=${VERDICT_KEYS[key]}]`)) return;
        decide(card, VERDICT_KEYS[key]);
        if (event.shiftKey) move(1);
      });
    }
  });

  document.addEventListener("click", event => {
    const [card, button] = ["article", "article footer button"].map(kind => event.target.closest(kind));
    const link = event.target.closest("a[href^='#']");
    const target = link && $(link.hash.slice(1));
    // Space and Enter click the button that has the focus, wherever it has been scrolled to.
    if (button && !event.detail && !isSeen(card)) return tell("No card is in view. Press j for the next one.");
    if (pointers.has(card)) select(card);
    // The second click of a double click would clear the decision again.
    const twice = event.detail > 1 || (lastClick?.target === event.target && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK);
    lastClick = event;
    if (button && event.detail) card.focus({ preventScroll: true });
    if (button && !twice) {
      if (workOn(card).decision === button.value) clear(card);
      else decide(card, button.value);
    }
    if (event.detail && event.target.matches("#filters label, #filters input")) {
      setTimeout(() => {
        $("filters").open = false;
        document.activeElement.blur();
      });
    }
    if (!target) return;
    event.preventDefault();
    remember();
    history.pushState(null, "");
    if (link.closest("#overview table")) setFilters({ kind: "best" });
    if (pointers.has(target)) return reveal(target);
    target.scrollIntoView();
    select(null);
    follow();
    remember();
  });

  $("bar").addEventListener("input", event => {
    if (!event.target.matches("#find, #filters input")) return;
    // A search looks through all queues, not just the best hits that a link in the overview has picked.
    if (event.target.id === "find" && filters().kind === "best") setFilters({ ...filters(), kind: "" });
    filter();
    scrollTo(0, 0);
    select(null);
    follow();
    remember();
  });

  function keepNote(field) {
    if (field?.matches("article textarea") && field.dataset.typed) change(field.closest("article"), {});
    delete field?.dataset?.typed;
  }

  document.addEventListener("input", ({ target }) => target.matches("article textarea") && (target.dataset.typed = 1));
  document.addEventListener("focusin", ({ target }) => target.matches("article textarea") && select(target.closest("article")));
  document.addEventListener("focusout", ({ target, relatedTarget }) => {
    // A click on a decision keeps the note with it.
    if (!(relatedTarget?.matches("button:active") && relatedTarget.parentNode === target.parentNode)) keepNote(target);
  });
  document.addEventListener("visibilitychange", () => keepNote(document.activeElement));
  addEventListener("beforeunload", () => {
    keepNote(document.activeElement);
    remember();
  });
  addEventListener("popstate", ({ state }) => state && restore(state));
  addEventListener("scroll", follow, { passive: true });
  addEventListener("resize", follow);
  const clearBar = () => document.documentElement.style.setProperty("--bar-height", `${$("bar").offsetHeight}px`);
  new ResizeObserver(clearBar).observe($("bar"));

  // Takes charge of the cards that have come into the page.
  function adopt() {
    const fresh = $$("article:has(footer)").filter(card => !pointers.has(card));
    for (const card of fresh) pointers.set(card, []);
    for (const link of $$("a[href^='#hit-']")) pointers.get($(link.hash.slice(1)))?.push(link);
    for (const card of fresh) if (Object.values(workOn(card)).some(Boolean)) draw(card);
    cards.push(...fresh);
    filter();
    tally();
    follow();
  }

  const view = history.state ?? { card: location.hash.slice(1) || keeper.place?.() };
  history.scrollRestoration = "manual";
  clearBar();
  adopt();
  restore(view);
  const shown = () => order.filter(card => !card.hidden).map(card => card.dataset);
  return { redraw, show, adopt, shown, remember };
}
