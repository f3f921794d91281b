"""Fetching single chapters and fragments, with all that eBL has of them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from indexer.core.errors import UnknownName
from indexer.ebl import editions, ids, resume_state, sign_list
from indexer.ebl.client import Absent, Restricted
from indexer.ebl.run import FetchRun
from indexer.formats.batch import Origin
from indexer.formats.checks import has_text
from indexer.formats.ebl_records import Work
from indexer.text.documents import Document, Fragment
from indexer.text.names import loose

Answer = TypeVar("Answer")


def documents(run: FetchRun, names: Iterable[str], *, machine_read: bool = False) -> None:
    run.each("Documents", ids.ids_in(names), partial(_document, run, machine_read=machine_read))


def by_number(run: FetchRun, typed: str, get: Callable[[str], Answer]) -> tuple[str, Answer]:
    """A fragment's id and what `get` gives for it. eBL knows one spelling of a number, and users many."""
    with suppress(Absent):
        if "." in typed and not typed.startswith(".") and ids.has_route(typed):
            return typed, _unless_restricted(get, typed)
    key = loose(typed)
    equal = sorted(id for id in run.open_ids if loose(id) == key)
    equal = [id for id in (typed, typed.strip()) if id in equal][:1] or equal
    if len(equal) > 1:
        raise UnknownName(f"this could be {' or '.join(map(repr, equal[:5]))}", "Name the one that you mean.")
    if not equal:
        raise UnknownName(
            "eBL has no such fragment",
            "A museum number looks like K.18050, a chapter like L/1/4/SB/I. Its web address will do too.",
        )
    if not ids.has_route(equal[0]):
        raise UnknownName(f"eBL has {equal[0]}, but cannot give it singly", ids.NO_ROUTE)
    return equal[0], _unless_restricted(get, equal[0])


def _unless_restricted(get: Callable[[str], Answer], id: str) -> Answer:
    try:
        return get(id)
    except Restricted:
        raise UnknownName("eBL's editors have restricted this fragment", "Ask them for access.") from None


def _document(run: FetchRun, id: str, *, machine_read: bool) -> None:
    found = _chapter(run, id) if ids.is_chapter(id) else _fragment(run, id, machine_read)
    table = run.reader.table
    for document in map(ids.checked_as_named, found):
        if not has_text(document):
            run.batch.skip(document.id, Origin(id))
            continue
        with run.record.transaction():
            run.acknowledge()
            sign_list.save(table, run.record)
            run.record.put([document], source="ebl")
            with resume_state.changing(run.record) as done:
                done.tick_off(document.id)
        is_reading = isinstance(document, Fragment) and document.machine_read
        run.say(f"Fetched {document.id}, as read by machine." if is_reading else f"Fetched {document.id}.")


def _chapter(run: FetchRun, id: str) -> list[Document]:
    provenances = resume_state.load(run.record).provenances or run.provenances
    try:
        work = run.client.json(Work, "texts", *id.split("/")[:3])
        return [run.chapter(id, work.name, provenances)]
    except Absent:
        raise UnknownName(
            "eBL has no such chapter", "Give the address of its page, or its id, such as L/1/4/SB/I."
        ) from None


def _fragment(run: FetchRun, typed: str, machine_read: bool) -> list[Document]:
    _, details = by_number(run, typed, run.fragment)
    # An excavation number is answered with the fragment's museum number.
    id = str(details.museum_number)
    found: list[Document] = []
    if machine_read and details.ocred_signs:
        found.append(Fragment(id=id, signs=details.ocred_signs, machine_read=True))
    if details.signs or not found:
        found.append(editions.fragment(id, details.signs or "", details, run.reader))
    return found
