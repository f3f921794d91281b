"""What is already known of a fragment and a chapter: the flags of a hit, and those that hide it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from indexer.backends.base import Backend
from indexer.text import names
from indexer.text.documents import Chapter, Fragment, as_manuscript
from searcher.corpus import Corpus
from searcher.evidence.score import STRONG
from searcher.results import HIDING, Flag
from searcher.review import decisions, editing
from searcher.review.decisions import Case, Decision, text_version
from searcher.search.sweeping import align_stored

SETTLED = {"accept": Flag.ACCEPTED, "parallel": Flag.PARALLEL, "join": Flag.JOINED, "reject": Flag.REJECTED}

TOPICS = ("fragment", "chapter", decisions.TOPIC, editing.TOPIC)

_NO_TABLET = re.compile(r"(?:Asb|Asb-NT|BAK)\.|(?:.*\.)?Test\.Fragment$")
"""eBL keeps model texts of colophons, and test records, among its fragments."""

FlagsById = dict[str, tuple[str, ...]]


class Marked(NamedTuple):
    """What is known of the fragments beside one query, by their ids."""

    flags: FlagsById
    hidden: dict[str, str]
    """Why each hidden fragment is."""


def _marked(flags: FlagsById) -> Marked:
    """The flags, with the first one that hides each fragment."""
    reasons = {id: next((flag for flag in own if flag in HIDING), "") for id, own in flags.items()}
    return Marked(flags, {id: reason for id, reason in reasons.items() if reason})


def not_tablets(backend: Backend) -> Marked:
    """The stored fragments that are model texts or test records."""

    def find() -> Marked:
        return _marked(
            dict.fromkeys(filter(_NO_TABLET.match, backend.index.fragment_ids()), (Flag.NOT_A_TABLET,))
        )

    return backend.cache.remembered("not tablets", ["fragment"], find)


def marks(backend: Backend, chapter: Chapter) -> Marked:
    """What is known of fragments beside a chapter. A part of a stored one has the marks of the whole."""
    if chapter.id in backend.documents.chapter_ids():
        return stored_marks(backend, chapter.id)
    # A group comes with its accepted pieces among its manuscripts.
    flags = _marks(backend, chapter).flags
    return _marked({id: own[1:] if own == (Flag.KNOWN, Flag.ACCEPTED) else own for id, own in flags.items()})


def stored_marks(backend: Backend, id: str) -> Marked:
    """The same for a stored chapter, by its id."""
    return backend.cache.remembered(
        f"marks {id}", TOPICS, lambda: _marks(backend, next(backend.documents.chapters([id])))
    )


def _marks(backend: Backend, chapter: Chapter) -> Marked:
    """What the edition lists, and then what reviewers have decided."""
    listed = {
        Flag.UNCERTAIN: chapter.uncertain_fragments,
        Flag.JOINED: [join for manuscript in chapter.manuscripts for join in manuscript.joins],
        Flag.KNOWN: [number for manuscript in chapter.manuscripts for number in manuscript.numbers],
    }
    flags: FlagsById = {id: (flag,) for flag, numbers in listed.items() for id in _spelled(backend, numbers)}
    flags |= not_tablets(backend).flags
    flags |= {id: flags.get(id, ()) + own for id, own in _outcomes(backend, chapter).items()}
    return _marked(flags)


def _spelled(backend: Backend, numbers: Iterable[str]) -> Iterable[str]:
    """Museum numbers as they are written, and as the workspace's fragments write them."""
    ids = backend.index.fragment_ids()
    for number in filter(None, numbers):
        yield number
        if number not in backend.index.fragment_ordinals():
            yield from (ids[ordinal] for ordinal in names.cited(number, ids))


def _outcomes(backend: Backend, chapter: Chapter) -> FlagsById:
    """The flags that follow from the decisions on a chapter."""
    cases = decisions.cases_on(backend, chapter)
    texts = _stored_fragments(backend, cases)
    lapsed = {id: _lapsed(cases[id], text) for id, text in texts.items()}
    changed = {id for id, own in lapsed.items() if any(one.action == "accept" for one in own)}
    if changed:
        unchanged = [id for id in texts if id not in changed]
        pieces = [texts[id] for id in unchanged if outcome(cases[id], lapsed[id]) == (Flag.ACCEPTED,)]
        for id in _still_copies(backend, chapter, changed, pieces):
            lapsed[id] = [decision for decision in lapsed[id] if decision.action != "accept"]
    return {id: outcome(cases[id], lapsed[id]) for id in texts}


def _still_copies(backend: Backend, chapter: Chapter, ids: set[str], pieces: list[Fragment]) -> set[str]:
    """Those of these fragments that are strong hits for the chapter, alone or with its accepted pieces.

    A tablet's new edition may differ much from the one that was accepted, and still be a manuscript.
    """
    with_pieces = replace(chapter, manuscripts=chapter.manuscripts + tuple(map(as_manuscript, pieces)))
    copies: set[str] = set()
    for text in (chapter, with_pieces):
        if doubted := ids - copies:
            aligned = align_stored(Corpus(backend), text, doubted)
            copies.update(found.fragment.id for found in aligned if found.hit.score >= STRONG)
    return copies


def pair_flags(backend: Backend) -> dict[str, FlagsById]:
    """The flags that follow from the decisions on two stored fragments, under either one."""

    def find() -> dict[str, FlagsById]:
        cases = decisions.pair_cases(backend)
        texts = _stored_fragments(backend, cases)
        return {
            id: {
                other: flags
                for other, case in cases[id].items()
                if other in texts and (flags := outcome(case, _lapsed(case, text, texts[other])))
            }
            for id, text in texts.items()
        }

    return backend.cache.remembered("pair flags", TOPICS, find)


def known_pairs(backend: Backend) -> dict[str, FlagsById]:
    """The flags of the pairs that have been decided, or that the catalogue lists as joins."""

    def gather() -> dict[str, FlagsById]:
        known = {id: dict(own) for id, own in pair_flags(backend).items()}
        for id, others in backend.index.known_joins().items():
            known.setdefault(id, {}).update(dict.fromkeys(others, (Flag.JOINED,)))
        return known

    return backend.cache.remembered("known pairs", TOPICS, gather)


def pair_marks(backend: Backend, id: str) -> Marked:
    """What is known of other fragments beside this one."""
    if not (known := known_pairs(backend).get(id)):
        return not_tablets(backend)
    flags = not_tablets(backend).flags
    return _marked(flags | {other: flags.get(other, ()) + own for other, own in known.items()})


def _stored_fragments(backend: Backend, ids: Iterable[str]) -> dict[str, Fragment]:
    ordinals = backend.index.fragment_ordinals()
    return {one.id: one for one in backend.documents.fragments([id for id in ids if id in ordinals])}


def _lapsed(case: Case, *texts: Fragment) -> list[Decision]:
    """The standing decisions that were made on other signs. Any change voids a rejection."""
    version = text_version(*texts)

    def holds(decision: Decision) -> bool:
        if decision.text == version or decision.action == "unsure":
            return True
        if decision.sketches:
            return all(decisions.resembles(text, decision) for text in texts)
        return decision.action in ("parallel", "join")

    return [decision for decision in case.standing() if not holds(decision)]


def outcome(case: Case, lapsed: list[Decision]) -> tuple[str, ...]:
    """The flags that follow from a case's standing decisions, of which these no longer hold."""
    valid = [decision for decision in case.standing() if decision not in lapsed]
    settled = {SETTLED[decision.action] for decision in valid if decision.action in SETTLED}
    if settled:
        return (Flag.DISPUTED,) if len(settled) > 1 else tuple(settled)
    flags = sorted({Flag.REOPENED if decision.action == "reject" else Flag.SET_ASIDE for decision in lapsed})
    return (*flags, Flag.UNSURE) if valid else tuple(flags)
