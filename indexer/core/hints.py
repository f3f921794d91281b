"""The next step after an error, in words that fit where they are read."""

from typing import Literal, Self

Place = Literal["terminal", "python", "browser"]


class Hint(str):
    """A next step that differs between a terminal, Python and the browser.

    `text` names no command, option, call or button, and stands wherever no wording of its own is given.
    As a string, a hint is its wording for Python, since that is where a bare exception is read.
    A step that is the same everywhere needs no `Hint`: a plain string will do.
    """

    wordings: dict[Place, str]

    def __new__(cls, text: str, *, terminal: str = "", python: str = "", browser: str = "") -> Self:
        hint = super().__new__(cls, python or text)
        hint.wordings = {"terminal": terminal or text, "python": python or text, "browser": browser or text}
        return hint


def worded(hint: str, place: Place) -> str:
    """The hint as it should read in that place."""
    return hint.wordings[place] if isinstance(hint, Hint) else hint


def joined(*hints: str) -> Hint:
    """Several steps as one. Joining them as strings would keep only the wording for Python."""

    def text(place: Place) -> str:
        return " ".join(filter(None, (worded(hint, place) for hint in hints)))

    return Hint(text("python"), terminal=text("terminal"), browser=text("browser"))


GET_SIGN_TABLE = Hint(
    "Add eBL's sign table, or fetch it.",
    terminal="Get it with `gabari fetch --quick`, or from eBL's list with `gabari add --signs FILE`.",
    python="Get it with fetch(quick=True), or from eBL's list with add(signs=FILE).",
)
REPLACE_DEMO_SIGNS = joined("This sign table has only the demo's few signs.", GET_SIGN_TABLE)
