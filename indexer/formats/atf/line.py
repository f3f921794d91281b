"""The text of one ATF line to its signs, their readings and their states."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from indexer.formats.atf import determinatives
from indexer.formats.atf.graphemes import CUNEIFORM, FRACTIONS, Fault, Graphemes
from indexer.formats.checks import MAX_LINE_CHARACTERS, too_long
from indexer.text.documents import CONTINUED, DAMAGED, GAP, MAX_LINE_SIGNS, PRESERVED, RESTORED
from indexer.text.sign_table import SignTable

_NO_SIGNS = re.compile(r"%(?:\w+/)?(?:n|arc|\w*grc)")
"""Shifts to normalised Akkadian, Aramaic and Greek."""

_LETTERS = rf'[^-.+:;/{{}}\[\]()<>⸢⸣°\\#?!*@~|_$%&="•→{CUNEIFORM}]++'
_CUT = r"(?:\[\(|[\[\]⸢⸣)]){1,4}"
_NAME = rf"{_LETTERS}(?:{_CUT}{_LETTERS})*+"
_MODIFIERS = r"(?:[\[\]]?[@~][^\W_]++)*+"
_COMPOUND = r"\|[^|]++\|"
_FLAGS = r"[#?!*]*+"
_PART = re.compile(
    rf"""(?P<sign>(?P<name>[0-9]/[0-9](?={_FLAGS}\()|{_COMPOUND}|{_NAME}|[{CUNEIFORM}]++){_MODIFIERS}{_FLAGS}
        (?:\((?P<qualifier>{_COMPOUND}|\$?{_NAME}(?:\({_NAME}\))?{_MODIFIERS}){_FLAGS}\){_FLAGS})?
        {_MODIFIERS}{_FLAGS})
    |(?P<gap>\.{{3,}})
    |(?P<divider>(?P<mark>:[a-z]:|:[:.'"]?|//?|(?<![^\[⸢])\*(?:\((?P<punctuation>{_NAME})\))?){_MODIFIERS}{_FLAGS})
    |(?P<shift>%[\w/]++)
    |(?P<layout>^!(?:qt|bs|cm|zz)$|&[0-9]*+)
    |(?P<opening>\{{[{{(+]?)
    |(?P<joiner>\)\}}|\}}\}}?|[-.+])
    |(?P<other>.)""",
    re.VERBOSE,
)
_REMARK = re.compile(r"\(\$[^$]*+\$\)|\(#[^#]*+#\)|\^[0-9]++\^|(?<=%[a-z]{3})-x-\w++")
"""Inline comments, footnote marks, and the dialect in a shift."""
_ASIDE = re.compile(
    r"\((?i:sic|coll\.|ras\.|rasur|"
    r"(?:over |sup\. )?(?:erasure|ras\.)|erased|blank|blank space|vacat|ruling)[!?]?\)"
    r"|!? ?\((?i:text|tablet|copy|tafel|t\.|wr\.):? ?(?<=[: .])([^() ]{1,20})\)"
)
"""A book's remarks, and the sign that the tablet has instead: `šu (text: MA)`."""
_ERASURE = re.compile(r"(°[^°\\]*+\\[^°]*+°|(?<![^\s.\[{-])°[^°]*+°?)|°")
"""Any other ° is a flag, for a sign that is no longer visible."""
_HALF_BRACKETS = re.compile(r"(?<![^\s.\[{-])/([^/\\°\s][^/\\°]*+)\\")
"""ETCSL's."""
_DUAL = re.compile(r"(?<![^\s_\[⸢{}-])(?![aeiu][#?\]]*+-)([\w\[\]#?.]{1,20}[-.]\[?)ii(?![^\W_])")
"""CDLI's `szu-ii`. After a vowel it is the syllable, as in `a-ii-isz`."""
_MODIFIER = re.compile(r"\\[a-z0-9]+")
"""Oracc's `ta\\d`, for a sign's other form."""
_LOOSE_DOT = re.compile(
    r"(?<![^\W\d_])([stST])\.(?=[\[⸢]?[aeiuáéíúàèìùAEIUÁÉÍÚÀÈÌÙ])|(?<=[aeiuáéíúàèìù])([st])\.(?=-|$)"
)
"""A PDF gives the dot of ṣ and ṭ after the letter."""
_UNUSUAL = re.compile(r"[$^%°\\]|ii|\((?![dux]\w*\))")
_MARKS = re.compile(r"[\[\]⸢⸣#?!*$]")
_UNSHOWN = re.compile(r"\[\(|[\[\]⸢⸣#]")
_BREAK = re.compile(r"[\[\]⸢⸣]")
_BRACKET = re.compile(r"[\[\]]")
_SEPARATOR = re.compile(r"[-.{} ]+")


class Row(NamedTuple):
    """A line, in the form of `Text`'s fields of the same names."""

    signs: str
    readings: str
    states: str
    faults: tuple[Fault, ...] = ()


class Context(NamedTuple):
    """What is open at some point of a line."""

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
        # Half a million signs are made of a few thousand different pieces.
        self._piece = lru_cache(maxsize=1 << 16)(self._read_piece)

    def read(self, text: str) -> Row:
        if len(text) > MAX_LINE_CHARACTERS:
            raise too_long("the line", MAX_LINE_CHARACTERS, "characters")
        if len(text) > MAX_LINE_SIGNS and len(_SEPARATOR.split(text, MAX_LINE_SIGNS)) > MAX_LINE_SIGNS:
            raise too_long("the line", MAX_LINE_SIGNS)
        if _UNUSUAL.search(text):
            text = _usual(text)
        # Some leave out the bracket at a broken left edge: `x x] a-na`.
        bracket = _BRACKET.search(text)
        context = Context(restored=True) if bracket and bracket[0] == "]" else _NOTHING_OPEN
        signs = readings = states = ""
        faults: list[Fault] = []
        for typed in text.replace("-", "- ").split():
            more_signs, more_readings, more_states, more_faults, context = self._piece(typed, context)
            signs += more_signs
            readings += more_readings
            states += more_states
            if more_faults:
                faults += more_faults
        while GAP * 2 in states:
            states = states.replace(GAP * 2, GAP)
        if context is not _NOTHING_OPEN or "($" in text:
            faults += _unclosed(text, context)
        return Row(signs[:-1], readings[:-1], states, tuple(faults))

    def _read_piece(self, typed: str, context: Context) -> tuple[str, str, str, tuple[Fault, ...], Context]:
        """What stands between spaces and hyphens: its row, with a space after each sign, and what is open."""
        piece = _Piece(self.graphemes, *context)
        if "." in typed:
            typed = _LOOSE_DOT.sub(lambda loose: normalize("NFC", f"{loose[0][0]}\u0323"), typed)
        for part in _PART.finditer(determinatives.apart(typed) if "{" in typed else typed):
            piece.take(part)
        after = piece.restored, piece.damaged, piece.omitted, piece.erasure, piece.silent
        signs, readings, states, faults = piece.row()
        space = " " if signs else ""
        return (
            signs + space,
            readings + space,
            states,
            faults,
            _NOTHING_OPEN if after == _NOTHING_OPEN else Context(*after),
        )


def _usual(text: str) -> str:
    """A line without remarks, and without the notations that reach across its words."""
    text = _ASIDE.sub(lambda aside: f"!({aside[1]})" if aside[1] else "", _REMARK.sub(" ", text))
    if "°" in text or "\\" in text:
        text = _HALF_BRACKETS.sub(r"⸢\1⸣", _ERASURE.sub(r"\1", text))
        text = text if "°" in text else _MODIFIER.sub("", text)
    return _DUAL.sub(r"\1II", text) if "ii" in text else text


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


def _without_damage(text: str, name: str, qualifier: str) -> tuple[str, str, str]:
    """A sign as it is shown, and its name and qualifier as they are looked up."""
    name = _MARKS.sub("", name)
    if not name.startswith("|"):
        name = name.replace("(", "").replace(")", "")
        text = text if qualifier else text.replace(")", "")
    return _UNSHOWN.sub("", text), name, _MARKS.sub("", qualifier)


@dataclass(slots=True)
class _Position:
    alternatives: list[tuple[str, str]]
    """Each one's name and qualifier. A gap has none."""
    typed: str
    state: str


@dataclass(slots=True)
class _Piece:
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
    faults: list[Fault] = field(default_factory=list)

    def take(self, part: re.Match[str]) -> None:
        kind, text = part.lastgroup, part[0]
        if kind == "sign":
            self._sign(text, part["name"], part["qualifier"] or "")
        elif kind == "other":
            self._mark(text)
        elif kind == "joiner":
            self._join(text)
        elif kind == "gap":
            self._gap()
        elif kind == "opening":
            self.opening += text
        elif kind == "divider":
            self._divider(part)
        elif kind == "shift" and not self.omitted:
            self.silent = bool(_NO_SIGNS.fullmatch(text))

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
            text, name, qualifier = _without_damage(text, name, qualifier)
        if self.silent:
            self._gap()  # there were signs here, and we are not told which
        elif self._on_the_clay:
            if self.after_slash:
                self.positions[-1].alternatives.append((name, qualifier))
                self.positions[-1].typed += f"/{text}"
            elif name == qualifier == "x":
                self.positions += [_Position([(name, "")], name, state) for _ in range(2)]
            elif parted := self.graphemes.parted(name):
                self._parts(*parted, qualifier, state)
            else:
                name = determinatives.MEANT.get(name, name) if self.opening == "{" else name
                self.positions.append(_Position([(name, qualifier)], self.opening + text, state))
        self.opening, self.after_slash = "", False

    def _parts(self, parts: determinatives.Parts, fault: Fault | None, qualifier: str, state: str) -> None:
        self.faults += filter(None, [fault])
        for name, is_raised in parts:
            sign = (determinatives.MEANT.get(name, name), "") if is_raised else (name, qualifier)
            typed = f"{{{name}}}" if is_raised else f"{name}({qualifier})" if qualifier else name
            self.positions.append(_Position([sign], self.opening + typed, state))
            self.opening = ""

    def _divider(self, part: re.Match[str]) -> None:
        """Inside a word a colon joins signs and a slash parts alternatives; alone they are signs."""
        mark = part["mark"]
        follows_sign = bool(self.positions) and not self.after_slash
        if mark == "/" and follows_sign:
            self.after_slash = bool(self.positions[-1].alternatives) and self._on_the_clay
        elif follows_sign or mark == "//":
            self._join(":" if mark[0] == ":" else "")
        elif mark.startswith("*"):
            self._sign(part[0], "1", part["punctuation"] or "")
        else:
            self._sign(part[0], ":" if mark == ":'" or len(mark) == 3 else mark, "")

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
        for position in self.positions:
            if not position.alternatives:
                states.append(GAP)
            elif tokens := self._tokens(position.alternatives):
                signs += tokens
                readings += [position.typed, *[CONTINUED] * (len(tokens) - 1)]
                states.append(position.state * len(tokens))
        return Row(" ".join(signs), " ".join(readings), "".join(states), tuple(self.faults))

    def _tokens(self, alternatives: list[tuple[str, str]]) -> list[str]:
        if self.graphemes.oracc and alternatives[1:]:  # eBL reads 1/2 as "1 or 2"
            fraction = FRACTIONS.get("/".join(name for name, _ in alternatives))
            alternatives = [(fraction, "")] if fraction else alternatives
        found = []
        for name, qualifier in alternatives:
            tokens, fault = self.graphemes.read(name, qualifier, len(alternatives) == 1)
            if fault:
                self.faults.append(fault)
            found += tokens
        return ["/".join(found)] if len(alternatives) > 1 and found else found
