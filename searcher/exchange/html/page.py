"""A queue as one page that needs no other file and no network."""

import hashlib
import math
import re
import secrets
from base64 import b64encode
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from indexer.text.documents import EditionLine
from indexer.text.sign_table import SignTable
from searcher.alignment.aligner import AlignedLine
from searcher.alignment.interlinear import in_phrases, interlinear, label, running_text
from searcher.exchange.contents import Candidate, ExportContents, Section
from searcher.exchange.html import coverage_chart
from searcher.exchange.html.photo_crops import OpenPhoto, clippings
from searcher.results import Flag, Hit, hidden_in_words
from searcher.review import ebl_urls
from searcher.review.decisions import VERDICTS

OVERVIEW = 30
CONTEXT_LINES, WHOLE_FRAGMENT = 3, 20
"""Running text has the lines near the match, or all of a fragment that has no more than so many."""

FLAGS = {
    Flag.KNOWN: "a known manuscript of this chapter",
    Flag.JOINED: "joined to a known manuscript",
    Flag.NOT_A_TABLET: "not a tablet",
    Flag.UNCERTAIN: "eBL lists it as uncertain",
    Flag.PARALLEL: "judged a parallel",
    Flag.UNSURE: "left as unsure",
    Flag.DISPUTED: "reviewers disagree",
    Flag.REOPENED: "reopened: its signs changed after it was rejected",
    Flag.TEXT_CHANGED: "its signs changed since it was last sent",
    Flag.CONFIDENCE_ROSE: "more likely than when it was last sent",
    Flag.MACHINE_READ: "machine-read from a photo: many signs may be wrong",
}
STILL_NEW = {Flag.MACHINE_READ, Flag.TEXT_CHANGED, Flag.CONFIDENCE_ROSE}
CONFIDENCE = {
    "strong": "Very likely this text.",
    "possible": "Worth a look.",
    "weak": "Little more than chance.",
}

_DETERMINATIVE = re.compile(r"\{([^{}]*)\}")
_SYLLABIC = re.compile(r"(<sup>.*?</sup>|&[#\w]+;|\bx\b|@\w)|([^\W\d_A-Z]+)")


class Row(NamedTuple):
    """An aligned line, ready to print."""

    own_label: str
    line: AlignedLine
    cells: Markup
    edition: EditionLine | None
    after_break: bool

    @property
    def their_label(self) -> str:
        return f"{self.line.siglum} {self.line.manuscript_label}" if self.line.witness else "no manuscript"


@lru_cache(1 << 12)
def typeset(text: str) -> Markup:
    """As in an edition: determinatives raised, syllables in italics, word signs upright."""

    def syllables(found: re.Match[str]) -> str:
        return found[1] or (f"<i>{found[2]}</i>" if found[2].islower() else found[2])

    return Markup(_SYLLABIC.sub(syllables, _DETERMINATIVE.sub(r"<sup>\1</sup>", str(escape(text)))))


def _rows(candidate: Candidate, signs: SignTable | None) -> Iterator[Row]:
    edition = {line.number: line for line in candidate.found.chapter.edition}
    before = None
    for line in candidate.found.lines:
        own = candidate.own_lines[line.line]
        cells = "".join(
            f'<span class="{mark}"><span>{typeset(ours)}</span><span>{typeset(theirs)}</span></span>'
            for ours, theirs, mark in in_phrases(interlinear(line, own, signs))
        )
        repeated = before and before.number == line.number
        apart = bool(before and line.line > before.line + 1)
        yield Row(label(own), line, Markup(cells), None if repeated else edition.get(line.number), apart)
        before = line


def _label_width(rows: list[Row]) -> int:
    """In letters, so that a card's lines begin under one another."""
    names = (name for row in rows for name in (row.own_label, row.their_label))
    return min(22, max(map(len, names), default=0))


def _context(candidate: Candidate, signs: SignTable | None) -> list[tuple[str, Markup, bool]]:
    """The fragment as running text: each line's label, its text, and whether it is aligned."""
    own, aligned = candidate.own_lines, {line.line for line in candidate.found.lines}
    reach = len(own) if len(own) <= WHOLE_FRAGMENT else CONTEXT_LINES
    near = sorted({near for n in aligned or {0} for near in own.around(n, reach)})
    return [(label(own[n]), typeset(running_text(own[n], signs)), n in aligned) for n in near]


def in_words(hit: Hit) -> str:
    if hit.confidence is None:
        return "The share of its sign runs that the chapter has too. Small scraps score high by chance."
    if hit.score < 1:
        return "Nothing speaks for this chapter more than for any other text."
    if hit.score >= 40:
        times = "over a trillion"
    else:
        rounded = round(2**hit.score, -int(hit.score * math.log10(2)))
        scale, name = next(s for s in ((1e9, " billion"), (1e6, " million"), (1, "")) if rounded >= s[0])
        times = f"about {rounded / scale:,.0f}{name}"
    odds = f"Its signs are {times} times likelier in a copy of this chapter than in another text."
    return f"{CONFIDENCE[hit.confidence]} {odds}"


def is_new(hit: Hit) -> bool:
    return STILL_NEW.issuperset(hit.flags)


def _best_new(dossier: ExportContents) -> list[Candidate]:
    """A fragment stands there once, with its best chapter."""
    best: dict[str, Candidate] = {}
    for candidate in sorted(dossier.candidates, key=lambda candidate: -candidate.hit.score):
        best.setdefault(candidate.hit.fragment, candidate)
    return [one for one in best.values() if is_new(one.hit) and one.hit.confidence != "weak"][:OVERVIEW]


def _left_out(section: Section) -> str:
    hidden = f"hidden: {hidden_in_words(section.hidden)}" if section.hidden else ""
    seen = f"{section.seen:,} sent before" if section.seen else ""
    return " · ".join(filter(None, [hidden, seen]))


@cache
def _template() -> Template:
    loader = PackageLoader(__package__, "")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("page.html")


def write(dossier: ExportContents, path: Path, open_photo: OpenPhoto) -> None:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    anchors = {(one.hit.chapter, one.hit.fragment): f"hit-{n}" for n, one in enumerate(dossier.candidates, 1)}
    open_photo = lru_cache(2)(open_photo)
    parts = _template().generate(
        dossier=dossier,
        id=secrets.token_hex(8),
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        verdicts=VERDICTS,
        flags=FLAGS,
        best=_best_new(dossier),
        anchor=lambda hit: anchors[hit.chapter, hit.fragment],
        rows=lambda candidate: list(_rows(candidate, dossier.signs)),
        context=partial(_context, signs=dossier.signs),
        photos=lambda one: clippings(one.found.fragment, {line.line for line in one.best_lines}, open_photo),
        picture=coverage_chart.picture,
        label_width=_label_width,
        left_out=_left_out,
        in_words=in_words,
        is_new=is_new,
        chapter_page=ebl_urls.chapter_page,
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
