"""A fragment as ATF to edit, and the fragment that the edited ATF gives."""

from collections.abc import Iterator

from msgspec.structs import replace

from indexer import formats
from indexer.core.errors import InputError, Problem
from indexer.formats.atf.places import NAMED_SIDES, SIDES, roman
from indexer.text.documents import PRESERVED, Fragment
from indexer.text.sign_table import SignTable
from searcher.alignment.notation import running_text

_SIDE_NAMES = {short: name for name, short in SIDES.items()}
_COLUMNS = {roman(number): number for number in range(1, 100)}
_FLAGS = "?!*'"

StoredLine = tuple[str, str, str]
"""A line's signs, readings and states."""


def as_atf(fragment: Fragment, signs: SignTable | None) -> str:
    """Its lines, without a header: the id and the catalogue entry are not part of what is edited."""
    rows: list[str] = []
    place = ""
    for number, line in enumerate(fragment.stored_lines()):
        if line.place != place:
            rows += _headings(line.place, place)
            place = line.place
        rows.append(f"{line.label or number + 1}. {running_text(line, signs) or '[...]'}")
        rows += [f"// {parallel.text}" for parallel in fragment.parallels if parallel.line == number]
    return "\n".join(rows) + "\n"


def _headings(place: str, before: str) -> Iterator[str]:
    (side, column), (side_before, _) = _side_and_column(place), _side_and_column(before)
    if not column or side != side_before:
        short = side.rstrip(_FLAGS)
        if short in _SIDE_NAMES:
            yield f"@{_SIDE_NAMES[short]}{side.removeprefix(short)}"
        else:
            yield f"@{side}" if side.partition(" ")[0] in NAMED_SIDES else f"@surface {side}".rstrip()
    if column:
        yield f"@column {column}"


def _side_and_column(place: str) -> tuple[str, str]:
    """The column is in digits, as ATF has it."""
    side, _, column = place.rpartition(" ")
    numeral = column.rstrip(_FLAGS)
    if numeral not in _COLUMNS or side in NAMED_SIDES:
        return place, ""
    return side, f"{_COLUMNS[numeral]}{column.removeprefix(numeral)}"


def edited(fragment: Fragment, text: str, signs: SignTable | None) -> tuple[Fragment, list[Problem]]:
    """The fragment with this text, as a person's reading, and the reader's problems with the text.

    A line that is left as it was written keeps its stored signs, even where today's reader would differ.
    """
    before, _ = _read(as_atf(fragment, signs), signs)
    after, problems = _read(text, signs)
    if after == before:
        return fragment, problems
    stored: dict[StoredLine, list[StoredLine]] = {}
    places = {}
    if len(_lines(before)) == len(_lines(fragment)):
        for written, original in zip(_lines(before), _lines(fragment), strict=True):
            stored.setdefault(written, []).append(_with_readings(original, written))
        places = dict(zip(before.places, fragment.places, strict=False))
    lines = [stored[line].pop(0) if stored.get(line) else line for line in _lines(after)]
    new_signs, readings, states = ("\n".join(field) for field in zip(*lines, strict=True))
    changed = replace(
        fragment,
        signs=new_signs,
        readings=readings,
        states=states,
        labels=after.labels,
        places=tuple(places.get(place, place) for place in after.places),
        parallels=after.parallels + tuple(one for one in fragment.parallels if one.line is None),
    )
    return replace(changed, machine_read=False, lattice=(), boxes=(), photos=(), photo_digests=()), problems


def _read(text: str, signs: SignTable | None) -> tuple[Fragment, list[Problem]]:
    # The header keeps the text from being taken for a table or a string of signs.
    batch = formats.parse(f"&text\n{text}", "text", "fragment", signs=signs)
    problems = [
        Problem(p.severity, "the text", p.line and p.line - 1, p.message, p.hint) for p in batch.problems
    ]
    for problem in problems:
        if problem.severity == "error":
            raise InputError(problem.message, problem.hint)
    fragments = [document for document in batch.documents if isinstance(document, Fragment)]
    if not fragments:
        raise InputError("there is no line of text", "Write a line such as: 1. a-na be-li₂-ia")
    if len(fragments) > 1:
        raise InputError(f"this text has {len(fragments)} tablets", "Keep one here, and add the others.")
    return fragments[0], problems


def _lines(fragment: Fragment) -> list[StoredLine]:
    signs = fragment.signs.split("\n")
    readings = fragment.readings.split("\n") if fragment.readings else [""] * len(signs)
    states = fragment.states.split("\n") if fragment.states else [PRESERVED * len(s.split()) for s in signs]
    return list(zip(signs, readings, states, strict=True))


def _with_readings(original: StoredLine, written: StoredLine) -> StoredLine:
    """A stored line, with the names that it was written in if it has no readings of its own."""
    signs, readings, states = original
    if not readings:
        readings = written[1] if len(written[1].split()) == len(signs.split()) else signs
    return signs, readings, states
