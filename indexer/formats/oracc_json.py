"""Oracc's JSON exports. Each line is written out as ATF again, so that one reader serves both."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from indexer.core.errors import InputError
from indexer.formats.atf.line import LineReader
from indexer.formats.atf.places import SIDES, Place
from indexer.formats.atf.typography import plain
from indexer.formats.batch import Batch, Origin
from indexer.formats.json_records import MAX_RECORD_BYTES, reason
from indexer.formats.tablets import Tablet, TextLine, oracc_id

MAX_UNPACKED_BYTES = 1 << 30
MAX_MEMBERS = 100_000

_AGAIN = "Download the project's JSON zip from Oracc again."
_BRACKETS = re.compile(r"[\[\]⸢⸣]")
_MARKED = {"missing": "[{}]", "damaged": "⸢{}⸣"}


class Grapheme(Struct):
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
            return "..." if self.x == "ellipsis" else ""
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


class Form(Struct):
    lang: str = ""
    gdl: tuple[Grapheme, ...] = ()


class Node(Struct):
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


class Entry(Struct):
    designation: str = ""
    period: str = ""
    genre: str = ""


class Catalogue(Struct):
    members: dict[str, Entry] = {}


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
    if not texts:
        raise InputError(
            "this zip has no corpusjson folder, so it is not an Oracc export",
            "Unpack a zip of ATF files and name its folder. Save a Word or Excel file as plain text.",
        )

    def content(path: PurePosixPath) -> bytes:
        with archive.open(members[path]) as member:
            return member.read(members[path].file_size + 1)  # bounded, should the size be a lie

    entries: dict[str, Entry] = {}
    for path in catalogues:
        try:
            entries |= msgspec.json.decode(content(path), type=Catalogue).members
        except msgspec.DecodeError as error:
            batch.report("warning", Origin(f"{file}/{path}"), f"no titles: {reason(error)}", _AGAIN)
    for path in texts:
        origin, entry = Origin(f"{file}/{path}"), entries.get(path.stem, Entry())
        try:
            found = tablet(content(path), origin, reader, batch)
        except InputError as error:
            batch.report("error", origin, error.message, error.hint)
        else:
            found.title, found.period, found.genre = entry.designation, entry.period, entry.genre
            yield found


def tablet(data: bytes, origin: Origin, reader: LineReader, batch: Batch) -> Tablet:
    """One file of a `corpusjson` folder. Oracc leaves it empty for a text without a transliteration."""
    try:
        root = msgspec.json.decode(data, type=Node) if data.strip() else Node()
        lines = list(_lines(root))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"this is not a text of Oracc's: {reason(error)}", _AGAIN) from None
    id = root.textid or PurePosixPath(origin.file).stem
    found = Tablet(oracc_id(id, root.project), origin, is_composite=id.startswith("Q"))
    for label, place, in_colophon, words in lines:
        row = reader.read(plain(" ".join(_words(words))))
        found.lines.append(TextLine(row, label, place, in_colophon))
        for message, hint in dict.fromkeys(row.faults):
            batch.report("warning", origin, f"line {f'{place} {label}'.strip()}: {message}", hint)
    return found


def _walk(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node.choices[0] if node.choices else node
        waiting += node.cdl[::-1]


def _lines(root: Node) -> Iterator[tuple[str, str, bool, list[Node]]]:
    """Each line's label, its place, whether it is in a colophon, and its words, which fill in afterwards."""
    place = Place()
    words: list[Node] = []
    for node in _walk(root):
        if node.type == "line-start":
            words = []
            yield plain(node.n or node.label), str(place), place.in_colophon, words
        elif node.type == "punct" or node.node == "l":
            # A spelling that stands for two words has a node for each.
            if not (words and node.ref and node.ref == words[-1].ref):
                words.append(node)
        elif node.type == "discourse":
            place.in_colophon = node.subtype == "colophon"
        elif node.type == "column":
            place.column = plain(node.label.rpartition(" ")[2] or node.n)
        elif node.type in SIDES or node.type == "surface":
            place.move(f"@{node.subtype or node.type}")


def _words(nodes: list[Node]) -> Iterator[str]:
    depth = 0
    for node in nodes:
        if node.f is None or not node.f.gdl:
            yield node.frag
        elif node.f.lang.endswith(("-949", "grc")):  # normalised, or Greek
            yield "..."
        else:
            word = _Word(_BRACKETS.sub("", node.frag), depth)
            yield word.written(node.f.gdl).rstrip("-.+")
        depth = max(depth + node.frag.count("<") - node.frag.count(">"), 0)


class _Word:
    """Signs that the editor supplied are among the graphemes. Only the display form's `<…>` tells which."""

    def __init__(self, display: str, depth: int) -> None:
        self.display = display
        self.depth = depth
        self.at = 0

    def written(self, graphemes: tuple[Grapheme, ...]) -> str:
        parts = []
        for grapheme, following in zip(graphemes, [*graphemes[1:], None], strict=False):
            if grapheme.det:
                parts.append(f"{{{'+' * (grapheme.det == 'phonetic')}{self.written(grapheme.seq)}}}")
            elif text := grapheme.text:
                marked = _MARKED.get(grapheme.damage, "{}").format(text)
                parts.append("" if self._is_supplied(text) else marked)
            else:
                parts.append(self.written(grapheme.group or grapheme.seq))
            if following and grapheme.delim in ("-", ".", "+"):
                parts.append(grapheme.delim)
            elif following and not grapheme.det and not following.det:
                parts.append("-")
        return "".join(parts)

    def _is_supplied(self, text: str) -> bool:
        if not self.depth and "<" not in self.display:
            return False
        sign = re.split(r"[!(]", text)[0]
        start = self.display.find(sign, self.at)
        if start >= 0:
            skipped = self.display[self.at : start]
            self.depth += skipped.count("<") - skipped.count(">")
            self.at = start + len(sign)
        return self.depth > 0
