"""A scratch corpus from which some manuscripts have been taken."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from indexer.backends.embedded import temporary
from indexer.core.errors import InputError
from indexer.text.documents import Chapter, Document
from searcher.corpus import Corpus
from searcher.evaluation.damage import Grid, grid, legible

LEAST_SIGNS = 12


class Taken(NamedTuple):
    chapter: str
    lines: Grid


def hold_out(chapters: Sequence[Chapter], count: int, random: Random) -> tuple[list[Chapter], list[Taken]]:
    """The chapters, each with at least half of its manuscripts, and those that were taken out."""
    offered = [
        (chapter, index, lines)
        for chapter in chapters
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
            "Add more with `gabari fetch` or `gabari add --chapters`.",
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
