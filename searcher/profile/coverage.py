"""A chapter's lines in order, and how many manuscripts attest each: the picture at the top of a queue."""

from collections import Counter
from typing import NamedTuple

from indexer.text.names import in_order
from searcher.profile.build import QueryProfile
from searcher.profile.line_order import line_order
from searcher.profile.view import CollationView

Key = str | int
"""A line's number in the edition or, without one, its verse."""


class Coverage(NamedTuple):
    numbers: list[str]
    """Empty for a line whose place is inferred."""
    depth: list[int]
    """How many manuscripts have a sign of the line."""
    preserved: list[float]
    """The same, with each counting for as much of the line as it has."""
    place: dict[tuple[str, int], int]
    """Where each manuscript's lines stand, by siglum and line."""


def coverage(target: QueryProfile) -> Coverage:
    chapter, view = target.chapter, CollationView(target.collated.profiles, target.collated.witnesses)
    lines = sorted(view.lines(view.verses(target.place)))
    longest: Counter[int] = Counter()
    for one in lines:
        longest[one.verse] = max(longest[one.verse], one.length)
    table = [(*one[:3], one.legible / max(longest[one.verse], 1)) for one in lines]

    def own_number(index: int, line: int) -> str:
        numbers = chapter.manuscripts[index].line_numbers
        return numbers[line] if numbers else ""

    number_of = {verse: number for index, line, verse, _ in table if (number := own_number(index, line))}
    keys: list[dict[int, Key]] = [{} for _ in chapter.manuscripts]
    having: dict[Key, dict[int, float]] = {}
    for index, line, verse, share in table:
        key = keys[index].setdefault(line, own_number(index, line) or number_of.get(verse, verse))
        if share:
            having.setdefault(key, {}).setdefault(index, share)
    edition = [line.number for line in chapter.edition] or in_order(set(number_of.values()))
    order = line_order(edition, [[[*own.values()]] for own in keys])
    at = {key: n for n, key in enumerate(order)}
    return Coverage(
        [key if isinstance(key, str) else "" for key in order],
        [len(having.get(key, {})) for key in order],
        [round(sum(having.get(key, {}).values()), 1) for key in order],
        {
            (manuscript.siglum, line): at[key]
            for manuscript, own in zip(chapter.manuscripts, keys, strict=True)
            for line, key in own.items()
        },
    )
