"""Groups as a scholar meets them: described, listed, and kept as a chapter."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from indexer.arrays.packing import fingerprint_of
from indexer.backends.derived import Derived
from indexer.core import parameters
from indexer.core.errors import InputError
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from indexer.text import names
from indexer.text.documents import ILLEGIBLE, Chapter, Fragment, only_lines
from indexer.text.sign_table import SignTable
from searcher.alignment.coverage import coverage_alone
from searcher.alignment.line_ranges import in_text
from searcher.alignment.notation import running_text
from searcher.collation.witnesses import as_stored
from searcher.corpus import Corpus
from searcher.groups.all_pairs import were_compared
from searcher.groups.assembly import Part
from searcher.groups.links import linked
from searcher.groups.listing import matches
from searcher.groups.naming import Name, continued, name_of, overlapped_chapters, proposed_names
from searcher.groups.placements import chapter_hits
from searcher.groups.texts import (
    NOT_THIS_TEXT,
    GroupText,
    as_chapter,
    group_texts,
    named,
    names_a_group,
)
from searcher.results import Flag, Queue
from searcher.review import decisions
from searcher.review.accepted import as_reviewed, pieces
from searcher.review.collations import collated
from searcher.review.flags import known_pairs, pair_marks, stored_marks

OPENING_SIGNS = 8
SERIES = "series:"
EVERYTHING = Filter()

LINE_COUNTS = Derived(
    "group-lines", dict[str, tuple[int, int]], ("fragment",), before_stage="join_wording", shared=True
)
"""By the fingerprint of a group's witnesses."""


@dataclass(frozen=True, slots=True)
class Member:
    fragment: str
    score: float
    """The bits of its best pair in the group."""
    lines: str
    """The passage, for a tablet that holds several texts."""
    flags: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Fragments that carry one text. Its `id` can be given wherever a chapter's can."""

    id: str
    members: tuple[Member, ...]
    """The tablet that it is named after comes first."""
    lines: int
    """Those of its score edition, without the machine readings."""
    shared_lines: int
    """How many of those stand on two or more."""
    opening: str
    """The first well-preserved words of its first member."""
    collections: tuple[str, ...]
    chapter: str
    """The chapter that it continues, if any."""
    name: str
    why: str
    """Its title or what it probably is, and the reason for that. Both are empty if nothing tells."""
    series: str
    place: int
    """The series that it stands in, if any; and its number there if catchlines show the order, else 0."""

    @property
    def size(self) -> int:
        return len(self.members)


class _Standing(NamedTuple):
    """A group with the pieces that reviewers have accepted for it."""

    text: GroupText
    parts: list[Part]
    counted: Chapter
    """The witnesses whose lines are counted. Half of a machine reading may be wrong, so it attests none."""


def _standing(corpus: Corpus, text: GroupText) -> _Standing:
    accepted = [
        Part(id, one.hit.score, None)
        for id, one in pieces(corpus, text.id).items()
        if id not in text.rejected
    ]
    index, parts = corpus.backend.index, text.parts + accepted
    machine_read, ordinals = index.catalogue().machine_read, index.fragment_ordinals()
    transliterated = [part for part in parts if not machine_read[ordinals[part.fragment]]]
    if transliterated == parts:
        return _Standing(text, parts, as_reviewed(corpus, as_chapter(corpus, text)))
    counted = text._replace(found=text.found._replace(parts=transliterated or parts[:1]))
    return _Standing(text, parts, as_chapter(corpus, counted))


def _counted(corpus: Corpus, chapter: Chapter) -> tuple[int, int]:
    # Among many machine readings, thousands of groups have only one witness that counts.
    if len(chapter.manuscripts) == 1:
        return chapter.manuscripts[0].signs.count("\n") + 1, 0
    depth = coverage_alone(chapter, collated(corpus, chapter).collation).depth
    return len(depth), sum(witnesses > 1 for witnesses in depth)


def _line_counts(
    corpus: Corpus, listed: Sequence[_Standing], progress: Progress, *, keep: bool
) -> list[tuple[int, int]]:
    """Each group's lines and shared lines. Only a group that has changed is collated again."""
    tuned = parameters.fingerprint("hint")
    keys, known = (
        [fingerprint_of(tuned, one.counted) for one in listed],
        LINE_COUNTS.last(corpus.backend) or {},
    )

    def count() -> dict[str, tuple[int, int]]:
        found = {}
        for done, (key, one) in enumerate(zip(keys, listed, strict=True), 1):
            found[key] = known.get(key) or _counted(corpus, one.counted)
            progress("Collating the groups", done, len(keys))
        return found

    counts = LINE_COUNTS.get(corpus.backend, count, keys) if keep else count()
    return [counts[key] for key in keys]


def _are_edited(corpus: Corpus) -> list[set[str]]:
    """Each stored chapter's manuscripts, by their museum numbers."""

    def read() -> list[set[str]]:
        chapters = corpus.backend.documents.chapters(corpus.backend.documents.chapter_ids())
        return [
            own for chapter in chapters if (own := {one.museum_number for one in chapter.manuscripts} - {""})
        ]

    return corpus.backend.cache.remembered("museum numbers", ["chapter"], read)


def groups(corpus: Corpus, name: str | None, only: Filter, called: str, progress: Progress) -> list[Group]:
    """All groups, those of a fragment or a series, or one by its name.

    The best attested come first: by their shared lines, less those that stand on one piece alone.
    A filter asks for one member that passes, and `called` for a part of the name. A group that has been
    kept as a chapter is listed only when it is asked for.
    """
    listed = [
        one
        for one in (_standing(corpus, text) for text in _asked_for(corpus, name, progress))
        if len(one.parts) > 1
    ]
    counts = _line_counts(corpus, listed, progress, keep=not name)
    among, ordinals = corpus.passing("fragment", only), corpus.backend.index.fragment_ordinals()
    describer, edited, found = _Describer(corpus, listed, progress), [] if name else _are_edited(corpus), []
    for one, count in zip(listed, counts, strict=True):
        ids = {part.fragment for part in one.parts}
        if any(among[ordinals[id]] for id in ids) and not any(ids <= numbers for numbers in edited):
            found.append(describer.described(one, count))
    proposed = proposed_names(
        corpus, {one.id: [member.fragment for member in one.members] for one in found if not one.name}
    )
    found = [
        dataclasses.replace(one, **proposed[one.id]._asdict()) if one.id in proposed else one for one in found
    ]
    passing = only.chapters([group.chapter for group in found])
    found = [
        group
        for group, passes in zip(found, passing, strict=True)
        if passes and names.as_typed(called).strip() in names.as_typed(group.name)
    ]
    found.sort(key=lambda group: (group.lines - 2 * group.shared_lines, -group.size, group.id))
    if name and _is_series(name):
        found.sort(key=lambda group: group.place or len(found) + 1)
    return found


def _is_series(name: str) -> bool:
    return name.strip().lower().startswith(SERIES)


def _asked_for(corpus: Corpus, name: str | None, progress: Progress) -> list[GroupText]:
    every = group_texts(corpus, progress)
    if not name:
        return every
    if _is_series(name):
        text = named(corpus, name.partition(":")[2].strip())
        return (
            [other for other in every if other.found.series == text.found.series]
            if text.found.series
            else [text]
        )
    if names_a_group(corpus, name):
        return [named(corpus, name)]
    id = corpus.fragment(name).id
    return [
        text
        for text in every
        if any(part.fragment == id for part in text.parts) or id in pieces(corpus, text.id)
    ]


class _Describer:
    def __init__(self, corpus: Corpus, listed: Sequence[_Standing], progress: Progress) -> None:
        self._corpus, self._table, self._pairs = corpus, corpus.signs(), known_pairs(corpus.backend)
        needed = sorted({part.fragment for one in listed for part in one.parts})
        self._texts = {text.id: text for text in corpus.backend.documents.brief_fragments(needed)}
        every = sorted({part.fragment for text in group_texts(corpus, progress) for part in text.found.parts})
        self._copied = overlapped_chapters(corpus, every)

    def _member(self, part: Part, one: _Standing, ids: set[str]) -> Member:
        text, known = self._texts[part.fragment], self._pairs.get(part.fragment, {})
        flags: list[str] = [Flag.MACHINE_READ] if text.machine_read else []
        if part.fragment in pieces(self._corpus, one.text.id):
            flags.append(Flag.ACCEPTED)
        flags += [f"joins {id}" for id in sorted(ids & known.keys()) if Flag.JOINED in known[id]]
        if part.same_tablet_as:
            flags.append(f"same tablet as {part.same_tablet_as}?")
        return Member(text.id, part.bits, in_text(part.lines, text) if part.lines else "", tuple(flags))

    def _is_rejected(self, id: str, chapter: str) -> bool:
        backend = self._corpus.backend
        return chapter in decisions.cases(backend) and not NOT_THIS_TEXT.isdisjoint(
            stored_marks(backend, chapter).flags.get(id, ())
        )

    def described(self, one: _Standing, counts: tuple[int, int]) -> Group:
        ids, texts = {part.fragment for part in one.parts}, self._texts
        own = [
            only_lines(texts[part.fragment], part.lines) if part.lines else texts[part.fragment]
            for part in one.parts
            if not part.is_guest
        ]
        hits = ((text.id, self._copied[text.id]) for text in own if text.id in self._copied)
        copied = [hit for id, hit in hits if not self._is_rejected(id, hit[0])]
        chapter, found = continued(copied, len(own)), one.text.found
        name = (
            Name(one.text.title, "its title")
            if one.text.title
            else name_of(own, chapter, self._corpus.titles(), self._table)
        )
        collections = Counter(_collection(texts[part.fragment]) for part in one.parts)
        return Group(
            one.text.id,
            tuple(self._member(part, one, ids) for part in one.parts),
            *counts,
            _opening((own or [texts[one.parts[0].fragment]])[0], self._table),
            tuple(name for name, _ in collections.most_common()),
            chapter,
            *name,
            SERIES + found.series if found.series else "",
            found.place,
        )


def _collection(fragment: Fragment) -> str:
    """The catalogue's, or else the museum number's first part."""
    return fragment.collection or re.split(r"[., ]", fragment.id)[0]


def _opening(fragment: Fragment, table: SignTable | None) -> str:
    """The start of the first line that has a few legible signs."""
    legible = (len(signs) - signs.count(ILLEGIBLE) for signs in map(str.split, fragment.signs.split("\n")))
    first = next((n for n, count in enumerate(legible) if 2 * count >= OPENING_SIGNS), 0)
    line = next(only_lines(fragment, [first]).lines())
    positions = list(dropwhile(lambda position: position.sign == ILLEGIBLE, line.positions))
    words = running_text(line._replace(positions=positions[:OPENING_SIGNS], ends_in_gap=False), table)
    return f"{words} …" if len(positions) > OPENING_SIGNS else words


def holding_together(corpus: Corpus, name: str) -> Queue:
    """The pairs that link a group's members, best first."""
    text, links, ordinals = (
        named(corpus, name),
        linked(corpus, silent),
        corpus.backend.index.fragment_ordinals(),
    )
    within = np.flatnonzero(links.within([ordinals[part.fragment] for part in text.parts]))
    rows = list(
        matches(corpus, links.found.take(within[np.argsort(-links.found.pairs.bits[within], kind="stable")]))
    )
    for rank, row in enumerate(rows, 1):
        row.rank, row.flags = rank, pair_marks(corpus.backend, row.query).flags.get(row.match, ()) + row.flags
    return Queue(text.id, rows=rows)


def as_kept(corpus: Corpus, name: str, title: str, progress: Progress) -> Chapter:
    """A group, with its accepted pieces, as a chapter to be stored under this title."""
    title = " ".join(title.split())
    whole = as_stored(as_reviewed(corpus, as_chapter(corpus, named(corpus, name, progress))))
    chapter = replace(whole, id=title, name=title, aliases=())
    if title in corpus.backend.documents.chapter_ids() and corpus.chapter(title) != chapter:
        raise InputError(
            f'there is another chapter "{title}"', "Choose another title, or remove that chapter first."
        )
    return chapter


def bring_up_to_date(corpus: Corpus, progress: Progress) -> None:
    """If the pairs were ever worked out, work out all that a colleague needs for groups and joins."""
    if were_compared(corpus):
        groups(corpus, None, EVERYTHING, "", progress)
        chapter_hits(corpus, progress)
