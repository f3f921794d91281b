"""Reading back a score that gabari wrote: what its editor changed, and the stored chapter with those changes.

A witness's line is known by its own side and number, wherever it stands in the score.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from indexer.formats.atf.document import HEADER
from indexer.formats.tablets import Tablet, TextLine, colophon_range, optional
from indexer.formats.written_score import (
    COLOPHON,
    WrittenChapter,
    WrittenWitness,
    digest,
    distinct,
    header,
    line_key,
    line_keys,
    one_line,
    score_number,
)
from indexer.text.documents import (
    GAP,
    PRESERVED,
    Chapter,
    EditionLine,
    Manuscript,
    Parallel,
    ScoreEdits,
    WitnessEdits,
)

Item = TypeVar("Item")


class _Line(NamedTuple):
    """All that a manuscript holds of one line."""

    signs: str
    readings: str | None
    states: str | None
    """Both are None in a bare sign string."""
    label: str
    place: str
    number: str
    in_colophon: bool
    parallels: tuple[str, ...]


def chapter(tablet: Tablet) -> Chapter:
    """The score as a whole chapter, with the `edits` by which it differs from what was written."""
    written = next((one for one in tablet.written if isinstance(one, WrittenChapter)), None)
    written = written or WrittenChapter(tablet.id, tablet.title, ())
    known = {one.written_as: one for one in tablet.written if isinstance(one, WrittenWitness)}
    lines = tablet.witnesses()
    manuscripts, edits = [], []
    for siglum in dict.fromkeys([*known, *filter(None, lines)]):
        manuscript, own = _witness(known.get(siglum) or WrittenWitness(siglum, siglum), lines.get(siglum, []))
        if own.keys or not own.removed:
            manuscripts.append(manuscript)
        edits.append(own)
    head = HEADER.match(header(written.id, written.name))
    has_its_id = head is not None and tablet.id == head[1].strip()
    has_its_name = head is not None and tablet.title == head[2].strip()
    numbers = {line.number for line in tablet.edition}
    return Chapter(
        id=written.id if has_its_id else tablet.id,
        name=written.name if has_its_name else tablet.title,
        manuscripts=tuple(manuscripts),
        edition=tuple(tablet.edition),
        edits=ScoreEdits(
            witnesses=tuple(edits),
            removed=tuple(number for number in written.numbers if number not in numbers),
            is_retitled=not has_its_name,
        )
        if has_its_id
        else None,
    )


def _witness(written: WrittenWitness, lines: Sequence[TextLine]) -> tuple[Manuscript, WitnessEdits]:
    found = dict(zip(distinct([line_key(one.place, one.label or "?") for one in lines]), lines, strict=True))
    before = {one.key: one for one in written.lines}
    keys = _in_order([key for key in before if key in found], list(found))
    numbers = {key: COLOPHON if line.in_colophon else line.links[0].number for key, line in found.items()}
    manuscript = Manuscript(
        siglum=written.siglum,
        museum_number=written.museum_number,
        joins=written.joins,
        other_numbers=written.other_numbers,
        signs="",
    )
    edits = WitnessEdits(
        siglum=written.siglum,
        keys=tuple(keys),
        rewritten=tuple(
            key for key in keys if key not in before or before[key].digest != digest(found[key].typed)
        ),
        moved=tuple(key for key in keys if key not in before or before[key].number != numbers[key]),
        removed=tuple(key for key in before if key not in found),
    )
    return _with_lines(manuscript, [_read(found[key], written.is_bare) for key in keys]), edits


def _read(line: TextLine, is_bare: bool) -> _Line:
    signs, readings, states, *_ = line.row
    marks_nothing = is_bare and not states.strip(PRESERVED)
    return _Line(
        signs,
        None if is_bare else readings,
        None if marks_nothing else states,
        re.sub("~[0-9]+$", "", line.label),
        line.place,
        line.links[0].number,
        line.in_colophon,
        line.parallels,
    )


def _in_order(known: Sequence[str], listed: Sequence[str]) -> list[str]:
    """The known keys in their order, with each other listed one after the key that is listed before it."""
    is_known = set(known)
    after: dict[str | None, list[str]] = {}
    last = None
    for key in listed:
        if key in is_known:
            last = key
        else:
            after.setdefault(last, []).append(key)
    # What stands before all known keys goes before the first of them that is listed.
    first = next((key for key in listed if key in is_known), None)
    ordered: list[str] = []
    for key in known:
        ordered += [*(after.pop(None, []) if key == first else []), key, *after.get(key, [])]
    return ordered + after.get(None, [])


def _lines(manuscript: Manuscript) -> list[_Line]:
    signs = manuscript.signs.split("\n")

    def each(values: Sequence[Item], default: Item) -> Sequence[Item]:
        return values or [default] * len(signs)

    readings: Sequence[str | None] = manuscript.readings.split("\n") if manuscript.readings else ()
    states: Sequence[str | None] = manuscript.states.split("\n") if manuscript.states else ()
    parallels: list[tuple[str, ...]] = [()] * len(signs)
    for parallel in manuscript.parallels:
        parallels[parallel.line or 0] += (parallel.text,)
    columns = zip(
        signs,
        each(readings, None),
        each(states, None),
        manuscript.labels or [str(n + 1) for n in range(len(signs))],
        each(manuscript.places, ""),
        each(manuscript.line_numbers, ""),
        [n in manuscript.colophon for n in range(len(signs))],
        parallels,
        strict=True,
    )
    return [_Line(*line) for line in columns]


def _states(lines: Sequence[_Line]) -> str:
    """Among lines that mark their breaks, one from a bare sign string may be broken at either end."""
    if all(line.states is None for line in lines):
        return ""
    return "\n".join(
        GAP + PRESERVED * len(line.signs.split()) + GAP if line.states is None else line.states
        for line in lines
    )


def _with_lines(manuscript: Manuscript, lines: Sequence[_Line]) -> Manuscript:
    readings = [line.readings for line in lines if line.readings is not None]
    states, labels = _states(lines), [line.label for line in lines]
    are_counted = not manuscript.labels and labels == [str(n + 1) for n in range(len(lines))]
    signs = "\n".join(line.signs for line in lines)
    return replace(
        manuscript,
        signs=signs,
        readings="\n".join(readings) if len(readings) == len(lines) else "",
        states=states,
        labels=() if are_counted and not states else optional(labels),
        places=optional([line.place for line in lines]),
        line_numbers=optional([line.number for line in lines]),
        colophon_lines=colophon_range([line.in_colophon for line in lines]),
        parallels=tuple(Parallel(n, text) for n, line in enumerate(lines) for text in line.parallels),
        lattice=manuscript.lattice if signs == manuscript.signs else (),
    )


def applied(score: Chapter, edits: ScoreEdits, stored: Chapter) -> Chapter:
    """The stored chapter with the changes that were made in the score, and with nothing else changed.

    Once a line is moved, all the score's numbers count as an edition's: the place to which it was moved
    is nothing but the other lines that stand there.
    """
    numbers = {score_number(line.number): line.number for line in stored.edition}
    gains_text = any(
        one.reconstruction or one.translation for one in score.edition if one.number not in numbers
    )
    is_renumbered = gains_text or any(witness.moved for witness in edits.witnesses)
    read = {
        one.siglum: replace(
            one, line_numbers=tuple(numbers.get(number, number) for number in one.line_numbers)
        )
        for one in score.manuscripts
    }
    return replace(
        stored,
        name=score.name if edits.is_retitled else stored.name,
        manuscripts=_manuscripts(read, edits, stored, is_renumbered),
        edition=_edition(score, edits, stored, is_renumbered),
    )


def _manuscripts(
    read: dict[str, Manuscript], edits: ScoreEdits, stored: Chapter, is_renumbered: bool
) -> tuple[Manuscript, ...]:
    """A witness that is no manuscript, such as an accepted piece, becomes one only if it was edited."""
    manuscripts = {manuscript.siglum: manuscript for manuscript in stored.manuscripts}
    for own in edits.witnesses:
        new, old = read.get(own.siglum), manuscripts.get(own.siglum)
        is_changed = bool(own.rewritten or own.moved or own.removed)
        if old and (is_changed or (is_renumbered and own.keys)):
            if lines := _edited(old, new, own, is_renumbered):
                manuscripts[own.siglum] = _with_lines(old, lines)
            else:
                del manuscripts[own.siglum]
        elif new and is_changed:
            manuscripts[own.siglum] = new
    return tuple(manuscripts.values())


def _edited(old: Manuscript, new: Manuscript | None, edits: WitnessEdits, is_renumbered: bool) -> list[_Line]:
    lines = dict(zip(line_keys(old), _lines(old), strict=True)) if old.signs or old.states else {}
    for key in edits.removed:
        lines.pop(key, None)
    known, rewritten, moved = list(lines), set(edits.rewritten), set(edits.moved)
    for key, read in zip(edits.keys, _lines(new) if new else (), strict=False):
        if key not in lines and key not in rewritten:
            continue  # it has been removed since the score was written
        line = lines.get(key, read)
        if key in rewritten:
            line = line._replace(signs=read.signs, readings=read.readings, states=read.states)
        if key in moved:
            line = line._replace(in_colophon=read.in_colophon)
        if is_renumbered and (key in moved or not read.in_colophon):
            line = line._replace(number="" if read.in_colophon else read.number)
        lines[key] = line
    return [lines[key] for key in _in_order(known, [key for key in edits.keys if key in lines])]


def _edition(
    score: Chapter, edits: ScoreEdits, stored: Chapter, is_renumbered: bool
) -> tuple[EditionLine, ...]:
    read = {line.number: line for line in reversed(score.edition)}
    keys = distinct([score_number(line.number) for line in stored.edition])
    lines = {key: line for key, line in zip(keys, stored.edition, strict=True) if key not in edits.removed}
    known = list(lines)
    for key in read.keys() & lines.keys():
        old, new = lines[key], read[key]
        if one_line(new.reconstruction) != one_line(old.reconstruction):
            lines[key] = replace(lines[key], reconstruction=new.reconstruction)
        if one_line(new.translation) != one_line(old.translation):
            lines[key] = replace(lines[key], translation=new.translation)
    listed = list(dict.fromkeys(line.number for line in score.edition)) if is_renumbered else []
    return tuple(lines.get(key) or read[key] for key in _in_order(known, listed))
