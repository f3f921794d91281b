"""Where a text can be read in two ways: what gabari tells the user, and how a file asks for the other way."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Choice(StrEnum):
    """What can follow `#gabari:` on a line of its own. It holds for the whole file."""

    LINE_NUMBERS = "line numbers"
    AMOUNTS = "amounts"
    DECIMALS = "decimals"
    SEXAGESIMAL = "sexagesimal"
    ADDITIONS = "additions in parentheses"
    CORRECTIONS = "corrections in parentheses"

    @property
    def advice(self) -> str:
        return f'put the line "#gabari: {self}" at the top of the file'


class Choices(NamedTuple):
    """What holds for one file."""

    stated: frozenset[Choice] = frozenset()
    has_decimals: bool = False
    """Whether it has a number that can only be a decimal, such as `0.33333`."""


class Doubt(NamedTuple):
    """A reading that gabari chose. The first of each topic in a file is reported."""

    topic: str
    message: str
    hint: str
    is_usual: bool = False
    """Whether it is so likely to be right that a note will do."""


NO_CHOICES = Choices()
SURE_DECIMAL = re.compile(
    r"(?<![\w.,;])(?:0\.[0-9]+|0,(?:5|[0-9]{3,})|[0-9]+\.(?:[0-9]{3,}|[6-9][0-9]))(?![\w,;]|\.[0-9])"
)
"""A number that starts with a zero, or has more after its point than a sexagesimal place can hold."""

_STATED = re.compile(r'(?im)^[ \t"]*# ?gabari ?:([^\n\r"\t;,]*)')
_NO_TEXT = re.compile(r"(?m)^[ \t]*(?:[#&$@>]|//|\|\||[A-Z][a-z]+[ a-z.()]*:).*")
_BY_WORDS = {choice.value: choice for choice in Choice}


def choices_in(text: str) -> Choices:
    stated = frozenset(_BY_WORDS[words] for words, _ in _stated(text) if words in _BY_WORDS)
    return Choices(stated, bool(SURE_DECIMAL.search(text) and SURE_DECIMAL.search(_NO_TEXT.sub("", text))))


def unknown_choices(text: str) -> Iterator[tuple[int, Doubt]]:
    """The `#gabari:` lines that ask for nothing known, each with its line in the text."""
    for words, start in _stated(text):
        if words not in _BY_WORDS:
            hint = f"The choices are: {', '.join(Choice)}."
            yield (
                text.count("\n", 0, start) + 1,
                Doubt("choice", f'"{words[:40]}" is no choice of gabari\'s', hint),
            )
            return


def _stated(text: str) -> Iterator[tuple[str, int]]:
    for line in _STATED.finditer(text) if "abari" in text or "ABARI" in text else ():
        yield " ".join(line[1].lower().split()).rstrip("."), line.start()
