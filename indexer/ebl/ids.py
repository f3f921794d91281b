"""eBL's ids as people type them."""

import re
import unicodedata
from urllib.parse import unquote, urlsplit

from indexer.ebl.names import STAGES

_RUN = re.compile(r"[0-9]+|[^\W\d_]+")
_PAGE = re.compile(r"/(?:api/)?(?:library|fragmentarium|fragments|corpus|texts)/(.+?)/?$")
_CHAPTER = re.compile(r"([^/]+/[0-9]+/[0-9]+)/(?:chapters/)?([^/]+)/(.+)")


def id_in(name: str) -> str:
    """The id in the address of a fragment's or a chapter's page. A chapter's stage is abbreviated."""
    name = unicodedata.normalize("NFC", name.strip())
    if re.match(r"https?://|www\.", name):
        page = _PAGE.search(urlsplit(name.replace("[", "%5B").replace("]", "%5D")).path)
        name = unquote(page[1]) if page else name
    chapter = _CHAPTER.fullmatch(name)
    return f"{chapter[1]}/{STAGES.get(chapter[2], chapter[2])}/{chapter[3]}" if chapter else name


def is_chapter(id: str) -> bool:
    return bool(_CHAPTER.fullmatch(id))


def loose(id: str) -> tuple[tuple[int, str], ...]:
    """Equal for `BM 00123` and `bm.123`. As a sort key it puts `K.9` before `K.10`."""
    runs = _RUN.findall(id.casefold())
    return tuple((len(run.lstrip("0")), run.lstrip("0")) if run.isdigit() else (1000, run) for run in runs)
