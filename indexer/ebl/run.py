"""One run against eBL, and the steps that every kind of fetch shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from indexer.core.errors import GabariError, InputError, UnknownName
from indexer.core.progress import Progress, silent
from indexer.ebl import bulk_lists, editions, ids, resume_state, sign_list
from indexer.ebl.client import LATER, Client, ServerError, unusable
from indexer.ebl.site import TERMS
from indexer.formats.atf.reader import AtfReader
from indexer.formats.batch import Batch, Origin
from indexer.formats.ebl_records import ChapterRecord, FragmentDetails, ManuscriptRecord
from indexer.store.database import Database
from indexer.text.documents import Chapter

FAILURES_IN_A_ROW = 20
"""After so many, a route is taken to be broken as a whole, and its other items wait for the next run."""
NEXT_RUN = "eBL's server is up, but cannot give this. The next run tries it again, after everything else."


@dataclass
class FetchRun:
    """One fetch. It writes only to eBL's layer of the record, and tells `batch` what went wrong."""

    record: Database
    client: Client
    progress: Progress = silent
    tell: Callable[[str], None] | None = None
    """Gets eBL's terms, the first time, and a line about what was stored."""
    batch: Batch = field(default_factory=Batch)

    @cached_property
    def reader(self) -> AtfReader:
        return AtfReader(
            sign_list.stored(self.record) or sign_list.download(self.client, self.batch), self.batch
        )

    @cached_property
    def open_ids(self) -> set[str]:
        return bulk_lists.open_ids(self.client)

    @cached_property
    def provenances(self) -> dict[str, str]:
        return bulk_lists.provenances(self.client)

    @cached_property
    def sign_names(self) -> set[str]:
        return set(self.client.json(list[str], "signs", "all"))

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

    def each(
        self, task: str, items: Sequence[str], get: Callable[[str], None], *, remember: bool = False
    ) -> None:
        """`attempt` the items, and report the progress as that of `task`."""

        def counted() -> Iterator[str]:
            for n, item in enumerate(items):
                self.progress(task, n, len(items))
                yield item

        if items:
            self.attempt(counted(), get, remember=remember)
            self.progress(task, len(items), len(items))

    def attempt(self, items: Iterable[str], get: Callable[[str], None], *, remember: bool = False) -> None:
        """Call `get` for each item. A bad answer costs only its item, but a dead server ends the run.

        With `remember`, the ledger notes the failures, so that the next run can try them last.
        """
        failed, in_a_row = set(resume_state.load(self.record).failed), 0
        for item in items:
            fault: GabariError | None = None
            try:
                get(item)
            except ServerError as error:
                self.client.check_alive()
                fault = ServerError(error.message, NEXT_RUN if remember else "Try it again later.")
            except (InputError, UnknownName) as error:
                fault = error
            if fault:
                self.batch.report("error", Origin(item), fault.message, fault.hint)
            if remember and (fault or item in failed):
                with resume_state.changing(self.record) as done:
                    done.failed = [other for other in done.failed if other != item]
                    if fault:
                        done.failed.append(item)
            in_a_row = in_a_row + 1 if isinstance(fault, ServerError) else 0
            if in_a_row == FAILURES_IN_A_ROW:
                message = f"{in_a_row} requests in a row have failed, so the rest of their kind are left out"
                return self.batch.report("error", Origin(self.client.api), message, LATER)

    def enrich(self, id: str, details: FragmentDetails) -> None:
        """Give a stored fragment the ATF and the catalogue data of its record."""
        for held in list(self.record.fragments([id], source="ebl", machine_read=False)):
            fragment = editions.fragment(id, details.signs or held.signs, details, self.reader)
            joins = held.joins if details.id else fragment.joins  # only a page has ids, and it has no joins
            self.record.put([ids.checked_as_named(replace(fragment, joins=joins))], source="ebl")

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
        return editions.chapter(
            ids.checked_as_named(record.chapter(title, provenances)), record, joins, self.reader
        )
