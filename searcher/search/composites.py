"""Finding which composites of an edition its tablets copy, and which of their lines.

An Oracc project may give composites and tablets without links between them. Each tablet is identified
among the composites, in a scratch workspace that holds only those. It goes under the best one, and its
remaining lines may go under further ones, since one tablet can hold several texts.
"""

from collections.abc import Iterator, Sequence

from indexer.backends.embedded import temporary
from indexer.core.parameters import TUNED
from indexer.formats.group_witnesses import Unplaced
from indexer.index.catalogue import Filter
from indexer.text.documents import ILLEGIBLE, Chapter, Fragment
from searcher.corpus import Corpus
from searcher.search.evidence import Evidence
from searcher.search.identifying import align
from searcher.search.searches import identify

Places = dict[int, tuple[str, str]]
"""For some lines of a tablet: the id of a composite, and the number of its line."""


def place(composites: Sequence[Chapter], tablets: Sequence[Unplaced]) -> Iterator[Places]:
    """The places of each tablet's lines. A tablet that copies no composite has none."""
    with temporary(composites) as backend:
        edition = Corpus(backend)
        for tablet in tablets:
            places = _places(edition, tablet)
            is_copy = tablet.listed_for or _share(tablet.text, places) >= TUNED.composites.least_share
            yield places if is_copy else {}


def _places(edition: Corpus, tablet: Unplaced) -> Places:
    """Go through the tablet's hits from the best. A line keeps the first place that it gets."""
    places: Places = {}
    for hit in identify(edition, tablet.text, Evidence(), Filter(), top=TUNED.composites.tried):
        if tablet.listed_for and hit.chapter not in tablet.listed_for:
            continue
        free = [one for one in hit.passages if places.keys().isdisjoint(range(one.start, one.stop))]
        # The catalogue vouches for a tablet's first composite. Any other has to be shown by the text.
        is_vouched_for = tablet.listed_for and not places
        if not is_vouched_for and sum(one.bits for one in free) < TUNED.composites.least_bits:
            continue
        found = _aligned_lines(edition, tablet.text, hit.chapter)
        if places:
            found = {line: found[line] for line in found if any(one.start <= line < one.stop for one in free)}
        places = found | places
    return places


def _aligned_lines(edition: Corpus, text: Fragment, composite: str) -> Places:
    """The places of a text's lines in one composite. A line that meets several has the one of most bits."""
    lines = sorted(align(edition, text, edition.chapter(composite)).lines, key=lambda line: line.bits)
    return {line.line: (composite, line.number) for line in lines if line.witness}


def _share(text: Fragment, places: Places) -> float:
    """The part of a text's legible signs that stands in lines with a place."""
    sizes = [len(line.split()) - line.split().count(ILLEGIBLE) for line in text.signs.split("\n")]
    return sum(sizes[line] for line in places) / max(sum(sizes), 1)
