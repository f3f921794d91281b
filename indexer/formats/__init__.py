"""Every readable format, to documents. What a file holds is told from its content."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from indexer.documents import Fragment, Kind, kind_of
from indexer.errors import InputError
from indexer.files import decode
from indexer.formats import json_records, sources
from indexer.formats.batch import Batch, Origin
from indexer.signs import SignTable

__all__ = ["Batch", "parse", "read"]


def read(
    paths: Iterable[Path | str], kind: Kind | None, *, signs: SignTable | None, name: str | None = None
) -> Batch:
    batch = Batch()
    for file, data in sources.contents(paths, batch):
        _one(data, file, kind, batch)
    return batch


def parse(text: str, name: str, kind: Kind | None, *, signs: SignTable | None) -> Batch:
    batch = Batch()
    _one(text.encode(errors="replace"), name, kind, batch)
    return batch


def _one(data: bytes, file: str, kind: Kind | None, batch: Batch) -> None:
    data = data.removeprefix(codecs.BOM_UTF8)
    if re.search(rb'(?m)^\s*\[?\s*\{\s*"', data[:4096]):
        for document, origin in json_records.documents(data, file, batch):
            if kind in (None, kind_of(document)):
                batch.keep(document, origin)
            else:
                batch.report("error", origin, f"{document.id} is a {kind_of(document)}")
    else:
        try:
            batch.keep(Fragment(id=Path(file).stem, signs=decode(data, file)), Origin(file))
        except InputError as error:
            batch.report("error", Origin(file), error.message, error.hint)
