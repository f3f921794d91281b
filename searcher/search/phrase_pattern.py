"""A phrase as a scholar types it, with eBL's wildcards, to the signs that it asks for."""

import re
from collections.abc import Iterator
from typing import Literal

from indexer.core.errors import InputError
from indexer.core.hints import GET_SIGN_TABLE, Hint, joined
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.typography import plain, unix_lines
from indexer.text.documents import GAP, ILLEGIBLE
from indexer.text.numerals import wedges
from indexer.text.sign_table import RENAMED, SignTable

Run = tuple[str, ...]
Step = frozenset[Run] | Literal["?", "*"]
"""One of these runs of signs; any one sign; or one or more."""
Pattern = tuple[tuple[Step, ...], ...]
"""The steps of each of consecutive lines."""

MAX_CHARACTERS, MAX_SIGNS = 2000, 100
EXAMPLE = 'For example: "e-nu-ma ? [liš|li-iš]"'
_FOR_WHOLE_TEXTS = Hint(
    "Take a part of it, or search with the whole text as a fragment.",
    terminal="Take a part of it, or search with the whole text: gabari similar --text",
    python="Take a part of it, or give the whole text to read(text=), and its fragment to similar().",
)

_LINE_BREAK = re.compile(r"\n|(?<!\S)//(?!\S)")
_LINE_NUMBER = re.compile(r"^ *[0-9]+'*\. ")
_OPTION = r"(?:(?<![\w)])\|[^|\s\[\]]+[.×x&+@%][^|\s\[\]]+\||[^|\[\]])+"
_PART = re.compile(
    rf"\[(?P<options>(?>{_OPTION})(?:\|(?>{_OPTION}))+)\]"
    r"|(?<![^\s.}\]-])(?P<wildcard>[?*])(?![^\s.{\[-])"
    r"|(?<!\S)(?P<token>(?i:ABZ)[0-9][^\s\[\]-]*)"
)
_NUMBERED = re.compile(r"(?i:ABZ)[0-9]")


def parse(typed: str, reader: LineReader | None) -> Pattern:
    """`reader` reads ATF. Without one, only ABZ numbers will do."""
    if len(typed) > MAX_CHARACTERS:
        raise InputError(f"the pattern is longer than {MAX_CHARACTERS:,} characters", _FOR_WHOLE_TEXTS)
    typed = _LINE_BREAK.sub("\n", plain(unix_lines(typed)))
    typed = re.sub(r"(?i)\bABZ ?0*(?=[0-9])", "ABZ", typed)
    lines = (_LINE_NUMBER.sub("", line) for line in typed.split("\n") if line.strip())
    pattern = tuple(_tidied(list(_steps(line, reader, numbered="ABZ" in typed))) for line in lines)
    runs = [run for line in pattern for step in line if isinstance(step, frozenset) for run in step]
    if not any(sign != ILLEGIBLE for run in runs for sign in run):
        raise InputError("the pattern has no sign to look for", f"Give at least one. {EXAMPLE}")
    if sum(map(len, pattern)) > MAX_SIGNS or sum(map(len, runs)) > 4 * MAX_SIGNS:
        raise InputError(f"the pattern has more than {MAX_SIGNS} signs", _FOR_WHOLE_TEXTS)
    return pattern


def _tidied(steps: list[Step]) -> tuple[Step, ...]:
    """At either end of a line, one or more signs stand wherever one does."""
    if not steps:
        return ("?",)
    for end in (0, -1):
        if steps[end] == "*":
            steps[end] = "?"
    return tuple(steps)


def _steps(line: str, reader: LineReader | None, *, numbered: bool) -> Iterator[Step]:
    """One line of a pattern. `numbered` says whether the pattern is written in ABZ numbers."""
    read: list[Step | None] = []
    end = 0
    for part in _PART.finditer(line):
        read += _signs(line[end : part.start()], reader, numbered=numbered)
        if part["wildcard"]:
            read.append("?" if part["wildcard"] == "?" else "*")
        elif part["token"]:
            read += _signs(part["token"], reader, numbered=True)
        else:
            options = re.findall(_OPTION, part["options"])
            read.append(frozenset(run for one in options for run in _runs(one, reader, numbered=numbered)))
        end = part.end()
    read += _signs(line[end:], reader, numbered=numbered)
    # A break within a line holds some signs. One at its end says nothing.
    inner = [n for n, step in enumerate(read) if step]
    return (step or "*" for step in read[min(inner, default=0) : max(inner, default=-1) + 1])


def _runs(option: str, reader: LineReader | None, *, numbered: bool) -> list[Run]:
    """The runs of signs that one side of `[a|b]` stands for."""
    runs: list[Run] = [()]
    for step in list(_steps(option, reader, numbered=numbered)) or ["?"]:
        if not isinstance(step, frozenset) or len(runs) * len(step) > MAX_SIGNS:
            raise InputError(f'"{option.strip()[:40]}" cannot stand in [ | ]', f"Only signs can. {EXAMPLE}")
        runs = [run + more for run in runs for more in step]
    return runs


def _signs(text: str, reader: LineReader | None, *, numbered: bool) -> list[Step | None]:
    """None stands for `...`. Among ABZ numbers, a sign that has none stands as in eBL's strings."""
    if not text.strip(" -") or text.strip() == ".":
        return []
    if numbered:
        return [step for word in text.split() for step in _word(word.strip("-"), reader)]
    if reader is None:
        raise InputError(
            f'"{text.strip()[:40]}" cannot be read without the sign table',
            joined(GET_SIGN_TABLE, "Or give ABZ numbers."),
        )
    row = reader.read(text)
    if row.unknown:
        raise InputError(f"{row.unknown[0].message} in the pattern", row.unknown[0].hint)
    tokens = iter(row.signs.split())
    return [None if state == GAP else _either(next(tokens), reader.graphemes.table) for state in row.states]


def _word(word: str, reader: LineReader | None) -> list[Step | None]:
    """A token as it stands and, if it can be read as ATF, as that."""
    literal = _either(word, reader.graphemes.table if reader else None)
    if _NUMBERED.search(word) or reader is None:
        return [literal]
    if reader.read(word).faults and not word.islower():
        return [literal]
    read = _signs(word, reader, numbered=False)
    if all(isinstance(step, frozenset) for step in read) and "-" not in word:
        return [literal | frozenset(_runs(word, reader, numbered=False))] if read else [literal]
    return read


def _either(token: str, table: SignTable | None) -> frozenset[Run]:
    """`A/B` is either. A compound's own number also finds it where it is written part by part."""
    signs = [RENAMED.get(sign, sign) for sign in token.split("/")]
    spelled = [table.spell(sign) for sign in signs if table]
    runs = [[sign] for sign in signs] + spelled
    return frozenset(tuple(wedge for sign in run for wedge in wedges(sign)) for run in runs)
