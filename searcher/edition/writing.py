"""Score editions as files. The ending chooses the format."""

from collections.abc import Callable
from pathlib import Path

from indexer.core.errors import InputError
from indexer.core.outputs import output_file
from searcher.edition.atf import as_atf
from searcher.edition.latex import as_latex
from searcher.edition.score_edition import ScoreEdition
from searcher.edition.text import as_text
from searcher.render import html


def _as_page(edition: ScoreEdition) -> str:
    return html.fragment("edition_page", title=edition.title, style=html.style(), body=edition.html())


TEXTS: dict[str, Callable[[ScoreEdition], str]] = {
    ".html": _as_page,
    ".htm": _as_page,
    ".tex": as_latex,
    ".atf": as_atf,
    ".txt": lambda edition: "\n".join([*as_text(edition), ""]),
}


def write_edition(edition: ScoreEdition, path: Path) -> None:
    if path.suffix.lower() not in (*TEXTS, ".docx"):
        raise InputError(
            f"{path}: a score edition cannot be written as that",
            "End the name in .html, .docx, .tex, .atf or .txt.",
        )
    extent = [line.heading for line in (*edition.lines[:1], *edition.lines[-1:])]
    with output_file(path, edition_of=("score", edition.title, extent)) as draft:
        if path.suffix.lower() in TEXTS:
            draft.write_text(TEXTS[path.suffix.lower()](edition), "utf-8", newline="\n")
        else:
            from searcher.edition import word

            word.write_edition(edition, draft)
