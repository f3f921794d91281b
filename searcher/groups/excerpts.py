"""Tablets of several texts, such as a pupil's. To an assembler they are chimeric reads, and link nothing.

A section of a tablet is a run of lines that other tablets have together.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Flags, Ints, offsets, owners
from indexer.core.parameters import Grouping
from searcher.evidence.pair_score import ScoredPairs
from searcher.groups.overlaps import LineTable, lines_met
from searcher.profile.profiles import covering


class _Overlaps(NamedTuple):
    """For both tablets of each pair: the first and the last line that they share."""

    top: Ints
    bottom: Ints
    opens_section: Flags
    """For each line of all tablets."""


def _extents(pairs: ScoredPairs, lines: LineTable, loose: float, longest_pupils: int) -> tuple[Ints, Ints]:
    """The overlaps' first and last lines, on both tablets, without so many bits at either end.

    All that a pair shares is one overlap. But two tablets of at most `longest_pupils` lines may both have
    excerpts of the same texts, so each of their passages is one.
    """
    pair = owners(pairs.start)
    is_short = np.diff(lines.text_line)[pairs.other[pair]] <= longest_pupils
    opens = (np.diff(pair, prepend=-1) != 0) | (is_short & (np.diff(pairs.passage, prepend=-1) != 0))
    overlap, start = np.cumsum(opens) - 1, np.append(np.flatnonzero(opens), len(opens))
    so_far = np.append(0, np.cumsum(pairs.line_bits, dtype=np.float64))
    is_inner = so_far[1:] - so_far[start[overlap]] >= loose
    is_inner &= so_far[start[overlap + 1]] - so_far[:-1] >= loose
    own = lines_met(pairs, lines)[is_inner]
    first = np.flatnonzero(np.diff(overlap[is_inner], prepend=-1))
    return np.minimum.reduceat(own, first), np.maximum.reduceat(own, first)


def _cuts(top: Ints, bottom: Ints, lines: LineTable, tuned: Grouping) -> Ints:
    """The lines above which an overlap begins or ends although both tablets go on, and neither breaks off."""
    side = np.pad(lines.side, tuned.looked_at, constant_values=-1)
    goes_up = (side[top] == lines.side[top]).all(axis=1)
    goes_down = (side[bottom + 2 * tuned.looked_at] == lines.side[bottom]).all(axis=1)
    return np.append(top[goes_up], bottom[goes_down] + 1)


def _has_excerpts(overlaps: _Overlaps, cuts: Ints, lines: LineTable, tuned: Grouping) -> Flags:
    """Whether a tablet is mostly several short sections, and has one of the `cuts`."""
    tablets, tablet = len(lines.text_line) - 1, owners(lines.text_line)
    is_shared = covering(overlaps.top, overlaps.bottom + 1, len(tablet)) > 0
    length = np.bincount(np.cumsum(overlaps.opens_section) - 1, is_shared)
    longest = np.zeros(tablets)
    np.maximum.at(longest, tablet[overlaps.opens_section], length)
    sections = np.bincount(tablet[overlaps.opens_section], length > 1, tablets)
    written = np.diff(offsets(lines.signs > 0)[lines.text_line])
    is_patchwork = np.bincount(tablet, is_shared & (lines.signs > 0), tablets) >= tuned.excerpted * written
    has_cut = np.bincount(tablet[cuts], minlength=tablets) > 0
    found: Flags = (sections >= 2) & (longest <= tuned.excerpt) & is_patchwork & has_cut
    return found


def _changes_text(overlaps: _Overlaps, lines: LineTable, tuned: Grouping) -> Flags:
    """Whether a tablet has a place near which several duplicates end and others begin, and none crosses."""
    tablet, size = owners(lines.text_line), len(lines.signs)
    is_long = overlaps.bottom - overlaps.top > tuned.looked_at
    top, bottom = overlaps.top[is_long], overlaps.bottom[is_long]
    first, stop = lines.text_line[tablet[top]], lines.text_line[tablet[top] + 1]
    ending = covering(bottom, np.minimum(bottom + 2 + tuned.looked_at, stop), size)
    beginning = covering(np.maximum(top - tuned.looked_at, first), np.minimum(top + 2, stop), size)
    crossing = covering(top + 2, bottom, size)
    is_border = (crossing == 0) & (np.minimum(ending, beginning) >= tuned.copies)
    return np.bincount(tablet[is_border], minlength=len(lines.text_line) - 1) > 0


def holding_several_texts(pairs: ScoredPairs, lines: LineTable, tuned: Grouping) -> Flags:
    """For each tablet: whether it holds excerpts, or passes from one well-attested text to another."""
    sure = pairs.take(pairs.bits >= tuned.sure_passage)
    top, bottom = _extents(sure, lines, 0, tuned.school_tablet)
    firm_top, firm_bottom = _extents(sure, lines, tuned.loose_end, tuned.school_tablet)
    crossing = covering(firm_top.ravel() + 1, firm_bottom.ravel() + 1, len(lines.signs))
    cuts = _cuts(top, bottom, lines, tuned)
    opens_section = crossing <= tuned.crossing * np.bincount(cuts, minlength=len(crossing))
    overlaps = _Overlaps(top.ravel(), bottom.ravel(), opens_section)
    has_excerpts = _has_excerpts(overlaps, cuts, lines, tuned)
    return has_excerpts | _changes_text(overlaps, lines, tuned)
