"""One run of the benchmarks. It makes each input and takes each timing once, when it is first needed."""

import json
import os
import statistics
import subprocess
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from benchmarks.cases import Case, Command, Input

ROOT = Path(__file__).resolve().parent.parent

T = TypeVar("T")


class Failed(Exception):
    """A step failed, and has been reported."""


class Timing(NamedTuple):
    seconds: list[float]
    megabytes: float
    output: str

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass(eq=False)
class Run:
    scratch: Path
    data: Path
    baseline: Path | None = None
    large: Path | None = None
    """A tenfold corpus that was generated earlier."""
    skipped: Collection[str] = ()
    """Columns that are left out of every table."""
    trial: bool = False
    """Every case runs once, only to see that it works."""
    servers: ExitStack = field(default_factory=ExitStack)
    """They are stopped at the end of each topic."""
    failures: int = 0
    _done: dict[Any, Any] = field(default_factory=dict)

    def get(self, step: Callable[..., T], *arguments: Any) -> T:
        """`step(run, *arguments)`, done once. If it fails, it is reported once and not tried again."""
        key = (step, *arguments)
        if key not in self._done:
            try:
                self._done[key] = step(self, *arguments)
            except Failed as failure:
                self._done[key] = failure
            except Exception:
                self._done[key] = self.fail(traceback.format_exc())
        if isinstance(self._done[key], Failed):
            raise self._done[key]
        return self._done[key]

    def fail(self, message: str) -> Failed:
        print(message, file=sys.stderr)
        self.failures += 1
        return Failed()

    def time(self, case: Case, input: Input) -> Timing:
        return self.get(_time, case, input)

    def folder(self, name: str, **links: Path) -> Path:
        """A new folder. Links keep the cases short, and free of paths that a shell would split."""
        folder = self.scratch / name
        folder.mkdir()
        for link, target in {"data": self.data, **links}.items():
            (folder / link).symlink_to(target)
        return folder


def _time(run: Run, case: Case, input: Input) -> Timing:
    job = {key: getattr(case, key) for key in ("setup", "before", "code", "after", "runs", "once")}
    job["once"] |= run.trial
    job |= {"shell": isinstance(case, Command), "names": input.names, "turns": input.turns}
    env = {name: value for name, value in os.environ.items() if not name.startswith("GABARI_")}
    env |= {name: value for name, value in input.names.items() if name.startswith("GABARI_")}
    env |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}", "PYTHONPATH": str(ROOT)}
    result = run.scratch / "timing.json"
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.stopwatch", result],
        input=json.dumps(job),
        cwd=input.folder,
        env=env,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise run.fail(f"`{case.code}` failed on {input.folder.name}:\n{done.stderr[-2000:]}")
    seconds, megabytes = json.loads(result.read_text())
    return Timing(seconds, megabytes, done.stdout[-1000:])
