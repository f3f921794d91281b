"""Where a hit lies, in a few words: `2'–5'` of the fragment, `14–17` of the chapter."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from indexer.text.documents import Manuscript, Text
from indexer.text.names import in_order
from searcher.alignment.traceback import LineMatches

MOST_RANGES = 3
JOINED = 3
"""Lines this close are named as one range."""


class Passage(NamedTuple):
    """Lines of a fragment that run beside lines of one manuscript. They count from 0; a stop is excluded."""

    start: int
    stop: int
    siglum: str
    manuscript_start: int
    manuscript_stop: int
    bits: float


class Ranges(NamedTuple):
    fragment_lines: str = ""
    siglum: str = ""
    chapter_lines: str = ""
    passages: tuple[Passage, ...] = ()


def in_place(place: str, label: str) -> str:
    """`o ii 3'`, but `side 1: 3`."""
    colon = ":" if place[-1:].isdigit() else ""
    return f"{place}{colon} {label}".strip()


def line_names(text: Text) -> list[str]:
    """A lasting name for each line: its place and label, and a count if those recur."""
    seen: Counter[str] = Counter()
    names = []
    for n in range(text.signs.count("\n") + 1):
        name = in_place(text.places[n] if text.places else "", text.labels[n] if text.labels else str(n + 1))
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _named(lines: Iterable[int], label: Callable[[int], str], place: Callable[[int], str]) -> str:
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and line - runs[-1][1] <= JOINED and place(line) == place(runs[-1][1]):
            runs[-1][1] = line
        else:
            runs.append([line, line])
    names = [
        in_place(place(first), label(first) if first == last else f"{label(first)}–{label(last)}")
        for first, last in runs[:MOST_RANGES]
    ]
    if len(runs) > MOST_RANGES:
        names.append("…")
    return ", ".join(names)


def in_text(lines: Iterable[int], text: Text) -> str:
    """These lines of a text by their own labels, as ranges."""
    label = text.labels.__getitem__ if text.labels else lambda line: str(line + 1)
    return _named(lines, label, text.places.__getitem__ if text.places else lambda line: "")


def ranges(
    matched: LineMatches, pairs: Iterable[tuple[Text | None, Sequence[Manuscript]]]
) -> Iterator[Ranges]:
    """For each hit, given its fragment (needed only if it has matches) and its chapter's manuscripts."""
    start = matched.start.tolist()
    columns = (matched.line, matched.manuscript, matched.manuscript_line, matched.bits)
    every = list(zip(*(column.tolist() for column in columns), strict=True))
    for hit, (fragment, manuscripts) in enumerate(pairs):
        yield ranges_of(every[start[hit] : start[hit + 1]], fragment, manuscripts)


def ranges_of(
    matches: Iterable[tuple[int, int, int, float]], fragment: Text | None, manuscripts: Sequence[Manuscript]
) -> Ranges:
    """For one hit. A match is a line of the fragment, a manuscript, that one's line, and the bits."""
    counted = [match for match in matches if match[3] > 0]
    if not counted or fragment is None:
        return Ranges()
    worth: defaultdict[int, float] = defaultdict(float)
    for _, index, _, bits in counted:
        worth[index] += bits
    main = max(worth, key=worth.__getitem__)
    return Ranges(
        in_text((match[0] for match in counted), fragment),
        manuscripts[main].siglum,
        _numbered([(manuscripts[index], line) for _, index, line, _ in counted])
        or in_text((line for _, index, line, _ in counted if index == main), manuscripts[main]),
        tuple(_passages(counted, manuscripts)),
    )


def _passages(
    matches: Iterable[tuple[int, int, int, float]], manuscripts: Sequence[Manuscript]
) -> list[Passage]:
    """Join the matches that follow one another closely on both sides."""
    found: list[Passage] = []
    for line, index, theirs, bits in matches:
        last, siglum = found[-1] if found else None, manuscripts[index].siglum
        if last and last.siglum == siglum and _goes_on(last, line, theirs):
            found[-1] = last._replace(stop=line + 1, manuscript_stop=theirs + 1, bits=last.bits + bits)
        else:
            found.append(Passage(line, line + 1, siglum, theirs, theirs + 1, bits))
    return found


def _goes_on(passage: Passage, line: int, theirs: int) -> bool:
    """Whether both lines stand close below the passage. The manuscript's may be its last one again."""
    return line - passage.stop < JOINED and -1 <= theirs - passage.manuscript_stop < JOINED


def _numbered(lines: Sequence[tuple[Manuscript, int]]) -> str:
    """By the edition's numbers, which are text: a range ends where their leading digits jump."""
    numbers = {m.line_numbers[line] for m, line in lines if m.line_numbers and m.line_numbers[line]}
    steps: dict[int, str] = {}
    position, before = 0, None
    for number in in_order(numbers):
        digits = int(found[0]) if (found := re.search("[0-9]{1,9}", number)) else 0
        position += 1 if before is not None and 0 <= digits - before <= JOINED else JOINED + 1
        steps[position], before = number, digits
    return _named(steps, steps.__getitem__, lambda line: "")
