"""A score edition as an ATF score, which `add --chapters` reads back."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

from indexer.core.errors import InputError
from indexer.core.hints import GET_SIGN_TABLE
from indexer.formats import written_score
from indexer.formats.atf.labels import as_word
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.reader import AtfReader
from indexer.formats.atf.typography import plain
from indexer.formats.batch import Batch
from indexer.formats.written_score import (
    Written,
    WrittenChapter,
    WrittenLine,
    WrittenWitness,
    one_line,
    score_number,
)
from indexer.text.documents import ILLEGIBLE, Line, Position
from indexer.text.usual_names import usual_name
from searcher.alignment.notation import joined, words
from searcher.edition.score_edition import ScoreEdition, ScoreLine, Witness

INFERRED = "# The lines marked as inferred have no edition's number: their place follows from the witnesses."
LEAVE = "# Leave the lines below as they are. By them, gabari tells what you have changed above."


class _Speller:
    """Writes lines so that the reader finds the same signs in them, and checks that it does."""

    def __init__(self, reader: LineReader) -> None:
        self._table, self._reader = reader.graphemes.table, reader
        self._name = lru_cache(None)(self._spelled)

    def _signs(self, text: str) -> str:
        row = self._reader.read(plain(text))
        return "" if row.faults or row.doubts else row.signs

    def _spelled(self, token: str) -> str:
        """The plainest name that is read as this token. `x(NAME)` and `|NAME.|` give unlisted ones."""
        if token == ILLEGIBLE:
            return "x"
        table, parts = self._table, token.split("/")
        if len(parts) > 1:
            names = ["/".join(map(self._name, parts)), "/".join(f"x({table.name(part)})" for part in parts)]
        else:
            name = table.name(token)
            sign = table.by_name.get(name)
            readings = [value.reading for value in sign.values[:3]] if sign else []
            names = [usual_name(token, table), name, token, *readings, f"x({name})", f"|{name}.|"]
        exact = (name for name in names if self._signs(name) == token)
        # Old strings have a few tokens, such as IDIM, that are now read as the sign's number.
        if (found := next(exact, token if self._signs(token) else None)) is None:
            logging.getLogger("gabari").warning("ATF has no way to write the sign %s: it stands as x.", token)
        return found or "x"

    def text(self, line: Line) -> str:
        """As it was typed if that gives its signs; else sign by sign, with the readings that do."""
        if any(position.reading for position in line.positions):
            typed = joined(words(line.positions, line.ends_in_gap, self._table))
            if self._signs(typed) == " ".join(position.sign for position in line.positions):
                return typed
        return " ".join(filter(None, words(list(map(self._alone, line.positions)), line.ends_in_gap, None)))

    def _alone(self, position: Position) -> Position:
        sign, reading, state, after_gap = position
        reading = reading.strip("{}-.+:;")
        return Position(
            sign, reading if reading and self._signs(reading) == sign else self._name(sign), state, after_gap
        )


def _sigla(edition: ScoreEdition) -> list[str]:
    """The witnesses' sigla as ATF takes them: one word each, and no two alike."""
    words = (re.sub(r"^\W+", "", as_word(plain(witness.text.siglum)))[:34] for witness in edition.witnesses)
    return written_score.distinct([word or "A" for word in words])


def _heading(line: ScoreLine) -> Iterator[str]:
    if line.part != "text":
        yield "@colophon" if line.part == "colophon" else written_score.UNPLACED
        yield f"# {one_line(line.heading)}"
        return
    number = score_number(line.number)
    yield f"{number}. %n {one_line(line.reconstruction)}" if line.reconstruction.strip() else f"{number}. "
    if line.translation:
        yield f"#tr.en: {one_line(line.translation)}"
    if line.inferred:
        yield "# inferred"


def _number(line: ScoreLine) -> str:
    """What the reader will say of the place of a witness's line that stands here."""
    if line.part == "text":
        return score_number(line.number)
    return written_score.COLOPHON if line.part == "colophon" else ""


def _as_written(witness: Witness, siglum: str, lines: dict[int, WrittenLine]) -> WrittenWitness:
    text = witness.text
    return WrittenWitness(
        written_as=siglum,
        siglum=text.siglum,
        museum_number=text.museum_number,
        joins=text.joins,
        other_numbers=text.other_numbers,
        is_bare=not text.states and not text.readings,
        lines=tuple(lines[n] for n in sorted(lines)),
    )


def as_atf(edition: ScoreEdition) -> str:
    """A witness's line stands whole, under the first line of the score that it reaches into."""
    if edition.signs is None:
        raise InputError("ATF needs the sign table", GET_SIGN_TABLE)
    head = written_score.header(edition.chapter, edition.name)
    speller, sigla = _Speller(AtfReader(edition.signs, Batch()).dialect(head)), _sigla(edition)
    texts = [list(witness.text.stored_lines()) for witness in edition.witnesses]
    keys = [written_score.line_keys(witness.text) for witness in edition.witnesses]
    written: list[dict[int, WrittenLine]] = [{} for _ in edition.witnesses]
    out = [head, "@score matrix parsed"]
    for siglum, witness in zip(sigla, edition.witnesses, strict=True):
        if witness.about:
            out.append(f"# {siglum}: {one_line(witness.about)}")
    if any(line.inferred for line in edition.lines):
        out.append(INFERRED)
    for line in edition.lines:
        out += ["", *_heading(line)]
        for w, n in line.sources:
            if n not in written[w]:
                text = speller.text(texts[w][n])
                written[w][n] = WrittenLine(keys[w][n], written_score.digest(text), _number(line))
                out.append(f"{sigla[w]}_{keys[w][n]}: {text}".rstrip())
    numbers = tuple(score_number(line.number) for line in edition.lines if line.part == "text")
    about: list[Written] = [WrittenChapter(edition.chapter, edition.name, numbers)]
    about += map(_as_written, edition.witnesses, sigla, written)
    return "\n".join([*out, "", LEAVE, *map(written_score.comment, about), ""])
