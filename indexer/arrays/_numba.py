"""All use of numba. The loops get here through `jit`."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import numba
from numba.core import event
from numba.extending import typeof_impl

# numba loads scipy.linalg only to see whether it could. No loop here needs it, and it slows every command.
if (_BLAS := "scipy.linalg.cython_blas") not in sys.modules:
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        import_module("numba.np.arraymath")
    finally:
        del sys.modules[_BLAS]


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: object) -> None:
        if not self.given:
            self.given = True
            logging.getLogger("gabari").info(
                "Compiling this step for your machine. It takes some seconds, once."
            )

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Notice())


@cache
def let_loops_call(kind: type) -> None:
    """Make numba take an object of this class for its `jitted` function."""
    typeof_impl.register(kind, lambda loop, context: typeof_impl(loop.jitted, context))


def cached(function: Callable[..., Any]) -> Any:
    loop = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    # If the package's folder is read-only, numba keeps it in the user's cache; if that is too, nowhere.
    with suppress(RuntimeError):
        loop.enable_caching()
    return loop


def inlined(function: Callable[..., Any]) -> Any:
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", _nrt=False, **options)(function)
