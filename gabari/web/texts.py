"""Looking after the user's texts: getting some, and editing, renaming, removing and restoring them."""

from collections.abc import Callable

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gabari.demo import sample
from gabari.revising import version_of
from gabari.web.context import bench, check_seen, workspace
from gabari.web.drops import outcome_of
from gabari.web.jobs import Outcome
from gabari.web.notices import changing
from gabari.web.pages import ROWS, address, running_lines
from indexer.core.errors import InputError, Problem, UnknownName
from indexer.core.progress import Progress
from indexer.core.wording import some_of
from indexer.text.documents import Chapter, Fragment, Kind

KINDS: tuple[Kind, ...] = ("chapter", "fragment")

routes = Blueprint("texts", __name__, url_prefix="/texts")


@routes.get("")
def listing() -> str:
    ws, name = workspace(), request.args.get("name", "").strip().casefold()
    titles = ws.titles() if ws.exists() else {}
    own = [(kind, id) for kind, id in ws.texts.own() if name in f"{id} {titles.get(id, '')}".casefold()]
    last = {(old.kind, old.id): old for old in ws.texts.versions() if name in old.id.casefold()}
    versions = sorted(last.values(), key=lambda old: old.time, reverse=True)
    return render_template("texts.html", own=own, versions=versions, titles=titles, top=ROWS)


@routes.get("/fragment")
def fragment() -> str:
    return _page("fragment", request.args["id"])


@routes.get("/chapter")
def chapter() -> str:
    return _page("chapter", request.args["id"])


def _page(kind: Kind, id: str) -> str:
    texts, source, why_not = workspace().texts, None, ""
    document = texts.stored(kind, id)
    earlier = texts.versions(kind, id)[::-1]
    if not (document or earlier):
        raise UnknownName(f'this workspace has no {kind} "{id}" of its own')
    try:
        source = texts.source(document) if document else None
    except InputError as error:
        why_not = f"It cannot be edited here: {error.message}."
    versions = [
        (old, running_lines(old.document) if isinstance(old.document, Fragment) else []) for old in earlier
    ]
    values = {"source": source, "why_not": why_not, "versions": versions, "seen": version_of(document)}
    return render_template("text.html", kind=kind, id=id, document=document, **values)


def _named() -> tuple[Kind, str]:
    return "chapter" if request.form["kind"] == "chapter" else "fragment", request.form["id"]


@routes.post("/check")
def check() -> str:
    by_line: dict[int, list[Problem]] = {}
    try:
        problems = workspace().texts.check(*_named(), request.form["text"])
    except InputError as error:
        problems = [Problem("error", "", None, error.message, error.hint)]
    for problem in problems:
        by_line.setdefault(problem.line or 1, []).append(problem)
    return render_template("remarks.html", by_line=by_line)


def _changing(title: str, work: Callable[[Kind, str, str], Outcome]) -> ResponseReturnValue:
    """`work` gets the kind and id of the form's text, and the version that its page showed."""
    (kind, id), seen = _named(), request.form["seen"]
    return changing((title, kind, id, seen), f"{title} {id}", lambda _: work(kind, id, seen))


@routes.post("/save")
def save() -> ResponseReturnValue:
    text = request.form["text"]

    def work(kind: Kind, id: str, seen: str) -> Outcome:
        edited, problems = workspace().texts.edit(kind, id, text, seen=seen)
        return Outcome("It is saved.", problems, address(edited))

    return _changing("Editing", work)


@routes.post("/rename")
def rename() -> ResponseReturnValue:
    name = request.form["name"]

    def work(kind: Kind, id: str, seen: str) -> Outcome:
        renamed = workspace().texts.rename(kind, id, name, seen=seen)
        called = renamed.name if isinstance(renamed, Chapter) else renamed.id
        return Outcome(f"It is now called {called}.", link=address(renamed))

    return _changing("Renaming", work)


@routes.post("/remove-one")
def remove_one() -> ResponseReturnValue:
    def work(kind: Kind, id: str, seen: str) -> Outcome:
        workspace().texts.remove(kind, id, seen=seen)
        return Outcome("It is removed, and can be restored here.")

    return _changing("Removing", work)


@routes.post("/restore")
def restore() -> ResponseReturnValue:
    number = request.form.get("version", type=int)

    def work(kind: Kind, id: str, seen: str) -> Outcome:
        old = workspace().texts.restore(kind, id, number, seen=seen)
        return Outcome(f"Version {old.version} is back.", link=address(old.document))

    return _changing("Restoring", work)


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    ticked = {kind: ids for kind in KINDS if (ids := request.form.getlist(kind))}
    if not ticked:
        raise InputError("no text is ticked", "Tick those to remove.")
    check_seen(request.form["seen"])

    def work(progress: Progress) -> Outcome:
        removed = [id for kind, ids in ticked.items() for id in workspace().remove(*ids, kind=kind)]
        message = f"Removed {some_of(removed)}. They stay as earlier versions."
        return Outcome(message, link=url_for(".listing"))

    return changing(("remove", str(ticked)), "Removing", work)


@routes.post("/keep")
def keep() -> ResponseReturnValue:
    """Keep a pasted text, or the one of several that is named by its place."""
    text, name, place = request.form["text"], request.form["name"], request.form.get("place", 0, type=int)

    def work(progress: Progress) -> Outcome:
        pasted, _ = workspace().read(text=text)
        if place >= len(pasted):
            raise InputError("there is no text to keep", "Paste it again.")
        kept = workspace().keep(pasted[place], name)
        # With several texts, the page stays for the others.
        return Outcome("It is now part of every search.", link="" if pasted[1:] else address(kept))

    return changing(("keep", name), f"Keeping {name}", work)


@routes.post("/demo")
def demo() -> ResponseReturnValue:
    def work(progress: Progress) -> Outcome:
        ws, files = workspace(), sample()
        if ws.opensearch:
            raise InputError("the demo's invented texts must not reach the team's cluster")
        signs = None if ws.signs() else files / "signs.json"
        chapters, fragments = files / "chapters", files / "fragments"
        return outcome_of(ws.add(signs=signs, chapters=chapters, fragments=fragments, progress=progress))

    return changing(("demo",), "The demo", work)


@routes.post("/fetch")
def fetch() -> ResponseReturnValue:
    """All of eBL, or the documents that the address names."""
    quick, ids = "quick" in request.args, request.args.getlist("id")

    def work(progress: Progress) -> Outcome:
        problems = workspace().fetch(ids, quick=quick, server=bench().ebl, progress=progress)
        if ids:
            return Outcome("" if problems else f"Fetched {some_of(ids)}.", problems)
        status = workspace().status()
        return Outcome(
            f"There are {status.chapters:,} chapters and {status.fragments:,} fragments.", problems
        )

    return changing(("fetch", *ids), "Fetching from eBL", work)
