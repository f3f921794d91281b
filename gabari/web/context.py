"""What every page of the workbench works with."""

import hashlib
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TypeVar, cast
from urllib.parse import unquote

import msgspec
from flask import current_app, g, render_template, request, url_for
from werkzeug.exceptions import HTTPException

from classifier.images import open_photo
from gabari.photographs import Photographs
from gabari.web.jobs import Job, Jobs
from gabari.workspace import Workspace
from indexer.core.errors import GabariError, InputError, OutOfDate, Problem, UnknownName
from indexer.core.extras import missing_extra
from indexer.core.hints import worded
from indexer.core.progress import Progress
from indexer.ebl.fetch import EBL, Server
from searcher.exchange.contents import ExportContents
from searcher.render.cards import Cards
from searcher.review.decisions import reviewer_or_login
from searcher.search.settings import Options

PATIENCE = 1.5
"""Seconds. A page that takes longer shows its progress instead."""

Result = TypeVar("Result")
Files = list[tuple[str, bytes]]


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    model: Path | None
    reviewer: str | None
    ebl: Server = EBL
    jobs: Jobs = field(default_factory=Jobs)

    def photographs(self) -> Photographs:
        return self.workspace.photographs(model=self.model)


@dataclass
class StillWorking(Exception):
    job: Job


def bench() -> Bench:
    return cast(Bench, current_app.extensions["gabari"])


def workspace() -> Workspace:
    return bench().workspace


def listing() -> Options:
    """The rows that the address asks for."""
    options: Options = {"include_hidden": "hidden" in request.args}
    if (top := request.args.get("top", type=int)) is not None:
        options["top"] = top
    return options


def uploaded() -> Files:
    """This request's files, by their bare names."""
    files = [(PureWindowsPath(one.filename or "").name, one.read()) for one in request.files.getlist("files")]
    if not files or not all(name.strip(".") and name.isprintable() for name, _ in files):
        raise InputError("no file came, or one has no usable name", "Rename it, and drop it again.")
    return files


def state() -> dict[str, str]:
    """A token each for the workspace's texts, decisions and photos, which changes when they do."""
    try:
        version = workspace().version()
    except GabariError as error:
        return dict.fromkeys(("texts", "decisions", "photos"), type(error).__name__)
    return {
        part: hashlib.sha256(token.encode()).hexdigest()[:16] for part, token in version._asdict().items()
    }


def shown_state() -> dict[str, str]:
    """The state that this request's page shows. It is noted before the page is worked out."""
    if "state" not in g:
        g.state = state()
    return cast(dict[str, str], g.state)


def check_seen(texts: str) -> None:
    if texts != state()["texts"]:
        raise OutOfDate("the texts have changed since you saw them, so nothing was done", "Try it again.")


def sentences(problem: Problem | GabariError) -> str:
    """What went wrong and what to do, for a page."""
    message = problem.message[:1].upper() + problem.message[1:]
    return f"{message}. {worded(problem.hint, 'browser')}".strip()


def explained(error: BaseException) -> tuple[int, str, str]:
    """A failure's HTTP status, what went wrong, and what to do."""
    if isinstance(error, ModuleNotFoundError):
        error = missing_extra(error.name) or error
    if isinstance(error, GabariError):
        status = 404 if isinstance(error, UnknownName) else 409 if isinstance(error, OutOfDate) else 400
        return status, error.message, worded(error.hint, "browser")
    if isinstance(error, HTTPException):
        return error.code or 400, error.name, error.description or ""
    if isinstance(error, msgspec.DecodeError):
        return 400, str(error), "Reload the page."
    if isinstance(error, OSError):
        return 400, str(error), "Check that the disk has room and that the workspace's folder is writable."
    traceback.print_exception(error)
    return 500, f"gabari failed: {error!r}", "Nothing is lost. If it happens again, please report it."


def reviewer() -> str:
    """Who signs: the name typed into the page, else that of --reviewer, else the login name."""
    return reviewer_or_login(unquote(request.cookies.get("gabari-reviewer", "")).strip() or bench().reviewer)


def awaited(
    title: str, work: Callable[[Progress], Result], *, args: Hashable = None, patience: float = PATIENCE
) -> Result:
    """The result of what a page needs, worked out once for as long as the workspace stays the same.

    Pages share it if they give the same `args`; by default it belongs to the address. If it is slow, the page
    shows its progress and then asks again, naming the job.
    """
    jobs = bench().jobs
    if args is None:
        args = (request.path, *(arg for arg in request.args.items() if arg[0] != "job"))
    job = jobs.by_id.get(request.args.get("job", ""))
    if job and job.key[:2] == (title, args):
        g.state = shown_state() | {"texts": job.key[2], "decisions": job.key[3]}
    else:
        key = title, args, shown_state()["texts"], shown_state()["decisions"]
        job = jobs.start(key, title, work, listed=False, again=False)
    if not wait([job.result], None if "Gabari-Wait" in request.headers else patience).done:
        raise StillWorking(job)
    return cast(Result, job.result.result())


class OwnCards(Cards):
    """Cards whose names lead to the workbench's own pages."""

    def __init__(self, contents: ExportContents) -> None:
        super().__init__(contents, partial(open_photo, mode="RGB"), reviewer())

    @staticmethod
    def fragment_page(id: str) -> str:
        return url_for("pages.fragment", id=id)

    @staticmethod
    def chapter_page(id: str, line: str = "") -> str:
        return url_for("scores.line", id=id, number=line) if line else url_for("pages.document", id=id)


def with_cards(template: str, contents: ExportContents | None = None, **values: object) -> str:
    return render_template(template, cards=contents and OwnCards(contents), **values)
