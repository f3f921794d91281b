"""Fetching from eBL."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gabari.api.searches import Searches
from indexer.core.errors import Problem
from indexer.core.files import PathName
from indexer.core.progress import Progress, silent
from indexer.ebl.site import CROPPED_SIGNS, PHOTOS_AT_ONCE

if TYPE_CHECKING:
    from indexer.ebl.crops import Crops
    from indexer.ebl.fetch import Server


class Fetching(Searches):
    def fetch(
        self,
        ids: Sequence[str] = (),
        *,
        quick: bool = False,
        full: bool = False,
        machine_read: bool = False,
        trust_lists: bool = False,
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
            trust_lists=trust_lists,
            in_queues=lambda: self._in_queues(progress),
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

    def fetch_crops(
        self,
        folder: PathName,
        signs: Sequence[str] = (),
        *,
        limit: int = CROPPED_SIGNS,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> "tuple[Crops, list[Problem]]":
        """Download eBL's annotated crops of these signs, or of the commonest, as a dataset for a model."""
        from indexer.ebl.fetch import EBL, fetch_crops

        self._create()
        return fetch_crops(
            self.record, Path(folder), signs, limit=limit, server=server or EBL, progress=progress, tell=tell
        )

    def _in_queues(self, progress: Progress) -> list[str]:
        """The fragments that this workspace's own queues show, the best first."""
        self._update_arrays(progress)
        with type(self)(self.folder) as own:
            queues = own.sweep_many(own.ids("chapter"), progress=progress)
        hits = sorted((hit for queue in queues for hit in queue), key=lambda hit: -hit.score)
        return [hit.fragment for hit in hits]
