"""What the pages can do: decide, add and export, and follow the long ones among these."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, abort, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from gabari.web.context import bench, explained, listing, reviewer, workspace
from gabari.web.jobs import Job, Key, Outcome
from gabari.web.uploads import digest, folder_for, uploads
from gabari.workspace import Workspace
from indexer.core.errors import GabariError, InputError, Problem
from indexer.core.hints import worded
from indexer.core.progress import Progress
from indexer.core.wording import counted
from indexer.text.documents import Fragment

MOST_NAMED = 10

routes = Blueprint("actions", __name__)


class Deciding(msgspec.Struct):
    chapter: str
    fragment: str
    decision: str
    """Empty for none."""
    note: str
    undo: bool
    """Whether this is what stood before the last decision, which is to be taken back."""


@routes.post("/decisions")
def decide() -> ResponseReturnValue:
    ws, name, wanted = workspace(), reviewer(), msgspec.json.decode(request.data, type=Deciding)
    if wanted.undo:
        ws.undo(wanted.chapter, wanted.fragment, reviewer=name)
    # After an undo this mostly stands already, and is then not recorded again.
    if wanted.decision or not wanted.undo:
        ws.review(
            wanted.chapter, wanted.fragment, wanted.decision or "withdraw", reviewer=name, note=wanted.note
        )
    return {}


def started(key: Key, title: str, work: Callable[[Progress], Outcome]) -> ResponseReturnValue:
    return {"job": bench().jobs.start(key, title, work, listed=True).id}


def shared(ws: Workspace, progress: Progress) -> list[Problem]:
    """After a change to the workspace, bring its cluster up to date, if it has one."""
    try:
        ws.push_changes(progress=progress)
    except GabariError as error:
        return [Problem("error", "the cluster", None, error.message, worded(error.hint, "browser"))]
    return []


def _named(what: str, ids: list[str]) -> str:
    more = f" and {len(ids) - MOST_NAMED:,} more" * (len(ids) > MOST_NAMED)
    return f"{what}: {', '.join(ids[:MOST_NAMED])}{more}. " * bool(ids)


def _added(ws: Workspace, kind: str, paths: list[Path], progress: Progress) -> Outcome:
    if kind == "decisions":
        done = ws.import_decisions(paths)
        known = f", and knew {done.already_known:,} already" * bool(done.already_known)
        return Outcome(f"Imported {counted(len(done.decisions), 'decision')}{known}.", done.problems)
    if kind == "signs":
        ws.add(signs=paths[-1], progress=progress)
        return Outcome("Added the sign table.", shared(ws, progress))
    chapters, fragments = (paths, []) if kind == "chapters" else ([], paths)
    batch = ws.add(chapters=chapters, fragments=fragments, progress=progress)
    new, changed, unchanged = ([id for _, id in documents] for documents in batch.stored)
    message = _named("Added", new) + _named("Changed (`gabari restore ID` brings the old text back)", changed)
    message += f"{len(unchanged):,} unchanged." * bool(unchanged)
    return Outcome(
        message or "Nothing was added.", batch.problems + (shared(ws, progress) if message else [])
    )


@routes.post("/add")
def add() -> ResponseReturnValue:
    ws, model, kind, files = workspace(), bench().model, request.form["kind"], uploads()
    if kind == "signs" and len(files) > 1:
        raise InputError("the sign table is one file", "Drop it by itself.")

    def add_texts(progress: Progress) -> Outcome:
        with TemporaryDirectory() as folder:
            paths = [file.saved(Path(folder, str(n))) for n, file in enumerate(files)]
            within = re.compile(re.escape(folder) + r"[/\\]\d+[/\\]")
            try:
                done = _added(ws, kind, paths, progress)
            except InputError as error:
                raise InputError(within.sub("", error.message), error.hint) from None
        problems = (
            replace(p, file=within.sub("", p.file), message=within.sub("", p.message)) for p in done.problems
        )
        return replace(done, problems=list(problems))

    def add_photos(progress: Progress) -> Outcome:
        paths = [file.saved(folder_for(ws, [file])) for file in files]
        done = ws.add_photos(paths, model=model, progress=progress)
        message = _named("Added", done.added) + f"{len(done.unchanged):,} unchanged." * bool(done.unchanged)
        return Outcome(message or "Nothing was added.", done.problems + shared(ws, progress))

    title = f"Adding {files[0].name if len(files) == 1 else counted(len(files), 'file')}"
    return started((kind, digest(files)), title, add_photos if kind == "photos" else add_texts)


@routes.post("/export")
def export() -> ResponseReturnValue:
    ws, options, everything, lines = workspace(), listing(), "all" in request.args, request.args.get("lines")
    joins = "joins" in request.args
    what, id, ending = (request.form[key] for key in ("what", "id", "ending"))
    name = re.sub(r"[^\w.]+", "-", f"{what} {id}.{ending}" if id else f"{what}.{ending}")

    def write(progress: Progress) -> Outcome:
        with TemporaryDirectory() as folder:
            path = Path(folder, name)
            if what == "queue":
                ws.export(id or None, path, joins=joins, progress=progress, **options)
            elif what == "edition":
                ws.collate(id, lines=lines, output=path)
            else:
                ws.finds(id or None, everything=everything, output=path)
            return Outcome("It is ready:", file=(name, path.read_bytes()))

    return started((name, request.query_string), f"Writing {name}", write)


def keep(fragment: Fragment, name: str) -> ResponseReturnValue:
    ws = workspace()
    id = ws.keep(fragment, name).id
    link = url_for("pages.fragment", id=id)

    def put(progress: Progress) -> Outcome:
        return Outcome("It is now part of every search.", shared(ws, progress), link)

    return started(("keep", id), f"Keeping {id}", put)


@routes.post("/keep/text")
def keep_text() -> ResponseReturnValue:
    pasted, _ = workspace().read(text=request.form["text"])
    return keep(pasted[0] if pasted else abort(400), request.form["name"])


@routes.post("/keep/group")
def keep_group() -> ResponseReturnValue:
    ws, group, title = workspace(), request.form["id"], request.form["name"]
    page = url_for("pages.chapter")

    def work(progress: Progress) -> Outcome:
        link = f"{page}?{urlencode({'id': ws.keep_group(group, title, progress=progress).id})}"
        return Outcome("It is now a chapter.", shared(ws, progress), link)

    return started(("keep", group), f"Keeping {title}", work)


def _job(id: str) -> Job:
    return bench().jobs.by_id.get(id) or abort(404, "This work is over and forgotten. Start it again.")


@routes.get("/jobs/<id>")
def job(id: str) -> str:
    job = _job(id)
    if not job.result.done():
        return render_template("job.html", job=job, state="running", outcome=None)
    error = job.result.exception()
    outcome = job.result.result() if job.listed and not error else None
    words = ". ".join(explained(error)[1:]) if error else ""
    return render_template(
        "job.html", job=job, state="failed" if error else "done", outcome=outcome, error=words
    )


@routes.post("/jobs/<id>/cancel")
def cancel(id: str) -> ResponseReturnValue:
    _job(id).cancelled = True
    return {}


@routes.post("/jobs/<id>/dismiss")
def dismiss(id: str) -> ResponseReturnValue:
    bench().jobs.forget(_job(id))
    return {}


@routes.get("/jobs/<id>/file")
def download(id: str) -> ResponseReturnValue:
    name, data = _job(id).result.result().file
    return send_file(io.BytesIO(data), download_name=name, as_attachment=True)
