"""The best new hits of all chapters."""

from flask import Blueprint, request

from gabari.web.context import awaited, with_cards, workspace
from searcher.exchange.best_hits import best_new, named
from searcher.render.cards import OVERVIEW

routes = Blueprint("hits", __name__)


@routes.get("/hits")
def best() -> str:
    ws, name = workspace(), request.args.get("name", "").strip()
    contents = awaited(
        "Sweeping all chapters", lambda progress: ws.all_candidates(progress=progress), args=()
    )
    found = named(contents, name) if name else best_new(contents)
    shown = found[: request.args.get("count", OVERVIEW, type=int)]
    return with_cards("hits.html", contents, name=name, shown=shown, total=len(found))
