"""One tablet beside the workspace: its duplicates, and the readings that are proposed for bare signs."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from indexer.arrays.lattice import UNREADABLE
from indexer.arrays.ragged import Ints
from indexer.core.hints import Hint
from indexer.text.documents import CONTINUED, RESTORED, Fragment, Line, Position
from searcher.alignment.notation import BORROWED, JOINERS, in_print
from searcher.corpus import Corpus
from searcher.tablet.comparison import Comparison
from searcher.tablet.duplicates import Duplicates, duplicates_of, with_chosen_signs
from searcher.tablet.library import library
from searcher.tablet.proposals import Transliteration
from searcher.tablet.readings import Reader, learnt_readings, sign_name, stored_spellings

SOURCES = 3
"""How many a proposal names."""
FEWEST_READINGS = 5000
"""Signs with a reading. With fewer to learn from, only a duplicate lends any."""

TOO_FEW_READINGS = Hint(
    "Too few signs in the workspace have readings to learn from, so signs keep their names. "
    "Fetch eBL's transliterations, or add your own.",
    terminal="Too few signs in the workspace have readings to learn from, so signs keep their names. "
    "`gabari fetch` without --quick gets eBL's transliterations, and `gabari add` takes your own.",
)

_COMPOUND = re.compile(r"\|[^|]*\||@\w+")
_READ = re.compile("[-.{a-zšṣṭḫĝŋ]")


class Study:
    """Each part is worked out when it is first needed."""

    def __init__(
        self, corpus: Corpus, tablet: Fragment, *, sign_names: bool = False, aligning: bool = True
    ) -> None:
        """With `sign_names`, no readings are proposed. Without `aligning`, no duplicates are searched for."""
        if _is_in_sign_names(tablet) and not corpus.has(tablet.id, "fragment"):
            tablet = replace(tablet, readings="")
        self.corpus, self._given, self._sign_names = corpus, tablet, sign_names
        self._library, self._table = library(corpus), corpus.signs()
        self._aligning = aligning
        self.tablet = with_chosen_signs(tablet, self._duplicates.lines) if tablet.lattice else tablet

    @cached_property
    def _duplicates(self) -> Duplicates:
        return duplicates_of(self.corpus, self._given) if self._aligning else Duplicates([], [])

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self._library, self.tablet, self._duplicates.same_tablet)

    @cached_property
    def aligned(self) -> dict[int, Ints]:
        """By line of the tablet: the library's lines that are aligned with it."""
        own, found = self.comparison, dict[int, list[int]]()
        for one in self._duplicates.lines:
            text = self._library.by_name.get(one.witness[:2])
            if text is not None and text not in own.own_records:
                found.setdefault(one.line, []).append(own.first_line(text) + one.witness_line)
        return {line: np.array(others, np.int32) for line, others in found.items()}

    @cached_property
    def _reader(self) -> Reader:
        return Reader(learnt_readings(self.corpus), self.comparison, self._table)

    @property
    def _can_read(self) -> bool:
        return not self._sign_names and stored_spellings(self.corpus).size >= FEWEST_READINGS

    def _lenders(self, lines: Ints) -> list[int]:
        """The texts of these lines that have readings."""
        texts = [self.comparison.text_of(line) for line in lines.tolist()]
        return [text for text in texts if text != self.comparison.own and self._reader.weight[text]]

    def with_readings(self, lines: Sequence[Line], aligned: dict[int, Ints] | None = None) -> list[Line]:
        """The lines, in which those without readings have proposed ones, with the state BORROWED."""
        bare = [n for n, line in enumerate(lines) if _is_bare(line) and not self._sign_names]
        if bare and not self._can_read:
            bare = [n for n in bare if aligned and n in aligned and self._lenders(aligned[n])]
        found = list(lines)
        if bare:
            signs = [[one.sign for one in lines[n].positions] for n in bare]
            lent = {row: aligned[n] for row, n in enumerate(bare) if aligned and n in aligned}
            for n, readings in zip(bare, self._reader.read(signs, lent), strict=True):
                found[n] = lines[n]._replace(positions=list(map(_proposed, lines[n].positions, readings)))
        return found

    @cached_property
    def transliteration(self) -> Transliteration:
        stored = list(self.tablet.stored_lines())
        wanted = not self._sign_names and any(map(_is_bare, stored))
        lines = self.with_readings(stored, self.aligned) if wanted else stored
        new = [line for line, before in zip(lines, stored, strict=True) if line is not before]
        if new and self.tablet.lattice:
            lines = _with_doubts(lines, self._given)
        written = (
            [one.reading or sign_name(one.sign, self._table) for one in line.positions] for line in lines
        )
        pairs = zip(self.tablet.signs.split(), self._given.signs.split(), strict=True)
        return Transliteration(
            replace(self.tablet, readings="\n".join(map(" ".join, written))),
            list(map(in_print, lines)),
            proposed=sum(one.sign not in UNREADABLE for line in new for one in line.positions),
            corrected=sum(ours != theirs for ours, theirs in pairs),
            sources=self._teachers() if new else (),
            notes=[TOO_FEW_READINGS] if wanted and not self._can_read else [],
            signs=self._table,
        )

    def _teachers(self) -> tuple[str, ...]:
        texts = [text for lines in self.aligned.values() for text in self._lenders(lines)]
        if self._can_read:
            weightiest = np.argsort(-self._reader.weight, kind="stable")[:SOURCES]
            texts += weightiest[self._reader.weight[weightiest] > 0].tolist()
        names = map(self.comparison.name, dict.fromkeys(texts))
        return tuple(f"{name.id} {name.siglum}".strip() for name in names)


def _with_doubts(lines: list[Line], photo: Fragment) -> list[Line]:
    """A `?` for each sign that the classifier takes to be more likely wrong than right."""
    guesses = iter(photo.lattice)

    def marked(one: Position) -> Position:
        p = sum(guess.p for guess in next(guesses, ()) if guess.sign == one.sign)
        value = one.reading.rstrip(JOINERS + "}")
        if p >= 1 - p or not value or value == CONTINUED or one.sign in UNREADABLE:
            return one
        return one._replace(reading=f"{value}?{one.reading[len(value) :]}")

    return [line._replace(positions=list(map(marked, line.positions))) for line in lines]


def _is_in_sign_names(tablet: Fragment) -> bool:
    """Whether it is typed in capitals without any joiner, as `AŠ BI NAG MA` is, and so is not yet read."""
    names = [word for word in _COMPOUND.sub("", tablet.readings).split() if word != "x"]
    return bool(tablet.readings) and not any(map(_READ.search, names))


def _is_bare(line: Line) -> bool:
    return bool(line.positions) and not any(one.reading for one in line.positions)


def _proposed(position: Position, reading: str) -> Position:
    is_marked = position.state != RESTORED and position.sign not in UNREADABLE
    return position._replace(reading=reading, state=BORROWED if is_marked else position.state)
