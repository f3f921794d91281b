"""Which verses follow which, in the order that the manuscripts have them."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Doubles, Floats, Ints, members, offsets
from indexer.core.parameters import TUNED
from searcher.profile.verses import Lines

MOST_LINKS = 3


class Links(NamedTuple):
    start: Ints
    verse: Ints
    bits: Floats


_Steps = tuple[Ints, Ints, Doubles]


def _likeliest(source: Ints, target: Ints, weight: Doubles, most: int) -> _Steps:
    """Equal steps added up, and each verse's likeliest kept."""
    steps, step = np.unique(source.astype(np.int64) << 32 | target, return_inverse=True)
    total = np.bincount(step, weight).astype(np.float64)
    order = np.lexsort((-total, steps >> 32))
    source = (steps[order] >> 32).astype(np.int32)
    keep = np.arange(len(order)) - np.searchsorted(source, source) < most
    return source[keep], steps[order][keep].astype(np.int32), total[order][keep]


def link_verses(verse: Ints, lines: Lines) -> tuple[Links, Links]:
    """The links to the following verses, and those to the preceding ones."""
    size = verse.max(initial=-1) + 1
    onward = np.flatnonzero(lines.manuscript[:-1] == lines.manuscript[1:])
    source, target, count = _likeliest(verse[onward], verse[onward + 1], np.ones(len(onward)), MOST_LINKS)
    p = count / np.bincount(source, count)[source]
    start = offsets(np.bincount(source, minlength=size))
    every = np.arange(size, dtype=np.int32)
    reached: _Steps = every, every, np.ones(size)
    steps = [(every, every, np.full(size, TUNED.profile.same_verse))]
    for odds in TUNED.profile.verses_on:
        link, before = members(start, reached[1])
        reached = _likeliest(reached[0][before], target[link], reached[2][before] * p[link], MOST_LINKS)
        steps.append((reached[0], reached[1], reached[2] * odds))

    def linked(source: Ints, target: Ints, p: Doubles) -> Links:
        return Links(offsets(np.bincount(source, minlength=size)), target, np.log2(p).astype(np.float32))

    sources, targets, odds_of = (np.concatenate(part) for part in zip(*steps, strict=True))
    following = linked(*_likeliest(sources, targets, odds_of, 2 * MOST_LINKS))
    moves = sources != targets
    return following, linked(*_likeliest(targets[moves], sources[moves], odds_of[moves], MOST_LINKS))
