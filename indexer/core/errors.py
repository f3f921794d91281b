"""What can go wrong, always with the next step."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["note", "warning", "error"]


class GabariError(Exception):
    """A failure that the user can mend. `hint` says how."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n  {self.hint}" if self.hint else self.message


class InputError(GabariError):
    """A file, text or option that cannot be used."""


class UnknownName(GabariError):
    """No document has this name, or several have."""


class MisspeltName(UnknownName):
    """No document has this name, but its hint lists some that have a like one."""


class WorkspaceError(GabariError):
    """A workspace that is missing, damaged, busy or of a newer format."""


class NewerFormat(WorkspaceError):
    """A workspace that a later version of gabari has written."""


class Damaged(WorkspaceError):
    """A record that cannot be read whole."""


class OutOfDate(InputError):
    """A change that was made on a state which has changed since. It was not applied."""


class ReadOnly(WorkspaceError):
    """A change to a workspace that may only be read."""


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault in a batch that goes on without the faulty part.

    An error has lost a whole record, a warning part of one, a note nothing of value.
    """

    severity: Severity
    file: str
    line: int | None
    message: str
    hint: str = ""

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return str(GabariError(f"{place}: {self.message}", self.hint))
