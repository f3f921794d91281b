"""The server's files, threads and memory stay level, however long it is used."""

import itertools
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from queues import EPIC, workspace

REQUESTS = int(os.environ.get("GABARI_DAYS_REQUESTS", 600))
"""A day has about 5,000."""
DECISIONS = ("", "accept", "reject", "parallel")


def in_use(pid):
    """Open files, threads, and megabytes of memory."""
    time.sleep(0.2)  # for the last job's thread to end
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return files, int(status["Threads"]), int(status["RssAnon"].split()[0]) / 1000


def requests(client):
    """Decides again and again on one card, and looks at what follows from it. Yields after each request."""
    text = re.search('data-fragment="K.4" data-text="(.*?)"', client.get(f"/chapter?id={EPIC}").text)[1]
    pages = itertools.cycle([f"/chapter?id={EPIC}", "/hits", "/finds", f"/edition?id={EPIC}", "/texts"])
    for seen, wanted in itertools.pairwise(
        {"decision": word, "note": ""} for word in itertools.cycle(DECISIONS)
    ):
        change = {"chapter": EPIC, "fragment": "K.4", "text": text, "seen": seen, "wanted": wanted}
        yield client.post("/decisions", json=change | {"undo": False})
        yield client.get("/state")
        yield client.post("/decisions/standing", json=[[EPIC, "K.4"]])
        yield client.get(next(pages))


@pytest.mark.skipif(sys.platform != "linux", reason="it counts in /proc")
def test_a_days_work_leaves_files_threads_and_memory_level(gabari):
    workspace(gabari.workspace).close()
    with gabari.start("serve", "--port", 0, stdout=subprocess.PIPE, text=True) as server:
        url, used = server.stdout.readline().strip(), []
        options = {"headers": {"Gabari-Wait": "yes"}, "trust_env": False, "timeout": 300}
        try:
            with httpx.Client(base_url=url.partition("?")[0], **options) as client:
                client.get(url)
                answers = requests(client)
                for _ in range(5):
                    assert {one.status_code for one in itertools.islice(answers, REQUESTS // 5)} == {200}
                    used.append(in_use(server.pid))
        finally:
            server.terminate()
    print(used)
    files, threads, megabytes = (last - first for first, last in zip(used[0], used[-1], strict=True))
    assert files <= 4 and threads <= 0 and megabytes < 20, used
