"""The package as users get it: a wheel, in a folder that they cannot write to."""

import subprocess
import sys
import zipfile
from pathlib import Path

from conftest import Cli

ROOT = Path(__file__).parent.parent


def test_a_wheel_compiles_once_without_writing_to_its_folder(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert all(any(site.rglob(pattern)) for pattern in ("*.html", "*.js", "*.safetensors", "py.typed"))
    # A file in the place of each cache folder stops even root from writing there.
    for package in site.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    gabari = Cli(tmp_path, PYTHONPATH=str(site), XDG_CACHE_HOME=str(tmp_path / "cache"))
    gabari.env.pop("NUMBA_CACHE_DIR", None)
    first = gabari("demo")
    assert "Compiling" in first.stderr and "Demo.1" in first.stdout
    assert any((tmp_path / "cache").rglob("*.nbi")) or sys.platform != "linux"
    assert "Compiling" not in gabari("demo", "--workspace", "another").stderr
