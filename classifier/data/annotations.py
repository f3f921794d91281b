"""The files in which people mark signs: CSV, eBL's gt, COCO and annotation records, and Cuneur's polygons."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from classifier.images import Box
from indexer.core.errors import InputError, Problem
from indexer.core.files import read_text
from indexer.formats.spreadsheets import tables

SUFFIXES = (".csv", ".tsv", ".txt", ".json")
IMAGE_COLUMNS = ("photo", "file", "image", "tablet_cdli")
LABEL_COLUMNS = ("sign", "label", "mzl_label")
NO_SIGNS = ("blank", "surfaceatline", "rulingdollarline", "columnatline", "struct")
"""eBL's kinds of boxes that hold no sign. Its exports write a box's kind as its label."""
MACHINES = ("predicted", "ocr")
"""Its kinds of boxes that no person drew."""
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-?\d+)?")


@dataclass(frozen=True, slots=True)
class Annotation:
    """One sign as its file gives it. `image` may lack a suffix. Without a box, the image is a ready crop."""

    image: str
    box: Box | None
    label: str
    line: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    in_percent: bool = False

    @property
    def kind(self) -> str:
        return self.columns.get("type", self.label).lower().replace("_", "")

    @property
    def turn(self) -> int:
        """The degrees clockwise by which the sign lies turned."""
        return int(self.columns.get("turn") or 0) % 360

    def in_pixels(self, size: tuple[int, int]) -> Box:
        """The box on an image of this size."""
        assert self.box
        if not self.in_percent:
            return self.box
        return Box(*(value * side / 100 for value, side in zip(self.box, size * 2, strict=True)))


def read_annotations(path: Path) -> tuple[list[Annotation], list[Problem]]:
    text = read_text(path)
    found = list((_json if path.suffix.lower() == ".json" else _table)(path, text))
    marks = [one for one in found if isinstance(one, Annotation) and one.kind not in NO_SIGNS]
    problems = [one for one in found if isinstance(one, Problem)]
    if count := sum(mark.kind in MACHINES for mark in marks):
        message = f"{count} of its boxes are left out, as a machine drew them (Predicted, OCR)"
        problems.append(Problem("note", str(path), None, message))
    return [mark for mark in marks if mark.kind not in MACHINES], problems


def _table(path: Path, text: str) -> Iterator[Annotation | Problem]:
    """A CSV file. One that names no images, like eBL's gt files, is about the photo whose name it has."""
    rows = next((rows for _, rows in tables(path, _starts_a_table)), [])
    if text.strip() and not rows:
        raise InputError(
            f"{path}: neither a header nor boxes found",
            "A table of crops has the columns file and sign; one of boxes has photo, x, y, w, h and sign.",
        )
    header: list[str] = []
    for line, cells in enumerate(rows, 1):
        names = _names(cells)
        header = header or _header(path, line, names)
        if header and any(cells) and names != header and not _holds_no_sign(names):
            try:
                yield _row(header, cells, line, photo_of(path))
            except InputError as error:
                yield Problem("error", str(path), line, error.message, error.hint)


def _holds_no_sign(names: Sequence[str]) -> bool:
    """Whether a row of a gt file marks something else than a sign. Such a box may have no size."""
    return "".join(names[4:5]).replace("_", "") in NO_SIGNS


def photo_of(path: Path) -> str:
    """The photo that a file is about if it names none: `K.123` for `gt_K.123.txt`."""
    return path.stem.removeprefix("gt_")


def _names(cells: Sequence[str]) -> list[str]:
    return [{"width": "w", "height": "h"}.get(name, name) for name in map(str.lower, cells)]


def _numbers(cells: Sequence[str]) -> int:
    """How many of the first four cells hold one."""
    return sum(bool(NUMBER.fullmatch(cell.replace(",", "."))) for cell in cells[:4])


def _is_header(cells: Sequence[str]) -> bool:
    return not {*IMAGE_COLUMNS, "x"}.isdisjoint(_names(cells))


def _starts_a_table(cells: Sequence[str]) -> bool:
    return _is_header(cells) or _numbers(cells) == 4


def _header(path: Path, line: int, names: list[str]) -> list[str]:
    """The columns' names, or nothing for a title or an empty row above them."""
    if _numbers(names) >= 3:  # a box with a slip in it is no title
        return [*"xywh", "sign"]
    if not _is_header(names):
        return []
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f'{path}:{line}: two columns are called "{twice[0]}"', "Rename one of them.")
    missing = [name for name in "xywh" if name not in names]
    if missing and "bbox" not in names and ("x" in names or "y" in names or "photo" in names):
        raise InputError(f"{path}:{line}: no column {', '.join(missing)}", "A box needs x, y, w and h.")
    return names


def _row(header: list[str], cells: list[str], line: int, stem: str) -> Annotation:
    if any(cells[len(header) :]):
        raise InputError("more cells than the header has columns", "Put quotes around a cell with a comma.")
    row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    image = next((row.pop(name) for name in IMAGE_COLUMNS if name in row), stem)
    if not image:
        raise InputError("the row names no image", "Fill in the file's name.")
    label = next((row.pop(name) for name in LABEL_COLUMNS if name in row), "")
    if "mzl_label" in header and label.isdigit():
        label = f"MZL{label}"
    if not re.fullmatch(r"(-?\d{1,3})?", row.get("turn", "")):
        raise InputError(f'"{row["turn"]}" is no turn', "Write whole degrees clockwise, such as 90.")
    box = None
    if "bbox" in row:  # Heidelberg's two corners
        left, top, right, bottom = Box.parse(row.pop("bbox"))
        box = Box.parse(f"{left},{top},{right - left},{bottom - top}")
        row["split"] = row.pop("collection", "")
    elif "x" in row:
        numbers = [row.pop(name).replace(",", ".") for name in "xywh"]
        box = Box.parse(",".join(numbers)) if any(numbers) or "file" not in header else None
    return Annotation(image, box, label, line, row)


def _json(path: Path, text: str) -> Iterator[Annotation | Problem]:
    hint = "JSON annotations are eBL's records, a COCO export, or W3C Web Annotations."
    try:
        data = json.loads(text)
        if isinstance(data, dict) and "images" in data:
            yield from _coco(data)
            return
        single = isinstance(data, dict) and ("annotations" in data or "target" in data)
        if single:
            data = [data]
        elif isinstance(data, dict):
            data = data.values()
        for record in data:
            yield from _ebl(record, path.stem) if "annotations" in record else _w3c(record, path.stem)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not JSON ({error.msg})", hint) from None
    except KeyError as error:
        raise InputError(f"{path}: an annotation lacks {error}", hint) from None
    except (TypeError, AttributeError, ValueError, IndexError, RecursionError):
        raise InputError(f"{path}: these are not annotations of signs", hint) from None


def _coco(data: dict[str, Any]) -> Iterator[Annotation]:
    images = {image["id"]: str(image["file_name"]) for image in data["images"]}
    # eBL's export for detection has the one category "text", which is no sign.
    labels = {kind["id"]: str(kind["name"]) for kind in data["categories"] if kind["name"] != "text"}
    for mark in data["annotations"]:
        box = Box(*map(float, mark["bbox"]))
        yield Annotation(images[mark["image_id"]], box, labels.get(mark["category_id"], ""))


def _ebl(record: dict[str, Any], stem: str) -> Iterator[Annotation]:
    for mark in record["annotations"]:
        data, geometry = mark["data"], mark["geometry"]
        box = Box(*(float(geometry[key]) for key in ("x", "y", "width", "height")))
        label = "" if data.get("type") == "UnclearSign" else data.get("signName") or data.get("value", "")
        columns = {"type": str(data["type"])} if "type" in data else {}
        yield Annotation(
            str(record.get("fragmentNumber", stem)), box, str(label), None, columns, in_percent=True
        )


def _w3c(record: dict[str, Any], image: str) -> Iterator[Annotation]:
    bodies = record["body"] if isinstance(record["body"], list) else [record["body"]]
    values = {body.get("purpose", "").lower(): body.get("value") for body in bodies}
    if not values.get("transliteration") or "wedgeindex" in values:
        return
    selector = record["target"]["selector"]["value"]
    if selector.startswith("xywh="):
        box = Box(*map(float, NUMBER.findall(selector)))
    else:
        numbers = [float(n) for n in NUMBER.findall(re.findall(r"points=[\"']([^\"']*)", selector)[0])]
        xs, ys = numbers[::2], numbers[1::2]
        box = Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
    yield Annotation(image, box, str(values["transliteration"]))
