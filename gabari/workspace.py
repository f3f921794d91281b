"""The Python API. The commands do nothing that it cannot."""

from typing import TYPE_CHECKING

from gabari.api.changes import Changes
from gabari.api.reviews import Reviews
from gabari.api.searches import Searches
from gabari.photos import add_photos
from indexer.files import PathName, Paths
from indexer.progress import Progress, silent

if TYPE_CHECKING:
    from classifier.adding import Added


class Workspace(Changes, Searches, Reviews):
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead."""

    def add_photos(
        self, paths: Paths, *, model: PathName | None = None, progress: Progress = silent
    ) -> "Added":
        """Read photos and add them as machine-read fragments. It needs the vision extra."""
        return add_photos(self, paths, model=model, progress=progress)
