"""Arrays that are derived from the record: one memory-mapped file a bundle, rebuilt when stale or damaged."""

import errno
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, cast

from indexer.core.parameters import fingerprint
from indexer.store.array_files import Bundle, load, save

LAYOUT = f"15-{fingerprint(before_stage='profile')}"
"""Raise the number with any change to what a bundle holds or means, so that stored ones are built again.

The fingerprint is that of the index's numbers, which all bundles depend on. `Derived` adds the later ones.
"""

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

    def replacing(
        self, name: str, version: str, shape: type[Bundle], build: Callable[[], Bundle], outdated: str = "*"
    ) -> Bundle:
        """As `get`, but a new bundle takes the place of those whose versions match the pattern."""
        if (bundle := self.find(name, version, shape)) is not None:
            return bundle
        bundle = self.get(name, version, shape, build)
        pattern, own = f"{self.path(name, outdated).name}*", self.path(name, version).name
        self._delete(lambda file: fnmatchcase(file, pattern) and not file.startswith(own))
        return bundle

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
