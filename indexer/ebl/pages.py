"""Fragments' ATF and catalogue data, a thousand at a time, from a route that may time out."""

from contextlib import suppress
from math import ceil

import msgspec

from indexer.core.errors import InputError
from indexer.ebl import resume_state
from indexer.ebl.client import Absent, ServerError
from indexer.ebl.run import FetchRun
from indexer.formats.batch import Origin
from indexer.formats.ebl_records import FragmentDetails, Page

TASK = "Fragments' ATF, in pages"
PAGE_SIZE = 1000
PAGE_COST = 4
"""A page takes about as long as this many single fragments with their pauses."""
FAILURES_IN_A_ROW = 3


def worth_it(wanted: int, total: int) -> bool:
    """Whether the pages bring so many of all the fragments sooner than single requests would."""
    return wanted > PAGE_COST * ceil(total / PAGE_SIZE)


def fetch(run: FetchRun) -> bool:
    """Go on through the pages, then try those that failed on earlier runs. Returns whether all came."""
    done = resume_state.load(run.record)
    total = len(run.record.ids("fragment", source="ebl", machine_read=False))
    if not worth_it(len(done.fragments), total):
        with resume_state.changing(run.record) as done:
            done.skip, done.failed_pages = 0, []
        return True
    again, onward = done.failed_pages, bool(done.skip or not done.failed_pages)
    step, failures = PAGE_SIZE, 0
    while (onward or again) and done.fragments and failures < FAILURES_IN_A_ROW:
        skip = done.skip if onward else again.pop(0)
        run.progress(TASK, skip, max(total, skip + 1))
        page = _page(run, skip)
        failures = 0 if page else failures + 1
        with resume_state.changing(run.record) as done:
            done.failed_pages = [other for other in done.failed_pages if other != skip]
            if page:
                step, total = len(page.fragments), page.total_count
                done.fragments = sorted(_store(run, page, set(done.fragments)))
            else:
                done.failed_pages.append(skip)
            if onward:
                done.skip = skip + step if step and skip + step < total and done.fragments else 0
                onward = bool(done.skip)
    run.progress(TASK, total, total)
    return not done.failed_pages


def _page(run: FetchRun, skip: int) -> Page | None:
    try:
        return run.client.json(Page, "fragments", "retrieve-all", query=f"?skip={skip}")
    except Absent:  # the list has shrunk since the last run
        return Page(skip, [])
    except ServerError as error:
        run.client.check_alive()
        run.batch.report("warning", Origin(f"the page from fragment {skip + 1:,} on"), error.message)
        return None


def _store(run: FetchRun, page: Page, wanted: set[str]) -> set[str]:
    """Store the page's wanted fragments. Returns the ids that are still wanted."""
    for raw in page.fragments:
        # What fails here is asked for singly afterwards, and reported then.
        with suppress(msgspec.DecodeError, UnicodeError, InputError):
            details = msgspec.json.decode(raw, type=FragmentDetails)
            if details.id in wanted:
                run.enrich(details.id, details)
                wanted.remove(details.id)
    return wanted
