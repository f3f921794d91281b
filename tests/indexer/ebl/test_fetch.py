import csv
import io
import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
import time
import traceback
from contextlib import closing
from datetime import date
from itertools import pairwise
from pathlib import PureWindowsPath

import ebl_mock
import pytest
import sign_table
import wedges
from conftest import Cli
from PIL import Image

from classifier.data.datasets import read_dataset
from classifier.reading.tablet_sides import tablet_of
from deploy.node import free_ports
from gabari import Workspace
from indexer.core.errors import InputError
from indexer.ebl import client, site
from indexer.ebl.client import ServerError
from indexer.ebl.fetch import Server, fetch, fetch_crops, fetch_photos
from indexer.store.database import Database
from indexer.text.documents import Chapter, Fragment, Manuscript
from indexer.text.sign_table import SignTable

CHAPTER = "L/1/4/SB/I"


@pytest.fixture
def library():
    return ebl_mock.Library()


@pytest.fixture
def server(library):
    with ebl_mock.Server(library) as mock:
        yield Server(mock.api, mock.sign_dump, pause=0)


@pytest.fixture
def record(tmp_path):
    with closing(Database(tmp_path / "workspace", create=True)) as record:
        yield record


def cli(folder, server):
    folder.mkdir(exist_ok=True)
    return Cli(folder, GABARI_EBL_API=server.api, GABARI_SIGNS_URL=server.sign_dump)


def content(folder):
    """All that a workspace's record holds, but for its random version tokens."""
    with closing(sqlite3.connect(folder / "workspace.sqlite")) as db:
        state = db.execute("SELECT * FROM state WHERE key NOT LIKE 'version of %' ORDER BY key").fetchall()
        return (
            state,
            sorted(db.execute("SELECT * FROM documents")),
            sorted(db.execute("SELECT * FROM events")),
        )


def status(record):
    return json.loads(record.get("fetch status"))


def paths(library):
    asked = [request["path"] for request in library.requests]
    library.requests.clear()
    return asked


def down_from(ending, library, failure=b"<html>"):
    """A fault of the whole server, from the first request for such a path on."""
    return lambda answer, handler: (
        failure if any(request["path"].endswith(ending) for request in library.requests) else answer
    )


def editions(record):
    return [bool(chapter.edition) for chapter in record.chapters()]


def jpeg(picture=None):
    file = io.BytesIO()
    (picture or Image.effect_noise((200, 200), 40)).save(file, "JPEG", quality=92)
    return file.getvalue()


def copy_of(library):
    """A fragment with lines 102 to 105 of the first chapter."""
    copied = [library.chapters[0]["manuscripts"][2]["lines"][n] for n in ("102", "103", "104", "105")]
    return {
        "signs": "\n".join(signs for _, signs in copied),
        "atf": "\n".join(f"{n}'. {atf}" for n, (atf, _) in enumerate(copied, 1)),
    }


def test_from_nothing_to_a_queue_with_true_line_numbers(tmp_path, library, server):
    library.fragments["Sm.1"] = copy_of(library)
    library.fragments["Sm.1"] |= {"notes": {"text": "[b]duplicate\nof K.123"}, "description": "long " * 99}
    library.fragments["K.5"] = copy_of(library)
    gabari = cli(tmp_path, server)
    first = gabari("fetch", "--quick", "--pause", "0")
    assert "CC BY-NC-SA" in first.stderr and str(date.today()) in first.stderr
    quick = gabari("sweep", CHAPTER)
    assert "K.5" in quick.stdout and "ms. lines" in quick.stdout and "2–5" in quick.stdout
    assert "already joined" in quick.stderr and f"`gabari fetch {CHAPTER}`" in quick.stderr
    paths(library)
    assert "CC BY-NC-SA" not in gabari("fetch", CHAPTER, "--pause", "0").stderr
    assert len(paths(library)) == 3
    mended = gabari("sweep", CHAPTER)
    assert "K.5" not in mended.stdout and "ms. lines" not in mended.stdout and "102–105" in mended.stdout
    assert "already joined" not in mended.stderr

    with Workspace(gabari.workspace) as workspace:
        workspace.fetch(server=server)
        workspace.export([CHAPTER], tmp_path / "queue.csv")
    row = next(csv.DictReader((tmp_path / "queue.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    assert (row["editors' remarks"], row["lines counted in"]) == ("[b]duplicate of K.123", "edition")
    (remark,) = (line for line in gabari("sweep", CHAPTER).stdout.splitlines() if "long" in line)
    assert remark.startswith(" Sm.1  [b]duplicate of K.123 | long") and remark.endswith("…")
    shown = gabari("show", "Sm.1", CHAPTER).stdout
    assert "103" in shown and "NinNA3" in shown and "ABZ" not in shown and "duplicate of K.123" in shown


def test_a_full_fetch_gets_editions_and_atf(record, library, server):
    library.unpaged = {"K.9"}
    library.newer_signs = [{"name": "|A%B|", "lists": [], "values": [{"value": "new", "subIndex": 1}]}]
    assert fetch(record, server=server) == []

    (chapter,) = record.chapters([CHAPTER])
    partial, unread, _ = chapter.manuscripts
    assert chapter.name == "Demo Epic SB I" and chapter.uncertain_fragments == ("K.7",)
    assert (partial.siglum, partial.museum_number, partial.joins) == ("NinNA7", "K.1", ("K.5",))
    assert partial.line_numbers == ("105", "106", "107", "108", "109", "", "", "")
    assert (partial.labels[0], partial.places[0], partial.colophon_lines) == ("1'", "o ii", (5, 7))
    assert partial.states.startswith("ppppppp.\n") and unread.signs == ""
    assert (chapter.edition[1].reconstruction, chapter.edition[1].translation) == ("verse 102", "Verse 102")

    assert len(record.ids("fragment")) == len(library.fragments)
    for fragment in record.fragments():
        assert fragment.signs == library.fragments[fragment.id]["signs"]
        assert fragment.states.startswith(".ppppppd\n")
        assert (fragment.period, fragment.genre) == ("Neo-Assyrian", "CANONICAL > Literature")
    table = SignTable.stored(record)
    assert (table.token("gu4"), table.token("new")) == ("ABZ297", "|A%B|")
    assert b"not ours" not in record.get("signs")
    assert status(record) == {"date": str(date.today()), "missing": []}


def test_quick_takes_a_handful_of_requests_and_says_what_is_missing(tmp_path, library, server):
    gabari = cli(tmp_path, server)
    gabari("fetch", "--quick", "--pause", "0")
    assert len(paths(library)) == 7
    told = gabari("status")
    assert "line numbers, joins and readings of 3 chapters" in told.stdout + told.stderr
    assert json.loads(gabari("convert", "-", input="1. a-na").stdout)["signs"] == "ABZ579 ABZ70"


def test_signs_that_no_longer_fit_the_edition_get_no_line_numbers(record, library, server):
    def stale(answer, handler):
        answer["signs"][0] += "\nABZ1"
        return answer

    library.faults["/api/texts/L/1/4/chapters/SB/I"] = stale
    fetch(record, [CHAPTER], server=server)
    (chapter,) = record.chapters()
    assert [len(manuscript.line_numbers) for manuscript in chapter.manuscripts] == [0, 0, 12]


@pytest.mark.parametrize("size", [60, 9000])
def test_a_refresh_asks_only_for_what_changed(tmp_path, record, server, library, size):
    vars(library).update(vars(ebl_mock.Library(fragments=size)), page_size=1000)
    fetch(record, server=server)
    paths(library)
    fetch(record, server=server)
    assert len(paths(library)) == 6

    rng = random.Random(1)
    library.fragments |= {f"K.{n}": ebl_mock.fragment(rng) for n in range(11, 41)}
    library.chapters[:2] = [ebl_mock.chapter(rng, name, "K.1") for name in ("I", "II")]
    fetch(record, server=server)
    assert len(paths(library)) <= 45
    fetch(Database(tmp_path / "afresh", create=True), server=server)
    assert content(record.folder) == content(tmp_path / "afresh")


def test_a_full_refresh_gets_edits_that_leave_the_signs_and_can_resume(tmp_path, record, library, server):
    fetch(record, server=server)
    library.fragments["K.9"]["atf"] = library.fragments["K.9"]["atf"].replace("[...] ", "")
    library.chapters[2]["manuscripts"][0]["joins"].append("K.20")
    paths(library)
    library.faults["*"] = down_from("skip=25", library)
    with pytest.raises(ServerError):
        fetch(record, full=True, server=server)
    library.faults.clear()
    fetch(record, server=server)
    assert next(record.fragments(["K.9"])).states.startswith("ppppppd\n")
    assert next(record.chapters(["L/1/4/SB/III"])).manuscripts[0].joins == ("K.5", "K.20")
    fetch(Database(tmp_path / "afresh", create=True), server=server)
    assert content(record.folder) == content(tmp_path / "afresh")


def test_a_refresh_drops_what_is_withdrawn_and_nothing_of_the_users(record, library, server):
    library.restricted = {"K.4"}
    library.ocred = {"K.2": "ABZ1 \nABZ5", "K.3": "ABZ1", "K.4": "ABZ1"}
    mine = [Fragment(id="K.1", signs="ABZ1"), Fragment(id="Mine.1", signs="ABZ5")]
    record.put(mine)
    record.append("decisions", {"1": b"accept"})
    record.set("signs", table := sign_table.TABLE.to_json().replace(b"lugal", b"lugala"))
    fetch(record, machine_read=True, server=server)
    assert "K.4" not in record.ids("fragment")
    assert record.ids("fragment", machine_read=True) == ["K.2", "K.3"]
    assert not next(record.fragments(["K.2"])).machine_read

    del library.fragments["K.1"], library.fragments["K.6"], library.chapters[1]
    library.restricted.add("K.3")
    fetch(record, server=server)
    assert not {"K.3", "K.4", "K.6"} & set(record.ids("fragment"))
    assert record.ids("chapter") == [CHAPTER, "L/1/4/SB/III"]
    assert list(record.fragments(["K.1", "Mine.1"])) == mine
    assert record.events("decisions") == [b"accept"] and record.get("signs") == table


def test_a_quick_refresh_keeps_the_joins_of_a_changed_chapter(record, library, server):
    fetch(record, server=server)
    library.chapters[0]["manuscripts"][0]["lines"]["105"] = ("a", "ABZ579")
    fetch(record, quick=True, server=server)
    changed, _, same = next(record.chapters([CHAPTER])).manuscripts
    assert (changed.joins, changed.line_numbers, len(same.line_numbers)) == (("K.5",), (), 12)
    assert status(record)["missing"] == ["line numbers, joins and readings of 1 chapter"]


@pytest.mark.parametrize(
    "path", ["fragments/all", "fragments/all-signs", "corpus/all-signs", "texts", "fragments/all-ocred-signs"]
)
@pytest.mark.parametrize(
    "body", [b"", b"<html>Maintenance</html>", b"[]", b'[{"_id": "K.1", "sig', b"{}", b"[1]"]
)
def test_a_bad_list_changes_nothing(record, library, server, path, body):
    library.ocred = {"K.2": "ABZ1"}
    fetch(record, quick=True, machine_read=True, server=server)
    before = content(record.folder)
    library.fragments["K.1"]["signs"] = "ABZ1"
    library.faults[f"/api/{path}"] = lambda answer, handler: body
    with pytest.raises(ServerError, match=path):
        fetch(record, machine_read=True, server=server)
    assert content(record.folder) == before


def test_one_unreadable_record_withdraws_nothing(record, library, server):
    fetch(record, quick=True, server=server)
    library.fragments["K.1"]["signs"] = 7
    (problem,) = fetch(record, quick=True, server=server)
    assert "record 1" in problem.message and "K.1" in record.ids("fragment")


def test_it_is_polite(record, library, server):
    fetch(record, quick=True, server=server._replace(pause=0.1))
    assert min(later["at"] - earlier["at"] for earlier, later in pairwise(library.requests)) >= 0.1
    assert len({request["port"] for request in library.requests}) == 1
    assert all(request["User-Agent"].startswith("gabari/") for request in library.requests)
    assert Server().pause == 10


def test_it_backs_off_and_goes_on(record, library, server):
    def flaky(answer, handler):
        tries = sum(request["path"] == handler.path for request in library.requests)
        handler.close_connection = tries == 3  # the answer breaks off half-way
        return {1: 429, 2: 503}.get(tries, answer)

    library.faults["/api/fragments/all"] = flaky
    fetch(record, quick=True, server=server)
    assert library.requests[1]["at"] - library.requests[0]["at"] >= 1
    assert len(record.ids("fragment")) == len(library.fragments)


def test_broken_chapters_and_signs_cost_only_themselves_and_come_last_next_time(record, library, server):
    vars(library).update(vars(ebl_mock.Library(chapters=4)))
    library.newer_signs = [{"name": name, "values": [{"value": name.lower()}]} for name in ("NEW", "NEWER")]
    library.broken = {"I", "II", "III", "GUD", "NEW"}
    problems = [problem for problem in fetch(record, server=server) if problem.severity == "error"]
    assert [problem.file for problem in problems] == ["GUD", "NEW", CHAPTER, CHAPTER + "I", CHAPTER + "II"]
    assert all("500" in problem.message and "server is up" in problem.hint for problem in problems)
    assert editions(record) == [False, False, False, True] and SignTable.stored(record).token("NEWER")
    assert all(fragment.readings for fragment in record.fragments())
    assert paths(library).count("/api/texts/L/1/4/chapters/SB/I") == 2

    library.broken = set()
    library.fragments["K.9"] = ebl_mock.fragment(random.Random(1))
    library.chapters[3] = ebl_mock.chapter(random.Random(1), "IIII")
    assert fetch(record, server=server) == []
    asked = [path.rpartition("/")[2] for path in paths(library)[6:] if not path.endswith("manuscripts")]
    assert asked == ["IIII", "K.9", "GUD", "NEW", "I", "II", "III"]
    assert status(record)["missing"] == [] and SignTable.stored(record).token("gu4") == "ABZ297"


def test_a_failing_list_of_signs_does_not_stop_the_editions(record, library, server):
    library.faults["/api/signs/all"] = lambda answer, handler: 500
    assert [problem.file for problem in fetch(record, server=server)] == ["the list of signs"]
    assert status(record)["missing"] == []


def test_a_page_that_times_out_costs_only_that_page(record, library, server):
    vars(library).update(vars(ebl_mock.Library(fragments=899)), page_size=300, slow_pages={300})
    warning, error = fetch(record, server=server)
    assert "504" in warning.message and "300 fragments have only their signs" in error.message
    asked = [path for path in paths(library) if "skip" in path or "chapters" in path]
    assert [path.rpartition("=")[2] for path in asked[6:]] == ["0", "300", "300", "600"]
    assert all(editions(record))

    library.slow_pages = set()
    assert fetch(record, server=server) == []
    assert paths(library)[6:] == ["/api/fragments/retrieve-all?skip=300"]
    assert status(record)["missing"] == []


def test_pages_that_keep_failing_are_left_for_the_next_run(record, library, server):
    vars(library).update(vars(ebl_mock.Library(fragments=4500)), page_size=1000, slow_pages={0, 1000, 2000})
    fetch(record, server=server)
    assert sum("skip" in path for path in paths(library)) == 6
    library.slow_pages = set()
    assert fetch(record, server=server) == []
    assert [path.rpartition("=")[2] for path in paths(library)[6:]] == ["3000", "4000", "0", "1000", "2000"]


@pytest.mark.parametrize("size", [60, 300])
def test_if_the_pages_never_come_what_the_queues_show_is_fetched_singly(tmp_path, library, server, size):
    vars(library).update(vars(ebl_mock.Library(fragments=size)), slow_pages=range(size))
    library.fragments["Sm.1"] = copy_of(library)
    with Workspace(tmp_path / "own") as workspace:
        problems = workspace.fetch(server=server)
        assert workspace.fragment("Sm.1").readings and workspace.chapter(CHAPTER).edition
        assert bool(workspace.fragment("K.50").readings) == (size == 60)
    assert [problem.severity for problem in problems] == ["warning"] + ["error"] * (size == 300)
    assert size == 60 or len(library.requests) < 40


@pytest.mark.parametrize("failure", [b"<html>", 500])
@pytest.mark.parametrize("start", ["SB/I", "skip=0"])
def test_a_server_that_is_down_is_left_alone(record, library, server, start, failure):
    library.faults["*"] = down_from(start, library, failure)
    with pytest.raises(ServerError, match="server is out of order") as raised:
        fetch(record, server=server)
    asked = paths(library)
    assert len(asked) - next(n for n, path in enumerate(asked) if path.endswith(start)) <= 4
    assert "connection" not in str(raised.value)


def test_a_server_that_cannot_be_reached_is_told_from_a_bad_record(record, server, monkeypatch):
    monkeypatch.setattr(client, "ATTEMPTS", 1)
    nobody = server._replace(api=f"http://127.0.0.1:{free_ports(1)[0]}/api")
    with pytest.raises(ServerError, match=r"cannot be reached.*\n.*Check your connection"):
        fetch(record, ["K.1", "K.2"], server=nobody)


def test_a_route_that_is_broken_as_a_whole_is_given_up(record, library, server):
    library.faults = {f"/api/fragments/K.{n}": lambda answer, handler: b"<html>" for n in range(60)}
    problems = fetch(record, [f"K.{n}" for n in range(1, 60)], server=server)
    assert len(problems) == 21 and "20 requests in a row" in problems[-1].message


@pytest.mark.parametrize("path", ["fragments/all", "fragments/all-signs", "corpus/all-signs"])
def test_an_implausibly_short_list_withdraws_nothing(record, library, server, path):
    vars(library).update(vars(ebl_mock.Library(chapters=8)))
    fetch(record, quick=True, server=server)
    before = content(record.folder)
    library.faults[f"/api/{path}"] = lambda answer, handler: answer[:1]
    for full in (False, True):
        with pytest.raises(
            ServerError, match=rf"/{path} lacks (60 of the 61|7 of the 8) .*\n.*trust_lists=True"
        ):
            fetch(record, full=full, server=server)
    assert content(record.folder) == before
    fetch(record, quick=True, trust_lists=True, server=server)
    assert len(record.ids("chapter" if "corpus" in path else "fragment")) == 1


def test_a_first_fetch_does_not_believe_that_nearly_all_is_restricted(record, library, server):
    library.faults["/api/fragments/all"] = lambda answer, handler: answer[:1]
    with pytest.raises(ServerError, match="implausible"):
        fetch(record, server=server)


def test_ids_are_kept_exactly(tmp_path, library, server):
    odd = ["Rm.6", "RM.6", "SÉ.110 ", "IM.135067/1"]
    library.fragments |= dict.fromkeys(odd, copy_of(library))
    library.chapters[0]["manuscripts"][0]["museum_number"] = "Rm.6"
    with Workspace(tmp_path / "all") as workspace:
        assert workspace.fetch(server=server) == []
        assert all(workspace.fragment(id).id == id and workspace.fragment(id).readings for id in odd)
        assert {hit.fragment for hit in workspace.sweep(CHAPTER)} & set(odd) == set(odd) - {"Rm.6"}
        assert workspace.fragment("SÉ.110").id == "SÉ.110 "
    with Workspace(tmp_path / "some") as workspace:
        ambiguous, slash = workspace.fetch(["RM.6", "SÉ.110", "rm 6", "IM.135067/1"], server=server)
        assert workspace.ids("fragment") == ["RM.6", "SÉ.110 "]
    assert "'RM.6' or 'Rm.6'" in ambiguous.message
    assert "slash" in slash.hint and "fetch(full=True)" in slash.hint


def test_the_catalogue_is_kept_through_every_kind_of_refresh(record, library, server):
    def about():
        (one,) = record.fragments(["K.9"])
        return one.collection, one.description, one.notes, one.length, one.width, one.cdli_number, one.joins

    library.fragments["K.9"]["notes"] = {"text": "duplicate of K.123", "parts": []}
    library.joins = {"K.9": ["K.10"]}
    told = "Kuyunjik", "Fragment of a hymn", "duplicate of K.123", 3.5, None, "P000001"
    fetch(record, server=server)
    assert about() == (*told, ())
    fetch(record, ["K.9"], server=server)
    library.fragments["K.9"]["signs"] = "ABZ1"
    for options in ({"quick": True}, {"full": True}):
        fetch(record, server=server, **options)
        assert about() == (*told, ("K.10",))


@pytest.fixture
def environment(monkeypatch):
    """Sets variables, in an environment that names no proxy."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    return monkeypatch.setenv


@pytest.mark.parametrize(
    "variables",
    [{}, {"NO_PROXY": "example.org,[::1],::1/128"}, {"ALL_PROXY": "nonsense://", "NO_PROXY": "127.0.0.1"}],
)
def test_without_a_proxy_ebl_is_reached_over_ipv4(record, server, environment, monkeypatch, variables):
    def connect(*address, source_address, **options):
        sources.append(source_address)
        return plain(*address, source_address=source_address, **options)

    sources, plain = [], socket.create_connection
    monkeypatch.setattr(socket, "create_connection", connect)
    monkeypatch.setattr(site, "API", server.api)
    for variable in variables.items():
        environment(*variable)
    assert fetch(record, ["K.1"], server=server) == []
    assert sources == [("0.0.0.0", 0)]


def test_through_a_socks_proxy(record, library, server, environment):
    with ebl_mock.Server(library, ebl_mock.BehindSocks) as proxy:
        environment("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_port}")
        closed = f"http://127.0.0.1:{free_ports(1)[0]}"
        assert fetch(record, ["K.1"], server=Server(f"{closed}/api", f"{closed}/dump.json", 0)) == []
    assert record.ids("fragment") == ["K.1"]
    environment("ALL_PROXY", "socks4://anna:s3cret@127.0.0.1:1")
    with pytest.raises(InputError, match="ALL_PROXY names no proxy") as raised:
        fetch(record, server=server)
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


def test_a_killed_fetch_ends_as_an_unbroken_one(tmp_path, library, server):
    library.unpaged = {"K.8", "K.9"}
    whole = cli(tmp_path / "whole", server)
    whole("fetch", "--pause", "0")
    steps = len(paths(library))
    rng = random.Random(9)
    for trial, stop in enumerate([signal.SIGKILL, signal.SIGINT, signal.SIGKILL]):
        gabari = cli(tmp_path / f"broken-{trial}", server)
        for after in (rng.randrange(4, steps - 2), rng.randrange(6, 10)):
            paths(library)
            with gabari.start("fetch", "--pause", "0.01", stderr=subprocess.DEVNULL) as process:
                while len(library.requests) < after and process.poll() is None:
                    time.sleep(0.001)
                time.sleep(rng.random() / 50)
                process.send_signal(stop)
            assert process.returncode in (0, 130, -stop)
        gabari("fetch", "--pause", "0")
        assert content(gabari.workspace) == content(whole.workspace)


def test_single_documents_by_any_of_their_names(record, library, server):
    library.restricted, library.untransliterated, library.ocred = {"K.4"}, {"Sm.1"}, {"Sm.1": "ABZ1 \nABZ5"}
    names = ["k 0012", "https://www.ebl.lmu.de/library/1881%2C0204.1.%C5%A0%3F", "Sm.1", "K.4", "K.999"]
    names += ["https://www.ebl.lmu.de/corpus/L/1/4/SB/II#12", "L/1/4/Standard Babylonian/I", "L/1/4/SB/X"]
    problems = fetch(record, names, machine_read=True, server=server)
    assert [(problem.file, problem.message) for problem in problems] == [
        ("K.4", "eBL's editors have restricted this fragment"),
        ("K.999", "eBL has no such fragment"),
        ("L/1/4/SB/X", "eBL has no such chapter"),
    ]
    assert record.ids("fragment", machine_read=False) == ["1881,0204.1.Š?", "K.12"]
    assert record.ids("fragment", machine_read=True) == ["Sm.1"]
    assert [chapter.name for chapter in record.chapters()] == ["Demo Epic SB I", "Demo Epic SB II"]
    assert next(record.fragments(["K.12"])).readings and status(record)["missing"]
    assert not any("all-signs" in path for path in paths(library))


def test_photos_of_fragments_that_nobody_has_read(record, library, server):
    library.untransliterated = {"Sm.2", "Sm.9", "Sm.10", "Sm.11", "Sm.12/3", "Sm.13", "Smith.1", "Rm.1"}
    library.fragments["Sm.1"] = library.fragments["K.1"]
    library.photos = dict.fromkeys({*library.untransliterated, "Sm.1"} - {"Sm.2"}, jpeg())
    library.photos["Sm.11"] = jpeg()[:3000]
    files, problems = fetch_photos(record, prefix="sm", limit=3, server=server)
    assert [file.name for file in files] == ["Sm.9.jpg", "Sm.10.jpg", "Sm.13.jpg"]
    assert [problem.file for problem in problems] == ["Sm.11"]
    assert files[0].read_bytes() == library.photos["Sm.9"]
    paths(library)
    assert fetch_photos(record, prefix="Sm", limit=3, server=server) == (files, [])
    assert not any(path.endswith("photo") for path in paths(library))

    library.photos |= {"Sm.2": jpeg(), "Sm.11": jpeg()}
    more, problems = fetch_photos(record, prefix="Sm", limit=9, server=server)
    assert [file.name for file in more[3:]] == ["Sm.11.jpg", "Sm.2.jpg"] and not problems


def test_photos_have_names_of_their_own_on_every_system(record, library, server):
    ids = ["Rm.6", "RM.6", "rm.6", "SÉ.110 ", "SÉ.110", "CON.1", "K.1?", "K.1%3F"]
    library.untransliterated = set(ids)
    library.photos = {id: jpeg() + id.encode() for id in ids}
    files = [fetch_photos(record, [id], server=server)[0][0] for id in ids]
    assert files[0].name == "Rm.6.jpg" and len({file.name.casefold() for file in files}) == len(ids)
    assert not any(PureWindowsPath(file.name).is_reserved() or "?" in file.name for file in files)
    assert [file.read_bytes() for file in files] == list(library.photos.values())
    assert [tablet_of(file) for file in files] == ids
    paths(library)
    assert fetch_photos(record, ids, server=server) == (files, []) and not paths(library)


def test_crops_come_commonest_first_and_resume(tmp_path, record, library, server):
    for fragment in library.fragments.values():
        fragment["signs"] += " ABZ13" * 9 + " ABZ449 ABZ537" * 6 + " ABZ449"
    sound = [("K.1", "NB", jpeg()), ("K.2", "NA", jpeg()), ("K.3", "", jpeg())]
    library.crops = {"AN": [*sound, ("K.4", "NB", jpeg()), ("K.5", "NB", b"cut")], "|IGI.DIB|": sound[:1]}
    library.restricted, library.broken, folder = {"K.4"}, {"IGI"}, tmp_path / "crops"
    fetch(record, quick=True, server=server)
    held, problems = fetch_crops(record, folder, limit=4, server=server)
    assert [(one.severity, one.file) for one in problems] == [("warning", "AN"), ("error", "crops of IGI")]
    assert held == (2, 3, {"Neo-Babylonian": 2, "Neo-Assyrian": 1, "": 1})
    instances, faults = read_dataset([folder])
    assert not faults and sorted((one.sign, one.tablet, one.get("period")) for one in instances) == [
        ("ABZ13", "K.1", "Neo-Babylonian"),
        ("ABZ13", "K.2", "Neo-Assyrian"),
        ("ABZ13", "K.3", ""),
        ("ABZ455", "K.1", "Neo-Babylonian"),
    ]
    assert {one.image.read_bytes() for one in instances} == {image for *_, image in sound}

    library.broken = set()
    paths(library)
    assert fetch_crops(record, folder, ["igi", "dingir", "ABZ297"], server=server) == (held, [])
    assert paths(library) == ["/api/fragments/all", "/api/signs/GUD/images", "/api/signs/IGI/images"]
    with pytest.raises(InputError, match='no sign "quux"'):
        fetch_crops(record, folder, ["quux"], server=server)


def test_a_sign_with_too_many_crops_gets_its_typical_ones(tmp_path, record, library, server):
    library.crops = {"AN": [("K.1", "NB", jpeg())]}
    library.faults["/api/signs/AN/images"] = lambda answer, handler: 504
    held, (note,) = fetch_crops(record, tmp_path / "crops", ["an"], server=server)
    assert (held.signs, note.severity, note.file) == (1, "note", "AN")
    assert "/api/signs/AN/images?centroids_only=true&include_unclustered=true" in paths(library)


def test_two_commands_give_a_model_for_one_script(tmp_path, library, server):
    library.untransliterated = {f"Demo.{n}" for n in range(1, 14)}
    picture, lines = wedges.photo(1, 3)
    crops = [picture.crop((x, y, x + w, y + h)) for x, y, w, h in lines[0][:2]]
    for name, crop in zip(("AN", "A"), crops, strict=True):
        library.crops[name] = [
            (f"Demo.{n}", "NB" if n < 11 else "NA", jpeg(crop.rotate(n))) for n in range(1, 14)
        ]
    gabari = cli(tmp_path, server)
    told = gabari("fetch", "--crops", "crops", "an", "a", "--pause", "0").stderr
    assert "20 Neo-Babylonian, 6 Neo-Assyrian" in told and "consent of its museum" in told
    options = "--where period=Neo-Babylonian --epochs 1 --preset quick --min-instances 2 -o babylonian"
    tested = gabari.rows("model", "finetune", "crops", *options.split())[-1]
    assert (tested["part"], tested["signs"]) == ("test", 2)  # one of the two held-out tablets is Babylonian
    options = "--where period=Neo-Assyrian --model babylonian"
    assert gabari.rows("model", "evaluate", "crops", *options.split())[0]["signs"] == 6


def test_photos_by_number(record, library, server):
    library.photos = {"K.1": jpeg()}
    files, problems = fetch_photos(record, ["K 1", "K.2"], server=server)
    assert files == [record.folder / "photos" / "K.1.jpg"]
    assert [problem.message for problem in problems] == ["eBL has no photo of this fragment"]
    assert fetch_photos(record, "K.1", server=server) == (files, [])


def test_a_fetched_photo_is_read_and_found_by_a_sweep(tmp_path, library, server):
    library.untransliterated = {"Sm.12?", "Sm.13"}
    library.photos = {"Sm.12?": jpeg(wedges.photo(1, 5)[0]), "Sm.13": jpeg(wedges.photo(2, 5)[0])}
    gabari = cli(tmp_path, server)
    gabari("fetch", "--quick", "--pause", "0")
    gabari("fetch", "--photos", "--untransliterated", "--pause", "0")
    with Workspace(gabari.workspace) as workspace:
        reading = workspace.fragment("Sm.12?")
        assert reading.machine_read and len(reading.signs.split("\n")) == 5
        workspace.put([Chapter(id="Mine", manuscripts=(Manuscript(siglum="A", signs=reading.signs),))])
    gabari("fetch", "--quick", "--pause", "0")  # eBL's lists do not name it, and it stays
    assert gabari.rows("sweep", "Mine")[0]["fragment"] == "Sm.12?"


def test_the_real_fragments_keep_ebls_signs_and_gain_readings(record, library, server, data):
    rows = map(json.loads, (data / "atf/ebl-fragments.jsonl").read_bytes().splitlines())
    library.fragments, library.page_size = {row.pop("id"): row for row in rows}, 1000
    library.signs = json.loads((data / "signs/ebl-signs.json").read_bytes())
    assert fetch(record, server=server) == []
    fetched = list(record.fragments())
    assert {one.id: one.signs for one in fetched} == {
        id: one["signs"] for id, one in library.fragments.items()
    }
    assert all(one.readings and one.labels for one in fetched)
