"""The decisions as a list, to cite or to send to an edition's editors."""

from collections.abc import Iterator
from dataclasses import dataclass

from indexer.text import names
from indexer.text.documents import Chapter
from searcher.alignment.additions import Added
from searcher.corpus import Corpus
from searcher.results import Flag, Hit
from searcher.review import decisions, ebl_urls, reviewed_search
from searcher.review.accepted import as_reviewed, current, pieces
from searcher.review.decisions import Case
from searcher.review.flags import FlagsById, marks, pair_flags
from searcher.search.sweeping import align_stored

SAID_BY_THE_DECISION = (Flag.ACCEPTED, Flag.PARALLEL, Flag.REJECTED, Flag.UNSURE)


@dataclass(frozen=True)
class Find:
    """One reviewer's standing decision on a fragment."""

    chapter: str
    """A chapter, a group or another fragment."""
    fragment: str
    decision: str
    fragment_lines: str
    siglum: str
    chapter_lines: str
    reviewer: str
    time: str
    note: str
    flags: tuple[str, ...]
    earlier: str
    """The same reviewer's decisions that this one took the place of."""
    link: str
    text_version: str
    """Which signs the reviewer saw."""
    chapter_name: str
    score: float | None
    """In bits; for an accepted piece, against the manuscripts and the pieces that were placed before it."""
    lines_added: int
    signs_added: int
    """Its further lines, and its new signs."""
    signs_unsettled: int
    """Signs that no manuscript has, on a piece whose bare signs may be preserved or restored."""

    @property
    def added(self) -> Added:
        return Added(self.signs_added, self.lines_added, self.signs_unsettled)


HitsById = dict[str, tuple[Hit, Added]]
"""By fragment: its hit, and what it adds."""


def finds(corpus: Corpus, name: str | None, everything: bool) -> list[Find]:
    """List the decisions on what someone has accepted or called a parallel or a join, or on `everything`.

    Those on chapters come first, then those on two fragments. `name` is a chapter, a group or a fragment.
    """
    backend, wanted = corpus.backend, decisions.PAIR_VERDICTS if everything else decisions.CLAIMS
    if name is not None and name not in decisions.cases(backend) | decisions.pair_cases(backend):
        name = corpus.document(name, "chapter").id
    chapter = current(corpus, name) if name else None
    asked = decisions.names_of(chapter) if chapter else [name]
    found: list[Find] = []
    for pair in (False, True):
        cases = decisions.cases(backend, pair=pair)
        for first in names.in_order(id for id in cases if name is None or id in asked):
            own = {
                id: case
                for id, case in cases[first].items()
                if any(d.action in wanted and (name or d.chapter == first) for d in case.standing())
            }
            if own:
                found += _finds(corpus, first, own, pair)
    return found


def _finds(corpus: Corpus, first: str, cases: dict[str, Case], pair: bool) -> Iterator[Find]:
    """A row for each reviewer of each case. `first` is the cases' chapter or, for a `pair`, fragment."""
    ids = names.in_order(cases)
    hits, flags = (_on_fragment if pair else _on_chapter)(corpus, first, ids)
    for id in ids:
        hit, added = hits.get(id) or (Hit(first, id, 0, 0, flags=(Flag.NOT_STORED,)), Added())
        said = (*SAID_BY_THE_DECISION, Flag.JOINED) if pair else SAID_BY_THE_DECISION
        for *earlier, last in filter(None, cases[id].values()):
            yield Find(
                chapter=first,
                fragment=id,
                decision=last.action,
                fragment_lines=hit.fragment_lines,
                siglum=hit.siglum,
                chapter_lines=hit.chapter_lines,
                reviewer=last.reviewer,
                time=last.time.isoformat(timespec="microseconds"),
                note=last.note,
                flags=(*(flag for flag in flags.get(id, ()) if flag not in said), *hit.flags),
                earlier="; ".join(map(str, earlier)),
                link=ebl_urls.fragment_page(id),
                text_version=last.text,
                chapter_name="" if pair else corpus.titles().get(first, ""),
                score=round(hit.score, 4) if id in hits else None,
                lines_added=added.lines,
                signs_added=added.signs,
                signs_unsettled=added.unsettled,
            )


def _on_chapter(corpus: Corpus, id: str, ids: list[str]) -> tuple[HitsById, FlagsById]:
    if (chapter := current(corpus, id)) is None:
        return {}, {}
    hits = {id: (piece.hit, piece.added) for id, piece in pieces(corpus, chapter.id).items()}
    hits |= _hits(corpus, as_reviewed(corpus, chapter), [id for id in ids if id not in hits])
    return hits, marks(corpus.backend, chapter).flags


def _on_fragment(corpus: Corpus, id: str, ids: list[str]) -> tuple[HitsById, FlagsById]:
    if id not in (flags := pair_flags(corpus.backend)):
        return {}, {}
    first = corpus.fragment(id)
    stored = corpus.backend.documents.fragments(ids)
    found = [reviewed_search.align(corpus, fragment, first) for fragment in list(stored)]
    return {one.fragment.id: (one.hit, one.additions) for one in found}, flags[id]


def _hits(corpus: Corpus, chapter: Chapter, ids: list[str]) -> HitsById:
    stored = [id for id in ids if id in corpus.backend.index.fragment_ordinals()]
    if not stored:
        return {}
    return {one.hit.fragment: (one.hit, one.additions) for one in align_stored(corpus, chapter, stored)}
