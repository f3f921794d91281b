"""A workspace as the documents of an index."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec
import numpy as np

from indexer.arrays.postings import Postings
from indexer.arrays.ragged import Keys
from indexer.backends.embedded import Embedded
from indexer.backends.opensearch.client import Json
from indexer.backends.opensearch.schema import SIZES, STATE, within_limits, without_photos, written_out
from indexer.index import shingles
from indexer.store import array_files
from indexer.text.documents import ILLEGIBLE, Document, kind_of

PART_BYTES = 1 << 20
FRAGMENTS_AT_ONCE = 12_000
"""The shingles of a whole large corpus would take gigabytes."""


def chapters(embedded: Embedded) -> Iterator[Json]:
    return _shingled(embedded, list(embedded.documents.chapters(embedded.documents.chapter_ids())), 0)


def fragments(embedded: Embedded) -> Iterator[Json]:
    ids, (holders, damping) = embedded.index.fragment_ids(), embedded.index.arrays().prefilter
    for first in range(0, len(ids), FRAGMENTS_AT_ONCE):
        part = list(map(without_photos, embedded.documents.fragments(ids[first : first + FRAGMENTS_AT_ONCE])))
        terms = _terms_by_holder(holders, first, len(part))
        for document, keys in zip(_shingled(embedded, part, first), terms, strict=True):
            yield document | {"prefilter": written_out(keys), "damping": float(damping[document["ordinal"]])}


def model(embedded: Embedded, shared: dict[str, str]) -> dict[str, list[Json]]:
    """What every client keeps a copy of, by name and in parts."""
    files = {key: embedded.documents.get(key) or b"" for key in STATE}
    for name, bundle in (
        ("catalogue", embedded.index.catalogue()),
        ("background", embedded.index.background()),
    ):
        files[name] = b"".join(array_files.encoded(bundle))
    for name, version in shared.items():
        files[name] = embedded.cache.arrays.path(name, version).read_bytes()
    return {
        name: [
            {"kind": name, "ordinal": ordinal, "body": memoryview(data)[start : start + PART_BYTES]}
            for ordinal, start in enumerate(range(0, len(data), PART_BYTES))
        ]
        for name, data in files.items()
    }


def _shingled(embedded: Embedded, documents: Sequence[Document], first: int) -> Iterator[Json]:
    """Consecutive documents from the ordinal `first` on, each with its total weight for each size."""
    stream, totals = shingles.stream(documents), {}
    for size in SIZES:
        index = shingles.index(stream, size)
        totals[f"count_{size}"] = index.sizes.tolist()
        totals[f"idf_{size}"] = index.idf_totals(embedded.index.chapter_shingles(size)).tolist()
    for n, document in enumerate(documents):
        yield {
            "kind": kind_of(document),
            "ordinal": first + n,
            "id": document.id,
            f"{kind_of(document)}_shingles": _runs(document),
            **{field: values[n] for field, values in totals.items()},
            "body": msgspec.json.encode(document),
        }


def _runs(document: Document) -> list[str]:
    """What lies between the illegible signs. The analyzer forms its shingles within each."""
    tokens = groupby(shingles.tokens(document), ILLEGIBLE.__eq__)
    return [within_limits(" ".join(run)) for illegible, run in tokens if not illegible]


def _terms_by_holder(holders: Postings, first: int, count: int) -> list[Keys]:
    """The prefilter's keys of each of `count` fragments, from the ordinal `first` on."""
    entries = np.flatnonzero((holders.items >= first) & (holders.items < first + count))
    keys = holders.terms.keys[np.searchsorted(holders.start, entries, side="right") - 1]
    owners = holders.items[entries] - first
    ends = np.cumsum(np.bincount(owners, minlength=count))
    return np.split(keys[np.argsort(owners, kind="stable")], ends[:-1])
