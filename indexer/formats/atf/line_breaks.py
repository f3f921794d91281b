"""Cutting a text that a book has run into a paragraph into its lines, at their numbers or at slashes."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from indexer.formats.atf import labels
from indexer.formats.atf.labels import TypedLine
from indexer.formats.atf.places import PLACE
from indexer.formats.choices import Choice, Choices, Doubt
from indexer.text.normalise import LOWERED, RAISED_DIGITS

Marks = dict[int, list[re.Match[str]]]
"""The run-in numbers of each entry that has any."""

_NUMBER = r"(?P<n>[0-9]{1,4})"
_START = rf"(?<!\S)(?![xX]+[ ?!*'])(?:^|(?![oOiI][ ?!*'])){PLACE}"
"""In running text, x and i before a number are signs and no columns."""
_BARE = re.compile(rf"{_START}{_NUMBER}(?!\S)")
_RAISED = re.compile(rf"{_START}[(⁽]?(?P<n>[{RAISED_DIGITS}]{{1,4}})'*[)⁾]?")
_BRACKETED = re.compile(rf"(?<!\S)\({PLACE}{_NUMBER}'*[a-z]?(?:-[0-9]+'*)?\)")
_MARKED = re.compile(rf"{_START}{_NUMBER}(?:'*[.)]|'+)(?!\S)")
_STYLES = (_BRACKETED, _MARKED, _RAISED, _BARE)
"""`(3)`, `3.`, `³` and `3`, from the surest to the most doubtful."""
_SLASH = re.compile(r"(?<!\S)//?(?!\S)")


def at_numbers(
    entries: Sequence[TypedLine], choices: Choices, doubt: Callable[[int, Doubt], None]
) -> Sequence[TypedLine]:
    """A line for each run-in number: `(1) a-na (2) qí-bi`. Where the paragraph wraps means nothing."""
    texts = {n: one.text for n, one in enumerate(entries) if not one.text.startswith(labels.CONTROL)}
    labelled = sum(bool(labels.LABELLED.match(text)) for text in texts.values())
    # Where most lines have ATF's labels, only a number of that style can begin a further line.
    for style in _STYLES if 2 * labelled <= len(texts) else [_MARKED]:
        marks = _counting(texts, style)
        every = [mark for some in marks.values() for mark in some]
        inside = sum(mark.start() > 0 for mark in every)
        if style is _BARE:
            are_run_in = len(every) >= 3 and 2 * inside > len(every) and every[0].start() == 0
            if not are_run_in or Choice.AMOUNTS in choices.stated:
                continue
            if Choice.LINE_NUMBERS not in choices.stated:
                message = f"{every[0]['n']} to {every[-1]['n']} count upwards, and are read as line numbers"
                hint = f"If they stand on the clay, {Choice.AMOUNTS.advice}."
                doubt(entries[min(marks)].line, Doubt("line numbers", message, hint))
        if len(every) > 1 and (inside or style is _RAISED):
            return _cut(entries, marks, wraps=inside > 0)
        if len(every) > 1:
            break
    return entries


def _counting(texts: dict[int, str], style: re.Pattern[str]) -> Marks:
    """By entry, the numbers of this style that go on from the one before, or begin a line or a side."""
    marks: Marks = {}
    last = None
    for n, text in texts.items():
        for mark in style.finditer(text):
            number = int(mark["n"].translate(LOWERED))
            if style is _BARE:
                fits = last is None or number == last + 1 or bool(mark["side"])
            else:
                fits = (
                    last is None
                    or 0 < number - last <= 5
                    or not mark.start()
                    or number == 1
                    or bool(mark["side"])
                )
            if fits and not (n in marks and mark.start() <= marks[n][-1].end() + 1):
                marks.setdefault(n, []).append(mark)
                last = number
    return marks


def _cut(entries: Sequence[TypedLine], marks: Marks, *, wraps: bool) -> list[TypedLine]:
    found: list[TypedLine] = []
    for n, entry in enumerate(entries):
        own = marks.get(n, [])
        if before := entry.text[: own[0].start() if own else None].strip():
            _append(found, TypedLine(entry.line, before), wraps)
        for mark, stop in zip(own, [*(mark.start() for mark in own[1:]), None], strict=False):
            label, text = mark[0].translate(LOWERED).strip("()⁽⁾."), entry.text[mark.end() : stop]
            found.append(TypedLine(entry.line, f"({label}) {text.strip(' /|')}"))
    return found


def at_slashes(entries: Sequence[TypedLine]) -> Sequence[TypedLine]:
    """A line for each stretch between slashes. In ATF, and among numbered lines, a slash is a sign."""
    texts = [one.text for one in entries if not one.text.startswith(labels.CONTROL)]
    slashed = sum("/" in text and bool(_SLASH.search(text)) for text in texts)
    if not slashed or any(map(labels.LABELLED.match, texts)):
        return entries
    numbers = [int(line["first"]) for line in map(labels.NUMBERED.match, texts) if line]
    if any(number == above + 1 for above, number in pairwise(numbers)):
        return entries
    paragraphs: list[TypedLine] = []
    for entry in entries:
        _append(paragraphs, entry, 2 * slashed >= len(texts) and not _is_numbered(entry.text))
    return [
        TypedLine(one.line, text.strip())
        for one in paragraphs
        for text in ([one.text] if one.text.startswith(labels.CONTROL) else _SLASH.split(one.text))
        if text.strip()
    ]


def _is_numbered(text: str) -> bool:
    line = labels.NUMBERED.match(text)
    return bool(line and labels.is_surely_numbered(line))


def _append(entries: list[TypedLine], entry: TypedLine, goes_on: bool) -> None:
    if goes_on and entries and not any(one.text.startswith(labels.CONTROL) for one in (entries[-1], entry)):
        entries[-1] = entries[-1]._replace(text=f"{entries[-1].text} {entry.text}")
    else:
        entries.append(entry)
