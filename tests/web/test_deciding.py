"""Deciding in the workbench: nothing replaces a decision that its maker has not seen."""

import csv
from threading import Event

import pytest
from benches import add, as_on_paper, cut_off, drop, freeze, go, opened, press, recorded, second_tab, thaw
from browsers import card, choose, decided, downloading, in_both, serving, shown
from conftest import Cli
from playwright.sync_api import expect
from queues import EPIC, HYMN, TEXT, patch, workspace

from searcher.exchange import best_hits

pytestmark = in_both


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("deciding"))
    ws = workspace(gabari.workspace)
    with serving(gabari) as url:
        yield ws, url


@pytest.fixture
def ws(served):
    ws = served[0]
    yield ws
    for find in ws.finds(everything=True):
        ws.review(find.chapter, find.fragment, "withdraw", reviewer=find.reviewer)


@pytest.fixture
def page(served, ws, visit):
    page = visit(served[1])
    opened(page, EPIC)
    return page


def click(page, fragment, decision):
    card(page, fragment).get_by_role("button", name=decision).click()


def test_an_unsigned_sheet_asks_whose_it_is(ws, page, tmp_path):
    click(page, "K.4", "Accept")
    (tmp_path / "back.csv").write_text(f"chapter,fragment,decision,note\n{EPIC},K.4,no,{tmp_path.name}")
    dialog = drop(page, tmp_path / "back.csv")
    press(dialog, "Add")
    dialog.get_by_label("Whose decisions are these?").fill("Bo")
    press(dialog, "Add")
    expect(card(page, "K.4").locator(".earlier")).to_contain_text("reject (Bo")
    assert recorded(ws, page) == {("K.4", "accept", "", "Ann"), ("K.4", "reject", tmp_path.name, "Bo")}


def test_an_undo_does_not_take_back_another_tabs_decision(ws, page):
    click(page, "K.4", "Accept")
    recorded(ws, page)
    freeze(page)
    other = second_tab(page)
    go(other, "/fragment?id=K.4")
    click(other, "K.4", "Reject")
    recorded(ws, other)
    page.bring_to_front()
    page.keyboard.type("z")
    expect(card(page, "K.4").get_by_role("alert")).to_contain_text("reject (Ann")
    thaw(page)
    expect(card(page, "K.4")).to_have_attribute("data-decision", "reject")
    assert recorded(ws, page) == {("K.4", "reject", "", "Ann")}


def test_a_note_does_not_replace_an_unseen_decision(ws, page):
    note = card(page, "K.4").get_by_label("Note")
    note.fill("collate it")
    ws.review(EPIC, "K.4", "accept", reviewer="Ann")
    page.keyboard.press("Escape")
    expect(card(page, "K.4").get_by_role("alert")).to_contain_text("accept (Ann")
    expect(card(page, "K.4")).to_have_attribute("data-decision", "accept")
    expect(note).to_have_value("collate it")
    assert recorded(ws, page) == {("K.4", "accept", "", "Ann")}


def test_a_decision_on_signs_that_have_changed_is_refused(ws, page):
    freeze(page)
    ws.put([patch("K.4", TEXT[8:15])])
    click(page, "K.4", "Accept")
    expect(card(page, "K.4").get_by_role("alert")).to_contain_text("its signs have changed")
    assert (decided(page), recorded(ws, page)) == ({}, set())
    ws.restore("K.4")


def test_a_decision_with_a_note_is_cleared_and_comes_back_by_undo(ws, page):
    card(page, "K.4").get_by_label("Note").fill("seen")
    click(page, "K.4", "Accept")
    assert recorded(ws, page) == {("K.4", "accept", "seen", "Ann")}
    page.wait_for_timeout(450)  # or it would count as a double click
    click(page, "K.4", "Accept")
    assert (decided(page), recorded(ws, page)) == ({}, set())
    page.keyboard.type("z")
    assert recorded(ws, page) == {("K.4", "accept", "seen", "Ann")}


def test_while_the_server_is_down_a_note_and_an_undo_wait(ws, page):
    cut_off(page)
    card(page, "K.4").get_by_label("Note").fill("seen")
    click(page, "K.4", "Accept")
    expect(card(page, "K.4").get_by_role("alert")).to_contain_text("does not answer")
    expect(card(page, "K.4").get_by_label("Note")).to_have_value("seen")
    assert (page.locator("#toast").inner_text(), decided(page)) == ("", {})
    cut_off(page, False)
    click(page, "K.4", "Parallel")
    assert recorded(ws, page) == {("K.4", "parallel", "seen", "Ann")}
    cut_off(page)
    page.keyboard.type("z")
    assert recorded(ws, page)
    cut_off(page, False)
    page.keyboard.type("z")
    assert recorded(ws, page) == set()


def open_best_hits(page):
    """An earlier test's hits may be shown first, and the page then loads again by itself."""
    go(page, "/hits")
    expect(page.locator("#renewing")).to_have_count(0)
    page.wait_for_load_state()


def test_the_best_hits_keep_their_filter_and_place_and_have_a_search(ws, page):
    open_best_hits(page)
    choose(page, "Strong")
    first, second, third = shown(page)[:3]
    page.keyboard.type("jr")
    assert recorded(ws, page) == {(second, "reject", "", "Ann")}
    page.reload()
    expect(page.locator("article.current")).to_have_attribute("data-fragment", third)
    expect(page.locator("#showing")).to_have_text("strong")
    assert shown(page)[:2] == [first, third]
    page.get_by_label("Find a hit").fill(third.lower())
    page.keyboard.press("Enter")
    expect(page.locator("article h3 a")).to_have_text([third])


def test_the_best_hits_do_not_wait_for_a_sweep_and_follow_it(ws, own_server, visit, monkeypatch):
    page, may_sweep, gather = visit(own_server), Event(), best_hits.gather
    open_best_hits(page)
    other = second_tab(page)
    monkeypatch.setattr(best_hits, "gather", lambda *given: may_sweep.wait(60) and gather(*given))
    page.bring_to_front()
    click(page, "A.1", "Accept")
    recorded(ws, page)
    other.bring_to_front()
    expect(card(other, "A.1")).to_have_attribute("data-decision", "accept")
    page.close()
    other.reload()
    expect(other.locator("#renewing")).to_be_visible()
    assert "K.4" in shown(other) and not {"A.1", "B.1"} & set(shown(other))
    may_sweep.set()
    expect(card(other, "B.1")).to_be_attached()  # it copies what A.1 has added
    expect(other.locator("#renewing")).to_have_count(0)


def test_an_undo_among_the_best_hits_leads_to_its_card_once_that_is_back(ws, own_server, visit, monkeypatch):
    page, may_sweep, gather = visit(own_server), Event(), best_hits.gather
    open_best_hits(page)
    click(page, "K.4", "Reject")
    recorded(ws, page)
    ws.all_candidates()
    page.reload()
    expect(card(page, "K.4")).to_have_count(0)
    monkeypatch.setattr(best_hits, "gather", lambda *given: may_sweep.wait(60) and gather(*given))
    with page.expect_navigation():
        page.keyboard.type("z")
    expect(page.locator("#renewing")).to_be_attached()
    may_sweep.set()
    expect(page.locator("article.current")).to_have_attribute("data-fragment", "K.4")
    assert page.locator(".rank").all_inner_texts()[:3] == ["1", "2", "3"]


def test_a_page_follows_new_texts_and_keeps_its_filter_and_place(ws, page):
    choose(page, "Strong")
    page.keyboard.type("j")
    current = page.locator("article.current").get_attribute("data-fragment")
    ws.put([patch("New.1", TEXT[20:26])])
    expect(card(page, "New.1")).to_be_attached()
    expect(page.locator("article.current")).to_have_attribute("data-fragment", current)
    expect(page.locator("#showing")).to_have_text("strong")
    ws.remove("New.1")


def test_a_download_holds_what_the_filter_shows(ws, page, tmp_path):
    click(page, "K.4", "Reject")
    page.locator(".part", has_text="Chains").locator('[data-fragment="B.1"] [value=reject]').click()
    recorded(ws, page)
    choose(page, "Rejected")
    page.get_by_text("Download", exact=True).click()
    with downloading(page, tmp_path / "queue.csv"):
        press(page, "A table")
    with (tmp_path / "queue.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["fragment"] for row in csv.DictReader(file)) == ["B.1", "K.4"]


def test_finds_follow_a_dropped_sheet_and_print_whole(ws, page, tmp_path):
    go(page, "/finds")
    rows = [f"{pair},yes,{tmp_path.name},Bo" for pair in (f"{EPIC},K.4", f"{HYMN},Sm.7")]
    (tmp_path / "back.csv").write_text("\n".join(["chapter,fragment,decision,note,reviewer", *rows]))
    add(page, tmp_path / "back.csv")
    expect(page.locator("td:nth-child(3)")).to_have_text(["1–6 ≈ 9–14", "1–6 ≈ manuscript BabLB1 4–9"])
    tray, heading = (page.locator(part).bounding_box() for part in ("#tray", "h1"))
    assert tray["height"] > 0 and tray["y"] + tray["height"] <= heading["y"]
    page.get_by_role("link", name="Photos").click()
    expect(page.get_by_role("heading", name="Photos")).to_be_visible()
    expect(page.locator("#tray .job:visible")).to_have_count(0)
    go(page, "/finds")
    page.set_viewport_size({"width": 700, "height": 900})
    expect(page.locator("td.note").first).to_be_hidden()
    as_on_paper(page)
    expect(page.locator("th:visible")).to_have_count(page.locator("th").count())
    expect(page.locator("td.note").first).to_be_visible()


def test_a_join_shows_its_seam_wherever_it_is_opened(ws, page):
    ws.review("BM.100", "BM.101", "join", reviewer="Ann")
    go(page, "/finds")
    page.get_by_role("link", name="join", exact=True).click()
    expect(page.locator(".seam")).to_be_visible()
    expect(page.locator("article")).not_to_contain_text("No passage aligns")
    go(page, "/fragment?id=BM.100")
    page.locator("aside").get_by_role("link", name="BM.101").click()
    expect(page.locator(".seam")).to_be_visible()
