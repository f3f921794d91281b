"""Searches as an expert wants them: with the accepted pieces, flagged, and without what is known."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from indexer.core.progress import Progress
from indexer.text.documents import Chapter, Document, Fragment
from searcher.collation.witnesses import without_witness
from searcher.corpus import Corpus
from searcher.results import Alignment, Flag, Hit, Queue, ranked
from searcher.review import export_log, same_tablet
from searcher.review.accepted import as_reviewed, pieces, reviewed_chapters
from searcher.review.cited import flag_cited, flag_pair
from searcher.review.flags import Marked, marks, pair_marks, stored_marks
from searcher.review.listing import listed_rows
from searcher.search import duplicates, identifying, searches
from searcher.search.score import Score, Swept
from searcher.search.settings import Settings


def sweep(
    corpus: Corpus, chapters: Sequence[str | Chapter], settings: Settings, progress: Progress
) -> Iterator[Swept]:
    """Each chapter's queue, as soon as it is ready."""

    def spare(chapter: Chapter) -> Iterable[str]:
        if settings.include_hidden:
            return pieces(corpus, chapter.id)
        return marks(corpus.backend, chapter).hidden

    for chapter in chapters:
        if isinstance(chapter, Chapter):
            corpus.backend.check_private(chapter)
    whole = (as_reviewed(corpus, corpus.chapter(chapter)) for chapter in chapters)
    every = searches.sweep(corpus, whole, settings, spare)
    for done, swept in enumerate(every, 1):
        yield _reviewed(corpus, swept, settings)
        progress("Sweeping", done, len(chapters))


def _reviewed(corpus: Corpus, swept: Swept, settings: Settings) -> Swept:
    """A sweep's raw rows as the queue that is shown."""
    backend, queue = corpus.backend, swept.queue
    apart = _scored_apart(corpus, swept, settings.score) if settings.include_hidden else {}
    if apart:
        queue[:] = ranked(apart[hit.fragment].hit if hit.fragment in apart else hit for hit in queue)
    queue = listed_rows(queue, marks(backend, swept.chapter), settings, len(backend.index.fragment_ids()))
    if corpus.has(queue.query, "chapter"):
        strong = [hit for hit in queue if _may_be_same_tablet(hit)]
        flags = same_tablet.stored_flags(backend, queue.query, [hit.fragment for hit in strong])
        for hit in strong:
            hit.flags += flags[hit.fragment]
    export_log.without_exported(backend, queue, settings)
    flag_cited(corpus, queue, swept.chapter)

    def alignments(hits: list[Hit]) -> list[Alignment]:
        others = iter(swept.alignments([hit for hit in hits if hit.fragment not in apart]))
        return [apart.get(hit.fragment) or next(others) for hit in hits]

    return Swept(swept.chapter, queue, alignments)


def _scored_apart(corpus: Corpus, swept: Swept, score: Score) -> dict[str, Alignment]:
    """The accepted pieces among the hits, each against the chapter without itself."""
    chapter, accepted = swept.chapter, pieces(corpus, swept.chapter.id)
    ids = [hit.fragment for hit in swept.queue if hit.fragment in accepted]
    apart = {}
    for fragment in list(corpus.backend.documents.fragments(ids)):
        apart[fragment.id] = score.align(corpus, fragment, without_witness(chapter, fragment.id))
    return apart


def _may_be_same_tablet(hit: Hit) -> bool:
    return hit.confidence == "strong" and Flag.KNOWN not in hit.flags


def _flag_chapter_hit(corpus: Corpus, hit: Hit, fragment: Fragment) -> None:
    backend = corpus.backend
    if corpus.has(hit.chapter, "chapter"):
        hit.flags = stored_marks(backend, hit.chapter).flags.get(fragment.id, ()) + hit.flags
        if _may_be_same_tablet(hit):
            hit.flags += same_tablet.manuscript_flags(backend, hit.chapter, fragment)


def identify(corpus: Corpus, fragment: Fragment, settings: Settings) -> Queue:
    """The chapters that a fragment most likely copies. They are flagged, but none is hidden."""
    instead = reviewed_chapters(corpus, without=fragment.id)
    top = settings.top or len(corpus.backend.documents.chapter_ids())
    found = searches.identify(corpus, fragment, settings.score, settings.only, top, instead)
    queue = listed_rows(found, Marked({}, {}), settings, len(corpus.backend.index.fragment_ids()))
    for hit in queue:
        _flag_chapter_hit(corpus, hit, fragment)
    return flag_cited(corpus, queue, fragment)


def align(corpus: Corpus, fragment: Fragment, other: Document) -> Alignment:
    """A fragment beside a chapter or another fragment, with the pair's flags."""
    if isinstance(other, Fragment):
        found = duplicates.align(corpus, fragment, other)
        found.hit.flags = pair_marks(corpus.backend, other.id).flags.get(fragment.id, ()) + found.hit.flags
        _flag_same_tablet(found.hit, fragment, other)
    else:
        found = identifying.align(corpus, fragment, _chapter_for(corpus, fragment, other))
        _flag_chapter_hit(corpus, found.hit, fragment)
    flag_pair(corpus, found.hit, fragment, other)
    return found


def as_compared(corpus: Corpus, document: str | Document, query: str | Document) -> tuple[Document, Document]:
    """The two as a search for `query` compares them: a chapter has its accepted pieces."""
    one, other = corpus.document(document), corpus.document(query, "chapter")
    return one, _chapter_for(corpus, one, other) if isinstance(other, Chapter) else other


def _chapter_for(corpus: Corpus, one: Document, chapter: Chapter) -> Chapter:
    """The chapter with its accepted pieces. No such piece or group's member is set beside itself."""
    whole = as_reviewed(corpus, chapter, without=one.id)
    others = tuple(m for m in whole.manuscripts if (m.siglum, m.museum_number) != (one.id, one.id))
    return replace(whole, manuscripts=others or whole.manuscripts)


def _flag_same_tablet(hit: Hit, one: Fragment, other: Fragment) -> None:
    if hit.confidence == "strong" and same_tablet.one_tablet(one, other):
        hit.flags += (Flag.SAME_TABLET,)


def similar(corpus: Corpus, query: Document, settings: Settings) -> Queue:
    """The fragments most like a fragment, or the chapters most like a chapter."""
    backend = corpus.backend
    backend.check_private(query)
    marked = Marked({}, {}) if isinstance(query, Chapter) else pair_marks(backend, query.id)
    found = searches.similar(corpus, query, settings, spare=len(marked.hidden))
    queue = listed_rows(found, marked, settings, len(backend.index.fragment_ids()))
    if isinstance(query, Fragment):
        strong = [row for row in queue if row.confidence == "strong"]
        for row, other in zip(strong, backend.documents.fragments(row.match for row in strong), strict=True):
            _flag_same_tablet(row, query, other)
    return flag_cited(corpus, queue, query)
