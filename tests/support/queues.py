"""A small corpus for the review tests. Its text is 60 lines long, and the chapter preserves the first 30."""

import random

from gabari import Chapter, Fragment, Manuscript, Workspace
from indexer.text.documents import EditionLine

EPIC, HYMN = "L/1/4/SB/I", "L/3/2/SB/-"
ODD = "1881,0204.10"
"""A museum number that Excel takes for a number."""


def lines(seed, count, length=9):
    rng = random.Random(seed)
    return [[f"ABZ{rng.randrange(1, 200)}" for _ in range(length)] for _ in range(count)]


TEXT, SONG = lines("epic", 60), lines("hymn", 20)


def signs(rows):
    return "\n".join(map(" ".join, rows))


def patch(id, rows, start=2, stop=8, **fields):
    return Fragment(id=id, signs=signs(["X", *row[start:stop]] for row in rows), **fields)


def manuscript(siglum, first, end, **fields):
    numbers = tuple(str(n + 1) for n in range(first, end))
    return Manuscript(siglum=siglum, signs=signs(TEXT[first:end]), line_numbers=numbers, **fields)


def epic(*more):
    return Chapter(
        id=EPIC,
        name="Gilgameš I",
        manuscripts=(
            manuscript("NinNA1", 0, 30, museum_number="K.1", joins=("K 0002",)),
            manuscript("Schøyen₁", 5, 15),
            *more,
        ),
        edition=tuple(EditionLine(str(n), f"ša nagba {n}", f"He who saw {n}") for n in range(1, 31)),
        uncertain_fragments=("K.3",),
    )


def two_sided(id, obverse, reverse):
    places = ("o",) * len(obverse) + ("r",) * len(reverse)
    labels = tuple(f"{n}'" for side in (obverse, reverse) for n in range(1, len(side) + 1))
    return Fragment(id=id, signs=signs(obverse + reverse), places=places, labels=labels)


OTHER_TEXT = lines("other", 8)
DOCUMENTS = [
    epic(),
    Chapter(id=HYMN, name="Šamaš Hymn", manuscripts=(Manuscript(siglum="BabLB1", signs=signs(SONG)),)),
    patch("K.1", TEXT[0:12], 1, 8),
    patch("K.2", TEXT[15:24], 1, 8),
    patch("K.3", TEXT[2:7]),
    patch("K.4", TEXT[8:14]),
    patch(ODD, TEXT[18:22]),
    patch("Asb.c", TEXT[10:18], 1, 8),
    patch("Sm.7", SONG[3:9]),
    two_sided("A.1", TEXT[25:40], OTHER_TEXT),
    patch("B.1", TEXT[34:46]),
    patch("C.1", TEXT[42:50]),
    patch("D.1", OTHER_TEXT[1:7]),
    *(Fragment(id=f"BM.{n}", signs=signs(lines(n, 8))) for n in range(100, 300)),
]


def workspace(folder, *more):
    made = Workspace(folder)
    made.put([*DOCUMENTS, *more])
    return made


def strong(queue):
    """The flags of each strong hit."""
    return {hit.fragment: hit.flags for hit in queue if hit.confidence == "strong"}
