"""A bundle of arrays as one file: a line that describes them, their bytes, and a checksum of both."""

import json
import logging
import math
import mmap
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from indexer.core.files import replacing

ALIGNMENT = 64
MAPPED_FROM = 1 << 22
"""Bytes. A mapping keeps its file open, and there can be small bundles for hundreds of chapters."""
WHOLE = 0x2144DF1C
"""The CRC-32 of any bytes that end in their own CRC-32."""
RECHECK_SECONDS = 24 * 3600
"""A failing disk changes a file without changing its dates."""

Bundle = TypeVar("Bundle", bound=tuple[Any, ...])
"""A named tuple of arrays and of further bundles."""


def _arrays(bundle: tuple[Any, ...]) -> Iterator[NDArray[Any]]:
    for part in bundle:
        yield from _arrays(part) if isinstance(part, tuple) else [part]


def _assembled(shape: type[Bundle], arrays: Iterator[NDArray[Any]]) -> Bundle:
    parts = shape.__annotations__.values()
    return shape(*(_assembled(part, arrays) if hasattr(part, "_fields") else next(arrays) for part in parts))


def encoded(bundle: tuple[Any, ...]) -> Iterator[bytes | memoryview]:
    """The file's bytes, piece by piece."""
    arrays = [np.ascontiguousarray(array) for array in _arrays(bundle)]
    header = json.dumps([(array.dtype.str, array.shape) for array in arrays]).encode() + b"\n"
    size, checksum = len(header), zlib.crc32(header)
    yield header
    for array in arrays:
        for piece in (bytes(-size % ALIGNMENT), array.reshape(-1).view(np.uint8).data):
            size, checksum = size + len(piece), zlib.crc32(piece, checksum)
            yield piece
    yield checksum.to_bytes(4, "little")


def _decoded(memory: bytearray | mmap.mmap, shape: type[Bundle]) -> Bundle:
    position, arrays = memory.find(b"\n") + 1, []
    for dtype, size in json.loads(memory[:position]):
        position += -position % ALIGNMENT
        arrays.append(np.frombuffer(memory, dtype, math.prod(size), position).reshape(size))
        position += arrays[-1].nbytes
    return _assembled(shape, iter(arrays))


def decoded(data: bytearray, shape: type[Bundle]) -> Bundle | None:
    """The bundle in a file's bytes, or None if they are damaged."""
    return _decoded(data, shape) if len(data) > 4 and zlib.crc32(data) == WHOLE else None


def save(path: Path, bundle: tuple[Any, ...]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(encoded(bundle))
        file.flush()
        os.fsync(file.fileno())
    if (state := path.stat()).st_size >= MAPPED_FROM:
        _note_checked(path, state)


def load(path: Path, shape: type[Bundle]) -> Bundle | None:
    """The bundle, or None if its file is missing or damaged."""
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < MAPPED_FROM:
                if bundle := decoded(bytearray(file.read()), shape):
                    return bundle
            elif _is_whole(path, file):
                # A private mapping: read-only arrays would make numba compile every loop a second time.
                return _decoded(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), shape)
    except OSError:
        return None
    logging.getLogger("gabari").info(f"{path} is damaged, and is built again. Nothing is lost.")
    with suppress(OSError):
        path.unlink()
    return None


def _is_whole(path: Path, file: BinaryIO) -> bool:
    """Check a large file, unless that was done lately and it has not been touched since."""
    state, note = os.fstat(file.fileno()), path.with_name(f"{path.name}.checked")
    with suppress(OSError, ValueError):
        size, written, touched, checked = map(int, note.read_bytes().split())
        lately = touched == state.st_ctime_ns and time.time() - checked < RECHECK_SECONDS
        # Where no new note can be written, every command would have to read all of the file.
        if (size, written) == (state.st_size, state.st_mtime_ns) and (lately or not os.access(note, os.W_OK)):
            return True
    checksum = 0
    while piece := file.read(1 << 18):
        checksum = zlib.crc32(piece, checksum)
    if checksum == WHOLE:
        _note_checked(path, state)
    return checksum == WHOLE


def _note_checked(path: Path, state: os.stat_result) -> None:
    with suppress(OSError):
        note = f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns} {int(time.time())}"
        path.with_name(f"{path.name}.checked").write_text(note)
