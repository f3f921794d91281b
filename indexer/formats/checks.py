"""What every document must satisfy, whatever it was read from. The scores rely on it."""

import re
import unicodedata
from collections import Counter
from typing import TypeVar, cast

from msgspec.structs import replace

from indexer.core.errors import InputError
from indexer.text.documents import (
    DAMAGED,
    GAP,
    MAX_DOCUMENT_SIGNS,
    MAX_LINE_SIGNS,
    PRESERVED,
    RESTORED,
    Chapter,
    Document,
    Fragment,
    Manuscript,
    Text,
)

MAX_ID_LENGTH = 250
MAX_SIGN_LENGTH = 1000
MAX_LINE_CHARACTERS = 1_000_000
MAX_TEXT_CHARACTERS = 20_000_000
MAX_TEXT_LINES = 250_000

AnyDocument = TypeVar("AnyDocument", bound=Document)
AnyText = TypeVar("AnyText", bound=Text)

_STATES = frozenset(PRESERVED + DAMAGED + RESTORED + GAP + "\n")
_PLAIN = bytes(range(32, 127)) + b"\n"
_SIGN = re.compile(r"\S+")
_SHAPE = "Mend that key or leave it out: only the signs are needed."


def checked(document: AnyDocument) -> AnyDocument:
    """The document with tidy white space and distinct sigla, or an InputError that says what is wrong."""
    id = unicodedata.normalize("NFC", " ".join(document.id.split()))
    if not id or len(id) > MAX_ID_LENGTH or not id.isprintable():
        raise InputError(
            f"{id[:40]!r} cannot be an id", f"An id has 1 to {MAX_ID_LENGTH} printable characters."
        )
    if id != document.id:
        document = replace(document, id=id)
    return cast(AnyDocument, _chapter(document) if isinstance(document, Chapter) else _fragment(document))


def has_text(document: Document) -> bool:
    texts = document.manuscripts if isinstance(document, Chapter) else (document,)
    return any((text.signs and not text.signs.isspace()) or GAP in text.states for text in texts)


def check_extent(characters: int, lines: int) -> None:
    """Refuse a document in a text file before any work is spent on it."""
    if characters > MAX_TEXT_CHARACTERS or lines > MAX_TEXT_LINES:
        raise InputError(
            f"this text is past the limit of {MAX_TEXT_LINES:,} lines or {MAX_TEXT_CHARACTERS:,} characters",
            "Start each tablet with a line such as &K.123, or split the file.",
        )


def too_long(what: str, limit: int, unit: str = "signs") -> InputError:
    return InputError(
        f"{what} has more than {limit:,} {unit}, which is the limit",
        "No tablet is that long. Check that line breaks and headers survived, or split it.",
    )


def _fragment(fragment: Fragment) -> Fragment:
    fragment = _text(fragment)
    for box in fragment.boxes:
        if box.line < 0 or not 0 <= box.photo < max(len(fragment.photos), 1):
            raise InputError('one of its "boxes" lies on a line or photo that is not there', _SHAPE)
    # Only a machine gives these, and its reading must never pass for a person's.
    return replace(fragment, machine_read=True) if fragment.boxes or fragment.lattice else fragment


def _chapter(chapter: Chapter) -> Chapter:
    _check_size("the chapter", "\n".join(manuscript.signs for manuscript in chapter.manuscripts))
    manuscripts = []
    taken = {manuscript.siglum for manuscript in chapter.manuscripts}
    seen: Counter[str] = Counter()
    for manuscript in chapter.manuscripts:
        siglum = manuscript.siglum
        seen[siglum] += 1
        if seen[siglum] > 1:
            while f"{siglum} ({seen[siglum]})" in taken:
                seen[siglum] += 1
            manuscript = replace(manuscript, siglum=f"{siglum} ({seen[siglum]})")
        try:
            manuscripts.append(_manuscript(manuscript))
        except InputError as error:
            raise InputError(f"manuscript {siglum[:40]}: {error.message}", error.hint) from None
    return replace(chapter, manuscripts=tuple(manuscripts))


def _manuscript(manuscript: Manuscript) -> Manuscript:
    lines = manuscript.signs.count("\n") + 1
    _check_count("line_numbers", len(manuscript.line_numbers), lines)
    start, end = manuscript.colophon_lines or (0, 0)
    if not 0 <= start <= end <= lines:
        raise InputError(
            f'"colophon_lines" is [{start}, {end}], but there are {lines} lines',
            "Give the colophon's first line and the one after its last, counted from 0.",
        )
    return _text(manuscript)


def _text(text: AnyText) -> AnyText:
    _check_size("the text", text.signs)
    if (signs := _tidy(text.signs)) is not text.signs:
        text = replace(text, signs=signs)
    if any((text.readings, text.states, text.labels, text.places, text.lattice, text.parallels)):
        _check_shape(text)
    return text


def _check_size(what: str, signs: str) -> None:
    if len(signs) <= MAX_LINE_SIGNS:
        return
    if signs.count("\n") >= MAX_DOCUMENT_SIGNS:
        raise too_long(what, MAX_DOCUMENT_SIGNS)
    total = 0
    for number, line in enumerate(signs.split("\n"), 1):
        tokens = line.split(maxsplit=MAX_LINE_SIGNS)
        total += len(tokens)
        if len(tokens) > MAX_LINE_SIGNS:
            raise too_long(f"line {number} of {what}", MAX_LINE_SIGNS)
        if total > MAX_DOCUMENT_SIGNS:
            raise too_long(what, MAX_DOCUMENT_SIGNS)
        if max(map(len, tokens), default=0) > MAX_SIGN_LENGTH:
            raise InputError(
                f"line {number} of {what} has a sign of more than {MAX_SIGN_LENGTH:,} characters",
                "Put a space between signs.",
            )


def _tidy(signs: str) -> str:
    """Signs parted by nothing but spaces and newlines; the same object if they already are."""
    unusual = signs.encode().translate(None, _PLAIN).decode()
    if unusual.isprintable() and not any(map(unicodedata.combining, unusual)):
        return signs.strip(" ")
    tidy = "\n".join(" ".join(line.split()) for line in signs.split("\n"))
    if odd := next((c for c in tidy if c != "\n" and not c.isprintable()), None):
        raise InputError(f'"signs" holds the control character {odd!r}', "Remove it.")
    return unicodedata.normalize("NFC", tidy)


def _check_shape(text: Text) -> None:
    widths = [len(line.split()) for line in text.signs.split("\n")]
    _check_count("labels", len(text.labels), len(widths))
    _check_count("places", len(text.places), len(widths))
    if any(one.line is not None and not 0 <= one.line < len(widths) for one in text.parallels):
        raise InputError('one of its "parallels" belongs to a line that is not there', _SHAPE)
    if text.readings and [len(line.split()) for line in text.readings.split("\n")] != widths:
        raise InputError('"readings" does not have one entry for each sign, line by line', _SHAPE)
    if text.states and (
        list(map(len, text.states.replace(GAP, "").split("\n"))) != widths or set(text.states) - _STATES
    ):
        raise InputError('"states" does not have one of p, d and r for each sign, line by line', _SHAPE)
    if text.lattice and len(text.lattice) != sum(widths):
        raise InputError(f'"lattice" has {len(text.lattice)} entries for {sum(widths)} signs', _SHAPE)
    if not all(0 <= guess.p <= 1 and _SIGN.search(guess.sign) for one in text.lattice for guess in one):
        raise InputError('"lattice" has an empty sign, or a "p" that is not between 0 and 1', _SHAPE)


def _check_count(key: str, given: int, lines: int) -> None:
    if given not in (0, lines):
        raise InputError(f'"{key}" has {given} entries for {lines} lines', _SHAPE)
