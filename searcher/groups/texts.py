"""Groups as their editors have left them: merged, split, titled, and less the rejected pieces.

`group:K.1` means the group that has K.1. A group is called so after the first of its tablets under whose name
something was decided, or else after its largest. So no decision depends on what was derived when it was made.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from indexer.core.errors import UnknownName
from indexer.core.hints import Hint
from indexer.core.progress import Progress, silent
from indexer.core.shell import quoted
from indexer.text import names
from indexer.text.documents import Chapter, as_manuscript, only_lines
from searcher.alignment.coverage import coverage_alone
from searcher.alignment.line_ranges import line_names
from searcher.collation.progressive import collate
from searcher.corpus import Corpus
from searcher.groups.assembly import GROUPS, PREFIX, Assembled, Part, assembled
from searcher.results import Flag
from searcher.review import decisions, editing
from searcher.review.editing import Edit
from searcher.review.flags import TOPICS, marks

NOT_THIS_TEXT = {Flag.REJECTED, Flag.PARALLEL}


class GroupText(NamedTuple):
    id: str
    aliases: list[str]
    """Its other names under which something was decided."""
    title: str
    found: Assembled
    """With the rejected pieces still among its parts."""
    rejected: frozenset[str] = frozenset()

    @property
    def parts(self) -> list[Part]:
        """The tablet that it is named after comes first."""
        kept = [part for part in self.found.parts if part.fragment not in self.rejected] or self.found.parts[
            :1
        ]
        return sorted(kept, key=lambda part: PREFIX + part.fragment != self.id)


def is_group(name: str) -> bool:
    return name.strip().lower().startswith(PREFIX)


def as_chapter(corpus: Corpus, text: GroupText) -> Chapter:
    parts = text.parts
    fragments = corpus.backend.documents.fragments(part.fragment for part in parts)
    witnesses = (
        as_manuscript(only_lines(fragment, part.lines) if part.lines else fragment, museum_number=fragment.id)
        for fragment, part in zip(fragments, parts, strict=True)
    )
    return Chapter(id=text.id, name=text.title, manuscripts=tuple(witnesses), aliases=tuple(text.aliases))


def _homes(groups: Sequence[Assembled]) -> dict[str, int]:
    """By each name such as `group:K.1`: the group that it means. For a guest, that of its best duplicate."""
    claims = [
        (not part.is_guest, part.bits, n, part.fragment)
        for n, group in enumerate(groups)
        for part in group.parts
    ]
    return {PREFIX + fragment: n for _, _, n, fragment in sorted(claims)}


def _merged(one: Assembled, other: Assembled) -> Assembled:
    parts = {part.fragment: part for part in one.parts}
    for part in other.parts:
        if own := parts.get(part.fragment):
            lines = sorted({*own.lines, *part.lines}) if own.lines and part.lines else None
            part = Part(
                part.fragment,
                max(own.bits, part.bits),
                lines,
                own.same_tablet_as,
                own.is_guest and part.is_guest,
            )
        parts[part.fragment] = part
    return one._replace(parts=sorted(parts.values(), key=lambda part: part.is_guest))


def split(corpus: Corpus, group: Assembled, edit: Edit) -> list[Assembled]:
    """The group as two, cut before a line of one of its tablets; or whole, if one part would have no tablet.

    A tablet that runs across the cut is a guest in the part of which it has less.
    """
    chapter = as_chapter(corpus, GroupText("", [], "", group))
    places = coverage_alone(chapter, collate(chapter).collation).place
    witnesses = {text.siglum: text for text in chapter.manuscripts}
    labels = line_names(witnesses[edit.name]) if edit.name in witnesses else []
    if edit.line not in labels or (cut := places.get((edit.name, labels.index(edit.line)))) is None:
        return [group]
    halves: tuple[list[Part], list[Part]] = [], []
    for part in group.parts:
        lines: tuple[list[int], list[int]] = [], []
        is_below = False
        every = range(witnesses[part.fragment].signs.count("\n") + 1)
        for n, line in enumerate(part.lines or every):
            # A colophon stays with the lines above it.
            is_below = places[part.fragment, n] >= cut if (part.fragment, n) in places else is_below
            lines[is_below].append(line)
        larger = len(lines[1]) > len(lines[0])
        for half, some in enumerate(lines):
            if some:
                halves[half].append(
                    part._replace(
                        lines=some if lines[1 - half] else part.lines,
                        is_guest=part.is_guest or half != larger,
                    )
                )
    if any(all(part.is_guest for part in half) for half in halves):
        return [group]
    return [group._replace(parts=sorted(half, key=lambda part: part.is_guest)) for half in halves]


def _reshaped(corpus: Corpus, groups: list[Assembled]) -> list[Assembled]:
    """The groups after the editors' merges and splits, in the order in which those were made."""
    groups = list(groups)
    for edit in editing.standing(corpus.backend):
        if edit.change not in ("split", "merge"):
            continue
        homes = _homes(groups)
        if (n := homes.get(edit.text)) is None:
            continue
        if edit.change == "split":
            groups[n : n + 1] = split(corpus, groups[n], edit)
        elif (other := homes.get(edit.name, n)) != n:
            groups[n] = _merged(groups[n], groups[other])
            del groups[other]
    return groups


def _named(corpus: Corpus, groups: list[Assembled]) -> Iterator[GroupText]:
    backend, homes = corpus.backend, _homes(groups)
    decided = [one.chapter for one in decisions.log(backend)] + [
        one.text for one in editing.standing(backend)
    ]
    names_by_group: dict[int, list[str]] = defaultdict(list)
    for name in dict.fromkeys(decided):
        if name in homes:
            names_by_group[homes[name]].append(name)
    for n, group in enumerate(groups):
        if n in names_by_group:
            id, *aliases = names_by_group[n]
            yield _as_decided(corpus, GroupText(id, aliases, "", group))
        else:
            yield GroupText(PREFIX + group.parts[0].fragment, [], "", group)


def _as_decided(corpus: Corpus, text: GroupText) -> GroupText:
    """The group with its title, and with the pieces that are rejected or left out."""
    edits = editing.standing(corpus.backend, [text.id, *text.aliases])
    titles = [edit.name for edit in edits if edit.change == "title"]
    flags = marks(corpus.backend, as_chapter(corpus, text)).flags
    rejected = {id for id, own in flags.items() if not NOT_THIS_TEXT.isdisjoint(own)}
    rejected.update(edit.name for edit in edits if edit.change == "leave out")
    return text._replace(title=titles[-1] if titles else "", rejected=frozenset(rejected))


def last_homes(corpus: Corpus) -> dict[str, str]:
    """Each fragment's group, as the groups were last worked out, if ever. It takes no time."""
    groups = GROUPS.last(corpus.backend) or []
    return {
        name.removeprefix(PREFIX): PREFIX + groups[n].parts[0].fragment for name, n in _homes(groups).items()
    }


def group_texts(corpus: Corpus, progress: Progress = silent) -> list[GroupText]:
    def gather() -> list[GroupText]:
        return list(_named(corpus, _reshaped(corpus, assembled(corpus, progress))))

    return corpus.backend.cache.remembered("group texts", TOPICS, gather)


def _titled(corpus: Corpus, name: str, progress: Progress) -> GroupText | None:
    typed = names.as_typed(name)
    if any(
        edit.change == "title" and names.as_typed(edit.name) == typed
        for edit in editing.standing(corpus.backend)
    ):
        return next(
            (text for text in group_texts(corpus, progress) if names.as_typed(text.title) == typed), None
        )
    return None


def named(corpus: Corpus, name: str, progress: Progress = silent) -> GroupText:
    """The group with this title, or that of a tablet. For a guest, it is the one with its best duplicate."""
    if titled := _titled(corpus, name, progress):
        return titled
    id = corpus.fragment(name.partition(":")[2].strip() if is_group(name) else name).id
    every = group_texts(corpus, progress)
    homes = corpus.backend.cache.remembered(
        "group homes", TOPICS, lambda: _homes([text.found for text in every])
    )
    if PREFIX + id not in homes:
        hint = Hint(
            "Its duplicates list what comes closest to it.",
            terminal=f"`gabari similar {quoted(id)}` lists what comes closest to it.",
            python=f'`similar("{id}")` lists what comes closest to it.',
        )
        raise UnknownName(f"{id} is in no group", hint)
    return every[homes[PREFIX + id]]


def names_a_group(corpus: Corpus, name: str) -> bool:
    return is_group(name) or _titled(corpus, name, silent) is not None


def find_group(corpus: Corpus, name: str) -> Chapter | None:
    """The chapter that a group's name or title stands for; None for any other name."""
    return as_chapter(corpus, named(corpus, name)) if names_a_group(corpus, name) else None
