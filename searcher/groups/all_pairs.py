"""Every fragment's duplicates: worked out once, kept as derived data, and brought up to date.

After a change the candidates are chosen anew, so they are those of a fresh build. Only their alignments are
kept, for the fragments whose signs weigh what they did.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import CORES
from indexer.arrays.ragged import Doubles, Flags, Floats, Ints, members, offsets
from indexer.backends.base import Index
from indexer.backends.derived import Derived, FragmentChanges
from indexer.core.parameters import TUNED
from indexer.core.progress import Progress
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs, score_pairs, together
from searcher.evidence.score import STRONG
from searcher.groups.candidates import candidates
from searcher.review.same_tablet import same_tablets
from searcher.search.duplicates import precedences

SIGNS_AT_ONCE = 30_000
"""So many of the exemplars' signs become profiles together."""
TASK = "Comparing all fragments"

PairKeys = NDArray[np.int64]


class AllPairs(NamedTuple):
    pairs: ScoredPairs
    """Those with any evidence. In each, `one` is the copy and `other` its exemplar."""
    same_tablet: Flags

    def take(self, chosen: NDArray[Any]) -> "AllPairs":
        return AllPairs(self.pairs.take(chosen), self.same_tablet[chosen])


class _Worth(NamedTuple):
    """What each position of the fragments can add to a pair."""

    bits: NDArray[np.float16]
    start: Ints


class _Compared(NamedTuple):
    found: AllPairs
    tried: PairKeys
    worth: _Worth


PAIRS = Derived("pairs", _Compared, ("fragment",), before_stage="grouping", shared=True)
NEW_PAIRS = Derived("new-pairs", AllPairs, ("fragment",), before_stage="grouping", shared=True)
"""The pairs after a small change."""


def all_pairs(corpus: Corpus, progress: Progress) -> AllPairs:
    """The pairs of the corpus as it stands."""

    def everything() -> _Compared:
        keys = _candidate_keys(corpus.backend.index)
        return _Compared(scored(corpus, keys, progress), keys, _worth(corpus.backend.index))

    def update(stored: _Compared, changes: FragmentChanges) -> _Compared:
        found = NEW_PAIRS.get(corpus.backend, partial(_updated, corpus, stored, changes, progress))
        return stored._replace(found=found)

    return PAIRS.updated(corpus.backend, everything, update).found


def were_compared(corpus: Corpus) -> bool:
    """Whether all pairs have been worked out, for this corpus or an earlier state of it."""
    return PAIRS.last(corpus.backend) is not None


def pair_keys(one: Ints, other: Ints) -> PairKeys:
    """One number for each pair of ordinals."""
    return other.astype(np.int64) << 32 | one


def copy_first(index: Index, one: Ints, other: Ints) -> PairKeys:
    """The sorted keys of these pairs of stored fragments, once each, with the exemplar as the `other`."""
    rank = precedences(index)
    keys = np.where(rank[one] < rank[other], pair_keys(one, other), pair_keys(other, one))[one != other]
    keys.sort()
    distinct: PairKeys = keys[np.diff(keys, prepend=-1) != 0]
    return distinct


def _every(index: Index) -> Ints:
    return np.arange(len(index.fragment_ids()), dtype=np.int32)


def _candidate_keys(index: Index) -> PairKeys:
    return copy_first(index, *candidates(index.texts(_every(index)), index.catalogue().machine_read))


def _worth(index: Index) -> _Worth:
    weighted, text = index.weighted(_every(index))
    start = weighted.texts.text_start()
    positions, _ = members(start, text)
    bits = weighted.bits()[positions] + weighted.least_bits[positions] / 2
    return _Worth(bits.astype(np.float16), offsets(np.diff(start)[text]))


def _drift(then: _Worth, now: _Worth, new_ordinal: Ints) -> Doubles:
    """For each of today's fragments: by how much its signs' bits have moved. For a new one, without end."""
    kept, drift = np.flatnonzero(new_ordinal >= 0), np.full(len(now.start) - 1, np.inf)
    (before, text), (after, _) = members(then.start, kept), members(now.start, new_ordinal[kept])
    moved: Floats = then.bits[before].astype(np.float32) - now.bits[after]
    # A passage may have only the signs that have risen, or those that have fallen.
    drift[new_ordinal[kept]] = np.maximum(
        *(np.bincount(text, np.maximum(0, way * moved), len(kept)) for way in (1, -1))
    )
    return drift


def _updated(corpus: Corpus, stored: _Compared, changes: FragmentChanges, progress: Progress) -> AllPairs:
    index, now = corpus.backend.index, changes.new_ordinal
    if len(changes.ids) > TUNED.partners.small_change * len(now):
        return scored(corpus, _candidate_keys(index), progress)
    with ThreadPoolExecutor(1) as beside:
        partners = beside.submit(candidates, index.texts(_every(index)), index.catalogue().machine_read)
        drift, pairs = _drift(stored.worth, _worth(index), now), stored.found.pairs
    keys = copy_first(index, *partners.result())
    copy, exemplar = now[stored.tried.astype(np.int32)], now[stored.tried >> 32]
    settled = pair_keys(copy, exemplar)[(copy >= 0) & (exemplar >= 0) & (drift[copy] < TUNED.partners.drift)]
    earlier = stored.found._replace(pairs=pairs._replace(one=now[pairs.one], other=now[pairs.other]))
    had = pair_keys(earlier.pairs.one, earlier.pairs.other)
    again = ~_among(keys, settled) | (
        _among(keys, np.sort(had)) & (drift[keys.astype(np.int32)] >= TUNED.partners.slight_drift)
    )
    kept, recent = earlier.take(_among(had, keys[~again])), scored(corpus, keys[again], progress)
    both = AllPairs(together([kept.pairs, recent.pairs]), np.append(kept.same_tablet, recent.same_tablet))
    return both.take(np.argsort(pair_keys(both.pairs.one, both.pairs.other)))


def _among(keys: PairKeys, ordered: PairKeys) -> Flags:
    found: Flags = np.append(ordered, -1)[np.searchsorted(ordered, keys)] == keys
    return found & (keys >= 0)


def scored(corpus: Corpus, keys: PairKeys, progress: Progress) -> AllPairs:
    """Score the pairs that `copy_first` has given, on all cores, and keep those with any evidence."""
    index, uncertainty = corpus.backend.index, corpus.inputs.uncertainty()
    copy = keys.astype(np.int32)
    copies, copy_place = np.unique(copy, return_inverse=True)
    exemplars, exemplar = (array.astype(np.int32) for array in np.unique(keys >> 32, return_inverse=True))
    (weighted, text), texts = index.weighted(copies), index.texts(exemplars)
    _, first = np.unique(texts.text_start()[:-1] // SIGNS_AT_ONCE, return_index=True)
    edges, start = [*first.tolist(), len(exemplars)], offsets(np.bincount(exemplar))

    def block(low: int, high: int) -> ScoredPairs:
        own, some = slice(start[low], start[high]), texts.take(np.arange(low, high, dtype=np.int32))
        found = score_pairs(weighted, text[copy_place[own]], some, exemplar[own] - low, uncertainty)
        return found._replace(one=copy[own], other=exemplars[exemplar[own]]).take(found.have_evidence())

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
    ids, signs = corpus.backend.index.fragment_ids(), corpus.backend.index.catalogue().legible[pairs.one]
    # The same signs would be worth far more than half a bit each.
    alike = (pairs.bits >= np.maximum(STRONG, signs / 2)) & (pairs.agreement >= TUNED.pairing.duplicate)
    needed, place = np.unique(np.stack([pairs.one, pairs.other])[:, alike], return_inverse=True)
    fragments = corpus.backend.documents.brief_fragments(ids[ordinal] for ordinal in needed.tolist())
    alike[alike] = same_tablets(list(fragments), place.reshape(2, -1).T.tolist())
    return alike
