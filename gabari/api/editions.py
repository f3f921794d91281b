"""Phrases and score editions."""

from collections.abc import Sequence
from pathlib import Path

from gabari.api.arguments import EVERYTHING
from gabari.api.holdings import Holdings
from indexer.core.files import PathName
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter, Fragment
from searcher.edition.collating import score_edition
from searcher.edition.concordance import Concordance, Wanted, concordance
from searcher.edition.score_edition import ScoreEdition
from searcher.edition.writing import write_edition


class Editions(Holdings):
    def find(
        self,
        pattern: str,
        *,
        variants: bool = False,
        restored: bool = True,
        machine_read: bool = True,
        only: Filter = EVERYTHING,
        top: int | None = None,
    ) -> Concordance:
        """Every place where these signs stand. With `top`, so many are listed and all are counted."""
        wanted = Wanted(only=only, variants=variants, restored=restored, machine_read=machine_read, top=top)
        with self.reading() as corpus:
            return concordance(corpus, pattern, wanted)

    def collate(
        self,
        chapter: str | Chapter,
        *,
        lines: str | None = None,
        trying: str | Fragment | Sequence[str | Fragment] = (),
        output: PathName | None = None,
    ) -> ScoreEdition:
        """The score edition of a chapter or group, with its accepted pieces and those that one is `trying`.

        `lines` selects, as in "20-45". An `output` ends in .html, .docx, .tex, .atf or .txt.
        """
        with self.reading() as corpus:
            edition = score_edition(corpus, chapter, trying, lines)
        if output is not None:
            write_edition(edition, Path(output))
        return edition
