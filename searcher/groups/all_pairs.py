"""Every fragment's duplicates: worked out once, kept as derived data, and brought up to date."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import CORES
from indexer.arrays.ragged import Flags, Ints, offsets
from indexer.backends.derived import Derived, FragmentChanges
from indexer.core.progress import Progress, silent
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs, score_pairs, together
from searcher.evidence.score import POSSIBLE, STRONG
from searcher.groups.candidates import candidates
from searcher.review.same_tablet import one_tablet
from searcher.search.duplicates import partners, precedences

SIGNS_AT_ONCE = 30_000
"""So many of the exemplars' signs become profiles together."""
TASK = "Comparing all fragments"


class AllPairs(NamedTuple):
    pairs: ScoredPairs
    """Those with any evidence. In each, `one` is the copy and `other` its exemplar."""
    same_tablet: Flags

    def take(self, chosen: NDArray[Any]) -> "AllPairs":
        return AllPairs(self.pairs.take(chosen), self.same_tablet[chosen])


PAIRS = Derived("pairs", AllPairs, ("fragment",), before_stage="grouping", shared=True)
NEW_PAIRS = Derived("new-pairs", AllPairs, ("fragment",), before_stage="grouping", shared=True)
"""Those that small changes have touched."""


def all_pairs(corpus: Corpus, progress: Progress = silent) -> AllPairs:
    """The pairs of the corpus as it stands."""
    index = corpus.backend.index

    def everything() -> AllPairs:
        one, other = candidates(index.texts(np.arange(len(index.fragment_ids()), dtype=np.int32)))
        return _with_evidence(scored(corpus, one, other, progress))

    return PAIRS.updated(corpus.backend, everything, partial(_updated, corpus))


def were_compared(corpus: Corpus) -> bool:
    """Whether all pairs have been worked out, for this corpus or an earlier state of it."""
    return PAIRS.last(corpus.backend) is not None


def _updated(corpus: Corpus, stored: AllPairs, changes: FragmentChanges) -> AllPairs:
    """The stored pairs under today's ordinals, and in place of some those that the changes have touched."""
    pairs, now = stored.pairs, changes.new_ordinal
    earlier = stored._replace(pairs=pairs._replace(one=now[pairs.one], other=now[pairs.other]))
    recent = NEW_PAIRS.get(corpus.backend, lambda: _touched(corpus, earlier.pairs, changes.fresh))
    one, other = earlier.pairs[:2]
    kept = earlier.take(
        (one >= 0) & (other >= 0) & ~np.isin(pair_keys(one, other), pair_keys(*recent.pairs[:2]))
    )
    recent = _with_evidence(recent)
    return AllPairs(together([kept.pairs, recent.pairs]), np.append(kept.same_tablet, recent.same_tablet))


def _touched(corpus: Corpus, earlier: ScoredPairs, fresh: Ints) -> AllPairs:
    """The pairs of the `fresh` fragments, and those of all that a changed fragment duplicates or did.

    The background has learnt from the change, so their wording is now commoner, or rarer, than it was.
    """
    index = corpus.backend.index
    rank, among = precedences(index), np.ones(len(index.fragment_ids()), bool)
    found = [partners(index, index.texts(own), among, rank > rank[own]) for own in fresh[:, None]]
    own = fresh.repeat(list(map(len, found)))
    new = _with_evidence(scored(corpus, own, np.concatenate([fresh[:0], *found]), silent))
    sides = np.stack([earlier.one, earlier.other])
    lost = sides[:, (sides < 0).any(axis=0) & (earlier.bits >= POSSIBLE)]
    met = np.concatenate([lost.ravel(), *(side[new.pairs.bits >= POSSIBLE] for side in new.pairs[:2])])
    one, other = sides[:, (sides >= 0).all(axis=0) & np.isin(sides, met).any(axis=0)]
    again = scored(corpus, one, other, silent)
    return AllPairs(together([new.pairs, again.pairs]), np.append(new.same_tablet, again.same_tablet))


def pair_keys(one: Ints, other: Ints) -> NDArray[np.int64]:
    """One number for each pair of ordinals."""
    return other.astype(np.int64) << 32 | one


def _with_evidence(found: AllPairs) -> AllPairs:
    return found.take(found.pairs.have_evidence())


def scored(corpus: Corpus, one: Ints, other: Ints, progress: Progress) -> AllPairs:
    """Score these pairs of stored fragments, once each, on all cores."""
    index, uncertainty = corpus.backend.index, corpus.inputs.uncertainty()
    rank = precedences(index)
    keys = np.where(rank[one] < rank[other], pair_keys(one, other), pair_keys(other, one))
    keys = np.unique(keys[one != other])
    copy, (copies, copy_place) = keys.astype(np.int32), np.unique(keys.astype(np.int32), return_inverse=True)
    exemplars, exemplar = (array.astype(np.int32) for array in np.unique(keys >> 32, return_inverse=True))
    (weighted, text), texts = index.weighted(copies), index.texts(exemplars)
    _, first = np.unique(texts.text_start()[:-1] // SIGNS_AT_ONCE, return_index=True)
    edges, start = [*first.tolist(), len(exemplars)], offsets(np.bincount(exemplar))

    def block(low: int, high: int) -> ScoredPairs:
        own, some = slice(start[low], start[high]), texts.take(np.arange(low, high, dtype=np.int32))
        found = score_pairs(weighted, text[copy_place[own]], some, exemplar[own] - low, uncertainty)
        return found._replace(one=copy[own], other=exemplars[exemplar[own]])

    parts = []
    with ThreadPoolExecutor(CORES) as pool:
        try:
            for part in pool.map(block, edges, edges[1:]):
                parts.append(part)
                progress(TASK, len(parts), len(first))
        finally:
            pool.shutdown(cancel_futures=True)
    pairs = together(parts)
    return AllPairs(pairs, _same_tablets(corpus, pairs))


def _same_tablets(corpus: Corpus, pairs: ScoredPairs) -> Flags:
    documents, ids = corpus.backend.documents, corpus.backend.index.fragment_ids()
    same, signs = np.zeros(len(pairs.bits), bool), corpus.backend.index.catalogue().legible[pairs.one]
    # The same signs would be worth far more than half a bit each.
    strong = np.flatnonzero(pairs.bits >= np.maximum(STRONG, signs / 2))
    sides = (documents.fragments(ids[ordinal] for ordinal in side[strong].tolist()) for side in pairs[:2])
    same[strong] = list(map(one_tablet, *sides))
    return same
