"""An editor's decisions on a group or a score, from the forms on their pages."""

from collections.abc import Callable, Mapping
from threading import Lock

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from gabari.editing import Edited, Editor
from gabari.web.context import check_seen, reviewer, workspace
from gabari.web.jobs import Outcome
from gabari.web.notices import started
from indexer.core.progress import Progress

CHANGES: dict[str, Callable[[Editor, Mapping[str, str]], Edited]] = {
    "title": lambda editor, form: editor.title(form["name"]),
    "merge": lambda editor, form: editor.merge(form["name"]),
    "split": lambda editor, form: editor.split(form["line"]),
    "leave out": lambda editor, form: editor.leave_out(form["name"]),
    "base": lambda editor, form: editor.base(form["name"]),
    "pin": lambda editor, form: editor.pin(form["name"], form["witness_line"], form["line"]),
    "undo": lambda editor, form: editor.undo(),
}

routes = Blueprint("editorial", __name__)

_one_at_a_time = Lock()
"""Held from comparing with what the page showed to recording the edit."""


@routes.post("/editorial")
def decide() -> ResponseReturnValue:
    form = request.form
    id, change = form["id"], CHANGES.get(form["change"]) or abort(400)

    def work(progress: Progress) -> Outcome:
        with _one_at_a_time:
            check_seen(form["seen"])
            return Outcome(str(change(workspace().edit(id, reviewer=reviewer()), form)))

    return started(("editorial", *form.items()), "Editing", work)
