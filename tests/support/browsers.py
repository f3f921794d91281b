"""Debian's browsers. `visit` opens a page in Chromium, and under `in_both` in Firefox too."""

import shutil
import subprocess
import time
from contextlib import contextmanager
from functools import cache
from threading import Thread

import pytest
from programs import program

PARTIAL = (".part", ".crdownload")
SCREEN = {"width": 1280, "height": 1000}
"""Tall enough for the first card to be in view, whatever fonts are installed."""

in_both = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    # Imported here, so that the tests without a browser also run where Playwright is not installed.
    from playwright.sync_api import sync_playwright

    @cache
    def launched(name):
        path = program(name)
        channel = "moz-firefox" if name == "firefox" else None  # over WebDriver BiDi
        folder = tmp_path_factory.mktemp("downloads")
        made = getattr(playwright, name).launch(executable_path=path, channel=channel, downloads_path=folder)
        made.downloads = folder
        return made

    with sync_playwright() as playwright:
        yield launched


@pytest.fixture
def browser(request, launch):
    return launch(getattr(request, "param", "chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file or an address. No script may fail, and nothing may be loaded from elsewhere."""
    contexts, faults = [], []

    def opened(where, script="", **screen):
        url = where if isinstance(where, str) else where.as_uri()
        home = (url.partition("?")[0], "data:", "blob:")
        contexts.append(browser.new_context(**{"viewport": SCREEN} | screen))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        if script:
            page.add_init_script(script)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto(url)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@contextmanager
def serving(gabari, *words):
    """Runs `gabari serve` on this command's workspace, and gives the address that it prints."""
    words = "serve", "--port", 0, "--reviewer", "Ann", *words
    with gabari.start(*words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture
def own_server(served):
    """The address of a workbench in this process, where a test can hold up its work."""
    from werkzeug.serving import make_server

    from gabari.web.context import Bench
    from gabari.web.server import _application

    server = make_server("127.0.0.1", 0, _application(Bench(served[0], None, "Ann")), threaded=True)
    Thread(target=server.serve_forever, args=[0.01]).start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()


@contextmanager
def downloading(page, path):
    """Copies what the block downloads. Firefox does not report a file that a script made, so this looks."""
    folder, end = page.context.browser.downloads, time.monotonic() + 30
    before = set(folder.iterdir())
    yield
    while not (
        new := [f for f in set(folder.iterdir()) - before if f.suffix not in PARTIAL and f.stat().st_size]
    ):
        assert time.monotonic() < end, "nothing was downloaded"
        page.wait_for_timeout(50)
    shutil.copy(new[0], path)


def card(page, fragment):
    return page.locator(f'article[data-fragment="{fragment}"]').first


def shown(page):
    return page.locator("article:visible").evaluate_all("all => all.map(one => one.dataset.fragment)")


def decided(page):
    pairs = "all => all.map(one => [one.dataset.fragment, one.dataset.decision])"
    return dict(page.locator("article[data-decision]").evaluate_all(pairs))


def choose(page, label):
    page.locator("#filters summary").click()
    page.get_by_label(label, exact=True).click()
    page.locator("#filters:not([open])").wait_for()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
