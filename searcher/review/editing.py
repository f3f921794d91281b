"""An editor's decisions on a text as a whole: on a group's extent and title, and on how it is collated.

Like the decisions on hits, they are a log that only grows, and that backups and clusters carry. They name
fragments and lines, never anything that is derived.
"""

import hashlib
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from indexer.backends.base import Backend
from indexer.core.errors import InputError
from indexer.text.documents import Chapter
from searcher.alignment.line_ranges import line_names
from searcher.collation.witnesses import EditedChapter, Pin, without_witness
from searcher.review.decisions import TICK, names_of

TOPIC = "editing"

Change = Literal["title", "merge", "split", "leave out", "base", "pin", "undo"]


class Edit(Struct, frozen=True, omit_defaults=True):
    text: str
    """A chapter's id, or a group's at the time."""
    change: Change
    reviewer: str
    time: datetime
    name: str = ""
    """The title, the other group, a witness's siglum, or the id of the edit that is undone."""
    line: str = ""
    """The witness's, by its `line_names`."""
    other: str = ""
    other_line: str = ""
    """The witness and line to which that is pinned."""

    @property
    def id(self) -> str:
        """Its identity, which sorts by time and is the same in every workspace that it reaches."""
        return f"{self.time:%Y%m%dT%H%M%S.%f}-{hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]}"

    def __str__(self) -> str:
        what = {
            "title": f'the title "{self.name}"',
            "merge": f"merged with {self.name}",
            "split": f"split before line {self.line} of {self.name}",
            "leave out": f"{self.name} left out",
            "base": f"{self.name} as the base witness",
            "pin": f"line {self.line} of {self.name} pinned to line {self.other_line} of {self.other}",
            "undo": "undone",
        }
        return f"{what[self.change]} ({self.reviewer}, {self.time:%Y-%m-%d})"


def log(backend: Backend) -> list[Edit]:
    """All edits and undos, in their order."""
    decode = msgspec.json.Decoder(Edit).decode
    return backend.cache.remembered(
        "editing log", [TOPIC], lambda: list(map(decode, backend.log.events(TOPIC)))
    )


def standing(backend: Backend, names: Collection[str] | None = None) -> list[Edit]:
    """The edits that have not been undone, in their order: all, or those of a text with these names."""
    undone = {edit.name for edit in log(backend) if edit.change == "undo"}
    edits = (edit for edit in log(backend) if names is None or edit.text in names)
    return [edit for edit in edits if edit.change != "undo" and edit.id not in undone]


def record(backend: Backend, edit: Edit) -> Edit:
    """Add an edit, as the latest. Said twice in a row it is one, which one undo takes back."""
    for last in standing(backend, [edit.text])[-1:]:
        if replace(last, time=edit.time) == edit:
            return last
    made = replace(edit, time=max([edit.time, *(earlier.time + TICK for earlier in log(backend)[-1:])]))
    add(backend, [made])
    return made


def add(backend: Backend, edits: Collection[Edit]) -> None:
    """Add edits with the times that they have, all or none."""
    if edits:
        backend.log.append(TOPIC, {edit.id: msgspec.json.encode(edit) for edit in edits})


def undo(backend: Backend, names: Collection[str], reviewer: str) -> Edit:
    """Take back the last edit of a text with these names, and return it."""
    if not (edits := standing(backend, names)):
        raise InputError(
            f"{next(iter(names))} has no edit to undo", "Decisions on its hits are undone one by one."
        )
    record(backend, Edit(edits[-1].text, "undo", reviewer, datetime.now(UTC), edits[-1].id))
    return edits[-1]


def on_the_score(backend: Backend, names: Collection[str] | None = None) -> list[Edit]:
    """The standing edits that change how a text is collated."""
    return [edit for edit in standing(backend, names) if edit.change in ("leave out", "base", "pin")]


def as_collated(backend: Backend, chapter: Chapter) -> Chapter:
    """The chapter with its base witness and pins, and less the witnesses that are left out."""
    if not (edits := on_the_score(backend, names_of(chapter))):
        return chapter
    lines = {
        (witness.siglum, name): n
        for witness in chapter.manuscripts
        for n, name in enumerate(line_names(witness))
    }
    base = ""
    pins: dict[tuple[str, str], Pin] = {}
    for edit in edits:
        own, other = (edit.name, edit.line), (edit.other, edit.other_line)
        if edit.change == "base":
            base = edit.name
        elif edit.change == "leave out" and len(chapter.manuscripts) > 1:
            chapter = without_witness(chapter, edit.name)
        elif own in lines and other in lines:
            pins[own] = Pin(edit.name, lines[own], edit.other, lines[other])
    return EditedChapter(**asdict(chapter), base=base, pins=tuple(pins.values()))
