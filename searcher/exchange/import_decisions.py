"""Decisions from the page's file, or from the spreadsheet as an expert returns it.

A row is known by what it says and by when it can have been written, never by the file that holds it. So
importing it again is nothing, from any copy, even after it has been corrected or undone.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from indexer.core.errors import GabariError, InputError, Problem, Severity, UnknownName
from indexer.core.hints import Hint, joined
from indexer.core.wording import counted, some_of
from indexer.text import names
from indexer.text.documents import Document, Fragment
from searcher.corpus import Corpus
from searcher.exchange.columns import WIDTHS
from searcher.exchange.returned_rows import Row, filled_rows, plain
from searcher.results import Search
from searcher.review.deciding import case_of, drafted
from searcher.review.decisions import Case, Decision, now, person, reviewer_or_login
from searcher.review.editing import Edit
from searcher.review.finds import Find

_TEXT_VERSION = re.compile("t[0-9a-f]{10}(-t[0-9a-f]{10})?")
_OUR_FIELDS = [
    *(column.name for column in fields(Find)),
    *Search.SWEEP.fields,
    *Search.SIMILAR.fields,
    "shingles",
]
_OUR_COLUMNS = {*WIDTHS, *map(plain, _OUR_FIELDS)}

MOST_SUGGESTIONS = 20
"""Near matches take a while to find, and a file for another workspace has nothing but unknown ids."""

_NAME_CHAPTER = Hint(
    'Give the sheet a column "chapter".',
    terminal="Name it: gabari review CHAPTER --import FILE",
    python="Name it with `chapter=`.",
)
_NAME_REVIEWER = Hint(
    "Say whose the file is, and import it again.",
    terminal="Say whose the file is with --reviewer NAME, and import it again.",
    python="Say whose the file is with `reviewer=`, and import it again.",
)
_DECIDE_AGAIN = Hint(
    "If the row is right after all, decide so again.",
    terminal="If the row is right after all, decide so again with `gabari review`.",
)


@dataclass
class Imported:
    decisions: list[Decision] = field(default_factory=list)
    """The new ones."""
    already_known: int = 0
    problems: list[Problem] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)
    """The headings of columns that somebody added and filled, and that were not imported."""
    edits: list[Edit] = field(default_factory=list)
    """The new edits of groups and scores, undos included."""

    def __str__(self) -> str:
        actions = Counter(decision.action for decision in self.decisions)
        decided = f"Imported {counted(len(self.decisions), 'decision')}"
        if actions:
            decided += f" ({', '.join(f'{count:,} {action}' for action, count in actions.items())})"
            decided += f" by {', '.join(dict.fromkeys(decision.reviewer for decision in self.decisions))}"
        if self.already_known:
            decided += f"; {self.already_known:,} known already"
        if not self.edits:
            return f"{decided}."
        edits = some_of([f"{edit} for {edit.text}" for edit in self.edits])
        edited = f"Imported {counted(len(self.edits), 'edit')}: {edits}."
        return f"{decided}. {edited}" if actions or self.already_known else edited

    @property
    def failed(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)


class _Said(NamedTuple):
    """A row's decision, and how much of it the row itself gives."""

    row: Row
    decision: Decision
    signed: bool
    has_text: bool
    time: datetime | None
    exported: datetime | None

    def order(self) -> tuple[bool, datetime]:
        """Rows go by their times. Those without one come last, in the order of their sheets' export."""
        return self.time is None, self.time or self.exported or datetime.max.replace(tzinfo=UTC)

    def problem(self, severity: Severity, message: str, hint: str = "") -> Problem:
        return Problem(
            severity, self.row.file, self.row.number, f"for {self.decision.fragment}, {message}", hint
        )

    def is_logged_as(self, event: Decision) -> bool:
        """Whether the event of the log is this row. What a copy has lost may be anything."""
        own = self.decision
        if self.time:
            in_time = event.time >= self.time
        else:
            in_time = not event.direct and (not self.exported or event.time > self.exported)
        return (
            in_time
            and event.action == own.action
            and own.note.split() in ([], event.note.split())
            and (event.text == own.text or not self.has_text)
            and (person(event.reviewer) == person(own.reviewer) or not (self.signed or event.direct))
        )


class _Names:
    """The documents that the rows name. `chapter` stands in where a row names none."""

    def __init__(self, corpus: Corpus, chapter: str | None) -> None:
        self.corpus, self.failures = corpus, 0
        self._first = cache(corpus.document)
        self.default = chapter and self._first(chapter, "chapter").id

    def first(self, name: str, *, pair: bool) -> Document:
        if not (name := name or self.default or ""):
            raise InputError("the row names no chapter", _NAME_CHAPTER)
        return self._first(name, "fragment" if pair else "chapter")

    def fragment(self, name: str, link: str) -> Fragment:
        index = self.corpus.backend.index
        if name in index.fragment_ordinals():
            return next(self.corpus.backend.documents.fragments([name]))
        if not name:
            raise InputError("the row names no fragment", "Fill in its museum number.")
        if names.EBL_PAGE.match(link) and _mangled(name, link):
            name = link
        elif self.failures >= MOST_SUGGESTIONS and not names.spellings(name, index.fragment_ids()):
            raise UnknownName(f'there is no fragment "{name}"')
        try:
            return self.corpus.fragment(name)
        except UnknownName:
            self.failures += 1
            raise


def _mangled(name: str, link: str) -> bool:
    """Whether a spreadsheet has made a number, such as 18810204.1, of the id that the link still has."""
    digits = [re.sub("%2C|[.,]", "", text).rstrip("0") for text in (name, link.rpartition("/")[2])]
    return name[0].isdigit() and digits[0] == digits[1]


def _time(text: str) -> datetime | None:
    """A time that gabari wrote. A date that someone typed, or one from a clock that runs ahead, is none."""
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo and time.year >= 2000 and time <= now() else None
    except (ValueError, OverflowError):
        return None


def imported(
    corpus: Corpus, paths: Sequence[Path], reviewer: str | None, chapter: str | None
) -> tuple[Imported, list[Decision]]:
    """What the files hold, and the events to add to the log. `reviewer` and `chapter` fill empty cells."""
    result, named = Imported(), _Names(corpus, chapter)
    cases: dict[tuple[str, str, bool], Case] = {}
    rows = [said for path in paths for said in _read(path, named, reviewer, result)]
    events = []
    for said in sorted(rows, key=_Said.order):
        key = said.decision.chapter, said.decision.fragment, said.decision.pair
        if key not in cases:
            cases[key] = case_of(corpus, said.decision)
        if event := _entered(said, cases[key], result):
            events.append(event)
            cases[key] = Case(sorted([*cases[key].events, event], key=lambda one: one.id))
    return result, events


def is_unsigned(rows: Sequence[Row]) -> bool:
    """Whether some of a file's rows do not say whose they are."""
    return not _only_signer(rows) and not all(row.cells["reviewer"] or row.who for row in rows)


def _only_signer(rows: Sequence[Row]) -> str:
    """An expert who has signed one row has signed them all."""
    signers = {person(name): name for row in rows if (name := row.cells["reviewer"]) not in ("", row.who)}
    return signers.popitem()[1] if len(signers) == 1 else ""


def _read(path: Path, named: _Names, reviewer: str | None, result: Imported) -> list[_Said]:
    try:
        rows, unread = filled_rows(path)
    except InputError as error:
        file, _, message = error.message.partition(": ")
        result.problems.append(Problem("error", file, None, message, error.hint))
        return []
    except OSError as error:
        result.problems.append(Problem("error", str(path), None, str(error.strerror), "Check the path."))
        return []
    result.unread_columns += [
        h for h in unread if plain(h) not in _OUR_COLUMNS and h not in result.unread_columns
    ]
    signer = reviewer or _only_signer(rows)
    said = []
    for row in rows:
        try:
            said.append(_said(row, named, row.cells["reviewer"] or signer or row.who))
        except GabariError as error:
            result.problems.append(Problem("error", row.file, row.number, error.message, error.hint))
    return said


def _said(row: Row, named: _Names, signer: str) -> _Said:
    cells = row.cells
    text = _TEXT_VERSION.fullmatch(cells["text"].lower())
    fragment = named.fragment(cells["fragment"], cells["link"])
    first = named.first(cells["chapter"], pair=bool(text and text[1]))
    if text and not text[1] and isinstance(first, Fragment):
        raise UnknownName(f'there is no chapter "{cells["chapter"]}"', "Add it, and import the file again.")
    decision = drafted(
        first, fragment, cells["decision"] or "unsure", reviewer_or_login(signer), cells["note"]
    )
    if text and text[0] != decision.text:
        decision = replace(decision, text=text[0], sketches=())
    exported = _time(cells["sheet"].upper().removeprefix("S"))
    return _Said(row, decision, bool(signer), bool(text), _time(cells["time"]), exported)


def _entered(said: _Said, case: Case, result: Imported) -> Decision | None:
    """The event that the row adds to its case, if any. `result` learns what became of the row."""

    if known := next(filter(said.is_logged_as, reversed(case.events)), None):
        result.already_known += 1
        result.problems += _notes_on_known(said, known, _standing(case, known.reviewer))
        return None
    decision = replace(said.decision, time=said.time or now(case.events))
    standing = _standing(case, decision.reviewer)
    if decision.action == "withdraw" and not standing:
        # It is logged all the same, since the file with the decision that it withdraws may yet come.
        return decision if said.time else None
    if standing and standing.gist == decision.gist:
        result.already_known += 1
    elif standing and (refusal := _refusal(said, standing)):
        result.problems.append(refusal)
        return None
    elif later := _later_word(case, decision):
        message = f"{decision} was made before {later}, which stands"
        result.problems.append(said.problem("note", message, _DECIDE_AGAIN))
    else:
        result.problems += _warnings_on_new(said, standing)
        result.decisions.append(decision)
    return decision


def _notes_on_known(said: _Said, known: Decision, standing: Decision | None) -> Iterator[Problem]:
    if known.action != "withdraw" and not (standing and standing.gist == known.gist):
        since = f"{standing} stands" if standing else "it has been taken back"
        yield said.problem("note", f"{known} is known already, and {since}", _DECIDE_AGAIN)


def _warnings_on_new(said: _Said, standing: Decision | None) -> Iterator[Problem]:
    action = said.decision.action
    if not said.row.cells["decision"]:
        message = f"{said.decision.fragment} has a note but no decision; it is kept as unsure"
        yield Problem("warning", said.row.file, said.row.number, message)
    if standing and standing.action not in ("unsure", action) and action != "withdraw":
        hint = joined("If two people decided, undo it.", _NAME_REVIEWER)
        yield said.problem("warning", f"{action} takes the place of {standing}", hint)


def _standing(case: Case, reviewer: str) -> Decision | None:
    own = case.of(reviewer)
    return own[-1] if own else None


def _refusal(said: _Said, standing: Decision) -> Problem | None:
    """The error for a row that must not replace this decision, which was made in the workspace itself."""
    refused = f"{said.decision.action} was not imported"
    if standing.direct and not said.signed:
        message = f"{refused}: the row names no reviewer, and would replace {standing}"
        return said.problem("error", message, _NAME_REVIEWER)
    if standing.direct and not said.time and said.exported and said.exported < standing.time:
        return said.problem("error", f"{refused}: its sheet was exported before {standing}", _DECIDE_AGAIN)
    return None


def _later_word(case: Case, decision: Decision) -> Decision | None:
    """What the same reviewer decided or withdrew after this, if that still holds."""
    own = [event for event in case.events if person(event.reviewer) == person(decision.reviewer)]
    holding = [event for event in own if event.action == "withdraw" or event in case.of(decision.reviewer)]
    return holding[-1] if holding and holding[-1].time > decision.time else None
