"""The exported page, in a real browser."""

import base64
import io
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from queues import EPIC, HYMN, ODD, TEXT, epic, patch, strong, workspace

from gabari import Workspace
from indexer.text.documents import EditionLine, Guess, SignBox

DEMO = Path(__file__).parents[3] / "demo"
RIVER = "Demo/1/River"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file without a network. No script may fail, and nothing else may be loaded."""
    contexts, faults = [], []

    def opened(path, script="", **screen):
        contexts.append(browser.new_context(offline=True, **screen))
        page = contexts[-1].new_page()
        page.add_init_script(script)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def ws(gabari):
    return workspace(gabari.workspace)


@pytest.fixture
def queue(ws, tmp_path):
    ws.export(EPIC, tmp_path / "queue.html")
    return tmp_path / "queue.html"


def card(page, fragment):
    return page.locator(f'article[data-fragment="{fragment}"]').first


def shown(page):
    return [one.get_attribute("data-fragment") for one in page.locator("article:visible").all()]


def saved(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save decisions").click()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def test_deciding_by_keyboard_reloading_saving_and_importing(ws, gabari, visit):
    gabari("export", EPIC, "--output", "queue.html")
    page, note = visit(gabari.folder / "queue.html"), '=šá, "a pur"'
    first, second, third, fourth = shown(page)[:4]
    assert first == "A.1"
    page.get_by_label("Your name").fill("Ann Ö.")
    page.keyboard.press("Enter")
    page.keyboard.type(f"n{note}\n" + "a" + "j" + "k" + "p" + "z" + "r" + "u")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("3 of")
    expect(card(page, first).get_by_label("Note")).to_have_value(note)
    expect(card(page, second).get_by_role("button", pressed=True)).to_contain_text("Reject")
    page.keyboard.press("p")
    gabari("review", "--import", saved(page, gabari.folder))
    assert {(f.fragment, f.decision, f.note, f.reviewer) for f in ws.finds(everything=True)} == {
        (first, "accept", note, "Ann Ö."),
        (second, "reject", "", "Ann Ö."),
        (third, "unsure", "", "Ann Ö."),
        (fourth, "parallel", "", "Ann Ö."),
    }
    hits = {row["fragment"]: row for row in gabari.rows("sweep", EPIC) if row["confidence"] == "strong"}
    assert hits.keys() == {"B.1", third} and "unsure" in hits[third]["flags"]


def test_a_later_file_withdraws_what_was_cleared_and_repeats_nothing(ws, queue, visit):
    page = visit(queue)
    for fragment in ("A.1", "K.4"):
        card(page, fragment).get_by_role("button", name="Accept").click()
    ws.import_decisions(saved(page, queue.parent))
    ws.undo(EPIC, "K.4")
    card(page, "A.1").get_by_role("button", name="Accept").click()
    done = ws.import_decisions(saved(page, queue.parent))
    assert (done.already_known, ws.finds()) == (1, [])


def test_filters_and_the_keys_under_them(queue, visit):
    page = visit(queue)
    page.get_by_label("Kind of hit").select_option("strong")
    best = shown(page)
    assert set(best) == {"A.1", "K.3", "K.4", ODD}
    page.get_by_label("Decision", exact=True).select_option("undecided")
    page.keyboard.type("rrrrr")
    expect(page.locator("#nothing")).to_be_visible()
    expect(page.locator("#progress")).to_contain_text("4 of")
    page.keyboard.type("z")
    assert shown(page) == best[-1:]
    page.get_by_label("Decision", exact=True).select_option("")
    page.keyboard.type("/k 4")
    assert shown(page) == ["K.4"]


def test_a_key_acts_on_the_card_that_was_scrolled_to(queue, visit):
    page = visit(queue, viewport={"width": 1100, "height": 500})
    card(page, ODD).evaluate("card => card.scrollIntoView()")
    expect(page.locator("article.current")).to_have_attribute("data-fragment", ODD)


def test_without_storage_the_page_says_so_and_still_saves(ws, queue, visit):
    page = visit(
        queue, "Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied') } })"
    )
    page.keyboard.press("a")
    expect(page.get_by_text("does not keep your work")).to_be_visible()
    assert len(ws.import_decisions(saved(page, queue.parent)).decisions) == 1


def test_a_hit_is_shown_in_readings_under_the_edition(tmp_path, visit):
    demo = Workspace(tmp_path / "demo")
    demo.add(signs=DEMO / "signs.json", chapters=DEMO / "chapters", fragments=DEMO / "fragments")
    demo.export(RIVER, tmp_path / "queue.html")
    page = visit(tmp_path / "queue.html")
    line = card(page, "Demo.1").locator(".line").nth(1)
    expect(line.locator(".edition")).to_contain_text("išattû ina aḫīki cattle and wild beasts drink")
    assert line.locator(".number, .labels > *").all_inner_texts() == ["4", "o 2'", "A o 4"]
    assert "".join(line.locator(".missing > :first-child").all_inner_texts()) == "[bu-luunam]-"
    assert line.locator(".adds > :first-child").all_inner_texts() == ["ina", "a-hi-ki"]
    mark = "cell => getComputedStyle(cell, '::before').content"
    assert [line.locator(f".{kind}").first.evaluate(mark) for kind in ("agree", "differ", "adds")] == [
        '"="',
        '"≠"',
        '"+"',
    ]
    expect(card(page, "Demo.1")).to_contain_text("adds 15 signs")
    expect(card(page, "Demo.1")).to_contain_text("Very likely this text.")
    left, width = page.locator('.lanes a[title="Demo.1"]').evaluate(
        "bar => [bar.style.left, bar.style.width]"
    )
    assert (left, width) == ("20%", "60%"), "lines 3 to 8 of 10"


def test_links_lead_to_ebl_and_the_page_says_where_it_came_from(queue, visit):
    page = visit(queue)
    links = card(page, ODD).locator("a").evaluate_all("links => links.map(link => link.href)")
    assert links[0] == "https://www.ebl.lmu.de/library/1881%2C0204.10"
    assert links[-1] == "https://www.ebl.lmu.de/corpus/L/1/4/SB/I#22"
    expect(page.locator(".summary")).to_contain_text("hidden: 1 known, 1 joined, 1 not a tablet")
    expect(card(page, "K.3")).to_contain_text("eBL lists it as uncertain")
    for part in ("as they stood on 20", "evidence score", "by gabari ", "CC BY-NC-SA"):
        expect(page.locator("#about")).to_contain_text(part)


@pytest.mark.parametrize("score", ["evidence", "overlap"])
def test_all_chapters_lead_with_the_best_new_hits(ws, tmp_path, visit, score):
    ws.export([EPIC, HYMN], tmp_path / "all.html", top=7, include_hidden=True, score=score)
    page = visit(tmp_path / "all.html")
    best = page.locator("#overview td:first-child").all_inner_texts()
    assert {"K.4", "Sm.7"} <= set(best) and not {"K.1", "K.2", "K.3", "Asb.c"} & set(best)
    page.locator("#overview").get_by_role("link", name="Sm.7").click()
    expect(page.locator("article.current")).to_have_attribute("data-chapter", HYMN)
    expect(page.locator("article.current .agree").first).to_be_in_viewport()


def test_names_notes_and_readings_stay_text(ws, tmp_path, visit):
    odd = '</script><img src=x onerror="alert(1)">&amp;'
    reading = "<script>{<b>}&lt;"
    fragment = patch(
        odd, TEXT[:3], genre=odd, labels=(odd,) * 3, readings="\n".join([" ".join([reading] * 7)] * 3)
    )
    chapter = replace(epic(), name=odd, edition=(EditionLine("1", odd, odd),))
    ws.put([fragment, chapter])
    ws.review(EPIC, odd, "unsure", reviewer=odd, note=odd)
    ws.export([EPIC, HYMN], tmp_path / "queue.html")
    page = visit(tmp_path / "queue.html")
    assert (page.locator("script").count(), page.locator("img, .signs b").count()) == (1, 0)
    own = page.locator("article", has_text="left as unsure")
    assert own.text_content().count(odd) >= 8 and "<script><b>&lt;" in own.text_content()
    own.get_by_role("button", name="Reject").click()
    assert ws.import_decisions(saved(page, tmp_path)).decisions[0].fragment == odd


def test_it_fits_a_tablet_and_prints_every_card(queue, visit):
    page = visit(queue, viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    button = card(page, "K.4").get_by_role("button", name="Parallel")
    card(page, "K.4").get_by_label("Note").fill("see the commentary")
    button.tap()
    expect(button).to_have_attribute("aria-pressed", "true")
    assert button.bounding_box()["height"] >= 44
    page.emulate_media(media="print")
    expect(page.locator("#bar")).to_be_hidden()
    expect(card(page, "K.4").locator(".written")).to_be_visible()
    visibility = page.locator("article").evaluate_all(
        "all => all.map(one => getComputedStyle(one).contentVisibility)"
    )
    assert set(visibility) == {"visible"}


def photographed(id, path):
    """Five lines that copy the chapter, on the red half of a photo whose other half is blue."""
    photo = Image.new("RGB", (800, 1600), "blue")
    photo.paste("red", (0, 800, 800, 1600))
    path.parent.mkdir(exist_ok=True)
    photo.save(path)
    rows = [[f"ABZ{500 + n}"] * 9 for n in range(3)] + TEXT[10:15]
    tops = [100, 200, 300, 900, 1000, 1100, 1200, 1300]
    boxes = (
        SignBox((100 + 80 * x, top, 70, 60), n, (Guess("ABZ1", 1),))
        for n, top in enumerate(tops)
        for x in range(7)
    )
    return patch(id, rows, machine_read=True, photos=(str(path),), boxes=tuple(boxes))


def test_a_users_photo_is_shown_but_not_one_of_ebls(ws, tmp_path, visit):
    paths = {"P.1": tmp_path / "mine.png", "P.2": ws.folder / "photos/P.2.png", "P.3": tmp_path / "moved.png"}
    ws.put(photographed(id, path) for id, path in paths.items())
    paths["P.3"].unlink()
    ws.export(EPIC, tmp_path / "queue.html")
    ws.export(EPIC, tmp_path / "queue.csv")
    page = visit(tmp_path / "queue.html")
    (address,) = page.locator("img").evaluate_all("all => all.map(image => image.src)")
    part = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    assert part.size == (670, 580) and part.getpixel((0, 0))[0] > 200
    assert card(page, "P.1").locator(".photo span").all_text_contents() == ["4", "5", "6", "7", "8"]
    expect(card(page, "P.2")).to_contain_text("may not be passed on")
    expect(card(page, "P.3")).to_contain_text("moved.png is no longer")
    for id in paths:
        expect(card(page, id)).to_contain_text("machine-read")
        assert strong(ws.sweep(EPIC))[id] == ("machine-read",)
    assert (tmp_path / "queue.csv").read_text().count("machine-read") == 3
