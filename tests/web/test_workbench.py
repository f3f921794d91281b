"""The workbench's pages of texts, in a real browser."""

from pathlib import Path

import pytest
from benches import freeze, go, opened, recorded, search
from browsers import card, decided, downloading, fits, in_both, serving, shown
from conftest import Cli
from playwright.sync_api import expect
from queues import EPIC, TEXT, lines, patch, signs, workspace

from gabari import Workspace

DEMO = Path(__file__).parents[2] / "demo"
MARKUP = "<img src=x onerror=alert(1)>"
UNEDITED = lines("unedited", 30)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("workbench"))
    group = (patch(f"G.{n}", UNEDITED[4 * n : 4 * n + 14 - n], 0, 9) for n in range(4))
    ws = workspace(gabari.workspace, *group, patch(MARKUP, TEXT[20:26], notes=MARKUP))
    with serving(gabari) as url:
        yield ws, url


@pytest.fixture
def ws(served):
    ws = served[0]
    yield ws
    for find in ws.finds(everything=True):
        ws.review(find.chapter, find.fragment, "withdraw", reviewer=find.reviewer)


@pytest.fixture
def page(served, visit):
    return visit(served[1])


@in_both
def test_decisions_go_into_the_workspace_and_are_undone_after_a_reload(ws, page):
    opened(page, "gilgames")
    first, second = shown(page)[:2]
    page.keyboard.type("pjanseen\nin London")
    page.keyboard.press("Escape")
    assert recorded(ws, page) == {
        (first, "parallel", "", "Ann"),
        (second, "accept", "seen\nin London", "Ann"),
    }
    page.reload()
    expect(page.locator(".queue .summary").first).to_contain_text("1 accepted, 1 parallel")
    for left in (
        {(first, "parallel", "", "Ann"), (second, "accept", "", "Ann")},
        {(first, "parallel", "", "Ann")},
    ):
        with page.expect_navigation():
            page.keyboard.type("z")
        expect(page.locator("#toast")).to_contain_text(second)
        assert {(f.fragment, f.decision, f.note, f.reviewer) for f in ws.finds()} == left
    expect(page.locator("article.current")).to_have_attribute("data-fragment", second)


def test_a_decision_can_be_cleared_and_is_signed_with_the_name_typed(ws, page):
    ws.review(EPIC, "K.4", "reject", reviewer="Ann")
    opened(page, "K 0004")
    assert decided(page) == {"K.4": "reject"}
    card(page, "K.4").get_by_role("button", name="Reject").click()
    assert recorded(ws, page) == set()
    page.keyboard.type("z")
    assert recorded(ws, page) == {("K.4", "reject", "", "Ann")}
    page.get_by_label("Your name").fill("Bö")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(card(page, "K.4").locator(".earlier")).to_contain_text("reject (Ann")
    card(page, "K.4").get_by_role("button", name="Accept").click()
    assert ("K.4", "accept", "", "Bö") in recorded(ws, page)


def test_a_decision_that_fails_is_taken_back_on_its_card(ws, page):
    ws.put([patch("Gone.1", TEXT[3:12])])
    opened(page, EPIC)
    freeze(page)
    ws.remove("Gone.1")
    card(page, "Gone.1").get_by_role("button", name="Accept").click()
    expect(card(page, "Gone.1").get_by_role("alert")).to_contain_text("Not recorded: there is no fragment")
    assert (decided(page), recorded(ws, page)) == ({}, set())


def test_a_fragments_duplicate_is_decided_and_listed_among_the_finds(ws, page, tmp_path):
    opened(page, "b.1")
    card(page, "C.1").get_by_role("button", name="Join").click()
    assert recorded(ws, page) == {("C.1", "join", "", "Ann")}
    page.get_by_role("link", name="Finds").click()
    page.get_by_text("Download").click()
    with downloading(page, tmp_path / "finds.xlsx"):
        page.get_by_role("button", name="A workbook").click()
    assert ws.import_decisions(tmp_path / "finds.xlsx").already_known == 1
    page.get_by_role("link", name="join", exact=True).click()
    expect(page.get_by_role("button", pressed=True)).to_contain_text("Join")
    page.go_back()
    expect(page.get_by_role("heading", name="Finds")).to_be_visible()


def test_one_field_takes_a_phrase_a_pasted_text_or_a_slip(ws, page):
    search(page, " ".join(TEXT[9][3:7]))
    expect(page.locator(".concordance")).to_contain_text("K.4")
    search(page, signs(row[1:8] for row in TEXT[16:21]))
    expect(page.locator("article").first).to_have_attribute("data-chapter", EPIC)
    assert page.locator("article footer").count() == 0
    page.get_by_label("Its museum number").fill("k 4")
    page.keyboard.press("Enter")
    expect(page.locator("#tray")).to_contain_text("There is a fragment K.4 already")
    page.get_by_label("Its museum number").fill("Mine.1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Mine.1")
    assert ws.remove("Mine.1")
    search(page, "Sm.77")
    expect(page.locator("main")).to_contain_text("Did you mean Sm.7")


def test_a_chapters_queue_and_edition_can_be_downloaded(ws, page, tmp_path):
    opened(page, EPIC)
    page.get_by_text("Download").click()
    with downloading(page, tmp_path / "queue.csv"):
        page.get_by_role("button", name="A table").click()
    assert all(fragment in (tmp_path / "queue.csv").read_text("utf-8") for fragment in shown(page)[:3])
    card(page, "K.4").get_by_role("link", name="9", exact=True).click()
    expect(page.locator(":target")).to_contain_text("He who saw 9")
    page.get_by_text("Download").click()
    with downloading(page, tmp_path / "score.txt"):
        page.get_by_role("button", name="As plain text").click()
    assert "NinNA1" in (tmp_path / "score.txt").read_text("utf-8")


def test_a_groups_queue_shows_how_its_pieces_overlap(ws, page):
    go(page, "/chapter?id=group:G.0")
    expect(page.locator(".pieces a")).to_have_text(["G.0", "G.1", "G.2", "G.3"])
    expect(page.locator(".part article [value=join]")).to_have_count(3)
    lefts = page.locator(".pieces i").evaluate_all("all => all.map(bar => parseFloat(bar.style.left))")
    assert lefts == sorted(set(lefts))


def test_a_suggested_join_gives_its_reasons_and_can_be_decided(ws, page):
    ws.put([patch("J.1", UNEDITED[2:12], 0, 4), patch("J.2", UNEDITED[2:12], 5, 9)])
    opened(page, "J.1")
    page.get_by_role("link", name="Suggested joins").click()
    expect(card(page, "J.2").locator(".reasons")).to_contain_text("side by side on G.0")
    expect(card(page, "J.2").locator(".seam th")).to_have_text(["", "J.1", "J.2", ""])
    card(page, "J.2").get_by_role("button", name="Join").click()
    assert recorded(ws, page) == {("J.2", "join", "", "Ann")}
    ws.undo("J.1", "J.2", reviewer="Ann")
    ws.remove("J.1", "J.2")


def test_a_queue_is_widened_by_its_links(page):
    opened(page, EPIC)
    page.get_by_role("link", name="List the top 50").click()
    page.get_by_role("link", name="Show the known and the decided").click()
    expect(card(page, "K.1")).to_contain_text("a known manuscript")
    expect(page.locator("#queue-1 article")).to_have_count(50)


def test_keys_decide_nothing_behind_the_question_on_dropped_files(page):
    opened(page, EPIC)
    page.set_input_files("#chooser", DEMO / "signs.json")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.type("a")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert decided(page) == {}


def test_chains_stand_below_a_chapters_queue(page):
    opened(page, EPIC)
    chain = page.locator(".part", has_text="Chains").locator('[data-fragment="B.1"]')
    expect(chain).to_have_attribute("data-chapter", "A.1")


def test_every_page_fits_a_phone_and_keeps_text_as_text(ws, served, visit):
    ws.review(EPIC, MARKUP, "unsure", reviewer=MARKUP, note=MARKUP)
    page, site = visit(served[1], viewport={"width": 400, "height": 800}), served[1].partition("?")[0]
    pages = (
        "",
        "hits",
        f"chapter?id={EPIC}",
        f"edition?id={EPIC}",
        f"fragment?id={MARKUP}",
        "finds?all",
        "groups",
        "group?id=group:G.0",
        "texts",
        f"texts/fragment?id={MARKUP}",
    )
    for address in (*pages, "photos", f"search?q={MARKUP}!x", f"search?q={' '.join(TEXT[21][3:6])}"):
        assert page.goto(site + address).ok
        expect(page.locator("#waiting")).to_have_count(0)
        assert fits(page) and not page.locator("main img, h1 img").count(), address


def test_on_a_cluster_decisions_go_to_the_team(gabari, visit, cluster, tmp_path):
    owner = Workspace(workspace(tmp_path / "owner").folder, cluster)
    owner.index(replace=True)
    with serving(gabari, "--opensearch", cluster) as url:
        page = visit(url)
        opened(page, EPIC)
        card(page, "K.4").get_by_role("button", name="Accept").click()
        assert recorded(owner, page) == {("K.4", "accept", "", "Ann")}
