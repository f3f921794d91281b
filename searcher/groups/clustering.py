"""From weighted links to sets of tablets that carry one text.

Sets merge, the closest first, while the links between two are a fair part of those within them.
"""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from indexer.arrays.ragged import Doubles
from indexer.core.parameters import Grouping


class Support(NamedTuple):
    """What some pairs say about their tablets being one text."""

    weight: float = 0.0
    parting: float = 0.0
    agreeing: float = 0.0
    """The strength of those whose tablets go on and differ, and of those that agree over many lines. A scrap
    adds to neither, since it fits every text that has its few lines."""

    def plus(self, other: "Support") -> "Support":
        return Support(
            self.weight + other.weight, self.parting + other.parting, self.agreeing + other.agreeing
        )


Link = tuple[int, int, Support]
"""Two tablets, and their pair's support."""


class _Set:
    """Tablets, with their links to other sets."""

    def __init__(self, tablet: int, length: float) -> None:
        self.members = {tablet}
        self.length = length
        """About how many different lines the members have."""
        self.barred: set[int] = set()
        """The tablets that reviewers have set apart from one of the members."""
        self.between: dict[int, Support] = {}
        """By another set's number: that of all links with it."""
        self.volume = 0.0
        self.links = 0
        """The weight and the count of all the members' links that have a weight."""


class _Merging:
    """Sets of tablets, each under one member's number."""

    def __init__(
        self, links: Iterable[Link], lengths: Doubles, apart: Iterable[tuple[int, int]], tuned: Grouping
    ) -> None:
        self._tuned = tuned
        self.sets: dict[int, _Set] = {}
        for one, other, support in links:
            for own, partner in ((one, other), (other, one)):
                found = self.sets.get(own) or self.sets.setdefault(own, _Set(own, float(lengths[own])))
                found.between[partner] = support
                found.volume += support.weight
                found.links += support.weight > 0
        for pair in apart:
            for own, partner in (pair, pair[::-1]):
                if own in self.sets:
                    self.sets[own].barred.add(partner)

    def _needed(self, one: _Set, other: _Set, support: Support) -> float:
        """The weight that it takes for two sets to be one text."""
        tuned, volume = self._tuned, min(one.volume, other.volume)
        # One tablet of a series holds only so many lines, so a longer text takes more evidence.
        length = one.length + other.length
        length *= (2 * min(one.length, other.length) / max(length, 1)) ** tuned.evenness
        share = min(tuned.share * (1 + (length / tuned.usual_length) ** tuned.growth), tuned.most_share)
        # Where a text has many copies, each pair of them has a small part of their links, but a usual one.
        usual_link = max(one.volume / one.links, other.volume / other.links)
        fair_part = min(share * volume, tuned.dense * usual_link * len(one.members) * len(other.members))
        # A few copies seem to part at the unmarked end of a side. If nearly all do, the texts do.
        parted = support.parting / (support.parting + support.agreeing + tuned.undecided)
        return float(max(fair_part, (parted / tuned.parted) ** tuned.parted_power * volume))

    def _closeness(self, a: int, b: int) -> float:
        """Above 0 if the two sets are one text."""
        one, other = self.sets[a], self.sets[b]
        support = one.between[b]
        if support.weight < self._tuned.least_link or one.barred & other.members:
            return 0.0
        if support.weight < self._needed(one, other, support):
            return 0.0
        return float(support.weight / (one.volume * other.volume) ** 0.5)

    def _merge(self, kept: int, gone: int) -> list[int]:
        """Returns the sets with which the merged one's links have grown."""
        one, other = self.sets[kept], self.sets.pop(gone)
        one.members |= other.members
        one.barred |= other.barred
        one.length += other.length
        one.volume += other.volume
        one.links += other.links
        del one.between[gone], other.between[kept]
        for third, support in other.between.items():
            del self.sets[third].between[gone]
            one.between[third] = self.sets[third].between[kept] = support.plus(
                one.between.get(third, Support())
            )
        return list(other.between)

    def merge_closest_first(self) -> None:
        sets, waiting, latest = self.sets, list[tuple[float, int, int]](), dict[tuple[int, int], float]()

        def wait(a: int, b: int) -> None:
            """Queue two sets as they are now. That outdates their earlier entries."""
            closeness = latest[min(a, b), max(a, b)] = self._closeness(a, b)
            if closeness:
                heapq.heappush(waiting, (-closeness, min(a, b), max(a, b)))

        for a, found in sets.items():
            for b in found.between:
                if a < b:
                    wait(a, b)
        while waiting:
            key, a, b = heapq.heappop(waiting)
            if a not in sets or b not in sets or latest[a, b] != -key:
                continue
            # A set that grows is a little less close to all others. It would take too long to queue
            # them anew for each tablet that it gains.
            if self._closeness(a, b) < -key * self._tuned.still_closest:
                wait(a, b)
                continue
            gone, kept = sorted((a, b), key=lambda own: (len(sets[own].between), own))
            for third in self._merge(kept, gone):
                wait(kept, third)


def clusters(
    links: Iterable[Link], lengths: Doubles, apart: Iterable[tuple[int, int]], tuned: Grouping
) -> list[set[int]]:
    """The sets that have a `core` link. Pairs that are `apart` do not end up in one.

    `lengths` has each tablet's part of its text's lines.
    """
    links = list(links)
    merging = _Merging(links, lengths, apart, tuned)
    merging.merge_closest_first()
    home = {tablet: number for number, found in merging.sets.items() for tablet in found.members}
    cores = ((one, other) for one, other, support in links if support.weight >= tuned.core)
    cored = {home[one] for one, other in cores if home[one] == home[other]}
    return [merging.sets[number].members for number in sorted(cored)]
