import json
import zipfile

import pytest
from sign_table import TABLE

from indexer.formats import parse, read, read_signs


def word(frag, *gdl, **more):
    return {"node": "l", "frag": frag, "f": {"lang": "akk", "gdl": gdl}} | more


def text(id, *nodes):
    body = [{"node": "d", "type": "reverse"}, {"node": "d", "type": "line-start", "n": "3′"}, *nodes]
    return json.dumps({"type": "cdl", "project": "demo", "textid": id, "cdl": [{"node": "c", "cdl": body}]})


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"demo/{name}", content)
    return path


@pytest.mark.parametrize(
    ("nodes", "readings", "states", "signs"),
    [
        (
            [
                word(
                    "[...]-⸢a⸣-[na]",
                    {"x": "ellipsis"},
                    {"v": "a", "break": "damaged"},
                    {"v": "na", "break": "missing"},
                )
            ],
            "a- na",
            ".dr",
            "A NA",
        ),
        (
            [
                word(
                    "{d}E₂.GAL",
                    {"det": "semantic", "seq": [{"v": "d"}]},
                    {"gg": "logo", "group": [{"s": "E₂", "delim": "."}, {"s": "GAL"}]},
                )
            ],
            "{d} E₂. GAL",
            "ppp",
            "AN E₂ GAL",
        ),
        (
            [word("a-<a", {"v": "a"}, {"v": "a"}), word("ma>-na", {"v": "ma"}, {"v": "na"})],
            "a na",
            "pp",
            "A NA",
        ),
        (
            [
                word("20", {"n": "n", "form": "20", "seq": [{"r": "20"}]}),
                {"node": "d", "type": "punct", "frag": ":"},
            ],
            "20 ^ :",
            "ppp",
            "U U P₂",
        ),
        (
            [
                word("", {"c": "|KA×IM|", "seq": [{"s": "KA"}, {"s": "IM"}]}),
                word("", {"q": "aₓ(MA)", "qualified": [{"v": "aₓ"}, {"s": "MA"}]}),
                word("", {"gg": "correction", "group": [{"v": "šu"}, {"s": "BA"}]}),
                word("", {"mods": [{"b": "KI"}, {"m": "v"}]}),
                {"node": "d", "type": "excised", "frag": "<<a>>"},
            ],
            "|KA×IM| aₓ(MA) šu!(BA) KI",
            "pppp",
            "|KA×IM| MA BA KI",
        ),
        (
            [
                word("a", {"v": "a"}, ref="1.1"),
                word("a", {"v": "a"}, ref="1.1"),
                {"node": "ll", "choices": [word("na", {"v": "na"})]},
            ],
            "a na",
            "pp",
            "A NA",
        ),
    ],
)
def test_graphemes(tmp_path, nodes, readings, states, signs):
    batch = read(
        [zipped(tmp_path / "demo.zip", {"corpusjson/P1.json": text("P1", *nodes)})], None, signs=TABLE
    )
    (fragment,) = batch.documents
    assert (fragment.readings, fragment.states) == (readings, states)
    assert " ".join(map(TABLE.name, fragment.signs.split())) == signs
    assert (fragment.labels, fragment.places, batch.problems) == (("3'",), ("r",), [])


PROJECT = {
    "catalogue.json": json.dumps({"members": {"P1": {"period": "Old Babylonian"}}}),
    "index-txt.json": '{"type": "index"}',
    "corpusjson/P1.json": text("P1", word("a", {"v": "a"})),
    "corpusjson/P2.json": "",
    "corpusjson/P3.json": text("P3")[:-9],
    "corpusjson/X1.json": text("X1", word("quux", {"v": "quux"})),
}


def test_a_project_zipped_or_unpacked(tmp_path):
    batch = read([zipped(tmp_path / "demo.zip", PROJECT)], "fragment", signs=TABLE)
    assert [(one.id, one.period) for one in batch.documents] == [("P1", "Old Babylonian"), ("demo:X1", "")]
    assert {problem.file[-7:]: problem.severity for problem in batch.problems} == {
        "P2.json": "note",
        "P3.json": "error",
        "X1.json": "warning",
    }
    zipfile.ZipFile(tmp_path / "demo.zip").extractall(tmp_path)
    unpacked = read([tmp_path / "demo"], "fragment", signs=TABLE)
    assert [one.id for one in unpacked.documents] == ["P1", "demo:X1"] and len(unpacked.problems) == 3


@pytest.mark.parametrize("number", ["X000001", "P000001"])
def test_a_text_has_the_same_id_in_json_and_in_atf(number):
    forms = text(number, word("a", {"v": "a"})), f"&{number} = Title\n#project: demo\n1. a"
    from_json, from_atf = (parse(form, "t", "fragment", signs=TABLE).documents[0].id for form in forms)
    assert from_json == from_atf


def test_a_zip_that_is_damaged_or_too_large_is_refused_whole(tmp_path):
    cut = tmp_path / "cut.zip"
    cut.write_bytes(zipped(tmp_path / "demo.zip", PROJECT).read_bytes()[:-50])
    bomb = zipped(tmp_path / "bomb.zip", PROJECT | {"corpusjson/P9.json": " " * (65 << 20)})
    batch = read([cut, bomb, zipped(tmp_path / "other.zip", {"a.atf": "1. a"})], None, signs=TABLE)
    assert batch.documents == []
    for problem, words in zip(
        batch.problems, ["cannot be unpacked", "past the limit", "no corpusjson"], strict=True
    ):
        assert words in problem.message


def test_a_real_project(data):
    batch = read([data / "oracc-json"], "fragment", signs=read_signs(data / "signs/ebl-signs.json"))
    assert len(batch.documents) == 20 and batch.problems == []
    assert sum(len(fragment.labels) for fragment in batch.documents) == 767
