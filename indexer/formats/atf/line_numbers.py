"""Whether the number that begins a line counts the lines, or stands on the clay."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from indexer.formats.atf import labels
from indexer.formats.atf.labels import EVERY, NUMBERED, value
from indexer.formats.choices import Choice, Doubt
from indexer.text.normalise import in_unicode

Heads = dict[int, re.Match[str]]
"""By line or row: its leading number, with the place before it and the text after it."""

_MEASURES = re.compile(
    r"(?:gur|gin₂|giĝ₄|ma[-.]na|gun|gu₂[-.]un|sila₃|qa|ban₂|bariga|iku|bur₃|eše₃|sar|kuš₃|ninda|nindan|danna"
    r"|anše|udu|u₈|sila₄|maš₂|gu₄|ab₂|tug₂|guruš|erin₂|me|lim|li-im|me-at|a[-.]ra₂)(?![^\s.{])"
)
"""Words that follow an amount, and seldom begin a line."""
_ONLY_NUMBERS = re.compile(r"[0-9][0-9 .,;]*")
_AT_THE_END = re.compile(r"\s\(?([0-9]{1,4})'*\)?$")
_PERIODS = (2, 3, 4, EVERY, 10)
"""Editions print the number of every so many lines."""


def is_marked(head: re.Match[str]) -> bool:
    """Whether a full stop, a prime or a side shows it to be a line number."""
    return head.re is not NUMBERED or labels.is_surely_numbered(head)


def is_amount(head: re.Match[str]) -> bool:
    """Whether a bare number has a measure after it, or only numbers, as in a table of multiples."""
    text = re.sub(r"[\[\]⸢⸣#?!_]", "", head["text"][:60]).lower()
    first = "".join(map(in_unicode, re.split(r"([-. {])", text)[:3]))
    return not is_marked(head) and bool(_MEASURES.match(first) or _ONLY_NUMBERS.fullmatch(text))


def _follows(above: re.Match[str], head: re.Match[str]) -> bool:
    return value(head) == int(above.groupdict().get("last") or value(above)) + 1


def number_every_line(heads: Heads, texts: Sequence[int]) -> bool:
    """Whether every line is meant to have a number. `texts` are all the lines."""
    if 2 * sum(map(is_amount, heads.values())) > len(heads):
        return False
    if 4 * len(in_count := without_strays(heads)) >= 3 * len(heads):
        heads = in_count
    pairs = list(pairwise(heads.values()))
    if 2 * len(heads) <= len(texts):  # long lines may run over
        return bool(pairs) and all(_follows(*pair) for pair in pairs) and texts[0] in heads
    if not pairs:
        return all(map(is_marked, heads.values()))
    marked = sum(is_marked(head) or bool(head["mark"]) for head in heads.values())
    counting = sum(_follows(above, head) or is_marked(head) for above, head in pairs)
    return 2 * marked > len(heads) or 2 * counting > len(pairs)


def without_strays(heads: Heads) -> Heads:
    """Without a bare number that interrupts the count, as where a line runs over into `20 GUR`."""
    listed, kept = list(heads.items()), dict(heads)
    for n in range(1, len(listed) - 1):
        (_, above), (line, head), (_, below) = listed[n - 1 : n + 2]
        if not is_marked(head) and head["label"].isdigit() and _follows(above, below):
            del kept[line]
    if len(listed) > 2 and is_amount(listed[-1][1]) and not _follows(listed[-2][1], listed[-1][1]):
        del kept[listed[-1][0]]
    return kept


def occasional(heads: Heads, rows: int) -> Heads:
    """Of the numbers that lead some of these rows, those that are marked, or that count the rows."""
    marked = {row for row, head in heads.items() if is_marked(head)}
    bare = {row: head for row, head in heads.items() if row not in marked and not head["column"]}
    found = marked.union(*(_at_period(bare, period, rows) for period in _PERIODS))
    fifths = {row: head for row, head in bare.items() if value(head) % EVERY == 0 and not is_amount(head)}
    found |= {row for row, head in fifths.items() if value(head) == row + 1}
    # Lines that run over put more rows between two numbers than there are lines.
    for above, row in pairwise(sorted(marked | fifths.keys())):
        step = value(heads[row]) - value(heads[above])
        if step > 0 and step <= row - above <= step * 1.5:
            found |= {above, row}
    if 0 in heads and found and not is_amount(heads[0]):
        first = min(found)
        if first - (value(heads[first]) - value(heads[0])) in (0, 1):
            found.add(0)
    return {row: heads[row] for row in sorted(found)}


def _at_period(heads: Heads, period: int, rows: int) -> Iterator[int]:
    """The rows whose numbers are `period` apart and keep step with the rows, if most such rows have one."""
    in_step: dict[tuple[int, int], list[int]] = {}
    for row, head in heads.items():
        in_step.setdefault((value(head) - row, row % period), []).append(row)
    for (offset, start), own in in_step.items():
        expected = len(range(start, rows, period))
        amounts = sum(is_amount(heads[row]) for row in own)
        is_round = (offset + start) % period == 0 or offset + start == 1
        is_sparse = not any(row + 1 in heads and _follows(heads[row], heads[row + 1]) for row in own)
        if (
            len(own) > 1
            and 3 * len(own) >= 2 * expected
            and 2 * amounts <= len(own)
            and is_round
            and is_sparse
        ):
            yield from own


def counted(numbers: Heads, rows: int) -> dict[int, str]:
    """The labels of the rows between numbered ones, where the count comes out right."""
    found: dict[int, str] = {}
    for above, below in pairwise([None, *numbers, None]):
        anchor = below if above is None else above
        if anchor is None or value(numbers[anchor]) < 0:
            continue
        offset, primes = value(numbers[anchor]) - anchor, "'" * numbers[anchor]["label"].count("'")
        if below is None or value(numbers[below]) - below == offset:
            between = range(0 if above is None else above + 1, rows if below is None else below)
            found |= {row: f"{row + offset}{primes}" for row in between if row + offset > 0}
    return found


def in_right_margin(texts: Sequence[str]) -> tuple[int, Doubt] | None:
    """A warning, with its row, if most numbers that end these rows rise as the rows do."""
    last = {row: int(found[1]) for row, text in enumerate(texts) if (found := _AT_THE_END.search(text[-12:]))}
    steps = [(above, row) for above, row in pairwise(last) if last[row] - last[above] == row - above]
    if not steps or 2 * len(steps) < len(last):
        return None
    above, row = steps[0]
    message = f"the numbers that end lines ({last[above]}, {last[row]}) are read as signs, but may count them"
    return above, Doubt("right margin", message, "Put a line's number before it, with a full stop.")


def taken_for_line_numbers(heads: Sequence[re.Match[str]], *, is_usual: bool) -> Doubt:
    return Doubt(
        "line numbers",
        f"the numbers that begin lines ({_listed(heads)}) are read as line numbers, not as signs",
        f"If they stand on the clay, {Choice.AMOUNTS.advice}.",
        is_usual,
    )


def taken_for_amounts(heads: Sequence[re.Match[str]], *, is_usual: bool) -> Doubt:
    return Doubt(
        "amounts",
        f"the numbers that begin lines ({_listed(heads)}) are read as signs, but each may be a line number",
        f"Put a full stop after a line number or, if all are, {Choice.LINE_NUMBERS.advice}.",
        is_usual,
    )


def _listed(heads: Sequence[re.Match[str]]) -> str:
    return ", ".join([head["label"] for head in heads[:3]] + (["…"] if heads[3:] else []))
