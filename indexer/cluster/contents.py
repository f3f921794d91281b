"""A workspace as the documents of an index."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np

from indexer import derived, shingles
from indexer.cluster.client import Json
from indexer.cluster.schema import SIZES, STATE, within_limits, without_photos, written_out
from indexer.compiled import offsets
from indexer.documents import ILLEGIBLE, Document, Kind
from indexer.embedded import Embedded
from indexer.shingles import ShingleIndex

PART_BYTES = 1 << 20


def _runs(document: Document) -> list[str]:
    """What lies between the illegible signs. The analyzer forms its shingles within each."""
    tokens = groupby(shingles.tokens(document), ILLEGIBLE.__eq__)
    return [within_limits(" ".join(run)) for illegible, run in tokens if not illegible]


def _shingled(
    embedded: Embedded, kind: Kind, documents: Iterable[Document], indexes: Iterable[ShingleIndex]
) -> Iterator[Json]:
    totals = {}
    for size, index in zip(SIZES, indexes, strict=True):
        totals[f"count_{size}"] = index.sizes.tolist()
        totals[f"idf_{size}"] = embedded.idf_totals(f"{kind}s", index, size).tolist()
    for ordinal, document in enumerate(documents):
        yield {
            "kind": kind,
            "ordinal": ordinal,
            "id": document.id,
            f"{kind}_shingles": _runs(document),
            **{field: values[ordinal] for field, values in totals.items()},
            "body": msgspec.json.encode(document),
        }


def chapters(embedded: Embedded) -> Iterator[Json]:
    documents = embedded.chapters(embedded.chapter_ids())
    return _shingled(embedded, "chapter", documents, map(embedded.chapter_shingles, SIZES))


def fragments(embedded: Embedded) -> Iterator[Json]:
    ids, (holders, damping) = embedded.fragment_ids(), embedded.index().prefilter
    shared = map(without_photos, embedded.fragments(ids))
    keys = np.repeat(holders.terms.keys, np.diff(holders.start))[np.argsort(holders.items, kind="stable")]
    start = offsets(np.bincount(holders.items, minlength=len(ids)))
    documents = _shingled(embedded, "fragment", shared, map(embedded.fragment_shingles, SIZES))
    for n, document in enumerate(documents):
        yield document | {
            "prefilter": written_out(keys[start[n] : start[n + 1]]),
            "damping": float(damping[n]),
        }


def model(embedded: Embedded) -> dict[str, list[Json]]:
    """What every client keeps a copy of, by name and in parts."""
    files = {key: embedded.get(key) or b"" for key in STATE}
    with tempfile.TemporaryDirectory() as folder:
        for name, bundle in (("catalogue", embedded.catalogue()), ("background", embedded.background())):
            derived.save(Path(folder, name), bundle)
            files[name] = Path(folder, name).read_bytes()
    return {
        name: [
            {"kind": name, "ordinal": ordinal, "body": memoryview(data)[start : start + PART_BYTES]}
            for ordinal, start in enumerate(range(0, len(data), PART_BYTES))
        ]
        for name, data in files.items()
    }
