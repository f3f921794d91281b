"""Signs as a scholar reads them: the editor's readings, else sign names."""

from indexer.documents import CONTINUED, DAMAGED, ILLEGIBLE, RESTORED, Line, Position
from indexer.signs import SignTable

GAP = "[...]"
SAME_READING = "·"
"""Stands for a further sign of the reading before it."""


def shown(position: Position, table: SignTable | None) -> str:
    """One position, in brackets if it is restored and half brackets if it is damaged."""
    word = position.reading.rstrip("-.+:;") or position.reading
    joiner = position.reading[len(word) :]
    if word == CONTINUED:
        word = SAME_READING
    elif not word:
        word = "x" if position.sign == ILLEGIBLE else table.name(position.sign) if table else position.sign
    return {RESTORED: "[{}]{}", DAMAGED: "⸢{}⸣{}"}.get(position.state, "{}{}").format(word, joiner)


def running_text(line: Line, table: SignTable | None) -> str:
    """A whole line, with its words joined as they were typed."""
    text = ""
    for position in line.positions:
        text += f"{GAP} " * position.after_gap
        word = shown(position, table)
        if position.reading.startswith(CONTINUED):
            text = text.rstrip(" ") + position.reading[1:] + " " * (position.reading == CONTINUED)
        else:
            text += word + " " * (word[-1] not in "-." or len(word) == 1)
    text = text.replace("]-[", "-").replace("].[", ".").replace("] [", " ")
    return (text + GAP * line.ends_in_gap).strip()
