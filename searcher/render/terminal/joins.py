"""Join suggestions, and two pieces at their break."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text as Styled

from indexer.core.wording import printable
from indexer.text.sign_table import SignTable
from searcher.alignment.notation import label, running_text
from searcher.results import Queue

if TYPE_CHECKING:
    from searcher.joins.side_by_side import SideBySide

ONLY_THE_CLAY = "Only the clay can confirm a join."


def suggestions(queues: Sequence[Queue]) -> Iterator[RenderableType]:
    """Each row, with its reasons below it."""
    for queue in filter(None, queues):
        yield Styled(printable(f"Join suggestions for {queue.query}  {queue.title}".strip()), "bold")
        for row in queue:
            pair = row.match if row.query == queue.query else f"{row.query} and {row.match}"
            about = ", ".join([f"{row.score:.1f} bits", row.confidence or "", *row.flags])
            yield Styled.assemble(f"{row.rank:4}  ", (printable(pair), "bold"), f"  {about}")
            yield Padding(Styled("\n".join(f"- {printable(reason)}" for reason in row.reasons)), (0, 0, 0, 6))
        yield ""
    if any(queues):
        yield f"{ONLY_THE_CLAY} `gabari show A B` lays two pieces side by side."


def at_the_break(pair: "SideBySide", table: SignTable | None) -> Iterator[RenderableType]:
    if pair.objection:
        yield Styled(f"\n{pair.objection.capitalize()}.")
    if pair.lines:
        left, right = list(pair.left.lines()), list(pair.right.lines())
        grid = Table(box=None, pad_edge=False)
        grid.add_column(justify="right", style="dim")
        grid.add_column(Styled(printable(pair.left.id)), justify="right", overflow="fold")
        grid.add_column()
        grid.add_column(Styled(printable(pair.right.id)), overflow="fold")
        grid.add_column(style="dim")
        for one, other in ((left[n], right[m]) for n, m in pair.lines):
            cells = label(one), running_text(one, table), "│", running_text(other, table), label(other)
            grid.add_row(*(Styled(printable(cell)) for cell in cells))
        yield Styled(f"\nThese lines could run on across a break. {ONLY_THE_CLAY}")
        yield grid
