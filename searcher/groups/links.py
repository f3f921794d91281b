"""The corpus's pairs as links between tablets, and the sets that those make before anybody has decided."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Doubles, Flags, Ints, offsets
from indexer.backends.derived import Derived
from indexer.core.parameters import TUNED, Grouping
from indexer.core.progress import Progress
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs
from searcher.evidence.records import dated_records
from searcher.groups.all_pairs import AllPairs, all_pairs, pair_keys
from searcher.groups.clustering import Link, Support, clusters
from searcher.groups.excerpts import holding_several_texts
from searcher.groups.overlaps import (
    LineTable,
    SharedPassages,
    line_table,
    own_lengths,
    shared_passages,
    supports,
)
from searcher.review.flags import not_tablets

GROUPING = TUNED.grouping

TabletPair = tuple[int, int]


class Links(NamedTuple):
    chosen: Ints
    """The pairs that count, among all."""
    support: Doubles
    lines: LineTable
    lengths: Doubles
    set_start: Ints
    member: Ints
    """The sets of tablets that carry one text."""

    def sets(self) -> list[set[int]]:
        return [set(part.tolist()) for part in np.split(self.member, self.set_start[1:-1]) if len(part)]


class Linked(NamedTuple):
    """The links, with their pairs."""

    links: Links
    found: AllPairs
    passages: SharedPassages

    def within(self, members: Collection[int]) -> Flags:
        pairs, listed = self.found.pairs, list(members)
        return np.isin(pairs.one, listed) & np.isin(pairs.other, listed)


LINKS = Derived("links", Links, ("fragment",), before_stage="join_wording", shared=True)


def among(pairs: ScoredPairs, listed: Iterable[TabletPair]) -> Flags:
    """Whether each pair is listed, either way round."""
    one, other = np.array(list(listed), np.int32).reshape(-1, 2).T
    return np.isin(pair_keys(pairs.one, pairs.other), [pair_keys(one, other), pair_keys(other, one)])


def as_links(pairs: ScoredPairs, support: Doubles, kept: Flags | bool = True) -> Iterable[Link]:
    chosen = support.any(axis=1) & kept
    supported = map(Support._make, support[chosen].tolist())
    return zip(pairs.one[chosen].tolist(), pairs.other[chosen].tolist(), supported, strict=True)


def supports_of(pairs: ScoredPairs, lines: LineTable, tuned: Grouping) -> Doubles:
    """A row for each pair, with its `Support`. Those of a tablet of several texts give none."""
    is_mixed = holding_several_texts(pairs, lines, tuned)
    linking = ~(is_mixed[pairs.one] | is_mixed[pairs.other])
    support = np.zeros((len(linking), len(Support._fields)))
    support[linking] = supports(pairs.take(linking), lines, tuned)
    return support


def links_of(corpus: Corpus, found: AllPairs, tuned: Grouping) -> Links:
    """Weigh the pairs and cluster them. Pieces or records of one tablet are no link, nor two dated ones."""
    index, pairs = corpus.backend.index, found.pairs
    ordinals = index.fragment_ordinals()
    texts = index.texts(np.arange(len(ordinals), dtype=np.int32))
    joins = [
        (ordinals[id], ordinals[other])
        for id, own in index.known_joins().items()
        for other in own
        if id in ordinals and other in ordinals
    ]
    records = dated_records(texts, np.arange(len(ordinals), dtype=np.int32))
    no_tablets = [ordinals[id] for id in not_tablets(corpus.backend).hidden]
    kept = (pairs.bits > tuned.chance) & ~found.same_tablet & ~among(pairs, joins)
    kept &= ~(records[pairs.one] & records[pairs.other]) & ~np.isin(pairs[:2], no_tablets).any(axis=0)
    pairs, lines = pairs.take(kept), line_table(texts)
    support = supports_of(pairs, lines, tuned)
    lengths = own_lengths(shared_passages(pairs, lines, tuned), lines, tuned)
    sets = sorted(map(sorted, clusters(as_links(pairs, support), lengths, [], tuned)))
    members = np.array([one for own in sets for one in own], np.int32)
    return Links(
        np.flatnonzero(kept).astype(np.int32),
        support,
        lines,
        lengths,
        offsets(np.array(list(map(len, sets)), np.int32)),
        members,
    )


def linked(corpus: Corpus, progress: Progress) -> Linked:
    def load() -> Linked:
        found = all_pairs(corpus, progress)
        links = LINKS.get(corpus.backend, lambda: links_of(corpus, found, GROUPING))
        found = found.take(links.chosen)
        return Linked(links, found, shared_passages(found.pairs, links.lines, GROUPING))

    return corpus.backend.cache.remembered("linked", ["fragment"], load)
