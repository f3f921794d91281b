"""Where on a tablet a line stands, from ATF's `@` lines."""

import re
from dataclasses import dataclass

SIDES = {
    "obverse": "o",
    "reverse": "r",
    "top": "t.e.",
    "bottom": "b.e.",
    "left": "l.e.",
    "right": "r.e.",
    "edge": "e.",
}
SYNONYMS = {"obv": "obverse", "rev": "reverse", "upper": "top", "lower": "bottom", "col": "column"}
NAMED_SIDES = ("surface", "face", "seal")
OBJECTS = ("tablet", "envelope", "prism", "bulla", "object", "fragment")
DIVISIONS = ("m", "div", "end", "body", "catchline", "h1", "h2", "h3")

_HEADING = re.compile(r"@ ?([a-z0-9]*)([?!*]*)(.*)")
_COLUMN = re.compile(r"([1-9][0-9]?)(?![0-9])(.*)")
_TYPED_SIDE = re.compile(
    r"(?i:(obv(?:erse)?|rev(?:erse)?|(?:upper|lower|top|bottom|left|right) edge))\.?:?"
    r"(?: (?:col\.? )?([ivx]+'*))?"
)
_TYPED_COLUMN = re.compile(r"(?i)col(?:\.|umn)? (?:[ivx]+|[0-9]+)'*:?")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")


@dataclass(slots=True)
class Place:
    object: str = ""
    side: str = ""
    column: str = ""
    in_colophon: bool = False

    def __str__(self) -> str:
        return " ".join(filter(None, (self.object, self.side, self.column)))

    def move(self, heading: str) -> None:
        """Follow an `@` line. One that names no place changes nothing."""
        match = _HEADING.match(heading.lower())
        assert match
        word, flags, rest = SYNONYMS.get(match[1], match[1]), match[2], match[3].strip(" .:")[:40]
        if word == "column":
            number = _COLUMN.match(rest)
            self.column = _roman(int(number[1])) + number[2] if number else rest
        elif word in SIDES or word in NAMED_SIDES:
            self.side = SIDES[word] + flags if word in SIDES else f"{word} {rest}".strip() if rest else ""
            self.column = ""
            self.in_colophon &= word not in ("obverse", "reverse")
        elif word in OBJECTS:
            self.object = f"{word} {rest}".strip() if word in ("envelope", "fragment") else ""
            self.side, self.column, self.in_colophon = "", "", False
        elif word == "colophon" or word in DIVISIONS:
            self.in_colophon = word != "end" and "colophon" in word + rest


def headings(text: str) -> list[str]:
    """The `@` lines that a line such as `Rev. ii` or `lower edge` stands for; none for any other."""
    if side := _TYPED_SIDE.fullmatch(text):
        return [f"@{side[1]}", f"@column {side[2] or ''}"]
    return [f"@{text}"] if _TYPED_COLUMN.fullmatch(text) else []


def _roman(number: int) -> str:
    return _TENS[number // 10] + _UNITS[number % 10]
