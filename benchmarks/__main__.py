"""Time every command and API call, and print the tables. docs/benchmarks.md has the method."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import corpora, report
from benchmarks.cases import TENFOLD
from benchmarks.harness import ROOT, Run
from benchmarks.topics import TOPICS

RESULTS = ROOT / "benchmarks" / "results"
QUALITY = "large"


def options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"{', '.join(TOPICS)} (the default is all), or {QUALITY}")
    parser.add_argument("--data", type=path, default=os.environ.get("GABARI_DATA"), help="the real data")
    parser.add_argument("--baseline", type=path, help="default: DATA/../tools/paper_baseline.py")
    parser.add_argument("--large", type=path, help="a corpus that benchmarks.large generated earlier")
    parser.add_argument("--skip", nargs="+", default=[], metavar="COLUMN", help="such as 10x or Real")
    keeping = parser.add_mutually_exclusive_group()
    keeping.add_argument("--trial", action="store_true", help="run each case once, to see that it works")
    keeping.add_argument("--update", action="store_true", help="keep the tables in benchmarks/results")
    try:
        chosen = parser.parse_args()
    except FileNotFoundError as error:
        parser.error(f"there is no {error.filename}")
    if not chosen.data:
        parser.error("set GABARI_DATA to the folder of real data: see docs/benchmarks.md")
    if unknown := set(chosen.topics) - {*TOPICS, QUALITY}:
        parser.error(f"there is no topic {', '.join(unknown)}. Choose from {', '.join(TOPICS)}")
    usual = chosen.data.parent / "tools" / "paper_baseline.py"
    chosen.baseline = chosen.baseline or (usual if usual.exists() else None)
    return chosen


def measure(run: Run, topic: str, *, update: bool) -> None:
    lines = []
    with run.servers:
        for line in report.lines(run, TOPICS[topic]):
            print(line, flush=True)
            lines.append(line)
    if update:
        (RESULTS / f"{topic}.md").write_text(report.page(run, topic, lines), "utf-8")


def main() -> str | None:
    chosen = options()
    with tempfile.TemporaryDirectory(prefix="gabari-bench-") as scratch:
        skipped = [TENFOLD if column == "10x" else column for column in chosen.skip]
        run = Run(Path(scratch), chosen.data, chosen.baseline, chosen.large, skipped, chosen.trial)
        for topic in chosen.topics or TOPICS:
            print(f"\n## {topic}", flush=True)
            started = time.monotonic()
            if topic == QUALITY:
                from benchmarks import growth

                growth.main(run.data / "ebl", run.get(corpora.generated))
            else:
                measure(run, topic, update=chosen.update)
            print(f"\n{topic} took {time.monotonic() - started:.0f} s.", file=sys.stderr)
    return f"{run.failures} of the steps failed: see above." if run.failures else None


if __name__ == "__main__":
    sys.exit(main())
