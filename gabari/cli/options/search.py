"""The options of searches, in groups."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

if TYPE_CHECKING:
    from gabari import Evidence, Filter, Overlap
    from searcher.search.settings import Options


class ScoreName(StrEnum):
    evidence = "evidence"
    overlap = "overlap"


class Weight(StrEnum):
    none = "none"
    length = "length"
    idf = "idf"
    both = "both"


class Normaliser(StrEnum):
    smaller = "smaller"
    query = "query"
    none = "none"


def _sizes(text: str) -> list[int]:
    """`1-3` and `1,2,3` are the same. A lone `3` is trigrams alone."""
    sizes: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*([1-5])\s*(?:[-–]\s*([1-5])\s*)?", part)
        lengths = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not lengths:
            raise BadParameter("give lengths from 1 to 5, such as 1-3 or 2,4.", param_hint="--ngrams")
        sizes += lengths
    return sizes


@dataclass(frozen=True)
class Scoring:
    score: Annotated[
        ScoreName, Option(case_sensitive=False, help="Bits of evidence, or the paper's score.")
    ] = ScoreName.evidence
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Evidence: align all, without the prefilter.")
    ] = False
    ngrams: Annotated[str | None, Option(metavar="N-M", help="Overlap: shingle lengths.  [default: 1-3]")] = (
        None
    )
    weight: Annotated[
        Weight | None, Option(case_sensitive=False, help="Overlap: weights.  [default: both]")
    ] = None
    normalise: Annotated[
        Normaliser | None, Option(case_sensitive=False, help="Overlap: divisor.  [default: smaller]")
    ] = None
    shingles: Annotated[bool, Option("--shingles", help="Overlap: list the shared shingles.")] = False

    def chosen(self) -> "Evidence | Overlap":
        from gabari import Evidence, Overlap

        settings = {
            "ngrams": self.ngrams and _sizes(self.ngrams),
            "weight": self.weight,
            "normalise": self.normalise,
            "shingles": self.shingles,
        }
        given: dict[str, Any] = {name: value for name, value in settings.items() if value}
        if self.score is ScoreName.overlap:
            if self.exhaustive:
                raise BadParameter("--exhaustive is a setting of --score evidence.")
            return Overlap(**given)
        if given:
            raise BadParameter(f"--{next(iter(given))} is a setting of --score overlap.")
        return Evidence(exhaustive=self.exhaustive)


@dataclass(frozen=True)
class Narrowing:
    prefix: Annotated[
        list[str] | None, Option(help="Only museum numbers that start so (K, Sm); repeatable.")
    ] = None
    chapter_prefix: Annotated[
        list[str] | None, Option(help="Only chapter ids that start so (L/1/4); repeatable.")
    ] = None
    min_signs: Annotated[int, Option(min=0, help="Only fragments with this many legible signs.")] = 0
    period: Annotated[str, Option(show_default=False, help="Only fragments whose period has this text.")] = ""
    genre: Annotated[str, Option(show_default=False, help="Only fragments whose genre has this text.")] = ""
    collection: Annotated[
        str, Option(show_default=False, help="Only fragments whose collection has this text.")
    ] = ""

    def refuse(self, kind: Literal["chapter", "fragment"]) -> None:
        """Refuse the options that narrow this kind of document, where the command names those itself."""
        for name, value in vars(self).items():
            if value and (name == "chapter_prefix") == (kind == "chapter"):
                option = f"--{name.replace('_', '-')}"
                raise BadParameter(f"{option} narrows the {kind}s of --all, and does nothing to a named one.")

    def chosen(self) -> "Filter":
        from gabari import Filter

        return Filter(
            prefixes=self.prefix or (),
            chapter_prefixes=self.chapter_prefix or (),
            min_signs=self.min_signs,
            period=self.period,
            genre=self.genre,
            collection=self.collection,
        )


def chosen_chapters(named: list[str] | None, all: bool, narrowing: Narrowing) -> list[str] | None:
    """The chapters that were named, or None for --all."""
    if bool(named) == all:
        raise BadParameter("name one or more chapters, or give --all.")
    if named:
        narrowing.refuse("chapter")
    return named or None


@dataclass(frozen=True)
class Listing:
    top: Annotated[int | None, Option(min=1, help="This many rows a query, weak ones too.")] = None
    min_bits: Annotated[float | None, Option(metavar="BITS", help="All hits with this many bits.")] = None
    include_hidden: Annotated[
        bool, Option("--include-hidden", help="Also what is known, decided or no tablet, flagged.")
    ] = False
    new: Annotated[
        bool, Option("--new", help="Of those rows, only what no earlier export held, or has changed.")
    ] = False

    def options(self, scoring: Scoring, narrowing: Narrowing) -> "Options":
        """The keywords for the API, which decides how long a queue is if --top does not."""
        options: Options = {
            "score": scoring.chosen(),
            "min_bits": self.min_bits,
            "only": narrowing.chosen(),
            "include_hidden": self.include_hidden,
            "new": self.new,
        }
        if self.top is not None:
            options["top"] = self.top
        return options


Chapters = Annotated[list[str] | None, Argument(help="Each by id, eBL URL or part of its name.")]
AllChapters = Annotated[bool, Option("--all", help="Every chapter.")]
Files = Annotated[
    list[Path] | None,
    Option("--file", help="A transliteration or photo to search with, not added; - is standard input."),
]
Pasted = Annotated[
    str | None, Option("--text", metavar="ATF", help="A transliteration to search with, not added.")
]
