"""Which pairs hold a group together: those that share a text, and not just its formulae."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.ragged import Doubles, Flags, owners
from indexer.backends.base import Index
from indexer.core.parameters import TUNED
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs
from searcher.evidence.score import POSSIBLE
from searcher.groups.all_pairs import AllPairs, pair_keys
from searcher.groups.records import dated_records
from searcher.results import Flag
from searcher.review.flags import known_pairs, not_tablets

GROUPING = TUNED.grouping
CHIP_BITS = 0.3
"""A weak pair counts only if its copy is so small that it has these bits for each sign."""

IdPair = tuple[int, int]


class Links(NamedTuple):
    found: AllPairs
    bits: Doubles
    """What is left of each pair's score once its formulae are taken off."""
    accepted: list[IdPair]
    apart: list[IdPair]
    """The pairs that reviewers have taken for one text, and for two."""


def _own_bits(pairs: ScoredPairs) -> Doubles:
    """Each pair's score, less what it owes to lines that also match tablets which they do not duplicate."""
    pair = owners(pairs.start)
    stray = (pairs.bits < GROUPING.duplicate)[pair] * np.minimum(pairs.line_bits / GROUPING.line_bits, 1)
    lines = np.unique(_line_keys(pairs), return_inverse=True)[1].reshape(2, -1)
    strays = np.bincount(lines.ravel(), np.tile(stray, 2))[lines].mean(axis=0) - stray
    return pairs.bits - np.bincount(
        pair, pairs.line_bits * strays / (GROUPING.strays + strays), len(pairs.bits)
    )


def _line_keys(pairs: ScoredPairs) -> NDArray[np.int64]:
    """Two rows, one a side: for each meeting of lines, a number for the fragment and its line."""
    fragments = np.stack([pairs.one, pairs.other])[:, owners(pairs.start)]
    return pair_keys(np.stack([pairs.line, pairs.other_line]), fragments)


def _share_a_text(index: Index, pairs: ScoredPairs, bits: Doubles) -> Flags:
    """The pairs that have enough `bits` of their own, and are not both records."""
    signs = index.catalogue().legible[pairs.one]
    kept: Flags = (bits >= GROUPING.least_link) & (pairs.bits >= np.minimum(POSSIBLE, CHIP_BITS * signs))
    fragments, place = np.unique(np.stack(pairs[:2])[:, kept], return_inverse=True)
    copy, exemplar = dated_records(index.texts(fragments))[place.reshape(2, -1)]
    kept[kept] = ~(copy & (exemplar | (bits[kept] < GROUPING.duplicate)))
    return kept


def links(corpus: Corpus, found: AllPairs) -> Links:
    """The pairs that count. Pieces or records of one tablet are no duplicates, unless a reviewer says so."""
    backend, ordinals = corpus.backend, corpus.backend.index.fragment_ordinals()
    decided: dict[str, list[IdPair]] = defaultdict(list)
    for id, others in known_pairs(backend).items():
        for other in others.keys() & ordinals.keys() if id in ordinals else ():
            decided[others[other][0]].append((ordinals[id], ordinals[other]))
    apart, pairs = sorted(decided[Flag.REJECTED] + decided[Flag.PARALLEL]), found.pairs

    def among(listed: list[IdPair]) -> Flags:
        return np.isin(pair_keys(*pairs[:2]), pair_keys(*np.array(listed, np.int32).reshape(-1, 2).T))

    bits, no_tablets = _own_bits(pairs), [ordinals[id] for id in not_tablets(backend).hidden]
    kept = (
        _share_a_text(backend.index, pairs, bits) & ~found.same_tablet & ~among(apart + decided[Flag.JOINED])
    )
    kept &= ~np.isin(pairs[:2], no_tablets).any(axis=0)
    kept |= among(decided[Flag.ACCEPTED])
    return Links(
        found.take(kept), np.maximum(bits[kept], GROUPING.least_link), sorted(decided[Flag.ACCEPTED]), apart
    )
