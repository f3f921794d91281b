"""Fetching from eBL."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gabari.api.holdings import Holdings
from indexer.core.errors import Problem
from indexer.core.progress import Progress, silent
from indexer.ebl.site import PHOTOS_AT_ONCE

if TYPE_CHECKING:
    from indexer.ebl.fetch import Server


class Fetching(Holdings):
    def fetch(
        self,
        ids: Sequence[str] = (),
        *,
        quick: bool = False,
        full: bool = False,
        machine_read: bool = False,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> list[Problem]:
        """Bring these documents, or all of eBL, up to date. Each step is saved as it is done."""
        from indexer.ebl.fetch import EBL, fetch

        self._create()
        problems = fetch(
            self.record,
            ids,
            quick=quick,
            full=full,
            machine_read=machine_read,
            server=server or EBL,
            progress=progress,
            tell=tell,
        )
        self._update_arrays(progress, bulk=not ids)
        return problems

    def fetch_photos(
        self,
        ids: Sequence[str] = (),
        *,
        prefix: str = "",
        limit: int = PHOTOS_AT_ONCE,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> tuple[list[Path], list[Problem]]:
        """Download these fragments' photos or, without ids, untransliterated ones, for `add_photos`."""
        from indexer.ebl.fetch import EBL, fetch_photos

        self._create()
        return fetch_photos(
            self.record, ids, prefix=prefix, limit=limit, server=server or EBL, progress=progress, tell=tell
        )
