"""All the analyses on one page that needs no other file."""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image, ImageOps

from classifier.report import analyses
from classifier.report.analyses import Models
from classifier.report.evaluation import Predictions
from classifier.signs.crops import Frame, cut_all
from indexer.core.outputs import output_file

COLUMNS = ("provenience", "period", "visualisation", "visualization", "set")
MAX_POINTS = 3000
CELLS = 26
"""Thumbnails along each side of the map."""
COLOURED = 20
"""The commonest signs, which get a colour of their own there."""


def write_report(
    path: Path, models: Models, data: Sequence[Path], where: Sequence[str], columns: Sequence[str]
) -> None:
    """Write the report on these models as HTML.

    `data` and `where` gave the test signs. `columns` are tabled besides the usual ones.
    """
    first = next(iter(models.values()))[0]
    usual = [column for column in COLUMNS if any(one.get(column) for one in first.instances)]
    by_column = {c: analyses.table(models, c) for c in dict.fromkeys([*usual, *map(str.lower, columns)])}
    pages = Environment(
        loader=PackageLoader("classifier.report", "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html").render(
        models=models,
        data=data,
        where=where,
        date=date.today(),
        version=version("gabari"),
        worst=analyses.worst_classes(models),
        judged=analyses.JUDGED,
        table=lambda by: analyses.table(models, by),
        by_column=by_column,
        kept={name: analyses.kept_elsewhere(runs) for name, runs in models.items()},
        grid=(analyses.ROWS, analyses.COLUMNS),
        places=analyses.POSITIONS,
        map=_map(first) if len(first.instances) > 3 else None,
    )
    with output_file(path, edition_of=("report", [*models], data, where), inputs=data) as draft:
        draft.write_text(page, encoding="utf-8")


def _map(run: Predictions) -> dict[str, Any]:
    """t-SNE of the features: a point for each sign, and a thumbnail for the first in each cell."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    chosen = np.random.default_rng(0).permutation(len(run.instances))[:MAX_POINTS]
    features = run.features[chosen]
    reduced = PCA(min(50, *features.shape), random_state=0).fit_transform(features)
    perplexity = min(30, (len(chosen) - 1) / 3)
    places = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(reduced)
    places = 0.999 * (places - places.min(0)) / np.ptp(places, 0).clip(1e-9)
    titles = np.array(analyses.titles(run))[chosen]
    commonest = [title for title, _ in Counter(titles).most_common(COLOURED)]
    # Steps of the golden angle keep the hues of any few signs far apart.
    hues = {title: round(137.5 * index) % 360 for index, title in enumerate(commonest)}
    cells, firsts = np.unique((places * CELLS).astype(int), axis=0, return_index=True)
    shown = [run.instances[index] for index in chosen[firsts]]
    kept, pixels, _ = cut_all(shown, Frame(48, 48, square=True))
    crops = dict(zip(map(id, kept), pixels, strict=True))
    return {
        "cells": CELLS,
        "points": [(x, y, title, hues.get(title)) for (x, y), title in zip(places, titles, strict=True)],
        "labels": [(*np.median(places[titles == title], 0), title.split(" (")[0]) for title in commonest],
        "thumbnails": [
            (x, y, titles[index], _jpeg(Image.fromarray(crops[id(one)][0])))
            for (x, y), index, one in zip(cells, firsts, shown, strict=True)
        ],
    }


def _jpeg(image: Image.Image) -> str:
    file = io.BytesIO()
    ImageOps.autocontrast(image, 1).save(file, "JPEG")
    return base64.b64encode(file.getvalue()).decode()
