"""One spelling for a reading that can be typed in three: `sza2`, `šá` and `ša₂`."""

import re
import unicodedata

SUBSCRIPTS = str.maketrans("0123456789x", "₀₁₂₃₄₅₆₇₈₉ₓ")
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWERED = str.maketrans(RAISED_DIGITS, "0123456789")
ACUTE, GRAVE = "\u0301", "\u0300"

_LOWER = {
    "sz": "š",
    "s,": "ṣ",
    "t,": "ṭ",
    "s'": "ś",
    "ŋ": "ĝ",
    "j": "ĝ",
    "g\u0303": "ĝ",
    "ḫ": "h",
    "ǧ": "ĝ",
    "ğ": "ĝ",
}
_LOWER |= {"h,": "h", "ḥ": "h", "ş": "ṣ", "ș": "ṣ", "ţ": "ṭ", "ț": "ṭ"} | dict.fromkeys("'ˀʼʔ", "ʾ")
_LETTERS = {"Sz": "Š"} | {typed.upper(): letter.upper() for typed, letter in _LOWER.items()} | _LOWER
_LETTER = re.compile("|".join(map(re.escape, _LETTERS)))
_ACCENT = re.compile(f"(?<=[aeiuAEIU])[{ACUTE}{GRAVE}]")
_INDEX = re.compile(r"(?<=[^\W\d])(?:\d{1,2}|x)$")
LIST_NUMBER = re.compile(r"(?:ABZ|BAU|HZL|KWU|LAK|MEA|MZL|REC|RSP|SLLHA|ZATU|[MN])\d+")
_COMPOUND_PART = re.compile(r"@[a-z0-9]+|[^.×+&%@()|]+")
_TIMES = re.compile(r"(?<=[^.×+&%(|])x(?=[^.×+&%)|])")


def in_unicode(typed: str) -> str:
    """A reading, sign name or compound as the sign table spells it, in the case in which it was typed."""
    if "|" in typed:
        return _COMPOUND_PART.sub(lambda part: in_unicode(part[0]), _TIMES.sub("×", typed))
    if typed.startswith("@") or LIST_NUMBER.fullmatch(typed):
        return typed
    base, at, modifiers = typed.partition("@")
    letters = unicodedata.normalize("NFD", base)
    if accent := _ACCENT.search(letters):
        letters = _ACCENT.sub("", letters) + ("2" if accent[0] == ACUTE else "3")
    letters = _LETTER.sub(lambda letter: _LETTERS[letter[0]], unicodedata.normalize("NFC", letters))
    return _INDEX.sub(lambda index: index[0].translate(SUBSCRIPTS), letters) + at + modifiers
