"""What one run over some files found: the sound documents, and every problem."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.documents import Document, kind_of
from indexer.errors import InputError, Problem, Severity
from indexer.formats.checks import checked, has_text


class Origin(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass
class Batch:
    documents: list[Document] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    _known: dict[tuple[str, str, bool], tuple[int, Origin]] = field(default_factory=dict, repr=False)

    def fails(self, *, strict: bool = False) -> bool:
        """Whether a whole document was lost or, if `strict`, anything at all was amiss."""
        return any(strict or problem.severity == "error" for problem in self.problems)

    def report(self, severity: Severity, origin: Origin, message: str, hint: str = "") -> None:
        self.problems.append(Problem(severity, origin.file, origin.line, message, hint))

    def keep(self, document: Document, origin: Origin) -> None:
        """Take a document if it is sound, and report it if not."""
        try:
            document = checked(document)
        except InputError as error:
            return self.report("error", origin, f"{document.id[:40]}: {error.message}", error.hint)
        if not has_text(document):
            return self.report("note", origin, f"{document.id} has no text and is skipped")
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
