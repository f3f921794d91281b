"""Where on a tablet a line stands, from ATF's `@` lines and from the headings of books."""

import difflib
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
_NO_PLACES = "composite score include referto translation label note date signature signatures summary"
_NO_PLACES += " witnesses sealings docket variant variants version law linecount"
_WORDS = (*SIDES, "column", "colophon", *SYNONYMS, *NAMED_SIDES, *OBJECTS, *DIVISIONS, *_NO_PLACES.split())

_IN_BOOKS = {
    "bottom": "b.e, lo.e, lower edge, bottom edge, u.rd, unt.rd, unterer rand",
    "top": "t.e, u.e, up.e, upper edge, top edge, o.rd, ob.rd, oberer rand",
    "left": "l.e, le.e, left edge, l.rd, lk.rd, linker rand, s.",
    "right": "r.e, ri.e, right edge, r.rd, re.rd, rechter rand",
    "edge": "edge, rand, rd, tranche, tr., e.",
    "obverse": "obverse, obv, vorderseite, vs, face, recto, o",
    "reverse": "reverse, revers, rev, rückseite, rs, verso, r",
}
"""In English, German and French. A full stop that is listed tells the name from a sign."""
_SIDE_OF = {re.sub("[. ]", "", name): side for side, names in _IN_BOOKS.items() for name in names.split(", ")}
_SIDE = "|".join(name.replace(".", r"\. ?") for name in ", ".join(_IN_BOOKS.values()).split(", "))
_ROMAN = r"(?:[ivx]{1,5}|[IVX]{1,5})"
_COL = r"(?ai:(?:column|col|kol|sp)\.? ?)"
PLACE = (
    rf"(?:(?P<side>(?ai:{_SIDE}))\.?(?P<flags>[?!*']*)(?:,? |(?<=[. ])|(?![^\W\d])))?"
    rf"(?:(?P<column>{_COL}?{_ROMAN}[?!*']*|{_COL}[0-9]{{1,2}}'*)(?:[.,:]? |[.:]|$))?"
)
"""A pattern for `o ii`, `Rs. III`, `r.` or nothing, as they stand before a line's number."""

_HEADING = re.compile(r"@ ?([^\W_]*)([?!*]*)(.*)")
_COLUMN = re.compile(r"0*([1-9][0-9]?)(?![0-9])(.*)")
_TYPED = re.compile(PLACE)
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
            self.column = roman(int(number[1])) + number[2] if number else rest
        elif word in SIDES or word in NAMED_SIDES:
            self.side = SIDES[word] + flags if word in SIDES else f"{word} {rest}".strip() if rest else ""
            self.column = ""
            self.in_colophon &= word not in ("obverse", "reverse")
        elif word in OBJECTS:
            self.object = f"{word} {rest}".strip() if word in ("envelope", "fragment") else ""
            self.side, self.column, self.in_colophon = "", "", False
        elif word == "colophon" or word in DIVISIONS:
            self.in_colophon = word != "end" and "colophon" in word + rest


def corrected(heading: str) -> str | None:
    """An `@` line itself if ATF knows it, else the one that it may be a slip for, or None."""
    match = _HEADING.match(heading.lower())
    assert match
    if match[1] in _WORDS or not match[1]:
        return heading
    if re.fullmatch("s[0-9]{6}", match[1]):  # CDLI's number for a seal
        return f"@seal {match[1].upper()}"
    word = match[1].rstrip("0123456789")[:40]
    near = _SIDE_OF.get(word) or next(iter(difflib.get_close_matches(word, _WORDS, 1, 0.7)), None)
    return near and f"@{near}{match[2]} {match[1][len(word) :]}{match[3].strip()}".strip()


def headings_of(place: re.Match[str]) -> list[str]:
    """The `@` lines for a match of PLACE."""
    side = place["side"] and f"@{_SIDE_OF[re.sub('[. ]', '', place['side']).lower()]}{place['flags']}"
    column = place["column"] and f"@column {re.sub(_COL, '', place['column'])}"
    return list(filter(None, (side, column)))


def headings(text: str) -> list[str]:
    """The `@` lines that a line such as `Rev. ii` or `lower edge` stands for; none for any other."""
    typed = _TYPED.fullmatch(text.strip("():")) if len(text) < 40 else None
    if not typed or re.fullmatch(r"o|[xX]+|[iI]|ii", text.strip("():?!*'")):  # these are signs
        return []
    return headings_of(typed)


def named(place: re.Match[str]) -> str:
    """A match of PLACE as it is stored: `r iii` for `Rs. III`."""
    found = Place()
    for heading in headings_of(place):
        found.move(heading)
    return str(found)


def roman(number: int) -> str:
    return _TENS[number // 10] + _UNITS[number % 10]
