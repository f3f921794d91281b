"""Reading fragments to search with, from photos, files or a pasted text. The models load only for a photo."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexer.core.errors import Problem
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.text.documents import Fragment
from indexer.text.sign_table import SignTable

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


def read_queries(
    files: Sequence[Path],
    text: str | None,
    signs: SignTable | None,
    language: "Callable[[], Language | None]",
    model: PathName | None,
    turn: int | None,
    progress: Progress,
) -> Readings:
    """The fragments in transliterations and photos. `language` is asked for only if there is a photo."""
    from indexer import formats

    batches = [formats.read([file for file in files if not is_photo(file)], "fragment", signs=signs)]
    if text is not None:
        batches.append(formats.parse(text, "text", "fragment", signs=signs))
    fragments = [one for batch in batches for one in batch.documents if isinstance(one, Fragment)]
    problems = [problem for batch in batches for problem in batch.problems]
    if photos := [file for file in files if is_photo(file)]:
        seen = read_photos(photos, model=model, language=language(), turn=turn, progress=progress)
        return Readings(fragments + seen.fragments, problems + seen.problems)
    return Readings(fragments, problems)
