"""Refitting the groups' numbers: `python -m searcher.evaluation.fitting_groups WORKSPACE`, or `make fit`.

The chapters are dissolved among the fragments, with school tablets, as in the groups test. All pairs are
scored once, and then grouped anew for each number that is tried. The tuning part's manuscripts decide, and
the held-out part's show whether that has helped. Nothing is changed: the numbers are printed.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from indexer.backends.embedded import Embedded
from indexer.core.parameters import TUNED, Grouping, Parameters
from indexer.core.progress import silent
from indexer.store.database import Database
from indexer.text.documents import Chapter
from searcher.corpus import Corpus
from searcher.evaluation import unassigned
from searcher.evaluation.fitting import coordinate_search
from searcher.evaluation.groups import GroupQuality, dissolved, quality
from searcher.evaluation.holdout import Part, chapters_in, scratch
from searcher.groups.all_pairs import AllPairs, all_pairs
from searcher.groups.links import links_of
from searcher.groups.membership import with_passages
from searcher.groups.overlaps import shared_passages

SEED = 101
NOT_MEASURED = (
    "shared_entry",
    "shared_entries",
    "series_share",
    "continues",
    "fewest_phrases",
    "most_holders",
    "likely_genre",
    "after_catchline",
    "still_closest",
)
"""They make series and names, which the test does not look at, say what a catchline is, or save time."""
STEPS = (0.3,)
LEAST_GAIN = 0.003
"""A manuscript or two that change their group make less."""
PRECISION_WEIGHT = 2
"""A wrong companion misleads an editor more than a missing one."""


class GroupTrial(NamedTuple):
    """A corpus of dissolved chapters, with its pairs."""

    corpus: Corpus
    pairs: AllPairs
    chapters: Sequence[Chapter]
    home: dict[str, str]
    """Each manuscript's chapter."""


def measured(trial: GroupTrial, tuned: Grouping, part: Part) -> GroupQuality:
    """The quality of the groups that these numbers make."""
    links = links_of(trial.corpus, trial.pairs, tuned)
    pairs = trial.pairs.pairs.take(links.chosen)
    passages = shared_passages(pairs, links.lines, tuned)
    texts = with_passages(links.sets(), pairs, passages, links.lines, [], tuned)
    ids = trial.corpus.backend.index.fragment_ids()
    groups = [{ids[ordinal] for ordinal in members} for members in texts]
    return quality(part, groups, trial.home, {chapter.id for chapter in chapters_in(part, trial.chapters)})


def merit(found: GroupQuality) -> float:
    """The weighted harmonic mean of precision and recall."""
    if not (found.precision and found.recall):
        return 0.0
    return (PRECISION_WEIGHT + 1) / (PRECISION_WEIGHT / found.precision + 1 / found.recall)


def refit(folder: Path) -> Iterator[str]:
    """The report, line by line."""
    with closing(Database(folder)) as record, (backend := Embedded(record)).snapshot():
        chapters = list(backend.documents.chapters(backend.documents.chapter_ids()))
        *_, with_school_tablets = dissolved(chapters, unassigned(backend, chapters), SEED)
    with scratch(with_school_tablets.fragments) as corpus:
        trial = GroupTrial(corpus, all_pairs(corpus, silent), chapters, with_school_tablets.home)

        def tuning_merit(tried: Parameters) -> float:
            return merit(measured(trial, tried.grouping, "tuning"))

        numbers = [("grouping", name) for name in Grouping._fields if name not in NOT_MEASURED]
        tuned = TUNED
        for change, changed in coordinate_search(tuning_merit, TUNED, numbers, STEPS, LEAST_GAIN):
            tuned = changed
            yield change
        for title, own in (("present", TUNED), ("refitted", tuned)):
            found = measured(trial, own.grouping, "held-out")
            figures = f"precision {found.precision:.3f}  recall {found.recall:.3f}  largest {found.largest}"
            yield f"Held-out chapters, with the {title} numbers: {figures}"


if __name__ == "__main__":
    for line in refit(Path(sys.argv[1])):
        print(line, flush=True)
