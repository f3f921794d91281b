"""The settings of a search: how it scores, among which documents, and which rows it lists."""

import math
from dataclasses import dataclass
from typing import Literal, TypedDict

from indexer.core.errors import InputError
from indexer.index.catalogue import Filter
from searcher.evidence.score import POSSIBLE, least_bits
from searcher.search.evidence import Evidence
from searcher.search.overlap import Overlap
from searcher.search.score import Cutoff, Score

ScoreName = Literal["evidence", "overlap"]

OVERLAP_TOP = 20
"""Overlap has no confidence to end a queue by."""


class Options(TypedDict, total=False):
    """The keywords that every search of the API takes."""

    score: Score | ScoreName
    top: int | None
    """So many rows, weak ones too. None lists every strong and possible hit."""
    min_bits: float | None
    """Only hits with so many bits: all of them, unless `top` is given too."""
    only: Filter
    include_hidden: bool
    """Also list what is known or decided, flagged."""
    new: bool
    """Of those rows, only what no earlier export held."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The `Options`, checked and complete. With neither `top` nor `min_bits`, no weak hit is listed."""

    score: Score = Evidence()  # noqa: RUF009
    top: int | None = None
    min_bits: float | None = None
    only: Filter = Filter()  # noqa: RUF009
    include_hidden: bool = False
    new: bool = False

    @classmethod
    def of(cls, options: Options, *, top: int | None = None) -> "Settings":
        """The settings for the API's keywords, checked. `top` holds if they do not say where a queue ends."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(
                f"a search has no option {min(unknown)!r}, only {', '.join(Options.__annotations__)}"
            )
        score = _score(options.get("score", "evidence"))
        min_bits = options.get("min_bits")
        top = options.get("top", top if min_bits is None else None)
        if top is not None and top < 1:
            raise InputError(f"cannot list the top {top}", "Ask for 1 or more.")
        if min_bits is not None and not math.isfinite(min_bits):
            raise InputError(f"cannot list the hits from {min_bits} bits", "Give a number, such as 20.")
        if min_bits is not None and not score.in_bits:
            raise InputError(f"{score.name} is not measured in bits", "Ask for the top rows instead.")
        return cls(
            score=score,
            top=top if score.in_bits else top or OVERLAP_TOP,
            min_bits=min_bits,
            only=options.get("only", Filter()),
            include_hidden=options.get("include_hidden", False),
            new=options.get("new", False),
        )

    def cutoff(self, fragments: int) -> Cutoff:
        """Where a queue ends, in a corpus of so many fragments."""
        return Cutoff(self.top, self.least(fragments))

    def least(self, fragments: int) -> float:
        """The lowest score that is listed, in a corpus of so many fragments."""
        if self.min_bits is not None:
            return self.min_bits
        return least_bits(POSSIBLE, fragments) if self.top is None else -math.inf


def _score(given: Score | str) -> Score:
    if isinstance(given, Score):
        return given
    for score in (Evidence(), Overlap()):
        if score.name == given:
            return score
    raise InputError(f'there is no score "{given}"', 'Choose "evidence" or "overlap".')
