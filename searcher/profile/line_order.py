"""The order of a text's lines, from its edition and from the order in which its witnesses have them."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def line_order(edition: Sequence[Key], witnesses: Sequence[Sequence[Sequence[Key]]]) -> list[Key]:
    """A witness is its sides or columns, each a run of lines.

    The witness that shares most lines with those before it comes next, so that the text grows at its edges.
    """
    order = list(dict.fromkeys(edition))
    placed = set(order)
    waiting = {n: set(chain(*sides)) for n, sides in enumerate(witnesses)}
    while waiting:
        best = max(waiting, key=lambda n: (len(waiting[n] & placed), len(waiting[n])))
        if not waiting[best] <= placed:
            order = _with(order, placed, witnesses[best])
        placed |= waiting.pop(best)
    return order


def _with(order: list[Key], placed: set[Key], sides: Sequence[Sequence[Key]]) -> list[Key]:
    """A new line follows the one above it or, at the top of a side, precedes the one below."""
    before: dict[Key | None, list[Key]] = {}
    after: dict[Key, list[Key]] = {}
    run = before.setdefault(next((key for key in chain(*sides) if key in placed), None), [])
    for side in sides:
        if (below := next((key for key in side if key in placed), None)) is not None:
            run = before.setdefault(below, [])
        for key in side:
            if key in placed:
                run = after.setdefault(key, [])
            else:
                run.append(key)
    merged = [new for key in order for new in (*before.get(key, ()), key, *after.get(key, ()))]
    return list(dict.fromkeys(merged + before.get(None, [])))
