"""Phrases that several texts share. What many texts have is no evidence for one of them.

Chapters that are witnesses, excerpts or editions of one text are a family, and count once.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Runs, runs
from indexer.arrays.postings import Postings, places, postings
from indexer.arrays.ragged import Floats, Ints, members, owners
from indexer.core.parameters import TUNED
from searcher.aligner.align import align
from searcher.aligner.alignments import Pairs
from searcher.collation import weights
from searcher.collation.collation import NOWHERE
from searcher.profile.columns import Columns
from searcher.profile.profiles import Profiles

PHRASE = 4
"""Signs."""
SPELLING = 3
"""So many signs between two shared phrases are another spelling within one."""
MOST_HOLDERS = 200
TRIED = 3
"""The larger chapters with which one is aligned, to see whether they are its text."""


class SharedPhrases(NamedTuple):
    holders: Postings
    """The chapters that have each phrase."""
    texts: Ints
    """How many families have it, and a last 0 for any other phrase."""
    family: Ints
    """By chapter."""


def _likely_kin(holders: Postings, chapters: int) -> tuple[Ints, Ints]:
    """Each chapter with the larger ones that have most of its phrases, if that is enough of them."""
    start, term = holders.by_item(chapters)
    size, pairs = np.diff(start), []
    rank = np.argsort(np.argsort(-size, kind="stable"))
    for chapter in np.argsort(rank).tolist():
        own = term[start[chapter] : start[chapter + 1]]
        entries, _ = members(holders.start, own[holders.start[own + 1] - holders.start[own] <= MOST_HOLDERS])
        shared = np.bincount(holders.items[entries], minlength=chapters) * (rank < rank[chapter])
        best = np.argsort(-shared, kind="stable")[:TRIED]
        pairs += [(chapter, other) for other in best[shared[best] > TUNED.profile.same_phrases * len(own)]]
    one, other = np.array(pairs, np.int32).reshape(-1, 2).T
    return one, other


def _families(columns: Columns, holders: Postings, profiles: Profiles) -> Ints:
    """From the largest down, a chapter joins the family of one with which it agrees where both are preserved.

    It never joins two, so a tablet with excerpts from two works does not make them one.
    """
    chapters, texts = len(columns.chapter_verse) - 1, columns.texts
    family, (one, other) = np.arange(chapters, dtype=np.int32), _likely_kin(holders, chapters)
    if not len(one):
        return family
    placed = np.flatnonzero(columns.position_column != NOWHERE)
    chapter_of = np.full(len(texts.text_line) - 1, NOWHERE)
    verse = profiles.column_verse[columns.position_column[placed]]
    chapter_of[owners(texts.text_start())[placed]] = owners(columns.chapter_verse)[verse]
    witness, pair = np.nonzero(chapter_of[:, None] == one)
    aligned = Pairs(witness.astype(np.int32), other[pair])
    found = align(weights.weighted(texts, np.ones(len(texts.turns), bool)), profiles, aligned, 0.0)
    agreeing = np.bincount(pair, np.diff(found.start), len(one))
    differing = np.bincount(pair, found.differing_signs(), len(one))
    same = agreeing > TUNED.profile.same_text * (agreeing + differing)
    for chapter, larger in zip(one[same].tolist(), other[same].tolist(), strict=True):
        if family[chapter] == chapter:
            family[chapter] = family[larger]
    return family


def shared_phrases(columns: Columns, phrases: Runs, profiles: Profiles) -> SharedPhrases:
    """`phrases` are the chapters' runs of PHRASE signs, each with its column."""
    holders = postings(phrases.keys, owners(columns.chapter_verse)[profiles.column_verse[phrases.end]])
    family = _families(columns, holders, profiles)
    held = np.unique(owners(holders.start).astype(np.int64) << 32 | family[holders.items])
    return SharedPhrases(
        holders, np.bincount(held >> 32, minlength=len(holders.start)).astype(np.int32), family
    )


def _over(values: Floats, width: int, combine: np.ufunc, ahead: bool) -> Floats:
    """Each value combined with those up to `width` - 1 places ahead of it, or behind it."""
    found = values.copy()
    for step in range(1, width):
        own, other = (found[:-step], values[step:]) if ahead else (found[step:], values[:-step])
        combine(own, other, out=own)
    return found


def distinctive(columns: Columns, shared: SharedPhrases) -> Floats:
    """For each column: the part of a sign's bits that is left, given how many other texts have
    its wording."""
    phrases, tuned = runs(columns.texts, PHRASE)[-1], TUNED.profile
    others = np.zeros(len(columns.position_column), np.float32)
    np.maximum.at(others, phrases.end, shared.texts[places(shared.holders.terms, phrases.keys)] - 1.0)
    # One phrase may be a common word. It takes several in a row, and then all their signs are shared.
    others = _over(others, tuned.shared_signs - PHRASE + 1, np.minimum, ahead=False)
    others = _over(others, tuned.shared_signs, np.maximum, ahead=True)
    others = _over(_over(others, SPELLING + 1, np.maximum, ahead=True), SPELLING + 1, np.minimum, ahead=False)
    placed, most = columns.position_column != NOWHERE, np.zeros(columns.verse_column[-1], np.float32)
    np.maximum.at(most, columns.position_column[placed], others[placed])
    return (1 / (1 + (most / tuned.shared_by) ** tuned.shared_steepness)).astype(np.float32)
