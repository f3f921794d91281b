"""What a score that gabari wrote says about itself, in `#written:` lines at its end.

They record each line's text and place as written. So reading the score back can tell what its editor changed.
"""

import json
import re
import zlib
from collections import Counter
from typing import NamedTuple

import msgspec
from msgspec import Struct

from indexer.core.errors import InputError
from indexer.formats.atf.labels import SHORT_SIDES, as_word
from indexer.formats.atf.typography import plain
from indexer.text.documents import Text

PREFIX = "#written:"
COLOPHON = "colophon"
"""In place of the number of the score's line."""
UNPLACED = "@div unplaced"
"""The heading of lines that stand under no line of the score."""

_CHANGED_BY_READING = re.compile(r"(?<=[ .\[])[ .]|[<`]")
_LONGEST_KEY = 54


class WrittenLine(NamedTuple):
    key: str
    digest: str
    number: str
    """Of the score's line under which it stood."""


class WrittenWitness(Struct, tag="witness", omit_defaults=True):
    written_as: str
    siglum: str
    museum_number: str = ""
    joins: tuple[str, ...] = ()
    other_numbers: tuple[str, ...] = ()
    is_bare: bool = False
    """Whether it is a sign string, which does not mark its breaks."""
    lines: tuple[WrittenLine, ...] = ()
    """In the tablet's order."""


class WrittenChapter(Struct, tag="chapter"):
    id: str
    name: str
    numbers: tuple[str, ...]


Written = WrittenChapter | WrittenWitness


def comment(written: Written) -> str:
    """The line for the file, with nothing in it that the reader would tidy."""
    text = json.dumps(msgspec.to_builtins(written), separators=(",", ":"))
    return f"{PREFIX} " + _CHANGED_BY_READING.sub(lambda odd: f"\\u{ord(odd[0]):04x}", text)


def from_comment(text: str) -> Written:
    try:
        written: Written = msgspec.json.decode(text.removeprefix(PREFIX), type=Written)
    except (msgspec.DecodeError, RecursionError):
        raise InputError(
            f"a line that starts with {PREFIX} has been changed",
            "Undo that change. Without any such lines, the score replaces the whole chapter.",
        ) from None
    return written


def header(id: str, name: str) -> str:
    head = f"&{one_line(id).replace('=', '-')}"
    return f"{head} = {one_line(name)}" if name else head


def one_line(text: str) -> str:
    return " ".join(plain(text).split())


def digest(text: str) -> str:
    return f"{zlib.crc32(one_line(text).encode()):08x}"


def score_number(number: str) -> str:
    """A line's number as ATF takes it: one word, with a digit unless it is one letter."""
    word = as_word(plain(number)).lstrip("#@$&<>|/=§")[:39]
    return word if re.search(r"[0-9]|^[A-Za-z]'*$", word) else f"{word}0"


def line_key(place: str, label: str) -> str:
    """A witness's line as a score names it: `o_ii_3'`."""
    parts = [SHORT_SIDES.get(part, part) for part in plain(place).split()]
    return "_".join(map(as_word, [*parts, plain(label)]))[-_LONGEST_KEY:].lstrip("_")


def distinct(keys: list[str]) -> list[str]:
    """The keys, with `~2` after the second of two lines that have the same one."""
    seen: Counter[str] = Counter()
    found, taken = [], set(keys)
    for key in keys:
        seen[key] += 1
        while seen[key] > 1 and f"{key}~{seen[key]}" in taken:
            seen[key] += 1
        found.append(key if seen[key] == 1 else f"{key}~{seen[key]}")
    return found


def line_keys(text: Text) -> list[str]:
    count = text.signs.count("\n") + 1
    pairs = zip(text.places or [""] * count, text.labels or [""] * count, strict=True)
    return distinct([line_key(place, label.strip() or str(n)) for n, (place, label) in enumerate(pairs, 1)])
