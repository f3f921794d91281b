"""The two tests of a workspace's ranking."""

from benchmarks.cases import DEMO, SHARED, Call, Command, Table, seconds
from benchmarks.corpora import demo, shared

TABLES = [
    Table(
        "Evaluating",
        {DEMO: demo, SHARED: shared},
        [
            Command("gabari evaluate", once=True, targets=[seconds(600)]),
            Call('workspace.evaluate(tests=["sweep"])', once=True),
        ],
    )
]
