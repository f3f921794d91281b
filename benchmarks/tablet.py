"""How well `parallels`, `gaps`, `transliterate` and `genre` agree with eBL's editors.

GABARI_DATA=... python -m benchmarks.tablet parallels|gaps|clay|readings|genres|photos
"""

import argparse
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace

from benchmarks.photos import DATA, IMAGES, chosen_photos, sign_errors
from classifier.images import open_photo
from classifier.reading.reader import Reader
from classifier.training.weak_labels import visible_lines
from gabari import Fragment, Restoration, Workspace
from indexer.arrays.lattice import UNREADABLE, flatten
from indexer.background import ngram_model
from indexer.text.citations import citations
from indexer.text.documents import CONTINUED, GAP
from searcher.evaluation.fitting_tablets import broken_off, third_of, unrestored
from searcher.tablet.spellings import JOINING

BANDS = (0.3, 0.5, 0.8, 1.0)
"""Of probability."""

Outcomes = defaultdict[str, list[bool]]


def print_shares(outcomes: Outcomes) -> None:
    for title, cases in sorted(outcomes.items()):
        print(f"{title}: {np.mean(cases):.1%} of {len(cases):,}")


def note_band(outcomes: Outcomes, p: float, is_right: bool) -> None:
    for least, most in pairwise(BANDS):
        outcomes[f"Given {least:.0%} to {most:.0%}"].append(least <= p < most)
        if least <= p < most:
            outcomes[f"Given {least:.0%} to {most:.0%}, right"].append(is_right)


def edited(workspace: Workspace) -> list[Fragment]:
    """Adds eBL's transliterations in the place of their bare signs."""
    workspace.add(signs=DATA / "signs/ebl-signs.json", fragments=DATA / "atf/ebl-fragments.jsonl")
    return [one for one in map(workspace.fragment, sorted(workspace.ids("fragment"))) if one.readings]


def held_out(workspace: Workspace) -> Iterator[Fragment]:
    """The tablets that no number was fitted to. The workspace has only the signs of each one's third."""
    tablets = edited(workspace)
    for third in (1, 2):
        asked = [one for one in tablets if third_of(one.id) == third]
        workspace.put(Fragment(id=one.id, signs=one.signs) for one in asked)
        yield from asked
        workspace.put(asked)


def print_parallels(workspace: Workspace) -> None:
    """The share of the editors' `// F` lines whose tablet is listed for that line, if the corpus has it."""
    tablets, outcomes = edited(workspace), Outcomes(list)
    stored = set(workspace.ids("fragment"))
    for tablet in tablets:
        cited = [
            (one.line + 1, one.name)
            for one in citations(tablet)
            if one.line is not None and one.kind == "fragment" and one.name in stored - {tablet.id}
        ]
        outcomes["Tablets that cite one"].append(bool(cited))
        for title, top in (("Among the first five", 5), ("Listed by default", None)) if cited else ():
            rows = workspace.parallels(replace(tablet, parallels=()), top=top)
            listed = {(row.line_index, row.match) for row in rows}
            outcomes[title] += [one in listed for one in cited]
    print_shares(outcomes)


def lost_ends(tablet: Fragment) -> Iterator[tuple[tuple[int, int], int, list[str]]]:
    """For the restored ends of lines: line and gap, the step into the break, and the signs in that order."""
    lines = zip(tablet.states.split("\n"), tablet.signs.split("\n"), strict=True)
    for line, (states, written) in enumerate(lines, 1):
        signs = iter(written.split())
        cells = ["X" if state == GAP else next(signs) for state in states]
        for gap, lost in enumerate(re.finditer(r"[r.]+", states), 1):
            if (lost.start() == 0) != (lost.end() == len(states)):
                step = 1 if lost.start() else -1
                outwards = cells[lost.start() - 1 :] if step > 0 else cells[lost.end() :: -1]
                if answer := list(takewhile(lambda sign: sign not in UNREADABLE, outwards))[1:]:
                    yield (line, gap), step, answer


def by_gap(rows: Iterable[Restoration]) -> defaultdict[tuple[int, int], list[Restoration]]:
    found = defaultdict(list)
    for row in rows:
        found[row.line_index, row.gap].append(row)
    return found


def print_gaps(workspace: Workspace, *, of_clay: bool = False) -> None:
    """Asks for what editors have restored; or `of_clay`, for legible signs that are broken off."""
    outcomes, random = Outcomes(list), Random(1)
    for tablet in [one for one in edited(workspace) if third_of(one.id)]:
        whole = broken_off(tablet, random) if of_clay else tablet
        if not (asked := list(lost_ends(whole))):
            continue
        guessed, listed = (by_gap(workspace.gaps(unrestored(whole), top=top)) for top in (5, None))
        for gap, step, answer in asked:
            guesses = [row.signs.split()[::step] for row in guessed[gap]] or [[]]
            outcomes["Next sign, first guess"].append(guesses[0][:1] == answer[:1])
            outcomes["Next sign, five guesses"].append(answer[:1] in [signs[:1] for signs in guesses])
            if len(answer) >= 3:
                outcomes["Three signs, first guess"].append(guesses[0][:3] == answer[:3])
            p, signs = next(((row.p, row.signs.split()[::step]) for row in listed[gap]), (0, []))
            note_band(outcomes, p, signs[: len(answer)] == answer[: len(signs)])
    print_shares(outcomes)


def print_readings(workspace: Workspace) -> None:
    outcomes, unmarked = Outcomes(list), str.maketrans("", "", JOINING + ":{}?!*")
    for tablet in held_out(workspace):
        read = workspace.transliterate(tablet.id).fragment.readings.split()
        for sign, theirs, ours in zip(tablet.signs.split(), tablet.readings.split(), read, strict=True):
            if sign not in UNREADABLE and theirs != CONTINUED:
                is_right = ours.translate(unmarked) == theirs.translate(unmarked)
                outcomes["Reading"].append(is_right)
                ends_alike = (ours[-1] in JOINING) == (theirs[-1] in JOINING)
                outcomes["Reading and word division"].append(is_right and ends_alike)
    print_shares(outcomes)


def print_genres(workspace: Workspace) -> None:
    outcomes = Outcomes(list)
    for tablet in held_out(workspace):
        if paths := [one.path for one in tablet.genres if not one.uncertain and len(one.path) > 1]:
            rows = workspace.genre(tablet.id, top=1)
            p, ours = (rows[0].p, tuple(rows[0].genre.split(" > "))) if rows else (0, ())
            for steps in (2, 3):
                if deep := [path[:steps] for path in paths if len(path) >= steps]:
                    outcomes[f"First {steps} steps"].append(ours[:steps] in deep)
            note_band(outcomes, p, any(path[: len(ours)] == ours[: len(path)] for path in paths))
    print_shares(outcomes)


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
    measures = {
        "parallels": print_parallels,
        "gaps": print_gaps,
        "clay": partial(print_gaps, of_clay=True),
        "readings": print_readings,
        "genres": print_genres,
        "photos": print_corrections,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    measure = measures[parser.parse_args().measure]
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder)) as workspace:
        workspace.add(chapters=DATA / "ebl/chapters.jsonl", fragments=DATA / "ebl/fragments.jsonl")
        measure(workspace)
