"""All of eBL in stages, the most useful first. Each step is saved as it ends, so any run can resume."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import partial

from msgspec.structs import replace

from indexer.core.hints import Hint, joined
from indexer.ebl import apply_updates, bulk_lists, ids, pages, resume_state, sign_list
from indexer.ebl.client import Absent, Restricted
from indexer.ebl.run import FetchRun
from indexer.formats.atf.reader import AtfReader
from indexer.formats.batch import Origin

SINGLY_AT_MOST = 200
"""If pages fail and more fragments than this are left, only those that the queues show are asked for."""


def everything(
    run: FetchRun,
    *,
    quick: bool,
    full: bool,
    machine_read: bool,
    trust_lists: bool,
    in_queues: Callable[[], Iterable[str]],
) -> None:
    """Get the lists and then, unless `quick`, the details. What failed before comes last."""
    _lists(run, machine_read, trust_lists)
    if full:
        with resume_state.changing(run.record) as done:
            done.fragments = run.record.ids("fragment", source="ebl", machine_read=False)
            done.chapters = run.record.ids("chapter", source="ebl")
            done.skip, done.failed_pages = 0, []
    if quick:
        return
    done = resume_state.load(run.record)
    if done.missing:
        run.say(f"You can search now, and Ctrl-C loses nothing. Fetching {'; '.join(done.missing)}.")
    last: list[Callable[[], None]] = []

    def stage(task: str, items: Iterable[str], get: Callable[[FetchRun, str], None]) -> None:
        fresh, failed = done.by_failure(items)
        run.each(task, fresh, partial(get, run), remember=True)
        last.append(partial(run.each, f"{task}, again", failed, partial(get, run), remember=True))

    stage("Newer signs", _newer_signs(run), _sign)
    stage("Chapters' editions", done.chapters, _chapter)
    stage("Fragments' ATF", _left_by_pages(run, in_queues), _fragment)
    for retry in last:
        retry()


def _lists(run: FetchRun, machine_read: bool, trust_lists: bool) -> None:
    """All the lists are downloaded before any is stored, so that a bad one changes nothing."""
    client, record, batch = run.client, run.record, run.batch

    def step(done: int) -> None:
        run.progress("eBL's lists", done, 5)

    step(0)
    open_ids = run.open_ids
    step(1)
    fragments = bulk_lists.fragments(client, batch)
    readings = bulk_lists.machine_readings(client, record, batch) if machine_read else None
    step(2)
    provenances = run.provenances
    step(3)
    chapters = bulk_lists.chapters(client, provenances, batch)
    step(4)
    table = run.reader.table
    step(5)
    with record.transaction():
        if not trust_lists:
            apply_updates.check_plausible(open_ids, fragments, readings, chapters, record)
        run.acknowledge()
        sign_list.save(table, record)
        with resume_state.changing(record) as done:
            of_fragments = apply_updates.store_fragments(fragments, open_ids, record, done)
            of_chapters = apply_updates.store_chapters(chapters, record, done)
            apply_updates.store_machine_readings(readings, open_ids, record)
            if pages.worth_it(of_fragments.new + of_fragments.changed, len(fragments.documents)):
                done.skip, done.failed_pages = 0, []
            done.date, done.has_lists, done.provenances = str(date.today()), True, provenances
    run.say(f"Fragments: {of_fragments}. Chapters: {of_chapters}.")


def _newer_signs(run: FetchRun) -> list[str]:
    """The names of eBL's signs that the fetched table lacks. None if the user has added the table."""
    names: list[str] = []

    def get(_: str) -> None:
        with suppress(Absent):
            names.extend(sign_list.lacking(run.reader.table, run.sign_names))

    if sign_list.is_fetched(run.record):
        run.attempt(["the list of signs"], get)
    return names


def _sign(run: FetchRun, name: str) -> None:
    table = sign_list.with_sign(name, run.reader.table, run.client)
    sign_list.save(table, run.record)
    run.reader = AtfReader(table, run.batch)


def _left_by_pages(run: FetchRun, in_queues: Callable[[], Iterable[str]]) -> list[str]:
    """Fetch the pages, and say which fragments are to be asked for singly."""
    all_came = pages.fetch(run)
    left = resume_state.load(run.record).fragments
    if all_came or len(left) <= SINGLY_AT_MOST:
        return left
    waiting = set(left)
    shown = [id for id in dict.fromkeys(in_queues()) if id in waiting]
    run.batch.report(
        "error",
        Origin(run.client.url("fragments", "retrieve-all")),
        f"pages have failed, so {len(left) - len(shown):,} fragments have only their signs",
        joined(
            f"Those that the queues show ({len(shown):,}) are fetched singly.",
            Hint("", terminal="`gabari fetch ID` gets any other.", python="fetch([id]) gets any other."),
            "The next run tries the pages again.",
        ),
    )
    return shown


def _fragment(run: FetchRun, id: str) -> None:
    details, is_restricted = None, False
    if not ids.has_route(id):
        if resume_state.load(run.record).failed_pages:
            return
        run.batch.report("note", Origin(id), "its ATF was not fetched", ids.NO_ROUTE)
    try:
        details = run.fragment(id) if ids.has_route(id) else None
    except Absent as error:
        is_restricted = isinstance(error, Restricted)
    with resume_state.changing(run.record) as done:
        if is_restricted:
            run.record.delete("fragment", [id], source="ebl")
        elif details and str(details.museum_number) == id:
            run.enrich(id, details)
        done.tick_off(id)


def _chapter(run: FetchRun, id: str) -> None:
    chapter = run.chapter(id, "", resume_state.load(run.record).provenances)
    with resume_state.changing(run.record) as done:
        for held in list(run.record.chapters([id], source="ebl")):
            run.record.put([replace(chapter, id=id, name=held.name)], source="ebl")
        done.tick_off(id)
