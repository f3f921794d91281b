"""Fragments as the evidence score reads them: stretches of signs, weighed against the background."""

from typing import NamedTuple

import numpy as np

from indexer.background import ORDER, Counts, predict, size
from indexer.compiled import Flags, Floats, Ints, offsets, owners
from indexer.lattice import FIRST_SIGN, GAP, LINE, LINE_END, Lattice, parted

LONGEST_STRETCH = 24
STOCK_PHRASE, STOCK_DISCOUNT = 6, 0.9
STOCK_USES, STOCK_CORPUS = 15, 2_500_000
"""A phrase is half stock if it is used this often, in a corpus of this many signs."""
RAREST_CLASS = 0.001
"""Neither a classifier nor an editor who writes A/B takes a sign to be rarer than this."""


class Patches(NamedTuple):
    texts: Lattice
    odds: Floats
    """For each candidate. Times its probability under a copy, it is the candidate's likelihood ratio."""
    rest: Floats
    """For each position: the likelihood ratio that is due to signs not among its candidates."""
    stretch: Ints
    """The spans of lines between their gaps."""
    text_stretch: Ints


def patches(texts: Lattice, counts: Counts, counted: Flags) -> Patches:
    """`counted` marks the texts that the background has learnt from."""
    p, alone, uses = predict(counts, texts, counted)
    position = owners(texts.choice_start)
    p **= 1 - _stock(uses, size(counts))[position]
    # A classifier's probabilities already hold each sign's frequency, which is divided out.
    likelihood = texts.weight / np.maximum(alone, RAREST_CLASS)
    rest = np.maximum(0, 1 - np.bincount(position, texts.weight, len(uses))).astype(np.float32)
    total = rest + np.bincount(position, likelihood * p, len(uses)).astype(np.float32)
    return Patches(
        texts, (likelihood / total[position]).astype(np.float32, copy=False), rest / total, *_stretches(texts)
    )


def _stock(uses: Ints, corpus: int) -> Floats:
    """How much of each sign's surprise goes because it stands in a long phrase that many texts have.

    The background makes the rest of a colophon or formula cheap, but not the signs that open each line.
    """
    usual = STOCK_USES * max(1, corpus / STOCK_CORPUS) ** 0.5
    phrase = uses.astype(np.float32)
    for back in range(1, STOCK_PHRASE - ORDER + 1):
        np.minimum(phrase[back:], uses[:-back], out=phrase[back:])
    phrase = np.where(phrase > 1, STOCK_DISCOUNT * phrase**2 / (phrase**2 + usual**2), 0)
    stock = phrase.copy()
    for on in range(1, STOCK_PHRASE):
        np.maximum(stock[:-on], phrase[on:], out=stock[:-on])
    return stock


def _stretches(texts: Lattice) -> tuple[Ints, Ints]:
    stop = np.flatnonzero((texts.sign == GAP) | (texts.sign == LINE_END))
    start = np.concatenate([[0], stop + 1])[:-1]
    line = np.searchsorted(texts.line_start, stop, "right") - 1
    # What lies between gaps counts if it has a sign; a line that has none still counts as a line.
    legible = offsets(texts.sign >= FIRST_SIGN)
    blank_line = legible[texts.line_start[line + 1]] == legible[texts.line_start[line]]
    keep = (legible[stop] > legible[start]) | (blank_line & (texts.sign[stop] == LINE_END))
    table = parted(start[keep], stop[keep], line[keep], LONGEST_STRETCH)
    return table, np.searchsorted(table[:, LINE], texts.text_line).astype(np.int32)
