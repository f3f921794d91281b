"""The settings of a search: how it scores, among which documents, and which rows it lists."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

from indexer.core.errors import InputError
from indexer.index.catalogue import Filter
from searcher.evidence.score import least_bits
from searcher.search.evidence import Evidence
from searcher.search.overlap import Overlap
from searcher.search.score import Cutoff, Score

ScoreName = Literal["evidence", "overlap"]

OVERLAP_TOP = 20
"""Overlap has no confidence to end a queue by."""


class Options(TypedDict, total=False):
    """The fields of `Settings`, as the API's keywords."""

    score: Score | ScoreName
    top: int | None
    min_bits: float | None
    only: Filter
    include_hidden: bool
    new: bool


@dataclass(frozen=True, kw_only=True)
class Settings:
    """With neither `top` nor `min_bits`, a queue has every strong and possible hit."""

    score: Score = Evidence()  # noqa: RUF009
    top: int | None = None
    min_bits: float | None = None
    only: Filter = Filter()  # noqa: RUF009
    include_hidden: bool = False
    new: bool = False
    """Of those rows, only what no earlier export held."""

    @classmethod
    def of(cls, **options: Unpack[Options]) -> "Settings":
        """The settings for the API's keywords, checked."""
        score, top, min_bits = options.pop("score", "evidence"), options.get("top"), options.get("min_bits")
        if not isinstance(score, Score):
            if score not in ("evidence", "overlap"):
                raise InputError(f'there is no score "{score}"', 'Choose "evidence" or "overlap".')
            score = Evidence() if score == "evidence" else Overlap()
        if top is not None and top < 1:
            raise InputError(f"cannot list the top {top}", "Ask for 1 or more.")
        if min_bits is not None and not math.isfinite(min_bits):
            raise InputError(f"cannot list the hits from {min_bits} bits", "Give a number, such as 20.")
        if not score.in_bits:
            if min_bits is not None:
                raise InputError(f"{score.name} is not measured in bits", "Ask for the top rows instead.")
            options["top"] = top or OVERLAP_TOP
        return cls(**dict[str, Any](options), score=score)

    def cutoff(self, fragments: int) -> Cutoff:
        """Where a queue ends, in a corpus of so many fragments."""
        return Cutoff(self.top, self.least(fragments))

    def least(self, fragments: int) -> float:
        """The lowest score that is listed, in a corpus of so many fragments."""
        if self.min_bits is not None:
            return self.min_bits
        return least_bits("possible", fragments) if self.top is None else -math.inf
