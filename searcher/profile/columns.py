"""Witnesses set in columns of signs: what a collation gives, and a profile is made from."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import GAP, LINE_END, START, STOP, Lattice, parted
from indexer.arrays.ragged import Flags, Ints, offsets, owners, spans
from indexer.core.parameters import TUNED


class Columns(NamedTuple):
    """Any number of collated texts, end to end. A verse is one line of such a text."""

    texts: Lattice
    """The witnesses."""
    position_column: Ints
    """-1 for a gap, a line's end, and the signs of a line that is not part of the text."""
    verse_column: Ints
    chapter_verse: Ints


def are_written(texts: Lattice) -> Flags:
    """Whether each position is a sign, legible or not, rather than a gap or a line's end."""
    written: Flags = (texts.sign != GAP) & (texts.sign != LINE_END)
    return written


def each_alone(texts: Lattice, body: Flags) -> Columns:
    """Each text as the only witness of a chapter, which has its lines that are flagged in `body`."""
    lines, longest = np.flatnonzero(body), TUNED.profile.longest_verse
    verses = parted(texts.line_start[lines], texts.line_start[lines + 1] - 1, lines, longest)
    in_body = np.zeros(len(texts.sign), bool)
    in_body[spans(verses[:, START], verses[:, STOP] - verses[:, START])] = True
    placed = in_body & are_written(texts)
    before = offsets(placed)
    verse_text = owners(texts.text_line)[verses[:, -1]]
    return Columns(
        texts,
        np.where(placed, before[:-1], np.int32(-1)),
        np.append(before[verses[:, START]], before[-1]),
        offsets(np.bincount(verse_text, minlength=len(texts.text_line) - 1)),
    )
