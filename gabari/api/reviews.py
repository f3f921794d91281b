"""Queues for experts, and their decisions."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from gabari.api.arguments import Chapters, as_chapters
from gabari.api.holdings import Holdings
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.text.documents import Document
from searcher.corpus import Corpus
from searcher.exchange import import_decisions
from searcher.exchange.import_decisions import Imported
from searcher.results import Queue
from searcher.review import deciding, decisions, export_log, reviewed_search
from searcher.review.decisions import Decision, reviewer_or_login
from searcher.review.finds import Find, finds
from searcher.search.settings import Options, Settings

if TYPE_CHECKING:
    from searcher.exchange.contents import ExportContents, Pairs
    from searcher.exchange.export import Exported


def _listed(
    corpus: Corpus, queries: Sequence[str | Document], joins: bool, settings: Settings, progress: Progress
) -> "tuple[Sequence[str | Document], Pairs]":
    """What gets a section, and where a fragment's pairs come from."""
    if not joins:
        return queries, reviewed_search.similar
    from searcher.joins.suggestions import by_fragment

    found = by_fragment(corpus, queries, settings, progress)
    queues: dict[str, Queue[Any]] = {fragment.id: queue for fragment, queue in found}
    return [fragment for fragment, _ in found], lambda _, fragment, __: queues[fragment.id]


class Reviews(Holdings):
    def candidates(
        self,
        *queries: str | Document,
        related: bool = False,
        joins: bool = False,
        progress: Progress = silent,
        **options: Unpack[Options],
    ) -> "ExportContents":
        """What `export` would write: the hits of chapters, groups or fragments, each with its alignment.

        `related` adds a chapter's chains, and the pairs that hold a group together. `joins`: see `export`.
        """
        from searcher.exchange.contents import gather

        settings = Settings.of(**options)
        with self.reading() as corpus:
            named, pairs = _listed(corpus, queries, joins, settings, progress)
            return gather(corpus, named, settings, progress, pairs, related=related)

    def export(
        self,
        chapters: Chapters,
        output: PathName,
        *,
        joins: bool = False,
        progress: Progress = silent,
        **options: Unpack[Options],
    ) -> "Exported":
        """Write queues as a page (.html), a workbook (.xlsx) or a table (.csv).

        A group stands for a chapter. A fragment gets its duplicates. With `joins`, the queues are
        the join suggestions; for an empty list, those of the whole corpus.
        """
        from classifier.images import open_photo
        from searcher.exchange.export import export

        settings = Settings.of(**options)
        in_colour = partial(open_photo, mode="RGB")
        with self.reading() as corpus:
            named, pairs = _listed(corpus, as_chapters(chapters), joins, settings, progress)
            done, held = export(corpus, named, Path(output), settings, in_colour, progress, pairs)
        export_log.record(self.backend, held)
        return done

    def review(
        self, chapter: str, fragment: str, decision: str, *, reviewer: str | None = None, note: str = ""
    ) -> Decision:
        """Record "accept", "parallel", "reject" or "unsure". The reviewer defaults to the login name.

        `chapter` can be a group, or another fragment: two fragments can also "join".
        "withdraw" takes back all that the reviewer has decided on the pair.
        """
        with self.reading() as corpus:
            made = deciding.decided(corpus, chapter, fragment, decision, reviewer_or_login(reviewer), note)
        decisions.record(self.backend, [made])
        return made

    def undo(self, chapter: str, fragment: str, *, reviewer: str | None = None) -> Decision:
        """Take back the reviewer's last decision on the pair, and return it."""
        with self.reading() as corpus:
            last, undoing = deciding.undone(corpus, chapter, fragment, reviewer_or_login(reviewer))
        decisions.record(self.backend, [undoing])
        return last

    def import_decisions(
        self, paths: Paths, *, reviewer: str | None = None, chapter: str | None = None
    ) -> Imported:
        """Record what pages saved or spreadsheets hold. `reviewer` and `chapter` fill in empty cells."""
        with self.reading() as corpus:
            done, events = import_decisions.imported(corpus, as_paths(paths), reviewer, chapter)
        decisions.record(self.backend, events)
        return done

    def standing(self, chapter: str, fragment: str) -> list[Decision]:
        """Each reviewer's last decision on a pair of ids."""
        with self.reading() as corpus:
            return deciding.standing(corpus, chapter, fragment)

    def finds(self, chapter: str | None = None, *, everything: bool = False) -> list[Find]:
        """The accepted pieces, parallels and joins, a row for each reviewer; or every standing decision."""
        with self.reading() as corpus:
            return finds(corpus, chapter, everything)
