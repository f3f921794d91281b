"""The paper's score, against its definition written out in sets."""

from random import Random

import pytest
from paper_score import coefficients
from scribes import chapter, fragment

from gabari import InputError, Overlap


def test_every_setting_equals_the_definition(searching):
    random = Random(1)

    def text(lines):
        return [random.choices([*"ABCDEFGHXX?", "A/B"], k=random.randint(0, 6)) for _ in range(lines)] + [
            ["A"]
        ]

    chapters = [chapter(f"C{n}", text(n * 3), text(4)) for n in range(4)]
    fragments = [fragment(f"F.{n}", text(random.randint(0, 9))) for n in range(40)]
    workspace = searching(chapters, fragments)
    settings = [
        Overlap(ngrams=range(1, n + 1), weight=w)
        for n in range(1, 6)
        for w in ("none", "length", "idf", "both")
    ]
    for score in [*settings, Overlap(ngrams=[2, 4]), Overlap(normalise="query"), Overlap(normalise="none")]:
        expected = coefficients(chapters, fragments, score)
        queues = workspace.sweep_many(workspace.ids("chapter"), score=score, top=100)
        found = {(hit.chapter, hit.fragment): hit.score for queue in queues for hit in queue}
        assert found == pytest.approx(expected, abs=1e-5 if workspace.opensearch else 1e-6, rel=1e-6)
        if score.normalise == "smaller":
            reverse = {
                (hit.chapter, hit.fragment): hit.score for hit in workspace.identify("F.3", score=score)
            }
            assert reverse == pytest.approx(
                {pair: s for pair, s in expected.items() if pair[1] == "F.3"}, abs=1e-6
            )


def test_ties_go_by_museum_number_and_shingles_are_listed(searching):
    chapters = [chapter("C1", [list("ABC")]), chapter("C2", [list("DE")])]
    workspace = searching(chapters, [fragment(id, [list("AB")]) for id in ("K.10", "K.9", "BM.100")])
    queue = workspace.sweep("C1", score=Overlap(shingles=True))
    assert [(hit.fragment, hit.score, hit.confidence) for hit in queue] == [
        (id, 1, None) for id in ("BM.100", "K.9", "K.10")
    ]
    assert queue[0].shingles == ("A B", "A", "B")
    assert [match.match for match in workspace.similar("K.9", score="overlap")] == ["BM.100", "K.10"]


def test_a_colophon_gives_no_overlap(searching):
    closed = {
        "id": "C1",
        "manuscripts": [{"siglum": "A", "signs": "A B\nY Z\nC D", "colophon_lines": [1, 2]}],
    }
    workspace = searching(
        [closed, chapter("C2", [["E"]])], [fragment("F.1", [list("YZ")]), fragment("F.2", [list("CD")])]
    )
    assert [hit.fragment for hit in workspace.sweep("C1", score="overlap")] == ["F.2"]
    assert workspace.chapter("C1").manuscripts[0].signs == "A B\nY Z\nC D"


def test_idf_needs_two_chapters(searching):
    workspace = searching([chapter("C1", [list("ABC")])], [fragment("F.1", [list("AB")])])
    with pytest.raises(InputError, match="at least two chapters"):
        workspace.sweep("C1", score="overlap")
    assert workspace.sweep("C1", score=Overlap(weight="length"))[0].score == 1
