"""A score edition as an ATF score, which `add --chapters` reads back."""

import logging
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from indexer.core.errors import InputError
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.reader import Reader
from indexer.formats.atf.typography import plain
from indexer.formats.batch import Batch
from indexer.text.documents import ILLEGIBLE, Line, Position
from indexer.text.usual_names import usual_name
from searcher.alignment.notation import joined, words
from searcher.edition.score_edition import ScoreEdition, ScoreLine, Source


class _Speller:
    """Writes lines so that the reader finds the same signs in them, and checks that it does."""

    def __init__(self, reader: LineReader) -> None:
        self._table, self._reader = reader.graphemes.table, reader
        self._name = lru_cache(None)(self._spelled)

    def _signs(self, text: str) -> str:
        row = self._reader.read(plain(text))
        return "" if row.faults else row.signs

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


def _word(text: str) -> str:
    """What can stand in a siglum or a label."""
    return re.sub(r"[\s_:\[\]{}]+", "-", text.strip())


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _sigla(edition: ScoreEdition) -> list[str]:
    sigla: list[str] = []
    for witness in edition.witnesses:
        siglum = re.sub(r"^[\W]+", "", _word(witness.text.siglum))[:36] or "A"
        sigla.append(siglum if siglum not in sigla else f"{siglum}-{len(sigla) + 1}")
    return sigla


def _in_tablet_order(lines: Sequence[ScoreLine]) -> Iterator[tuple[int, Source]]:
    """Each source with its line's place, in the score's order as far as every witness keeps its own.

    The reader takes a witness's lines as they come, so one that the score moves stays in its tablet's order.
    """
    own: dict[int, list[tuple[int, int]]] = {}
    for place, line in enumerate(lines):
        for witness, n in line.sources:
            own.setdefault(witness, []).append((n, place))
    entries: list[tuple[int, bool, int, int, int]] = []
    for witness, listed in own.items():
        listed.sort()
        steady, turn = _longest_rise([place for _, place in listed]), -1
        for k, (n, place) in enumerate(listed):
            turn = place if k in steady else turn
            # A line that is out of turn comes after all that are in it; its successors do not overtake it.
            entries.append(
                (turn, k not in steady or (k > 0 and entries[-1][:2] == (turn, True)), witness, n, place)
            )
    return ((place, (witness, n)) for *_, witness, n, place in sorted(entries))


def _longest_rise(values: Sequence[int]) -> set[int]:
    """The indexes of a longest subsequence that never falls."""
    ends: list[tuple[int, int]] = []
    before = []
    for n, value in enumerate(values):
        at = bisect_left(ends, (value, n))
        before.append(ends[at - 1][1] if at else -1)
        ends[at : at + 1] = [(value, n)]
    chosen, n = set(), ends[-1][1]
    while n >= 0:
        chosen.add(n)
        n = before[n]
    return chosen


def _heading(line: ScoreLine) -> Iterator[str]:
    if line.part != "text":
        yield from ["@colophon"] * (line.part == "colophon") + [f"# {line.heading}"]
        return
    number = _word(line.number)[:39]
    number += "0" * (not re.search(r"[0-9]|^[A-Za-z]'*$", number))
    yield f"{number}. " + f"%n {_one_line(line.reconstruction)}" * bool(line.reconstruction)
    if line.translation:
        yield f"#tr.en: {_one_line(line.translation)}"


def as_atf(edition: ScoreEdition) -> str:
    if edition.signs is None:
        raise InputError(
            "ATF needs the sign table", "Run `gabari fetch --quick` or `gabari add --signs FILE`."
        )
    head = f"&{_one_line(edition.chapter).replace('=', '-')}" + f" = {_one_line(edition.name)}" * bool(
        edition.name
    )
    speller, sigla = _Speller(Reader(edition.signs, Batch()).dialect(head)), _sigla(edition)
    texts = [list(witness.text.stored_lines()) for witness in edition.witnesses]
    out = [head, "@score matrix parsed"]
    out += (
        f"# {siglum}: {_one_line(w.about)}"
        for siglum, w in zip(sigla, edition.witnesses, strict=True)
        if w.about
    )
    if any(line.inferred for line in edition.lines):
        out.append(
            "# The lines marked as inferred have no edition's number: their place follows from the witnesses."
        )
    written, in_colophon = 0, False
    for place, entries in groupby(
        [*_in_tablet_order(edition.lines), (len(edition.lines), (0, 0))], lambda entry: entry[0]
    ):
        for unattested in (line for line in edition.lines[written:place] if not line.sources):
            out += ["", *_heading(unattested)]
        if place == len(edition.lines):
            break
        line, written = edition.lines[place], max(written, place)
        out += ["", *["@end colophon"] * (in_colophon and line.part != "colophon"), *_heading(line)]
        in_colophon = line.part == "colophon"
        out += ["# inferred"] * line.inferred
        for _, (witness, n) in entries:
            own = texts[witness][n]
            out += [f"x{witness + 1}.{n + 1}. "] * (line.part == "not placed")
            where = "_".join(map(_word, [*own.place.split(), own.label or str(n + 1)]))[-60:]
            out.append(f"{sigla[witness]}_{where}: {speller.text(own)}".rstrip())
    return "\n".join(out) + "\n"
