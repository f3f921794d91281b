"""Parallels, restorations, readings and genres."""

import itertools
from random import Random

import msgspec
import numpy as np
import pytest
from recipes import GENRES, Language, bare, column, edited
from scribes import save

from gabari import Filter, Fragment, Workspace, proposed_atf
from indexer.core.parameters import TUNED
from indexer.text.citations import citations
from indexer.text.documents import Parallel
from searcher.alignment.notation import BORROWED
from searcher.evaluation.fitting_tablets import fit, restored_signs
from searcher.tablet.genres import likely_genres
from searcher.tablet.library import library
from searcher.tablet.proposals import verdict
from searcher.tablet.reading_model import posterior
from searcher.tablet.readings import learnt_readings
from searcher.tablet.study import Study


def as_fragment(record):
    return msgspec.convert(record, Fragment)


def signs_of(line):
    return " ".join(sign for sign, _ in line)


class Shelf:
    """Sixty edited tablets; `K.1`, a bare text; a chapter; and a line that fifteen tablets have."""

    def __init__(self):
        self.language = language = Language()
        self.text, self.poem = language.compose(0, 8), language.compose(1, 8)
        (self.formula,) = language.compose(0, 1)
        self.fragments = [*language.tablets(), bare("K.1", self.text)]
        self.fragments += [bare(f"Sm.{n}", [*language.compose(0, 3), self.formula]) for n in range(1, 16)]
        manuscript = {"siglum": "NinA", "signs": column(self.poem, 0), "museum_number": "K.70"}
        manuscript["line_numbers"] = [str(n) for n in range(21, 29)]
        self.chapters = [{"id": "L/3/7/SB/II", "name": "Poem II", "manuscripts": [manuscript]}]

    def broken(self, id="K.2", states=None, lines=None):
        """A copy of `K.1`, whose third line has lost its last four signs unless other lines are given."""
        text = [*self.text[:2], self.text[2][:-4], *self.text[3:]] if lines is None else lines
        return as_fragment(edited(id, text, states or {2: "p" * len(text[2]) + "."}))


@pytest.fixture(scope="module")
def shelf():
    return Shelf()


@pytest.fixture(scope="module")
def ws(shelf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    with Workspace(folder / "workspace") as workspace:
        files = save(folder / "c.jsonl", shelf.chapters), save(folder / "f.jsonl", shelf.fragments)
        assert not workspace.add(chapters=files[0], fragments=files[1]).problems
        yield workspace


def test_each_line_gets_its_own_parallel_and_a_formula_is_counted(shelf, ws):
    alone = ws.parallels(as_fragment(bare("My.1", [shelf.formula])))
    assert (list(alone), alone.formulae) == ([], {1: 15})
    tablet = as_fragment(bare("My.1", [shelf.text[4], shelf.poem[2]]))
    found = ws.parallels(tablet)
    first = {
        row.line_index: (row.match, row.siglum, row.match_line, row.close) for row in found if row.rank == 1
    }
    assert (first[1], first[2]) == (("K.1", "", "5", True), ("L/3/7/SB/II", "NinA", "3", True))
    assert str(found.of_line(2)[0].place) == "Poem II NinA 3"
    rows = proposed_atf(found.text, found).splitlines()
    assert "// F K.1 5" in rows and '// L III.7 SB "II" 23' in rows
    assert rows[1].startswith("#note: The readings") and rows[2].startswith("#note: Parallels")
    typed = tuple(Parallel(0, row[3:]) for row in rows if row.startswith("// "))
    assert {"K.1", "L/3/7/SB/II"} <= {
        one.name for one in citations(Fragment(id="", signs="", parallels=typed))
    }


def test_a_short_line_of_common_words_is_a_formula_too(shelf, ws):
    assert ws.parallels(as_fragment(bare("My.1", [shelf.formula[:4]]))).formulae[1] >= 15


def test_atf_flags_damage_as_ebl_does(ws):
    line = [
        ("ABZ1", "{d}"),
        ("ABZ2", "UTU?"),
        ("ABZ3", "a-"),
        ("ABZ4", "na!(ZA)"),
        ("ABZ5", ":"),
        ("ABZ6", "ma"),
    ]
    text = ws.transliterate(as_fragment(edited("My.1", [line], {0: "dddddp"})))
    assert proposed_atf(text) == "1. {d#}UTU#? a#-na#!(ZA) :# ma\n"


def test_atf_names_sides_and_columns_as_ebl_does(ws):
    places = ("i'", "ii'?", "o?", "r iii", "r iv", "face a", "face a i")
    tablet = Fragment(id="My.1", signs="\n".join(["X"] * len(places)), places=places)
    written = proposed_atf(ws.transliterate(tablet, sign_names=True))
    headings = " ".join(row for row in written.splitlines() if row.startswith("@"))
    assert headings == "@column 1' @column 2'? @obverse? @reverse @column 3 @column 4 @face a @column 1"


def test_a_tablet_is_no_parallel_of_itself_as_a_fragment_or_as_a_manuscript(shelf, ws):
    assert "K.1" not in {row.match for row in ws.parallels("K.1", top=20)}
    assert "L/3/7/SB/II" not in {
        row.match for row in ws.parallels(as_fragment(bare("K.70", shelf.poem)), top=20)
    }


def test_what_editors_cite_changes_no_parallel_and_is_not_cited_twice(shelf, ws):
    tablet = shelf.broken()
    citing = msgspec.structs.replace(tablet, parallels=(Parallel(0, "F K.1 1"), Parallel(1, "F BM.3 2")))
    found = ws.parallels(citing)
    assert found == ws.parallels(tablet) and found[0].duplicate
    assert proposed_atf(found.text, found).splitlines().count("// F K.1 1") == 1


def test_a_duplicate_restores_a_break_to_the_end_of_its_line(shelf, ws):
    best, *_ = found = ws.gaps(shelf.broken())
    assert (best.line_index, best.gap, best.signs) == (3, 1, signs_of(shelf.text[2][-4:]))
    assert (best.basis, str(best.sources[0])) == ("duplicate", "K.1 3") and best.cited.startswith("so K.1 3")
    words = column([shelf.text[2]], 1).replace("- ", "-")
    assert f" {words}".endswith(" " + best.in_context.replace("[", "").replace("]", ""))
    assert 0.8 < best.p <= best.p_next < 1 and "..." not in best.text
    assert {row.line_index for row in found} == {3}


def test_context_adds_less_to_a_parallel_the_less_of_the_line_it_has(shelf, tmp_path):
    first, second, third = shelf.text[:3]
    with Workspace(tmp_path) as ws:
        ws.put(map(as_fragment, [*shelf.fragments[:60], bare("K.3", [first, second[:2], third])]))

        def bits(line):
            found = ws.parallels(as_fragment(bare("My.1", [first, line, third])), top=50)
            return next(row.score for row in found.of_line(2) if row.match == "K.3")

        assert bits(second) < bits(second[:2]) - 1


def test_a_break_at_the_start_or_within_a_line_is_filled_and_no_more(shelf, ws):
    first, second = shelf.text[2], shelf.text[4]
    lines = [*shelf.text[:2], first[3:], shelf.text[3], second[:3] + second[6:], *shelf.text[5:]]
    states = {2: "." + "p" * (len(first) - 3), 4: "ppp." + "p" * (len(second) - 6)}
    best = {
        row.line_index: row.signs
        for row in ws.gaps(shelf.broken(lines=lines, states=states))
        if row.rank == 1
    }
    assert best == {3: signs_of(first[:3]), 5: signs_of(second[3:6])}


def test_a_restoration_keeps_to_the_room(shelf, ws):
    kept = shelf.text[2][:-4]
    lines = [*shelf.text[:2], [*kept, ("X", "x"), ("X", "x")], *shelf.text[3:]]
    found = ws.gaps(shelf.broken(lines=lines, states={2: "p" * len(kept) + "rr"}), top=5)
    assert found[0].signs == signs_of(shelf.text[2][-4:-2])
    assert max(len(row.signs.split()) for row in found) == 2 and found[0].agrees is None


@pytest.mark.parametrize(("is_right", "said"), [(True, "agrees"), (False, "differs")])
def test_an_editors_restoration_is_compared_with_the_evidence(shelf, ws, is_right, said):
    line = shelf.text[2] if is_right else [*shelf.text[2][:-4], *[("ABZ299", "zu")] * 4]
    lines = [*shelf.text[:2], line, *shelf.text[3:]]
    found = ws.gaps(shelf.broken(lines=lines, states={2: "p" * (len(line) - 4) + "rrrr"}))
    assert found[0].signs == signs_of(shelf.text[2][-4:])
    assert found[0].agrees is is_right and found[0].restored.startswith("[") and verdict(found) == said


def test_another_editors_restoration_is_no_witness(shelf, tmp_path):
    line = [*shelf.text[2][:-4], *[(f"ABZ{n}", "zu") for n in range(290, 294)]]
    text = [*shelf.text[:2], line, *shelf.text[3:]]
    with Workspace(tmp_path) as ws:
        for state, is_witness in (("r", False), ("p", True)):
            copy = edited("K.1", text, {2: "p" * (len(line) - 4) + state * 4})
            ws.put(map(as_fragment, [*shelf.fragments[:60], copy]))
            assert any("ABZ290" in row.signs for row in ws.gaps(shelf.broken(), top=5)) is is_witness


def test_a_list_is_restored_from_its_own_pattern(shelf, ws):
    ending = [("ABZ280", "ki"), ("ABZ281", "min"), ("ABZ282", "ma")]
    lines = [[*line, *ending] for line in shelf.language.compose(0, 7, words=2)]
    lines[3] = lines[3][:-2]
    best = ws.gaps(as_fragment(edited("My.1", lines, {3: "p" * len(lines[3]) + "."})))[0]
    assert (best.signs, best.basis) == ("ABZ281 ABZ282", "own pattern") and best.cited.startswith("so line ")
    photo = Fragment(id="My.1", signs=column(lines, 0), machine_read=True)
    assert "own pattern" not in {row.basis for row in ws.gaps(photo, top=3)}


def test_a_restoration_stops_where_it_is_no_longer_sure_unless_guesses_are_asked_for(shelf, ws):
    (line,) = shelf.language.compose(0, 1)
    word = max(shelf.language.words[0], key=len)
    tablet = as_fragment(edited("My.1", [line + word[:-1]], {0: "p" * (len(line) + len(word) - 1) + "."}))
    (sure,), (guess, *others) = ws.gaps(tablet), ws.gaps(tablet, top=5)
    assert sure.signs == signs_of(word[-1:]) and sure.p > 0.3 and sure.text.endswith("...]")
    assert guess.signs.split()[:1] == [sure.signs] and len(guess.signs.split()) == 3
    assert guess.p < 0.3 and guess.p_next == sure.p and len(others) == 4


def test_the_sure_beginning_of_a_restoration_is_listed_before_the_whole(shelf, tmp_path):
    line, other_end = shelf.text[2], [("ABZ290", "zu"), ("ABZ291", "zi")]
    variant = [*shelf.text[:2], [*line[:-2], *other_end], *shelf.text[3:]]
    with Workspace(tmp_path) as ws:
        copies = bare("K.1", shelf.text), bare("K.3", variant)
        ws.put(map(as_fragment, [*shelf.fragments[:60], *copies]))
        beginning, whole = ws.gaps(shelf.broken())
    assert beginning.signs == signs_of(line[-4:-2])
    assert {str(place) for place in beginning.sources[:2]} == {"K.1 3", "K.3 3"}
    assert whole.signs in (signs_of(line[-4:]), signs_of(variant[2][-4:])) and len(whole.sources) == 1
    assert whole.p < 0.7 < 0.8 < beginning.p


def test_the_same_tablet_under_another_number_is_no_witness(shelf, tmp_path):
    lines = [[*line, ("X", "x")] for line in shelf.language.compose(0, 8)]
    lines[2] = [*lines[2][:-1], ("ABZ290", "zu")]
    own = edited("K.2", lines, {2: "p" * (len(lines[2]) - 1) + "r"})
    with Workspace(tmp_path) as ws:
        ws.put(map(as_fragment, [*shelf.fragments[:60], own, bare("K.3", lines)]))
        assert "K.3" not in {row.match for row in ws.parallels("K.2")}
        assert not any(row.agrees for row in ws.gaps("K.2", top=5))
        assert ws.parallels(as_fragment(own | {"id": "paste"}))[0].match in ("K.2", "K.3")


def test_a_gap_gets_nothing_that_the_next_line_has(shelf, ws):
    found = ws.gaps(shelf.broken(lines=shelf.text, states={2: "p" * len(shelf.text[2]) + "."}), top=3)
    assert max(row.p for row in found) < 0.5


@pytest.mark.parametrize("genre", [0, 1])
def test_readings_and_words_follow_the_tablets_genre(shelf, ws, genre):
    text = shelf.language.compose(genre, 10)
    found = ws.transliterate(as_fragment(bare("My.1", text)))
    pairs = list(zip(found.fragment.readings.split(), column(text, 1).split(), strict=True))
    assert sum(ours == theirs for ours, theirs in pairs) > 0.95 * len(pairs) == 0.95 * found.proposed
    assert found.sources and all(int(id[3:]) % 2 != genre for id in found.sources)


def test_the_network_alone_tells_from_a_line_how_its_signs_are_read(shelf, ws):
    with ws._storage.reading() as corpus:
        (spellings, predictor), numbers = learnt_readings(corpus), library(corpus).signs
    for genre in (0, 1):
        cells = [cell for line in shelf.language.compose(genre, 10) for cell in [*line, ("end", "")]]
        signs = np.pad(np.array([numbers[sign] for sign, _ in cells], np.int32), 2)
        best = spellings.of_sign[signs, predictor.chances(signs).sum(axis=2).argmax(axis=1)][2:-2]
        read = [spellings.values[value].typed for value in best]
        assert (
            np.mean([ours == theirs.rstrip("-") for ours, (_, theirs) in zip(read, cells, strict=True)]) > 0.9
        )


def test_an_editors_readings_are_kept_and_nothing_is_stored(shelf, ws):
    assert ws.transliterate("BM.1").fragment == ws.fragment("BM.1")
    assert ws.transliterate("K.1").proposed and not ws.fragment("K.1").readings
    named = ws.transliterate("K.1", sign_names=True)
    assert (named.fragment.readings, named.proposed, named.notes) == (named.fragment.signs, 0, [])


def test_a_text_that_is_typed_in_sign_names_is_read(shelf, ws):
    def typed(*names):
        signs = [sign for sign, _ in shelf.text[0]]
        return ws.transliterate(as_fragment(edited("My.1", [list(zip(signs, names, strict=False))])))

    assert typed("AŠ", "BI", "|KA×A.A|", "KAM@v").proposed == 4
    assert typed("ina", "KAŠ", "NAG").proposed == typed("IGI.", "MIN").proposed == 0


def test_with_little_to_learn_from_only_a_duplicate_lends_readings(shelf, tmp_path):
    other = shelf.language.compose(0, 1)
    with Workspace(tmp_path) as ws:
        ws.put(map(as_fragment, [edited("K.1", shelf.text), *shelf.fragments[61:]]))
        found = ws.transliterate(as_fragment(bare("My.1", shelf.text + other)))
    assert found.fragment.readings == column(shelf.text, 1) + "\n" + column(other, 0)
    assert found.sources == ("K.1",) and "Fetch eBL's transliterations" in found.notes[0]


def test_a_duplicate_chooses_among_a_photos_candidates(shelf, ws):
    true = column(shelf.text, 0).split()
    lattice = [[{"sign": sign, "p": 0.9}] for sign in true]
    lattice[12] = [{"sign": "ABZ295", "p": 0.6}, {"sign": true[12], "p": 0.3}]
    lattice[30] = [{"sign": "ABZ296", "p": 0.6}, {"sign": "ABZ297", "p": 0.3}]
    best = iter(guesses[0]["sign"] for guesses in lattice)
    signs = "\n".join(" ".join(itertools.islice(best, len(line))) for line in shelf.text)
    found = ws.transliterate(
        as_fragment({"id": "photo", "signs": signs, "lattice": lattice, "machine_read": True})
    )
    assert found.fragment.signs.split() == [*true[:30], "ABZ296", *true[31:]] and found.corrected == 1


def test_genres_are_proposed_with_the_tablets_that_they_rest_on(shelf, ws):
    tablets = [as_fragment(bare(f"My.{genre}", shelf.language.compose(genre, 4))) for genre in (0, 1)]
    found = [row for row in ws.genre(tablets) if row.rank == 1]
    assert [row.genre for row in found] == GENRES and min(row.p for row in found) > 0.8
    assert all(ws.fragment(id).genre == row.genre for row in found for id in row.resembles)
    with ws._storage.reading() as corpus:
        of_groups = likely_genres(corpus, {"bare": ["K.1", "Sm.1"], "other": ["BM.2"], "gone": ["K.99"]})
    assert {name: row.genre for name, row in of_groups.items()} == {"bare": GENRES[0], "other": GENRES[1]}
    collected = ws.genre(proposed="medicine", only=Filter(prefixes=["Sm", "K"]))
    assert len(collected) == 16 and [row.p for row in collected] == sorted(
        (r.p for r in collected), reverse=True
    )


def test_a_scrap_or_a_doubtful_photo_gets_no_sure_genre(shelf, ws):
    text = shelf.language.compose(0, 1)
    whole, scrap = (as_fragment(bare("My.1", [text[0][:size]])) for size in (12, 3))
    lattice = [[{"sign": sign, "p": 0.25}] for sign in whole.signs.split()]
    photo = as_fragment({"id": "photo", "signs": whole.signs, "lattice": lattice, "machine_read": True})
    assert max(ws.genre(one, top=1)[0].p for one in (scrap, photo)) < 0.6 < 0.8 < ws.genre(whole)[0].p


def test_a_fragments_own_genre_is_not_believed_and_a_new_one_is_learnt(shelf, tmp_path):
    with Workspace(tmp_path) as ws:
        ws.put(map(as_fragment, shelf.fragments[:9]))
        assert not ws.genre("BM.1") and "10 fragments with a genre" in ws.genre("BM.1").notes[0]
        ws.put(map(as_fragment, shelf.fragments))
        assert ws.genre("K.1")[0].genre == GENRES[0]
        ws.put([as_fragment(bare("K.1", shelf.text, genre="ARCHIVAL > Letter"))])
        (own,) = ws.genre("K.1", top=1)
        assert (own.genre, own.catalogued) == (GENRES[0], "ARCHIVAL > Letter")
        assert "ARCHIVAL > Letter" in [row.genre for row in ws.genre(shelf.broken(), top=3)]


def test_a_cluster_and_small_changes_give_the_results_of_a_fresh_workspace(shelf, ws, searching):
    there, tablet = searching(shelf.chapters, shelf.fragments), shelf.broken()
    if not there.opensearch:
        there.put([as_fragment(bare("A.1", shelf.poem)), as_fragment(bare("K.1", shelf.poem))])
        assert there.parallels(tablet) != ws.parallels(tablet)
        there.remove("A.1")
        there.put([ws.fragment("K.1")])
    assert there.parallels(tablet) == ws.parallels(tablet) and there.gaps(tablet) == ws.gaps(tablet)
    assert there.transliterate("K.1") == ws.transliterate("K.1") and there.genre("K.1") == ws.genre("K.1")


@pytest.mark.parametrize("seed", range(3))
def test_any_tablet_gets_an_answer_in_any_workspace(shelf, ws, tmp_path, seed):
    random, tokens = Random(seed), ["X", "?", "ABZ1", "ABZ2", "ABZ1/ABZ2", "14", "NEW", "ABZ3"]

    def tablet(id):
        lines = [[(random.choice(tokens), "a-") for _ in range(random.randint(0, 5))] for _ in range(4)]
        marks = [
            "".join(random.choice([*"ppdr", ".p"]) for _ in line) + random.choice(["", "."]) for line in lines
        ]
        return as_fragment(
            edited(id, lines, dict(enumerate(marks))) if random.random() < 0.6 else bare(id, lines)
        )

    with Workspace(tmp_path) as small:
        small.put([Fragment(id=f"K.{n}", signs="ABZ1 ABZ2 X", genre="A > B") for n in range(12 * seed or 1)])
        for workspace, n in itertools.product((ws, small), range(8)):
            one = tablet("My.1") if n else Fragment(id="My.1", signs="X")
            assert len(workspace.transliterate(one).fragment.readings.split()) == len(one.signs.split())
            assert all(0 <= row.p <= row.p_next < 1 for row in workspace.gaps(one, top=2))
            assert all(row.score >= 0 for row in workspace.parallels(one, top=2))
            assert sum(row.p for row in workspace.genre(one, top=3)) < 1.01


def test_the_forward_backward_pass_sums_over_all_paths():
    random = np.random.default_rng(1)
    odds, pair_odds = random.random((4, 3)), random.random((4, 3, 3))
    paths = list(itertools.product(range(3), repeat=4))
    weights = np.array(
        [odds[range(4), path].prod() * pair_odds[range(3), path[:-1], path[1:]].prod() for path in paths]
    )
    found = posterior(odds, pair_odds)
    assert found.log_total == pytest.approx(np.log(weights.sum()))
    assert found.single[2, 1] == pytest.approx(
        weights[[path[2] == 1 for path in paths]].sum() / weights.sum()
    )
    assert found.pairs[1, 0, 2] == pytest.approx(
        weights[[path[1:3] == (0, 2) for path in paths]].sum() / weights.sum()
    )


def test_the_commands_print_what_the_calls_give(shelf, ws, gabari):
    gabari.env["GABARI_WORKSPACE"] = str(ws.folder)
    tablet = shelf.broken()
    file = save(gabari.folder / "mine.jsonl", [msgspec.to_builtins(tablet)])
    assert [(row["signs"], row["p"]) for row in gabari.rows("gaps", file)] == [
        (r.signs, r.p) for r in ws.gaps(tablet)
    ]
    assert "so K.1 3" in gabari("gaps", file).stdout
    assert "a formula, on about 14 tablets" in gabari("parallels", "Sm.1").stdout
    gabari("parallels", file, "--output", "mine.atf")
    assert "// F K.1 1\n" in (gabari.folder / "mine.atf").read_text("utf-8")
    assert gabari.rows("transliterate", "K.1")[0]["readings"] == ws.transliterate("K.1").fragment.readings
    assert "“" in gabari("transliterate", "K.1").stdout
    assert gabari.rows("genre", "--all", "--prefix", "K")[0]["genre"] == GENRES[0]
    assert "Medicine" in gabari("identify", "K.1").stderr
    assert "transliterate" in gabari("read", "K.1.jpg", "--output", "K.1.atf", code=2).stderr
    assert "Did you mean" in gabari("genre", "BM.61", code=1).stderr


def test_alignments_and_scores_show_marked_readings_and_keep_their_signs(shelf, ws, gabari):
    gabari.env["GABARI_WORKSPACE"] = str(ws.folder)
    plain = ws.align(as_fragment(bare("My.1", shelf.poem)), "L/3/7/SB/II")
    shown = ws.with_readings(plain)
    cells = [cell for line in shown.lines for cell in line.cells]
    assert shown.hit == plain.hit and {cell.fragment.state for cell in cells} == {BORROWED}
    assert all(cell.fragment.reading == cell.manuscript.reading != "" for cell in cells)
    read, named = ws.collate("L/3/7/SB/II"), ws.collate("L/3/7/SB/II", sign_names=True)
    assert read.table() == named.table()
    assert read.lines[0].rows[0].text.startswith(f"“{shelf.poem[0][0][1]}")
    assert named.lines[0].rows[0].text == signs_of(shelf.poem[0])
    assert "proposed by gabari" in gabari("show", "K.1").stdout
    assert "“" not in gabari("show", "K.1", "--sign-names").stdout


def test_fitting_gives_weights_under_which_the_editors_are_right(shelf, ws):
    with ws._storage.reading() as corpus:
        witnesses, candidates, readings, neighbours = fit(corpus)
        study = Study(
            corpus, shelf.broken(lines=shelf.text, states={2: "p" * (len(shelf.text[2]) - 2) + "rr"})
        )
        cases = list(restored_signs(study.comparison, study.aligned))
    assert [votes.chances(votes.weights(witnesses), candidates).argmax() for votes, _ in cases] == [
        study.comparison.signs.index(sign) for sign, _ in shelf.text[2][-2:]
    ]
    assert readings != TUNED.readings and neighbours.together > 0
