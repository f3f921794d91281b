"""Texts that belong together: they share entries, or one ends with the catchline of the next."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from searcher.groups.clustering import Support, clusters
from searcher.groups.links import GROUPING, Linked
from searcher.groups.overlaps import catchlines


def _order(texts: set[int], follows: set[tuple[int, int]]) -> list[int]:
    """Those of the texts whose order is known."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for earlier, later in sorted(follows):
        if earlier in texts and later in texts:
            sorter.add(later, earlier)
    try:
        return list(sorter.static_order())
    except CycleError:
        return []


def in_series(sets: Sequence[set[int]], links: Linked) -> list[tuple[int | None, int]]:
    """For each set: the largest one of its series, or None; and its place in the known order, or 0."""
    home = np.full(len(links.links.lines.text_line), -1)
    for n, members in enumerate(sets):
        home[list(members)] = n
    pairs, passages = links.found.pairs, links.passages
    tablets = np.column_stack([pairs.one, pairs.other])[passages.pair]
    texts = home[tablets]
    across = (
        (texts >= 0).all(axis=1) & (texts[:, 0] != texts[:, 1]) & (passages.bits >= GROUPING.shared_entry)
    )
    weight: dict[tuple[int, int], float] = defaultdict(float)
    for (one, other), count in Counter(map(tuple, np.sort(texts[across]).tolist())).items():
        weight[one, other] = count / GROUPING.shared_entries
    follows: set[tuple[int, int]] = set()
    for upper in (0, 1):
        for row in texts[across & catchlines(passages, links.links.lines, upper)].tolist():
            follows.add((row[upper], row[1 - upper]))
            weight[min(row), max(row)] += 1
    found: list[tuple[int | None, int]] = [(None, 0)] * len(sets)
    joining = [(one, other, Support(value)) for (one, other), value in sorted(weight.items())]
    # A series may be of any length, so its texts count as having none.
    tuned = GROUPING._replace(core=0.0, least_link=1.0, share=GROUPING.series_share)
    for series in clusters(joining, np.zeros(len(sets)), [], tuned):
        largest, order = max(series, key=lambda n: (len(sets[n]), -n)), _order(series, follows)
        for n in series:
            found[n] = largest, order.index(n) + 1 if n in order else 0
    return found
