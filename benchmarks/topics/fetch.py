"""Fetching, from the tests' mock of eBL on the loopback interface and with no pause."""

import json
import sys
from functools import partial
from itertools import cycle

from benchmarks import corpora, large
from benchmarks.cases import Call, Command, Input, Table
from benchmarks.harness import ROOT, Run

PAGE_SIZE = 1000


def library(fragments: int, chapters: int, photos: int, run: Run) -> Input:
    """The mock's own chapters, and real transliterations, repeated as often as it takes."""
    sys.path.append(str(ROOT / "tests" / "support"))
    import ebl_mock

    run.get(corpora.compiled)
    held = ebl_mock.Library(fragments, chapters)
    held.page_size = PAGE_SIZE
    held.signs = json.loads((run.data / "signs" / "ebl-signs.json").read_bytes())
    real = large.records(run.data / "atf" / "ebl-fragments.jsonl")
    for fragment, record in zip(held.fragments.values(), cycle(real), strict=False):
        fragment.update(atf=record["atf"], signs=record["signs"])
    files = sorted((run.data / "images" / "photos").iterdir())[:photos]
    held.photos = {f"Sm.{n}": file.read_bytes() for n, file in enumerate(files, 1)}
    crops = sorted(file for file in (run.data / "images" / "crops").rglob("*") if file.is_file())
    held.crops = {"AN": [("K.1", "NB", file.read_bytes()) for file in crops[: 100 * photos]]}
    held.untransliterated = set(held.photos)
    server = run.servers.enter_context(ebl_mock.Server(held))
    mock = ["--api", server.api, "--signs-url", server.sign_dump, "--pause", "0"]
    names = {"mock": mock, "urls": [server.api, server.sign_dump], "photos": list(held.photos)}
    return Input(run.folder(f"fetch-{fragments}"), names)


SETUP = 'from indexer.ebl.fetch import Server; local = Server(*urls, pause=0); workspace = Workspace("new")'

TABLES = [
    Table(
        "Fetching",
        {"60 fragments": partial(library, 60, 3, 1), "10,000 fragments": partial(library, 10_000, 40, 20)},
        [
            Command("gabari fetch $mock --quick", once=True),
            Command("gabari fetch $mock", "the rest", once=True),
            Command("gabari fetch $mock", "with nothing changed", once=True),
            Command("gabari fetch $mock K.9 L/1/4/SB/I", once=True),
            Command("gabari fetch $mock --crops annotated", "300 signs", once=True),
            Call("assert not workspace.fetch(quick=True, server=local)", setup=SETUP, once=True),
            Call("assert workspace.fetch_photos(photos, server=local)[0]", setup=SETUP, once=True),
            Call(
                'assert workspace.fetch_crops("crops", ["AN"], server=local)[0].signs', setup=SETUP, once=True
            ),
        ],
    )
]
