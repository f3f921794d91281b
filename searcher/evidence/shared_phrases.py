"""Phrases that several texts share. What many texts have is no evidence for one of them.

Chapters that are witnesses, excerpts or editions of one text are a family, and count once.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Lattice, Runs, runs
from indexer.arrays.postings import Postings, places, postings
from indexer.arrays.ragged import Flags, Floats, Ints, members, owners
from indexer.core.parameters import TUNED
from searcher.aligner.align import align
from searcher.aligner.alignments import Pairs
from searcher.collation import weights
from searcher.collation.collation import NOWHERE
from searcher.profile.columns import Columns
from searcher.profile.profiles import Profiles

PHRASE = 4
"""Signs."""


class SharedPhrases(NamedTuple):
    holders: Postings
    """The chapters that have each phrase."""
    texts: Ints
    """How many families have it, and a last 0 for any other phrase."""
    family: Ints
    """By chapter."""


def _likely_same_text(holders: Postings, chapters: int) -> tuple[Ints, Ints]:
    """Pairs of a chapter and a larger one that has many of its phrases, from the largest chapter down."""
    tuned, pairs = TUNED.profile, []
    start, term = holders.by_item(chapters)
    largest_first = np.argsort(-np.diff(start), kind="stable")
    rank = np.argsort(largest_first)
    for chapter in largest_first.tolist():
        own = term[start[chapter] : start[chapter + 1]]
        telling = own[holders.start[own + 1] - holders.start[own] <= tuned.common_phrase]
        entries, _ = members(holders.start, telling)
        shared = np.bincount(holders.items[entries], minlength=chapters)
        shared[rank >= rank[chapter]] = 0
        best = np.argsort(-shared, kind="stable")[: tuned.same_text_tried]
        pairs += [(chapter, other) for other in best[shared[best] > tuned.same_phrases * len(own)]]
    one, other = np.array(pairs, np.int32).reshape(-1, 2).T
    return one, other


def _families(columns: Columns, holders: Postings, profiles: Profiles) -> Ints:
    """From the largest down, a chapter joins the family of one with which it agrees where both are preserved.

    It never joins two, so a tablet with excerpts from two works does not make them one.
    """
    chapters, texts = len(columns.chapter_verse) - 1, columns.texts
    family = np.arange(chapters, dtype=np.int32)
    one, other = _likely_same_text(holders, chapters)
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


def _counted(holders: Postings, family: Ints) -> tuple[Ints, Flags]:
    """How many families have each phrase; and for each holder, whether another of its family has it too."""
    cells = owners(holders.start).astype(np.int64) << 32 | family[holders.items]
    held, cell, relatives = np.unique(cells, return_inverse=True, return_counts=True)
    return np.bincount(held >> 32, minlength=len(holders.start)).astype(np.int32), relatives[cell] > 1


def _without_strangers(holders: Postings, family: Ints) -> Ints:
    """The families, less the chapters that agree with theirs mostly in what other families have as well."""
    (texts, is_shared), tuned = _counted(holders, family), TUNED.profile
    is_own = is_shared & (texts[owners(holders.start)] <= tuned.own_phrase)
    shared, own = (np.bincount(holders.items, flags, len(family)) for flags in (is_shared, is_own))
    return np.where(own >= tuned.own_phrases * shared, family, np.arange(len(family))).astype(np.int32)


def shared_phrases(columns: Columns, phrases: Runs, profiles: Profiles) -> SharedPhrases:
    """Count the families that have each of `phrases`, the chapters' runs of PHRASE signs."""
    holders = postings(phrases.keys, owners(columns.chapter_verse)[profiles.column_verse[phrases.end]])
    family = _without_strangers(holders, _families(columns, holders, profiles))
    return SharedPhrases(holders, _counted(holders, family)[0], family)


def _sliding(values: Floats, width: int, combine: np.ufunc, ahead: bool) -> Floats:
    """Each value combined with those up to `width` - 1 places ahead of it, or behind it."""
    found = values.copy()
    for step in range(1, width):
        own, other = (found[:-step], values[step:]) if ahead else (found[step:], values[:-step])
        combine(own, other, out=own)
    return found


def distinctive_signs(texts: Lattice, shared: SharedPhrases) -> Floats:
    """For each position: the part of its sign's bits that is left if several texts have its wording."""
    phrases, tuned = runs(texts, PHRASE)[-1], TUNED.profile
    others = np.zeros(len(texts.sign), np.float32)
    np.maximum.at(others, phrases.end, shared.texts[places(shared.holders.terms, phrases.keys)] - 1.0)
    # One phrase may be a common word. It takes several in a row, and then all their signs are shared.
    others = _sliding(others, tuned.shared_signs - PHRASE + 1, np.minimum, ahead=False)
    others = _sliding(others, tuned.shared_signs, np.maximum, ahead=True)
    # Widening each shared stretch and narrowing it again closes the short holes between two.
    others = _sliding(others, tuned.respelled_signs + 1, np.maximum, ahead=True)
    others = _sliding(others, tuned.respelled_signs + 1, np.minimum, ahead=False)
    return np.asarray(1 / (1 + (others / tuned.shared_by) ** tuned.shared_steepness), np.float32)


def distinctive(columns: Columns, shared: SharedPhrases) -> Floats:
    """The same for each column, by its least distinctive witness."""
    placed, least = columns.position_column != NOWHERE, np.ones(columns.verse_column[-1], np.float32)
    np.minimum.at(least, columns.position_column[placed], distinctive_signs(columns.texts, shared)[placed])
    return least
