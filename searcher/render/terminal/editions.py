"""Concordances and score editions."""

import os
import shutil
from collections.abc import Iterator
from typing import TextIO

from rich.console import RenderableType
from rich.text import Text as Styled

from indexer.core.wording import printable
from searcher.alignment.notation import ELIDED
from searcher.edition.concordance import Concordance
from searcher.edition.score_edition import ScoreEdition
from searcher.edition.text import as_text

COLOURS = {"heading": "1", "faint": "2", "variant": "31", "new": "1;36", "further": "36", "unsettled": "36"}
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


def print_edition(edition: ScoreEdition, file: TextIO) -> None:
    """Without rich, which would take seconds over a large chapter's signs."""
    coloured = file.isatty() and not os.environ.get("NO_COLOR")

    def paint(text: str, mark: str) -> str:
        return f"\x1b[{COLOURS[mark]}m{printable(text)}\x1b[0m" if coloured and mark else printable(text)

    width = max(60, shutil.get_terminal_size().columns) if file.isatty() else 160
    file.writelines(f"{line}\n" for line in as_text(edition, width, paint))
