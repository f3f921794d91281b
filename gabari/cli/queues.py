"""Printing queues, and the notes on them."""

from collections import ChainMap, Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from gabari import Fragment, Hit, Queue, Workspace
from gabari.cli import terminal
from gabari.cli.options.common import Printing
from gabari.cli.options.search import Scoring
from indexer.core.wording import counted
from indexer.text.documents import Document
from searcher.results import LeftOut, Note, Search, WhyEmpty, caveat_notes, why_empty_note

if TYPE_CHECKING:
    from rich.console import RenderableType

FEW = 3
"""The notes on more queues than this are summed up."""
QUERIES = {Search.SWEEP: "chapters", Search.IDENTIFY: "fragments"}

ChainsByChapter = Mapping[str, Sequence[Hit]]
"""By the id of their chapter."""


def print_queues(
    workspace: Workspace,
    queues: Sequence[Queue],
    search: Search,
    scoring: Scoring,
    printing: Printing,
    given: Sequence[Fragment] = (),
    layout: terminal.Tables | None = None,
    chains: ChainsByChapter | None = None,
) -> None:
    """Print the queues of a search, and the notes on them.

    `given` has the queries that came as files, photos or text. `layout` replaces the usual tables.
    `chains` go below their chapter's table.
    """

    def tables() -> "list[RenderableType]":
        return _tables(workspace, queues, search, given, chains or {})

    fields = (*search.fields, "shingles") if scoring.shingles else search.fields
    printing.emit([hit.row() for queue in queues for hit in queue], fields=fields, tables=layout or tables)
    if len(queues) > FEW:
        notes = list(_summed_up(queues, search))
    else:
        doubted = _doubted(given)
        notes = [f"{queue.query}: {note}" for queue in queues for note in _notes(queue, printing, doubted)]
    notes += map(sentence, caveat_notes(queues))
    if missing := workspace.missing():
        notes.append(f"Still to fetch: {'; '.join(missing)}. `gabari fetch` gets it all, in up to two hours.")
    for note in notes:
        terminal.note(note)


def _tables(
    workspace: Workspace,
    queues: Sequence[Queue],
    search: Search,
    given: Sequence[Fragment],
    chains: ChainsByChapter,
) -> "list[RenderableType]":
    from rich.console import Group

    from searcher.render.terminal.queues import catalogue_lines, chain_table, queue_table

    titles = {} if search is Search.SWEEP else workspace.titles()
    queries: dict[str, Document] = {}
    if search.has_chapter:
        ids = dict.fromkeys(hit.chapter for queue in queues for hit in queue)
        queries |= {chapter.id: chapter for chapter in workspace.chapters(ids)}
    else:
        stored = workspace.fragments(queue.query for queue in queues)
        queries |= {fragment.id: fragment for fragment in (*stored, *given)}
    drawn: list[RenderableType] = []
    for queue in queues:
        if queue:
            found = [] if search is Search.IDENTIFY else workspace.fragments(hit.match for hit in queue)
            texts = ChainMap[str, Document]({fragment.id: fragment for fragment in found}, queries)
            drawn += ["", queue_table(queue, titles, texts), Group(*catalogue_lines(found))]
        if chains.get(queue.query):
            drawn += ["", chain_table(chains[queue.query])]
    return drawn[1:]


def print_chains(chains: ChainsByChapter, printing: Printing) -> None:
    """For programs: a row for each chain, whose `query` is the hit that connects it."""
    rows = [{"chapter": id} | hit.row() for id, hits in chains.items() for hit in hits]
    printing.emit(rows, fields=["chapter", *Search.SIMILAR.fields])


def _doubted(given: Sequence[Fragment]) -> list[str]:
    """The queries that were read from a photo, and badly."""
    if not given:
        return []
    from classifier.reading.remarks import is_doubted

    return [query.id for query in given if is_doubted(query)]


def sentence(note: Note) -> str:
    text = note.worded("terminal")
    return f"{text[:1].upper()}{text[1:]}."


def _notes(queue: Queue, printing: Printing, doubted: Collection[str]) -> Iterator[str]:
    """The notes on one queue."""
    levels = {hit.confidence for hit in queue}
    had_nothing_to_search = queue.why_empty in (WhyEmpty.NO_FRAGMENTS, WhyEmpty.NO_CHAPTERS)
    if queue.query in doubted and levels <= {"weak"} and not had_nothing_to_search:
        yield "the reading is too unsure to tell whether anything matches"
        return
    if queue.why_empty:
        yield why_empty_note(queue.why_empty).worded("terminal")
    elif not queue and queue.best_unlisted is not None:
        yield "no hit to list"
    for note in LeftOut.of([queue]).notes():
        yield note.worded("terminal")
    if queue.best_unlisted is None and printing.format is terminal.Format.table and levels == {"weak"}:
        if queue[0].search is Search.JOINS:
            yield "all are weak, as most pieces of one tablet are if they do not touch"
        else:
            yield "nothing matches better than by chance"


def _summed_up(queues: Sequence[Queue], search: Search) -> Iterator[str]:
    """The notes on many queues together."""
    levels = Counter(hit.confidence for queue in queues for hit in queue)
    hits = counted(levels.total(), "hit")
    if kinds := [f"{levels[level]:,} {level}" for level in ("strong", "possible", "weak") if levels[level]]:
        hits += f" ({', '.join(kinds)})"
    yield f"{hits} for {sum(map(bool, queues)):,} of {len(queues):,} {QUERIES.get(search, 'queries')}."
    for why, count in Counter(queue.why_empty for queue in queues if queue.why_empty).items():
        yield f"For {count:,} of them: {why_empty_note(why).worded('terminal')}."
    yield from map(sentence, LeftOut.of(queues).notes())
