"""`gabari demo` gives a first result, and leaves the user's own work alone."""

import re
import subprocess
import sys

import httpx

from gabari import Workspace

# Stands in for the browser: it prints the address that it is given.
WITH_PRINTING_BROWSER = """
import runpy, webbrowser
webbrowser.open = lambda address: print("browser", address, flush=True)
runpy.run_module("gabari", run_name="__main__")
"""


def test_the_demo_finds_the_copy_in_a_workspace_of_its_own(gabari):
    gabari.env["GABARI_OPENSEARCH"] = "no address"
    assert re.search(r"1 +Demo\.1 .* strong", gabari("demo").stdout)
    folder = gabari.folder / "gabari-demo"
    assert "Demo.1" in (folder / "queue.html").read_text("utf-8")
    assert (folder / "sample/fragments/fragments.atf").is_file()
    assert not gabari.workspace.exists()

    with Workspace(folder) as workspace:
        workspace.review("river", "Demo.7", "reject", reviewer="Ann")
    assert "Demo.7" not in gabari("demo").stdout


def test_the_demo_does_not_mix_its_texts_with_the_users(stocked):
    assert "is in use" in stocked("demo", "--workspace", stocked.workspace, code=1).stderr
    assert not (stocked.workspace / "sample").exists()


def test_the_address_that_a_browser_is_started_with_works_once(gabari):
    command = [sys.executable, "-c", WITH_PRINTING_BROWSER, "demo", "--serve"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with subprocess.Popen(command, env=gabari.env, cwd=gabari.folder, **pipes) as server:
        try:
            address = next(line.split()[1] for line in server.stdout if line.startswith("browser"))
            options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
            assert "Hymn to the River" in httpx.get(address, **options).text
            assert httpx.get(address, **options).status_code == 403
        finally:
            server.terminate()
