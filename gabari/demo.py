"""The small invented sample that comes with gabari."""

from pathlib import Path


def sample() -> Path:
    """Its folder, which a wheel has inside the package, and a clone beside it."""
    package = Path(__file__).parent
    return package / "sample" if (package / "sample").is_dir() else package.parent / "demo"
