"""Removing documents, and listing and restoring what users have replaced or removed."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from indexer.core.errors import InputError, UnknownName
from indexer.core.hints import Hint
from indexer.core.shell import quoted
from indexer.store.database import Database, Earlier
from indexer.text import names
from indexer.text.documents import Chapter, Document, Kind

KINDS: tuple[Kind, ...] = ("fragment", "chapter")
_SAY_KIND = Hint("Say which.", terminal="Say which with --kind.", python="Say which with `kind=`.")
_SEE_HISTORY = Hint(
    "The page of your texts lists the earlier versions.",
    terminal="`gabari history` lists the earlier versions.",
    python="`history()` lists the earlier versions.",
)


@dataclass(frozen=True)
class Version:
    """A document as it was until a user replaced or removed it."""

    id: str
    kind: Kind
    version: int
    """From 1 for each document."""
    fate: str
    """Either "replaced" or "removed"."""
    time: str
    source: str
    """Either "user" or "ebl"."""
    document: Document

    @classmethod
    def of(cls, kind: Kind, old: Earlier) -> "Version":
        return cls(old.document.id, kind, old.number, old.fate, old.until, old.source, old.document)


def remove(record: Database, named: Iterable[str], kind: Kind | None) -> list[str]:
    """Delete the documents, and return their ids."""
    kinds = [kind] if kind else KINDS
    chosen = dict.fromkeys(_to_remove(record, name, kinds) for name in named)
    for own in kinds:
        record.delete(own, [id for kind, id in chosen if kind == own])
    return [id for _, id in chosen]


def _to_remove(record: Database, name: str, kinds: Sequence[Kind]) -> tuple[Kind, str]:
    id = name
    if not _holding(record, name, kinds):
        # What was removed keeps its name, or a second `remove K.12` would take `K.012`.
        ids = names.in_order({id for kind in kinds for id in (*record.ids(kind), *record.earlier_ids(kind))})
        id = ids[names.resolve(name, ids, " or ".join(kinds))]
    if not (holding := _holding(record, id, kinds)):
        raise UnknownName(f"{id} has been removed already", _how_to_restore(id))
    if id != name:
        logging.getLogger("gabari").warning('"%s" is taken for %s, which can be restored.', name, id)
    return _only(holding, id), id


def _how_to_restore(id: str) -> Hint:
    return Hint(
        "The page of your texts can bring it back.",
        terminal=f"`gabari restore {quoted(id)}` brings it back.",
        python=f"`restore({id!r})` brings it back.",
    )


def _holding(record: Database, id: str, kinds: Sequence[Kind]) -> list[Kind]:
    """The kinds that have a document of exactly this id."""
    return [kind for kind in kinds if any((record.chapters if kind == "chapter" else record.fragments)([id]))]


def _only(kinds: Sequence[Kind], id: str) -> Kind:
    if len(kinds) > 1:
        raise UnknownName(f'"{id}" is both a fragment and a chapter', _SAY_KIND)
    return kinds[0]


def _with_history(record: Database, name: str | None, kind: Kind | None) -> list[tuple[Kind, str]]:
    """The documents that have earlier versions: all, or the one that is named."""
    kinds = [kind] if kind else KINDS
    having = [(kind, id) for kind in kinds for id in names.in_order(record.earlier_ids(kind))]
    if name is not None and name not in (id for _, id in having):
        ids = names.in_order({*(id for _, id in having), *(id for kind in kinds for id in record.ids(kind))})
        name = ids[names.resolve(name, ids, " or ".join(kinds))]
    return [(kind, id) for kind, id in having if name in (None, id)]


def versions(record: Database, name: str | None, kind: Kind | None) -> list[Version]:
    """Each document's earlier versions, the oldest first. Of layers that went together, the best is given."""
    return [
        Version.of(kind, old)
        for kind, id in _with_history(record, name, kind)
        for _, old in sorted({old.number: old for old in reversed(record.earlier(kind, id))}.items())
    ]


def restore(record: Database, name: str, number: int | None, kind: Kind | None) -> Version:
    """Bring back a version, by default the last. What it displaces becomes a version itself."""
    if not (having := _with_history(record, name, kind)):
        raise InputError(f"{name} has no earlier version", _SEE_HISTORY)
    id = having[0][1]
    kind = _only([kind for kind, _ in having], id)
    every = record.earlier(kind, id)
    wanted = every[-1].number if number is None else number
    if not (layers := [old for old in every if old.number == wanted]):
        raise InputError(f"{id} has no version {number}", _SEE_HISTORY)
    for old in reversed(layers):
        machine_read = not isinstance(old.document, Chapter) and old.document.machine_read
        if old.source == "ebl":
            record.delete(kind, [id], source="user", machine_read=machine_read, fate="replaced")
        # Where eBL's layer has moved on, its old text comes back as the user's.
        held = _layer(record, kind, id, machine_read)
        if held != old.document:
            record.put([old.document], source="user" if held else old.source)
    return Version.of(kind, layers[0])


def _layer(record: Database, kind: Kind, id: str, machine_read: bool) -> Document | None:
    if kind == "chapter":
        return next(record.chapters([id]), None)
    return next(record.fragments([id], machine_read=machine_read), None)
