"""The package as users get it: a wheel, in a folder that they cannot write to."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import wedges
from conftest import Cli

from indexer.core.extras import PHOTO_MODULES, TRAINING_MODULES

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
    assert re.search(r"Compiled \d+ of \d+ parts", first.stderr)
    assert any((tmp_path / "cache").rglob("*.nbi")) or sys.platform != "linux"
    assert "Compiling" not in gabari("demo", "--workspace", "another").stderr


PLATFORMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "Intel Mac": "x86_64-apple-darwin",
    "Mac": "aarch64-apple-darwin",
}


def resolved(platform, *options):
    """Each package's version, as an installer on that platform would choose it."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet", "--no-header"]
    command += ["--no-annotate", "--python-version", "3.11", "--python-platform", platform, *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if "Failed to fetch" in done.stderr:
        pytest.skip("the package index cannot be reached")
    assert done.returncode == 0, done.stderr
    return dict(line.split("==") for line in done.stdout.splitlines())


@pytest.mark.parametrize("system", PLATFORMS)
def test_nothing_has_to_be_compiled_on_a_laptop(system):
    """An installer takes the newest version, even if that has no wheel."""
    extras = ("--extra", "vision", "--extra", "deploy")
    newest = resolved(PLATFORMS[system], *extras)
    assert newest == resolved(PLATFORMS[system], *extras, "--only-binary", ":all:")
    assert {"onnxruntime", "pillow-heif"} <= newest.keys()
    assert ("torch" in newest) == (system != "Intel Mac")


def test_the_base_and_the_photos_extra_leave_the_large_packages_out():
    base, photos = resolved(PLATFORMS["Windows"]), resolved(PLATFORMS["Windows"], "--extra", "photos")
    assert base.keys().isdisjoint({"cryptography", "onnxruntime", "pillow-heif"})
    assert photos.keys().isdisjoint({"matplotlib", "scikit-learn", "torch", "torchvision"})


def without(modules, program, folder):
    """Run Python in an installation that lacks these modules."""
    prelude = f"import runpy, sys; sys.modules.update(dict.fromkeys({modules!r}))\n"
    command = [sys.executable, "-c", prelude + program]
    return subprocess.run(command, env=Cli(folder).env, cwd=folder, capture_output=True, encoding="utf-8")


def test_the_base_has_the_workbench_and_names_the_extra_that_reads_photos(tmp_path):
    wedges.side(1, lines=3)[0].save(tmp_path / "K.1.png")
    missing = (*PHOTO_MODULES, *TRAINING_MODULES, "cryptography")
    read = "sys.argv[1:] = ['read', 'K.1.png', '--overlay', 'drawn']; "
    read += "runpy.run_module('gabari', run_name='__main__')"
    done = without(missing, f"import gabari.web.server; {read}", tmp_path)
    assert done.returncode == 1 and 'pip install ".[photos]"' in done.stderr

    done = without((*TRAINING_MODULES, "matplotlib"), read, tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "drawn/K.1.overlay.jpg").exists()
