"""The collation test: does an edition give the text once, and set each witness in order beside others?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from typing import NamedTuple

from indexer.core.progress import Progress
from indexer.text.documents import ILLEGIBLE, Chapter, Fragment, Manuscript, as_manuscript
from searcher.edition.score_edition import ScoreEdition
from searcher.evaluation.damage import SignLines, grid, legible, respelled, rewrapped, written
from searcher.evaluation.holdout import OpenWorkspace, Part, anonymous, chapters_in, in_part, share

TEXTS = 30
"""Of each kind, at most."""
WITNESSES = range(3, 41)
"""Of a chapter or a group that is collated."""
PROSE_SIGNS = range(200, 1500)
PROSE_LEGIBLE = 0.9
"""A tablet is copied as prose if it has so many legible signs, and they are this share of all."""
COPIES = 5
COPIED_SHARE = (0.35, 0.75)
"""The least and the most of a text that one copy has."""
MOST_LOST = 0.3
"""The part of its lines that a copy may lose at either edge."""


@dataclass(frozen=True)
class CollationQuality:
    kind: str
    texts: int
    order: float
    """The share of the witnesses whose lines stand in their own order, but for one exchange of sides."""
    stacked: float
    """The share of the witnesses' legible signs that stand in a line beside another witness."""
    related: float
    """Of those, the share in stretches that have two signs in a row in common with another one there."""
    faithful: float | None = None
    """The signs that the composite and the copied text have in common, in order, over their mean length."""
    length: float | None = None
    """The composite's length over that text's. Above 1, words stand twice."""


class WitnessRow(NamedTuple):
    """What one witness has in one line of a score."""

    siglum: str
    line: int
    """The witness's own."""
    signs: list[str]
    """The legible ones."""


class MeasuredEdition(NamedTuple):
    """An edition, as far as it is measured."""

    composite: list[str]
    lines: list[list[WitnessRow]]
    unplaced: list[WitnessRow]
    """What stands outside the text, but for colophons."""


def _legible(signs: str) -> list[str]:
    return [sign for sign in signs.split() if sign != ILLEGIBLE]


def score_of(edition: ScoreEdition) -> MeasuredEdition:
    score = MeasuredEdition([], [], [])
    for line in edition.lines:
        stretches = [
            WitnessRow(edition.witnesses[w].text.siglum, n, _legible(signs)) for w, n, signs in line.stretches
        ]
        if line.part == "text":
            score.composite.extend(_legible(line.composite))
            score.lines.append(stretches)
        elif line.part == "not placed":
            score.unplaced.extend(stretches)
    return score


def is_in_order(lines: Sequence[int]) -> bool:
    """Whether they ascend, or would if a tablet's obverse and reverse were exchanged."""
    steps_back = sum(after < before for before, after in pairwise(lines))
    return steps_back == 0 or (steps_back == 1 and lines[-1] <= lines[0])


def layout_quality(kind: str, scores: Sequence[MeasuredEdition]) -> CollationQuality:
    """The figures that need no right answer."""
    orderly: list[bool] = []
    total = stacked = related = 0
    for score in scores:
        printed: dict[str, list[int]] = {}
        total += sum(len(stretch.signs) for stretch in score.unplaced)
        for line in score.lines:
            for stretch in line:
                printed.setdefault(stretch.siglum, []).append(stretch.line)
                others = [other.signs for other in line if other.siglum != stretch.siglum and other.signs]
                pairs = set(pairwise(stretch.signs))
                total += len(stretch.signs)
                if others:
                    stacked += len(stretch.signs)
                if any(not pairs.isdisjoint(pairwise(signs)) for signs in others):
                    related += len(stretch.signs)
        orderly += map(is_in_order, printed.values())
    return CollationQuality(
        kind,
        len(scores),
        share(orderly),
        round(stacked / max(total, 1), 4),
        round(related / max(stacked, 1), 4),
    )


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    """The length of the longest common subsequence, by the bit-parallel method of Crochemore et al. 2001."""
    places: dict[str, int] = {}
    for place, sign in enumerate(one):
        places[sign] = places.get(sign, 0) | 1 << place
    unmatched = every = (1 << len(one)) - 1
    for sign in other:
        matches = unmatched & places.get(sign, 0)
        unmatched = (unmatched + matches | unmatched - matches) & every
    return len(one) - unmatched.bit_count()


def prose_copies(id: str, tablet: SignLines, random: Random) -> tuple[Chapter, list[str]]:
    """Copies of parts of a tablet, each in lines of its own width; and the signs that some copy preserves."""
    signs = [sign for line in tablet for sign in line if sign != ILLEGIBLE]
    numbered = [list(map(str, range(len(signs))))]
    manuscripts, preserved = [], set()
    for n in range(1, COPIES + 1):
        length = round(len(signs) * random.uniform(*COPIED_SHARE))
        start = random.randint(0, len(signs) - length)
        lines = rewrapped([numbered[0][start : start + length]], random, width=legible(tablet) / len(tablet))
        places = [list(map(int, line)) for line in _worn(lines, random) if line]
        preserved |= {place for line in places for place in line}
        copy = respelled([[signs[place] for place in line] for line in places], random)
        manuscripts.append(Manuscript(siglum=f"M{n}", signs=written(copy)))
    return Chapter(id=id, manuscripts=tuple(manuscripts)), [signs[place] for place in sorted(preserved)]


def _worn(lines: SignLines, random: Random) -> SignLines:
    """Without the edges, each of which runs straight from one depth at the top to another at the bottom."""
    left_top, left_bottom, right_top, right_bottom = (
        max(0, random.uniform(-MOST_LOST, MOST_LOST)) for _ in range(4)
    )
    kept = []
    for n, line in enumerate(lines):
        down = n / len(lines)
        left = left_top + down * (left_bottom - left_top)
        right = right_top + down * (right_bottom - right_top)
        kept.append(line[round(left * len(line)) : round((1 - right) * len(line))])
    return kept


def _prose_tablets(fragments: Sequence[Fragment], part: Part, random: Random) -> dict[str, SignLines]:
    tablets: dict[str, SignLines] = {}
    for fragment in random.sample(fragments, len(fragments)):
        if len(tablets) < TEXTS and in_part(part, fragment.id) and len(fragment.signs.split()) in PROSE_SIGNS:
            lines = grid(as_manuscript(fragment))
            if legible(lines) >= PROSE_LEGIBLE * len(fragment.signs.split()):
                tablets[fragment.id] = lines
    return tablets


def _prose_quality(scores: Sequence[MeasuredEdition], texts: Iterable[list[str]]) -> CollationQuality:
    faithful, lengths = [], []
    for score, text in zip(scores, texts, strict=True):
        faithful.append(2 * common_length(text, score.composite) / (len(text) + len(score.composite)))
        lengths.append(len(score.composite) / len(text))
    return replace(layout_quality("prose", scores), faithful=share(faithful), length=share(lengths))


def _bare(chapter: Chapter) -> Chapter:
    """Without line numbers, which would give the answer away."""
    texts = (written(lines) for lines in map(grid, chapter.manuscripts) if legible(lines))
    manuscripts = (Manuscript(siglum=f"M{n}", signs=signs) for n, signs in enumerate(texts, 1))
    return Chapter(id=chapter.id, manuscripts=tuple(manuscripts))


def collation_test(
    open_workspace: OpenWorkspace,
    chapters: Sequence[Chapter],
    fragments: Sequence[Fragment],
    seed: int,
    part: Part,
    progress: Progress,
) -> list[CollationQuality]:
    """On prose that is copied with other line breaks, on the chapters, and on the fragments' groups."""
    random = Random(seed)
    tablets = _prose_tablets(fragments, part, random)
    prose = [prose_copies(f"prose of {id}", lines, random) for id, lines in tablets.items()]
    edited = [bare for bare in map(_bare, chapters_in(part, chapters)) if len(bare.manuscripts) in WITNESSES]
    edited = random.sample(edited, min(TEXTS, len(edited)))
    others = [fragment for fragment in fragments if fragment.id not in tablets]
    named = anonymous([Fragment(id="", signs=written(grid(as_manuscript(text)))) for text in others], random)
    real_id = {text.id: other.id for text, other in zip(named, others, strict=True)}

    rows = []
    with open_workspace([*(chapter for chapter, _ in prose), *edited, *named]) as workspace:

        def collated(kind: str, names: Sequence[str]) -> list[MeasuredEdition]:
            scores = []
            for name in names:
                scores.append(score_of(workspace.collate(name)))
                progress(f"The collation test: {kind}", len(scores), len(names))
            return scores

        if prose:
            scores = collated("prose", [chapter.id for chapter, _ in prose])
            rows.append(_prose_quality(scores, (text for _, text in prose)))
        groups = [
            group.id
            for group in (workspace.groups(progress=progress) if named else ())
            if len(group.members) in WITNESSES and in_part(part, real_id[group.members[0].fragment])
        ]
        for kind, names in (("chapters", [chapter.id for chapter in edited]), ("groups", groups[:TEXTS])):
            if names:
                rows.append(layout_quality(kind, collated(kind, names)))
    return rows
