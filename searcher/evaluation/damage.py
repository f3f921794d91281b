"""Making fragments of manuscripts."""

from collections.abc import Callable
from random import Random

from indexer.text.documents import ILLEGIBLE, RESTORED, Manuscript

Grid = list[list[str]]
Damage = Callable[[Grid, Random], Grid]


def grid(manuscript: Manuscript) -> Grid:
    """What is on the clay, less the colophon: restorations would give the answer away."""
    return [
        [ILLEGIBLE if position.state == RESTORED else position.sign for position in line.positions]
        for n, line in enumerate(manuscript.lines())
        if line.positions and n not in manuscript.colophon
    ]


def legible(lines: Grid) -> int:
    return sum(len(line) - line.count(ILLEGIBLE) for line in lines)


def written(lines: Grid) -> str:
    return "\n".join(map(" ".join, lines))


def _consecutive(lines: Grid, count: int, random: Random) -> Grid:
    top = random.randrange(max(0, len(lines) - count) + 1)
    return lines[top : top + count]


def whole(lines: Grid, random: Random) -> Grid:
    return lines


def piece(lines: Grid, random: Random) -> Grid:
    """The paper's: 2 to 20 lines, 15 on average; each corner is cut between random points on its edges."""
    rows = _consecutive(lines, round(2 + 18 * random.betavariate(2.6, 1)), random)
    height, width = len(rows), max(map(len, rows))

    def cut() -> list[float]:
        """How deep one upper and one lower corner together reach into each row."""
        corners = [(width * random.random(), height * (1 - random.random())) for _ in range(2)]
        return [
            max(across * (1 - depth / down) for (across, down), depth in zip(corners, depths, strict=True))
            for depths in ((y + 0.5, height - y - 0.5) for y in range(height))
        ]

    spans = zip(rows, cut(), cut(), strict=True)
    kept = [row[max(0, round(left)) : round(width - max(0, right))] for row, left, right in spans]
    return [row for row in kept if row]


def chip(lines: Grid, random: Random) -> Grid:
    """Two to four signs of each of three to six lines, the size of the paper's real finds."""
    place = random.random()
    kept = []
    for row in _consecutive(lines, random.randint(3, 6), random):
        count = random.randint(2, 4)
        left = max(0, round(place * len(row) - count * random.random()))
        kept.append(row[left : left + count])
    return kept


def excerpt(lines: Grid, random: Random) -> Grid:
    """One to three lines that can be read, as a commentary or a pupil would quote them."""
    rows = _consecutive(lines, random.randint(1, 3), random)
    return rows if min(legible([row]) for row in rows) >= 5 else []


DAMAGES: dict[str, Damage] = {"whole": whole, "piece": piece, "chip": chip, "excerpt": excerpt}
