"""The corpus's groups as derived data: who belongs to each, with which lines, and in which series it stands.

Reviewers' decisions on two fragments change only the groups that have those fragments.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from indexer.backends.derived import Derived
from indexer.core.errors import UnknownName
from indexer.core.progress import Progress, silent
from searcher.corpus import Corpus
from searcher.groups.all_pairs import all_pairs, were_compared
from searcher.groups.clustering import clusters
from searcher.groups.links import GROUPING, Linked, TabletPair, among, as_links, linked
from searcher.groups.membership import with_passages
from searcher.groups.series import in_series
from searcher.results import Flag
from searcher.review.decisions import GROUP_PREFIX
from searcher.review.flags import pair_flags
from searcher.search.duplicates import precedences

PREFIX = GROUP_PREFIX

Decided = dict[str, list[TabletPair]]
"""By flag: the pairs that reviewers have given it, each once."""


class Part(NamedTuple):
    """What one fragment has of a group's text."""

    fragment: str
    bits: float
    """The score of its best pair in the group."""
    lines: list[int] | None
    """For a tablet that holds several texts, counted from 0."""
    same_tablet_as: str = ""
    is_guest: bool = False
    """Whether it only has a passage of this text, and is mostly another or several."""


class Assembled(NamedTuple):
    parts: list[Part]
    """The largest of those that are no guests comes first."""
    series: str = ""
    """The tablet that its series is named after."""
    place: int = 0
    """Its number among those texts of the series whose order catchlines show; else 0."""


GROUPS = Derived("groups", list[Assembled], ("fragment",), before_stage="join_wording", shared=True)


def decided_pairs(corpus: Corpus) -> Decided:
    ordinals, found = corpus.backend.index.fragment_ordinals(), defaultdict(list)
    for id, others in sorted(pair_flags(corpus.backend).items()):
        for other, (flag, *_) in sorted(others.items()):
            if id < other:
                found[str(flag)].append((ordinals[id], ordinals[other]))
    return dict(found)


def sets_as_decided(links: Linked, decided: Decided) -> list[set[int]]:
    """The sets of tablets, parted at the rejected pairs and merged at the accepted ones."""
    apart, joined = (
        decided.get(Flag.REJECTED, []) + decided.get(Flag.PARALLEL, []),
        decided.get(Flag.JOINED, []),
    )
    pairs, sets = links.found.pairs, []
    allowed = ~among(pairs, apart + joined)
    for members in links.links.sets():
        if any(members.issuperset(pair) for pair in apart + joined):
            within = as_links(pairs, links.links.support, allowed & links.within(members))
            sets += clusters(within, links.links.lengths, apart, GROUPING)
        else:
            sets.append(members)
    for pair in decided.get(Flag.ACCEPTED, []):
        whole = set(pair).union(*(members for members in sets if not members.isdisjoint(pair)))
        if not any(whole.issuperset(barred) for barred in apart):
            sets = [*(members for members in sets if members.isdisjoint(pair)), whole]
    return sorted(sets, key=min)


def _assemble(corpus: Corpus, decided: Decided, progress: Progress) -> Iterator[Assembled]:
    index, links, every = corpus.backend.index, linked(corpus, progress), all_pairs(corpus, progress)
    ids, rank, sets = index.fragment_ids(), precedences(index).tolist(), sets_as_decided(links, decided)
    apart = [pair for flag in (Flag.REJECTED, Flag.PARALLEL, Flag.JOINED) for pair in decided.get(flag, [])]
    texts = with_passages(sets, links.found.pairs, links.passages, links.links.lines, apart, GROUPING)
    twins = dict(zip(*(side[every.same_tablet].tolist() for side in every.pairs[:2]), strict=True))
    partners: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, bits in zip(*(column.tolist() for column in links.found.pairs[:3]), strict=True):
        partners[one][other] = partners[other][one] = bits
    mains = [max(members, key=rank.__getitem__) for members in sets]
    for members, text, (first, place) in zip(sets, texts, in_series(sets, links), strict=True):
        parts = [
            Part(
                ids[one],
                max((partners[one][other] for other in partners[one].keys() & text.keys()), default=0.0),
                text[one],
                ids[twins[one]] if one in twins and twins[one] in text else "",
                one not in members,
            )
            for one in sorted(text, key=lambda one: (one not in members, -rank[one]))
        ]
        yield Assembled(parts, "" if first is None else ids[mains[first]], place)


def assembled(corpus: Corpus, progress: Progress = silent) -> list[Assembled]:
    """All groups, before the decisions on groups themselves."""
    decided = decided_pairs(corpus)
    return GROUPS.get(corpus.backend, lambda: list(_assemble(corpus, decided, progress)), decided)


def moved_by(corpus: Corpus, one: str, other: str, progress: Progress) -> list[str]:
    """The further fragments that are in another group, or in none, because of the decisions on this pair.

    There are none if the names are not those of two fragments, or if no groups have been worked out.
    """
    try:
        ids = corpus.fragment(one).id, corpus.fragment(other).id
    except UnknownName:
        return []
    if ids[1] not in pair_flags(corpus.backend).get(ids[0], {}) or not were_compared(corpus):
        return []
    index, links, decided = corpus.backend.index, linked(corpus, progress), decided_pairs(corpus)
    pair = {index.fragment_ordinals()[id] for id in ids}
    undecided = {flag: [own for own in pairs if set(own) != pair] for flag, pairs in decided.items()}
    before, after = (
        [members for members in sets_as_decided(links, own) if members & pair] for own in (undecided, decided)
    )
    staying = max((a & b for a in before for b in after), key=len, default=set())
    moved = np.array(sorted(set().union(*before, *after) - staying - pair), np.int32)
    return [index.fragment_ids()[ordinal] for ordinal in moved.tolist()]
