"""Oracc's JSON exports. Each line is written out as ATF again, so that one reader serves both."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from indexer.core.errors import InputError
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.places import SIDES, Place
from indexer.formats.atf.typography import plain
from indexer.formats.batch import Batch, Origin
from indexer.formats.catalogues import ProjectCatalogue
from indexer.formats.choices import Choice, Choices
from indexer.formats.json_records import MAX_RECORD_BYTES, reason
from indexer.formats.tablets import Tablet, TextLine, oracc_id
from indexer.text.documents import EditionLine

MAX_UNPACKED_BYTES = 1 << 30
MAX_MEMBERS = 100_000

_AGAIN = "Download the project's JSON zip from Oracc again."
_BRACKETS = re.compile(r"[\[\]⸢⸣]")
_TOUCHES = "\0"
"""Stands for a hyphen, unless a determinative follows."""
_JOINERS = f"-.+/{_TOUCHES}"
_AS_ORACC = Choices(frozenset({Choice.CORRECTIONS, Choice.SEXAGESIMAL}))
"""An export leaves no doubt about its parentheses and numbers."""
_MARKED = {"missing": "[{}]", "damaged": "⸢{}⸣"}


class Grapheme(Struct, frozen=True, gc=False):
    """Oracc's keys: `v` reading, `s` logogram, `c` compound, `b` base of a modified sign, `p` punctuation,
    `x` no sign, `n` number, `det` determinative, `gg` kind of group."""

    v: str = ""
    s: str = ""
    c: str = ""
    b: str = ""
    p: str = ""
    x: str = ""
    n: str | None = None
    form: str = ""
    det: str = ""
    gg: str = ""
    delim: str = ""
    state: str = msgspec.field(default="", name="break")
    seq: "tuple[Grapheme, ...]" = ()
    group: "tuple[Grapheme, ...]" = ()
    qualified: "tuple[Grapheme, ...]" = ()
    mods: "tuple[Grapheme, ...]" = ()

    @property
    def text(self) -> str:
        """The sign as ATF; nothing for what only groups others."""
        if self.x:
            return "…" if self.x == "ellipsis" else ""
        if self.n is not None:
            return self.form
        pair = self.qualified or (self.group if self.gg == "correction" else ())
        if len(pair) == 2:
            return f"{pair[0].text}{'!' if self.gg else ''}({pair[1].text})"
        return self.v or self.s or self.c or self.b or self.p or "".join(mod.text for mod in self.mods)

    @property
    def damage(self) -> str:
        parts = self.qualified + self.group + self.mods + self.seq
        if self.state or not parts:
            return self.state
        return next((part.damage for part in parts if part.damage), "")


class Form(Struct, frozen=True, gc=False):
    lang: str = ""
    gdl: tuple[Grapheme, ...] = ()


class Node(Struct, gc=False):
    node: str = ""
    type: str = ""
    subtype: str = ""
    ref: str = ""
    label: str = ""
    n: str = ""
    frag: str = ""
    f: Form | None = None
    cdl: "tuple[Node, ...]" = ()
    choices: "tuple[Node, ...]" = ()
    textid: str = ""
    project: str = ""


_label = lru_cache(maxsize=1 << 10)(plain)
_NODE = msgspec.json.Decoder(Node)


class Members(Struct):
    members: dict[str, dict[str, Any]] = {}


def catalogue(data: bytes, origin: Origin, batch: Batch) -> ProjectCatalogue:
    try:
        return ProjectCatalogue(msgspec.json.decode(data, type=Members).members)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        batch.report("warning", origin, f"no titles: {reason(error)}", _AGAIN)
        return ProjectCatalogue({})


def project(data: bytes, file: str, reader: LineReader, batch: Batch) -> list[Tablet]:
    """The texts of a project's zip. One that is damaged or too large is refused whole."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return list(_members(archive, file, reader, batch))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"this zip cannot be unpacked: {error}", _AGAIN) from None


def _members(archive: zipfile.ZipFile, file: str, reader: LineReader, batch: Batch) -> Iterator[Tablet]:
    members = {PurePosixPath(member.filename): member for member in archive.infolist()}
    texts = [path for path in sorted(members) if path.match("corpusjson/[!.]*.json")]
    catalogues = {path.parent.parent / "catalogue.json" for path in texts} & members.keys()
    if (
        sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES
        or any(members[path].file_size > MAX_RECORD_BYTES for path in [*texts, *catalogues])
        or len(members) > MAX_MEMBERS
    ):
        raise InputError(
            f"this zip unpacks past the limit of {MAX_UNPACKED_BYTES >> 20:,} MiB in all, "
            f"{MAX_RECORD_BYTES >> 20} MiB a text or {MAX_MEMBERS:,} files",
            "If you trust it, unpack it and name its corpusjson folder.",
        )
    if not texts and any("corpusjson" in path.parts for path in members):
        raise InputError(
            "this Oracc export holds no texts", "Its texts may be in the zips of the project's parts."
        )
    if not texts:
        raise InputError(
            "this zip has no corpusjson folder, so it is not an Oracc export",
            "Unpack a zip of other texts, and name its folder.",
        )

    def content(path: PurePosixPath) -> bytes:
        with archive.open(members[path]) as member:
            return member.read(members[path].file_size + 1)  # bounded, should the size be a lie

    known = {path: catalogue(content(path), Origin(f"{file}/{path}"), batch) for path in catalogues}
    for path in texts:
        origin, own = Origin(f"{file}/{path}"), known.get(path.parent.parent / "catalogue.json")
        try:
            yield tablet(content(path), origin, own or ProjectCatalogue({}), reader, batch)
        except InputError as error:
            batch.report("error", origin, error.message, error.hint)


def tablet(
    data: bytes, origin: Origin, catalogue: ProjectCatalogue, reader: LineReader, batch: Batch
) -> Tablet:
    """One file of a `corpusjson` folder. Oracc leaves it empty for a text without a transliteration."""
    try:
        root = _NODE.decode(data) if data and not data.isspace() else Node()
        # A score opens each line twice: first its block, which has no number, and then the line itself.
        lines = [line for line in list(_lines(root)) if line.label or line.words]
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"this is not a text of Oracc's: {reason(error)}", _AGAIN) from None
    id = root.textid or PurePosixPath(origin.file).stem
    found = Tablet(oracc_id(id, root.project), origin, project=root.project, is_composite=id.startswith("Q"))
    catalogue.describe(found)
    has_graphemes = any(word.f and word.f.gdl for line in lines for word in line.words)
    for label, place, in_colophon, words in lines:
        row = reader.read(_atf(words, has_graphemes), _AS_ORACC)
        found.lines.append(TextLine(row, label, place, in_colophon))
        for message, hint, _ in dict.fromkeys(row.faults):
            batch.report("warning", origin, f"line {f'{place} {label}'.strip()}: {message}", hint)
    if found.is_composite:
        texts = (" ".join(word.frag for word in line.words if word.frag) for line in lines)
        found.edition = list(map(EditionLine, found.numbers(), texts))
    return found


class _Line(NamedTuple):
    label: str
    place: str
    in_colophon: bool
    words: list[Node]


def _walk(parent: Node, nodes: list[Node]) -> list[Node]:
    for node in parent.cdl:
        nodes.append(node.choices[0] if node.choices else node)
        if node.cdl:
            _walk(node, nodes)
    return nodes


def _lines(root: Node) -> Iterator[_Line]:
    """A text's lines. A line is yielded at its start, and has all its words only once the next one is."""
    place, name = Place(), ""
    words: list[Node] = []
    for node in _walk(root, []):
        if node.node == "l" or node.type == "punct":
            # A spelling that stands for two words has a node for each.
            if not (words and node.ref and node.ref == words[-1].ref):
                words.append(node)
        elif node.type == "line-start":
            words = []
            yield _Line(_label(node.n or node.label), name, place.in_colophon, words)
        elif node.type == "discourse":
            place.in_colophon = node.subtype == "colophon"
        elif node.type == "column":
            place.column = plain(node.label.rpartition(" ")[2] or node.n)
            name = str(place)
        elif node.type in SIDES or node.type == "surface":
            place.move(f"@{node.subtype or node.type}")
            name = str(place)


def _atf(nodes: list[Node], has_graphemes: bool) -> str:
    """A line's words. Where the text has graphemes, a word without any is not in cuneiform."""
    words, depth = [], 0
    for node in nodes:
        form, display = node.f, node.frag
        is_supplied = depth or "<" in display
        if form is None:
            words.append(display)
        elif _is_foreign(form.lang) or (has_graphemes and not form.gdl):
            words.append("...")
        elif not form.gdl:
            words.append(display)
        else:
            graphemes = _Supplied(display, depth).removed(form.gdl) if is_supplied else form.gdl
            words.append("".join(map(_written, graphemes)).rstrip(_JOINERS))
        if is_supplied:
            depth = max(depth + display.count("<") - display.count(">"), 0)
    return plain(" ".join(words).replace(f"{_TOUCHES}{{", "{").replace(_TOUCHES, "-"))


@lru_cache(maxsize=256)
def _is_foreign(language: str) -> bool:
    """Whether words in it are normalised, Greek or Aramaic."""
    return language.endswith(("-949", "grc")) or language.startswith("arc")


@lru_cache(maxsize=1 << 14)
def _written(grapheme: Grapheme) -> str:
    """A grapheme as ATF, with what joins it to the next."""
    joiner = grapheme.delim if grapheme.delim in ("-", ".", "+", "/") else "" if grapheme.det else _TOUCHES
    if text := "" if grapheme.det else grapheme.text:
        return _MARKED.get(grapheme.damage, "{}").format(text) + joiner
    inner = "".join(map(_written, grapheme.group or grapheme.seq))
    if grapheme.det:
        opening = "{+" if grapheme.det == "phonetic" else "{"
        return f"{opening}{inner.rstrip(_JOINERS)}}}{joiner}"
    if grapheme.gg == "alternation":
        inner = "/".join(_written(one).rstrip(_JOINERS) for one in grapheme.group)
    return inner.rstrip(_JOINERS) + joiner if inner else ""


class _Supplied:
    """Signs that the editor supplied are among the graphemes. Only the display form's `<…>` tells which."""

    def __init__(self, display: str, depth: int) -> None:
        self.display = _BRACKETS.sub("", display)
        self.depth = depth
        self.at = 0

    def removed(self, graphemes: tuple[Grapheme, ...]) -> tuple[Grapheme, ...]:
        kept = []
        for one in graphemes:
            if one.det or not one.text:
                kept.append(replace(one, seq=self.removed(one.seq), group=self.removed(one.group)))
            elif not self._is_next(one.text):
                kept.append(one)
        return tuple(one for one in kept if one.seq or not one.det)

    def _is_next(self, text: str) -> bool:
        """Move past this sign in the display form. Returns whether it stands in angle brackets."""
        sign = re.split(r"[!(]", text)[0]
        start = self.display.find(sign, self.at)
        if start >= 0:
            skipped = self.display[self.at : start]
            self.depth += skipped.count("<") - skipped.count(">")
            self.at = start + len(sign)
        return self.depth > 0
