"""A score edition in pages, and the ways between its lines, its sigla and their tablets."""

from dataclasses import replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gabari.web.context import awaited, workspace
from gabari.web.pages import running_lines
from indexer.core.errors import UnknownName
from indexer.text.documents import Chapter, Manuscript
from searcher.edition.score_edition import ScoreEdition, ScoreLine

PAGE_ROWS = 400
"""A page ends with the line that brings its witnesses' rows to so many."""

routes = Blueprint("scores", __name__)


def _collated() -> tuple[Chapter, ScoreEdition]:
    ws, name, lines = workspace(), request.args["id"], request.args.get("lines") or None
    return awaited(
        "Collating", lambda _: (ws.chapter(name), ws.collate(name, lines=lines)), args=("score", name, lines)
    )


def _pages(score: ScoreEdition) -> list[list[ScoreLine]]:
    pages: list[list[ScoreLine]] = [[]]
    rows = 0
    for line in score.lines:
        if rows >= PAGE_ROWS:
            pages.append([])
            rows = 0
        pages[-1].append(line)
        rows += len(line.rows)
    return pages


@routes.get("/edition")
def edition() -> str:
    chapter, score = _collated()
    pages = [score.lines] if request.args.get("page") == "all" else _pages(score)
    number = min(max(request.args.get("page", 1, type=int), 1), len(pages))
    contents = [(page[0].heading, page[-1].heading) for page in pages if page]
    shown = replace(score, lines=pages[number - 1])
    return render_template("edition.html", chapter=chapter, score=shown, contents=contents, page=number)


@routes.get("/edition/line")
def line() -> ResponseReturnValue:
    """Leads to a line of the score: by its `number`, or by a witness's `siglum` and its own `label`."""
    chapter, score = _collated()
    wanted = request.args.get("siglum"), request.args.get("label")
    for number, page in enumerate(_pages(score), 1):
        for one in page:
            is_numbered = one.part == "text" and one.number == request.args.get("number")
            if is_numbered or any((row.siglum, row.label) == wanted for row in one.rows):
                return redirect(
                    url_for(".edition", id=chapter.id, page=number, _anchor=f"line-{one.heading}")
                )
    return redirect(url_for(".edition", id=chapter.id))


@routes.get("/witness")
def witness() -> str:
    """One witness as running text, with links to the score and to its tablet."""
    (chapter, score), siglum = _collated(), request.args["siglum"]
    texts = [*(one.text for one in score.witnesses), *chapter.manuscripts]
    text: Manuscript | None = next((one for one in texts if one.siglum == siglum), None)
    if text is None:
        raise UnknownName(f'{chapter.name or chapter.id} has no witness "{siglum}"')
    tablets = workspace().texts.cited([*text.numbers, *text.joins])
    return render_template(
        "witness.html", chapter=chapter, witness=text, tablets=tablets, lines=running_lines(text)
    )
