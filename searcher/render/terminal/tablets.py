"""A tablet with its parallels or restorations below its lines, and proposed genres."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text as Styled

from indexer.core.wording import printable
from searcher.alignment.notation import label, running_text
from searcher.render.terminal.grid import table
from searcher.tablet.proposals import (
    PROPOSED_LEGEND,
    VERDICTS,
    Annotated,
    ParallelLine,
    ProposedGenre,
    Restoration,
    Transliteration,
    verdict,
)

Remark = tuple[str, str]
"""What stands below a line, and what is said of that."""


def _tablet(
    title: str, text: Transliteration, below: Callable[[int], Sequence[Remark]]
) -> Iterator[RenderableType]:
    yield Styled(printable(title), "bold")
    grid = Table(box=None, pad_edge=False, show_header=False)
    grid.add_column(justify="right", style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    is_marked = False
    for index, line in enumerate(text.lines, 1):
        own, remarks = running_text(line, text.signs), below(index)
        grid.add_row(Styled(printable(label(line))), Styled(printable(own), "bold" if remarks else ""))
        for remark, about in remarks:
            grid.add_row("", Styled.assemble("  ", printable(remark), (f"  {printable(about)}", "dim")))
        is_marked = is_marked or any("“" in shown for shown in (own, *(remark for remark, _ in remarks)))
    yield grid
    if text.corrected:
        yield f"Signs that a duplicate chose among the classifier's candidates: {text.corrected}."
    if is_marked:
        after = f", after {', '.join(text.sources)}" if text.sources else ""
        yield Styled(printable(PROPOSED_LEGEND + after), "dim")
    yield ""


def transliterations(texts: Sequence[Transliteration]) -> Iterator[RenderableType]:
    for text in texts:
        yield from _tablet(text.fragment.id, text, lambda index: ())


def parallels(found: Annotated[ParallelLine]) -> Iterator[RenderableType]:
    def below(index: int) -> list[Remark]:
        remarks = [
            (f"// {'' if row.close else 'cf. '}{row.place}:  {row.text}", row.about)
            for row in found.of_line(index)
        ]
        if index in found.formulae:
            remarks.append((f"// a formula, on about {found.formulae[index]:,} tablets", ""))
        return remarks

    return _tablet(found.title, found.text, below)


def restorations(found: Annotated[Restoration]) -> Iterator[RenderableType]:
    def below(index: int) -> list[Remark]:
        remarks = []
        for _, of_gap in groupby(found.of_line(index), lambda row: row.gap):
            rows = list(of_gap)
            if said := verdict(rows):
                remarks.append((f"{rows[0].restored} {VERDICTS[said]}", ""))
            remarks += [(f"{row.p:4.0%} {row.in_context}", row.cited) for row in rows]
        return remarks

    return _tablet(found.title, found.text, below)


def genres(found: Sequence[ProposedGenre]) -> Iterator[RenderableType]:
    rows = [
        {
            "fragment": row.fragment,
            "proposed genre": str(row),
            "resembles": ", ".join(row.resembles),
            "catalogued as": row.catalogued if row.rank == 1 else "",
        }
        for row in found
    ]
    if rows:
        yield table(rows)
