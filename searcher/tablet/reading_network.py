"""A small neural network that gives a sign's readings from the signs and the pair vectors around it.

It is trained on the workspace's own transliterations. Counts know best what has been read before; the network
generalises to what has not, such as that a line is Sumerian.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, ILLEGIBLE
from indexer.arrays.packing import packed, unpacked
from indexer.arrays.ragged import Doubles, Floats, Ints
from indexer.core.parameters import TUNED
from searcher.tablet.library import Library
from searcher.tablet.pair_vectors import (
    SURROUNDINGS,
    PairVectors,
    Surroundings,
    learn_pair_vectors,
    surroundings,
)
from searcher.tablet.spellings import KINDS, MOST_VALUES, Spellings

WINDOW = (0, -1, 1, -2, 2)
"""The signs that are looked at, by their distance."""
NEGLIGIBLE = 0.003
"""An error that is not worth the time of a step."""


class Layers(NamedTuple):
    """The last axis of each is that of the hidden units."""

    of_sign: Floats
    """By place in the WINDOW, and sign."""
    of_vector: Floats
    """By which of the SURROUNDINGS, and dimension."""
    output: Floats


class Network(NamedTuple):
    signs: NDArray[np.uint8]
    values: NDArray[np.uint8]
    """The names of both, sorted, so that it does not depend on how a library has numbered them."""
    pairs: PairVectors
    layers: Layers


class _Wiring(NamedTuple):
    """A library's signs and states in a network."""

    sign: Ints
    candidates: Ints
    """For each of the library's signs: its values, padded with ILLEGIBLE."""
    outputs: Ints
    """For each state: the rows of `Layers.output` for itself, its value and its kind, which add up."""
    prior: Floats


class _Scratch(NamedTuple):
    hidden: Floats
    slope: Floats
    """Of the loss, by hidden unit."""
    chance: Doubles
    """Of each of a sign's states."""


@inner
def _set_hidden(
    layers: Layers, wiring: _Wiring, sign: Ints, around: Surroundings, at: int, hidden: Floats
) -> None:
    """Fill in the hidden layer for the sign at this position."""
    hidden[:] = 0
    for place, distance in enumerate(WINDOW):
        _add(hidden, np.float32(1), layers.of_sign[place, wiring.sign[sign[at + distance]]])
    for which in range(SURROUNDINGS):
        for dimension, amount in enumerate(around.vector[around.row[at, which]]):
            _add(hidden, amount, layers.of_vector[which, dimension])
    for unit in range(len(hidden)):
        hidden[unit] = max(hidden[unit], 0)
    hidden[0] = 1  # the outputs' bias


@inner
def _add(total: Floats, factor: np.float32, more: Floats) -> None:
    for unit in range(len(total)):
        total[unit] += factor * more[unit]


@inner
def _set_chances(layers: Layers, wiring: _Wiring, values: Ints, hidden: Floats, chance: Doubles) -> int:
    """A softmax over the states of these values. Gives how many there are."""
    output, count, best, total = layers.output, 0, -np.inf, 0.0
    while count < len(chance) and values[count // 2] >= FIRST_SIGN:
        own, value, kind = wiring.outputs[2 * values[count // 2] + count % 2]
        score = wiring.prior[values[count // 2]]
        for unit in range(len(hidden)):
            score += hidden[unit] * (output[own, unit] + output[value, unit] + output[kind, unit])
        chance[count], best, count = score, max(best, score), count + 1
    for n in range(count):
        chance[n] = np.exp(chance[n] - best)
        total += chance[n]
    for n in range(count):
        chance[n] /= total
    return count


@compiled
def _predict(
    layers: Layers, wiring: _Wiring, sign: Ints, around: Surroundings, hidden: Floats, chances: Doubles
) -> None:
    for at in range(len(sign)):
        if sign[at] >= FIRST_SIGN:
            _set_hidden(layers, wiring, sign, around, at, hidden)
            _set_chances(layers, wiring, wiring.candidates[sign[at]], hidden, chances[at])


class _Lessons(NamedTuple):
    """The steps of a training, in order."""

    position: Ints
    answer: Ints
    """The place of the editor's state among the sign's."""
    rate: Floats


@compiled
def _descend(
    layers: Layers,
    wiring: _Wiring,
    sign: Ints,
    around: Surroundings,
    lessons: _Lessons,
    shares: Floats,
    scratch: _Scratch,
) -> None:
    """Stochastic gradient descent on the cross-entropy. `shares` scales the rate for each of the outputs."""
    hidden, slope, chance = scratch
    for step, at in enumerate(lessons.position):
        values = wiring.candidates[sign[at]]
        _set_hidden(layers, wiring, sign, around, at, hidden)
        slope[:] = 0
        for n in range(_set_chances(layers, wiring, values, hidden, chance)):
            error = (n == lessons.answer[step]) - chance[n]
            if abs(error) > NEGLIGIBLE:
                change = np.float32(lessons.rate[step] * error)
                for part, row in enumerate(wiring.outputs[2 * values[n // 2] + n % 2]):
                    _add(slope, change, layers.output[row])
                    _add(layers.output[row], change * shares[part], hidden)
        for unit in range(len(hidden)):
            slope[unit] *= hidden[unit] > 0
        for place, distance in enumerate(WINDOW):
            _add(layers.of_sign[place, wiring.sign[sign[at + distance]]], np.float32(1), slope)
        for which in range(SURROUNDINGS):
            for dimension, amount in enumerate(around.vector[around.row[at, which]]):
                _add(layers.of_vector[which, dimension], amount, slope)


def _value_names(library: Library, spellings: Spellings) -> list[str]:
    signs = list(library.signs)
    return [f"{signs[value.sign]} {value.typed} {value.part}" for value in spellings.values]


def _wiring(signs: list[str], values: list[str], library: Library, spellings: Spellings) -> _Wiring:
    """A sign that the network lacks is illegible to it. Such a value has only its kind and its prior."""
    sign_numbers = {name: n for n, name in enumerate(signs, FIRST_SIGN)}
    sign = np.array([sign_numbers.get(name, ILLEGIBLE) for name in library.signs], np.int32)
    sign[:FIRST_SIGN] = range(FIRST_SIGN)
    value_numbers = {name: n for n, name in enumerate(values, 1)}
    value = np.array([value_numbers.get(name, 0) for name in _value_names(library, spellings)]).repeat(2)
    joined, first = np.arange(len(value)) % 2, 2 * KINDS + 3 * value
    outputs = np.stack([first + joined, first + 2, 2 * spellings.kind.repeat(2) + joined], axis=1)
    prior = TUNED.reading_network.prior * np.log(spellings.uses + TUNED.reading.value_doubt)
    candidates = np.ascontiguousarray(spellings.of_sign)
    return _Wiring(sign, candidates, outputs.astype(np.int32), prior.astype(np.float32))


def _untrained(signs: int, values: int, dimensions: int, random: np.random.Generator) -> Layers:
    tuned = TUNED.reading_network

    def noise(*shape: int) -> Floats:
        return tuned.noise * random.standard_normal((*shape, tuned.units), np.float32)

    layers = Layers(
        noise(len(WINDOW), FIRST_SIGN + signs),
        noise(SURROUNDINGS, dimensions),
        noise(2 * KINDS + 3 * (values + 1)),
    )
    layers.of_sign[1:] = 0
    layers.output[: 2 * KINDS + 3] = 0  # the kinds, and any value that comes later
    return layers


def _lessons(spellings: Spellings, random: np.random.Generator) -> _Lessons:
    tuned, examples = TUNED.reading_network, spellings.examples
    read = np.flatnonzero((examples.sign >= FIRST_SIGN) & (examples.slot < MOST_VALUES)).astype(np.int32)
    position = np.concatenate([random.permutation(read) for _ in range(tuned.epochs)])[: tuned.most_steps]
    rate = np.linspace(tuned.rate, 0, len(position), dtype=np.float32) * examples.weight[position]
    return _Lessons(position, 2 * examples.slot[position] + examples.joined[position], rate)


def train(library: Library, spellings: Spellings) -> Network:
    """Learn from the library's transliterations. The same library gives the same network."""
    tuned, examples, random = TUNED.reading_network, spellings.examples, np.random.default_rng(0)
    used = np.union1d(np.flatnonzero(library.uses), examples.sign[examples.sign >= FIRST_SIGN])
    signs = sorted(np.array(list(library.signs))[used].tolist())
    candidates = spellings.of_sign[spellings.of_sign >= FIRST_SIGN]
    values = sorted(np.array(_value_names(library, spellings))[candidates].tolist())
    wiring = _wiring(signs, values, library, spellings)

    pairs = learn_pair_vectors(wiring.sign[library.texts.sign])
    around = surroundings(pairs, wiring.sign[examples.sign], examples.text)
    layers = _untrained(len(signs), len(values), pairs.vector.shape[1], random)
    hidden, slope = np.zeros((2, tuned.units), np.float32)
    scratch = _Scratch(hidden, slope, np.zeros(2 * MOST_VALUES))
    shares = np.array(tuned.rate_shares, np.float32)
    _descend(layers, wiring, examples.sign, around, _lessons(spellings, random), shares, scratch)
    return Network(packed(signs), packed(values), pairs, layers)


class Predictor:
    """A network for a library, which may have changed since the training."""

    def __init__(self, network: Network, library: Library, spellings: Spellings) -> None:
        signs, values = (unpacked(names, list[str]) for names in (network.signs, network.values))
        self._wiring = _wiring(signs, values, library, spellings)
        self._pairs, self._layers = network.pairs, Layers._make(map(np.array, network.layers))

    def chances(self, sign: Ints) -> Doubles:
        """By position, value and whether the word goes on. Two illegible signs pad either end."""
        around = surroundings(self._pairs, self._wiring.sign[sign], np.zeros_like(sign))
        hidden = np.zeros(TUNED.reading_network.units, np.float32)
        chances = np.zeros((len(sign), 2 * MOST_VALUES))
        _predict(self._layers, self._wiring, sign, around, hidden, chances)
        return chances.reshape(len(sign), MOST_VALUES, 2)
