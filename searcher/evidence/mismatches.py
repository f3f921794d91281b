"""What speaks against two tablets being copies of one text, although a passage aligns.

True copies agree wherever both are preserved. Texts that share a formula part ways around it.
"""

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, START, STOP
from indexer.arrays.ragged import Codes, Doubles, Ints
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import TUNED, Mismatches
from searcher.evidence.passage_hmm import Pairs, Passages
from searcher.profile.build import Witnesses

FEWEST_SIGNS = 3
"""With fewer on either tablet, a line cannot be said to differ."""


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
    copies: WeightedFragments,
    exemplars: Witnesses,
    rows: Ints,
    pairs: Pairs,
    found: Passages,
    bits: Doubles,
    costs: Mismatches,
) -> None:
    for pair in range(len(bits)):
        start, stop = found.start[pair], found.start[pair + 1]
        top, bottom, shift = start, stop - 1, pairs.first[pair] - start
        while top < stop and found.share[top] <= costs.agrees / 4:
            top += 1
        if top == stop:
            continue
        while found.share[bottom] <= costs.agrees / 4:
            bottom -= 1
        above = found.row[top] - rows[pairs.chapter[pair]]
        below = rows[pairs.chapter[pair] + 1] - 1 - found.row[bottom]
        we_open = top == start and below < costs.last_lines <= above
        they_open = above == 0 and stop - 1 - bottom < costs.last_lines <= top - start
        if bottom - top < 2 and (we_open or they_open):
            bits[pair] = min(bits[pair], costs.catchline * bits[pair])
        for entry in range(top + 1, bottom):
            if found.row[entry] >= 0 and found.share[entry] <= costs.agrees:
                bits[pair] -= costs.within * _both_written(copies, entry + shift, exemplars, found.row[entry])
        for k in range(1, 1 + min(costs.reach, top - start, above)):
            bits[pair] -= costs.beside * _both_written(copies, top - k + shift, exemplars, found.row[top] - k)
        for k in range(1, 1 + min(costs.reach, stop - 1 - bottom, below)):
            bits[pair] -= costs.beside * _both_written(
                copies, bottom + k + shift, exemplars, found.row[bottom] + k
            )


def less_mismatches(
    copies: WeightedFragments, exemplars: Witnesses, rows: Ints, pairs: Pairs, found: Passages
) -> Doubles:
    """Each pair's bits, less what speaks against it. `rows` has each exemplar's first row."""
    bits = np.array(found.bits)
    _deduct(copies, exemplars, rows, pairs, found, bits, TUNED.mismatches)
    return bits
