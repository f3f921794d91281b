"""The paper's baselines: a text against each chapter."""

from collections.abc import Callable, Sequence

import numpy as np

from indexer.arrays.jit import compiled
from indexer.arrays.ragged import Doubles, Ints, offsets, owners
from indexer.index import shingles
from indexer.text.documents import ILLEGIBLE, Chapter, Fragment

MATCH, MISMATCH, INDEL = 1, -1, -1


@compiled
def _longest_runs(text: Ints, signs: Ints, start: Ints, table: Ints, best: Doubles) -> None:
    for manuscript in range(len(best)):
        for i in range(len(text) + 1):
            table[0, i] = table[1, i] = 0
        longest = 0
        for j in range(start[manuscript], start[manuscript + 1]):
            before, now, sign = table[j % 2], table[1 - j % 2], signs[j]
            for i in range(len(text)):
                now[i + 1] = (before[i] + 1) * (text[i] == sign)
                longest = max(longest, now[i + 1])
        best[manuscript] = longest


@compiled
def _alignments(text: Ints, signs: Ints, start: Ints, table: Ints, best: Doubles) -> None:
    """Needleman-Wunsch. What the manuscript has before and after the text is free, or length would decide."""
    column = table[0]
    for manuscript in range(len(best)):
        for i in range(len(text) + 1):
            column[i] = i * INDEL
        best[manuscript] = column[len(text)]
        for sign in signs[start[manuscript] : start[manuscript + 1]]:
            diagonal = above = 0
            for i in range(len(text)):
                paired = diagonal + (MATCH if text[i] == sign else MISMATCH)
                diagonal = column[i + 1]
                column[i + 1] = above = max(max(paired, diagonal + INDEL), above + INDEL)
            best[manuscript] = max(best[manuscript], above)


class Baselines:
    def __init__(self, chapters: Sequence[Chapter]) -> None:
        # Without colophons, as for the paper's own score. An X ends each manuscript there.
        texts = [shingles.tokens(Chapter(id=c.id, manuscripts=(m,))) for c in chapters for m in c.manuscripts]
        self._numbers = {sign: n for n, sign in enumerate(sorted({sign for text in texts for sign in text}))}
        self._signs = np.array([self._numbers[sign] for text in texts for sign in text], np.int32)
        self._start = offsets(np.array([len(text) for text in texts]))
        self._chapter = owners(offsets(np.array([len(chapter.manuscripts) for chapter in chapters])))
        self._bags = [_bag(chapter) for chapter in chapters]

    def jaccard(self, fragment: Fragment) -> Doubles:
        own = _bag(fragment)
        return np.array([len(own & bag) / max(1, len(own | bag)) for bag in self._bags])

    def longest_common_substring(self, fragment: Fragment) -> Doubles:
        return self._best_manuscript(_longest_runs, fragment)

    def needleman_wunsch(self, fragment: Fragment) -> Doubles:
        return self._best_manuscript(_alignments, fragment)

    def _best_manuscript(self, measure: Callable[..., None], fragment: Fragment) -> Doubles:
        tokens = shingles.tokens(fragment)[:-1]
        text = np.array(
            [-1 if sign == ILLEGIBLE else self._numbers.get(sign, -1) for sign in tokens], np.int32
        )
        scores, best = np.zeros(len(self._chapter)), np.full(len(self._bags), -np.inf)
        measure(text, self._signs, self._start, np.zeros((2, len(text) + 1), np.int32), scores)
        np.maximum.at(best, self._chapter, scores)
        return best


def _bag(document: Chapter | Fragment) -> set[str]:
    return set(shingles.tokens(document)) - {ILLEGIBLE, shingles.LINE_BREAK}
