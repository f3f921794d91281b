"""A phrase's matches in fragments and manuscripts, each in its context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np
from markupsafe import Markup

from indexer.arrays.lattice import code
from indexer.arrays.postings import Postings
from indexer.backends.derived import Derived
from indexer.core.errors import InputError
from indexer.core.wording import counted
from indexer.formats.atf.line import LineReader
from indexer.index import phrases
from indexer.index.catalogue import Filter
from indexer.text.documents import CONTINUED, RESTORED, Chapter, Fragment, Line, Manuscript, Text, in_wedges
from indexer.text.names import has_prefix
from indexer.text.sign_table import SignTable
from searcher.alignment.line_cache import Lines
from searcher.alignment.line_ranges import in_place
from searcher.alignment.notation import ELIDED, bare_words, spaced, words
from searcher.corpus import Corpus
from searcher.groups.texts import last_homes
from searcher.render import html
from searcher.results import Flag, reading_flags
from searcher.review.flags import TOPICS, stored_marks
from searcher.search import phrase
from searcher.search.phrase import Matcher, Span
from searcher.search.phrase_pattern import Pattern, parse

Kind = Literal["exact", "other spelling", "one sign differs"]

CONTEXT = 8
"""Signs on either side of a match."""
EXCHANGED = 0.02
"""A sign is a habitual variant of another if scribes put it in that one's place at least this often."""


@dataclass(slots=True)
class Occurrence:
    """One match, and a row of `find`. `before`, `match` and `after` together are the running text."""

    document: str
    """A fragment's id or, for a manuscript, its chapter's."""
    siglum: str
    line: str
    before: str
    match: str
    after: str
    kind: Kind
    chapter: str
    """The chapter or group that the text belongs to, if any."""
    chapter_line: str
    flags: tuple[str, ...]

    @property
    def source(self) -> str:
        return f"{self.document} {self.siglum}".strip()

    @property
    def remarks(self) -> str:
        """The rest of the row, in words."""
        home = self.chapter if not self.siglum else self.chapter_line and f"line {self.chapter_line}"
        kind = "" if self.kind == "exact" else self.kind
        return ", ".join(filter(None, [home, kind, *self.flags]))


class Concordance(list[Occurrence]):
    """Exact matches first; of each kind, the manuscripts' and then the fragments'."""

    def __init__(self, pattern: str, rows: Iterable[Occurrence], total: int, texts: int) -> None:
        super().__init__(rows)
        self.pattern = pattern
        self.total, self.texts = total, texts
        """How many matches there are, listed or not, and in how many fragments and manuscripts."""

    @property
    def summary(self) -> str:
        count = f"{counted(self.total, 'match', 'matches')} in {counted(self.texts, 'text')}"
        return f"{' // '.join(self.pattern.splitlines())}: {count if self.total else 'no match'}"

    def html(self, top: int | None = None) -> Markup:
        """To embed in a page that has `searcher.render.html.style()`."""
        return html.fragment("concordance", summary=self.summary, rows=self[:top])

    def __repr__(self) -> str:
        return f"<Concordance of {self.summary}>"

    def _repr_html_(self) -> str:
        return html.in_notebook(self.html(html.NOTEBOOK_ROWS), len(self))


@dataclass(frozen=True, kw_only=True)
class Wanted:
    only: Filter
    variants: bool
    restored: bool
    machine_read: bool
    top: int | None


class _Source(NamedTuple):
    document: str
    text: Fragment | Manuscript
    chapter: str


class _Found(NamedTuple):
    source: _Source
    spans: tuple[Span, ...]
    kind: Kind


def concordance(corpus: Corpus, typed: str, wanted: Wanted) -> Concordance:
    if wanted.top is not None and wanted.top < 1:
        raise InputError(f"cannot list the top {wanted.top}", "Ask for 1 or more.")
    table = corpus.signs()
    reader = corpus.backend.cache.remembered(
        "pattern reader", ["signs"], lambda: LineReader(table, oracc=True) if table else None
    )
    found: list[_Found] = []
    seen: set[tuple[str, str, int, int]] = set()
    for kind, pattern in _patterns(corpus, parse(typed, reader), wanted.variants):
        matcher = Matcher(pattern)
        for source in _sources(corpus, phrase.clauses(pattern), wanted):
            siglum = getattr(source.text, "siglum", "")
            for spans in matcher.matches(source.text, restored=wanted.restored):
                place = source.document, siglum, spans[0].line, spans[0].start
                if place not in seen:
                    seen.add(place)
                    found.append(_Found(source, spans, kind))
    rows = _occurrences(found[: wanted.top], table)
    return Concordance(typed, rows, len(found), len({place[:2] for place in seen}))


def _patterns(corpus: Corpus, pattern: Pattern, variants: bool) -> Iterator[tuple[Kind, Pattern]]:
    yield "exact", pattern
    if variants:
        exchanged = corpus.backend.cache.remembered(
            "exchanged signs", ["chapter"], lambda: _exchanged(corpus)
        )
        yield "other spelling", phrase.respelled(pattern, exchanged)
        yield from (("one sign differs", one) for one in phrase.with_one_difference(pattern))


def _exchanged(corpus: Corpus) -> dict[str, set[str]]:
    """The signs that scribes exchange, either way round, as the collation of all chapters has learnt them."""
    spelling = corpus.inputs.collated().spelling
    tokens = {token for source in _manuscripts(corpus) for token in in_wedges(source.text).signs.split()}
    named = {code(sign): sign for token in tokens for sign in phrase.signs_of(token)}
    often = spelling.variant_p >= EXCHANGED
    signs = np.repeat(spelling.signs, np.diff(spelling.variant_start)[:-1])[often]
    exchanged: dict[str, set[str]] = {}
    for pair in zip(signs.tolist(), spelling.variant[often].tolist(), strict=True):
        for one, other in (pair, pair[::-1]):
            if one in named and other in named:
                exchanged.setdefault(named[one], set()).add(named[other])
    return exchanged


def _manuscripts(corpus: Corpus) -> list[_Source]:
    documents = corpus.backend.documents

    def every() -> list[_Source]:
        chapters: Iterable[Chapter] = documents.chapters(documents.chapter_ids())
        return [_Source(chapter.id, text, chapter.id) for chapter in chapters for text in chapter.manuscripts]

    return corpus.backend.cache.remembered("manuscripts", ["chapter"], every)


def _manuscripts_holding(corpus: Corpus, clauses: list[phrase.Clause]) -> list[_Source]:
    every = _manuscripts(corpus)
    stored = Derived("chapter-phrases", Postings, ("chapter",), before_stage="profile")
    index = stored.get(corpus.backend, lambda: phrases.index(one.text for one in every))
    return [every[n] for n in np.flatnonzero(phrases.holding([index], clauses, len(every))).tolist()]


def _homes(corpus: Corpus) -> dict[str, str]:
    """The chapter of each fragment that is a known manuscript, joins one, or has been accepted.

    Failing that, its group, if the groups have been worked out.
    """
    backend = corpus.backend
    return last_homes(corpus) | {
        fragment: chapter
        for chapter in reversed(backend.documents.chapter_ids())
        for fragment, why in stored_marks(backend, chapter).hidden.items()
        if why in (Flag.KNOWN, Flag.JOINED, Flag.ACCEPTED)
    }


def _sources(corpus: Corpus, clauses: list[phrase.Clause], wanted: Wanted) -> Iterator[_Source]:
    """The texts that pass the filters and may match."""
    backend, only = corpus.backend, wanted.only
    # A manuscript has no catalogue entry: of the fragments' filters, it can pass only that of numbers.
    if not (only.period or only.genre or only.collection):
        for source in _manuscripts_holding(corpus, clauses):
            number = getattr(source.text, "museum_number", "")
            if _is_led_by(only.prefixes, number) and _is_led_by(only.chapter_prefixes, source.chapter):
                yield source
    ids, catalogue = backend.index.fragment_ids(), backend.index.catalogue()
    among = only.fragments(catalogue, ids)
    if not wanted.machine_read:
        among = among & ~catalogue.machine_read
    homes = backend.cache.remembered("homes", TOPICS, lambda: _homes(corpus))
    for fragment in backend.documents.fragments(
        ids[n] for n in backend.index.holding(clauses, among).tolist()
    ):
        if _is_led_by(only.chapter_prefixes, home := homes.get(fragment.id, "")):
            yield _Source(fragment.id, fragment, home)


def _is_led_by(prefixes: Iterable[str], id: str) -> bool:
    prefixes = [prefixes] if isinstance(prefixes, str) else prefixes
    return not prefixes or any(has_prefix(id, prefix) for prefix in prefixes)


class _Context(NamedTuple):
    """The running text around a match in one line."""

    before: str
    match: str
    after: str


def _occurrences(found: Iterable[_Found], table: SignTable | None) -> Iterator[Occurrence]:
    for source, matches in groupby(found, attrgetter("source")):
        text = source.text
        quoting = _Quoting(text, table)
        siglum, numbers = ("", ()) if isinstance(text, Fragment) else (text.siglum, text.line_numbers)
        read = reading_flags(isinstance(text, Fragment) and text.machine_read)
        for _, spans, kind in matches:
            top = spans[0].line
            flags = ("restored", *read) if quoting.is_restored(spans) else read
            context = quoting.context(spans)
            number = numbers[top] if numbers else ""
            yield Occurrence(
                source.document, siglum, quoting.label(top), *context, kind, source.chapter, number, flags
            )


class _Quoting:
    """Writes out the matches in one text."""

    def __init__(self, text: Text, table: SignTable | None) -> None:
        self._text, self._table, self._lines = text, table, Lines(text)
        self._bare_lines = None if text.readings or text.states else text.signs.split("\n")

    def label(self, line: int) -> str:
        text = self._text
        own = text.labels[line] if text.labels else str(line + 1)
        return in_place(text.places[line], own) if text.places else own.strip()

    def is_restored(self, spans: Sequence[Span]) -> bool:
        if RESTORED not in self._text.states:
            return False
        return any(
            p.state == RESTORED for n, start, stop in spans for p in self._lines[n].positions[start:stop]
        )

    def context(self, spans: Sequence[Span]) -> _Context:
        """A match over several lines has `//` between them, and `…` for the signs that it passes over."""
        whole = self._in_line(spans[0])
        for span in spans[1:]:
            below = self._in_line(span)
            end = f" {ELIDED}" if whole.after else ""
            start = f"{ELIDED} " if below.before else ""
            whole = _Context(whole.before, f"{whole.match}{end} // {start}{below.match}", below.after)
        return whole

    def _in_line(self, span: Span) -> _Context:
        # A common sign has 100,000 matches, which are too many to take each line apart.
        if self._bare_lines and (bare := bare_words(self._bare_lines[span.line], self._table)):
            return _among_words(bare, span.start, span.stop)
        return _in_context(self._lines[span.line], span.start, span.stop, self._table)


def _among_words(line: list[str], start: int, stop: int) -> _Context:
    """The same as `_in_context`, for a line of `bare_words`."""
    left, right = max(0, start - CONTEXT), stop + CONTEXT
    while left and not line[left]:
        left -= 1
    while start > left and not line[start]:
        start -= 1
    before = " ".join(filter(None, line[left:start]))
    match = " ".join(filter(None, line[start:stop]))
    after = " ".join(filter(None, line[stop:right]))
    return _elided(before and f"{before} ", match, after and f" {after}", left > 0, right < len(line))


def _elided(before: str, match: str, after: str, more_before: bool, more_after: bool) -> _Context:
    return _Context(
        f"{ELIDED} {before}" if more_before else before, match, f"{after} {ELIDED}" if more_after else after
    )


def _in_context(line: Line, start: int, stop: int, table: SignTable | None) -> _Context:
    """The running text before, of and after these positions. A reading of several signs is not cut."""
    left, right = max(0, start - CONTEXT), stop + CONTEXT
    while left and line.positions[left].reading == CONTINUED:
        left -= 1
    whole = right >= len(line.positions)
    parts = spaced(words(line.positions[left:right], whole and line.ends_in_gap, table))
    first, last = 2 * (start - left) + 1, 2 * (stop - left)
    while first > 1 and not parts[first]:
        first -= 2
    before, match, after = "".join(parts[:first]), "".join(parts[first:last]), "".join(parts[last:])
    if match.endswith(" "):
        match, after = match[:-1], f" {after}"
    return _elided(before, match, after, left > 0, not whole)
