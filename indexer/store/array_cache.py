"""Arrays that are derived from the record: one memory-mapped file a bundle, rebuilt when stale or damaged."""

import errno
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from indexer.arrays.packing import fingerprint_of
from indexer.core.parameters import FINGERPRINT
from indexer.store.array_files import Bundle, load, save

LAYOUT = f"11-{FINGERPRINT}"
"""Raise the number with any change to what a bundle holds or means, so that stored ones are built again."""

SHARED = "shared-"
"""It starts the names of bundles that outlive their data, to be brought up to date, and travel in a push."""

UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT)
"""The workspace is somebody else's, or a writer has cleared an outdated draft away."""


class ArrayCache:
    """A folder of bundles, each named by the version of the data that it was built from."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.in_memory = False
        """Whether new bundles stay in memory and are not written to the folder."""
        self._open: dict[str, tuple[str, Any]] = {}

    def path(self, name: str, version: str) -> Path:
        return self.folder / f"{name}.{version}.{LAYOUT}.arrays"

    def stored(self, pattern: str) -> list[tuple[str, str]]:
        """The name and version of each bundle whose name matches, in the folder or else only in memory."""
        ending = f".{LAYOUT}.arrays"
        found = [path.name.removesuffix(ending) for path in sorted(self.folder.glob(f"{pattern}.*{ending}"))]
        held = [(name, version) for name, (version, _) in list(self._open.items()) if name == pattern]
        return list(
            dict.fromkeys([*held, *((file[: file.index(".")], file.partition(".")[2]) for file in found)])
        )

    def find(self, name: str, version: str, shape: type[Bundle]) -> Bundle | None:
        """The bundle, if it is stored and whole."""
        held, bundle = self._open.get(name, ("", None))
        if held != version and (bundle := load(self.path(name, version), shape)) is not None:
            self._open[name] = version, bundle
        return cast(Bundle | None, bundle)

    def get(self, name: str, version: str, shape: type[Bundle], build: Callable[[], Bundle]) -> Bundle:
        """The bundle, built if need be. In a read-only workspace it then stays in memory."""
        if (bundle := self.find(name, version, shape)) is not None:
            return bundle
        bundle = build() if self.in_memory else self._saved(self.path(name, version), shape, build())
        self._open[name] = version, bundle
        return bundle

    def _saved(self, path: Path, shape: type[Bundle], bundle: Bundle) -> Bundle:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            save(path, bundle)
        except OSError as error:
            if error.errno not in UNWRITABLE:
                raise
            return bundle
        return load(path, shape) or bundle  # mapped, it no longer takes up memory

    def last(self, name: str, shape: type[Bundle]) -> Bundle | None:
        """The bundle in whatever version is stored."""
        return next(filter(None, (self.find(name, version, shape) for _, version in self.stored(name))), None)

    def updated(
        self, name: str, version: str, shape: type[Bundle], update: Callable[[Bundle | None], Bundle]
    ) -> Bundle:
        """The bundle, made from its last version if there is one, whose place it then takes."""
        if (bundle := self.find(name, version, shape)) is not None:
            return bundle
        bundle = self.get(name, version, shape, lambda: update(self.last(name, shape)))
        self._delete(lambda file: file.startswith(f"{name}.") and not file.startswith(f"{name}.{version}."))
        return bundle

    def latest(
        self, name: str, version: str, inputs: object, shape: type[Bundle], build: Callable[[], Bundle]
    ) -> Bundle:
        """For what depends on further `inputs`, such as decisions. A new one takes the place of the last."""
        return self.updated(name, f"{fingerprint_of(inputs)}.{version}", shape, lambda _: build())

    def keep_only(self, versions: set[str]) -> None:
        """Delete all other versions, such as those that a killed command left."""
        self._delete(
            lambda file: (
                not (file.startswith(SHARED) and f".{LAYOUT}.arrays" in file) and not _among(file, versions)
            )
        )

    def drop(self, versions: set[str]) -> None:
        self._delete(lambda file: _among(file, versions))

    def _delete(self, chosen: Callable[[str], bool]) -> None:
        # Whoever has a file mapped goes on reading it.
        for path in self.folder.glob("*.arrays*"):
            if chosen(path.name):
                with suppress(OSError):
                    path.unlink()


def _among(file: str, versions: set[str]) -> bool:
    return any(f".{version}.{LAYOUT}.arrays" in file for version in versions)
