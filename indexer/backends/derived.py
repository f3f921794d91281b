"""Derived data: what is worked out from a corpus and kept on disk until something that it depends on changes.

    PAIRS = Derived("pairs", Pairs, topics=("fragment",), before_stage="grouping", shared=True)
    pairs = PAIRS.get(backend, build)               # built anew after any change
    pairs = PAIRS.updated(backend, build, update)   # built after a large change, updated after a small one

What is quick to work out, or cannot be stored, is kept in memory by `Cache.remembered`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.packing import fingerprint_of, packed, unpacked
from indexer.arrays.ragged import Ints
from indexer.backends.base import Backend, Index
from indexer.core import parameters

Value = TypeVar("Value")


class FragmentChanges(NamedTuple):
    """How the fragments differ from those that a value was built from."""

    ids: set[str]
    """Those that were added, changed or removed."""
    new_ordinal: Ints
    """For each earlier ordinal, today's. It is -1 for a fragment that was changed or removed."""
    fresh: Ints
    """Today's ordinals of the fragments that were added or changed, ascending."""


class _Origin(NamedTuple):
    """The fragments that a value was built from."""

    version: str
    ids: list[str]
    changed: list[str]
    """Those that had changed since the last large change."""


@dataclass(frozen=True)
class Derived(Generic[Value]):
    """The declaration of one kind of derived data."""

    name: str
    shape: type[Value]
    """A named tuple of arrays, which may be nested; or a list or dict of anything that msgspec can encode."""
    topics: tuple[str, ...]
    """What it is made from: "fragment" or "chapter", then any more topics of `Cache.version`."""
    before_stage: str | None = None
    """The first stage of `Parameters` that it does not depend on. By default it depends on all."""
    shared: bool = False
    """Whether it travels in a push, so that a team works it out once."""

    def get(self, backend: Backend, build: Callable[[], Value], inputs: object = None) -> Value:
        """The value, built if need be. `inputs` is any JSON value that stands for what else it depends on."""
        versions = [backend.cache.version(topic) for topic in self.topics]

        def load() -> Value:
            return self._value(self._bundle(backend, versions, inputs, lambda: self._bundled(build(), None)))

        return backend.cache.held(f"derived {self.name}", [*versions, fingerprint_of(inputs)], load)

    def updated(
        self, backend: Backend, build: Callable[[], Value], update: Callable[[Value, FragmentChanges], Value]
    ) -> Value:
        """The value, built only when all fragments are indexed anew.

        After smaller changes, `update` gets the value as it was built, and all changes since. Its result
        stays in memory, so an update that takes long keeps its costly part as derived data of its own.
        """
        index, cache = backend.index, backend.cache
        versions = [
            index.background_version() if topic == "fragment" else cache.version(topic)
            for topic in self.topics
        ]

        def bundled() -> Any:
            origin = _Origin(cache.version("fragment"), index.fragment_ids(), sorted(index.changed_ids()))
            return self._bundled(build(), origin)

        def current() -> Value:
            bundle = self._bundle(backend, versions, None, bundled)
            origin = unpacked(bundle.origin, _Origin)
            if origin.version == cache.version("fragment"):
                return self._value(bundle)
            return update(self._value(bundle), _changes_since(origin, index))

        return cache.remembered(f"derived {self.name}", self.topics, current)

    def last(self, backend: Backend) -> Value | None:
        """The value as it was last built, however outdated, if that is still kept."""
        find = backend.index.last_shared if self.shared else backend.cache.arrays.last
        bundle = find(self.name, _bundle_shape(self.shape))
        return None if bundle is None else self._value(bundle)

    def _bundle(self, backend: Backend, versions: list[str], inputs: object, build: Callable[[], Any]) -> Any:
        key = fingerprint_of(parameters.fingerprint(self.before_stage), versions, inputs)
        shape = _bundle_shape(self.shape)
        if self.shared:
            return backend.index.shared(self.name, key, shape, build)
        # A change to the chapters builds their data while readers still need the old, and clears that away
        # once it is committed. It knows the files by the version that ends their names.
        version = versions[0]
        outdated = f"*.{version}" if self.topics[0] == "chapter" else "*"
        return backend.cache.arrays.replacing(self.name, f"{key}.{version}", shape, build, outdated)

    def _bundled(self, value: Value, origin: _Origin | None) -> Any:
        return _bundle_shape(self.shape)(
            packed(origin), value if _holds_arrays(self.shape) else packed(value)
        )

    def _value(self, bundle: Any) -> Value:
        return cast(Value, bundle.value) if _holds_arrays(self.shape) else unpacked(bundle.value, self.shape)


def _holds_arrays(shape: type) -> bool:
    return hasattr(shape, "_fields")


def _bundle_shape(shape: type) -> Any:
    return _with_origin(shape if _holds_arrays(shape) else NDArray[np.uint8])


@cache
def _with_origin(stored: Any) -> Any:
    return NamedTuple("WithOrigin", [("origin", NDArray[np.uint8]), ("value", stored)])


def _changes_since(origin: _Origin, index: Index) -> FragmentChanges:
    changed, ordinals = index.changed_ids() | set(origin.changed), index.fragment_ordinals()
    new_ordinal = [-1 if id in changed else ordinals[id] for id in origin.ids]
    fresh = sorted(ordinals[id] for id in changed if id in ordinals)
    return FragmentChanges(changed, np.array(new_ordinal, np.int32), np.array(fresh, np.int32))
