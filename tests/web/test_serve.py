"""Whom the workbench's server answers, and what it refuses."""

import http.client
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest
import queues
from browsers import serving
from conftest import Cli

from gabari.web.server import MAX_UPLOAD_BYTES
from indexer.core.extras import PHOTO_MODULES


@pytest.fixture(scope="module")
def gabari(tmp_path_factory):
    return Cli(tmp_path_factory.mktemp("serve"))


@pytest.fixture(scope="module")
def url(gabari):
    with serving(gabari) as url:
        yield url


@pytest.mark.parametrize(
    ("request_line", "headers", "status"),
    [
        ("GET /", {}, 200),
        ("GET /", {"Host": "localhost:{port}", "Origin": "http://localhost:{port}"}, 200),
        ("GET /?token={token}", {"Cookie": ""}, 302),
        ("GET /", {"Cookie": ""}, 403),
        ("GET /?token=%C5%A1", {"Cookie": "gabari-{port}=guessed"}, 403),
        ("GET /static/photo.js", {"Cookie": ""}, 403),
        ("POST /decisions", {"Cookie": ""}, 403),
        ("GET /?token={token}", {"Host": "tablets.example:{port}"}, 403),
        ("GET /finds", {"Sec-Fetch-Site": "same-site"}, 403),
        ("POST /decisions", {"Origin": "http://tablets.example"}, 403),
        ("POST /decisions", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST /decisions", {"Origin": "null"}, 403),
        ("POST /drop", {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}, 413),
        ("POST /decisions", {}, 400),
        ("POST /photos", {}, 400),
        ("GET /chapter", {}, 400),
        ("POST /photos/%2E%2E/discard", {}, 404),
        ("GET /jobs/gone", {}, 404),
        ("GET /shared/cards.py", {}, 404),
    ],
)
def test_the_server_answers_only_its_own_pages_with_the_token(url, request_line, headers, status):
    known = {"port": urlsplit(url).port, "token": url.partition("token=")[2]}
    headers = {k: v.format(**known) for k, v in ({"Cookie": "gabari-{port}={token}"} | headers).items()}
    connection = http.client.HTTPConnection("127.0.0.1", known["port"], timeout=30)
    connection.request(*request_line.format(**known).split(), headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_a_files_name_cannot_lead_out_of_its_folder(gabari, url):
    options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
    with httpx.Client(base_url=url.partition("?")[0], **options) as client:
        client.get(url)
        answer = client.post("/photos", files={"files": ("../../K.1.jpg", b"no picture")})
    assert answer.text.startswith("K.1.jpg: not a readable image")
    assert not list(gabari.folder.rglob("*.jpg"))


def test_it_listens_on_the_loopback_address_and_explains_a_taken_port(gabari, url):
    assert urlsplit(url).hostname == "127.0.0.1"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in gabari("serve", "--port", taken.getsockname()[1], code=1).stderr


def test_it_shows_texts_without_the_photos_extra(tmp_path):
    queues.workspace(tmp_path).close()
    program = f"""
import sys
sys.modules.update(dict.fromkeys({PHOTO_MODULES!r}))
from gabari import Workspace
from gabari.web import context, server
workspace = Workspace({str(tmp_path)!r})
client = server._application(context.Bench(workspace, None, "Ann")).test_client()
for page in ("/photos", "/texts", "/fragment?id=" + workspace.ids("fragment")[0]):
    print(client.get(page, headers={{"Gabari-Wait": "yes"}}).status_code)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["200"] * 3, done.stderr
