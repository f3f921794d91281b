"""From a chapter and its pieces to their score edition."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np
from msgspec.structs import replace

from indexer.arrays.lattice import flatten
from indexer.background.colophons import colophon_lines
from indexer.core.errors import InputError
from indexer.text.documents import (
    DAMAGED,
    ILLEGIBLE,
    RESTORED,
    Chapter,
    EditionLine,
    Fragment,
    Line,
    as_manuscript,
)
from indexer.text.names import in_order
from indexer.text.sign_table import SignTable
from searcher.alignment.lacunae import SHORT, usual_length
from searcher.alignment.notation import in_print
from searcher.corpus import Corpus
from searcher.edition.grids import COMPOSITE, Copy, grids
from searcher.edition.line_selection import selected
from searcher.edition.placing import NEW, place_lines
from searcher.edition.score_edition import ScoreEdition, ScoreLine, Source, Status, Witness
from searcher.evidence.score import POSSIBLE
from searcher.profile.line_order import line_order
from searcher.review.accepted import pieces
from searcher.search import identifying


def score_edition(
    corpus: Corpus, named: str | Chapter, trying: str | Fragment | Sequence[str | Fragment], lines: str | None
) -> ScoreEdition:
    """`trying` are pieces that nobody has accepted yet; `lines` selects, as in `20-45`."""
    chapter = corpus.chapter(named)
    trying = [trying] if isinstance(trying, str | Fragment) else trying
    written = [text for text in chapter.manuscripts if text.signs.strip() or text.states]
    # The text of a composite edition stands above each line already.
    edited = COMPOSITE if chapter.edition and len(written) > 1 else None
    witnesses = [Witness(text, "the editor's" if text.siglum == edited else "manuscript") for text in written]
    aligned: dict[Source, Source] = {}
    for status, fragment in _pieces(corpus, chapter, [corpus.fragment(piece) for piece in trying]):
        witnesses.append(_witness(corpus, chapter, fragment, status, witnesses, aligned))
    if not witnesses:
        raise InputError(f"no manuscript of {chapter.id} has any text", "Add their transliterations first.")
    witnesses = _with_colophons(witnesses)
    texts = [list(witness.text.lines()) for witness in witnesses]
    every = _score_lines(chapter.edition, witnesses, texts, aligned)
    chosen = every if lines is None else selected(every, lines)
    _lay_out(chosen, witnesses, texts, corpus.signs(), usual_length(chapter))
    return ScoreEdition(
        chapter.id, chapter.name, witnesses, chosen, _notes(chosen, witnesses), corpus.signs()
    )


def _pieces(
    corpus: Corpus, chapter: Chapter, trying: Sequence[Fragment]
) -> Iterator[tuple[Status, Fragment]]:
    """In the order in which they were placed, since one may overlap only another. None comes twice."""
    taken = {name for text in chapter.manuscripts for name in (text.siglum, text.museum_number)}
    accepted = corpus.backend.documents.fragments(pieces(corpus, chapter.id))
    offered: list[tuple[Status, Fragment]] = [("accepted", fragment) for fragment in accepted]
    for status, fragment in offered + [("on trial", fragment) for fragment in trying]:
        if fragment.id not in taken:
            taken.add(fragment.id)
            yield status, fragment


def _witness(
    corpus: Corpus,
    chapter: Chapter,
    fragment: Fragment,
    status: Status,
    before: Sequence[Witness],
    aligned: dict[Source, Source],
) -> Witness:
    """The piece as a witness. The lines that its alignment names are entered in `aligned`."""
    found = identifying.align(corpus, fragment, chapter)
    index = {witness.text.siglum: n for n, witness in enumerate(before)}
    for line in sorted(found.lines, key=lambda line: line.bits) if found.hit.score >= POSSIBLE else ():
        if line.bits > 0 and line.siglum in index:
            aligned[len(before), line.line] = index[line.siglum], line.manuscript_line
    text = as_manuscript(fragment, museum_number=fragment.id)
    remarks = [f"{found.hit.score:.1f} bits"] * (status == "on trial") + [
        "machine-read"
    ] * fragment.machine_read
    return Witness(text, status, ", ".join(remarks))


def _with_colophons(witnesses: Sequence[Witness]) -> list[Witness]:
    """With the colophons marked that their formulae show."""
    texts = flatten(witness.text for witness in witnesses)
    marked = []
    for witness, own in zip(witnesses, np.split(colophon_lines(texts), texts.text_line[1:-1]), strict=True):
        text, lines = witness.text, np.flatnonzero(own).tolist()
        if lines and not text.colophon and not any(text.line_numbers[lines[0] : lines[-1] + 1]):
            text = replace(text, colophon_lines=(lines[0], lines[-1] + 1))
        marked.append(witness._replace(text=text))
    return marked


def _sides(witness: Witness, lines: Sequence[Line]) -> list[list[int]]:
    """The lines of each side or column, less the colophon."""
    body = (n for n in range(len(lines)) if n not in witness.text.colophon)
    return [list(side) for _, side in groupby(body, lambda n: lines[n].place)]


def _score_lines(
    edition: Sequence[EditionLine],
    witnesses: Sequence[Witness],
    texts: Sequence[Sequence[Line]],
    aligned: dict[Source, Source],
) -> list[ScoreLine]:
    # A restoration is no evidence that a tablet copies a text, but it tells where its editor put the line.
    restored = [replace(w.text, states=w.text.states.replace(RESTORED, DAMAGED)) for w in witnesses]
    place = place_lines(restored, flatten(restored), aligned)
    number_of = {
        place[w][n]: number
        for w, witness in enumerate(witnesses)
        for n, number in enumerate(witness.text.line_numbers)
        if number and place[w][n] != NEW
    }
    keys = [[number_of.get(own, own) for own in row] for row in place]
    sources: dict[str | int, list[Source]] = {}
    for w, row in enumerate(keys):
        for n, key in enumerate(row):
            sources.setdefault(key, []).append((w, n))

    sides, apart = [], []
    for w, witness in enumerate(witnesses):
        own = _sides(witness, texts[w])
        if witness.role == "new":
            # A piece's other sides may hold another text.
            meets = [any(other != w for n in side for other, _ in sources[keys[w][n]]) for side in own]
            strays = [(w, n) for side, met in zip(own, meets, strict=True) if not met for n in side]
            apart += [ScoreLine("", "not placed", sources=strays)] * bool(strays)
            own = [side for side, met in zip(own, meets, strict=True) if met]
        sides.append([[keys[w][n] for n in side] for side in own])
        if witness.role != "edited" and (colophon := [(w, n) for n in witness.text.colophon]):
            apart.append(ScoreLine("", "colophon", sources=colophon))

    edited = {line.number: line for line in reversed(edition)}
    listed: list[str | int] = [*([line.number for line in edition] or in_order(set(number_of.values())))]
    order = line_order(listed, sides)
    linked = _linked(order, sides)
    lines = []
    for key, number, follows in zip(order, _numbers(order), linked, strict=True):
        known = edited.get(number) or EditionLine(number)
        inferred = isinstance(key, int)
        line = ScoreLine(
            number, "text", inferred, inferred and not follows, known.reconstruction, known.translation
        )
        line.sources = sources.get(key, [])
        lines.append(line)
    return lines + sorted(apart, key=lambda line: line.part)


def _linked(order: Sequence[str | int], witnesses: Sequence[Sequence[Sequence[str | int]]]) -> list[bool]:
    """For each line, whether some witness runs from before it to it or beyond."""
    at, change = {key: n for n, key in enumerate(order)}, [0] * (len(order) + 1)
    for sides in witnesses:
        for a, b in pairwise(at[key] for side in sides for key in side):
            if a < b:
                change[a + 1] += 1
                change[b + 1] -= 1
    return [n == 0 or count > 0 for n, count in enumerate(accumulate(change[:-1]))]


def _numbers(order: Sequence[str | int]) -> Iterator[str]:
    """The edition's; `12+1` for a line after its line 12; 1, 2, 3 where there is no edition."""
    last, count = "0+" * any(isinstance(key, str) for key in order), 0
    taken = set(order)
    for key in order:
        if isinstance(key, str):
            last, count = f"{key}+", 0
            yield key
        else:
            count += 1
            while f"{last}{count}" in taken:
                count += 1
            yield f"{last}{count}"


def _lay_out(
    lines: Sequence[ScoreLine],
    witnesses: Sequence[Witness],
    texts: Sequence[Sequence[Line]],
    table: SignTable | None,
    usual: int,
) -> None:
    """Give each line its grids. An interlinear translation shares its line's number, but not its grid."""
    groups: list[list[Copy]] = []
    homes: list[ScoreLine] = []
    for line in lines:
        layers: dict[int, list[Copy]] = {}
        for w, sources in groupby(line.sources, lambda source: source[0]):
            own, witness, layer = [texts[w][n] for _, n in sources], witnesses[w], -1
            for k, one in enumerate(own):
                goes_on = [
                    line.part == "text" and 0 <= near < len(own) and own[near][:2] != one[:2]
                    for near in (k - 1, k + 1)
                ]
                layer = layer + (not goes_on[0]) if line.part == "text" else len(layers)
                opens, closes = _unbroken_ends(one, usual if not witness.text.states else 0)
                copy = Copy(
                    witness.text.siglum, in_print(one), witness.role, opens > goes_on[0], closes > goes_on[1]
                )
                layers.setdefault(layer, []).append(copy)
        groups += layers.values()
        homes += [line] * len(layers)
    for line, own_grids in zip(homes, grids(groups, table), strict=True):
        line.grids += own_grids


def _unbroken_ends(line: Line, usual: int) -> tuple[bool, bool]:
    """A bare sign string shows a break only by being short of the `usual` length, or by an illegible end."""
    if not line.positions or len(line.positions) < SHORT * usual:
        return False, False
    first, last = line.positions[0], line.positions[-1]
    return not first.after_gap and first.sign != ILLEGIBLE, not line.ends_in_gap and last.sign != ILLEGIBLE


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
            siglum = witnesses[line.sources[0][0]].text.siglum
            notes.append(f"Lines of {siglum} that meet no other witness stand at the end.")
    return notes
