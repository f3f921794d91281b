"""All that joins ask of the copy model: which tablets and chapters a piece duplicates, and where."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, flatten
from indexer.arrays.ragged import offsets, owners
from indexer.backends.derived import Derived
from indexer.core.parameters import TUNED
from indexer.core.progress import Progress
from indexer.text.documents import Fragment
from searcher.alignment.coverage import coverage
from searcher.corpus import Corpus
from searcher.evidence.pair_score import ScoredPairs, score_pairs, together
from searcher.groups.all_pairs import all_pairs
from searcher.groups.placements import best_chapters, chapter_hits
from searcher.joins.spots import Spots, concatenated
from searcher.results import Hit
from searcher.search.duplicates import align, duplicates

ON_CHAPTERS = Derived("spots", Spots, ("fragment", "chapter"), before_stage="join_wording")


def duplicate_bits(corpus: Corpus, one: Fragment, other: Fragment) -> float:
    """The score of two texts as duplicates."""
    return align(corpus, one, other).hit.score


def stored_spots(corpus: Corpus, progress: Progress) -> Spots:
    """The stored fragments on one another and on the chapters."""
    ordinals = corpus.backend.index.fragment_ordinals()

    def on_chapters() -> Spots:
        return _of_hits(corpus, ((ordinals[hit.fragment], hit) for hit in chapter_hits(corpus, progress)))

    on_tablets = _of_pairs(all_pairs(corpus, progress).pairs)
    return concatenated([on_tablets, ON_CHAPTERS.get(corpus.backend, on_chapters)])


def spots_of_texts(corpus: Corpus, texts: Sequence[Fragment]) -> Spots:
    """The spots that come with texts which are not stored. They are numbered on from the stored fragments."""
    first = len(corpus.backend.index.fragment_ids())
    hits = ((piece, hit) for piece, text in enumerate(texts, first) for hit in best_chapters(corpus, text))
    return concatenated([_of_pairs(together(list(_pairs(corpus, texts, first)))), _of_hits(corpus, hits)])


def verses(corpus: Corpus, chapter: str) -> dict[tuple[str, int], int]:
    """The verse of each line of a stored chapter's manuscripts, by siglum and line."""

    def collated() -> dict[tuple[str, int], int]:
        return coverage(corpus.inputs.target(corpus.chapter(chapter))).place

    return corpus.backend.cache.remembered(f"verses {chapter}", ["chapter"], collated)


def _pairs(corpus: Corpus, texts: Sequence[Fragment], first: int) -> Iterator[ScoredPairs]:
    """The texts' duplicates, stored or among themselves. A text hides the stored fragment of its id."""
    among, signs = np.ones(first, bool), flatten(texts)
    among[[ordinal for text in texts for ordinal in corpus.inputs.stored_as(text)]] = False
    sizes = np.diff(offsets(signs.sign >= FIRST_SIGN)[signs.text_start()])
    by_size = np.argsort(sizes, kind="stable").astype(np.int32)
    for rank, n in enumerate(by_size.tolist()):
        found = duplicates(corpus, texts[n], among)
        yield found._replace(other=np.full_like(found.one, first + n))
        if len(larger := by_size[rank + 1 :]):
            own, text = corpus.inputs.weighted(texts[n])
            found = score_pairs(own, text.repeat(len(larger)), signs, larger, corpus.inputs.uncertainty())
            yield found._replace(one=np.full_like(larger, first + n), other=first + larger)


def _of_pairs(pairs: ScoredPairs) -> Spots:
    """Each fragment of a pair as the host of the other."""
    pairs = pairs.take((pairs.bits >= TUNED.partners.least_bits) & pairs.have_evidence())
    agreeing = pairs.line_bits > 0
    start = offsets(np.bincount(owners(pairs.start)[agreeing], minlength=len(pairs.bits)))[:-1]
    bits, parts = pairs.bits.astype(np.float32), []
    for piece, host, lines in (
        (pairs.one, pairs.other, pairs.other_line),
        (pairs.other, pairs.one, pairs.line),
    ):
        first, last = np.minimum.reduceat(lines[agreeing], start), np.maximum.reduceat(lines[agreeing], start)
        parts.append(Spots(piece, host, bits, first, last))
    return concatenated(parts)


def _of_hits(corpus: Corpus, hits: Iterable[tuple[int, Hit]]) -> Spots:
    """Pieces on chapters, from each piece's hits."""
    hosts = {id: ~n for n, id in enumerate(corpus.backend.documents.chapter_ids())}
    rows, bits = [], []
    for piece, hit in hits:
        if hit.passages:
            verse = verses(corpus, hit.chapter)
            ends = [verse[passage.siglum, passage.manuscript_start] for passage in hit.passages]
            ends += [verse[passage.siglum, passage.manuscript_stop - 1] for passage in hit.passages]
            rows.append((piece, hosts[hit.chapter], min(ends), max(ends)))
            bits.append(hit.score)
    pieces, on, first, last = np.array(rows, np.int32).reshape(-1, 4).T
    return Spots(pieces, on, np.array(bits, np.float32), first, last)
