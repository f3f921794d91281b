"""Signs as a scholar writes them, for every view: readings or usual names, brackets, and type styles."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from markupsafe import Markup

from indexer.text.documents import CONTINUED, DAMAGED, ILLEGIBLE, PRESERVED, RESTORED, Line, Position, Text
from indexer.text.normalise import in_unicode
from indexer.text.sign_table import SignTable
from indexer.text.usual_names import WRITTEN_APART, usual_name
from searcher.alignment.line_ranges import in_place

GAP = "[...]"
ELIDED = "…"
SAME_READING = "·"
"""Stands for a further sign of the reading before it."""
JOINERS = "-.+:;"
BORROWED = "b"
"""A state for display: the reading is another witness's, which has the same sign in this place."""
BORROWED_LEGEND = "“ ” a reading borrowed from a witness that has the same sign, or proposed by gabari"

Style = Literal["upright", "italic", "raised"]
Side = Sequence[Position | None]
"""One line's part of an alignment: None where only another line has something."""

BEFORE_THEIR_WORD = frozenset(
    "d m f i 1 diš dingir mi₂ sal munus lu₂ giš ĝeš ĝiš geš uru iri kur mul mul₂ na₄ u₂ šim tug₂ dug id₂ i₇ "  # noqa: SIM905
    "iti itu kuš urudu uruda uzu gi im tu₁₅ tum₉ anše udu gu₄ e₂ gada sig₂ siki zi₃ zid₂ še ninda kaš tul₂ "
    "pu₂ dumu".split()
)
"""The determinatives that lead a word. Others, such as `{ki}`, and phonetic complements end one."""

_BRACKETS = {RESTORED: ("[", "]"), DAMAGED: ("⸢", "⸣"), BORROWED: ("“", "”")}
_OPENING = {closing: opening for opening, closing in _BRACKETS.values()}
_CLOSED = re.compile(f"([]⸣”])([{JOINERS}]*)$")
_FIRST_BRACE = re.compile(r"[\[⸢“]?\{(?!\{)([^}.]*)")
_LAST_BRACE = re.compile(r"\{([^{}.]*)[^{}]*\}[]⸣”]?$")
_SHIFT = re.compile(r"(?<!\S)%\w+ ")
_CAPITALISED = re.compile(r"(?<![\w{])([A-ZŠṢṬḪĀĒĪŪ][a-zšṣṭḫāēīūâêîûʾ]+)(?!\w)")
_STYLED = re.compile(r"\{\+?(?P<raised>[^{}]+)(?:\}|$)|(?P<last>^[^{}\s]+)\}|@\w+|(?P<word>[^\W\d_]+)")


def label(line: Line) -> str:
    return in_place(line.place, line.label)


def borrowing(side: Side, other: Side) -> list[Position | None]:
    """The side with the other's readings wherever it has the same signs, but no readings of its own."""
    found = list(side)
    for start, lender in enumerate(other):
        if lender and lender.reading and lender.reading != CONTINUED and side[start]:
            stop = start + 1
            while stop < len(other) and (following := other[stop]) and following.reading == CONTINUED:
                stop += 1
            taken = [
                own._replace(reading=theirs.reading, state=BORROWED)
                for own, theirs in zip(side[start:stop], other[start:stop], strict=True)
                if own and theirs and _can_borrow(own, theirs)
            ]
            if len(taken) == stop - start:
                found[start:stop] = taken
    return found


def _can_borrow(own: Position, theirs: Position) -> bool:
    return not own.reading and own.state == PRESERVED and own.sign == theirs.sign and own.sign != ILLEGIBLE


def named(side: Side, table: SignTable | None) -> list[Position | None]:
    """The side with the usual name of each sign that has no reading."""
    found = list(side)
    for n, own in enumerate(found):
        if own and not own.reading:
            name = "x" if own.sign == ILLEGIBLE else _usual_name(own.sign, table)
            following = found[n + 1] if table and n + 1 < len(found) else None
            if (
                following
                and (own.sign, following.sign) in WRITTEN_APART
                and following[1:] == ("", own.state, False)
            ):
                name, found[n + 1] = (
                    WRITTEN_APART[own.sign, following.sign],
                    following._replace(reading=CONTINUED),
                )
            found[n] = Position(own.sign, name, own.state, own.after_gap)
    return found


_usual_name = lru_cache(1 << 13)(usual_name)


@lru_cache(1 << 14)
def _shown(reading: str, state: str) -> str:
    word = reading.rstrip(JOINERS) or reading
    opening, closing = _BRACKETS.get(state, ("", ""))
    return opening + (SAME_READING if word == CONTINUED else word) + closing + reading[len(word) :]


def words(side: Side, ends_in_gap: bool, table: SignTable | None) -> list[str]:
    """A word for each position, and a slot before, between and after them. Brackets span their run."""
    found = [""] * (2 * len(side) + 1)
    last = -1
    for n, position in enumerate(named(side, table)):
        if position:
            # A gap stands over the other line's signs if there are any, else in a slot of its own.
            if position.after_gap:
                found[2 * n - 1 if n and side[n - 1] is None else 2 * n] = GAP
            found[2 * n + 1], last = _shown(position.reading, position.state), n
    if ends_in_gap:
        found[2 * last + 3 if last + 1 < len(side) else 2 * last + 2] += GAP
    for a, b in pairwise([n for n, word in enumerate(found) if word]):
        if (
            found[b][0] in "[⸢“"
            and (closed := _CLOSED.search(found[a]))
            and found[b][0] == _OPENING[closed[1]]
        ):
            found[a], found[b] = found[a][: closed.start()] + closed[2], found[b][1:]
    return found


def _leads(determinative: re.Match[str]) -> bool:
    return in_unicode(determinative[1].strip("?!*")).lower() in BEFORE_THEIR_WORD


def is_one_word(word: str, following: str) -> bool:
    """Whether no space stands between the two: `a-` `na`, `{d}` `UTU`, `TIR` `{ki}`."""
    if "{" in following[:2] and (brace := _FIRST_BRACE.match(following)) and not _leads(brace):
        return bool(word) and not word.endswith(GAP[1:])
    if "}" in word[-2:] and (brace := _LAST_BRACE.search(word)):
        return _leads(brace)
    return word[-1:] in "-." and bool(word.strip(JOINERS)) and not word.endswith("...")


def with_further_sign(word: str, following: str) -> str:
    """A word, and the mark of its next sign, as one: the brackets that close after the mark are kept."""
    if word and following.startswith(SAME_READING):
        stem = word.rstrip(JOINERS) or word
        return stem + following[1:].rstrip(JOINERS) + word[len(stem) :]
    return f"{word} {following}".strip()


def spaced(parts: Sequence[str]) -> list[str]:
    """The words as in running text: each with the space after it, and no mark of a further sign."""
    found, last = list(parts), -1
    for n, word in enumerate(parts):
        if last >= 0 and word.startswith(SAME_READING):
            found[last], found[n] = with_further_sign(found[last], word), ""
        elif word:
            if last >= 0 and not is_one_word(found[last], word):
                found[last] += " "
            last = n
    return found


def joined(parts: Iterable[str]) -> str:
    return "".join(spaced(list(parts)))


def running_text(line: Line, table: SignTable | None) -> str:
    """A whole line, with its words joined as they were typed."""
    return joined(words(line.positions, line.ends_in_gap, table))


def bare_words(signs: str, table: SignTable | None) -> list[str] | None:
    """A quick `running_text` for a line of bare signs: a word for each position, to be parted by spaces.

    A number's further wedges have "". It gives None if one sign's word depends on its neighbour.
    """
    found: list[str] = []
    last = ""
    for token in signs.split():
        alone = _token_alone(token, table)
        if alone is None or (last, alone.first_sign) in WRITTEN_APART:
            return None
        found += alone.words
        last = alone.last_sign
    return found


class _Token(NamedTuple):
    words: list[str]
    first_sign: str
    last_sign: str


@lru_cache(1 << 13)
def _token_alone(token: str, table: SignTable | None) -> _Token | None:
    """How a token of a sign string is written. None if it could be joined to a word beside it."""
    positions = next(Text(signs=token).lines()).positions
    written = spaced(words(positions, False, table))[1::2]
    word = written[0]
    if any(written[1:]) or word[0] in "[⸢“·" or is_one_word(word, "x") or is_one_word("x", word):
        return None
    return _Token(written, positions[0].sign, positions[-1].sign)


def styled(text: str) -> Iterator[tuple[str, Style]]:
    """The text as journals set it: determinatives raised, syllables in italics, word signs upright."""
    end = 0
    for found in _STYLED.finditer(text):
        raised = found["raised"] or found["last"]
        if raised or (found["word"] and found["word"].islower() and found["word"] != "x"):
            if found.start() > end:
                yield text[end : found.start()], "upright"
            yield (raised, "raised") if raised else (found["word"], "italic")
            end = found.end()
    if end < len(text):
        yield text[end:], "upright"


def styled_reconstruction(text: str) -> Iterator[tuple[str, Style]]:
    """An edition's line, without ATF's shifts. A normalised name is in italics despite its capital."""
    for n, part in enumerate(_CAPITALISED.split(_SHIFT.sub("", text))):
        if n % 2:
            yield part, "italic"
        else:
            yield from styled(part)


_TAGS = {"upright": Markup("{}"), "italic": Markup("<i>{}</i>"), "raised": Markup("<sup>{}</sup>")}


@lru_cache(1 << 14)
def typeset(text: str) -> Markup:
    """The styled text as HTML."""
    return _tagged(styled(text))


def typeset_reconstruction(text: str) -> Markup:
    return _tagged(styled_reconstruction(text))


def _tagged(parts: Iterable[tuple[str, Style]]) -> Markup:
    return Markup("").join(_TAGS[style].format(part) for part, style in parts)


def in_print(line: Line) -> Line:
    """The line with readings that were typed in ASCII, such as `sza2`, in Unicode."""
    if not any(position.reading for position in line.positions):
        return line
    return line._replace(positions=[Position(p[0], _in_unicode(p[1]), p[2], p[3]) for p in line.positions])


@lru_cache(1 << 14)
def _in_unicode(reading: str) -> str:
    return (
        re.sub(r"[A-Za-z][A-Za-z,']*[0-9]*", lambda word: in_unicode(word[0]), reading)
        if reading.isascii()
        else reading
    )
