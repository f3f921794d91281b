"""How the library tells of long work without printing."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a task's name, the steps done, and the steps in all where they are known."""


def silent(task: str, done: int, total: int | None) -> None:
    """The default: tell nobody."""
