import io
import json
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import date
from itertools import pairwise

import ebl_mock
import pytest
import sign_table
import wedges
from conftest import Cli
from PIL import Image

from gabari import Workspace
from indexer.ebl.client import ServerError
from indexer.ebl.fetch import Server, fetch, fetch_photos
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


def jpeg(picture=None):
    file = io.BytesIO()
    (picture or Image.effect_noise((200, 200), 40)).save(file, "JPEG", quality=92)
    return file.getvalue()


def test_from_nothing_to_a_queue_with_true_line_numbers(tmp_path, library, server):
    copied = [library.chapters[0]["manuscripts"][2]["lines"][n] for n in ("102", "103", "104", "105")]
    library.fragments["Sm.1"] = {
        "signs": "\n".join(signs for _, signs in copied),
        "atf": "\n".join(f"{n}'. {atf}" for n, (atf, _) in enumerate(copied, 1)),
    }
    gabari = cli(tmp_path, server)
    first = gabari("fetch", "--pause", "0")
    assert "CC BY-NC-SA" in first.stderr and str(date.today()) in first.stderr
    assert "CC BY-NC-SA" not in gabari("fetch", "--pause", "0").stderr
    assert gabari.rows("sweep", CHAPTER)[0]["fragment"] == "Sm.1"
    shown = gabari("show", "Sm.1", CHAPTER).stdout
    assert "103" in shown and "NinNA3" in shown and "ABZ" not in shown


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
    library.faults["/api/fragments/retrieve-all?skip=25"] = lambda answer, handler: b"<html>"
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


def test_one_failing_chapter_does_not_stop_the_rest(tmp_path, library, server):
    library.faults["/api/texts/L/1/4/chapters/SB/II"] = lambda answer, handler: 500
    gabari = cli(tmp_path, server)
    assert "failed 5 times: 500" in gabari("fetch", "--pause", "0", code=1).stderr
    assert [bool(chapter.edition) for chapter in Database(gabari.workspace).chapters()] == [True, False, True]
    library.faults.clear()
    paths(library)
    gabari("fetch", "--pause", "0")
    assert next(path for path in paths(library) if "chapters" in path).endswith("/II")
    assert status(Database(gabari.workspace))["missing"] == []


def test_a_server_that_keeps_failing_is_left_alone(record, library, server):
    library.faults["*"] = lambda answer, handler: b"<html>"
    with pytest.raises(ServerError, match="web page"):
        fetch(record, [f"K.{n}" for n in range(1, 30)], server=server)
    assert len(library.requests) == 3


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
    assert [file.name for file in files] == ["Sm.9.jpg", "Sm.10.jpg", "Sm.12%2F3.jpg"]
    assert [problem.file for problem in problems] == ["Sm.11"]
    assert files[0].read_bytes() == library.photos["Sm.9"]
    paths(library)
    assert fetch_photos(record, prefix="Sm", limit=3, server=server)[0] == files
    assert [path for path in paths(library) if path.endswith("photo")] == ["/api/fragments/Sm.11/photo"]


def test_photos_by_number(record, library, server):
    library.photos = {"K.1": jpeg()}
    files, problems = fetch_photos(record, ["K 1", "K.2"], server=server)
    assert files == [record.folder / "photos" / "K.1.jpg"]
    assert [problem.message for problem in problems] == ["eBL has no photo of this fragment"]
    assert fetch_photos(record, "K.1", server=server) == (files, [])


def test_a_fetched_photo_is_read_and_found_by_a_sweep(tmp_path, library, server):
    library.untransliterated = {"Sm.12/3", "Sm.13"}
    library.photos = {"Sm.12/3": jpeg(wedges.photo(1, 5)[0]), "Sm.13": jpeg(wedges.photo(2, 5)[0])}
    gabari = cli(tmp_path, server)
    gabari("fetch", "--quick", "--pause", "0")
    gabari("fetch", "--photos", "--untransliterated", "--pause", "0")
    with Workspace(gabari.workspace) as workspace:
        reading = workspace.fragment("Sm.12/3")
        assert reading.machine_read and len(reading.signs.split("\n")) == 5
        workspace.put([Chapter(id="Mine", manuscripts=(Manuscript(siglum="A", signs=reading.signs),))])
    gabari("fetch", "--quick", "--pause", "0")  # eBL's lists do not name it, and it stays
    assert gabari.rows("sweep", "Mine")[0]["fragment"] == "Sm.12/3"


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
