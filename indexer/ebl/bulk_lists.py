"""eBL's bulk lists: the signs of all its fragments and chapters."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from indexer.core.errors import InputError
from indexer.ebl.client import LATER, Absent, Client, ServerError
from indexer.ebl.ids import checked_as_named
from indexer.formats.batch import Batch, Origin
from indexer.formats.checks import AnyDocument, has_text
from indexer.formats.ebl_abbreviations import PROVENANCES
from indexer.formats.ebl_records import ChapterRecord, Provenance, Work
from indexer.formats.json_records import reason
from indexer.store.database import Database
from indexer.text.documents import Chapter, Fragment

Entry = TypeVar("Entry")


class _Signs(msgspec.Struct, rename={"id": "_id"}):
    id: str
    signs: str | None


class _MachineSigns(msgspec.Struct, rename={"id": "_id", "signs": "ocredSigns"}):
    id: str
    signs: str | None


@dataclass
class BulkList(Generic[AnyDocument]):
    documents: dict[str, AnyDocument]
    is_whole: bool
    """False if a record could not be read: then no absence proves that something was withdrawn."""

    def lacks(self, ids: Iterable[str]) -> set[str]:
        """Those of these that the list shows to be withdrawn."""
        return set(ids) - self.documents.keys() if self.is_whole else set()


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


def fragments(client: Client, batch: Batch) -> BulkList[Fragment]:
    def fragment(entry: _Signs) -> Fragment:
        return Fragment(id=entry.id, signs=entry.signs or "")

    return _listing(client, ("fragments", "all-signs"), _Signs, fragment, batch)


def machine_readings(client: Client, record: Database, batch: Batch) -> BulkList[Fragment]:
    def fragment(entry: _MachineSigns) -> Fragment:
        return Fragment(id=entry.id, signs=entry.signs or "", machine_read=True)

    is_first = not record.ids("fragment", source="ebl", machine_read=True)
    return _listing(
        client, ("fragments", "all-ocred-signs"), _MachineSigns, fragment, batch, may_be_empty=is_first
    )


def chapters(client: Client, places: Mapping[str, str], batch: Batch) -> BulkList[Chapter]:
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
    document: Callable[[Entry], AnyDocument],
    batch: Batch,
    *,
    may_be_empty: bool = False,
) -> BulkList[AnyDocument]:
    records = client.json(list[msgspec.Raw], *path)
    decode = msgspec.json.Decoder(shape).decode
    documents: dict[str, AnyDocument] = {}
    faults = []
    for number, raw in enumerate(records, 1):
        try:
            found = checked_as_named(document(decode(raw)))
        except InputError as error:
            faults.append(f"record {number}: {error.message}")
        except (msgspec.DecodeError, UnicodeError) as error:
            faults.append(f"record {number}: {reason(error)}")
        else:
            if has_text(found):
                documents[found.id] = found
    if not documents and (records or not may_be_empty):
        raise _empty(client.url(*path))
    for fault in faults:
        batch.report("error", Origin(client.url(*path)), fault, "It is left out. A newer gabari may read it.")
    return BulkList(dict(sorted(documents.items())), not faults)


def _empty(url: str) -> ServerError:
    return ServerError(f"the answer from {url} lists nothing that can be used", LATER)
