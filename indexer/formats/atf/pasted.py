"""The one step in front of the ATF reader: lines as books set them, to ATF's labels, sigla and headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from indexer.core.errors import InputError
from indexer.formats.atf import labels, line_breaks, places, scores
from indexer.formats.atf.labels import CONTROL, EVERY, NUMBERED, Entry
from indexer.formats.atf.line import LineReader

MIN_FAULTS_OF_PROSE = 5

_HINT = "A text line starts with its number, a full stop and a space; a comment starts with #."
Heads = dict[int, re.Match[str]]


@dataclass
class Layout:
    reader: LineReader
    warn: line_breaks.Warn
    is_atf: bool
    """Whether a header or a record says so."""
    is_preamble: bool = False
    """Before a file's first `&` line, only a line with a label is text."""

    def entries(self, lines: Sequence[Entry]) -> list[Entry]:
        """The lines with their labels. One that is left without a label is one of ATF's other lines."""
        if self.is_atf and (clean := _clean(lines)) is not None:
            return clean
        lines = [Entry(one.line, text) for one in lines for text in places.headings(one.text) or [one.text]]
        lines = scores.with_sigla(lines, is_score=any(one.text.startswith("@score") for one in lines))
        if not self.is_atf and not any(one.siglum for one in lines):
            lines = list(line_breaks.at_slashes(line_breaks.at_numbers(lines, self.warn)))
        return list(self._labelled(self._without_prose(lines)))

    def _without_prose(self, lines: list[Entry]) -> list[Entry]:
        """Without titles, remarks and translations. Numbers that stand alone join the line below."""
        texts = {n: one.text for n, one in enumerate(lines) if _is_open(one)}
        heads = {n: head for n, text in texts.items() if (head := self._head(text))}
        is_score = any(one.label is not None for one in lines)
        if not (self.is_atf or self.is_preamble or is_score or any(map(_is_sure, heads.values()))):
            self._refuse_prose(list(texts.values())[:50])
        kept: list[Entry] = []
        for n, one in enumerate(lines):
            head = heads.get(n)
            is_exempt = n not in texts or len(texts) == 1 or (head and (self.is_atf or is_score))
            if not is_exempt and self._is_prose(head["text"] if head else one.text, bool(head)):
                self._skip(one)
            elif n in texts and not head and n - 1 in heads and not heads[n - 1]["text"] and not self.is_atf:
                kept[-1] = kept[-1]._replace(text=f"{kept[-1].text} {one.text}")
            else:
                kept.append(one)
        return kept

    def _head(self, text: str) -> re.Match[str] | None:
        """`r. 1 a-na` is line 1 of the reverse, but in ATF a line can be called `r`."""
        numbered = NUMBERED.match(text)
        if numbered and not self.is_atf and _is_sure(numbered):
            return numbered
        return labels.PLACED.match(text) or numbered

    def _is_prose(self, text: str, is_numbered: bool) -> bool:
        row = self.reader.read(text)
        unknown = sum(fault.message.startswith("unknown") for fault in row.faults)
        if is_numbered:
            return unknown > 2 and 2 * unknown > len(row.states) and "-" not in text
        is_remark = text[0] == "(" and text[-1] == ")" and unknown
        return bool(not row.states or is_remark or (2 * unknown > len(row.states) and "-" not in text[:20]))

    def _refuse_prose(self, texts: list[str]) -> None:
        rows = [self.reader.read(text) for text in texts]
        faults = [fault for row in rows for fault in row.faults]
        if len(faults) >= max(MIN_FAULTS_OF_PROSE, sum(len(row.states) for row in rows) / 2):
            raise InputError(
                f'this is not a transliteration: most of it is unknown, starting with "{texts[0][:40]}"',
                faults[0].hint
                if "𒀀" <= texts[0][0] <= "𒕃"
                else "gabari reads ATF (1. a-na {d}UTU), Word, tables, sign strings, JSON and Oracc's zips.",
            )

    def _skip(self, entry: Entry) -> None:
        first = entry.text.split()[0][:40]
        self.warn(entry.line, f'the line that starts with "{first}" is not ATF, and is skipped', _HINT)

    def _labelled(self, lines: list[Entry]) -> Iterator[Entry]:
        texts = [n for n, one in enumerate(lines) if _is_open(one)]
        heads = {n: head for n in texts if (head := self._head(lines[n].text))}
        in_atf = {n for n in heads if labels.PLACED.match(lines[n].text)}
        is_score = any(one.label is not None for one in lines)
        all_have_one = self.is_preamble or is_score or _are_numbered(heads, texts)
        counted: dict[int, str] = {}
        if not all_have_one:
            heads, counted = self._some_numbered(lines, heads, texts)
            all_have_one = (
                self.is_atf and bool(in_atf) and not any(_first(h) % EVERY == 0 for h in heads.values())
            )
        for n, one in enumerate(lines):
            if head := heads.get(n):
                if n not in in_atf and 2 * len(in_atf) > len(heads) and not head["side"]:
                    first = one.text.split()[0][:40]
                    self.warn(
                        one.line, f'malformed line number in "{first}", read as "{head["label"]}. "', _HINT
                    )
                yield from (Entry(one.line, heading) for heading in places.headings_of(head))
                yield one._replace(text=head["text"], label=head["label"])
            elif not _is_open(one):
                yield one
            elif not all_have_one:
                yield one._replace(label=counted.get(n, ""))
            elif self.is_preamble or self._is_doubtful(one.text):
                self._skip(one)
            else:
                first = one.text.split()[0][:40]
                self.warn(one.line, f'the line that starts with "{first}" has no line number', _HINT)
                yield one._replace(label="")

    def _is_doubtful(self, text: str) -> bool:
        row = self.reader.read(text)
        return 3 * len(row.faults) >= len(row.states)

    def _some_numbered(
        self, lines: list[Entry], heads: Heads, texts: list[int]
    ) -> tuple[Heads, dict[int, str]]:
        """The heads that are line numbers where most lines have none, and the numbers of the others."""
        sides: list[list[int]] = []
        for above, n in pairwise([-2, *texts]):
            is_new = any(one.text.startswith("@") for one in lines[above + 1 : n]) or (
                n in heads and heads[n]["side"]
            )
            if is_new or not sides:
                sides.append([])
            sides[-1].append(n)
        numbers: Heads = {}
        counted: dict[int, str] = {}
        for side in sides:
            own = _line_numbers({row: heads[n] for row, n in enumerate(side) if n in heads})
            numbers |= {side[row]: head for row, head in own.items()}
            counted |= {side[row]: label for row, label in _counted(own, len(side)).items()}
        doubtful = [n for n in heads if n not in numbers]
        if (
            not numbers
            and 0 < 3 * len(doubtful) <= len(texts)
            and not any(_first(heads[n]) % EVERY for n in heads)
        ):
            self.warn(
                lines[doubtful[0]].line,
                f'"{heads[doubtful[0]]["label"]}" may be a line number, but is read as a sign',
                "If it is a line number, put a full stop after it.",
            )
        return numbers, counted


def _clean(lines: Sequence[Entry]) -> list[Entry] | None:
    """The entries, if every text line is as ATF wants it."""
    found = []
    for one in lines:
        if one.text.startswith(CONTROL):
            found.append(one)
        elif (line := labels.LABELLED.match(one.text)) and one.text[0] != "§":
            found.append(Entry(one.line, line["text"], line["label"]))
        else:
            return None
    return found


def _is_open(entry: Entry) -> bool:
    return entry.label is None and not entry.text.startswith(CONTROL)


def _is_sure(head: re.Match[str]) -> bool:
    return head.re is not NUMBERED or labels.is_surely_numbered(head)


def _first(head: re.Match[str]) -> int:
    digits = re.search("[0-9]{1,9}", head["label"])
    return int(digits[0]) if digits else -1


def _are_numbered(heads: Heads, texts: list[int]) -> bool:
    """Whether every line is meant to have a number. Those of an account are on the clay."""
    pairs = list(pairwise(heads.values()))
    steps = [_first(head) == int(above.groupdict().get("last") or _first(above)) + 1 for above, head in pairs]
    if 2 * len(heads) <= len(texts):  # long lines may run over
        return bool(steps) and all(steps) and texts[0] in heads
    like_labels = [
        step or _is_sure(head) or bool(head["mark"]) for step, (_, head) in zip(steps, pairs, strict=True)
    ]
    return 2 * sum(like_labels) >= len(like_labels) if pairs else all(map(_is_sure, heads.values()))


def _line_numbers(heads: Heads) -> Heads:
    """Of the numbers that lead some rows of a side, those that are marked, or that fit their rows."""
    fifths = {row: head for row, head in heads.items() if _first(head) % EVERY == 0 and not head["column"]}
    rows = {row for row, head in heads.items() if _is_sure(head)}
    rows |= {row for row, head in fifths.items() if _first(head) == row + 1}
    for (above, upper), (row, head) in pairwise(sorted((fifths | {row: heads[row] for row in rows}).items())):
        step = _first(head) - _first(upper)
        if step > 0 and step <= row - above <= step * 1.5:
            rows |= {above, row}
    if 0 in heads and rows and 0 <= min(rows) - (_first(heads[min(rows)]) - _first(heads[0])) <= 1:
        rows.add(0)
    return {row: heads[row] for row in sorted(rows)}


def _counted(numbers: Heads, rows: int) -> dict[int, str]:
    """The labels of the rows between numbered ones, where the count comes out right."""
    counted: dict[int, str] = {}
    for above, below in pairwise([None, *numbers, None]):
        anchor = below if above is None else above
        if anchor is None or _first(numbers[anchor]) < 0:
            continue
        offset, primes = _first(numbers[anchor]) - anchor, "'" * numbers[anchor]["label"].count("'")
        if below is None or _first(numbers[below]) - below == offset:
            between = range(0 if above is None else above + 1, rows if below is None else below)
            counted |= {row: f"{row + offset}{primes}" for row in between if row + offset > 0}
    return counted
