"""Rows as a table."""

from collections.abc import Sequence

from rich.box import SIMPLE_HEAD
from rich.table import Table
from rich.text import Text as Styled

from indexer.core.wording import printable
from searcher.render import Row


def table(rows: Sequence[Row], *, title: str = "") -> Table:
    """The rows under their column names. Columns that are empty throughout are left out."""
    grid = Table(
        title=Styled(printable(title), "bold"),
        title_justify="left",
        box=SIMPLE_HEAD,
        show_edge=False,
        min_width=len(title),
    )
    names = [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]
    for name in names:
        numeric = isinstance(rows[0][name], int | float)
        grid.add_column(name, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(Styled(printable("" if row[name] is None else str(row[name]))) for name in names))
    return grid
