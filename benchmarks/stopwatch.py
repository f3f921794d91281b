"""Times one case, in a process of its own so that the peak memory is that case's alone.

It reads a job as JSON from standard input, and writes the timing to the file that its argument names.
"""

import json
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

MOST_RUNS = 7
ENOUGH_SECONDS = 1.0
"""A case is run again until its runs have taken so long in all."""
PRELUDE = """
import os
from pathlib import Path
import gabari
from gabari import Filter, Fragment, Overlap, Workspace
workspace = Workspace(opensearch=os.environ.get("GABARI_OPENSEARCH"))
"""

Job = dict[str, Any]
Names = dict[str, Any]


def repeat(job: Job, run: Callable[[str, Names], float | None], *, warm_up: bool) -> list[float]:
    """Run the job's code as often as it asks, and return each run's seconds."""

    def one(turn: int) -> float:
        names = job["names"] | {name: turns[turn % len(turns)] for name, turns in job["turns"].items()}
        run(job["before"], names)
        started = time.perf_counter()
        seconds = run(job["code"], names) or time.perf_counter() - started
        run(job["after"], names)
        return seconds

    run(job["setup"], job["names"])
    if job["once"]:
        return [one(0)]
    if warm_up:
        one(-1)
    seconds: list[float] = []
    while len(seconds) < job["runs"] or (len(seconds) < MOST_RUNS and sum(seconds) < ENOUGH_SECONDS):
        seconds.append(one(len(seconds)))
    return seconds


def time_command(job: Job) -> tuple[list[float], int]:
    peaks = []

    def run(line: str, names: Names) -> None:
        words = {name: " ".join(v) if isinstance(v, list) else str(v) for name, v in names.items()}
        shell = subprocess.Popen(["sh", "-efuc", line], env=os.environ | words)
        _, status, usage = os.wait4(shell.pid, 0)
        if status:
            sys.exit(f"`{line}` ended with {os.waitstatus_to_exitcode(status)}")
        if line == job["code"]:
            peaks.append(usage.ru_maxrss)

    return repeat(job, run, warm_up=False), max(peaks)


def time_call(job: Job) -> tuple[list[float], int]:
    with ExitStack() as stack:
        scope = {"enter": stack.enter_context}
        exec(PRELUDE, scope)
        steps = {job[step]: compile(job[step], step, "exec") for step in ("setup", "before", "code", "after")}

        def run(source: str, names: Names) -> float | None:
            scope.update(names)
            exec(steps[source], scope)
            return scope.pop("seconds", None)

        seconds = repeat(job, run, warm_up=True)
    # getrusage would count the harness too: a process inherits its parent's peak.
    own = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, max(int(own[0]), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)


if __name__ == "__main__":
    job = json.load(sys.stdin)
    seconds, kilobytes = time_command(job) if job["shell"] else time_call(job)
    Path(sys.argv[1]).write_text(json.dumps([seconds, kilobytes / 1024]))
