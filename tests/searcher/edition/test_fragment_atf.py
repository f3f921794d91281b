"""Editing a fragment changes the lines that were edited, and nothing else."""

from pathlib import Path

import pytest

from gabari import Fragment, InputError
from indexer import formats
from searcher.edition.fragment_atf import as_atf, edited

SIGNS = formats.read_signs(Path(__file__).parents[3] / "demo/signs.json")
ATF = "&K.1\n@obverse\n@column 2\n1'. [...] a-na#\n// K.2 o 3\n@reverse\n1. i-na [x]\n@left\n1. a-na"
(TYPED,) = formats.parse(ATF, "K.1", "fragment", signs=SIGNS).documents
BARE = Fragment(id="K.1", signs="ABZ579 NO_SUCH_SIGN\n\nX ABZ70", period="Neo-Assyrian")


def first_lines(fragment, count):
    return [
        (line.place, line.label, [(one.sign, one.state) for one in line.positions])
        for line in list(fragment.lines())[:count]
    ]


@pytest.mark.parametrize("fragment", [TYPED, BARE])
def test_lines_that_are_left_alone_keep_their_signs_and_places(fragment):
    text = as_atf(fragment, SIGNS)
    assert edited(fragment, text, SIGNS)[0] == fragment
    longer, _ = edited(fragment, f"{text}9. i-na", SIGNS)
    assert first_lines(longer, 3) == first_lines(fragment, 3) and longer.labels[3] == "9"
    assert (longer.id, longer.period, longer.parallels) == ("K.1", fragment.period, fragment.parallels)


@pytest.mark.parametrize(("text", "message"), [("", "no line"), ("1. a-na\n&K.2\n1. i-na", "2 tablets")])
def test_an_edit_is_one_tablet(text, message):
    with pytest.raises(InputError, match=message):
        edited(TYPED, text, SIGNS)
