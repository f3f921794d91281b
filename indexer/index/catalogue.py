"""What a search must know of every fragment without reading it. A fragment's place here is its ordinal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.packing import packed, unpacked
from indexer.arrays.ragged import Flags, Floats, Ints
from indexer.text.documents import Fragment
from indexer.text.names import has_prefix


class Labels(NamedTuple):
    """One of a few strings for each fragment."""

    names: NDArray[np.uint8]
    numbers: Ints

    def values(self) -> list[str]:
        names = unpacked(self.names, list[str])
        return [names[number] for number in self.numbers.tolist()]

    def containing(self, text: str) -> Flags:
        names = unpacked(self.names, list[str])
        return np.array([text.casefold() in name.casefold() for name in names], bool)[self.numbers]


def labels(values: Sequence[str]) -> Labels:
    numbers: dict[str, int] = {}
    index = np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)
    return Labels(packed(list(numbers)), index)


class Catalogue(NamedTuple):
    ids: NDArray[np.uint8]
    """Packed, and in the order that breaks ties."""
    legible: Ints
    machine_read: Flags
    period: Labels
    genre: Labels
    collection: Labels
    joins: Labels
    """The museum numbers of a fragment's known joins, one a line."""
    size: Floats
    """Rows of length, width and thickness in centimetres; NaN where unknown."""

    @property
    def counted(self) -> Flags:
        """Those that the background learns from: misreadings would teach it what no scribe wrote."""
        return ~self.machine_read


class Entry(NamedTuple):
    """One fragment's part of the catalogue."""

    id: str
    machine_read: bool
    period: str
    genre: str
    collection: str
    joins: str
    size: tuple[float | None, float | None, float | None]


def entry(f: Fragment) -> Entry:
    size = f.length, f.width, f.thickness
    return Entry(f.id, f.machine_read, f.period, f.genre, f.collection, "\n".join(f.joins), size)


def catalogue_of(entries: Sequence[Entry], legible: Ints) -> Catalogue:
    ids, machine_read, *labelled, size = zip(*entries, strict=True) if entries else [()] * len(Entry._fields)
    period, genre, collection, joins = map(labels, labelled)
    sizes = np.array(size, np.float32).reshape(-1, 3)
    read = np.array(machine_read, bool)
    return Catalogue(packed(ids), legible, read, period, genre, collection, joins, sizes)


def merged(first: Catalogue, second: Catalogue, rows: Ints) -> Catalogue:
    """These rows of both catalogues, the second's counted on from the first's."""

    def chosen(one: Any, other: Any) -> Any:
        if not isinstance(one, Labels):
            return np.concatenate([one, other])[rows]
        known = unpacked(one.names, list[str])
        both = labels([*known, *other.values()])
        return Labels(both.names, chosen(one.numbers, both.numbers[len(known) :]))

    ids = unpacked(first.ids, list[str]) + unpacked(second.ids, list[str])
    return Catalogue(packed([ids[row] for row in rows.tolist()]), *map(chosen, first[1:], second[1:]))


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Narrows a list. It never changes a score."""

    prefixes: Sequence[str] = ()
    """Of museum numbers: `K`, `Sm`."""
    chapter_prefixes: Sequence[str] = ()
    """Of chapter ids: `L/1/4`."""
    min_signs: int = 0
    """The fewest legible signs."""
    period: str = ""
    genre: str = ""
    collection: str = ""

    def fragments(self, catalogue: Catalogue, ids: Sequence[str]) -> Flags:
        keep = catalogue.legible >= self.min_signs
        if self.prefixes:
            keep &= _led_by(self.prefixes, ids)
        for field in ("period", "genre", "collection"):
            if text := getattr(self, field):
                keep &= getattr(catalogue, field).containing(text)
        return keep

    def chapters(self, ids: Sequence[str]) -> Flags:
        return _led_by(self.chapter_prefixes or [""], ids)


def _led_by(prefixes: Sequence[str], ids: Sequence[str]) -> Flags:
    keep = np.zeros(len(ids), bool)
    for prefix in [prefixes] if isinstance(prefixes, str) else prefixes:
        keep |= np.array([not prefix or has_prefix(id, prefix) for id in ids], bool)
    return keep
