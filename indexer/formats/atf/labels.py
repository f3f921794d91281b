"""How a text line begins: with ATF's label, a looser line number, or a witness's siglum in a score."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from indexer.formats.atf.places import PLACE


class TypedLine(NamedTuple):
    """A line of a document, with what stood before its text taken off."""

    line: int
    """In the file."""
    text: str
    label: str | None = None
    """None for a line that is no text line, or not known to be one yet."""
    siglum: str = ""
    place: str = ""
    """That of a witness's line, if it gives one."""
    number: str = ""
    """That of the chapter's line, if it is given as `§12`."""


SHORT_SIDES = {"obv": "o", "rev": "r"}
EVERY = 5
"""Books print every fifth number."""
CONTROL = ("#", "@", "$", "&", ">>", "<< ", "||", "//", "==", "={", "=:", "=.")
"""What ATF's other lines begin with."""

_LABEL = r"(?P<label>(?=[^ ]{0,40}?[0-9])[^ \[\]{}]{1,40}|[A-Za-z]'*)\.(?: |$)(?P<text>.*)"
LABELLED = re.compile(_LABEL)
"""`3'. a-na`"""
PLACED = re.compile(PLACE + _LABEL)
"""The same, perhaps after a side and a column."""
NUMBERED = re.compile(
    rf"\(?(?![xX]+[ ?!*']){PLACE}(?ai:lines? |ll?\. ?|z\. ?)?"
    r"(?P<label>(?P<first>[0-9]{1,9})(?P<primes>'*)(?:\.?[a-z]'*(?=[ .):]))?"
    r"(?:-(?P<last>[0-9]{1,9})'*[a-z]?)?)"
    r"(?:(?P<mark>[):]\.?|\.\)?(?!\.))(?P<space> |$)?| |$)(?P<text>.*)"
)
"""`3 a-na`, `(3) a-na`, `Vs. 1-2 a-na`, `r.3' a-na`: as books and web pages have it."""
WITNESS = re.compile(r"(?P<siglum>[^\s_:\[]{1,40})(?P<where>(?:_[^\s:]{1,60})?):(?: |$)(?P<text>.*)")
"""`A_obv_i_2': a-na`, and `A: a-na`."""
SIGLUM = re.compile(r"(?P<siglum>[A-ZŠṢṬḪa-z][\w.+'*]{0,39}) (?P<rest>.*)")


def as_word(text: str) -> str:
    """The text as it can stand in a siglum or a label."""
    return re.sub(r"[\s_:\[\]{}]+", "-", text.strip())


def is_surely_numbered(line: re.Match[str]) -> bool:
    """Whether the number of a NUMBERED line cannot be a sign."""
    return bool(line["side"] or line["primes"] or line["space"] is not None)


def ebl_witness(text: str) -> tuple[str, re.Match[str]] | None:
    """The siglum and the PLACED rest of a line in one of eBL's chapters: `NinNA1 o i 3'. a-na`."""
    head = SIGLUM.match(text) if text[0].isupper() and not PLACED.match(text) else None
    rest = head and not NUMBERED.match(text) and PLACED.match(head["rest"])
    return (head["siglum"], rest) if head and rest and not rest["label"].isalpha() else None


def are_sparse(texts: Iterable[str]) -> bool:
    """Whether only every few lines have a label: every fifth, or at steps that the lines between fill."""
    lines = (text.strip() for text in texts)
    heads = (PLACED.match(line) for line in lines if line and not line.startswith(CONTROL))
    numbers = {row: value(head) for row, head in enumerate(heads) if head}
    after_the_first = set(numbers.values()) - {1}
    if after_the_first and not any(number % EVERY for number in after_the_first):
        return True
    steps = [(row - above, numbers[row] - numbers[above]) for above, row in pairwise(numbers)]
    filled = sum(rows > 1 and rows == step for rows, step in steps)
    return 2 * filled > len(steps)


def value(head: re.Match[str]) -> int:
    """The number in a line's label, or -1 if it has none."""
    digits = re.search("[0-9]{1,9}", head["label"])
    return int(digits[0]) if digits else -1


def starts_a_line(text: str) -> bool:
    """Whether an indented line is one of its own, and not the rest of the line above."""
    witness = WITNESS.match(text)
    is_witness = witness and (witness["where"] or len(witness["siglum"]) < 3 or text[0].isupper())
    return bool(
        text.startswith(("@", "#", "$", ">>", "==", "//"))
        or PLACED.match(text)
        or is_witness
        or ebl_witness(text)
    )
