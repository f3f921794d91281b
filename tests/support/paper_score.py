"""The paper's score, written out in sets."""

import math
from collections import Counter


def shingles(signs, sizes):
    lines = [line for line in signs.split("\n") if any(sign != "X" for sign in line.split())]
    tokens = " # ".join(lines).split()
    runs = {tuple(tokens[i : i + n]) for n in sizes for i in range(len(tokens) - n + 1)}
    return {run for run in runs if "X" not in run}


def coefficients(chapters, fragments, score):
    sets = {
        c["id"]: set().union(*(shingles(m["signs"], score.ngrams) for m in c["manuscripts"]))
        for c in chapters
    }

    holders = Counter(run for own in sets.values() for run in own)

    def weight(runs):
        length, idf = (score.weight in (name, "both") for name in ("length", "idf"))
        return sum(
            len(run) ** (2 * length) * math.log((1 + len(sets)) / (1 + holders[run])) ** idf for run in runs
        )

    totals = {id: weight(own) for id, own in sets.items()}
    table = {}
    for one in fragments:
        own = shingles(one["signs"], score.ngrams)
        for id, theirs in sets.items():
            if shared := weight(own & theirs):
                divisor = {"smaller": min(weight(own), totals[id]), "query": totals[id], "none": 1}
                table[id, one["id"]] = shared / divisor[score.normalise]
    return table
