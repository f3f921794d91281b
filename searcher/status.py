"""What a corpus holds."""

from dataclasses import dataclass

from searcher.corpus import Corpus


@dataclass(frozen=True)
class Status:
    chapters: int
    manuscripts: int
    fragments: int
    machine_read: int
    """Of the fragments."""
    legible_signs: int
    """On the fragments."""
    sign_table: bool
    fetched: str
    """The day of the last fetch, if there was one."""
    missing: list[str]
    """What that fetch has still to get."""


def status(corpus: Corpus) -> Status:
    catalogue = corpus.backend.index.catalogue()
    return Status(
        len(corpus.backend.documents.chapter_ids()),
        int(corpus.inputs.collated().witnesses.chapter_text[-1]),
        len(catalogue.legible),
        int(catalogue.machine_read.sum()),
        int(catalogue.legible.sum()),
        corpus.backend.documents.get("signs") is not None,
        *corpus.fetch_status(),
    )
