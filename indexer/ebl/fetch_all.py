"""All of eBL in stages, the most useful first. Each step is saved as it ends, so any run can resume."""

from contextlib import suppress
from datetime import date
from functools import partial
from math import ceil

import msgspec
from msgspec.structs import replace

from indexer.core.errors import InputError
from indexer.ebl import apply_updates, bulk_lists, editions, resume_state, sign_list
from indexer.ebl.client import Absent, Restricted
from indexer.ebl.run import FetchRun
from indexer.formats.atf.reader import Reader
from indexer.formats.checks import checked
from indexer.formats.ebl_records import FragmentDetails, Page

PAGE_SIZE = 1000
PAGE_COST = 4
"""A page of fragments takes about as long as this many single ones with their pauses."""


def everything(visit: FetchRun, *, quick: bool, full: bool, machine_read: bool) -> None:
    _lists(visit, machine_read)
    if full:
        with resume_state.changing(visit.record) as done:
            done.fragments = visit.record.ids("fragment", source="ebl", machine_read=False)
            done.chapters, done.skip = visit.record.ids("chapter", source="ebl"), 0
    if quick:
        return
    if missing := resume_state.load(visit.record).missing:
        visit.say(f"You can search now, and Ctrl-C loses nothing. Fetching {'; '.join(missing)}.")
    table = sign_list.complete(visit.reader.table, visit.record, visit.client, visit.progress)
    visit.reader = Reader(table, visit.batch)
    _pages(visit)
    visit.each("Fragments' ATF", resume_state.load(visit.record).fragments, partial(_fragment, visit))
    visit.each("Chapters' editions", resume_state.load(visit.record).chapters, partial(_chapter, visit))


def _lists(visit: FetchRun, machine_read: bool) -> None:
    """All the lists are downloaded before any is stored, so that a bad one changes nothing."""
    client, record, batch = visit.client, visit.record, visit.batch

    def step(done: int) -> None:
        visit.progress("eBL's lists", done, 5)

    step(0)
    open_ids = visit.open_ids
    step(1)
    fragments = bulk_lists.fragments(client, batch)
    readings = bulk_lists.machine_readings(client, record, batch) if machine_read else None
    step(2)
    provenances = visit.provenances
    step(3)
    chapters = bulk_lists.chapters(client, provenances, batch)
    step(4)
    table = visit.reader.table
    step(5)
    with record.transaction():
        visit.acknowledge()
        sign_list.save(table, record)
        with resume_state.changing(record) as done:
            of_fragments = apply_updates.store_fragments(fragments, open_ids, record, done)
            of_chapters = apply_updates.store_chapters(chapters, record, done)
            apply_updates.store_machine_readings(readings, open_ids, record)
            done.date, done.has_lists, done.provenances = str(date.today()), True, provenances
    visit.say(f"Fragments: {of_fragments}. Chapters: {of_chapters}.")


def _pages(visit: FetchRun) -> None:
    """The ATF of all fragments, a thousand at a time, unless few enough are wanted to ask for each."""
    task, done = "Fragments' ATF, in pages", resume_state.load(visit.record)
    total = len(visit.record.ids("fragment", source="ebl", machine_read=False))
    if not done.skip and len(done.fragments) <= PAGE_COST * ceil(total / PAGE_SIZE):
        return
    while True:
        skip = done.skip
        visit.progress(task, skip, max(total, skip + 1))
        try:
            page = visit.client.json(Page, "fragments", "retrieve-all", query=f"?skip={skip}")
        except Absent:  # the list has shrunk since the last run
            page = Page(skip, [])
        skip, total = skip + len(page.fragments), page.total_count
        with resume_state.changing(visit.record) as done:
            wanted = set(done.fragments)
            for raw in page.fragments:
                # What fails here is asked for singly afterwards, and reported then.
                with suppress(msgspec.DecodeError, UnicodeError, InputError):
                    details = msgspec.json.decode(raw, type=FragmentDetails)
                    if details.id in wanted:
                        _enrich(visit, details.id, details)
                        wanted.remove(details.id)
            done.fragments = sorted(wanted)
            done.skip = skip if page.fragments and skip < total and wanted else 0
        if not done.skip:
            return visit.progress(task, total, total)


def _enrich(visit: FetchRun, id: str, details: FragmentDetails) -> None:
    for held in list(visit.record.fragments([id], source="ebl", machine_read=False)):
        fragment = editions.fragment(id, details.signs or held.signs, details, visit.reader)
        visit.record.put([checked(fragment)], source="ebl")


def _fragment(visit: FetchRun, id: str) -> None:
    details, is_restricted = None, False
    try:
        details = visit.fragment(id)
    except Absent as error:
        is_restricted = isinstance(error, Restricted)
    with resume_state.changing(visit.record) as done:
        if is_restricted:
            visit.record.delete("fragment", [id], source="ebl")
        elif details and str(details.museum_number) == id:
            _enrich(visit, id, details)
        done.tick_off(id)


def _chapter(visit: FetchRun, id: str) -> None:
    chapter = visit.chapter(id, "", resume_state.load(visit.record).provenances)
    with resume_state.changing(visit.record) as done:
        for held in list(visit.record.chapters([id], source="ebl")):
            visit.record.put([replace(chapter, id=id, name=held.name)], source="ebl")
        done.tick_off(id)
