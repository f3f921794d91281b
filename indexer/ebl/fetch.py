"""The one entry to fetching."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.core.errors import Problem
from indexer.core.progress import Progress, silent
from indexer.ebl import crops, fetch_all, fetch_one, photos
from indexer.ebl.client import Client
from indexer.ebl.run import FetchRun
from indexer.ebl.site import API, CROPPED_SIGNS, PAUSE_SECONDS, PHOTOS_AT_ONCE, SIGN_DUMP
from indexer.store.database import Database


class Server(NamedTuple):
    api: str = API
    sign_dump: str = SIGN_DUMP
    pause: float = PAUSE_SECONDS
    """Seconds between two requests."""


EBL = Server()


def fetch(
    record: Database,
    ids: Sequence[str] = (),
    *,
    quick: bool = False,
    full: bool = False,
    machine_read: bool = False,
    trust_lists: bool = False,
    in_queues: Callable[[], Iterable[str]] = list,
    server: Server = EBL,
    progress: Progress = silent,
    tell: Callable[[str], None] | None = None,
) -> list[Problem]:
    """Bring these documents, or all of eBL, up to date. Returns what failed without stopping the rest.

    `full` gets every edition again: eBL's lists do not tell of an edit that leaves the signs as they were.
    `trust_lists` follows the lists however much they withdraw. `in_queues` gives the fragments to ask for
    singly if the pages fail.
    """
    with Client(*server) as client:
        run = FetchRun(record, client, progress, tell)
        if ids:
            fetch_one.documents(run, ids, machine_read=machine_read)
        else:
            fetch_all.everything(
                run,
                quick=quick,
                full=full,
                machine_read=machine_read,
                trust_lists=trust_lists,
                in_queues=in_queues,
            )
    return run.batch.problems


def fetch_photos(
    record: Database,
    ids: Sequence[str] = (),
    *,
    prefix: str = "",
    limit: int = PHOTOS_AT_ONCE,
    server: Server = EBL,
    progress: Progress = silent,
    tell: Callable[[str], None] | None = None,
) -> tuple[list[Path], list[Problem]]:
    """Download these fragments' photos or, without ids, those of fragments that nobody has read."""
    with Client(*server) as client:
        run = FetchRun(record, client, progress, tell)
        files = photos.of(run, ids) if ids else photos.untransliterated(run, prefix, limit)
    return files, run.batch.problems


def fetch_crops(
    record: Database,
    folder: Path,
    signs: Sequence[str] = (),
    *,
    limit: int = CROPPED_SIGNS,
    server: Server = EBL,
    progress: Progress = silent,
    tell: Callable[[str], None] | None = None,
) -> tuple[crops.Crops, list[Problem]]:
    """Download the annotated crops of these signs or, without signs, of the commonest."""
    with Client(*server) as client:
        run = FetchRun(record, client, progress, tell)
        held = crops.fetch(run, folder, signs, limit)
    return held, run.batch.problems
