"""A photographed tablet is one thing, and no machine reading replaces a correction."""

import io
from functools import cache
from pathlib import Path

import pytest
import wedges
from msgspec.structs import replace

from gabari import Fragment, InputError, Workspace
from gabari.photographs import Photo, views_of
from indexer.core.errors import OutOfDate
from indexer.store.photographed import is_by_hand
from indexer.text.documents import Guess

DEMO = Path(__file__).parents[2] / "demo"


@cache
def _png(seed):
    wedges.photo(seed, 3)[0].save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def photo(name, seed=1):
    return Photo(name, _png(seed))


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.add(signs=DEMO / "signs.json")
        yield workspace


def read(ws, *photos):
    return ws.photographs().read(ws.photographs().receive(photos).id)


def named(ws, tablet, number=0):
    old = tablet.reading.boxes[number]
    return ws.photographs().correct(tablet.id, tablet.revision, old, replace(old, signs=(Guess("AN", 1),)))


def by_hand(fragment):
    return [(box.photo, box.box) for box in fragment.boxes if is_by_hand(box)]


@pytest.mark.parametrize(
    ("obverse", "reverse", "tablet"),
    [
        ("VAT1Vs.png", "VAT1Rs.png", "VAT1"),
        ("IMG_9.png", "IMG_10.png", "IMG_9"),
        ("b_front.png", "b.png", "b"),
    ],
)
def test_sides_go_by_their_names_and_keep_them(ws, obverse, reverse, tablet):
    received = ws.photographs().receive([photo(reverse, 2), photo(obverse, 1)])
    assert [Path(path).name for path in received.reading.photos] == [obverse, reverse]
    assert (received.reading.id, views_of(received)) == (tablet, ("obv", "rev"))


def test_the_fragment_follows_corrections_further_sides_and_their_exchange(ws):
    tablet = ws.photographs().keep(read(ws, photo("N.7_obv.png")).id, "Mine.1")
    box = named(ws, tablet).reading.boxes[0].box
    tablet = read(ws, photo("N.7_rev.png", 2))
    assert (len(ws.fragment("Mine.1").photos), by_hand(ws.fragment("Mine.1"))) == (2, [(0, box)])
    ws.photographs().arrange(tablet.id, tablet.revision, ["rev", "obv"])
    kept = ws.fragment("Mine.1")
    assert by_hand(kept) == [(1, box)] and kept.places[-1].startswith("rev")
    assert (ws.ids("fragment"), ws.history()) == (["Mine.1"], [])


def test_a_change_to_an_earlier_revision_is_refused(ws):
    tablet = read(ws, photo("K.1.png"))
    named(ws, tablet, 0)
    with pytest.raises(OutOfDate):
        named(ws, tablet, 1)


def test_a_reading_that_ends_late_or_is_repeated_leaves_corrections_alone(ws):
    photographs, tablet = ws.photographs(), read(ws, photo("K.1.png"))
    count = len(tablet.reading.boxes)

    def meanwhile(task, done, total):
        if done == 0:
            corrected = named(ws, tablet)
            photographs.correct(tablet.id, corrected.revision, corrected.reading.boxes[-1], None)

    after = photographs.read(tablet.id, again=True, progress=meanwhile).reading
    assert (len(by_hand(after)), len(after.boxes)) == (1, count - 1)


def test_no_other_machine_reading_replaces_a_corrected_or_a_human_one(ws, tmp_path):
    tablet = named(ws, ws.photographs().keep(read(ws, photo("K.1.png")).id))
    (tmp_path / "K.1.png").write_bytes(_png(1))
    (tmp_path / "K.1.atf").write_text(ws.photographs().correcting(tablet).atf(), "utf-8")
    assert read(ws, photo("another name.png")) == tablet
    for done in (ws.add_photos(tmp_path / "K.1.png"), ws.add(fragments=tmp_path / "K.1.atf")):
        assert any("corrected by hand" in problem.message for problem in done.problems)
    assert ws.fragment("K.1") == tablet.reading
    ws.remove("K.1")
    ws.put([human := Fragment(id="K.1", signs="ABZ1 ABZ2")])
    ws.add(fragments=tmp_path / "K.1.atf")
    assert ws.fragment("K.1") == human


def test_a_discarded_photo_comes_back_with_its_fragments_corrections(ws):
    tablet = named(ws, ws.photographs().keep(read(ws, photo("K.1.png")).id))
    ws.photographs().discard(tablet.id, tablet.revision)
    assert list(ws.folder.glob("uploads/*")) == []
    assert read(ws, photo("K.1.png")).reading == tablet.reading == ws.fragment("K.1")


def test_another_photo_cannot_take_a_kept_ones_name(ws):
    ws.photographs().keep(read(ws, photo("IMG_1.png")).id)
    with pytest.raises(InputError, match="read from another photo"):
        ws.photographs().keep(read(ws, photo("IMG_1.png", 2)).id)


def test_a_photo_that_was_added_from_a_folder_can_be_corrected(ws, tmp_path):
    (tmp_path / "K.1.png").write_bytes(_png(1))
    ws.add_photos(tmp_path / "K.1.png")
    tablet = ws.photographs().open_fragment("K.1")
    (tmp_path / "K.1.png").unlink()
    assert named(ws, tablet).reading == ws.fragment("K.1")
