"""The paper's score in plain Python sets, from a script that comes with the real data."""

import json

from benchmarks.cases import Call, Command, Input
from benchmarks.harness import Run

TIME = Command("python -B $script time data/ebl", once=True)
# The script reports only its median sweep.
LARGEST = Call(
    "model.sweep(chapter)",
    setup="""
import runpy, sys
sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(script).resolve().parent))
paper = runpy.run_path(script)
read = lambda kind: paper["read_jsonl"](Path(f"data/ebl/{kind}.jsonl"))
model = paper["Overlap"](read("chapters"), read("fragments"))
chapter = max(model.chapters, key=len)
""",
)
KEYS = {"build": "build_s", "median": "median_sweep_s", "all": "all_sweeps_estimate_s"}


def _script(run: Run) -> Input:
    return Input(run.folder("baseline", script=run.baseline), {"script": "script"})


def seconds(run: Run, step: str) -> float:
    """To "build" the sets, or to sweep the "median" chapter, the "largest" or "all"."""
    script = run.get(_script)
    if step == "largest":
        return run.time(LARGEST, script).median
    return json.loads(run.time(TIME, script).output)[KEYS[step]]


def megabytes(run: Run) -> float:
    return run.time(TIME, run.get(_script)).megabytes
