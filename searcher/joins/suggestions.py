"""Queues of join suggestions: for one piece, within a chapter or a group, and in the whole corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import combinations, islice

import numpy as np

from indexer.arrays.ragged import Flags
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.core.parameters import TUNED
from indexer.core.progress import Progress, silent
from indexer.text.documents import Chapter, Document, Fragment, Manuscript, Text
from searcher.corpus import Corpus
from searcher.joins.reasons import Explainer
from searcher.joins.score import scored
from searcher.joins.screening import promising
from searcher.joins.survey import Survey, survey_of, with_texts
from searcher.joins.terms import PAIRS
from searcher.results import HIDING, Flag, Hit, Queue, WhyEmpty
from searcher.review import reviewed_search
from searcher.review.accepted import as_reviewed
from searcher.review.flags import Marked, not_tablets, pair_marks
from searcher.review.listing import listed_rows
from searcher.search.evidence import Evidence
from searcher.search.settings import Settings


def suggestions(
    corpus: Corpus, query: Document | None, settings: Settings, progress: Progress = silent
) -> Queue:
    """For a fragment, among the manuscripts and hits of a chapter or, with None, among all fragments."""
    if settings.score != Evidence():
        raise InputError(
            "join suggestions have a score of their own",
            Hint(
                "Choose no other score.",
                terminal="Leave out --score and --exhaustive.",
                python="Leave out `score`.",
            ),
        )
    index = corpus.backend.index
    if query is not None:
        corpus.backend.check_private(query)
    among = settings.only.fragments(index.catalogue(), index.fragment_ids())
    if not among.any():
        why = WhyEmpty.FILTERED if len(among) else WhyEmpty.NO_FRAGMENTS
        return Queue(query.id if query else "", why_empty=why)
    survey = survey_of(corpus, progress)
    if isinstance(query, Fragment):
        return _of_piece(survey, query, among, settings)
    if isinstance(query, Chapter):
        return _of_chapter(survey, query, among, settings, progress)
    if not settings.include_hidden:
        among[[index.fragment_ordinals()[id] for id in not_tablets(corpus.backend).hidden]] = False
    pairs = promising(survey, among, max(TUNED.join_search.screened, 2 * (settings.top or 0)))
    return _of_pairs(survey, Queue("all fragments"), pairs, settings, progress)


def _listed_by_editions(corpus: Corpus) -> dict[str, set[str]]:
    """For each museum number, the pieces of the manuscript that it is part of."""

    def gather() -> dict[str, set[str]]:
        documents, joins = corpus.backend.documents, dict[str, set[str]]()
        for chapter in documents.chapters(documents.chapter_ids()):
            for manuscript in chapter.manuscripts:
                pieces = {*manuscript.numbers, *manuscript.joins} - {""}
                for number in pieces:
                    joins.setdefault(number, set()).update(pieces)
        return joins

    return corpus.backend.cache.remembered("joins in editions", ["chapter"], gather)


def _marks(survey: Survey, piece: int) -> Marked:
    """What is known of other pieces beside this one."""
    id, backend = survey.ids[piece], survey.corpus.backend
    flags, hidden = pair_marks(backend, id)
    listed = {*_listed_by_editions(survey.corpus).get(id, ()), *survey.text(piece).joins}
    listed = (listed | {text.id for text in survey.unstored if id in text.joins}) - hidden.keys()
    return Marked(flags | dict.fromkeys(listed, (Flag.JOINED,)), hidden | dict.fromkeys(listed, Flag.JOINED))


def _rows(survey: Survey, piece: int, among: Flags, at_least: int, *, same_spot: bool) -> Iterator[Hit]:
    """The piece's rows, best first. Each is explained only when it is read."""
    found = scored(survey, piece, among, at_least)
    return map(Explainer(survey, found).row, np.flatnonzero(same_spot | ~found.same_spot).tolist())


def _of_piece(survey: Survey, query: Fragment, among: Flags, settings: Settings) -> Queue:
    piece = survey.corpus.backend.index.fragment_ordinals().get(query.id)
    if piece is not None:
        among[piece] = False
    if piece is None or survey.text(piece) != query:
        piece = len(among)
        survey, among = with_texts(survey, [query]), np.append(among, False)
    if not among.any():
        return Queue(query.id, why_empty=WhyEmpty.FILTERED)
    if not survey.pieces.described.vectors.norms[piece, PAIRS]:
        return Queue(query.id, why_empty=WhyEmpty.TOO_DAMAGED)
    marked, least, rows = _marks(survey, piece), settings.least(len(survey.ids)), []
    most = None if settings.top is None else settings.top + len(marked.hidden)
    for row in islice(_rows(survey, piece, among, settings.top or 0, same_spot=True), most):
        rows.append(row)
        if row.score < least and row.match not in marked.hidden:
            break
    return listed_rows(Queue(query.id, rows=rows), marked, settings, len(survey.ids))


def _as_fragment(manuscript: Manuscript) -> Fragment:
    text = {field: getattr(manuscript, field) for field in Text.__struct_fields__}
    return Fragment(id=manuscript.museum_number or manuscript.siglum, joins=manuscript.joins, **text)


def _of_chapter(
    survey: Survey, chapter: Chapter, among: Flags, settings: Settings, progress: Progress
) -> Queue:
    """A manuscript that is also a stored fragment takes part as that."""
    corpus, ordinals = survey.corpus, survey.corpus.backend.index.fragment_ordinals()
    (swept,) = reviewed_search.sweep(corpus, [chapter], Settings(only=settings.only), silent)
    texts = {text.id: text for text in map(_as_fragment, as_reviewed(corpus, chapter).manuscripts)}
    stored = [ordinals[id] for id in {*texts, *(hit.fragment for hit in swept.queue)} if id in ordinals]
    survey = with_texts(survey, [text for id, text in texts.items() if id not in ordinals])
    pieces = [*(n for n in sorted(stored) if among[n]), *range(len(among), len(survey.ids))]
    return _of_pairs(survey, Queue(chapter.id, chapter.name), combinations(pieces, 2), settings, progress)


def _of_pairs(
    survey: Survey,
    queue: Queue,
    pairs: Iterable[tuple[int, int]],
    settings: Settings,
    progress: Progress,
) -> Queue:
    """Fill the queue with the best of those pairs that are no duplicates."""
    partners, ranked = _by_shorter_piece(survey, pairs), []
    for piece, others in partners.items():
        ranked.append(_flagged_rows(survey, piece, others, settings))
        progress("Comparing pieces", len(ranked), len(partners))
    least = settings.least(len(survey.ids))
    for row in merge(*ranked, key=lambda row: -row.score):
        if len(queue) == settings.top:
            break
        if row.score < least:
            queue.best_unlisted = row.score
            break
        hiding = [flag for flag in row.flags if flag in HIDING]
        if hiding and not settings.include_hidden:
            queue.hidden[hiding[0]] += 1
        else:
            queue.append(replace(row, rank=len(queue) + 1))
    return queue


def _by_shorter_piece(survey: Survey, pairs: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    """The legible pairs, each under its piece of fewer lines, from which it is quicker to score."""
    described, partners = survey.pieces.described, dict[int, list[int]]()
    height = np.diff(described.text_line).tolist()
    for pair in pairs:
        piece, other = sorted(pair, key=height.__getitem__)
        if described.legible[piece] and described.legible[other]:
            partners.setdefault(piece, []).append(other)
    return partners


def _flagged_rows(survey: Survey, piece: int, others: list[int], settings: Settings) -> list[Hit]:
    """As many of the piece's rows with those others as could be listed, and one more."""
    among = np.zeros(len(survey.ids), bool)
    among[others] = True
    flags, least, rows = _marks(survey, piece).flags, settings.least(len(survey.ids)), []
    most = None if settings.top is None else settings.top + len(flags)
    for row in islice(_rows(survey, piece, among, len(others), same_spot=False), most):
        rows.append(replace(row, flags=flags.get(row.match, ()) + row.flags))
        if row.score < least:
            break
    return rows


def by_fragment(
    corpus: Corpus, queries: Sequence[str | Document], settings: Settings, progress: Progress
) -> list[tuple[Fragment, Queue]]:
    """The suggestions for these queries or, without any, for the corpus, under the first piece of each pair.

    A manuscript that is no stored fragment cannot be decided on, so its pairs are left out.
    """
    stored, listed = corpus.backend.index.fragment_ordinals(), dict[str, tuple[Fragment, Queue]]()
    asked: Sequence[str | Document | None] = queries or [None]
    for one in asked:
        query = corpus.document(one) if isinstance(one, str) else one
        found = suggestions(corpus, query, settings, progress)
        if isinstance(query, Fragment):
            listed[query.id] = query, found
            continue
        for row in found:
            if row.query in stored and row.match in stored:
                _, own = listed.setdefault(row.query, (corpus.fragment(row.query), Queue(row.query)))
                if all(row.match != earlier.match for earlier in own):
                    own.append(row)
                own.hidden, found.hidden = own.hidden + found.hidden, Counter()
    if not listed:
        raise InputError(
            "there is no join suggestion to export",
            Hint(
                "Ask for more rows.",
                terminal="Ask for weak ones too, with --top.",
                python="Ask for weak ones too, with `top`.",
            ),
        )
    return list(listed.values())
