"""The text of one ATF line to its signs, their readings and their states."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from indexer.documents import CONTINUED, DAMAGED, GAP, ILLEGIBLE, MAX_LINE_SIGNS, PRESERVED, RESTORED
from indexer.formats.checks import too_long
from indexer.formats.graphemes import Graphemes
from indexer.signs import SignTable

NO_SIGNS = re.compile(r"%(?:\w+/)?(?:n|\w*grc|[\w-]+-949)")
"""Shifts to normalised Akkadian and to Greek."""

_LETTERS = r'[^-.+:;/{}\[\]()<>⸢⸣°\\#?!*@~|_$%&="•→]++'
_CUT = r"(?:\[\(|[\[\]⸢⸣)]){1,4}"
_NAME = rf"{_LETTERS}(?:{_CUT}{_LETTERS})*+"
_MODIFIERS = r"(?:[\[\]]?[@~][^\W_]++)*+"
_COMPOUND = r"\|[^|]++\|"
_FLAGS = r"[#?!*]*+"
_PIECE = re.compile(
    rf"""(?P<sign>(?P<name>[0-9]/[0-9](?={_FLAGS}\()|{_COMPOUND}|{_NAME}){_MODIFIERS}{_FLAGS}
        (?:\((?P<qualifier>{_COMPOUND}|\$?{_NAME}(?:\({_NAME}\))?{_MODIFIERS}){_FLAGS}\){_FLAGS})?)
    |(?P<gap>\.{{3,}})
    |(?P<divider>(?P<mark>:[:.'"]?|//?|(?<![^\[⸢])\*(?:\((?P<punctuation>{_NAME})\))?){_FLAGS})
    |(?P<shift>%[\w/-]++)
    |(?P<layout>^!(?:qt|bs|cm|zz)$|&[0-9]*+)
    |(?P<opening>\{{[{{(+]?)
    |(?P<joiner>\)\}}|\}}\}}?|[-.+])
    |(?P<other>.)""",
    re.VERBOSE,
)
_REMARK = re.compile(r"\(\$[^$]*+\$\)|\(#[^#]*+#\)|\^[0-9]++\^")
_MARKS = re.compile(r"[\[\]⸢⸣#?!*$]")
_UNSHOWN = re.compile(r"\[\(|[\[\]⸢⸣#]")
_BREAK = re.compile(r"[\[\]⸢⸣]")
_BRACKET = re.compile(r"[\[\]]")
_SEPARATOR = re.compile(r"[-. ]+")


class Fault(NamedTuple):
    message: str
    hint: str


class Row(NamedTuple):
    """A line or a word, in the form of `Text`'s fields of the same names."""

    signs: str
    readings: str
    states: str
    faults: tuple[Fault, ...] = ()


class Context(NamedTuple):
    """What is open where a word starts."""

    restored: bool = False
    damaged: bool = False
    omitted: int = 0
    """The depth of angle brackets."""
    erasure: str = ""
    """The last mark of `°old\\new°`, until it is closed."""
    silent: bool = False


_NOTHING_OPEN = Context()


class LineReader:
    def __init__(self, table: SignTable, *, oracc: bool) -> None:
        self.graphemes = Graphemes(table, oracc=oracc)
        # Most words of a corpus have been seen before.
        self._word = lru_cache(maxsize=1 << 17)(self._read_word)

    def read(self, text: str) -> Row:
        if len(text) > MAX_LINE_SIGNS and len(_SEPARATOR.split(text, MAX_LINE_SIGNS)) > MAX_LINE_SIGNS:
            raise too_long("a line", MAX_LINE_SIGNS)
        if "$" in text or "^" in text or "(#" in text:
            text = _REMARK.sub(" ", text)
        # Some leave out the bracket at a broken left edge: `x x] a-na`.
        bracket = _BRACKET.search(text)
        context = Context(restored=True) if bracket and bracket[0] == "]" else _NOTHING_OPEN
        words = []
        for typed in text.split():
            word, context = self._word(typed, context)
            if word.states:
                words.append(word)
        signs, readings, states, faults = zip(*words, strict=True) if words else ((), (), (), ())
        letters = "".join(states)
        while GAP * 2 in letters:
            letters = letters.replace(GAP * 2, GAP)
        found = [fault for some in faults for fault in some] if any(faults) else []
        if context != _NOTHING_OPEN or "($" in text:
            found += _unclosed(text, context)
        return Row(" ".join(filter(None, signs)), " ".join(filter(None, readings)), letters, tuple(found))

    def _read_word(self, typed: str, context: Context) -> tuple[Row, Context]:
        word = _Word(self.graphemes, *context)
        for piece in _PIECE.finditer(typed):
            word.take(piece)
        return word.row(), Context(word.restored, word.damaged, word.omitted, word.erasure, word.silent)


def _unclosed(text: str, context: Context) -> list[Fault]:
    marks = (
        ("[", "]", context.restored, "count as restored"),
        ("⸢", "⸣", context.damaged, "count as damaged"),
        ("<", ">", context.omitted, "are left out"),
        ("°", "°", context.erasure, "may be left out"),
        ("($", "$)", "($" in text, "are read as text"),
    )
    return [
        Fault(
            f'"{text[text.rfind(opening) :].split()[0][:40]}" opens a {opening} that is not closed',
            f"Add the {closing} on this line. Until then the signs after it {effect}.",
        )
        for opening, closing, is_open, effect in marks
        if is_open
    ]


@dataclass(slots=True)
class _Position:
    alternatives: list[tuple[str, str]]
    """Each one's name and qualifier. A gap has none."""
    typed: str
    state: str


@dataclass(slots=True)
class _Word:
    graphemes: Graphemes
    restored: bool
    damaged: bool
    omitted: int
    erasure: str
    silent: bool
    positions: list[_Position] = field(default_factory=list)
    opening: str = ""
    """The braces that stand before the next sign."""
    after_slash: bool = False

    def take(self, piece: re.Match[str]) -> None:
        kind, text = piece.lastgroup, piece[0]
        if kind == "sign":
            self._sign(text, piece["name"], piece["qualifier"] or "")
        elif kind == "other":
            self._mark(text)
        elif kind == "joiner":
            self._join(text)
        elif kind == "gap":
            self._gap()
        elif kind == "opening":
            self.opening += text
        elif kind == "divider":
            self._divider(piece)
        elif kind == "shift" and not self.omitted:
            self.silent = bool(NO_SIGNS.fullmatch(text))

    @property
    def _on_the_clay(self) -> bool:
        return not self.omitted and self.erasure != "°"

    def _gap(self) -> None:
        self.after_slash = False
        if self._on_the_clay:
            self.positions.append(_Position([], "", GAP))

    def _sign(self, text: str, name: str, qualifier: str) -> None:
        state = RESTORED if self.restored else DAMAGED if self.damaged or "#" in text else PRESERVED
        if not text.isalnum():
            for cut in _BREAK.findall(text):
                self._mark(cut)
            if _BREAK.search(name):
                state = DAMAGED
            name, qualifier = _MARKS.sub("", name), _MARKS.sub("", qualifier)
            if not name.startswith("|"):
                name = name.replace("(", "").replace(")", "")
            text = _UNSHOWN.sub("", text if qualifier or "|" in text else text.replace(")", ""))
        if self.silent:
            self._gap()  # there were signs here, and we are not told which
        elif self._on_the_clay:
            if self.after_slash:
                self.positions[-1].alternatives.append((name, qualifier))
                self.positions[-1].typed += f"/{text}"
            elif name == qualifier == "x":
                self.positions += [_Position([(name, "")], name, state) for _ in range(2)]
            else:
                self.positions.append(_Position([(name, qualifier)], self.opening + text, state))
        self.opening, self.after_slash = "", False

    def _divider(self, piece: re.Match[str]) -> None:
        """Inside a word a colon joins signs and a slash parts alternatives; alone they are signs."""
        mark = piece["mark"]
        follows_sign = bool(self.positions) and not self.after_slash
        if mark == "/" and follows_sign:
            self.after_slash = bool(self.positions[-1].alternatives) and self._on_the_clay
        elif follows_sign or mark == "//":
            self._join(":" if mark[0] == ":" else "")
        elif mark.startswith("*"):
            self._sign(piece[0], "1", piece["punctuation"] or "")
        else:
            self._sign(piece[0], ":" if mark == ":'" else mark, "")

    def _mark(self, mark: str) -> None:
        if mark in "[]":
            self.restored = mark == "["
        elif mark in "⸢⸣":
            self.damaged = mark == "⸢"
        elif mark in "<>":
            self.omitted = self.omitted + 1 if mark == "<" else max(self.omitted - 1, 0)
        elif mark == "°":
            self.erasure = "" if self.erasure else mark
        elif mark == "\\" and self.erasure:
            self.erasure = mark

    def _join(self, joiner: str) -> None:
        self.after_slash = False
        if self.positions and self._on_the_clay and self.positions[-1].typed[-1:] not in "-.+:":
            self.positions[-1].typed += joiner

    def row(self) -> Row:
        signs: list[str] = []
        readings: list[str] = []
        states: list[str] = []
        faults: list[Fault] = []
        for position in self.positions:
            if not position.alternatives:
                states.append(GAP)
            elif tokens := self._tokens(position.alternatives, faults):
                signs += tokens
                readings += [position.typed, *[CONTINUED] * (len(tokens) - 1)]
                states.append(position.state * len(tokens))
        return Row(" ".join(signs), " ".join(readings), "".join(states), tuple(faults))

    def _tokens(self, alternatives: list[tuple[str, str]], faults: list[Fault]) -> list[str]:
        found = []
        for name, qualifier in alternatives:
            tokens = self.graphemes.tokens(name, qualifier, split=len(alternatives) == 1)
            if tokens is None:
                typed = f"{name}({qualifier})" if qualifier else name
                faults.append(Fault(f'unknown reading "{typed[:40]}"', self.graphemes.hint(name)))
            found += [ILLEGIBLE] if tokens is None else tokens
        return ["/".join(found)] if len(alternatives) > 1 and found else found
