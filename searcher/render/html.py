"""The one template environment, and HTML for a notebook or for a page that embeds it.

Results call this to show themselves in a notebook, so it knows none of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from markupsafe import Markup

from indexer.core.hints import worded
from indexer.core.wording import counted
from searcher.alignment.added_in_words import SYMBOLS, added_in_words, how_to_settle
from searcher.alignment.notation import typeset, typeset_reconstruction
from searcher.alignment.sign_marks import ADDITIONS

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = files("searcher.render") / "static"
"""The styles and scripts."""
NOTEBOOK_ROWS = 200
"""A notebook keeps what it shows, so it gets no more rows or lines than these."""


@cache
def environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    made = Environment(
        loader=PackageLoader("searcher.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"typeset": typeset, "reconstruction": typeset_reconstruction}
    made.globals |= {"counted": counted, "added_in_words": added_in_words, "how_to_settle": how_to_settle}
    made.globals |= {"addition_symbols": SYMBOLS, "addition_meanings": ADDITIONS, "worded": worded}
    return made


def fragment(template: str, **values: object) -> Markup:
    """HTML with classes only: a page that embeds it also needs `style()`."""
    return Markup(environment().get_template(f"{template}.html").render(values))


def static(*names: str) -> Markup:
    """The text of these styles or scripts, to put into a page."""
    return Markup("".join((STATIC / name).read_text("utf-8") for name in names))


def style() -> Markup:
    return static("display.css")


def sign_pairs(columns: Iterable[tuple[str, str, str]]) -> Markup:
    """An aligned line. Each column has the fragment's signs, the manuscript's, and their mark."""
    spans = (
        f'<span class="{mark}"><span>{typeset(ours)}</span><span>{typeset(theirs)}</span></span>'
        for ours, theirs, mark in columns
    )
    return Markup("".join(spans))


def table(title: str, rows: Sequence[Mapping[str, object]], notes: Sequence[str]) -> str:
    """Rows for a notebook, without the columns that are empty throughout."""
    top = rows[:NOTEBOOK_ROWS]
    names = [name for name in (top[0] if top else ()) if any(row[name] not in (None, "") for row in top)]
    cells = [{name: _cell(row[name]) for name in names} for row in top]
    return in_notebook(fragment("table", title=title, rows=cells, notes=notes), len(rows))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 1 if abs(value) > 1 else 4)
    return "" if value is None else value


def in_notebook(html: Markup, count: int = 0) -> str:
    """The HTML with its style and, if it shows only the first rows, the whole `count`."""
    shown = Markup("<style>{}</style>").format(style()) + html
    if count > NOTEBOOK_ROWS:
        shown += Markup("<p>The first {} of {:,}.</p>").format(NOTEBOOK_ROWS, count)
    return str(shown)
