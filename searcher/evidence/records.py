"""Which tablets are dated records. Two receipts may share most of their wording, but are two texts."""

import numpy as np

from indexer.arrays.lattice import Lattice, code
from indexer.arrays.ragged import Flags, owners
from indexer.core.parameters import TUNED

MONTH, YEAR = "ABZ52", "ABZ61"
"""ITI and MU."""


def dated_records(texts: Lattice) -> Flags:
    """Whether a text has a line for the month and then one for the year, or is short and ends in a month."""
    opening, text = np.pad(texts.sign[texts.line_start[:-1]], (0, 2)), owners(texts.text_line)
    line = np.flatnonzero(opening == code(MONTH))
    first, end = texts.text_line[text[line]], texts.text_line[text[line] + 1]
    dated = (end - line <= TUNED.pairing.date_lines) & (end - first <= TUNED.pairing.record_lines)
    for step in (1, 2):
        dated |= (opening[line + step] == code(YEAR)) & (line + step < end)
    return np.bincount(text[line[dated]], minlength=len(texts.text_line) - 1) > 0
