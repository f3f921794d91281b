"""The experts' decisions: a log that only grows, and what stands once it has been replayed."""

import getpass
import hashlib
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Literal, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from indexer.backends.base import Backend
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.text.documents import ILLEGIBLE, Chapter, Document, Fragment

TOPIC = "decisions"
GROUP_PREFIX = "group:"

Verdict = Literal["accept", "parallel", "join", "reject", "unsure"]
PAIR_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
VERDICTS: tuple[Verdict, ...] = tuple(verdict for verdict in PAIR_VERDICTS if verdict != "join")
"""On a fragment and a chapter."""
CLAIMS: tuple[Verdict, ...] = ("accept", "parallel", "join")
Action = Literal[Verdict, "undo", "withdraw"]
"""`undo` takes back one decision, `withdraw` all that its reviewer has made on the pair."""

TICK = timedelta(microseconds=1)
SKETCH_SIZE, SAME_TEXT = 48, 0.6
"""Two texts with that share of their signs and pairs of signs in common differ by corrections only."""

Sketch = tuple[int, ...]


class Decision(Struct, frozen=True, omit_defaults=True):
    """One event of the log. Format 1 has none of the last three fields, and its events keep their ids."""

    chapter: str
    """A chapter, a group or, for a `pair`, the first fragment."""
    fragment: str
    action: Action
    reviewer: str
    time: datetime
    note: str = ""
    text: str = ""
    """The `text_version` of the signs that the reviewer saw."""
    undoes: str = ""
    pair: bool = False
    direct: bool = False
    """Made by a command or a call, and not imported from a file."""
    sketches: tuple[Sketch, ...] = ()
    """Of the fragments as the reviewer saw them, if that is known."""

    @property
    def id(self) -> str:
        """Its identity, which sorts by time and is the same in every workspace that it reaches."""
        said = msgspec.json.encode(replace(self, direct=False, sketches=()))
        return f"{self.time:%Y%m%dT%H%M%S.%f}-{hashlib.sha256(said).hexdigest()[:16]}"

    @property
    def gist(self) -> tuple[str, str, str]:
        return self.action, self.note, self.text

    def __str__(self) -> str:
        signed = f"{self.action} ({self.reviewer}, {self.time:%Y-%m-%d})"
        return f"{signed}: {self.note}" if self.note else signed


def person(reviewer: str) -> str:
    """A reviewer's name in a form that is the same however it is typed."""
    return unicodedata.normalize("NFKC", reviewer).casefold()


class Case(dict[str, list[Decision]]):
    """The decisions on a fragment and a chapter, or on two fragments, by reviewer. Each one's last stands."""

    def __init__(self, events: Iterable[Decision] = ()) -> None:
        self.events: list[Decision] = []
        """All that was ever said, whether or not it stands."""
        for event in events:
            self.enter(event)

    def enter(self, decision: Decision) -> None:
        self.events.append(decision)
        own = self.setdefault(person(decision.reviewer), [])
        if decision.action in PAIR_VERDICTS:
            # Typed and then imported as well, it is one decision, which one undo takes back.
            if not (own and own[-1].direct and own[-1].gist == decision.gist):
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
    """A hash of the signs. It begins with a letter, or a spreadsheet might take it for a number."""
    signs = "\n".join(" ".join(line.split()) for line in fragment.signs.split("\n"))
    return "t" + hashlib.sha256(signs.encode()).hexdigest()[:10]


def text_version(*documents: Document) -> str:
    """The fingerprints of the fragments among the two sides of a decision, the same in either order."""
    return "-".join(sorted(fingerprint(one) for one in documents if isinstance(one, Fragment)))


def sketch(fragment: Fragment) -> Sketch:
    """A min-hash of its signs and pairs of signs: enough to know the text again, too little to read it."""
    signs = [sign for sign in fragment.signs.split() if sign != ILLEGIBLE]
    runs = {*signs, *map(" ".join, pairwise(signs))}
    return tuple(sorted({zlib.crc32(run.encode()) for run in runs})[:SKETCH_SIZE])


def resembles(fragment: Fragment, decision: Decision) -> bool:
    """Whether the fragment is a text that the reviewer saw, but for small corrections."""
    own = set(sketch(fragment))
    for seen in map(set, decision.sketches):
        sample = sorted(own | seen)[:SKETCH_SIZE]
        if len(own.intersection(seen, sample)) >= SAME_TEXT * len(sample):
            return True
    return False


def verdicts(pair: bool) -> tuple[Verdict, ...]:
    return PAIR_VERDICTS if pair else VERDICTS


def log(backend: Backend) -> list[Decision]:
    decode = msgspec.json.Decoder(Decision).decode
    return backend.cache.remembered(
        "decision log", [TOPIC], lambda: list(map(decode, backend.log.events(TOPIC)))
    )


def cases(backend: Backend, *, pair: bool = False) -> dict[str, dict[str, Case]]:
    """The cases by chapter and fragment; with `pair`, those of two fragments, under either one."""

    def replay() -> dict[str, dict[str, Case]]:
        found: dict[str, dict[str, Case]] = {}
        for decision in log(backend):
            if decision.pair == pair:
                case = found.setdefault(decision.chapter, {}).setdefault(decision.fragment, Case())
                case.enter(decision)
                if pair:
                    found.setdefault(decision.fragment, {})[decision.chapter] = case
        return found

    return backend.cache.remembered(f"cases {pair}", [TOPIC], replay)


def pair_cases(backend: Backend) -> dict[str, dict[str, Case]]:
    return cases(backend, pair=True)


def case(backend: Backend, chapter: str, fragment: str, *, pair: bool = False) -> Case:
    return cases(backend, pair=pair).get(chapter, {}).get(fragment, Case())


def names_of(chapter: Chapter) -> list[str]:
    """The names under which a text's decisions stand. A group has those of all that have merged into it."""
    return [chapter.id, *(alias for alias in chapter.aliases if alias.startswith(GROUP_PREFIX))]


def cases_on(backend: Backend, text: Document) -> dict[str, Case]:
    """The cases of a chapter, a group or a fragment, by the fragment on their other side."""
    if isinstance(text, Fragment):
        return pair_cases(backend).get(text.id, {})
    found = dict(cases(backend).get(text.id, {}))
    for alias in names_of(text)[1:]:
        for id, other in cases(backend).get(alias, {}).items():
            events = [*found.get(id, Case()).events, *other.events]
            found[id] = Case(sorted(events, key=lambda event: event.id))
    return found


def case_on(backend: Backend, text: Document, fragment: str) -> Case:
    return cases_on(backend, text).get(fragment, Case())


def sheet_version(backend: Backend) -> str:
    """The time of the last decision, as a sheet holds it. What is written into that sheet comes later."""
    last = max((decision.time for decision in log(backend)), default=datetime(2000, 1, 1, tzinfo=UTC))
    return f"s{last:%Y%m%dT%H%M%S.%f}Z"


def record(backend: Backend, decisions: Iterable[Decision]) -> None:
    if events := {decision.id: msgspec.json.encode(decision) for decision in decisions}:
        backend.log.append(TOPIC, events)


def now(after: Sequence[Decision] = ()) -> datetime:
    """The time, later than these decisions even if they were made by a clock that runs ahead of ours."""
    return max([datetime.now(UTC), *(decision.time + TICK for decision in after)])


def reviewer_or_login(name: str | None) -> str:
    try:
        return " ".join((name or "").split()) or getpass.getuser()
    except (KeyError, OSError):
        hint = Hint("Give your name.", terminal="Give --reviewer NAME.", python='Give reviewer="NAME".')
        raise InputError("there is no login name to sign with", hint) from None
