"""The two pages, as their users meet them: an exported queue in Chromium, and that of `gabari serve`."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import httpx
from playwright.sync_api import Page, sync_playwright

# From the key's own time stamp until the frame that shows its effect has been drawn.
CLOCK = """addEventListener("keydown", event => window.wait = new Promise(done => {
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - event.timeStamp)));
}), true);"""


@contextmanager
def browser(file: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(CLOCK)
        page.goto(Path(file).resolve().as_uri())
        yield page


def press(page: Page, key: str) -> float:
    page.keyboard.press(key)
    return page.evaluate("wait") / 1000


class Served:
    """The server, and the requests that its page makes."""

    def __init__(self, command: str) -> None:
        self.server = subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True)
        self.client = httpx.Client(
            base_url=self.server.stdout.readline().strip(), timeout=300, trust_env=False
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.server.terminate()
        self.server.wait()

    def _post(self, path: str, content: bytes = b"", **query: str) -> Any:
        return self.client.post(path, params=query, content=content).raise_for_status().json()

    def open(self, photo: str) -> None:
        self.photo = self._post("open", Path(photo).read_bytes(), name=Path(photo).name)["id"]

    def classify(self, box: str) -> None:
        self._post("classify", photo=self.photo, box=box)

    def read(self) -> None:
        self._post("read", photo=self.photo)
