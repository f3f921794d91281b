"""What the aligner is asked, and what it gives: each pair's passages, anchor by anchor."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Doubles, Flags, Floats, Ints, members, offsets, owners
from indexer.core.parameters import TUNED


class Pairs(NamedTuple):
    """Texts, each to be aligned with a chapter."""

    text: Ints
    chapter: Ints


class Alignments(NamedTuple):
    """An anchor is a sign of the text, with a column that has it. A passage is a chain of anchors."""

    bits: Doubles
    """For each pair."""
    start: Ints
    """Where each pair's anchors begin in the arrays below."""
    position: Ints
    column: Ints
    opens: Flags
    """Whether a passage begins with the anchor."""
    share: Floats
    """The anchor's part of its passage's bits."""
    before: Floats
    """The legible signs that differ before it: from the last anchor on if that is earlier on both texts, or
    else from where one of their sides begins."""
    after: Floats
    """For an anchor that no other follows on both texts: those that differ up to the end of a side."""
    is_first: Flags
    """Whether no anchor is earlier on both texts."""

    def take(self, pairs: Ints) -> "Alignments":
        anchors, _ = members(self.start, pairs)
        return Alignments._make(
            (self.bits[pairs], offsets(np.diff(self.start)[pairs]), *(own[anchors] for own in self[2:]))
        )

    def differing_signs(self) -> Doubles:
        """For each pair: the signs that differ although both texts are preserved."""
        before = np.where(self.is_first, np.minimum(self.before, TUNED.reach.beyond_passage), self.before)
        signs = before + np.minimum(self.after, TUNED.reach.beyond_passage)
        return np.bincount(owners(self.start), signs, len(self.bits)).astype(np.float64)

    def agreement(self) -> Doubles:
        """For each pair: the part that agrees of the signs that both texts preserve."""
        agreeing = np.diff(self.start)
        share: Doubles = agreeing / np.maximum(1, agreeing + self.differing_signs())
        return share


def blank_alignments(pairs: int, anchors: int) -> Alignments:
    return Alignments(
        bits=np.zeros(pairs),
        start=np.zeros(pairs, np.int32),
        position=np.empty(anchors, np.int32),
        column=np.empty(anchors, np.int32),
        opens=np.empty(anchors, bool),
        share=np.empty(anchors, np.float32),
        before=np.empty(anchors, np.float32),
        after=np.empty(anchors, np.float32),
        is_first=np.empty(anchors, bool),
    )
