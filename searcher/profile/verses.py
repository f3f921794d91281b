"""Which lines of a chapter's manuscripts are copies of one another. Together they are a verse."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.postings import postings
from indexer.arrays.ragged import Doubles, Ints, Keys, offsets, owners, spans
from indexer.core.parameters import TUNED

PARTNERS = 24
"""A pair of signs links a line to this many later ones, so that a refrain does not cost its square."""

Longs = NDArray[np.int64]


class Lines(NamedTuple):
    """Manuscript lines, in order."""

    manuscript: Ints
    chapter: Ints
    numbered: Ints
    """The first line of the chapter that has the same line number, or -1 for a line without one."""


def verses(lines: Lines, bigrams: Keys, bigram_line: Ints) -> Ints:
    """Each line's verse, counted in order of appearance. Line numbers decide where an edition gives them.

    Otherwise the best-supported pairs of lines are joined first, and a verse takes one line a manuscript.
    """
    parent = np.where(lines.numbered >= 0, lines.numbered, np.arange(len(lines.numbered))).tolist()
    # One bit a manuscript, and bit 0 for having a number: two numbered verses never join.
    first_manuscript = lines.manuscript[np.searchsorted(lines.chapter, lines.chapter)]
    holds = (lines.numbered >= 0).astype(int).tolist()
    for root, manuscript in zip(parent, (lines.manuscript - first_manuscript).tolist(), strict=True):
        holds[root] |= 2 << manuscript

    def root_of(line: int) -> int:
        while parent[line] != line:
            parent[line] = parent[parent[line]]
            line = parent[line]
        return line

    pairs = _supported_pairs(lines, bigrams, bigram_line)
    for a, b in zip((pairs >> 32).tolist(), pairs.astype(np.int32).tolist(), strict=True):
        a, b = sorted((root_of(a), root_of(b)))
        if not holds[a] & holds[b]:
            parent[b] = a
            holds[a] |= holds[b]
    return np.unique([root_of(line) for line in range(len(parent))], return_inverse=True)[1].astype(np.int32)


def _agreement(lines: Lines, bigrams: Keys, bigram_line: Ints) -> tuple[Longs, Doubles]:
    """Pairs of lines of different manuscripts, sorted, and the weight of the bigrams that they share."""
    index = postings(bigrams, bigram_line)
    term, entry = owners(index.start), np.arange(len(index.items))
    chapter_size = np.bincount(lines.chapter)[lines.chapter[index.items]]
    weight = np.minimum(8, 2 + np.log2(chapter_size / np.diff(index.start)[term]))
    partners = np.minimum(index.start[term + 1] - entry - 1, PARTNERS)
    first = owners(offsets(partners))
    a, b = index.items[first], index.items[spans(entry + 1, partners)]
    apart = lines.manuscript[a] != lines.manuscript[b]
    pairs, pair = np.unique((a.astype(np.int64) << 32 | b)[apart], return_inverse=True)
    return pairs, np.bincount(pair, weight[first][apart]).astype(np.float64)


def _supported_pairs(lines: Lines, bigrams: Keys, bigram_line: Ints) -> Longs:
    """The pairs that agree well enough, or whose neighbours do, best first."""
    pairs, agreement = _agreement(lines, bigrams, bigram_line)
    a, b = pairs >> 32, pairs.astype(np.int32)
    manuscript = np.append(lines.manuscript, [-1] * len(TUNED.profile.neighbours))
    shifted, weights = [pairs], [agreement]
    for distance, share in enumerate(TUNED.profile.neighbours, 1):
        for step in (-distance, distance):
            inside = (manuscript[a + step] == manuscript[a]) & (manuscript[b + step] == manuscript[b])
            shifted.append(pairs[inside] + (step << 32) + step)
            weights.append(agreement[inside] * share)
    # The runs are sorted already, which a stable sort makes use of.
    order = np.argsort(np.concatenate(shifted), kind="stable")
    pairs, agreement = np.concatenate(shifted)[order], np.concatenate(weights)[order]
    first = np.flatnonzero(np.diff(pairs, prepend=-1))
    support = np.add.reduceat(agreement, first)
    enough = support >= TUNED.profile.least_support
    return pairs[first][enough][np.argsort(-support[enough], kind="stable")]
