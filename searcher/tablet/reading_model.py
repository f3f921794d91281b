"""The likeliest readings of a run of signs: a conditional random field over counts from the library.

Its traits are counted afresh for each tablet, with more weight on the texts that resemble it. One more
is what the network says.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, ILLEGIBLE, LINE_END
from indexer.arrays.ragged import Doubles, Ints
from indexer.core.parameters import TUNED, NeighbourWeights, ReadingWeights
from searcher.tablet.spellings import DETERMINATIVE, MOST_VALUES, NUMBER, REACH, Examples, Spellings

CANDIDATES = 8
"""The values that are weighed for a sign. Each makes two states."""
IMPOSSIBLE = -12.0
"""For a state that must not be chosen if there is any other."""


class Asked(NamedTuple):
    """Lines of signs to be read, with REACH illegible ones at either end."""

    sign: Ints
    """ILLEGIBLE for any that the library does not have."""
    lender: Ints
    """For each position, the lines of aligned witnesses, padded with -1."""
    word_ends: Doubles
    """For each position: how often lines end with it and the sign before; how often they start with the next
    sign; and with the next two."""
    network: Doubles
    """The chance of each position's states, as the network has it."""


class Field(NamedTuple):
    """The states of each position, with their traits and those of each pair with the next position's."""

    state: Ints
    traits: Doubles
    pair_traits: NDArray[np.float32]
    barred: Doubles
    pair_barred: NDArray[np.float32]

    def odds(self, weights: ReadingWeights, pair_weights: NeighbourWeights) -> tuple[Doubles, Doubles]:
        single = self.traits @ np.array(weights) + self.barred
        pairs = self.pair_traits @ np.array(pair_weights, np.float32) + self.pair_barred
        return np.exp(single - single.max(axis=1, keepdims=True)), np.exp(pairs).astype(np.float64)


class Posterior(NamedTuple):
    single: Doubles
    pairs: Doubles
    log_total: float


@compiled
def _forward_backward(
    odds: Doubles, pair_odds: Doubles, forward: Doubles, back: Doubles, pairs: Doubles
) -> float:
    """Leave each state's probability in `forward`, and return the logarithm of the sum over all paths."""
    count, states = odds.shape
    log_total = 0.0
    for at in range(count):
        total = 0.0
        for state in range(states):
            reached = 0.0 if at else 1.0
            for before in range(states if at else 0):
                reached += forward[at - 1, before] * pair_odds[at - 1, before, state]
            forward[at, state] = reached * odds[at, state]
            total += forward[at, state]
        for state in range(states):
            forward[at, state] /= total
        log_total += np.log(total)
    for at in range(count - 2, -1, -1):
        total = 0.0
        for state in range(states):
            back[at, state] = 0
            for after in range(states):
                onward = pair_odds[at, state, after] * odds[at + 1, after] * back[at + 1, after]
                pairs[at, state, after] = forward[at, state] * onward
                back[at, state] += onward
            total += forward[at, state] * back[at, state]
        for state in range(states):
            back[at, state] /= total
            forward[at, state] *= back[at, state]
            for after in range(states):
                pairs[at, state, after] /= total
    return log_total


def posterior(odds: Doubles, pair_odds: Doubles) -> Posterior:
    single, pairs = np.empty_like(odds), np.zeros_like(pair_odds)
    log_total = _forward_backward(odds, pair_odds, single, np.ones_like(odds), pairs)
    return Posterior(single, pairs, log_total)


@inner
def _agreeing(ours: Ints, at: int, theirs: Ints, other: int, step: int) -> int:
    """How many neighbours on one side two positions have in common, up to REACH."""
    for count in range(REACH):
        at, other = at + step, other + step
        if ours[at] != theirs[other] or ours[at] == ILLEGIBLE:
            return count
    return REACH


@compiled
def _count(
    examples: Examples, asked: Asked, weight: Doubles, lent: float, counts: Doubles, sizes: Doubles
) -> None:
    """Count each position's values by how many signs agree on the left and on the right."""
    ours, theirs = asked.sign, examples.sign
    for at in range(len(ours)):
        if ours[at] < FIRST_SIGN:
            continue
        start, stop = examples.by_sign.start[ours[at]], examples.by_sign.start[ours[at] + 1]
        for other in examples.by_sign.position[start:stop]:
            left, right = _agreeing(ours, at, theirs, other, -1), _agreeing(ours, at, theirs, other, 1)
            vote = examples.weight[other] * weight[examples.text[other]]
            for line in asked.lender[at]:
                vote *= lent if line == examples.line[other] else 1
            counts[left, right, at, examples.slot[other], np.int32(examples.joined[other])] += vote
            sizes[left, right, at] += np.sqrt(vote * examples.weight[other])


@compiled
def _count_pairs(examples: Examples, sign: Ints, weight: Doubles, place: Ints, counts: Doubles) -> None:
    """Count each position's states with the next one's values. `place` has each slot's candidate."""
    for at in range(len(sign) - 1):
        if min(sign[at], sign[at + 1]) < FIRST_SIGN:
            continue
        start, stop = examples.by_sign.start[sign[at]], examples.by_sign.start[sign[at] + 1]
        for other in examples.by_sign.position[start:stop]:
            if examples.sign[other + 1] == sign[at + 1]:
                first, second = place[at, examples.slot[other]], place[at + 1, examples.slot[other + 1]]
                if min(first, second) >= 0:
                    vote = np.sqrt(examples.weight[other] * weight[examples.text[other]])
                    counts[at, 2 * first + examples.joined[other], second] += vote


def _shares(counts: Doubles, axis: int | tuple[int, ...] = (1, 2)) -> Doubles:
    return counts / (counts.sum(axis=axis, keepdims=True) + 1e-300)  # type: ignore[no-any-return]


def _in_contexts(spellings: Spellings, asked: Asked, weight: Doubles) -> dict[str, Doubles]:
    """The chance of each position's states, as each kind of context has it."""
    tuned, values = TUNED.reading, spellings.of_sign[asked.sign]
    counts = np.zeros((REACH + 1, REACH + 1, len(values), MOST_VALUES + 1, 2))
    sizes = np.zeros(counts.shape[:3])
    _count(spellings.examples, asked, weight, tuned.lent, counts, sizes)

    def smoothed(left: int, right: int, shorter: Doubles, doubt: float = tuned.context_doubt) -> Doubles:
        votes = counts[left:, right:, :, :MOST_VALUES].sum(axis=(0, 1))
        size = sizes[left:, right:].sum(axis=(0, 1))[:, None, None]
        unseen = doubt * (1 + np.count_nonzero(votes, axis=(1, 2)))[:, None, None]
        return (size * _shares(votes) + unseen * shorter) / (size + unseen)  # type: ignore[no-any-return]

    uses = spellings.uses[values] + tuned.other_case * spellings.uses[spellings.other_case[values]]
    uses = np.where(values > ILLEGIBLE, uses, 0)
    alone = smoothed(0, 0, _shares(np.stack([uses, uses], axis=2)), tuned.value_doubt)
    left, right = smoothed(1, 0, alone), smoothed(0, 1, alone)
    both = smoothed(1, 1, _shares(left * right / (alone + 1e-300)))
    return {
        "alone": alone,
        "left": smoothed(3, 0, smoothed(2, 0, left)),
        "right": smoothed(0, 3, smoothed(0, 2, right)),
        "both": both,
        "wide": smoothed(2, 2, (smoothed(2, 1, both) + smoothed(1, 2, both)) / 2),
    }


def _elsewhere(group: Ints, key: Ints, chances: Doubles) -> Doubles:
    """For each candidate: the expected uses of its key in its position's group, at the other positions."""
    _, cell = np.unique(group[:, None].astype(np.int64) * (key.max() + 1) + key, return_inverse=True)
    cell = cell.reshape(key.shape)
    own = np.einsum("iab,ib->ia", key[:, :, None] == key[:, None, :], chances)
    return np.maximum(0, np.bincount(cell.ravel(), chances.ravel())[cell] - own)  # type: ignore[no-any-return]


def field(spellings: Spellings, asked: Asked, weight: Doubles) -> Field:
    """`weight` has what each of the library's texts counts for this tablet."""
    contexts = _in_contexts(spellings, asked, weight) | {"network": asked.network}
    promise = np.sum(list(contexts.values()), axis=(0, 3))
    slots = np.argsort(-promise, axis=1, kind="stable")[:, :CANDIDATES]
    value = np.take_along_axis(spellings.of_sign[asked.sign], slots, axis=1)
    contexts = {name: np.take_along_axis(p, slots[:, :, None], axis=1) for name, p in contexts.items()}
    columns = _traits(spellings, asked, value, contexts)
    shape = len(value), CANDIDATES, 2
    traits = np.stack([np.broadcast_to(columns[name], shape) for name in ReadingWeights._fields], axis=3)
    barred = np.broadcast_to((value == ILLEGIBLE)[:, :, None], shape).copy()
    unread = value[:, 0] < FIRST_SIGN
    barred[unread] = True
    barred[unread, 0, 0] = False

    place = np.full((len(value), MOST_VALUES + 1), -1, np.int32)
    np.put_along_axis(place, slots, np.arange(CANDIDATES, dtype=np.int32), axis=1)
    counts = np.zeros((len(value), 2 * CANDIDATES, CANDIDATES))
    _count_pairs(spellings.examples, asked.sign, weight, place, counts)
    state = np.stack([2 * value, 2 * value + 1], axis=2).reshape(len(value), -1).astype(np.int32)
    pair_traits, pair_barred = _pair_traits(spellings, state, counts, contexts["alone"])
    traits = traits.reshape(*state.shape, -1)
    return Field(state, traits, pair_traits, 10 * IMPOSSIBLE * barred.reshape(state.shape), pair_barred)


def _traits(
    spellings: Spellings, asked: Asked, value: Ints, contexts: dict[str, Doubles]
) -> dict[str, Doubles]:
    """Each of `ReadingWeights`, by position, value and whether the word goes on."""
    columns, joined = {}, np.array([0.0, 1.0])
    twin = spellings.other_case[value][:, :, None] == value[:, None, :]
    for name, chances in contexts.items():
        of_value = chances.sum(axis=2)
        in_any_case = of_value + np.einsum("iab,ib->ia", twin & ~np.eye(CANDIDATES, dtype=bool), of_value)
        columns[f"value_{name}"] = np.log(of_value + 1e-6)[:, :, None]
        columns[f"any_case_{name}"] = np.log(in_any_case + 1e-6)[:, :, None]
        columns[f"end_{name}"] = np.log(_shares(chances + 1e-7, 2) + 1e-3)
    columns["any_end"] = np.log(_shares(contexts["wide"].sum(axis=1, keepdims=True) + 1e-6, 2))

    columns["share_left"], columns["share_right"] = (
        contexts[side].sum(axis=2, keepdims=True) + contexts[side] for side in ("left", "right")
    )

    likely = _shares(np.sqrt(contexts["wide"].sum(axis=2) * contexts["network"].sum(axis=2)), 1)
    usual, kind = contexts["alone"].sum(axis=2), spellings.kind[value]
    line, whole = np.cumsum(asked.sign == LINE_END, dtype=np.int32), np.zeros(len(value), np.int32)
    for name, group, key in (
        ("line", line, kind),
        ("tablet", whole, kind),
        ("repeated", whole, value),
        ("repeated_nearby", line // TUNED.reading.passage, value),
    ):
        odds = (_elsewhere(group, key, likely) + 1) / (_elsewhere(group, key, usual) + 1)
        columns[name] = np.log(odds)[:, :, None]
    columns["unattested"] = (spellings.uses[value] == 0)[:, :, None] * 1.0
    columns["joined_determinative"] = (kind == DETERMINATIVE)[:, :, None] * joined
    columns["joined_number"] = (kind == NUMBER)[:, :, None] * joined
    columns["further_sign"] = (spellings.part[value] > 0)[:, :, None] * 1.0
    columns["joined"] = joined
    for n, name in enumerate(("ends_lines", "next_starts_lines", "pair_starts_lines")):
        columns[name] = asked.word_ends[:, n, None, None] * joined
    return columns


def _pair_traits(
    spellings: Spellings, state: Ints, counts: Doubles, alone: Doubles
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    first, second = state[:, :, None], np.roll(state, -1, axis=0)[:, None, :]
    one, other = first // 2, second // 2
    doubt = TUNED.reading.pair_doubt * (1 + np.count_nonzero(counts, axis=(1, 2)))[:, None, None]
    by_chance = alone.reshape(*state.shape, 1) * np.roll(alone.sum(axis=2), -1, axis=0)[:, None, :]
    together = _shares(counts + doubt * by_chance + 1e-12)
    apart = together.sum(axis=1, keepdims=True) * together.sum(axis=2, keepdims=True)
    is_further = spellings.part[other] > 0
    columns = [np.log(together / apart).repeat(2, axis=2)]
    columns += [association.between(first, second) * ~is_further for association in spellings.associations]
    fits = (spellings.word[one] == spellings.word[other]) & (spellings.part[other] == spellings.part[one] + 1)
    barred = np.where(is_further, ~fits | (first % 2 != second % 2), spellings.goes_on[one])
    return np.stack(columns, axis=3).astype(np.float32), (IMPOSSIBLE * barred).astype(np.float32)
