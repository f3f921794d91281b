"""Small helpers for the words of messages."""

import re
from collections.abc import Sequence

MOST_NAMED = 10

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def counted(count: int, thing: str, plural: str = "") -> str:
    """`1 sign`, `1,200 signs`. Give the `plural` where an s does not make it."""
    return f"{count:,} {thing if count == 1 else plural or f'{thing}s'}"


def some_of(names: Sequence[str]) -> str:
    """`K.1, K.2`, or the first few `and 12 more`."""
    listed = ", ".join(names[:MOST_NAMED])
    return f"{listed} and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else listed


def printable(text: str) -> str:
    """The text without the characters that would steer a terminal."""
    return _CONTROL.sub("\ufffd", text)


def glossed(name: str, gloss: str) -> str:
    """A name with another in brackets; or just one, if they are the same or the other is empty."""
    return f"{name} ({gloss})" if name and gloss and name != gloss else name or gloss
