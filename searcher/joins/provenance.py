"""What the catalogue says for or against two pieces being one tablet."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.ragged import Doubles, Flags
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

OTHER_DIG, UNKNOWN_DIG = -8.0, -1.0
NEAR_NUMBERS, NEARBY, NEXT = 0.8, 3000.0, 10.0
"""The bits of two numbers in one series are `NEAR_NUMBERS * log(1 + NEARBY / (NEXT + distance))`."""
NAMED_DISTANCE = 300
OTHER = {"collection": -2.0, "period": -4.0, "genre": -1.5}
SAME_THICKNESS, OTHER_THICKNESS, THICKNESS_WITHIN = 0.5, -0.5, 0.15
"""It counts for little, since a piece may have lost one side."""


def _kinds(values: Sequence[str]) -> NDArray[Any]:
    """A number for each value; 0 for none."""
    return labels(["", *values]).numbers[1:]


def _differ(kinds: NDArray[Any], piece: int) -> Flags:
    different: Flags = (kinds != kinds[piece]) & (kinds > 0) & (kinds[piece] > 0)
    return different


class Provenance:
    """The catalogue of some pieces, ready to be compared."""

    def __init__(self, ids: Sequence[str], catalogue: Catalogue) -> None:
        self._dig = np.array([found.lastindex if (found := _NUMBER.match(id)) else 0 for id in ids], np.int32)
        serials = [
            _SERIAL.match(id) if dig else None for id, dig in zip(ids, self._dig.tolist(), strict=True)
        ]
        self._series = _kinds([found[1] if found else "" for found in serials])
        self._serial = np.array([int(found[2]) if found else 0 for found in serials], np.int64)
        self._values = {field: getattr(catalogue, field).values() for field in OTHER}
        self._kinds = {field: _kinds(list(map(_broadly, values))) for field, values in self._values.items()}
        self._thickness = catalogue.size[:, 2]

    def _distance(self, piece: int) -> Doubles:
        same = (self._series == self._series[piece]) & (self._series > 0)
        return np.where(same, np.abs(self._serial - self._serial[piece]), np.inf)

    def _as_thick(self, piece: int) -> Flags:
        own = self._thickness[piece]
        alike: Flags = np.abs(self._thickness - own) <= THICKNESS_WITHIN * np.maximum(self._thickness, own)
        return alike

    def other_digs(self, pieces: NDArray[Any], others: NDArray[Any]) -> Flags:
        different: Flags = (self._dig[pieces] != self._dig[others]) & (
            self._dig[pieces] * self._dig[others] > 0
        )
        return different

    def bits(self, piece: int) -> Doubles:
        """For each piece, beside this one."""
        bits = np.where(_differ(self._dig, piece), OTHER_DIG, UNKNOWN_DIG * (self._dig != self._dig[piece]))
        bits += NEAR_NUMBERS * np.log1p(NEARBY / (NEXT + self._distance(piece)))
        for field, against in OTHER.items():
            bits += against * _differ(self._kinds[field], piece)
        measured = ~np.isnan(self._thickness + self._thickness[piece])
        bits += measured * np.where(self._as_thick(piece), SAME_THICKNESS, OTHER_THICKNESS)
        return bits

    def reasons(self, piece: int, other: int) -> Iterator[str]:
        pair = [piece, other]
        dig, its_dig = self._dig[pair].tolist()
        if dig and its_dig:
            apart = abs(int(self._serial[piece] - self._serial[other]))
            near = self._series[piece] == self._series[other] > 0 and apart <= NAMED_DISTANCE
            if dig == its_dig:
                yield f"both are from {DIGS[dig - 1]}" + f", with numbers {apart} apart" * bool(near)
            else:
                yield f"but one is from {DIGS[dig - 1]} and the other from {DIGS[its_dig - 1]}"
        for field, kinds in self._kinds.items():
            own, its = (self._values[field][n] for n in pair)
            if kinds[pair].all():
                yield (
                    f"same {field}: {own}"
                    if kinds[piece] == kinds[other]
                    else f"but their {field}s differ: {own}, {its}"
                )
        if not np.isnan(self._thickness[pair]).any():
            yield "they are {:.1f} and {:.1f} cm thick".format(*self._thickness[pair])


def _broadly(value: str) -> str:
    """A genre without its finer divisions, and any value without its capitals and doubts."""
    parts = re.split(r"\s*[/>;→➝]\s*", value.casefold().strip(" ?()"))
    return " ".join(parts[: 2 if parts[0] in ("canonical", "archival") else 1]) if value else ""
