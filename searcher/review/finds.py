"""The decisions as a list, to cite or to send to an edition's editors."""

from dataclasses import dataclass

from indexer import names
from searcher.corpus import Corpus
from searcher.hits import Hit
from searcher.review import decisions, links, marks
from searcher.review.pieces import amended, pieces
from searcher.sweeping import align_stored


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
    backend, cases = corpus.backend, decisions.cases(corpus.backend)
    if chapter is not None and chapter not in cases:
        chapter = backend.chapter_ids()[corpus.chapter_ordinal(chapter)]
    wanted = decisions.VERDICTS if everything else ("accept", "parallel")
    listed = []
    for id in names.in_order(cases.keys() & {chapter} if chapter else cases):
        ids = names.in_order(
            f for f, case in cases[id].items() if any(d.action in wanted for d in case.standing())
        )
        stored = id in backend.chapter_ids()
        hits = _hits(corpus, id, ids) if stored else {}
        flags = marks.stored_marks(backend, id).flags if stored else {}
        for fragment in ids:
            hit = hits.get(fragment) or Hit(id, fragment, 0, 0, flags=("not in the workspace",))
            unsettled = tuple(
                f for f in flags.get(fragment, ()) if f not in (*marks.SETTLED.values(), marks.UNSURE)
            )
            listed += [
                Find(
                    id,
                    fragment,
                    last.action,
                    hit.fragment_lines,
                    hit.siglum,
                    hit.chapter_lines,
                    last.reviewer,
                    last.time.isoformat(timespec="seconds"),
                    last.note,
                    unsettled + hit.flags,
                    "; ".join(map(str, earlier)),
                    links.fragment_page(fragment),
                )
                for *earlier, last in filter(None, cases[id][fragment].values())
            ]
    return listed


def _hits(corpus: Corpus, chapter: str, ids: list[str]) -> dict[str, Hit]:
    hits = {id: piece.hit for id, piece in pieces(corpus, chapter).items()}
    if others := [id for id in ids if id not in hits and id in corpus.backend.fragment_ordinals()]:
        whole = amended(corpus, corpus.chapter(chapter))
        hits |= {found.hit.fragment: found.hit for found in align_stored(corpus, whole, others)}
    return hits
