"""Where the fragments land on the edited chapters, as derived data for joins."""

from indexer.backends.derived import Derived, FragmentChanges
from indexer.core.parameters import TUNED
from indexer.core.progress import Progress
from indexer.index.catalogue import Filter
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.results import Hit
from searcher.search.evidence import Evidence
from searcher.search.searches import identify, sweep
from searcher.search.settings import Settings

HITS = Derived("placements", list[Hit], ("chapter", "fragment"), before_stage="grouping", shared=True)
NEW_HITS = Derived("new-placements", list[Hit], ("chapter", "fragment"), before_stage="grouping", shared=True)


def best_chapters(corpus: Corpus, fragment: Fragment) -> list[Hit]:
    """One fragment's hits on the chapters."""
    found = identify(corpus, fragment, Evidence(), Filter(), TUNED.partners.most_chapters)
    return [hit for hit in found if hit.score >= TUNED.partners.least_bits]


def chapter_hits(corpus: Corpus, progress: Progress) -> list[Hit]:
    """The hits of all chapters. After a small change, only the changed fragments are looked at again."""
    backend = corpus.backend
    chapters, least_bits = backend.documents.chapter_ids(), TUNED.partners.least_bits

    def swept() -> list[Hit]:
        hits: list[Hit] = []
        every = sweep(corpus, backend.documents.chapters(chapters), Settings(min_bits=least_bits))
        for done, one in enumerate(every, 1):
            hits += (hit for hit in one.queue if hit.score >= least_bits)
            progress("Sweeping", done, len(chapters))
        return hits

    def update(earlier: list[Hit], changes: FragmentChanges) -> list[Hit]:
        def identified() -> list[Hit]:
            fragments = list(backend.documents.fragments(sorted(changes.ids)))
            return [hit for fragment in fragments for hit in best_chapters(corpus, fragment)]

        kept = [hit for hit in earlier if hit.fragment not in changes.ids]
        return kept + NEW_HITS.get(backend, identified)

    return HITS.updated(backend, swept, update)
