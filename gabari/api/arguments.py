"""The forms that the API's arguments can take."""

from typing import Literal

from indexer.catalogue import Filter
from indexer.errors import InputError
from searcher.evidence import Evidence
from searcher.overlap import Overlap
from searcher.sweeping import Score

ScoreName = Literal["evidence", "overlap"]

TOP = 20
EVERYTHING = Filter()


def as_score(score: Score | ScoreName, top: int) -> Score:
    if top < 1:
        raise InputError(f"cannot list the top {top}", "Ask for 1 or more.")
    if isinstance(score, Evidence | Overlap):
        return score
    if score not in ("evidence", "overlap"):
        raise InputError(f'there is no score "{score}"', 'Choose "evidence" or "overlap".')
    return Evidence() if score == "evidence" else Overlap()
