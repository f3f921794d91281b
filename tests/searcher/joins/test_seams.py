"""The search for seams: against their definition, and on very long texts."""

import math
import tracemalloc
from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest
from scribes import written

from indexer.arrays.lattice import flatten
from indexer.core.parameters import TUNED
from indexer.text.documents import Text
from searcher.joins.edges import END, OPENING, edges_of, usage_of
from searcher.joins.seams import Seam, best_seams, trust_table
from searcher.joins.terms import terms_of, vocabulary_of

SIGNS = [f"ABZ{n}" for n in range(1, 6)]


def learnt(texts):
    lattice, counted = flatten(Text(signs=written(lines)) for lines in texts), np.ones(len(texts), bool)
    vocabulary = vocabulary_of(lattice, lattice)
    terms = terms_of(vocabulary, lattice)
    usage = usage_of(lattice, terms, counted, len(vocabulary.terms.keys) + 1)
    return usage, edges_of(lattice, terms, usage), lattice.text_line


def bridges(texts):
    """How often one run of signs is followed by another, weighed by how many signs lie between them."""
    counts = Counter()
    for line in (line for lines in texts for line in lines):
        for (lost, share), left, right in product(enumerate(TUNED.join_seams.lost_signs), *[(1, 2, 3)] * 2):
            for at in range(left, len(line) - lost - right + 1):
                counts[tuple(line[at - left : at]), tuple(line[at + lost : at + lost + right])] += share
    return counts


@pytest.mark.parametrize("seed", range(4))
def test_the_best_seam_is_the_best_of_all_runs_of_lines(seed):
    random, tuned = Random(seed), TUNED.join_seams
    texts = [
        [random.choices(SIGNS, k=random.randint(0, 8)) for _ in range(random.randint(1, 5))]
        for _ in range(12)
    ]
    usage, edges, text_line = learnt(texts)
    counts, lines = bridges(texts), [line for text in texts for line in text]

    def line_odds(left, right):
        odds = 1 - (1 - tuned.unexplained) * edges.originality[END, left] * edges.originality[OPENING, right]
        for a, b in product(range(min(3, len(lines[left]))), range(min(3, len(lines[right])))):
            count = counts[tuple(lines[left][-1 - a :]), tuple(lines[right][: 1 + b])]
            rarity = usage.rarity[END, edges.terms[END, left, a]]
            rarity *= usage.rarity[OPENING, edges.terms[OPENING, right, b]]
            broken = edges.broken[END, left] * edges.broken[OPENING, right]
            odds += trust_table(tuned)[a, b] * count * rarity * broken * len(usage.position)
        return odds

    def seam_odds(piece, other, seam):
        own, theirs = seam.lines, seam.other_lines
        pairs = [(text_line[piece] + a, text_line[other] + b) for a, b in zip(own, theirs, strict=True)]
        odds = math.prod(line_odds(a, b) if seam.side == END else line_odds(b, a) for a, b in pairs)
        if own.start > 0 and theirs.start > 0:
            odds *= tuned.midway
        if own.stop < len(texts[piece]) and theirs.stop < len(texts[other]):
            odds *= tuned.midway
        return odds * tuned.usual_lines / (len(texts[piece]) + len(texts[other]))

    for piece in range(4):
        others = np.delete(np.arange(len(texts), dtype=np.int32), piece)
        found = best_seams(usage, edges, text_line, piece, others)
        for n, other in enumerate(others):
            height, its_height = len(texts[piece]), len(texts[other])
            best = max(
                seam_odds(piece, other, Seam(side, range(a, a + length), range(b, b + length)))
                for side, a, b in product((END, OPENING), range(height), range(its_height))
                for length in range(1, min(height - a, its_height - b) + 1)
            )
            assert found.bits[n] == pytest.approx(math.log2(best), abs=1e-3)
            assert seam_odds(piece, other, found.seam(n)) == pytest.approx(best, rel=1e-3)


def test_memory_grows_with_the_lines_and_not_with_their_square():
    def peak(height):
        random = Random(1)
        signs = [f"ABZ{n}" for n in range(1, 500)]
        arrays = learnt([[random.choices(signs, k=4) for _ in range(height)] for _ in range(2)])
        tracemalloc.start()
        best_seams(*arrays, 0, np.ones(1, np.int32))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(2000) < 6 * peak(500)
