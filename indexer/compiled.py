"""How the hot loops are compiled: once, cached on disk, and free of the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

CORES = min(8, os.cpu_count() or 1)
SHARED_FROM = 4000

Ints = NDArray[np.int32]
Codes = NDArray[np.uint32]
Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Loop:
    """A function that numba gets when it is first needed, so a command that runs none never loads numba."""

    def __init__(self, function: Callable[..., Any], *, inner: bool) -> None:
        self._function, self._inner = function, inner

    @cached_property
    def jitted(self) -> Any:
        from indexer import jit

        return jit.inlined(self._function) if self._inner else jit.cached(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self.jitted(*arguments)


def compiled(function: Function) -> Function:
    """A loop that is handed all its arrays. It allocates none, so it counts no references either."""
    return cast(Function, Loop(function, inner=False))


def inner(function: Function) -> Function:
    """A part of such a loop. Python cannot call it, which halves the time that it takes to compile."""
    return cast(Function, Loop(function, inner=True))


def in_parts(work: Callable[[slice], object], ends: NDArray[Any]) -> None:
    """Run over items on all cores, if that pays. `ends` has the lines up to each item's end."""
    count = min(CORES, 1 + int(ends[-1]) // SHARED_FROM) if len(ends) else 1
    if count == 1:
        work(slice(0, len(ends)))
        return
    cuts = [0, *np.searchsorted(ends, np.arange(1, count) * (ends[-1] / count)).tolist(), len(ends)]
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(work, starmap(slice, pairwise(cuts))))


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
