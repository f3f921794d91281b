"""Chaining anchors by dynamic programming: each gets the best chain that leads to it, or begins a passage.

A chain is worth its signs' bits, less those of its steps and its two ends (see `steps`).
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import inner
from indexer.arrays.lattice import GAP, LINE_END, START, STOP
from indexer.arrays.ragged import Doubles, Floats, Ints
from indexer.arrays.term_matrix import weakest
from indexer.background.long_runs import LONG_RUN
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import Copying, Ending, Parameters, Reach
from searcher.aligner import steps
from searcher.aligner.alignments import Alignments
from searcher.aligner.candidates import Candidates
from searcher.aligner.steps import BELIEFS, EARNED, RUN
from searcher.profile.layout import FIELDS, LINE_NUMBER, LOSS, SEEN, SIZE, TURN, lay_out
from searcher.profile.profiles import Profiles

KEPT = 8
"""Anchors for each sign."""
FOLLOWED = 4
"""The chains that are followed into the next segment."""
NONE, NEVER = -1, -1e30


class Chains(NamedTuple):
    """The anchors of the pair in hand. Position i of its text has the KEPT slots from i * KEPT."""

    layout: Floats
    column: Ints
    before: Ints
    opens: Ints
    """By slot: the anchor's column, the anchor before it, and whether that one ended an earlier passage."""
    total: Doubles
    own: Doubles
    inherited: Doubles
    """The bits of all up to the anchor; of its sign; and, if it opens a passage, of the passages before."""
    belief: Doubles
    anchors: Ints
    taken: Ints
    """The slots that are taken, in the text's order, and how many they are."""
    leader: Ints
    """The anchors whose chains are followed."""
    trial: Doubles
    """The belief after the step that is being tried."""
    flank: Doubles
    """The most that a passage pays for the lines beyond either end. This and the next two are one number."""
    closed: Doubles
    closed_at: Ints
    """The best total of passages that have ended, and their last anchor."""
    copying: Copying
    ending: Ending
    reach: Reach
    trust: float
    """The part of a sign's bits that the background is good for."""


def blank_chains(positions: int, tuned: Parameters, trust: float) -> Chains:
    slots = positions * KEPT
    return Chains(
        layout=np.empty((positions, FIELDS), np.float32),
        column=np.zeros(slots, np.int32),
        before=np.empty(slots, np.int32),
        opens=np.empty(slots, np.int32),
        total=np.empty(slots),
        own=np.empty(slots),
        inherited=np.empty(slots),
        belief=np.empty((slots, BELIEFS)),
        anchors=np.empty(slots, np.int32),
        taken=np.empty(1, np.int32),
        leader=np.empty(FOLLOWED, np.int32),
        trial=np.empty(BELIEFS),
        flank=np.empty(1),
        closed=np.empty(1),
        closed_at=np.empty(1, np.int32),
        copying=tuned.copying,
        ending=tuned.ending,
        reach=tuned.reach,
        trust=trust,
    )


@inner
def begin_pair(chains: Chains, lines: int) -> None:
    """Forget the last pair. The next one's text has so many lines."""
    chains.flank[0] = chains.ending.beyond + chains.ending.per_doubling * np.log2(lines)
    chains.closed[0], chains.closed_at[0], chains.taken[0] = NEVER, NONE, 0
    for k in range(FOLLOWED):
        chains.leader[k] = NONE


@inner
def lay_out_text(chains: Chains, fragments: WeightedFragments, text: int) -> None:
    """Set the layout of a text. A pair that has no seed never comes to this."""
    texts = fragments.texts
    top = texts.text_line[text]
    first = texts.line_start[top]
    for line in range(top, texts.text_line[text + 1]):
        for i in range(texts.line_start[line], texts.line_start[line + 1]):
            row, is_break = chains.layout[i - first], texts.sign[i] == GAP or texts.sign[i] == LINE_END
            row[SIZE], row[SEEN], row[LINE_NUMBER] = not is_break, 0, line - top
            # A gap at a line's edge is the same loss as the line's end.
            at_edge = i == texts.line_start[line] or i + 2 == texts.line_start[line + 1]
            row[LOSS] = texts.sign[i] == LINE_END or (is_break and not at_edge)
            row[TURN] = texts.turns[line] and i == texts.line_start[line]
    for segment in range(fragments.text_segment[text], fragments.text_segment[text + 1]):
        for i in range(fragments.segment[segment, START], fragments.segment[segment, STOP]):
            chains.layout[i - first, SEEN] = 1 - min(1.0, fragments.rest[i])
    lay_out(chains.layout[: texts.line_start[texts.text_line[text + 1]] - first])


@inner
def _credited(bits: float, earned: float, tuned: Copying) -> float:
    """A sign's bits, in a line that has `earned` so many already."""
    beyond = max(0.0, earned + bits - tuned.knee) - max(0.0, earned - tuned.knee)
    return bits - (1 - tuned.above_knee) * beyond


@inner
def _open(chains: Chains, profiles: Profiles, slot: int, column: int, bits: float, floor: float) -> None:
    """Let a passage begin with this anchor, if its total then is above the `floor`."""
    ours, theirs, ending = chains.layout[slot // KEPT], profiles.layout[column], chains.ending
    inherited, own = max(0.0, chains.closed[0] - ending.further), _credited(bits, 0.0, chains.copying)
    total = inherited + ending.credit + profiles.verse_prior[profiles.column_verse[column]] + own
    if total > floor:
        total += steps.beginning(ours, theirs, chains.flank[0], chains.copying, ending)
    if total > floor:
        chains.total[slot], chains.own[slot], chains.inherited[slot] = total, own, inherited
        chains.column[slot], chains.opens[slot] = column, True
        chains.before[slot] = chains.closed_at[0] if inherited else NONE
        steps.first_belief(chains.belief[slot], ours, chains.copying)
        chains.belief[slot, EARNED] = bits


@inner
def _step(chains: Chains, profiles: Profiles, anchor: int, slot: int, column: int, least: float) -> float:
    """The chance of the step from an anchor to a new one, or 0 if it is not above `least`."""
    source = chains.column[anchor]
    ours, our_next = chains.layout[anchor // KEPT], chains.layout[slot // KEPT]
    theirs, their_next = profiles.layout[source], profiles.layout[column]
    chance = steps.agreement(ours, our_next, theirs, their_next, chains.copying)
    if chance > least:
        verse, next_verse = profiles.column_verse[source], profiles.column_verse[column]
        skipped = profiles.skip_bits[next_verse] - profiles.skip_bits[verse + 1]
        belief, then = chains.belief[anchor], chains.trial
        chance *= steps.placed(belief, then, ours, our_next, theirs, their_next, skipped, chains.copying)
    return chance if chance > least else 0.0


@inner
def _extend(
    chains: Chains,
    profiles: Profiles,
    in_reach: Ints,
    slot: int,
    column: int,
    bits: float,
    in_long_run: float,
    floor: float,
) -> None:
    """Add this anchor to the best chain that leads to it, if its total then is above the `floor`."""
    i, most = slot // KEPT, max(bits, chains.copying.above_knee * bits)
    for n in range(len(in_reach) - 1, -1, -1):
        anchor = in_reach[n]
        if not 0 < column - chains.column[anchor] <= chains.reach.columns:
            continue
        gain = in_long_run if chains.belief[anchor, RUN] + 1 >= LONG_RUN else most
        to_spare = chains.total[anchor] + gain - floor
        if to_spare <= (chains.reach.least_step if anchor // KEPT < i - 1 else 0):
            continue
        chance = _step(chains, profiles, anchor, slot, column, np.exp2(-to_spare))
        if not chance:
            continue
        earned = in_long_run if chains.trial[RUN] >= LONG_RUN else bits
        own = _credited(earned, chains.trial[EARNED], chains.copying)
        total = chains.total[anchor] + np.log2(chance) + own
        if total > floor:
            chains.total[slot], chains.own[slot], floor = total, own, total
            chains.column[slot], chains.before[slot], chains.opens[slot] = column, anchor, False
            chains.trial[EARNED] += earned
            for field in range(BELIEFS):
                chains.belief[slot, field] = chains.trial[field]


@inner
def _total(chains: Chains, anchor: int) -> float:
    return NEVER if anchor == NONE else float(chains.total[anchor])


@inner
def _follow(chains: Chains, anchor: int) -> None:
    """Make the anchor a leader, in place of one on the same stretch of the profile or else of the weakest."""
    place = 0
    for k, leader in enumerate(chains.leader):
        if leader != NONE and abs(chains.column[leader] - chains.column[anchor]) < chains.reach.same_stretch:
            place = k
            break
        if _total(chains, leader) < _total(chains, chains.leader[place]):
            place = k
    if chains.total[anchor] > _total(chains, chains.leader[place]):
        chains.leader[place] = anchor


@inner
def _close(chains: Chains, profiles: Profiles, anchor: int) -> None:
    """Let the passages end with this anchor, if that is their best end so far."""
    ours, theirs = chains.layout[anchor // KEPT], profiles.layout[chains.column[anchor]]
    total = chains.total[anchor] + steps.end(ours, theirs, chains.flank[0], chains.copying, chains.ending)
    if total > chains.closed[0]:
        chains.closed[0], chains.closed_at[0] = total, anchor


@inner
def _in_reach(chains: Chains, anchor: int, i: int) -> bool:
    """Whether a step can lead from the anchor to this position."""
    lines = chains.layout[i, LINE_NUMBER] - chains.layout[anchor // KEPT, LINE_NUMBER]
    return i - anchor // KEPT < chains.reach.signs and bool(lines <= chains.reach.lines)


@inner
def chain_segment(
    chains: Chains, found: Candidates, profiles: Profiles, first: int, least_bits: Floats
) -> None:
    """Chain the candidates of the positions from `first` on, which have these `least_bits`."""
    oldest = chains.taken[0]
    while oldest and _in_reach(chains, chains.anchors[oldest - 1], first):
        oldest -= 1
    for n in range(len(least_bits)):
        i = first + n
        while oldest < chains.taken[0] and not _in_reach(chains, chains.anchors[oldest], i):
            oldest += 1
        in_reach = chains.anchors[oldest : chains.taken[0]]
        for slot in range(i * KEPT, (i + 1) * KEPT):
            chains.total[slot] = NEVER
        for k in range(found.size[n]):
            column, bits, floor = found.column[n, k], np.log2(found.ratio[n, k]), found.floor[n, k]
            kept = chains.trust * profiles.distinctive[column]
            bits, in_long_run = min(bits, kept * bits), kept * max(bits, least_bits[n])
            slot = i * KEPT + weakest(chains.total[i * KEPT : (i + 1) * KEPT])
            _open(chains, profiles, slot, column, bits, max(floor, chains.total[slot]))
            floor = max(floor, chains.total[slot])
            _extend(chains, profiles, in_reach, slot, column, bits, in_long_run, floor)
        for anchor in range(i * KEPT, (i + 1) * KEPT):
            if chains.total[anchor] == NEVER:
                break
            chains.anchors[chains.taken[0]] = anchor
            chains.taken[0] += 1
            if chains.total[anchor] > max(0.0, chains.closed[0]) - chains.ending.beam:
                _follow(chains, anchor)
            if chains.total[anchor] > chains.closed[0]:
                _close(chains, profiles, anchor)


@inner
def trace(chains: Chains, profiles: Profiles, first_position: int, found: Alignments, stop: int) -> int:
    """Write the best passages' anchors backwards from `stop`. Returns where they begin."""
    anchor, total, at, passage_stop, earned = chains.closed_at[0], chains.closed[0], stop, stop, 1e-9
    while anchor != NONE:
        at, column = at - 1, chains.column[anchor]
        ours, theirs = chains.layout[anchor // KEPT], profiles.layout[column]
        found.position[at], found.column[at] = first_position + anchor // KEPT, column
        found.opens[at], found.share[at] = chains.opens[anchor], max(0.0, chains.own[anchor])
        earlier = chains.before[anchor]
        found.is_first[at] = earlier == NONE or chains.column[earlier] >= column
        if found.is_first[at]:
            in_line, beyond = steps.facing_before(ours, theirs)
            found.before[at] = in_line + beyond
        else:
            source = profiles.layout[chains.column[earlier]]
            found.before[at] = steps.facing_between(chains.layout[earlier // KEPT], ours, source, theirs)
        in_line, beyond = steps.facing_after(ours, theirs)
        found.after[at] = in_line + beyond if at + 1 == stop or found.is_first[at + 1] else 0
        earned += found.share[at]
        if found.opens[at]:
            for k in range(at, passage_stop):
                found.share[k] *= max(0.0, total - chains.inherited[anchor]) / earned
            total, passage_stop, earned = chains.inherited[anchor] + chains.ending.further, at, 1e-9
        anchor = earlier
    return at
