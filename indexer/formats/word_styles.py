"""What a Word document's styles and automatic numbering do to its text."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

Properties = dict[str, Any]
"""Elements by their names, such as `vertAlign`."""

_HIDING = ("vanish", "strike", "dstrike")
_LEVELS = 9


def value(element: Any, default: str = "") -> str:
    return default if element is None else str(element.get(f"{W}val", default))


def _named(parent: Any) -> Properties:
    children = () if parent is None else parent.iterchildren(f"{W}*")
    return {child.tag.removeprefix(W): child for child in children}


class Look(NamedTuple):
    """How a run shows."""

    height: str
    """`superscript`, `subscript`, or anything else for the line itself."""
    is_hidden: bool
    font: str


class Styles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in styles.iterchildren(f"{W}style")}
        self._known: dict[tuple[str, str], Properties] = {}

    def run(self, run: Any, paragraph: Any) -> Look:
        own = _named(run.find(f"{W}rPr"))
        of_paragraph = self._inherited(value(paragraph.find(f"{W}pPr/{W}pStyle")), f"{W}rPr")
        found = of_paragraph | self._inherited(value(own.get("rStyle")), f"{W}rPr") | own
        is_hidden = any(name in found and value(found[name]) not in ("0", "false", "off") for name in _HIDING)
        font = found["rFonts"].get(f"{W}ascii", "") if "rFonts" in found else ""
        return Look(_height(found), is_hidden, font)

    def paragraph(self, paragraph: Any) -> Properties:
        """The properties of its automatic number."""
        style, path = value(paragraph.find(f"{W}pPr/{W}pStyle")), f"{W}pPr/{W}numPr"
        return self._inherited(style, path) | _named(paragraph.find(path))

    def _inherited(self, id: str, path: str) -> Properties:
        """The properties at this path in a style, and in those on which it is based."""
        if (id, path) not in self._known:
            found: Properties = {}
            base, seen = id, set()
            while base in self._by_id and base not in seen:
                seen.add(base)
                found = _named(self._by_id[base].find(path)) | found
                base = value(self._by_id[base].find(f"{W}basedOn"))
            self._known[id, path] = found
        return self._known[id, path]


def _height(properties: Properties) -> str:
    """Some raise letters by points rather than as superscript."""
    if (aligned := value(properties.get("vertAlign"), "baseline")) != "baseline":
        return aligned
    shift = value(properties.get("position"), "0")
    if shift.strip("-") in ("0", "1"):
        return "baseline"
    return "subscript" if shift.startswith("-") else "superscript"


class ListCounter:
    """Counts the paragraphs of each list as they come."""

    def __init__(self, parts: Sequence[Any]) -> None:
        def by_id(tag: str) -> dict[str, Any]:
            return {one.get(f"{W}{tag}Id"): one for part in parts for one in part.iterchildren(f"{W}{tag}")}

        self._lists, self._definitions = by_id("num"), by_id("abstractNum")
        self._counts: dict[str, dict[int, int]] = {}
        """By definition and level. Lists of one definition count on from one another."""
        self._begun: set[tuple[str, int]] = set()

    def label(self, properties: Properties) -> str:
        """What stands before the next paragraph with these properties, with a space after it."""
        id, depth = value(properties.get("numId")), int(value(properties.get("ilvl"), "0"))
        if id not in self._lists or not 0 <= depth < _LEVELS:
            return ""
        level, counts = self._level(id, depth), self._count(id, depth)
        if value(level.get("numFmt")) == "bullet":
            return ""

        def number(place: re.Match[str]) -> str:
            own = int(place[1]) - 1
            return _formatted(counts.get(own, 1), value(self._level(id, own).get("numFmt")))

        label = re.sub("%([1-9])", number, value(level.get("lvlText"))[:40]).strip()
        # A bare number could be taken for a sign.
        return f"{label}. " if label[-1:].isdigit() else f"{label} ".lstrip()

    def _count(self, id: str, depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(value(self._lists[id].find(f"{W}abstractNumId")), {})
        restart = self._override(id, depth).get("startOverride")
        if restart is not None and (id, depth) not in self._begun:
            counts[depth] = int(value(restart, "1"))
        elif depth in counts:
            counts[depth] += 1
        else:
            counts[depth] = int(value(self._level(id, depth).get("start"), "1"))
        self._begun.add((id, depth))
        for deeper in range(depth + 1, _LEVELS):
            counts.pop(deeper, None)
        return counts

    def _override(self, id: str, depth: int) -> Properties:
        return _named(self._lists[id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']"))

    def _level(self, id: str, depth: int) -> Properties:
        if (own := self._override(id, depth).get("lvl")) is not None:
            return _named(own)
        definition = self._definitions.get(value(self._lists[id].find(f"{W}abstractNumId")))
        return {} if definition is None else _named(definition.find(f"{W}lvl[@{W}ilvl='{depth}']"))


def _formatted(count: int, style: str) -> str:
    if style not in ("lowerLetter", "upperLetter") or not 0 < count <= len(ascii_lowercase):
        return str(count)
    letter = ascii_lowercase[count - 1]
    return letter.upper() if style == "upperLetter" else letter
