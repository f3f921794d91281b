"""Which chapters are one text, however it has been cut up: witnesses, excerpts, composites, editions."""

from typing import NamedTuple

import numpy as np

from indexer.arrays.jit import compiled
from indexer.arrays.postings import Postings
from indexer.arrays.ragged import Ints
from indexer.core.parameters import TUNED


class _Holding(NamedTuple):
    """For each run, the families that hold it so far, in the room of its postings."""

    start: Ints
    stop: Ints
    family: Ints


@compiled
def _join(
    order: Ints, run_start: Ints, run: Ints, held: _Holding, least: float, shared: Ints, family: Ints
) -> None:
    for chapter in order:
        own, best = run[run_start[chapter] : run_start[chapter + 1]], chapter
        for term in own:
            for other in held.family[held.start[term] : held.stop[term]]:
                shared[other] += 1
                if shared[other] > max(shared[best], least * len(own)):
                    best = other
        family[chapter] = best
        for term in own:
            known = False
            for other in held.family[held.start[term] : held.stop[term]]:
                shared[other] = 0
                known |= other == best
            if not known:
                held.family[held.stop[term]] = best
                held.stop[term] += 1


def families(runs: Postings, chapters: int) -> Ints:
    """A number for each chapter, given the chapters that hold each run of four signs.

    From the largest down, a chapter joins the family that has most of its runs, if that has enough. It never
    joins two, so a tablet with excerpts from two works does not make them one.
    """
    start, by_chapter = runs.by_item(chapters)
    held = _Holding(runs.start, runs.start.copy(), np.empty_like(runs.items))
    shared, family = np.zeros((2, chapters), np.int32)
    order = np.argsort(-np.diff(start), kind="stable").astype(np.int32)
    _join(order, start, by_chapter, held, TUNED.profile.same_text, shared, family)
    return family
