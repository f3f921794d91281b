"""Which texts have a run of one to three signs as it is written: restored, or one of `A/B`, or not."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled
from indexer.arrays.lattice import Lattice, code, flatten, held_runs, indexed
from indexer.arrays.postings import EMPTY_RUN, Postings, extended, place, postings, runs_ending
from indexer.arrays.ragged import Flags, Ints, Keys, offsets, owners
from indexer.text.documents import GAP, RESTORED, Text

LONGEST = 3

Clauses = Sequence[Collection[tuple[str, ...]]]
"""Runs of signs within a line. A text must have at least one run of every clause."""


def _written(signs: Iterable[str]) -> Lattice:
    texts = flatten(Text(signs=own) for own in signs)
    return texts._replace(weight=np.ones_like(texts.weight))


def index(texts: Iterable[Text]) -> Postings:
    """The texts that have each run."""
    return postings(*held_runs(_written(text.signs for text in texts), 1, LONGEST), reusing=True)


def uncertain_lines(text: Text) -> str:
    """The lines in which the evidence score may pass over a run that is written there."""
    if text.lattice:
        return text.signs
    if not text.states and "/" not in text.signs:
        return ""
    lines = text.signs.split("\n")
    states = text.states.split("\n") if text.states else [""] * len(lines)
    pairs = zip(lines, states, strict=True)
    return "\n".join(line for line, own in pairs if "/" in line or RESTORED in own or GAP in own.strip(GAP))


def supplement(texts: Lattice, uncertain: Sequence[str]) -> Postings:
    """What the prefilter lacks of an `index`: single signs, and the runs of each text's `uncertain_lines`."""

    def held(first: int, part: Lattice) -> tuple[Keys, Ints]:
        keys, holders = held_runs(_written(uncertain[first : first + len(part.text_line) - 1]), 1, LONGEST)
        signs = runs_ending(part.legible(), None)
        return np.concatenate([keys, signs]), np.concatenate([holders, owners(part.text_start())])

    return indexed(texts, held)


@compiled
def _keys(codes: NDArray[np.int64], keys: Keys) -> None:
    for run in range(len(keys)):
        keys[run] = EMPTY_RUN
        for sign in codes[run]:
            if sign >= 0:
                keys[run] = extended(keys[run], sign)


def keys_of(clauses: Clauses) -> tuple[Keys, Ints]:
    """Every run's key, and where each clause starts among them."""
    codes = [[*map(code, run), -1, -1][:LONGEST] for clause in clauses for run in clause]
    keys = np.empty(len(codes), np.uint64)
    _keys(np.array(codes, np.int64).reshape(-1, LONGEST), keys)
    return keys, offsets(np.array(list(map(len, clauses)), np.int32))


@compiled
def _meet(one: Postings, other: Postings, keys: Keys, start: Ints, met: Ints) -> None:
    """Count each text's clauses, up to the first that it fails."""
    for clause in range(len(start) - 1):
        for key in keys[start[clause] : start[clause + 1]]:
            for index in (one, other):
                term = place(index.terms, key)
                if term >= 0:
                    for text in index.items[index.start[term] : index.start[term + 1]]:
                        met[text] += met[text] == clause


def holding(indexes: Sequence[Postings], clauses: Clauses, count: int) -> Flags:
    """Which of `count` texts meet every clause, by one index or by two together."""
    met = np.zeros(count, np.int32)
    _meet(indexes[0], indexes[-1], *keys_of(clauses), met)
    return met == len(clauses)  # type: ignore[no-any-return]
