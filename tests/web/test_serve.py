"""The local page in Chromium, and what its server refuses."""

import http.client
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
import wedges
from conftest import Cli
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from gabari.photos import read_photos
from gabari.web.server import MAX_UPLOAD_BYTES
from gabari.workspace import Workspace
from indexer.text.documents import Chapter, Manuscript

MARKUP = "<img src=x onerror=alert(1)>"
PICTURE, TEXT = wedges.photo(1, 5)


@pytest.fixture(scope="module")
def gabari(tmp_path_factory):
    gabari = Cli(tmp_path_factory.mktemp("serve"))
    PICTURE.save(gabari.folder / "K.1.tif")
    return gabari


@pytest.fixture(scope="module")
def url(gabari):
    with gabari.start("serve", "--port", 0, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def page(gabari, url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url)
        page.set_input_files("#file", gabari.folder / "K.1.tif")
        expect(page.get_by_role("status")).to_contain_text("Drag a box")
        yield page
    assert not faults


def read_all(page):
    page.get_by_role("button", name="Read all signs").click()
    expect(page.get_by_role("status")).not_to_contain_text("Reading", timeout=120_000)


def test_a_dragged_box_shows_its_top_five_signs(gabari, page):
    page.fill("#zoom", "0.2")
    frame = page.locator("#photo").bounding_box()
    zoom, (x, y, w, h) = frame["width"] / PICTURE.width, TEXT[1][2]
    page.mouse.move(frame["x"] + (x + w) * zoom, frame["y"] + (y + h) * zoom)
    page.mouse.down()
    page.mouse.move(frame["x"] + x * zoom, frame["y"] + y * zoom)
    page.mouse.up()
    expect(page.locator("#guesses tr")).to_have_count(5)
    box = page.inner_text("#where").removeprefix("box ")
    assert list(map(int, box.split(","))) == pytest.approx([x, y, w, h], abs=2)
    (answer,) = gabari.rows("classify", "K.1.tif", "--box", box)
    assert page.locator("#guesses td:nth-child(2)").all_inner_texts() == [s["sign"] for s in answer["signs"]]


def test_all_signs_are_shown_and_chapters_once_there_is_a_workspace(gabari, page):
    (seen,), _ = read_photos(gabari.folder / "K.1.tif")
    read_all(page)
    expect(page.locator("#boxes rect")).to_have_count(len(seen.boxes))
    expect(page.locator("#lines .line")).to_have_count(5)
    expect(page.locator("#no-chapters")).to_contain_text("there is no workspace")
    page.locator("#boxes rect").first.click()
    expect(page.locator("#where")).to_have_text("box " + ",".join(map(str, seen.boxes[0].box)))

    witness = Manuscript(siglum="A", signs=seen.signs)
    Workspace(gabari.workspace).put([Chapter(id="C1", name=MARKUP, manuscripts=(witness,))])
    read_all(page)
    assert page.locator("#chapters td").all_inner_texts()[:3] == ["C1", MARKUP, "strong"]


def test_a_bad_file_and_a_blank_photo_are_explained(gabari, page):
    page.set_input_files(
        "#file", {"name": f"{MARKUP}.jpg", "mimeType": "image/jpeg", "buffer": b"no picture"}
    )
    expect(page.get_by_role("status")).to_contain_text(f"{MARKUP}.jpg: not a readable image")
    Image.new("L", (300, 200)).save(gabari.folder / "blank.png")
    page.set_input_files("#file", gabari.folder / "blank.png")
    expect(page.locator("#name")).to_have_text("blank.png")
    read_all(page)
    expect(page.get_by_role("status")).to_contain_text("No signs found")


@pytest.mark.parametrize(
    ("request_line", "headers", "status"),
    [
        ("GET /", {}, 200),
        ("GET /", {"Host": "localhost:{port}", "Origin": "http://localhost:{port}"}, 200),
        ("GET /", {"Host": "tablets.example:{port}"}, 403),
        ("POST /read", {"Origin": "http://tablets.example"}, 403),
        ("POST /read", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST /read", {"Origin": "null"}, 403),
        ("POST /open", {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}, 413),
        ("POST /open", {"Content-Length": "-1"}, 413),
        ("POST /read?photo=closed", {}, 400),
        ("POST /classify?box=1,2", {}, 400),
        ("GET /server.py", {}, 404),
    ],
)
def test_the_server_answers_only_its_own_page(url, request_line, headers, status):
    port = urlsplit(url).port
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(*request_line.split(), headers={k: v.format(port=port) for k, v in headers.items()})
    assert connection.getresponse().status == status
    connection.close()


def test_it_listens_on_the_loopback_address_and_explains_a_taken_port(gabari, url):
    assert urlsplit(url).hostname == "127.0.0.1"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in gabari("serve", "--port", taken.getsockname()[1], code=1).stderr
