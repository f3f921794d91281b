"""From the paths that a user names to the bytes of files, within the limit on their size."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

from indexer.core.errors import InputError
from indexer.core.files import MAX_FILE_BYTES
from indexer.formats.batch import Batch, Origin

STDIN = "stdin"
SUFFIXES = (".atf", ".txt", ".json", ".jsonl", ".ndjson", ".zip")
"""What is read in a folder. A file that is named itself may have any name."""
OFFICE_SUFFIXES = (".docx", ".xlsx", ".xls", ".ods", ".csv", ".tsv")
"""Tried there too. Most such files hold other things, so it is no fault if one has no transliteration."""
MOST_NAMED = 10


def read_each(paths: Iterable[Path | str], batch: Batch, take: Callable[[bytes, str], bool]) -> None:
    """Give each file's content and name to `take`, once. It says whether there was a text. `-` is stdin."""
    named = list(map(Path, paths))
    seen = set[Path]()
    itself = {path.absolute() for path in named}
    for path in named:
        files, unread = _files(path) if path.is_dir() else ([path], [])
        for file in files:
            if file.absolute() in seen:
                continue
            seen.add(file.absolute())
            known = len(batch.problems)
            is_tried = file.absolute() not in itself and file.suffix.lower() in OFFICE_SUFFIXES
            if not _read(file, batch, take) and is_tried:
                del batch.problems[known:]
                unread.append(file)
        if set(files) <= set(unread):
            hint = f"In a folder, gabari reads the files that end in {', '.join(SUFFIXES + OFFICE_SUFFIXES)}."
            batch.report("error", Origin(str(path)), "this folder has nothing to read", hint)
        _tell(path, sorted(file for file in unread if file.absolute() not in itself), batch)


def _read(path: Path, batch: Batch, take: Callable[[bytes, str], bool]) -> bool:
    name = STDIN if str(path) == "-" else str(path)
    try:
        data = content(path)
    except InputError as error:
        batch.refuse(name, error)
    except OSError as error:
        batch.report(
            "error", Origin(name), error.strerror or str(error), "Check the path and its permissions."
        )
    else:
        return take(data, name)
    return False


def _tell(folder: Path, unread: list[Path], batch: Batch) -> None:
    if unread:
        names = ", ".join(str(file.relative_to(folder)) for file in unread[:MOST_NAMED])
        more = f" and {len(unread) - MOST_NAMED:,} more" if len(unread) > MOST_NAMED else ""
        batch.remark(
            str(folder), f"not read: {names}{more}", "Name a file itself to read it or to learn why not."
        )


def content(path: Path) -> bytes:
    if str(path) == "-":
        return _drained(sys.stdin.buffer)
    _check_size(path.stat().st_size)
    with path.open("rb") as file:
        return file.read() if path.is_file() else _drained(file)


def _drained(stream: BinaryIO) -> bytes:
    data = bytearray()
    while chunk := stream.read(1 << 20):
        data += chunk
        _check_size(len(data))
    return bytes(data)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"larger than {MAX_FILE_BYTES >> 20:,} MiB, which is the limit", "Split it into smaller files."
        )


def _files(folder: Path) -> tuple[list[Path], list[Path]]:
    """Those to read, and the others."""
    # An unpacked Oracc export has indexes and glossaries beside its texts.
    exports = {path.parent for path in folder.rglob("corpusjson")}
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not (file.suffix == ".json" and file.parent in exports and file.stem != "catalogue")
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    suffixes = SUFFIXES + OFFICE_SUFFIXES
    return [f for f in files if f.suffix.lower() in suffixes], [
        f for f in files if f.suffix.lower() not in suffixes
    ]
