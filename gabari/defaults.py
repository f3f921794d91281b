"""The defaults that the commands and the API share."""

from pathlib import Path

WORKSPACE = Path("gabari-workspace")
TOP = 20
"""Rows a query."""
