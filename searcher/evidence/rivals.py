"""Evidence that other chapters explain as well is worth less: it is a formula."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, Postings, extended, place
from indexer.arrays.ragged import Doubles, Ints, members, offsets
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import Parameters
from searcher.evidence.passage_hmm import Pairs, Passages, align
from searcher.profile.build import ChapterIndex

RIVALS = 3
"""Other texts, each by the one of its chapters that fits best."""


class Rivalry(NamedTuple):
    first: Doubles
    """For each hit: the bits that, line by line, one other text explains."""
    second: Doubles
    """Those that two do."""
    rival: Ints
    """The chapter that explains most, or -1."""
    rival_bits: Doubles


class _Ballot(NamedTuple):
    votes: Doubles
    """By chapter, for the hit in hand. Otherwise 0."""
    voted: Ints
    family: Ints
    barred: Ints
    """By hit: the two chapters that are no rivals, or -1."""
    best: Ints
    """By hit: the chapter with most votes among those of its own text, then among each other's; or -1."""


@inner
def _vote(fragments: WeightedFragments, holders: Postings, segments: Ints, ballot: _Ballot) -> int:
    """Give each chapter the bits of the signs that end its bigrams and trigrams. Returns how many got any."""
    texts, voted = fragments.texts, 0
    for segment in segments:
        one = two = NO_RUN
        for i in range(fragments.segment[segment, START], fragments.segment[segment, STOP]):
            sign = texts.sign[i]
            if sign < FIRST_SIGN:
                one = two = NO_RUN
                continue
            bits = max(0.0, np.log2(fragments.odds[texts.choice_start[i]]))
            for run in (one, two):
                term = place(holders.terms, extended(run, sign)) if run != NO_RUN else -1
                if term >= 0:
                    vote = (1 + bits) / (4 + holders.start[term + 1] - holders.start[term]) ** 0.5
                    for chapter in holders.items[holders.start[term] : holders.start[term + 1]]:
                        ballot.voted[voted] = chapter
                        voted += ballot.votes[chapter] == 0
                        ballot.votes[chapter] += vote
            one, two = extended(EMPTY_RUN, sign), extended(one, sign) if one != NO_RUN else NO_RUN
    return voted


@compiled
def _elect(
    fragments: WeightedFragments, holders: Postings, segment: Ints, start: Ints, ballot: _Ballot
) -> None:
    family, votes = ballot.family, ballot.votes
    for hit in range(len(ballot.best)):
        voted = ballot.voted[: _vote(fragments, holders, segment[start[hit] : start[hit + 1]], ballot)]
        own, home, best = ballot.barred[hit, 0], ballot.barred[hit, 1], ballot.best[hit]
        for k in range(RIVALS + 1):
            for chapter in voted:
                if votes[chapter] > votes[best[k]] and chapter != own and chapter != home:
                    fits = (family[chapter] == family[own] or family[chapter] == family[home]) == (k == 0)
                    for better in best[1:k]:
                        fits &= family[chapter] != family[better]
                    best[k] = chapter if fits else best[k]
        for chapter in voted:
            votes[chapter] = 0


def rivalry(
    fragments: WeightedFragments,
    chapters: ChapterIndex,
    pairs: Pairs,
    found: Passages,
    hits: Ints,
    barred: Ints,
    uncertainty: float,
    tuned: Parameters,
) -> Rivalry:
    """Align the hits' matching lines with the chapters that share most of their signs.

    `barred` has each hit's own two chapters among `chapters`, or -1. Their texts take nothing.
    """
    entry, hit = members(found.start, hits)
    entry, hit = entry[found.share[entry] > 0], hit[found.share[entry] > 0]
    segment = (entry - found.start[hits[hit]] + pairs.first[hits[hit]]).astype(np.int32)
    bounds, size = offsets(np.bincount(hit, minlength=len(hits))), len(chapters.family) + 1
    best, family = np.full((len(hits), RIVALS + 1), -1, np.int32), np.append(chapters.family, np.int32(-1))
    ballot = _Ballot(np.zeros(size), np.zeros(size, np.int32), family, barred, best)
    _elect(fragments, chapters.holders, segment, bounds, ballot)
    asking, rank = np.nonzero(best >= 0)
    batch = Pairs(segment[bounds[asking]], segment[bounds[asking + 1] - 1] + 1, best[asking, rank])
    theirs = align(fragments, chapters.profiles, batch, uncertainty, tuned)

    line, pair = members(bounds, asking)
    explained = np.zeros((len(entry), RIVALS + 1))
    their_share = theirs.share[theirs.start[pair] + segment[line] - batch.first[pair]]
    explained[line, rank[pair]] = np.minimum(their_share, found.share[entry[line]])
    totals = np.zeros(best.shape)
    totals[asking, rank] = np.bincount(pair, explained[line, rank[pair]], len(asking))
    rival = np.take_along_axis(best, totals.argmax(axis=1)[:, None], axis=1)[:, 0]

    explained = np.sort(explained[:, 1:], axis=1)
    first, second = (np.bincount(hit, explained[:, k], len(hits)).astype(np.float64) for k in (-1, -2))
    return Rivalry(first, second, np.where(totals.max(axis=1) > 0, rival, -1), totals.max(axis=1))
