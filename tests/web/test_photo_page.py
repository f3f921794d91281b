"""Reading a photo in the workbench, and correcting the reading."""

import csv

import pytest
import wedges
from browsers import downloading, fits, in_both, serving
from conftest import Cli
from PIL import Image
from playwright.sync_api import expect

from gabari import Chapter, Manuscript, Workspace

PICTURE, _ = wedges.photo(1, 5)

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("photos"))
    PICTURE.save(gabari.folder / "K.1.tif")
    ws = Workspace(gabari.workspace)
    (seen,), _ = ws.read(gabari.folder / "K.1.tif")
    top = "\n".join(seen.signs.split("\n")[:3])
    ws.put([Chapter(id="C1", name="The <b>first</b>", manuscripts=(Manuscript(siglum="A", signs=top),))])
    with serving(gabari) as url:
        yield ws, url, gabari.folder / "K.1.tif"


@pytest.fixture
def page(served, visit, tmp_path):
    """With a photo of its own, read."""
    page = visit(served[1])
    photo = tmp_path / f"T.{len(list(served[0].folder.glob('uploads/*')))}.tif"
    photo.write_bytes(served[2].read_bytes())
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
    with (tmp_path / "The boxes").open(encoding="utf-8") as file:
        assert [row["sign"] for row in csv.DictReader(file) if row["sign"]] == [second_guess, "AN"]
    page.get_by_label("Its museum number").fill("Mine.1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Mine.1")
    assert [(guess.sign, guess.p) for guess in ws.fragment("Mine.1").boxes[1].signs] == [("ABZ13", 1)]
    ws.remove("Mine.1")


def test_two_sides_a_blank_one_and_a_bad_file_on_a_phone(served, visit, tmp_path):
    page = visit(served[1], viewport={"width": 400, "height": 800})
    page.set_input_files("#chooser", {"name": "<b>.jpg", "mimeType": "image/jpeg", "buffer": b"no picture"})
    expect(page.locator("#trouble")).to_contain_text("<b>.jpg: not a readable image")
    PICTURE.save(tmp_path / "IMG_1.png")
    Image.new("L", (300, 200)).save(tmp_path / "IMG_2.png")
    page.set_input_files("#chooser", [tmp_path / "IMG_2.png", tmp_path / "IMG_1.png"])
    page.get_by_role("button", name="The sides of one tablet").click()
    expect(page.locator("#text")).to_contain_text("No signs found")
    expect(page.locator("#text h3").first).to_contain_text("obv")
    page.get_by_role("button", name="rev", exact=True).click()
    expect(page.locator("#boxes rect")).to_have_count(0)
    page.get_by_role("button", name="Add a box").click()
    drag(page, middle(page.locator("#canvas")), 40, 30)
    expect(page.locator("#text h3").last).to_contain_text("rev")
    assert fits(page)
