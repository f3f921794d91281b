"""Printing queues, and the notes on what they leave out."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gabari import Chapter, Hit, Queue, Workspace
from gabari.cli import terminal
from gabari.cli.options.common import Printing
from gabari.cli.options.search import Scoring
from indexer.core.shell import quoted
from indexer.ebl.resume_state import waiting_chapters
from searcher.results import Search, WhyEmpty, hidden_in_words

if TYPE_CHECKING:
    from rich.console import RenderableType

FEW = 3
"""The notes on more queues than this are summed up."""
HIDDEN = "(--include-hidden shows them)"
UNLISTED = "(--top N lists them)"
ADVICE = {
    WhyEmpty.NO_FRAGMENTS: ": add some with `gabari fetch` or `gabari add --fragments`",
    WhyEmpty.NO_CHAPTERS: ": add some with `gabari fetch` or `gabari add --chapters`",
}


def print_queues(
    workspace: Workspace,
    queues: Sequence[Queue],
    search: Search,
    scoring: Scoring,
    printing: Printing,
    doubted: Collection[str] = (),
    layout: terminal.Tables | None = None,
    chains: Mapping[str, Sequence[Hit]] | None = None,
) -> None:
    """Print the queues of a search, and the notes on them.

    `doubted` has the queries that were read from a photo, and badly. `layout` replaces the usual tables.
    `chains` go below their chapter's table.
    """
    query = {Search.SWEEP: "chapter", Search.IDENTIFY: "fragment"}.get(search, "query")
    names = (*search.fields, "shingles") if scoring.shingles else search.fields
    rows = [[hit.row() for hit in queue] for queue in queues]

    def tables() -> list[Any]:
        from rich.console import Group

        from gabari.cli.tables import catalogue_lines, queue_table

        titles = {} if query == "chapter" else workspace.titles()
        drawn: list[Any] = []
        chapters = {chapter.id: chapter for chapter in workspace.chapters(_chapters_in(queues))}
        for queue, own in zip(queues, rows, strict=True):
            if own:
                told = [_lines_told_apart(*pair, chapters) for pair in zip(queue, own, strict=True)]
                listed = [] if search is Search.IDENTIFY else [hit.match for hit in queue]
                drawn += ["", queue_table(queue, told, query, titles)]
                drawn.append(Group(*catalogue_lines(workspace.fragments(listed))))
            if chains and chains[queue.query]:
                drawn += ["", _chain_table(chains[queue.query])]
        return drawn[1:]

    printing.emit([one for own in rows for one in own], fields=names, tables=layout or tables)
    if len(queues) > FEW:
        notes = list(_summed_up(queues, query))
    else:
        notes = [f"{queue.query}: {note}" for queue in queues for note in _notes(queue, printing, doubted)]
    for note in notes:
        terminal.note(note)
    if missing := workspace.missing():
        for note in _without_editions(workspace, queues):
            terminal.note(note)
        terminal.note(
            f"Still to fetch: {'; '.join(missing)}. `gabari fetch` gets it all, in up to two hours."
        )


def print_chains(chains: Mapping[str, Sequence[Hit]], printing: Printing) -> None:
    """For programs: a row for each chain, whose `query` is the hit that connects it."""
    names = Search.SIMILAR.fields
    rows = [
        {"chapter": id} | {name: getattr(row, name) for name in names} for id in chains for row in chains[id]
    ]
    printing.emit(rows, fields=["chapter", *names])


def _chain_table(chains: Sequence[Hit]) -> "RenderableType":
    rows = [
        {"fragment": row.match, "its lines": row.match_lines, "duplicates": row.query}
        | {"lines": row.query_lines, "bits": round(row.score, 1), "flags": ", ".join(row.flags)}
        for row in chains
    ]
    return terminal.table(rows, title="These overlap no manuscript, but may continue the text")


def _has_chapter(hit: Hit) -> bool:
    return hit.search in (Search.SWEEP, Search.IDENTIFY)


def _chapters_in(queues: Sequence[Queue]) -> list[str]:
    return list(dict.fromkeys(hit.chapter for queue in queues for hit in queue if _has_chapter(hit)))


def _lines_told_apart(hit: Hit, row: dict[str, Any], chapters: Mapping[str, Chapter]) -> dict[str, Any]:
    """The row with a column for the edition's line numbers, and another for a manuscript's own."""
    if not _has_chapter(hit):
        return row
    own = hit.chapter in chapters and not hit.has_edition_lines(chapters[hit.chapter])
    told: dict[str, Any] = {}
    for field, value in row.items():
        if field == "chapter_lines":
            told |= {field: "" if own else value, "manuscript_lines": value if own else ""}
        else:
            told[field] = value
    return told


def _without_editions(workspace: Workspace, queues: Sequence[Queue]) -> Iterator[str]:
    """The note on the chapters of these hits that `fetch --quick` has left with nothing but their signs."""
    with workspace._storage.reading() as corpus:
        waiting = waiting_chapters(corpus.backend.documents)
        listed = corpus.backend.documents.chapters(id for id in _chapters_in(queues) if id in waiting)
        bare = [chapter.id for chapter in listed if not chapter.edition]
    if bare:
        which, words = (
            (", ".join(bare), quoted(*bare)) if len(bare) <= FEW else (f"{len(bare):,} chapters", "CHAPTER")
        )
        yield (
            f"Only the signs of {which} are fetched. So a hit may be a piece that is already joined to a "
            "manuscript, and the lines are counted in the manuscript, not in the edition.\n"
            f"  `gabari fetch {words}` mends both, with three requests a chapter."
        )


def _notes(queue: Queue, printing: Printing, doubted: Collection[str]) -> Iterator[str]:
    if (
        queue.query in doubted
        and queue.why_empty not in ADVICE
        and {hit.confidence for hit in queue} <= {"weak"}
    ):
        yield "the reading is too unsure to tell whether anything matches"
        return
    if queue.why_empty:
        yield queue.why_empty + ADVICE.get(queue.why_empty, "")
    if queue.hidden:
        yield f"hidden: {hidden_in_words(queue.hidden)} {HIDDEN}"
    if queue.seen:
        yield f"left out {queue.seen:,} that an earlier export held"
    if queue.best_unlisted is not None:
        rest = "the rest" if queue else "no hit to list; the fragments"
        yield f"{rest} have at most {queue.best_unlisted:.1f} bits {UNLISTED}"
    elif printing.format is terminal.Format.table and {hit.confidence for hit in queue} == {"weak"}:
        if queue[0].search is Search.JOINS:
            yield "all are weak, as most pieces of one tablet are if they do not touch"
        else:
            yield "nothing matches better than by chance"


def _summed_up(queues: Sequence[Queue], query: str) -> Iterator[str]:
    asked = f"{len(queues):,} {'queries' if query == 'query' else f'{query}s'}"
    levels = Counter(hit.confidence for queue in queues for hit in queue)
    kinds = ", ".join(
        f"{levels[level]:,} {level}" for level in ("strong", "possible", "weak") if levels[level]
    )
    hits = terminal.counted(levels.total(), "hit") + f" ({kinds})" * bool(kinds)
    yield f"{hits} for {sum(map(bool, queues)):,} of {asked}."
    for why, count in Counter(queue.why_empty for queue in queues if queue.why_empty).items():
        yield f"For {count:,} of them: {why}{ADVICE.get(why, '')}."
    unlisted = [queue.best_unlisted for queue in queues if queue.best_unlisted is not None]
    yield from left_out(
        sum((queue.hidden for queue in queues), Counter()),
        sum(queue.seen for queue in queues),
        max(unlisted, default=None),
    )


def left_out(hidden: Counter[str], seen: int, best_unlisted: float | None) -> Iterator[str]:
    """The notes on what several queues together leave out."""
    if hidden:
        yield f"Hidden: {hidden_in_words(hidden)} {HIDDEN}."
    if seen:
        yield f"Left out {seen:,} that an earlier export held."
    if best_unlisted is not None:
        yield f"The rest have at most {best_unlisted:.1f} bits {UNLISTED}."
