"""The evidence for a pair of fragments: the smaller as a copy of the larger, which is its exemplar.

It rests on the two texts and the background alone, so it is the same whichever of them is asked about,
and no change to the chapters outdates it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import LINE, Lattice
from indexer.arrays.ragged import Doubles, Flags, Floats, Ints, members, offsets, owners
from indexer.background.colophons import colophon_lines
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.mismatches import less_mismatches
from searcher.evidence.passage_hmm import Pairs, align
from searcher.evidence.score import DIGITS
from searcher.profile.build import tablet_profiles


class ScoredPairs(NamedTuple):
    """Pairs of fragments, by ordinal, with the lines that meet in each."""

    one: Ints
    other: Ints
    bits: Doubles
    start: Ints
    """Where each pair's lines begin in the arrays below."""
    line: Ints
    other_line: Ints
    """Both count from 0 in their fragments."""
    line_bits: Floats
    """Before the mismatches are taken off."""

    def passage_bits(self) -> Doubles:
        """Each pair's bits before the mismatches are taken off."""
        return np.bincount(owners(self.start), self.line_bits, len(self.bits)).astype(np.float64)

    def shares(self) -> Doubles:
        """Each line's part of its pair's score."""
        pair = owners(self.start)
        total = self.passage_bits()[pair]
        return self.line_bits * np.maximum(self.bits[pair], 0) / np.maximum(total, 1e-9)

    def have_evidence(self) -> Flags:
        """Whether some line of a pair is likelier as a copy than by chance."""
        return self.passage_bits() > 0

    def take(self, chosen: NDArray[Any]) -> "ScoredPairs":
        """The pairs at these places, or with these flags."""
        pairs = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        lines, _ = members(self.start, pairs)
        heads, tails = (column[pairs] for column in self[:3]), (column[lines] for column in self[4:])
        return ScoredPairs._make((*heads, offsets(np.diff(self.start)[pairs]), *tails))

    def turned(self) -> "ScoredPairs":
        """The same pairs, as seen from their other fragments."""
        lines = np.lexsort((self.other_line, owners(self.start)))
        sides = self.other_line[lines], self.line[lines], self.line_bits[lines]
        return ScoredPairs(self.other, self.one, self.bits, self.start, *sides)


def together(parts: Sequence[ScoredPairs]) -> ScoredPairs:
    """Several sets of pairs as one."""
    sized = (part._replace(start=np.diff(part.start)) for part in (NO_PAIRS, *parts))
    whole = ScoredPairs._make(map(np.concatenate, zip(*sized, strict=True)))
    return whole._replace(start=offsets(whole.start))


_NONE = np.zeros(0, np.int32)
NO_PAIRS = ScoredPairs(_NONE, _NONE, np.zeros(0), offsets(_NONE), _NONE, _NONE, np.zeros(0, np.float32))


def precedence(legible: Any, machine_read: Any, ordinal: Any) -> NDArray[np.int64]:
    """Of two fragments, the one with more of this is the exemplar: a person's reading, then the longer."""
    rank = np.int64(1 << 28) * np.logical_not(machine_read) + legible
    return np.asarray((rank << 32) + ordinal, np.int64)


def score_pairs(
    copies: WeightedFragments, copy: Ints, exemplars: Lattice, exemplar: Ints, uncertainty: float
) -> ScoredPairs:
    """Align texts among `copies` with texts among `exemplars`. The result names them by these places."""
    profiles, witnesses = tablet_profiles(exemplars, ~colophon_lines(exemplars))
    pairs = Pairs(copies.text_segment[copy], copies.text_segment[copy + 1], exemplar)
    found = align(copies, profiles, pairs, uncertainty)
    entry = np.flatnonzero(found.row >= 0)
    pair = np.searchsorted(found.start, entry, "right") - 1
    line = copies.segment[entry - found.start[pair] + pairs.first[pair], LINE]
    bits = less_mismatches(copies, witnesses, profiles.chapter_verse, pairs, found)
    return ScoredPairs(
        copy,
        exemplar,
        np.round(bits, DIGITS) + 0.0,
        offsets(np.bincount(pair, minlength=len(copy))),
        line - copies.texts.text_line[copy[pair]],
        witnesses.lines[found.row[entry], LINE] - exemplars.text_line[exemplar[pair]],
        found.share[entry],
    )
