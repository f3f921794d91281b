"""The compiled aligner against its definition, tried in every way on texts of a few signs."""

import itertools
from math import log2, pi, sqrt
from random import Random

import numpy as np
import pytest

from gabari import Fragment
from indexer.arrays.lattice import flatten
from indexer.core.parameters import TUNED
from searcher.aligner.align import align
from searcher.aligner.alignments import Pairs
from searcher.collation.weights import weighted
from searcher.profile import layout
from searcher.profile.columns import each_alone
from searcher.profile.profiles import plain_profiles

COPYING = TUNED.copying._replace(own_words=0.0, above_knee=1.0)
ENDING = TUNED.ending._replace(further=1000.0)
ONE_LINE = np.ones(1, bool)


def near(miss, blur):
    return 1 / ((1 + (miss / blur) ** 2) * sqrt(1 + (pi * blur) ** 2))


def differing(signs):
    return 1 / (1 + COPYING.differing * signs + COPYING.differing_on * signs**2)


def flank(signs):
    return min(0, log2(differing(signs) + 2**-ENDING.in_line)) if signs else 0


def bits_of(chain, copy, text, sign_bits):
    """A chain is pairs of places, on the copy and in the text."""
    (i, j), (last_i, last_j) = chain[0], chain[-1]
    blur = COPYING.place_blur
    flush = (near(j - i, blur) + near(len(text) - j - (len(copy) - i), blur)) / 2
    bits = ENDING.credit + log2(ENDING.flush * flush + (1 - ENDING.flush) / (len(text) + 1))
    bits += flank(min(i, j)) + flank(min(len(copy) - last_i, len(text) - last_j) - 1)
    for (i, j), (next_i, next_j) in itertools.pairwise(chain):
        ours, theirs = next_i - i - 1, next_j - j - 1
        if ours or theirs:
            facing = min(ours, theirs)
            bits += log2(
                differing(facing) * near(theirs - ours, COPYING.blur + COPYING.blur_of_signs * facing)
            )
    return bits + sum(sign_bits[anchor] for anchor in chain)


def chains(anchors, after=(-1, -1)):
    for anchor in anchors:
        if anchor[0] > after[0] and anchor[1] > after[1]:
            yield [anchor]
            yield from ([anchor, *rest] for rest in chains(anchors, anchor))


@pytest.mark.parametrize("seed", range(25))
def test_a_line_gets_the_best_of_all_its_chains(seed):
    random = Random(seed)
    text = random.sample([f"ABZ{n}" for n in range(1, 99)], 9)
    text[random.randrange(9)] = random.choice(text)
    copy = text[random.randint(0, 2) :]
    for _ in range(2):
        place = random.randrange(len(copy))
        copy[place : place + random.randint(0, 1)] = random.choices([*text, "ABZ400"], k=random.randint(0, 1))
    copies = weighted(flatten([Fragment(id="copy", signs=" ".join(copy))]), ONE_LINE)
    profiles = plain_profiles(each_alone(flatten([Fragment(id="text", signs=" ".join(text))]), ONE_LINE))
    sign_bits = {
        (i, j): log2(copies.odds[i] * profiles.emissions.p[j])
        for i, ours in enumerate(copy)
        for j, theirs in enumerate(text)
        if ours == theirs
    }
    best = max(bits_of(chain, copy, text, sign_bits) for chain in chains(sorted(sign_bits)))
    first = np.zeros(1, np.int32)
    tuned = TUNED._replace(copying=COPYING, ending=ENDING)
    found = align(copies, profiles, Pairs(first, first), 0.0, tuned, pins=first)
    assert found.bits[0] == pytest.approx(np.logaddexp2(best, ENDING.nothing), abs=1e-3)
    traced = list(zip(found.position.tolist(), found.column.tolist(), strict=True))
    assert bits_of(traced, copy, text, sign_bits) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_a_layout_counts_what_lies_around_each_sign(seed):
    random, rows = np.random.default_rng(seed), 40
    size, loss, turn = (random.random(rows) < p for p in (0.8, 0.2, 0.1))
    seen, line = size * random.random(rows), np.cumsum(random.random(rows) < 0.2)
    laid = layout.layout_of([size, seen, loss, line, turn], np.array([0, rows], np.int32))
    stretch, side = np.cumsum(loss | turn), np.cumsum(turn)
    for n, row in enumerate(laid):
        before, after = np.arange(rows) < n, np.arange(rows) > n
        same, elsewhere = stretch == stretch[n], (stretch != stretch[n]) & (side == side[n])
        expected = {
            layout.SIGNS_BEFORE: size[before],
            layout.SEEN_BEFORE: seen[before],
            layout.LOSSES: loss[~after],
            layout.LEFT: size[before & (line == line[n])],
            layout.WIDTH: size[line == line[n]],
            layout.HEAD: seen[before & same],
            layout.TAIL: seen[after & same],
            layout.ABOVE: seen[before & elsewhere],
            layout.BELOW: seen[after & elsewhere],
        }
        assert row[list(expected)] == pytest.approx([own.sum() for own in expected.values()], abs=1e-4)
