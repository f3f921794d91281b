"""Every readable format, to documents. Bad input never raises: it is told in the batch's problems."""

from collections.abc import Iterable
from pathlib import Path

from indexer.core.errors import InputError
from indexer.core.files import decode
from indexer.formats import sources
from indexer.formats.batch import Batch
from indexer.formats.dispatch import Intake
from indexer.formats.group_witnesses import Placer
from indexer.formats.json_records import json_line
from indexer.text.documents import Kind
from indexer.text.sign_table import SignTable

__all__ = ["Batch", "Placer", "json_line", "parse", "read", "read_signs"]


def read(
    paths: Iterable[Path | str],
    kind: Kind | None,
    *,
    signs: SignTable | None,
    name: str | None = None,
    placer: Placer | None = None,
) -> Batch:
    """The documents in files, folders and `-`.

    Without a `kind`, each is what its file makes it. With a `name`, all are witnesses of that one chapter.
    A `placer` puts tablets under the composites of their project where no link does.
    """
    intake = Intake(kind, signs, name, placer)
    sources.read_each(paths, intake.batch, lambda data, file: intake.take(data, file, _stem(file)))
    return intake.finished()


def parse(text: str, name: str, kind: Kind | None, *, signs: SignTable | None) -> Batch:
    """The documents in a pasted text. One that has no id of its own is called `name`."""
    # A shell leaves \n as it is. Only erasures and JSON have a backslash of their own.
    if "\n" not in text and "°" not in text and '"' not in text:
        text = text.replace("\\n", "\n")
    intake = Intake(kind, signs)
    intake.take(text.encode(errors="replace"), name, name)
    return intake.finished()


def read_signs(path: Path | str) -> SignTable:
    try:
        data = sources.content(Path(path))
    except InputError as error:
        raise InputError(f"{path}: {error.message}", error.hint) from None
    return SignTable.from_json(decode(data, str(path)), str(path))


def _stem(file: str) -> str:
    """A museum number has dots of its own, so `K.123` keeps what looks like a suffix."""
    path = Path(file)
    return path.stem if path.suffix[1:].isalpha() and len(path.suffix) > 2 else path.name
