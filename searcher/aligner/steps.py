"""The copy model: how likely a copy is to pass from one sign that it shares with a text to another.

Both signs are given as rows of two layouts, the copy's and the text's. Between them, signs may differ, and
lines may end on either. At a line's end, a copy goes on in one of three manners:

- line for line, as in a poem: on the next verse, at about the same place in it;
- unbroken: with the very next sign, wherever the text's own lines end;
- broken: after a loss that makes each of its lines about as long as the others.

A chain of signs carries its belief in each manner, and its estimate of those lengths, from line to line.
"""

import numpy as np

from indexer.arrays.jit import inner
from indexer.arrays.ragged import Doubles, Floats
from indexer.core.parameters import Copying, Ending
from searcher.profile.layout import (
    ABOVE,
    BELOW,
    HEAD,
    LEFT,
    LINE_NUMBER,
    LOSSES,
    SEEN,
    SEEN_BEFORE,
    SIGNS_BEFORE,
    SIZE,
    TAIL,
    WIDTH,
)

# What a chain believes: the chance of each manner; the length of the copy's whole lines and the signs that
# the text has lost at a break, each with its variance; the bits that it has earned in this line; and
# how many signs in a row have agreed.
LINE_FOR_LINE, UNBROKEN, BROKEN, LENGTH, LENGTH_VARIANCE, LOST, LOST_VARIANCE, EARNED, RUN = range(9)
BELIEFS = 9


@inner
def _near(miss: float, blur: float) -> float:
    """The chance of missing a place by so many signs: Cauchy's law, for whole numbers."""
    return float(1 / ((1 + (miss / blur) ** 2) * np.sqrt(1 + (np.pi * blur) ** 2)))


@inner
def _differing(signs: float, tuned: Copying) -> float:
    return 1 / (1 + signs * (tuned.differing + tuned.differing_on * signs))


@inner
def first_belief(belief: Doubles, ours: Floats, tuned: Copying) -> None:
    """Set what a chain believes at its first sign."""
    belief[RUN] = 1
    belief[LINE_FOR_LINE], belief[UNBROKEN] = tuned.line_for_line, tuned.unbroken
    belief[BROKEN] = 1 - tuned.line_for_line - tuned.unbroken
    belief[LENGTH] = max(tuned.line_length, ours[WIDTH] + 2)
    belief[LENGTH_VARIANCE] = tuned.line_length_doubt**2
    belief[LOST], belief[LOST_VARIANCE], belief[EARNED] = tuned.lost, tuned.lost_doubt**2, 0


@inner
def facing_between(ours: Floats, our_next: Floats, theirs: Floats, their_next: Floats) -> float:
    """The legible signs that both texts have between two shared ones."""
    our_signs = our_next[SEEN_BEFORE] - ours[SEEN_BEFORE] - ours[SEEN]
    return float(min(our_signs, their_next[SEEN_BEFORE] - theirs[SEEN_BEFORE] - theirs[SEEN]))


@inner
def agreement(ours: Floats, our_next: Floats, theirs: Floats, their_next: Floats, tuned: Copying) -> float:
    """The chance that none of the legible signs between two shared ones agree, as far as they face
    each other."""
    facing = facing_between(ours, our_next, theirs, their_next)
    if facing < 0.01:
        return 1.0
    tail = min(facing, ours[TAIL], theirs[TAIL])
    head = min(facing - tail, our_next[HEAD], their_next[HEAD])
    lines = tuned.differing_lines * (facing - tail - head)
    return _differing(tail, tuned) * _differing(head, tuned) * _differing(lines, tuned)


@inner
def _line_for_line(
    ours: Floats, our_next: Floats, theirs: Floats, their_next: Floats, skip_bits: float, tuned: Copying
) -> float:
    """`skip_bits` are those of leaving out all the verses between the two."""
    lines, verses = our_next[LINE_NUMBER] - ours[LINE_NUMBER], their_next[LINE_NUMBER] - theirs[LINE_NUMBER]
    anywhere = 1 / (their_next[WIDTH] + our_next[WIDTH])
    if lines > verses:
        return float(2 * anywhere * tuned.split_verse ** (lines - verses))
    if lines == 0:
        return float(2 * anywhere * tuned.split_verse**verses)
    indent, next_indent = theirs[LEFT] - ours[LEFT], their_next[LEFT] - our_next[LEFT]
    slack, next_slack = theirs[WIDTH] - ours[WIDTH], their_next[WIDTH] - our_next[WIDTH]
    share = min(1.0, max(0.0, indent / slack)) if abs(slack) > 0.5 else 0.5
    blur = tuned.place_blur + tuned.place_blur_of_slack * abs(next_slack)
    # The patch keeps its distance from the left edge, or from the right, or its share of the line.
    placed = _near(next_indent - indent, blur) + _near(next_slack - next_indent - (slack - indent), blur)
    placed += _near(next_indent - share * next_slack, blur)
    chance = (1 - tuned.anywhere) * placed / 3 + tuned.anywhere * anywhere
    if verses > lines:
        chance *= np.exp2(-skip_bits * (verses - lines) / (verses - 1))
    return float(chance)


@inner
def placed(
    belief: Doubles,
    then: Doubles,
    ours: Floats,
    our_next: Floats,
    theirs: Floats,
    their_next: Floats,
    skip_bits: float,
    tuned: Copying,
) -> float:
    """The chance of the next sign's place, for a chain with this belief.

    `then` gets its belief afterwards.
    """
    for field in range(BELIEFS):
        then[field] = belief[field]
    our_signs = our_next[SIGNS_BEFORE] - ours[SIGNS_BEFORE] - ours[SIZE]
    their_signs = their_next[SIGNS_BEFORE] - theirs[SIGNS_BEFORE] - theirs[SIZE]
    our_losses, their_losses = our_next[LOSSES] - ours[LOSSES], their_next[LOSSES] - theirs[LOSSES]
    then[RUN] = belief[RUN] + 1 if our_signs + their_signs < 0.5 else 1
    if our_signs + their_signs + our_losses + their_losses < 0.01:
        return 1.0
    legible = our_next[SEEN_BEFORE] - ours[SEEN_BEFORE] - ours[SEEN]
    legible += their_next[SEEN_BEFORE] - theirs[SEEN_BEFORE] - theirs[SEEN]
    blur = tuned.blur + tuned.blur_of_signs * min(our_signs, their_signs)
    blur += tuned.blur_of_illegible * np.sqrt(max(0.0, our_signs + their_signs - legible))
    unbroken = _near(their_signs - our_signs, blur)
    if our_losses + their_losses == 0:
        return unbroken

    lines = our_next[LINE_NUMBER] - ours[LINE_NUMBER]
    # From the start of the one line to that of the other, the text should have so many whole lines' signs.
    advance = their_next[SIGNS_BEFORE] - our_next[LEFT] - (theirs[SIGNS_BEFORE] - ours[LEFT])
    miss = advance + their_losses * belief[LOST] - lines * belief[LENGTH]
    noise = blur**2 + (lines + their_losses + 16 * (our_losses - lines)) * tuned.line_length_blur**2
    variance = noise + lines**2 * belief[LENGTH_VARIANCE] + their_losses**2 * belief[LOST_VARIANCE]
    by_manner = (
        belief[LINE_FOR_LINE] * _line_for_line(ours, our_next, theirs, their_next, skip_bits, tuned),
        belief[UNBROKEN] * unbroken,
        belief[BROKEN] * 0.375 / np.sqrt(variance) / (1 + miss * miss / (3 * variance)) ** 2,
    )
    chance = by_manner[0] + by_manner[1] + by_manner[2]
    if lines + their_next[LINE_NUMBER] - theirs[LINE_NUMBER] > 0:
        keeps = (1 - tuned.changes_manner) / chance
        then[LINE_FOR_LINE] = keeps * by_manner[0] + tuned.changes_manner * tuned.line_for_line
        then[UNBROKEN] = keeps * by_manner[1] + tuned.changes_manner * tuned.unbroken
        then[BROKEN] = 1 - then[LINE_FOR_LINE] - then[UNBROKEN]
        # A Kalman filter's update, which never lets the lengths become quite certain.
        gain = lines * belief[LENGTH_VARIANCE] / variance
        lost_gain = their_losses * belief[LOST_VARIANCE] / variance
        then[LENGTH] += gain * miss
        then[LOST] = max(0.0, then[LOST] - lost_gain * miss)
        then[LENGTH_VARIANCE] = belief[LENGTH_VARIANCE] * (1 - gain * lines) + 0.3
        then[LOST_VARIANCE] = belief[LOST_VARIANCE] * (1 - lost_gain * their_losses) + 0.3
    if lines:
        then[EARNED] = 0
    return float(chance)


@inner
def _flank(in_line: float, beyond: float, most: float, tuned: Copying, ending: Ending) -> float:
    bits = np.log2(_differing(in_line, tuned) + np.exp2(-ending.in_line)) if in_line > 0 else 0.0
    return float(min(0.0, bits) - most * beyond / (beyond + ending.half_at))


@inner
def facing_before(ours: Floats, theirs: Floats) -> tuple[float, float]:
    """The legible signs that both texts have before a sign: up to the nearest break, and beyond it."""
    in_line = min(ours[HEAD], theirs[HEAD])
    # Where only one of them has a break, what lies before it may be lost on the other.
    return in_line, min(
        ours[ABOVE] + (ours[HEAD] - in_line) / 2, theirs[ABOVE] + (theirs[HEAD] - in_line) / 2
    )


@inner
def facing_after(ours: Floats, theirs: Floats) -> tuple[float, float]:
    in_line = min(ours[TAIL], theirs[TAIL])
    return in_line, min(
        ours[BELOW] + (ours[TAIL] - in_line) / 2, theirs[BELOW] + (theirs[TAIL] - in_line) / 2
    )


@inner
def beginning(ours: Floats, theirs: Floats, most: float, tuned: Copying, ending: Ending) -> float:
    """The bits of a passage beginning at this sign of its verse. What lies beyond costs at `most` so many."""
    indent, slack = theirs[LEFT] - ours[LEFT], theirs[WIDTH] - ours[WIDTH]
    flush = (_near(indent, tuned.place_blur) + _near(slack - indent, tuned.place_blur)) / 2
    place = ending.flush * flush + (1 - ending.flush) / (theirs[WIDTH] + 1)
    in_line, beyond = facing_before(ours, theirs)
    return float(np.log2(place) + _flank(in_line, beyond, most, tuned, ending))


@inner
def end(ours: Floats, theirs: Floats, most: float, tuned: Copying, ending: Ending) -> float:
    """The bits of a passage ending at this sign."""
    in_line, beyond = facing_after(ours, theirs)
    return _flank(in_line, beyond, most, tuned, ending)
