"""Which rows a queue lists, and what is said of the rest."""

from random import Random

import pytest
from scribes import chapter, compose, fragment, patch

from gabari import InputError, Workspace


def test_a_queue_has_every_strong_and_possible_hit_and_no_other(searching, library):
    text = compose(Random(2), 130)
    copies = [fragment(f"T.{n}", text[4 * n : 4 * n + 4]) for n in range(25)]
    chips = [
        fragment(f"U.{n}", patch(text, 100 + 2 * n, 101 + 2 * n + n % 2, 2, 4 + n % 3)) for n in range(15)
    ]
    workspace = searching([*library.chapters, chapter("C9", text)], library.fragments + copies + chips)
    queue, every = workspace.sweep("C9"), workspace.sweep("C9", top=300)
    assert len(queue) > 25 and {hit.confidence for hit in queue} == {"strong", "possible"}
    assert queue == [hit for hit in every if hit.confidence != "weak"]
    assert queue.best_unlisted == every[len(queue)].score and every.best_unlisted is None
    for bits in (-3, 40):
        assert workspace.sweep("C9", min_bits=bits) == [hit for hit in every if hit.score >= bits]
    assert workspace.sweep("C9", min_bits=40, top=3) == every[:3]
    assert [hit.chapter for hit in workspace.identify("T.1", min_bits=10)] == ["C9"]
    assert len(workspace.sweep("C9", score="overlap")) == 20
    with pytest.raises(InputError, match="not measured in bits"):
        workspace.sweep("C9", score="overlap", min_bits=3)


def test_a_second_export_of_unchanged_data_has_nothing_new(stocked, tmp_path):
    with Workspace(stocked.workspace) as workspace:
        exports = [workspace.export(workspace.ids("chapter"), tmp_path / f"{n}.csv", new=True) for n in "ab"]
    assert [(done.hits, done.seen) for done in exports] == [(4, 0), (0, 4)]


def test_the_notes_on_many_chapters_are_summed_up(stocked):
    assert stocked("sweep", "C1").stderr.startswith("C1: the rest have at most ")
    summary, rest, *_ = stocked("sweep", "--all").stderr.splitlines()
    assert summary == "4 hits (4 strong) for 4 of 4 chapters." and rest.startswith("The rest have at most ")


@pytest.mark.parametrize(
    "words",
    [
        "sweep C1 --score overlap --exhaustive",
        "sweep C1 --chapter-prefix C",
        "identify K.1 --prefix K",
        "identify K.1 --period Neo",
        "identify K.1 --include-hidden",
    ],
)
def test_an_option_that_does_not_apply_is_refused(gabari, words):
    option = [word for word in words.split() if word.startswith("--")][-1]
    assert option in gabari(*words.split(), code=2).stderr
