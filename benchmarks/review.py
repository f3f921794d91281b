"""How long an export takes beyond its sweep, an accepted piece to count, and the page to answer a key.

GABARI_DATA=... python benchmarks/review.py [WORKSPACE]

A workspace that is named must be one that can be spared: decisions and exports are logged in it.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from gabari import Workspace

REPEATS = 3

# From the key's own time stamp until the frame that shows its effect has been drawn.
STOPWATCH = """
window.waits = [];
addEventListener("keydown", event => requestAnimationFrame(() => setTimeout(() => {
    waits.push(performance.now() - event.timeStamp);
})), true);
"""


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def command(workspace, *words):
    words = [sys.executable, "-m", "gabari", *map(str, words), "--workspace", workspace.folder]
    return seconds(subprocess.run, words, check=True, capture_output=True)


def median(work, *arguments, **options):
    return statistics.median(work(*arguments, **options) for _ in range(REPEATS))


def exports(workspace, chapters, folder):
    print("100 hits, whole process: the sweep, and what an export takes beyond it (target 1 s)")
    for name, chapter in chapters.items():
        sweep = median(command, workspace, "sweep", chapter, "--top", 100)
        more = {
            kind: median(command, workspace, "export", chapter, "--top", 100, "-o", folder / f"q.{kind}")
            - sweep
            for kind in ("html", "xlsx", "csv")
        }
        print(f"  {name:17} {sweep:.2f} s;", ", ".join(f"{kind} {s:+.2f} s" for kind, s in more.items()))


def accepting(workspace, chapters):
    print("Accepting the best hit and sweeping again (target 2 s)")
    for name, chapter in chapters.items():
        fragment = workspace.sweep(chapter)[0].fragment
        warm = seconds(workspace.review, chapter, fragment, "accept") + seconds(workspace.sweep, chapter)
        workspace.undo(chapter, fragment)
        rounds = []
        for _ in range(REPEATS):
            before = command(workspace, "sweep", chapter)
            review = command(workspace, "review", chapter, fragment, "accept")
            rounds.append((review, command(workspace, "sweep", chapter), before))
            workspace.undo(chapter, fragment)
        review, sweep, before = map(statistics.median, zip(*rounds, strict=True))
        print(f"  {name:17} API {warm:.2f} s; commands {review:.2f} + {sweep:.2f} s (before: {before:.2f} s)")


def keys(workspace, folder):
    path, chapters = folder / "all.html", workspace.ids("chapter")
    hits = workspace.export(chapters, path, top=-(-1000 // len(chapters))).hits
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(STOPWATCH)
        opening = seconds(page.goto, path.as_uri())
        for n, key in enumerate("jajrkpzujj" * 20, 1):
            page.keyboard.press(key)
            page.wait_for_function(f"() => waits.length === {n}")
        waits = page.evaluate("waits")
    print(f"A page of {hits:,} hits ({path.stat().st_size / 1e6:.1f} MB) opens in {opening:.1f} s")
    usual, slowest = statistics.median(waits), max(waits)
    print(f"  {len(waits)} keys: median {usual:.0f} ms, slowest {slowest:.0f} ms (target 100 ms)")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace = Workspace(sys.argv[1] if sys.argv[1:] else folder / "workspace")
        if not sys.argv[1:]:
            data = Path(os.environ["GABARI_DATA"])
            workspace.add(
                signs=data / "signs/ebl-signs.json",
                chapters=data / "ebl/chapters.jsonl",
                fragments=data / "ebl/fragments.jsonl",
            )
        ids = workspace.ids("chapter")
        ids.sort(key=lambda id: sum(len(m.signs) for m in workspace.chapter(id).manuscripts))
        chapters = {"median chapter": ids[len(ids) // 2], "largest chapter": ids[-1]}
        workspace.export(ids[-1], folder / "compiling.html")
        exports(workspace, chapters, folder)
        accepting(workspace, chapters)
        keys(workspace, folder)


if __name__ == "__main__":
    main()
