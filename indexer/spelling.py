"""One spelling for a reading that can be typed in three: `sza2`, `šá` and `ša₂`."""

import re
import unicodedata

SUBSCRIPTS = str.maketrans("0123456789x", "₀₁₂₃₄₅₆₇₈₉ₓ")
ACUTE, GRAVE = "\u0301", "\u0300"

_LOWER = {"sz": "š", "s,": "ṣ", "t,": "ṭ", "s'": "ś", "ŋ": "ĝ", "j": "ĝ", "g\u0303": "ĝ", "ḫ": "h"}
_LOWER |= {"h,": "h", "ḥ": "h", "ş": "ṣ", "ș": "ṣ", "ţ": "ṭ", "ț": "ṭ"} | dict.fromkeys("'ˀʼʔ", "ʾ")
_LETTERS = {"Sz": "Š"} | {typed.upper(): letter.upper() for typed, letter in _LOWER.items()} | _LOWER
_LETTER = re.compile("|".join(map(re.escape, _LETTERS)))
_ACCENT = re.compile(f"(?<=[aeiuAEIU])[{ACUTE}{GRAVE}]")
_INDEX = re.compile(r"(?<=[^\W\d])(?:\d{1,2}|x)$")
_LIST_NUMBER = re.compile(r"(?:ABZ|BAU|HZL|KWU|LAK|MEA|MZL|REC|RSP|SLLHA|ZATU|[MN])\d+")
_COMPOUND_PART = re.compile(r"@[a-z0-9]+|[^.×+&%@()|]+")
_TIMES = re.compile(r"(?<=[^.×+&%(|])x(?=[^.×+&%)|])")


def in_unicode(typed: str) -> str:
    """A reading, sign name or compound as the sign table spells it, in the case in which it was typed."""
    if "|" in typed:
        return _COMPOUND_PART.sub(lambda part: in_unicode(part[0]), _TIMES.sub("×", typed))
    if typed.startswith("@") or _LIST_NUMBER.fullmatch(typed):
        return typed
    base, at, modifiers = typed.partition("@")
    letters = unicodedata.normalize("NFD", base)
    if accent := _ACCENT.search(letters):
        letters = _ACCENT.sub("", letters) + ("2" if accent[0] == ACUTE else "3")
    letters = _LETTER.sub(lambda letter: _LETTERS[letter[0]], unicodedata.normalize("NFC", letters))
    return _INDEX.sub(lambda index: index[0].translate(SUBSCRIPTS), letters) + at + modifiers


_LOOKALIKES = {
    "'": "’‘′´ʹ‛",
    "''": "″",
    "'''": "‴",
    '"': "“”",
    "-": "‐‑‒–—−",
    "...": "…",
    "⸢": "˹⌈⌜┌",
    "⸣": "˺⌉⌝┐",
    "<": "‹⟨",
    ">": "›⟩",
    "<<": "«",
    ">>": "»",
    " ": "\t\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
    + "".join(map(chr, range(0x2000, 0x200B))),
    "": "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\xad\x1a",
}
_PLAIN = {odd: usual for usual, odds in _LOOKALIKES.items() for odd in odds}
_LOOKALIKE = re.compile(f"[{''.join(_PLAIN)}]")
_SPACES = re.compile(r"  (?<=\S  ) *")


def plain(text: str) -> str:
    """The text without what word processors and web pages do to it. Indentation stays."""
    text = _LOOKALIKE.sub(lambda odd: _PLAIN[odd[0]], text)
    return _SPACES.sub(" ", unicodedata.normalize("NFC", text))
