"""What every page of the workbench works with."""

import traceback
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar, cast
from urllib.parse import unquote

import msgspec
from flask import current_app, render_template, request, url_for
from werkzeug.exceptions import HTTPException

from classifier.images import open_photo
from gabari.web.jobs import Job, Jobs
from gabari.workspace import Workspace
from indexer.core.errors import GabariError, UnknownName
from indexer.core.extras import missing_extra
from indexer.core.hints import worded
from indexer.core.progress import Progress
from searcher.exchange.contents import ExportContents
from searcher.render.cards import Cards
from searcher.review.decisions import reviewer_or_login
from searcher.search.settings import Options

PATIENCE = 1.5
"""Seconds. A page that takes longer shows its progress instead."""

Result = TypeVar("Result")


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    model: Path | None
    reviewer: str | None
    jobs: Jobs = field(default_factory=Jobs)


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


def explained(error: BaseException) -> tuple[int, str, str]:
    """A failure's HTTP status, what went wrong, and what to do."""
    if isinstance(error, ModuleNotFoundError):
        error = missing_extra(error.name) or error
    if isinstance(error, GabariError):
        return 404 if isinstance(error, UnknownName) else 400, error.message, worded(error.hint, "browser")
    if isinstance(error, HTTPException):
        return error.code or 400, error.name, error.description or ""
    if isinstance(error, msgspec.DecodeError):
        return 400, str(error), "Reload the page."
    if isinstance(error, OSError):
        return 400, str(error), "Check that the disk has room and that the workspace's folder is writable."
    traceback.print_exception(error)
    return 500, f"gabari failed: {error!r}", "The terminal has the details."


def reviewer() -> str:
    """Who signs: the name typed into the page, else that of --reviewer, else the login name."""
    return reviewer_or_login(unquote(request.cookies.get("gabari-reviewer", "")).strip() or bench().reviewer)


def awaited(title: str, work: Callable[[Progress], Result]) -> Result:
    """The result of what a page needs, worked out once for as long as the workspace stays the same.

    If that is slow, the page shows its progress and then asks again, naming the job.
    """
    jobs, address = bench().jobs, (request.path, *(arg for arg in request.args.items() if arg[0] != "job"))
    job = jobs.by_id.get(request.args.get("job", ""))
    if not job or job.key[0] != address:
        job = jobs.start((address, workspace().version()), title, work, listed=False, again=False)
    if not wait([job.result], PATIENCE).done:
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
        return url_for(
            "pages.edition" if line else "pages.chapter", id=id, _anchor=f"line-{line}" if line else None
        )


def with_cards(template: str, contents: ExportContents | None = None, **values: object) -> str:
    return render_template(template, cards=contents and OwnCards(contents), **values)
