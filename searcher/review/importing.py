"""Decisions from the page's file, or from the spreadsheet as an expert returns it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from indexer import names, spreadsheets
from indexer.errors import GabariError, InputError, Problem, UnknownName
from searcher.corpus import Corpus
from searcher.review import decisions
from searcher.review.deciding import verdict
from searcher.review.decisions import Action, Decision, fingerprint, now, person, reviewer_or_login

HEADINGS = {
    "chapter": ("chapter", "chapter id"),
    "fragment": ("fragment", "fragment id", "museum number"),
    "decision": ("decision", "decisions", "verdict"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "reviewer": ("reviewer",),
    "time": ("time",),
    "text": ("text version",),
    "link": ("link",),
}
_FIELD_OF = {heading: name for name, headings in HEADINGS.items() for heading in headings}
_FINGERPRINT = re.compile("t[0-9a-f]{10}")

MOST_SUGGESTIONS = 20
"""Near matches take a while to find, and a file for another workspace has nothing but unknown ids."""


@dataclass
class Imported:
    decisions: list[Decision] = field(default_factory=list)
    """The new ones."""
    already_known: int = 0
    problems: list[Problem] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)


class Row(NamedTuple):
    file: str
    number: int
    cells: dict[str, str]


def _fields(row: Sequence[str]) -> list[str]:
    return [_FIELD_OF.get(" ".join(re.findall(r"[^\W_]+", cell.casefold())), "") for cell in row]


def _is_header(row: Sequence[str]) -> bool:
    return {"fragment", "decision"} <= set(_fields([cell for cell in row if len(cell) < 30]))


def filled_rows(path: Path) -> Iterator[Row]:
    """The rows that have a decision or a note, wherever the header stands and however it is ordered."""
    tables = list(spreadsheets.tables(path, _is_header))
    if not tables:
        raise InputError(
            f'{path}: no row has the headings "fragment" and "decision"',
            'Import the workbook or CSV with its header, or the file from the page\'s "Save decisions".',
        )
    for file, rows in tables:
        top = next((n for n, row in enumerate(rows) if _is_header(row)), 0)
        fields = _fields(rows[top])
        for number, row in enumerate(rows[top + 1 :], top + 2):
            if row == rows[top]:
                continue
            found: dict[str, dict[str, None]] = {name: {} for name in (*HEADINGS, "")}
            for name, cell in zip(fields, row, strict=False):
                found[name] |= {cell: None} if cell else {}
            # Columns with one heading are read together: two notes are kept, two decisions are unclear.
            cells = {name: " / ".join(found[name]) for name in HEADINGS}
            if cells["decision"] or cells["note"]:
                yield Row(file, number, cells)


class _Names:
    def __init__(self, corpus: Corpus, chapter: str | None) -> None:
        self.corpus, self.default, self.failures = corpus, chapter, 0
        self.chapters: dict[str, str] = {}

    def chapter(self, name: str) -> str:
        if not (name := name or self.default or ""):
            raise InputError("the row names no chapter", "Name it: gabari review CHAPTER --import FILE")
        if name not in self.chapters:
            self.chapters[name] = self.corpus.backend.chapter_ids()[self.corpus.chapter_ordinal(name)]
        return self.chapters[name]

    def fragment(self, name: str, link: str) -> str:
        ids = self.corpus.backend.fragment_ids()
        if name in self.corpus.backend.fragment_ordinals():
            return name
        if not name:
            raise InputError("the row names no fragment", "Fill in its museum number.")
        if names.EBL_PAGE.match(link) and _mangled(name, link):
            name = link
        elif self.failures >= MOST_SUGGESTIONS and not names.spellings(name, ids):
            raise UnknownName(f'there is no fragment "{name}"')
        try:
            return ids[self.corpus.fragment_ordinal(name)]
        except UnknownName:
            self.failures += 1
            raise


def _mangled(name: str, link: str) -> bool:
    """Whether a spreadsheet has made a number, such as 18810204.1, of the id that the link still has."""
    digits = [re.sub("%2C|[.,]", "", text).rstrip("0") for text in (name, link.rpartition("/")[2])]
    return name[0].isdigit() and digits[0] == digits[1]


def _time(text: str) -> datetime | None:
    """The page's own stamp. A date that someone typed, or one from a clock that runs ahead, is none."""
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo and time.year >= 2000 and time <= now() else None
    except (ValueError, OverflowError):
        return None


def imported(corpus: Corpus, paths: Sequence[Path], reviewer: str | None, chapter: str | None) -> Imported:
    """What the files add to the log. `reviewer` and `chapter` stand in for cells that are empty."""
    result, known = Imported(), _Names(corpus, chapter)
    said: dict[tuple[str, str, str], list[tuple[Row, Decision]]] = {}
    for path in paths:
        try:
            rows = list(filled_rows(path))
        except InputError as error:
            file, _, message = error.message.partition(": ")
            result.problems.append(Problem("error", file, None, message, error.hint))
            continue
        except OSError as error:
            result.problems.append(Problem("error", str(path), None, str(error.strerror), "Check the path."))
            continue
        # An expert who has signed one row has signed them all.
        signers = {person(name): name for row in rows if (name := row.cells["reviewer"])}
        signer = reviewer_or_login(reviewer or (signers.popitem()[1] if len(signers) == 1 else None))
        for row in rows:
            try:
                one = _decision(corpus, row, known, signer, result.problems)
                said.setdefault((one.chapter, one.fragment, person(one.reviewer)), []).append((row, one))
            except GabariError as error:
                result.problems.append(Problem("error", row.file, row.number, error.message, error.hint))
    logged = {decision.id for decision in decisions.log(corpus.backend)}
    for (id, fragment, name), own in said.items():
        _enter(own, decisions.case(corpus.backend, id, fragment).of(name), logged, result)
    return result


def _decision(corpus: Corpus, row: Row, known: _Names, reviewer: str, problems: list[Problem]) -> Decision:
    cells = row.cells
    fragment, chapter = known.fragment(cells["fragment"], cells["link"]), known.chapter(cells["chapter"])
    action: Action = "withdraw" if cells["decision"] == "withdraw" else verdict(cells["decision"] or "unsure")
    if not cells["decision"]:
        message = f"{fragment} has a note but no decision; it is kept as unsure"
        problems.append(Problem("warning", row.file, row.number, message))
    text = cells["text"].lower()
    if not _FINGERPRINT.fullmatch(text):
        text = fingerprint(next(corpus.backend.fragments([fragment])))
    signed = " ".join(cells["reviewer"].split()) or reviewer
    return Decision(chapter, fragment, action, signed, _time(cells["time"]) or now(), cells["note"], text)


def _enter(
    own: list[tuple[Row, Decision]], before: list[Decision], logged: set[str], result: Imported
) -> None:
    """One reviewer's rows on one pair. A file that comes in twice adds nothing."""
    new = [(row, decision) for row, decision in own if decision.id not in logged]
    if [decision.gist for _, decision in new] == [decision.gist for decision in before[-len(new) :]]:
        new = []
    result.already_known += len(own) - len(new)
    standing = before[-1:]
    for row, decision in new:
        if decision.action == "withdraw" and not standing:
            continue
        if not _time(row.cells["time"]):
            decision = replace(decision, time=now(after=standing))
        if standing and standing[0].action not in ("unsure", decision.action):
            first, last = sorted([standing[0], decision], key=lambda one: one.time)
            message = f"for {decision.fragment}, {last.action} takes the place of {first}"
            hint = "If two people decided, undo it and import each file with --reviewer NAME."
            result.problems.append(Problem("warning", row.file, row.number, message, hint))
        result.decisions.append(decision)
        standing = [decision]


def unrecorded(rows: Sequence[Row], log: Sequence[Decision]) -> list[Row]:
    """The rows that say what no decision in the log says, whoever signed it."""
    said = {(names.loose(decision.fragment), decision.action, decision.note) for decision in log}

    def recorded(cells: dict[str, str]) -> bool:
        try:
            return (
                names.loose(cells["fragment"]),
                verdict(cells["decision"] or "unsure"),
                cells["note"],
            ) in said
        except InputError:
            return False

    return [row for row in rows if not recorded(row.cells)]
