"""Gathering the tablets that were read into chapters.

A line belongs to the chapter that its link names. Without a link, it belongs to the text that the tablet's
title or catalogue names, to a composite that it aligns with, or else to a chapter of the tablet's own.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from indexer.core.wording import counted, glossed
from indexer.formats.batch import Batch, Origin
from indexer.formats.catalogues import former_id
from indexer.formats.tablets import ChapterLink, Tablet, TextLine, fields, manuscript
from indexer.text.documents import Chapter, Document, EditionLine, Fragment, Manuscript, as_manuscript

MOST_NAMED = 8
"""Chapters that the note on one file names."""

_EXPORT = re.compile(r"(?<=\.zip)/.*|/corpusjson/.*")


class Unplaced(NamedTuple):
    """A tablet that no link ties to a composite."""

    text: Fragment
    listed_for: list[str]
    """The composites of which its catalogue makes it a source."""


Placer = Callable[[Sequence[Chapter], Sequence[Unplaced]], Iterable[dict[int, tuple[str, str]]]]
"""Aligns tablets with composites. For each tablet it gives its lines' composites and numbers there."""


@dataclass
class _Draft:
    """A chapter, while its witnesses are being gathered."""

    origin: Origin
    name: str = ""
    manuscripts: list[Manuscript] = field(default_factory=list)
    edition: list[EditionLine] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    tablets: list[Tablet] = field(default_factory=list)

    def add(self, id: str, tablet: Tablet, siglum: str, lines: list[TextLine], *, is_home: bool) -> None:
        """Add these lines of a tablet as a witness. `id` is this chapter's."""
        links = [next((link for link in line.links if link.chapter == id), None) for line in lines]
        own_name = tablet.title if id == tablet.id and not tablet.exemplar else tablet.work
        if is_home and tablet.is_composite:
            self.name = tablet.work or own_name or self.name
        elif is_home:
            self.name = self.name or own_name
        self.name = self.name or next((link.name for link in links if link), "")
        self.manuscripts.append(_witness(tablet, siglum, lines, links))
        self.tablets.append(tablet)

    def copies(self) -> list[str]:
        """The ids of its tablets, without the composite."""
        return [tablet.id for tablet in self.tablets if not tablet.is_composite]

    def chapter(self, id: str) -> Chapter:
        own = [tablet for tablet in self.tablets if tablet.id == id or tablet.is_composite]
        # A score, or a composite with its manuscripts, is the whole chapter. So is a tablet on its own.
        is_whole = own and not own[0].is_update and (len(self.manuscripts) > 1 or not own[0].is_composite)
        return Chapter(
            id=id,
            name=self.name,
            manuscripts=tuple(self.manuscripts),
            edition=tuple(self.edition),
            aliases=tuple(alias for alias in dict.fromkeys(self.aliases) if alias != id),
            partial=not is_whole,
        )


def gather(tablets: Sequence[Tablet], batch: Batch, placer: Placer | None) -> None:
    """Keep a chapter for each text that a score, link or catalogue names, and one for each other tablet."""
    former = {tablet.id: former_id(tablet) for tablet in tablets if not tablet.is_linked}
    tablets = _with_sources(tablets)
    homes = _homes(tablets)
    aligned = _aligned(tablets, homes, placer) if placer else set()
    drafts: dict[str, _Draft] = {}
    for tablet, home in zip(tablets, homes, strict=True):
        sizes: Counter[str] = Counter()
        for siglum, lines in tablet.witnesses().items():
            for id, part in _by_chapter(lines, home, tablet).items():
                draft = drafts.setdefault(id, _Draft(tablet.origin))
                draft.add(id, tablet, siglum, part, is_home=id == home)
                sizes[id] += len(part)
        if home in drafts:
            drafts[home].edition += tablet.edition
        if tablet.id in former:
            drafts[max(sizes, key=sizes.__getitem__)].aliases += former[tablet.id], tablet.id
    for id, draft in drafts.items():
        batch.keep(draft.chapter(id), draft.origin)
    _tell(drafts, aligned, batch)


def _with_sources(tablets: Sequence[Tablet]) -> list[Tablet]:
    """The tablets, and the exemplars that only a catalogue knows, which must not pass for new finds."""
    read, more = {tablet.id: tablet for tablet in tablets}, []
    for composite in tablets:
        for source in composite.sources:
            if source.id not in read:
                source.origin = composite.origin
                more.append(source)
            own = read.get(source.id, source)
            own.composition, own.exemplar = composite.id, source.exemplar
    return [*tablets, *more]


def _homes(tablets: Sequence[Tablet]) -> list[str]:
    """Each tablet's home: the id of the chapter that gets those of its lines that have no links."""
    # A catalogue may give the composition's number for only some of its exemplars.
    numbered = {tablet.work: tablet.composition for tablet in tablets if tablet.composition}
    copies = Counter(tablet.work for tablet in tablets)

    def home(tablet: Tablet) -> str:
        is_copy = tablet.work and (tablet.exemplar or tablet.is_composite or copies[tablet.work] > 1)
        return tablet.composition or (numbered.get(tablet.work, tablet.work) if is_copy else tablet.id)

    return list(map(home, tablets))


def _aligned(tablets: Sequence[Tablet], homes: list[str], placer: Placer) -> set[str]:
    """Link a project's tablets to its composites, line by line. Returns those that this alone placed."""
    projects: dict[str, list[tuple[Tablet, str]]] = {}
    for tablet, home in zip(tablets, homes, strict=True):
        if tablet.lines and (tablet.is_composite or not tablet.is_linked):
            projects.setdefault(tablet.project, []).append((tablet, home))
    return {id for members in projects.values() for id in _aligned_in_project(members, placer)}


def _aligned_in_project(members: Sequence[tuple[Tablet, str]], placer: Placer) -> Iterator[str]:
    """`members` are a project's tablets, each with its home."""
    composites = {home: tablet for tablet, home in members if tablet.is_composite}
    loose = [
        (tablet, _unplaced(tablet, home, composites))
        for tablet, home in members
        if not tablet.is_composite and (home == tablet.id or home in composites)
    ]
    if not composites or not loose:
        return
    chapters = [
        Chapter(id=id, manuscripts=(_witness(one, "", one.lines, []),)) for id, one in composites.items()
    ]
    for (tablet, one), found in zip(loose, placer(chapters, [one for _, one in loose]), strict=True):
        if len(one.listed_for) == 1:
            found = found or {0: (one.listed_for[0], "")}
        elif found:
            yield tablet.id
        for line, (chapter, number) in found.items():
            tablet.lines[line].links = (ChapterLink(chapter, "", number),)


def _unplaced(tablet: Tablet, home: str, composites: dict[str, Tablet]) -> Unplaced:
    listed_for = [id for id, composite in composites.items() if tablet.id in composite.listed]
    return Unplaced(
        Fragment(id=tablet.id, **fields(tablet.lines)), [home] if home in composites else listed_for
    )


def _tell(drafts: dict[str, _Draft], aligned: set[str], batch: Batch) -> None:
    """Say, file by file, which tablets were put together."""
    files: dict[str, dict[str, _Draft]] = {}
    for id, draft in drafts.items():
        if len({tablet.id for tablet in draft.tablets}) > 1:
            files.setdefault(_EXPORT.sub("", draft.origin.file), {})[id] = draft
    for file, grouped in files.items():
        tablets = {id for draft in grouped.values() for id in draft.copies()}
        named = [_summary(id, draft) for id, draft in sorted(grouped.items())[:MOST_NAMED]]
        how = f", {count} of them by alignment" if (count := len(tablets & aligned)) else ""
        batch.remark(
            file,
            f"grouped {len(tablets):,} tablets as manuscripts of {counted(len(grouped), 'chapter')}{how}",
            "; ".join(named) + ("; and so on." if len(grouped) > MOST_NAMED else "."),
        )


def _summary(id: str, draft: _Draft) -> str:
    title = glossed(id, draft.name)
    return f"{title} has {len(draft.copies())}"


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


def _witness(
    tablet: Tablet, siglum: str, lines: list[TextLine], links: list[ChapterLink | None]
) -> Manuscript:
    """`siglum` is empty unless the lines are those of one witness in a score."""
    numbers = tablet.numbers() if tablet.is_composite else [link.number if link else "" for link in links]
    if siglum:
        return manuscript(siglum, lines, numbers)
    number, *joins = tablet.pieces or [tablet.id]
    return replace(
        manuscript("composite" if tablet.is_composite else tablet.exemplar or tablet.id, lines, numbers),
        museum_number=number,
        joins=tuple(joins),
        other_numbers=tuple(
            other
            for other in dict.fromkeys([tablet.id, *tablet.other_numbers])
            if other not in (number, *joins)
        ),
    )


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
