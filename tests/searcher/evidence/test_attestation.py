"""A true copy stays found, however often its text is attested and wherever it is quoted."""

from random import Random

import pytest
from scribes import chapter, compose, copy, fragment, patch

from gabari import Fragment, Workspace


def bits(workspace, lines, id="C1"):
    return workspace.align(Fragment(**fragment("T.1", lines)), id).hit.score


@pytest.mark.parametrize("composite", [True, False])
def test_the_witnesses_of_a_text_are_no_rivals_of_one_another(searching, library, composite):
    random = Random(2)
    text = compose(random, 60)
    parts = [(0, 60)] * composite + [(0, 35), (15, 55), (20, 45), (25, 32), (26, 60), (27, 29)]
    witnesses = [chapter(f"W{n}", copy(random, text[top:end])) for n, (top, end) in enumerate(parts)]
    alone, among = (
        searching(library.chapters + some, library.fragments) for some in (witnesses[:1], witnesses)
    )
    assert bits(among, text[26:29], "W0") == pytest.approx(bits(alone, text[26:29], "W0"), rel=0.15)


def test_a_formula_stays_one_among_many_witnesses(searching, library):
    random = Random(5)
    formula = compose(random, 2)
    texts = [compose(random, 30) + formula for _ in range(3)]
    chapters = [chapter(f"D{n}.{k}", text) for n, text in enumerate(texts) for k in range(6)]
    assert bits(searching(chapters, library.fragments), formula, "D0.0") < 10


def test_a_tablet_with_excerpts_of_two_texts_does_not_make_them_one(searching, library):
    one, two = library.texts["C1"], library.texts["C2"]
    with searching([*library.chapters, chapter("C9", one[:5] + two[:5])], [])._storage.reading() as corpus:
        assert len(set(corpus.inputs.collated().phrases.family.tolist())) == 4


@pytest.mark.parametrize(("lines", "copies", "variants"), [(2, 40, 0), (2, 40, 0.08), (6, 3, 0.05)])
def test_copies_of_one_passage_are_no_stock_phrase(searching, library, lines, copies, variants):
    random, passage = Random(3), library.texts["C3"][20 : 20 + lines]
    others = [fragment(f"U.{n}", copy(random, passage, variants)) for n in range(copies)]
    alone, among = (searching(library.chapters, library.fragments + some) for some in ([], others))
    assert bits(among, passage, "C3") > 0.9 * bits(alone, passage, "C3")


@pytest.mark.parametrize("place", [0, 13, 30])
def test_an_excerpt_is_judged_where_it_stands(searching, library, place):
    host, quoted = compose(Random(4), 30), library.texts["C1"][22:23]
    tablet = fragment("T.1", host[:place] + quoted + host[place:])
    workspace = searching(library.chapters, [*library.fragments, tablet])
    hits = {hit.fragment: hit for hit in workspace.sweep("C1")}
    assert (hits["T.1"].confidence, hits["T.1"].fragment_lines) == ("strong", str(place + 1))
    assert hits["T.1"].flags == workspace.identify("T.1")[0].flags == ("excerpt",)
    assert hits["K.1"].flags == ()


def test_an_excerpt_counts_less_in_a_longer_tablet_but_stays_strong(searching, library):
    host, quoted = compose(Random(4), 255), library.texts["C1"][22:24]
    workspace = searching(library.chapters, library.fragments)
    short, long = (bits(workspace, host[:3] + quoted + host[3:size]) for size in (15, 255))
    assert 10 < long < short < long + 8


def test_a_chip_that_is_all_copy_stands_above_a_tablet_that_quotes_more_signs(searching, library):
    host, text = compose(Random(4), 30), library.texts["C1"]
    workspace = searching(library.chapters, library.fragments)
    chip, quotation = [line[2:4] for line in text[10:14]], text[22:23]
    assert sum(map(len, chip)) < len(quotation[0])
    assert bits(workspace, chip) > bits(workspace, host[:3] + quotation + host[3:])


@pytest.mark.parametrize("seed", range(2))
def test_a_pair_stays_sure_and_moves_little_as_copies_are_added(data, tmp_path, seed):
    random = Random(seed)
    with Workspace(tmp_path) as workspace:
        real = random.sample(workspace.read(data / "ebl" / "fragments.jsonl").fragments, 1200)
        grids = ([line.split() for line in one.signs.split("\n")] for one in real[1000:])
        text = next(lines[:12] for lines in grids if len(lines) >= 12 and min(map(len, lines[:12])) >= 6)
        broken = (
            patch(text, random.randint(0, 2), random.randint(10, 12), random.randint(0, 1)) for _ in range(90)
        )
        copies = [Fragment(**fragment(f"T.{n}", copy(random, lines, 0.06))) for n, lines in enumerate(broken)]
        workspace.put(real[:1000])
        scores = {}
        for count in (2, 3, 4, 5, 6, 12, 13, 44, 45, 46, 90):
            workspace.put(copies[:count])
            scores[count] = workspace.align("T.0", "T.1").hit.score
    assert scores[2] > 100 and min(scores.values()) > 0.4 * scores[2]
    assert all(abs(scores[n + 1] - scores[n]) < 0.08 * scores[2] for n in scores if n + 1 in scores)


def test_a_chip_is_found_although_many_verses_open_as_its_first_line_does(searching, library):
    random = Random(8)
    text, opening = compose(random, 40), compose(random, 1)[0][:3]
    for verse in range(0, 35, 5):
        text[verse][:3] = opening
    workspace = searching([*library.chapters, chapter("D1", text)], library.fragments)
    for verse in range(0, 35, 5):
        chip = Fragment(**fragment("T.1", [line[:3] for line in text[verse : verse + 3]]))
        assert workspace.align(chip, "D1").hit.chapter_lines == f"{verse + 1}–{verse + 3}"
