"""What a new copy will show in each column of a collation, learnt from how the known copies differ."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Codes, Doubles, Floats, Ints, Keys, members, offsets, owners
from indexer.core.parameters import TUNED
from searcher.profile.columns import Columns

_TUNED = TUNED.profile


class Spelling(NamedTuple):
    """For each sign that two copies attest, how a scribe replaces it: `šu` by `šu₂`, or by anything else."""

    signs: Codes
    """Sorted. The tables have one more row, for any other sign."""
    varies: Doubles
    variant_start: Ints
    variant: Codes
    variant_p: Doubles


USUAL_SPELLING = Spelling(
    np.zeros(0, np.uint32),
    np.array([_TUNED.usually_varies]),
    np.zeros(2, np.int32),
    np.zeros(0, np.uint32),
    np.zeros(0),
)
"""Every sign varies alike."""


class Emissions(NamedTuple):
    """For each column: the signs that a copy is likely to have there."""

    start: Ints
    sign: Codes
    p: Floats
    frequency: Floats
    """The sign's share of the whole chapter."""


class Tally(NamedTuple):
    """How many manuscripts have each sign in each column, sorted by column, and how many have nothing."""

    column: Ints
    sign: Codes
    copies: Doubles
    depth: Doubles
    absent: Doubles


def _summed(group: Ints, sign: Codes, weight: Doubles | Floats) -> tuple[Ints, Codes, Doubles]:
    """Each different pair of a group and a sign, in order, with the sum of its weights."""
    pairs: Keys
    pairs, pair = np.unique(group.astype(np.uint64) << np.uint64(32) | sign, return_inverse=True)
    total = np.bincount(pair, weight).astype(np.float64)
    return (pairs >> np.uint64(32)).astype(np.int32), pairs.astype(np.uint32), total


def tally(columns: Columns, absent: Doubles) -> Tally:
    texts = columns.texts
    column = columns.position_column[owners(texts.choice_start)]
    column, sign, count = _summed(column[column >= 0], texts.choice[column >= 0], texts.weight[column >= 0])
    return Tally(column, sign, count, np.bincount(column, count, len(absent)).astype(np.float64), absent)


def skip_chance(seen: Tally) -> Doubles:
    """For each column: the chance that a copy has nothing there."""
    chance: Doubles = seen.absent / (np.maximum(seen.depth, 1) + seen.absent + _TUNED.omission_pseudocount)
    return chance


def learn_spelling(seen: Tally) -> Spelling:
    """Count how signs are replaced. Each in turn is the exemplar, and the rest of its column its copies."""
    others = (seen.depth + seen.absent - 1)[seen.column]
    weight = np.where(others > 0.5, seen.copies / np.maximum(others, 0.5), 0)
    signs, sign = np.unique(seen.sign, return_inverse=True)
    size = len(signs) + 1
    copied = np.bincount(sign, weight * others, size)
    kept = np.bincount(sign, weight * np.maximum(0, seen.copies - 1), size)

    other, own = members(offsets(np.bincount(seen.column)), seen.column)
    other, own = other[other != own], own[other != own]
    source, variant, uses = _summed(sign[own], seen.sign[other], weight[own] * seen.copies[other])
    p = (uses - 1) / (copied[source] + _TUNED.habit_pseudocount)
    habitual = (uses >= _TUNED.habit_uses) & (p >= _TUNED.habit_share)
    source, variant, p = source[habitual], variant[habitual], p[habitual]
    replaced = (copied - kept + _TUNED.usually_varies * _TUNED.usual_weight) / (copied + _TUNED.usual_weight)
    varies = np.maximum(replaced - np.bincount(source, p, size), _TUNED.least_varies)
    return Spelling(signs, varies, offsets(np.bincount(source, minlength=size)), variant, p)


def predict(seen: Tally, spelling: Spelling, column_chapter: Ints) -> Emissions:
    """Each column's attested signs, with part of their probability moved to their habitual variants."""
    size = len(seen.depth)
    known = np.searchsorted(spelling.signs, seen.sign)
    known[np.append(spelling.signs, 0)[known] != seen.sign] = len(spelling.signs)
    # The more manuscripts there are, the less likely is a spelling that none of them has.
    copies = np.maximum(seen.depth, 1) + seen.absent
    novelty = (1 + _TUNED.novelty) / (copies + _TUNED.novelty)
    share = seen.copies / np.maximum(seen.depth, 1)[seen.column]

    variant, entry = members(spelling.variant_start, known)
    moved = (share * novelty[seen.column])[entry] * spelling.variant_p[variant]
    column, sign, p = _summed(
        np.concatenate([seen.column, seen.column[entry]]),
        np.concatenate([seen.sign, spelling.variant[variant]]),
        np.concatenate([share - np.bincount(entry, moved, len(share)), moved]),
    )

    varies = np.bincount(seen.column, share * spelling.varies[known], size)
    vary = np.minimum(_TUNED.most_vary, _TUNED.starts_a_variant * novelty * varies + _TUNED.least_vary)
    chapter = column_chapter[column]
    _, same = np.unique(chapter.astype(np.int64) << 32 | sign, return_inverse=True)
    frequency = np.bincount(same, p)[same] / (np.bincount(chapter, p)[chapter] + _TUNED.frequency_pseudocount)
    starts = offsets(np.bincount(column, minlength=size))
    return Emissions(starts, sign, (p * (1 - vary[column])).astype(np.float32), frequency.astype(np.float32))
