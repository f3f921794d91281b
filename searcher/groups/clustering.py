"""From linked fragments to sets that carry one text. A tablet that holds several is in several sets."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator

from searcher.groups.links import GROUPING

Graph = dict[int, dict[int, float]]
"""For each fragment, the bits of its links."""


class _Merging:
    """Sets of fragments, each under one member's number, and the summed weights of the links between them."""

    def __init__(self, graph: Graph, apart: Iterable[tuple[int, int]]) -> None:
        # By the root, many slight links count for more than one long one.
        self.between = {one: {other: bits**0.5 for other, bits in own.items()} for one, own in graph.items()}
        self.volume = {one: sum(own.values()) for one, own in self.between.items()}
        self.members = {one: {one} for one in graph}
        self.barred: dict[int, set[int]] = defaultdict(set)
        for one, other in apart:
            self.barred[one].add(other)

    def closeness(self, one: int, other: int) -> float:
        return float(self.between[one][other] / (self.volume[one] * self.volume[other]) ** 0.5)

    def merge(self, one: int, other: int) -> int | None:
        """Returns the number of the merged set, or None if a reviewer has set two of their members apart."""
        if one == other or self.barred[one] & self.members[other]:
            return None
        if len(self.between[one]) < len(self.between[other]):
            one, other = other, one
        self.members[one] |= self.members.pop(other)
        self.barred[one] |= self.barred[other]
        self.volume[one] += self.volume[other]
        for third, weight in self.between.pop(other).items():
            del self.between[third][other]
            if third != one:
                self.between[one][third] = self.between[third][one] = self.between[one].get(third, 0) + weight
        return one

    def merge_closest_first(self) -> None:
        between, volume = self.between, self.volume
        waiting = [(-self.closeness(a, b), a, b) for a in between for b in between[a] if a < b]
        heapq.heapify(waiting)
        while waiting:
            key, a, b = heapq.heappop(waiting)
            current = a in between and b in between and key == -self.closeness(a, b)
            close = current and between[a][b] >= GROUPING.share * min(volume[a], volume[b])
            if close and (merged := self.merge(a, b)) is not None:
                for other in between[merged]:
                    heapq.heappush(waiting, (-self.closeness(merged, other), merged, other))


def _connected(graph: Graph, fragments: set[int]) -> Iterator[set[int]]:
    left = set(fragments)
    for first in sorted(fragments):
        if first in left:
            left.remove(first)
            reached = [first]
            for one in reached:
                further = graph[one].keys() & left
                left -= further
                reached += further
            yield set(reached)


def _copies(graph: Graph, tablet: int, among: set[int]) -> int:
    return sum(bits >= GROUPING.duplicate for other, bits in graph[tablet].items() if other in among)


def _parted(graph: Graph, cluster: set[int]) -> Iterator[set[int]]:
    """The set, cut at each tablet that alone holds two well-attested texts together."""
    for tablet in sorted(one for one in cluster if _copies(graph, one, cluster) >= 2 * GROUPING.copies):
        parts = _connected(graph, cluster - {tablet})
        texts = sorted((part for part in parts if _copies(graph, tablet, part) >= GROUPING.copies), key=len)
        if len(texts) > 1:
            yield from _parted(graph, texts[0] | {tablet})
            yield from _parted(graph, cluster - texts[0])
            return
    yield cluster


def clusters(graph: Graph, accepted: list[tuple[int, int]], apart: list[tuple[int, int]]) -> list[set[int]]:
    """`accepted` pairs end up together, and pairs that are `apart` do not. Each is listed both ways."""
    for one, other in accepted:
        graph.setdefault(one, {})[other] = max(GROUPING.core, graph.get(one, {}).get(other, 0))
    merging = _Merging(graph, apart)
    for pair in accepted:
        merging.merge(*(next(n for n, own in merging.members.items() if one in own) for one in pair))
    merging.merge_closest_first()
    return [
        part
        for cluster in merging.members.values()
        if any(
            bits >= GROUPING.core and other in cluster
            for one in cluster
            for other, bits in graph[one].items()
        )
        for part in _parted(graph, cluster)
    ]
