"""Score editions as files. The ending chooses the format."""

import textwrap
from collections.abc import Callable
from pathlib import Path

from markupsafe import Markup

from indexer.core.errors import InputError
from indexer.core.outputs import output_file
from searcher.edition.atf import as_atf
from searcher.edition.latex import as_latex
from searcher.edition.score_edition import ScoreEdition
from searcher.edition.text import as_text
from searcher.render import html
from searcher.render.credit import Credit


def _as_text(edition: ScoreEdition, credit: Credit) -> str:
    return "\n".join([*as_text(edition), "", *textwrap.wrap(str(credit), 120, break_on_hyphens=False), ""])


def _as_page(edition: ScoreEdition, credit: Credit) -> str:
    body = edition.html() + Markup("<footer><small>{}</small></footer>").format(str(credit))
    return html.fragment("edition_page", title=edition.title, style=html.style(), body=body)


TEXTS: dict[str, Callable[[ScoreEdition, Credit], str]] = {
    ".html": _as_page,
    ".htm": _as_page,
    ".tex": as_latex,
    ".atf": lambda edition, _: as_atf(edition),
    ".txt": _as_text,
}


def write_edition(edition: ScoreEdition, credit: Credit, path: Path) -> None:
    if path.suffix.lower() not in (*TEXTS, ".docx"):
        raise InputError(
            f"{path}: a score edition cannot be written as that",
            "End the name in .html, .docx, .tex, .atf or .txt.",
        )
    extent = [line.heading for line in (*edition.lines[:1], *edition.lines[-1:])]
    with output_file(path, edition_of=("score", edition.title, extent)) as draft:
        if path.suffix.lower() in TEXTS:
            draft.write_text(TEXTS[path.suffix.lower()](edition, credit), "utf-8", newline="\n")
        else:
            from searcher.edition import word

            word.write_edition(edition, credit, draft)
