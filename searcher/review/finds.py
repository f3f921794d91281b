"""The decisions as a list, to cite or to send to an edition's editors."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from indexer.text import names
from searcher.corpus import Corpus
from searcher.results import Flag, Hit
from searcher.review import decisions, ebl_urls
from searcher.review.accepted import amended, pieces
from searcher.review.decisions import Case
from searcher.review.flags import SETTLED, stored_marks
from searcher.search.sweeping import align_stored

SAID_BY_THE_DECISION = (*SETTLED.values(), Flag.UNSURE)


@dataclass(frozen=True)
class Find:
    """One reviewer's standing decision on a fragment."""

    chapter: str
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


def finds(corpus: Corpus, chapter: str | None, everything: bool) -> list[Find]:
    """All decisions on the pairs that someone has accepted or called a parallel, or on `everything`."""
    cases = decisions.cases(corpus.backend)
    if chapter is None:
        chapters = names.in_order(cases)
    else:
        chapters = [chapter if chapter in cases else corpus.chapter(chapter).id]
    wanted = decisions.VERDICTS if everything else ("accept", "parallel")
    return [find for id in chapters if id in cases for find in _finds(corpus, id, cases[id], wanted)]


def _finds(corpus: Corpus, chapter: str, cases: dict[str, Case], wanted: Collection[str]) -> Iterator[Find]:
    ids = names.in_order(id for id, case in cases.items() if any(d.action in wanted for d in case.standing()))
    stored = chapter in corpus.backend.documents.chapter_ids()
    hits = _hits(corpus, chapter, ids) if stored else {}
    flags = stored_marks(corpus.backend, chapter).flags if stored else {}
    for id in ids:
        hit = hits.get(id) or Hit(chapter, id, 0, 0, flags=(Flag.NOT_STORED,))
        for *earlier, last in filter(None, cases[id].values()):
            yield Find(
                chapter=chapter,
                fragment=id,
                decision=last.action,
                fragment_lines=hit.fragment_lines,
                siglum=hit.siglum,
                chapter_lines=hit.chapter_lines,
                reviewer=last.reviewer,
                time=last.time.isoformat(timespec="seconds"),
                note=last.note,
                flags=(*(flag for flag in flags.get(id, ()) if flag not in SAID_BY_THE_DECISION), *hit.flags),
                earlier="; ".join(map(str, earlier)),
                link=ebl_urls.fragment_page(id),
            )


def _hits(corpus: Corpus, chapter: str, ids: list[str]) -> dict[str, Hit]:
    hits = {id: piece.hit for id, piece in pieces(corpus, chapter).items()}
    if others := [id for id in ids if id not in hits and id in corpus.backend.index.fragment_ordinals()]:
        whole = amended(corpus, corpus.chapter(chapter))
        hits |= {found.hit.fragment: found.hit for found in align_stored(corpus, whole, others)}
    return hits
