"""A score edition in pages, and the ways between its lines, its sigla and their tablets."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gabari.web.context import awaited, workspace
from gabari.web.pages import running_lines
from indexer.core.errors import UnknownName
from indexer.text.documents import Chapter, Manuscript
from searcher.alignment.notation import label
from searcher.edition.collating import Outline
from searcher.edition.score_edition import ScoreLine

PAGE_ROWS = 400
"""A page ends with the line that brings its rows to so many."""

routes = Blueprint("scores", __name__)


def outlined() -> tuple[Chapter, Outline]:
    """The text that the address names, and its score. All its pages share them."""
    ws, name, lines = workspace(), request.args["id"], request.args.get("lines") or None
    return awaited(
        "Collating", lambda _: (ws.chapter(name), ws.outline(name, lines=lines)), args=("score", name, lines)
    )


def _pages(score: Outline) -> list[list[ScoreLine]]:
    pages: list[list[ScoreLine]] = [[]]
    rows = 0
    for line in score.lines:
        if rows >= PAGE_ROWS:
            pages.append([])
            rows = 0
        pages[-1].append(line)
        rows += 1 + len(line.sources)
    return pages


@routes.get("/edition")
def edition() -> str:
    chapter, score = outlined()
    pages = [score.lines] if request.args.get("page") == "all" else _pages(score)
    number = min(max(request.args.get("page", 1, type=int), 1), len(pages))
    contents = [(page[0].heading, page[-1].heading) for page in pages if page]
    ws = workspace()
    shown = awaited("Laying out the score", lambda _: ws.laid_out(score, pages[number - 1]))
    return render_template("edition.html", chapter=chapter, score=shown, contents=contents, page=number)


@routes.get("/edition/line")
def line() -> ResponseReturnValue:
    """Leads to a line of the score: by its `number`, or by a witness's `siglum` and its own `label`."""
    chapter, score = outlined()
    wanted = {
        (n, place)
        for n, one in enumerate(score.witnesses)
        if one.text.siglum == request.args.get("siglum")
        for place, own in enumerate(one.text.lines())
        if label(own) == request.args.get("label")
    }
    for number, page in enumerate(_pages(score), 1):
        for one in page:
            is_numbered = one.part == "text" and one.number == request.args.get("number")
            if is_numbered or wanted.intersection(one.sources):
                return redirect(
                    url_for(".edition", id=chapter.id, page=number, _anchor=f"line-{one.heading}")
                )
    return redirect(url_for(".edition", id=chapter.id))


@routes.get("/witness")
def witness() -> str:
    """One witness as running text, with links to the score and to its tablet."""
    (chapter, score), siglum = outlined(), request.args["siglum"]
    texts = [*(one.text for one in score.witnesses), *chapter.manuscripts]
    text: Manuscript | None = next((one for one in texts if one.siglum == siglum), None)
    if text is None:
        raise UnknownName(f'{chapter.name or chapter.id} has no witness "{siglum}"')
    tablets = workspace().texts.cited([*text.numbers, *text.joins])
    return render_template(
        "witness.html", chapter=chapter, witness=text, tablets=tablets, lines=running_lines(text)
    )
