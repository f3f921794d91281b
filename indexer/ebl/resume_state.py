"""How far fetching has come. It changes in the same transaction as the documents, so it is never wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from indexer.core.wording import counted
from indexer.store.database import Database
from indexer.text.sign_table import KeyValues

KEY = "fetch ledger"
STATUS_KEY = "fetch status"


class Ledger(Struct):
    date: str = ""
    """When the lists were last downloaded or, before that, the first single document."""
    has_lists: bool = False
    terms_shown: bool = False
    fragments: list[str] = []
    """Those whose ATF is still to come."""
    chapters: list[str] = []
    """Those whose edition is still to come."""
    skip: int = 0
    """Where to go on in the pages of all fragments."""
    failed_pages: list[int] = []
    """The `skip` of each page that has not come."""
    failed: list[str] = []
    """The items whose last request failed, the latest last."""
    provenances: dict[str, str] = {}
    sign_table: str = ""
    """The checksum of the table, if it was fetched. One that the user added is left alone."""
    without_photo: list[str] = []
    """The fragments that had none when they were last asked for, the latest last."""

    def by_failure(self, items: Iterable[str]) -> tuple[list[str], list[str]]:
        """The items that have not failed, and those that have: the one that waited longest first."""
        fresh = dict.fromkeys(items)
        failed = [item for item in self.failed if item in fresh]
        for item in failed:
            del fresh[item]
        return list(fresh), failed

    def tick_off(self, id: str) -> None:
        self.fragments = [other for other in self.fragments if other != id]
        self.chapters = [other for other in self.chapters if other != id]
        self.failed = [other for other in self.failed if other != id]

    @property
    def missing(self) -> list[str]:
        parts = (
            (not self.has_lists, "all but a few of eBL's chapters and fragments"),
            (
                self.fragments,
                f"readings, breaks, period and genre of {counted(len(self.fragments), 'fragment')}",
            ),
            (self.chapters, f"line numbers, joins and readings of {counted(len(self.chapters), 'chapter')}"),
        )
        return [words for is_missing, words in parts if is_missing]


def load(record: Database) -> Ledger:
    return msgspec.json.decode(record.get(KEY) or b"{}", type=Ledger)


def waiting_chapters(state: KeyValues) -> set[str]:
    """The chapters whose edition is still to come, in a workspace or in its push."""
    return set(msgspec.json.decode(state.get(STATUS_KEY) or b"{}").get("chapters", ()))


@contextmanager
def changing(record: Database) -> Iterator[Ledger]:
    """One transaction, at whose end the ledger is saved."""
    with record.transaction():
        ledger = load(record)
        yield ledger
        record.set(KEY, msgspec.json.encode(ledger))
        if ledger.date:
            status = {"date": ledger.date, "missing": ledger.missing}
            waiting = {"chapters": ledger.chapters} if ledger.chapters else {}
            record.set(STATUS_KEY, msgspec.json.encode(status | waiting))
