"""Reading photos with the shipped models, and searching with the readings."""

import csv
import hashlib
import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
import wedges
from PIL import Image, ImageDraw, ImageFont, ImageOps

from classifier.boxes import overlaps
from gabari.photos import read_photos
from gabari.workspace import Workspace
from indexer.core.errors import InputError
from indexer.text.documents import Chapter, Fragment, Manuscript


def saved(path, seed=1, *heights):
    picture, text = wedges.photo(seed, *heights or (4,))
    path.parent.mkdir(exist_ok=True)
    picture.save(path)
    return text


def chapter(id, signs):
    return Chapter(id=id, manuscripts=(Manuscript(siglum="A", signs=signs),))


def strangers(count):
    rng = random.Random(0)
    lines = [" ".join(f"ABZ{rng.randrange(1, 600)}" for _ in range(8)) for _ in range(10 * count)]
    return ["\n".join(lines[n::count]) for n in range(count)]


@pytest.mark.parametrize(("zoom", "degrees"), [(0.5, 0), (1, 9), (4, -6)])
def test_sides_and_lines_are_found_at_any_scale_and_slant(tmp_path, zoom, degrees):
    picture, _ = wedges.photo(1, 5, 3)
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)))
    picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True).save(tmp_path / "K.1.jpg", quality=92)
    (reading,), problems = read_photos(tmp_path / "K.1.jpg")
    assert not problems
    assert reading.places == ("side 1",) * 5 + ("side 2",) * 3
    assert np.median([box.box[3] for box in reading.boxes]) == pytest.approx(wedges.HEIGHT * zoom, rel=0.2)
    assert len(reading.lattice) == len(reading.signs.split())
    for sign, guesses in zip(reading.signs.split(), reading.lattice, strict=True):
        assert sign in [guess.sign for guess in guesses] if guesses else sign == "X"
        assert sum(guess.p for guess in guesses) <= 1.005


@pytest.mark.parametrize(
    ("turn", "words"),
    [(90, "turned 90° clockwise"), (180, "upside down"), (270, "90° anticlockwise"), (205, "anticlockwise")],
)
def test_a_turned_photo_is_read_upright_with_its_boxes_where_they_lie(tmp_path, turn, words):
    picture, text = wedges.photo(1, 5, 3)
    picture.rotate(-turn, Image.Resampling.BICUBIC, expand=True).save(tmp_path / "K.1.png")
    (reading,), (note,) = read_photos(tmp_path / "K.1.png")
    assert (note.severity, words in note.message) == ("note", True)
    assert reading.places == ("side 1",) * 5 + ("side 2",) * 3
    assert all(abs(box.turn - turn) <= 7 for box in reading.boxes)
    x, y, w, h = text[0][0]
    mark = Image.new("L", picture.size)
    mark.paste(255, (x, y, x + w, y + h))
    left, top, right, bottom = mark.rotate(-turn, expand=True).getbbox()
    assert (
        overlaps(np.array([reading.boxes[0].box]), np.array([(left, top, right - left, bottom - top)])) > 0.5
    )


def test_each_side_has_its_own_turn_and_a_turn_can_be_given(tmp_path):
    picture = Image.new("RGB", (1100, 720))
    picture.paste(wedges.side(1, 8)[0], (440, 60))
    picture.paste(wedges.side(2, 3)[0].rotate(-90, expand=True), (100, 60))  # as a left edge is written
    picture.save(tmp_path / "K.1.png")
    (reading,), (note,) = read_photos(tmp_path / "K.1.png")
    assert {(reading.places[box.line], box.turn) for box in reading.boxes} == {("side 1", 0), ("side 2", 90)}
    assert note.message.startswith("the writing on side 2 lies turned 90° clockwise")
    assert {box.turn for box in read_photos(tmp_path / "K.1.png", turn=0).fragments[0].boxes} == {0}


@pytest.mark.parametrize("outlined", [True, False])
def test_a_hand_copy_is_read_in_its_lines(tmp_path, outlined):
    wedges.hand_copy(1, 5, outlined).save(tmp_path / "K.1.png")
    (reading,), _ = read_photos(tmp_path / "K.1.png")
    assert reading.places == ("side 1",) * 5


def test_a_phones_photo_is_read_without_torch_and_without_telemetry(tmp_path):
    saved(tmp_path / "K.1.heic")
    program = """if True:
        import gabari, os, sys
        class Watch:
            def find_spec(self, name, *_):
                if name in ("onnxruntime", "torch"):
                    print(name, os.environ["ORT_DISABLE_TELEMETRY"])
        os.environ["ORT_DISABLE_TELEMETRY"] = "0"
        sys.meta_path.insert(0, Watch())
        print(len(gabari.read_photos(sys.argv[1]).fragments[0].places))
    """
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True
    )
    assert done.stdout.split("\n") == ["onnxruntime 1", "4", ""]


def test_a_large_tablet_is_read_across_the_seams_of_its_tiles(tmp_path):
    clay, text = wedges.side(3, lines=3, width=45)
    clay.save(tmp_path / "K.1.png")
    (reading,), _ = read_photos(tmp_path / "K.1.png")
    found = np.array([box.box for box in reading.boxes], np.float32)
    drawn = np.array([box for line in text for box in line], np.float32)
    assert len(reading.places) == 3
    assert (overlaps(drawn, found).max(1) >= 0.5).mean() > 0.8
    assert (overlaps(found, found) > 0.6).sum() == len(found)


def test_read_goes_on_past_bad_files_and_draws_overlays(gabari, tmp_path):
    saved(tmp_path / "K.1_obv.png")
    Image.new("RGB", (900, 700)).save(tmp_path / "dark.jpg")
    (tmp_path / "cut.png").write_bytes((tmp_path / "K.1_obv.png").read_bytes()[:5000])
    done = gabari(
        "read", "cut.png", "gone.jpg", "K.1_obv.png", "dark.jpg", "--overlay", "drawn", "-f", "jsonl", code=1
    )
    row, dark = map(json.loads, done.stdout.splitlines())
    assert (row["id"], len(row["signs"].split("\n"))) == ("K.1_obv", 4)
    assert {box["line"] for box in row["boxes"]} == {0, 1, 2, 3}
    assert {len(box["signs"]) for box in row["boxes"]} == {5}
    assert (dark["signs"], dark["boxes"]) == ("", [])
    for message in ("cut.png: the image is truncated", "gone.jpg: no such file", "dark.jpg: no signs found"):
        assert message in done.stderr
    overlay = np.asarray(Image.open(tmp_path / "drawn/K.1_obv.overlay.jpg"), int)
    assert (overlay[..., 2] > overlay[..., 0] + 50).sum() > 500  # clay is never blue
    assert not gabari.workspace.exists()


def test_an_overlay_never_replaces_a_photo(gabari, tmp_path):
    saved(tmp_path / "K.1.png")
    before = (tmp_path / "K.1.png").read_bytes()
    shutil.copy(tmp_path / "K.1.png", tmp_path / "K.2.png")
    for photo in ("./K.1.png", "K.2.png"):  # the second is what a shell makes of --overlay *.png
        assert "K.1.png is a photo" in gabari("read", "--overlay", "K.1.png", photo, code=1).stderr
    for _ in range(2):
        gabari("read", "K.1.png", "--overlay", "drawn.jpg")
    assert [path.name for path in tmp_path.glob("*.jpg")] == ["drawn.jpg"]
    assert (tmp_path / "K.1.png").read_bytes() == before


def test_drawn_boxes_are_read_in_order_with_a_gap_for_a_missed_sign(tmp_path):
    text = saved(tmp_path / "K.1.png")
    del text[1][2]
    boxes = [box for line in text for box in line]
    rows = [
        ",".join(map(str, box)) for box in [*random.Random(0).sample(boxes, len(boxes)), (5000, 1, 50, 50)]
    ]
    (tmp_path / "mine.txt").write_text("\n".join(rows))
    (reading,), (problem,) = read_photos(tmp_path / "K.1.png", boxes=tmp_path / "mine.txt")
    assert [(box.line, box.box) for box in reading.boxes] == [
        (n, box) for n, line in enumerate(text) for box in line
    ]
    assert ["X" in line.split() for line in reading.signs.split("\n")] == [False, True, False, False]
    assert (problem.line, "lies outside the photo" in problem.message) == (len(rows), True)


def test_boxes_of_another_photo_are_refused(tmp_path):
    saved(tmp_path / "K.1.png")
    (tmp_path / "boxes.csv").write_text("photo,x,y,w,h\nK.2.png,80,90,70,60\n")
    fragments, (problem,) = read_photos(tmp_path / "K.1.png", boxes=tmp_path / "boxes.csv")
    assert not fragments
    assert "no boxes for this photo" in problem.message
    assert "K.2.png" in problem.hint


def test_pictures_without_signs_add_nothing(tmp_path):
    page = Image.new("L", (900, 700), 245)
    words = "\n".join(["The British Museum, K.18050 and others"] * 12)
    ImageDraw.Draw(page).text((20, 20), words, 0, ImageFont.load_default(40))
    noise = np.random.default_rng(0).integers(0, 255, (600, 800), np.uint8)
    pictures = [page, Image.fromarray(noise), wedges.side(0, lines=0)[0].resize((600, 300))]
    pictures += [Image.new("L", size, 128) for size in [(1, 1), (4000, 3), (640, 480)]]
    for n, picture in enumerate(pictures):
        picture.save(tmp_path / f"{n}.png")
    (tmp_path / "K.1.nef").touch()
    workspace = Workspace(tmp_path / ".workspace")
    added = workspace.add_photos(tmp_path)
    assert [(problem.severity, problem.message) for problem in added.problems] == [
        ("note", "not read: K.1.nef"),
        *[("warning", "no signs found")] * 6,
    ]
    assert workspace.ids("fragment") == []


def test_views_become_one_fragment_in_whatever_order_they_come(tmp_path):
    obverse, reverse = tmp_path / "K.123_obv.png", tmp_path / "K.123_rev.png"
    saved(obverse, 1, 3)
    saved(reverse, 2, 2)
    workspace = Workspace(tmp_path / "workspace")
    assert workspace.add_photos(reverse).added == workspace.add_photos(obverse).added == ["K.123"]
    whole = workspace.fragment("K.123")
    assert [whole] == read_photos([obverse, reverse]).fragments
    assert whole.places == ("obv side 1",) * 3 + ("rev side 1",) * 2
    assert {(box.line, whole.photos[box.photo]) for box in whole.boxes} == {
        (line, str(obverse if line < 3 else reverse)) for line in range(5)
    }

    saved(obverse, 3, 2)
    reverse.unlink()
    (warning,) = workspace.add_photos(obverse).problems
    assert "K.123 was read from another photo" in warning.message
    again = workspace.fragment("K.123")
    assert again.signs.split("\n")[2:] == whole.signs.split("\n")[3:]
    assert len(again.lattice) == len(again.signs.split())
    assert again.photo_digests == (hashlib.sha256(obverse.read_bytes()).hexdigest(), whole.photo_digests[1])


def test_an_interrupted_batch_goes_on_where_it_stopped(tmp_path):
    for n in (1, 2):
        saved(tmp_path / f"photos/K.{n}.png", n, 2)

    def interrupt(task, done, total):
        if (task, done) == ("Reading photos", 1):
            raise KeyboardInterrupt

    workspace = Workspace(tmp_path / "workspace")
    with pytest.raises(KeyboardInterrupt):
        workspace.add_photos(tmp_path / "photos", progress=interrupt)
    assert workspace.add_photos(tmp_path / "photos") == (["K.2"], ["K.1"], [])
    workspace.remove("K.1")
    assert workspace.add_photos(tmp_path / "photos") == (["K.1"], ["K.2"], [])


def test_a_namesake_is_refused_and_an_escaped_name_is_restored(tmp_path):
    saved(tmp_path / "a/IM.1%2F2.png", 1, 2)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    (fragment,), (problem,) = read_photos([tmp_path / "a", tmp_path / "b", tmp_path / "a"])
    assert fragment.id == "IM.1/2"
    assert problem.file == str(tmp_path / "b/IM.1%2F2.png")


def test_a_damaged_model_stops_the_batch_at_once(tmp_path):
    saved(tmp_path / "K.1.png")
    (tmp_path / "detector.json").write_text("{")
    (tmp_path / "detector.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match=r"detector\.json: damaged"):
        read_photos(tmp_path / "K.1.png", model=tmp_path)


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_photo_finds_its_chapter_and_replaces_no_transliteration(gabari, tmp_path, request, on_cluster):
    saved(tmp_path / "K.1.png", 1, 6)
    shutil.copy(tmp_path / "K.1.png", tmp_path / "K.2.png")
    (seen,), _ = read_photos(tmp_path / "K.1.png")
    url = request.getfixturevalue("cluster") if on_cluster else None
    where = ["--opensearch", url] if url else []
    texts, human = strangers(30), Fragment(id="K.2", signs="ABZ1 ABZ2 ABZ3")
    others = [Fragment(id=f"Sm.{n}", signs=signs) for n, signs in enumerate(texts)]
    Workspace(gabari.workspace).put([chapter("true", seen.signs), chapter("other", texts[0]), human, *others])

    done = gabari("add", "--photos", "K.1.png", "K.2.png", *where)
    assert "Added 2 machine-read fragments" in done.stderr
    assert "K.2: it has a transliteration" in done.stderr
    workspace = Workspace(gabari.workspace, url)
    assert workspace.fragment("K.2") == human
    hit = workspace.sweep("true")[0]
    assert (hit.fragment, hit.confidence) == ("K.1", "strong")
    assert any("machine" in flag for flag in hit.flags)
    assert gabari.rows("identify", "--file", "K.1.png", *where)[0]["chapter"] == "true"


def test_label_keeps_what_a_transliteration_confirms(gabari, tmp_path):
    saved(tmp_path / "K.1.png")
    shutil.copy(tmp_path / "K.1.png", tmp_path / "K.2.png")
    (seen,), _ = read_photos(tmp_path / "K.1.png")
    first = ",".join(map(str, seen.boxes[0].box))
    (tmp_path / "boxes.csv").write_text(
        f"photo,split,x,y,w,h,abz\nK.1.png,train,{first},\nK.2.png,test,{first},\n"
    )
    line = [(box.box, box.signs[0].sign) for box in seen.boxes if box.line == 2]
    (tmp_path / "text.csv").write_text(
        "photo,line,abz\n" + "".join(f"K.1.png,7,{sign}\n" for _, sign in line)
    )
    gabari("label", "boxes.csv", "--transliterations", "text.csv", "--output", "more.csv")
    with (tmp_path / "more.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    labels = {tuple(int(row[key]) for key in "xywh"): row["abz"] for row in rows}
    assert {(row["tablet"], row["labelled_by"]) for row in rows} == {("K.1", "model")}
    assert seen.boxes[0].box not in labels
    assert [labels[box] for box, _ in line] == [sign for _, sign in line]
    assert "" in labels.values()


def test_a_real_photo_finds_its_own_transliteration(data, tmp_path):
    photo, workspace = data / "images/photos/K.2210.jpg", Workspace(tmp_path)
    workspace.add(fragments=data / "ebl/fragments.jsonl")
    shutil.copy(photo, tmp_path / "unread.jpg")
    workspace.add_photos(tmp_path / "unread.jpg")
    match = workspace.similar("unread")[0]
    assert (match.match, match.confidence) == ("K.2210", "strong")
    assert len(workspace.fragment("unread").places) in range(12, 16)
    for turn in (90, 180, 295):
        Image.open(photo).rotate(-turn, Image.Resampling.BILINEAR, expand=True).save(tmp_path / "turned.jpg")
        (reading,), (note,) = workspace.read(tmp_path / "turned.jpg")
        assert (workspace.similar(reading)[0].confidence, note.severity) == ("strong", "note")
        assert "K.2210" in [match.match for match in workspace.similar(reading, top=2)]


def test_a_reading_that_cannot_be_trusted_is_not_said_to_match_nothing(data, gabari, tmp_path):
    ImageOps.mirror(Image.open(data / "images/photos/P334831.jpg")).save(tmp_path / "K.1.jpg")
    Workspace(gabari.workspace).put(
        [chapter("other", strangers(1)[0]), Fragment(id="K.2", signs="ABZ1 ABZ2")]
    )
    told = gabari("identify", "--file", "K.1.jpg").stderr
    assert "warning: K.1.jpg: do not trust this reading" in told
    assert "K.1: the reading is too unsure" in told
