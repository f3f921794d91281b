"""Why two pieces are suggested, in words that can be checked against the texts."""

from collections import Counter

import numpy as np

from indexer.arrays.lattice import code, flatten
from indexer.core.parameters import TUNED
from indexer.text.documents import ILLEGIBLE, Fragment, in_wedges
from searcher.alignment.line_ranges import in_text
from searcher.evidence.score import confidence
from searcher.joins import same_spot
from searcher.joins.copies import verses
from searcher.joins.edges import END
from searcher.joins.score import ScoredMates
from searcher.joins.survey import Survey
from searcher.joins.terms import terms_of
from searcher.results import Flag, Hit, Search, reading_flags

NAMED_RUNS = 3
RARE = 0.01
"""A shared run is named if at most this share of the fragments have it."""
NAMED_NEIGHBOURS = 3


class Explainer:
    """Makes the rows of one piece's suggestions."""

    def __init__(self, survey: Survey, found: ScoredMates) -> None:
        self._survey, self._found, self._text = survey, found, survey.text(found.piece)
        self._signs = flatten([self._text])
        self._terms = terms_of(survey.pieces.learnt.vocabulary, self._signs).ending

    def row(self, place: int) -> Hit:
        """The row of the piece at this place among the scored ones."""
        survey, found, own = self._survey, self._found, self._text
        other, bits = int(found.others[place]), float(found.bits[place])
        text, lines, its_lines = survey.text(other), "", ""
        flags = reading_flags(text.machine_read, own.machine_read)
        if found.same_spot[place]:
            flags += (Flag.SAME_SPOT,)
            marks_breaks = survey.pieces.described.marks_breaks[[found.piece, other]]
            reasons = [same_spot.objection(bool(marks_breaks.all()))]
        else:
            lines, its_lines, about_seam = self._about_seam(place, text)
            reasons = [about_seam, self._about_hosts(other, text)]
        reasons = list(filter(None, [*reasons, self._about_runs(other), self._about_neighbours(other)]))
        if not reasons:
            reasons.append("they use similar signs, but nothing rare")
        reasons += survey.provenance.reasons(found.piece, other)
        return Hit(
            own.id,
            text.id,
            place + 1,
            bits,
            confidence(bits, len(survey.ids)),
            query_lines=lines,
            match_lines=its_lines,
            flags=flags,
            reasons=tuple(reasons),
            search=Search.JOINS,
        )

    def _about_seam(self, place: int, text: Fragment) -> tuple[str, str, str]:
        """A good seam's lines on either piece, and the reason. Else three empty strings."""
        seams = self._found.seams
        if seams.bits[place] < TUNED.join_search.named_seam:
            return "", "", ""
        seam = seams.seam(place)
        lines, its_lines = in_text(seam.lines, self._text), in_text(seam.other_lines, text)
        own, theirs = f"{self._text.id} {lines}", f"{text.id} {its_lines}"
        left, right = (own, theirs) if seam.side == END else (theirs, own)
        return lines, its_lines, f"{left} could go on in {right}"

    def _about_hosts(self, other: int, text: Fragment) -> str:
        met = self._found.meetings
        both_likely = np.minimum(met.own.bits, met.other.bits) >= TUNED.join_hosts.even_bits
        shared = np.flatnonzero((met.other.piece == other) & both_likely)
        if not len(shared):
            return ""
        best = shared[met.closeness()[shared].argmax()]
        ranges = [range(spot.first[best], spot.last[best] + 1) for spot in (met.own, met.other)]
        host, (lines, its_lines) = self._on_host(int(met.own.host[best]), ranges)
        how = "side by side" if met.side_by_side()[best] else "one below the other"
        reason = f"{how} on {host}: {self._text.id} at {lines}, {text.id} at {its_lines}"
        if len(shared) > 1:
            reason += f"; both also land on {len(shared) - 1} more"
        return reason

    def _on_host(self, host: int, ranges: list[range]) -> tuple[str, list[str]]:
        """The host's name, and its labels for these lines. A chapter's are its fullest manuscript's."""
        if host >= 0:
            text = self._survey.text(host)
            return text.id, [in_text(lines, text) for lines in ranges]
        corpus = self._survey.corpus
        chapter = corpus.chapter(corpus.backend.documents.chapter_ids()[~host])
        manuscripts, labels = {manuscript.siglum: manuscript for manuscript in chapter.manuscripts}, []
        for span in ranges:
            lines = [line for line, verse in verses(corpus, chapter.id).items() if verse in span]
            ((fullest, _),) = Counter(siglum for siglum, _ in lines).most_common(1)
            numbers = [number for siglum, number in lines if siglum == fullest]
            labels.append(f"{fullest} {in_text(numbers, manuscripts[fullest])}")
        return chapter.name or chapter.id, labels

    def _about_runs(self, other: int) -> str:
        """The rarest runs of signs that both have, none of them part of another."""
        pieces, table = self._survey.pieces, self._survey.corpus.signs()
        rows, start = pieces.described.vectors.terms, pieces.holders.start
        end, length = np.nonzero(np.isin(self._terms, rows.column[rows.start[other] : rows.start[other + 1]]))
        terms = self._terms[end, length]
        holders = start[terms + 1] - start[terms]
        tokens = {code(sign): sign for sign in in_wedges(self._text).signs.replace("/", " ").split()}
        named, taken = dict[str, None](), set[int]()
        for n in np.lexsort((-length, holders)).tolist():
            if len(named) == NAMED_RUNS or holders[n] > max(2, RARE * pieces.count):
                break
            positions = range(end[n] - length[n], end[n] + 1)
            if taken.isdisjoint(positions):
                taken.update(positions)
                signs = [tokens.get(sign, ILLEGIBLE) for sign in self._signs.sign[positions].tolist()]
                named[" ".join(map(table.name, signs) if table else signs)] = None
        return f"both have the rare {', '.join(named)}" if named else ""

    def _about_neighbours(self, other: int) -> str:
        own, theirs = self._neighbours(self._found.piece), self._neighbours(other)
        shared = sorted(own.keys() & theirs.keys(), key=lambda n: (-own[n] * theirs[n], n))
        named = [self._survey.ids[n] for n in shared[:NAMED_NEIGHBOURS]]
        return f"both resemble {', '.join(named)} in wording" if named else ""

    def _neighbours(self, piece: int) -> dict[int, float]:
        links = self._survey.pieces.links
        shares = zip(links.neighbour[piece].tolist(), links.share[piece].tolist(), strict=True)
        return {neighbour: share for neighbour, share in shares if share}
