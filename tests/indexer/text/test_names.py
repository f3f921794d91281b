"""Documents by the names that people type."""

import pytest

from gabari import UnknownName
from indexer.text import names
from indexer.text.museum_numbers import museum_number, pieces


def test_an_x_number_needs_its_project_only_where_two_have_it(searching, library):
    ids = ["cams/gkab:X1", "cams/gkab:X2", "saao:X2"]
    workspace = searching(library.chapters, [{"id": id, "signs": "ABZ1 ABZ2"} for id in ids])
    assert workspace.fragment("x1").id == "cams/gkab:X1"
    with pytest.raises(UnknownName, match=r"Name one: cams/gkab:X2, saao:X2"):
        workspace.fragment("X2")


def test_a_name_of_the_other_kind_is_called_so(searching, library):
    workspace = searching(library.chapters, library.fragments)
    with pytest.raises(UnknownName, match=r'"K.1" is a fragment, not a chapter'):
        workspace.sweep("K.1")
    with pytest.raises(UnknownName, match=r'"C1" is a chapter, not a fragment'):
        workspace.identify("C1")


@pytest.mark.parametrize(
    ("cited", "id"),
    [
        ("K 01354", "K.1354"),
        ("K 05708a", "K.5708.A"),
        ("79-7-8, 48", "1879,0708.48"),
        ("1879-07-08, 0048", "1879,0708.48"),
        ("Bu. 91–5–9,142", "1891,0509.142"),
        ("1891-05-09 Bu, 0190", "1891,0509.190"),
        ("Ki 1902-5-10, 1", "1902,0510.1"),
        ("Rm 2, 102", "Rm-II.102"),
        ("Rm. II 102", "Rm-II.102"),
        ("Rm 2102", "Rm.2102"),
        ("Rm 2", "Rm.2"),
        ("SU 51/015a", "SU-1951.15.A"),
        ("Ashm 1924-1795", "Ashm-1924.1795"),
        ("Ist Si 0037", "Si.37"),
        ("ND 05497/20", "ND.5497.20"),
        ("UM 29-13-168", "UM.29-13-168"),
    ],
)
def test_a_museum_number_is_found_as_it_is_cited(cited, id):
    ids = names.in_order([id, "K.135", "Rm.102", "1879,0708.4"])
    assert (museum_number(cited), museum_number(id)) == (id, id)
    assert ids[names.resolve(cited, ids, "fragment")] == id
    assert ids[names.resolve(f"{cited} + K.9", ids, "fragment")] == id
    assert [ids[i] for i in names.cited(cited, ids)] == [id]


def test_a_joined_tablet_is_cited_by_its_pieces():
    assert pieces("K 02518 + 2520 (+) Rm 2, 454+ (79-7-8, 3); frag.; BM —") == [
        "K.2518",
        "K.2520",
        "Rm-II.454",
        "1879,0708.3",
    ]


def test_the_case_of_an_id_counts():
    ids = names.in_order(["RM.6", "Rm.6", "RM.7"])
    assert [ids[names.resolve(name, ids, "fragment")] for name in ("Rm.6", "RM 006", "rm 7", "Rm.7")] == [
        "Rm.6",
        "RM.6",
        "RM.7",
        "RM.7",
    ]
    assert names.cited("Rm.7", ids) == names.cited("Rm 0007", ids) == []
    with pytest.raises(UnknownName, match="could be 2"):
        names.resolve("rm.6", ids, "fragment")


TITLES = ["Poem of Gilgameš I", "Poem of Gilgameš XI", "Enūma eliš IV", "Atra-ḫasīs I", "Kutha 4"]


@pytest.mark.parametrize(
    ("typed", "places"),
    [
        ("Gilgamesh", [0, 1]),
        ("gilgamesh Tablet 11", [1]),
        ("Gilg. I", [0]),
        ("enuma elish 4", [2]),
        ("Atrakhasis", [3]),
        ("K.4", []),
        ("tablet", []),
    ],
)
def test_a_title_is_found_in_its_english_spelling_and_abbreviated(typed, places):
    assert names.titled(typed, TITLES, {title: title for title in TITLES}) == places
