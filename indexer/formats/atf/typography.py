"""Undoing what word processors, web pages and printed editions do to a transliteration."""

import re
import unicodedata

_LOOKALIKES = {
    "'": "’‘′´ʹ‛",
    "''": "″",
    "'''": "‴",
    '"': "“”",
    "-": "‐‑‒–—−",
    "...": "…",
    "⸢": "˹⌈⌜┌「˻⌊⌞⸤",
    "⸣": "˺⌉⌝┐」˼⌋⌟⸥",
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
_SPACED_DOTS = re.compile(r"\.(?<![^\s\[-]\.)(?: \.(?: \.)++|\.)(?!\.)")
"""`. . .` and `..`"""
_RAISED = "ᵃᵇᵈᵉᶠᵍʰⁱᴵᵏˡᵐⁿᵖʳˢᵗᵘᶻ"
_DETERMINATIVE = re.compile(f"[{_RAISED}](?:(?<=[ᵐᶠᴵ])(?=ᵈ)|[{_RAISED}\u0300-\u036f]*)")
"""Raised letters. In a name, `ᵐᵈ` is two determinatives."""


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def plain(text: str) -> str:
    """The text in ATF's own characters, line for line. Indentation stays."""
    text = _LOOKALIKE.sub(lambda odd: _PLAIN[odd[0]], text)
    text = _DETERMINATIVE.sub(lambda raised: f"{{{unicodedata.normalize('NFKC', raised[0])}}}", text)
    text = _SPACES.sub(" ", unicodedata.normalize("NFC", text))
    return _SPACED_DOTS.sub("...", text).replace("[ ]", "[...]")
