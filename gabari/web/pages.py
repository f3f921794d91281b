"""The workbench's pages of texts. Each has an address of its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from gabari.web.context import awaited, listing, with_cards, workspace
from gabari.workspace import Workspace
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter, Document, Fragment
from searcher.alignment.notation import label, running_text, typeset
from searcher.exchange.contents import Candidate, ExportContents
from searcher.search.settings import Options

ROWS = 200
"""A phrase's matches, or groups, on one page."""
CHAPTERS = 5
"""Of a fragment, when weak hits are asked for."""

routes = Blueprint("pages", __name__)


def address(document: Document) -> str:
    return url_for("pages.chapter" if isinstance(document, Chapter) else "pages.fragment", id=document.id)


@routes.get("/")
def home() -> str:
    ws = workspace()
    if not ws.exists():
        return render_template("home.html", status=None)
    status, titles = awaited("Opening the workspace", lambda _: (ws.status(), ws.titles()))
    return render_template("home.html", status=status, titles=titles)


@routes.get("/document")
def document() -> ResponseReturnValue:
    return redirect(address(workspace().document(request.args["id"], first="chapter")))


@routes.get("/chapter")
def chapter() -> str:
    ws, name, options = workspace(), request.args["id"], listing()
    contents = awaited(
        "Sweeping", lambda progress: ws.candidates(ws.chapter(name), progress=progress, **options)
    )
    return with_cards("queue.html", contents, chapter=contents.sections[0].query)


@routes.get("/related")
def related() -> str:
    """The part below a queue: its chains, and what holds a group together."""
    ws = workspace()
    return with_cards("related.html", ws.candidates(ws.chapter(request.args["id"]), related=True))


@routes.get("/hits")
def hits() -> str:
    ws, options = workspace(), listing()
    contents = awaited(
        "Sweeping all chapters",
        lambda progress: ws.candidates(*ws.ids("chapter"), progress=progress, **options),
    )
    return with_cards("queue.html", contents, chapter=None)


@routes.get("/edition")
def edition() -> str:
    ws, name, lines = workspace(), request.args["id"], request.args.get("lines") or None
    whole, html = awaited(
        "Collating", lambda _: (ws.chapter(name), ws.collate(name, lines=lines).html(titled=False))
    )
    return render_template("edition.html", chapter=whole, edition=html)


def matches(ws: Workspace, fragment: Fragment, options: Options) -> dict[str, Any]:
    """The chapters and the duplicates of a fragment, stored or not, as `matches.html` takes them."""
    chapters = [
        Candidate(replace(ws.align(fragment, hit.chapter), hit=hit), ws.standing(hit.chapter, fragment.id))
        for hit in ws.identify(fragment, top=options.get("top") and CHAPTERS)
    ]
    return {"contents": replace(ws.candidates(fragment, **options), titles=ws.titles()), "chapters": chapters}


def _text(fragment: Fragment) -> Iterator[tuple[str, Markup]]:
    signs = workspace().signs()
    return ((label(line), typeset(running_text(line, signs))) for line in fragment.lines())


@routes.get("/fragment")
def fragment() -> str:
    ws, options = workspace(), listing()
    shown = ws.fragment(request.args["id"])
    found = awaited("Searching", lambda _: matches(ws, shown, options))
    return with_cards("fragment.html", fragment=shown, lines=_text(shown), stored=True, **found)


@routes.get("/joins")
def joins() -> str:
    ws, options = workspace(), listing()
    shown = ws.fragment(request.args["id"])
    contents = awaited(
        "Looking for joins", lambda progress: ws.candidates(shown, joins=True, progress=progress, **options)
    )
    return with_cards("fragment.html", contents, fragment=shown, lines=_text(shown))


@routes.get("/pair")
def pair() -> str:
    """One card, whatever its score or its decisions."""
    ws = workspace()
    other = ws.document(request.args["other"], first="chapter")
    found = ws.align(request.args["id"], other)
    one = Candidate(
        found, ws.standing(other.id, found.fragment.id), other if isinstance(other, Fragment) else None
    )
    contents = ExportContents([], {}, ws.titles(), ws.signs())
    return with_cards("pair.html", contents, one=one)


@routes.get("/groups")
def groups() -> str:
    """All groups, or those of one fragment."""
    ws, name, prefix = workspace(), request.args.get("id"), request.args.get("prefix", "").strip()
    only, top = Filter(prefixes=[prefix] * bool(prefix)), request.args.get("top", ROWS, type=int)
    found = awaited("Comparing all fragments", lambda progress: ws.groups(name, only=only, progress=progress))
    shown = name and ws.fragment(name)
    return render_template("groups.html", groups=found, top=top, fragment=shown, titles=ws.titles())


@routes.get("/finds")
def finds() -> str:
    ws, name, everything = workspace(), request.args.get("id"), "all" in request.args
    found = awaited("Listing the finds", lambda _: ws.finds(name, everything=everything))
    chapter = name and ws.chapter(name)
    return render_template(
        "finds.html", finds=found, chapter=chapter, everything=everything, titles=ws.titles()
    )


@routes.get("/search")
def search() -> ResponseReturnValue:
    """An id leads to its page. Anything else is tried as a title, as a phrase and as a fragment's text."""
    ws, typed = workspace(), request.args["q"].strip().replace("\r\n", "\n")
    variants, top = "variants" in request.args, request.args.get("top", ROWS, type=int)
    found = awaited("Searching", lambda _: ws.search(typed, variants=variants, top=top))
    if found.named and found.only_a_name:
        return redirect(address(found.named))
    values: dict[str, Any] = vars(found) | {
        "failures": {f"As a {what}": why for what, why in found.failures.items()}
    }
    if found.pasted:
        values |= {"lines": _text(found.pasted)} | matches(ws, found.pasted, {})
    return with_cards("search.html", typed=typed, titles=ws.titles(), stored=False, **values)
