"""Photos in the Python API. Torch is loaded only once a photo is read."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexer.documents import Fragment
from indexer.errors import Problem
from indexer.files import PathName, Paths, as_paths
from indexer.progress import Progress, silent
from indexer.record import Record

if TYPE_CHECKING:
    from classifier.adding import Added
    from classifier.spelling import Language
    from gabari.workspace import Workspace


class Readings(NamedTuple):
    fragments: list[Fragment]
    problems: list[Problem]


def is_photo(path: PathName) -> bool:
    from classifier.images import SUFFIXES

    return Path(path).suffix.lower() in SUFFIXES


def read_photos(
    paths: Paths,
    *,
    boxes: PathName | None = None,
    model: PathName | None = None,
    language: "Language | None" = None,
    progress: Progress = silent,
) -> Readings:
    """Read photos, or folders of them, into a fragment for each tablet that shows signs.

    `boxes` is a file of boxes that a person drew. `model` is a folder that `gabari model train` wrote.
    """
    from classifier.batch import read_tablets
    from classifier.reading import Reader

    reader = Reader(Path(model) if model else None, language)
    return Readings(*read_tablets(reader, as_paths(paths), Path(boxes) if boxes else None, progress))


def add_photos(
    workspace: "Workspace",
    paths: Paths,
    *,
    model: PathName | None = None,
    progress: Progress = silent,
) -> "Added":
    """Read photos into a workspace. Those that it already holds, unchanged, are passed over."""
    from classifier.adding import add
    from classifier.reading import Reader
    from gabari.workspace import Workspace

    # The workspace's own language model: a cluster is filled from here, so it may still be empty.
    reader = Reader(Path(model) if model else None, Workspace(workspace.folder).language())
    with closing(Record(workspace.folder, create=True)) as record:
        added = add(record, reader, as_paths(paths), progress)
    if added.added or added.unchanged:
        with workspace.writing():
            pass  # the arrays are rebuilt once for the whole batch
    return added
