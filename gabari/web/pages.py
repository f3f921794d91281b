"""The workbench's pages of texts. Each has an address of its own."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from gabari.web.context import awaited, bench, listing, shown_state, with_cards, workspace
from gabari.web.tablet import annotated, with_readings
from gabari.workspace import Workspace
from indexer.text.documents import Chapter, Document, Fragment, Text
from searcher.alignment.notation import in_print, label, running_text, typeset
from searcher.exchange.contents import Candidate, ExportContents
from searcher.groups.texts import is_group
from searcher.review import ebl_urls
from searcher.review.finds import Find
from searcher.search.settings import Options

ROWS = 200
"""A phrase's matches, or groups, on one page."""
CHAPTERS = 5
"""Of a fragment, when weak hits are asked for."""

routes = Blueprint("pages", __name__)


def address(document: Document) -> str:
    if isinstance(document, Fragment):
        return url_for("pages.fragment", id=document.id)
    return url_for("groups.group" if is_group(document.id) else "pages.chapter", id=document.id)


def ebl_page(document: Document) -> str:
    """Its page at eBL, if it came from there."""
    if not workspace().texts.is_from_ebl(document):
        return ""
    return (ebl_urls.chapter_page if isinstance(document, Chapter) else ebl_urls.fragment_page)(document.id)


def running_lines(text: Text) -> list[tuple[str, Markup]]:
    """Each line's label and its words."""
    signs = workspace().signs()
    return [(label(line), typeset(running_text(in_print(line), signs))) for line in text.lines()]


def about_fragment(fragment: Fragment) -> dict[str, Any]:
    """What stands beside the cards on each of a fragment's pages."""
    ws = workspace()
    return {
        "fragment": fragment,
        "lines": running_lines(fragment),
        "photo": bench().photographs().of_fragment(fragment.id),
        "joined": ws.texts.joined_to(fragment.id),
        "witnesses": ws.texts.witnesses(fragment.id),
    }


@routes.get("/state")
def follow() -> ResponseReturnValue:
    return shown_state()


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


def matches(
    ws: Workspace, fragment: Fragment, options: Options, *, sign_names: bool = False
) -> dict[str, Any]:
    """The chapters and the duplicates of a fragment, stored or not, as `matches.html` takes them."""
    chapters = [
        Candidate(replace(ws.align(fragment, hit.chapter), hit=hit), ws.standing(hit.chapter, fragment.id))
        for hit in ws.identify(fragment, top=options.get("top") and CHAPTERS)
    ]
    contents = replace(ws.candidates(fragment, **options), titles=ws.titles())
    if not sign_names:
        chapters = [with_readings(ws, one) for one in chapters]
        sections = [
            replace(own, candidates=[with_readings(ws, one) for one in own.candidates])
            for own in contents.sections
        ]
        contents = replace(contents, sections=sections)
    return {"contents": contents, "chapters": chapters}


@routes.get("/fragment")
def fragment() -> str:
    ws, options = workspace(), listing()
    shown = ws.fragment(request.args["id"])
    names = "sign_names" in request.args
    found = awaited(
        "Searching",
        lambda _: matches(ws, shown, options, sign_names=names) | annotated(ws, shown, sign_names=names),
    )
    return with_cards("fragment.html", stored=True, **about_fragment(shown), **found)


@routes.get("/joins")
def joins() -> str:
    ws, options = workspace(), listing()
    shown = ws.fragment(request.args["id"])
    contents = awaited(
        "Looking for joins", lambda progress: ws.candidates(shown, joins=True, progress=progress, **options)
    )
    return with_cards("fragment.html", contents, **about_fragment(shown))


@routes.get("/pair")
def pair() -> str:
    """One card, whatever its score or its decisions."""
    ws, fragment, other = workspace(), request.args["id"], request.args["other"]
    one = awaited(
        "Comparing", lambda progress: with_readings(ws, ws.candidate(fragment, other, progress=progress))
    )
    return with_cards("pair.html", ExportContents([], {}, ws.titles(), ws.signs()), one=one)


def _lines_of(find: Find, chapter: Chapter | None) -> str:
    """Where the two texts meet. A siglum stands only before a manuscript's own lines."""
    if not find.chapter_lines:
        return find.fragment_lines
    manuscripts = chapter.manuscripts if chapter else ()
    closest = [one for one in manuscripts if one.siglum == find.siglum] or manuscripts
    if find.siglum in ("", find.chapter) or any(any(one.line_numbers) for one in closest):
        return f"{find.fragment_lines} ≈ {find.chapter_lines}"
    return f"{find.fragment_lines} ≈ manuscript {find.siglum} {find.chapter_lines}"


@routes.get("/finds")
def finds() -> str:
    ws, name, everything = workspace(), request.args.get("id"), "all" in request.args
    found = awaited("Listing the finds", lambda _: ws.finds(name, everything=everything))
    chapter = name and ws.chapter(name)
    chapters = {one.id: one for one in ws.chapters({find.chapter for find in found})}
    lines = [_lines_of(find, chapters.get(find.chapter)) for find in found]
    return render_template(
        "finds.html",
        finds=found,
        edits=ws.edits(name),
        lines=lines,
        chapter=chapter,
        everything=everything,
        titles=ws.titles(),
    )


@routes.get("/search")
def search() -> ResponseReturnValue:
    """An id leads to its page. Anything else is tried as a title, as a phrase and as a fragment's text."""
    ws, typed = workspace(), request.args["q"].strip().replace("\r\n", "\n")
    variants, top = "variants" in request.args, request.args.get("top", ROWS, type=int)
    found = awaited("Searching", lambda _: ws.search(typed, variants=variants, top=top))
    if found.named and found.only_a_name:
        return redirect(address(found.named))
    if len(found.witnesses) == 1 and not (found.named or found.titled or found.concordance):
        chapter, _, siglum = found.witnesses[0]
        return redirect(url_for("scores.witness", id=chapter, siglum=siglum))
    values: dict[str, Any] = vars(found) | {
        "failures": {f"As a {what}": why for what, why in found.failures.items()}
    }
    values |= {"all_pasted": found.pasted, "pasted": None}
    if found.pasted:
        pasted = found.pasted[request.args.get("place", 0, type=int) % len(found.pasted)]
        values |= {"pasted": pasted, "lines": running_lines(pasted)} | matches(ws, pasted, {})
    return with_cards("search.html", typed=typed, titles=ws.titles(), stored=False, **values)
