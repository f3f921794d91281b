"""What a piece adds, in the words that every view uses. The three counts are never summed."""

from indexer.core.hints import Hint
from indexer.core.shell import quoted
from indexer.core.wording import counted
from searcher.alignment.additions import Added
from searcher.alignment.sign_marks import Addition

SYMBOLS: dict[Addition, str] = {"adds": "+", "further": ">", "unsettled": "?"}


def added_in_words(added: Added) -> dict[Addition, str]:
    """The counts that are not zero, by their mark."""
    words: dict[Addition, str] = {}
    if added.signs:
        words["adds"] = counted(added.signs, "new sign")
    if added.lines:
        words["further"] = counted(added.lines, "further line")
    if added.unsettled:
        words["unsettled"] = f"{counted(added.unsettled, 'sign')} preserved or restored"
    return words


def how_to_settle(*ids: str) -> Hint:
    """The step that tells whether these pieces' unsettled signs are on the clay."""
    why = "Bare signs hide what an editor has restored."
    return Hint(
        f"{why} Only the piece's transliteration can tell whether these are new.",
        terminal=f"{why} For a piece of eBL's, `gabari fetch {quoted(*ids)}` "
        "gets the transliteration and settles it.",
        python=f"{why} For a piece of eBL's, fetch({list(ids)}) gets the transliteration and settles it.",
    )
