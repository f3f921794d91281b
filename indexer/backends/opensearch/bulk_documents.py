"""A workspace as the documents of an index."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
import numpy as np

from indexer.arrays.packing import fingerprint_of, unpacked
from indexer.arrays.postings import Postings
from indexer.arrays.ragged import Ints, Keys, offsets
from indexer.backends.embedded import Embedded
from indexer.backends.opensearch.client import Json
from indexer.backends.opensearch.schema import SIZES, STATE, within_limits, without_photos, written_out
from indexer.index import shingles
from indexer.index.catalogue import Catalogue
from indexer.index.fragment_index import Terms
from indexer.store import array_files
from indexer.store.array_cache import SHARED
from indexer.text.documents import ILLEGIBLE, Document, kind_of

PART_BYTES = 1 << 20
FRAGMENTS_AT_ONCE = 12_000
"""The shingles of a whole large corpus would take gigabytes."""


class File(NamedTuple):
    """Something that every client keeps a copy of."""

    version: str
    content: Callable[[], bytes]


def files(embedded: Embedded) -> dict[str, File]:
    def bundle(version: str, arrays: tuple[Any, ...]) -> File:
        return File(version, lambda: b"".join(array_files.encoded(arrays)))

    def state(key: str) -> File:
        return File(cache.version(key), lambda: embedded.documents.get(key) or b"")

    cache, (version, main, _), small = embedded.cache, embedded.index.main(), embedded.index.small()
    found = {key: state(key) for key in STATE}
    found |= {"catalogue": bundle(version, main.catalogue), "background": bundle(version, main.background)}
    if small:
        found["changes"] = bundle(fingerprint_of(version, cache.version("fragment")), small.changes)
    for name, own in cache.arrays.stored(f"{SHARED}*"):
        found[name] = File(own, cache.arrays.path(name, own).read_bytes)
    return found


def parts(name: str, file: File) -> list[Json]:
    data = memoryview(file.content())
    starts = enumerate(range(0, len(data), PART_BYTES))
    return [{"kind": name, "ordinal": n, "body": data[start : start + PART_BYTES]} for n, start in starts]


def chapters(embedded: Embedded) -> Iterator[Json]:
    every = list(embedded.documents.chapters(embedded.documents.chapter_ids()))
    return _shingled(embedded, every, range(len(every)))


def fragments(embedded: Embedded, catalogue: Catalogue, terms: Terms, slots: Ints) -> Iterator[Json]:
    """Those of a segment's fragments that are in these slots. A document's "ordinal" is its slot."""
    ids = unpacked(catalogue.ids, list[str])
    for first in range(0, len(slots), FRAGMENTS_AT_ONCE):
        own = slots[first : first + FRAGMENTS_AT_ONCE].tolist()
        part = list(map(without_photos, embedded.documents.fragments(ids[slot] for slot in own)))
        prefilter, phrases = (_terms_by_holder(index, own) for index in (terms.prefilter, terms.phrases))
        for n, document in enumerate(_shingled(embedded, part, own)):
            yield document | {
                "prefilter": written_out(prefilter[n]),
                "phrases": written_out(phrases[n]),
                "damping": float(terms.damping[own[n]]),
            }


def _shingled(embedded: Embedded, documents: Sequence[Document], ordinals: Sequence[int]) -> Iterator[Json]:
    """The documents, each with its total weight for each size."""
    stream, totals = shingles.stream(documents), {}
    for size in SIZES:
        index = shingles.index(stream, size)
        totals[f"count_{size}"] = index.sizes.tolist()
        totals[f"idf_{size}"] = index.idf_totals(embedded.index.chapter_shingles(size)).tolist()
    for n, document in enumerate(documents):
        yield {
            "kind": kind_of(document),
            "ordinal": ordinals[n],
            "id": document.id,
            f"{kind_of(document)}_shingles": _runs(document),
            **{field: values[n] for field, values in totals.items()},
            "body": msgspec.json.encode(document),
        }


def _runs(document: Document) -> list[str]:
    """What lies between the illegible signs. The analyzer forms its shingles within each."""
    tokens = groupby(shingles.tokens(document), ILLEGIBLE.__eq__)
    return [within_limits(" ".join(run)) for illegible, run in tokens if not illegible]


def _terms_by_holder(holders: Postings, slots: list[int]) -> list[Keys]:
    """The keys of each of these fragments, whose slots ascend."""
    first, last = slots[0], slots[-1]
    entries = np.flatnonzero((holders.items >= first) & (holders.items <= last))
    keys = holders.terms.keys[np.searchsorted(holders.start, entries, side="right") - 1]
    owners = holders.items[entries] - first
    start, keys = (
        offsets(np.bincount(owners, minlength=last + 1 - first)),
        keys[np.argsort(owners, kind="stable")],
    )
    return [keys[start[slot - first] : start[slot - first + 1]] for slot in slots]
