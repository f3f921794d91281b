"""The Python API. The commands do nothing that it cannot."""

from gabari.api.editions import Editions
from gabari.api.fetching import Fetching
from gabari.api.groups import Groups
from gabari.api.joins import Joins
from gabari.api.photos import Photos
from gabari.api.reviews import Reviews
from gabari.api.sharing import Sharing


class Workspace(Groups, Editions, Fetching, Joins, Photos, Reviews, Sharing):
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead."""
