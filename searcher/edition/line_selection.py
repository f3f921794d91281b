"""The lines of a score edition that `--lines 20-45` means."""

import re
from collections.abc import Sequence

from indexer.core.errors import InputError
from indexer.formats.atf.typography import plain
from searcher.edition.score_edition import ScoreLine


def selected(lines: Sequence[ScoreLine], wanted: str) -> list[ScoreLine]:
    """The chosen lines. Ranges are parted by commas and may lack an end; primes need not be typed."""
    text = [line for line in lines if line.part == "text"]
    at = {line.number.replace("'", ""): n for n, line in reversed(list(enumerate(text)))}
    at |= {line.number: n for n, line in enumerate(text)}
    hint = f"The lines run from {text[0].number} to {text[-1].number}. " if text else ""
    hint += "Give a range such as 20-45."
    counted = [
        (int(found[0]), n) for n, line in enumerate(text) if (found := re.match("[0-9]{1,9}", line.number))
    ]

    def place(number: str, *, is_end: bool) -> int:
        if number in at:
            return at[number]
        if not number:
            return len(text) - 1 if is_end else 0
        if not re.fullmatch("[0-9]{1,9}", number):
            raise InputError(f'there is no line "{number[:40]}"', hint)
        if is_end:
            return max((n for value, n in counted if value <= int(number)), default=-1)
        return min((n for value, n in counted if value >= int(number)), default=len(text))

    chosen: set[int] = set()
    for part in map(str.strip, plain(wanted).split(",")):
        first, dash, last = (part, "", "") if part in at else map(str.strip, part.partition("-"))
        span = range(place(first, is_end=False), place(last if dash else first, is_end=True) + 1)
        if not span or not part:
            raise InputError(f'there are no lines "{part[:40]}"', hint)
        chosen.update(span)
    return [text[n] for n in sorted(chosen)]
