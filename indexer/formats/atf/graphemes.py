"""One typed sign, such as `ša₂`, `ŠU!(MA)`, `|A.AN|` or `2(u)`, to the tokens that eBL gives it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from indexer.core.hints import GET_SIGN_TABLE, REPLACE_DEMO_SIGNS, joined
from indexer.formats.atf import determinatives
from indexer.text.documents import ILLEGIBLE
from indexer.text.normalise import LIST_NUMBER, LOWERED, RAISED_DIGITS, in_unicode
from indexer.text.sign_table import SignTable

FRACTIONS = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "5/6": "⅚"}
BLANKS = frozenset({"o", "ø", ","})
CUNEIFORM = "\U00012000-\U0001254f"
ILLEGIBLE_HINT = "Check the spelling, or write x for a sign you cannot read."

_NUMBER = re.compile(r"[0-9]{1,9}(?:/[0-9])?")
_MODIFIERS = re.compile(r"[@~].*")
_MIMATION = re.compile(r"[bdghklmnpqrsṣštṭzʾ']|sz")
"""In parentheses, a sound that is spoken and not written: `ru(m)`."""
_COMPOUND_PART = re.compile(r"(?<![@\w])[^.×+&%@()|/]++(?:@[a-z0-9]+)*+")
_DANGLING = re.compile(r"^\|[.+&%@/|]|[+&%@/]\|$")
"""An operator with a sign on only one side. `|NAME.|` is allowed: a sign that the table does not list."""
_UNITS = {"barig": "diš", "iku": "aš"}
"""The wedge that writes one of them."""
_MEANT = {"II": "min", "barig": "diš", "BARIG": "diš", "𒈨𒌍": "meš", "𒉌𒌓": "na₄"}
"""The table has II as IA and barig as a lost number, and Unicode writes two of its signs in parts."""
_LONGEST_SEQUENCE = 8
_FROM_UNICODE = re.compile(r"CUNEIFORM NUMERIC SIGN (TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE) (\w+)")
_COUNTS = ("TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_LETTERS = "abdegĝhiklmnpqrsṣštṭuwyzʾ"


class Fault(NamedTuple):
    """What is wrong with a typed sign, and what to do about it."""

    message: str
    hint: str
    is_unknown: bool = False
    """Whether it is a sign that the table does not have."""


class Graphemes:
    """Looks signs up. `oracc` tells whose text this is: eBL and Oracc disagree on names in parentheses."""

    def __init__(self, table: SignTable, *, oracc: bool) -> None:
        self.table = table
        self.oracc = oracc
        self.read = lru_cache(maxsize=1 << 16)(self._read)
        self.parted = lru_cache(maxsize=1 << 16)(self._parted)

    def tokens(self, typed: str, qualifier: str, split: bool) -> list[str] | None:
        """The tokens of a sign, or None if the table does not know it."""
        tokens, fault = self.read(typed, qualifier, split)
        return None if fault else tokens

    def is_sign(self, typed: str) -> bool:
        """Whether it can stand alone. A single consonant, as in `[a]n`, is only a part of a reading."""
        return (len(typed) > 1 or not _MIMATION.fullmatch(typed.lower())) and self._is_known(typed)

    def are_two_signs(self, typed: str, qualifier: str) -> bool:
        """Whether both parts of `ri(ki)` are signs by themselves, and not the same one."""
        if _NUMBER.fullmatch(typed):
            return qualifier.lower().startswith("kam")
        if typed.endswith(("x", "X", "ₓ")) or _NUMBER.fullmatch(qualifier):
            return False
        if not self.is_sign(typed) or not (qualifier == "x" or self.is_sign(qualifier)):
            return False
        return self.tokens(typed, "", True) != self.tokens(qualifier, "", True)

    def _read(self, typed: str, qualifier: str, split: bool) -> tuple[list[str], Fault | None]:
        """The tokens of a sign; an unknown one is illegible, and has a fault.

        `qualifier` is what follows it in parentheses. `split` gives a compound as the signs that it is
        written with, which cannot be done for one of several alternatives.
        """
        if not qualifier and (typed in BLANKS or not typed.strip("xX×")):
            return [] if typed in BLANKS else [ILLEGIBLE] * len(typed), None
        name = self._qualified(typed, qualifier) if qualifier else self._name(typed)
        if name is None:
            shown = f"{typed}({qualifier})" if qualifier else typed
            return [ILLEGIBLE], Fault(f'unknown reading "{shown[:40]}"', self._hint(qualifier or typed), True)
        tokens = self.table.split(name) if split else [self.table.whole(name)]
        if name[0] == "|" and (unknown := self._unknown_parts(name)):
            fault = Fault(
                f'unknown sign "{" and ".join(unknown)[:40]}" in "{name[:40]}"', self._hint(unknown[0]), True
            )
            return [ILLEGIBLE if self._unknown_parts(token) else token for token in tokens], fault
        return tokens, None

    def _parted(self, typed: str) -> tuple[determinatives.Parts, Fault | None] | None:
        """The signs in what is typed as one, if it has a flattened determinative or a footnote's number."""
        if typed in self.table.by_reading:
            return None
        if typed >= CUNEIFORM[0]:
            return [(sign, False) for sign in self._signs_in(typed)], None
        if (bare := typed.strip(RAISED_DIGITS)) != typed:
            return self._without_raised_digits(typed, bare)
        is_known = self._is_known(typed) or not typed.strip("xX×")
        if typed[0] == "|" or (is_known and not determinatives.is_mixed(typed)):
            return None
        parts = determinatives.parted(typed, self._is_known)
        if not parts or not determinatives.is_plain(parts):
            return None
        written = determinatives.written(parts)
        fault = Fault(
            f'"{typed}" is ambiguous: it is read as {written}, but may be {typed.lower()}',
            f"A raised determinative is lost when text is copied. Write {written} or {typed.lower()}.",
        )
        return parts, fault if is_known else None

    def _signs_in(self, characters: str) -> Iterator[str]:
        """Cuneiform, sign by sign. Some take several characters."""
        start = 0
        while start < len(characters):
            runs = (characters[start : start + size] for size in range(_LONGEST_SEQUENCE, 1, -1))
            yield (sign := next(filter(self._is_known, runs), characters[start]))
            start += len(sign)

    def _without_raised_digits(self, typed: str, bare: str) -> tuple[determinatives.Parts, Fault | None]:
        parts, fault = (self.parted(bare) or ([(bare, False)], None)) if bare else ([], None)
        indexed = typed.translate(LOWERED)
        if bare and typed.startswith(f"¹{bare}"):
            parts = [("1", True), *parts]
        elif bare and self._is_known(indexed) and len(indexed) == len(bare) + 1:
            fault = Fault(
                f'"{typed}" is ambiguous: the raised digit is taken for a footnote, but may be an index',
                f"Write {bare} or {in_unicode(indexed)}.",
            )
        return parts, fault

    def _is_known(self, typed: str) -> bool:
        return self._name(typed) is not None

    def _name(self, typed: str) -> str | None:
        """The sign's name, from a reading, a name, a number or a cuneiform character. None if unknown."""
        typed = _MEANT.get(typed, typed)
        if sign := self.table.by_reading.get(typed.lower()):
            return sign.name
        if typed >= CUNEIFORM[0]:
            return self._character(typed)
        spelled = in_unicode(typed)
        if typed.startswith("|"):
            is_whole = typed.count("(") == typed.count(")") and not _DANGLING.search(typed)
            return self._compound(spelled) if is_whole else None
        if self.oracc and _NUMBER.fullmatch(typed):
            spelled = typed.lstrip("0") or "0"
        if sign := self.table.by_reading.get(spelled.lower()) or self.table.find(typed):
            return sign.name
        if typed.lower() == "n":  # a number that is lost
            return ILLEGIBLE
        if len(typed) > 1 and "c" in typed.lower():  # ETCSL's š
            return self._name(typed.replace("c", "š").replace("C", "Š"))
        return spelled if _NUMBER.fullmatch(typed) else None

    def _character(self, typed: str) -> str | None:
        """The name of a cuneiform character. A number is named as if it were typed, such as `3(u)`."""
        if len(typed) == 1 and (number := _FROM_UNICODE.fullmatch(unicodedata.name(typed, ""))):
            return self._count(str(_COUNTS.index(number[1]) + 2), in_unicode(number[2].replace("SH", "Š")))
        sign = self.table.by_character.get(typed)
        return sign.name if sign else None

    def _compound(self, name: str) -> str:
        """The table's spelling of a name in pipes. Only Oracc's and lower-case names are respelled."""
        if name not in self.table.by_name and name.strip("|").isalnum():  # one sign, and no compound
            return self._name(name.strip("|")) or name
        if name in self.table.by_name or not (self.oracc or name.islower()):
            return name
        named = _COMPOUND_PART.sub(lambda part: (self._name(part[0]) or part[0]).strip("|"), name)
        spellings = name.replace("+", "."), name.upper(), "" if "." in name else named
        listed = (one for one in spellings if one in self.table.by_name)
        return next(listed, name if "×" in name or "(" in name else name.replace("+", "."))

    def _unknown_parts(self, name: str) -> list[str]:
        parts = () if name in self.table.by_name else _COMPOUND_PART.findall(name)
        return [
            part
            for part in parts
            if part.strip("xX")
            and not (
                self._is_known(part) or self._is_known(_MODIFIERS.sub("", part)) or LIST_NUMBER.match(part)
            )
        ]

    def _qualified(self, typed: str, qualifier: str) -> str | None:
        """The name of `typed(qualifier)`: mostly the qualifier's sign, or else a count such as `3(u)`."""
        if qualifier.startswith("|"):
            name = self._compound(in_unicode(qualifier))
        else:
            name = in_unicode(qualifier := _MODIFIERS.sub("", qualifier))
        as_oracc = self.oracc or in_unicode(qualifier) != qualifier or name.islower()
        if typed == "n" or name in ("x", "X"):
            return ILLEGIBLE
        if _NUMBER.fullmatch(name):
            return self._name(name)
        if _NUMBER.fullmatch(typed) and (as_oracc or "/" in typed or name not in self.table.by_name):
            return self._count(typed, name)
        if _MIMATION.fullmatch(qualifier):
            return self._name(typed)
        if name in self.table.by_name or name[0] == "|":
            return name
        if known := self._name(qualifier):
            return known if as_oracc else name  # eBL stores a reading in capitals as it stands
        return self._name(typed) if LIST_NUMBER.match(name) else None

    def _count(self, number: str, unit: str) -> str | None:
        """The name of the sign for so many of a unit, which Oracc and CDLI write as `3(u)`."""
        if unit.lower() == "diš":
            return self._name(FRACTIONS.get(number, number))
        if unit.lower() == "u" and "/" not in number:
            return self._name(f"{number}0")
        name = f"{number}({unit.upper()})"
        if name in self.table.by_name:
            return name
        sign = self._name(_UNITS.get(unit.lower(), unit))
        return sign if number == "1" or not sign else name

    def _hint(self, typed: str) -> str:
        """What to do about an unknown reading, with the known ones that are nearest to it."""
        if self.table.is_the_demos:
            return REPLACE_DEMO_SIGNS
        if typed >= CUNEIFORM[0] and not self.table.by_character:
            return joined("This sign table has no code points, and must be renewed.", GET_SIGN_TABLE)
        if parts := determinatives.parted(typed, self._is_known):
            return f"If it has a determinative, write {determinatives.written(parts)}."
        spelled = in_unicode(typed).lower()
        near = dict.fromkeys(one for one in _near_spellings(spelled) if one in self.table.by_reading)
        if len(typed) > 20 or not near:
            return ILLEGIBLE_HINT
        shown = [one.upper() if typed.isupper() else one for one in near][:3]
        return f"Did you mean {' or '.join(shown)}? Write x for a sign you cannot read."


def _near_spellings(reading: str) -> Iterator[str]:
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
