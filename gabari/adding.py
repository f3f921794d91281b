"""Adding documents to a workspace: the checks on them, and what adding them changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from gabari.storage import Storage
from indexer import formats
from indexer.core.errors import InputError, Problem, UnknownName
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.hints import Hint
from indexer.core.progress import Progress, silent
from indexer.core.shell import quoted
from indexer.formats import Batch
from indexer.formats.batch import Remark
from indexer.formats.checks import checked, has_text
from indexer.formats.updates import to_store
from indexer.store.database import Database, Stored
from indexer.store.photographed import is_by_hand
from indexer.text import names
from indexer.text.documents import Chapter, Document, Fragment, Kind
from indexer.text.sign_table import SignTable
from searcher.corpus import Corpus
from searcher.review.reviewed_search import sweep
from searcher.search.composites import place
from searcher.search.settings import Settings

BULK = 1000
"""A change of so many documents is a bulk load."""


@dataclass
class Added(Batch):
    stored: Stored = field(default_factory=lambda: Stored([], [], []))
    """Which of the documents were new, which changed one that was there, and which changed nothing."""
    versions: dict[Kind, str] = field(default_factory=dict)
    """Those of the record right after the addition, by which an undo notices later changes."""
    earlier_signs: bytes | None = None
    """The sign table that the addition replaced: empty if there was none, and None if it was not changed."""


def add_files(
    storage: Storage,
    chapters: Paths,
    fragments: Paths,
    signs: PathName | None,
    *,
    name: str | None,
    strict: bool,
    progress: Progress,
) -> Added:
    """Read the files and store what they hold, as `Workspace.add` describes."""
    new_table = formats.read_signs(Path(signs)) if signs else None
    table = new_table
    if table is None and storage.exists():
        table = SignTable.stored(storage.record)
    parts = [
        formats.read(as_paths(chapters), "chapter", signs=table, name=name, placer=place),
        formats.read(as_paths(fragments), "fragment", signs=table),
    ]
    batch = Added(parts[0].documents + parts[1].documents, parts[0].problems + parts[1].problems)
    return store(storage, batch, new_table, strict=strict, progress=progress)


def store(
    storage: Storage,
    batch: Added,
    new_table: SignTable | None = None,
    *,
    strict: bool = False,
    progress: Progress = silent,
) -> Added:
    """Store what has been read, and note in the batch what that changed."""
    if not (batch.documents or new_table) or (strict and batch.fails(strict=True)):
        return batch
    with storage.writing(progress, bulk=len(batch.documents) >= BULK) as record:
        if new_table and new_table.to_json() != record.get("signs"):
            batch.earlier_signs = record.get("signs") or b""
            record.set("signs", new_table.to_json())
        batch.stored = record.put(sparing_corrections(record, batch))
        batch.versions = {"chapter": record.version("chapter"), "fragment": record.version("fragment")}
        batch.problems += _stored_twice(record, batch.documents.data)
    return batch


def sparing_corrections(record: Database, batch: Batch) -> Iterator[Document]:
    """The documents as they are to be stored, but for machine readings that would replace corrected ones."""
    for document in to_store(batch, record.chapters):
        is_uncorrected = (
            isinstance(document, Fragment)
            and document.machine_read
            and not any(map(is_by_hand, document.boxes))
        )
        if is_uncorrected and record.is_corrected(document.id):
            message = "left out: the stored reading of its photo has been corrected by hand"
            hint = "Correct it further on the workbench, or add this one under another name."
            batch.problems.append(Problem("warning", document.id, None, message, hint))
            continue
        if is_uncorrected and any(record.fragments([document.id], machine_read=False)):
            batch.remark(
                document.id, "this is a machine's reading, so searches go on using the transliteration"
            )
        yield document


def put(storage: Storage, documents: Sequence[Document]) -> None:
    """Store documents from memory, all or none."""
    batch = checked_batch(documents)
    with storage.writing(bulk=len(batch.documents) >= BULK) as record:
        record.put(to_store(batch, record.chapters))


def keep(storage: Storage, fragment: Fragment, name: str) -> Fragment:
    """Store a fragment under a name that is free, or that an earlier reading of the same photos has."""
    id = name.strip()
    if storage.exists() or storage.opensearch:
        with storage.reading() as corpus:
            try:
                there = corpus.fragment(id)
            except UnknownName:
                check_free(corpus, id)
            else:
                if not (there.photos and there.photos == fragment.photos):
                    hint = "Edit that one, or keep this under another name."
                    raise InputError(f"there is a fragment {there.id} already", hint)
                id = there.id
    # Its lines get their numbers, which also tells it from eBL's bare strings of signs.
    kept = replace(fragment, id=id, labels=tuple(line.label for line in fragment.lines()))
    put(storage, [kept])
    return checked(kept)


def check_free(corpus: Corpus, name: str, own: tuple[Kind, str] | None = None) -> None:
    """Refuse a name that any text but one's `own` has as its id, title or alias, however it is typed."""
    if not (key := names.as_typed(name)).strip():
        raise InputError(f'"{name}" cannot be a name', "Give it at least a letter or a digit.")
    ids, documents = corpus.backend.index.fragment_ids(), corpus.backend.documents
    taken = [ids[place] for place in names.spellings(name, ids) if ("fragment", ids[place]) != own]
    for chapter in documents.chapters(documents.chapter_ids()):
        if ("chapter", chapter.id) != own:
            taken += [
                one for one in (chapter.id, chapter.name, *chapter.aliases) if names.as_typed(one) == key
            ]
    if taken:
        raise InputError(f'there is a text "{taken[0]}" already', "Choose another name.")


def checked_batch(documents: Sequence[Document]) -> Batch:
    """Documents from memory, tidied as a file's are. Raises if any of them would be lost."""
    if empty := next((document for document in documents if not has_text(document)), None):
        raise InputError(f"{empty.id} has no text", "Give it signs, or leave it out. Nothing was stored.")
    batch = formats.parse("".join(map(formats.json_line, documents)), "documents", None, signs=None)
    if error := next((problem for problem in batch.problems if problem.severity == "error"), None):
        raise InputError(str(error))
    return batch


def _stored_twice(record: Database, documents: Sequence[Document]) -> Iterator[Problem]:
    """A warning for each of these scores that is stored as a chapter and as fragments too."""
    ids = {document.id for document in documents if isinstance(document, Chapter)}
    # A score's witness, as a fragment, is named by the chapter and its siglum.
    ids |= {one.id[:n] for one in documents for n, letter in enumerate(one.id) if letter == " "}
    for chapter in record.chapters(sorted(ids)):
        witnesses = (f"{chapter.id} {manuscript.siglum}" for manuscript in chapter.manuscripts)
        if twice := [fragment.id for fragment in record.fragments(witnesses)]:
            message = "this score is a chapter, and its witnesses are stored as fragments too"
            effect = "They will head its queue as if they were finds."
            hint = Hint(
                f"{effect} Remove {', '.join(twice)}.",
                terminal=f"{effect} Run: gabari remove {quoted(*twice)}",
                python=f"{effect} Call remove({', '.join(map(repr, twice))}).",
            )
            yield Remark("warning", chapter.id, None, message, hint)


def fragments_in_queues(storage: Storage, progress: Progress) -> list[str]:
    """The fragments that the workspace's own queues show, the best first. A fetch gets their texts first."""
    storage.update_arrays(progress)
    with storage.reading_own() as corpus:
        settings = Settings()
        queues = [
            one.queue for one in sweep(corpus, corpus.ids("chapter", settings.only), settings, progress)
        ]
    hits = sorted((hit for queue in queues for hit in queue), key=lambda hit: -hit.score)
    return [hit.fragment for hit in hits]
