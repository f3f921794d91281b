"""What stands between gabari and a real OpenSearch in the tests: deploy/'s proxy, or a faulty relay."""

import json
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from deploy.node import free_ports
from indexer.backends.opensearch.address import parse

DEPLOY = Path(__file__).parents[2] / "deploy"


class Request(NamedTuple):
    method: str
    path: str
    body: bytes
    headers: dict


class Relay:
    """Passes requests on and notes them. `meddle(request)` may give a status and an answer instead."""

    def __init__(self, cluster):
        address, self.requests, self.meddle = parse(cluster), [], lambda request: None
        trusted = ssl.create_default_context(cafile=address.ca)
        self._upstream = httpx.Client(
            base_url=address.server, auth=address.login, verify=trusted, timeout=120, trust_env=False
        )
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.command, self.path, body, dict(self.headers))
                relay.requests.append(request)
                status, answer = relay.meddle(request) or relay.forward(request)
                with suppress(OSError):  # the client has given up, or was killed
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps(answer).encode())

            do_PUT = do_POST = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}?index={address.index}"

    def forward(self, request):
        headers = {"Content-Type": "application/json"}
        answer = self._upstream.request(request.method, request.path, content=request.body, headers=headers)
        return answer.status_code, answer.json()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._upstream.close()


class Proxy(NamedTuple):
    url: str
    ca: str
    password: str


@contextmanager
def proxy(urls, secrets=None):
    """nginx with the very configuration of deploy/, in front of these nodes. It starts from `secrets`."""
    with tempfile.TemporaryDirectory() as name:
        folder, (port,) = Path(name), free_ports(1)
        if secrets:
            shutil.copytree(secrets, folder / "secrets")
        subprocess.run([sys.executable, DEPLOY / "make_secrets.py", folder / "secrets"], check=True)
        for path in (folder, folder / "secrets"):
            path.chmod(0o711)  # as in the container, where the files are mounted one by one
        shutil.copy(DEPLOY / "proxy/nginx.conf", folder)
        (folder / "listen.conf").write_text(f"listen 127.0.0.1:{port} ssl;")
        (folder / "nodes.conf").write_text("".join(f"server {urlsplit(url).netloc};" for url in urls))
        command = [nginx(), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf", "-g", "daemon off;"]
        with subprocess.Popen(command) as process:
            try:
                while not _listening(port):
                    assert process.poll() is None, "nginx did not start"
                    time.sleep(0.02)
                password = "" if secrets else (folder / "secrets/password").read_text().strip()
                yield Proxy(f"https://127.0.0.1:{port}", str(folder / "secrets/certificate.pem"), password)
            finally:
                process.terminate()


def nginx():
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
