"""One typed sign, such as `ša₂`, `ŠU!(MA)`, `|A.AN|` or `2(u)`, to the tokens that eBL gives it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from indexer.text.documents import ILLEGIBLE
from indexer.text.normalise import in_unicode
from indexer.text.sign_table import SignTable

FRACTIONS = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "5/6": "⅚"}
BLANKS = frozenset({"o", "ø", ","})
ILLEGIBLE_HINT = "Check the spelling, or write x for a sign you cannot read."

_NUMBER = re.compile(r"[0-9]{1,9}(?:/[0-9])?")
_MODIFIERS = re.compile(r"[@~].*")
_LOST_BRACES = re.compile(
    r"(d|m|f|lú|lu₂|giš|ĝeš|uru|kur|mul|munus|na₄|ú|šim|túg|dug)([A-ZŠṢṬḪĜÁÉÍÚÀÈÌÙ]\w{0,10})"
)
"""What is left of a raised determinative when a page is copied as plain text: `dUTU`."""
_LETTERS = "abdegĝhiklmnpqrsṣštṭuwyzʾ"


class Graphemes:
    """eBL and Oracc disagree on what a name in parentheses means, so `oracc` tells whose text this is."""

    def __init__(self, table: SignTable, *, oracc: bool) -> None:
        self.table = table
        self.oracc = oracc
        self.tokens = lru_cache(maxsize=1 << 16)(self._tokens)
        self.hint = lru_cache(maxsize=1 << 12)(self._hint)

    def _tokens(self, typed: str, qualifier: str, split: bool) -> list[str] | None:
        """The tokens of a sign, or None if the table does not know it. Alternatives are not `split`."""
        if not qualifier and (typed in BLANKS or not typed.strip("xX×")):
            return [] if typed in BLANKS else [ILLEGIBLE] * len(typed)
        name = self._qualified(typed, qualifier) if qualifier else self._name(typed)
        if name is None:
            return None
        return self.table.split(name) if split else [self.table.whole(name)]

    def _name(self, typed: str) -> str | None:
        spelled = in_unicode(typed)
        if typed.startswith("|"):
            return spelled
        if self.oracc and _NUMBER.fullmatch(typed):
            spelled = typed.lstrip("0") or "0"
        if sign := self.table.by_reading.get(spelled.lower()) or self.table.find(typed):
            return sign.name
        if typed.lower() == "n":  # a number that is lost
            return ILLEGIBLE
        return spelled if _NUMBER.fullmatch(typed) else None

    def _qualified(self, typed: str, qualifier: str) -> str | None:
        if not qualifier.startswith("|"):
            qualifier = _MODIFIERS.sub("", qualifier)
        name = in_unicode(qualifier)
        as_oracc = self.oracc or name != qualifier
        if typed == "n" or name == "x":
            return ILLEGIBLE
        if _NUMBER.fullmatch(typed) and (as_oracc or name.islower() or "/" in typed):
            return self._count(typed, name)
        if name in self.table.by_name or not as_oracc:
            return name
        return self._name(qualifier) or self._name(typed)

    def _count(self, number: str, unit: str) -> str | None:
        """Oracc's and CDLI's `3(u)` is so many of that unit."""
        if unit.lower() == "diš":
            return self._name(FRACTIONS.get(number, number))
        if unit.lower() == "u" and "/" not in number:
            return self._name(f"{number}0")
        name = f"{number}({unit.upper()})"
        return name if name in self.table.by_name or number != "1" else self._name(unit) or name

    def _hint(self, typed: str) -> str:
        """What to do about an unknown reading, with the known ones that are nearest to it."""
        if lowered := _LOST_BRACES.fullmatch(typed):
            return f"If {lowered[1]} is a determinative, write {{{lowered[1]}}}{lowered[2]}."
        spelled = in_unicode(typed).lower()
        near = dict.fromkeys(one for one in _neighbours(spelled) if one in self.table.by_reading)
        if len(typed) > 20 or not near:
            return ILLEGIBLE_HINT
        shown = [one.upper() if typed.isupper() else one for one in near][:3]
        return f"Did you mean {' or '.join(shown)}? Write x for a sign you cannot read."


def _neighbours(reading: str) -> Iterator[str]:
    """Spellings one slip away, the likeliest slips first."""
    reading = reading[:20]
    yield reading.replace("sh", "š").replace("kh", "h").replace("ĝ", "y")
    value = reading.rstrip("₀₁₂₃₄₅₆₇₈₉ₓ")
    yield from (value + index for index in ("", "₂", "₃", "ₓ"))
    cuts = [(reading[:n], reading[n:]) for n in range(len(reading) + 1)]
    yield from (left + right[1:2] + right[:1] + right[2:] for left, right in cuts)
    yield from (left + right[1:] for left, right in reversed(cuts))
    yield from (left + letter + right[1:] for left, right in cuts for letter in _LETTERS)
    yield from (left + letter + right for left, right in cuts for letter in _LETTERS)
