"""Join suggestions."""

from typing import TYPE_CHECKING, Unpack

from gabari.api.holdings import Holdings
from indexer.core.progress import Progress, silent
from indexer.text.documents import Document, Fragment
from searcher.results import Queue, Suggestion
from searcher.search.settings import Options, Settings

if TYPE_CHECKING:
    from searcher.joins.side_by_side import SideBySide


class Joins(Holdings):
    def joins(
        self, query: str | Document | None = None, *, progress: Progress = silent, **options: Unpack[Options]
    ) -> Queue[Suggestion]:
        """Other pieces that may belong to a fragment's tablet: by default, the strong and possible ones.

        For a chapter or a group: the best pairs among its manuscripts and hits. For None: the corpus's best.
        """
        from searcher.joins.suggestions import suggestions

        with self.reading() as corpus:
            document = corpus.document(query) if isinstance(query, str) else query
            return suggestions(corpus, document, Settings.of(**options), progress)

    def side_by_side(self, fragment: str | Fragment, other: str | Fragment) -> "SideBySide":
        """How the lines of two fragments would meet at a break, or why they cannot join."""
        from searcher.joins.side_by_side import side_by_side

        with self.reading() as corpus:
            return side_by_side(
                corpus, *(corpus.fragment(f) if isinstance(f, str) else f for f in (fragment, other))
            )
