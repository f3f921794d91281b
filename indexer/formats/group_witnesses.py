"""Which tablets are witnesses of which chapter."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from indexer.formats.batch import Origin
from indexer.formats.tablets import Link, Tablet, TextLine, manuscript
from indexer.text.documents import Chapter, Document, EditionLine, Manuscript, as_manuscript

_EXEMPLAR = re.compile(r"(.+?),? (?:(ex\. ?\S.*)|\(?composite\)?)")
"""CDLI's titles: `RINAP 4 Esarhaddon 001, ex. 03`, and `RINAP 4 Esarhaddon 001 composite`."""


@dataclass
class _Draft:
    origin: Origin
    name: str = ""
    manuscripts: list[Manuscript] = field(default_factory=list)
    edition: list[EditionLine] = field(default_factory=list)


def gathered(tablets: Sequence[Tablet]) -> Iterator[tuple[Chapter, Origin]]:
    """A chapter for each text that a score, a link or a catalogue names, and one for each other tablet."""
    drafts: dict[str, _Draft] = {}
    # A catalogue may give the composition's number for only some of its exemplars.
    numbered = {_work(tablet): tablet.composition for tablet in tablets if tablet.composition}
    for tablet in tablets:
        work = _work(tablet)
        home = tablet.composition or (work and numbered.get(work, work)) or tablet.id
        for siglum, lines in tablet.witnesses().items():
            for id, part in _by_chapter(lines, home, tablet).items():
                draft = drafts.setdefault(id, _Draft(tablet.origin))
                links = [next((link for link in line.links if link.chapter == id), None) for line in part]
                own_name = (work or (tablet.title if id == tablet.id else "")) if id == home else ""
                draft.name = draft.name or next((link.name for link in links if link), "") or own_name
                draft.manuscripts.append(_witness(tablet, siglum, part, links))
        if home in drafts:
            drafts[home].edition += tablet.edition
    for id, draft in drafts.items():
        manuscripts, edition = tuple(draft.manuscripts), tuple(draft.edition)
        yield Chapter(id=id, name=draft.name, manuscripts=manuscripts, edition=edition), draft.origin


def united(name: str, tablets: Sequence[Tablet], documents: Sequence[Document]) -> Chapter:
    """One chapter with everything as its witnesses."""
    manuscripts: list[Manuscript] = []
    edition: list[EditionLine] = []
    for tablet in tablets:
        edition += tablet.edition
        for siglum, lines in tablet.witnesses().items():
            manuscripts.append(
                _witness(tablet, siglum, lines, [next(iter(line.links), None) for line in lines])
            )
    for document in documents:
        if isinstance(document, Chapter):
            manuscripts += document.manuscripts
            edition += document.edition
        else:
            manuscripts.append(as_manuscript(document, museum_number=document.id))
    return Chapter(id=name, manuscripts=tuple(manuscripts), edition=tuple(edition))


def _witness(tablet: Tablet, siglum: str, lines: list[TextLine], links: list[Link | None]) -> Manuscript:
    """`siglum` is empty unless the lines are those of one witness in a score."""
    numbers = [link.number if link else "" for link in links]
    if tablet.is_composite:
        numbers = [line.label for line in lines]
    return manuscript(siglum or _siglum(tablet), lines, numbers, "" if siglum else tablet.id)


def _work(tablet: Tablet) -> str:
    exemplar = _EXEMPLAR.fullmatch(tablet.title)
    return exemplar[1] if exemplar else ""


def _siglum(tablet: Tablet) -> str:
    exemplar = _EXEMPLAR.fullmatch(tablet.title)
    return "composite" if tablet.is_composite else (exemplar and exemplar[2]) or tablet.id


def _by_chapter(lines: list[TextLine], home: str, tablet: Tablet) -> dict[str, list[TextLine]]:
    """One tablet can hold several chapters. A line without a link stays with the line above it."""
    first = next((line.links for line in lines if line.links), ())
    if not first or tablet.is_composite:
        return {home: lines}
    parts: dict[str, list[TextLine]] = {}
    links = first
    for line in lines:
        links = line.links or links
        for id in dict.fromkeys(link.chapter for link in links):
            parts.setdefault(id, []).append(line)
    return parts
