"""What every file that leaves gabari says about where it comes from."""

from datetime import date
from importlib.metadata import version
from typing import NamedTuple

from indexer.ebl.site import TERMS
from searcher.corpus import Corpus


class Credit(NamedTuple):
    made: str
    """When, and by which version."""
    data: str
    """Where the texts come from, and their date."""
    terms: str

    def __str__(self) -> str:
        return f"Made {self.made}, with texts {self.data}. {self.terms}"


def credit(corpus: Corpus) -> Credit:
    (fetched, _), today = corpus.fetch_status(), date.today().isoformat()
    made = f"on {today} by gabari {version('gabari')}"
    terms = " ".join(TERMS.format(date=fetched or today).split())
    if fetched:
        return Credit(made, f"fetched from eBL on {fetched}", terms)
    terms = f"The texts are their editors' work, and their terms apply. For any that come from eBL: {terms}"
    return Credit(made, f"from files, as they stood on {today}", terms)
