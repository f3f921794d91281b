"""Looking after the workspace's own texts: editing, renaming, removing and restoring, and undoing additions.

Each change names the version of the text that it was made on, and is refused if the text has changed since.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gabari import adding, previewing
from gabari.adding import Added, check_free
from gabari.storage import Storage
from indexer import formats
from indexer.backends.base import Backend
from indexer.core.errors import InputError, OutOfDate, Problem, UnknownName
from indexer.core.outputs import is_database
from indexer.core.progress import Progress, silent
from indexer.formats.checks import checked
from indexer.store import history
from indexer.store.database import Database
from indexer.store.history import KINDS, Version
from indexer.text import names
from indexer.text.documents import Chapter, Document, Fragment, Kind, kind_of
from indexer.text.sign_table import SignTable
from searcher.edition import fragment_atf
from searcher.edition.atf import as_atf
from searcher.edition.collating import score_edition
from searcher.review import decisions, editing, tablets
from searcher.review.decisions import GROUP_PREFIX, TICK, Decision, now
from searcher.review.editing import Edit


def version_of(document: Document | None) -> str:
    """A token that changes with anything in the document."""
    return hashlib.sha256(msgspec.json.encode(document)).hexdigest()[:16]


class Texts:
    """`Workspace.texts` is one. Texts are named here by their kind and their exact id."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def own(self) -> list[tuple[Kind, str]]:
        """The texts that the user has added or changed, the chapters first."""
        if not self._storage.exists():
            return []
        record = self._storage.record
        return [
            (kind, id) for kind in sorted(KINDS) for id in names.in_order(record.ids(kind, source="user"))
        ]

    def stored(self, kind: Kind, id: str) -> Document | None:
        if not self._storage.exists():
            return None
        record = self._storage.record
        return next(record.chapters([id]), None) if kind == "chapter" else next(record.fragments([id]), None)

    def versions(self, kind: Kind | None = None, id: str | None = None) -> list[Version]:
        """The earlier versions of one text or of all, the oldest first."""
        if not self._storage.exists() or (kind and id not in self._storage.record.earlier_ids(kind)):
            return []
        return history.versions(self._storage.record, id, kind)

    def is_from_ebl(self, document: Document) -> bool:
        """Whether it was fetched from eBL, or has the marks of eBL's downloads."""
        if self._storage.exists():
            record, ids = self._storage.record, [document.id]
            find = record.chapters if isinstance(document, Chapter) else record.fragments
            if any(find(ids, source="ebl")):
                return True
        if isinstance(document, Fragment) and (document.description or document.length):
            return True  # no other source has these catalogue entries
        texts = document.manuscripts if isinstance(document, Chapter) else [document]
        # Bare strings of signs come from eBL's lists.
        return not any(text.readings or text.labels or text.lattice for text in texts)

    def witnesses(self, number: str) -> list[tablets.KnownManuscript]:
        """The manuscripts that have this museum number."""
        with self._storage.reading() as corpus:
            return tablets.witnesses(corpus, number)

    def cited(self, numbers: Sequence[str]) -> dict[str, str]:
        """For each museum number, the id of its fragment; empty if there is none."""
        with self._storage.reading() as corpus:
            return tablets.stored_fragments(corpus, numbers)

    def joined_to(self, id: str) -> list[str]:
        with self._storage.reading() as corpus:
            return tablets.joined_to(corpus, id)

    def _signs(self) -> SignTable | None:
        if not self._storage.exists():
            return None
        with self._storage.reading_own() as corpus:
            return corpus.signs()

    def preview(self, paths: Sequence[Path], *, texts_as: Kind | None = None) -> previewing.Preview:
        """What these files are, and what adding them would change."""
        if any(map(is_database, paths)):  # a backup must be restorable even if the record is damaged
            return previewing.preview(None, None, paths, texts_as)
        record = self._storage.record if self._storage.exists() else None
        return previewing.preview(record, self._signs(), paths, texts_as)

    def undo(self, added: Added, *, progress: Progress = silent) -> None:
        """Remove the documents that were new, and restore those that were changed; all or none."""
        with self._storage.writing(progress) as record:
            _undo_addition(record, added)

    # Editing

    def source(self, document: Document) -> str:
        """A fragment as ATF, or a chapter as an ATF score."""
        if self._signs() is None:
            raise InputError("the workspace has no sign table", "Fetch it from eBL, or add its file.")
        if isinstance(document, Fragment):
            return fragment_atf.as_atf(document, self._signs())
        with self._storage.reading_own() as corpus:
            return as_atf(score_edition(corpus, document, (), None))

    def check(self, kind: Kind, id: str, text: str) -> list[Problem]:
        """What the reader would say of this source."""
        return self._read(self._existing(kind, id), text).problems

    def edit(self, kind: Kind, id: str, text: str, *, seen: str) -> tuple[Document, list[Problem]]:
        """Give the text this source. Returns what it has become, and the reader's warnings."""
        with self._changing(kind, id, seen):
            added = adding.store(self._storage, self._read(self._existing(kind, id), text))
            return self._existing(kind, id), added.problems

    def _read(self, document: Document, text: str) -> Added:
        if isinstance(document, Fragment):
            edited, problems = fragment_atf.edited(document, text, self._signs())
            added = Added(problems=problems)
            added.documents.append(checked(edited))
            return added
        batch = formats.parse(text, "the score", "chapter", signs=self._signs())
        for problem in batch.problems:
            if problem.severity == "error":
                raise InputError(problem.message, problem.hint)
        if [one.id for one in batch.documents] != [document.id]:
            raise InputError("this is no longer one score of this chapter", f"Begin it with &{document.id}")
        return Added(batch.documents, batch.problems)

    # Renaming, removing and restoring

    def rename(self, kind: Kind, id: str, name: str, *, seen: str) -> Document:
        """Give a fragment another id, with its decisions and its photos; or give a chapter another title."""
        with self._changing(kind, id, seen) as record:
            document = self._existing(kind, id)
            with self._storage.reading_own() as corpus:
                check_free(corpus, name, (kind, id))
            if isinstance(document, Chapter):
                return _retitle(record, document, name)
            renamed = _rename(record, document, name)
            if renamed.id != id:
                backend = self._storage.backend
                decisions.record(backend, list(_moved_decisions(backend, id, renamed.id)))
                editing.add(backend, list(_moved_edits(backend, id, renamed.id)))
            return renamed

    def remove(self, kind: Kind, id: str, *, seen: str) -> None:
        with self._changing(kind, id, seen) as record:
            record.delete(kind, [self._existing(kind, id).id])

    def restore(self, kind: Kind, id: str, version: int | None, *, seen: str) -> Version:
        with self._changing(kind, id, seen) as record:
            return history.restore(record, id, version, kind)

    def _existing(self, kind: Kind, id: str) -> Document:
        if (document := self.stored(kind, id)) is None:
            raise UnknownName(f'there is no {kind} "{id}"', "It may have been removed or renamed.")
        return document

    @contextmanager
    def _changing(self, kind: Kind, id: str, seen: str) -> Iterator[Database]:
        with self._storage.writing() as record:
            if version_of(self.stored(kind, id)) != seen:
                raise OutOfDate(
                    f"{id} has changed since you saw it, so nothing was done",
                    "Copy what you have typed, and load the page again to see the text as it is now.",
                )
            yield record


def _retitle(record: Database, chapter: Chapter, title: str) -> Chapter:
    """Give a chapter another title. Its id stays, and so do the decisions on it."""
    title = " ".join(title.split())
    retitled = replace(chapter, name=title)
    record.put([retitled])
    return retitled


def _rename(record: Database, fragment: Fragment, name: str) -> Fragment:
    """Give a fragment of the user's, and its photographed tablet, another id."""
    renamed = checked(replace(fragment, id=name))
    if renamed.id == fragment.id:
        return fragment
    if any(record.fragments([fragment.id], source="ebl")):
        raise InputError(f"{fragment.id} is eBL's number", "A fetch would bring it back under that number.")
    for machine_read in (True, False):
        for layer in list(record.fragments([fragment.id], machine_read=machine_read)):
            record.put([replace(layer, id=renamed.id)])
            for tablet in record.tablets():
                if tablet.reading.id == layer.id and set(tablet.reading.photos) == set(layer.photos):
                    reading = replace(tablet.reading, id=renamed.id)
                    record.put_tablet(replace(tablet, reading=reading, revision=tablet.revision + 1))
    record.delete("fragment", [fragment.id], fate=f"renamed to {renamed.id}")
    return renamed


def _moved_decisions(backend: Backend, old: str, new: str) -> Iterator[Decision]:
    """The events that carry the standing decisions on a fragment, and on its group, over to its new id."""
    groups = {GROUP_PREFIX + old: GROUP_PREFIX + new}
    cases = [
        case
        for chapter, on_chapter in decisions.cases(backend).items()
        for fragment, case in on_chapter.items()
        if fragment == old or chapter in groups
    ]
    cases += decisions.pair_cases(backend).get(old, {}).values()
    for case in cases:
        for decision in case.standing():
            if decision.pair:
                other = decision.chapter if decision.fragment == old else decision.fragment
                first, second = names.in_order([other, new])
            else:
                first = groups.get(decision.chapter, decision.chapter)
                second = new if decision.fragment == old else decision.fragment
            # The new id may have had decisions before, which must not come after these.
            earlier = decisions.case(backend, first, second, pair=decision.pair).events
            time = now(earlier) if earlier else decision.time
            yield replace(decision, chapter=first, fragment=second, time=time)
            yield replace(decision, action="withdraw", time=now(case.events), note="", sketches=())


def _moved_edits(backend: Backend, old: str, new: str) -> Iterator[Edit]:
    """The same for the edits that name the fragment or its group. They keep their order."""
    groups = {GROUP_PREFIX + old: GROUP_PREFIX + new}
    renamed = {old: new} | groups
    known = {edit.id for edit in editing.log(backend)}
    for edit in editing.standing(backend):
        stored = backend.documents.chapters([edit.text])
        if any(one.siglum == old for chapter in stored for one in chapter.manuscripts):
            continue  # that manuscript keeps its siglum
        moved = replace(
            edit,
            text=groups.get(edit.text, edit.text),
            name=renamed.get(edit.name, edit.name),
            other=renamed.get(edit.other, edit.other),
        )
        if moved != edit:
            # A fragment that gets an earlier id back would meet its edits of that time, which are undone.
            while moved.id in known:
                moved = replace(moved, time=moved.time + TICK)
            yield moved
            yield Edit(edit.text, "undo", edit.reviewer, datetime.now(UTC), edit.id)


def _undo_addition(record: Database, added: Added) -> None:
    new, changed = set(added.stored.new), set(added.stored.changed)
    for kind, version in added.versions.items():
        since = record.changed_since(kind, version)
        for own_kind, id in sorted(new | changed):
            if own_kind == kind and (since is None or id in since):
                raise OutOfDate(
                    f"{id} has changed since it was added, so nothing was undone",
                    "Remove or restore the texts one by one.",
                )
    for document in added.documents:
        kind = kind_of(document)
        if (kind, document.id) in changed:
            history.restore(record, document.id, None, kind)
        elif (kind, document.id) in new:
            machine_read = isinstance(document, Fragment) and document.machine_read
            record.delete(kind, [document.id], source="user", machine_read=machine_read)
    if added.earlier_signs is not None:
        record.set("signs", added.earlier_signs)
