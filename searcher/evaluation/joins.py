"""The joins test: does a piece find the other pieces of its tablet?"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from indexer.arrays.ragged import Ints
from indexer.core.progress import Progress
from indexer.text.documents import Chapter, Fragment, as_manuscript
from searcher.corpus import Corpus
from searcher.evaluation.damage import BREAKS, grid, legible, written
from searcher.evaluation.holdout import Part, anonymous, in_part, scratch, share
from searcher.evidence.score import STRONG, least_bits
from searcher.joins.score import scored
from searcher.joins.survey import Survey, survey_of
from searcher.results import Flag
from searcher.review.flags import known_pairs

RECORDED = "recorded"
TABLETS = 120
"""Of each kind, at most."""
TOP = 15
LEAST_LINES, LEAST_SIGNS, ATTEMPTS = 8, 12, 10
"""What a tablet needs to be broken, what each of its pieces must keep, and how often that is tried."""
BROKEN_SHARE = 0.25
"""The greatest part of a corpus's suitable tablets that is broken in each way."""


@dataclass(frozen=True)
class JoinRecall:
    """Each pair of pieces is asked both ways. A rank counts only the pieces of other tablets."""

    kind: str
    pairs: int
    at_1: float
    at_15: float
    strong: float
    """The share of the pairs that are marked so."""
    other_strong: float
    """How many pieces of other tablets are, in an average queue."""


class JoinQuery(NamedTuple):
    """A piece to ask about, and the other pieces of its tablet."""

    kind: str
    piece: int
    mates: Ints


class JoinTrial(NamedTuple):
    survey: Survey
    cases: list[JoinQuery]


def _trial(corpus: Corpus, tablets: Sequence[tuple[str, Sequence[str]]], progress: Progress) -> JoinTrial:
    """`tablets` has each one's kind, and its pieces' ids."""
    ordinals, cases = corpus.backend.index.fragment_ordinals(), []
    for kind, ids in tablets:
        pieces = np.array([ordinals[id] for id in ids], np.int32)
        cases += [JoinQuery(kind, piece, pieces[pieces != piece]) for piece in pieces.tolist()]
    return JoinTrial(survey_of(corpus, progress), cases)


def recorded_trial(corpus: Corpus, part: Part, random: Random, progress: Progress) -> JoinTrial | None:
    """The stored fragments that the catalogue, or a reviewer, has joined. None if there are none."""
    stored, joined = corpus.backend.index.fragment_ordinals(), DisjointSet()
    for id, others in known_pairs(corpus.backend).items():
        for other, flags in others.items():
            if Flag.JOINED in flags:
                joined.add(id)
                joined.add(other)
                joined.merge(id, other)
    every = sorted(sorted(id for id in pieces if id in stored) for pieces in joined.subsets())
    tablets = [(RECORDED, ids) for ids in every if len(ids) > 1 and in_part(part, ids[0])]
    if not tablets:
        return None
    return _trial(corpus, random.sample(tablets, min(TABLETS, len(tablets))), progress)


@contextmanager
def broken_trial(
    chapters: Sequence[Chapter], fragments: Sequence[Fragment], part: Part, random: Random, progress: Progress
) -> Iterator[JoinTrial]:
    """A scratch corpus without ids or catalogue, in which some tablets are broken in two."""
    suitable = [
        fragment
        for fragment in fragments
        if in_part(part, fragment.id) and fragment.signs.count("\n") + 1 >= LEAST_LINES
    ]
    random.shuffle(suitable)
    count = min(TABLETS, int(BROKEN_SHARE * len(suitable)))
    whole = {fragment.id: fragment for fragment in fragments}
    pieces: list[Fragment] = []
    kinds: list[str] = []
    for kind in BREAKS:
        while suitable and kinds.count(kind) < count:
            tablet = suitable.pop()
            if two := _broken(tablet, kind, random):
                del whole[tablet.id]
                pieces += two
                kinds.append(kind)
    texts = anonymous([*pieces, *whole.values()], random)
    tablets = [(kind, [texts[2 * n].id, texts[2 * n + 1].id]) for n, kind in enumerate(kinds)]
    with scratch([*chapters, *texts]) as corpus:
        yield _trial(corpus, tablets, progress)


def _broken(tablet: Fragment, kind: str, random: Random) -> list[Fragment]:
    """Two pieces with enough signs, or none."""
    lines = grid(as_manuscript(tablet))
    for _ in range(ATTEMPTS if len(lines) >= LEAST_LINES else 0):
        two = BREAKS[kind](lines, random)
        if min(map(legible, two)) >= LEAST_SIGNS:
            return [Fragment(id="", signs=written(piece)) for piece in two]
    return []


def recall(trial: JoinTrial, progress: Progress) -> Iterator[JoinRecall]:
    """A row for each kind of case."""
    survey, cases = trial
    among, strong_from = np.ones(len(survey.ids), bool), least_bits(STRONG, len(survey.ids))
    for kind in dict.fromkeys(case.kind for case in cases):
        own = [case for case in cases if case.kind == kind]
        ranks, strong, other_strong = [], [], []
        for case in own:
            found = scored(survey, case.piece, among, TOP)
            is_mate = np.isin(found.others, case.mates)
            not_scored = len(case.mates) - np.count_nonzero(is_mate)
            ranks += [*(np.cumsum(~is_mate)[is_mate] + 1), *[np.inf] * not_scored]
            strong += [*(found.bits[is_mate] >= strong_from), *[False] * not_scored]
            other_strong.append(int(np.count_nonzero(found.bits[~is_mate] >= strong_from)))
            progress(f"The joins test: {kind}", len(other_strong), len(own))
        at_1, at_15 = (share(rank <= top for rank in ranks) for top in (1, TOP))
        yield JoinRecall(kind, len(ranks) // 2, at_1, at_15, share(strong), share(other_strong))


def joins_test(
    corpus: Corpus,
    chapters: Sequence[Chapter],
    fragments: Sequence[Fragment],
    seed: int,
    part: Part,
    progress: Progress,
) -> list[JoinRecall]:
    """The recorded joins are looked for in the corpus as it is: they never count in a score."""
    rows: list[JoinRecall] = []
    with corpus.backend.snapshot():
        if recorded := recorded_trial(corpus, part, Random(seed), progress):
            rows += recall(recorded, progress)
    with broken_trial(chapters, fragments, part, Random(seed), progress) as broken:
        return [*rows, *recall(broken, progress)]
