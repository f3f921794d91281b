"""A tablet as eBL's ATF, with its parallels as `//` lines, ready to paste there."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from indexer.formats.atf.document import MACHINE_READ
from indexer.formats.atf.places import roman
from indexer.text.citations import citations
from indexer.text.documents import Parallel
from searcher.edition.fragment_atf import as_atf
from searcher.tablet.proposals import ParallelLine, Transliteration

PROPOSED_READINGS = "#note: The readings of bare signs were proposed by gabari. Nobody has checked them."
PROPOSED_PARALLELS = "#note: Parallels were proposed by gabari. Nobody has checked them."

_DAMAGED = re.compile("⸢([^⸣]*)⸣")
_SIGN = re.compile(r"(?P<sign>\|[^|]+\||[\wʾ@]+|(?<!\S):[.:]?)(?P<rest>[?!*]*(?:\([^)]*\))?)")
_MUSEUM_NUMBER = re.compile(r"[^\s.]+(?:\.[^\s.]+){1,2}")
_CHAPTER = re.compile(r"(\w+)/([0-9]{1,2})/([0-9]+)/(\w+)/([^\"]+)")
_LINE = re.compile(r"(?:(?:o|r|[tblr]\.e\.|e\.)[?!*']* )?(?:[ivxlc]+[?!*']* )?(?:[A-Za-z]\+)?[0-9][\w'′-]*")


def proposed_atf(text: Transliteration, parallels: Iterable[ParallelLine] = ()) -> str:
    """A tablet as eBL's ATF, with these parallels as `//` lines. Notes in it say what is only proposed.

    The editors' own `//` lines stay, and a text that they cite for a line is not cited there again.
    """
    fragment, added = text.fragment, []
    known = {(one.line, one.name) for one in citations(fragment)}
    for row in parallels:
        if (row.line_index - 1, row.match) not in known:
            known.add((row.line_index - 1, row.match))
            added.append(Parallel(row.line_index - 1, _cited(row) if row.close else f"cf. {_cited(row)}"))
    written = as_atf(replace(fragment, parallels=(*fragment.parallels, *added)), text.signs)
    rows = [row if row.startswith("//") else _with_damage_flags(row) for row in written.splitlines()]
    notes = [PROPOSED_READINGS] if text.proposed else []
    if added:
        notes.append(PROPOSED_PARALLELS)
    # eBL takes a note only below a line of text.
    first = next((n for n, row in enumerate(rows, 1) if not row.startswith("@")), len(rows))
    head = [MACHINE_READ] if fragment.machine_read else []
    return "\n".join([*head, *rows[:first], *notes, *rows[first:]]) + "\n"


def _with_damage_flags(row: str) -> str:
    """eBL writes `⸢a-na⸣` as `a#-na#`."""
    return _DAMAGED.sub(lambda damaged: _SIGN.sub(r"\g<sign>#\g<rest>", damaged[1]), row)


def _cited(row: ParallelLine) -> str:
    if not row.siglum and _MUSEUM_NUMBER.fullmatch(row.match) and _LINE.fullmatch(row.match_line):
        return f"F {row.match} {row.match_line}"
    if row.chapter_line and (chapter := _CHAPTER.fullmatch(row.match)):
        genre, category, index, stage, name = chapter.groups()
        return f'{genre} {roman(int(category)).upper() or 0}.{index} {stage} "{name}" {row.chapter_line}'
    # eBL takes anything else as the name of a composition, and a line's number.
    return f"({' '.join(re.sub('[()]', ' ', str(row.place)).split())})"
