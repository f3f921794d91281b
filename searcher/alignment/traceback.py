"""From anchors in a profile back to the manuscripts: whose line stands beside each line of a fragment."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.ragged import Doubles, Flags, Ints, members, offsets, owners
from indexer.core.parameters import TUNED
from searcher.collation.witnesses import Anchors
from searcher.evidence.score import Scored, ScoringBatch


class LineMatches(NamedTuple):
    """The lines that meet, hit by hit."""

    start: Ints
    bits: Doubles
    """They add up to the hit's score, if that rests on passages alone."""
    line: Ints
    """In the fragment."""
    manuscript: Ints
    """In the chapter."""
    manuscript_line: Ints


def _shares(scored: Scored) -> Doubles:
    """Each anchor's part of its hit's score."""
    hit, share = owners(scored.found.start), scored.found.share
    shares: Doubles = share * np.maximum(scored.bits, 0)[hit] / np.maximum(np.bincount(hit, share)[hit], 1e-9)
    return shares


def _firsts(*keys: NDArray[Any]) -> Flags:
    """Whether each row differs from the one before."""
    differs: Flags = np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0)
    return differs


def _sums_by_manuscript(group: Ints, manuscript: NDArray[Any], values: Doubles) -> Doubles:
    """For each row: the sum of the values of all rows that have its group and its manuscript."""
    _, same = np.unique(group.astype(np.int64) << 32 | manuscript, return_inverse=True)
    sums: Doubles = np.bincount(same, values)[same].astype(np.float64)
    return sums


def line_matches(batch: ScoringBatch, scored: Scored) -> LineMatches:
    """Set each line of each hit beside the line of the manuscript that shares most signs with it."""
    found, witnesses, ours = scored.found, batch.targets.witnesses, batch.fragments.texts
    theirs, hit, tuned = witnesses.columns.texts, owners(found.start), TUNED.describing
    line = np.searchsorted(ours.line_start, found.position, "right") - 1
    stretch = np.cumsum(_firsts(hit, line, batch.targets.profiles.column_verse[found.column])) - 1

    # A row for each anchor and each manuscript that has a sign in its column.
    entry, anchor = members(witnesses.column_start, found.column)
    position = witnesses.column_position[entry]
    their_line = np.searchsorted(theirs.line_start, position, "right") - 1
    text = np.searchsorted(theirs.text_line, their_line, "right") - 1
    likeness = tuned.differing_sign + (theirs.sign[position] == ours.sign[found.position[anchor]])
    overall = _sums_by_manuscript(hit[anchor], text, likeness)
    within = _sums_by_manuscript(stretch[anchor], text, likeness)
    most = np.ones(len(scored.bits))
    np.maximum.at(most, hit[anchor], overall)
    # The manuscript that fits the whole hit best keeps its place unless another is clearly closer.
    closeness = within * (1 + tuned.overall_fit * overall / most[hit[anchor]])
    closest_first = np.lexsort((text, -closeness, anchor))
    chosen = closest_first[offsets(np.bincount(anchor))[:-1]]

    text, their_line, pair = text[chosen], their_line[chosen], scored.pair[hit]
    opens = _firsts(hit, line, their_line)
    return LineMatches(
        offsets(np.bincount(hit[opens], minlength=len(scored.bits))),
        np.bincount(np.cumsum(opens) - 1, _shares(scored)).astype(np.float64),
        (line - ours.text_line[batch.text[pair]])[opens].astype(np.int32),
        (text - witnesses.chapter_text[batch.target[pair]])[opens].astype(np.int32),
        (their_line - theirs.text_line[text])[opens].astype(np.int32),
    )


def are_excerpts(batch: ScoringBatch, scored: Scored) -> Flags:
    """Whether each hit is a few lines in a tablet that is mostly other matter."""
    found, texts = scored.found, batch.fragments.texts
    bounds = np.append(np.flatnonzero(found.opens), len(found.opens))
    first, last = (
        np.searchsorted(texts.line_start, found.position[ends], "right")
        for ends in (bounds[:-1], bounds[1:] - 1)
    )
    bits, hit = np.bincount(np.cumsum(found.opens) - 1, found.share), owners(found.start)[bounds[:-1]]
    best_last, text = np.argsort(bits, kind="stable"), batch.text[scored.pair]
    lines = np.full(len(text), np.inf)
    lines[hit[best_last]] = np.where(bits > 0, last - first + 1, np.inf)[best_last]
    tuned, tablet_lines = TUNED.describing, texts.text_line[text + 1] - texts.text_line[text]
    excerpt: Flags = lines <= np.minimum(tuned.excerpt_lines, tuned.excerpt_share * tablet_lines)
    return excerpt


def anchors_of(batch: ScoringBatch, scored: Scored, hit: int) -> tuple[list[Anchors], dict[int, float]]:
    """A hit's passages as a piece keeps them, and the bits of each position that agrees."""
    one = Scored(
        scored.pair,
        scored.bits[hit : hit + 1],
        scored.rival,
        scored.found.take(np.array([hit], np.int32)),
    )
    witnesses = batch.targets.witnesses
    pair, ours, theirs = scored.pair[hit], batch.fragments.texts, witnesses.columns.texts
    own = (one.found.position - ours.line_start[ours.text_line[batch.text[pair]]]).tolist()
    first = theirs.line_start[theirs.text_line[witnesses.chapter_text[batch.target[pair]]]]
    other = (witnesses.column_position[witnesses.column_start[one.found.column]] - first).tolist()
    bounds, shares = [*np.flatnonzero(one.found.opens).tolist(), len(own)], _shares(one).tolist()
    passages = [Anchors(tuple(own[a:b]), tuple(other[a:b]), sum(shares[a:b])) for a, b in pairwise(bounds)]
    return passages, dict(zip(own, shares, strict=True))
