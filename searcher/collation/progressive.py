"""Collating a text: each witness in turn is aligned with those before it, and merged into them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Lattice, held_runs, runs
from indexer.arrays.postings import postings
from indexer.arrays.ragged import Flags, Ints, owners
from indexer.core.parameters import TUNED
from indexer.text.documents import Chapter, Manuscript
from searcher.aligner.align import align
from searcher.aligner.alignments import Pairs
from searcher.collation import weights
from searcher.collation.collation import NOWHERE, Collation, Placement, agreeing_signs, empty, merged, without
from searcher.collation.passages import AlignedPassage, chosen, passages_of
from searcher.collation.pieces import frame_of, with_piece
from searcher.collation.placing import Placer, lines_of
from searcher.collation.witnesses import (
    EditedChapter,
    LineNumber,
    Piece,
    as_edited,
    body_lines,
    edition_numbers,
    own_numbers,
)
from searcher.profile.profiles import profiles_of

COLLATING = TUNED._replace(
    seeding=TUNED.collating.seeding,
    ending=TUNED.collating.ending,
    copying=TUNED.collating.copying,
    reach=TUNED.collating.reach,
)

LineOfWitness = tuple[int, int]
"""A witness, and one of its lines."""


class Resemblance(NamedTuple):
    """A passage that is like one elsewhere in the text, but is not set under it. All three are positions."""

    first: int
    last: int
    other: int


class Collated(NamedTuple):
    collation: Collation
    resemblances: list[Resemblance]


def _fullest_overlap_first(texts: Lattice, numbered: Flags, first: int | None) -> Iterator[int]:
    """The witnesses, so that the text grows at its edges. Those with the edition's numbers come first."""
    holders, count = postings(*held_runs(texts, 4, 4)), len(numbered)
    (start, term), sizes = holders.by_item(count), holders.sizes(count)
    known, waiting, shared = np.zeros(len(holders.start), bool), np.ones(count, bool), np.zeros(count)
    for _ in range(count):
        best = int(np.lexsort((-np.arange(count), sizes, shared, numbered, waiting))[-1])
        best, first = best if first is None else first, None
        new = term[start[best] : start[best + 1]]
        new = new[~known[new]]
        holders.add_to(shared, holders.terms.keys[new], np.ones(len(new)))
        waiting[best], known[new] = False, True
        yield best


def _pinned_pairs(chapter: Chapter) -> list[tuple[LineOfWitness, LineOfWitness]]:
    """The lines that an editor has pinned, each with the one that it goes to, as far as they still exist."""
    heights = [witness.signs.count("\n") + 1 for witness in chapter.manuscripts]
    index = {witness.siglum: n for n, witness in enumerate(chapter.manuscripts)}
    pairs = []
    for pin in chapter.pins if isinstance(chapter, EditedChapter) else ():
        if pin.siglum in index and pin.other in index:
            one, other = (index[pin.siglum], pin.line), (index[pin.other], pin.other_line)
            if all(line < heights[witness] for witness, line in (one, other)):
                # A piece is placed after all that stand before it, so it has to go to those.
                is_later = other > one and isinstance(chapter.manuscripts[other[0]], Piece)
                pairs.append((other, one) if is_later else (one, other))
    return pairs


def _pinned_verses(
    collation: Collation, pairs: Sequence[tuple[LineOfWitness, LineOfWitness]]
) -> dict[LineOfWitness, int]:
    """The verse of each line that is pinned to one which has its place already."""
    texts, found = collation.texts, {}
    for own, (witness, line) in pairs:
        if witness < len(texts.text_line) - 1:
            verse = int(collation.position_verse[texts.line_start[texts.text_line[witness] + line]])
            if verse != NOWHERE:
                found[own] = verse
    return found


class _Collating:
    """A collation while its manuscripts are added."""

    def __init__(
        self,
        manuscripts: Sequence[Manuscript],
        numbers: list[LineNumber],
        pinned: Sequence[tuple[LineOfWitness, LineOfWitness]],
    ) -> None:
        self.texts, self._pinned = as_edited(manuscripts), pinned
        self._body = body_lines(manuscripts, self.texts)
        self.line_number = np.full(len(self._body), NOWHERE)
        place = {number: n for n, number in enumerate(numbers)}
        for top, witness in zip(self.texts.text_line.tolist(), manuscripts, strict=False):
            for line, number in own_numbers(witness).items():
                self.line_number[top + line] = place[number]
        self.collation = empty(self.texts, len(numbers))
        self.resemblances: list[Resemblance] = []
        self.provisional: set[int] = set()
        """The witnesses that are placed by their signs alone, until they are revised. Lines that were placed
        by counting would stand in the way of those that a later witness really shares."""
        self._with_new_lines: set[int] = set()
        self._lines = [lines_of(self.texts, witness, self._body) for witness in range(len(manuscripts))]
        self._weighted, self._bigrams = weights.weighted(self.texts, self._body), runs(self.texts, 2)[1]

    def _pins(self) -> Ints:
        """For each line: the verse that its number or its editor gives it, or NOWHERE."""
        numbered = np.flatnonzero(self.collation.verse_number != NOWHERE)
        pins: Ints = np.append(numbered, NOWHERE).astype(np.int32)[self.line_number]
        for (witness, line), verse in _pinned_verses(self.collation, self._pinned).items():
            if witness < len(self.texts.text_line) - 1:
                pins[self.texts.text_line[witness] + line] = verse
        return pins

    def add(self, witnesses: Sequence[int]) -> int:
        """Add witnesses, up to the first that brings much that the next might share. Returns how many."""
        bigrams = self._bigrams._replace(end=self.collation.position_column[self._bigrams.end])
        profiles, _ = profiles_of(self.collation.columns(), [bigrams.where(bigrams.end != NOWHERE)])
        pins, pairs = self._pins(), Pairs(np.array(witnesses, np.int32), np.zeros(len(witnesses), np.int32))
        found = align(self._weighted, profiles, pairs, 0.0, COLLATING, pins)
        placements: list[Placement] = []
        for pair, witness in enumerate(witnesses):
            lines = self._lines[witness]
            pinned = {line.number: int(pins[line.number]) for line in lines if pins[line.number] != NOWHERE}
            passages = self._chosen(passages_of(found, pair), pins if pinned else None)
            placer = Placer(profiles, self.texts, lines, counting=witness not in self.provisional)
            placements.append(placer.placement(passages, pinned))
            slots = placements[-1].slots.values()
            if any(slot.verse_step for slot in slots):
                self._with_new_lines.add(witness)
            if self._pinned or sum(slot.is_new for slot in slots) > TUNED.collating.few_new_signs:
                break
        self.collation = merged(self.collation, placements)
        return len(placements)

    def revise(self, witness: int) -> None:
        """Place a witness anew if it had lines that met no other, since later ones may have brought those."""
        self.provisional.remove(witness)
        if witness not in self._with_new_lines:
            return
        collation, resemblances = self.collation, self.resemblances
        self.place_anew(witness)
        if agreeing_signs(self.collation) < agreeing_signs(collation):
            self.collation, self.resemblances = collation, resemblances

    def place_anew(self, witness: int) -> None:
        start, stop = self.texts.text_start()[witness : witness + 2]
        self.resemblances = [one for one in self.resemblances if not start <= one.first < stop]
        self.collation = without(self.collation, witness)
        self.add([witness])

    def _chosen(self, passages: list[AlignedPassage], pins: Ints | None) -> list[AlignedPassage]:
        """The passages to be set under the text. One with a pinned line always is."""
        pinned, free = list[AlignedPassage](), list[AlignedPassage]()
        for passage in passages:
            lines = np.searchsorted(self.texts.line_start, passage.positions, "right") - 1
            (pinned if pins is not None and (pins[lines] != NOWHERE).any() else free).append(passage)
        kept, apart = chosen(free)
        for passage in apart:
            other = int(np.argmax(self.collation.position_column == passage.columns[0]))
            self.resemblances.append(Resemblance(passage.positions[0], passage.positions[-1], other))
        return sorted(pinned + kept)


def collate(chapter: Chapter) -> Collated:
    """Collate a chapter's manuscripts, and then its pieces.

    The lines of the text are the edition's, or else the base witness's. Unless an editor has chosen one,
    that is the fullest. Where it is not preserved, they are those of the witness that came next.
    """
    manuscripts = [witness for witness in chapter.manuscripts if not isinstance(witness, Piece)]
    sigla, pinned = [witness.siglum for witness in manuscripts], _pinned_pairs(chapter)
    base = sigla.index(chapter.base) if isinstance(chapter, EditedChapter) and chapter.base in sigla else None
    collating = _Collating(manuscripts, edition_numbers(chapter), pinned)
    has_numbers = owners(collating.texts.text_line)[collating.line_number != NOWHERE]
    numbered = np.bincount(has_numbers, minlength=len(manuscripts)) > 0
    waiting, done = list(_fullest_overlap_first(collating.texts, numbered, base)), 0
    revised = waiting[1:-1][: TUNED.collating.most_revised]
    collating.provisional.update(revised)
    while done < len(waiting):
        done += collating.add(waiting[done : done + 1 + done // TUNED.collating.one_by_one])
    for witness in revised:
        collating.revise(witness)
    # A pinned line may have come before the one that it goes to.
    for witness in sorted({own for (own, _), _ in pinned if own < len(manuscripts)}):
        collating.place_anew(witness)
    collation = collating.collation
    for n, piece in enumerate(chapter.manuscripts):
        if isinstance(piece, Piece):
            verses = _pinned_verses(collation, pinned)
            own = {line: verse for (witness, line), verse in verses.items() if witness == n}
            collation = with_piece(collation, frame_of(collation), piece, own)
    return Collated(collation, collating.resemblances)
