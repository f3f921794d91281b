"""The text of one ATF line to its signs, their readings and their states."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from indexer.formats.atf import conventions, determinatives
from indexer.formats.atf.graphemes import CUNEIFORM, FRACTIONS, Fault, Graphemes
from indexer.formats.checks import MAX_LINE_CHARACTERS, too_long
from indexer.formats.choices import NO_CHOICES, Choice, Choices, Doubt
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
    |(?P<shift>(?<![^\[⸢{{(<_])%[a-z][a-z0-9/]*+)
    |(?P<layout>^!(?:qt|bs|cm|zz)$|(?<![^\W_])&[0-9]*+(?![^\W_]))
    |(?P<opening>\{{[{{(+]?)
    |(?P<joiner>\)\}}|\}}\}}?|[-.+])
    |(?P<other>.)""",
    re.VERBOSE,
)
_LOOSE_DOT = re.compile(
    r"(?<![^\W\d_])([stST])\.(?=[\[⸢]?[aeiuáéíúàèìùAEIUÁÉÍÚÀÈÌÙ])|(?<=[aeiuáéíúàèìù])([st])\.(?=-|$)"
)
"""A PDF gives the dot of ṣ and ṭ after the letter."""
_BRACKETS = re.compile(r"(\)?[\[\]⸢⸣]{1,4}\(?)")
_CUT_NAME = re.compile(
    rf"(?<![^-.+:;/{{}}\[\]()<>⸢⸣_])(?:{_LETTERS}{_BRACKETS.pattern}){{1,8}}{_LETTERS}(?![#?!*]*\((?!x\)))"
)
"""Letters with brackets among them, and no sign in parentheses after them."""
_IN_BARS = re.compile(_COMPOUND)
_LONG_MODIFIER = re.compile(r"[@~](?![a-zA-Z]?[0-9]*(?![^\W_]))[^\W_]+")
_ANYWHERE = frozenset("()_$;#?!*")
_ALONE = frozenset('=~"|•→')
"""Marks that stand for no sign: the first anywhere, the second only as a word of their own."""
_MARKS = re.compile(r"[\[\]⸢⸣#?!*$]")
_UNSHOWN = re.compile(r"\[\(|[\[\]⸢⸣#]")
_BREAK = re.compile(r"[\[\]⸢⸣]")
_BRACKET = re.compile(r"[\[\]]")
_SEPARATOR = re.compile(r"[-.{} ]+")


class ReadLine(NamedTuple):
    """A line, in the form of `Text`'s fields of the same names."""

    signs: str
    readings: str
    states: str
    faults: tuple[Fault, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    @property
    def unknown(self) -> list[Fault]:
        """The faults of signs that the table does not have."""
        return [fault for fault in self.faults if fault.is_unknown]


class OpenMarks(NamedTuple):
    """What is open at some point of a line."""

    restored: bool = False
    damaged: bool = False
    omitted: int = 0
    """The depth of angle brackets."""
    erasure: str = ""
    """The last mark of `°old\\new°`, until it is closed."""
    silent: bool = False


_NOTHING_OPEN = OpenMarks()


class LineReader:
    """Reads lines piece by piece, where a piece is what stands between two spaces or hyphens."""

    def __init__(self, table: SignTable, *, oracc: bool) -> None:
        self.graphemes = Graphemes(table, oracc=oracc)
        # Half a million signs are made of a few thousand different pieces.
        self._piece = lru_cache(maxsize=1 << 16)(self._read_piece)

    def read(self, text: str, choices: Choices = NO_CHOICES) -> ReadLine:
        """Every character is read, is notation that the manual lists, or is named in a fault."""
        if len(text) > MAX_LINE_CHARACTERS:
            raise too_long("the line", MAX_LINE_CHARACTERS, "characters")
        if len(text) > MAX_LINE_SIGNS and len(_SEPARATOR.split(text, MAX_LINE_SIGNS)) > MAX_LINE_SIGNS:
            raise too_long("the line", MAX_LINE_SIGNS)
        text, doubts = conventions.as_plain_atf(text, choices)
        # Some leave out the bracket at a broken left edge: `x x] a-na`.
        bracket = _BRACKET.search(text)
        context = OpenMarks(restored=True) if bracket and bracket[0] == "]" else _NOTHING_OPEN
        signs = readings = states = ""
        faults: list[Fault] = []
        for typed in text.replace("-", "- ").split():
            piece, context = self._piece(typed, context, choices.stated)
            signs += piece.signs
            readings += piece.readings
            states += piece.states
            if piece.faults or piece.doubts:
                faults += piece.faults
                doubts += piece.doubts
        while GAP * 2 in states:
            states = states.replace(GAP * 2, GAP)
        if context is not _NOTHING_OPEN or "($" in text:
            faults += _unclosed(text, context)
        return ReadLine(signs[:-1], readings[:-1], states, tuple(faults), tuple(doubts))

    def _read_piece(
        self, typed: str, context: OpenMarks, stated: frozenset[Choice]
    ) -> tuple[ReadLine, OpenMarks]:
        """What stands between spaces and hyphens, with a space after each sign, and what is open after it."""
        piece = _WordPart(self.graphemes, stated, *context)
        if "." in typed:
            typed = _LOOSE_DOT.sub(lambda loose: normalize("NFC", f"{loose[0][0]}\u0323"), typed)
        if "{" in typed:
            typed = determinatives.apart(typed)
        if "|" not in typed and _BREAK.search(typed):
            typed = _CUT_NAME.sub(piece.signs_apart, typed)
        for word in typed.split():
            for part in _PART.finditer(word):
                piece.take(part)
        after = OpenMarks(piece.restored, piece.damaged, piece.omitted, piece.erasure, piece.silent)
        return piece.read(), _NOTHING_OPEN if after == _NOTHING_OPEN else after


def _unclosed(text: str, context: OpenMarks) -> list[Fault]:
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


@lru_cache(maxsize=1)
def _has_letters(word: str) -> bool:
    """Remembered, since each mark of a word asks."""
    return any(character.isalnum() for character in word)


def _stands_for_nothing(mark: re.Match[str]) -> bool:
    if mark[0] in _ANYWHERE:
        return True
    has_letters = _has_letters(mark.string)
    return (mark[0] in _ALONE and not has_letters) or (mark[0] == "|" and mark.string[mark.end() :] == "-")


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
class _WordPart:
    """Reads what stands between two spaces or hyphens, part by part."""

    graphemes: Graphemes
    stated: frozenset[Choice]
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
    doubts: list[Doubt] = field(default_factory=list)

    def signs_apart(self, found: re.Match[str]) -> str:
        """Letters with brackets among them, with a space wherever a bracket parts two signs."""
        parts = _BRACKETS.split(found[0])
        start = 0
        for cut in range(1, len(parts), 2):
            if self._parts_signs("".join(parts[start:cut:2]), parts[cut], parts[cut + 1 :: 2]):
                parts[cut] += " "
                start = cut + 1
        return "".join(parts)

    def _parts_signs(self, left: str, brackets: str, after: list[str]) -> bool:
        if not left.strip("xX") or not after[0].strip("xX"):
            return True
        right, is_known = "".join(after), self.graphemes.is_sign
        if not is_known(left) or not is_known(right):
            return False
        typed, one, two = left + brackets + right, left + right, f"{left} {right}"
        if not is_known(one) and not self.graphemes.parted(one):
            message = f'"{typed}" is read as the two signs {two}, since there is no {one}'
            self.doubts.append(Doubt("two signs", message, "Put a space or a hyphen between two signs."))
            return True
        if len(brackets.strip("()")) > 1:
            message = f'"{typed}" is read as the one sign {one}, but may be {two}'
            self.doubts.append(Doubt("one sign", message, "Put a space or a hyphen between two signs."))
        return False

    def take(self, part: re.Match[str]) -> None:
        kind, text = part.lastgroup, part[0]
        for modifier in _LONG_MODIFIER.findall(_IN_BARS.sub("", text)):
            self._leave_out(modifier, text)
        if kind == "sign":
            self._sign(text, part["name"], part["qualifier"] or "")
        elif kind == "other":
            if not self._mark(text) and not _stands_for_nothing(part):
                self._leave_out(text, part.string)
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

    def _leave_out(self, mark: str, word: str) -> None:
        if self._on_the_clay and not self.silent:
            message = f'"{mark[:40]}" in "{word[:40]}" is no notation that gabari knows, and is left out'
            self.faults.append(
                Fault(message, "Check that the signs beside it are as you mean them, and remove it.")
            )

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
            self._add(text, name, qualifier, state)
        self.opening, self.after_slash = "", False

    def _add(self, text: str, name: str, qualifier: str, state: str) -> None:
        if self.after_slash:
            self.positions[-1].alternatives.append((name, qualifier))
            self.positions[-1].typed += f"/{text}"
        elif name == qualifier == "x":
            self.positions += [_Position([(name, "")], name, state) for _ in range(2)]
        elif qualifier and "!" not in text and self._is_addition(name, qualifier):
            self._parts([(name, False), (qualifier, True)], None, "", state)
        elif parted := self.graphemes.parted(name):
            self._parts(*parted, qualifier, state)
            if parted[1] is None and any(is_raised for _, is_raised in parted[0]):
                self.doubts.append(determinatives.flattened(name, parted[0]))
        else:
            name = determinatives.MEANT.get(name, name) if self.opening == "{" else name
            self.positions.append(_Position([(name, qualifier)], self.opening + text, state))

    def _is_addition(self, name: str, qualifier: str) -> bool:
        """Whether `ri(ki)` is two signs. In ATF, the one in parentheses stands in place of the other."""
        if Choice.CORRECTIONS in self.stated or not self.graphemes.are_two_signs(name, qualifier):
            return False
        if Choice.ADDITIONS in self.stated:
            return True
        if not (qualifier.islower() or determinatives.follows(qualifier)):
            if name.isupper() and not self.graphemes.oracc:  # a word sign may have a complement in capitals
                message = (
                    f'"{name}({qualifier})" is read as {qualifier} alone, but may be {name}{{{qualifier}}}'
                )
                hint = f"If parentheses hold further signs, {Choice.ADDITIONS.advice}."
                self.doubts.append(Doubt("signs in parentheses", message, hint, is_usual=True))
            return False
        message = f'"{name}({qualifier})" is read as {name}{{{qualifier}}}, but may be {qualifier} alone'
        hint = f"If parentheses give the sign that stands on the tablet instead, {Choice.CORRECTIONS.advice}."
        self.doubts.append(Doubt("parentheses", message, hint))
        return True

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

    def _mark(self, mark: str) -> bool:
        """Follow a mark that opens or closes something. Returns whether it is one."""
        if mark in "[]":
            self.restored = mark == "["
        elif mark in "⸢⸣":
            self.damaged = mark == "⸢"
        elif mark == "<":
            self.omitted += 1
        elif mark == ">" and self.omitted:
            self.omitted -= 1
        elif mark == "°":
            self.erasure = "" if self.erasure else mark
        elif mark == "\\" and self.erasure:
            self.erasure = mark
        else:
            return False
        return True

    def _join(self, joiner: str) -> None:
        self.after_slash = False
        if self.positions and self._on_the_clay and self.positions[-1].typed[-1:] not in "-.+:":
            self.positions[-1].typed += joiner

    def read(self) -> ReadLine:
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
        return ReadLine(
            "".join(f"{sign} " for sign in signs),
            "".join(f"{reading} " for reading in readings),
            "".join(states),
            tuple(self.faults),
            tuple(self.doubts),
        )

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
