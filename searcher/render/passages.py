"""The passages that two fragments share, by their own line numbers."""

from typing import NamedTuple

from indexer.text.documents import Fragment
from searcher.alignment.line_ranges import in_text
from searcher.results import Hit


class NamedPassage(NamedTuple):
    match_lines: str
    query_lines: str
    bits: float

    def __str__(self) -> str:
        return f"{self.match_lines} ≈ {self.query_lines} ({self.bits:.1f} bits)"


def passages_in_words(hit: Hit, match: Fragment, query: Fragment) -> list[NamedPassage]:
    """In the order of the match's lines. Their bits are before what rivals and chance take from the score."""
    return [
        NamedPassage(
            in_text(range(passage.start, passage.stop), match),
            in_text(range(passage.manuscript_start, passage.manuscript_stop), query),
            passage.bits,
        )
        for passage in hit.passages
    ]
