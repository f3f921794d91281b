"""The notices of long work: starting it, and showing, cancelling and undoing it."""

from collections.abc import Callable
from dataclasses import replace

from flask import Blueprint, abort, copy_current_request_context, render_template, send_file
from flask.typing import ResponseReturnValue

from gabari.web.context import bench, explained, workspace
from gabari.web.jobs import Job, Key, Outcome
from indexer.core.errors import GabariError, Problem
from indexer.core.progress import Progress

Work = Callable[[Progress], Outcome]

routes = Blueprint("notices", __name__, url_prefix="/jobs")


def started(key: Key, title: str, work: Work) -> ResponseReturnValue:
    """Do the work beside the pages, with a notice. It can use the request, but for its files."""
    return {"job": bench().jobs.start(key, title, copy_current_request_context(work), listed=True).id}


def changing(key: Key, title: str, work: Work) -> ResponseReturnValue:
    """The same for a change to the workspace, after which its cluster, if any, is brought up to date."""

    def change_and_push(progress: Progress) -> Outcome:
        outcome = work(progress)
        return replace(outcome, problems=[*outcome.problems, *pushed(progress)])

    return started(key, title, change_and_push)


def pushed(progress: Progress) -> list[Problem]:
    try:
        workspace().push_changes(progress=progress)
    except GabariError as error:
        return [Problem("error", "the cluster", None, error.message, error.hint)]
    return []


def _job(id: str) -> Job:
    return bench().jobs.by_id.get(id) or abort(404, "This work is over and forgotten.")


def _outcome(id: str) -> Outcome:
    job = _job(id)
    if not (job.listed and job.result.done()):
        abort(404, "This work has no outcome.")
    outcome: Outcome = job.result.result()
    return outcome


@routes.get("/<id>")
def job(id: str) -> str:
    job = _job(id)
    if not job.result.done():
        return render_template("job.html", job=job, state="running", outcome=None)
    if error := job.result.exception():
        words = ". ".join(explained(error)[1:])
        return render_template("job.html", job=job, state="failed", outcome=None, error=words)
    outcome = job.result.result() if job.listed else None
    return render_template("job.html", job=job, state="done", outcome=outcome, error="")


@routes.post("/<id>/cancel")
def cancel(id: str) -> ResponseReturnValue:
    _job(id).cancelled = True
    return {}


@routes.post("/<id>/undo")
def undo(id: str) -> ResponseReturnValue:
    return changing(("undo", id), "Undoing", _outcome(id).undo or abort(404, "This cannot be undone."))


@routes.get("/<id>/file")
def download(id: str) -> ResponseReturnValue:
    return send_file(_outcome(id).file or abort(404, "This work has made no file."), as_attachment=True)
