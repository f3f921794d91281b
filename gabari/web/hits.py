"""The best new hits of all chapters."""

from flask import Blueprint, request

from gabari.web.context import PATIENCE, StillWorking, awaited, with_cards, workspace
from searcher.exchange.best_hits import best_new, named
from searcher.render.cards import OVERVIEW

MOMENT = 0.03
"""Seconds. If a decision's chapter takes longer to sweep again, its last hits are shown meanwhile."""

routes = Blueprint("hits", __name__)


@routes.get("/hits")
def best() -> str:
    ws, name = workspace(), request.args.get("name", "").strip()
    contents, renewing = ws.last_candidates(), None
    try:
        contents = awaited(
            "Sweeping the chapters",
            lambda progress: ws.all_candidates(progress=progress),
            args=(),
            patience=PATIENCE if contents is None else MOMENT,
        )
    except StillWorking as slow:
        if contents is None:
            raise
        renewing = slow.job
    found = named(contents, name) if name else best_new(contents)
    shown = found[: request.args.get("count", OVERVIEW, type=int)]
    return with_cards("hits.html", contents, name=name, shown=shown, total=len(found), renewing=renewing)
