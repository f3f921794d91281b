"""What the editors of a text cite as its parallels: other fragments, chapters of eBL, and compositions."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from indexer.text.documents import Fragment, Text
from indexer.text.museum_numbers import museum_number, names_a_collection, pieces

_LOOSE = re.compile(r"\bcf\.\s*", re.IGNORECASE)
_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)")
_FRAGMENT = re.compile(r"F (?:// )?(?:&d )?(?P<number>[^\s+]+)\S*(?: &d)? ?(?P<lines>.*)")
_CHAPTER = re.compile(
    r"(?P<genre>L|D|Lex|Mag|Med|Šui|Sum) (?P<category>[IVX]+|[0-9]{1,3})\.(?P<index>[0-9]{1,3})\b"
    r'(?: (?P<stage>\w+)(?: "[^"]*")?? "(?P<name>[^"]*)"(?! "))? ?(?P<lines>.*)'
)
_NUMBERED = re.compile(r"(?P<number>(?:[^\W\d][\w-]*[. ])?[0-9](?:[\w.,-]*\w)?)\.?\+*(?: (?P<lines>.*))?")
_LINE = r"(?:[a-zA-Z]\+)?[0-9]+[a-z]?['′]*"
_COMPOSITION = re.compile(
    rf"(?P<name>.+?):? (?P<lines>(?:(?:o|r|obv|rev)\.? )?(?:[ivx]+'* )?(?:§\S* ?)?"
    rf"{_LINE}(?:(?:[-–]|, ?| and ){_LINE})*)"
)
_PART = re.compile(r"(?P<work>.+?),? (?:[0-9]+|[IVXL]+)(?:[-–](?:[0-9]+|[IVXL]+))?")
_IN_NOTES = re.compile(r"(cf\. ?)?// ?((?:[^/;()\n]|/(?!/))*)")
_ROMAN = {"I": 1, "V": 5, "X": 10}
_LONGEST = 500
"""Characters of a citation that are looked at."""


class Citation(NamedTuple):
    line: int | None
    """The citing line, counted from 0. None if it is the whole text that cites."""
    kind: Literal["fragment", "chapter", "composition"]
    name: str
    """A museum number; a chapter's id, or its beginning (`L/3/7`); a composition as typed (`Urra 14`)."""
    lines: str = ""
    """The place there, as typed: `r ii 3'`, `107`."""
    is_loose: bool = False
    """Whether the editors wrote `cf.`"""

    @property
    def work(self) -> str:
        """A composition without the number of its tablet: `Urra` for `Urra 14`."""
        part = _PART.fullmatch(self.name) if self.kind == "composition" else None
        return part["work"] if part else self.name


def citations(text: Text) -> list[Citation]:
    """What the text's `//` lines cite, and the fragments that its notes name after `//`."""
    found = [
        citation._replace(line=parallel.line)
        for parallel in text.parallels
        for citation in _cited(parallel.text[:_LONGEST])
    ]
    if isinstance(text, Fragment):
        found += _in_notes(text.notes)
    return found


def _cited(typed: str) -> Iterator[Citation]:
    is_loose = bool(_LOOSE.search(typed))
    typed = " ".join(_LOOSE.sub("", typed).split())
    for one in _BRACKETED.findall(typed) if typed.startswith("(") else [typed]:
        for citation in _named(one.strip()):
            yield citation._replace(is_loose=is_loose)


def _named(typed: str) -> list[Citation]:
    if fragment := _FRAGMENT.fullmatch(typed):
        return [Citation(None, "fragment", museum_number(fragment["number"]), fragment["lines"])]
    if chapter := _CHAPTER.fullmatch(typed):
        parts = chapter["genre"], _arabic(chapter["category"]), *chapter.group("index", "stage", "name")
        return [Citation(None, "chapter", "/".join(filter(None, parts)), chapter["lines"])]
    if fragments := _fragments(typed):
        return fragments
    if composition := _COMPOSITION.fullmatch(typed):
        return [Citation(None, "composition", composition["name"].strip('"'), composition["lines"])]
    return [Citation(None, "composition", typed.strip('"'))] if typed else []


def _fragments(typed: str) -> list[Citation]:
    """The museum numbers that begin the items of a list: `K.1 rev 3'-5', BM.2 1'`."""
    found = []
    for item in re.split(r", | and ", typed):
        numbered = _NUMBERED.fullmatch(item.strip(" ."))
        numbers = pieces(numbered["number"]) if numbered else []
        if numbered and numbers and names_a_collection(numbers[0]):
            found.append(Citation(None, "fragment", numbers[0], numbered["lines"] or ""))
    return found


def _in_notes(notes: str) -> Iterator[Citation]:
    for loose, typed in _IN_NOTES.findall(notes):
        for citation in _fragments(re.sub(r"\+\S*", "", typed[:_LONGEST]).removeprefix("F ")):
            yield citation._replace(lines="", is_loose=bool(loose))


def _arabic(number: str) -> str:
    if number.isdigit():
        return number
    values = [_ROMAN[letter] for letter in number]
    following = [*values[1:], 0]
    return str(
        sum(-value if value < after else value for value, after in zip(values, following, strict=True))
    )
