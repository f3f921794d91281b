"""The first stage of a fetch: eBL's bulk lists, and how they change the workspace."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from indexer.documents import Chapter, Document, Fragment, Kind, Manuscript
from indexer.ebl.abbreviations import PROVENANCES
from indexer.ebl.client import LATER, Absent, Client, ServerError
from indexer.ebl.ledger import Ledger
from indexer.ebl.records import ChapterRecord, Provenance, Work
from indexer.errors import InputError
from indexer.formats.batch import Batch, Origin
from indexer.formats.checks import checked, has_text
from indexer.formats.json_records import reason
from indexer.record import Record

Entry = TypeVar("Entry")


class _Signs(msgspec.Struct, rename={"id": "_id"}):
    id: str
    signs: str | None


class _MachineSigns(msgspec.Struct, rename={"id": "_id", "signs": "ocredSigns"}):
    id: str
    signs: str | None


@dataclass
class Listing:
    documents: dict[str, Document]
    is_whole: bool
    """False if a record could not be read: then no absence proves that something was withdrawn."""


@dataclass
class Changes:
    new: int = 0
    changed: int = 0
    withdrawn: int = 0

    def __str__(self) -> str:
        counts = [f"{count:,} {what}" for what, count in vars(self).items() if count]
        return ", ".join(counts) or "no change"


def open_ids(client: Client) -> set[str]:
    """The bulk lists also name fragments that the editors have restricted; this list does not."""
    ids = set(client.json(list[str], "fragments", "all"))
    if not ids:
        raise _empty(client.url("fragments", "all"))
    return ids


def provenances(client: Client) -> dict[str, str]:
    try:
        listed = client.json(list[Provenance], "provenances")
    except Absent:  # the sigla get longer, and nothing worse
        listed = []
    return PROVENANCES | {place.long_name: place.abbreviation for place in listed}


def fragments(client: Client, batch: Batch) -> Listing:
    def fragment(entry: _Signs) -> Fragment:
        return Fragment(id=entry.id, signs=entry.signs or "")

    return _listing(client, ("fragments", "all-signs"), _Signs, fragment, batch)


def machine_readings(client: Client, record: Record, batch: Batch) -> Listing:
    def fragment(entry: _MachineSigns) -> Fragment:
        return Fragment(id=entry.id, signs=entry.signs or "", machine_read=True)

    is_first = not record.ids("fragment", source="ebl", machine_read=True)
    return _listing(
        client, ("fragments", "all-ocred-signs"), _MachineSigns, fragment, batch, may_be_empty=is_first
    )


def chapters(client: Client, places: Mapping[str, str], batch: Batch) -> Listing:
    titles = {str(work): work.name for work in client.json(list[Work], "texts")}
    if not titles:
        raise _empty(client.url("texts"))

    def chapter(record: ChapterRecord) -> Chapter:
        return record.chapter(titles.get(str(record.text_id), ""), places)

    return _listing(client, ("corpus", "all-signs"), ChapterRecord, chapter, batch)


def _listing(
    client: Client,
    path: tuple[str, str],
    shape: type[Entry],
    document: Callable[[Entry], Document],
    batch: Batch,
    *,
    may_be_empty: bool = False,
) -> Listing:
    records = client.json(list[msgspec.Raw], *path)
    decode = msgspec.json.Decoder(shape).decode
    documents: dict[str, Document] = {}
    faults = []
    for number, raw in enumerate(records, 1):
        try:
            found = checked(document(decode(raw)))
        except (msgspec.DecodeError, UnicodeError, InputError) as error:
            faults.append(
                f"record {number}: {error.message if isinstance(error, InputError) else reason(error)}"
            )
        else:
            if has_text(found):
                documents[found.id] = found
    if not documents and (records or not may_be_empty):
        raise _empty(client.url(*path))
    for fault in faults:
        batch.report("error", Origin(client.url(*path)), fault, "It is left out. A newer gabari may read it.")
    return Listing(dict(sorted(documents.items())), not faults)


def _empty(url: str) -> ServerError:
    return ServerError(f"the answer from {url} lists nothing that can be used", LATER)


def store_fragments(listing: Listing, open: set[str], record: Record, ledger: Ledger) -> Changes:
    held = {old.id: old for old in record.fragments(source="ebl", machine_read=False)}
    fresh = [
        replace(new, period=old.period, genre=old.genre) if old else new
        for id, new in listing.documents.items()
        if id in open
        and isinstance(new, Fragment)
        and ((old := held.get(id)) is None or old.signs != new.signs)
    ]
    gone = {id for id in held if id not in open or (listing.is_whole and id not in listing.documents)}
    ledger.fragments = sorted({*ledger.fragments, *(new.id for new in fresh)} - gone)
    return _store("fragment", fresh, gone, held, record)


def store_machine_readings(listing: Listing | None, open: set[str], record: Record) -> None:
    """Without a new list, only the readings of fragments that are no longer open go."""
    listed = listing.documents if listing else {}
    is_whole = listing is not None and listing.is_whole
    held = record.ids("fragment", source="ebl", machine_read=True)
    gone = [id for id in held if id not in open or (is_whole and id not in listed)]
    record.delete("fragment", gone, source="ebl", machine_read=True)
    record.put((new for id, new in listed.items() if id in open), source="ebl")


def store_chapters(listing: Listing, record: Record, ledger: Ledger) -> Changes:
    held = {old.id: old for old in record.chapters(source="ebl")}
    fresh = []
    for new in listing.documents.values():
        assert isinstance(new, Chapter)
        old = held.get(new.id)
        if old and list(map(_gist, old.manuscripts)) == list(map(_gist, new.manuscripts)):
            record.put([replace(old, name=new.name)], source="ebl")
        else:
            fresh.append(_carried_over(old, new) if old else new)
    gone = held.keys() - listing.documents.keys() if listing.is_whole else set()
    ledger.chapters = sorted({*ledger.chapters, *(new.id for new in fresh)} - gone)
    return _store("chapter", fresh, gone, held, record)


def _gist(manuscript: Manuscript) -> tuple[str, str, str]:
    """What both the bulk list and the edition say of a manuscript."""
    return manuscript.siglum, manuscript.museum_number, manuscript.signs


def _carried_over(old: Chapter, new: Chapter) -> Chapter:
    """Until its new edition comes, a chapter keeps what was known of the manuscripts that are unchanged."""
    same = {_gist(manuscript): manuscript for manuscript in old.manuscripts}
    joins = {manuscript.museum_number: manuscript.joins for manuscript in old.manuscripts}
    manuscripts = (
        same.get(_gist(one)) or replace(one, joins=joins.get(one.museum_number, ()))
        for one in new.manuscripts
    )
    return replace(old, name=new.name, manuscripts=tuple(manuscripts))


def _store(
    kind: Kind, fresh: Iterable[Document], gone: set[str], held: Mapping[str, Document], record: Record
) -> Changes:
    fresh = list(fresh)
    record.put(fresh, source="ebl")
    record.delete(kind, gone, source="ebl", machine_read=False)
    changed = sum(document.id in held for document in fresh)
    return Changes(len(fresh) - changed, changed, len(gone))
