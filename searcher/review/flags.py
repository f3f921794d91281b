"""What is already known of a fragment and a chapter: the flags of a hit, and those that hide it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from indexer.backends.base import Backend
from indexer.text import names
from indexer.text.documents import Chapter
from searcher.results import HIDING, Flag
from searcher.review import decisions
from searcher.review.decisions import Case, fingerprint

SETTLED = {"accept": Flag.ACCEPTED, "parallel": Flag.PARALLEL, "reject": Flag.REJECTED}

TOPICS = ("fragment", "chapter", decisions.TOPIC)

_NO_TABLET = re.compile(r"(?:Asb|Asb-NT|BAK)\.|(?:.*\.)?Test\.Fragment$")
"""eBL keeps model texts of colophons, and test records, among its fragments."""

FlagsById = dict[str, tuple[str, ...]]


class Marked(NamedTuple):
    flags: FlagsById
    hidden: dict[str, str]
    """Why each hidden fragment is."""


def _marked(flags: FlagsById) -> Marked:
    reasons = {id: next((flag for flag in own if flag in HIDING), "") for id, own in flags.items()}
    return Marked(flags, {id: reason for id, reason in reasons.items() if reason})


def not_tablets(backend: Backend) -> Marked:
    def find() -> Marked:
        return _marked(
            dict.fromkeys(filter(_NO_TABLET.match, backend.index.fragment_ids()), (Flag.NOT_A_TABLET,))
        )

    return backend.cache.remembered("not tablets", ["fragment"], find)


def marks(backend: Backend, chapter: Chapter) -> Marked:
    """For a part of a stored chapter, such as one manuscript, they are those of the whole."""
    if chapter.id in backend.documents.chapter_ids():
        return stored_marks(backend, chapter.id)
    return _marks(backend, chapter)


def stored_marks(backend: Backend, id: str) -> Marked:
    return backend.cache.remembered(
        f"marks {id}", TOPICS, lambda: _marks(backend, next(backend.documents.chapters([id])))
    )


def _marks(backend: Backend, chapter: Chapter) -> Marked:
    listed = {
        Flag.UNCERTAIN: chapter.uncertain_fragments,
        Flag.JOINED: [join for manuscript in chapter.manuscripts for join in manuscript.joins],
        Flag.KNOWN: [manuscript.museum_number for manuscript in chapter.manuscripts],
    }
    flags: FlagsById = {id: (flag,) for flag, numbers in listed.items() for id in _spelled(backend, numbers)}
    flags |= not_tablets(backend).flags
    cases = decisions.cases(backend).get(chapter.id, {})
    for fragment in backend.documents.fragments(
        [id for id in cases if id in backend.index.fragment_ordinals()]
    ):
        flags[fragment.id] = flags.get(fragment.id, ()) + outcome(cases[fragment.id], fingerprint(fragment))
    return _marked(flags)


def _spelled(backend: Backend, numbers: Iterable[str]) -> Iterable[str]:
    """Museum numbers as they are written, and as the workspace's fragments write them."""
    ids = backend.index.fragment_ids()
    for number in filter(None, numbers):
        yield number
        if number not in backend.index.fragment_ordinals():
            yield from (ids[ordinal] for ordinal in names.cited(number, ids))


def outcome(case: Case, text: str) -> tuple[str, ...]:
    """The flags that follow from the decisions, now that the fragment's signs have this fingerprint."""
    standing = case.standing()
    valid = [decision for decision in standing if decision.action != "reject" or decision.text == text]
    settled = {SETTLED[decision.action] for decision in valid if decision.action in SETTLED}
    if settled:
        return (Flag.DISPUTED,) if len(settled) > 1 else tuple(settled)
    reopened = (Flag.REOPENED,) if len(valid) < len(standing) else ()
    return (*reopened, Flag.UNSURE) if valid else reopened
