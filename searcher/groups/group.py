"""Groups as a scholar meets them: described, found by name, and standing in for a chapter."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np
from msgspec.structs import replace

from indexer.core.errors import InputError, UnknownName
from indexer.core.progress import Progress, silent
from indexer.index.catalogue import Filter
from indexer.text.documents import ILLEGIBLE, Chapter, Fragment, as_manuscript, only_lines
from indexer.text.sign_table import SignTable
from searcher.alignment.line_ranges import in_text
from searcher.alignment.notation import running_text
from searcher.collation.witnesses import as_stored
from searcher.corpus import Corpus
from searcher.groups.all_pairs import all_pairs, were_compared
from searcher.groups.assembly import PREFIX, Assembled, Part, assembled
from searcher.groups.links import links
from searcher.groups.listing import matches
from searcher.groups.placements import Placed, placements
from searcher.results import Flag, Queue
from searcher.review import decisions
from searcher.review.accepted import amended, pieces
from searcher.review.flags import known_pairs, marks, pair_marks, stored_marks

NOT_THIS_TEXT = {Flag.REJECTED, Flag.PARALLEL}
OPENING_SIGNS = 8
CONTINUES = 0.25
"""A group continues a chapter if this part of its members copy it."""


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
    """How many different lines its members preserve together."""
    shared_lines: int
    """How many of those stand on two or more."""
    opening: str
    """The first well-preserved words of its first member."""
    collections: tuple[str, ...]
    chapter: str
    """The chapter that it continues, if any."""

    @property
    def size(self) -> int:
        return len(self.members)


def groups(corpus: Corpus, name: str | None, only: Filter, progress: Progress) -> list[Group]:
    """All groups, those of a fragment, or the one of that name. A filter asks for one member that passes."""
    index = corpus.backend.index
    fragment = corpus.fragment(name).id if name and not _is_group(name) else None
    every = [_named(corpus, name, progress)] if name and not fragment else assembled(corpus, progress)
    among, ordinals = only.fragments(index.catalogue(), index.fragment_ids()), index.fragment_ordinals()
    placed, table, found = placements(corpus, progress), corpus.signs(), []
    for group in every:
        parts = _standing(corpus, group)
        ids = [part.fragment for part in parts]
        if len(parts) > 1 and (not fragment or fragment in ids) and any(among[ordinals[id]] for id in ids):
            found.append((group, parts))
    needed = {part.fragment for _, parts in found for part in parts}
    texts = {text.id: text for text in corpus.backend.documents.fragments(sorted(needed))}
    described = [_described(corpus, group, parts, texts, placed, table) for group, parts in found]
    passing = only.chapters([group.chapter for group in described])
    return [group for group, passes in zip(described, passing, strict=True) if passes]


def _is_group(name: str) -> bool:
    return name.strip().lower().startswith(PREFIX)


def _named(corpus: Corpus, name: str, progress: Progress = silent) -> Assembled:
    """The group that is named after a tablet, or else the one in which that has its best duplicate."""
    id = corpus.fragment(name.partition(":")[2].strip() if _is_group(name) else name).id
    own = [
        (group, part) for group in assembled(corpus, progress) for part in group.parts if part.fragment == id
    ]
    if not own:
        raise UnknownName(f"{id} is in no group", f"`gabari similar {id}` lists what comes closest to it.")
    return max(own, key=lambda one: (one[0].main == id, one[1].bits))[0]


def _as_chapter(corpus: Corpus, id: str, parts: Sequence[Part]) -> Chapter:
    texts = corpus.backend.documents.fragments(part.fragment for part in parts)
    witnesses = (
        as_manuscript(only_lines(text, part.lines) if part.lines else text, museum_number=text.id)
        for text, part in zip(texts, parts, strict=True)
    )
    return Chapter(id=id, manuscripts=tuple(witnesses))


def _members(corpus: Corpus, group: Assembled) -> list[Part]:
    """The group's parts, less those that a reviewer has rejected for it."""
    if group.id not in decisions.cases(corpus.backend):
        return group.parts
    flags = marks(corpus.backend, _as_chapter(corpus, group.id, group.parts)).flags
    return [part for part in group.parts if NOT_THIS_TEXT.isdisjoint(flags[part.fragment])] or group.parts[:1]


def _standing(corpus: Corpus, group: Assembled) -> list[Part]:
    """Its members, and the pieces that reviewers have accepted for it."""
    accepted = [Part(id, piece.hit.score, None, "") for id, piece in pieces(corpus, group.id).items()]
    return _members(corpus, group) + accepted


def unedited(corpus: Corpus, name: str) -> Chapter | None:
    """The chapter that a group's name stands for; None for any other name."""
    if not _is_group(name):
        return None
    group = _named(corpus, name)
    return _as_chapter(corpus, group.id, _members(corpus, group))


def _described(
    corpus: Corpus,
    group: Assembled,
    parts: list[Part],
    texts: dict[str, Fragment],
    placed: Placed,
    table: SignTable | None,
) -> Group:
    ids, members, pairs = {part.fragment for part in parts}, [], known_pairs(corpus.backend)
    for part in parts:
        text, known = texts[part.fragment], pairs.get(part.fragment, {})
        flags = [Flag.MACHINE_READ] * text.machine_read + [Flag.ACCEPTED] * (part not in group.parts)
        notes = [f"joins {id}" for id in sorted(ids & known.keys()) if Flag.JOINED in known[id]]
        notes += [f"same tablet as {part.same_tablet_as}?"] * bool(part.same_tablet_as)
        members.append(
            Member(text.id, part.bits, in_text(part.lines, text) if part.lines else "", (*flags, *notes))
        )
    collections = Counter(_collection(texts[part.fragment]) for part in parts)
    first = texts[parts[0].fragment]
    return Group(
        group.id,
        tuple(members),
        group.lines,
        group.shared_lines,
        _opening(only_lines(first, parts[0].lines) if parts[0].lines else first, table),
        tuple(name for name, _ in collections.most_common()),
        _continued(corpus, ids, placed),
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
    return words + " …" * (len(positions) > OPENING_SIGNS)


def _continued(corpus: Corpus, members: set[str], placed: Placed) -> str:
    bits: dict[str, list[float]] = {}
    for id in sorted(members & placed.keys()):
        for chapter, score in placed[id].items():
            decided = chapter in decisions.cases(corpus.backend)
            if not decided or NOT_THIS_TEXT.isdisjoint(
                stored_marks(corpus.backend, chapter).flags.get(id, ())
            ):
                bits.setdefault(chapter, []).append(score)
    often = (chapter for chapter, scores in bits.items() if len(scores) >= CONTINUES * len(members))
    return max(often, key=lambda chapter: sum(bits[chapter]), default="")


def holding_together(corpus: Corpus, name: str) -> Queue:
    """The pairs that link a group's members, best first."""
    group, ordinals = _named(corpus, name), corpus.backend.index.fragment_ordinals()
    found = links(corpus, all_pairs(corpus)).found
    members = [ordinals[part.fragment] for part in _members(corpus, group)]
    within = np.flatnonzero(np.isin(found.pairs[:2], members).all(axis=0))
    rows = list(matches(corpus, found.take(within[np.argsort(-found.pairs.bits[within], kind="stable")])))
    for rank, row in enumerate(rows, 1):
        row.rank, row.flags = rank, pair_marks(corpus.backend, row.query).flags.get(row.match, ()) + row.flags
    return Queue(group.id, rows=rows)


def as_kept(corpus: Corpus, name: str, title: str, progress: Progress) -> Chapter:
    """A group, with its accepted pieces, as a chapter to be stored under this title."""
    if not (title := title.strip()) or _is_group(title):
        raise InputError(
            f'a chapter cannot be called "{title}"', f"Give a title that does not start with {PREFIX}"
        )
    group = _named(corpus, name, progress)
    whole = amended(corpus, _as_chapter(corpus, group.id, _members(corpus, group)))
    chapter = replace(as_stored(whole), id=title, name=title)
    if title in corpus.backend.documents.chapter_ids() and corpus.chapter(title) != chapter:
        raise InputError(
            f'there is another chapter "{title}"', "Choose another title, or remove that chapter first."
        )
    return chapter


def bring_up_to_date(corpus: Corpus, progress: Progress) -> None:
    """If the pairs were ever worked out, work out all that a colleague needs for them and for the groups."""
    if were_compared(corpus):
        assembled(corpus, progress)
        all_pairs(corpus, progress)
        placements(corpus, progress)
