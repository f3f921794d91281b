"""What the tests have in common: the part that is held out of all tuning, and scratch corpora."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from random import Random
from typing import Literal, NamedTuple, Protocol

from msgspec.structs import replace

from indexer.backends.embedded import temporary
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.core.progress import Progress
from indexer.text.documents import Chapter, Document, Fragment, Text
from searcher.corpus import Corpus
from searcher.edition.score_edition import ScoreEdition
from searcher.evaluation.damage import SignLines, grid, legible
from searcher.groups.group import Group

Part = Literal["all", "tuning", "held-out"]
"""A third of the chapters and tablets is held out: no number is chosen by it."""

LEAST_SIGNS = 12


class PublicApi(Protocol):
    """The calls through which groups and editions are tested: a user's."""

    def groups(self, *, progress: Progress) -> Sequence[Group]: ...

    def collate(self, chapter: str, /) -> ScoreEdition: ...


OpenWorkspace = Callable[[Sequence[Document]], AbstractContextManager[PublicApi]]
"""Gives a scratch workspace that holds only these documents."""


def _is_in(part: Part, number: int) -> bool:
    own = "held-out" if number % 3 == 2 else "tuning"
    return part in ("all", own)


def in_part(part: Part, id: str) -> bool:
    """Whether a tablet belongs to the part. Its id alone decides, so it stays there as the corpus grows."""
    return _is_in(part, zlib.crc32(id.encode()))


def chapters_in(part: Part, chapters: Sequence[Chapter]) -> list[Chapter]:
    """Of all chapters in the order of their ids, every third is held out."""
    return [chapter for n, chapter in enumerate(chapters) if _is_in(part, n)]


def anonymous(fragments: Sequence[Fragment], random: Random) -> list[Fragment]:
    """The same texts in the same order, under ids that say nothing and without a catalogue."""
    numbers, named = random.sample(range(len(fragments)), len(fragments)), []
    for number, fragment in zip(numbers, fragments, strict=True):
        text = {field: getattr(fragment, field) for field in Text.__struct_fields__}
        named.append(Fragment(id=f"T.{number}", machine_read=fragment.machine_read, **text))
    return named


def share(values: Iterable[float]) -> float:
    """The mean, rounded for a table; 0 of nothing."""
    listed = list(values)
    return round(float(sum(listed)) / max(len(listed), 1), 4)


class Taken(NamedTuple):
    chapter: str
    lines: SignLines


def hold_out(
    chapters: Sequence[Chapter], count: int, random: Random, part: Part = "all"
) -> tuple[list[Chapter], list[Taken]]:
    """The chapters, each with at least half of its manuscripts, and those that were taken from the part."""
    offered = [
        (chapter, index, lines)
        for chapter in chapters_in(part, chapters)
        for index, lines in enumerate(map(grid, chapter.manuscripts))
        if legible(lines) >= LEAST_SIGNS
    ]
    gone: dict[str, set[int]] = {chapter.id: set() for chapter in chapters}
    taken: list[Taken] = []
    for chapter, index, lines in random.sample(offered, len(offered)):
        if len(taken) < count and 2 * len(gone[chapter.id]) + 2 <= len(chapter.manuscripts):
            gone[chapter.id].add(index)
            taken.append(Taken(chapter.id, lines))
    if len(chapters) < 2 or not taken:
        raise InputError(
            f"evaluating needs two chapters, and one with two manuscripts of {LEAST_SIGNS} legible signs",
            Hint("Add more chapters.", terminal="Add more with `gabari fetch` or `gabari add --chapters`."),
        )
    rest = [
        replace(c, manuscripts=tuple(m for index, m in enumerate(c.manuscripts) if index not in gone[c.id]))
        for c in chapters
    ]
    return rest, taken


@contextmanager
def scratch(documents: Sequence[Document]) -> Iterator[Corpus]:
    with temporary(documents) as backend:
        yield Corpus(backend)
