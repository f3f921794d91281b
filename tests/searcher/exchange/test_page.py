"""The exported page, in a real browser."""

import base64
import hashlib
import io
import subprocess
from pathlib import Path

import pytest
from browsers import card, choose, decided, downloading, fits, in_both, shown
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect
from programs import program
from queues import EPIC, HYMN, ODD, TEXT, epic, patch, signs, strong, workspace

from gabari import Chapter, Fragment, Manuscript, Workspace
from indexer.text.documents import EditionLine, Guess, SignBox

DEMO = Path(__file__).parents[3] / "demo"
RIVER = "Demo/1/River"


@pytest.fixture
def ws(gabari):
    return workspace(gabari.workspace)


@pytest.fixture
def queue(ws, tmp_path):
    ws.export(EPIC, tmp_path / "queue.html", top=20)
    return tmp_path / "queue.html"


def saved(page, folder):
    if not page.get_by_label("Your name").input_value():
        page.get_by_label("Your name").fill("Ann")
    with downloading(page, folder / "saved.csv"):
        page.get_by_role("button", name="Save decisions").click()
    return folder / "saved.csv"


@in_both
def test_deciding_by_keyboard_reloading_saving_and_importing(ws, gabari, visit):
    gabari("export", EPIC, "--top", 20, "--output", "queue.html")
    page, note = visit(gabari.folder / "queue.html"), '=šá, "a pur"'
    first, second, third, fourth = shown(page)[:4]
    assert first == "K.4"
    page.get_by_label("Your name").fill("Ann Ö.")
    page.keyboard.press("Enter")
    page.keyboard.type(f"an{note}")
    page.keyboard.press("Escape")
    page.keyboard.type("jjkpzrj")
    page.keyboard.press("Shift+U")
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
    assert hits.keys() == {third} and "unsure" in hits[third]["flags"]


def test_a_later_file_withdraws_what_was_cleared_and_repeats_nothing(ws, queue, visit):
    page = visit(queue)
    for fragment in ("A.1", "K.4"):
        card(page, fragment).get_by_role("button", name="Accept").click()
    ws.import_decisions(saved(page, queue.parent))
    assert "B.1" in strong(ws.sweep(EPIC)), "it goes on from A.1"
    ws.undo(EPIC, "K.4", reviewer="Ann")
    card(page, "A.1").get_by_role("button", name="Accept").click()
    done = ws.import_decisions(saved(page, queue.parent))
    assert (done.already_known, ws.finds()) == (1, [])


@in_both
def test_two_saved_files_go_by_their_times_and_not_by_their_names(ws, queue, visit):
    page = visit(queue)
    page.keyboard.type("a")
    earlier = saved(page, queue.parent).rename(queue.with_name("decisions.csv"))
    card(page, "K.4").get_by_role("button", name="Accept").click()
    later = saved(page, queue.parent).rename(queue.with_name("decisions (1).csv"))
    assert not ws.import_decisions(sorted([earlier, later])).failed
    assert "accept" in earlier.read_text("utf-8") and ws.finds(everything=True) == []


@in_both
def test_filters_last_and_a_decided_card_stays_until_the_reader_moves_on(queue, visit):
    page = visit(queue)
    choose(page, "Strong")
    choose(page, "Undecided")
    best = shown(page)
    assert set(best) == {"A.1", "K.3", "K.4", ODD, "B.1", "D.1"}, "the last two are chains"
    page.keyboard.type("rr")
    assert (shown(page), decided(page)) == (best, {"K.4": "reject"})
    page.keyboard.type("j")
    page.reload()
    assert shown(page) == best[1:]
    page.keyboard.type("rj" * 5 + "r")
    expect(page.locator("#nothing")).to_be_visible()
    assert decided(page).keys() == set(best)
    page.keyboard.type("z")
    assert shown(page) == best[-1:]


@in_both
def test_a_key_acts_only_on_the_card_that_is_seen_as_current(ws, tmp_path, visit):
    ws.export([HYMN, EPIC], tmp_path / "all.html", top=20)
    page = visit(tmp_path / "all.html", viewport={"width": 1100, "height": 500})
    page.keyboard.type("an")
    expect(page.locator("#toast")).to_contain_text("No card is in view")
    page.keyboard.type("j")
    page.locator("#filters summary").click()
    page.keyboard.type("ar")
    page.keyboard.press("Escape")
    assert decided(page) == {}
    for _ in range(3):  # cards get their true height only once they come near the screen
        page.locator("#queue-2").locator(f'[data-fragment="{ODD}"]').evaluate("card => card.scrollIntoView()")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    expect(page.locator("article.current")).to_have_attribute("data-fragment", ODD)
    page.keyboard.type("p/k 04\na")
    expect(page.locator("article.current h3")).to_be_in_viewport()
    expect(page.locator("article.current")).to_have_attribute("data-chapter", EPIC)
    assert decided(page) == {ODD: "parallel", "K.4": "accept"}


@in_both
def test_a_note_and_a_double_click_decide_nothing_else(queue, visit):
    page, note = visit(queue), "A join?\nSee the upper part, says Jursa"
    card(page, "K.4").get_by_role("button", name="Reject").dblclick()
    page.keyboard.type(f"n{note}")
    page.reload()
    expect(card(page, "K.4").get_by_label("Note")).to_have_value(note)
    assert decided(page) == {"K.4": "reject"}


@in_both
def test_undo_goes_on_after_a_reload_and_then_stops(queue, visit):
    page = visit(queue)
    first, second = shown(page)[:2]
    page.keyboard.type("ajrp")
    for left in ({first: "accept", second: "reject"}, {first: "accept"}, {}):
        page.reload()
        page.keyboard.type("z")
        assert decided(page) == left
    page.keyboard.type("z")
    expect(page.locator("#toast")).to_contain_text("nothing to undo")


@in_both
def test_undo_goes_on_after_the_page_was_closed(queue, visit):
    page = visit(queue)
    page.keyboard.type("a")
    again = page.context.new_page()
    page.close()
    again.goto(queue.as_uri())
    assert decided(again) == {"K.4": "accept"}
    again.keyboard.type("z")
    assert decided(again) == {}


@in_both
def test_space_does_nothing_to_a_card_that_is_out_of_view(queue, visit):
    page = visit(queue)
    accept = card(page, "A.1").get_by_role("button", name="Accept")
    accept.click()
    for _ in range(2):
        page.evaluate("scrollTo(0, 4000)")
        expect(card(page, "A.1")).not_to_be_in_viewport()
        page.wait_for_timeout(450)  # or it would count as a double click
        page.keyboard.press("Space")
        assert decided(page) == {"A.1": "accept"}
        accept.focus()


@in_both
def test_a_search_looks_beyond_the_best_hits(ws, tmp_path, visit):
    ws.export([EPIC, HYMN], tmp_path / "all.html")
    page = visit(tmp_path / "all.html")
    page.locator("#overview").get_by_role("link", name="K.4").click()
    page.keyboard.type("/K.3\n")
    assert shown(page) == ["K.3"]


@in_both
def test_a_print_has_the_folded_lines(ws, tmp_path, visit):
    ws.put([patch("Long.1", TEXT[:30])])
    ws.export(EPIC, tmp_path / "queue.html")
    page = visit(tmp_path / "queue.html")
    lines = card(page, "Long.1").locator(".line:visible")
    card(page, "Long.1").scroll_into_view_if_needed()
    folded = lines.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert folded < lines.count() == 30
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert lines.count() == folded


@in_both
def test_work_outlives_a_new_export_and_is_saved_only_with_a_name(ws, queue, visit):
    page = visit(queue)
    for fragment in ("A.1", "K.3", "K.4"):
        card(page, fragment).get_by_role("button", name="Reject").click()
    ws.review(EPIC, "K.3", "accept", reviewer="Bo")
    ws.put([patch("K.4", TEXT[8:15])])
    ws.export(EPIC, queue, top=20)
    page.reload()
    assert decided(page) == {"A.1": "reject"}
    expect(card(page, "K.4")).to_contain_text("its signs have changed since")
    expect(page.locator("#elsewhere")).to_contain_text("unsaved work on K.3")
    with downloading(page, queue.with_suffix(".csv")):
        page.keyboard.type("s")
        expect(page.get_by_label("Your name")).to_be_focused()
        page.keyboard.type("Ann\n")
    made = ws.import_decisions(queue.with_suffix(".csv")).decisions
    assert {(one.fragment, one.reviewer) for one in made} == {("A.1", "Ann"), ("K.3", "Ann"), ("K.4", "Ann")}
    assert "reopened" in strong(ws.sweep(EPIC))["K.4"]


def test_a_number_finds_itself_however_it_is_written(ws, tmp_path, visit):
    ws.put(patch(id, TEXT[n : n + 6]) for n, id in enumerate(["K.1560", "K.156", "BM.54638"]))
    ws.export(EPIC, tmp_path / "queue.html")
    page = visit(tmp_path / "queue.html")
    for typed, found in (("K.156", {"K.156"}), ("BM 054638", {"BM.54638"}), ("k15", {"K.156", "K.1560"})):
        page.keyboard.type(f"/{typed}\n")
        assert set(shown(page)) == found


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
    expect(card(page, "Demo.1")).to_contain_text("new signs")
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
    expect(page.locator("#queue-1 .head")).to_contain_text("hidden: 1 known, 1 joined, 1 not a tablet")
    expect(card(page, "K.3")).to_contain_text("eBL lists it as uncertain")
    for part in ("as they stood on 20", "evidence score", "by gabari ", "CC BY-NC-SA"):
        expect(page.locator("#about")).to_contain_text(part)


@in_both
@pytest.mark.parametrize("score", ["evidence", "overlap"])
def test_all_chapters_lead_with_the_best_new_hits(ws, tmp_path, visit, score):
    ws.export([EPIC, HYMN], tmp_path / "all.html", top=7, include_hidden=True, score=score)
    page = visit(tmp_path / "all.html")
    best = page.locator("#overview td:first-child").all_inner_texts()
    assert {"K.4", "Sm.7"} <= set(best) and not {"K.1", "K.2", "K.3", "Asb.c"} & set(best)
    page.locator("#overview").get_by_role("link", name=best[0]).click()
    for fragment in best:
        expect(page.locator("article.current")).to_have_attribute("data-fragment", fragment)
        expect(page.locator("article.current h3")).to_be_in_viewport()
        page.keyboard.type("j")
    page.evaluate("history.back()")
    expect(page.locator("#overview h1")).to_be_in_viewport()


def test_names_notes_and_readings_stay_text(ws, tmp_path, visit):
    odd = '</script><img src=x onerror="alert(1)">&amp;'
    reading = "<script>{<b>}&lt;"
    fragment = patch(
        odd,
        TEXT[:3],
        genre=odd,
        notes=odd,
        labels=(odd,) * 3,
        readings="\n".join([" ".join([reading] * 7)] * 3),
    )
    chapter = replace(epic(), name=odd, edition=(EditionLine("1", odd, odd),))
    ws.put([fragment, chapter])
    ws.review(EPIC, odd, "unsure", reviewer=odd, note=odd)
    ws.export([EPIC, HYMN], tmp_path / "queue.html", top=20)
    page = visit(tmp_path / "queue.html")
    assert (page.locator("script").count(), page.locator("img, .signs b").count()) == (1, 0)
    own = page.locator("article", has_text="left as unsure")
    assert own.text_content().count(odd) >= 9 and "<script><b>&lt;" in own.text_content()
    own.get_by_role("button", name="Reject").click()
    assert ws.import_decisions(saved(page, tmp_path)).decisions[0].fragment == odd


def test_it_fits_a_phone_and_prints_every_card(queue, visit):
    page = visit(queue, viewport={"width": 400, "height": 800}, has_touch=True, is_mobile=True)
    assert fits(page) and page.evaluate("innerWidth") == 400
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


def test_added_signs_are_never_folded_and_each_printed_page_names_its_card(ws, tmp_path, visit):
    broken = Manuscript(siglum="A", signs=signs([*row[:7], "X", "X"] for row in TEXT))
    ws.put([Chapter(id="Long", manuscripts=(broken,)), Fragment(id="Whole.1", signs=signs(TEXT))])
    ws.export("Long", tmp_path / "queue.html", top=1)
    page = visit(tmp_path / "queue.html")
    added = page.locator("article .line .unsettled")  # it came as bare signs
    assert added.filter(visible=True).count() == added.count() >= len(TEXT)
    page.pdf(path=tmp_path / "queue.pdf")
    text = subprocess.run(
        [program("pdftotext"), tmp_path / "queue.pdf", "-"], capture_output=True, text=True
    ).stdout
    sheets = [sheet for sheet in text.split("\f") if "ABZ" in sheet]
    assert len(sheets) > 2 and all("Whole.1" in sheet for sheet in sheets)


def test_a_fragments_duplicates_are_decided_as_pairs(ws, tmp_path, visit):
    ws.put([patch("C.1", TEXT[42:50], 0, 9, collection="Kuyunjik", notes="duplicate of B.1", length=3.5)])
    ws.export("B.1", tmp_path / "queue.html")
    page = visit(tmp_path / "queue.html")
    for said in ("Kuyunjik", "duplicate of B.1", "3.5 cm long"):
        expect(card(page, "C.1").locator(".catalogue")).to_contain_text(said)
    card(page, "C.1").get_by_role("button", name="Join").click()
    assert not ws.import_decisions(saved(page, tmp_path)).problems
    assert [one.action for one in ws.standing("C.1", "B.1")] == ["join"]


def photographed(id, path):
    """Five lines that copy the chapter, on the red half of a photo whose other half is blue."""
    photo = Image.new("RGB", (800, 1600), "blue")
    photo.paste("red", (0, 800, 800, 1600))
    path.parent.mkdir(exist_ok=True)
    photo.save(path, comment=b"bought at the back door")
    rows = [[f"ABZ{500 + n}"] * 9 for n in range(3)] + TEXT[10:15]
    tops = [100, 200, 300, 900, 1000, 1100, 1200, 1300]
    boxes = (
        SignBox((100 + 80 * x, top, 70, 60), n, (Guess("ABZ1", 1),))
        for n, top in enumerate(tops)
        for x in range(7)
    )
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return patch(
        id, rows, machine_read=True, photos=(str(path),), photo_digests=(digest,), boxes=tuple(boxes)
    )


def test_a_users_photo_is_shown_but_not_one_of_ebls(ws, tmp_path, visit):
    paths = {"P.1": tmp_path / "mine.jpg", "P.2": ws.folder / "photos/P.2.png", "P.3": tmp_path / "moved.png"}
    paths["P.4"] = tmp_path / "replaced.jpg"
    ws.put(photographed(id, path) for id, path in paths.items())
    paths["P.3"].unlink()
    Image.new("RGB", (800, 1600), "green").save(paths["P.4"])
    ws.export(EPIC, tmp_path / "queue.html")
    ws.export(EPIC, tmp_path / "queue.csv")
    page = visit(tmp_path / "queue.html")
    (address,) = page.locator("img").evaluate_all("all => all.map(image => image.src)")
    part = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    assert part.size == (670, 580) and part.getpixel((0, 0))[0] > 200 and "comment" not in part.info
    assert card(page, "P.1").locator(".photo span").all_text_contents() == ["4", "5", "6", "7", "8"]
    expect(card(page, "P.2")).to_contain_text("may not be passed on")
    expect(card(page, "P.3")).to_contain_text("moved.png is no longer")
    expect(card(page, "P.4")).to_contain_text("replaced.jpg has changed since it was read")
    for id in paths:
        expect(card(page, id)).to_contain_text("machine-read")
        assert strong(ws.sweep(EPIC))[id] == ("machine-read",)
    assert (tmp_path / "queue.csv").read_text().count("machine-read") == 4
