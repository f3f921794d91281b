"""How often `parallels` has what editors cite, and how much a duplicate corrects a photo's reading.

GABARI_DATA=... python -m benchmarks.tablet parallels|photos
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.photos import DATA, IMAGES, chosen_photos, sign_errors
from classifier.images import open_photo
from classifier.reading.reader import Reader
from classifier.training.weak_labels import visible_lines
from gabari import Workspace
from indexer.arrays.lattice import flatten
from indexer.background import ngram_model
from indexer.text.citations import citations


def print_parallels(workspace: Workspace) -> None:
    """The share of the editors' `// F` lines whose tablet is listed for that line, if the corpus has it."""
    workspace.add(signs=DATA / "signs/ebl-signs.json", fragments=DATA / "atf/ebl-fragments.jsonl")
    stored = set(workspace.ids("fragment"))
    is_listed: dict[int | None, list[bool]] = {5: [], None: []}
    citing = set()
    for tablet in map(workspace.fragment, sorted(stored)):
        cited = [
            (one.line + 1, one.name)
            for one in citations(tablet)
            if one.line is not None
            and one.kind == "fragment"
            and one.name in stored
            and one.name != tablet.id
        ]
        for top in is_listed if cited else ():
            listed = {(row.line_index, row.match) for row in workspace.parallels(tablet, top=top)}
            is_listed[top] += [one in listed for one in cited]
            citing.add(tablet.id)
    print(f"{len(is_listed[5])} lines of {len(citing)} tablets")
    print(f"Among the first five: {np.mean(is_listed[5]):.1%}; by default: {np.mean(is_listed[None]):.1%}")


def print_corrections(workspace: Workspace) -> None:
    """The sign errors on the test photos before and after. Their own transliterations are taken out."""
    stored = set(workspace.ids("fragment"))
    photos = [row for row in chosen_photos([]) if row["fragment"] in stored]
    own = {row["fragment"]: workspace.fragment(row["fragment"]) for row in photos}
    with workspace._storage.reading() as corpus:
        counts = ngram_model.without(corpus.backend.index.background(), flatten(own.values()))
    reader = Reader(None, partial(ngram_model.language_odds, counts))
    for id in own:
        workspace.remove(id)

    rows = []
    for row in photos:
        photo, text = open_photo(IMAGES / "photos" / row["photo"]), visible_lines(own[row["fragment"]])
        reading = reader.compose(photo, "photo", reader.find(photo))
        chosen = workspace.transliterate(reading, sign_names=True)
        (before, _, signs), (after, _, _) = sign_errors(reading, text), sign_errors(chosen.fragment, text)
        rows.append((before, after, signs, chosen.corrected))
        print(f"{row['fragment']}: {chosen.corrected} changed; {before} errors, then {after}, of {signs}")
    for title, some in (("All", rows), ("Changed", [row for row in rows if row[-1]])):
        before, after, signs, changed = np.sum(some or [(0, 0, 1, 0)], axis=0)
        print(f"{title} {len(some)} photos: {changed} of {signs} signs changed", end="; ")
        print(f"errors {before / signs:.1%}, then {after / signs:.1%}")


if __name__ == "__main__":
    measures = {"parallels": print_parallels, "photos": print_corrections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    measure = measures[parser.parse_args().measure]
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder)) as workspace:
        workspace.add(chapters=DATA / "ebl/chapters.jsonl", fragments=DATA / "ebl/fragments.jsonl")
        measure(workspace)
