"""A collated text as the aligner reads it: a run of columns, and what a further copy will show in each."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import Runs, runs
from indexer.arrays.postings import Postings, extend, postings
from indexer.arrays.ragged import Doubles, Floats, Ints, Keys, owners
from indexer.core.parameters import TUNED
from searcher.profile import emissions
from searcher.profile.columns import Columns
from searcher.profile.emissions import Emissions, Spelling, Tally
from searcher.profile.layout import layout_of

_TUNED = TUNED.profile


class Profiles(NamedTuple):
    """Any number of chapters, end to end."""

    chapter_verse: Ints
    chapter_signs: Floats
    verse_column: Ints
    column_verse: Ints
    layout: Floats
    emissions: Emissions
    distinctive: Floats
    """For each column: the part of a matching sign's bits that speaks for this text rather than another."""
    verse_prior: Floats
    """In bits: the chance that a passage starts in the verse."""
    skip_bits: Floats
    """What a copy pays for leaving out verses, summed over all before each."""
    joint: Floats
    """For each verse: how firmly it follows the one before, by the signs that witnesses have in both."""
    seeds: Postings
    """The verses that hold a run of signs, by `in_chapter`."""


def in_chapter(keys: Keys, chapter: Ints) -> Keys:
    """Keys that tell the same run in two chapters apart."""
    return extend(keys, chapter + 1)


def placed_runs(columns: Columns, longest: int) -> list[Runs]:
    """For each length from 1: the witnesses' runs of signs, with the column in which each ends."""
    every = [found._replace(end=columns.position_column[found.end]) for found in runs(columns.texts, longest)]
    return [found.where(found.end >= 0) for found in every]


def covering(first: Ints, stop: Ints, size: int, weights: Doubles | None = None) -> Doubles:
    """How many of the ranges `first[i] : stop[i]` hold each number below `size`."""
    change = np.bincount(first, weights, size + 1) - np.bincount(stop, weights, size + 1)
    return np.cumsum(change[:size]).astype(np.float64)


class _Steps(NamedTuple):
    """How the witnesses pass from each of their signs to the next."""

    absent: Doubles
    """For each column: how many leave it out."""
    through: Doubles
    """For each column: how many come to it from the one before, within a line and without a gap."""
    skipping: Doubles
    present: Doubles
    """For each verse: how many leave it out, and how many have it."""
    joint: Doubles
    """For each verse: the legible signs around the steps that lead to it or past it, on the same side."""


def _steps(columns: Columns, column_verse: Ints) -> _Steps:
    texts, size, verses = columns.texts, len(column_verse), len(columns.verse_column) - 1
    position = np.flatnonzero(columns.position_column >= 0)
    column = columns.position_column[position]
    before, after = column[:-1], column[1:]
    near = (np.diff(position) == 1) & (after > before) & (after - before <= _TUNED.longest_omission + 1)
    legible = texts.legible()[position] != 0
    omitting = near & legible[:-1] & legible[1:]

    begins = texts.turns.copy()
    begins[texts.text_line[:-1]] = True
    line = owners(texts.line_start)[position]
    side, verse = np.cumsum(begins)[line], column_verse[column]
    passed = np.diff(verse)
    goes_on = (side[:-1] == side[1:]) & (passed > 0) & (passed <= _TUNED.longest_omission + 1)
    skips = goes_on & (passed > np.diff(line))
    signs = np.bincount(line, legible)[line]
    firmness = np.minimum(signs[:-1], signs[1:]) / np.maximum(1, np.diff(line)) + 0.5
    enters = np.append(True, (passed != 0) | (side[:-1] != side[1:]))[: len(verse)]
    return _Steps(
        covering(before[omitting] + 1, after[omitting], size),
        covering(before[near] + 1, after[near] + 1, size),
        covering(verse[:-1][skips] + 1, verse[1:][skips], verses),
        np.bincount(verse[enters], minlength=verses).astype(np.float64),
        covering(verse[:-1][goes_on] + 1, verse[1:][goes_on] + 1, verses, firmness[goes_on]),
    )


def _layout(columns: Columns, column_verse: Ints, seen: Tally, steps: _Steps, kept: Doubles) -> Floats:
    size = (1 - emissions.skip_chance(seen)) * kept[column_verse]
    # Where no witness leads into a verse, it is as if another side began.
    opens_verse = np.diff(column_verse, prepend=-1) > 0
    turn = opens_verse & (steps.joint[column_verse] < 0.01)
    given = [size, size * np.minimum(seen.depth, 1), steps.through == 0, column_verse, turn]
    return layout_of(given, columns.verse_column[columns.chapter_verse])


def profiles_of(
    columns: Columns, seed_runs: list[Runs], spelling: Spelling | None = emissions.USUAL_SPELLING
) -> tuple[Profiles, Spelling]:
    """The profiles, indexed by some of their `placed_runs`. Without a `spelling`, it is learnt from them."""
    column_verse, verse_chapter = owners(columns.verse_column), owners(columns.chapter_verse)
    column_chapter, chapters = verse_chapter[column_verse], len(columns.chapter_verse) - 1
    steps = _steps(columns, column_verse)
    seen = emissions.tally(columns, steps.absent)
    spelling = spelling or emissions.learn_spelling(seen)
    skipped = steps.skipping / (steps.skipping + steps.present + _TUNED.omission_pseudocount)
    skip_bits = -np.log2(_TUNED.skipped_verse + (1 - _TUNED.skipped_verse) * skipped)
    layout = _layout(columns, column_verse, seen, steps, 1 - skipped)
    # A find is about as likely anywhere in the text, but a well-known place is the better bet.
    width = np.bincount(column_verse, 1 - emissions.skip_chance(seen), len(verse_chapter))
    prior = (width + 1) * (steps.present + 1) ** _TUNED.attested
    keys = np.concatenate([np.zeros(0, np.uint64), *(found.keys for found in seed_runs)])
    ends = np.concatenate([np.zeros(0, np.int32), *(found.end for found in seed_runs)])
    profiles = Profiles(
        columns.chapter_verse,
        np.bincount(
            column_chapter, np.minimum(seen.depth, 1) * (1 - emissions.skip_chance(seen)), chapters
        ).astype(np.float32),
        columns.verse_column,
        column_verse,
        layout,
        emissions.predict(seen, spelling, column_chapter),
        np.ones(len(column_verse), np.float32),
        np.log2(prior / np.bincount(verse_chapter, prior)[verse_chapter]).astype(np.float32),
        np.append(0, np.cumsum(skip_bits)).astype(np.float32),
        steps.joint.astype(np.float32),
        postings(in_chapter(keys, column_chapter[ends]), column_verse[ends]),
    )
    return profiles, spelling


def plain_profiles(columns: Columns) -> Profiles:
    """Profiles for which nothing is learnt from the other texts, so that each is the same in any company."""
    return profiles_of(columns, placed_runs(columns, 2)[1:])[0]
