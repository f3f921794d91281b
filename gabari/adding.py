"""Storing what was read, and telling what that changed."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from indexer.core.errors import Problem
from indexer.formats import Batch
from indexer.store.database import Database, Stored
from indexer.text.documents import Chapter, Document


@dataclass
class Added(Batch):
    stored: Stored = field(default_factory=lambda: Stored([], [], []))
    """Which of the documents were new, which changed one that was there, and which changed nothing."""


def doubled(record: Database, documents: Sequence[Document]) -> Iterator[Problem]:
    """A warning for each of these scores that is stored as a chapter and as fragments too."""
    ids = {document.id for document in documents if isinstance(document, Chapter)}
    # A score's witness, as a fragment, is named by the chapter and its siglum.
    ids |= {one.id[:n] for one in documents for n, letter in enumerate(one.id) if letter == " "}
    for chapter in record.chapters(sorted(ids)):
        witnesses = (f"{chapter.id} {manuscript.siglum}" for manuscript in chapter.manuscripts)
        if twice := [fragment.id for fragment in record.fragments(witnesses)]:
            message = "this score is a chapter, and its witnesses are stored as fragments too"
            hint = f"They will head its queue as if they were finds. To mend it: gabari remove {shlex.join(twice)}"
            yield Problem("warning", chapter.id, None, message, hint)
