"""The pairs of the whole corpus that are worth scoring: by a first look at their edges and their hosts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from indexer.arrays.ragged import Doubles, Flags, Ints, owners
from indexer.core.parameters import TUNED
from searcher.joins import same_spot
from searcher.joins.edges import END, OPENING, Usage
from searcher.joins.pieces import Pieces
from searcher.joins.survey import Survey
from searcher.joins.terms import BOUNDARY, LONGEST, SIGNS, TRIPLES


class _Candidates(NamedTuple):
    one: Ints
    other: Ints
    promise: Doubles


def promising(survey: Survey, among: Flags, count: int) -> list[tuple[int, int]]:
    """About so many pairs of the flagged pieces."""
    spots = survey.layout.spots
    copies = spots.take((spots.host >= 0) & (same_spot.as_duplicates(spots.bits) == 1))
    duplicates = _keys(copies.piece, copies.host)
    chosen: dict[int, None] = {}

    def fill(candidates: _Candidates, up_to: float) -> None:
        one, other, promise = candidates
        possible = among[one] & among[other] & (one != other) & ~survey.provenance.other_digs(one, other)
        keys = _keys(one, other)[possible][np.argsort(-promise[possible], kind="stable")]
        for key in keys[~np.isin(keys, duplicates)].tolist():
            if len(chosen) >= up_to:
                break
            chosen[key] = None

    fill(_by_edges(survey.pieces), TUNED.join_search.screened_by_edges * count)
    fill(_by_hosts(survey), count)
    return [divmod(key, 1 << 32) for key in chosen]


def _keys(one: Ints, other: Ints) -> NDArray[np.int64]:
    """One number for each pair, whichever piece comes first."""
    keys: NDArray[np.int64] = np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)
    return keys


def _by_hosts(survey: Survey) -> _Candidates:
    met, hosts = coo_array(survey.layout.all_meetings()), 1 + survey.layout.hosts
    damping = (hosts[met.row] * hosts[met.col]) ** TUNED.join_search.screened_damping
    return _Candidates(met.row, met.col, met.data / damping)


def _by_edges(pieces: Pieces) -> _Candidates:
    """The bits of each way to lay two pieces side by side, from their edges' runs of three alone."""
    usage, text_line = pieces.learnt.usage, pieces.described.text_line
    ends, openings = _edge_triples(pieces, END), _edge_triples(pieces, OPENING)
    lines = coo_array(ends @ _bridges(usage, ends, openings) @ openings.T)
    bits = np.log2(1 + lines.data * TUNED.join_seams.triple_with_triple * len(usage.position))

    # Two pairs of lines are of one way if the left piece's first line faces the same line in both.
    text = owners(text_line)
    left, right = text[lines.row], text[lines.col]
    ways = np.stack([left, right, lines.col - (lines.row - text_line[left])])
    order = np.lexsort(ways)
    first = np.flatnonzero(np.diff(ways[:, order], prepend=-1).any(axis=0))
    return _Candidates(left[order[first]], right[order[first]], np.add.reduceat(bits[order], first))


def _edge_triples(pieces: Pieces, side: int) -> csr_array:
    """By line and term: the weight of the run of three at that side, unless many lines have it there."""
    usage, edges = pieces.learnt.usage, pieces.described.edges
    triple = edges.terms[side, :, TRIPLES]
    weight = usage.rarity[side, triple] * edges.broken[side]
    is_rare = np.bincount(triple)[triple] <= TUNED.join_search.screened_edges
    line = np.flatnonzero((triple > 0) & is_rare & (weight > 0))
    return csr_array((weight[line], (line, triple[line])), (len(triple), usage.rarity.shape[1]))


def _bridges(usage: Usage, ends: csr_array, openings: csr_array) -> csr_array:
    """By a line's last three signs and another's first three: how often the corpus has them in a row."""
    triples, width = usage.ending[:, TRIPLES].clip(0), usage.rarity.shape[1]
    is_end = np.bincount(ends.indices, minlength=width) > 0
    is_opening = np.bincount(openings.indices, minlength=width) > 0
    at, bridges = np.flatnonzero(is_end[triples]), csr_array((width, width))
    for lost, share in enumerate(TUNED.join_seams.lost_signs):
        at = at[usage.ending[at + lost, SIGNS] != BOUNDARY]
        beyond = triples[np.minimum(at + lost + LONGEST, len(triples) - 1)]
        found = is_opening[beyond]
        shares = np.full(np.count_nonzero(found), share)
        bridges += csr_array((shares, (triples[at[found]], beyond[found])), (width, width))
    return bridges
