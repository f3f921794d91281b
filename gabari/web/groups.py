"""The list of groups, and a group's own page."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from gabari.web.context import awaited, workspace
from gabari.web.jobs import Outcome
from gabari.web.notices import changing
from gabari.web.pages import ROWS, address
from gabari.web.scores import outlined
from indexer.core.progress import Progress
from indexer.index.catalogue import Filter

SAMPLE_LINES = 5
"""On a group's page, from the first line that two pieces have."""

routes = Blueprint("groups", __name__)


@routes.get("/groups")
def listing() -> str:
    """All groups, or those of one fragment or one series."""
    ws, name, prefix = workspace(), request.args.get("id"), request.args.get("prefix", "").strip()
    only, top = Filter(prefixes=prefix.split()), request.args.get("top", ROWS, type=int)
    asked, called = request.args.get("series", name), request.args.get("called", "")
    found = awaited(
        "Comparing all fragments",
        lambda progress: ws.groups(asked, only=only, called=called, progress=progress),
    )
    shown = name and ws.fragment(name)
    return render_template("groups.html", groups=found, top=top, fragment=shown, titles=ws.titles())


@routes.get("/group")
def group() -> str:
    ws, (chapter, score) = workspace(), outlined()
    shared = (n for n, line in enumerate(score.lines) if len({witness for witness, _ in line.sources}) > 1)
    lines = score.lines[next(shared, 0) :][:SAMPLE_LINES]
    found, sample = awaited(
        "Describing the group",
        lambda progress: (ws.groups(chapter.id, progress=progress), ws.laid_out(score, lines)),
    )
    shown = found[0] if found else None  # it has only one piece left
    return render_template("group.html", group=shown, chapter=chapter, score=sample, titles=ws.titles())


@routes.post("/group/keep")
def keep() -> ResponseReturnValue:
    id, title = request.form["id"], request.form["name"]

    def work(progress: Progress) -> Outcome:
        return Outcome(
            "It is now a chapter.", link=address(workspace().keep_group(id, title, progress=progress))
        )

    return changing(("keep", id), f"Keeping {title}", work)
