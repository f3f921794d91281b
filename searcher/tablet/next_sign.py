"""Which sign stood next to a break: the votes of witnesses, weighed with what the language makes likely.

A witness is another place that has the signs at the break's edge. It counts the more, the more its text
shares with the tablet: in the line, in the lines around it, and as a whole.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled, inner
from indexer.arrays.lattice import FIRST_SIGN, GAP, ILLEGIBLE, LINE_END
from indexer.arrays.ragged import Doubles, Flags, Ints, members
from indexer.core.parameters import TUNED, CandidateWeights, Restoring, WitnessWeights
from searcher.tablet.comparison import Comparison, Occurrences, grouped

CONTEXT, LONGEST_RUN = 16, 6
"""The signs of an edge that are compared, and those of them that the language model knows."""
NEARBY = (-2, -1, 1, 2)
"""The lines around a line that are compared, counted towards the break."""


class Edge(NamedTuple):
    """The last legible position before a break, and the signs that are taken to follow it.

    The step is 1 if the break lies after it, and -1 if before. "Follow" is meant in that direction.
    """

    position: int
    step: int
    restored: tuple[int, ...] = ()


class Votes(NamedTuple):
    """What speaks for each sign at an edge."""

    witness: Ints
    """Where each witness has the edge's sign."""
    sign: Ints
    """What follows there, on the same line or the next."""
    run: Ints
    """How many signs it has as the edge has them."""
    has_no_more: Flags
    """Whether it has nothing more for the break: its line ends, or it goes on as the tablet does beyond."""
    of_witnesses: Doubles
    """A row for each witness, and a column for each of `WitnessWeights`."""
    of_signs: Doubles
    """A row for each sign, and a column for each of `CandidateWeights` from `after_sign` on."""
    language: Doubles
    """Each sign's chance after the edge's last one."""

    def weights(self, tuned: WitnessWeights) -> Doubles:
        weights: Doubles = np.exp(self.of_witnesses @ np.array(tuned))
        return weights

    def chances(self, weights: Doubles, tuned: CandidateWeights) -> Doubles:
        """Each sign's probability. ILLEGIBLE stands for the signs that the workspace has not seen."""
        tally = np.bincount(self.sign, weights, len(self.language)).astype(np.float64)
        odds = np.exp(np.column_stack([*of_tally(tally, self.language), self.of_signs]) @ np.array(tuned))
        odds[[GAP, LINE_END]] = 0
        return odds / odds.sum()  # type: ignore[no-any-return]

    def ending(self) -> float:
        """The part of the witnesses' weight that has nothing more for the break."""
        weights = self.weights(TUNED.witnesses._replace(next_line=0))
        return float(weights @ self.has_no_more / (1 + weights.sum()))


def of_tally(tally: Doubles, language: Doubles) -> list[Doubles]:
    """The first of `CandidateWeights`, from the sum of each sign's votes. Signs are the last axis."""
    share = tally / (1 + tally.sum(axis=-1, keepdims=True))
    return [np.log(language + tally), np.log1p(tally / TUNED.restoring.ample_votes), share]


class _Matches(NamedTuple):
    """For each witness: how its signs agree with an edge's."""

    run: Ints
    shared: Doubles
    """The surprise of the signs that agree, less a little for each that does not."""
    to_line_end: Flags
    """Whether the run reaches the other end of both lines."""


@compiled
def _match(sign: Ints, witness: Ints, context: Ints, step: int, surprise: Doubles, found: _Matches) -> None:
    for n in range(len(witness)):
        at, run = witness[n], 0
        while context[run] >= FIRST_SIGN and sign[at - step * run] == context[run]:
            run += 1
        found.run[n] = run
        found.to_line_end[n] = context[run] == LINE_END and sign[at - step * run] == LINE_END
        shared = best = 0.0
        for ours in context:
            theirs = sign[at]
            if LINE_END in (ours, theirs) or shared < best - 8:
                break
            if ours >= FIRST_SIGN and theirs >= FIRST_SIGN:
                shared += surprise[ours] if ours == theirs else -3
            at, best = at - step, max(best, shared)
        found.shared[n] = best


@compiled
def _interpolate(counts: Doubles, witnesses: Doubles, doubt: float, chances: Doubles) -> None:
    """Witten-Bell smoothing of weighted counts, from the shortest run to the longest."""
    for length in range(len(counts)):
        total = kinds = 0.0
        for count in counts[length]:
            total, kinds = total + count, kinds + (count > 0)
        if kinds:
            unseen = doubt * kinds * total / witnesses[length]
            for sign in range(len(chances)):
                chances[sign] = (counts[length, sign] + unseen * chances[sign]) / (total + unseen)


class _Flat(NamedTuple):
    """What the compiled loops need of a comparison."""

    sign: Ints
    pair_at: Ints
    owner: Ints
    line_ends: Ints


class _Surroundings(NamedTuple):
    """What the tablet has around an edge."""

    pairs: Doubles
    """The weight of each of its pairs: a row for those before the edge, and one for those beyond it."""
    lines: Doubles
    """The weight of each sign in each of the NEARBY lines."""


@inner
def _pairs_shared(flat: _Flat, at: int, step: int, weights: Doubles, tuned: Restoring) -> float:
    total, fading, text = 0.0, 1.0, flat.owner[at]
    for _ in range(tuned.window):
        at += step
        if at <= 0 or at >= len(flat.sign) or flat.owner[at] != text:
            break
        total += fading * weights[flat.pair_at[at if step > 0 else at - 1]]
        fading *= tuned.fading
    return total


@inner
def _signs_shared(flat: _Flat, line: int, text: int, weights: Doubles) -> float:
    if line < 0 or line + 1 >= len(flat.line_ends):
        return 0.0
    start, stop, total = flat.line_ends[line], flat.line_ends[line + 1], 0.0
    if flat.owner[start] == text:
        for sign in flat.sign[start:stop]:
            total += weights[sign]
    return total / float(np.sqrt(stop - start + 3))


@compiled
def _compare(
    flat: _Flat, around: _Surroundings, witnesses: Ints, step: int, tuned: Restoring, shared: Doubles
) -> None:
    """A row of `witnesses` has its position, its line, and where its run starts."""
    for n in range(len(witnesses)):
        at, line, text = witnesses[n, 0], witnesses[n, 1], flat.owner[witnesses[n, 0]]
        shared[0, n] = _pairs_shared(flat, witnesses[n, 2], -step, around.pairs[0], tuned)
        shared[1, n] = _pairs_shared(flat, at, step, around.pairs[1], tuned)
        for row, lines in enumerate(NEARBY):
            shared[2 + (lines > 0), n] += _signs_shared(flat, line + step * lines, text, around.lines[row])


class Witnesses:
    """Gathers the votes at a tablet's edges."""

    def __init__(self, comparison: Comparison, aligned: dict[int, Ints]) -> None:
        """`aligned` has, for lines of the tablet, the duplicates' lines that they are aligned with."""
        self._comparison = own = comparison
        self._aligned, self._tuned = aligned, TUNED.restoring
        self._flat = _Flat(own.sign, own.pair_at, own.owner, own.line_ends)
        self._surprise = -np.log(own.frequency)
        self._surprise[:FIRST_SIGN] = 0
        self._resemblance = own.resemblance.copy()
        self._resemblance[own.own] = self._tuned.own_resemblance
        self._text_weight = 1 + self._tuned.resembling * self._resemblance**2
        positions, _ = members(own.start, np.append(own.most_resembling(self._tuned.texts), own.own))
        self._near = grouped(positions, own.sign[positions], len(own.signs))
        """By sign: its places on the tablet and in the texts that most resemble it."""
        usual = np.bincount(own.sign[positions], own.resemblance[own.owner[positions]] ** 2, len(own.signs))
        usual[:FIRST_SIGN] = 0
        self._usual = np.log((usual + 0.01 * own.frequency) / (usual.sum() + 0.01) + 1e-5)
        on_tablet = np.bincount(own.sign[own.first :], minlength=len(own.signs)) / np.exp(self._usual)
        on_tablet[:FIRST_SIGN] = 0
        self._on_tablet = np.log1p(on_tablet / self._tuned.tablet_doubt)
        self._constant: dict[tuple[int, int], tuple[_Surroundings, Doubles]] = {}

    def votes(self, edges: Sequence[Edge]) -> list[Votes]:
        """The votes at each edge. The library is read once for them all."""
        contexts = [self._context(edge) for edge in edges]
        # A line's end beside the edge would match a great many places, and says too little.
        pairs = {
            n: tuple(context[:2][:: -edge.step].tolist())
            for n, (edge, context) in enumerate(zip(edges, contexts, strict=True))
            if context[:2].min() >= FIRST_SIGN
        }
        numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs.values()))}
        found = self._comparison.occurrences(np.array(list(numbers), np.int32).reshape(-1, 2))
        votes = []
        for n, (edge, context) in enumerate(zip(edges, contexts, strict=True)):
            starts = found.of(numbers[pairs[n]]) if n in pairs else np.zeros(0, np.int32)
            votes.append(self._votes(edge, context, starts + 1 if edge.step > 0 else starts))
        return votes

    def _context(self, edge: Edge) -> Ints:
        """The edge's signs, from the break away. A GAP ends them."""
        own = self._comparison.sign[self._comparison.first :]
        clay = own[edge.position - self._comparison.first :: -edge.step][:CONTEXT]
        return np.array([*edge.restored[::-1], *clay.tolist(), GAP], np.int32)

    def _places(self, edge: Edge, context: Ints, with_pair: Ints) -> Ints:
        """All places of the edge's pair; and in resembling texts those of its sign, or the pair before."""
        sign, step = self._comparison.sign, edge.step
        places = [with_pair, self._near.of(context[0])]
        if context[1] >= FIRST_SIGN:
            places[1] = places[1][sign[places[1] - step] != context[1]]
            if context[2] >= FIRST_SIGN:
                second = self._near.of(context[1])
                other = second[sign[second - step] == context[2]] + step
                legible = (sign[other] >= FIRST_SIGN) | (sign[other] == ILLEGIBLE)
                places.append(other[legible & (sign[other] != context[0])])
        return np.concatenate(places).astype(np.int32)

    def _votes(self, edge: Edge, context: Ints, with_pair: Ints) -> Votes:
        own, tuned, step = self._comparison, self._tuned, edge.step
        witness = self._places(edge, context, with_pair)
        ends = own.sign[witness + step] == LINE_END
        following = own.sign.take(witness + step * (1 + ends), mode="clip")
        usable = (following >= FIRST_SIGN) & (witness != edge.position)
        if own.tablet.machine_read:  # a classifier repeats its misreadings, which would seem a pattern
            usable &= witness < own.first
        witness, ends, following = witness[usable], ends[usable], following[usable]
        count = len(witness)
        matches = _Matches(np.zeros(count, np.int32), np.zeros(count), np.zeros(count, bool))
        _match(own.sign, witness, context, step, self._surprise, matches)

        text = own.owner[witness]
        beside = own.library.neighbour_counts(context[0], step, len(own.signs))
        language = (beside + tuned.pair_pseudocount * own.frequency) / (beside.sum() + tuned.pair_pseudocount)
        runs = self._language(language, np.where(ends, 0, matches.run), following, self._text_weight[text])
        _, of_signs = self._at(edge)
        as_read = self._after_reading(edge, language)
        of_signs = np.column_stack(
            [np.log(language), np.log(runs), np.log(as_read / language), of_signs, self._in_duplicates(edge)]
        )

        # Only those are described in full that a rough vote puts first.
        promise = 0.35 * matches.shared + 2 * np.log(self._resemblance[text] + 0.01) - 2 * ends
        best = np.argsort(-promise.astype(np.float32), kind="stable")[: tuned.witnesses]
        matches = _Matches._make(column[best] for column in matches)
        of_witnesses = self._described(edge, witness[best], ends[best], matches)
        has_no_more = self._has_no_more(edge, witness[best], ends[best])
        return Votes(
            witness[best], following[best], matches.run, has_no_more, of_witnesses, of_signs, language
        )

    def _onward(self, edge: Edge) -> Ints:
        """The tablet's positions beyond the edge."""
        own = self._comparison
        return own.sign[own.first :][edge.position - own.first :: edge.step][1:]

    def _ends_line(self, edge: Edge) -> bool:
        """Whether nothing legible follows the break on its line."""
        onward = self._onward(edge)
        return bool(onward[np.argmax(onward >= LINE_END)] == LINE_END)

    def _has_no_more(self, edge: Edge, witness: Ints, ends: Flags) -> Flags:
        """Whether each witness's line ends where the break ends the tablet's, or it has the signs beyond."""
        own, step = self._comparison, edge.step
        onward, is_last = self._onward(edge), self._ends_line(edge)
        beyond = onward[np.argmax(onward >= FIRST_SIGN) :][:2]
        if len(beyond) < 2 or beyond[0] < FIRST_SIGN or (is_last and beyond[1] < FIRST_SIGN):
            return ends & is_last
        first, second = (own.sign.take(witness + step * (n + ends), mode="clip") for n in (1, 2))
        goes_on = (first == beyond[0]) & ((second == beyond[1]) | (beyond[1] < FIRST_SIGN))
        return goes_on | (ends & is_last)  # type: ignore[no-any-return]

    def _language(self, shorter: Doubles, run: Ints, following: Ints, weights: Doubles) -> Doubles:
        """Each sign's chance by an n-gram model in which resembling texts count more."""
        length, signs = np.minimum(run, LONGEST_RUN), len(shorter)
        rows = int(length.max(initial=0)) + 1
        counts = np.bincount(length * signs + following, weights, rows * signs).reshape(rows, signs)
        at_least = np.cumsum(counts[:0:-1], axis=0, dtype=np.float64)[::-1].copy()
        witnesses = np.cumsum(np.bincount(length)[:0:-1], dtype=np.float64)[::-1].copy()
        chances = shorter.copy()
        _interpolate(at_least, witnesses, self._tuned.run_doubt, chances)
        return chances

    @cached_property
    def _with_word(self) -> Occurrences:
        """The places of the readings that the tablet has beside a break."""
        own = self._comparison
        broken = own.sign[own.first :] < FIRST_SIGN
        words = own.word[own.reading[own.first :][np.roll(broken, 1) | np.roll(broken, -1)]]
        places = np.flatnonzero(own.reading)
        places = places[np.isin(own.word, words)[own.reading[places]]]
        return grouped(places, own.word[own.reading[places]], len(own.word))

    def _after_reading(self, edge: Edge, language: Doubles) -> Doubles:
        """Each sign's chance beside the edge's sign where that is read as the tablet's editor reads it."""
        own = self._comparison
        reading = own.reading[edge.position]
        if edge.restored or not reading:
            return language
        places = self._with_word.of(own.word[reading])
        places = places[np.minimum(own.sign[places], own.sign[places + edge.step]) >= FIRST_SIGN]
        if edge.step > 0:
            places = places[own.reading[places] == reading]
        if not len(places):
            return language
        weights = self._text_weight[own.owner[places]]
        counts = np.bincount(own.sign[places + edge.step], weights, len(language)).astype(np.float64)
        chances = language.copy()
        _interpolate(counts[None], np.array([float(len(places))]), self._tuned.reading_doubt, chances)
        return chances

    def _at(self, edge: Edge) -> tuple[_Surroundings, Doubles]:
        """What holds at an edge whatever is restored there."""
        key = edge.position, edge.step
        if key not in self._constant:
            self._constant[key] = self._surroundings(edge), self._habits(edge)
        return self._constant[key]

    def _habits(self, edge: Edge) -> Doubles:
        """For each sign: how common it is, here and anywhere, and how often it ends lines on that side."""
        own, signs = self._comparison, len(self._comparison.signs)
        ending = own.library.neighbour_counts(LINE_END, -edge.step, signs)
        ending = (ending + 0.5) / (own.frequency * ending.sum() + 5)
        last = own.own_lines[1:] - 1 if edge.step > 0 else own.own_lines[:-1] + 1
        distance = np.abs(np.arange(len(last)) - (np.searchsorted(own.own_lines, edge.position) - 1))
        own_ending = np.bincount(own.sign[last], 3 / (1 + distance), signs)
        common = [np.log(own.frequency), self._usual, self._on_tablet]
        return np.column_stack([*common, np.log(ending), np.log1p(own_ending)])

    def _in_duplicates(self, edge: Edge) -> Flags:
        """Which signs the aligned lines have anywhere, and the edge's line still lacks."""
        own = self._comparison
        line, found = int(np.searchsorted(own.own_lines, edge.position)) - 1, np.zeros(len(own.signs), bool)
        for other in self._aligned.get(line, ()):
            found[own.sign[own.line_ends[other] : own.line_ends[other + 1]]] = True
        found[own.sign[own.own_lines[line] : own.own_lines[line + 1]]] = False
        found[[*range(FIRST_SIGN), *edge.restored]] = False
        return found

    def _surroundings(self, edge: Edge) -> _Surroundings:
        own, tuned = self._comparison, self._tuned
        uses = np.append(len(own.sign), np.diff(own.own_pairs.start))
        rarity = np.maximum(0, np.log(tuned.common_pair * len(own.sign) / uses))
        around = _Surroundings(np.zeros((2, len(uses))), np.zeros((len(NEARBY), len(own.signs))))
        for row, step in enumerate((-edge.step, edge.step)):
            distance = np.arange(tuned.window)[::-1]
            at = edge.position + step * (distance + 1) - (step < 0)
            within = (at >= own.first) & (at < len(own.sign))
            pair = own.pair_at[at[within]]
            around.pairs[row, pair] = rarity[pair] * tuned.fading ** distance[within]
        line = int(np.searchsorted(own.own_lines, edge.position)) - 1
        for row, lines in enumerate(NEARBY):
            if 0 <= (other := line + edge.step * lines) < len(own.own_lines) - 1:
                signs = own.sign[own.own_lines[other] : own.own_lines[other + 1]]
                telling = np.maximum(0, self._surprise[signs] - tuned.common_sign)
                around.lines[row, signs] = 10 * telling / abs(lines) / np.sqrt(len(signs) + 3)
        return around

    def _described(self, edge: Edge, witness: Ints, ends: Flags, matches: _Matches) -> Doubles:
        own = self._comparison
        text, line = own.owner[witness], own.line_of(witness)
        is_own, own_line = text == own.own, int(own.line_of(np.array(edge.position)))
        is_other, apart = ~is_own, np.abs(line - own_line)
        run_start = witness - edge.step * (np.maximum(matches.run, 1) - 1)
        shared = np.zeros((4, len(witness)))
        rows = np.column_stack([witness, line, run_start]).astype(np.int32)
        _compare(self._flat, self._at(edge)[0], rows, edge.step, self._tuned, shared)
        shared = np.log1p(shared / 3)
        aligned = self._aligned.get(own_line - own.first_line(own.own), np.zeros(0, np.int32))
        ahead, behind = (np.abs(own.line_ends[line + (way > 0)] - witness) for way in (edge.step, -edge.step))
        own_behind = abs(own.line_ends[own_line + (edge.step < 0)] - edge.position) + len(edge.restored)
        columns: dict[str, NDArray[np.generic]] = {
            "any": np.ones(len(witness)),
            "shared": np.log1p(matches.shared / 5),
            "other_sign": matches.run == 0,
            "one_sign": matches.run == 1,
            "to_line_end": matches.to_line_end,
            "next_line": ends,
            "rest_of_line": np.log(ahead) * self._ends_line(edge),
            "other_place": np.abs(np.log(behind / own_behind)),
            "other_reading": self._read_otherwise(edge, witness),
            "aligned": np.isin(line, aligned),
            "resemblance": np.log(self._resemblance[text] + 0.01),
            "size": np.log1p(own.sizes[text]) * is_other,
            "has_states": own.has_states[text] & is_other,
            "pairs_before": shared[0] * is_other,
            "pairs_beyond": shared[1] * is_other,
            "lines_before": shared[2] * is_other,
            "lines_beyond": shared[3] * is_other,
            "own": is_own,
            "own_going_on": is_own & bool(edge.restored),
            "own_nearness": is_own / np.maximum(apart, 1),
            "own_but_one": is_own & (apart == 2),
            "own_lines": (shared[2] + shared[3]) * (is_own & (apart > 0)),
        }
        return np.array([columns[name] for name in WitnessWeights._fields], np.float64).T

    def _read_otherwise(self, edge: Edge, witness: Ints) -> Flags:
        ours, theirs = self._comparison.reading[edge.position], self._comparison.reading[witness]
        if edge.restored or not ours:
            return np.zeros(len(witness), bool)
        return (theirs > 0) & (self._comparison.word[theirs] != self._comparison.word[ours])  # type: ignore[no-any-return]
