"""Where pieces land on a chapter or on another tablet, and which two land close together."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.arrays.packing import packed, unpacked
from indexer.arrays.ragged import Doubles, Floats, Ints, members, offsets, owners
from indexer.core.progress import Progress
from indexer.index.catalogue import Filter
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs
from searcher.evidence.score import Evidence
from searcher.profile.view import CollationView
from searcher.results import Hit
from searcher.search import sweeping
from searcher.search.identifying import identify
from searcher.search.settings import Settings

LEAST_BITS, EVEN_BITS = 2.0, 6.0
"""A match counts from the first, and is as likely right as wrong at the second."""
MOST_CHAPTERS = 3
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


class _Stored(NamedTuple):
    ids: NDArray[np.uint8]
    """What the pieces' numbers stand for."""
    spots: Spots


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
        if hit.score >= LEAST_BITS and hit.passages:
            verse = verses(corpus, hit.chapter)
            ends = [
                verse[p.siglum, n] for p in hit.passages for n in (p.manuscript_start, p.manuscript_stop - 1)
            ]
            rows.append((piece, hosts[hit.chapter], hit.score, min(ends), max(ends)))
    columns = np.array(rows).reshape(-1, len(Spots._fields)).T
    return Spots._make(column.astype(np.float32 if n == 2 else np.int32) for n, column in enumerate(columns))


def identified(corpus: Corpus, texts: Sequence[Fragment], first: int = 0) -> Spots:
    """These texts on the chapters, as the pieces from `first` on."""
    queues = (identify(corpus, text, Evidence(), Filter(), MOST_CHAPTERS) for text in texts)
    return _of_hits(corpus, ((piece, hit) for piece, queue in enumerate(queues, first) for hit in queue))


def on_chapters(corpus: Corpus, progress: Progress) -> Spots:
    """The stored fragments on the chapters. Only those of small changes are looked at again."""
    backend, index = corpus.backend, corpus.backend.index
    chapters, ordinals, changed = (
        backend.documents.chapter_ids(),
        index.fragment_ordinals(),
        index.changed_ids(),
    )

    def swept(_: object) -> _Stored:
        hits: list[Hit] = []
        every = sweeping.sweep(corpus, backend.documents.chapters(chapters), Settings(min_bits=LEAST_BITS))
        for done, one in enumerate(every, 1):
            hits += one.queue
            progress("Sweeping", done, len(chapters))
        return _Stored(
            index.catalogue().ids, _of_hits(corpus, ((ordinals[hit.fragment], hit) for hit in hits))
        )

    def fresh(_: object) -> _Stored:
        texts = list(backend.documents.fragments(sorted(changed)))
        return _Stored(packed([text.id for text in texts]), identified(corpus, texts))

    def renumbered(stored: _Stored, outdated: set[str]) -> Spots:
        now = [-1 if id in outdated else ordinals[id] for id in unpacked(stored.ids, list[str])]
        piece = np.array(now, np.int32)[stored.spots.piece]
        return stored.spots._replace(piece=piece).take(piece >= 0)

    edition = backend.cache.version("chapter")
    earlier = index.shared("spots", (edition, index.background_version()), _Stored, swept)
    recent = index.shared("new-spots", (edition, backend.cache.version("fragment")), _Stored, fresh)
    return joined([renumbered(earlier, changed), renumbered(recent, set())])


def bring_up_to_date(corpus: Corpus, progress: Progress) -> None:
    """If joins were ever asked for, work out the spots that a colleague needs for them."""
    if corpus.backend.index.last_shared("spots", _Stored) is not None:
        on_chapters(corpus, progress)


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
