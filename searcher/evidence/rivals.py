"""Evidence that other chapters explain as well is worth less: it is a colophon or a formula."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, Postings, extended, place
from indexer.arrays.ragged import Doubles, Ints, members, offsets
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.passage_hmm import Pairs, Passages, align
from searcher.profile.build import ChapterIndex

RIVALS = 4


class Rivalry(NamedTuple):
    first: Doubles
    """For each hit: the bits that, line by line, one other text explains."""
    second: Doubles
    """Those that two do."""
    rival: Ints
    """The chapter that explains most, or -1."""
    rival_bits: Doubles


@compiled
def _vote(fragments: WeightedFragments, holders: Postings, segment: Ints, hit: Ints, votes: Doubles) -> None:
    """Each chapter gets the bits of the signs that end a bigram or trigram of its own."""
    texts = fragments.texts
    for k in range(len(segment)):
        one = two = NO_RUN
        for i in range(fragments.segment[segment[k], START], fragments.segment[segment[k], STOP]):
            sign = texts.sign[i]
            if sign < FIRST_SIGN:
                one = two = NO_RUN
                continue
            bits = max(0.0, np.log2(fragments.odds[texts.choice_start[i]]))
            for run in (one, two):
                term = place(holders.terms, extended(run, sign)) if run != NO_RUN else -1
                if term >= 0:
                    size = holders.start[term + 1] - holders.start[term]
                    for chapter in holders.items[holders.start[term] : holders.start[term + 1]]:
                        votes[hit[k], chapter] += (1 + bits) / (4 + size) ** 0.5
            one, two = extended(EMPTY_RUN, sign), extended(one, sign) if one != NO_RUN else NO_RUN


def rivalry(
    fragments: WeightedFragments,
    chapters: ChapterIndex,
    pairs: Pairs,
    found: Passages,
    hits: Ints,
    own: Ints,
    home: Ints,
    uncertainty: float,
) -> Rivalry:
    """Align the hits' matching lines with the chapters that share most of their signs.

    `own` and `home` are each hit's chapters among `chapters`, or -1. They are no rivals.
    """
    entry, hit = members(found.start, hits)
    entry, hit = entry[found.share[entry] > 0], hit[found.share[entry] > 0]
    segment = (entry - found.start[hits[hit]] + pairs.first[hits[hit]]).astype(np.int32)
    votes = np.zeros((len(hits), len(chapters.family) + 1))
    _vote(fragments, chapters.holders, segment, hit, votes)
    votes[np.arange(len(hits)), own] = votes[np.arange(len(hits)), home] = 0
    best = np.argsort(-votes, axis=1, kind="stable")[:, :RIVALS]
    asking, rank = np.nonzero(np.take_along_axis(votes, best, axis=1))
    bounds = offsets(np.bincount(hit, minlength=len(hits)))
    batch = Pairs(
        segment[bounds[asking]], segment[bounds[asking + 1] - 1] + 1, best[asking, rank].astype(np.int32)
    )
    theirs = align(fragments, chapters.profiles, batch, uncertainty)

    line, pair = members(bounds, asking)
    explained = np.zeros((len(entry), RIVALS + 1))
    their_share = theirs.share[theirs.start[pair] + segment[line] - batch.first[pair]]
    explained[line, rank[pair]] = np.minimum(their_share, found.share[entry[line]])
    totals = np.zeros(best.shape)
    totals[asking, rank] = np.bincount(pair, explained[line, rank[pair]], len(asking))
    rival = np.take_along_axis(best, totals.argmax(axis=1)[:, None], axis=1)[:, 0]

    # Another edition of the hit's own chapter, or of a better rival, is no further text.
    family = np.append(chapters.family, -1)
    kin = np.column_stack([family[own], family[home], family[best]])
    for k in range(best.shape[1]):
        explained[(kin[:, : k + 2] == kin[:, k + 2 : k + 3]).any(axis=1)[hit], k] = 0
    explained.sort(axis=1)
    first, second = (np.bincount(hit, explained[:, k], len(hits)).astype(np.float64) for k in (-1, -2))
    return Rivalry(first, second, np.where(totals.max(axis=1) > 0, rival, -1), totals.max(axis=1))
