"""Every benchmark, one after the other: GABARI_DATA=... python -m benchmarks [NAME...]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main(chosen: list[str]) -> None:
    if "GABARI_DATA" not in os.environ:
        sys.exit("Set GABARI_DATA to the folder of real data: see docs/benchmarks.md.")
    data = Path(os.environ["GABARI_DATA"]).resolve()
    real, baseline = data / "ebl", data.parent / "tools" / "paper_baseline.py"
    with tempfile.TemporaryDirectory() as large:
        steps = {
            "search": [["search", real, *([baseline] if baseline.exists() else [])]],
            "large": [["large", real, large], ["search", large], ["growth", real, large]],
            **{name: [[name]] for name in ("readers", "review", "classify", "photos")},
        }
        if unknown := set(chosen) - set(steps):
            sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(steps)}.")
        for name in chosen or steps:
            print(f"\n## {name}", flush=True)
            for module, *arguments in steps[name]:
                subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], check=True)


main(sys.argv[1:])
