"""How well real duplicates are found, and formulae passed over. Nothing is planted.

GABARI_DATA=... python -m benchmarks.pairs noted|runs|formulae|prefilter
"""

import argparse
import csv
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.photos import DATA
from gabari import Workspace
from indexer.arrays.lattice import flatten
from indexer.arrays.postings import postings
from indexer.arrays.ragged import owners
from indexer.background.colophons import colophon_lines
from indexer.background.long_runs import long_runs
from indexer.core.progress import silent
from searcher.groups.all_pairs import copy_first, scored

SEED, SAMPLE = 1, 300
RUN, MOST_HOLDERS = 20, 4


def print_found(workspace: Workspace, title: str, pairs: Sequence[tuple[str, str]]) -> None:
    """How often `similar` has the one fragment for the other, asked both ways."""
    rows = [
        row
        for pair in pairs
        for query, match in (pair, pair[::-1])
        for row in workspace.similar(query, top=30)
        if row.match == match
    ]
    first, listed = sum(row.rank <= 10 for row in rows), sum(row.confidence != "weak" for row in rows)
    asked = 2 * len(pairs)
    print(f"{len(pairs)} {title}: {first / asked:.1%} in the top 10, {listed / asked:.1%} possible or strong")


def print_noted(workspace: Workspace) -> None:
    with (DATA / "ebl/duplicates.tsv").open(encoding="utf-8") as file:
        pairs = [(row["fragment"], row["other"]) for row in csv.DictReader(file, delimiter="\t")]
    print_found(workspace, "pairs that eBL's editors note", pairs)


def print_runs(workspace: Workspace) -> None:
    """Pairs with a long run of signs that few others have, by whether gabari takes it for a colophon's."""
    ids = workspace.ids("fragment")
    texts = flatten(workspace.fragments(ids))
    text, in_colophon = owners(texts.text_start()), colophon_lines(texts)[owners(texts.line_start)]
    keys, end = long_runs(texts, RUN)
    found: dict[bool, set[tuple[str, str]]] = {False: set(), True: set()}
    for is_colophon, pairs in found.items():
        own = in_colophon[end] == is_colophon
        holders = postings(keys[own], text[end[own]])
        for start, size in zip(holders.start.tolist(), np.diff(holders.start).tolist(), strict=False):
            if 1 < size <= MOST_HOLDERS:
                pairs.add((ids[holders.items[start]], ids[holders.items[start + size - 1]]))
    for title, pairs in (("in their texts", found[False]), ("only in colophons", found[True] - found[False])):
        sample = Random(SEED).sample(sorted(pairs), min(SAMPLE, len(pairs)))
        print_found(workspace, f"of {len(pairs):,} pairs with {RUN} signs in a row {title}", sample)


def print_formulae(workspace: Workspace) -> None:
    """With the queries to the sun god as chapters: for how many of them one fragment is strong."""
    workspace.add(signs=DATA / "signs/ebl-signs.json", chapters=DATA / "formulaic/saao-saa04.zip")
    queues = workspace.sweep_many(include_hidden=True)
    strong = Counter(hit.fragment for queue in queues for hit in queue if hit.confidence == "strong")
    print(f"{len(queues)} texts have {strong.total()} strong hits, of {len(strong)} fragments")
    print("The most texts for one fragment:", strong.most_common(3))


def print_prefilter(workspace: Workspace) -> None:
    """How many of the pairs that an exhaustive search finds are also found by `similar` and `--all`."""
    ids = workspace.ids("fragment")
    sample = np.random.default_rng(SEED).permutation(len(ids))[:SAMPLE].astype(np.int32)
    with workspace._storage.reading() as corpus:
        others = np.tile(np.arange(len(ids), dtype=np.int32), len(sample))
        keys = copy_first(corpus.backend.index, sample.repeat(len(ids)), others)
        pairs = scored(corpus, keys, silent).pairs
    hidden = {"min_bits": 10, "top": None, "include_hidden": True}
    searches = {
        "similar": [workspace.similar(ids[ordinal], **hidden) for ordinal in sample],
        "similar --all": workspace.similar_all(**hidden),
    }
    for bits in (20, 10):
        reaching = pairs.take(pairs.bits >= bits)
        wanted = {frozenset((ids[a], ids[b])) for a, b in zip(reaching.one, reaching.other, strict=True)}
        for name, queues in searches.items():
            found = wanted & {frozenset((row.query, row.match)) for queue in queues for row in queue}
            share = f", {len(found) / len(wanted):.1%}" if wanted else ""
            print(f"from {bits} bits, {name}: {len(found)} of {len(wanted)}{share}")


if __name__ == "__main__":
    measures = {
        "noted": print_noted,
        "runs": print_runs,
        "formulae": print_formulae,
        "prefilter": print_prefilter,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    measure = measures[parser.parse_args().measure]
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder)) as workspace:
        workspace.add(fragments=DATA / "ebl/fragments.jsonl")
        measure(workspace)
