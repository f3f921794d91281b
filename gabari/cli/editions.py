"""Concordances and score editions for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text as Styled

from gabari.cli.terminal import printable
from searcher.alignment.notation import ELIDED
from searcher.edition.concordance import Concordance

LEAD = 28
"""Letters of context before a match, so that the matches stand under one another."""


def concordance(found: Concordance) -> Iterator[RenderableType]:
    yield Styled(printable(found.summary), "bold")
    places = [printable(f"{row.source}  {row.line}") for row in found]
    margin, lead = max(map(len, places), default=0), min(LEAD, max((len(r.before) for r in found), default=0))
    rows = Styled()
    for place, row in zip(places, found, strict=True):
        before = row.before if len(row.before) <= lead else ELIDED + row.before[1 - lead :]
        rows.append(f"\n{place:{margin}}  {printable(before):>{lead}}")
        rows.append(f"▸{printable(row.match)}◂", "bold green").append(printable(row.after))
        if row.remarks:
            rows.append(f"   ({printable(row.remarks)})", "dim")
    if found:
        yield rows
