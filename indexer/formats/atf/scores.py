"""The witnesses' lines of a score, as Oracc, eBL and books set them."""

import re
from collections.abc import Sequence

from indexer.formats.atf import labels, places
from indexer.formats.atf.labels import TypedLine

_LETTER = re.compile(r"[A-Za-z]{1,2}[0-9₀-₉]{1,2}|[A-Za-z]|([A-Z])\1|[A-ZŠ][a-zš]+[A-Z]\w*")
"""Sigla as books and eBL choose them: `A`, `b₂`, `AA`, `NinNA1`."""
_COLON = re.compile(r"(?P<siglum>\S{1,40}?)(?: (?P<where>[^:]{1,30}))? ?:(?: |$)(?P<text>.*)")
_MANUSCRIPT = re.compile(r"(?:Ms|MS|Manuscript|Witness|Exemplar|Ex)\.? (\S{1,40}?):?(?: [(=].*)?")
_SECTION = re.compile(r"§ ?([0-9]{1,9}[a-z]?'*)\.?(?: |$)(.*)")


def with_sigla(entries: Sequence[TypedLine], *, is_score: bool) -> list[TypedLine]:
    """The entries, with those of witnesses taken apart. `is_score` is whether the text says `@score`."""
    entries = _under_headings(entries)
    texts = {n: one for n, one in enumerate(entries) if not one.text.startswith(labels.CONTROL)}
    found = {n: line for n, one in texts.items() if (line := _oracc(one, is_score))}
    numbered = {
        n for n, one in texts.items() if labels.NUMBERED.match(one.text) or labels.PLACED.match(one.text)
    }
    others = {n: one for n, one in texts.items() if n not in found and n not in numbered}
    found |= _in_book_forms(others, {line.siglum for line in found.values()}, len(numbered))
    return [found.get(n, one) for n, one in enumerate(entries)]


def _in_book_forms(
    entries: dict[int, TypedLine], sure_sigla: set[str], numbered: int
) -> dict[int, TypedLine]:
    """The witnesses' lines among these, in a text that has so many `numbered` lines besides.

    Unlike Oracc's form, these can be a tablet's own signs, so they count only among their like.
    """
    marked = {n: line for n, one in entries.items() if (line := _ebl(one) or _with_colon(one))}
    bare = {n: line for n, one in entries.items() if n not in marked and (line := _bare(one))}
    sigla = sure_sigla | _sigla(marked)
    most_are_marked = 2 * len(marked) > len(entries) - len(bare) and 3 * len(marked) >= numbered
    if sure_sigla or (most_are_marked and (numbered or len(sigla) > 1)):
        return marked | {n: line for n, line in bare.items() if line.siglum in sigla}
    most_are_bare = len(bare) >= max(numbered, 0.8 * len(entries))
    return bare if numbered and most_are_bare and len(_sigla(bare)) > 1 else {}


def _sigla(lines: dict[int, TypedLine]) -> set[str]:
    return {line.siglum for line in lines.values()}


def _under_headings(entries: Sequence[TypedLine]) -> list[TypedLine]:
    """Manuscripts that follow one another, each under `Ms. A`, with `§12` for the lines of the chapter."""
    heads = [_MANUSCRIPT.fullmatch(one.text) for one in entries]
    manuscripts = sum(map(bool, heads))
    siglum, number, found = "", "", []
    for one, head in zip(entries, heads, strict=True):
        if head:
            siglum, number = head[1] if manuscripts > 1 else "", ""
            found.append(TypedLine(one.line, "@tablet"))
        elif section := _SECTION.match(one.text):
            number, text = section.groups()
            if manuscripts and not text:
                continue
            if not siglum and not labels.NUMBERED.match(text):
                text = f"{number}. {text}"
            found.append(TypedLine(one.line, text, siglum=siglum, number=number))
        else:
            found.append(one._replace(siglum=siglum, number=number) if siglum else one)
    return found


def _oracc(entry: TypedLine, is_score: bool) -> TypedLine | None:
    if (oracc := labels.WITNESS.match(entry.text)) and (oracc["where"] or is_score):
        *where, label = oracc["where"].split("_")
        place = " ".join(labels.SHORT_SIDES.get(part, part) for part in where if part)
        return TypedLine(entry.line, oracc["text"], label, oracc["siglum"], place)
    return None


def _ebl(entry: TypedLine) -> TypedLine | None:
    line = labels.ebl_witness(entry.text)
    return _placed(entry, *line) if line else None


def _with_colon(entry: TypedLine) -> TypedLine | None:
    """`A: a-na`, `A o 3: a-na` and `A: o 3 a-na`."""
    line = _COLON.match(entry.text) if ":" in entry.text[:75] else None
    if not line or not (line["siglum"][0].isupper() or _LETTER.fullmatch(line["siglum"])):
        return None
    if not line["where"]:
        return _rest(entry, line["siglum"], line["text"]) if entry.text[len(line["siglum"])] == ":" else None
    where = labels.NUMBERED.fullmatch(line["where"])
    return (
        _placed(entry, line["siglum"], where)._replace(text=line["text"])
        if where and not where["text"]
        else None
    )


def _bare(entry: TypedLine) -> TypedLine | None:
    siglum, _, rest = entry.text.partition(" ")
    if siglum in "xX" or not _LETTER.fullmatch(siglum):
        return None
    # eBL gives a manuscript's place even where only a ruling or a note follows.
    return _rest(entry, siglum, "" if places.headings(f"{rest}.") else rest)


def _rest(entry: TypedLine, siglum: str, text: str) -> TypedLine:
    where = labels.NUMBERED.match(text)
    if where and labels.is_surely_numbered(where):
        return _placed(entry, siglum, where)
    return TypedLine(entry.line, text, "", siglum)


def _placed(entry: TypedLine, siglum: str, line: re.Match[str]) -> TypedLine:
    return TypedLine(entry.line, line["text"], line["label"], siglum, places.named(line))
