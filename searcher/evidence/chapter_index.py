"""Chapters as the evidence score reads them: collated, as profiles, and with what they teach together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, Runs, flatten
from indexer.arrays.packing import fingerprint_of, packed, unpacked
from indexer.arrays.postings import Postings, postings
from indexer.arrays.ragged import Floats, Ints, Keys, offsets, owners
from indexer.core import parameters
from indexer.text.documents import Chapter
from searcher.collation.collation import NOWHERE, Collation
from searcher.collation.progressive import collate
from searcher.collation.witnesses import as_edited
from searcher.evidence.shared_phrases import PHRASE, SharedPhrases, distinctive, shared_phrases
from searcher.profile.columns import Columns
from searcher.profile.emissions import Spelling
from searcher.profile.profiles import Profiles, placed_runs, profiles_of
from searcher.profile.vocabulary import Vocabulary, learn_vocabulary


class WitnessIndex(NamedTuple):
    """The way back from a profile to its manuscripts."""

    columns: Columns
    position_verse: Ints
    verse_number: Ints
    chapter_text: Ints
    column_start: Ints
    column_position: Ints
    """The positions that stand in each column."""


class ChapterIndex(NamedTuple):
    profiles: Profiles
    witnesses: WitnessIndex
    spelling: Spelling
    holders: Postings
    """The chapters that hold a run of 2 or 3 signs."""
    term_start: Ints
    term: Keys
    """The same runs, by chapter."""
    phrases: SharedPhrases
    vocabulary: Vocabulary
    unparalleled: Floats
    """How many manuscripts' worth of a chapter no second manuscript has. The more, the likelier is a new copy
    that matches none of them."""
    fingerprints: NDArray[np.uint8]
    """Of all that each chapter's collation depends on, as a packed list."""


class QueryProfile(NamedTuple):
    """A chapter, or whatever stands in for one, ready to be aligned with."""

    chapter: Chapter
    collated: ChapterIndex
    place: int
    """Among `collated`."""
    ordinal: int
    """Among the workspace's chapters, or -1."""

    def _positions(self) -> slice:
        witnesses = self.collated.witnesses
        return slice(
            *witnesses.columns.texts.text_start()[witnesses.chapter_text[self.place : self.place + 2]]
        )

    def legible(self) -> Ints:
        """The positions of the signs that are on the clay, among the chapter's own."""
        signs = self.collated.witnesses.columns.texts.sign[self._positions()]
        return np.flatnonzero(signs >= FIRST_SIGN).astype(np.int32)

    def collation(self) -> Collation:
        """The chapter's collation, as `collate` gave it."""
        witnesses, columns, own = self.collated.witnesses, self.collated.witnesses.columns, self._positions()
        first, stop = columns.chapter_verse[self.place : self.place + 2]
        return Collation(
            as_edited(self.chapter.manuscripts),
            _shifted([witnesses.position_verse[own]], -first[None]),
            _shifted([columns.position_column[own]], -columns.verse_column[first, None]),
            columns.verse_column[first : stop + 1] - columns.verse_column[first],
            np.array(witnesses.verse_number[first:stop]),
        )


def _shifted(numbers: Sequence[Ints], first: Ints) -> Ints:
    """Several collations' numbers as one run, given each one's first."""
    parts = [np.where(own != NOWHERE, own + shift, own) for own, shift in zip(numbers, first, strict=False)]
    return np.concatenate([np.zeros(0, np.int32), *parts])


def _witnesses(chapters: Sequence[Chapter], collations: Sequence[Collation]) -> WitnessIndex:
    texts = flatten(manuscript for chapter in chapters for manuscript in chapter.manuscripts)
    chapter_verse = offsets(np.array([len(one.verse_number) for one in collations], np.int32))
    chapter_column = offsets(np.array([one.verse_column[-1] for one in collations], np.int32))
    column = _shifted([one.position_column for one in collations], chapter_column)
    verse_column = np.append(
        _shifted([one.verse_column[:-1] for one in collations], chapter_column), chapter_column[-1]
    )
    placed = np.flatnonzero(column != NOWHERE).astype(np.int32)
    return WitnessIndex(
        Columns(texts, column, verse_column, chapter_verse),
        _shifted([one.position_verse for one in collations], chapter_verse),
        np.concatenate([np.zeros(0, np.int32), *(one.verse_number for one in collations)]),
        offsets(np.array([len(chapter.manuscripts) for chapter in chapters], np.int32)),
        offsets(np.bincount(column[placed], minlength=chapter_column[-1])),
        placed[np.argsort(column[placed], kind="stable")],
    )


def _unparalleled(witnesses: WitnessIndex) -> Floats:
    """By chapter: the sum of its manuscripts' shares that lie in verses which no other has."""
    texts = witnesses.columns.texts
    signs = np.flatnonzero((witnesses.position_verse != NOWHERE) & (texts.legible() != 0))
    verse, text = witnesses.position_verse[signs], owners(texts.text_start())[signs]
    visits = np.diff(verse, prepend=NOWHERE) | np.diff(text, prepend=NOWHERE) != 0
    share = (np.bincount(verse[visits])[verse] == 1) / np.bincount(text)[text]
    chapters = len(witnesses.chapter_text) - 1
    return np.bincount(owners(witnesses.chapter_text)[text], share, chapters).astype(np.float32)


def _collations(
    chapters: Sequence[Chapter], fingerprints: list[str], earlier: ChapterIndex | None
) -> Iterator[Collation]:
    places = {own: n for n, own in enumerate(unpacked(earlier.fingerprints, list[str]))} if earlier else {}
    for chapter, own in zip(chapters, fingerprints, strict=True):
        if earlier and own in places:
            yield QueryProfile(chapter, earlier, places[own], -1).collation()
        else:
            yield collate(chapter).collation


def chapter_index(
    chapters: Sequence[Chapter], stored: ChapterIndex | None = None, earlier: ChapterIndex | None = None
) -> ChapterIndex:
    """Collate each chapter's manuscripts, and make its profile.

    Spellings and shared phrases are learnt from these chapters, unless `stored` ones are given to lend them.
    A chapter that an `earlier` index has unchanged is not collated again.
    """
    tuned = parameters.fingerprint(before_stage="prefilter")
    fingerprints = [fingerprint_of(tuned, chapter) for chapter in chapters]
    witnesses = _witnesses(chapters, list(_collations(chapters, fingerprints, earlier)))
    every = placed_runs(witnesses.columns, 3)
    profiles, spelling = profiles_of(witnesses.columns, every, stored.spelling if stored else None)
    verse_chapter = owners(profiles.chapter_verse)

    def verse_of(found: Runs) -> Ints:
        return profiles.column_verse[found.end]

    holders = postings(
        np.concatenate([found.keys for found in every[1:3]]),
        np.concatenate([verse_chapter[verse_of(found)] for found in every[1:3]]),
    )
    term_start, term = holders.by_item(len(chapters))
    # What editors restore is no evidence, but it shows that the signs around it are part of a formula.
    edited = witnesses.columns._replace(texts=as_edited([one for own in chapters for one in own.manuscripts]))
    phrases = shared_phrases(witnesses.columns, placed_runs(edited, PHRASE)[-1], profiles)
    vocabulary = learn_vocabulary(
        [found.keys for found in every[:2]],
        list(map(verse_of, every[:2])),
        verse_chapter,
        profiles.chapter_signs,
    )
    profiles = profiles._replace(distinctive=distinctive(edited, stored.phrases if stored else phrases))
    return ChapterIndex(
        profiles,
        witnesses,
        spelling,
        holders,
        term_start,
        holders.terms.keys[term],
        phrases,
        vocabulary,
        _unparalleled(witnesses),
        packed(fingerprints),
    )
