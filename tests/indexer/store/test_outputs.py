"""No command destroys a file that it did not write, or that has been edited since."""

import stat
from pathlib import Path

import numpy as np
import pytest
from queues import EPIC, HYMN, TEXT, patch, workspace

from classifier.storage import ModelFiles
from gabari import Fragment, InputError
from indexer.core.outputs import output_file

TABLET = '{"id": "N.1", "signs": "ABZ1 ABZ2"}\n'


def write(path, text, edition_of="a queue", **options):
    with output_file(path, edition_of=edition_of, **options) as draft:
        draft.write_text(text)


def files(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir() if path.is_file()}


def test_only_what_gabari_wrote_and_nobody_changed_is_replaced(tmp_path, caplog):
    path = tmp_path / "queue.csv"
    path.write_text("mine")
    for week in "123":
        write(path, week)
    assert files(tmp_path) == {"queue.old-1.csv": "mine", "queue.csv": "3"}
    path.write_text("4")
    write(path, "5")
    assert files(tmp_path) == {"queue.old-1.csv": "mine", "queue.old-2.csv": "4", "queue.csv": "5"}
    assert ["as queue.old-" in message for message in caplog.messages] == [True, True]


def test_another_output_and_one_that_cannot_be_made_again_are_kept(tmp_path):
    for text, output in (("1", "a"), ("2", "b"), ("3", None), ("4", None), ("5", "b")):
        write(tmp_path / "out", text, output)
    assert sorted(files(tmp_path).values()) == list("12345")


def test_a_disk_without_hard_links_loses_nothing(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    for text, output in (("1", "a"), ("2", "a"), ("3", "b")):
        write(tmp_path / "out", text, output)
    assert files(tmp_path) == {"out.old-1": "2", "out": "3"}


def test_a_command_replaces_only_its_own_output(gabari):
    ws = workspace(gabari.workspace)
    for n in range(2):
        ws.put([Fragment(id=f"N.{n}", signs="ABZ1")])
        gabari("status", "-o", "out.csv")
    assert [*files(gabari.folder)] == ["out.csv"]
    assert "it is another output" in gabari("history", "-o", "out.csv").stderr


def test_a_trained_model_is_never_replaced(tmp_path):
    model = ModelFiles(tmp_path, "classifier")
    for weight in (1.0, 2.0):
        model.save({"w": np.array([weight])}, {})
    assert [ModelFiles(tmp_path, "classifier.old-1").weights()["w"], model.weights()["w"]] == [1, 2]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
@pytest.mark.posix("permissions and links")
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path, mode):
    write(tmp_path / "real.csv", "1")
    (tmp_path / "real.csv").chmod(mode)
    (tmp_path / "link.csv").symlink_to("real.csv")
    write(tmp_path / "link.csv", "2")
    assert files(tmp_path) == {"real.csv": "2", "link.csv": "2"}
    assert stat.S_IMODE((tmp_path / "real.csv").stat().st_mode) == mode


def test_a_write_that_fails_moves_nothing(tmp_path):
    (tmp_path / "queue.csv").write_text("mine")
    with pytest.raises(KeyboardInterrupt), output_file(tmp_path / "queue.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert files(tmp_path) == {"queue.csv": "mine"}


def test_without_a_register_nothing_is_lost(tmp_path, monkeypatch):
    (tmp_path / "state").write_text("no folder")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for text in "112":
        write(tmp_path / "a.csv", text)
    assert files(tmp_path) == {"state": "no folder", "a.old-1.csv": "1", "a.csv": "2"}


@pytest.mark.posix("links")
def test_inputs_and_a_workspaces_files_are_refused_under_any_name(tmp_path):
    ws = workspace(tmp_path / "workspace")
    (tmp_path / "a.atf").write_text("mine")
    (tmp_path / "link").symlink_to(ws.folder)
    for name in ("link/workspace.sqlite", "workspace/workspace.sqlite-wal", "workspace/derived/new.csv"):
        with pytest.raises(InputError, match="part of the workspace"):
            write(tmp_path / name, "lost")
    for source in (tmp_path / "workspace/../a.atf", tmp_path):
        with pytest.raises(InputError, match="is an input"):
            write(tmp_path / "a.atf", "lost", inputs=[source])
    write(ws.folder / "queue.csv", "beside the record")


def test_the_commands_spare_their_inputs_and_the_record(gabari):
    ws = workspace(gabari.workspace)
    sources = {"a.atf": "1. a-na", "b.atf": "1. i-na", "f.jsonl": TABLET}
    for name, text in sources.items():
        (gabari.folder / name).write_text(text)
    for words, message in (
        ("convert f.jsonl -o f.jsonl", "is an input"),
        ("convert -o a.atf b.atf", "JSON Lines"),
        ("identify --file f.jsonl -o f.jsonl", "is an input"),
        ("identify f.jsonl -o ./f.jsonl", "is an input"),
        ("review --import f.jsonl --list -o f.jsonl", "is an input"),
        ("status -o workspace/workspace.sqlite", "part of the workspace"),
        ("backup workspace/workspace.sqlite", "part of the workspace"),
    ):
        assert message in gabari(*words.split(), code=1).stderr, words
    assert files(gabari.folder) == sources and ws.status().chapters == 2


@pytest.mark.parametrize("words", [("sweep", EPIC), ("review", "--list"), ("export", EPIC)])
def test_an_experts_sheet_is_moved_aside_and_can_be_imported(gabari, words):
    ws = workspace(gabari.workspace)
    ws.export(EPIC, sheet := gabari.folder / "queue.csv")
    sheet.write_text(
        sheet.read_text("utf-8").replace("decision,", "decision (Anna),").replace("K.4,,", "K.4,no,"), "utf-8"
    )
    assert "queue.old-1.csv" in gabari(*words, "-o", "queue.csv", "--quiet").stderr
    (decision,) = ws.import_decisions(gabari.folder / "queue.old-1.csv").decisions
    assert (decision.fragment, decision.action, decision.reviewer) == ("K.4", "reject", "Anna")


@pytest.mark.posix("/dev/stdout")
def test_standard_output_is_appended_to_under_its_name(gabari):
    for name in ("f.jsonl", "log"):
        (gabari.folder / name).write_text(TABLET)
    with (gabari.folder / "log").open("a") as log:
        assert gabari.start("convert", "f.jsonl", "-o", "/dev/stdout", stdout=log).wait() == 0
    assert {name: text.count("N.1") for name, text in files(gabari.folder).items()} == {
        "f.jsonl": 1,
        "log": 2,
    }


def test_news_that_is_marked_as_sent_stays_on_disk(gabari):
    ws, page = workspace(gabari.workspace), gabari.folder / "news.html"
    ws.export([EPIC, HYMN], page, new=True)
    first = page.read_text("utf-8")
    assert "stays as it was" in gabari("export", "--all", "--new", "-o", "news.html").stderr
    assert files(gabari.folder) == {"news.html": first}
    ws.put([patch("K.9", TEXT[1:5])])
    assert ws.export([EPIC, HYMN], page, new=True).hits == 1
    assert (gabari.folder / "news.old-1.html").read_text("utf-8") == first and "K.9" in page.read_text(
        "utf-8"
    )
    news = page.read_text("utf-8")
    ws.export(HYMN, page)
    ws.export(EPIC, page)
    assert (gabari.folder / "news.old-2.html").read_text("utf-8") == news and len(files(gabari.folder)) == 4
