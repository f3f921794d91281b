"""What has been worked out from a corpus, kept for as long as the data that it came from is unchanged."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

from indexer.store.array_cache import ArrayCache

Value = TypeVar("Value")


class Cache:
    """Arrays on disk and Python values in memory.

    `version` gives a token that changes with a topic: "fragment", "chapter", a key of the state or a log.
    """

    def __init__(self, folder: Path, version: Callable[[str], str]) -> None:
        self.arrays, self.version = ArrayCache(folder), version
        self._memory: dict[str, tuple[list[str], Any]] = {}

    def remembered(self, name: str, topics: Iterable[str], make: Callable[[], Value]) -> Value:
        """What `make` gives, made again only when one of the topics has changed."""
        return self.held(name, [self.version(topic) for topic in topics], make)

    def held(self, name: str, versions: list[str], make: Callable[[], Value]) -> Value:
        """What `make` gives, made again only when the versions differ from last time's."""
        held = self._memory.get(name)
        if held is None or held[0] != versions:
            held = self._memory[name] = versions, make()
        return cast(Value, held[1])
