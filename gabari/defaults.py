"""The API's defaults. They stand apart so that `--help` can show them without loading the search engine."""

from pathlib import Path

WORKSPACE = Path("gabari-workspace")

TOP = 20
"""Rows a query of `identify` and `similar`."""
JOINS = 15
"""Join suggestions a query. Most true joins are weak, so their queue cannot end by confidence."""
JOINS_OF_ALL = 100
"""Join suggestions for the whole corpus."""


def joins_listed(*, of_all: bool) -> int:
    """How many join suggestions a search or an export lists."""
    return JOINS_OF_ALL if of_all else JOINS
