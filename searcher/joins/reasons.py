"""Why two pieces are suggested, in words that can be checked against the texts."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from indexer.arrays.lattice import code, flatten
from indexer.text.documents import Fragment
from searcher.alignment.line_ranges import in_text
from searcher.evidence.score import confidence
from searcher.joins.edges import END
from searcher.joins.score import NAMED_SEAM, Scored
from searcher.joins.spots import EVEN_BITS, verses
from searcher.joins.survey import Survey
from searcher.joins.terms import terms_of
from searcher.results import Flag, Hit, Search, reading_flags

NAMED_RUNS, RARE = 3, 0.01
"""So many shared runs are named, of those that at most this share of the fragments have."""
NAMED_NEIGHBOURS = 3


def cannot_join(marks_breaks: bool) -> str:
    """What is said of two duplicates, by whether both tell the clay from the editor's restorations."""
    unless = ", unless one record restores those signs or already includes the other piece"
    return "they preserve the same spot, so they cannot join" + unless * (not marks_breaks)


class Explainer:
    """Makes the rows of one piece's suggestions."""

    def __init__(self, survey: Survey, found: Scored) -> None:
        self._survey, self._found, self._text = survey, found, survey.text(found.piece)
        self._signs = flatten([self._text])
        self._terms = terms_of(survey.pieces.learnt.vocabulary, self._signs)

    def row(self, place: int) -> Hit:
        survey, found, own = self._survey, self._found, self._text
        other, bits = int(found.others[place]), float(found.bits[place])
        text, lines, its_lines, reasons = survey.text(other), "", "", []
        flags = reading_flags(text.machine_read, own.machine_read)
        if found.same_spot[place]:
            flags += (Flag.SAME_SPOT,)
            reasons.append(
                cannot_join(bool(survey.pieces.described.marks_breaks[[found.piece, other]].all()))
            )
        else:
            if found.seams.bits[found.tried[place]] >= NAMED_SEAM:
                seam = found.seams.seam(int(found.tried[place]))
                lines, its_lines = in_text(seam.lines, own), in_text(seam.other_lines, text)
                sides = f"{own.id} {lines}", f"{text.id} {its_lines}"
                reasons.append("{} could go on in {}".format(*(sides if seam.side == END else sides[::-1])))
            reasons += self._place(other, text)
        wording = [*self._runs(other), *self._neighbours(other)]
        reasons += wording or ["they use similar signs, but nothing rare"] * (not reasons)
        reasons += survey.provenance.reasons(found.piece, other)
        level = confidence(bits, len(survey.ids))
        return Hit(
            own.id,
            text.id,
            place + 1,
            bits,
            level,
            query_lines=lines,
            match_lines=its_lines,
            flags=flags,
            reasons=tuple(reasons),
            search=Search.JOINS,
        )

    def _place(self, other: int, text: Fragment) -> Iterator[str]:
        met = self._found.meetings
        theirs = np.flatnonzero(
            (met.other.piece == other) & (np.minimum(met.own.bits, met.other.bits) >= EVEN_BITS)
        )
        if len(theirs):
            best = theirs[met.close()[theirs].argmax()]
            ranges = [range(spot.first[best], spot.last[best] + 1) for spot in (met.own, met.other)]
            host, (lines, its_lines) = self._on_host(int(met.own.host[best]), ranges)
            how = "side by side" if met.gap()[best] < -1 else "one below the other"
            more = f"; both also land on {len(theirs) - 1} more" * (len(theirs) > 1)
            yield f"{how} on {host}: {self._text.id} at {lines}, {text.id} at {its_lines}{more}"

    def _on_host(self, host: int, ranges: list[range]) -> tuple[str, list[str]]:
        """The host's name, and its labels for these lines."""
        corpus = self._survey.corpus
        if host >= 0:
            text = self._survey.text(host)
            return text.id, [in_text(lines, text) for lines in ranges]
        chapter = corpus.chapter(corpus.backend.documents.chapter_ids()[~host])
        named, manuscripts = [], {manuscript.siglum: manuscript for manuscript in chapter.manuscripts}
        for span in ranges:
            lines = [line for line, verse in verses(corpus, chapter.id).items() if verse in span]
            ((siglum, _),) = Counter(siglum for siglum, _ in lines).most_common(1)
            named.append(f"{siglum} {in_text((n for own, n in lines if own == siglum), manuscripts[siglum])}")
        return chapter.name or chapter.id, named

    def _runs(self, other: int) -> Iterator[str]:
        """The rarest runs of signs that both have, none of them part of another."""
        pieces, table = self._survey.pieces, self._survey.corpus.signs()
        vectors, start = pieces.vectors, pieces.holders.indptr
        end, length = np.nonzero(
            np.isin(self._terms, vectors.indices[slice(*vectors.indptr[other : other + 2])])
        )
        terms = self._terms[end, length]
        holders = start[terms + 1] - start[terms]
        tokens = {code(sign): sign for sign in self._text.signs.replace("/", " ").split()}
        named, taken = dict[str, None](), set[int]()
        for n in np.lexsort((-length, holders)).tolist():
            if len(named) == NAMED_RUNS or holders[n] > max(2, RARE * pieces.count):
                break
            if taken.isdisjoint(span := range(end[n] - length[n], end[n] + 1)):
                taken.update(span)
                signs = [tokens.get(sign, "X") for sign in self._signs.sign[span].tolist()]
                named[" ".join(map(table.name, signs) if table else signs)] = None
        if named:
            yield f"both have the rare {', '.join(named)}"

    def _neighbours(self, other: int) -> Iterator[str]:
        links, pair = self._survey.pieces.links, (self._found.piece, other)
        ours, theirs = (
            dict(zip(links.neighbour[n].tolist(), links.share[n].tolist(), strict=True)) for n in pair
        )
        shared = sorted((-ours[n] * theirs[n], n) for n in ours.keys() & theirs.keys() if ours[n] * theirs[n])
        if shared:
            named = (self._survey.ids[n] for _, n in shared[:NAMED_NEIGHBOURS])
            yield f"both resemble {', '.join(named)} in wording"
