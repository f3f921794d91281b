"""Reading a photo in the workbench, and correcting the reading."""

import csv
import itertools
import zipfile
from pathlib import Path
from threading import Event

import pytest
import wedges
from benches import add, cut_off, drop, freeze, press, second_tab
from browsers import downloading, fits, in_both, serving
from conftest import Cli
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from playwright.sync_api import expect

from classifier.reading.reader import Reader
from gabari import Chapter, Fragment, Manuscript, Workspace

PICTURE, _ = wedges.photo(1, 5)
NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("photos"))
    PICTURE.save(gabari.folder / "K.1.tif")
    ws = Workspace(gabari.workspace)
    (seen,), _ = ws.read(gabari.folder / "K.1.tif")
    top = "\n".join(seen.signs.split("\n")[:3])
    ws.put([Chapter(id="C1", name="The <b>first</b>", manuscripts=(Manuscript(siglum="A", signs=top),))])
    ws.add(signs=Path(__file__).parents[2] / "demo/signs.json")
    with serving(gabari) as url:
        yield ws, url, gabari.folder / "K.1.tif"


def new_photo(path):
    """The picture in a file that differs from every other."""
    note = PngInfo()
    note.add_text("number", str(next(NUMBERS)))
    PICTURE.save(path, pnginfo=note)
    return path


@pytest.fixture
def photo(tmp_path):
    return new_photo(tmp_path / f"T.{next(NUMBERS)}.png")


@pytest.fixture
def page(served, visit, photo):
    """With a photo of its own, read."""
    return with_photo(visit(served[1]), photo)


def with_photo(page, photo):
    page.set_input_files("#chooser", photo)
    expect(page.locator("#text [data-line]")).to_have_count(5)
    expect(page.get_by_role("button", name="Read again")).to_be_enabled()
    return page


def frame_of(locator):
    return locator.evaluate("element => element.getBoundingClientRect().toJSON()")


def middle(locator):
    frame = frame_of(locator)
    return frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2


def drag(page, start, dx, dy):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + dx, start[1] + dy, steps=2)
    page.mouse.up()


def test_the_reading_is_that_of_read_and_a_match_marks_its_lines(served, page):
    ws, _, photo = served
    (seen,), _ = ws.read(photo)
    names = [[sign.name for sign in line] for line in ws.correcting(seen).lines()]
    assert [line.split()[1:] for line in page.locator("#text [data-line]").all_inner_texts()] == names
    page.locator(".match summary", has_text="The <b>first</b>").click()
    expect(page.locator(".match .agree").first).to_be_visible()
    expect(page.locator("#boxes .matching")).to_have_count(sum(box.line < 3 for box in seen.boxes))


@in_both
def test_the_photo_is_moved_zoomed_round_the_pointer_and_turned(page):
    box = page.locator("#boxes rect").first
    (x, y), width = middle(box), frame_of(box)["width"]
    page.mouse.move(x, y)
    view = page.locator("#view").get_attribute("transform")
    page.mouse.wheel(0, -400)
    expect(page.locator("#view")).not_to_have_attribute("transform", view)
    assert frame_of(box)["width"] > 1.5 * width
    assert middle(box) == pytest.approx((x, y), abs=3)
    drag(page, (x, y), 40, 30)
    assert middle(box) == pytest.approx((x + 40, y + 30), abs=3)
    page.keyboard.type("rr")
    centre = middle(page.locator("#canvas"))
    assert middle(box) == pytest.approx((2 * centre[0] - x, 2 * centre[1] - y), abs=3)


def test_corrections_survive_a_reload_and_are_kept_and_downloaded(served, page, tmp_path):
    ws, boxes, certain = served[0], page.locator("#boxes rect"), page.locator("#text .certain")
    count = boxes.count()
    boxes.first.click()
    second_guess = page.locator("#guesses b").nth(1).inner_text()
    page.keyboard.type("2")
    expect(certain).to_have_text([second_guess])
    page.keyboard.press("ArrowRight")
    page.keyboard.type("tquux\n")
    expect(page.locator("#fault")).to_contain_text('unknown sign "quux"')
    page.get_by_label("Another sign").fill("an")
    page.keyboard.press("Enter")
    expect(certain).to_have_text([second_guess, "AN"])

    chosen = page.locator("#boxes .selected rect")
    before = chosen.get_attribute("x")
    drag(page, middle(chosen), 6, 0)
    expect(chosen).not_to_have_attribute("x", before)
    page.keyboard.press("ArrowRight")
    frame = frame_of(chosen)
    page.keyboard.press("Delete")
    expect(boxes).to_have_count(count - 1)
    page.keyboard.type("b")
    drag(page, (frame["x"], frame["y"]), frame["width"], frame["height"])
    expect(page.locator("#guesses button")).to_have_count(5)
    page.reload()
    expect(boxes).to_have_count(count)
    page.keyboard.type("z")
    expect(boxes).to_have_count(count - 1)
    expect(certain).to_have_text([second_guess, "AN"])

    page.get_by_text("More", exact=True).click()
    for name in ("The reading", "The boxes"):
        with downloading(page, tmp_path / name):
            page.get_by_role("link", name=name).click()
    assert " AN " in (tmp_path / "The reading").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "The boxes") as archive:
        rows = csv.DictReader(archive.read("boxes.csv").decode().splitlines())
        assert [row["sign"] for row in rows if row["sign"]] == [second_guess, "AN"]
    page.get_by_label("Its museum number").fill("Mine.1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Mine.1")
    assert [(guess.sign, guess.p) for guess in ws.fragment("Mine.1").boxes[1].signs] == [("ABZ13", 1)]
    ws.remove("Mine.1")


def test_two_sides_a_blank_one_and_a_bad_file_on_a_phone(served, visit, tmp_path):
    page = visit(served[1], viewport={"width": 400, "height": 800})
    page.set_input_files("#chooser", {"name": "<b>.jpg", "mimeType": "image/jpeg", "buffer": b"no picture"})
    expect(page.locator("#trouble")).to_contain_text("<b>.jpg: not a readable image")
    new_photo(tmp_path / "IMG_9.png")
    Image.new("L", (300, 200)).save(tmp_path / "IMG_10.png")
    dialog = drop(page, tmp_path / "IMG_10.png", tmp_path / "IMG_9.png")
    dialog.get_by_label("as the sides of one tablet").check()
    press(dialog, "Add")
    expect(page.locator("#text")).to_contain_text("No signs found")
    expect(page.locator("#text h3").first).to_contain_text("obv")
    page.get_by_role("button", name="rev", exact=True).click()
    expect(page.locator("#boxes rect")).to_have_count(0)
    page.get_by_role("button", name="Add a box").click()
    drag(page, middle(page.locator("#canvas")), 40, 30)
    expect(page.locator("#text h3").last).to_contain_text("rev")
    assert fits(page)


def name_first_sign(page):
    page.locator("#text [data-box]").first.click()
    page.keyboard.type("tAN\n")


@in_both
def test_a_kept_photo_knows_it_and_its_fragment_follows_and_is_spared(served, page, photo):
    ws = served[0]
    press(page, "Keep as a fragment")
    page.get_by_role("link", name="Its photo").click()
    expect(page.locator("#about")).to_contain_text("Kept as the fragment")
    name_first_sign(page)
    expect(page.locator("#text .certain")).to_have_text(["AN"])
    expect(page.locator(".match").first).to_be_visible()
    assert photo.stem not in page.locator(".match summary b").all_inner_texts()
    corrected = ws.fragment(photo.stem)
    assert corrected.boxes[0].signs[0].p == 1

    other = new_photo(photo.with_name(f"{photo.stem}b.png"))
    (photo.parent / "Thumbs.db").write_bytes(b"\xd0\xcf")
    dialog = drop(page, photo, other, photo.parent / "Thumbs.db")
    expect(dialog.get_by_label("as 2 tablets")).to_be_checked()
    press(dialog, "Add")
    expect(page.locator("#tray")).to_contain_text(f"left as they are: {photo.stem}")
    expect(page.locator(".tablets li", has_text=other.stem)).to_contain_text("kept")
    assert ws.fragment(photo.stem) == corrected

    reverse = new_photo(photo.with_name(f"{other.stem}_rev.png"))
    page.set_input_files("#chooser", reverse)
    expect(page.locator("#text [data-line]")).to_have_count(10)
    assert len(ws.fragment(other.stem).photos) == 2
    ws.remove(photo.stem, other.stem)


@in_both
def test_sides_keep_their_names_are_exchanged_and_download_with_their_boxes(served, visit, tmp_path):
    page, tablet = visit(served[1]), f"VAT{next(NUMBERS)}"
    sides = [new_photo(tmp_path / f"{tablet}{side}.png") for side in ("Rs", "Vs")]
    add(page, *sides)
    expect(page.locator("#text [data-line]")).to_have_count(10)
    expect(page.get_by_label(f"The side on {tablet}Vs.png")).to_have_value("obv")
    press(page, "Exchange the sides")
    expect(page.get_by_label(f"The side on {tablet}Vs.png")).to_have_value("rev")
    page.get_by_text("More", exact=True).click()
    with downloading(page, tmp_path / "boxes.zip"):
        page.get_by_role("link", name="The boxes").click()
    with zipfile.ZipFile(tmp_path / "boxes.zip") as archive:
        named = {row["photo"] for row in csv.DictReader(archive.read("boxes.csv").decode().splitlines())}
        assert {name: archive.read(name) for name in named} == {
            side.name: side.read_bytes() for side in sides
        }


@in_both
def test_a_readings_atf_does_not_replace_a_transliteration(served, page, photo, tmp_path):
    ws, human = served[0], Fragment(id=photo.stem, signs="ABZ1 ABZ2")
    ws.put([human])
    page.get_by_text("More", exact=True).click()
    with downloading(page, tmp_path / "reading.atf"):
        page.get_by_role("link", name="The reading").click()
    page.keyboard.press("Escape")
    add(page, tmp_path / "reading.atf")
    expect(page.locator("#tray")).to_contain_text("searches go on using the transliteration")
    assert ws.fragment(photo.stem) == human
    ws.remove(photo.stem)


@in_both
def test_a_correction_outlasts_a_reading_an_old_tab_and_a_lost_connection(
    own_server, visit, photo, monkeypatch
):
    page, is_corrected, read = with_photo(visit(own_server), photo), Event(), Reader.read
    certain, boxes = page.locator("#text .certain"), page.locator("#boxes rect")
    count = boxes.count()

    def read_late(*given, **named):
        is_corrected.wait(60)
        return read(*given, **named)

    monkeypatch.setattr(Reader, "read", read_late)
    press(page, "Read again")
    name_first_sign(page)
    expect(certain).to_have_text(["AN"])
    expect(page.get_by_role("button", name="Read again")).to_be_disabled()
    is_corrected.set()
    expect(page.get_by_role("button", name="Read again")).to_be_enabled()
    expect(certain).to_have_text(["AN"])

    cut_off(page)
    page.keyboard.type("z")
    expect(page.locator("#fault")).to_contain_text("does not answer")
    cut_off(page, False)
    page.keyboard.type("z")
    expect(certain).to_have_count(0)

    freeze(page)
    other = second_tab(page)
    other.locator("#text [data-box]").first.click()
    chosen = other.locator("#boxes .selected rect")
    before = chosen.get_attribute("x")
    drag(other, middle(chosen), 6, 0)
    expect(chosen).not_to_have_attribute("x", before)
    page.bring_to_front()
    name_first_sign(page)
    expect(page.locator("#fault")).to_contain_text("has changed since you saw it")
    assert (boxes.count(), certain.count()) == (count, 0)
