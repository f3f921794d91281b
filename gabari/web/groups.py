"""The list of groups, and a group's own page."""

from dataclasses import replace

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from gabari.web.context import awaited, workspace
from gabari.web.jobs import Outcome
from gabari.web.notices import changing
from gabari.web.pages import ROWS, address
from indexer.core.progress import Progress
from indexer.index.catalogue import Filter

OPENING_LINES = 12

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
    ws, name = workspace(), request.args["id"]
    found, chapter, score = awaited(
        "Collating", lambda progress: (ws.groups(name, progress=progress), ws.chapter(name), ws.collate(name))
    )
    opening = replace(score, lines=score.lines[:OPENING_LINES])
    shown = found[0] if found else None  # it has only one piece left
    return render_template("group.html", group=shown, chapter=chapter, score=opening, titles=ws.titles())


@routes.post("/group/keep")
def keep() -> ResponseReturnValue:
    id, title = request.form["id"], request.form["name"]

    def work(progress: Progress) -> Outcome:
        return Outcome(
            "It is now a chapter.", link=address(workspace().keep_group(id, title, progress=progress))
        )

    return changing(("keep", id), f"Keeping {title}", work)
