"""What speaks against two tablets being copies of one text, although a passage aligns.

True copies agree wherever both are preserved. Texts that share a formula part ways around it.
"""

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.ragged import Codes, Doubles, Ints
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.passage_hmm import Pairs, Passages
from searcher.profile.build import Witnesses

WITHIN, BESIDE = 2.0, 1.5
"""The bits that a line costs which differs on the two tablets: within the passage, and above or below it."""
REACH = 4
"""Lines. Further from the passage, a column may have ended."""
AGREES, FEWEST_SIGNS = 2.0, 3
"""A line agrees from these bits. With fewer signs on either tablet, it cannot be said to differ."""
CATCHLINE, LAST_LINES = 0.3, 4
"""A tablet ends with the first line of the next in its series. So a line or two that open one tablet and
stand among the last of another keep only this part of their bits."""


@inner
def _is_written(signs: Codes, spans: Ints, span: int) -> bool:
    count = 0
    for sign in signs[spans[span, START] : spans[span, STOP]]:
        count += sign >= FIRST_SIGN
    return count >= FEWEST_SIGNS


@inner
def _both_written(copies: WeightedFragments, segment: int, exemplars: Witnesses, row: int) -> bool:
    ours = _is_written(copies.texts.sign, copies.segment, segment)
    return ours and _is_written(exemplars.texts.sign, exemplars.lines, row)


@compiled
def _deduct(
    copies: WeightedFragments, exemplars: Witnesses, rows: Ints, pairs: Pairs, found: Passages, bits: Doubles
) -> None:
    for pair in range(len(bits)):
        start, stop = found.start[pair], found.start[pair + 1]
        top, bottom, shift = start, stop - 1, pairs.first[pair] - start
        while top < stop and found.share[top] <= AGREES / 4:
            top += 1
        if top == stop:
            continue
        while found.share[bottom] <= AGREES / 4:
            bottom -= 1
        above = found.row[top] - rows[pairs.chapter[pair]]
        below = rows[pairs.chapter[pair] + 1] - 1 - found.row[bottom]
        we_open = top == start and below < LAST_LINES <= above
        they_open = above == 0 and stop - 1 - bottom < LAST_LINES <= top - start
        if bottom - top < 2 and (we_open or they_open):
            bits[pair] = min(bits[pair], CATCHLINE * bits[pair])
        for entry in range(top + 1, bottom):
            if found.row[entry] >= 0 and found.share[entry] <= AGREES:
                bits[pair] -= WITHIN * _both_written(copies, entry + shift, exemplars, found.row[entry])
        for k in range(1, 1 + min(REACH, top - start, above)):
            bits[pair] -= BESIDE * _both_written(copies, top - k + shift, exemplars, found.row[top] - k)
        for k in range(1, 1 + min(REACH, stop - 1 - bottom, below)):
            bits[pair] -= BESIDE * _both_written(copies, bottom + k + shift, exemplars, found.row[bottom] + k)


def less_mismatches(
    copies: WeightedFragments, exemplars: Witnesses, rows: Ints, pairs: Pairs, found: Passages
) -> Doubles:
    """Each pair's bits, less what speaks against it. `rows` has each exemplar's first row."""
    bits = np.array(found.bits)
    _deduct(copies, exemplars, rows, pairs, found, bits)
    return bits
