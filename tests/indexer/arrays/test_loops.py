"""The compiled loops over arrays, against the plainest way to get the same results."""

import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

from indexer.arrays import jit, lattice, postings
from indexer.arrays.ragged import offsets, owners
from indexer.arrays.term_matrix import TermMatrix, top_neighbours
from indexer.index import phrases
from indexer.text.documents import Guess, Text

SEEDS = range(5)
SIGNS = [f"ABZ{n}" for n in range(1, 6)]


def compressed(dense):
    row, column = np.nonzero(dense)
    return TermMatrix(dense[row, column], column.astype(np.int32), offsets((dense > 0).sum(axis=1)))


def expanded(matrix, width):
    dense = np.zeros((len(matrix.start) - 1, width), np.float32)
    dense[owners(matrix.start), matrix.column] = matrix.value
    return dense


def sparse_weights(random, texts, terms):
    return (random.uniform(0.5, 2, (texts, terms)) * (random.random((texts, terms)) < 0.1)).astype(np.float32)


def random_texts(random):
    def line():
        return " ".join(random.choices([*SIGNS, "X"], k=random.randint(0, 6)))

    return [Text(signs="\n".join(line() for _ in range(random.randint(1, 3)))) for _ in range(30)]


def written_runs(text, size):
    lines = [line.split() for line in text.signs.split("\n")]
    every = (tuple(line[n : n + size]) for line in lines for n in range(len(line) - size + 1))
    return {run for run in every if "X" not in run}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_term_matrix_is_transposed_and_cut_as_a_dense_one_is(seed):
    dense = sparse_weights(np.random.default_rng(seed), 20, 30)
    matrix, rows = compressed(dense), np.array([7, 0, 7, 19])
    assert (expanded(matrix.transposed(30), 20) == dense.T).all()
    assert (expanded(matrix.take(rows), 30) == dense[rows]).all()
    assert (expanded(matrix.where(matrix.value > 1), 30) == dense * (dense > 1)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_top_neighbours_are_those_of_a_dense_product(seed, monkeypatch):
    monkeypatch.setattr(jit, "SHARED_FROM", 20)
    random, k = np.random.default_rng(seed), 6
    dense, damping = sparse_weights(random, 40, 25), random.uniform(0.5, 1, 40).astype(np.float32)
    own = np.arange(40, dtype=np.int32)
    own[::5] = -1
    found = top_neighbours(compressed(dense), own, compressed(dense.T), damping, k)
    for query, votes in enumerate(dense @ dense.T * damping):
        others = [text for text in np.argsort(-votes) if votes[text] > 0 and text != own[query]]
        got = {
            text: vote for text, vote in zip(found.text[query], found.vote[query], strict=True) if text >= 0
        }
        assert got == pytest.approx({text: votes[text] for text in others[:k]}, rel=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_postings_hold_what_a_dict_of_sets_holds(seed):
    random = np.random.default_rng(seed)
    known = np.append(random.integers(1, 2**64, 30, np.uint64), postings.NO_RUN)
    keys, items = random.choice(known, 80), random.integers(0, 12, 80, np.int32)
    held = {int(key): set(items[keys == key].tolist()) for key in keys if key}
    halves = (postings.postings(keys[part], items[part]) for part in (items < 6, items >= 6))
    for index in (postings.postings(keys, items), postings.joined(halves)):
        assert index.terms.keys.tolist() == sorted(held)
        assert index.frequencies(known).tolist() == [len(held.get(key, ())) for key in known.tolist()]
        totals, weights = np.zeros(12), random.random(len(known))
        index.add_to(totals, known, weights)
        start, terms = index.by_item(12)
        for item in range(12):
            own = [key for key in sorted(held) if item in held[key]]
            assert index.terms.keys[terms[start[item] : start[item + 1]]].tolist() == own
            assert totals[item] == pytest.approx(sum(weights[known.tolist().index(key)] for key in own))
    repeated = sorted(key for key, count in Counter(keys.tolist()).items() if key and count >= 3)
    assert postings.distinct(keys, at_least=3).tolist() == repeated


@pytest.mark.parametrize("seed", SEEDS)
def test_a_text_is_found_by_exactly_the_runs_that_it_has(seed):
    random = Random(seed)
    texts = random_texts(random)
    index, every = phrases.index(texts), [run for size in (1, 2, 3) for run in product(SIGNS, repeat=size)]
    written = [set().union(*(written_runs(text, size) for size in (1, 2, 3))) for text in texts]
    for clauses in [[[run]] for run in every] + [[random.sample(every, 9) for _ in "ab"] for _ in range(30)]:
        expected = [all(own.intersection(clause) for clause in clauses) for own in written]
        assert phrases.holding([index], clauses, len(texts)).tolist() == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_position_keeps_its_likeliest_legible_candidates(seed):
    random = Random(seed)
    names = ["X", *(f"ABZ{n}" for n in range(1, 15))]
    positions = [
        tuple(Guess(sign, random.random() / 3) for sign in random.sample(names, random.randint(2, 14)))
        for _ in range(20)
    ]
    flat = lattice.flatten([Text(signs=" ".join(["ABZ1"] * 20), lattice=tuple(positions))])
    for n, guesses in enumerate(positions):
        kept = sorted((g for g in guesses if g.sign != "X"), key=lambda g: -g.p)[: lattice.MOST_CANDIDATES]
        own, total = slice(*flat.choice_start[n : n + 2]), max(1, sum(g.p for g in kept))
        assert flat.choice[own].tolist() == [lattice.code(g.sign) for g in kept]
        assert flat.weight[own].tolist() == pytest.approx([g.p / total for g in kept], rel=1e-5)


def test_a_loop_is_compiled_anew_if_its_cache_names_a_type_that_is_gone(tmp_path):
    for name in "Old", "Renamed":
        (tmp_path / "loop.py").write_text(
            f"import sys; sys.path.append({str(Path(jit.__file__).parents[2])!r})\n"
            "from typing import NamedTuple\nfrom indexer.arrays.jit import compiled\n"
            f"class {name}(NamedTuple):\n    value: int\n"
            "@compiled\ndef doubled(given):\n    return 2 * given.value\n"
        )
        call = f"import loop; assert loop.doubled(loop.{name}(2)) == 4"
        subprocess.run([sys.executable, "-B", "-c", call], cwd=tmp_path, check=True)
