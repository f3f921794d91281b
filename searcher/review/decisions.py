"""The experts' decisions: a log that only grows, and what stands once it has been replayed."""

import getpass
import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from indexer.backends.base import Backend
from indexer.core.errors import InputError
from indexer.text.documents import Fragment

TOPIC = "decisions"

Verdict = Literal["accept", "parallel", "reject", "unsure"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
Action = Literal[Verdict, "undo", "withdraw"]
"""`undo` takes back one decision, `withdraw` all that its reviewer has made on the pair."""

TICK = timedelta(microseconds=1)


class Decision(Struct, frozen=True, omit_defaults=True):
    chapter: str
    fragment: str
    action: Action
    reviewer: str
    time: datetime
    note: str = ""
    text: str = ""
    """The fingerprint of the signs that the reviewer saw."""
    undoes: str = ""

    @property
    def id(self) -> str:
        """It sorts by time, and is the same when a decision comes in twice."""
        return f"{self.time:%Y%m%dT%H%M%S.%f}-{hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]}"

    @property
    def gist(self) -> tuple[str, str, str]:
        return self.action, self.note, self.text

    def __str__(self) -> str:
        signed = f"{self.action} ({self.reviewer}, {self.time:%Y-%m-%d})"
        return f"{signed}: {self.note}" if self.note else signed


def person(reviewer: str) -> str:
    """The same however the name is typed."""
    return unicodedata.normalize("NFKC", reviewer).casefold()


class Case(dict[str, list[Decision]]):
    """The decisions on one fragment and one chapter, by reviewer. The last of each stands."""

    def enter(self, decision: Decision) -> None:
        own = self.setdefault(person(decision.reviewer), [])
        if decision.action in VERDICTS:
            own.append(decision)
        elif decision.action == "undo":
            own[:] = [kept for kept in own if kept.id != decision.undoes]
        else:
            own.clear()

    def of(self, reviewer: str) -> list[Decision]:
        return self.get(person(reviewer), [])

    def standing(self) -> list[Decision]:
        return [own[-1] for own in self.values() if own]


def fingerprint(fragment: Fragment) -> str:
    """It begins with a letter, or a spreadsheet would now and then take it for a number."""
    signs = "\n".join(" ".join(line.split()) for line in fragment.signs.split("\n"))
    return "t" + hashlib.sha256(signs.encode()).hexdigest()[:10]


def log(backend: Backend) -> list[Decision]:
    decode = msgspec.json.Decoder(Decision).decode
    return backend.cache.remembered(
        "decision log", [TOPIC], lambda: list(map(decode, backend.log.events(TOPIC)))
    )


def cases(backend: Backend) -> dict[str, dict[str, Case]]:
    """By chapter and fragment."""

    def replay() -> dict[str, dict[str, Case]]:
        found: dict[str, dict[str, Case]] = {}
        for decision in log(backend):
            found.setdefault(decision.chapter, {}).setdefault(decision.fragment, Case()).enter(decision)
        return found

    return backend.cache.remembered("cases", [TOPIC], replay)


def case(backend: Backend, chapter: str, fragment: str) -> Case:
    return cases(backend).get(chapter, {}).get(fragment, Case())


def record(backend: Backend, decisions: Iterable[Decision]) -> None:
    if events := {decision.id: msgspec.json.encode(decision) for decision in decisions}:
        backend.log.append(TOPIC, events)


def now(after: Sequence[Decision] = ()) -> datetime:
    """Later than these decisions, even if they were made by a clock that runs ahead of ours."""
    return max([datetime.now(UTC), *(decision.time + TICK for decision in after)])


def reviewer_or_login(name: str | None) -> str:
    try:
        return " ".join((name or "").split()) or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("there is no login name to sign with", "Give --reviewer NAME.") from None
