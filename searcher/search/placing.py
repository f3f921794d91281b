"""Placing an edition's manuscripts in its composites, in a scratch workspace that holds only those."""

from collections.abc import Iterator, Sequence

from indexer.backends.embedded import temporary
from indexer.formats.group_witnesses import Unplaced
from indexer.index.catalogue import Filter
from indexer.text.documents import ILLEGIBLE, Chapter
from searcher.corpus import Corpus
from searcher.search.evidence import Evidence
from searcher.search.identifying import align
from searcher.search.searches import identify

Places = dict[int, tuple[str, str]]

CERTAIN = 10.0
"""The bits that a further composite needs, on lines that no better one has taken."""
LEAST_SHARE = 0.5
"""Of the signs of a tablet that no catalogue lists. With less it may only quote the text."""


def place(composites: Sequence[Chapter], tablets: Sequence[Unplaced]) -> Iterator[Places]:
    """Each tablet's lines that stand in a composite, with its id and their numbers there."""
    with temporary(composites) as backend:
        edition = Corpus(backend)
        for tablet in tablets:
            yield _places(edition, tablet)


def _places(edition: Corpus, tablet: Unplaced) -> Places:
    text, places = tablet.text, Places()
    hits = identify(edition, text, Evidence(), Filter(), top=10)
    for hit in (hit for hit in hits if hit.chapter in tablet.listed_for or not tablet.listed_for):
        free = [one for one in hit.passages if places.keys().isdisjoint(range(one.start, one.stop))]
        if (places or not tablet.listed_for) and sum(one.bits for one in free) < CERTAIN:
            continue
        spanned = {line for one in free for line in range(one.start, one.stop)}
        lines = sorted(align(edition, text, edition.chapter(hit.chapter)).lines, key=lambda line: line.bits)
        places = {
            line.line: (hit.chapter, line.number)
            for line in lines
            if line.witness and (line.line in spanned or not places)
        } | places
    sizes = [len(line.split()) - line.split().count(ILLEGIBLE) for line in text.signs.split("\n")]
    is_copy = tablet.listed_for or sum(sizes[line] for line in places) >= LEAST_SHARE * sum(sizes)
    return places if is_copy else {}
