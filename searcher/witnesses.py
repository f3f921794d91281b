"""From a path through a profile back to the manuscripts: whose line stands beside each stretch."""

from typing import NamedTuple

import numpy as np

from indexer.compiled import Doubles, Ints, compiled, inner, members, offsets, spans
from indexer.lattice import FIRST_SIGN, LINE, START, STOP
from indexer.patches import Patches
from searcher.evidence import Contest, Scored
from searcher.profiles import MANUSCRIPT, Witnesses


class Meetings(NamedTuple):
    """The stretches on the hits' paths, hit by hit."""

    start: Ints
    stretch: Ints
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
def _likeness(patches: Patches, stretch: int, witnesses: Witnesses, span: int) -> float:
    """The signs that the two share, and a little for each that the manuscript preserves."""
    likeness = 0.0
    for sign in witnesses.texts.sign[witnesses.lines[span, START] : witnesses.lines[span, STOP]]:
        if sign >= FIRST_SIGN:
            likeness += 0.01
            for own in patches.texts.sign[patches.stretch[stretch, START] : patches.stretch[stretch, STOP]]:
                if own == sign:
                    likeness += 1
                    break
    return likeness


@compiled
def _likenesses(patches: Patches, stretch: Ints, witnesses: Witnesses, span: Ints, likeness: Doubles) -> None:
    for i in range(len(span)):
        likeness[i] = _likeness(patches, stretch[i], witnesses, span[i])


def meetings(contest: Contest, scored: Scored) -> Meetings:
    patches, witnesses = contest.patches, contest.targets.witnesses
    sizes = scored.stop - scored.start
    entry, stretch = spans(scored.start, sizes), spans(scored.first_stretch, sizes)
    hit = np.repeat(np.arange(len(sizes)), sizes)
    on_path = scored.row[entry] >= 0
    entry, stretch, hit = entry[on_path], stretch[on_path], hit[on_path]
    row, share = scored.row[entry], scored.share[entry]

    span, meeting = members(witnesses.row_line, row)
    likeness = np.zeros(len(span))
    _likenesses(patches, stretch[meeting], witnesses, span, likeness)
    # The manuscript that fits the whole hit best keeps its place unless another is clearly closer.
    text = witnesses.lines[span, MANUSCRIPT]
    _, pairing = np.unique(hit[meeting].astype(np.int64) << 32 | text, return_inverse=True)
    overall = np.bincount(pairing, likeness)[pairing]
    most = np.zeros(len(sizes))
    np.maximum.at(most, hit[meeting], overall)
    likeness *= 1 + 0.4 * overall / np.maximum(most[hit[meeting]], 1)
    chosen = np.lexsort((-likeness, meeting))[offsets(np.bincount(meeting))[:-1]]
    span, text = span[chosen], text[chosen]

    pair = scored.pair[hit]
    return Meetings(
        offsets(np.bincount(hit, minlength=len(sizes))),
        stretch,
        row,
        share * np.maximum(scored.bits[hit], 0) / np.maximum(np.bincount(hit, share)[hit], 1e-9),
        patches.stretch[stretch, LINE] - patches.texts.text_line[contest.text[pair]],
        span,
        text - witnesses.chapter_text[contest.target[pair]],
        witnesses.lines[span, LINE] - witnesses.texts.text_line[text],
    )
