"""What a push puts on the cluster: its names, its mapping, its stored scripts and its manifest."""

import hashlib
import re
from base64 import b64decode
from typing import Annotated

import msgspec

from indexer.arrays.ragged import Keys
from indexer.backends.opensearch import errors
from indexer.backends.opensearch.address import Address
from indexer.backends.opensearch.client import Client, Json
from indexer.index.shingles import LONGEST
from indexer.store.array_cache import LAYOUT
from indexer.text.documents import Fragment

FORMAT = f"2.{LAYOUT}"
"""Raise the first part with any change here. The second is for the arrays, which travel as they are."""

STATE = ("signs", "fetch status")
SIZES = range(1, LONGEST + 1)
LONGEST_TOKEN = 200
_FILTERED = """
    if (params.among != null && params.among.charAt((int) doc['ordinal'].value) == (char) '0') { return 0; }
"""
OVERLAP, PREFILTER = f"gabari-overlap-{FORMAT}", f"gabari-prefilter-{FORMAT}"
SCRIPTS = {
    # _score is the weight of the shingles that the document shares with the query.
    OVERLAP: _FILTERED
    + """
    double divisor = params.divisor;
    if (params.smaller) {
        double own = 0;
        for (def part : params.totals) { own += (double) part.factor * (double) doc[part.field].value; }
        divisor = Math.min(divisor, own);
    }
    double scale = params.scale;
    return divisor > 0 ? Math.rint(_score / divisor * scale) / scale : 0;
    """,
    PREFILTER: _FILTERED + "return _score / doc['damping'].value;",
}

BODY = {"type": "binary", "doc_values": True}
"""Doc values are read without unpacking the neighbouring documents, as _source would be."""
_TERMS = {"type": "text", "index_options": "docs", "norms": False, "similarity": "boolean"}
ANALYSIS = {
    "filter": {"shingles": {"type": "shingle", "max_shingle_size": LONGEST, "output_unigrams": True}},
    "analyzer": {"shingles": {"tokenizer": "whitespace", "filter": ["shingles"]}},
}
FIELDS = {
    "id": {"type": "keyword"},
    "kind": {"type": "keyword"},
    "ordinal": {"type": "integer"},
    "body": BODY,
    # A field a kind, since a filter on the kind would keep Lucene from adding up weights term by term.
    "fragment_shingles": _TERMS | {"analyzer": "shingles"},
    "chapter_shingles": _TERMS | {"analyzer": "shingles"},
    **{f"count_{size}": {"type": "integer", "index": False} for size in SIZES},
    **{f"idf_{size}": {"type": "double", "index": False} for size in SIZES},
    "prefilter": _TERMS | {"analyzer": "whitespace"},
    "phrases": _TERMS | {"analyzer": "whitespace"},
    "damping": {"type": "float", "index": False},
}


def within_limits(tokens: str) -> str:
    """A token that the tokenizer would cut in two goes by its digest."""
    if len(tokens) < LONGEST_TOKEN or max(map(len, tokens.split())) < LONGEST_TOKEN:
        return tokens
    return re.sub(rf"\S{{{LONGEST_TOKEN},}}", lambda t: hashlib.sha256(t[0].encode()).hexdigest(), tokens)


def written_out(keys: Keys) -> str:
    """Keys as terms, with a space between them."""
    return keys.astype(">u8").tobytes().hex(" ", 8)


def without_photos(fragment: Fragment) -> Fragment:
    """Their paths tell of one machine, and would name other files on a colleague's."""
    return msgspec.structs.replace(fragment, photos=(), boxes=())


def body(hit: Json) -> bytes:
    return b64decode(hit["fields"]["body"][0] + "==")  # OpenSearch leaves out the padding


class Manifest(msgspec.Struct, frozen=True):
    """Kept in the index's mapping. Every format has these fields, so any gabari knows its own indices."""

    format: str
    workspace: str
    pushed: str
    versions: dict[str, Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-z]{1,64}\Z")]]
    counts: dict[str, int]
    """The documents of each kind, as a reader sees them."""
    main: Annotated[str, msgspec.Meta(pattern=r"\A([0-9a-f]{16})?\Z")] = ""
    """For an index that has only changes: how the name of the index with the main segment ends."""
    in_main: tuple[str, ...] = ()
    """The kinds that are read from that index."""


def definition(manifest: Manifest, shards: int) -> Json:
    """A new index, set up for one quick load."""
    settings = {
        "number_of_shards": shards,
        "number_of_replicas": 0,
        "refresh_interval": -1,
        "translog.durability": "async",
        "merge.policy.segments_per_tier": 1000,  # nothing is merged twice: all is merged at the end
        "compound_format": "false",
        "max_shingle_diff": LONGEST,
        "analysis": ANALYSIS,
    }
    mappings = {"dynamic": "strict", "properties": FIELDS, "_meta": {"gabari": manifest}}
    return {"settings": settings, "mappings": mappings}


def alias(address: Address) -> str:
    return f"{address.index}.corpus"


def main_index(index: str, manifest: Manifest) -> str:
    """The index that has a push's main segment. It is the push's own, unless that has only changes."""
    return f"{index.rpartition('.')[0]}.{manifest.main}" if manifest.main else index


def manifests(client: Client, names: str) -> dict[str, Manifest | None]:
    """The indices that a name, alias or pattern stands for. One that gabari did not make has no manifest."""
    found = client.ask("GET", f"{names}/_mapping", ignore_unavailable="true")
    if not all(isinstance(about, dict) and "mappings" in about for about in found.values()):
        raise errors.not_opensearch(client.address)
    return {index: _manifest(about) for index, about in found.items()}


def _manifest(about: Json) -> Manifest | None:
    try:
        return msgspec.convert(about["mappings"]["_meta"]["gabari"], Manifest)
    except (KeyError, TypeError, msgspec.ValidationError):
        return None
