"""Undoing what word processors, web pages and printed editions do to a transliteration."""

import re
import unicodedata
from string import ascii_letters, digits

from indexer.text.normalise import LOWERED, RAISED_DIGITS, SUBSCRIPTS

_LOOKALIKES = {
    "'": "’‘′´ʹ‛",
    "''": "″",
    "'''": "‴",
    '"': "“”",
    "-": "‐‑‒–—−",
    "...": "…",
    "⸢": "˹⌈⌜┌「˻⌊⌞⸤",
    "⸣": "˺⌉⌝┐」˼⌋⌟⸥",
    "<": "‹⟨\u2329\u3008",
    ">": "›⟩\u232a\u3009",
    "<<": "«⟪《≪",
    ">>": "»⟫》≫",
    " ": "\t\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
    + "".join(map(chr, range(0x2000, 0x200B))),
    "": "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\xad\x1a⟦⟧〚〛",
    "i": "ı",
    "x": "▒",
    **dict(zip(digits, "０１２３４５６７８９", strict=True)),
}
_PLAIN = {odd: usual for usual, odds in _LOOKALIKES.items() for odd in odds}
_LOOKALIKE = re.compile(f"[{''.join(_PLAIN)}]")
_SPACES = re.compile(r"  (?<=\S  ) *")
_SPACED_DOTS = re.compile(r"\.(?<![^\s\[-]\.)(?: \.(?: \.)++|\.)(?!\.)")
"""`. . .` and `..`"""
_RAISED = "ᵃᵇᵈᵉᶠᵍʰⁱᵏˡᵐⁿᵖʳˢᵗᵘʷᶻᴬᴮᴰᴱᴳᴴᴵᴷᴸᴹᴺᴾᴿᵀᵁ"
_DETERMINATIVE = re.compile(
    f"[{_RAISED}](?:[{_RAISED}\u0300-\u036f₀-₉]|(?<=[ᵍᵐ][ⁱᵉ]|ᵏᵘ)š|(?<=[ˡᵗ])ú|(?<=ˡᵘ|ⁿᵃ|ᵏᵘ)[²⁴⁶])*"
)
"""Raised letters, with those that Unicode cannot raise."""
_RAISED_INDEX = re.compile(rf"(?<=[^\W\d{RAISED_DIGITS}])[{RAISED_DIGITS}]{{1,2}}(?=[-.][\w\[⸢])")
_ACCENTS = {"´": "\u0301", "`": "\u0300", "ˇ": "\u030c", "˘": "\u032e", "˜": "\u0303", "ˆ": "\u0302"}
_LOOSE_ACCENT = re.compile(
    r"(?i)(?<![0-9ivx])([aeiıu])([´`])|(s) ?(ˇ)|(h) ?(˘)|(g) ?([˜ˆ])|([a-zı]) ([\u0300-\u036f])"
    r"|(?<![0-9])([´`])([aeiıu])|(ˇ) ?(s)|(˘) ?(h)|([˜ˆ])(g)"
)
"""A PDF gives an accent as a character of its own, before or after its letter."""
_FROM_PRINT = re.compile(f"[{''.join(_ACCENTS)}\u0300-\u036f{_RAISED}{RAISED_DIGITS}]")
_TAG = re.compile(r"<(sup|sub|i|b|em|span)(?: [^<>]{0,200})?>((?:[^<\n]|<(?!/?\1\b)){0,1000}+)</\1>")
_FLAGS = re.compile(r"([^\w{]*)(.*?)([^\w}]*)")
_RAISE = str.maketrans("0123456789", RAISED_DIGITS)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def plain(text: str) -> str:
    """The text in ATF's own characters, line for line. Indentation stays."""
    if "</" in text:
        text = _without_tags(text)
    is_from_print = _FROM_PRINT.search(text)
    if is_from_print:
        text = _LOOSE_ACCENT.sub(_accented, text)
    text = _LOOKALIKE.sub(lambda odd: _PLAIN[odd[0]], text)
    if is_from_print:
        text = _DETERMINATIVE.sub(lambda raised: f"{{{unicodedata.normalize('NFKC', raised[0])}}}", text)
        text = _RAISED_INDEX.sub(lambda index: index[0].translate(LOWERED), text)
    text = unicodedata.normalize("NFC", text)
    if "  " in text:
        text = _SPACES.sub(" ", text)
    return _SPACED_DOTS.sub("...", text).replace("[ ]", "[...]")


def _accented(loose: re.Match[str]) -> str:
    letter, accent = sorted(filter(None, loose.groups()), key=lambda part: part not in "ı" + ascii_letters)
    return letter + _ACCENTS.get(accent, accent)


def raised(text: str) -> str:
    """What is set as superscript, in characters: a determinative, flags, or digits that stay raised."""
    if text.strip() in ("[", "]"):  # how half brackets are typed in a font that has none
        return text.replace("[", "⸢").replace("]", "⸣")
    parts = _FLAGS.fullmatch(text.replace("\n", " ")) if len(text) < 200 else None
    if not parts or not parts[2] or parts[2][0] == "{":
        return text
    before, letters, after = parts.groups()
    if letters == "sic":
        return ""
    return before + (letters.translate(_RAISE) if letters.isdigit() else f"{{{letters}}}") + after


def lowered(text: str) -> str:
    """What is set as subscript, in characters."""
    return text.translate(SUBSCRIPTS)


def _without_tags(text: str, depth: int = 3) -> str:
    """Only a tag that is closed is one: `<i>` alone is a sign that the scribe left out."""

    def content(tag: re.Match[str]) -> str:
        inner = _without_tags(tag[2], depth - 1) if depth else tag[2]
        return raised(inner) if tag[1] == "sup" else lowered(inner) if tag[1] == "sub" else inner

    return _TAG.sub(content, text)
