"""Fragments as the evidence score reads them: segments of signs, weighed against the background."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, GAP, LINE, LINE_END, Lattice, parted
from indexer.arrays.ragged import Flags, Floats, Ints, members, offsets, owners
from indexer.background.colophons import colophon_lines
from indexer.background.counts import Counts
from indexer.background.formulae import long_run_bits, stock
from indexer.background.ngram_model import predict
from indexer.core.parameters import TUNED, Background

LONGEST_SEGMENT = 24
"""Signs. A longer span is cut, to bound the work on each."""


class WeightedFragments(NamedTuple):
    texts: Lattice
    odds: Floats
    """For each candidate. Times its probability under a copy, it is the candidate's likelihood ratio."""
    rest: Floats
    """For each position: the likelihood ratio that is due to signs not among its candidates."""
    least_bits: Floats
    """For each position: the least that its sign is worth if a long run agrees up to it."""
    as_copied: Floats
    """For each position: the bits that it has only because its text seems to have many copies."""
    segment: Ints
    """The spans of lines between their gaps. A colophon has none."""
    text_segment: Ints

    def bits(self) -> Floats:
        """Those of each position's likeliest sign, or 0."""
        return _bits(self.texts, self.odds)


def weigh_fragments(
    texts: Lattice, counts: Counts, counted: Flags, tuned: Background = TUNED.background
) -> WeightedFragments:
    """Weigh texts against the background. `counted` marks those that it has learnt from."""
    odds = np.empty_like(texts.weight)
    rest, least_bits, as_copied = np.zeros((3, len(texts.sign)), np.float32)
    start = texts.text_start()
    for first, part in texts.parts():
        after = first + len(part.text_line) - 1
        positions = slice(start[first], start[after])
        choices = slice(*texts.choice_start[start[[first, after]]])
        found = _weights(part, counts, counted[first:after], tuned)
        odds[choices], rest[positions] = found.odds, found.rest
        own_uses = counted[first:after] + np.float32(tuned.few_copies)
        least_bits[positions] = long_run_bits(part, counts, own_uses, tuned)
        copied = np.flatnonzero(found.copies > tuned.few_copies + 1e-3)
        own, _ = members(part.text_start(), copied)
        some = part.take(copied)
        plain = _weights(some, counts, counted[first:after][copied], tuned._replace(copied_spread=0.0))
        as_copied[start[first] + own] = _bits(part, found.odds)[own] - _bits(some, plain.odds)
    return WeightedFragments(
        texts, odds, rest, least_bits, as_copied, *segments(texts, ~colophon_lines(texts))
    )


def _bits(texts: Lattice, odds: Floats) -> Floats:
    first = np.where(np.diff(texts.choice_start) > 0, texts.choice_start[:-1], -1)
    bits: Floats = np.log2(np.append(odds, np.float32(1))[first])
    return bits


class _Weights(NamedTuple):
    odds: Floats
    rest: Floats
    copies: Floats


def _weights(texts: Lattice, counts: Counts, counted: Flags, tuned: Background) -> _Weights:
    p, alone, uses, copies = predict(counts, texts, counted, tuned)
    position = owners(texts.choice_start)
    p **= 1 - stock(texts, counts, counted + copies, uses, tuned)[position]
    # A classifier's probabilities already hold each sign's frequency, which is divided out.
    likelihood = texts.weight / np.maximum(alone, tuned.rarest_candidate)
    rest = np.maximum(0, 1 - np.bincount(position, texts.weight, len(uses))).astype(np.float32)
    total = rest + np.bincount(position, likelihood * p, len(uses)).astype(np.float32)
    odds = (likelihood / total[position]).astype(np.float32, copy=False)
    return _Weights(odds, rest / total, copies)


def segments(texts: Lattice, body: Flags) -> tuple[Ints, Ints]:
    """The segments of the lines that are flagged in `body`, and each text's first."""
    stop = np.flatnonzero((texts.sign == GAP) | (texts.sign == LINE_END))
    start = np.concatenate([[0], stop + 1])[:-1]
    line = np.searchsorted(texts.line_start, stop, "right") - 1
    # What lies between gaps counts if it has a sign; a line that has none still counts as a line.
    legible = offsets(texts.sign >= FIRST_SIGN)
    blank_line = legible[texts.line_start[line + 1]] == legible[texts.line_start[line]]
    keep = (legible[stop] > legible[start]) | (blank_line & (texts.sign[stop] == LINE_END))
    keep &= body[line]
    table = parted(start[keep], stop[keep], line[keep], LONGEST_SEGMENT)
    return table, np.searchsorted(table[:, LINE], texts.text_line).astype(np.int32)
