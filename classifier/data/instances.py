"""A labelled sign, and choosing among such by their columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from classifier.images import Box
from indexer.core.errors import InputError


@dataclass(frozen=True, slots=True)
class Instance:
    """One sign on one image. Without a box the image is a ready crop; an unread sign has the token ""."""

    image: Path
    box: Box | None
    sign: str
    tablet: str
    columns: Mapping[str, str] = field(default_factory=dict)

    def get(self, column: str) -> str:
        return {"tablet": self.tablet, "abz": self.sign}.get(column) or self.columns.get(column, "")

    @property
    def split(self) -> str:
        return self.get("split").lower()

    @property
    def turn(self) -> int:
        """The degrees clockwise by which the sign lies turned on its photo."""
        return int(self.get("turn") or 0) % 360 if self.box else 0

    @property
    def mark(self) -> tuple[str, Box | None, str]:
        """What a model learns from, wherever the image's folder is."""
        return self.image.name, self.box, self.sign


def check_column(instances: Sequence[Instance], column: str) -> str:
    """The column's name as instances know it."""
    columns = {"tablet", "abz"}.union(*(one.columns for one in instances))
    if column.strip().lower() not in columns:
        raise InputError(f'the data has no column "{column}"', f"It has: {', '.join(sorted(columns))}.")
    return column.strip().lower()


def select(instances: Sequence[Instance], where: Iterable[str]) -> list[Instance]:
    """Those that meet every condition: `period=Neo-Assyrian`, `provenience=Ur,Uruk` or `split!=test`."""
    chosen = list(instances)
    for condition in where:
        parts = re.fullmatch(r"(.+?)(!?=)(.*)", condition)
        if not parts:
            raise InputError(f'"{condition}" is no condition', "Write COLUMN=VALUE,VALUE or COLUMN!=VALUE.")
        name, operator, listed = parts.groups()
        column = check_column(instances, name)
        present = {one.get(column).casefold(): one.get(column) for one in instances}
        whole = listed.strip().casefold()  # museum numbers have commas of their own
        values = {whole} if whole in present else {value.strip() for value in whole.split(",")}
        wanted = operator == "="
        if wanted and (absent := sorted(values - present.keys())):
            known = ", ".join(sorted(filter(None, present.values()))[:20])
            raise InputError(f'no sign has the {column} "{absent[0]}"', f"There are: {known}.")
        chosen = [one for one in chosen if (one.get(column).casefold() in values) == wanted]
    return chosen


def on_tablets(instances: Sequence[Instance], tablets: Iterable[str]) -> list[Instance]:
    return [one for tablet in dict.fromkeys(tablets) for one in select(instances, [f"tablet={tablet}"])]


def held_out_tablets(instances: Iterable[Instance]) -> set[str]:
    """Those with a row that is marked as test. No model may learn from any of their signs."""
    return {one.tablet for one in instances if one.split == "test"}
