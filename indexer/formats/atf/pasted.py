"""Text that is pasted from a book, brought into ATF's layout before its signs are read.

In turn: headings such as `Obv.` are recognised, then a score's sigla; run-on text is cut into lines; prose is
dropped; and the number that begins a line, its head, is taken for a line number or left as a sign.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from indexer.core.errors import InputError
from indexer.formats.atf import labels, line_breaks, line_numbers, places, scores
from indexer.formats.atf.labels import CONTROL, EVERY, NUMBERED, TypedLine, value
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.line_numbers import Heads, is_marked
from indexer.formats.choices import Choice, Choices, Doubt

MIN_FAULTS_OF_PROSE = 5

_IN_NUMBER = re.compile(r"[0-9]+[.:][0-9]")
"""`1.30` and `0.5` are one number, and no line's label with a sign after it."""
_HINT = "A text line starts with its number, a full stop and a space; a comment starts with #."


@dataclass
class BookLayout:
    """Finds a document's headings, witnesses and line numbers, and drops its prose."""

    reader: LineReader
    warn: Callable[[int, str, str], None]
    doubt: Callable[[int, Doubt], None]
    choices: Choices
    is_atf: bool
    """Whether a header or a record says so."""
    is_preamble: bool = False
    """Before a file's first `&` line, only a line with a label is text."""

    def entries(self, lines: Sequence[TypedLine]) -> list[TypedLine]:
        """The lines with their labels. One that is left without a label is one of ATF's other lines."""
        if self.is_atf and (clean := _if_well_formed(lines)) is not None:
            return clean
        lines = [
            TypedLine(one.line, text) for one in lines for text in places.headings(one.text) or [one.text]
        ]
        lines = scores.with_sigla(lines, is_score=any(one.text.startswith("@score") for one in lines))
        if not self.is_atf and not any(one.siglum for one in lines):
            lines = list(line_breaks.at_slashes(line_breaks.at_numbers(lines, self.choices, self.doubt)))
        return list(self._labelled(self._without_prose(lines)))

    def _without_prose(self, lines: list[TypedLine]) -> list[TypedLine]:
        """Drop titles, remarks and translations. Numbers that stand alone join the line below."""
        heads, texts = self._heads(lines)
        trusts_numbers = self.is_atf or _is_score(lines)
        if not (trusts_numbers or self.is_preamble or any(map(is_marked, heads.values()))):
            self._refuse_prose([lines[n].text for n in texts[:50]])
        kept: list[TypedLine] = []
        for n, one in enumerate(lines):
            head = heads.get(n)
            if not _may_be_text(one) or len(texts) == 1 or (head and trusts_numbers):
                kept.append(one)
            elif self._is_prose(head["text"] if head else one.text, bool(head)):
                self._skip(one)
            elif not head and self._stands_alone(heads.get(n - 1)):
                kept[-1] = kept[-1]._replace(text=f"{kept[-1].text} {one.text}")
            else:
                kept.append(one)
        return kept

    def _stands_alone(self, head: re.Match[str] | None) -> bool:
        """Whether a number's text is on the next line. In ATF, such a number is an empty line."""
        return head is not None and not head["text"] and not self.is_atf

    def _heads(self, lines: list[TypedLine]) -> tuple[Heads, list[int]]:
        """The leading numbers of the lines that may be text, and all those lines."""
        texts = [n for n, one in enumerate(lines) if _may_be_text(one)]
        return {n: head for n in texts if (head := self._head(lines[n].text))}, texts

    def _head(self, text: str) -> re.Match[str] | None:
        """What begins a line, if that could be its number."""
        labelled, numbered = labels.PLACED.match(text), NUMBERED.match(text)
        if numbered and is_marked(numbered):
            # `r. 1 a-na` is line 1 of the reverse, but in ATF a line can be called `r`.
            return labelled if self.is_atf and labelled else numbered
        if Choice.AMOUNTS in self.choices.stated or _IN_NUMBER.match(text):
            return labelled
        return labelled or numbered

    def _is_prose(self, text: str, is_numbered: bool) -> bool:
        """Whether most of a line's words are unknown, and it has no hyphens. A numbered line needs more."""
        row = self.reader.read(text)
        unknown = len(row.unknown)
        if is_numbered:
            return unknown > 2 and 2 * unknown > len(row.states) and "-" not in text
        is_remark = text[0] == "(" and text[-1] == ")" and unknown
        return bool(not row.states or is_remark or (2 * unknown > len(row.states) and "-" not in text[:20]))

    def _refuse_prose(self, texts: list[str]) -> None:
        """Raise one error for a file of prose, rather than a warning for each of its words."""
        rows = [self.reader.read(text) for text in texts]
        faults = [fault for row in rows for fault in row.faults]
        if len(faults) >= max(MIN_FAULTS_OF_PROSE, sum(len(row.states) for row in rows) / 2):
            raise InputError(
                f'this is not a transliteration: most of it is unknown, starting with "{texts[0][:40]}"',
                faults[0].hint
                if "𒀀" <= texts[0][0] <= "𒕃"
                else "gabari reads ATF (1. a-na {d}UTU), Word, tables, sign strings, JSON and Oracc's zips.",
            )

    def _skip(self, entry: TypedLine) -> None:
        self.warn(
            entry.line, f'the line that starts with "{_first_word(entry)}" is not ATF, and is skipped', _HINT
        )

    def _labelled(self, lines: list[TypedLine]) -> Iterator[TypedLine]:
        """Give each text line its label: its own number, or one that is counted from its neighbours'."""
        heads, texts = self._heads(lines)
        numbers, counted = self._line_numbers(lines, heads, texts)
        in_atf = {n for n in heads if labels.PLACED.match(lines[n].text)}
        if 2 * len(in_atf) > len(numbers):
            self._warn_of_malformed(lines, numbers, in_atf)
        else:
            self._say_which(lines, heads, numbers)
        if not heads and (margin := line_numbers.in_right_margin([lines[n].text for n in texts])):
            row, doubt = margin
            self.doubt(lines[texts[row]].line, doubt)
        # In ATF every line needs its own number, unless they are given for every fifth.
        if self.is_atf and in_atf and all(value(head) % EVERY for head in numbers.values()):
            counted = None
        for n, one in enumerate(lines):
            if head := numbers.get(n):
                yield from (TypedLine(one.line, heading) for heading in places.headings_of(head))
                yield one._replace(text=head["text"], label=head["label"])
            elif not _may_be_text(one):
                yield one
            elif counted is not None:
                yield one._replace(label=counted.get(n, ""))
            else:
                yield from self._lacking_its_number(one)

    def _warn_of_malformed(self, lines: list[TypedLine], numbers: Heads, in_atf: set[int]) -> None:
        for n, head in numbers.items():
            if n not in in_atf and not head["side"]:
                message = f'malformed line number in "{_first_word(lines[n])}", read as "{head["label"]}. "'
                self.warn(lines[n].line, message, _HINT)

    def _lacking_its_number(self, entry: TypedLine) -> Iterator[TypedLine]:
        """Warn of a line without its number, and keep it unless it is more likely a remark."""
        row = self.reader.read(entry.text)
        if self.is_preamble or 3 * len(row.faults) >= len(row.states):
            self._skip(entry)
        else:
            self.warn(
                entry.line, f'the line that starts with "{_first_word(entry)}" has no line number', _HINT
            )
            yield entry._replace(label="")

    def _line_numbers(
        self, lines: list[TypedLine], heads: Heads, texts: list[int]
    ) -> tuple[Heads, dict[int, str] | None]:
        """The heads that are line numbers, and the labels between them: None if every line needs one."""
        is_stated = Choice.LINE_NUMBERS in self.choices.stated
        if self.is_preamble or _is_score(lines):
            return heads, None
        if line_numbers.number_every_line(heads, texts):
            return heads if is_stated else line_numbers.without_strays(heads), None
        # The count may go on from side to side, or start anew on each.
        numbers = _occasional(texts, heads)
        counted: dict[int, str] = {}
        for side in _sides(lines, heads, texts):
            numbers |= _occasional(side, heads)
            own = {row: heads[n] for row, n in enumerate(side) if n in (heads if is_stated else numbers)}
            counted |= {side[row]: label for row, label in line_numbers.counted(own, len(side)).items()}
        return heads if is_stated else dict(sorted(numbers.items())), counted

    def _say_which(self, lines: list[TypedLine], heads: Heads, numbers: Heads) -> None:
        """Say how the bare numbers at the start of lines are read."""
        if Choice.LINE_NUMBERS in self.choices.stated:
            return
        if taken := [n for n, head in numbers.items() if not is_marked(head)]:
            own = [heads[n] for n in taken]
            is_usual = 2 * sum(map(line_numbers.is_amount, own)) < len(own)
            self.doubt(lines[taken[0]].line, line_numbers.taken_for_line_numbers(own, is_usual=is_usual))
        if left := [n for n in heads if n not in numbers]:
            own = [heads[n] for n in left]
            rise = all(value(above) < value(head) for above, head in pairwise(own))
            could_count = rise and (len(own) > 1 or value(own[0]) % EVERY == 0)
            is_usual = bool(numbers) or not could_count
            self.doubt(lines[left[0]].line, line_numbers.taken_for_amounts(own, is_usual=is_usual))


def _sides(lines: list[TypedLine], heads: Heads, texts: list[int]) -> list[list[int]]:
    """The text lines of each side or column."""
    sides: list[list[int]] = []
    for above, n in pairwise([-1, *texts]):
        has_heading = any(one.text.startswith("@") for one in lines[above + 1 : n])
        if has_heading or not sides or (n in heads and heads[n]["side"]):
            sides.append([])
        sides[-1].append(n)
    return sides


def _occasional(rows: list[int], heads: Heads) -> Heads:
    """The heads that number every second, third or fifth of these lines."""
    own = line_numbers.occasional({row: heads[n] for row, n in enumerate(rows) if n in heads}, len(rows))
    return {rows[row]: head for row, head in own.items()}


def _is_score(lines: list[TypedLine]) -> bool:
    """Whether some lines have their labels already, which only a witness's have."""
    return any(one.label is not None for one in lines)


def _first_word(entry: TypedLine) -> str:
    return entry.text.split()[0][:40]


def _if_well_formed(lines: Sequence[TypedLine]) -> list[TypedLine] | None:
    """The entries, if every text line is as ATF wants it."""
    found = []
    for one in lines:
        if one.text.startswith(CONTROL):
            found.append(one)
        elif (line := labels.LABELLED.match(one.text)) and one.text[0] != "§":
            found.append(TypedLine(one.line, line["text"], line["label"]))
        else:
            return None
    return found


def _may_be_text(entry: TypedLine) -> bool:
    return entry.label is None and not entry.text.startswith(CONTROL)
