"""Documents as sets of shingles, exactly as Simonjetz et al. 2024 form and weigh them."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from indexer.arrays.postings import Postings, distinct, postings, runs_ending
from indexer.arrays.ragged import Doubles, Ints, Keys, offsets, owners
from indexer.text.documents import ILLEGIBLE, Chapter, Document

LINE_BREAK = "#"
LONGEST = 5
USUAL_SIZES = (1, 2, 3)

Normaliser = Literal["smaller", "query", "none"]


def tokens(document: Document) -> list[str]:
    """A line break is a token and a wholly illegible line is skipped. An X ends each manuscript."""
    found: list[str] = []
    for lines in _texts(document):
        legible = [line for line in lines if line.replace(ILLEGIBLE, "").strip() or 2 * ILLEGIBLE in line]
        found += f" {LINE_BREAK} ".join(legible).split()
        found.append(ILLEGIBLE)
    return found


def _texts(document: Document) -> Iterator[list[str]]:
    if not isinstance(document, Chapter):
        yield document.signs.split("\n")
        return
    for manuscript in document.manuscripts:
        lines, colophon = manuscript.signs.split("\n"), manuscript.colophon
        yield lines[: colophon.start] + lines[colophon.stop :]


@lru_cache(maxsize=1 << 16)
def _code(token: str) -> int:
    return (
        0 if token == ILLEGIBLE else int.from_bytes(hashlib.blake2b(token.encode(), digest_size=8).digest())
    )


class Stream(NamedTuple):
    """Documents' tokens, end to end."""

    codes: Keys
    start: Ints

    def shingles(self, longest: int) -> Iterator[Keys]:
        """For each size from 1: the shingle that ends at each token, or 0 where it would hold an X."""
        keys = None
        for _ in range(longest):
            keys = runs_ending(self.codes, keys)
            yield keys


class StreamWriter:
    """Makes a stream, one document at a time."""

    def __init__(self) -> None:
        self._codes, self._sizes = array("Q"), array("i")

    def add(self, document: Document) -> None:
        own = tokens(document)
        self._codes.extend(map(_code, own))
        self._sizes.append(len(own))

    def stream(self) -> Stream:
        return Stream(np.asarray(self._codes, np.uint64), offsets(np.asarray(self._sizes, np.int32)))


def stream(documents: Iterable[Document]) -> Stream:
    writer = StreamWriter()
    for document in documents:
        writer.add(document)
    return writer.stream()


def keys_of(document: Document, sizes: Iterable[int]) -> dict[int, Keys]:
    """The document's distinct shingles of each size."""
    every = enumerate(stream([document]).shingles(max(sizes)), 1)
    return {size: distinct(keys) for size, keys in every if size in sizes}


def spelled(document: Document, size: int) -> dict[int, str]:
    """The document's shingles of one size by key, written out, in the order of the text."""
    own = tokens(document)
    *_, keys = stream([document]).shingles(size)
    return {key: " ".join(own[end - size : end]) for end, key in enumerate(keys.tolist(), 1) if key}


class ShingleIndex(NamedTuple):
    """The shingles of one size."""

    holders: Postings
    sizes: Ints
    """How many each document has."""

    def idf(self, keys: Keys) -> Doubles:
        return np.log((1 + len(self.sizes)) / (1 + self.holders.frequencies(keys)))

    def idf_totals(self, chapters: "ShingleIndex") -> Doubles:
        """Each document's sum of IDF: all as if in no chapter, less the shortfall of those in one."""
        unheard_of, keys = np.log(1 + len(chapters.sizes)), chapters.holders.terms.keys
        totals = self.sizes * unheard_of
        self.holders.add_to(totals, keys, chapters.idf(keys) - unheard_of)
        return np.where(totals > 1e-7, totals, 0)


def index(documents: Stream, size: int) -> ShingleIndex:
    *_, keys = documents.shingles(size)
    holders = postings(keys, owners(documents.start), reusing=True)
    return ShingleIndex(holders, holders.sizes(len(documents.start) - 1))


@dataclass(frozen=True)
class OverlapQuery:
    """A shingle's weight is its size's factor, times its IDF if that is used."""

    document: Document
    keys: dict[int, Keys]
    weights: dict[int, Doubles]
    factors: dict[int, int]
    idf: bool
    normaliser: Normaliser

    @property
    def total(self) -> float:
        return float(sum(weights.sum() for weights in self.weights.values()))
