"""The evidence for a pair of fragments: the smaller as a copy of the larger, which is its exemplar.

It rests on the two texts and the background alone, so it is the same whichever of them is asked about,
and no change to the chapters outdates it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import Lattice
from indexer.arrays.ragged import Doubles, Flags, Floats, Ints, members, offsets, owners
from indexer.background.colophons import colophon_lines
from indexer.background.weighted_fragments import WeightedFragments
from indexer.core.parameters import TUNED
from searcher.aligner.align import align
from searcher.aligner.alignments import Alignments, Pairs
from searcher.evidence.records import dated_records
from searcher.evidence.score import DIGITS
from searcher.profile.columns import Columns, each_alone
from searcher.profile.profiles import plain_profiles

FOR_PAIRS = TUNED._replace(
    seeding=TUNED.pairing.seeding, ending=TUNED.pairing.ending, copying=TUNED.pairing.copying
)
BY_PAIR = 4
"""The fields of `ScoredPairs` that have an item for each pair."""


class ScoredPairs(NamedTuple):
    """Pairs of fragments, by ordinal, with the lines that meet in each."""

    one: Ints
    other: Ints
    bits: Doubles
    agreement: Floats
    """The part of the signs that agree, of those that both preserve in and around the passages."""
    start: Ints
    """Where each pair's lines begin in the arrays below."""
    line: Ints
    other_line: Ints
    """Both count from 0 in their fragments."""
    passage: Ints
    """Counted from 0 in the pair."""
    line_bits: Floats
    agreeing: Floats
    differing: Floats
    """The signs that the two lines share, and those that differ before them within the passage."""

    def passage_bits(self) -> Doubles:
        """The bits of each pair's passages."""
        return np.bincount(owners(self.start), self.line_bits, len(self.bits)).astype(np.float64)

    def shares(self) -> Doubles:
        """Each line's part of its pair's score."""
        pair = owners(self.start)
        total = self.passage_bits()[pair]
        return self.line_bits * np.maximum(self.bits[pair], 0) / np.maximum(total, 1e-9)

    def have_evidence(self) -> Flags:
        """Whether some line of a pair is likelier as a copy than by chance."""
        return self.passage_bits() > 0

    def take(self, chosen: NDArray[Any]) -> "ScoredPairs":
        """The pairs at these places, or with these flags."""
        pairs = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        lines, _ = members(self.start, pairs)
        heads = (column[pairs] for column in self[:BY_PAIR])
        tails = (column[lines] for column in self[BY_PAIR + 1 :])
        return ScoredPairs._make((*heads, offsets(np.diff(self.start)[pairs]), *tails))

    def turned(self) -> "ScoredPairs":
        """The same pairs, as seen from their other fragments."""
        lines = np.lexsort((self.other_line, owners(self.start)))
        turned = self._replace(one=self.other, other=self.one, line=self.other_line, other_line=self.line)
        return ScoredPairs._make(
            (*turned[: BY_PAIR + 1], *(column[lines] for column in turned[BY_PAIR + 1 :]))
        )


def together(parts: Sequence[ScoredPairs]) -> ScoredPairs:
    """Several sets of pairs as one."""
    sized = (part._replace(start=np.diff(part.start)) for part in (NO_PAIRS, *parts))
    whole = ScoredPairs._make(map(np.concatenate, zip(*sized, strict=True)))
    return whole._replace(start=offsets(whole.start))


_INTS, _FLOATS = np.zeros(0, np.int32), np.zeros(0, np.float32)
NO_PAIRS = ScoredPairs(
    _INTS, _INTS, np.zeros(0), _FLOATS, offsets(_INTS), _INTS, _INTS, _INTS, _FLOATS, _FLOATS, _FLOATS
)


def precedence(legible: Any, machine_read: Any, ordinal: Any) -> NDArray[np.int64]:
    """Of two fragments, the one with more of this is the exemplar: a person's reading, then the longer."""
    rank = np.int64(1 << 28) * np.logical_not(machine_read) + legible
    return np.asarray((rank << 32) + ordinal, np.int64)


def _lines_met(
    copies: Lattice, columns: Columns, found: Alignments, copy: Ints, exemplar: Ints
) -> tuple[Ints, ...]:
    """The anchors, merged where they lie in the same two lines: each one's entry, and the entries' fields."""
    pair, exemplars = owners(found.start), columns.texts
    line = np.searchsorted(copies.line_start, found.position, "right") - 1 - copies.text_line[copy[pair]]
    position = np.flatnonzero(columns.position_column >= 0)[found.column]
    other_line = (
        np.searchsorted(exemplars.line_start, position, "right") - 1 - exemplars.text_line[exemplar[pair]]
    )
    opens = found.opens | (np.diff(line, prepend=-1) != 0) | (np.diff(other_line, prepend=-1) != 0)
    passage = offsets(found.opens)[1:] - offsets(found.opens)[found.start[pair] + 1]
    fields = np.cumsum(opens) - 1, pair[opens], line[opens], other_line[opens], passage[opens]
    return tuple(field.astype(np.int32) for field in fields)


def aligned_pairs(
    copies: WeightedFragments, copy: Ints, exemplars: Lattice, exemplar: Ints, uncertainty: float
) -> tuple[Columns, Alignments]:
    """Align texts among `copies` with texts among `exemplars`, each as a chapter of one witness."""
    columns = each_alone(exemplars.likeliest(TUNED.pairing.close_candidate), ~colophon_lines(exemplars))
    found = align(copies, plain_profiles(columns), Pairs(copy, exemplar), uncertainty, FOR_PAIRS)
    are_records = dated_records(copies.texts, copy) & dated_records(exemplars, exemplar)
    cost = are_records * (TUNED.pairing.record + TUNED.pairing.record_sign * found.differing_signs())
    return columns, found._replace(bits=np.maximum(found.bits - cost, FOR_PAIRS.ending.nothing))


def score_pairs(
    copies: WeightedFragments, copy: Ints, exemplars: Lattice, exemplar: Ints, uncertainty: float
) -> ScoredPairs:
    """Score texts among `copies` against texts among `exemplars`. The result names them by these places."""
    columns, found = aligned_pairs(copies, copy, exemplars, exemplar, uncertainty)
    entry, pair, line, other_line, passage = _lines_met(copies.texts, columns, found, copy, exemplar)
    within = np.where(found.opens, 0, found.before)
    return ScoredPairs(
        copy,
        exemplar,
        np.round(found.bits, DIGITS) + 0.0,
        found.agreement().astype(np.float32),
        offsets(np.bincount(pair, minlength=len(copy))),
        line,
        other_line,
        passage,
        np.bincount(entry, found.share).astype(np.float32),
        np.bincount(entry).astype(np.float32),
        np.bincount(entry, within).astype(np.float32),
    )
