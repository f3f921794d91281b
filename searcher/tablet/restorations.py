"""A tablet's restorations, as rows with their sources and readings."""

from itertools import chain, groupby, takewhile

import numpy as np

from indexer.arrays.lattice import FIRST_SIGN, UNREADABLE
from indexer.text.documents import CONTINUED, GAP, ILLEGIBLE, PRESERVED, RESTORED, Line, Position
from indexer.text.sign_table import RENAMED
from searcher.alignment.notation import JOINERS, is_one_word, label, running_text
from searcher.tablet.breaks import Run, restored
from searcher.tablet.comparison import Comparison
from searcher.tablet.places import looked_up
from searcher.tablet.proposals import Annotated, Basis, Place, Restoration, as_probability
from searcher.tablet.spellings import JOINING, REACH
from searcher.tablet.study import SOURCES, Study

LISTED = 3
"""For a gap, by default."""

LONGEST_CONTEXT = 8
"""Signs of the clay that are shown beside a restoration."""

NO_BREAKS_MARKED = "Bare signs do not show which lines are whole, so some of these breaks may not exist."


def restorations(study: Study, top: int | None = None) -> Annotated[Restoration]:
    """With `top`, so many a gap, unlikely ones too."""
    runs = restored(study.comparison, study.aligned, top or LISTED, guessing=top is not None)
    runs.sort(key=lambda run: (run.gap.line, run.number, -run.expected_right, -run.edge.step))
    ranked = [
        (rank, run)
        for _, of_gap in groupby(runs, lambda run: (run.gap.line, run.number))
        for rank, run in enumerate(_listed(list(of_gap))[: top or LISTED], 1)
    ]
    witnesses = [_witnesses(study.comparison, run) for _, run in ranked]
    cited = [lines[:SOURCES] for lines in witnesses]
    places = looked_up(study.corpus, study.comparison, chain.from_iterable(cited))
    read = _read(study, [run for _, run in ranked], cited)
    rows = [
        _row(study, rank, run, stretch, lines, tuple(places[line][0] for line in lines[:SOURCES]))
        for (rank, run), stretch, lines in zip(ranked, read, witnesses, strict=True)
    ]
    notes = [] if study.tablet.states else [NO_BREAKS_MARKED]
    if not rows:
        notes = [f"{study.tablet.id} has no break for which a restoration can be proposed."]
    return Annotated(f"Restorations proposed for {study.tablet.id}", study.transliteration, rows, notes)


def _listed(runs: list[Run]) -> list[Run]:
    """The surest part of the best run, and then all runs. Those from a break's two edges may be the same."""
    found: dict[tuple[int, ...], Run] = {}
    for run in [runs[0].surest_part(), *runs]:
        found.setdefault(run.edge.restored[:: run.edge.step], run)
    return list(found.values())


def _witnesses(comparison: Comparison, run: Run) -> list[int]:
    """A line for each tablet that attests a run."""
    found: dict[str, int] = {}
    for line in comparison.line_of(run.witnesses[-1]).tolist():
        found.setdefault(comparison.name(comparison.text_of(line)).tablet, line)
    return list(found.values())


def _read(study: Study, runs: list[Run], lenders: list[list[int]]) -> list[list[Position]]:
    """For each run: the sign at its edge and then its own, with proposed readings."""
    lent = {n: np.array(lines, np.int32) for n, lines in enumerate(lenders)}
    stretches = study.with_readings([_stretch(study.comparison, run) for run in runs], lent)
    read = []
    for run, stretch in zip(runs, stretches, strict=True):
        positions, stop = stretch.positions[:: run.edge.step], REACH + len(run.edge.restored)
        last = stop
        while run.edge.step > 0 and last < len(positions) and positions[last].reading == CONTINUED:
            last -= 1  # a reading that the run has only a part of
        read.append(positions[REACH - 1 : last] + [one._replace(reading="") for one in positions[last:stop]])
    return read


def _stretch(comparison: Comparison, run: Run) -> Line:
    """REACH positions of the clay, and the run. An illegible sign stands for what else the break may hold."""
    clay = comparison.sign.take(run.edge.position - run.edge.step * np.arange(REACH), mode="clip").tolist()
    numbers = [*clay[::-1], *run.edge.restored, *run.cut_off]
    signs = [comparison.signs[sign] if sign >= FIRST_SIGN else ILLEGIBLE for sign in numbers]
    if not run.is_whole:
        signs.append(ILLEGIBLE)
    return Line("", "", [Position(sign, "", PRESERVED, False) for sign in signs[:: run.edge.step]], False)


def _row(
    study: Study, rank: int, run: Run, stretch: list[Position], lines: list[int], sources: tuple[Place, ...]
) -> Restoration:
    step, shown = run.edge.step, study.transliteration
    signs = [study.comparison.signs[sign] for sign in run.edge.restored]
    cells, first = _cells(study, run.gap.line), int(study.comparison.own_lines[run.gap.line]) + 1
    # What the editor has in the break, from the edge up to any `[...]`.
    editors = list(filter(None, takewhile(bool, cells[run.gap.start - first : run.gap.stop - first][::step])))
    compared = [
        ours in [RENAMED.get(sign, sign) for sign in theirs.sign.split("/")]
        for ours, theirs in zip(signs, editors, strict=False)
        if theirs.state == RESTORED and theirs.sign not in UNREADABLE
    ]
    clay = _words_at_edge(cells[run.edge.position - first :: -step], step)
    alone, in_context = _with_brackets(run, stretch, clay[::-1])
    return Restoration(
        fragment=study.tablet.id,
        line_index=run.gap.line + 1,
        line=label(shown.lines[run.gap.line]),
        gap=run.number,
        rank=rank,
        signs=" ".join(signs[::step]),
        text=running_text(alone, shown.signs),
        in_context=running_text(in_context, shown.signs),
        p=as_probability(run.p),
        p_next=as_probability(run.chances[0]),
        basis=_basis(study, run, lines),
        sources=sources,
        others=len(lines[SOURCES:]),
        restored=running_text(_as_line(editors[::step]), shown.signs) if compared else "",
        agrees=all(compared) if compared else None,
    )


def _cells(study: Study, line: int) -> list[Position | None]:
    """A line's positions as the comparison counts them, with None for a `[...]`."""
    positions = [one._replace(after_gap=False) for one in study.transliteration.lines[line].positions]
    states = study.tablet.states.split("\n")[line] if study.tablet.states else PRESERVED * len(positions)
    rest = iter(positions)
    return [None if state == GAP else next(rest) for state in states]


def _words_at_edge(cells: list[Position | None], step: int) -> list[Position]:
    """The first signs of the clay, from the edge away, and the rest of their last word."""
    clay = list(filter(None, takewhile(lambda one: one and one.state != RESTORED, cells)))
    count = min(REACH, len(clay))
    while count < min(len(clay), LONGEST_CONTEXT):
        left, right = (clay[count], clay[count - 1])[::step]
        if CONTINUED not in (left.reading, right.reading) and not is_one_word(left.reading, right.reading):
            break
        count += 1
    return clay[:count]


def _basis(study: Study, run: Run, lines: list[int]) -> Basis:
    if not lines:
        return "language"
    if study.comparison.text_of(lines[0]) == study.comparison.own:
        return "own pattern"
    return "duplicate" if lines[0] in study.aligned.get(run.gap.line, ()) else "parallel"


def _with_brackets(run: Run, read: list[Position], clay: list[Position]) -> tuple[Line, Line]:
    """The run alone, and beside the tablet's own signs. Both lists lead towards the break."""
    edge_as_proposed, *lost = read
    lost = [one._replace(state=RESTORED) for one in lost]
    goes_on = not run.is_whole
    if run.edge.step > 0:
        before = [*clay[:-1], _with_joiner_of(edge_as_proposed, clay[-1])]
        return _as_line(lost, gap_after=goes_on), _as_line(before + lost, gap_after=goes_on)
    last = clay[0]._replace(reading=clay[0].reading.rstrip(JOINING))
    lost, after = lost[::-1], [*clay[:0:-1], last]
    return _as_line(lost, gap_before=goes_on), _as_line(lost + after, gap_before=goes_on)


def _with_joiner_of(proposed: Position, own: Position) -> Position:
    """The editor's reading, with the proposed one's joiner unless it has its own."""
    if not own.reading or own.reading.endswith(tuple(JOINERS)):
        return own
    joiner = proposed.reading.removeprefix(proposed.reading.rstrip(JOINERS))
    return own._replace(reading=own.reading + joiner)


def _as_line(positions: list[Position], *, gap_before: bool = False, gap_after: bool = False) -> Line:
    """A stretch of a line, in which the signs of a reading that begins before it have their names."""
    cut = len(list(takewhile(lambda one: one.reading == CONTINUED, positions)))
    first, *rest = [one._replace(reading="") for one in positions[:cut]] + positions[cut:]
    return Line("", "", [first._replace(after_gap=gap_before), *rest], gap_after)
