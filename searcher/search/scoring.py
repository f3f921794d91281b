"""Scoring a batch of pairs, and making a `Hit` of each. Every search by evidence ends here."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.arrays.ragged import Flags
from indexer.text.documents import Chapter, Text
from searcher.alignment.line_ranges import ranges
from searcher.alignment.traceback import LineMatches, line_matches
from searcher.corpus import Corpus
from searcher.evidence.score import Evidence, Scored, ScoringBatch, best_pairs, confidence
from searcher.overlap import Overlap
from searcher.results import Flag, Hit

Score = Evidence | Overlap


class ScoredBatch(NamedTuple):
    """A batch's best pairs, and the lines that meet in each."""

    batch: ScoringBatch
    scored: Scored
    matched: LineMatches


class Compared(NamedTuple):
    """The two sides of a pair, as its row needs them."""

    chapter: Chapter
    id: str
    text: Text | None
    """It is read only if some line matches."""
    machine_read: bool


def score_batch(batch: ScoringBatch, top: int) -> ScoredBatch:
    """Score the pairs, and trace the best to their lines. It reads only arrays, so it can run in a thread."""
    scored = best_pairs(batch, top)
    return ScoredBatch(batch, scored, line_matches(batch, scored))


def hits_of(corpus: Corpus, result: ScoredBatch, pairs: Sequence[Compared]) -> list[Hit]:
    """A row for each of the best pairs, which are given in their order."""
    size, rivals = (
        len(corpus.backend.index.catalogue().legible),
        [*corpus.backend.documents.chapter_ids(), ""],
    )
    where = ranges(result.matched, ((pair.text, pair.chapter.manuscripts) for pair in pairs))
    rows = zip(pairs, result.scored.bits.tolist(), where, result.scored.rival.tolist(), strict=True)
    return [
        Hit(
            pair.chapter.id,
            pair.id,
            rank,
            bits,
            confidence(bits, size),
            lines.fragment_lines,
            lines.siglum,
            lines.chapter_lines,
            rivals[rival],
            (Flag.MACHINE_READ,) * pair.machine_read,
            passages=lines.passages,
        )
        for rank, (pair, bits, lines, rival) in enumerate(rows, 1)
    ]


def nothing_found(what: str, among: Flags) -> str:
    """Why a search among these documents gave no row."""
    if not len(among):
        return f"there are no {what}s to search: add some with `gabari fetch` or `gabari add --{what}s`"
    if not among.any():
        return f"the filters leave no {what}"
    return f"no {what} shares enough with it to be scored; that takes at least two signs in a row"
