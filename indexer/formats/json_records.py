"""JSON Lines, and JSON as eBL's API sends it."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from indexer.core.errors import InputError
from indexer.formats.batch import MAX_PROBLEMS, Batch, Origin
from indexer.formats.ebl_records import ChapterDownload, ChapterRecord, FragmentDetails
from indexer.text.documents import Chapter, Document, Fragment

MAX_RECORD_BYTES = 64 << 20

_ONE_A_LINE = 'Each line holds one record, such as {"id": "K.1", "signs": "ABZ1 ABZ13"}.'
_KEYS = (
    'A fragment has "id" and "signs"; a chapter has "id" and "manuscripts", each with "siglum" and "signs".'
)
_ONE_VALUE = re.compile(rb'\s*(\[\s*\{|\{\s*\n\s*")')
"""How an array or an indented record begins, and JSON Lines do not."""
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_DETAILS = frozenset(FragmentDetails.__struct_encode_fields__) - {"signs"}


def documents(data: bytes, file: str, batch: Batch) -> Iterator[tuple[Document, str, Origin]]:
    """Each sound record's document, the ATF that came with it if any did, and where it stands."""
    faults = 0
    for record, origin, where in _records(data, file, batch):
        try:
            yield *_document(record), origin
        except InputError as error:
            batch.report("error", origin, where + error.message, error.hint)
            if (faults := faults + 1) == MAX_PROBLEMS - 1:
                raise InputError(f"the rest is not read, after {faults:,} bad records", _ONE_A_LINE) from None


def json_line(document: Document) -> str:
    """A document as `documents` reads it, with what names it first."""
    record = {"id": "", **msgspec.to_builtins(document)}
    if isinstance(document, Chapter):
        record["manuscripts"] = [{"siglum": "", **manuscript} for manuscript in record["manuscripts"]]
    # Some programs take these for the end of a line, and a terminal for an order.
    return _UNSAFE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", msgspec.json.encode(record).decode()) + "\n"


def _records(data: bytes, file: str, batch: Batch) -> Iterator[tuple[bytes, Origin, str]]:
    """Each record's text, its line, and its number where a line is not enough to find it."""
    try:
        whole = msgspec.json.decode(data, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        if _ONE_VALUE.match(data) and "trailing characters" not in str(error):
            byte = re.search(r"\(byte (\d+)\)", str(error))
            line = data.count(b"\n", 0, int(byte[1]) if byte else len(data.rstrip())) + 1
            hint = "Mend the file there or, if it is a download that broke off, get it again."
            batch.report("error", Origin(file, line), f"this is not valid JSON: {reason(error)}", hint)
            return
        for line, text in enumerate(chain.from_iterable(map(bytes.splitlines, io.BytesIO(data))), 1):
            if text and not text.isspace():
                yield text, Origin(file, line), ""
        return
    is_array = memoryview(whole)[0] == ord("[")
    offset, line = 0, 1
    for number, raw in enumerate(
        msgspec.json.decode(whole, type=list[msgspec.Raw]) if is_array else [whole], 1
    ):
        start = data.index(raw, offset)
        line += data.count(b"\n", offset, start)
        yield bytes(raw), Origin(file, line), f"record {number}: " if is_array else ""
        offset = start


def _document(text: bytes) -> tuple[Document, str]:
    if len(text) > MAX_RECORD_BYTES:
        raise InputError(f"this record is past the limit of {MAX_RECORD_BYTES >> 20} MiB", _ONE_A_LINE)
    try:
        record = msgspec.json.decode(text, type=dict[str, Any])
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text", 'Save the file with the encoding "UTF-8".') from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"this is not a JSON record: {reason(error)}", _ONE_A_LINE) from None
    try:
        if "textId" in record:
            return msgspec.convert(record, ChapterRecord).chapter(), ""
        if isinstance(record.get("id"), dict) and "textId" in record["id"]:
            download = msgspec.convert(record, ChapterDownload)
            return download.chapter(), download.atf
        if "manuscripts" in record:
            return msgspec.convert(_chapter_keys(record), Chapter, strict=False), ""
        if not _DETAILS.isdisjoint(record):
            record = _fragment_keys(record)
        return msgspec.convert(_without_nulls(record), Fragment), record.get("atf") or ""
    except msgspec.ValidationError as error:
        raise InputError(reason(error), _KEYS) from None


def _without_nulls(record: Any) -> Any:
    """Null stands for a key that is not given, and null signs for no text."""
    if not isinstance(record, dict) or None not in record.values():
        return record
    given = {key: value for key, value in record.items() if value is not None}
    return {"signs": ""} | given if "signs" in record else given


def _chapter_keys(record: dict[str, Any]) -> Any:
    if isinstance(record["manuscripts"], list):
        record["manuscripts"] = list(map(_without_nulls, record["manuscripts"]))
        for manuscript in record["manuscripts"]:
            if isinstance(manuscript, dict) and isinstance(numbers := manuscript.get("line_numbers"), list):
                manuscript["line_numbers"] = [
                    "" if n is None else str(n) if type(n) is int else n for n in numbers
                ]
    return _without_nulls(record)


def _fragment_keys(record: dict[str, Any]) -> dict[str, Any]:
    """A record with eBL's keys and shapes, with those of `Fragment`."""
    details = msgspec.convert(record, FragmentDetails)
    ours: dict[str, Any] = {"id": details.name} if details.name else {}
    if details.atf:
        ours["signs"] = ""
    elif details.ocred_signs is not None and not details.signs:
        record |= {"signs": details.ocred_signs, "machine_read": True}
    catalogue = details.catalogue()
    return ours | catalogue | record | {key: catalogue[key] for key in _DETAILS & catalogue.keys()}


def reason(error: Exception) -> str:
    """msgspec's message without its notation."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    reason = str(error).removeprefix("JSON is malformed: ").replace("`$.", "`").replace("`", '"')
    reason = reason.replace("Object missing required field", "missing key").replace(" - at ", " at ")
    return reason[:1].lower() + reason[1:]
