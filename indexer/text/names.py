"""Museum numbers and chapter names as people type them."""

import bisect
import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from indexer.core.errors import MisspeltName, UnknownName
from indexer.core.hints import Hint
from indexer.core.wording import glossed
from indexer.text.museum_numbers import museum_number, pieces, respelled

PART = re.compile(r"[0-9]+|[^\W0-9_]+")
EBL_PAGE = re.compile(r"https?://[^/]+/(?:api/)?(?:library|fragmentarium|fragments|corpus|texts)/([^?#]+)")
_GLOTTAL_STOPS = dict.fromkeys(map(ord, "ʾʿʼʻ’‘'"))
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_NUMBERS = {"x" * (n // 10) + _UNITS[n % 10]: str(n).zfill(12) for n in range(1, 40)}
MOST_CHOICES = 8
"""So many of an ambiguous name's meanings are listed."""
SHORTEST_ABBREVIATION = 4
"""In letters. A shorter one could be a museum number's collection."""

_SEE_CHAPTERS = Hint(
    "Look at the list of chapters.",
    terminal="`gabari status --chapters` tells what the workspace holds.",
    python="titles() lists the workspace's chapters.",
)
_SEE_STATUS = Hint(
    "Check its spelling.",
    terminal="`gabari status` tells what the workspace holds.",
    python="status() and ids() tell what the workspace holds.",
)


def loose(name: str) -> str:
    """A key that is the same for `BM 00123` and `bm.123`, and that puts `K.9` before `K.10`."""
    parts = PART.findall(unicodedata.normalize("NFC", respelled(name)).casefold())
    return " ".join(part.lstrip("0").zfill(12) if part[0] <= "9" else part for part in parts)


def in_order(ids: Iterable[str]) -> list[str]:
    return sorted(sorted(ids), key=loose)


def spellings(name: str, ids: Sequence[str]) -> range:
    """Where the ids that are loosely `name` stand among ids that are `in_order`."""
    key = loose(name)
    start = stop = bisect.bisect_left(ids, key, key=loose)
    while stop < len(ids) and loose(ids[stop]) == key:
        stop += 1
    return range(start, stop)


def cited(number: str, ids: Sequence[str]) -> list[int]:
    """Where the piece that a catalogue cites stands among ids that are `in_order`.

    The very id wins. Else any spelling will do but another case: `Rm.6` and `RM.6` lie in two museums.
    """
    found = spellings(number, ids)
    for spelled in (number, museum_number(number)):
        if exact := [i for i in found if ids[i] == spelled]:
            return exact
    return [i for i in found if number.islower() or _collection(ids[i]) == _collection(number)]


def _collection(number: str) -> list[str]:
    return PART.findall(museum_number(number))[:1]


def has_prefix(id: str, prefix: str) -> bool:
    """`K` leads `K.12` but not `KAL.12`; `L/1/4` leads `L/1/4/SB/I` but not `L/1/40/SB/I`."""
    id, prefix = id.casefold(), prefix.casefold()
    if not id.startswith(prefix):
        return False
    seam = id[max(0, len(prefix) - 1) : len(prefix) + 1]
    return id == prefix or not (seam.isalpha() or ("/" in id and seam.isalnum()))


def resolve(name: str, ids: Sequence[str], what: str, titles: Mapping[str, str] | None = None) -> int:
    """The place among `ids` of the one that `name` means: its id, its eBL URL, or part of its title."""
    page = EBL_PAGE.match(name.strip())
    wanted = unquote(page[1]).strip("/").replace("/chapters/", "/") if page else name
    titles = titles or {}
    found = _meant(wanted, ids, titles)
    if len(found) == 1:
        return found[0]
    if found:
        choices = _listed((ids[i] for i in found[:MOST_CHOICES]), titles)
        more = ", ..." if len(found) > MOST_CHOICES else ""
        raise UnknownName(f'"{name}" could be {len(found)} {what}s', f"Name one: {choices}{more}")
    if near := _near_matches(wanted, ids, titles):
        raise MisspeltName(f'there is no {what} "{name}"', f"Did you mean {_listed(near, titles)}?")
    raise UnknownName(f'there is no {what} "{name}"', _SEE_CHAPTERS if what == "chapter" else _SEE_STATUS)


def _meant(name: str, ids: Sequence[str], titles: Mapping[str, str]) -> Sequence[int]:
    """The places of the ids that a name fits, by the first way of reading it that fits any."""
    if found := _spelled(name, ids) or titled(name, ids, titles):
        return found
    if "+" in name:  # a joined tablet goes by its first piece
        for piece in pieces(name):
            if found := _spelled(piece, ids):
                return found
    # Oracc's X numbers are unique only within a project, which stands before them.
    return [i for i, id in enumerate(ids) if id.endswith(f":{name.upper()}")]


def _near_matches(name: str, ids: Sequence[str], titles: Mapping[str, str]) -> list[str]:
    """The ids that a slip may have meant. In a large corpus, only those that sort near it are tried."""
    place = spellings(name, ids).start
    known = {id.casefold(): id for id in ids[max(0, place - 10_000) : place + 10_000]}
    known |= {title.casefold(): id for id, title in titles.items() if title}
    close = difflib.get_close_matches(name[:100].casefold(), known, 5)
    return list(dict.fromkeys(known[one] for one in close))


def _listed(ids: Iterable[str], titles: Mapping[str, str]) -> str:
    return ", ".join(glossed(id, titles.get(id, "")) for id in ids)


def versions(name: str, titles: Mapping[str, str]) -> list[str]:
    """The chapters that bear this very title, but for their number before it and their version behind it."""
    wanted = as_typed(name)
    return [
        id
        for id, title in titles.items()
        if title.endswith(")") and as_typed(title.split(": ", 1)[-1].rpartition("(")[0]) == wanted
    ]


def _spelled(name: str, ids: Sequence[str]) -> Sequence[int]:
    """The places of the ids that a name spells. Case counts, unless the name is all in lower case."""
    found = spellings(name, ids)
    return found if name.islower() and name not in (ids[i] for i in found) else cited(name, ids) or found


def as_typed(title: str) -> str:
    """A title as people type it: `gilgames 1` is Gilgameš I, and `mussuu` is Muššuʾu."""
    letters = unicodedata.normalize("NFKD", title.translate(_GLOTTAL_STOPS))
    words = loose("".join(letter for letter in letters if not unicodedata.combining(letter))).split()
    return f" {' '.join(_ROMAN_NUMBERS.get(word, word) for word in words)} "


def _in_any_spelling(title: str) -> list[str]:
    """Its words, the same for `Gilgamesh Tablet XI` and `Gilgameš 11`, or `Atra-hasis` and `Atraḫasīs`."""
    typed = as_typed(re.sub(r"(?<=[^\W\d])-(?=[^\W\dA-Z])", "", title))
    return [word for word in re.sub("(?<=s)[hz]|k(?=h)", "", typed).split() if word != "tablet"]


def _stands_in(word: str, words: Sequence[str]) -> bool:
    is_abbreviation = word.isalpha() and len(word) >= SHORTEST_ABBREVIATION
    return any(one.startswith(word) for one in words) if is_abbreviation else word in words


def titled(name: str, ids: Sequence[str], titles: Mapping[str, str]) -> list[int]:
    """The ids whose titles fit best: the closest kind of match wins, so `Tablet I` is not `Tablet II`."""
    wanted = as_typed(name)
    if not titles or not wanted.strip():
        return []
    plain = [as_typed(titles[id]) for id in ids]
    tests = (
        lambda title: wanted == title,
        lambda title: wanted in title,
        lambda title: all(f" {word} " in title for word in wanted.split()),
        lambda title: wanted.strip() in title,
    )
    for test in tests:
        if found := [i for i, title in enumerate(plain) if test(title)]:
            return found
    words, respelt = _in_any_spelling(name), (_in_any_spelling(titles[id]) for id in ids)
    return [i for i, title in enumerate(respelt) if words and all(_stands_in(word, title) for word in words)]
