"""One run against eBL, and the steps that every kind of fetch shares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from indexer.core.errors import InputError, UnknownName
from indexer.core.progress import Progress, silent
from indexer.ebl import bulk_lists, editions, resume_state, sign_list
from indexer.ebl.client import Client, ServerError, unusable
from indexer.ebl.site import TERMS
from indexer.formats.atf.reader import Reader
from indexer.formats.batch import Batch, Origin
from indexer.formats.checks import checked
from indexer.formats.ebl_records import ChapterRecord, FragmentDetails, ManuscriptRecord
from indexer.store.database import Database
from indexer.text.documents import Chapter
from indexer.text.sign_table import SignTable

FAILURES_IN_A_ROW = 3


@dataclass
class FetchRun:
    """It writes only to eBL's layer of the record, and tells `batch` what went wrong."""

    record: Database
    client: Client
    progress: Progress = silent
    tell: Callable[[str], None] | None = None
    """Gets eBL's terms, the first time, and a line about what was stored."""
    batch: Batch = field(default_factory=Batch)
    _failures: int = 0

    @cached_property
    def reader(self) -> Reader:
        return Reader(SignTable.stored(self.record) or sign_list.download(self.client), self.batch)

    @cached_property
    def open_ids(self) -> set[str]:
        return bulk_lists.open_ids(self.client)

    @cached_property
    def provenances(self) -> dict[str, str]:
        return bulk_lists.provenances(self.client)

    def say(self, news: str) -> None:
        if self.tell:
            self.tell(news)

    def acknowledge(self) -> None:
        """Record the date, and give the terms along with the first data."""
        with resume_state.changing(self.record) as done:
            done.date = done.date or str(date.today())
            if self.tell and not done.terms_shown:
                self.tell(TERMS.format(date=date.today()))
                done.terms_shown = True

    def each(self, task: str, names: Sequence[str], get: Callable[[str], None]) -> None:
        for n, name in enumerate(names):
            self.progress(task, n, len(names))
            self.attempt(name, get)
        self.progress(task, len(names), len(names))

    def attempt(self, name: str, get: Callable[[str], None]) -> None:
        """One document's failure does not stop the others, but a server that keeps failing is left alone."""
        try:
            get(name)
            self._failures = 0
        except (ServerError, InputError, UnknownName) as error:
            self._failures += isinstance(error, ServerError)
            if self._failures >= FAILURES_IN_A_ROW:
                raise
            self.batch.report("error", Origin(name), error.message, error.hint)

    def fragment(self, id: str) -> FragmentDetails:
        details = self.client.json(FragmentDetails, "fragments", id)
        if details.museum_number is None:
            raise unusable(self.client.url("fragments", id), b"{}", "it has no museum number")
        return details

    def chapter(self, id: str, title: str, provenances: Mapping[str, str]) -> Chapter:
        genre, category, index, stage, name = id.split("/", 4)
        path = "texts", genre, category, index, "chapters", stage, name
        record = self.client.json(ChapterRecord, *path)
        # Only this second route looks up joins.
        has_tablets = any(manuscript.museum_number for manuscript in record.manuscripts)
        joins = self.client.json(list[ManuscriptRecord], *path, "manuscripts") if has_tablets else []
        return editions.chapter(checked(record.chapter(title, provenances)), record, joins, self.reader)
