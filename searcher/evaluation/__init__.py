"""How well gabari finds what a workspace already knows, once that is hidden from it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from msgspec.structs import replace

from indexer.backends.base import Backend
from indexer.core.errors import InputError
from indexer.core.progress import Progress
from indexer.index import shingles
from indexer.text.documents import Chapter, Fragment
from searcher.corpus import Corpus
from searcher.evaluation.collation import CollationQuality, collation_test
from searcher.evaluation.groups import GroupQuality, groups_test
from searcher.evaluation.holdout import OpenWorkspace, Part
from searcher.evaluation.joins import JoinRecall, joins_test
from searcher.evaluation.paper import Precision, paper_test
from searcher.evaluation.planted import Recall, planted_test

Test = Literal["paper", "sweep", "joins", "groups", "collation"]

SAME_TABLET, LEAST_TRIGRAMS = 0.7, 10


@dataclass(frozen=True)
class Evaluation:
    """Each test's rows. It has none if it was not run, or if the workspace lacks what it needs."""

    paper: list[Precision] = field(default_factory=list)
    sweep: list[Recall] = field(default_factory=list)
    joins: list[JoinRecall] = field(default_factory=list)
    groups: list[GroupQuality] = field(default_factory=list)
    collation: list[CollationQuality] = field(default_factory=list)


def unassigned(backend: Backend, chapters: list[Chapter]) -> list[Fragment]:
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


def evaluate(
    corpus: Corpus,
    open_workspace: OpenWorkspace,
    tests: Collection[Test] | None,
    seed: int,
    part: Part,
    progress: Progress,
) -> Evaluation:
    """Run these tests, or all. The corpus is only read: what a test changes, it changes in a scratch copy."""
    tests = get_args(Test) if tests is None else tests
    for given, kind, known in ((tests, "test", get_args(Test)), ([part], "part", get_args(Part))):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f'there is no {kind} "{unknown[0]}"', f"Choose among {', '.join(known)}.")
    backend, found = corpus.backend, Evaluation()
    with backend.snapshot():
        chapters = list(backend.documents.chapters(backend.documents.chapter_ids()))
        fragments = unassigned(backend, chapters)
    common = chapters, fragments, seed, part, progress
    if "paper" in tests:
        found.paper.extend(paper_test(*common))
    if "sweep" in tests and fragments:
        found.sweep.extend(planted_test(*common))
    if "joins" in tests and fragments:
        found.joins.extend(joins_test(corpus, *common))
    if "groups" in tests:
        found.groups.extend(groups_test(open_workspace, *common))
    if "collation" in tests:
        found.collation.extend(collation_test(open_workspace, *common))
    return found
