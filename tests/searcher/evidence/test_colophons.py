"""A colophon is no evidence, on either side, wherever it stands and however it is broken."""

from importlib.resources import files
from random import Random

import pytest
from scribes import chapter, compose, fragment, patch, written

from gabari import Fragment
from indexer.arrays.lattice import flatten
from indexer.background.colophons import colophon_lines
from indexer.formats import parse, read_signs
from indexer.text.documents import Text

TABLE = files("indexer.background").joinpath("colophons.txt").read_text("utf-8")
PHRASES = dict(line.split("\t") for line in TABLE.splitlines() if "\t" in line)


def signs_of(start):
    return [sign.split("/")[0] for sign in next(v for k, v in PHRASES.items() if k.startswith(start)).split()]


LIBRARY = [
    signs_of(start) for start in ("E₂.GAL", "ša/ša₂ {d}AG", "i/e-hu", "ša/ša₂ ina", "ne₂-me-eq", "ina tup")
]


def marked(lines, **more):
    return [n for n, flag in enumerate(colophon_lines(flatten([Text(signs=written(lines), **more)]))) if flag]


@pytest.mark.parametrize(
    "formula",
    [
        "ABZ138 94 ABZ279",
        "ABZ138 X ABZ279",
        "ABZ440 ABZ69 ABZ545",
        "ABZ167 ABZ86 ABZ308 ABZ461",
        "ABZ399 ABZ480 ABZ13",
    ],
)
def test_a_scribes_names_follow_his_formula_to_the_end_of_the_column(formula):
    text, names = compose(Random(3), 12), compose(Random(6), 4)
    assert marked([*text, formula.split(), *names]) == list(range(12, 17))
    assert marked([formula.split(), *names, *text], places=("i",) * 5 + ("ii",) * 12) == list(range(5))
    assert marked([formula.split(), *text]) == [0]
    assert marked([[sign for line in text for sign in line] + formula.split()]) == []


def test_a_library_colophon_is_known_when_broken_long_or_in_the_middle():
    text = compose(Random(3), 12)
    assert marked(text + LIBRARY * 3) == list(range(12, 30))
    assert marked(text + LIBRARY + text * 2) == list(range(12, 18))
    assert marked(text + LIBRARY + text) == list(range(12, 30))
    assert marked(text + patch(LIBRARY, 2, 6, 4, 8)) == list(range(12, 16))
    assert marked([*text, signs_of("LUGAL GAL-u₂"), signs_of("DINGIR.MEŠ")]) == []


def test_a_shared_colophon_gives_no_bits(searching, library):
    text, names = compose(Random(3), 12), compose(Random(6), 4)
    ending = [signs_of("GIM SUMUN"), *names]
    workspace = searching([*library.chapters, chapter("C9", text + LIBRARY + ending)], library.fragments)

    def bits(lines):
        return workspace.align(Fragment(**fragment("T.1", lines)), "C9").hit.score

    assert max(bits(LIBRARY), bits(ending), bits(names)) < 1
    assert bits(text[-3:] + LIBRARY) > 20


def test_each_phrase_has_the_signs_of_its_reading(data):
    table = read_signs(data / "signs" / "ebl-signs.json")
    for reading, signs in PHRASES.items():
        words = " ".join(word for word in reading.split() if word not in "^N")
        (read,) = parse(f"1. {words}", "phrase", "fragment", signs=table).documents
        assert read.signs.split() == [sign for sign in signs.split() if sign not in "^N"], reading
