"""`sweep`, `identify` and `similar` by any score: what is searched, and why a queue is empty.

They know nothing of decisions. `searcher.review.reviewed_search` adds those.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from indexer.arrays.ragged import Flags
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter, Document, Fragment, Kind
from searcher.corpus import Corpus
from searcher.results import Queue, WhyEmpty
from searcher.search.identifying import bigrams
from searcher.search.score import Score, Spare, Swept
from searcher.search.settings import Settings


def sweep(
    corpus: Corpus, chapters: Iterable[Chapter], settings: Settings, spare: Spare = lambda chapter: ()
) -> Iterator[Swept]:
    """Each chapter's queue, long enough for the settings once its `spare` fragments are taken out."""
    among = corpus.passing("fragment", settings.only)
    for swept in settings.score.sweep(corpus, chapters, among, settings.cutoff(len(among)), spare):
        if not swept.queue:
            swept.queue.why_empty = _why_empty("fragment", among)
        yield swept


def identify(
    corpus: Corpus, fragment: Fragment, score: Score, only: Filter, top: int, instead: Sequence[Chapter] = ()
) -> Queue:
    """A fragment's best chapters. Those in `instead` take the place of the stored ones with their ids."""
    ids = corpus.backend.documents.chapter_ids()
    among = corpus.passing("chapter", only)
    unstored = [chapter for chapter in instead if among[ids.index(chapter.id)]]
    stored = among.copy()
    stored[[ids.index(chapter.id) for chapter in unstored]] = False
    hits = [hit.as_identified() for hit in score.identify(corpus, fragment, stored, top, unstored)]
    return Queue(fragment.id, rows=hits, why_empty=_why_empty("chapter", among, fragment))


def similar(corpus: Corpus, query: Document, settings: Settings, spare: int = 0) -> Queue:
    """The fragments most like a fragment, or the chapters most like a chapter, with `spare` more rows."""
    if isinstance(query, Chapter):
        ids = corpus.backend.documents.chapter_ids()
        among = corpus.passing("chapter", settings.only) & np.array([id != query.id for id in ids], bool)
        hits = settings.score.similar_chapters(corpus, query, among, settings.top or len(ids))
        return Queue(query.id, query.name, hits, why_empty=_why_empty("chapter", among))
    among = corpus.passing("fragment", settings.only)
    # A photo's reading is not the transliteration that is stored under the same number.
    for ordinal in corpus.inputs.stored_as(query):
        among[ordinal] &= query.machine_read != corpus.backend.index.catalogue().machine_read[ordinal]
    hits = settings.score.similar_fragments(corpus, query, among, settings.cutoff(len(among)), spare)
    return Queue(query.id, rows=hits, why_empty=_why_empty("fragment", among, query))


def _why_empty(searched: Kind, among: Flags, query: Fragment | None = None) -> WhyEmpty:
    """Why a search among these documents gave no row, if it gave none."""
    if query is not None and not len(bigrams(query)):
        return WhyEmpty.TOO_DAMAGED
    if not len(among):
        return WhyEmpty.NO_CHAPTERS if searched == "chapter" else WhyEmpty.NO_FRAGMENTS
    return WhyEmpty.NOTHING_SHARED if among.any() else WhyEmpty.FILTERED
