"""What the templates need to draw a queue's cards, in an exported page and in the workbench alike."""

import hashlib
import math
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from indexer.text.documents import EditionLine, Fragment
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.interlinear import in_phrases, interlinear
from searcher.alignment.line_cache import Lines
from searcher.alignment.notation import BORROWED_LEGEND, in_print, label, running_text, typeset
from searcher.exchange.best_hits import best_new, is_new
from searcher.exchange.contents import Candidate, ExportContents, Section
from searcher.joins.side_by_side import SideBySide
from searcher.render import coverage_chart, html
from searcher.render.passages import passages_in_words
from searcher.render.photo_crops import Clipping, OpenPhoto, clippings
from searcher.results import Flag, Hit, LeftOut, caveat_notes
from searcher.review import ebl_urls
from searcher.review.catalogue_entry import catalogue_entry
from searcher.review.decisions import Decision, person

OVERVIEW = 30
CONTEXT_LINES, WHOLE_FRAGMENT = 3, 20
"""Running text has the lines near the match, or all of a fragment that has no more than so many."""

FLAGS = {
    Flag.KNOWN: "a known manuscript of this chapter",
    Flag.JOINED: "joined to a known manuscript",
    Flag.NOT_A_TABLET: "not a tablet",
    Flag.UNCERTAIN: "eBL lists it as uncertain",
    Flag.CITED: "the editors cite this parallel already",
    Flag.SHARED_ENTRY: "shares only an entry",
    Flag.PARALLEL: "judged a parallel",
    Flag.UNSURE: "left as unsure",
    Flag.DISPUTED: "reviewers disagree",
    Flag.REOPENED: "reopened: its signs changed after it was rejected",
    Flag.SET_ASIDE: "accepted, but its text has changed and no longer bears that out",
    Flag.TEXT_CHANGED: "its signs changed since it was last sent",
    Flag.CONFIDENCE_ROSE: "more likely than when it was last sent",
    Flag.QUERY_MACHINE_READ: "the lower text is machine-read: many signs may be wrong",
    Flag.MACHINE_READ: "machine-read from a photo: many signs may be wrong",
}
CONFIDENCE = {
    "strong": "Very likely this text.",
    "possible": "Worth a look.",
    "weak": "Little more than chance.",
}


class CardLine(NamedTuple):
    """An aligned line, ready to print."""

    own_label: str
    line: AlignedLine
    cells: Markup
    edition: EditionLine | None
    after_break: bool
    folded: bool

    @property
    def their_label(self) -> str:
        return f"{self.line.siglum} {self.line.manuscript_label}" if self.line.witness else "no manuscript"


def in_words(candidate: Candidate) -> str:
    """What the score means."""
    hit, other = candidate.hit, "the other fragment" if candidate.is_pair else "this chapter"
    if candidate.seam:
        return "A suggestion that the two are pieces of one tablet. Only the clay can confirm it."
    if hit.confidence is None:
        return f"The share of its sign runs that {other} has too. Small scraps score high by chance."
    if hit.score < 1:
        return f"Nothing speaks for {other} more than for any other text."
    odds = f"Its signs are {_odds(hit.score)} times likelier in a copy of {other} than in another text."
    if Flag.SHARED_ENTRY in hit.flags:
        return f"The two share an entry, but differ around it: probably not one text. {odds}"
    return f"{CONFIDENCE[hit.confidence]} {odds}"


def _odds(bits: float) -> str:
    """Two to the power of the bits, to one digit: `about 30 million`."""
    if bits >= 40:
        return "over a trillion"
    rounded = round(2**bits, -int(bits * math.log10(2)))
    for scale, name in ((1e9, "billion"), (1e6, "million")):
        if rounded >= scale:
            return f"about {rounded / scale:,.0f} {name}"
    return f"about {rounded:,.0f}"


def catalogue(fragment: Fragment) -> dict[str, str]:
    """What the museum's catalogue and the editors say of a fragment, by heading."""
    entries = {"period": fragment.period, "genre": fragment.genre} | catalogue_entry(fragment)
    return {heading: text for heading, text in entries.items() if text}


def anchor(hit: Hit) -> str:
    """A card's id, which is the same in every export."""
    return "hit-" + hashlib.sha256(f"{hit.chapter}\n{hit.fragment}".encode()).hexdigest()[:12]


def label_width(rows: list[CardLine]) -> int:
    """The room for a card's labels in letters, so that its lines begin under one another."""
    names = (name for row in rows for name in (row.own_label, row.their_label))
    return min(22, max(map(len, names), default=0))


def left_out(section: Section) -> str:
    """What a queue does not list. A best score below zero would only puzzle its reader."""
    rest = LeftOut.of([section.queue])
    if rest.best_unlisted is not None and rest.best_unlisted <= 0:
        rest = rest._replace(best_unlisted=None)
    return " · ".join(note.worded("browser") for note in rest.notes())


def caveats(section: Section) -> list[str]:
    return [note.worded("browser") for note in caveat_notes([section.queue])]


class Cards:
    """The cards of one page. Names link to eBL; `reviewer` is the reader, where the page knows her."""

    fragment_page = staticmethod(ebl_urls.fragment_page)
    chapter_page = staticmethod(ebl_urls.chapter_page)

    def __init__(self, contents: ExportContents, open_photo: OpenPhoto, reviewer: str = "") -> None:
        self.contents, self.title, self.reviewer = contents, contents.title, reviewer
        self._open_photo = lru_cache(2)(open_photo)
        several = len(contents.sections) > 1
        self.best = {anchor(one.hit): one for one in (best_new(contents)[:OVERVIEW] if several else ())}
        self.place_among_best = {id: n for n, id in enumerate(self.best, 1)}

    def own(self, candidate: Candidate) -> Decision | None:
        """The reader's standing decision."""
        return next((one for one in candidate.earlier if person(one.reviewer) == person(self.reviewer)), None)

    def rows(self, candidate: Candidate) -> Iterator[CardLine]:
        """The aligned lines. Those beyond the most telling run are folded, unless they add signs."""
        edition = {line.number: line for line in candidate.found.chapter.edition}
        lines = candidate.found.lines
        glance, before = range(len(lines))[candidate.glance], None
        for n, line in enumerate(lines):
            own = candidate.own_lines[line.line]
            cells = html.sign_pairs(in_phrases(interlinear(line, own, self.contents.signs)))
            edited = None if before and before.number == line.number else edition.get(line.number)
            apart = bool(before and line.line > before.line + 1)
            yield CardLine(label(own), line, cells, edited, apart, n not in glance and not line.adds)
            before = line

    @staticmethod
    def runs(rows: list[CardLine]) -> list[tuple[bool, list[CardLine]]]:
        return [(folded, list(run)) for folded, run in groupby(rows, lambda row: row.folded)]

    def context(self, candidate: Candidate) -> list[tuple[str, str, bool]]:
        """The fragment as running text: each line's label, its text, and whether it is aligned."""
        own, aligned = candidate.own_lines, {line.line for line in candidate.found.lines}
        reach = len(own) if len(own) <= WHOLE_FRAGMENT else CONTEXT_LINES
        near = sorted({near for n in aligned or {0} for near in own.around(n, reach)})
        return [(*self._running(own, n), n in aligned) for n in near]

    def facing(self, seam: SideBySide) -> list[tuple[tuple[str, str], ...]]:
        """A suggested join's lines, left and right: those that would run on, or else the first ones."""
        sides = Lines(seam.left), Lines(seam.right)
        rows = seam.lines or [(n, n) for n in range(min(max(map(len, sides)), WHOLE_FRAGMENT))]
        return [tuple(map(self._running, sides, row)) for row in rows]

    def _running(self, own: Lines, n: int) -> tuple[str, str]:
        """A line's label and text. Both are empty beyond the last line."""
        if n >= len(own):
            return "", ""
        return label(own[n]), typeset(running_text(in_print(own[n]), self.contents.signs))

    def photos(self, candidate: Candidate) -> list[Clipping]:
        lines = {line.line for line in candidate.best_lines}
        return clippings(candidate.found.fragment, lines, self._open_photo)


@cache
def environment() -> Environment:
    """The template environment, with the functions that the cards call."""
    made = html.environment()
    functions = (
        anchor,
        catalogue,
        caveats,
        in_words,
        is_new,
        label_width,
        left_out,
        passages_in_words,
        coverage_chart.picture,
    )
    made.globals |= {function.__name__: function for function in functions}
    made.globals |= {"flags": FLAGS, "borrowed": BORROWED_LEGEND}
    return made
