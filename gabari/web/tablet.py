"""A fragment's text with what gabari proposes for it, as `tablet.html` takes it."""

from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from flask import url_for

from gabari.workspace import Workspace
from indexer.core.hints import worded
from indexer.text.documents import Fragment
from searcher.alignment.notation import label, running_text
from searcher.exchange.contents import Candidate
from searcher.tablet.proposals import PROPOSED_LEGEND, VERDICTS, ParallelLine, Place, Restoration, verdict


class Gap(NamedTuple):
    restorations: list[Restoration]
    verdict: str
    """How the editor's restoration compares, in words."""


class AnnotatedLine(NamedTuple):
    label: str
    text: str
    gaps: list[Gap]
    parallels: list[ParallelLine]
    formula: int


def place_address(place: Place) -> str:
    if place.siglum:
        return url_for("scores.witness", id=place.document, siglum=place.siglum, _anchor=f"line-{place.line}")
    return url_for("pages.fragment", id=place.document, _anchor=f"line-{place.line}")


def with_readings(ws: Workspace, card: Candidate) -> Candidate:
    return replace(card, found=ws.with_readings(card.found))


def annotated(ws: Workspace, fragment: Fragment, *, sign_names: bool) -> dict[str, Any]:
    parallels, gaps = ws.parallels(fragment, sign_names=sign_names), ws.gaps(fragment, sign_names=sign_names)
    text, lines = parallels.text, []
    for index, line in enumerate(text.lines, 1):
        of_gaps = [list(rows) for _, rows in groupby(gaps.of_line(index), lambda row: row.gap)]
        lines.append(
            AnnotatedLine(
                label(line),
                running_text(line, text.signs),
                [Gap(rows, VERDICTS.get(verdict(rows), "")) for rows in of_gaps],
                parallels.of_line(index),
                parallels.formulae.get(index, 0),
            )
        )
    return {
        "annotated": lines,
        "reading": text,
        "legend": PROPOSED_LEGEND,
        "sign_names": sign_names,
        "genres": ws.genre(fragment),
        "notes": [worded(note, "browser") for note in (*text.notes, *(gaps.notes if gaps else ()))],
        "place_address": place_address,
    }
