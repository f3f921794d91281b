"""The terms by which a back end proposes candidates for alignment."""

import numpy as np

from indexer import background
from indexer.background import Counts
from indexer.compiled import Doubles, Keys
from searcher.profiles import Collated

CANDIDATES = 1500


def terms(chapters: Collated, chapter: int, counts: Counts) -> tuple[Keys, Doubles]:
    """The chapter's bigrams and trigrams, each weighed by how much commoner it is there than in the corpus.

    Weights are whole numbers, so that every back end adds them up to the same sum.
    """
    keys = chapters.term[chapters.term_start[chapter] : chapters.term_start[chapter + 1]]
    elsewhere = (background.uses(counts, keys) + 1) / (background.size(counts) + 100_000)
    weights = np.round(4 * np.log2(1 + 0.3 / ((chapters.profiles.chapter_signs[chapter] + 500) * elsewhere)))
    return keys[weights > 0], weights[weights > 0]
