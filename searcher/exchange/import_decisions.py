"""Decisions from the page's file, or from the spreadsheet as an expert returns it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from indexer.core.errors import GabariError, InputError, Problem, UnknownName
from indexer.text import names
from searcher.corpus import Corpus
from searcher.exchange.returned_rows import NoQueue, Row, filled_rows
from searcher.review import decisions
from searcher.review.deciding import meaning, verdict
from searcher.review.decisions import Action, Decision, fingerprint, now, person, reviewer_or_login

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


class _Ids:
    """What the names in the rows mean. `chapter` stands in where a row names none."""

    def __init__(self, corpus: Corpus, chapter: str | None) -> None:
        self.corpus, self.failures = corpus, 0
        self.chapters = {"": corpus.chapter(chapter).id} if chapter else {}

    def chapter(self, name: str) -> str:
        if name not in self.chapters:
            if not name:
                raise InputError("the row names no chapter", "Name it: gabari review CHAPTER --import FILE")
            self.chapters[name] = self.corpus.chapter(name).id
        return self.chapters[name]

    def fragment(self, name: str, link: str) -> str:
        ids = self.corpus.backend.index.fragment_ids()
        if name in self.corpus.backend.index.fragment_ordinals():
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
    result, ids = Imported(), _Ids(corpus, chapter)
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
                one = _decision(corpus, row, ids, signer, result.problems)
                said.setdefault((one.chapter, one.fragment, person(one.reviewer)), []).append((row, one))
            except GabariError as error:
                result.problems.append(Problem("error", row.file, row.number, error.message, error.hint))
    logged = {decision.id for decision in decisions.log(corpus.backend)}
    for (id, fragment, name), own in said.items():
        _enter(own, decisions.case(corpus.backend, id, fragment).of(name), logged, result)
    return result


def _decision(corpus: Corpus, row: Row, ids: _Ids, reviewer: str, problems: list[Problem]) -> Decision:
    cells = row.cells
    fragment, chapter = ids.fragment(cells["fragment"], cells["link"]), ids.chapter(cells["chapter"])
    action: Action = "withdraw" if cells["decision"] == "withdraw" else verdict(cells["decision"] or "unsure")
    if not cells["decision"]:
        message = f"{fragment} has a note but no decision; it is kept as unsure"
        problems.append(Problem("warning", row.file, row.number, message))
    text = cells["text"].lower()
    if not _FINGERPRINT.fullmatch(text):
        text = fingerprint(next(corpus.backend.documents.fragments([fragment])))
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


def refuse_to_overwrite(sheet: Path, log: Sequence[Decision]) -> None:
    """The weekly run writes to the same name, where an expert may have been at work since."""
    if not sheet.is_file() or not sheet.stat().st_size:
        return
    try:
        rows = list(filled_rows(sheet))
    except NoQueue:
        return
    except InputError as error:
        hint = "It may hold an expert's decisions. Move it away, or export under another name."
        raise InputError(error.message, hint) from None
    said = {
        (chapter, names.loose(decision.fragment), decision.action, decision.note)
        for decision in log
        for chapter in (names.loose(decision.chapter), "")
    }
    for row in rows:
        chapter, fragment = names.loose(row.cells["chapter"]), names.loose(row.cells["fragment"])
        if (chapter, fragment, meaning(row.cells["decision"] or "unsure"), row.cells["note"]) not in said:
            raise InputError(
                f"{row.file}:{row.number}: the file holds decisions or notes that have not been imported",
                f"Run `gabari review --import {sheet}` first, or export under another name.",
            )
