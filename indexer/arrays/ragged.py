"""Array types, and groups of unequal size held end to end in one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Codes = NDArray[np.uint32]
Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]


def offsets(sizes: NDArray[Any]) -> Ints:
    """Where each of consecutive groups starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners(starts: Ints) -> Ints:
    """The group of each member."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def spans(first: NDArray[Any], sizes: NDArray[Any]) -> Ints:
    """The ranges `first[i] : first[i] + sizes[i]`, one after the other."""
    starts = offsets(sizes)
    every = np.arange(starts[-1], dtype=np.int32)
    every += np.repeat(first - starts[:-1], sizes)
    return every


def members(starts: Ints, groups: NDArray[Any]) -> tuple[Ints, Ints]:
    """Each member of the given groups, and the place of its group among them."""
    sizes = starts[groups + 1] - starts[groups]
    return spans(starts[groups], sizes), np.repeat(np.arange(len(groups), dtype=np.int32), sizes)


def transposed(starts: Ints, values: NDArray[Any], count: int) -> tuple[Ints, Ints, NDArray[np.intp]]:
    """The members grouped by their values, which are below `count`, and else left in their order.

    Gives where each value's members start, and for each member its old group and its old place.
    """
    order = np.argsort(values, kind="stable")
    return offsets(np.bincount(values, minlength=count)), owners(starts)[order], order
