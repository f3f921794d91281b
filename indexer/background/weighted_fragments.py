"""Fragments as the evidence score reads them: segments of signs, weighed against the background."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE, LINE_END, Lattice, parted
from indexer.arrays.ragged import Flags, Floats, Ints, offsets, owners
from indexer.background.colophons import colophon_lines
from indexer.background.counts import Counts
from indexer.background.formulae import stock
from indexer.background.ngram_model import predict

LONGEST_SEGMENT = 24
RAREST_CLASS = 0.001
"""Neither a classifier nor an editor who writes A/B takes a sign to be rarer than this."""


class WeightedFragments(NamedTuple):
    texts: Lattice
    odds: Floats
    """For each candidate. Times its probability under a copy, it is the candidate's likelihood ratio."""
    rest: Floats
    """For each position: the likelihood ratio that is due to signs not among its candidates."""
    segment: Ints
    """The spans of lines between their gaps. A colophon has none."""
    text_segment: Ints


def weigh_fragments(texts: Lattice, counts: Counts, counted: Flags) -> WeightedFragments:
    """Weigh texts against the background. `counted` marks those that it has learnt from."""
    odds, rest = np.empty_like(texts.weight), np.empty(len(texts.sign), np.float32)
    start = texts.text_start()
    for first, part in texts.parts():
        after = first + len(part.text_line) - 1
        choices = slice(*texts.choice_start[start[[first, after]]])
        odds[choices], rest[start[first] : start[after]] = _weights(part, counts, counted[first:after])
    return WeightedFragments(texts, odds, rest, *_segments(texts))


def _weights(texts: Lattice, counts: Counts, counted: Flags) -> tuple[Floats, Floats]:
    p, alone, uses, copies = predict(counts, texts, counted)
    position = owners(texts.choice_start)
    p **= 1 - stock(texts, counts, counted + copies, uses)[position]
    # A classifier's probabilities already hold each sign's frequency, which is divided out.
    likelihood = texts.weight / np.maximum(alone, RAREST_CLASS)
    rest = np.maximum(0, 1 - np.bincount(position, texts.weight, len(uses))).astype(np.float32)
    total = rest + np.bincount(position, likelihood * p, len(uses)).astype(np.float32)
    return (likelihood / total[position]).astype(np.float32, copy=False), rest / total


def _segments(texts: Lattice) -> tuple[Ints, Ints]:
    stop = np.flatnonzero((texts.sign == GAP) | (texts.sign == LINE_END))
    start = np.concatenate([[0], stop + 1])[:-1]
    line = np.searchsorted(texts.line_start, stop, "right") - 1
    # What lies between gaps counts if it has a sign; a line that has none still counts as a line.
    legible = offsets(texts.sign >= FIRST_SIGN)
    blank_line = legible[texts.line_start[line + 1]] == legible[texts.line_start[line]]
    keep = (legible[stop] > legible[start]) | (blank_line & (texts.sign[stop] == LINE_END))
    keep &= ~colophon_lines(texts)[line]
    table = parted(start[keep], stop[keep], line[keep], LONGEST_SEGMENT)
    return table, np.searchsorted(table[:, LINE], texts.text_line).astype(np.int32)
