"""Documents by the names that people type."""

import pytest

from gabari import UnknownName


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
