"""Does `collate` put a line where its editor did? GABARI_DATA=... python -m benchmarks.line_links

The line links of real scores are hidden. A witness's line counts if another witness has the same line of the
edition, with at least so many legible signs in common. It is right if, among the other witnesses' lines that
it is printed with, none of the editor's numbers is commoner than its own.
"""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from gabari import Chapter, Workspace
from searcher.alignment.sign_marks import legible

SOURCES = {
    "Erimḫuš (Oracc)": "atf/oracc/5-fm-erimh-p.atf",
    "Neo-Assyrian (CDLI)": "atf/cdli/neoassyrian.atf",
    "Old Babylonian (CDLI)": "atf/cdli/oldbabylonian.atf",
    "CMAwRo 1.1 (Oracc)": "atf/oracc/cmawro-01-01.atf",
}
IN_COMMON = (2, 1, 0)


def verdicts(workspace: Workspace, chapter: Chapter) -> Iterator[tuple[int, bool]]:
    """For each line that another witness has too: the signs in common, and whether it is placed right."""
    linked = [m for m in chapter.manuscripts if any(m.line_numbers) and m.signs.strip()]
    # Beside a composite, the numbers may be gabari's own, from the import.
    if len(linked) < 2 or any(m.siglum == "composite" for m in chapter.manuscripts):
        return
    hidden = Chapter(id="hidden", manuscripts=tuple(replace(m, line_numbers=()) for m in linked))
    printed = {source: n for n, line in enumerate(workspace.collate(hidden).lines) for source in line.sources}
    by_number, by_place = defaultdict(list), defaultdict(list)
    for w, manuscript in enumerate(linked):
        for n, (line, number) in enumerate(zip(manuscript.lines(), manuscript.line_numbers, strict=True)):
            if (
                number
                and n not in manuscript.colophon
                and (signs := Counter(filter(None, map(legible, line.positions))))
            ):
                by_number[number].append((w, signs, printed[w, n]))
                by_place[printed[w, n]].append((w, number))
    for number, copies in by_number.items():
        for w, signs, place in copies:
            if shared := [(signs & theirs).total() for other, theirs, _ in copies if other != w]:
                beside = Counter(theirs for other, theirs in by_place[place] if other != w)
                yield max(shared), 0 < beside[number] == max(beside.values())


def measured(data: Path, source: str) -> list[tuple[int, bool]]:
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        batch = workspace.add(signs=data / "signs/ebl-signs.json", chapters=data / source)
        return [verdict for chapter in batch.documents for verdict in verdicts(workspace, chapter)]


if __name__ == "__main__":
    results = {name: measured(Path(os.environ["GABARI_DATA"]), source) for name, source in SOURCES.items()}
    results["All"] = [verdict for own in results.values() for verdict in own]
    print("| Scores | 2 signs in common | 1 | any |\n|---|--:|--:|--:|")
    for name, own in results.items():
        counted = ([right for shared, right in own if shared >= least] for least in IN_COMMON)
        print(f"| {name} | {' | '.join(f'{sum(r) / len(r):.1%} of {len(r):,}' for r in counted)} |")
