"""Results as people read them: in a terminal, a notebook, a page or a workbook."""

from collections.abc import Mapping
from typing import Any

Row = Mapping[str, Any]
"""A row of any table, by the names of its columns."""
