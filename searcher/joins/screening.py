"""The pairs of the whole corpus that are worth scoring: by a first look at their edges and their places."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from indexer.arrays.ragged import Doubles, Flags, Ints, owners
from searcher.groups.all_pairs import pair_keys
from searcher.joins.edges import END, LOST, OPENING, TRUST
from searcher.joins.pieces import Pieces
from searcher.joins.score import SAME_SPOT
from searcher.joins.survey import Survey
from searcher.joins.terms import BOUNDARY, LONGEST

MOST_EDGES = 20
"""A run that ends or opens more lines than this is not followed."""
SHARE_OF_SEAMS = 0.75

Pairs = tuple[Ints, Ints, Doubles]


def _by_edges(pieces: Pieces) -> Pairs:
    """The bits of each way to lay two pieces side by side, from their edges' runs of three alone."""
    usage, edges, text_line = pieces.learnt.usage, pieces.described.edges, pieces.described.text_line
    terms, width, sides = usage.terms[:, -1], usage.rarity.shape[1], []
    for side in (END, OPENING):
        run = edges.terms[side, :, -1]
        weight = (
            usage.rarity[side, run] * edges.broken[side] * (run > 0) * (np.bincount(run)[run] <= MOST_EDGES)
        )
        line = np.flatnonzero(weight)
        sides.append(csr_array((weight[line], (line, run[line])), (len(run), width)))
    ends, openings = (np.bincount(side.indices, minlength=width) > 0 for side in sides)
    at, bridges = np.flatnonzero(ends[terms.clip(0)]), csr_array((width, width))
    for lost, share in enumerate(LOST):
        at = at[usage.terms[at + lost, 0] != BOUNDARY]
        beyond = terms[np.minimum(at + lost + LONGEST, len(terms) - 1)].clip(0)
        cells = terms[at[openings[beyond]]], beyond[openings[beyond]]
        bridges += csr_array((np.full(len(cells[0]), share), cells), (width, width))
    lines, text = coo_array(sides[END] @ bridges @ sides[OPENING].T), owners(text_line)
    bits = np.log2(1 + lines.data * TRUST[-1, -1] * len(usage.position))
    # The left piece, and the line that faces its first.
    left, right = text[lines.row].astype(np.int64), text[lines.col]
    ways = np.stack([left, right, lines.col - (lines.row - text_line[left])])
    order = np.lexsort(ways)
    first = np.flatnonzero(np.diff(ways[:, order], prepend=-1).any(axis=0))
    return left[order[first]].astype(np.int32), right[order[first]], np.add.reduceat(bits[order], first)


def _by_place(survey: Survey) -> Pairs:
    sharing, copied = coo_array(survey.layout.sharing()), 1 + survey.layout.hosts
    return sharing.row, sharing.col, sharing.data / (copied[sharing.row] * copied[sharing.col]) ** 0.3


def _keys(one: Ints, other: Ints) -> NDArray[np.int64]:
    return pair_keys(np.maximum(one, other), np.minimum(one, other))


def promising(survey: Survey, among: Flags, count: int) -> list[tuple[int, int]]:
    """About so many pairs of the flagged pieces."""
    spots = survey.layout.spots
    duplicates = _keys(*spots.take((spots.host >= 0) & (spots.bits >= SAME_SPOT))[:2])
    chosen: dict[int, None] = {}
    for (one, other, worth), share in ((_by_edges(survey.pieces), SHARE_OF_SEAMS), (_by_place(survey), 1)):
        fit = among[one] & among[other] & (one != other) & ~survey.provenance.other_digs(one, other)
        keys = _keys(one, other)[fit][np.argsort(-worth[fit], kind="stable")]
        for key in keys[~np.isin(keys, duplicates)].tolist():
            if len(chosen) >= share * count:
                break
            chosen[key] = None
    return [divmod(key, 1 << 32) for key in chosen]
