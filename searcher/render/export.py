"""From queues to a file for an expert."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.core.outputs import check_output, output_file
from indexer.core.progress import Progress
from indexer.text.documents import Document
from searcher.corpus import Corpus
from searcher.exchange import contents
from searcher.render import queue_page, queue_sheets
from searcher.render.photo_crops import OpenPhoto
from searcher.results import LeftOut, Note, caveat_notes
from searcher.review import decisions, export_log, reviewed_search
from searcher.search.settings import Settings

SUFFIXES = (".html", ".htm", ".xlsx", ".csv")


class Exported(NamedTuple):
    hits: int
    chapters: int
    hidden: Counter[str]
    """By the flag that hid them."""
    seen: int
    """Left out because an earlier export held them."""
    best_unlisted: float | None
    """The best score among the hits with too few bits."""
    caveats: list[Note]
    """What gabari cannot know of the hits."""


def export(
    corpus: Corpus,
    chapters: Sequence[str | Document],
    output: Path,
    settings: Settings,
    open_photo: OpenPhoto,
    progress: Progress,
    pairs: contents.Pairs = reviewed_search.similar,
    chosen: Collection[tuple[str, str]] | None = None,
) -> tuple[Exported, list[export_log.Entry]]:
    """Write the queues of chapters and groups, and the `pairs` of fragments, as one file.

    With `chosen`, it has only the rows of those chapters and fragments.
    Also gives the entries for the log of exports, which must not learn of a file that was not written.
    """
    suffix = output.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{output}: cannot tell what kind of file to write", "End it in .html, .xlsx or .csv."
        )
    if not chapters:
        raise InputError(
            "there is no chapter to export",
            Hint(
                "Add some chapters, or widen the filter.",
                terminal="Add some with `gabari fetch`, or widen --chapter-prefix.",
            ),
        )
    check_output(output)
    related = suffix.startswith(".htm") and len(chapters) == 1 and not settings.new
    whole = contents.gather(corpus, chapters, settings, progress, pairs, related=related)
    if chosen is not None:
        whole = whole.only(chosen)
    sections = whole.sections
    queries = [section.query.id for section in sections]
    # News is exported once only, so it cannot be made again.
    edition_of = (
        None
        if settings.new or chosen is not None
        else (corpus.backend.cache.arrays.folder.resolve(), queries, settings)
    )
    if whole.candidates or not (settings.new and output.is_file()):
        with output_file(output, edition_of=edition_of) as draft:
            if suffix == ".xlsx":
                queue_sheets.write_workbook(whole, draft, decisions.sheet_version(corpus.backend))
            elif suffix == ".csv":
                queue_sheets.write_csv(whole, draft, decisions.sheet_version(corpus.backend))
            else:
                queue_page.write(whole, draft, open_photo)
    entries = export_log.unlogged(corpus.backend, (one.found for one in whole.candidates))
    left_out, caveats = LeftOut.of(whole.queues), caveat_notes(whole.queues)
    return Exported(len(whole.candidates), len(sections), *left_out, caveats), entries
