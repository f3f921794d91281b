"""Small helpers for the words of messages."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def counted(count: int, thing: str, plural: str = "") -> str:
    """`1 sign`, `1,200 signs`. Give the `plural` where an s does not make it."""
    return f"{count:,} {thing if count == 1 else plural or f'{thing}s'}"


def printable(text: str) -> str:
    """The text without the characters that would steer a terminal."""
    return _CONTROL.sub("\ufffd", text)
