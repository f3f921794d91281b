"""The searches. Terms have boolean similarity, so _score is the sum of the shared terms' boosts."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from indexer.arrays.ragged import Doubles, Flags, Keys
from indexer.backends.base import OVERLAP_DIGITS
from indexer.backends.opensearch import schema
from indexer.backends.opensearch.client import Json
from indexer.index import phrases, shingles
from indexer.index.phrases import Clauses
from indexer.index.shingles import OverlapQuery
from indexer.text.documents import Kind


def _scored(
    field: str, terms: Iterable[tuple[str, float]], among: Flags, script: str, params: Json
) -> Json | None:
    """None if nothing could match."""
    clauses = [{"term": {field: {"value": term, "boost": weight}}} for term, weight in terms if weight > 0]
    if not clauses or not among.any():
        return None
    mask = None if among.all() else (among.astype(np.uint8) + ord("0")).tobytes().decode()
    scorer = {"id": script, "params": params | {"among": mask}}
    return {
        "query": {"script_score": {"query": {"bool": {"should": clauses}}, "script": scorer}},
        "sort": ["_score", "ordinal"],
    }


def overlap(kind: Kind, query: OverlapQuery, among: Flags) -> Json | None:
    terms: list[tuple[str, float]] = []
    for size, keys in query.keys.items():
        spelled = shingles.spelled(query.document, size)
        written = (schema.within_limits(spelled[key]) for key in keys.tolist())
        terms += zip(written, query.weights[size].tolist(), strict=True)
    total = "idf" if query.idf else "count"
    params = {
        "divisor": 1.0 if query.normaliser == "none" else query.total,
        "smaller": query.normaliser == "smaller",
        "totals": [{"field": f"{total}_{size}", "factor": factor} for size, factor in query.factors.items()],
        "scale": 10.0**OVERLAP_DIGITS,
    }
    return _scored(f"{kind}_shingles", terms, among, schema.OVERLAP, params)


def candidates(keys: Keys, weights: Doubles, among: Flags) -> Json | None:
    terms = zip(schema.written_out(keys).split(), weights.tolist(), strict=True)
    return _scored("prefilter", terms, among, schema.PREFILTER, {})


def holding(clauses: Clauses) -> Json:
    keys, start = phrases.keys_of(clauses)
    runs = (schema.written_out(keys[a:b]).split() for a, b in pairwise(start))
    either = [[{"terms": {field: own}} for field in ("prefilter", "phrases")] for own in runs]
    filters = [{"term": {"kind": "fragment"}}, *({"bool": {"should": terms}} for terms in either)]
    return {"query": {"bool": {"filter": filters}}, "sort": ["ordinal"]}


def numbered(kind: str, ordinals: Sequence[int]) -> Json:
    return {"bool": {"filter": [{"term": {"kind": kind}}, {"terms": {"ordinal": list(ordinals)}}]}}


def bodies(kind: str, ordinals: Sequence[int]) -> Json:
    query = numbered(kind, ordinals)
    return {"query": query, "sort": ["ordinal"], "docvalue_fields": ["body"], "size": len(ordinals)}
