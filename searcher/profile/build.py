"""A chapter as the evidence score reads it: its manuscripts collated into verses that follow one another."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import GAP, LINE, START, STOP, Lattice, flatten, parted, runs
from indexer.arrays.postings import Postings, extend, postings
from indexer.arrays.ragged import Doubles, Flags, Floats, Ints, Keys, offsets, owners, spans
from indexer.background.colophons import colophon_lines
from indexer.core.parameters import TUNED
from indexer.text.documents import Chapter
from searcher.profile import emissions
from searcher.profile.collation import LONGEST_LINE, collate
from searcher.profile.emissions import SKIP, Columns, Spelling
from searcher.profile.families import families
from searcher.profile.transitions import Links, link_verses
from searcher.profile.verses import Lines, verses
from searcher.profile.vocabulary import Vocabulary, learn_vocabulary

GAP_WIDTH = 3
"""A manuscript's `[...]` is taken for this many lost signs; each can stand for none or several."""

WIDTH, UNRELATED, SHARE = 0, 1, 2
MANUSCRIPT = 3


class Profiles(NamedTuple):
    """What the alignment needs, for any number of chapters."""

    chapter_verse: Ints
    chapter_signs: Floats
    verse_row: Ints
    verse_prior: Floats
    """In bits: the chance that a copy starts here."""
    following: Links
    """Where a copy can be one line later."""
    preceding: Links
    row_column: Ints
    rows: Floats
    """A row's length in signs (WIDTH), the chance that a copy's line shows nothing of it (UNRELATED), and
    its part of the verse in bits (SHARE)."""
    columns: Columns
    seeds: Postings
    """The verses that hold a run of 1 to 3 signs, by `in_chapter`."""


class Witnesses(NamedTuple):
    """The way back from a profile to its manuscripts."""

    texts: Lattice
    chapter_text: Ints
    row_line: Ints
    lines: Ints
    """Spans of manuscript lines, by row, with their MANUSCRIPT."""
    position_column: Ints


class ChapterIndex(NamedTuple):
    profiles: Profiles
    witnesses: Witnesses
    spelling: Spelling
    holders: Postings
    """The chapters that hold a run of 2 or 3 signs."""
    term_start: Ints
    term: Keys
    """The same runs, by chapter."""
    family: Ints
    """Chapters that are one text, such as a witness and its composite, share a number."""
    vocabulary: Vocabulary
    unparalleled: Floats
    """How many manuscripts' worth of a chapter no second manuscript has. The more, the likelier is a new copy
    that matches none of them."""


class QueryProfile(NamedTuple):
    """A chapter, or whatever stands in for one, ready to be aligned with."""

    chapter: Chapter
    collated: ChapterIndex
    place: int
    """Among `collated`."""
    ordinal: int
    """Among the workspace's chapters, or -1."""


def in_chapter(keys: Keys, chapter: Ints) -> Keys:
    return extend(keys, chapter + 1)


def collated(chapters: Sequence[Chapter], spelling: Spelling | None = None) -> ChapterIndex:
    """Collate each chapter's manuscripts. Without `spelling`, it is learnt from these chapters."""
    texts = flatten((m for chapter in chapters for m in chapter.manuscripts), gap_width=GAP_WIDTH)
    chapter_text = offsets(np.array([len(chapter.manuscripts) for chapter in chapters], np.int32))
    table, lines = _body(chapters, texts, chapter_text)
    (*keys, fours), (*gram_line, four_line) = _runs_in(texts, table, 4)
    gram_chapter = [lines.chapter[line] for line in gram_line]
    local = list(map(in_chapter, keys, gram_chapter))

    verse = verses(lines, local[1], gram_line[1])
    gram_verse = [verse[line] for line in gram_line]
    seeds = postings(np.concatenate(local), np.concatenate(gram_verse))
    profiles, witnesses, spelling = _profiled(texts, chapter_text, table, lines, verse, seeds, spelling)
    holders = postings(np.concatenate(keys[1:]), np.concatenate(gram_chapter[1:]))
    family = families(postings(fours, lines.chapter[four_line]), len(chapters))
    term_start, place = holders.by_item(len(chapters))
    term = holders.terms.keys[place]
    verse_chapter = owners(profiles.chapter_verse)
    vocabulary = learn_vocabulary(keys[:2], gram_verse[:2], verse_chapter, profiles.chapter_signs)
    unparalleled = _unparalleled(verse, lines.manuscript, gram_line[0], chapter_text)
    return ChapterIndex(
        profiles, witnesses, spelling, holders, term_start, term, family, vocabulary, unparalleled
    )


def tablet_profiles(texts: Lattice, body: Flags) -> tuple[Profiles, Witnesses]:
    """Each text as a chapter of one manuscript, of which only the lines in `body` give evidence.

    Nothing is learnt from the other texts, so a profile is the same in any company.
    """
    texts, kept = _with_wide_gaps(texts), np.flatnonzero(body)
    table = parted(texts.line_start[kept], texts.line_start[kept + 1] - 1, kept, LONGEST_LINE)
    text = owners(texts.text_line)[table[:, LINE]]
    (_, bigrams), (_, line) = _runs_in(texts, table, 2)
    seeds = postings(in_chapter(bigrams, text[line]), line)
    each, verse = (np.arange(count, dtype=np.int32) for count in (len(texts.text_line), len(table)))
    lines = Lines(text, text, np.full(len(table), -1, np.int32))
    return _profiled(texts, each, table, lines, verse, seeds, emissions.USUAL_SPELLING)[:2]


def _with_wide_gaps(texts: Lattice) -> Lattice:
    widths = np.where(texts.sign == GAP, GAP_WIDTH, 1)
    return texts._replace(
        sign=texts.sign.repeat(widths),
        line_start=offsets(widths)[texts.line_start],
        choice_start=offsets(np.diff(texts.choice_start).repeat(widths)),
    )


def _runs_in(texts: Lattice, table: Ints, longest: int) -> tuple[list[Keys], list[Ints]]:
    """For each length from 1: the runs of signs within these spans, and the span that each stands in."""
    position_line = np.full(len(texts.sign), -1, np.int32)
    lengths = table[:, STOP] - table[:, START]
    position_line[spans(table[:, START], lengths)] = owners(offsets(lengths))
    grams = [found.where(position_line[found.end] >= 0) for found in runs(texts, longest)]
    return [g.keys for g in grams], [position_line[g.end] for g in grams]


def _profiled(
    texts: Lattice,
    chapter_text: Ints,
    table: Ints,
    lines: Lines,
    verse: Ints,
    seeds: Postings,
    spelling: Spelling | None,
) -> tuple[Profiles, Witnesses, Spelling]:
    """Set the lines of each verse in columns, and work out what a further copy will show there."""
    chapters = len(chapter_text) - 1
    collation = collate(texts.legible(), table, verse)
    by_row = np.argsort(collation.line_row, kind="stable")
    row_line = offsets(np.bincount(collation.line_row))
    row_verse, row_chapter = verse[by_row[row_line[:-1]]], lines.chapter[by_row[row_line[:-1]]]
    verse_row = offsets(np.bincount(row_verse))
    verse_chapter = row_chapter[verse_row[:-1]]

    seen = emissions.tally(texts, collation)
    spelling = spelling or emissions.learn_spelling(seen)
    column_row = owners(collation.row_column)
    predicted = emissions.predict(seen, spelling, collation.row_column, row_chapter[column_row])
    attested = np.bincount(column_row, seen.depth, len(row_verse)).astype(np.float64) + 1
    signs = np.bincount(
        column_row, np.minimum(seen.depth, 1) * (1 - predicted.table[:, SKIP]), len(row_verse)
    )
    # A find is about as likely anywhere in the text, but a well-known place is the better bet.
    prior = np.bincount(row_verse, attested) ** 0.5
    following, preceding = link_verses(verse, lines)
    profiles = Profiles(
        offsets(np.bincount(verse_chapter, minlength=chapters)),
        np.bincount(row_chapter, signs, chapters).astype(np.float32),
        verse_row,
        np.log2(prior / np.bincount(verse_chapter, prior)[verse_chapter]).astype(np.float32),
        following,
        preceding,
        collation.row_column,
        _rows(predicted, column_row, attested, row_verse, row_chapter),
        predicted,
        seeds,
    )
    spans_by_row = np.column_stack([table, lines.manuscript])[by_row]
    witnesses = Witnesses(texts, chapter_text, row_line, spans_by_row, collation.position_column)
    return profiles, witnesses, spelling


def _unparalleled(verse: Ints, manuscript: Ints, sign_line: Ints, chapter_text: Ints) -> Floats:
    """`verse` and `manuscript` are each line's."""
    alone, manuscript = np.bincount(verse)[verse[sign_line]] == 1, manuscript[sign_line]
    share = alone / np.bincount(manuscript)[manuscript]
    return np.bincount(owners(chapter_text)[manuscript], share, len(chapter_text) - 1).astype(np.float32)


def _body(chapters: Sequence[Chapter], texts: Lattice, chapter_text: Ints) -> tuple[Ints, Lines]:
    """The spans of the lines that give evidence, which are all but the colophons', marked or not."""
    counts = ~colophon_lines(texts)
    numbered = np.full(len(counts), -1)
    first_lines = iter(texts.text_line.tolist())
    for chapter in chapters:
        first_with: dict[tuple[str, int], int] = {}
        for manuscript in chapter.manuscripts:
            top = next(first_lines)
            counts[top + manuscript.colophon.start : top + manuscript.colophon.stop] = False
            # A bilingual gives one number to two lines; they stay two verses.
            repeats: Counter[str] = Counter()
            for line, number in enumerate(manuscript.line_numbers, top):
                if number and counts[line]:
                    numbered[line] = first_with.setdefault((number, repeats[number]), line)
                    repeats[number] += 1
    kept = np.flatnonzero(counts)
    table = parted(texts.line_start[kept], texts.line_start[kept + 1] - 1, kept, LONGEST_LINE)
    lines = table[:, LINE]
    opens_line = table[:, START] == texts.line_start[lines]
    first = np.where(opens_line & (numbered[lines] >= 0), np.searchsorted(lines, numbered[lines]), -1)
    text = owners(texts.text_line)[lines]
    return table, Lines(text, owners(chapter_text)[text], first.astype(np.int32))


def _rows(predicted: Columns, column_row: Ints, attested: Doubles, verse: Ints, chapter: Ints) -> Floats:
    width = np.bincount(column_row, 1 - predicted.table[:, SKIP], len(verse))
    usual = np.bincount(chapter, width * attested)[chapter] / np.bincount(chapter, attested)[chapter]
    unrelated = (
        TUNED.profile.stray_line
        + TUNED.profile.lost_part * np.maximum(0, 1 - width / np.maximum(usual, 1)) ** 2
    )
    share = np.log2(attested / np.bincount(verse, attested)[verse]) / 2
    return np.stack([width, np.where(width > 0, unrelated, 1), share], axis=1).astype(np.float32)
