"""From what a user types to the id that eBL's API wants."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from indexer.formats.ebl_abbreviations import STAGES
from indexer.text.names import EBL_PAGE

_CHAPTER = re.compile(r"([^/]+/[0-9]+/[0-9]+)/(?:chapters/)?([^/]+)/(.+)")


def ids_in(names: str | Iterable[str]) -> list[str]:
    """One name or several, each id once."""
    return list(dict.fromkeys(map(_id_in, [names] if isinstance(names, str) else names)))


def _id_in(name: str) -> str:
    """The id itself, or the one in the address of a page. A chapter's stage is abbreviated."""
    page = EBL_PAGE.match(name.strip())
    id = unicodedata.normalize("NFC", unquote(page[1]).strip("/") if page else name.strip())
    chapter = _CHAPTER.fullmatch(id)
    return f"{chapter[1]}/{STAGES.get(chapter[2], chapter[2])}/{chapter[3]}" if chapter else id


def is_chapter(id: str) -> bool:
    return bool(_CHAPTER.fullmatch(id))
