"""One decision, made or taken back."""

import re

from indexer.core.errors import InputError
from indexer.text import names
from searcher.corpus import Corpus
from searcher.review import decisions
from searcher.review.decisions import Decision, Verdict, fingerprint, now

WORDS: dict[Verdict, str] = {
    "accept": "accept accepted a yes y ja oui true ✓ ✔",
    "parallel": "parallel parallele p //",
    "reject": "reject rejected r no n nein non false ✗ ✘",
    "unsure": "unsure u ? maybe perhaps uncertain not-sure",
}
_VERDICT_OF = {word: verdict for verdict, words in WORDS.items() for word in words.split()}


def meaning(word: str) -> Verdict | None:
    """As experts write it: `Yes`, `no`, `?`. A hedged `yes?` could be either, so it is not guessed at."""
    return _VERDICT_OF.get(re.sub(r"\?+", "?", "-".join(word.casefold().rstrip(".! ").split())))


def verdict(word: str) -> Verdict:
    if found := meaning(word):
        return found
    raise InputError(
        f'"{word}" is not a clear decision', "Write accept, parallel, reject or unsure (or yes, no, ?)."
    )


def decided(corpus: Corpus, chapter: str, fragment: str, word: str, reviewer: str, note: str) -> Decision:
    action, id = verdict(word), corpus.chapter(chapter).id
    document = corpus.fragment(fragment)
    own = decisions.case(corpus.backend, id, document.id).of(reviewer)
    made = Decision(id, document.id, action, reviewer, now(after=own), note.strip(), fingerprint(document))
    # Said twice it is one decision, which one undo takes back.
    return own[-1] if own and own[-1].gist == made.gist else made


def undone(corpus: Corpus, chapter: str, fragment: str, reviewer: str) -> tuple[Decision, Decision]:
    """The reviewer's last decision, and the event that takes it back. The documents may be gone by now."""
    backend, cases = corpus.backend, decisions.cases(corpus.backend)
    if chapter not in cases:
        chapter = corpus.chapter(chapter).id
    ids = names.in_order(cases.get(chapter, {}))
    if fragment not in ids:
        spelled = names.spellings(fragment, ids)
        fragment = ids[spelled[0]] if len(spelled) == 1 else corpus.fragment(fragment).id
    case = decisions.case(backend, chapter, fragment)
    if not (own := case.of(reviewer)):
        others = ", ".join(map(str, case.standing()))
        raise InputError(
            f"{reviewer} has no decision on {fragment} and {chapter} to undo",
            f"There is {others}. Say whose with --reviewer."
            if others
            else "See `gabari review --list --all`.",
        )
    return own[-1], Decision(chapter, fragment, "undo", reviewer, now(after=own), undoes=own[-1].id)
