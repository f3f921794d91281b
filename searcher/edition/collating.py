"""From a chapter and its pieces to their score edition, which is a view of their collation."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from indexer.core.errors import InputError
from indexer.text.documents import (
    ILLEGIBLE,
    RESTORED,
    Chapter,
    EditionLine,
    Fragment,
    Line,
    Position,
    stored_signs,
)
from indexer.text.sign_table import SignTable
from searcher.alignment.additions import Additions, additions, counted
from searcher.alignment.line_ranges import in_text
from searcher.alignment.notation import Side, borrowing
from searcher.alignment.sign_marks import Addition
from searcher.alignment.verses import ChapterLine, Stretch, Verses, text_lines
from searcher.collation.pieces import frame_of
from searcher.collation.progressive import Collated
from searcher.collation.witnesses import EditedChapter, Piece, body_lines
from searcher.corpus import Corpus
from searcher.edition.grids import COMPOSITE, Copy, Highlight, composite, followed, line_grid, verse_grid
from searcher.edition.line_selection import selected
from searcher.edition.score_edition import Part, ScoreEdition, ScoreLine, Source, Status, Witness
from searcher.evidence.score import POSSIBLE
from searcher.review.accepted import as_reviewed
from searcher.review.collations import collated
from searcher.search import identifying
from searcher.tablet.display import read_lines

MARKS: dict[Addition, Highlight] = {"adds": "new", "further": "further", "unsettled": "unsettled"}
MOST_NOTES = 12

Proposed = dict[Source, Side]
"""The readings that are proposed for witnesses' lines."""


def score_edition(
    corpus: Corpus,
    named: str | Chapter,
    trying: str | Fragment | Sequence[str | Fragment],
    lines: str | None,
    *,
    sign_names: bool = False,
) -> ScoreEdition:
    """`trying` are pieces that nobody has accepted yet; `lines` selects, as in `20-45`."""
    whole = outline(corpus, named, trying, lines)
    return whole.laid_out(corpus, whole.lines, sign_names=sign_names)


def outline(
    corpus: Corpus, named: str | Chapter, trying: str | Fragment | Sequence[str | Fragment], lines: str | None
) -> "Outline":
    """The same score, with none of its lines laid out yet."""
    chapter = as_reviewed(corpus, corpus.chapter(named))
    if not any(text.signs.strip() or text.states for text in chapter.manuscripts):
        raise InputError(f"no manuscript of {chapter.id} has any text", "Add their transliterations first.")
    remarks = {}
    for fragment in map(corpus.fragment, [trying] if isinstance(trying, str | Fragment) else trying):
        if not any(fragment.id in (text.siglum, text.museum_number) for text in chapter.manuscripts):
            found = identifying.align(corpus, fragment, chapter)
            piece = found.piece if found.hit.score >= POSSIBLE else replace(found.piece, passages=())
            chapter = replace(chapter, manuscripts=(*chapter.manuscripts, piece))
            remarks[fragment.id] = f"{found.hit.score:.1f} bits"
    return Outline(chapter, collated(corpus, chapter), remarks, corpus.signs(), lines)


class Outline:
    """A score's lines with their numbers and sources. Laying them out is slow, so a page does its own."""

    def __init__(
        self,
        chapter: Chapter,
        found: Collated,
        on_trial: dict[str, str],
        table: SignTable | None,
        lines: str | None,
    ) -> None:
        """`on_trial` has a remark for each piece that is not accepted."""
        self._chapter, self._table, self._resemblances = chapter, table, found.resemblances
        self._verses, numbers = Verses(chapter, found.collation), range(len(chapter.manuscripts))
        self._added: list[Additions] = [additions(self._verses, n) for n in numbers]
        self.witnesses = [self._witness(n, on_trial) for n in numbers]
        self._text = self._text_lines()
        self.lines = [*self._text, *self._other_lines()] if lines is None else selected(self._text, lines)

    def laid_out(
        self, corpus: Corpus, lines: Sequence[ScoreLine], *, sign_names: bool = False
    ) -> ScoreEdition:
        """The edition of these of its lines, with the notes on them."""
        own = [dataclasses.replace(line, grids=[], stretches=[]) for line in lines]
        proposed = {} if sign_names else self._proposed(corpus, own)
        for line in own:
            self._lay_out(line, proposed)
        notes = [*_notes(own, self.witnesses), *self._notes_on_order(own)]
        return ScoreEdition(self._chapter.id, self._chapter.name, self.witnesses, own, notes, self._table)

    def _witness(self, n: int, on_trial: dict[str, str]) -> Witness:
        chapter, text = self._chapter, self._chapter.manuscripts[n]
        status: Status = "manuscript"
        if isinstance(text, Piece):
            status = "on trial" if text.siglum in on_trial else "accepted"
        elif text.siglum == COMPOSITE and chapter.edition and len(chapter.manuscripts) > 1:
            # The text of a composite edition stands above each line already.
            status = "the editor's"
        remarks = [
            on_trial.get(text.siglum),
            "machine-read" if text.lattice else None,
            "base" if self._is_base(n) else None,
        ]
        return Witness(text, status, ", ".join(filter(None, remarks)), counted(self._added[n]))

    def _is_base(self, witness: int) -> bool:
        return (
            isinstance(self._chapter, EditedChapter)
            and self._chapter.manuscripts[witness].siglum == self._chapter.base
        )

    def _printed(self, verse: int) -> list[Stretch]:
        return [
            one
            for one in self._verses.stretches(verse)
            if self.witnesses[one.witness].status != "the editor's"
        ]

    def _text_lines(self) -> list[ScoreLine]:
        """The lines of the text, with their numbers and sources."""
        lines = text_lines(self._chapter, self._verses.collation)
        joint = frame_of(self._verses.collation).joint
        edited, found = {line.number: line for line in reversed(self._chapter.edition)}, []
        for line, number in zip(lines, _numbers(lines), strict=True):
            known = edited.get(line.number) or EditionLine(number)
            after_break = not line.number and line.verses.start > 0 and joint[line.verses.start] < 0.01
            stretches = [one for verse in line.verses for one in self._verses.stretches(verse)]
            found.append(
                ScoreLine(
                    number,
                    "text",
                    not line.number,
                    bool(after_break),
                    known.reconstruction,
                    known.translation,
                    sorted({(one.witness, one.line) for one in stretches}),
                    line.verses,
                    [(one.witness, one.line) for one in stretches if one.first == 0],
                )
            )
        return found

    def _other_lines(self) -> list[ScoreLine]:
        """The witnesses' colophons, and then the sides of pieces that meet no other witness."""
        texts = self._verses.collation.texts
        body, found = body_lines(self._chapter.manuscripts, texts), []
        parts: tuple[Part, Part] = "colophon", "not placed"
        for part in parts:
            for n, (top, bottom) in enumerate(pairwise(texts.text_line.tolist())):
                apart = self._verses.collation.position_verse[texts.line_start[top:bottom]] < 0
                own = (apart & (body[top:bottom] == (part == "not placed"))).nonzero()[0].tolist()
                if own and self.witnesses[n].status != "the editor's":
                    siglum = self.witnesses[n].text.siglum
                    found.append(ScoreLine("", part, sources=[(n, line) for line in own], siglum=siglum))
        return found

    def _rank(self, witness: int) -> int:
        """The composite follows the base witness first, and the pieces last, in their order."""
        return (
            1
            if self._is_base(witness)
            else -witness
            if isinstance(self.witnesses[witness].text, Piece)
            else 0
        )

    def _proposed(self, corpus: Corpus, lines: Sequence[ScoreLine]) -> Proposed:
        """For the lines in which no witness has readings to lend."""
        texts, own = self._chapter.manuscripts, self._verses.lines
        bare = (line.sources for line in lines if not any(texts[n].readings for n, _ in line.sources))
        return read_lines(corpus, {(n, line): own[n][line] for sources in bare for n, line in sources})

    def _copy(self, stretch: Stretch, proposed: Proposed) -> Copy:
        places, added = enumerate(stretch.columns, stretch.first), self._added[stretch.witness]
        marks = {
            column: MARKS[added[stretch.line, place]]
            for place, column in places
            if (stretch.line, place) in added
        }
        text = _with_readings(stretch.text, proposed.get((stretch.witness, stretch.line)), stretch.first)
        return Copy(self.witnesses[stretch.witness].text.siglum, stretch._replace(text=text), marks)

    def _lay_out(self, line: ScoreLine, proposed: Proposed) -> None:
        """Give a line its grids and signs.

        An interlinear translation shares its line's number, but not its grid.
        """
        if line.part != "text":
            for witness, n in line.sources:
                own = _with_readings(self._verses.lines[witness][n], proposed.get((witness, n)))
                line.grids.append(line_grid(self.witnesses[witness].text.siglum, own, self._table))
                line.stretches.append((witness, n, _written(own.positions)))
        for verse in line.verses:
            if copies := [self._copy(one, proposed) for one in self._printed(verse)]:
                printed, columns = {copy.stretch.witness for copy in copies}, self._verses.columns(verse)
                testimonies = {n: own for n, own in self._verses.testimonies(verse).items() if n in printed}
                source = followed(testimonies, self._rank)
                line.grids.append(verse_grid(copies, columns, testimonies, source, self._table))
                line.stretches += [
                    (one.witness, one.line, _written(one.text.positions)) for _, one, _ in copies
                ]
                signs = [position for position in composite(copies, columns, source)[0] if position]
                line.composite = f"{line.composite} {_written(signs)}".strip()

    def _notes_on_order(self, lines: Sequence[ScoreLine]) -> Iterator[str]:
        """Where, in these lines, a witness leaves the order of the text or has a passage in another place."""
        heading = {verse: line.heading for line in self._text for verse in line.verses}
        shown = {verse for line in lines for verse in line.verses}
        verse_at = self._verses.collation.position_verse
        for n in sorted({witness for line in lines for witness, _ in line.sources}):
            witness = self.witnesses[n]
            places = [
                (line, verse)
                for line in range(len(self._verses.lines[n]))
                for verse in self._verses.verses_of(n, line)
            ]
            back = [
                line for (_, above), (line, verse) in pairwise(places) if verse < above and verse in shown
            ]
            if back:
                where = ", ".join(in_text([line], witness.text) for line in back[:MOST_NOTES])
                yield f"{witness.text.siglum} has another order: it goes back at its line {where}."
        here = [one for one in self._resemblances if verse_at[one.first] in shown]
        for first, last, other in here[:MOST_NOTES]:
            (n, top), (_, bottom) = self._verses.line_at(first), self._verses.line_at(last)
            text, verse = self.witnesses[n].text, int(verse_at[other])
            where = in_text(range(top, bottom + 1), text)
            yield f"{text.siglum} {where} is like line {heading[verse]}, but stands elsewhere."


def _with_readings(text: Line, proposed: Side | None, first: int = 0) -> Line:
    """A line, or its stretch from that place on, with the readings that were proposed for it."""
    if proposed is None:
        return text
    own = proposed[first : first + len(text.positions)]
    return text._replace(positions=[one for one in borrowing(text.positions, own) if one])


def _written(positions: Sequence[Position]) -> str:
    """The signs that are on the clay, as a sign string."""
    shown = [one._replace(sign=ILLEGIBLE, reading="") if one.state == RESTORED else one for one in positions]
    return " ".join(stored_signs(shown))


def _numbers(lines: Sequence[ChapterLine]) -> Iterator[str]:
    """The edition's; `12+1` for a line after its line 12; 1, 2, 3 where there is no edition."""
    taken = {line.number for line in lines if line.number}
    last, count = "0+" if taken else "", 0
    for line in lines:
        if line.number:
            last, count = f"{line.number}+", 0
            yield line.number
        else:
            count += 1
            while f"{last}{count}" in taken:
                count += 1
            yield f"{last}{count}"


def _notes(lines: Sequence[ScoreLine], witnesses: Sequence[Witness]) -> list[str]:
    notes = []
    if any(line.inferred for line in lines):
        notes.append(
            "A number in parentheses is no edition's: that line's place is inferred from the witnesses."
        )
    unnumbered = [w.text.siglum for w in witnesses if not any(w.text.line_numbers)]
    if unnumbered and len(witnesses) > 1:
        whose = "the witnesses" if len(unnumbered) == len(witnesses) else ", ".join(unnumbered)
        notes.append(f"The lines of {whose} are placed by their signs and their order, not by an editor.")
    for line in lines:
        if line.part == "not placed":
            notes.append(f"Lines of {line.siglum} that meet no other witness stand at the end.")
    return notes
