"""The score of a join suggestion. It is the same whichever of the two pieces is asked about.

Two pieces of one tablet either touch at the side or they do not. The score adds the odds of both cases:
their kinship alone, which is a weighted sum of features; and a seam, with only part of the kinship, since
the two say much the same.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.ragged import Doubles, Flags, Ints
from indexer.core.parameters import TUNED, JoinSeams, JoinWeights
from searcher.evidence.score import POSSIBLE
from searcher.joins import same_spot, wording
from searcher.joins.seams import Seams, best_seams
from searcher.joins.spots import Meetings
from searcher.joins.survey import Survey

DIGITS = 2
BEST_WEAK = POSSIBLE - 0.1
"""The bits that two pieces of the same spot stay below."""


class Features(NamedTuple):
    """What makes one piece akin to each of some others. `JoinWeights` has a weight of each name."""

    signs: Doubles
    pairs: Doubles
    triples: Doubles
    walks: Doubles
    hosts: Doubles
    close: Doubles
    side_by_side: Doubles
    smaller: Doubles
    larger: Doubles
    widths: Doubles
    copied: Doubles

    def kinship(self, weights: JoinWeights) -> Doubles:
        """Their weighted sum, in bits."""
        bits = np.zeros(len(self.signs))
        for name, values in self._asdict().items():
            bits += getattr(weights, name) * values
        return bits


class JoinEvidence(NamedTuple):
    """All that the score is made of, for one piece beside each of some others."""

    features: Features
    catalogue: Doubles
    seam: Doubles
    """Both in bits."""
    same_spot: Doubles
    """From 0 to 1."""
    both_mark_breaks: Flags

    def take(self, chosen: NDArray[Any]) -> "JoinEvidence":
        features = Features._make(values[chosen] for values in self.features)
        return JoinEvidence._make([features, *(values[chosen] for values in self[1:])])

    def bits(self, weights: JoinWeights) -> Doubles:
        kinship, rest = self.features.kinship(weights), self.catalogue + weights.offset
        touching = weights.seam * self.seam + weights.seam_kinship * kinship - weights.seam_cost
        as_join = np.logaddexp2(kinship, touching) + rest
        # A soft minimum, which keeps such pairs in order among themselves.
        as_copies = -np.logaddexp2(-(kinship + rest), -BEST_WEAK)
        as_copies[self.both_mark_breaks] -= TUNED.same_spot.marked_cost
        bits: Doubles = (1 - self.same_spot) * as_join + self.same_spot * as_copies
        return bits


class ScoredMates(NamedTuple):
    """A piece beside others, best first."""

    piece: int
    others: Ints
    bits: Doubles
    same_spot: Flags
    seams: Seams
    meetings: Meetings


def scored(survey: Survey, piece: int, among: Flags, at_least: int = 0) -> ScoredMates:
    """The piece beside the likeliest of the flagged ones."""
    meetings = survey.layout.meetings(piece)
    every = compared_with_all(survey, piece, meetings)
    others = _likeliest(survey, piece, every, among, at_least)
    comparison, seams = with_seams(survey, piece, others, every.take(others), TUNED.join_seams)
    bits = comparison.bits(TUNED.join_weights).round(DIGITS) + 0.0
    order = np.argsort(-bits, kind="stable")
    seams = Seams._make(values[order] for values in seams)
    return ScoredMates(piece, others[order], bits[order], comparison.same_spot[order] == 1, seams, meetings)


def compared_with_all(survey: Survey, piece: int, meetings: Meetings) -> JoinEvidence:
    """The piece beside every piece, as yet without seams."""
    described, likeness = survey.pieces.described, survey.pieces.likeness(piece)
    smaller_signs = np.minimum(described.legible, described.legible[piece])
    same = same_spot.by_shared_triples(likeness.shared_triples, smaller_signs)
    spots = survey.layout.of(piece)
    on_tablets = spots.take(spots.host >= 0)
    np.maximum.at(same, on_tablets.host, same_spot.as_duplicates(on_tablets.bits))
    return JoinEvidence(
        _features(survey, piece, likeness, meetings),
        survey.provenance.bits(piece),
        np.zeros(len(same)),
        same,
        described.marks_breaks & described.marks_breaks[piece],
    )


def _features(survey: Survey, piece: int, likeness: wording.Likeness, meetings: Meetings) -> Features:
    pieces, described = survey.pieces, survey.pieces.described

    def met(weights: Doubles) -> Doubles:
        sums = np.bincount(meetings.other.piece, weights, pieces.count)
        return np.asarray(np.log1p(TUNED.join_hosts.meeting * sums), np.float64)

    originality, walks = described.originality * described.originality[piece], np.zeros(pieces.count)
    for reached in wording.walks(piece, pieces.walk_step):
        walks += np.log1p(reached * originality / TUNED.join_wording.walks_by_chance)
    signs, pairs, triples = np.sqrt(likeness.cosines.T)
    size = np.log1p(described.legible)
    width = np.log1p(described.legible / np.diff(described.text_line))
    copied = np.log1p(survey.layout.hosts)
    return Features(
        signs=signs,
        pairs=pairs,
        triples=triples,
        walks=walks,
        hosts=met(meetings.weight),
        close=met(meetings.closeness()),
        side_by_side=met(np.where(meetings.side_by_side(), meetings.weight, 0)),
        smaller=np.minimum(size, size[piece]),
        larger=np.maximum(size, size[piece]),
        widths=np.abs(width - width[piece]),
        copied=copied + copied[piece],
    )


def _likeliest(survey: Survey, piece: int, every: JoinEvidence, among: Flags, at_least: int) -> Ints:
    """The flagged pieces of most kinship, as many as there is time to try seams with, in order."""
    tuned, described = TUNED.join_search, survey.pieces.described
    others = np.flatnonzero(among & (described.legible > 0))
    others = others[others != piece]
    promise = every.features.kinship(TUNED.join_weights) + every.catalogue
    others = others[np.argsort(-promise[others], kind="stable")]
    height = np.diff(described.text_line)
    lines = min(tuned.most_lines, tuned.line_pairs // height[piece])
    affordable = int(np.searchsorted(np.cumsum(height[others]), lines))
    count = max(affordable, tuned.fewest_tried, tuned.tried_a_row * at_least)
    return np.sort(others[:count]).astype(np.int32)


def _spread(values: NDArray[Any], places: Flags) -> NDArray[Any]:
    """The values at the flagged places, and 0 at the others."""
    spread = np.zeros(len(places), values.dtype)
    spread[places] = values
    return spread


def with_seams(
    survey: Survey, piece: int, others: Ints, comparison: JoinEvidence, tuned: JoinSeams
) -> tuple[JoinEvidence, Seams]:
    """Complete the piece's comparison with these others. Pieces of the same spot have no seam."""
    usage, described = survey.pieces.learnt.usage, survey.pieces.described
    tried = comparison.same_spot < 1
    found = best_seams(usage, described.edges, described.text_line, piece, others[tried], tuned)
    seams = Seams._make(_spread(values, tried) for values in found)

    # Only a good seam is worth reading the two texts for.
    same, goodness = comparison.same_spot.copy(), same_spot.degree(seams.bits, TUNED.join_search.named_seam)
    if goodness.any():
        own = same_spot.triples_by_line(survey.text(piece))
        for n in np.flatnonzero(goodness).tolist():
            theirs = same_spot.triples_by_line(survey.text(others[n]))
            same[n] = max(same[n], goodness[n] * same_spot.by_shifted_lines(own, theirs, seams.seam(n)))
    return comparison._replace(seam=seams.bits, same_spot=same), seams
