"""How the fragments differ from those of the main segment, and their ordinals in spite of it."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.packing import unpacked
from indexer.arrays.ragged import Ints
from indexer.background.counts import RunCounts
from indexer.index.catalogue import Catalogue
from indexer.text.names import loose


class Changes(NamedTuple):
    gone: Ints
    """The main segment's slots of the fragments that were removed or replaced."""
    added: Catalogue
    place: Ints
    """The ordinal of each added fragment."""
    counts: RunCounts
    """The background's changed rows."""


def located(main: Catalogue, changed: Sequence[str], added: Catalogue) -> tuple[Ints, Ints]:
    """`Changes.gone` and `Changes.place`, for changed ids that are in order."""
    ids, existing = unpacked(main.ids, list[str]), set(unpacked(added.ids, list[str]))
    gone: list[int] = []
    place: list[int] = []
    for id in changed:
        slot = bisect_left(ids, (loose(id), id), key=lambda other: (loose(other), other))
        if id in existing:
            place.append(slot - len(gone) + len(place))
        if ids[slot : slot + 1] == [id]:
            gone.append(slot)
    return np.array(gone, np.int32), np.array(place, np.int32)


class Numbering(NamedTuple):
    """From ordinals to slots and back. Slots are counted on from the main segment through the small one."""

    slot: Ints
    ordinal: Ints
    """-1 for a fragment that is gone."""
    in_main: int


def numbering(in_main: int, changes: Changes | None) -> Numbering:
    slot = np.arange(in_main, dtype=np.int32)
    if changes is None:
        return Numbering(slot, slot, in_main)
    added = np.arange(len(changes.place))
    slot = np.insert(np.delete(slot, changes.gone), changes.place - added, in_main + added)
    ordinal = np.full(in_main + len(added), -1, np.int32)
    ordinal[slot] = np.arange(len(slot))
    return Numbering(slot, ordinal, in_main)
