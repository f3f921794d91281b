"""What the catalogue says for or against two pieces being one tablet."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.ragged import Doubles, Flags, Ints
from indexer.core.parameters import TUNED
from indexer.index.catalogue import Catalogue, labels

_DIGS = {
    "Nineveh": r"(?:K|Sm|DT|Rm|Rm-II|Ki|Th|Bu)\.|BM\.(?:9[89]|12[0-8]|13[45])[0-9]{3}(?![0-9])"
    r"|(?:1879,0708|1880,0719|1881,0204|1881,0727|1882,0323|1882,0522|1883,0118|1889,0426|1891,0509"
    r"|1895,0406|1902,0510|1904,1009|1905,0409)\.",
    "the British Museum's Babylonian collections": r"(?:BM|Sp|Sp-II|Sp-III|Rm-IV)\.",
    "Nippur": r"(?:CBS|N|N-III|Ni|UM|HS)\.",
    "Ur": r"U\.",
    "Nimrud": r"ND\.",
    "Sultantepe": r"SU-19",
    "the Yale collections": r"(?:YBC|NBC|MLC|NCBT|GCBC)\.",
    "the Iraq Museum": r"(?:IM|W)\.",
    "the Ashmolean": r"Ashm-",
    "the Louvre": r"AO\.",
    "Berlin": r"VAT\.",
}
"""By how their museum numbers start. Pieces that joined across these are rare."""
DIGS = list(_DIGS)
_NUMBER = re.compile("(?:" + "|".join(f"({start})" for start in _DIGS.values()) + ")")
_SERIAL = re.compile(r"([^.]*)\.([0-9]{1,9})")

FIELDS = ("collection", "period", "genre")
NAMED_DISTANCE = 300
"""Museum numbers that are this close together are named as a reason."""


def _numbered(values: Sequence[str]) -> Ints:
    """The same number for the same value; 0 for none."""
    return labels(["", *values]).numbers[1:]


def _differ(ones: NDArray[Any], others: NDArray[Any]) -> Flags:
    """Where both are known, and not the same."""
    different: Flags = (ones != others) & (ones > 0) & (others > 0)
    return different


def _broadly(value: str) -> str:
    """A genre without its finer divisions, and any value without its capitals and doubts."""
    parts = re.split(r"\s*[/>;→➝]\s*", value.casefold().strip(" ?()"))
    kept = 2 if parts[0] in ("canonical", "archival") else 1
    return " ".join(parts[:kept])


class Provenance:
    """The catalogue of some pieces, ready to be compared."""

    def __init__(self, ids: Sequence[str], catalogue: Catalogue) -> None:
        self._dig, self._serial = np.zeros(len(ids), np.int32), np.zeros(len(ids), np.int64)
        series = [""] * len(ids)
        for n, id in enumerate(ids):
            if dig := _NUMBER.match(id):
                self._dig[n] = dig.lastindex or 0
                if serial := _SERIAL.match(id):
                    series[n], self._serial[n] = serial[1], int(serial[2])
        self._series = _numbered(series)
        self._values = {field: getattr(catalogue, field).values() for field in FIELDS}
        self._kinds = {field: _numbered(list(map(_broadly, own))) for field, own in self._values.items()}
        self._thickness = catalogue.size[:, 2]

    def other_digs(self, pieces: NDArray[Any], others: NDArray[Any]) -> Flags:
        return _differ(self._dig[pieces], self._dig[others])

    def bits(self, piece: int) -> Doubles:
        """What the catalogue says of each piece, beside this one."""
        tuned = TUNED.join_catalogue
        same_series = (self._series == self._series[piece]) & (self._series > 0)
        distance = np.where(same_series, np.abs(self._serial - self._serial[piece]), np.inf)
        bits: Doubles = tuned.near_numbers * np.log1p(tuned.nearby / (tuned.next_numbers + distance))

        other_dig = _differ(self._dig, self._dig[piece])
        bits[other_dig] += tuned.other_dig
        bits[(self._dig != self._dig[piece]) & ~other_dig] += tuned.unknown_dig
        against = (tuned.other_collection, tuned.other_period, tuned.other_genre)
        for kinds, cost in zip(self._kinds.values(), against, strict=True):
            bits[_differ(kinds, kinds[piece])] += cost

        own = self._thickness[piece]
        difference = np.abs(self._thickness - own) / np.maximum(self._thickness, own).clip(1e-6)
        likeness = np.clip(1 - difference / tuned.even_thickness, -1, 1)
        bits += tuned.thickness * np.nan_to_num(likeness)
        return bits

    def reasons(self, piece: int, other: int) -> Iterator[str]:
        if self._dig[piece] and self._dig[other]:
            yield self._about_digs(piece, other)
        for field, kinds in self._kinds.items():
            own, theirs = self._values[field][piece], self._values[field][other]
            if _differ(kinds[piece], kinds[other]):
                yield f"but their {field}s differ: {own}, {theirs}"
            elif kinds[piece] and kinds[other]:
                yield f"same {field}: {own}"
        if not np.isnan(self._thickness[[piece, other]]).any():
            yield f"they are {self._thickness[piece]:.1f} and {self._thickness[other]:.1f} cm thick"

    def _about_digs(self, piece: int, other: int) -> str:
        dig, other_dig = DIGS[self._dig[piece] - 1], DIGS[self._dig[other] - 1]
        if dig != other_dig:
            return f"but one is from {dig} and the other from {other_dig}"
        same_series = self._series[piece] and self._series[piece] == self._series[other]
        distance = abs(int(self._serial[piece] - self._serial[other]))
        if same_series and distance <= NAMED_DISTANCE:
            return f"both are from {dig}, with numbers {distance} apart"
        return f"both are from {dig}"
