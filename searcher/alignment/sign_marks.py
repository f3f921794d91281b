"""The marks of an alignment: whether a fragment's sign agrees with a manuscript's, differs, or is new."""

from typing import Literal, NamedTuple

from indexer.arrays.lattice import UNREADABLE
from indexer.text.documents import RESTORED, Position
from indexer.text.sign_table import RENAMED

Addition = Literal["adds", "further", "unsettled"]
"""What a piece has where no manuscript preserves anything.

`adds`: a new sign, in a line that aligns or between two. `further`: a sign of a line that goes on where all
manuscripts break off. `unsettled`: either, on a piece whose bare signs may be preserved or restored.
"""
Mark = Literal["agree", "differ", "missing"] | Addition
"""`missing`: one of the two is broken there."""

ADDITIONS: dict[Addition, str] = {
    "adds": "a new sign: no manuscript preserves the place",
    "further": "a further line, where all manuscripts break off",
    "unsettled": "in no manuscript, but preserved or restored: the piece came as bare signs",
}


class Cell(NamedTuple):
    """One place in two aligned lines. A side is None if it has no position there."""

    fragment: Position | None
    manuscript: Position | None
    mark: Mark


def legible(position: Position | None) -> str:
    """The position's sign, or "" if that is restored, unreadable or absent."""
    if position is None or position.state == RESTORED or position.sign in UNREADABLE:
        return ""
    return RENAMED.get(position.sign, position.sign)


def same_sign(one: str, other: str) -> bool:
    """Whether two legible signs agree. `A/B` agrees with either."""
    if one == other:
        return True
    ours, theirs = (
        {RENAMED.get(part, part) for part in sign.split("/")} - UNREADABLE for sign in (one, other)
    )
    return not ours.isdisjoint(theirs)
