"""All that people have transliterated in a workspace, as one run of signs with their readings.

It is what parallels, restorations and readings are learnt from. A photo's reading teaches nothing.
"""

import logging
import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.lattice import FIRST_SIGN, GAP, ILLEGIBLE, LINE_END, UNREADABLE
from indexer.arrays.packing import packed, unpacked
from indexer.arrays.ragged import Doubles, Flags, Ints, members, offsets, owners
from indexer.backends.derived import Derived, FragmentChanges
from indexer.background.ngram_model import SIGNARY
from indexer.text import documents
from indexer.text.documents import CONTINUED, RESTORED, Fragment, Line, Position, Text
from indexer.text.names import loose
from indexer.text.sign_table import RENAMED
from searcher.alignment.notation import JOINERS, in_print
from searcher.corpus import Corpus

QUICKLY_LEARNT = 2000
"""What is learnt from at most so many texts is learnt again after every change."""

_FLAGS = re.compile(r"[?!*]")
_UNSETTLED = re.compile(r"[/()]")
_RESERVED = ["x", "...", "end"]
"""The first entries of a vocabulary, for ILLEGIBLE, GAP and LINE_END."""


class TextName(NamedTuple):
    """A fragment's id; or a chapter's, with a manuscript's siglum and museum number."""

    id: str
    siglum: str = ""
    museum_number: str = ""

    @property
    def tablet(self) -> str:
        """The same for a fragment and for the manuscript that it is."""
        if self.siglum and not self.museum_number:
            return f"{self.id} {self.siglum}"
        return loose(self.museum_number or self.id)


class LibraryTexts(NamedTuple):
    """Texts end to end. Each starts with a LINE_END, and so does each further line; one more ends it."""

    sign: Ints
    """Places in `signs`. A restored sign is a GAP."""
    reading: Ints
    """Places in `readings`, of restored signs too; 0 for none."""
    start: Ints
    has_states: Flags
    """Whether a text tells what is restored."""
    names: NDArray[np.uint8]
    signs: NDArray[np.uint8]
    readings: NDArray[np.uint8]
    """Each is a sign, a reading with its joiner, and which of that reading's signs it is: `ABZ579 a- 0`."""

    def take(self, texts: NDArray[Any]) -> "LibraryTexts":
        positions, _ = members(self.start, texts)
        names = unpacked(self.names, list[TextName])
        return self._replace(
            sign=self.sign[positions],
            reading=self.reading[positions],
            start=offsets(np.diff(self.start)[texts]),
            has_states=self.has_states[texts],
            names=packed([names[text] for text in texts.tolist()]),
        )


class Numbering(dict[str, int]):
    """Numbers words in the order in which they are first asked for."""

    def __init__(self, words: Iterable[str] = _RESERVED) -> None:
        super().__init__((word, number) for number, word in enumerate(words))

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]

    def numbers(self, words: NDArray[np.uint8]) -> Ints:
        """The number here of each word of another, packed vocabulary."""
        return np.array([self[word] for word in unpacked(words, list[str])], np.int32)


def without_joiner(reading: str) -> str:
    """One of `LibraryTexts.readings`, the same whatever joins it to the next."""
    return " ".join(part.rstrip(JOINERS) for part in reading.split(" "))


class _Writer:
    """Makes `LibraryTexts`, one at a time."""

    def __init__(self) -> None:
        self.sign, self.reading = array("i"), array("i")
        self.signs, self.readings = Numbering(), Numbering()
        self._signs = {"\0": LINE_END}
        self._readings: dict[tuple[str, str, int], int] = {}

    def add(self, text: Text) -> None:
        self._append([LINE_END])
        if not text.states and not text.readings:
            self._append(self._numbered([*text.signs.replace("\n", " \0 ").split(), "\0"]))
            return
        readings, states = text.readings.split("\n"), text.states.split("\n")
        for n, line in enumerate(text.signs.split("\n")):
            tokens = line.split()
            signs = self._numbered(tokens)
            read = self._read(tokens, readings[n].split()) if text.readings else [0] * len(signs)
            for at, state in enumerate(states[n] if text.states else ""):
                if state == documents.GAP:
                    signs.insert(at, GAP)
                    read.insert(at, 0)
                elif state == RESTORED:
                    signs[at] = GAP
            self.sign.fromlist([*signs, LINE_END])
            self.reading.fromlist([*read, 0])

    def _append(self, signs: list[int]) -> None:
        self.sign.fromlist(signs)
        self.reading.frombytes(bytes(self.reading.itemsize * len(signs)))

    def _numbered(self, tokens: list[str]) -> list[int]:
        for token in [token for token in tokens if token not in self._signs]:
            unsure = token in UNREADABLE or "/" in token
            self._signs[token] = ILLEGIBLE if unsure else self.signs[RENAMED.get(token, token)]
        return [self._signs[token] for token in tokens]

    def _read(self, tokens: list[str], readings: list[str]) -> list[int]:
        numbers, typed, part = [], "", 0
        for token, reading in zip(tokens, readings, strict=True):
            typed, part = (typed, part + 1) if reading == CONTINUED else (reading, 0)
            key = token, typed, part
            if key not in self._readings:
                self._readings[key] = self._new_reading(*key)
            numbers.append(self._readings[key])
        return numbers

    def _new_reading(self, token: str, typed: str, part: int) -> int:
        typed = _FLAGS.sub("", typed)
        if not typed or _UNSETTLED.search(typed) or self._signs[token] < FIRST_SIGN:
            return 0
        (printed,) = in_print(Line("", "", [Position(token, typed, "", False)], False)).positions
        return self.readings[f"{RENAMED.get(token, token)} {printed.reading} {part}"]


def texts_of(named: Iterable[tuple[TextName, Text]]) -> LibraryTexts:
    writer, names, ends, has_states = _Writer(), [], [0], []
    for name, text in named:
        writer.add(text)
        names.append(name)
        ends.append(len(writer.sign))
        has_states.append(bool(text.states))
    return LibraryTexts(
        np.asarray(writer.sign, np.int32),
        np.asarray(writer.reading, np.int32),
        np.array(ends, np.int32),
        np.array(has_states, bool),
        packed(names),
        packed(list(writer.signs)),
        packed(list(writer.readings)),
    )


def joined(first: LibraryTexts, second: LibraryTexts) -> LibraryTexts:
    """Both as one, in which the first's signs and readings keep their numbers."""
    signs, readings = (Numbering(unpacked(words, list[str])) for words in (first.signs, first.readings))
    return LibraryTexts(
        np.concatenate([first.sign, signs.numbers(second.signs)[second.sign]]),
        np.concatenate([first.reading, readings.numbers(second.readings)[second.reading]]),
        np.concatenate([first.start, first.start[-1] + second.start[1:]]),
        np.concatenate([first.has_states, second.has_states]),
        packed(unpacked(first.names, list[TextName]) + unpacked(second.names, list[TextName])),
        packed(list(signs)),
        packed(list(readings)),
    )


class Library:
    """The fragments in the order of their ids, then the chapters' manuscripts."""

    def __init__(self, texts: LibraryTexts) -> None:
        self.texts = texts
        self.names = unpacked(texts.names, list[TextName])
        self.signs = Numbering(unpacked(texts.signs, list[str]))
        self.readings = Numbering(unpacked(texts.readings, list[str]))

    def announce(self, learnt: str) -> None:
        """Say that something is being learnt from it, if that takes a while."""
        if len(self.names) > QUICKLY_LEARNT:
            logging.getLogger("gabari").info(
                f"Learning {learnt} from the workspace. It takes some seconds, once."
            )

    @cached_property
    def words(self) -> tuple[Numbering, Ints]:
        """The readings without their joiners, and each reading's number among those."""
        words = Numbering()
        return words, np.array([words[without_joiner(reading)] for reading in self.readings], np.int32)

    @cached_property
    def by_tablet(self) -> dict[str, list[int]]:
        """The texts that are records of each tablet."""
        found: dict[str, list[int]] = {}
        for text, name in enumerate(self.names):
            found.setdefault(name.tablet, []).append(text)
        return found

    @cached_property
    def by_name(self) -> dict[tuple[str, str], int]:
        """The texts by id and siglum."""
        return {name[:2]: text for text, name in enumerate(self.names)}

    @cached_property
    def line(self) -> Ints:
        """Each position's line among those of all texts."""
        return offsets(self.texts.sign == LINE_END)[:-1] - 1

    @cached_property
    def owner(self) -> Ints:
        """Each position's text."""
        return owners(self.texts.start)

    @cached_property
    def line_ends(self) -> Ints:
        return np.flatnonzero(self.texts.sign == LINE_END).astype(np.int32)

    @cached_property
    def sizes(self) -> Ints:
        """How many legible signs each text has."""
        return np.diff(offsets(self.texts.sign >= FIRST_SIGN)[self.texts.start])

    @cached_property
    def uses(self) -> Doubles:
        """How often each sign stands on the clay."""
        uses = np.bincount(self.texts.sign, minlength=len(self.signs)).astype(np.float64)
        uses[:FIRST_SIGN] = 0
        return uses

    def frequencies(self, count: int) -> Doubles:
        """The chance of each of so many signs. ILLEGIBLE stands for all that the workspace has not seen."""
        uses = np.pad(self.uses, (0, count - len(self.uses))) + 0.5
        uses[ILLEGIBLE] *= max(1, SIGNARY - count)
        return uses / uses.sum()  # type: ignore[no-any-return]

    @cached_property
    def _pairs(self) -> dict[int, Any]:
        from scipy.sparse import csr_array

        sign, size = self.texts.sign, len(self.signs)
        counts = csr_array((np.ones(len(sign[1:]), np.float32), (sign[:-1], sign[1:])), (size, size))
        return {1: counts, -1: counts.T.tocsr()}

    def neighbour_counts(self, sign: int, step: int, count: int) -> Doubles:
        """How often each of so many signs stands next to this one: after it for a step of 1, else before."""
        found = np.zeros(count)
        if sign < len(self.signs):
            pairs = self._pairs[step]
            entries = slice(pairs.indptr[sign], pairs.indptr[sign + 1])
            found[pairs.indices[entries]] = pairs.data[entries]
        found[:FIRST_SIGN] = 0
        return found


FRAGMENTS = Derived("fragment-signs", LibraryTexts, ("fragment",), before_stage="background", shared=True)
MANUSCRIPTS = Derived("manuscript-signs", LibraryTexts, ("chapter",), before_stage="background", shared=True)


def library(corpus: Corpus) -> Library:
    """The workspace's library, made when it is first needed."""

    def make() -> Library:
        manuscripts = MANUSCRIPTS.get(corpus.backend, lambda: texts_of(_manuscripts(corpus)))
        return Library(joined(_fragments(corpus), manuscripts))

    return corpus.backend.cache.remembered("library", ["fragment", "chapter"], make)


def _manuscripts(corpus: Corpus) -> Iterator[tuple[TextName, Text]]:
    stored = corpus.backend.documents
    for chapter in stored.chapters(stored.chapter_ids()):
        for manuscript in chapter.manuscripts:
            yield TextName(chapter.id, manuscript.siglum, manuscript.museum_number), manuscript


def _fragments(corpus: Corpus) -> LibraryTexts:
    index = corpus.backend.index

    def read(ordinals: NDArray[Any]) -> LibraryTexts:
        ids, transliterated = index.fragment_ids(), ordinals[index.catalogue().counted[ordinals]]
        fragments: Iterable[Fragment] = corpus.backend.documents.fragments(ids[n] for n in transliterated)
        return texts_of((TextName(fragment.id), fragment) for fragment in fragments)

    def update(built: LibraryTexts, changes: FragmentChanges) -> LibraryTexts:
        kept = [name.id not in changes.ids for name in unpacked(built.names, list[TextName])]
        fresh = read(changes.fresh)
        both = joined(built, fresh)
        current = np.flatnonzero(np.array(kept + [True] * len(fresh.has_states), bool))
        names, ordinals = unpacked(both.names, list[TextName]), index.fragment_ordinals()
        return both.take(current[np.argsort([ordinals[names[text].id] for text in current.tolist()])])

    return FRAGMENTS.updated(corpus.backend, lambda: read(np.arange(len(index.fragment_ids()))), update)
