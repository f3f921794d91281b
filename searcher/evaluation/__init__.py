"""How well the scores find manuscripts that were taken out of their chapters and broken."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from indexer.backends.embedded import Embedded
from indexer.core.progress import Progress
from indexer.index import shingles
from indexer.text.documents import Chapter, Fragment
from searcher.evaluation.paper import Precision, paper_test
from searcher.evaluation.planted import Recall, planted_test

Test = Literal["paper", "sweep"]

SAME_TABLET, LEAST_TRIGRAMS = 0.7, 10


@dataclass(frozen=True)
class Evaluation:
    paper: list[Precision]
    sweep: list[Recall]
    """Empty for a workspace without fragments to plant among."""


def unassigned(backend: Embedded, chapters: list[Chapter]) -> list[Fragment]:
    """The fragments, less those that are a manuscript already, by their number or by most of their trigrams.

    Such a one would stand above its own plant, and teach the background the answer.
    """
    fragments = list(backend.documents.fragments(backend.index.fragment_ids()))
    index = shingles.index(shingles.stream(fragments), 3)
    known = np.zeros(len(index.sizes), bool)
    numbers = set()
    for chapter in chapters:
        for manuscript in chapter.manuscripts:
            numbers |= {manuscript.museum_number, *manuscript.joins}
            keys = shingles.keys_of(replace(chapter, manuscripts=(manuscript,)), [3])[3]
            shared = np.zeros(len(known))
            index.holders.add_to(shared, keys, np.ones(len(keys)))
            known |= shared >= np.maximum(LEAST_TRIGRAMS, SAME_TABLET * np.minimum(index.sizes, len(keys)))
    return [one for one, same in zip(fragments, known, strict=True) if not same and one.id not in numbers]


def evaluate(backend: Embedded, tests: Collection[Test], seed: int, progress: Progress) -> Evaluation:
    """The workspace is only read: each test builds a scratch copy."""
    with backend.snapshot():
        chapters = list(backend.documents.chapters(backend.documents.chapter_ids()))
        fragments = unassigned(backend, chapters)
    return Evaluation(
        paper_test(chapters, fragments, seed, progress) if "paper" in tests else [],
        planted_test(chapters, fragments, seed, progress) if "sweep" in tests and fragments else [],
    )
