"""Determinatives that were raised in print, and stand in the line once it is copied: `dUTU`, `NIBRUki`."""

import re
from collections.abc import Callable, Iterable, Iterator

from indexer.formats.choices import Doubt
from indexer.text.normalise import LIST_NUMBER, in_unicode

_BEFORE = "d|lu₂|giš|ĝiš|geš|ĝeš|gi|uru|iri|kur|mul|mul₂|munus|mi₂|sal|na₄|u₂|šim|tug₂|dug|id₂|i₇|iti|itu"
_BEFORE += "|kuš|uzu|urudu|anše|udu|gu₄|e₂|im|sig₂|siki|gada|še|zi₃|ninda|kaš|f|m"
_LEADING = re.compile(f"([mfpI1])?({_BEFORE})?")
_IN_FULL = ("diš", "dingir")
"""`m` and `d`, spelled out."""
_AFTER = ("ki", "meš", "mušen", "ku₆", "sar", "kam", "II")
_IN_BRACES = re.compile(r"\{([mfI1])\.?(d|lú|lu[2₂])\}")
"""A person's name that starts with a god's has two."""

MEANT = {"I": "m", "p": "m", "ii": "min"}
"""What these letters stand for in braces."""

FLATTENED = "flattened determinatives"
"""The topic of a doubt."""
MOST_NAMED = 5
_LONGEST_WORD = 23
_LONGEST_HEAD = 7
"""Letters, in a word that may be cut and in the determinatives before its sign."""

Parts = list[tuple[str, bool]]
"""Signs as typed, and whether each was raised."""


def apart(text: str) -> str:
    """The text with `{md}` and its like written as two determinatives."""
    return _IN_BRACES.sub(r"{\1}{\2}", text)


def leads(typed: str) -> bool:
    """Whether it is one or two determinatives that stand before their word."""
    spelled = in_unicode(typed)
    return any(_LEADING.fullmatch(one) for one in (spelled, spelled.lower())) or spelled.lower() in _IN_FULL


def follows(typed: str) -> bool:
    """Whether it is a determinative that stands after its word."""
    return in_unicode(typed).lower() in (*_AFTER, "ha₂", "hi.a", "kam₂", "me")


def flattened(typed: str, parts: Parts) -> Doubt:
    """The note that a word was cut into these parts."""
    message = f'"{typed}" is read as {written(parts)}: raised letters were lost when this text was copied'
    return Doubt(FLATTENED, message, "Read the Word file itself, or write them in braces.", is_usual=True)


def hidden(readings: Iterable[str], is_known: Callable[[str], bool]) -> Doubt | None:
    """A warning of words whose first letter may have been raised too: `diš-tar`, `Ia-hu-ni`."""
    words = (word for line in readings for word in line.replace(" ^", "").replace("- ", "-").split())
    found: dict[str, str] = {}
    for word in words:
        first = word.partition("-")[0]
        if first[:1] in ("d", "I") and "-" in word and first[1:].islower() and is_known(first[1:]):
            found[word[:40]] = f"{{{word[0]}}}{word[1:40]}"
    if not found:
        return None
    named = list(found.items())[:MOST_NAMED]
    message = "; ".join(f'"{word}" is read as it stands, but may be {other}' for word, other in named)
    hint = "This text has lost its raised letters, and before a small letter that does not show. "
    return Doubt("hidden determinatives", message, hint + "Write {d}, {m} and {f} before all names.")


def is_mixed(typed: str) -> bool:
    """Whether its case changes otherwise than after a first capital."""
    return not (typed.isupper() or typed[1:] == typed[1:].lower() or LIST_NUMBER.match(typed))


def parted(typed: str, is_known: Callable[[str], bool]) -> Parts | None:
    """A sign between its determinatives, if it can be cut so that all parts are known."""
    return max(_cuts(typed, is_known), key=_plausibility, default=None)


def _plausibility(parts: Parts) -> tuple[bool, bool]:
    """Cuts that the letters' case shows come first, and of those, one that leaves a capital with its name."""
    return is_plain(parts), parts[0][1] and parts[-1][0].istitle()


def _cuts(typed: str, is_known: Callable[[str], bool]) -> Iterator[Parts]:
    """Every way to cut a word into leading determinatives, a known sign, and what may follow one."""
    if len(typed) > _LONGEST_WORD:
        return
    for start in range(min(len(typed), _LONGEST_HEAD + 1)):
        leading = in_unicode(typed[:start])
        if leading.isupper() and len(leading) > 1 and typed[start:].istitle():  # as in URUḪa-at-ti
            leading = leading.lower()
        if not (head := _LEADING.fullmatch(leading)):
            continue
        for stop in range(len(typed), start, -1):
            sign, tail = typed[start:stop], typed[stop:]
            if (start or tail) and _ends(sign, tail, is_known) and is_known(sign):
                cut = len(head[1] or "")
                parts = (typed[:cut], True), (typed[cut:start], True), (sign, False), (tail, True)
                yield [part for part in parts if part[0]]


def _ends(sign: str, tail: str, is_known: Callable[[str], bool]) -> bool:
    """Whether the tail is a determinative, or the phonetic complement of a word sign."""
    if not tail or in_unicode(tail) in _AFTER:
        return True
    return len(sign) > 1 and sign.isupper() and tail.islower() and tail != "x" and is_known(tail)


def is_plain(parts: Parts) -> bool:
    """Whether the case of the letters shows the cuts. `dutu` may as well be a slip for another reading."""
    sign = next(text for text, is_raised in parts if not is_raised)
    return not sign[0].islower() or parts[0][0] in ("I", "1")


def written(parts: Parts) -> str:
    return "".join(f"{{{text}}}" if is_raised else text for text, is_raised in parts)
