"""Results as HTML, for a notebook, a file or a page that embeds them. The templates lie beside this file."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from markupsafe import Markup

from searcher.alignment import notation

if TYPE_CHECKING:
    from jinja2 import Environment

NOTEBOOK_ROWS = 200
"""A notebook keeps what it shows, so it gets no more rows or lines than these."""


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"typeset": notation.typeset, "reconstruction": notation.typeset_reconstruction}
    return environment


def fragment(template: str, **values: object) -> Markup:
    """HTML with classes only: a page that embeds it also needs `style()`."""
    return Markup(_environment().get_template(f"{template}.html").render(values))


def style() -> Markup:
    return Markup(files(__package__).joinpath("display.css").read_text("utf-8"))


def table(title: str, rows: Sequence[Mapping[str, object]], notes: Sequence[str]) -> str:
    """Rows for a notebook, without the columns that are empty throughout."""

    def shown(value: object) -> object:
        return (
            ""
            if value is None
            else round(value, 1 if abs(value) > 1 else 4)
            if isinstance(value, float)
            else value
        )

    top = rows[:NOTEBOOK_ROWS]
    names = [name for name in (top[0] if top else ()) if any(row[name] not in (None, "") for row in top)]
    cells = [{name: shown(row[name]) for name in names} for row in top]
    return in_notebook(fragment("table", title=title, rows=cells, notes=notes), len(rows))


def in_notebook(html: Markup, count: int = 0) -> str:
    """With its style and, if there are more than NOTEBOOK_ROWS, the whole `count`."""
    more = Markup("<p>The first {} of {:,}.</p>").format(NOTEBOOK_ROWS, count) * (count > NOTEBOOK_ROWS)
    return str(Markup("<style>{}</style>").format(style()) + html + more)
