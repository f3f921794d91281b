"""What the evidence score must get right, on either back end."""

from random import Random

import pytest
from scribes import SIGNS, chapter, compose, copy, fragment, patch, written

from gabari import Evidence, Filter, Fragment


def scores(queue):
    return {hit.fragment: hit.score for hit in queue}


def test_each_copy_leads_its_queue_and_nothing_else_is_strong(searching, library):
    workspace = searching(library.chapters, library.fragments)
    for n in range(1, 5):
        first, *rest = workspace.sweep(f"C{n}")
        assert (first.fragment, first.confidence, first.fragment_lines) == (f"K.{n}", "strong", "1–6")
        assert (first.siglum, first.chapter_lines) in {("M1", "13–18"), ("M2", "3–8"), ("M3", "8–13")}
        assert "strong" not in {hit.confidence for hit in rest}
        assert workspace.identify(f"K.{n}")[0].chapter == f"C{n}"


def test_a_pair_has_one_score_everywhere(searching, library):
    workspace = searching(library.chapters, library.fragments)
    queue = workspace.sweep("C2", top=300)
    assert workspace.sweep("C2", top=3) == queue[:3]
    assert workspace.sweep_many(["C1", "C2"], top=300)[1] == queue
    assert workspace.sweep("C2", top=300, score=Evidence(exhaustive=True)) == queue
    narrowed = scores(workspace.sweep("C2", top=300, only=Filter(prefixes=["BM"], min_signs=30)))
    assert 0 < len(narrowed) < len(queue) and narrowed.items() <= scores(queue).items()
    for hit in queue[:10]:
        assert workspace.align(hit.fragment, "C2").hit.score == hit.score
        assert {found.chapter: found.score for found in workspace.identify(hit.fragment)}["C2"] == hit.score


def test_a_fragment_scores_the_same_before_it_is_added(searching, library):
    new = fragment("New.1", patch(library.texts["C1"], 3, 7, 1, 6))
    outside = searching(library.chapters, library.fragments).identify(Fragment(**new))
    inside = searching(library.chapters, [*library.fragments, new]).identify("New.1")
    assert {hit.chapter: hit.score for hit in inside} == pytest.approx(
        {hit.chapter: hit.score for hit in outside}, abs=0.05
    )


def test_passages_count_in_any_order(searching, library):
    text = library.texts["C1"]
    swapped, half = fragment("T.1", text[30:34] + text[2:6]), fragment("T.2", text[22:26])
    workspace = searching(library.chapters, [*library.fragments, swapped, half])
    found = workspace.align("T.1", "C1")
    assert [line.line for line in found.lines] == list(range(8))
    assert found.hit.score > 1.5 * workspace.align("T.2", "C1").hit.score
    assert sum(line.bits for line in found.lines) == pytest.approx(found.hit.score, abs=0.01)


def test_a_long_passage_does_not_hide_the_one_above_it(searching, library):
    text = compose(Random(4), 60)
    workspace = searching([*library.chapters, chapter("C9", text)], library.fragments)
    found = workspace.align(Fragment(**fragment("T.1", text[50:55] + text[20:45])), "C9")
    assert [line.line for line in found.lines if line.bits > 0] == list(range(30))


def test_a_passage_that_no_manuscript_has_is_placed_by_its_series_words(searching, library):
    """The chapter never uses the words; the other tablet of its series does, as it does the chapter's."""
    random = Random(5)
    words = [random.sample(SIGNS, 3) for _ in range(60)]

    def text(words, lines):
        return [[sign for word in random.sample(words, 3) for sign in word] for _ in range(lines)]

    series = [chapter("Tablet 1", text(words[:30], 40)), chapter("Tablet 2", text(words, 80))]
    workspace = searching([*library.chapters, *series], library.fragments)
    lost = Fragment(**fragment("T.1", text(words[30:], 8)))
    scores = {id: workspace.align(lost, id).hit.score for id in ["Tablet 1", *library.texts]}
    assert scores.pop("Tablet 1") > max(scores.values()) + 3


def test_a_copy_passes_from_one_manuscript_to_the_next(searching, library):
    text = compose(Random(2), 30)
    pieces = chapter("C9", text[:16], text[14:])
    workspace = searching(
        [*library.chapters, pieces], [*library.fragments, fragment("T.1", patch(text, 12, 19, 2, 5))]
    )
    found = workspace.align("T.1", "C9")
    assert len(found.lines) == 7 and (found.lines[0].siglum, found.lines[-1].siglum) == ("M1", "M2")
    assert all(line.bits > 0 for line in found.lines)


def test_a_copy_with_other_line_breaks_is_strong(searching, library):
    signs = [sign for line in library.texts["C1"][5:15] for sign in line]
    rewrapped = [
        fragment(f"T.{n}", [signs[i : i + n] for i in range(0, len(signs), n)]) for n in (6, 17, 200)
    ]
    workspace = searching(library.chapters, library.fragments)
    assert [workspace.identify(Fragment(**one))[0].confidence for one in rewrapped] == ["strong"] * 3


def test_what_is_not_on_the_clay_is_no_evidence(searching, library):
    text = patch(library.texts["C1"], 2, 6, 0, 6)
    workspace = searching(library.chapters, library.fragments)

    def bits(lines, states=""):
        return workspace.align(
            Fragment(id="T", signs=written(lines), states="\n".join([states] * 4).strip()), "C1"
        ).hit.score

    assert (
        bits(text, "pprrrr")
        == bits([[*line[:2], *"XXXX"] for line in text])
        < bits(text, "ppdddd")
        == bits(text)
    )
    assert bits(text, "rrrrrr") <= 0
    split = [[*line[:3], *line[-3:]] for line in library.texts["C1"][2:6]]
    assert bits(text, "ppp.ppp") < bits(text) and bits(split, "ppp.ppp") > bits(split)


def test_a_manuscripts_restorations_and_colophon_are_no_evidence(searching, library):
    text = compose(Random(3), 12)
    states = "\n".join(("r" if n < 4 else "p") * len(line) for n, line in enumerate(text))
    manuscript = {"siglum": "A", "signs": written(text), "states": states, "colophon_lines": [8, 12]}
    parts = [fragment(f"T.{n}", text[4 * n : 4 * n + 4]) for n in range(3)]
    workspace = searching(
        [*library.chapters, {"id": "C9", "manuscripts": [manuscript]}], library.fragments + parts
    )
    assert [workspace.align(f"T.{n}", "C9").hit.confidence for n in range(3)] == ["weak", "strong", "weak"]


def test_alternatives_match_either_way_and_illegible_signs_match_nothing(searching, library):
    text = patch(library.texts["C1"], 2, 6, 0, 4)
    doubtful = [
        fragment(f"T.{n}", [[form.format(s, SIGNS[-int(s[3:])]) for s in line] for line in text])
        for n, form in enumerate(["{0}/{1}", "{1}/{0}"])
    ]
    broken = chapter("C9", [list("XXXXXXXX")] * 9, [list("????")] * 9)
    workspace = searching(
        [*library.chapters, broken], [*library.fragments, fragment("T.9", [list("XXXX"), list("??")] * 4)]
    )
    for one in doubtful:
        assert workspace.identify(Fragment(**one))[0].confidence == "strong"
    assert workspace.sweep("C9") == []
    queue = workspace.identify("T.9")
    assert queue == [] and "too damaged" in queue.notes[0]


def test_a_classifiers_second_choices_count(searching, library):
    random, text = Random(4), patch(library.texts["C3"], 4, 12, 1, 8)
    wrong = copy(random, text, variants=0.7)
    lattice = [
        [{"sign": first, "p": 0.5}, {"sign": true, "p": 0.3}] if first != true else [{"sign": true, "p": 0.8}]
        for read, line in zip(wrong, text, strict=True)
        for first, true in zip(read, line, strict=True)
    ]
    read = [
        fragment("P.1", wrong, lattice=lattice, machine_read=True),
        fragment("P.2", wrong, machine_read=True),
    ]
    workspace = searching(library.chapters, library.fragments + read)
    hits = {hit.fragment: hit for hit in workspace.sweep("C3", top=400)}
    assert hits["P.1"].confidence == "strong" and "machine-read" in hits["P.1"].flags
    assert hits["P.1"].score > hits["P.2"].score + 30
    # Machine readings teach the background nothing, so no other score moves.
    assert hits["K.3"].score == searching(library.chapters, library.fragments).sweep("C3")[0].score


def test_only_the_likeliest_eight_legible_candidates_count_in_any_order(searching, library):
    random, text = Random(5), patch(library.texts["C3"], 4, 12, 1, 8)
    others = [{"sign": f"ABZ{900 + n}", "p": 0.05 - n / 1000} for n in range(7)]
    plain = [[{"sign": sign, "p": 0.5}, *others] for line in text for sign in line]
    idle = [{"sign": "X", "p": 0.9}, {"sign": "ABZ1", "p": 0}, {"sign": "ABZ2", "p": 0.01}]
    cluttered = [random.sample(guesses + idle, 11) for guesses in plain]
    doubled = [[guess | {"p": 2 * guess["p"]} for guess in guesses] for guesses in plain]
    whole = [[guess | {"p": guess["p"] / 0.829} for guess in guesses] for guesses in plain]
    lattices = enumerate([plain, cluttered, doubled, whole])
    workspace = searching(
        library.chapters, library.fragments + [fragment(f"P.{n}", text, lattice=one) for n, one in lattices]
    )
    bits = [workspace.align(f"P.{n}", "C3").hit.score for n in range(4)]
    assert bits[0] == bits[1] > 30 and bits[2] == pytest.approx(bits[3], abs=0.01) and bits[2] > bits[0]


def test_a_chapter_added_twice_keeps_its_copies(searching, library):
    chip = fragment("T.1", patch(library.texts["C1"], 2, 5, 3, 6))
    once = searching(library.chapters, [*library.fragments, chip]).align("T.1", "C1").hit
    workspace = searching(
        [*library.chapters, library.chapters[0] | {"id": "C1b"}], [*library.fragments, chip]
    )
    twice = workspace.identify("T.1")[:2]
    assert [(hit.chapter, hit.confidence, hit.rival) for hit in twice] == [
        ("C1", "strong", "C1b"),
        ("C1b", "strong", "C1"),
    ]
    assert twice[0].score == pytest.approx(once.score, abs=2)


def test_a_shared_passage_stays_strong_but_a_formula_does_not(searching, library):
    random = Random(5)
    passage, formula = compose(random, 8), compose(random, 3)
    chapters = [chapter(f"D{n}", compose(random, 30) + passage * (n < 2) + formula) for n in range(4)]
    workspace = searching(chapters, [*library.fragments, fragment("T.1", passage), fragment("T.2", formula)])
    shared = {(hit.chapter, hit.confidence, hit.rival) for hit in workspace.identify("T.1")[:2]}
    assert shared == {("D0", "strong", "D1"), ("D1", "strong", "D0")}
    assert "strong" not in {hit.confidence for hit in workspace.identify("T.2")}


def test_length_and_repetition_alone_earn_nothing(searching, library):
    random, line = Random(6), library.texts["C1"][3]
    long, drone = fragment("T.1", compose(random, 3000)), fragment("T.2", [[SIGNS[0]] * 12] * 200)
    lists = chapter("C9", [[SIGNS[0]] * 12] * 50)
    echoes = [fragment("T.3", [line[:3]] * 40), fragment("T.4", [line[:3]] * 4)]
    workspace = searching([*library.chapters, lists], [*library.fragments, long, drone, *echoes])
    assert {hit.confidence for hit in workspace.identify("T.1")} == {"weak"}
    assert workspace.align("T.2", "C9").hit.confidence != "strong"
    often, a_few_times = (workspace.align(id, "C1").hit.score for id in ("T.3", "T.4"))
    assert often <= a_few_times < 3


def test_one_chapter_and_a_handful_of_fragments(searching, library):
    scrap = fragment("T.1", patch(library.texts["C1"], 3, 4, 2, 4))
    queue = searching(library.chapters[:1], [*library.fragments[:9], scrap]).sweep("C1")
    assert [hit.fragment for hit in queue if hit.confidence == "strong"] == ["K.1"]


def test_similar_finds_a_texts_only_duplicate(searching, library):
    random = Random(7)
    text = compose(random, 8)
    twins = [fragment("T.1", text), fragment("T.2", copy(random, patch(text, 2, 7, 3)))]
    excerpt = chapter("C9", library.texts["C2"][3:9] + compose(random, 20))
    workspace = searching([*library.chapters, excerpt], library.fragments + twins)
    first, *rest = workspace.similar("T.1")
    assert (first.match, first.confidence, first.query_lines, first.match_lines) == (
        "T.2",
        "strong",
        "3–7",
        "1–5",
    )
    assert "T.1" not in {match.match for match in rest}
    assert [match.match for match in workspace.similar("C2") if match.confidence == "strong"] == ["C9"]


def test_line_numbers_place_a_hit_in_the_edition(searching, library):
    text = compose(Random(8), 10)
    manuscript = {"siglum": "A", "signs": written(text), "line_numbers": [str(n) for n in range(95, 105)]}
    workspace = searching(
        [{"id": "C9", "manuscripts": [manuscript]}], [*library.fragments, fragment("T.1", text[3:7])]
    )
    assert workspace.sweep("C9")[0].chapter_lines == "98–101"


@pytest.mark.parametrize("seed", range(5))
def test_odd_corpora_are_scored_without_fault(searching, seed):
    random = Random(seed)

    def odd():
        tokens = ["X", "?", "A", "B", "C", "A/B", "X/C", "#", "/"]
        return [
            random.choices(tokens, k=random.choice([0, 1, 2, 5, 90])) for _ in range(random.randint(0, 6))
        ] + [["A"]]

    chapters = [
        chapter(f"C{n}", *(odd() for _ in range(random.randint(1, 4)))) for n in range(random.randint(1, 4))
    ]
    workspace = searching(chapters, [fragment(f"F.{n}", odd()) for n in range(8)])
    for queue in workspace.sweep_many(workspace.ids("chapter")):
        assert [hit.score for hit in queue] == sorted((hit.score for hit in queue), reverse=True)
        for hit in queue:
            assert workspace.align(hit.fragment, hit.chapter).hit.score == hit.score
    assert all(match.match != "F.0" for match in workspace.similar("F.0"))


def test_a_formula_that_many_different_fragments_have_is_not_strong(searching, library):
    random = Random(9)
    formula = compose(random, 2)
    closed = chapter("C9", compose(random, 30) + formula)
    tablets = [fragment(f"T.{n}", compose(random, 6) + formula) for n in range(60)]
    workspace = searching([*library.chapters, closed], [*library.fragments, *tablets])
    assert "strong" not in {hit.confidence for hit in workspace.sweep("C9")}


@pytest.mark.parametrize(("others", "confidence"), [(0, "strong"), (60, "weak")])
def test_a_list_that_opens_the_lines_of_many_texts_is_no_evidence(searching, library, others, confidence):
    random = Random(10)
    months = [["ABZ1", "ABZ2", month] for month in SIGNS[200:208]]

    def calendar():
        return [start + rest for start, rest in zip(months, compose(random, len(months)), strict=True)]

    edge = fragment("T.1", months)
    tablets = [fragment(f"K.{100 + n}", calendar()) for n in range(others)]
    workspace = searching(
        [*library.chapters, chapter("C9", calendar())], [*library.fragments, edge, *tablets]
    )
    hit = workspace.align("T.1", "C9").hit
    assert hit.confidence == confidence
    # Its own lines never count among the others, whether it is stored or merely given.
    given = Fragment(**edge, period="another")
    assert workspace.align(given, "C9").hit.score == pytest.approx(hit.score, abs=1e-3)
