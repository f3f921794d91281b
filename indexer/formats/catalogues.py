"""Reading a tablet's museum numbers, and the work that it copies, from its title or its catalogue entry."""

import re
from collections.abc import Mapping
from typing import Any

from indexer.formats.batch import Origin
from indexer.formats.tablets import Tablet, oracc_id
from indexer.text.museum_numbers import names_a_collection, pieces

Entry = Mapping[str, Any]

_EXEMPLAR = re.compile(r"(.+?),? (?:(ex(?:\. ?|emplar )\S.*)|\(?composite\)?)")
"""`RINAP 4 Esarhaddon 001, ex. 03`, and `RINAP 4 Esarhaddon 001 composite`."""
_COMPOSITION = re.compile(r"\bQ[0-9]{6}\b")
_NUMBERED_WORK = re.compile(r"(.+) \((Q[0-9]{6})\)")
_SOURCE = re.compile(r"\b[PX][0-9]{6}\b")
_COMPOSITION_KEYS = ("composite_no", "composite_id", "composite_witness", "id_composite", "q_number", "q_no")


def read_title(tablet: Tablet) -> None:
    """Take in a header such as `K 01820 + K 16020 = RINAP 3 Sennacherib 89 (Q003563) exemplar 6`."""
    *others, last = parts = [part.strip() for part in tablet.title[:2000].split(" = ")]
    if exemplar := _EXEMPLAR.fullmatch(last):
        tablet.work, tablet.exemplar = exemplar[1], exemplar[2] or ""
    elif others and not any(map(names_a_collection, pieces(last))):
        tablet.work = last
    if numbered := _NUMBERED_WORK.fullmatch(tablet.work or last):
        tablet.work, tablet.composition = numbered.groups()
    _take_numbers(tablet, others if tablet.work else parts)


def former_id(tablet: Tablet) -> str:
    """The chapter that gabari 0.2.0 made of a tablet without links. A workspace may still hold it."""
    exemplar = _EXEMPLAR.fullmatch(tablet.title[:2000])
    return exemplar[1] if exemplar and not (exemplar[2] or "").startswith("exemplar") else tablet.id


def _take_numbers(tablet: Tablet, names: list[str]) -> None:
    if not tablet.is_composite:
        found = [number for name in names for number in pieces(name)]
        tablet.pieces = tablet.pieces or list(filter(names_a_collection, found))
        tablet.other_numbers += found


def describe(tablet: Tablet, given: Entry) -> None:
    """Take in a catalogue's fields. CDLI's `Museum no.` is Oracc's `museum_no`."""
    entry = _tidy(given)
    tablet.period = entry.get("period", "").partition(" (")[0]
    tablet.genre = entry.get("genre", "")
    tablet.collection = entry.get("collection", "")
    tablet.publication = entry.get("primary_publication", "")
    dug = entry.get("excavation_no", "")
    if re.search("Huzirina|Sultantepe", entry.get("provenience", "")):
        dug = re.sub(r"(?<![\w/-])(?<!SU )(?=(?:19)?5[12][/,])", "SU ", dug)
    numbers = [pieces(cited) for cited in (entry.get("museum_no", ""), entry.get("accession_no", ""), dug)]
    tablet.pieces = next(filter(None, numbers), tablet.pieces)
    tablet.other_numbers += [number for some in numbers for number in some]
    if designation := entry.get("designation"):
        _take_numbers(tablet, [designation])
        title = entry.get("title") or entry.get("popular_name") or entry.get("subgenre", designation)
        tablet.title = designation if title in designation else f"{designation}: {title}"
    works = {id for key in _COMPOSITION_KEYS for id in _COMPOSITION.findall(entry.get(key, ""))} - {tablet.id}
    if len(works) == 1:
        (tablet.composition,) = works


def _tidy(entry: Entry) -> dict[str, str]:
    return {
        key.lower().strip(" .").replace(" ", "_").replace("composite_number", "composite_no"): text.strip()
        for key, text in entry.items()
        if isinstance(text, str) and text.strip()
    }


class ProjectCatalogue:
    """The catalogue of an Oracc project, which describes its texts and lists each composite's exemplars."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self.exemplars: dict[str, list[tuple[str, str]]] = {}
        """The ids and sigla of each composite's, by its designation."""
        for id, entry in entries.items():
            if work := entry.get("Q_designation"):
                exemplar = _EXEMPLAR.fullmatch(str(work)[:2000])
                name, siglum = exemplar.groups("") if exemplar else (str(work), "")
                self.exemplars.setdefault(name, []).append((id, siglum))

    def describe(self, tablet: Tablet) -> None:
        entry = self.entries.get(tablet.id.rpartition(":")[2], {})
        describe(tablet, entry)
        if not tablet.is_composite:
            return
        for id, siglum in self.exemplars.get(str(entry.get("designation")), ()):
            project = str(self.entries[id].get("project") or tablet.project)
            tablet.sources.append(source := Tablet(oracc_id(id, project), Origin(""), exemplar=siglum))
            describe(source, self.entries[id])
        for id in _SOURCE.findall(str(entry.get("sources", ""))):
            describe(source := Tablet(oracc_id(id, tablet.project), Origin("")), self.entries.get(id, {}))
            tablet.listed.add(source.id)
            tablet.other_numbers += source.other_numbers
        tablet.other_numbers += pieces(str(entry.get("exemplars", "")))
