"""The one document type: lines of positions, held as parallel strings rather than an object a sign.

The field names are the keys of the JSON Lines format and of the stored record.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress, count
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from indexer.text import numerals

Kind = Literal["chapter", "fragment"]

ILLEGIBLE = "X"
UNKNOWN_READING = "?"
PRESERVED, DAMAGED, RESTORED = "p", "d", "r"
GAP = "."
"""In `states`: a break of unknown length, `[...]`. It is no position."""
CONTINUED = "^"
"""In `readings`: a further sign of the reading before it, as `u₃` is written IGI DIB."""
UNCERTAIN = " (?)"
"""After a period or a genre of which the editors are not sure."""

MAX_LINE_SIGNS = 100_000
MAX_DOCUMENT_SIGNS = 1_000_000


class Guess(Struct, frozen=True, gc=False):
    sign: str
    p: float


class SignBox(Struct, frozen=True, omit_defaults=True):
    """A sign found on a photo: x, y, width and height in pixels, its line, and its likeliest whole signs."""

    box: tuple[int, int, int, int]
    line: int
    signs: tuple[Guess, ...]
    photo: int = 0
    """Its index in the fragment's `photos`."""
    turn: int = 0
    """The degrees clockwise by which the sign lies turned on the photo. The box is the photo's own."""
    score: float = 1.0
    """The chance that the box frames one sign; 1 if a person drew it."""
    repeat: bool = False
    """Whether it shows again, on a flank, a sign that its line has already."""


class Parallel(Struct, frozen=True, gc=False):
    """An editor's `//` line. `citations` says what it cites."""

    line: int | None
    """The line that it belongs to, counted from 0. None if that is not known."""
    text: str
    """As typed, without the `//`."""


class Genre(NamedTuple):
    path: tuple[str, ...]
    """From the widest class to the narrowest: `CANONICAL`, `Divination`, `Celestial`."""
    uncertain: bool = False

    def __str__(self) -> str:
        return " > ".join(self.path) + (UNCERTAIN if self.uncertain else "")


class Position(NamedTuple):
    sign: str
    reading: str
    state: str
    after_gap: bool


class Line(NamedTuple):
    label: str
    place: str
    positions: list[Position]
    ends_in_gap: bool


class Text(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The lines of one tablet. Only `signs` is required; a field that is given covers every line."""

    signs: str
    """eBL's sign string: positions joined by a space, lines by a newline, alternatives by a slash."""
    readings: str = ""
    """Shaped like `signs`: each position as typed, with the joiner that follows it (`{d} a- num`)."""
    states: str = ""
    """A line of letters for each line: one state a position, and GAP where there is one (`.rdpp.`)."""
    labels: tuple[str, ...] = ()
    """Each line's own number (`3'`)."""
    places: tuple[str, ...] = ()
    """Each line's side and column (`o ii`)."""
    lattice: tuple[tuple[Guess, ...], ...] = ()
    """A classifier's candidates for each position of the whole text; none for an illegible one."""
    parallels: tuple[Parallel, ...] = ()

    def lines(self) -> Iterator[Line]:
        """The text position by position, as it is compared and shown: a number has its `numerals.wedges`."""
        for line in self.stored_lines():
            if any(numerals.wedges(one.sign) != (one.sign,) for one in line.positions):
                yield line._replace(positions=[part for one in line.positions for part in _in_wedges(one)])
            else:
                yield line

    def stored_lines(self) -> Iterator[Line]:
        """The text with a position for each token of `signs`."""
        readings, states = self.readings.split("\n"), self.states.split("\n")
        for n, line in enumerate(self.signs.split("\n")):
            signs = line.split()
            typed = readings[n].split() if self.readings else [""] * len(signs)
            letters = states[n] if self.states else PRESERVED * len(signs)
            marks = [(state, letters[i - 1 : i] == GAP) for i, state in enumerate(letters) if state != GAP]
            yield Line(
                self.labels[n] if self.labels else str(n + 1),
                self.places[n] if self.places else "",
                [Position(s, r, *mark) for s, r, mark in zip(signs, typed, marks, strict=True)],
                letters.endswith(GAP),
            )


def _in_wedges(position: Position) -> list[Position]:
    first, *others = numerals.wedges(position.sign)
    if not others:
        return [position._replace(sign=first)]
    head = position._replace(sign=first, reading=position.reading or numerals.in_digits(position.sign))
    return [head, *(Position(sign, CONTINUED, position.state, False) for sign in others)]


def stored_signs(positions: Sequence[Position]) -> list[str]:
    """The tokens of a stretch of `Text.lines`, with a number that was typed in digits as one again."""
    tokens: list[str] = []
    start = 0
    while start < len(positions):
        number = numerals.stored_token(positions[start].reading.strip("{}-.+:;,?!*"))
        parts = numerals.wedges(number)
        signs = tuple(one.sign for one in positions[start : start + len(parts)])
        if signs == parts and len(parts) > 1 and number not in numerals.STORED_APART:
            tokens.append(number)
            start += len(parts)
        else:
            tokens.append(signs[0])
            start += 1
    return tokens


def in_wedges(text: Text) -> Text:
    """The signs, states and candidates of a text, with the positions of `Text.lines`."""
    if not numerals.may_have_numbers(text.signs):
        return text
    signs = text.signs.split("\n")
    states = text.states.split("\n") if text.states else []
    for n, line in enumerate(signs):
        if numerals.may_have_numbers(line):
            parts = [numerals.wedges(token) for token in line.split()]
            signs[n] = " ".join(sign for part in parts for sign in part)
            if states:
                sizes = map(len, parts)
                states[n] = "".join(state if state == GAP else state * next(sizes) for state in states[n])
    lattice = [
        own
        for token, guesses in zip(text.signs.split(), text.lattice, strict=False)
        for own in _guesses_in_wedges(token, guesses)
    ]
    return Text(signs="\n".join(signs), states="\n".join(states), places=text.places, lattice=tuple(lattice))


def _guesses_in_wedges(token: str, guesses: tuple[Guess, ...]) -> list[tuple[Guess, ...]]:
    """The other candidates for a number stay on its first position."""
    first, *others = numerals.wedges(token)
    p = next((guess.p for guess in guesses if guess.sign == token), 0.0)
    head = tuple(Guess(first, p) if guess.sign == token else guess for guess in guesses)
    return [head, *((Guess(sign, p),) for sign in others)]


class Fragment(Text, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    period: str = ""
    genre: str = ""
    """All its `genres` in one string, parted by semicolons."""
    machine_read: bool = False
    photos: tuple[str, ...] = ()
    """Absolute paths of the photos that it was read from."""
    photo_digests: tuple[str, ...] = ()
    """The SHA-256 of each of those files when it was read, in hex; none, or "", if it is not known."""
    boxes: tuple[SignBox, ...] = ()
    collection: str = ""
    description: str = ""
    notes: str = ""
    """The editors' remarks, such as "duplicate of K.123"."""
    publication: str = ""
    cdli_number: str = ""
    length: float | None = None
    width: float | None = None
    thickness: float | None = None
    """All three in centimetres."""
    joins: tuple[str, ...] = ()
    """The museum numbers of the pieces that scholars have joined to it."""

    @property
    def genres(self) -> list[Genre]:
        written = filter(None, map(str.strip, self.genre.split(";")))
        return [
            Genre(tuple(one.removesuffix(UNCERTAIN).split(" > ")), one.endswith(UNCERTAIN)) for one in written
        ]


class Manuscript(Text, frozen=True, kw_only=True, omit_defaults=True):
    siglum: str
    museum_number: str = ""
    joins: tuple[str, ...] = ()
    other_numbers: tuple[str, ...] = ()
    """What else the tablet is called: its accession, excavation and CDLI numbers."""
    colophon_lines: tuple[int, int] | None = None
    """The colophon's first line and the one after its last, counted from 0."""
    line_numbers: tuple[str, ...] = ()
    """Each line's number in the chapter; empty for a line that has none."""

    @property
    def numbers(self) -> tuple[str, ...]:
        return (self.museum_number, *self.other_numbers)

    @property
    def colophon(self) -> range:
        return range(*self.colophon_lines or (0, 0))


class EditionLine(Struct, frozen=True, omit_defaults=True):
    number: str
    reconstruction: str = ""
    translation: str = ""


class WitnessEdits(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What was done to one witness in a score. A line goes by its key there, such as `o_ii_3'`."""

    siglum: str
    keys: tuple[str, ...] = ()
    """One for each line of the manuscript as it was read."""
    rewritten: tuple[str, ...] = ()
    moved: tuple[str, ...] = ()
    """A new line is both."""
    removed: tuple[str, ...] = ()


class ScoreEdits(Struct, frozen=True, kw_only=True, omit_defaults=True):
    witnesses: tuple[WitnessEdits, ...] = ()
    removed: tuple[str, ...] = ()
    """The numbers of the score's lines that are gone."""
    is_retitled: bool = False


class Chapter(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    name: str = ""
    manuscripts: tuple[Manuscript, ...]
    edition: tuple[EditionLine, ...] = ()
    uncertain_fragments: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """Other ids that find it, such as those of the tablets that were grouped under it."""
    partial: bool = False
    """Whether these are only some of its manuscripts, to be added to those that are stored."""
    edits: ScoreEdits | None = None
    """In a score that gabari wrote, what was changed since. Only that changes a stored chapter."""


Document = Fragment | Chapter


def as_manuscript(fragment: Fragment, *, museum_number: str = "") -> Manuscript:
    """The fragment's text, with its id as the siglum."""
    text = {field: getattr(fragment, field) for field in Text.__struct_fields__}
    return Manuscript(siglum=fragment.id, museum_number=museum_number, **text)


def only_lines(fragment: Fragment, lines: Collection[int]) -> Fragment:
    """The fragment with just these lines, counted from 0. They keep their labels."""
    signs, lines = fragment.signs.split("\n"), set(lines)
    kept = [n in lines for n in range(len(signs))]

    def part(text: str) -> str:
        return "\n".join(compress(text.split("\n"), kept))

    positions = (keep for keep, line in zip(kept, signs, strict=True) for _ in line.split())
    numbers = () if all(kept) else (str(n) for n in count(1))
    moved: dict[int | None, int] = {old: new for new, old in enumerate(compress(count(), kept))}
    return replace(
        fragment,
        parallels=tuple(
            Parallel(moved.get(one.line), one.text)
            for one in fragment.parallels
            if one.line is None or one.line in moved
        ),
        signs=part(fragment.signs),
        readings=part(fragment.readings),
        states=part(fragment.states),
        labels=tuple(compress(fragment.labels or numbers, kept)),
        places=tuple(compress(fragment.places, kept)),
        lattice=tuple(compress(fragment.lattice, positions)),
    )


def kind_of(document: Document) -> Kind:
    return "chapter" if isinstance(document, Chapter) else "fragment"
