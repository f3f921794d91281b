"""The same plants without the prefilter, and among more: python -m benchmarks.growth REAL [LARGER]"""

import sys
from pathlib import Path
from random import Random

from indexer import formats
from searcher.evaluation import unassigned
from searcher.evaluation.damage import DAMAGES
from searcher.evaluation.holdout import hold_out, scratch
from searcher.evaluation.planted import PLANTS, hosts_among, planted, recall
from searcher.search.evidence import Evidence


def documents(folder: Path) -> list:
    return formats.read([folder / "chapters.jsonl", folder / "fragments.jsonl"], None, signs=None).documents


def main(real: Path, *larger: Path) -> None:
    random, known = Random(1), documents(real)
    with scratch(known) as corpus:
        chapters = list(corpus.backend.documents.chapters(corpus.backend.documents.chapter_ids()))
        fragments = unassigned(corpus.backend, chapters)
    hosts, fragments = hosts_among(fragments, Random(1))
    rest, taken = hold_out(chapters, PLANTS, random)
    plants = {kind: list(planted(taken, kind, hosts, random)) for kind in DAMAGES}
    base = [*rest, *fragments, *(plant for own in plants.values() for plant, _ in own)]
    real_ids = {document.id for document in known}
    print("\n| Fragments | Plant | R@10 | R@50 | Strong | Others strong |\n|--:|---|--:|--:|--:|--:|")
    for folder in (real, *larger):
        with scratch(base + [d for d in documents(folder) if d.id not in real_ids]) as corpus:
            homes = {kind: {plant.id: chapter for plant, chapter in own} for kind, own in plants.items()}
            for exhaustive in (False, True) if folder == real else (False,):
                size = f"{len(corpus.backend.index.fragment_ids()):,}"
                if exhaustive:
                    size += ", exhaustive"
                for found in recall(corpus, homes, Evidence(exhaustive=exhaustive)):
                    figures = (
                        f"{found.at_10:.3f} | {found.at_50:.3f} | {found.strong:.3f} | {found.other_strong}"
                    )
                    print(f"| {size} | {found.kind} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
