"""Long work, done beside the pages: it tells its progress, can be cancelled, and is not started twice."""

import secrets
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Any

from indexer.core.errors import GabariError, Problem
from indexer.core.progress import Progress

Key = tuple[Hashable, ...]

KEPT = 12
"""Finished jobs with their results, of the listed ones and of the others."""


class Cancelled(GabariError):
    """Raised within a job, at its next report of progress."""


@dataclass(frozen=True)
class Outcome:
    """What a job that the scholar started has to tell her."""

    message: str
    problems: Sequence[Problem] = ()
    link: str = ""
    """The page to go to."""
    undo: "Callable[[Progress], Outcome] | None" = None
    file: Path | None = None
    """A download."""
    folder: "TemporaryDirectory[str] | None" = None
    """Where that lies, for as long as the job is kept."""


@dataclass
class Job:
    key: Key
    title: str
    listed: bool
    """Whether every page shows it. One that a page is waiting for shows only there."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    result: Future[Any] = field(default_factory=Future)
    step: tuple[str, int, int | None] = "", 0, None
    cancelled: bool = False

    def progress(self, task: str, done: int, total: int | None) -> None:
        if self.cancelled:
            raise Cancelled("this was cancelled")
        self.step = task, done, total

    def run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result.set_result(work(self.progress))
        except Exception as error:
            self.result.set_exception(error)


class Jobs:
    def __init__(self) -> None:
        self._lock = Lock()
        self.by_id: dict[str, Job] = {}

    def start(
        self, key: Key, title: str, work: Callable[[Progress], Any], *, listed: bool, again: bool = True
    ) -> Job:
        """Start the work, unless a job with this key is at it or, without `again`, has done it."""
        with self._lock:
            jobs = self.by_id.values()
            for job in jobs:
                ended = job.result.done()
                if job.key == key and not (job.cancelled or (ended and (again or job.result.exception()))):
                    return job
            old = [job.id for job in jobs if job.result.done() and job.listed == listed][:-KEPT]
            job = Job(key, title, listed)
            self.by_id = {one.id: one for one in [*jobs, job] if one.id not in old}
        Thread(target=job.run, args=[work], daemon=True).start()
        return job

    def announced(self) -> list[Job]:
        """The running jobs that every page shows."""
        return [job for job in self.by_id.values() if job.listed and not job.result.done()]
