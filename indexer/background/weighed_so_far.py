"""Fragments that are weighed when a search first needs them, and kept for the searches after it."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Ints
from indexer.background.weighted_fragments import WeightedFragments


class WeighedSoFar:
    """One set of arrays that only grows, so that what it gave out earlier stays valid."""

    def __init__(self, fragments: int) -> None:
        self._text = np.full(fragments, -1, np.int32)
        self._weighted: WeightedFragments | None = None
        self._room: dict[str, NDArray[Any]] = {}
        self._lock = Lock()

    def get(
        self, ordinals: Ints, weigh: Callable[[Ints], WeightedFragments]
    ) -> tuple[WeightedFragments, Ints]:
        """Arrays that hold these fragments, and which of their texts each one is."""
        with self._lock:
            missing, known = np.unique(ordinals[self._text[ordinals] < 0]), self._weighted
            if known is None or len(missing):
                new, first = weigh(missing), 0 if known is None else len(known.text_segment) - 1
                known = self._weighted = new if known is None else self._joined(known, new)
                self._text[missing] = np.arange(first, first + len(missing))
            return known, self._text[ordinals]

    def _joined(self, head: WeightedFragments, tail: WeightedFragments) -> WeightedFragments:
        positions, lines = len(head.texts.sign), len(head.texts.turns)
        segment = tail.segment + np.array([positions, positions, lines], np.int32)
        return WeightedFragments(
            Lattice(*map(self._appended, Lattice._fields, head.texts, tail.texts.after(head.texts))),
            self._appended("odds", head.odds, tail.odds),
            self._appended("rest", head.rest, tail.rest),
            self._appended("least_bits", head.least_bits, tail.least_bits),
            self._appended("as_copied", head.as_copied, tail.as_copied),
            self._appended("segment", head.segment, segment),
            self._appended("text_segment", head.text_segment, tail.text_segment[1:] + head.text_segment[-1]),
        )

    def _appended(self, name: str, head: NDArray[Any], tail: NDArray[Any]) -> NDArray[Any]:
        """Both end to end, in an array with room to spare, so that most calls copy only the tail."""
        room, size = self._room.get(name), len(head) + len(tail)
        if room is None or len(room) < size:
            room = self._room[name] = np.empty((2 * size, *head.shape[1:]), head.dtype)
            room[: len(head)] = head
        room[len(head) : size] = tail
        return room[:size]
