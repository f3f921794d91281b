"""What a user must be told of a reading: that it is empty or not to be trusted, and what was turned."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from indexer.core.errors import Problem
from indexer.text.documents import Fragment, SignBox

TRUSTED = 0.33
"""A reading is doubted if a smaller share of its signs is expected to be right."""


def expected_right(boxes: Iterable[SignBox]) -> float:
    """About how many of the boxes frame a sign and name it rightly."""
    return sum(box.score * box.signs[0].p for box in boxes)


def is_doubted(reading: Fragment) -> bool:
    return expected_right(reading.boxes) < TRUSTED * len(reading.boxes)


def remarks(reading: Fragment, photo: Path, *, drawn: bool) -> Iterator[Problem]:
    if not reading.boxes:
        if not drawn:
            hint = "Signs must be sharp, lit from the side, and 10 pixels high or more."
            yield Problem("warning", str(photo), None, "no signs found", hint)
        return
    turned: dict[int, dict[str, None]] = defaultdict(dict)
    for box in reading.boxes:
        turned[box.turn][reading.places[box.line].split(" col.")[0]] = None
    for turn, sides in turned.items():
        if turn:
            what = "the writing" if len(turned) == 1 else f"the writing on {', '.join(sides)}"
            message = f"{what} lies {_in_words(turn)}, and was set upright to be read"
            yield Problem("note", str(photo), None, message)
    if is_doubted(reading):
        right = expected_right(reading.boxes) / len(reading.boxes)
        message = f"do not trust this reading: only about {right:.0%} of its signs are likely to be right"
        hint = (
            "If nothing matches it, that means little. The photo may be blurred or mirrored, the clay worn, "
            "or the script one that the model must first be fine-tuned on."
        )
        yield Problem("warning", str(photo), None, message, hint)


def _in_words(turn: int) -> str:
    if turn == 180:
        return "upside down"
    return f"turned {turn}° clockwise" if turn < 180 else f"turned {360 - turn}° anticlockwise"
