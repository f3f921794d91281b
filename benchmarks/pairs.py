"""How many of the pairs that an exhaustive search finds are also found by `similar` and `similar --all`.

python -m benchmarks.pairs WORKSPACE [SEED]
"""

import sys

import numpy as np

from gabari import Workspace
from indexer.core.progress import silent
from searcher.groups.all_pairs import copy_first, scored

SAMPLE = 300


def main(folder: str, seed: str = "1") -> None:
    workspace = Workspace(folder)
    ids = workspace.ids("fragment")
    sample = np.random.default_rng(int(seed)).permutation(len(ids))[:SAMPLE].astype(np.int32)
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
    main(*sys.argv[1:])
