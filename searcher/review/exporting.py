"""From queues to a file for an expert."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.documents import Chapter
from indexer.errors import InputError
from indexer.files import replacing
from indexer.progress import Progress
from searcher.corpus import Corpus
from searcher.review import decisions, dossier, importing, news, page, queues, sheets
from searcher.review.clippings import OpenPhoto
from searcher.review.dossier import Dossier
from searcher.review.queues import Settings

SUFFIXES = (".html", ".htm", ".xlsx", ".csv")


class Exported(NamedTuple):
    hits: int
    chapters: int
    hidden: Counter[str]
    """By the flag that hid them."""
    seen: int
    """Left out because an earlier export held them."""


def export(
    corpus: Corpus,
    chapters: Sequence[str | Chapter],
    output: Path,
    settings: Settings,
    open_photo: OpenPhoto,
    progress: Progress,
) -> tuple[Exported, list[news.Entry]]:
    """Also gives the entries for the log of exports, which must not learn of a file that was not written."""
    suffix = output.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{output}: cannot tell what kind of file to write", "End it in .html, .xlsx or .csv."
        )
    if not chapters:
        raise InputError(
            "there is no chapter to export", "Add some with `gabari fetch`, or widen --chapter-prefix."
        )
    importing.refuse_to_overwrite(output, decisions.log(corpus.backend))
    with replacing(output) as draft:
        every = queues.sweep(corpus, chapters, settings, progress)
        sections = list({swept.chapter.id: dossier.section(corpus, swept) for swept in every}.values())
        titles = {section.chapter.id: section.chapter.name for section in sections}
        rivals = {candidate.hit.rival for section in sections for candidate in section.candidates}
        titles |= {rival.id: rival.name for rival in corpus.backend.chapters(sorted(rivals - {"", *titles}))}
        whole = Dossier(sections, dossier.about(corpus, settings), titles, corpus.signs())
        if suffix == ".xlsx":
            sheets.write_workbook(whole, draft)
        elif suffix == ".csv":
            sheets.write_csv(whole, draft)
        else:
            page.write(whole, draft, open_photo)
    seen = sum(section.seen for section in sections)
    entries = news.unlogged(corpus.backend, ((one.hit, one.text_version) for one in whole.candidates))
    return Exported(len(whole.candidates), len(sections), whole.hidden, seen), entries
