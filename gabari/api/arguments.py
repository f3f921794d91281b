"""The forms that the API's arguments can take."""

from collections.abc import Sequence

from indexer.index.catalogue import Filter
from indexer.text.documents import Chapter

Chapters = str | Chapter | Sequence[str | Chapter]

EVERYTHING = Filter()


def as_chapters(chapters: Chapters) -> Sequence[str | Chapter]:
    return [chapters] if isinstance(chapters, str | Chapter) else chapters
