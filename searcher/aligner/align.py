"""A text against a profile: the passages that it copies, sign by sign, and the bits that they are worth.

Seeds say where a passage might be. Around them, and ahead of the best chains, each sign is matched with the
columns that have it, and those anchors are chained. A text may have several passages, in any order.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.lattice import LINE, START, STOP
from indexer.arrays.ragged import Doubles, Ints, offsets, owners, spans
from indexer.arrays.term_matrix import weakest
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import TUNED, Copying, Parameters
from searcher.aligner.alignments import Alignments, Pairs, blank_alignments
from searcher.aligner.candidates import (
    Candidates,
    blank_candidates,
    close_segment,
    open_segment,
    search_window,
)
from searcher.aligner.chains import (
    NEVER,
    NONE,
    Chains,
    begin_pair,
    blank_chains,
    chain_segment,
    lay_out_text,
    trace,
)
from searcher.aligner.seeds import Seeds, blank_seeds, find_seeds
from searcher.aligner.windows import (
    FIRST,
    FLOOR,
    LAST,
    ahead_of_leaders,
    around_seeds,
    blank_windows,
    set_window,
)
from searcher.profile.profiles import Profiles

NO_PINS = np.zeros(0, np.int32)


class _Scratch(NamedTuple):
    seeds: Seeds
    windows: Doubles
    candidates: Candidates
    chains: Chains


@inner
def _search(
    scratch: _Scratch, count: int, fragments: WeightedFragments, segment: int, profiles: Profiles
) -> None:
    """Find a segment's candidates in so many windows. Where those overlap, the lowest floor holds."""
    open_segment(scratch.candidates, fragments, segment)
    for _ in range(count):
        window = scratch.windows[weakest(scratch.windows[:count, FLOOR])]
        first, stop = int(window[FIRST]), int(window[LAST])
        search_window(scratch.candidates, fragments, segment, profiles, first, stop, window[FLOOR])
        window[FLOOR] = np.inf
    close_segment(scratch.candidates, fragments, segment)


@inner
def _chain_pair(
    scratch: _Scratch, fragments: WeightedFragments, text: int, profiles: Profiles, chapter: int, pins: Ints
) -> None:
    texts, (seeds, windows, candidates, chains) = fragments.texts, scratch
    top, first, is_laid_out = texts.text_line[text], fragments.text_segment[text], False
    segments = fragments.text_segment[text + 1] - first
    find_seeds(seeds, fragments, profiles, first, segments, chapter)
    begin_pair(chains, texts.text_line[text + 1] - top)
    for n in range(segments):
        span = fragments.segment[first + n]
        start, length = span[START] - texts.line_start[top], span[STOP] - span[START]
        if len(pins) and pins[span[LINE]] != NONE:
            verse = pins[span[LINE]]
            count = set_window(
                windows, 0, profiles.verse_column[verse], profiles.verse_column[verse + 1], NEVER
            )
        else:
            count = ahead_of_leaders(windows, chains, profiles, chapter, span[LINE] - top, length)
            closed, below = chains.closed[0], segments - n - 1
            count = around_seeds(windows, count, closed, seeds, n, below, length, profiles, chapter)
        if not count:
            continue
        if not is_laid_out:
            lay_out_text(chains, fragments, text)
            is_laid_out = True
        _search(scratch, count, fragments, first + n, profiles)
        chain_segment(chains, candidates, profiles, start, fragments.least_bits[span[START] : span[STOP]])


@compiled
def _align(
    scratch: _Scratch,
    fragments: WeightedFragments,
    profiles: Profiles,
    pairs: Pairs,
    pins: Ints,
    found: Alignments,
    room: Ints,
) -> None:
    """`room` has the end of each pair's part of the arrays. `found.start` gets where its anchors begin."""
    for pair, text in enumerate(pairs.text):
        _chain_pair(scratch, fragments, text, profiles, pairs.chapter[pair], pins)
        first_position = fragments.texts.line_start[fragments.texts.text_line[text]]
        found.bits[pair] = scratch.chains.closed[0]
        found.start[pair] = trace(scratch.chains, profiles, first_position, found, room[pair])


def _less_unearned(
    found: Alignments, fragments: WeightedFragments, lengths: Ints, tuned: Copying
) -> Alignments:
    """The alignments, less what their shorter passages owe to the guess that their texts have many copies."""
    passage, pair = np.cumsum(found.opens) - 1, owners(found.start)[found.opens]
    part = np.bincount(passage) / np.clip(lengths[pair], tuned.short_text, tuned.long_text)
    unearned = np.clip((tuned.copied_at - part) / (tuned.copied_at - tuned.copied_from), 0, 1)
    owed = unearned * np.bincount(passage, np.maximum(0, fragments.as_copied[found.position]))
    worth, best_alone = np.bincount(passage, found.share), np.full(len(found.bits), NEVER)
    np.maximum.at(best_alone, pair, np.where(worth > 0, worth, found.bits[pair]) - owed)
    # A passage that is left with nothing takes nothing from the others.
    together = found.bits - np.bincount(pair, np.minimum(owed, worth), len(found.bits))
    share = found.share * np.maximum(0, 1 - owed / np.maximum(worth, 1e-9))[passage]
    bits = np.where(best_alone > 0, np.maximum(together, best_alone), best_alone)
    return found._replace(bits=bits, share=share.astype(np.float32))


def align(
    fragments: WeightedFragments,
    profiles: Profiles,
    pairs: Pairs,
    uncertainty: float,
    tuned: Parameters = TUNED,
    pins: Ints = NO_PINS,
) -> Alignments:
    """Align each pair, on all cores if that pays.

    `uncertainty` says, from 0 to 1, how little the background can be relied on. `pins` may have, for each
    line of the texts, the only verse in which it can lie, or -1. A pair that has no passage worth any bits
    still gets the anchors of its best one, if it has any.
    """
    start, line = fragments.texts.line_start, fragments.texts.text_line
    lengths = start[line[pairs.text + 1]] - start[line[pairs.text]]
    segments = fragments.text_segment[pairs.text + 1] - fragments.text_segment[pairs.text]
    room, trust = offsets(lengths), 1 - tuned.copying.stock_phrases * uncertainty
    found = blank_alignments(len(pairs.text), int(room[-1]))

    def some(part: slice) -> None:
        scratch = _Scratch(
            blank_seeds(int(segments[part].max(initial=0)), len(profiles.verse_prior), tuned.seeding),
            blank_windows(),
            blank_candidates(len(profiles.layout), max(tuned.copying.own_words, uncertainty)),
            blank_chains(int(lengths[part].max(initial=0)), tuned, trust),
        )
        own = found._replace(bits=found.bits[part], start=found.start[part])
        _align(
            scratch,
            fragments,
            profiles,
            Pairs(pairs.text[part], pairs.chapter[part]),
            pins,
            own,
            room[1:][part],
        )

    in_parts(some, offsets(segments)[1:])
    sizes = room[1:] - found.start
    used = spans(found.start, sizes)
    found = Alignments._make((found.bits, offsets(sizes), *(field[used] for field in found[2:])))
    found = _less_unearned(found, fragments, lengths, tuned.copying)
    return found._replace(bits=np.logaddexp2(found.bits, tuned.ending.nothing))
