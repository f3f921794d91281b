"""A command, its call and its page give one answer, since only the API has defaults and rules."""

import html
import json
import re

import httpx
import pytest
from browsers import serving
from conftest import Cli
from queues import EPIC, TEXT, lines, manuscript, patch, signs, workspace

from gabari import Chapter, Workspace
from indexer.backends.opensearch import ClusterError

UNEDITED = lines("unedited", 30)
VERSIONS = [
    Chapter(id=f"V/{n}", name=f"Flood (version {n})", manuscripts=(manuscript("A", 35 + n, 50),))
    for n in (1, 2)
]
GROUP = [patch(f"G.{n}", UNEDITED[4 * n : 4 * n + 14 - n], 0, 9) for n in range(4)]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return Cli(tmp_path_factory.mktemp("agreement"))


@pytest.fixture(scope="module")
def ws(command):
    with workspace(command.workspace, *VERSIONS, *GROUP) as made:
        yield made


@pytest.fixture(scope="module")
def page(command, ws):
    """Gives the pairs on a page's cards, in their order."""
    with serving(command) as address, httpx.Client(follow_redirects=True, timeout=120) as client:
        home = client.get(address).url

        def cards(path, **query):
            answer = client.get(home.join(path), params=query)
            while answer.status_code == 202:  # a slow page asks again
                answer = client.get(home.join(path), params=query)
            assert answer.status_code == 200
            found = re.findall(
                r'<article [^>]*data-chapter="([^"]*)"[^>]* data-fragment="([^"]*)"', answer.text
            )
            return [(html.unescape(chapter), html.unescape(fragment)) for chapter, fragment in found]

        yield cards


def rows(*queues):
    return json.loads(json.dumps([hit.row() for queue in queues for hit in queue]))


def pairs(hits):
    return [(hit.chapter, hit.fragment) for hit in hits]


@pytest.mark.parametrize(
    ("words", "call", "count"),
    [
        (["sweep", EPIC], lambda ws: [ws.sweep(EPIC)], 4),
        (["sweep", "Flood"], lambda ws: ws.sweep_many("Flood"), 6),
        (["sweep", "--all", "--top", "2"], lambda ws: ws.sweep_many(top=2), 8),
        (["identify", "B.1"], lambda ws: [ws.identify("B.1")], None),
        (["similar", "K.1"], lambda ws: [ws.similar("K.1")], 20),
        (["similar", "K.1", "--min-bits", "-99"], lambda ws: [ws.similar("K.1", min_bits=-99)], None),
        (["similar", "--all"], lambda ws: ws.similar_all(), None),
        (["joins", "K.4"], lambda ws: [ws.joins("K.4")], 15),
        (["joins", "--all"], lambda ws: [ws.joins()], None),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_command_prints_what_its_call_returns(command, ws, words, call, count):
    printed = command.rows(*words)
    assert printed and printed == rows(*call(ws))
    assert count in (None, len(printed))


def test_a_page_shows_what_its_call_returns(ws, page):
    assert page("/chapter", id=EPIC) == pairs(ws.sweep(EPIC))
    assert page("/joins", id="K.4") == pairs(ws.joins("K.4"))
    # Like an export, a fragment's page leaves the weak hits out until they are asked for.
    expected = [*ws.identify("B.1", top=None), *ws.similar("B.1", top=None)]
    assert page("/fragment", id="B.1") == pairs(expected) != []


def test_an_export_takes_a_title_and_the_defaults_as_a_search_does(ws):
    assert pairs(one.hit for one in ws.candidates("Flood").candidates) == [
        pair for queue in ws.sweep_many("Flood") for pair in pairs(queue)
    ]
    assert pairs(one.hit for one in ws.candidates("K.4", joins=True).candidates) == pairs(ws.joins("K.4"))


def test_every_search_leaves_out_what_was_exported(tmp_path):
    with workspace(tmp_path / "workspace") as ws:
        searches = [
            lambda **options: ws.sweep(EPIC, **options),
            lambda **options: ws.identify("K.4", **options),
            lambda **options: ws.similar("B.1", **options),
            lambda **options: ws.joins("K.3", **options),
        ]
        assert [search(top=1, new=True) for search in searches] == [search(top=1) for search in searches]
        ws.export([EPIC, "B.1"], tmp_path / "hits.csv")
        ws.export("K.3", tmp_path / "joins.csv", joins=True)
        for search in searches:
            queue = search(top=1, new=True)
            assert (queue, queue.seen) == ([], 1)
            with pytest.raises(TypeError, match="no option 'tpo'"):
                search(tpo=1)


def test_overlap_takes_names(command, ws):
    (row,) = command.rows("show", "k 4", "Gilgameš I", "--score", "overlap")
    assert row["score"] == ws.overlap("k 4", "Gilgameš I") > 0
    assert tuple(row["shingles"]) == ws.shared_shingles("K.4", EPIC)


def test_one_search_tries_a_name_a_title_a_phrase_and_a_text(ws):
    assert ws.search(" k 4 ").named.id == "K.4" and ws.search("K.4").only_a_name
    assert list(ws.search("Flood").titled) == ["V/1", "V/2"]
    phrase = " ".join(TEXT[9][3:7])
    assert ws.search(phrase).concordance == ws.find(phrase) != []
    assert ws.identify(ws.search(signs(TEXT[16:21])).pasted[0])[0].chapter == EPIC
    assert set(ws.search("no such thing").failures) == {"name", "phrase"}


def test_a_change_reaches_the_cluster_by_one_rule(gabari, cluster, tmp_path):
    workspace(gabari.workspace, *GROUP).close()
    owner, colleague = Workspace(gabari.workspace, cluster), Workspace(tmp_path / "colleague", cluster)
    assert owner.push_changes() is None
    owner.index()
    assert "Pushed" in gabari("groups", "G.1", "--keep", "Kept", "--opensearch", cluster).stderr
    assert "Kept" in colleague.ids("chapter")
    assert "Pushed" not in gabari("groups", "--opensearch", cluster).stderr

    owner.remove("K.4")
    assert "K.4" in colleague.ids("fragment")
    assert owner.push_changes() and owner.push_changes() is None
    assert "K.4" not in colleague.ids("fragment")

    colleague.put([patch("Mine.1", TEXT[0:5])])
    with pytest.raises(ClusterError, match="only your workspace has the change") as refused:
        colleague.push_changes()
    assert "Workspace(folder)" in refused.value.hint
