"""What one run over some files found: the sound documents, and every problem."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.core.errors import InputError, Problem, Severity
from indexer.formats.checks import MAX_ID_LENGTH, checked, has_text
from indexer.formats.choices import Doubt
from indexer.formats.document_list import DocumentList
from indexer.text.documents import Document, kind_of

MAX_PROBLEMS = 10_000
"""Of each severity in one file."""


class Origin(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Remark(Problem):
    """A note on what was done. Nothing is amiss, even for a strict run."""


@dataclass
class Batch:
    documents: DocumentList = field(default_factory=DocumentList)
    problems: list[Problem] = field(default_factory=list)
    _known: dict[tuple[str, str, bool], tuple[int, Origin]] = field(default_factory=dict, repr=False)
    _counts: Counter[tuple[str, Severity]] = field(default_factory=Counter, repr=False)
    _doubted: set[tuple[str, str]] = field(default_factory=set, repr=False)

    def fails(self, *, strict: bool = False) -> bool:
        """Whether a whole document was lost or, if `strict`, anything at all was amiss."""
        return any(
            problem.severity == "error" or (strict and not isinstance(problem, Remark))
            for problem in self.problems
        )

    def remark(self, file: str, message: str, hint: str = "") -> None:
        self.problems.append(Remark("note", file, None, message, hint))

    def report(self, severity: Severity, origin: Origin, message: str, hint: str = "") -> None:
        self._counts[origin.file, severity] += 1
        if self._counts[origin.file, severity] <= MAX_PROBLEMS:
            self.problems.append(Problem(severity, *origin, message, hint))
        elif self._counts[origin.file, severity] == MAX_PROBLEMS + 1:
            self.problems.append(
                Problem(severity, *origin, f"further {severity}s in this file are not listed")
            )

    def doubt(self, origin: Origin, doubt: Doubt) -> None:
        """Say which reading was chosen, unless that has been said for this file."""
        if self.has_doubted(origin.file, doubt.topic):
            return
        self._doubted.add((origin.file, doubt.topic))
        if doubt.is_usual:
            self.problems.append(Remark("note", *origin, doubt.message, doubt.hint))
        else:
            self.report("warning", origin, doubt.message, doubt.hint)

    def has_doubted(self, file: str, topic: str) -> bool:
        return (file, topic) in self._doubted

    def refuse(self, file: str, error: InputError) -> None:
        """Report a whole file. The error may name the file and a line already."""
        located = re.fullmatch(rf"{re.escape(file)}(?::([0-9]+))?: (.*)", error.message)
        origin, message = (
            (Origin(file, int(located[1] or 0) or None), located[2])
            if located
            else (Origin(file), error.message)
        )
        self.problems.append(Problem("error", *origin, message, error.hint))

    def skip(self, id: str, origin: Origin) -> None:
        self.report("note", origin, f"{id[:MAX_ID_LENGTH]} has no text and is skipped")

    def sound(self, document: Document, origin: Origin) -> Document | None:
        """The document, tidied, or None with a report of why it cannot be used."""
        try:
            document = checked(document)
        except InputError as error:
            self.report("error", origin, f"{document.id[:40]}: {error.message}".lstrip(": "), error.hint)
            return None
        if not has_text(document):
            self.skip(document.id, origin)
            return None
        return document

    def keep(self, found: Document, origin: Origin) -> None:
        if (document := self.sound(found, origin)) is None:
            return
        key = kind_of(document), document.id, getattr(document, "machine_read", False)
        index, first = self._known.setdefault(key, (len(self.documents), origin))
        if index == len(self.documents):
            self.documents.append(document)
        elif first.file == origin.file:
            hint = "The first is kept. Remove one of them, or give it another id."
            self.report("error", origin, f"the id {document.id} is already on line {first.line}", hint)
        elif self.documents[index] != document:
            self.report("warning", origin, f"{document.id} replaces the one in {first}")
            self.documents[index], self._known[key] = document, (index, origin)
