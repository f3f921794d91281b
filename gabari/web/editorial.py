"""An editor's decisions on a group or a score, from the forms on their pages."""

from collections.abc import Callable, Mapping

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from gabari.editing import Editor
from gabari.web.context import check_seen, reviewer, workspace
from gabari.web.jobs import Outcome
from gabari.web.notices import some_of, started
from indexer.core.progress import Progress
from searcher.review.editing import Edit

CHANGES: dict[str, Callable[[Editor, Mapping[str, str]], Edit]] = {
    "title": lambda editor, form: editor.title(form["name"]),
    "merge": lambda editor, form: editor.merge(form["name"]),
    "split": lambda editor, form: editor.split(form["line"]),
    "leave out": lambda editor, form: editor.leave_out(form["name"]),
    "base": lambda editor, form: editor.base(form["name"]),
    "pin": lambda editor, form: editor.pin(form["name"], form["witness_line"], form["line"]),
    "undo": lambda editor, form: editor.undo(),
}

routes = Blueprint("editorial", __name__)


def standing_edits(id: str) -> list[Edit]:
    return workspace().edit(id, reviewer=reviewer()).edits()


def _sigla(id: str) -> list[str]:
    return [witness.siglum for witness in workspace().chapter(id).manuscripts]


@routes.post("/editorial")
def decide() -> ResponseReturnValue:
    form = request.form
    id, change = form["id"], CHANGES.get(form["change"]) or abort(400)

    def work(progress: Progress) -> Outcome:
        check_seen(form["seen"])
        before = _sigla(id)
        edit = change(workspace().edit(id, reviewer=reviewer()), form)
        after = _sigla(id)
        sentences = [f"Undone: {edit}." if form["change"] == "undo" else f"Recorded: {edit}."]
        if come := [siglum for siglum in after if siglum not in before]:
            sentences.append(f"Now in it: {some_of(come)}.")
        if gone := [siglum for siglum in before if siglum not in after]:
            sentences.append(f"No longer in it: {some_of(gone)}.")
        return Outcome(" ".join(sentences))

    return started(("editorial", *form.items()), id, work)
