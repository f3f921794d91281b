"""Tablets of several texts, such as a pupil's. To an assembler they are chimeric reads, and link nothing.

A section of a tablet is a run of lines that other tablets have together.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.ragged import Flags, Ints, offsets, owners
from indexer.core.parameters import Grouping
from searcher.evidence.pair_score import ScoredPairs
from searcher.groups.overlaps import LOOKED_AT, LineTable, lines_met
from searcher.profile.profiles import covering


class _Overlaps(NamedTuple):
    """For both tablets of each pair: the first and the last line that they share."""

    top: Ints
    bottom: Ints
    opens_section: Flags
    """For each line of all tablets."""


def _extents(pairs: ScoredPairs, lines: LineTable, loose: float) -> tuple[Ints, Ints]:
    """The first and last shared lines, a row for each pair, without so many bits at either end."""
    pair = owners(pairs.start)
    so_far = np.append(0, np.cumsum(pairs.line_bits, dtype=np.float64))
    is_inner = so_far[1:] - so_far[pairs.start[pair]] >= loose
    is_inner &= so_far[pairs.start[pair + 1]] - so_far[:-1] >= loose
    own = lines_met(pairs, lines)[is_inner]
    opens = np.flatnonzero(np.diff(pair[is_inner], prepend=-1))
    return np.minimum.reduceat(own, opens), np.maximum.reduceat(own, opens)


def _cut_out(top: Ints, bottom: Ints, lines: LineTable) -> Ints:
    """The first lines of the overlaps beyond which both tablets go on, rather than one breaking off."""
    side = np.pad(lines.side, LOOKED_AT, constant_values=-1)
    goes_up = (side[top] == lines.side[top]).all(axis=1)
    goes_down = (side[bottom + 2 * LOOKED_AT] == lines.side[bottom]).all(axis=1)
    first_lines: Ints = top[goes_up | goes_down].ravel()
    return first_lines


def _has_excerpts(overlaps: _Overlaps, cut_out: Ints, lines: LineTable, tuned: Grouping) -> Flags:
    """Whether a tablet is mostly several short sections, and has one of the lines that are `cut_out`."""
    tablets, tablet = len(lines.text_line) - 1, owners(lines.text_line)
    is_shared = covering(overlaps.top, overlaps.bottom + 1, len(tablet)) > 0
    length = np.bincount(np.cumsum(overlaps.opens_section) - 1, is_shared)
    longest = np.zeros(tablets)
    np.maximum.at(longest, tablet[overlaps.opens_section], length)
    sections = np.bincount(tablet[overlaps.opens_section], length > 1, tablets)
    written = np.diff(offsets(lines.signs > 0)[lines.text_line])
    is_patchwork = np.bincount(tablet, is_shared & (lines.signs > 0), tablets) >= tuned.excerpted * written
    has_cut = np.bincount(tablet[cut_out], minlength=tablets) > 0
    found: Flags = (sections >= 2) & (longest <= tuned.excerpt) & is_patchwork & has_cut
    return found


def _changes_text(overlaps: _Overlaps, lines: LineTable, tuned: Grouping) -> Flags:
    """Whether a tablet has a place near which several duplicates end and others begin, and none crosses."""
    tablet, size = owners(lines.text_line), len(lines.signs)
    is_long = overlaps.bottom - overlaps.top > LOOKED_AT
    top, bottom = overlaps.top[is_long], overlaps.bottom[is_long]
    first, stop = lines.text_line[tablet[top]], lines.text_line[tablet[top] + 1]
    ending = covering(bottom, np.minimum(bottom + 2 + LOOKED_AT, stop), size)
    beginning = covering(np.maximum(top - LOOKED_AT, first), np.minimum(top + 2, stop), size)
    crossing = covering(top + 2, bottom, size)
    is_border = (crossing == 0) & (np.minimum(ending, beginning) >= tuned.copies)
    return np.bincount(tablet[is_border], minlength=len(lines.text_line) - 1) > 0


def holding_several_texts(pairs: ScoredPairs, lines: LineTable, tuned: Grouping) -> Flags:
    """For each tablet: whether it holds excerpts, or passes from one well-attested text to another."""
    sure = pairs.take(pairs.bits >= tuned.sure_passage)
    top, bottom = _extents(sure, lines, 0)
    firm_top, firm_bottom = _extents(sure, lines, tuned.loose_end)
    opens_section = covering(firm_top.ravel() + 1, firm_bottom.ravel() + 1, len(lines.signs)) == 0
    overlaps = _Overlaps(top.ravel(), bottom.ravel(), opens_section)
    has_excerpts = _has_excerpts(overlaps, _cut_out(top, bottom, lines), lines, tuned)
    return has_excerpts | _changes_text(overlaps, lines, tuned)
