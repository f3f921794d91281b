"""From the paths that a user names to the bytes of files, within the limit on their size."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from indexer.core.errors import InputError
from indexer.core.files import MAX_FILE_BYTES
from indexer.formats.batch import Batch, Origin

STDIN = "stdin"
SUFFIXES = (".atf", ".txt", ".json", ".jsonl", ".ndjson", ".zip")
"""What is read in a folder. A file that is named itself may have any name."""


def contents(paths: Iterable[Path | str], batch: Batch) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, once. `-` is standard input."""
    for path in {path.absolute(): path for named in paths for path in _files(Path(named), batch)}.values():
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
            yield name, data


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


def _files(path: Path, batch: Batch) -> list[Path]:
    if not path.is_dir():
        return [path]
    # An unpacked Oracc export has indexes and glossaries beside its texts.
    exports = {folder.parent for folder in path.rglob("corpusjson")}
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES
        and file.is_file()
        and not (file.suffix == ".json" and file.parent in exports and file.stem != "catalogue")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        hint = f"In a folder, gabari reads the files that end in {', '.join(SUFFIXES)}."
        batch.report("error", Origin(str(path)), "this folder has nothing to read", hint)
    return files
