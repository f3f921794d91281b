"""The terms by which a back end proposes candidates for alignment, and how many it should."""

import numpy as np

from indexer.arrays.ragged import Doubles, Keys
from indexer.background import ngram_model
from indexer.background.ngram_model import Counts
from indexer.core.parameters import TUNED
from searcher.evidence.chapter_index import ChapterIndex
from searcher.evidence.score import CALIBRATED_ON


def terms(chapters: ChapterIndex, chapter: int, counts: Counts) -> tuple[Keys, Doubles]:
    """The chapter's bigrams and trigrams, and their weights."""
    keys = chapters.term[chapters.term_start[chapter] : chapters.term_start[chapter + 1]]
    return weighed(keys, chapters.profiles.chapter_signs[chapter], counts)


def weighed(keys: Keys, signs: float, counts: Counts) -> tuple[Keys, Doubles]:
    """The runs of a text of so many signs, each weighed by how much commoner it is there than in the corpus.

    Weights are whole numbers, so that every back end adds them up to the same sum.
    """
    tuned = TUNED.prefilter
    elsewhere = (ngram_model.uses(counts, keys) + 1) / (ngram_model.size(counts) + tuned.corpus_pseudocount)
    here = 1 / (signs + tuned.chapter_pseudocount)
    weights = np.round(tuned.steps_per_bit * np.log2(1 + tuned.contrast * here / elsewhere))
    return keys[weights > 0], weights[weights > 0]


def how_many(chapters: ChapterIndex, chapter: int, fragments: int) -> int:
    """How many candidates to align: more for a long chapter, and more in a large corpus."""
    tuned, signs = TUNED.prefilter, float(chapters.profiles.chapter_signs[chapter])
    usual = min(tuned.fewest + tuned.per_sign * signs, tuned.usual + signs, tuned.most)
    return int(usual * max(1, fragments / CALIBRATED_ON) ** tuned.growth)
