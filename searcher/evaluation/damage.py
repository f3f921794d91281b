"""What time and scribes do to a text: breaking it, spelling it otherwise, and ending its lines elsewhere."""

from collections.abc import Callable
from random import Random

from indexer.text.documents import ILLEGIBLE, RESTORED, Manuscript

SignLines = list[list[str]]
Damage = Callable[[SignLines, Random], SignLines]
Break = Callable[[SignLines, Random], tuple[SignLines, SignLines]]

RESPELLED = 0.08
"""The share of its signs that a copy spells otherwise."""
LINE_WIDTHS = (0.6, 1.5)
"""The least and the most of its model's width that the lines of a prose copy have."""


def grid(manuscript: Manuscript) -> SignLines:
    """What is on the clay, less the colophon: restorations would give the answer away."""
    return [
        [ILLEGIBLE if position.state == RESTORED else position.sign for position in line.positions]
        for n, line in enumerate(manuscript.stored_lines())
        if line.positions and n not in manuscript.colophon
    ]


def legible(lines: SignLines) -> int:
    return sum(len(line) - line.count(ILLEGIBLE) for line in lines)


def written(lines: SignLines) -> str:
    return "\n".join(map(" ".join, lines))


def consecutive(lines: SignLines, count: int, random: Random) -> SignLines:
    top = random.randrange(max(0, len(lines) - count) + 1)
    return lines[top : top + count]


def whole(lines: SignLines, random: Random) -> SignLines:
    return lines


def piece(lines: SignLines, random: Random) -> SignLines:
    """The paper's: 2 to 20 lines, 15 on average; each corner is cut between random points on its edges."""
    rows = consecutive(lines, round(2 + 18 * random.betavariate(2.6, 1)), random)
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


def chip(lines: SignLines, random: Random) -> SignLines:
    """Two to four signs of each of three to six lines, the size of the paper's real finds."""
    place = random.random()
    kept = []
    for row in consecutive(lines, random.randint(3, 6), random):
        count = random.randint(2, 4)
        left = max(0, round(place * len(row) - count * random.random()))
        kept.append(row[left : left + count])
    return kept


def excerpt(lines: SignLines, random: Random) -> SignLines:
    """One to three lines that can be read, as a commentary or a pupil would quote them."""
    rows = consecutive(lines, random.randint(1, 3), random)
    return rows if min(legible([row]) for row in rows) >= 5 else []


def respelled(lines: SignLines, random: Random) -> SignLines:
    """A copy in which some signs give way to one or two others of the text, or to none."""
    stock = [sign for line in lines for sign in line if sign != ILLEGIBLE]

    def spelling(sign: str) -> list[str]:
        if sign == ILLEGIBLE or random.random() >= RESPELLED:
            return [sign]
        return random.choices(stock, k=random.choice([0, 1, 1, 1, 2]))

    return [[new for sign in line for new in spelling(sign)] or line for line in lines]


def rewrapped(lines: SignLines, random: Random, *, width: float | None = None) -> SignLines:
    """The same signs on a tablet that is narrower or wider than `width`, by default the lines' own."""
    signs = [sign for line in lines for sign in line]
    usual = (width or len(signs) / len(lines)) * random.uniform(*LINE_WIDTHS)
    wrapped, start = [], 0
    while start < len(signs):
        # Signs differ in size, and a scribe finishes his word.
        count = max(2, round(random.gauss(usual, usual / 8)))
        wrapped.append(signs[start : start + count])
        start += count
    return wrapped


def prose_piece(lines: SignLines, random: Random) -> SignLines:
    return piece(rewrapped(lines, random), random)


def prose_chip(lines: SignLines, random: Random) -> SignLines:
    return chip(rewrapped(lines, random), random)


DAMAGES: dict[str, Damage] = {
    "whole": whole,
    "piece": piece,
    "chip": chip,
    "excerpt": excerpt,
    "prose-piece": prose_piece,
    "prose-chip": prose_chip,
}


def side_by_side(lines: SignLines, random: Random) -> tuple[SignLines, SignLines]:
    """The two sides of a slanting crack that takes up to two signs of a line. Each may lack some lines."""
    rows = consecutive(lines, random.randint(6, 24), random)
    top, bottom = random.uniform(0.25, 0.75), random.uniform(0.25, 0.75)
    left, right = [], []
    for n, row in enumerate(rows):
        crack = (top + (bottom - top) * n / len(rows)) * len(row) + random.gauss(0, 0.5)
        lost = random.uniform(0, 1.6)
        left.append(row[: max(0, round(crack - lost / 2))] or [ILLEGIBLE])
        right.append(row[max(0, round(crack + lost / 2)) :] or [ILLEGIBLE])

    def shortened(side: SignLines) -> SignLines:
        most = len(side) // 4
        return side[random.randint(0, most) : len(side) - random.randint(0, most)]

    return shortened(left), shortened(right)


def apart(lines: SignLines, random: Random) -> tuple[SignLines, SignLines]:
    """Two pieces that do not touch, from above and below a lost line or more."""
    lost = random.randint(1, len(lines) // 4)
    upper = round((len(lines) - lost) * random.uniform(0.35, 0.65))
    return piece(lines[:upper], random), piece(lines[upper + lost :], random)


SIDE_BY_SIDE = "side by side"
BREAKS: dict[str, Break] = {SIDE_BY_SIDE: side_by_side, "apart": apart}
"""The ways to break a tablet in two."""
