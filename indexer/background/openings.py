"""How two lines in a row begin. A list, such as that of the months, runs down the starts of its lines."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, Lattice
from indexer.arrays.postings import EMPTY_RUN, NO_RUN, extend
from indexer.arrays.ragged import Ints, Keys, owners

OPENING = 3
"""Signs. They start at a line's first legible sign or at its second, since the edge may be lost."""


class Openings(NamedTuple):
    keys: Keys
    text: Ints
    start: Ints
    """Where the lower line's opening starts."""

    def once_a_text(self) -> "Openings":
        _, first = np.unique(extend(self.keys, self.text + 1), return_index=True)
        return Openings(self.keys[first], self.text[first], self.start[first])


def openings(texts: Lattice) -> Openings:
    """For each two lines in a row, a key made of both their openings."""
    signs, text = np.pad(texts.legible(), (0, OPENING)), owners(texts.text_line)
    legible = np.append(np.flatnonzero(texts.sign >= FIRST_SIGN), len(texts.sign))
    first = legible[np.searchsorted(legible, texts.line_start[:-1])]
    written = first < texts.line_start[1:]
    lower = np.flatnonzero(written[1:] & written[:-1] & (text[1:] == text[:-1])) + 1
    starts = [np.concatenate([first[line], first[line] + 1]) for line in (lower - 1, lower)]
    keys = np.full(2 * len(lower), EMPTY_RUN)
    for start in starts:
        for n in range(OPENING):
            keys = extend(keys, signs[start + n])
    whole = keys != NO_RUN
    return Openings(keys[whole], np.tile(text[lower], 2)[whole], starts[1][whole].astype(np.int32))
