"""Deciding on a card, and learning what has been decided elsewhere."""

from threading import Lock

import msgspec
from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from gabari.web.context import reviewer, workspace
from indexer.core.wording import some_of
from searcher.review.deciding import Seen
from searcher.review.decisions import person

routes = Blueprint("decisions", __name__, url_prefix="/decisions")

_one_at_a_time = Lock()
"""Held from comparing with what the page showed to recording the decision."""


class Work(msgspec.Struct):
    decision: str
    """Empty for none."""
    note: str


class Change(msgspec.Struct):
    chapter: str
    fragment: str
    text: str
    """The version of the signs on the card."""
    seen: Work
    wanted: Work
    undo: bool
    """Whether `wanted` is what stood before the last decision, which is to be taken back."""


@routes.post("")
def decide() -> ResponseReturnValue:
    ws, name, change = workspace(), reviewer(), msgspec.json.decode(request.data, type=Change)
    pair, wanted = (change.chapter, change.fragment), change.wanted
    seen = Seen(change.seen.decision, change.seen.note, change.text)
    with _one_at_a_time:
        if not change.undo:
            ws.review(*pair, wanted.decision or "withdraw", reviewer=name, note=wanted.note, seen=seen)
            return {}
        ws.undo(*pair, reviewer=name, seen=seen)
        # This mostly stands by now, and is then not recorded again.
        if wanted.decision or _standing(*pair, name)[0].decision:
            ws.review(*pair, wanted.decision or "withdraw", reviewer=name, note=wanted.note)
    return {}


@routes.get("/moved")
def moved() -> str:
    """A sentence on the further pieces whose groups the decisions on a pair have changed, if any."""
    ids = workspace().moved_by(request.args["chapter"], request.args["fragment"])
    return f"In the groups, this also moves {some_of(ids)}." if ids else ""


def _standing(chapter: str, fragment: str, name: str) -> tuple[Work, list[str]]:
    """The reviewer's own decision, and those of the others in words."""
    own, others = Work("", ""), []
    for decision in workspace().standing(chapter, fragment):
        if person(decision.reviewer) == person(name):
            own = Work(decision.action, decision.note)
        else:
            others.append(str(decision))
    return own, others


@routes.post("/standing")
def standing() -> ResponseReturnValue:
    pairs, name = msgspec.json.decode(request.data, type=list[tuple[str, str]]), reviewer()
    found = [_standing(chapter, fragment, name) for chapter, fragment in pairs]
    return [{"own": msgspec.to_builtins(own), "others": others} for own, others in found]
