"""Reading text and writing files that are either whole or absent."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from indexer.core.errors import InputError

MAX_FILE_BYTES = 512 << 20
STREAMS = (Path("/dev"), Path("/dev/fd"))

PathName = str | PathLike[str]
Paths = PathName | Iterable[PathName]


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}:{line}: this is not UTF-8 text",
            'Save the file with the encoding "UTF-8" (in Excel: "CSV UTF-8") and try again.',
        ) from None


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB", "Split it into smaller files.")
    return decode(path.read_bytes(), str(path))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` once the block has written it."""
    with drafting(path) as draft:
        yield draft
        if draft != path:
            draft.replace(path.resolve())


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A temporary path beside `path`, which is deleted after the block; for a stream, the path itself."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}", "Create it, or choose another path.")
    if (path.exists() and not path.is_file()) or path.parent in STREAMS:
        yield path  # renaming would destroy a pipe, or part a stream from the file that it writes to
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)
