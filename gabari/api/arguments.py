"""The forms that the API's arguments can take."""

from collections.abc import Sequence
from typing import Literal

from indexer.core.errors import InputError
from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter
from searcher.evidence.score import Evidence
from searcher.overlap import Overlap
from searcher.review.reviewed_search import Settings
from searcher.search.scoring import Score

ScoreName = Literal["evidence", "overlap"]
Chapters = str | Chapter | Sequence[str | Chapter]

EVERYTHING = Filter()


def as_chapters(chapters: Chapters) -> Sequence[str | Chapter]:
    return [chapters] if isinstance(chapters, str | Chapter) else chapters


def as_settings(
    score: Score | ScoreName, top: int, only: Filter, include_hidden: bool = False, new: bool = False
) -> Settings:
    if top < 1:
        raise InputError(f"cannot list the top {top}", "Ask for 1 or more.")
    if not isinstance(score, Evidence | Overlap):
        if score not in ("evidence", "overlap"):
            raise InputError(f'there is no score "{score}"', 'Choose "evidence" or "overlap".')
        score = Evidence() if score == "evidence" else Overlap()
    return Settings(score, top, only, include_hidden, new)
