"""The groups test: once the chapters are dissolved into the fragments, do their manuscripts meet again?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from indexer.core.progress import Progress
from indexer.text.documents import Chapter, Fragment
from searcher.evaluation.damage import SignLines, consecutive, grid, legible, respelled, written
from searcher.evaluation.holdout import LEAST_SIGNS, OpenWorkspace, Part, anonymous, chapters_in, share

SCHOOL_TABLETS = 0.25
"""For each manuscript."""
EXCERPTS, EXCERPT_LINES = (2, 4), (4, 8)
"""The fewest and the most: of a school tablet's excerpts, and of the lines of each."""


@dataclass(frozen=True)
class GroupQuality:
    """A manuscript's companions are the other manuscripts in its groups."""

    kind: str
    manuscripts: int
    precision: float
    """The share of a manuscript's companions that are of its chapter; the mean over those that have any."""
    recall: float
    """The share of its chapter's other manuscripts that are its companions. Many overlap no other."""
    largest: int
    """The fragments in the largest group."""


def school_tablet(texts: Sequence[Sequence[SignLines]], random: Random) -> SignLines:
    """Excerpts of several texts in a row, as a pupil would spell them. Each text is its manuscripts."""
    lines = []
    for manuscripts in random.sample(texts, min(len(texts), random.randint(*EXCERPTS))):
        (source,) = random.choices(manuscripts, list(map(legible, manuscripts)))
        lines += respelled(consecutive(source, random.randint(*EXCERPT_LINES), random), random)
    return lines


def quality(kind: str, groups: list[set[str]], home: dict[str, str], judged: set[str]) -> GroupQuality:
    """`home` has each manuscript's chapter. The figures are those of the `judged` chapters' manuscripts."""
    companions: dict[str, set[str]] = {id: set() for id in home}
    for group in groups:
        manuscripts = group & home.keys()
        for id in manuscripts:
            companions[id] |= manuscripts - {id}
    sizes, precisions, recalls = Counter(home.values()), [], []
    for id, chapter in home.items():
        if chapter in judged and sizes[chapter] > 1:
            right = sum(home[other] == chapter for other in companions[id])
            recalls.append(right / (sizes[chapter] - 1))
            if companions[id]:
                precisions.append(right / len(companions[id]))
    return GroupQuality(
        kind, len(recalls), share(precisions), share(recalls), max(map(len, groups), default=0)
    )


class Dissolved(NamedTuple):
    """A corpus in which the chapters' manuscripts lie among the fragments, all without their names."""

    kind: str
    fragments: list[Fragment]
    home: dict[str, str]
    """Each manuscript's chapter."""


def dissolved(chapters: Sequence[Chapter], fragments: Sequence[Fragment], seed: int) -> Iterator[Dissolved]:
    """First with the manuscripts alone among the fragments, and then with school tablets that quote them."""
    random, texts = Random(seed), dict[str, list[SignLines]]()
    for chapter in chapters:
        for lines in map(grid, chapter.manuscripts):
            if legible(lines) >= LEAST_SIGNS:
                texts.setdefault(chapter.id, []).append(lines)
    homes = [chapter for chapter, own in texts.items() for _ in own]
    manuscripts = [lines for own in texts.values() for lines in own]
    school = [school_tablet(list(texts.values()), random) for _ in range(round(SCHOOL_TABLETS * len(homes)))]
    for kind, made in (("manuscripts", manuscripts), ("with school tablets", manuscripts + school)):
        named = anonymous([*(Fragment(id="", signs=written(lines)) for lines in made), *fragments], random)
        yield Dissolved(kind, named, {text.id: chapter for text, chapter in zip(named, homes, strict=False)})


def groups_test(
    open_workspace: OpenWorkspace,
    chapters: Sequence[Chapter],
    fragments: Sequence[Fragment],
    seed: int,
    part: Part,
    progress: Progress,
) -> list[GroupQuality]:
    """A row for each kind of dissolved corpus; none if no chapter of the part has two manuscripts."""
    judged, rows = {chapter.id for chapter in chapters_in(part, chapters)}, []
    for kind, named, home in dissolved(chapters, fragments, seed):
        sizes = Counter(home.values())
        if not any(sizes[chapter] > 1 for chapter in judged):
            break
        with open_workspace(named) as workspace:
            groups = [
                {member.fragment for member in group.members} for group in workspace.groups(progress=progress)
            ]
        rows.append(quality(kind, groups, home, judged))
    return rows
