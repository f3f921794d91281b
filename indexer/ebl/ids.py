"""From what a user types to the id that eBL's API wants."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from msgspec.structs import replace

from indexer.core.hints import Hint, joined
from indexer.formats.checks import AnyDocument, checked
from indexer.formats.ebl_abbreviations import STAGES
from indexer.text.names import EBL_PAGE

NO_ROUTE = joined(
    "eBL's server cannot be asked for a number with a slash in it.",
    Hint("A full fetch", terminal="`gabari fetch --full`", python="fetch(full=True)"),
    "gets its text with all the others; for its photo, go to eBL's site.",
)

_CHAPTER = re.compile(r"([^/]+/[0-9]+/[0-9]+)/(?:chapters/)?([^/]+)/(.+)")


def ids_in(names: str | Iterable[str]) -> list[str]:
    """One name or several, each id once."""
    return list(dict.fromkeys(map(_id_in, [names] if isinstance(names, str) else names)))


def _id_in(name: str) -> str:
    """The id itself, or the one in the address of a page. A chapter's stage is abbreviated."""
    page = EBL_PAGE.match(name.strip())
    # A few museum numbers end in a space, so one that was typed is kept.
    typed = name.lstrip().rstrip("\r\n\t")
    id = unicodedata.normalize("NFC", unquote(page[1]).strip("/") if page else typed)
    chapter = _CHAPTER.fullmatch(id if page else id.strip())
    return f"{chapter[1]}/{STAGES.get(chapter[2], chapter[2])}/{chapter[3]}" if chapter else id


def checked_as_named(document: AnyDocument) -> AnyDocument:
    """The checked document under eBL's own spelling of its id, which a request must repeat exactly."""
    tidy = checked(document)
    return replace(tidy, id=document.id) if tidy.id != document.id and document.id.isprintable() else tidy


def has_route(id: str) -> bool:
    """Whether a fragment or a sign can be asked for singly. A slash would part the address."""
    return "/" not in id


def is_chapter(id: str) -> bool:
    return bool(_CHAPTER.fullmatch(id))
