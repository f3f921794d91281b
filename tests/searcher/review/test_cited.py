"""A hit that the editors cite is flagged, and a queue says where that cannot be known."""

import pytest
from msgspec.structs import replace
from queues import EPIC, HYMN, TEXT, epic, patch, strong, workspace

from indexer.text.documents import Parallel


def citing(id, rows, cited, **fields):
    return patch(id, rows, parallels=(Parallel(0, cited),), **fields)


@pytest.fixture
def ws(tmp_path):
    with workspace(tmp_path / "workspace") as made:
        yield made


@pytest.mark.parametrize(
    ("cited", "is_flagged"),
    [
        ('L I.4 SB "I" 21', True),
        ("L I.4 21", True),
        ("F K.1 o 21", True),
        ("cf. F K.2 3", True),
        ("(Gilgameš I 21)", True),
        ('L I.4 SB "II" 21', False),
        ("L I.40 21", False),
        ("F K.10 21", False),
        ("(Gilgameš II 21)", False),
    ],
)
def test_a_fragment_may_cite_the_chapter_or_a_piece_of_its_manuscripts(ws, cited, is_flagged):
    ws.put([patch("N.1", TEXT[20:26])])
    (before,) = (hit for hit in ws.sweep(EPIC) if hit.fragment == "N.1")
    ws.put([citing("N.1", TEXT[20:26], cited)])
    (after,) = (hit for hit in ws.sweep(EPIC) if hit.fragment == "N.1")
    assert after.score == before.score
    for hit in (after, ws.identify("N.1")[0], ws.align("N.1", EPIC).hit):
        assert ("cited" in hit.flags) == is_flagged


def test_a_manuscript_may_cite_the_fragment(ws):
    first, second = epic().manuscripts
    cites = replace(second, parallels=(Parallel(3, "F K.4 1"),))
    ws.put([replace(epic(), manuscripts=(first, cites))])
    assert [id for id, flags in strong(ws.sweep(EPIC)).items() if "cited" in flags] == ["K.4"]


def test_a_pair_is_flagged_whichever_of_the_two_cites(ws, tmp_path):
    ws.put([patch("K.8", TEXT[50:57], 1, 7), patch("K.9", TEXT[51:59], notes="Omens. // K.8")])
    assert "cited" in strong(ws.similar("K.9"))["K.8"] and "cited" in strong(ws.similar("K.8"))["K.9"]
    flagged = {(hit.query, hit.match) for queue in ws.similar_all() for hit in queue if "cited" in hit.flags}
    assert flagged == {("K.9", "K.8"), ("K.8", "K.9")}
    ws.export("K.8", tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8").count("the editors cite this parallel already") == 1


def test_a_queue_says_what_gabari_cannot_know(ws, gabari, tmp_path):
    no_numbers = (
        f"No museum numbers are listed for {HYMN}, so a hit may be a manuscript that the editors know"
    )
    assert no_numbers in ws.sweep(HYMN).notes and no_numbers in ws.identify("Sm.7").notes
    assert no_numbers in gabari("sweep", HYMN).stderr
    ws.export(HYMN, tmp_path / "page.html")
    assert no_numbers in (tmp_path / "page.html").read_text("utf-8")

    assert any("only the signs of K.4, without // lines" in note for note in ws.identify("K.4").notes)
    ws.put([citing("K.4", TEXT[8:14], "F K.999 1")])
    assert ws.identify("K.4").notes == []
