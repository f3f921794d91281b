"""Where pieces land on a chapter or on another tablet, and which two land close together."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.arrays.ragged import Doubles, Floats, Ints, members, offsets, owners
from indexer.backends.derived import Derived
from indexer.core.progress import Progress
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs
from searcher.groups.placements import LEAST_BITS, best_chapters, chapter_hits
from searcher.profile.view import CollationView
from searcher.results import Hit

EVEN_BITS = 6.0
"""A match with these is as likely right as wrong."""
NEAR = 12.0
"""The lines over which the worth of lying close together fades."""


class Spots(NamedTuple):
    """Pieces on hosts. A host is a piece or, counted down from -1, a chapter."""

    piece: Ints
    host: Ints
    bits: Floats
    first: Ints
    last: Ints
    """The host's lines; a chapter's are the verses of its collation."""

    def take(self, chosen: NDArray[Any]) -> "Spots":
        return Spots._make(column[chosen] for column in self)


def joined(parts: Iterable[Spots]) -> Spots:
    return Spots._make(map(np.concatenate, zip(*parts, strict=True)))


def of_pairs(pairs: ScoredPairs) -> Spots:
    """Each fragment of a pair as the host of the other."""
    pairs = pairs.take((pairs.bits >= LEAST_BITS) & pairs.have_evidence())
    counted = pairs.line_bits > 0
    start = offsets(np.bincount(owners(pairs.start)[counted], minlength=len(pairs.bits)))[:-1]
    sides = (pairs.one, pairs.other, pairs.other_line[counted]), (pairs.other, pairs.one, pairs.line[counted])
    bits = pairs.bits.astype(np.float32)
    return joined(
        Spots(piece, host, bits, np.minimum.reduceat(line, start), np.maximum.reduceat(line, start))
        for piece, host, line in sides
    )


def verses(corpus: Corpus, chapter: str) -> dict[tuple[str, int], int]:
    """The verse of each line of a stored chapter's manuscripts, by siglum and line."""

    def collated() -> dict[tuple[str, int], int]:
        target = corpus.inputs.target(corpus.chapter(chapter))
        view, texts = CollationView(*target.collated[:2]), target.chapter.manuscripts
        return {
            (texts[one.manuscript].siglum, one.line): one.verse
            for one in view.lines(view.verses(target.place))
        }

    return corpus.backend.cache.remembered(f"verses {chapter}", ["chapter"], collated)


def _of_hits(corpus: Corpus, hits: Iterable[tuple[int, Hit]]) -> Spots:
    hosts, rows = {id: ~n for n, id in enumerate(corpus.backend.documents.chapter_ids())}, []
    for piece, hit in hits:
        if hit.passages:
            verse = verses(corpus, hit.chapter)
            ends = [
                verse[p.siglum, n] for p in hit.passages for n in (p.manuscript_start, p.manuscript_stop - 1)
            ]
            rows.append((piece, hosts[hit.chapter], hit.score, min(ends), max(ends)))
    columns = np.array(rows).reshape(-1, len(Spots._fields)).T
    return Spots._make(column.astype(np.float32 if n == 2 else np.int32) for n, column in enumerate(columns))


def identified(corpus: Corpus, texts: Sequence[Fragment], first: int = 0) -> Spots:
    """These texts on the chapters, as the pieces from `first` on."""
    queues = (best_chapters(corpus, text) for text in texts)
    return _of_hits(corpus, ((piece, hit) for piece, queue in enumerate(queues, first) for hit in queue))


def on_chapters(corpus: Corpus, progress: Progress) -> Spots:
    """The stored fragments on the chapters."""
    ordinals = corpus.backend.index.fragment_ordinals()

    def placed() -> Spots:
        return _of_hits(corpus, ((ordinals[hit.fragment], hit) for hit in chapter_hits(corpus, progress)))

    return Derived("spots", Spots, ("fragment", "chapter")).get(corpus.backend, placed)


class Meetings(NamedTuple):
    """A piece's spots, each with every other spot on the same host."""

    own: Spots
    other: Spots
    sure: Doubles
    """The chance that both spots are right, discounted for a host on which many land."""

    def gap(self) -> Ints:
        """How many of the host's lines lie between the two; negative if they share some."""
        gap: Ints = (
            np.maximum(self.own.first, self.other.first) - np.minimum(self.own.last, self.other.last) - 1
        )
        return gap

    def close(self) -> Doubles:
        close: Doubles = self.sure * np.exp(-self.gap().clip(0) / NEAR)
        return close


class Layout:
    """Spots, to be looked up by piece and by host."""

    def __init__(self, spots: Spots, pieces: int) -> None:
        self.spots = spots.take(np.lexsort((spots.host, spots.piece)))
        self._piece_start = offsets(np.bincount(spots.piece, minlength=pieces))
        _, self._host = np.unique(self.spots.host, return_inverse=True)
        self._by_host, self._host_start = (
            np.argsort(self._host, kind="stable"),
            offsets(np.bincount(self._host)),
        )
        self._right = 1 / (1 + np.exp((EVEN_BITS - self.spots.bits.astype(np.float64)) / 2))
        self._crowd = np.sqrt(1 + np.bincount(self._host, self._right))
        self.hosts = np.bincount(self.spots.piece, self._right, pieces)
        """How many each piece has."""

    def of(self, piece: int) -> Spots:
        return self.spots.take(np.arange(*self._piece_start[piece : piece + 2]))

    def sharing(self) -> csr_array:
        """For every two pieces, the sum of `sure` over their meetings."""
        weight = self._right / np.sqrt(self._crowd[self._host])
        on_hosts = csr_array((weight, self._host, self._piece_start), (len(self.hosts), len(self._crowd)))
        return csr_array(on_hosts @ on_hosts.T)

    def meetings(self, piece: int) -> Meetings:
        own = np.arange(*self._piece_start[piece : piece + 2])
        entry, which = members(self._host_start, self._host[own])
        own, other = own[which], self._by_host[entry]
        sure = self._right[own] * self._right[other] / self._crowd[self._host[own]]
        return Meetings(self.spots.take(own), self.spots.take(other), sure)
