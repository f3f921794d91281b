"""Finding one's way in groups and long scores."""

import pytest
from benches import add, freeze, go, press, search
from browsers import downloading, in_both, serving
from conftest import Cli
from playwright.sync_api import expect
from queues import EPIC, ODD, lines, patch, signs, workspace

from gabari import Chapter, Manuscript

LONG, UNEDITED = lines("long", 300), lines("unedited", 30)

pytestmark = in_both


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("navigating"))
    manuscripts = (
        Manuscript(siglum="A", signs=signs(LONG), museum_number="VAT.10071"),
        Manuscript(siglum="B", signs=signs(LONG[100:]), museum_number="Sm.7"),
    )
    group = (patch(f"G.{n}", UNEDITED[4 * n : 4 * n + 14 - n], 0, 9) for n in range(4))
    ws = workspace(gabari.workspace, *group, Chapter(id="Long", name="Muššuʾu 1", manuscripts=manuscripts))
    with serving(gabari) as url:
        yield ws, url


@pytest.fixture
def page(served, visit):
    return visit(served[1])


def test_search_finds_titles_as_typed_and_manuscripts_by_their_numbers(page):
    search(page, "mussuu I")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Muššuʾu 1")
    search(page, "VAT 10071")
    expect(page.get_by_role("heading", level=2)).to_have_text("A")


def test_a_phrase_leads_to_its_line_and_a_siglum_to_its_tablet(page):
    search(page, " ".join(LONG[290][2:8]))
    page.locator(".concordance a").first.click()
    expect(page.locator(":target")).to_contain_text(LONG[290][3])
    expect(page.locator(":target")).to_be_in_viewport()
    assert 0 < page.locator(".sheet section").count() < len(LONG) / 2
    page.locator(":target").get_by_role("link", name="191", exact=True).click()
    expect(page.locator("p:target")).to_contain_text(LONG[290][3])
    page.get_by_role("link", name="Sm.7").click()
    page.get_by_role("link", name="B of Muššuʾu 1").click()
    page.get_by_role("link", name="Score edition").click()
    expect(page.get_by_label("Contents").first.get_by_role("link")).to_have_count(3)


def test_a_group_opens_on_what_it_is_and_follows_a_rejection(served, page):
    page.get_by_role("link", name="Groups", exact=True).click()
    page.get_by_role("link", name="G.0").click()
    expect(page.locator(".sheet")).to_contain_text(UNEDITED[0][3])
    expect(page.get_by_role("button", name="Keep as a chapter")).to_be_in_viewport()
    expect(page.locator(".members td:first-child")).to_have_count(4)
    served[0].review("group:G.0", "G.3", "reject", reviewer="Bo")
    expect(page.locator(".members td:first-child")).to_have_count(3)
    page.get_by_role("link", name="Queue").click()
    expect(page.locator(".pieces a")).to_have_text(["G.0", "G.1", "G.2"])
    served[0].undo("group:G.0", "G.3", reviewer="Bo")
    expect(page.locator(".pieces a")).to_have_text(["G.0", "G.1", "G.2", "G.3"])


def test_a_kept_group_takes_no_other_texts_name(served, page):
    go(page, "/group?id=group:G.0")
    for taken in ("Muššuʾu 1", "K.4"):
        page.get_by_label("The chapter's title").fill(taken)
        press(page, "Keep as a chapter")
        expect(page.locator("#tray [data-job][data-state=failed]")).to_be_visible()
    page.get_by_label("The chapter's title").fill("<b>Mine</b>")
    press(page, "Keep as a chapter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("<b>Mine</b>")
    assert len(served[0].chapter("<b>Mine</b>").manuscripts) == 4
    served[0].remove("<b>Mine</b>")


def test_an_editor_titles_a_group_leaves_a_piece_out_and_undoes_both(served, page):
    go(page, "/group?id=group:G.0")
    page.get_by_text("Title, merge, split").click()
    page.get_by_label("The group's title").fill("Omens of the owl")
    press(page, "Give the title")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Omens of the owl")
    press(page.locator(".members tr", has_text="G.3"), "Leave out")
    expect(page.locator("#tray")).to_contain_text("No longer in it: G.3")
    expect(page.locator(".members td:first-child")).to_have_count(3)
    go(page, "/groups?called=owl")
    page.get_by_role("link", name="G.0").click()
    press(page, "Undo the last")
    expect(page.locator(".members td:first-child")).to_have_count(4)
    freeze(page)
    served[0].edit("group:G.0").undo()
    press(page, "Undo the last")
    expect(page.locator("#tray")).to_contain_text("changed since you saw them")


def test_a_group_that_is_down_to_one_piece_keeps_its_undo(page):
    go(page, "/group?id=group:K.2")
    press(page.locator(".members tr", has_text=ODD), "Leave out")
    expect(page.locator("main")).to_contain_text("Only one piece is left")
    press(page, "Undo the last")
    expect(page.locator(".members td:first-child")).to_have_text(["K.2", ODD])


def test_a_group_is_split_and_merged_and_its_edits_reach_a_colleague(served, page, tmp_path):
    ws, members = served[0], page.locator(".members td:first-child")
    go(page, "/group?id=group:G.0")
    page.get_by_text("Title, merge, split").click()
    page.get_by_label("The first line of the second text").fill("13")
    press(page, "Split")
    expect(page.locator("#tray")).to_contain_text("No longer in it: G.3. Now a group of its own: group:G.")
    expect(members).to_have_count(3)
    page.get_by_text("Title, merge, split").click()
    page.get_by_label("A piece of the other group").fill("g 3")
    press(page, "Merge")
    expect(page.locator("#tray")).to_contain_text("Now in it: G.3")
    expect(members).to_have_count(4)

    colleague = workspace(tmp_path / "colleague", *ws.fragments(f"G.{n}" for n in range(4)))
    go(page, "/finds")
    with downloading(page, tmp_path / "edits.csv"):
        press(page, "Download the edits")
    colleague.import_decisions(tmp_path / "edits.csv")
    assert [colleague.edit("group:G.0").undo().edit.change for _ in range(2)] == ["merge", "split"]
    colleague.edits(output=tmp_path / "back.csv")
    add(page, tmp_path / "back.csv")
    expect(page.locator("#tray")).to_contain_text("Imported 2 edits")
    expect(page.locator(".edits")).to_have_count(0)


def test_a_rejected_pair_says_which_other_pieces_it_moves(served, page):
    ws, text = served[0], lines("chain", 44)
    ws.put(patch(f"H.{n}", text[10 * n : 10 * n + 14], 0, 9) for n in range(4))
    go(page, "/group?id=group:H.0")
    go(page, "/pair?id=H.1&other=H.2")
    press(page, "Reject")
    expect(page.locator(".moved")).to_contain_text("this also moves H.")
    page.keyboard.type("z")
    expect(page.locator(".moved")).to_be_hidden()
    ws.remove("H.0", "H.1", "H.2", "H.3")


def test_an_editor_pins_a_line_and_chooses_a_scores_base_witness(served, page):
    go(page, f"/edition?id={EPIC}")
    page.get_by_text("Choose the base witness").click()
    page.get_by_label("The witness to pin").select_option("Schøyen₁")
    page.get_by_label("Its line").fill("10")
    page.get_by_label("The line of the score").fill("20")
    press(page, "Pin")
    expect(page.locator("#line-20")).to_contain_text("Schøyen₁")
    press(page, "Undo the last")
    expect(page.locator("#line-20")).not_to_contain_text("Schøyen₁")
    page.get_by_text("Choose the base witness").click()
    page.get_by_label("The base witness").select_option("Schøyen₁")
    press(page, "Make it the base")
    expect(page.locator(".edits")).to_contain_text("Schøyen₁ as the base witness (Ann")
    served[0].edit(EPIC).undo()
