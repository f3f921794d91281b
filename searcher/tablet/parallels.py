"""A tablet's parallels, as rows."""

from searcher.alignment.notation import label, running_text
from searcher.tablet.line_search import LineSearch, Match
from searcher.tablet.places import looked_up
from searcher.tablet.proposals import Annotated, ParallelLine
from searcher.tablet.study import Study

LISTED = 5
"""For a line, by default."""


def parallels(study: Study, top: int | None = None) -> Annotated[ParallelLine]:
    """With `top`, so many a line, weak ones too."""
    search, text = LineSearch(study.comparison, study.aligned), study.transliteration
    listed: list[tuple[int, int, Match]] = []
    formulae = {}
    for n in range(len(text.lines)):
        matches, formula = search.matches(n)
        if not top:
            matches = [one for one in matches if one.bits >= search.chance]
        listed += [(n, rank, one) for rank, one in enumerate(matches[: top or LISTED], 1)]
        if formula:
            formulae[n + 1] = formula
    places = looked_up(study.corpus, study.comparison, (one.line for _, _, one in listed))
    read = dict(zip(places, study.with_readings([line for _, line in places.values()]), strict=True))
    rows = []
    for n, rank, one in listed:
        place, _ = places[one.line]
        rows.append(
            ParallelLine(
                fragment=study.tablet.id,
                line_index=n + 1,
                line=label(text.lines[n]),
                rank=rank,
                match=place.document,
                title=place.title,
                siglum=place.siglum,
                match_line=place.line,
                chapter_line=place.chapter_line,
                score=round(one.bits, 1),
                duplicate=one.is_aligned,
                close=one.is_close,
                text=running_text(read[one.line], text.signs),
            )
        )
    notes = [] if rows or formulae else [f"No line of {study.tablet.id} stands elsewhere in the workspace."]
    found = Annotated(f"Parallels of {study.tablet.id}", text, rows, notes)
    found.formulae = formulae
    return found
