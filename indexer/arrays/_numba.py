"""All use of numba. The loops get here through `jit`."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import typeof_impl


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a compiled loop without numba's library of implementations, which only compiling needs.

    Loading that library would be a fifth of a sweep's time.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The method is private to numba. If it is gone, or finds nothing, numba goes its usual way.
        with suppress(AttributeError, OSError):
            if found := self._load_overload(signature, context):
                return found
        return super().load_overload(signature, context)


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
        loop._cache = _QuickCache(function)
    return loop


def inlined(function: Callable[..., Any]) -> Any:
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", _nrt=False, **options)(function)
