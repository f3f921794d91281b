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


class Loop:
    """A function that numba gets when it is first needed, so a command that runs none never loads numba."""

    def __init__(self, function: Callable[..., Any], *, inner: bool) -> None:
        self.function, self._inner = function, inner

    @cached_property
    def jitted(self) -> Any:
        from indexer.arrays import _numba

        _numba.let_loops_call(Loop)
        return _numba.inlined(self.function) if self._inner else _numba.cached(self.function)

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
