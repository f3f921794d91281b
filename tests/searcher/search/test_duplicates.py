"""A small piece finds the large tablet that it belongs to."""

import random

from indexer.text.documents import Fragment


def test_a_piece_finds_its_joined_tablet_with_its_own_lines_named(searching):
    rng = random.Random(0)

    def text(lines, width):
        return [[f"ABZ{rng.randrange(1, 200)}" for _ in range(width)] for _ in range(lines)]

    def joined(lines):
        return "\n".join(map(" ".join, lines))

    tablet = text(60, 24)
    fragments = [{"id": f"K.{n}", "signs": joined(text(8, 8))} for n in range(300)]
    fragments.append({"id": "joined", "signs": joined(tablet)})
    chapter = {"id": "C", "manuscripts": [{"siglum": "A", "signs": joined(text(5, 5))}]}
    piece = Fragment(id="piece", signs=joined(line[12:15] for line in tablet[20:28]))
    match = searching([chapter], fragments).similar(piece)[0]
    assert (match.match, match.confidence) == ("joined", "strong")
    assert (match.query_lines, match.match_lines) == ("1–8", "21–28")
