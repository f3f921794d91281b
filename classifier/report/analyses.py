"""The study's tables. Accuracies are percentages: the mean over a model's runs, and their deviation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.data.instances import Instance, check_column, select
from classifier.images import Box, open_photo
from classifier.report.evaluation import Predictions
from indexer.core.errors import InputError
from indexer.core.wording import glossed
from indexer.text.usual_names import usual_name

TableRow = dict[str, Any]
Models = Mapping[str, Sequence[Predictions]]
Subsets = Mapping[str, NDArray[np.bool_]]

FREQUENCIES = {"0": 0, "1–4": 1, "5–9": 5, "10–19": 10, "20–49": 20, "50–99": 50, "100–199": 100, "200+": 200}
ROWS, COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")
POSITIONS = [f"{row} {column}" for row in ROWS for column in COLUMNS]
COMMON = 20
JUDGED = 5


def table(models: Models, by: str = "") -> list[TableRow]:
    """`by` is class, frequency, position, confidence, confusion, a column, or nothing for the summary."""
    by = by.strip().lower()
    rows = []
    for name, runs in models.items():
        found = _confusions(runs) if by == "confusion" else _accuracies(runs, by)
        rows += [{"model": name, **row} for row in found]
    return rows


def _accuracies(runs: Sequence[Predictions], by: str) -> list[TableRow]:
    measured = defaultdict(list)
    for run in runs:
        for group, members in _subsets(run, by).items():
            if members.any():
                ranks, first_p = run.ranks[members], run.probabilities[members].max(1)
                measured[group].append((len(ranks), (ranks <= 1).mean(), (ranks <= 5).mean(), first_p.mean()))
    rows = []
    for group, values in measured.items():
        counts, top1, top5, first_p = np.array(values).T
        row: TableRow = {by or "classes": group, "signs": round(counts.mean())}
        for name, shares in (("top1", top1), ("top5", top5)):
            row[name] = _percent(shares.mean())
            row[f"{name}_sd"] = _percent(shares.std(ddof=1)) if len(shares) > 1 else None
        rows.append(row | {"mean_p": _percent(first_p.mean())})
    return rows


def _percent(share: float) -> float:
    return round(100 * float(share), 1)


def _subsets(run: Predictions, by: str) -> Subsets:
    if not by:
        common = run.frequencies >= COMMON
        return {
            f"{COMMON} or more instances": common,
            "rarer": ~common & (run.truth >= 0),
            "not in the model": run.truth < 0,
            "all": np.ones(len(common), bool),
        }
    if by == "frequency":
        bins = np.digitize(run.frequencies, list(FREQUENCIES.values())) - 1
        return {name: bins == index for index, name in enumerate(FREQUENCIES)}
    if by == "confidence":
        bins = np.minimum(run.probabilities.max(1) * 5, 4).astype(int)
        return {f"{20 * index}–{20 * index + 20}%": bins == index for index in range(5)}
    if by == "position":
        values = [one.get("position") or _position(one) for one in run.instances]
        order = list(dict.fromkeys([*POSITIONS, *sorted(filter(None, values))]))
    else:
        if by == "class":
            values = titles(run)
        else:
            column = check_column(run.instances, by)
            values = [one.get(column) or "(none)" for one in run.instances]
        order = [value for value, _ in Counter(sorted(values)).most_common()]
    each = np.array(values)
    return {value: each == value for value in order}


def _class_titles(run: Predictions) -> list[str]:
    return [glossed(s.usual_name, s.token) for s in run.settings.signs]


def titles(run: Predictions) -> list[str]:
    """Each instance's right sign, as a reader wants to see it."""
    known = _class_titles(run)
    others = {one.sign: usual_name(one.sign, run.table) for one in run.instances}
    others = {token: glossed(name, token) for token, name in others.items()}
    return [
        known[at] if at >= 0 else others[one.sign] for at, one in zip(run.truth, run.instances, strict=True)
    ]


def _confusions(runs: Sequence[Predictions], count: int | None = 20) -> list[TableRow]:
    totals: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for run in runs:
        known, right = _class_titles(run), titles(run)
        totals.update(right)
        answers = [known[index] for index in run.probabilities.argmax(1)]
        pairs.update(sorted(pair for pair in zip(right, answers, strict=True) if pair[0] != pair[1]))
    return [
        {"sign": sign, "taken_for": other, "times": times, "share": _percent(times / totals[sign])}
        for (sign, other), times in pairs.most_common(count)
    ]


def worst_classes(models: Models, count: int = 15) -> list[TableRow]:
    """Of the first model's classes with enough signs to judge by, those with the lowest top-1."""
    name, runs = next(iter(models.items()))
    mistaken = {row["sign"]: row["taken_for"] for row in reversed(_confusions(runs, None))}
    rows = [row for row in table({name: runs}, "class") if row["signs"] >= JUDGED and row["top1"] < 100]
    rows.sort(key=lambda row: row["top1"])
    return [row | {"taken_for": mistaken[row["class"]]} for row in rows[:count] if row["class"] in mistaken]


def kept_elsewhere(runs: Sequence[Predictions]) -> float | None:
    """Top-1 outside the selection that a model was trained on, as a percentage of its top-1 inside."""
    shares = []
    for run in runs:
        try:
            home = set(map(id, select(run.instances, run.settings.where)))
        except InputError:  # the test signs have nothing from there
            return None
        inside, right = np.array([id(one) in home for one in run.instances]), run.ranks <= 1
        if inside.all() or not right[inside].any():
            return None
        shares.append(right[~inside].mean() / right[inside].mean())
    return _percent(float(np.mean(shares)))


def _position(one: Instance) -> str:
    """The cell of a 3×3 grid over the side of the tablet that the sign is on."""
    if not one.box:
        return ""
    x, y = one.box.x + one.box.w / 2, one.box.y + one.box.h / 2
    for side in _sides(one.image):
        if 0 <= x - side.x < side.w and 0 <= y - side.y < side.h:
            return f"{ROWS[int(3 * (y - side.y) / side.h)]} {COLUMNS[int(3 * (x - side.x) / side.w)]}"
    return ""


@lru_cache(4096)
def _sides(photo: Path) -> list[Box]:
    """The patches that stand out from a black or white ground, smallest first."""
    from scipy import ndimage

    image = open_photo(photo)
    factor = max(1, max(image.size) // 400)
    grey = np.asarray(image.reduce(factor))
    # Eroding parts the views of a composite where their corners touch.
    clay = ndimage.binary_opening(ndimage.binary_fill_holes((grey > 24) & (grey < 248)), iterations=4)
    sides = [
        Box(*(factor * value for value in (xs.start, ys.start, xs.stop - xs.start, ys.stop - ys.start)))
        for ys, xs in ndimage.find_objects(ndimage.label(clay)[0])
    ]
    return sorted(sides, key=lambda side: side.w * side.h)
