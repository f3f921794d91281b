"""Arrays that are derived from the record: one memory-mapped file a bundle, rebuilt when stale or damaged."""

import json
import math
import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.packing import fingerprint_of
from indexer.core.files import replacing

LAYOUT = 6
"""Raise it with any change to what a bundle holds or means, so that stored ones are built again."""

ALIGNMENT = 64
MAPPED_FROM = 1 << 22
"""Bytes. A mapping keeps its file open, and there can be small bundles for hundreds of chapters."""

Bundle = TypeVar("Bundle", bound=tuple[Any, ...])
"""A named tuple of arrays and of further bundles."""


def _arrays(bundle: tuple[Any, ...]) -> Iterator[NDArray[Any]]:
    for part in bundle:
        yield from _arrays(part) if isinstance(part, tuple) else [part]


def _assembled(shape: type[Bundle], arrays: Iterator[NDArray[Any]]) -> Bundle:
    parts = shape.__annotations__.values()
    return shape(*(_assembled(part, arrays) if hasattr(part, "_fields") else next(arrays) for part in parts))


def save(path: Path, bundle: tuple[Any, ...]) -> None:
    arrays = list(_arrays(bundle))
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(json.dumps([(array.dtype.str, array.shape) for array in arrays]).encode() + b"\n")
        for array in arrays:
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(np.ascontiguousarray(array).data)
        file.flush()
        os.fsync(file.fileno())


def load(path: Path, shape: type[Bundle]) -> Bundle | None:
    """The bundle, or None if its file is missing or cut short."""
    try:
        with path.open("rb") as file:
            header, position = json.loads(file.readline()), file.tell()
            # A private mapping: read-only arrays would make numba compile every loop a second time.
            memory: Any = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            memory = memory if len(memory) >= MAPPED_FROM else np.array(memory)
        arrays = []
        for dtype, size in header:
            position += -position % ALIGNMENT
            arrays.append(np.frombuffer(memory, dtype, math.prod(size), position).reshape(size))
            position += arrays[-1].nbytes
    except (OSError, ValueError):
        return None
    return _assembled(shape, iter(arrays))


class ArrayCache:
    """A folder of bundles, each named by the version of the data that it was built from."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, tuple[Path, Any]] = {}

    def path(self, name: str, version: str) -> Path:
        return self.folder / f"{name}.{version}.{LAYOUT}.arrays"

    def get(self, name: str, version: str, shape: type[Bundle], build: Callable[[], Bundle]) -> Bundle:
        path = self.path(name, version)
        if name not in self._open or self._open[name][0] != path:
            bundle = load(path, shape)
            if bundle is None:
                bundle = build()
                self.folder.mkdir(parents=True, exist_ok=True)
                # A writer may have swept an outdated draft away, or the workspace may be somebody else's.
                with suppress(FileNotFoundError, PermissionError):
                    save(path, bundle)
                bundle = load(path, shape) or bundle  # mapped, it no longer takes up memory
            self._open[name] = path, bundle
        return cast(Bundle, self._open[name][1])

    def latest(
        self, name: str, version: str, inputs: object, shape: type[Bundle], build: Callable[[], Bundle]
    ) -> Bundle:
        """For what depends on further `inputs`, such as decisions. A new one takes the place of the last."""

        def replace() -> Bundle:
            self._delete(lambda file: file.startswith(f"{name}."))
            return build()

        return self.get(name, f"{fingerprint_of(inputs)}.{version}", shape, replace)

    def keep_only(self, versions: set[str]) -> None:
        """Delete all other versions, such as those that a killed command left."""
        self._delete(lambda name: not any(f".{version}.{LAYOUT}.arrays" in name for version in versions))

    def drop(self, versions: set[str]) -> None:
        self._delete(lambda name: any(name.endswith(f".{version}.{LAYOUT}.arrays") for version in versions))

    def _delete(self, chosen: Callable[[str], bool]) -> None:
        # Whoever has a file mapped goes on reading it.
        for path in self.folder.glob("*.arrays*"):
            if chosen(path.name):
                with suppress(OSError):
                    path.unlink()
