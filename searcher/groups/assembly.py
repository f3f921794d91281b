"""The corpus's groups as derived data: who belongs to each, with which lines, and what it is called."""

from collections import Counter
from typing import NamedTuple

from indexer.backends.derived import Derived
from indexer.core.progress import Progress, silent
from searcher.corpus import Corpus
from searcher.groups.all_pairs import all_pairs
from searcher.groups.clustering import clusters
from searcher.groups.links import links
from searcher.groups.passages import add_further_texts, count_lines, meetings, passages, written_lines
from searcher.review.flags import TOPICS, pair_flags
from searcher.search.duplicates import precedences

PREFIX = "group:"


class Part(NamedTuple):
    """What one fragment has of a group's text."""

    fragment: str
    bits: float
    """The score of its best pair in the group."""
    lines: list[int] | None
    """For a tablet that holds several texts, counted from 0."""
    same_tablet_as: str


class Assembled(NamedTuple):
    main: str
    """The tablet that it is named after."""
    parts: list[Part]
    lines: int
    """How many different lines its parts have."""
    shared_lines: int
    """How many of those stand on two or more."""

    @property
    def id(self) -> str:
        return PREFIX + self.main


GROUPS = Derived("groups", list[Assembled], ("fragment",), shared=True)


def assembled(corpus: Corpus, progress: Progress = silent) -> list[Assembled]:
    """All groups, those with the most shared lines first."""
    backend = corpus.backend

    def build() -> list[Assembled]:
        return _assemble(corpus, [group.main for group in last_assembled(corpus)], progress)

    def read() -> list[Assembled]:
        decided = sorted((id, sorted(own.items())) for id, own in pair_flags(backend).items() if own)
        return GROUPS.get(backend, build, decided)

    return backend.cache.remembered("groups", TOPICS, read)


def last_assembled(corpus: Corpus) -> list[Assembled]:
    """The groups as they were last worked out, if ever. It takes no time."""
    return GROUPS.last(corpus.backend) or []


def _assemble(corpus: Corpus, names: list[str], progress: Progress) -> list[Assembled]:
    """`names` are the tablets that groups were named after before."""
    index, found = corpus.backend.index, all_pairs(corpus, progress)
    ids, linked = index.fragment_ids(), links(corpus, found)
    met = meetings(linked)
    graph = {one: {other: link.bits for other, link in own.items()} for one, own in met.items()}
    sets = clusters(graph, linked.accepted, linked.apart)
    rank = precedences(index).tolist()
    mains = _mains(sets, rank, [index.fragment_ordinals().get(name, -1) for name in names])
    add_further_texts(sets, met, set(linked.apart))
    written, groups = written_lines(index, sorted(set().union(*sets))), []
    twins = dict(zip(*(side[found.same_tablet].tolist() for side in found.pairs[:2]), strict=True))
    for main, members in zip(mains, passages(index, sets, met), strict=True):
        parts = [
            Part(
                ids[one],
                max((link.score for other, link in met[one].items() if other in members), default=0.0),
                members[one],
                ids[twins[one]] if twins.get(one) in members else "",
            )
            for one in sorted(members, key=lambda one: (one != main, -rank[one]))
        ]
        lines = {(one, n) for one, own in members.items() for n in written[one] if not own or n in own}
        groups.append(Assembled(ids[main], parts, *count_lines(lines, met)))
    return sorted(groups, key=lambda group: (-group.shared_lines, -len(group.parts), group.main))


def _mains(sets: list[set[int]], rank: list[int], earlier: list[int]) -> list[int]:
    """The tablet that each set is named after: the one that named it before, or else its largest."""
    seniority = {one: len(earlier) - n for n, one in enumerate(earlier)}
    texts = Counter(one for members in sets for one in members)
    return [
        max(members, key=lambda one: (texts[one] == 1, seniority.get(one, 0), rank[one])) for members in sets
    ]
