"""The Python API. The commands do nothing that it cannot."""

from gabari.api.changes import Changes
from gabari.api.fetching import Fetching
from gabari.api.photos import Photos
from gabari.api.reviews import Reviews
from gabari.api.searches import Searches
from gabari.api.sharing import Sharing


class Workspace(Changes, Fetching, Photos, Searches, Reviews, Sharing):
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead."""
