"""Phrases and score editions."""

from gabari.api.arguments import EVERYTHING
from gabari.api.holdings import Holdings
from indexer.index.catalogue import Filter
from searcher.edition.concordance import Concordance, Wanted, concordance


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
