"""eBL's pages. An id that is not shaped like one of eBL's has none."""

import re
from urllib.parse import quote

SITE = "https://www.ebl.lmu.de"

_MUSEUM_NUMBER = re.compile(r"[^/]+\.[^./\s]+")
_CHAPTER = re.compile(r"\w+/[0-9]+/[0-9]+/\w+/.+")


def fragment_page(id: str) -> str:
    return f"{SITE}/library/{quote(id, safe='')}" if _MUSEUM_NUMBER.fullmatch(id) else ""


def chapter_page(id: str, line: str = "") -> str:
    if not _CHAPTER.fullmatch(id):
        return ""
    page = f"{SITE}/corpus/{quote(id)}"
    return f"{page}#{quote(line, safe='')}" if line else page
