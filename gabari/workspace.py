"""The Python API. The commands do nothing that it cannot."""

from gabari.api.changes import Changes
from gabari.api.reviews import Reviews
from gabari.api.searches import Searches


class Workspace(Changes, Searches, Reviews):
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead."""
