"""Signs as a scholar writes them."""

import pytest
from sign_table import TABLE

from indexer.formats.atf.line import LineReader
from indexer.text.documents import Text
from indexer.text.sign_table import SignTable
from indexer.text.usual_names import usual_name
from searcher.alignment.notation import running_text, typeset


def shown(**fields):
    return running_text(next(Text(**fields).lines()), TABLE)


@pytest.mark.parametrize(
    "typed",
    [
        "KA.AN{ki} LUGAL",
        "{m}{d}EN-ba-ni KUR{ti} {d}UTU",
        "[... a-na] ⸢u₃⸣ ma-ti{ki}-šu [...]",
        "a : ba [KUR{ki}] x",
    ],
)
def test_a_line_is_shown_as_it_was_typed(typed):
    row = LineReader(TABLE, oracc=False).read(typed)
    assert shown(signs=row.signs, readings=row.readings, states=row.states) == typed


def test_a_sign_string_has_the_usual_names():
    signs = "ABZ411 ABZ297 ABZ449 ABZ537 ABZ537 X ABZ30 ABZ13/ABZ579 ABZ377n1 ABZ455"
    assert shown(signs=signs) == "UL U₃ LU/DIB x BUN₂ AN/A : U₃"


def test_the_real_tables_compounds_have_usual_names(data):
    table = SignTable.from_json((data / "signs/ebl-signs.json").read_bytes())
    names = ["|U.GUD|", "|IGI.DIB|", "|PIRIG×ZA|", "|SAL.TUG₂|", "|UD×(U.U.U)|", "|3×AN|"]
    assert [usual_name(table.whole(name), table) for name in names] == ["UL", "U₃", "AZ", "NIN", "ITI", "MUL"]


def test_html_has_italics_and_raised_determinatives_and_nothing_else():
    assert typeset("{d}UTU-ši x <B>") == "<sup>d</sup>UTU-<i>ši</i> x &lt;B&gt;"
