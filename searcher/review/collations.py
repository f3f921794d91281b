"""The collations of chapters and groups with many witnesses. They take seconds, so they are kept."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.packing import fingerprint_of
from indexer.arrays.ragged import Ints
from indexer.backends.derived import Derived
from indexer.text.documents import Chapter
from searcher.collation.collation import Collation
from searcher.collation.progressive import Collated, Resemblance, collate
from searcher.corpus import Corpus

KEPT_FROM = 20
"""Witnesses."""


class _Kept(NamedTuple):
    collation: Collation
    resemblances: Ints


def collated(corpus: Corpus, chapter: Chapter) -> Collated:
    """What `collate` gives, for any chapter or group."""
    if len(chapter.manuscripts) < KEPT_FROM:
        return collate(chapter)

    def build() -> _Kept:
        collation, resemblances = collate(chapter)
        return _Kept(collation, np.array(resemblances, np.int32))

    stored = Derived(f"collation-{fingerprint_of(chapter.id)}", _Kept, ("chapter",))
    kept = stored.get(corpus.backend, build, chapter)
    return Collated(kept.collation, list(map(Resemblance._make, kept.resemblances.tolist())))
