"""From a path through a profile back to the manuscripts: whose line stands beside each segment."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, LINE, START, STOP
from indexer.arrays.ragged import Doubles, Ints, members, offsets, spans
from indexer.background.weighted_fragments import WeightedFragments
from searcher.evidence.score import Scored, ScoringBatch
from searcher.profile.build import MANUSCRIPT, Witnesses
from searcher.profile.view import CollationView


class LineMatches(NamedTuple):
    """The segments on the hits' paths, hit by hit."""

    start: Ints
    segment: Ints
    row: Ints
    bits: Doubles
    """They add up to the hit's score, if that rests on passages alone."""
    line: Ints
    """In the fragment."""
    span: Ints
    """Among the witnesses' lines."""
    manuscript: Ints
    """In the chapter."""
    manuscript_line: Ints


@inner
def _likeness(fragments: WeightedFragments, segment: int, witnesses: Witnesses, span: int) -> float:
    """The signs that the two share, and a little for each that the manuscript preserves."""
    likeness = 0.0
    for sign in witnesses.texts.sign[witnesses.lines[span, START] : witnesses.lines[span, STOP]]:
        if sign >= FIRST_SIGN:
            likeness += 0.01
            for own in fragments.texts.sign[
                fragments.segment[segment, START] : fragments.segment[segment, STOP]
            ]:
                if own == sign:
                    likeness += 1
                    break
    return likeness


@compiled
def _likenesses(
    fragments: WeightedFragments, segment: Ints, witnesses: Witnesses, span: Ints, likeness: Doubles
) -> None:
    for i in range(len(span)):
        likeness[i] = _likeness(fragments, segment[i], witnesses, span[i])


def line_matches(batch: ScoringBatch, scored: Scored) -> LineMatches:
    fragments, witnesses = batch.fragments, batch.targets.witnesses
    sizes = scored.stop - scored.start
    entry, segment = spans(scored.start, sizes), spans(scored.first_segment, sizes)
    hit = np.repeat(np.arange(len(sizes)), sizes)
    on_path = scored.row[entry] >= 0
    entry, segment, hit = entry[on_path], segment[on_path], hit[on_path]
    row, share = scored.row[entry], scored.share[entry]

    span, match = members(witnesses.row_line, row)
    likeness = np.zeros(len(span))
    _likenesses(fragments, segment[match], witnesses, span, likeness)
    # The manuscript that fits the whole hit best keeps its place unless another is clearly closer.
    text = witnesses.lines[span, MANUSCRIPT]
    _, pairing = np.unique(hit[match].astype(np.int64) << 32 | text, return_inverse=True)
    overall = np.bincount(pairing, likeness)[pairing]
    most = np.zeros(len(sizes))
    np.maximum.at(most, hit[match], overall)
    likeness *= 1 + 0.4 * overall / np.maximum(most[hit[match]], 1)
    chosen = np.lexsort((-likeness, match))[offsets(np.bincount(match))[:-1]]
    span = span[chosen]

    pair = scored.pair[hit]
    return LineMatches(
        offsets(np.bincount(hit, minlength=len(sizes))),
        segment,
        row,
        share * np.maximum(scored.bits[hit], 0) / np.maximum(np.bincount(hit, share)[hit], 1e-9),
        fragments.segment[segment, LINE] - fragments.texts.text_line[batch.text[pair]],
        span,
        *CollationView(batch.targets.profiles, witnesses).origins(span),
    )
