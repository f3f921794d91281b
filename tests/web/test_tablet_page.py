"""A fragment's page: its text, with parallels and restorations beside its lines."""

import pytest
from browsers import serving
from playwright.sync_api import expect
from recipes import Language, bare, edited
from scribes import save

from gabari import Workspace

pytestmark = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def test_a_line_has_its_restoration_and_its_parallel_beside_it(gabari, visit):
    language = Language()
    text = language.compose(0, 8)
    broken = [*text[:2], text[2][:-4], *text[3:]]
    copy = edited("K.2", broken, {2: "p" * len(broken[2]) + "."})
    with Workspace(gabari.workspace) as ws:
        ws.add(fragments=save(gabari.folder / "f.jsonl", [*language.tablets(), bare("K.<i>1", text), copy]))
    with serving(gabari) as url:
        page = visit(url)
        page.goto(page.url.split("?")[0] + "fragment?id=K.2")
        expect(page.locator(".genre").first).to_contain_text("Medicine", timeout=60_000)
        row = page.locator(".tablet .row", has=page.locator("#line-3"))
        expect(row.locator(".restorations .sure")).to_contain_text("so K.<i>1 3")
        row.locator(".parallels").get_by_role("link", name="K.<i>1 3").click()
        expect(page.locator(":target")).to_contain_text("“")
        page.get_by_role("link", name="Show sign names").click()
        expect(page.locator("#line-3")).to_contain_text(text[2][0][0])
