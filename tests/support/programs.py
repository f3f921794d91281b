"""The programs that some tests need, and that a machine may lack."""

import shutil
import sys
from pathlib import Path

import pytest


def program(name):
    """Its path. Without it, the test is skipped."""
    path = shutil.which(name)
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def libreoffice(part):
    """The path of `soffice`, if it has this part: "calc" or "writer". Linux packages them separately."""
    path = program("soffice")
    if sys.platform == "linux" and not Path(path).resolve().with_name(f"s{part}").exists():
        pytest.skip(f"LibreOffice {part.title()} is not installed")
    return path
