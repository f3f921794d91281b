"""The pages as their users meet them: an exported queue in Chromium, and the workbench."""

import html
import re
import shutil
import subprocess
import time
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
def browser(where: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(CLOCK)
        page.goto(where if where.startswith("http") else Path(where).resolve().as_uri())
        yield page


def press(page: Page, key: str) -> float:
    page.keyboard.press(key)
    return page.evaluate("wait") / 1000


class Served:
    """The workbench's server with its first page open, and the requests that its pages make."""

    def __init__(self, command: str) -> None:
        self.server = subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True)
        self.url = self.server.stdout.readline().strip()
        self.site = self.url.partition("/?")[0]
        self.client = httpx.Client(base_url=self.site, timeout=300, trust_env=False, follow_redirects=True)
        self.client.get(self.url)
        self.get("/")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.server.terminate()
        self.server.wait()

    def get(self, path: str, **query: str) -> str:
        """A page, once it is ready. Only of a score and of the best hits has the server kept a result."""
        answer = self.client.get(path, params=query | {"visit": str(time.monotonic())}).raise_for_status()
        while answer.status_code == 202:
            job = re.search('id="waiting" data-job="(.*?)"', answer.text)[1]
            answer = self.client.get(answer.url.copy_set_param("job", job)).raise_for_status()
        return answer.text

    def post(self, path: str, **content: Any) -> Any:
        return self.client.post(path, **content).raise_for_status().json()

    def decide_best(self, decision: str) -> None:
        """Decide the first of the best new hits."""
        card = re.search('data-chapter="(.*?)".*? data-fragment="(.*?)" data-text="(.*?)"', self.get("/hits"))
        pair = dict(zip(("chapter", "fragment", "text"), map(html.unescape, card.groups()), strict=True))
        seen, wanted = ({"decision": word, "note": ""} for word in ("", decision))
        self.post("/decisions", json=pair | {"seen": seen, "wanted": wanted, "undo": False})

    def _await(self, job: str) -> None:
        while 'data-state="running"' in (shown := self.get(f"/jobs/{job}")):
            time.sleep(0.05)
        if 'data-state="done"' not in shown:
            raise RuntimeError(shown)

    def open(self, photo: str) -> None:
        """Drop a photo, and wait for its reading."""
        self.photo = self.post("/photos", files={"files": (Path(photo).name, Path(photo).read_bytes())})[
            "link"
        ]
        if job := re.search('data-job="([0-9a-f]+)"', self.get(self.photo)):
            self._await(job[1])
        self.revision = self.client.get(f"{self.photo}/boxes").json()["revision"]

    def classify(self, box: str) -> None:
        """Draw a box."""
        new = {"box": [round(float(n)) for n in box.split(",")], "line": 0, "signs": []}
        self.post(f"{self.photo}/boxes", json={"revision": self.revision, "new": new})
        self.revision += 1

    def read(self) -> None:
        self._await(self.post(f"{self.photo}/read")["job"])
        self.revision += 1
