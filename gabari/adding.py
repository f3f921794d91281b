"""Checks on documents that are being added, and what adding them changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from indexer.core.errors import InputError, Problem
from indexer.core.shell import quoted
from indexer.formats import Batch, json_line, parse
from indexer.formats.batch import Remark
from indexer.formats.checks import has_text
from indexer.store.database import Database, Stored
from indexer.text.documents import Chapter, Document


@dataclass
class Added(Batch):
    stored: Stored = field(default_factory=lambda: Stored([], [], []))
    """Which of the documents were new, which changed one that was there, and which changed nothing."""


def checked_batch(documents: Sequence[Document]) -> Batch:
    """Documents from memory, tidied as a file's are. Raises if any of them would be lost."""
    if empty := next((document for document in documents if not has_text(document)), None):
        raise InputError(f"{empty.id} has no text", "Give it signs, or leave it out. Nothing was stored.")
    batch = parse("".join(map(json_line, documents)), "documents", None, signs=None)
    if error := next((problem for problem in batch.problems if problem.severity == "error"), None):
        raise InputError(str(error))
    return batch


def doubled(record: Database, documents: Sequence[Document]) -> Iterator[Problem]:
    """A warning for each of these scores that is stored as a chapter and as fragments too."""
    ids = {document.id for document in documents if isinstance(document, Chapter)}
    # A score's witness, as a fragment, is named by the chapter and its siglum.
    ids |= {one.id[:n] for one in documents for n, letter in enumerate(one.id) if letter == " "}
    for chapter in record.chapters(sorted(ids)):
        witnesses = (f"{chapter.id} {manuscript.siglum}" for manuscript in chapter.manuscripts)
        if twice := [fragment.id for fragment in record.fragments(witnesses)]:
            message = "this score is a chapter, and its witnesses are stored as fragments too"
            hint = f"They will head its queue as if they were finds. Run: gabari remove {quoted(*twice)}"
            yield Remark("warning", chapter.id, None, message, hint)
