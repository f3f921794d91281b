"""Proposed readings in other views. They are added after all scoring, and have the state BORROWED."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import msgspec

from indexer.text.documents import GAP, Fragment, Line
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.notation import BORROWED, Side, borrowing
from searcher.corpus import Corpus
from searcher.results import Alignment
from searcher.tablet.study import Study

Key = TypeVar("Key")


def _read(study: Study, sides: Sequence[Side]) -> list[Side]:
    """Each stretch of a line with the readings that are proposed for it alone."""
    bare = [[one._replace(reading="") for one in side if one] for side in sides]
    lines = study.with_readings([Line("", "", positions, False) for positions in bare])
    rests = (iter(line.positions) for line in lines)
    return [[one and next(rest) for one in side] for side, rest in zip(sides, rests, strict=True)]


def read_fragment(corpus: Corpus, fragment: Fragment) -> Fragment:
    """A bare fragment as it is shown. It is no document to store or to search with."""
    return fragment if fragment.readings else _marked(Study(corpus, fragment, aligning=False))


def _marked(study: Study) -> Fragment:
    text = study.transliteration
    if not text.proposed:
        return study.tablet
    states = (
        "".join(GAP + one.state if one.after_gap else one.state for one in line.positions)
        + (GAP if line.ends_in_gap else "")
        for line in text.lines
    )
    return msgspec.structs.replace(text.fragment, states="\n".join(states))


def read_alignment(corpus: Corpus, found: Alignment) -> Alignment:
    """The alignment as it is shown. A witness's own readings go first, and equal signs are read alike."""
    has_readings = {one.siglum for one in found.chapter.manuscripts if one.readings}
    if found.fragment.readings and all(line.siglum in has_readings for line in found.lines if line.witness):
        return found
    study = Study(corpus, found.fragment, aligning=False)
    uppers = _read(study, [[cell.fragment for cell in line.cells] for line in found.lines])
    lowers = _read(study, [[cell.manuscript for cell in line.cells] for line in found.lines])

    def shown(line: AlignedLine, read_upper: Side, read_lower: Side) -> AlignedLine:
        upper, lower = [cell.fragment for cell in line.cells], [cell.manuscript for cell in line.cells]
        upper = borrowing(borrowing(upper, lower), read_upper)
        lower = borrowing(borrowing(lower, upper), read_lower)
        sides = zip(line.cells, upper, lower, strict=True)
        return replace(
            line, cells=[cell._replace(fragment=one, manuscript=other) for cell, one, other in sides]
        )

    fragment = found.fragment if found.fragment.readings else _marked(study)
    return replace(found, fragment=fragment, lines=list(map(shown, found.lines, uppers, lowers)))


def read_lines(corpus: Corpus, lines: Mapping[Key, Line]) -> dict[Key, Side]:
    """Readings for lines of one text, such as its witnesses'. Only lines that got any are given."""
    if not lines:
        return {}
    signs = "\n".join(" ".join(one.sign for one in line.positions) for line in lines.values())
    study = Study(corpus, Fragment(id="", signs=signs), aligning=False)
    read = zip(lines, _read(study, [line.positions for line in lines.values()]), strict=True)
    return {key: side for key, side in read if any(one and one.state == BORROWED for one in side)}
