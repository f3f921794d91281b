import csv
import json

import pytest
from sign_table import RECORDS, TABLE

from indexer.core.errors import InputError
from indexer.formats import read_signs
from indexer.text.sign_table import SignTable


@pytest.mark.parametrize(
    ("labels", "token"),
    [
        ("ud tu₂ UD tu2 tú", "ABZ381"),
        ("sza2 šá ša₂ GAR niŋ₂ nij2", "ABZ597"),
        ("AN MZL10 MZL010 ABZ13", "ABZ13"),
        ("|KAxIM| |KA×IM| KA×IM", "ABZ30"),
        ("s,i2 ṣí", "ABZ84"),
        ("NU11", "NU₁₁"),
        ("quux MZL9999", None),
    ],
)
def test_every_label_of_a_sign_gives_its_token(labels, token):
    assert {TABLE.token(label) for label in labels.split()} == {token}


def test_names_and_spellings():
    assert TABLE.name("ABZ579/X/ABZ207a\\u002F207b") == "A/X/ODD"
    assert (TABLE.name("ABZ74"), TABLE.name("14")) == ("MAŠ", "14")
    assert (TABLE.spell("ABZ455"), TABLE.spell("14")) == (["ABZ449", "ABZ537"], ["14"])


def test_only_names_numbers_and_readings_are_stored():
    assert b"not ours" in json.dumps(RECORDS).encode() and b"not ours" not in TABLE.to_json()
    assert SignTable.from_json(TABLE.to_json()).signs == TABLE.signs


def test_a_compound_that_contains_itself_ends():
    table = SignTable.from_json('[{"name": "|A.B|", "values": [{"value": "a", "subIndex": 1}]}]')
    assert table.split("|A.B|") == ["|A.B|", "B"]


@pytest.mark.parametrize("text", ["", "[]", "<html>", '{"name": "A"}', '[{"id": "K.1", "signs": "ABZ1"}]'])
def test_what_is_no_sign_table_is_refused(text):
    with pytest.raises(InputError, match=r"mine\.json"):
        SignTable.from_json(text, "mine.json")


def test_the_labels_of_real_photos(data):
    table = read_signs(data / "signs/ebl-signs.json")
    with (data / "images/labels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["source"] != "cdp" and row["abz"]]
    assert [table.token(row["sign"]) for row in rows] == [row["abz"] for row in rows]
    assert [" ".join(table.split(row["name"])) for row in rows] == [row["corpus"] for row in rows]
