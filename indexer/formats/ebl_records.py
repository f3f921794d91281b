"""eBL's JSON records, cut down to the keys that matter, and the documents that they become."""

from collections.abc import Mapping

from msgspec import Raw, Struct, field

from indexer.formats.ebl_abbreviations import PROVENANCES, STAGES, TYPES
from indexer.text.documents import Chapter, Manuscript


class MuseumNumber(Struct):
    prefix: str
    number: str
    suffix: str = ""

    def __str__(self) -> str:
        return f"{self.prefix}.{self.number}.{self.suffix}".removesuffix(".")


class Script(Struct):
    period: str = ""


class Genre(Struct):
    category: tuple[str, ...] = ()


class FragmentDetails(Struct, rename="camel"):
    """What a fragment's own record says beyond its signs."""

    id: str = field(default="", name="_id")
    museum_number: MuseumNumber | None = None
    signs: str | None = None
    ocred_signs: str | None = None
    atf: str | None = None
    script: Script | str | None = None
    genres: tuple[Genre | str | tuple[str, ...], ...] | None = None

    @property
    def period(self) -> str:
        period = self.script.period if isinstance(self.script, Script) else self.script
        return "" if period in (None, "None") else str(period)

    @property
    def genre(self) -> str:
        paths = (genre.category if isinstance(genre, Genre) else genre for genre in self.genres or ())
        return "; ".join(path if isinstance(path, str) else " > ".join(path) for path in paths)


class TextId(Struct):
    genre: str
    category: int
    index: int

    def __str__(self) -> str:
        return f"{self.genre}/{self.category}/{self.index}"


class Work(TextId):
    name: str = ""


class Provenance(Struct, rename="camel"):
    long_name: str
    abbreviation: str


class Page(Struct, rename="camel"):
    total_count: int
    fragments: list[Raw]


class LineCount(Struct, rename="camel"):
    number_of_lines: int = 0


class Join(Struct, rename="camel"):
    museum_number: MuseumNumber


class ManuscriptRecord(Struct, rename="camel"):
    """The bulk list counts a colophon's lines; a chapter's own record has their ATF instead."""

    id: int = 0
    siglum_disambiguator: str = ""
    provenance: str = ""
    period: str = ""
    type: str = ""
    museum_number: MuseumNumber | str | None = None
    colophon: LineCount | str | None = None
    unplaced_lines: LineCount | str | None = None
    joins: tuple[tuple[Join, ...], ...] = ()

    def siglum(self, provenances: Mapping[str, str]) -> str:
        parts = (provenances, self.provenance), (STAGES, self.period), (TYPES, self.type)
        return "".join(short.get(name, name) for short, name in parts) + self.siglum_disambiguator


class ManuscriptLine(Struct, rename="camel"):
    manuscript_id: int
    labels: tuple[str, ...] = ()
    number: str = ""
    atf: str = ""


class Variant(Struct):
    reconstruction: str = ""
    manuscripts: tuple[ManuscriptLine, ...] = ()


class ChapterLine(Struct):
    number: str
    translation: str = ""
    variants: tuple[Variant, ...] = ()


class ChapterRecord(Struct, rename="camel"):
    text_id: TextId
    stage: str
    name: str
    signs: tuple[str | None, ...]
    manuscripts: tuple[ManuscriptRecord, ...]
    lines: tuple[ChapterLine, ...] = ()
    uncertain_fragments: tuple[MuseumNumber | str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.signs) > len(self.manuscripts):
            raise ValueError(f"{len(self.signs)} sign strings for {len(self.manuscripts)} manuscripts")

    @property
    def id(self) -> str:
        return f"{self.text_id}/{STAGES.get(self.stage, self.stage)}/{self.name}"

    @property
    def padded_signs(self) -> list[str]:
        """A string for each manuscript, empty for one without lines."""
        return [signs or "" for signs in self.signs] + [""] * (len(self.manuscripts) - len(self.signs))

    def chapter(self, title: str = "", provenances: Mapping[str, str] = PROVENANCES) -> Chapter:
        """The chapter as far as its signs tell it. `title` is that of the whole work."""
        part = "" if self.name == "-" else self.name
        return Chapter(
            id=self.id,
            name=f"{title} {STAGES.get(self.stage, self.stage)} {part}".strip() if title else "",
            manuscripts=tuple(
                Manuscript(
                    siglum=record.siglum(provenances) or str(record.id),
                    signs=signs,
                    museum_number=str(record.museum_number or ""),
                    joins=joined(record),
                    colophon_lines=_colophon_lines(record, signs),
                )
                for record, signs in zip(self.manuscripts, self.padded_signs, strict=True)
            ),
            uncertain_fragments=tuple(map(str, self.uncertain_fragments)),
        )


def joined(record: ManuscriptRecord) -> tuple[str, ...]:
    """The other pieces of a manuscript's tablet."""
    numbers = dict.fromkeys(str(join.museum_number) for group in record.joins for join in group)
    return tuple(number for number in numbers if number != str(record.museum_number))


def _colophon_lines(record: ManuscriptRecord, signs: str) -> tuple[int, int] | None:
    """A sign string holds the placed lines, then the colophon, then the unplaced lines."""
    end = signs.count("\n") + 1 - _line_count(record.unplaced_lines)
    start = max(end - _line_count(record.colophon), 0)
    return (start, end) if start < end else None


def _line_count(text: LineCount | str | None) -> int:
    return text.number_of_lines if isinstance(text, LineCount) else len(text_lines(text or ""))


def text_lines(atf: str) -> list[str]:
    """The lines of eBL's ATF that have a line in its sign string."""
    return [line for line in atf.split("\n") if line.strip() and not line.startswith(("@", "$", "#", "//"))]
