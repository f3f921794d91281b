"""Photos in the Python API. The models are loaded only once a photo is read."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexer.core.errors import Problem
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.text.documents import Fragment

if TYPE_CHECKING:
    from classifier.reading.beam_search import Language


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
    turn: int | None = None,
    progress: Progress = silent,
) -> Readings:
    """Read photos, or folders of them, into a fragment for each tablet that shows signs.

    `boxes` is a file of boxes that a person drew. `model` is a folder that `gabari model train` wrote.
    `turn` says how the writing lies, in degrees clockwise; by default that is found out.
    """
    from classifier.reading.batch import read_tablets
    from classifier.reading.reader import Reader

    reader = Reader(model, language)
    return Readings(*read_tablets(reader, as_paths(paths), Path(boxes) if boxes else None, progress, turn))
