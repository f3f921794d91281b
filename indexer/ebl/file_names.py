"""Ids as names of files, on any system. Percent-decoding a name gives its id."""

import re
import unicodedata
from collections.abc import Container

_UNSAFE = re.compile(
    r'[/\\:*?"<>|%\x00-\x1f]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.I
)


def folded(name: str) -> str:
    """The same for names that macOS or Windows takes for one file."""
    return unicodedata.normalize("NFD", name).casefold()


def stem(id: str, taken: Container[str] = ()) -> str:
    """The id with its unsafe characters encoded, and its letters too if the folded name is taken."""
    name = _UNSAFE.sub(_encoded, id)
    return re.sub(r"[^0-9.,-]|^\.|\.$", _encoded, id) if folded(name) in taken else name


def _encoded(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
