"""All use of numba. The loops get here through `jit`."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import typeof_impl

SECONDS_BETWEEN_NOTES = 3


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a compiled loop without numba's library of implementations, which only compiling needs.

    Loading that library would be a fifth of a sweep's time.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The method is private to numba. If it is gone, or finds nothing, numba goes its usual way.
        with suppress(AttributeError, OSError):
            if found := self._load_overload(signature, context):
                return found
        try:
            return super().load_overload(signature, context)
        except (AttributeError, ImportError):  # an earlier version cached it, for a type that is gone
            self.flush()
            return None


def _parts(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    """A loop, and all those that it calls."""
    names, scope = function.__code__.co_names, function.__globals__
    modules = [scope[name] for name in names if isinstance(scope.get(name), ModuleType)]
    used: list[Any] = [own.get(name) for own in (scope, *map(vars, modules)) for name in names]
    return {function}.union(*(_parts(one.function) for one in used if hasattr(type(one), "jitted")))


class _Notice(event.Listener):  # type: ignore[misc]
    """Says that loops are being compiled, and every few seconds how far the one in hand has come."""

    def __init__(self) -> None:
        self._begun: set[Callable[..., Any]] = set()
        self._done: set[Callable[..., Any]] = set()
        self._last_said = time.monotonic()

    def on_start(self, started: event.Event) -> None:
        if not self._begun:
            self._say("Compiling this step for your machine. It takes some seconds, once.")
        function = started.data["dispatcher"].py_func
        if not function.__module__.startswith("numba."):
            self._begun |= _parts(function)

    def on_end(self, ended: event.Event) -> None:
        self._done |= self._begun & {ended.data["dispatcher"].py_func}
        if time.monotonic() - self._last_said > SECONDS_BETWEEN_NOTES and len(self._begun - self._done) > 2:
            self._say(f"Compiled {len(self._done)} of {len(self._begun)} parts.")

    def _say(self, note: str) -> None:
        self._last_said = time.monotonic()
        logging.getLogger("gabari").info(note)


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
