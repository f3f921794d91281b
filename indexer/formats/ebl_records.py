"""eBL's JSON records, cut down to the keys that matter, and the documents that they become."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Raw, Struct, field

from indexer.formats.ebl_abbreviations import PROVENANCES, STAGES, TYPES
from indexer.text.documents import UNCERTAIN, Chapter, Genre, Manuscript
from indexer.text.museum_numbers import pieces

_BRACED = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"
"""Braces, with those of determinatives inside."""
_MARKUP = re.compile(rf"@(i|b|sup|sub|akk|sux|es|bib|url){_BRACED}(?:\{{([^{{}}]*+)\}})?")
_EMPHASIS = re.compile(r"(\*{1,3}|(?<!\w)_)(?=\S)([^*_]{1,200})(?<=\S)\1")
_CENTIMETRES = re.compile(r"([0-9]{1,6}(?:[.,][0-9]+)?) ?(?:cm)?")


class MuseumNumber(Struct):
    prefix: str
    number: str
    suffix: str = ""

    def __str__(self) -> str:
        return f"{self.prefix}.{self.number}.{self.suffix}".removesuffix(".")


class Period(Struct):
    name: str = ""


class Script(Struct):
    period: Period | str = ""
    uncertain: bool | None = None


class GenreRecord(Struct):
    category: tuple[str, ...] = ()
    uncertain: bool | None = None


class Genres(Struct):
    genres: tuple[GenreRecord, ...] = ()


class FragmentDetails(Struct, rename="camel"):
    """What a fragment's own record says beyond its signs, from the API or from the site's Download button."""

    id: str = field(default="", name="_id")
    museum_number: MuseumNumber | str | None = None
    number: Any = None
    signs: str | None = None
    ocred_signs: str | None = None
    atf: str | None = None
    script: Script | str | None = None
    genres: tuple[GenreRecord | str | tuple[str, ...], ...] | Genres | None = None
    # The catalogue's shapes have changed over the years, and an odd one must not cost the text.
    collection: Any = None
    description: Any = None
    notes: Any = None
    publication: Any = None
    cdli_number: Any = None
    external_numbers: Any = None
    length: Any = None
    width: Any = None
    thickness: Any = None
    measures: Any = None
    joins: Any = None

    @property
    def name(self) -> str:
        return str(self.id or self.museum_number or self.number or "")

    @property
    def period(self) -> str:
        period = self.script.period if isinstance(self.script, Script) else self.script
        period = period.name if isinstance(period, Period) else period
        if period in (None, "", "None"):
            return ""
        is_uncertain = isinstance(self.script, Script) and self.script.uncertain
        return f"{period}{UNCERTAIN}" if is_uncertain else str(period)

    @property
    def genre(self) -> str:
        genres = self.genres.genres if isinstance(self.genres, Genres) else self.genres or ()
        return "; ".join(str(genre) for genre in map(_genre, genres) if genre.path)

    def catalogue(self) -> dict[str, Any]:
        """The fields of a `Fragment` that describe the piece: `Fragment(id=…, signs=…, **catalogue())`."""
        texts = {
            key: _text(getattr(self, key)) for key in ("collection", "description", "notes", "publication")
        }
        sizes = {
            key: _centimetres(getattr(self, key) or _inside(self.measures, key))
            for key in ("length", "width", "thickness")
        }
        return {
            "period": self.period,
            "genre": self.genre,
            "cdli_number": _text(self.cdli_number or _inside(self.external_numbers, "cdliNumber")),
            "joins": tuple(number for number in dict.fromkeys(_numbers(self.joins)) if number != self.name),
            **texts,
            **sizes,
        }


def _genre(record: GenreRecord | str | tuple[str, ...]) -> Genre:
    if isinstance(record, GenreRecord):
        return Genre(record.category, bool(record.uncertain))
    return Genre((record,) if isinstance(record, str) else record)


def _inside(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else value


def _text(value: Any) -> str:
    text = _inside(value, "text")
    return without_markup(text).strip() if isinstance(text, str) else ""


def _centimetres(value: Any) -> float | None:
    size = _CENTIMETRES.fullmatch(str(_inside(value, "value")).strip())
    return (float(size[1].replace(",", ".")) or None) if size else None


def _numbers(joins: Any) -> Iterator[str]:
    """Museum numbers from a list of them, or from eBL's groups of pieces that touch."""
    for group in joins if isinstance(joins, list) else [joins]:
        for join in group if isinstance(group, list) else [group]:
            number = _inside(join, "museumNumber")
            if isinstance(number, dict):
                yield ".".join(
                    filter(None, (_text(number.get(key)) for key in MuseumNumber.__struct_fields__))
                )
            elif isinstance(number, str):
                yield from pieces(number) if "+" in number else [number]


def without_markup(text: str) -> str:
    """A note or translation without eBL's marks for type styles, languages, literature and links."""
    return _MARKUP.sub(_unmarked, _MARKUP.sub(_unmarked, text))  # one mark may stand inside another


def _unmarked(markup: re.Match[str]) -> str:
    kind, content, second = markup.groups()
    if kind == "url":
        return f"{second} ({content})" if second else content
    after = "" if second is None else f"{{{second}}}"
    if kind == "bib":
        return f"({content.replace('@', ': ').removesuffix(': ')}){after}"
    return content + after


def plain_title(title: str) -> str:
    """A work's title, which eBL writes in Markdown."""
    return _EMPHASIS.sub(r"\2", without_markup(title)).replace("\\", "")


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


class ChapterId(Struct, rename="camel"):
    text_id: TextId
    stage: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.text_id}/{STAGES.get(self.stage, self.stage)}/{self.name}"

    def titled(self, work: str) -> str:
        """The chapter's name, from the title of the whole work."""
        part = "" if self.name == "-" else self.name
        return f"{plain_title(work)} {STAGES.get(self.stage, self.stage)} {part}".strip() if work else ""


class ChapterDownload(Struct, rename="camel"):
    """What the Download button on a chapter's page saves as JSON."""

    id: ChapterId
    atf: str
    text_name: str = ""

    def chapter(self) -> Chapter:
        """Its id and name. The manuscripts are in `atf`."""
        return Chapter(id=self.id.id, name=self.id.titled(self.text_name), manuscripts=())


class ChapterRecord(ChapterId, rename="camel"):
    signs: tuple[str | None, ...]
    manuscripts: tuple[ManuscriptRecord, ...]
    lines: tuple[ChapterLine, ...] = ()
    uncertain_fragments: tuple[MuseumNumber | str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.signs) > len(self.manuscripts):
            raise ValueError(f"{len(self.signs)} sign strings for {len(self.manuscripts)} manuscripts")

    @property
    def padded_signs(self) -> list[str]:
        """A string for each manuscript, empty for one without lines."""
        return [signs or "" for signs in self.signs] + [""] * (len(self.manuscripts) - len(self.signs))

    def chapter(self, title: str = "", provenances: Mapping[str, str] = PROVENANCES) -> Chapter:
        """The chapter as far as its signs tell it. `title` is that of the whole work."""
        return Chapter(
            id=self.id,
            name=self.titled(title),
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
