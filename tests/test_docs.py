"""The manual's examples run as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(gabari, page, language, command):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    env = gabari.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = [
        subprocess.run([*command, block], env=env, cwd=gabari.folder, capture_output=True, text=True)
        for block in blocks
    ]
    assert [one.stderr for one in done if one.returncode] == []
    return [one.stdout for one in done]


@pytest.fixture(autouse=True)
def demo(tmp_path):
    (tmp_path / "demo").symlink_to(ROOT / "demo")


def shown(page):
    """The words of each line of output that a page quotes."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    blocks = re.findall(r"```sh\n[^`]*```\n\n```text\n(.*?)```", text, re.DOTALL)
    # Bits and probabilities change with every refit.
    return [re.sub(r"\d+\.\d |\d+% ", "", line).split() for block in blocks for line in block.splitlines()]


def test_the_worked_examples_and_the_commands_do_what_they_say(gabari):
    printed = {
        page: run(gabari, page, "sh", ["sh", "-ec"]) for page in ("copies.md", "identify.md", "team.md")
    }
    for page, outputs in printed.items():
        lines = [set(line.split()) for line in "".join(outputs).splitlines()]
        assert [words for words in shown(page) if not any(line >= set(words) for line in lines)] == []
    assert len(shown("identify.md")) > 4 and (gabari.folder / "queue.html").exists()
    loaded, swept, decided = printed["copies.md"]
    assert "Hymn to the River" in loaded
    assert re.search(r"1 +Demo\.1 .* strong", swept) and "+" in swept
    assert re.findall(r"(Demo\.\d) +[\d.]+ +strong", decided) == ["Demo.2", "Demo.4"]
    assert "composite" in decided
    (searches,) = run(gabari, "commands.md", "sh", ["sh", "-ec"])
    assert "shared shingles" in searches


def test_the_api_example_runs(gabari):
    (printed,) = run(gabari, "api.md", "python", [sys.executable, "-c"])
    assert "'adds'" in printed


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.+)", (page.parent / target).read_text("utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                    page.name
                )
