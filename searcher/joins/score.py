"""The score of a join suggestion. It is the same whichever of the two pieces is asked about.

Two pieces of one tablet either touch at the side or they do not. The score adds the odds of both cases:
kinship alone, and a seam with part of the kinship, which says much the same again.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Doubles, Flags, Ints
from searcher.evidence.score import POSSIBLE, STRONG
from searcher.joins import wording
from searcher.joins.edges import Seams
from searcher.joins.shifted_lines import are_copies, runs_by_line
from searcher.joins.spots import Meetings
from searcher.joins.survey import Survey

COSINES = np.array([7.0, 5.0, 4.5])
"""For the root of the likeness in signs, in pairs of signs and in runs of three."""
WALKS, BY_CHANCE = 0.3, 0.4
HOSTS, CLOSE, SAME_LINES, MEETING = 2.7, 0.9, -0.9, 20.0
"""For landing on the same hosts, close together there, and on the same lines."""
SMALLER, LARGER, WIDTHS, COPIED = 0.6, -0.75, -0.6, -0.8
"""For the logarithms of the sizes, of the ratio of the lines' lengths, and of the numbers of duplicates.
A large piece, or one of a common text, resembles many others."""
SEAM, SEAM_KINSHIP, SEAM_COST = 0.9, 0.6, 2.4
KINSHIP_COST, CALIBRATION = 1.8, -10.0
SAME_SPOT, CANNOT_JOIN = STRONG, -20.0
"""From so many bits as duplicates, a pair is at best weak. If its restorations are known, it loses more."""
SAME_RUNS, SAME_RUNS_A_SIGN = 8, 0.35
"""Pieces are duplicates too if they share so many runs of three, in all and for each sign of the smaller."""
LINE_PAIRS, MOST_LINES, FEWEST_TRIED = 1_500_000, 150_000, 100
"""Seams are tried with the pieces of most kinship, within these bounds."""
NAMED_SEAM = 10.0
"""The bits from which a seam is checked, and named as a reason."""
DIGITS = 2


class Scored(NamedTuple):
    """A piece beside others, best first."""

    piece: int
    others: Ints
    bits: Doubles
    same_spot: Flags
    seams: Seams
    tried: Ints
    """Each one's place among the seams."""
    meetings: Meetings


def _kinship(survey: Survey, piece: int, meetings: Meetings) -> Doubles:
    """Everything but the edges."""
    pieces, described = survey.pieces, survey.pieces.described
    alike = wording.cosines(piece, pieces.vectors, pieces.holders, described.norms, pieces.learnt.weights)
    bits = np.sqrt(alike) @ COSINES + WALKS * np.log(wording.walks(piece, pieces.step) + BY_CHANCE).sum(
        axis=1
    )
    on_same_lines = meetings.sure * (meetings.gap() < -1)
    for weight, worth in ((HOSTS, meetings.sure), (CLOSE, meetings.close()), (SAME_LINES, on_same_lines)):
        bits += weight * np.log1p(MEETING * np.bincount(meetings.other.piece, worth, pieces.count))
    size, width = np.log1p(described.legible), np.log1p(described.legible / np.diff(described.text_line))
    copied = np.log1p(survey.layout.hosts)
    bits += SMALLER * np.minimum(size, size[piece]) + LARGER * np.maximum(size, size[piece])
    total: Doubles = bits + WIDTHS * np.abs(width - width[piece]) + COPIED * (copied + copied[piece])
    return total - KINSHIP_COST


def _duplicates(survey: Survey, piece: int) -> Flags:
    """By the pair's score or, since not all copies of a common text have been compared, by their runs."""
    pieces, spots, legible = survey.pieces, survey.layout.of(piece), survey.pieces.described.legible
    shared = wording.shared_runs(piece, pieces.vectors, pieces.holders, pieces.learnt.weights)
    same: Flags = shared >= np.maximum(SAME_RUNS, SAME_RUNS_A_SIGN * np.minimum(legible, legible[piece]))
    same[spots.host[(spots.host >= 0) & (spots.bits >= SAME_SPOT)]] = True
    return same


def scored(survey: Survey, piece: int, among: Flags, at_least: int = 0) -> Scored:
    """The piece beside the likeliest of the flagged ones."""
    described, meetings = survey.pieces.described, survey.layout.meetings(piece)
    kinship, catalogue = _kinship(survey, piece, meetings), survey.provenance.bits(piece)
    height, every = np.diff(described.text_line), np.flatnonzero(among & (described.legible > 0))
    every = every[every != piece]
    every = every[np.argsort(-(kinship + catalogue)[every], kind="stable")]
    within = np.searchsorted(np.cumsum(height[every]), min(MOST_LINES, LINE_PAIRS // height[piece]))
    others = np.sort(every[: max(int(within), FEWEST_TRIED, 4 * at_least)]).astype(np.int32)

    seams = Seams(survey.pieces.learnt.usage, described.edges, described.text_line, piece, others)
    touching = SEAM * seams.bits + SEAM_KINSHIP * kinship[others] - SEAM_COST
    bits = np.logaddexp2(kinship[others], touching) + catalogue[others] + CALIBRATION
    same = _duplicates(survey, piece)[others]
    if len(named := np.flatnonzero((seams.bits >= NAMED_SEAM) & ~same)):
        own = runs_by_line(survey.text(piece))
        same[named] = [
            are_copies(own, runs_by_line(survey.text(others[n])), seams.seam(n)) for n in named.tolist()
        ]
    certain = described.marks_breaks[piece] & described.marks_breaks[others[same]]
    bits[same] = CANNOT_JOIN * certain - np.logaddexp2(-bits[same], 0.1 - POSSIBLE)
    bits = bits.round(DIGITS) + 0.0
    order = np.argsort(-bits, kind="stable").astype(np.int32)
    return Scored(piece, others[order], bits[order], same[order], seams, order, meetings)
