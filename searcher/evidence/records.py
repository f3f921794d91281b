"""Which tablets are dated records. Two receipts may share most of their wording, but are two texts."""

import numpy as np

from indexer.arrays.lattice import Lattice, code
from indexer.arrays.ragged import Flags, Ints, members
from indexer.core.parameters import TUNED

MONTH, YEAR = "ABZ52", "ABZ61"
"""ITI and MU."""


def dated_records(texts: Lattice, chosen: Ints) -> Flags:
    """Whether each chosen text has a line for the month and then one for the year, or is short and ends in
    a month."""
    lines, owner = members(texts.text_line, chosen)
    opening = np.pad(texts.sign[texts.line_start[lines]], (0, 2))
    month = np.flatnonzero(opening == code(MONTH))
    line, text = lines[month], chosen[owner[month]]
    first, end = texts.text_line[text], texts.text_line[text + 1]
    dated = (end - line <= TUNED.pairing.date_lines) & (end - first <= TUNED.pairing.record_lines)
    for step in (1, 2):
        dated |= (opening[month + step] == code(YEAR)) & (line + step < end)
    return np.bincount(owner[month[dated]], minlength=len(chosen)) > 0
