"""How eBL's bulk lists change the workspace, and what they leave for the later stages to fetch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from indexer.core.hints import Hint, joined
from indexer.ebl.bulk_lists import BulkList
from indexer.ebl.client import ServerError
from indexer.ebl.resume_state import Ledger
from indexer.store.database import Database
from indexer.text.documents import Chapter, Document, Fragment, Kind, Manuscript, Text

FEW, SHARE = 5, 0.1
"""Withdrawing more than this many, and more than this share, is implausible."""


@dataclass
class ChangeCounts:
    new: int = 0
    changed: int = 0
    withdrawn: int = 0

    def __str__(self) -> str:
        counts = [f"{count:,} {what}" for what, count in vars(self).items() if count]
        return ", ".join(counts) or "no change"


def check_plausible(
    open: set[str],
    fragments: BulkList[Fragment],
    readings: BulkList[Fragment] | None,
    chapters: BulkList[Chapter],
    record: Database,
) -> None:
    """Refuse lists that would withdraw much of the workspace: a server in trouble may give short ones."""
    held = record.ids("fragment", source="ebl", machine_read=False)
    read = record.ids("fragment", source="ebl", machine_read=True)
    edited = record.ids("chapter", source="ebl")
    listed = fragments.documents.keys()
    for path, what, ids, lacking, share in (
        ("fragments/all", "fetched fragments", held, set(held) - open, SHARE),
        ("fragments/all", "machine readings", read, set(read) - open, SHARE),
        ("fragments/all", "transliterated fragments", listed, listed - open, 0.5),
        ("fragments/all-signs", "fetched fragments", held, fragments.lacks(held), SHARE),
        (
            "fragments/all-ocred-signs",
            "machine readings",
            read,
            readings.lacks(read) if readings else (),
            SHARE,
        ),
        ("corpus/all-signs", "fetched chapters", edited, chapters.lacks(edited), SHARE),
    ):
        if len(lacking) > max(FEW, share * len(ids)):
            raise ServerError(
                f"eBL's list /{path} lacks {len(lacking):,} of the {len(ids):,} {what}, which is implausible",
                joined(
                    "Nothing was changed. Try again later.",
                    Hint(
                        "",
                        terminal="If they are really gone, add --trust-lists.",
                        python="If they are really gone, give trust_lists=True.",
                    ),
                ),
            )


def store_fragments(
    listing: BulkList[Fragment], open: set[str], record: Database, ledger: Ledger
) -> ChangeCounts:
    held = {old.id: old for old in record.fragments(source="ebl", machine_read=False)}
    fresh = [
        replace(old, **{key: getattr(new, key) for key in Text.__struct_fields__}) if old else new
        for id, new in listing.documents.items()
        if id in open and ((old := held.get(id)) is None or old.signs != new.signs)
    ]
    gone = (held.keys() - open) | listing.lacks(held)
    ledger.fragments = sorted({*ledger.fragments, *(new.id for new in fresh)} - gone)
    return _store("fragment", fresh, gone, held, record)


def store_machine_readings(listing: BulkList[Fragment] | None, open: set[str], record: Database) -> None:
    """Without a new list, only the readings of fragments that are no longer open go."""
    listed = listing.documents if listing else {}
    held = record.ids("fragment", source="ebl", machine_read=True)
    gone = (set(held) - open) | (listing.lacks(held) if listing else set())
    record.delete("fragment", gone, source="ebl", machine_read=True)
    record.put((new for id, new in listed.items() if id in open), source="ebl")


def store_chapters(listing: BulkList[Chapter], record: Database, ledger: Ledger) -> ChangeCounts:
    held = {old.id: old for old in record.chapters(source="ebl")}
    fresh = []
    for new in listing.documents.values():
        old = held.get(new.id)
        if old and list(map(_gist, old.manuscripts)) == list(map(_gist, new.manuscripts)):
            record.put([replace(old, name=new.name)], source="ebl")
        else:
            fresh.append(_carried_over(old, new) if old else new)
    gone = listing.lacks(held)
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
    kind: Kind, fresh: Sequence[Document], gone: set[str], held: Mapping[str, Document], record: Database
) -> ChangeCounts:
    record.put(fresh, source="ebl")
    record.delete(kind, gone, source="ebl", machine_read=False)
    changed = sum(document.id in held for document in fresh)
    return ChangeCounts(len(fresh) - changed, changed, len(gone))
