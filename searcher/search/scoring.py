"""Scoring a batch of pairs, and making a `Hit` of each. Every search by evidence ends here."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from indexer.text.documents import Chapter, Fragment, Text
from searcher.alignment.aligned_lines import Speller, as_piece
from searcher.alignment.line_ranges import ranges
from searcher.alignment.traceback import LineMatches, anchors_of, are_excerpts, line_matches
from searcher.corpus import Corpus
from searcher.evidence.score import Scored, ScoringBatch, best_pairs, confidence
from searcher.results import Alignment, Flag, Hit, reading_flags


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


def score_batch(batch: ScoringBatch, top: int, all_from: float = math.inf) -> ScoredBatch:
    """Score the pairs, and trace the best to their lines. It reads only arrays, so it can run in a thread."""
    scored = best_pairs(batch, top, all_from)
    return ScoredBatch(batch, scored, line_matches(batch, scored))


def hits_of(corpus: Corpus, result: ScoredBatch, pairs: Sequence[Compared]) -> list[Hit]:
    """A row for each of the best pairs, which are given in their order."""
    size = len(corpus.backend.index.catalogue().legible)
    rivals = [*corpus.backend.documents.chapter_ids(), ""]
    where = ranges(result.matched, ((pair.text, pair.chapter.manuscripts) for pair in pairs))
    rows = zip(
        pairs,
        result.scored.bits.tolist(),
        where,
        result.scored.rival.tolist(),
        are_excerpts(result.batch, result.scored).tolist(),
        strict=True,
    )
    return [
        Hit(
            pair.chapter.id,
            pair.id,
            rank,
            bits,
            confidence(bits, size),
            query_lines=lines.chapter_lines,
            match_lines=lines.fragment_lines,
            siglum=lines.siglum,
            rival=rivals[rival],
            flags=reading_flags(pair.machine_read) + ((Flag.EXCERPT,) if excerpt else ()),
            passages=lines.passages,
        )
        for rank, (pair, bits, lines, rival, excerpt) in enumerate(rows, 1)
    ]


def alignment_of(
    speller: Speller, result: ScoredBatch, place: int, hit: Hit, fragment: Fragment
) -> Alignment:
    """The hit at this place among a batch's best pairs, sign by sign."""
    passages, bits = anchors_of(result.batch, result.scored, place)
    return Alignment(hit, fragment, speller.chapter, *speller.spelled_out(as_piece(fragment, passages), bits))
