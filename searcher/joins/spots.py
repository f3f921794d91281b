"""Where pieces lie on a chapter or a tablet that they duplicate, and which two lie close together."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.arrays.ragged import Doubles, Floats, Ints, members, offsets
from indexer.core.parameters import TUNED


class Spots(NamedTuple):
    """Pieces on hosts. A host is a piece or, counted down from -1, a chapter."""

    piece: Ints
    host: Ints
    bits: Floats
    first: Ints
    last: Ints
    """The host's lines; a chapter's are the verses of its collation."""

    def take(self, chosen: NDArray[Any]) -> "Spots":
        return Spots._make(column[chosen] for column in self)


def concatenated(parts: Iterable[Spots]) -> Spots:
    return Spots._make(map(np.concatenate, zip(*parts, strict=True)))


class Meetings(NamedTuple):
    """A piece's spots, each with every other spot on the same host."""

    own: Spots
    other: Spots
    weight: Doubles
    """The chance that both spots are right, discounted for a host on which many pieces lie."""

    def lines_between(self) -> Ints:
        """How many of the host's lines lie between the two; negative if they share some."""
        later_first = np.maximum(self.own.first, self.other.first)
        earlier_last = np.minimum(self.own.last, self.other.last)
        between: Ints = later_first - earlier_last - 1
        return between

    def side_by_side(self) -> NDArray[np.bool_]:
        """Whether they share two lines or more. One may be the line that a break runs through."""
        return self.lines_between() < -1

    def closeness(self) -> Doubles:
        """Their weights, faded by their distance."""
        faded: Doubles = self.weight * np.exp(-self.lines_between().clip(0) / TUNED.join_hosts.near_lines)
        return faded


class Layout:
    """Spots, to be looked up by piece and by host. `originality` has each piece's."""

    def __init__(self, spots: Spots, originality: Floats) -> None:
        tuned, pieces = TUNED.join_hosts, len(originality)
        self.spots = spots.take(np.lexsort((spots.host, spots.piece)))
        self._piece_start = offsets(np.bincount(spots.piece, minlength=pieces))
        _, self._host = np.unique(self.spots.host, return_inverse=True)
        self._by_host = np.argsort(self._host, kind="stable")
        self._host_start = offsets(np.bincount(self._host))

        is_right = 1 / (1 + np.exp((tuned.even_bits - self.spots.bits.astype(np.float64)) / tuned.spread))
        crowd = 1 + np.bincount(self._host, is_right)
        # A meeting is the product of two of these, so it is divided by the root of the crowd.
        self._weight = is_right * originality[self.spots.piece] / crowd[self._host] ** 0.25
        self.hosts = np.bincount(self.spots.piece, is_right, pieces)
        """How many hosts each piece has."""

    def of(self, piece: int) -> Spots:
        return self.spots.take(self._places(piece))

    def meetings(self, piece: int) -> Meetings:
        own = self._places(piece)
        entry, which = members(self._host_start, self._host[own])
        own, other = own[which], self._by_host[entry]
        return Meetings(self.spots.take(own), self.spots.take(other), self._weight[own] * self._weight[other])

    def all_meetings(self) -> csr_array:
        """For every two pieces, the sum of their meetings' weights."""
        shape = len(self.hosts), len(self._host_start) - 1
        on_hosts = csr_array((self._weight, self._host, self._piece_start), shape)
        return csr_array(on_hosts @ on_hosts.T)

    def _places(self, piece: int) -> Ints:
        return np.arange(self._piece_start[piece], self._piece_start[piece + 1], dtype=np.int32)
