"""Filling a workspace and looking after its texts, without a terminal."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import ebl_mock
import pytest
from benches import drop, go, press, search
from browsers import downloading, in_both, serving
from conftest import Cli
from playwright.sync_api import expect

from gabari import Workspace

DEMO = Path(__file__).parents[2] / "demo"
PASTED = "1. el-lu-tu4 u2-šab-šu2-u2\n2. maš-šu-u i-šat-tu-u2"

pytestmark = in_both


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("texts"))
    with Workspace(gabari.workspace) as ws, serving(gabari) as url:
        ws.add(signs=DEMO / "signs.json", chapters=DEMO / "chapters")
        yield ws, url


@pytest.fixture
def ws(served):
    yield served[0]
    served[0].remove(*served[0].ids("fragment"))


@pytest.fixture
def page(served, ws, visit):
    return visit(served[1])


def keep(page, text, name):
    search(page, text)
    page.get_by_label("Its museum number").fill(name)
    page.keyboard.press("Enter")


def test_a_pasted_text_is_edited_renamed_removed_and_restored(ws, page):
    keep(page, PASTED, "My.1")
    expect(page.get_by_role("heading", level=1)).to_have_text("My.1")  # and no link to eBL
    ws.review("river", "My.1", "accept", reviewer="Bo")
    first = ws.fragment("My.1")
    page.get_by_role("link", name="Edit").click()
    source = page.get_by_label("The text, in ATF")
    source.fill(source.input_value() + "3. quux")
    expect(page.locator("#remarks p")).to_have_text([re.compile("Line 3: .*quux")])
    source.fill(source.input_value().replace("quux", "a-na"))
    expect(page.locator("#remarks p")).to_have_count(0)
    press(page, "Save")
    expect(page.locator("aside .text p")).to_have_count(3)
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Its museum number").fill("My.2")
    press(page, "Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text("My.2")
    assert [(find.fragment, find.reviewer) for find in ws.finds()] == [("My.2", "Bo")]
    page.get_by_role("link", name="Edit").click()
    press(page, "Remove")
    expect(page.locator("main")).to_contain_text("no longer in the workspace")
    page.get_by_role("link", name="My texts").click()
    page.get_by_role("link", name="My.1").click()
    page.locator(".version", has_text="replaced").get_by_role("button", name="Restore").first.click()
    expect(page.locator("aside .text p")).to_have_count(2)
    assert ws.fragment("My.1") == first


def test_an_edit_of_a_text_that_has_changed_is_refused_and_stays_in_its_field(ws, page):
    ws.add(fragments=DEMO / "fragments")
    go(page, "/texts/fragment?id=Demo.1")
    page.get_by_label("The text, in ATF").fill("1. a-na")
    ws.remove("Demo.1")
    press(page, "Save")
    expect(page.locator("#tray")).to_contain_text("Demo.1 has changed since you saw it")
    expect(page.get_by_label("The text, in ATF")).to_have_value("1. a-na")
    assert "Demo.1" not in ws.ids("fragment")


def test_each_of_two_pasted_tablets_can_be_kept(ws, page):
    search(page, f"&T.1\n{PASTED}\n&T.2\n1. a-na i-na")
    page.get_by_label("The pasted tablets").get_by_role("link", name="T.2").click()
    expect(page.get_by_label("Its museum number")).to_have_value("T.2")
    press(page, "Keep")
    expect(page.locator("#tray")).to_contain_text("part of every search")
    assert ws.ids("fragment") == ["T.2"]


def test_a_drop_says_what_it_would_change_and_can_be_undone(ws, page):
    chapters = ws.ids("chapter")
    dialog = drop(page, DEMO / "fragments/fragments.atf")
    page.evaluate("$('adding').close(), receive(dropped)")  # cancelled, and at once dropped again
    expect(dialog).to_contain_text("This adds 12 fragments")
    dialog.get_by_label("as known chapters").click()
    expect(dialog).to_contain_text("This adds 12 chapters")
    assert (ws.ids("chapter"), ws.ids("fragment")) == (chapters, [])
    press(dialog, "Add")
    expect(page.locator(".chapters li")).to_have_count(len(chapters) + 12)
    press(page, "Undo")
    expect(page.locator(".chapters li")).to_have_count(len(chapters))


def test_a_fragment_without_matches_has_the_whole_width(ws, page):
    keep(page, "ABZ900 ABZ901\nABZ902", "Lone.1")
    expect(page.get_by_role("heading", level=1)).to_have_text("Lone.1")
    assert page.locator("aside").bounding_box()["width"] > 1000


def test_a_backup_is_downloaded_and_restored(ws, page, tmp_path):
    ws.add(fragments=DEMO / "fragments")
    go(page, "/texts?name=Demo.")
    with downloading(page, tmp_path / "backup.sqlite"):
        press(page, "Download a backup")
    page.get_by_label("All", exact=True).check()
    press(page, "Remove the ticked")
    expect(page.locator("#tray")).to_contain_text("Removed Demo.1")
    expect(page.get_by_label("Demo.1", exact=True)).to_have_count(0)
    assert ws.ids("fragment") == []
    press(drop(page, tmp_path / "backup.sqlite"), "Restore the backup")
    expect(page.locator("main")).to_contain_text("12 fragments")


def test_an_empty_workspace_offers_the_demo_and_ebl_and_names_no_command(tmp_path, visit):
    with ebl_mock.Server(ebl_mock.Library(fragments=3, chapters=1)) as ebl:
        gabari = Cli(tmp_path, GABARI_EBL_API=ebl.api, GABARI_SIGNS_URL=ebl.sign_dump)
        with serving(gabari, "--pause", 0.1) as url:
            page = visit(url)
            for address in ("/hits", "/groups", "/finds", "/photos", "/texts", "/search?q=a-na", "/"):
                go(page, address)
                expect(page.locator("main")).not_to_contain_text(re.compile("`|--|gabari fetch|terminal"))
            dialog = drop(page, DEMO / "fragments/fragments.atf")
            expect(dialog).to_contain_text("needs the sign table")
            expect(dialog).not_to_contain_text(re.compile("`|--"))
            press(dialog, "Cancel")
            press(page, "Try the demo")
            expect(page.get_by_role("link", name="Hymn to the River")).to_be_visible()
            press(page, "Undo")
            expect(page.get_by_role("heading", level=1)).to_have_text("This workspace is empty")
            press(page, "Fetch from eBL")
            expect(page.locator("#tray progress")).to_be_visible()
            expect(page.locator("main")).to_contain_text("1 chapter with")
            search(page, "K.2")
            expect(page.get_by_role("link", name="eBL")).to_be_visible()


def test_the_demos_few_signs_give_way_to_ebls(tmp_path, visit):
    (tmp_path / "mine.atf").write_text("&Mine.1\n1. a-na nova\n", "utf-8")
    library = ebl_mock.Library(fragments=3, chapters=1)
    library.signs.append({"name": "NOVA", "values": [{"value": "nova", "subIndex": 1}]})
    with ebl_mock.Server(library) as ebl:
        gabari = Cli(tmp_path, GABARI_EBL_API=ebl.api, GABARI_SIGNS_URL=ebl.sign_dump)
        with serving(gabari, "--pause", 0.1) as url:
            page = visit(url)
            press(page, "Try the demo")
            expect(page.get_by_role("link", name="Hymn to the River")).to_be_visible()
            dialog = drop(page, tmp_path / "mine.atf")
            expect(dialog).to_contain_text("only the demo's few signs")
            press(dialog, "Fetch from eBL, and add")
            expect(page.locator("#tray")).to_contain_text("Added 1 fragment: Mine.1")
    with Workspace(gabari.workspace) as ws:
        assert ws.fragment("Mine.1").signs.endswith("NOVA")


def test_an_addition_waits_for_another_writer_and_can_be_cancelled(ws, page, tmp_path):
    (tmp_path / "bad.atf").write_bytes(b"\xff\xfe\x00")
    dialog = drop(page, DEMO / "fragments/fragments.atf", tmp_path / "bad.atf")
    expect(dialog.locator("li.error")).to_have_text([re.compile("^bad.atf")])
    with closing(sqlite3.connect(ws.folder / "workspace.sqlite")) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        press(dialog, "Add")
        expect(page.locator("#tray progress")).to_be_visible()
        page.get_by_role("link", name="Finds").click()
        expect(page.get_by_role("heading", name="Finds")).to_be_visible()
        press(page, "Cancel")
        expect(page.locator("#tray")).to_contain_text("Stopping")
    expect(page.locator("#tray")).to_contain_text("This was cancelled")
    assert ws.ids("fragment") == []


def test_a_backup_replaces_a_damaged_record(served, gabari, visit, tmp_path):
    backup = served[0].backup(tmp_path)
    gabari.workspace.mkdir()
    (gabari.workspace / "workspace.sqlite").write_bytes(b"rubbish" * 1000)
    with serving(gabari) as url:
        page = visit(url)
        expect(page.get_by_role("alert")).to_contain_text("restore it from a backup")
        press(drop(page, backup), "Restore the backup")
        expect(page.get_by_role("link", name="Hymn to the River")).to_be_visible()


def test_a_chapter_is_edited_as_a_score_and_retitled(ws, page):
    before = ws.chapter("lullaby")
    go(page, f"/texts/chapter?id={before.id}")
    page.get_by_label("Its title").fill("hymn to the river (an illustration)")
    press(page, "Rename")
    expect(page.locator("#tray")).to_contain_text("There is a text")
    page.get_by_label("The text, in ATF").evaluate("field => (field.value += '\\n99.\\nZ_o_1: a-na i-na')")
    press(page, "Save")
    expect(page.locator("#tray")).to_contain_text("It is saved")
    *others, new = ws.chapter(before.id).manuscripts
    assert ([one.signs for one in others], new.siglum) == ([one.signs for one in before.manuscripts], "Z")
    ws.restore(before.id)
