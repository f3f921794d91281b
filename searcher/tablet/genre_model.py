"""Genres from a text's vectors: ridge regression for every step of every catalogued path.

Its scores become probabilities by how often they are right for this workspace's own catalogued fragments,
each left out in turn.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.packing import packed, unpacked
from indexer.arrays.ragged import Doubles, Floats, Ints
from indexer.arrays.term_matrix import TermMatrix
from indexer.core.parameters import TUNED
from searcher.tablet.subjects import as_term_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GenrePath = tuple[str, ...]

DEPTHS = 3
"""The first so many steps have a calibration each, and deeper ones share the last."""


class Model(NamedTuple):
    ids: NDArray[np.uint8]
    """The fragments that it was learnt from."""
    terms: TermMatrix
    subjects: Floats
    paths: NDArray[np.uint8]
    """Every catalogued path and its beginnings, in sorted order."""
    members: Floats
    """For each of those fragments and each path: the part of its genres that lies there."""
    coefficients: Floats
    left_out: Floats
    """The scores that each of the fragments gets from the others."""
    calibration: Doubles
    """For each depth: the weight of a score, that of a path's size, and the odds of an unseen path."""


def _shares(scores: Floats, sizes: Floats, calibration: Doubles) -> Doubles:
    """For each text: the chance of each of one parent's branches, and last that of any other."""
    weight, of_size, unseen = calibration
    odds = np.exp(np.clip(weight * scores, -50, 50)) * np.maximum(sizes, 1e-9) ** of_size * (sizes > 1e-3)
    odds = np.column_stack([odds, np.full(len(scores), np.exp(unseen))])
    return odds / odds.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


class Tree:
    """The paths, each with the others that branch off at the same place."""

    def __init__(self, paths: Sequence[GenrePath]) -> None:
        self.paths = list(paths)
        self.number = {path: n for n, path in enumerate(paths)}
        self.depth = np.array([min(len(path), DEPTHS) - 1 for path in paths], np.int32)
        self.children: dict[GenrePath, list[int]] = {}
        for n, path in enumerate(paths):
            self.children.setdefault(path[:-1], []).append(n)

    def steps(self, path: GenrePath) -> list[int]:
        """The numbers of a path's beginnings, up to the whole."""
        return [self.number[path[:n]] for n in range(1, len(path) + 1)]

    def chances(self, scores: Floats, sizes: Floats, calibration: Doubles) -> Doubles:
        """For each text: the chance of each path."""
        chances = np.zeros(scores.shape)
        for parent, siblings in self.children.items():
            above = chances[:, [self.number[parent]]] if parent else 1.0
            shares = _shares(scores[:, siblings], sizes[:, siblings], calibration[self.depth[siblings[0]]])
            chances[:, siblings] = above * shares[:, :-1]
        return chances


def kernel(terms: "csr_array", subjects: Floats, model_terms: "csr_array", model_subjects: Floats) -> Floats:
    """How alike each of some texts is to each that a model was learnt from."""
    tuned = TUNED.genres
    alike: Floats = (model_terms @ terms.T).toarray().T
    alike += tuned.subject * subjects @ model_subjects.T + tuned.intercept
    return alike


def teachers(genres: dict[str, list[GenrePath]]) -> list[str]:
    """The catalogued fragments to learn from. Of too many, the common genres give up most."""
    sizes, seen, priority = Counter(paths[0] for paths in genres.values()), Counter[GenrePath](), {}
    for id, paths in genres.items():
        priority[id] = seen[paths[0]] / sizes[paths[0]] ** 0.5
        seen[paths[0]] += 1
    chosen = set(sorted(genres, key=priority.__getitem__)[: TUNED.genres.most_teachers])
    return [id for id in genres if id in chosen]


def learn(genres: dict[str, list[GenrePath]], terms: "csr_array", subjects: Floats) -> Model:
    """The vectors have a row for each of the fragments."""
    beginnings = {path[:n] for paths in genres.values() for path in paths for n in range(1, len(path) + 1)}
    tree = Tree(sorted(beginnings))
    members = np.zeros((len(genres), len(tree.paths)), np.float32)
    for row, paths in enumerate(genres.values()):
        for path in paths:
            members[row, tree.steps(path)] += 1 / len(paths)
    alike = kernel(terms, subjects, terms, subjects)
    alike[np.diag_indices_from(alike)] += TUNED.genres.ridge
    inverse = np.linalg.inv(alike)
    coefficients = inverse @ members
    left_out = members - coefficients / inverse.diagonal()[:, None]
    return Model(
        packed(list(genres)),
        as_term_matrix(terms),
        subjects,
        packed(tree.paths),
        members,
        coefficients,
        left_out,
        _calibrated(tree, members, left_out),
    )


def _calibrated(tree: Tree, members: Floats, scores: Floats) -> Doubles:
    """The calibration under which the fragments' own genres are likeliest. Few fragments move it little."""
    from scipy.optimize import minimize

    tuned, sizes = TUNED.genres, members.sum(axis=0) - members
    prior, spread = np.array(tuned.calibration), np.array(tuned.calibration_spread)
    branches: list[list[tuple[list[int], Ints]]] = [[] for _ in range(DEPTHS)]
    for siblings in tree.children.values():
        rows = np.flatnonzero(members[:, siblings].any(axis=1)).astype(np.int32)
        branches[tree.depth[siblings[0]]].append((siblings, rows))

    def loss(numbers: Doubles, depth: int) -> float:
        total = float((((numbers - prior) / spread) ** 2).sum() / 2)
        for siblings, rows in branches[depth]:
            own = np.ix_(rows, np.array(siblings, np.int32))
            shares = _shares(scores[own], sizes[own], numbers)
            right = (shares[:, :-1] * (members[own] > 0)).sum(axis=1)
            total -= np.log(np.where(right > 0, right, shares[:, -1])).sum()
        return total

    return np.array([minimize(loss, prior, (depth,), method="L-BFGS-B").x for depth in range(DEPTHS)])


def tree_of(model: Model) -> Tree:
    return Tree(unpacked(model.paths, list[GenrePath]))
