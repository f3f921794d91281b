"""One decision, made or taken back."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from indexer.core.errors import InputError, OutOfDate, UnknownName
from indexer.core.hints import Hint, joined
from indexer.text import names
from indexer.text.documents import Document, Fragment
from searcher.corpus import Corpus
from searcher.review import decisions
from searcher.review.accepted import current
from searcher.review.decisions import (
    CLAIMS,
    GROUP_PREFIX,
    Action,
    Case,
    Decision,
    Verdict,
    now,
    sketch,
    text_version,
)

WORDS: dict[Verdict, str] = {
    "accept": "accept accepted a yes y ja oui true ✓ ✔ duplicate",
    "parallel": "parallel parallele p //",
    "join": "join joins joined",
    "reject": "reject rejected r no n nein non false ✗ ✘",
    "unsure": "unsure u ? maybe perhaps uncertain not-sure",
}
_VERDICT_OF = {word: verdict for verdict, words in WORDS.items() for word in words.split()}

_SAY_WHOSE = Hint("", terminal="Say whose with --reviewer.", python="Say whose with reviewer=.")
_SEE_DECISIONS = Hint(
    "See the list of all decisions.",
    terminal="See `gabari review --list --all`.",
    python="See finds(everything=True).",
)


def meaning(word: str) -> Verdict | None:
    """The verdict in an expert's word: `Yes`, `no`, `?`. A hedged `yes?` is not guessed at."""
    return _VERDICT_OF.get(re.sub(r"\?+", "?", "-".join(word.casefold().rstrip(".! ").split())))


def _action(word: str, pair: bool) -> Action:
    found = "withdraw" if word == "withdraw" else meaning(word)
    if found == "join" and not pair:
        raise InputError(
            f'"{word}" is not a clear decision on a chapter: only two fragments can join',
            Hint("Name both pieces.", terminal="Name both pieces: gabari review FRAGMENT FRAGMENT join"),
        )
    if not found:
        *others, last = decisions.verdicts(pair)
        raise InputError(
            f'"{word}" is not a clear decision', f"Write {', '.join(others)} or {last} (or yes, no, ?)."
        )
    return found


def drafted(first: Document, second: Fragment, word: str, reviewer: str, note: str) -> Decision:
    """The decision on these texts as they stand now. `first` is a chapter, a group or another fragment."""
    pair = isinstance(first, Fragment)
    if pair and first.id == second.id:
        raise InputError(f"{first.id} is named twice", "Name two fragments, or a chapter and a fragment.")
    if re.search("[\ud800-\udfff]", reviewer + note):
        raise InputError(
            "the note or the reviewer's name is not UTF-8 text",
            "Set the terminal to UTF-8, and type it again.",
        )
    action = _action(word, pair)
    one, other = names.in_order([first.id, second.id]) if pair else (first.id, second.id)
    seen = [text for text in (first, second) if isinstance(text, Fragment) and action in CLAIMS]
    version, sketches = text_version(first, second), tuple(map(sketch, seen))
    return Decision(one, other, action, reviewer, now(), note.strip(), version, pair=pair, sketches=sketches)


def case_of(corpus: Corpus, decision: Decision) -> Case:
    """All that has been decided on the same two texts."""
    return decisions.case(corpus.backend, decision.chapter, decision.fragment, pair=decision.pair)


def decided(corpus: Corpus, first: str, fragment: str, word: str, reviewer: str, note: str) -> Decision:
    """The decision to record, on the texts that these names mean."""
    one = corpus.document(first, "chapter")
    other = corpus.document(fragment) if isinstance(one, Fragment) else corpus.fragment(fragment)
    if not isinstance(other, Fragment):
        raise UnknownName(
            f'"{fragment}" is a chapter',
            Hint("Name it first.", terminal="Name it first: gabari review CHAPTER FRAGMENT DECISION"),
        )
    made = drafted(one, other, word, reviewer, note)
    case = decisions.case_on(corpus.backend, one, other.id)
    own = case.of(reviewer)
    # Said twice it is one decision, which one undo takes back.
    return own[-1] if own and own[-1].gist == made.gist else replace(made, time=now(case.events), direct=True)


class Seen(NamedTuple):
    """What a reviewer had before her: her own decision, if any, its note, and the signs' `text_version`."""

    decision: str
    note: str
    text: str


def check_seen(corpus: Corpus, first: str, fragment: str, reviewer: str, seen: Seen) -> None:
    """Refuse a change that was made on another state of the pair than today's."""
    one, other = corpus.document(first, "chapter"), corpus.fragment(fragment)
    if text_version(one, other) != seen.text:
        raise OutOfDate("its signs have changed since you saw them", "Look at them again, and then decide.")
    own = decisions.case_on(corpus.backend, one, other.id).of(reviewer)
    action, note = (own[-1].action, own[-1].note) if own else ("", "")
    if (action, note.split()) != (seen.decision, seen.note.split()):
        since = f"{own[-1]} has been recorded" if own else "your decision has been taken back"
        raise OutOfDate(f"{since} elsewhere", "Decide again if you want to change that.")


def _on_chapter(corpus: Corpus, id: str) -> dict[str, Case]:
    """The cases of a chapter or group by its id, even if it is gone."""
    if id.startswith(GROUP_PREFIX) and (group := current(corpus, id)):
        return decisions.cases_on(corpus.backend, group)
    return decisions.cases(corpus.backend).get(id, {})


def named_case(corpus: Corpus, first: str, fragment: str) -> Case:
    """The case that these names mean. The documents may be gone by now."""
    on_chapters, on_pairs = decisions.cases(corpus.backend), decisions.pair_cases(corpus.backend)
    if first not in on_chapters and first not in on_pairs:
        first = corpus.document(first, "chapter").id
    own = on_pairs.get(first, {}) | _on_chapter(corpus, first)
    if fragment not in own and fragment not in corpus.backend.index.fragment_ordinals():
        ids = names.in_order(own)
        spelled = names.spellings(fragment, ids)
        fragment = ids[spelled[0]] if len(spelled) == 1 else corpus.fragment(fragment).id
    return own.get(fragment, Case())


def undone(corpus: Corpus, first: str, fragment: str, reviewer: str) -> tuple[Decision, Decision]:
    """The reviewer's last decision, and the event that takes it back."""
    case = named_case(corpus, first, fragment)
    if not (own := case.of(reviewer)):
        if others := ", ".join(map(str, case.standing())):
            hint = joined(f"There is {others}.", _SAY_WHOSE)
        else:
            hint = _SEE_DECISIONS
        raise InputError(f"{reviewer} has no decision on {fragment} and {first} to undo", hint)
    last, time = own[-1], now(case.events)
    return last, Decision(last.chapter, last.fragment, "undo", reviewer, time, undoes=last.id, pair=last.pair)


def standing(corpus: Corpus, first: str, fragment: str) -> list[Decision]:
    """Each reviewer's last decision on two ids."""
    on_pair = decisions.case(corpus.backend, first, fragment, pair=True)
    return _on_chapter(corpus, first).get(fragment, Case()).standing() + on_pair.standing()
