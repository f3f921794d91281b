import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from scribes import Library, save

from gabari import Workspace

# A run in the background ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Each core runs tests of its own, so torch's further threads would only wait for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest_plugins = ["browsers", "opensearch"]


class Cli:
    """The real command in a process of its own, on a workspace of its own."""

    def __init__(self, folder, **env):
        self.folder = folder
        self.workspace = folder / "workspace"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GABARI_")}
        self.env = inherited | {"GABARI_WORKSPACE": str(self.workspace)} | env

    def start(self, *words, **options):
        return subprocess.Popen(self.command(words), env=self.env, cwd=self.folder, **options)

    def __call__(self, *words, code=0, input=""):
        done = subprocess.run(
            self.command(words),
            env=self.env,
            cwd=self.folder,
            input=input,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done

    def rows(self, *words, **options):
        return [json.loads(row) for row in self(*words, "--format", "jsonl", **options).stdout.splitlines()]

    @staticmethod
    def command(words):
        return [sys.executable, "-m", "gabari", *map(str, words)]


@pytest.fixture(scope="session", autouse=True)
def _own_register_of_outputs(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture
def gabari(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def data():
    """The real data, which is not part of the project."""
    if "GABARI_DATA" not in os.environ:
        pytest.skip("GABARI_DATA is not set")
    return Path(os.environ["GABARI_DATA"]).resolve()


@pytest.fixture
def library():
    return Library()


@pytest.fixture
def stocked(gabari, library):
    """The command, with the library in its workspace."""
    with Workspace(gabari.workspace) as workspace:
        workspace.add(**library.files(gabari.folder))
    return gabari


@pytest.fixture(params=["embedded", "cluster"])
def searching(request, tmp_path):
    """Makes a workspace of chapters and fragments. On the cluster, it is a colleague's empty one."""
    numbers = itertools.count()

    def make(chapters, fragments):
        folder = tmp_path / f"corpus-{next(numbers)}"
        folder.mkdir()
        workspace = Workspace(folder / "workspace")
        batch = workspace.add(
            chapters=save(folder / "c.jsonl", chapters), fragments=save(folder / "f.jsonl", fragments)
        )
        assert not batch.fails(strict=False), batch.problems
        if request.param == "embedded":
            return workspace
        url = request.getfixturevalue("cluster")
        Workspace(workspace.folder, url).index(replace=True)
        return Workspace(folder / "colleague", url)

    return make


def pytest_configure(config):
    config.addinivalue_line("markers", "posix(what): the test needs something that Windows lacks")


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("posix")
    if marker and sys.platform == "win32":
        pytest.skip(f"it needs what POSIX has: {marker.args[0]}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GABARI_NO_SKIPS"):
        report.outcome = "failed"
    return report
