"""Files to download: queues, score editions, finds, edits and backups."""

import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from gabari.web.context import listing, workspace
from gabari.web.jobs import Outcome
from gabari.web.notices import started
from indexer.core.errors import InputError
from indexer.core.progress import Progress

ROOM_FOR_HIDDEN = 100
"""Further rows to ask for, since the known and the decided take places among the top."""

routes = Blueprint("downloads", __name__, url_prefix="/download")


def _written(what: str, ending: str, write: Callable[[Path, Progress], object]) -> ResponseReturnValue:
    name = re.sub(r"[^\w.]+", "-", f"{what} {request.form.get('id', '')}".strip() + f".{ending}")

    def work(progress: Progress) -> Outcome:
        folder = TemporaryDirectory(prefix="gabari-", ignore_cleanup_errors=True)
        write(Path(folder.name, name), progress)
        return Outcome("It is ready:", file=Path(folder.name, name), folder=folder)

    return started((name, request.query_string, request.form.get("pairs")), f"Writing {name}", work)


@routes.post("/queue")
def queue() -> ResponseReturnValue:
    """The cards that the page shows, if it names them; or else the queues of all chapters."""
    options, joins, ending = listing(), "joins" in request.args, request.form["ending"]
    queries, pairs = None, None
    if "pairs" in request.form:
        pairs = msgspec.json.decode(request.form["pairs"], type=list[tuple[str, str]])
        if not pairs:
            raise InputError("no card is shown, so there is nothing to download", "Widen the filter.")
        queries = list(dict.fromkeys(query for query, _ in pairs))
        # One chapter's page has its chains, which the other formats get as queues of their own.
        if "related" in request.args and ending == "html":
            queries = [request.form["id"]]
        # A card that has just been decided is still shown.
        options["include_hidden"] = True
        if joins or "top" in options:
            options["top"] = (options.get("top") or 0) + ROOM_FOR_HIDDEN

    def write(path: Path, progress: Progress) -> None:
        workspace().export(queries, path, joins=joins, pairs=pairs, progress=progress, **options)

    return _written("queue", ending, write)


@routes.post("/edition")
def edition() -> ResponseReturnValue:
    id, lines = request.form["id"], request.args.get("lines")
    return _written(
        "edition", request.form["ending"], lambda path, _: workspace().collate(id, lines=lines, output=path)
    )


@routes.post("/finds")
def finds() -> ResponseReturnValue:
    id, everything = request.form["id"] or None, "all" in request.args
    return _written(
        "finds",
        request.form["ending"],
        lambda path, _: workspace().finds(id, everything=everything, output=path),
    )


@routes.post("/edits")
def edits() -> ResponseReturnValue:
    id = request.form["id"] or None
    return _written("edits", "csv", lambda path, _: workspace().edits(id, output=path))


@routes.post("/backup")
def backup() -> ResponseReturnValue:
    return _written(f"gabari {date.today()}", "sqlite", lambda path, _: workspace().backup(path))
