"""Join suggestions, on invented tablets that are broken in known ways."""

import csv
import re
from random import Random

import pytest
from scribes import Library, chapter, compose, copy, fragment, patch, save, written

from gabari import Filter, Fragment, InputError, Workspace
from searcher.joins.edges import END
from searcher.joins.same_spot import by_shifted_lines, triples_by_line
from searcher.joins.seams import Seam

RANDOM = Random(5)
TEXT, EDITED = (compose(RANDOM, 40, 14) for _ in range(2))
LEFT, RIGHT, BELOW = patch(TEXT, 4, 14, 0, 6), patch(TEXT, 6, 16, 7), patch(TEXT, 17, 24, 2, 10)
FRAGMENTS = [
    *Library().fragments[4:],
    fragment("K.100", copy(RANDOM, TEXT, 0.05)),
    fragment("K.101", LEFT),
    fragment("K.102", RIGHT),
    fragment("K.103", BELOW),
    fragment("K.104", copy(RANDOM, LEFT)),
    fragment("Sm.1", patch(EDITED, 3, 10, 2, 10)),
    fragment("Sm.2", patch(EDITED, 11, 18, 2, 10)),
]
CHAPTERS = [chapter("Hymn", EDITED[:30], patch(EDITED, 19, 26, 2, 10))]


def made(folder, fragments=FRAGMENTS, chapters=CHAPTERS):
    workspace = Workspace(folder / "workspace")
    workspace.add(chapters=save(folder / "c.jsonl", chapters), fragments=save(folder / "f.jsonl", fragments))
    return workspace


def by_match(queue):
    return {row.match: row for row in queue}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return made(tmp_path_factory.mktemp("joins"))


def test_the_piece_beside_comes_first_and_says_why(workspace):
    first = workspace.joins("K.101")[0]
    assert (first.match, first.confidence, first.query_lines, first.match_lines) == (
        "K.102",
        "strong",
        "3–10",
        "1–8",
    )
    assert first.reasons[0] == "K.101 3–10 could go on in K.102 1–8"
    assert first.reasons[1] == "side by side on K.100: K.101 at 5–14, K.102 at 7–16"
    assert first.reasons[-1] == "both are from Nineveh, with numbers 1 apart"


def test_pieces_that_share_no_line_are_placed_on_a_duplicate_or_a_chapter(workspace):
    below = by_match(workspace.joins("K.102", top=4))["K.103"]
    assert below.reasons[0] == "one below the other on K.100: K.102 at 7–16, K.103 at 18–24"
    (first,) = workspace.joins("Sm.1", top=1)
    assert first.reasons[0] == "one below the other on Hymn: Sm.1 at M1 4–10, Sm.2 at M1 12–18"


def test_duplicates_cannot_join(workspace):
    rows = by_match(workspace.joins("K.101", top=300))
    for id in ("K.100", "K.104"):
        assert (rows[id].confidence, rows[id].flags) == ("weak", ("same spot",))
        assert "cannot join" in rows[id].reasons[0]
    assert "cannot join" in workspace.side_by_side("K.101", "K.104").objection


def test_a_pair_has_one_score_whichever_is_asked_about_and_under_any_filter(workspace):
    for row in workspace.joins("K.102", top=12):
        assert by_match(workspace.joins(row.match, top=400))["K.102"].score == pytest.approx(
            row.score, abs=0.011
        )
    scores = {row.match: row.score for row in workspace.joins("K.102", top=400)}
    narrowed = workspace.joins("K.102", top=9, only=Filter(prefixes=["Sm"]))
    assert {row.match: row.score for row in narrowed} == {id: scores[id] for id in ("Sm.1", "Sm.2")}
    for row in workspace.joins(top=3):
        assert by_match(workspace.joins(row.query, top=400))[row.match].score == row.score


def test_the_corpus_a_group_and_a_chapter_list_their_best_pairs(workspace):
    for query in (None, "group:K.100"):
        queue = workspace.joins(query, top=20)
        assert {"K.101", "K.102"} in [{row.query, row.match} for row in queue[:2]]
        assert len({frozenset((row.query, row.match)) for row in queue}) == len(queue)
        assert [row.rank for row in queue] == list(range(1, len(queue) + 1))
    rows = {frozenset((row.query, row.match)): row for row in workspace.joins("Hymn", top=20)}
    assert "one below the other" in " ".join(rows[frozenset(("Sm.2", "M2"))].reasons)
    assert frozenset(("M1", "M2")) not in rows


def test_known_joins_are_hidden_and_never_change_a_score(workspace, tmp_path):
    listed = [one | {"joins": ["K.102"]} if one["id"] == "K.101" else one for one in FRAGMENTS]
    edition = chapter("Hymn", EDITED[:30], patch(EDITED, 19, 26, 2, 10))
    edition["manuscripts"][1] |= {"museum_number": "Sm.1", "joins": ["Sm.2"]}
    knowing = made(tmp_path, listed, [edition])
    knowing.review("K.103", "K.104", "join", reviewer="A")
    for id, other in (("K.102", "K.101"), ("Sm.2", "Sm.1"), ("K.104", "K.103")):
        queue = knowing.joins(id, top=10)
        assert other not in by_match(queue) and queue.hidden == {"joined": 1} and len(queue) == 10
        shown = by_match(knowing.joins(id, top=10, include_hidden=True))[other]
        assert (shown.flags, shown.score) == (("joined",), by_match(workspace.joins(id, top=10))[other].score)
    assert knowing.joins(top=20).hidden["joined"] >= 1


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        ({"period": "Neo-Assyrian"}, {"period": "Old Babylonian"}, "periods differ"),
        ({"collection": "Babylon"}, {"collection": "Sippar"}, "collections differ"),
        ({"thickness": 1.0}, {"thickness": 3.0}, "1.0 and 3.0 cm"),
        ({}, {"id": "CBS.102"}, "one is from Nineveh and the other from Nippur"),
    ],
)
def test_the_catalogue_can_speak_against_a_pair(workspace, tmp_path, ours, theirs, reason):
    changed = [one | {"K.101": ours, "K.102": theirs}.get(one["id"], {}) for one in FRAGMENTS]
    row = by_match(made(tmp_path, changed).joins("K.101", top=5))[theirs.get("id", "K.102")]
    assert row.score < workspace.joins("K.101")[0].score and reason in " ".join(row.reasons)


def test_a_text_that_is_not_stored_finds_its_piece_on_either_back_end(searching):
    workspace = searching(CHAPTERS, [one for one in FRAGMENTS if one["id"] not in ("K.101", "K.104")])
    first = workspace.joins(Fragment(id="new", signs=written(LEFT)))[0]
    assert (first.query, first.match, first.query_lines) == ("new", "K.102", "3–10")


def test_small_changes_are_taken_in_without_learning_again(tmp_path):
    workspace = made(tmp_path, [one for one in FRAGMENTS if one["id"] != "K.102"])
    assert "K.102" not in by_match(workspace.joins("K.101", top=5))
    learnt = {path: path.stat().st_mtime_ns for path in workspace.folder.rglob("pieces.*.arrays")}
    workspace.add(fragments=save(tmp_path / "new.jsonl", [fragment("K.102", RIGHT)]))
    workspace.remove("BM.1")
    assert workspace.joins("K.101")[0].match == "K.102" and workspace.joins("K.102")[0].match in (
        "K.101",
        "K.104",
    )
    assert learnt and learnt == {
        path: path.stat().st_mtime_ns for path in workspace.folder.rglob("pieces.*.arrays")
    }
    workspace.remove("K.102")
    assert "K.102" not in by_match(workspace.joins("K.101", top=400))


def test_the_edge_lies_where_the_clay_ends(workspace):
    def marked(end):
        lines = [line[: 6 + end.count("r")] for line in TEXT[4:14]]
        return Fragment(id="new", signs=written(lines), states="\n".join([".pppppp" + end] * len(lines)))

    assert workspace.side_by_side(marked("rrrr."), "K.102").lines == tuple(
        zip(range(2, 10), range(8), strict=True)
    )
    assert workspace.side_by_side("K.102", marked(".")).left.id == "new"
    assert workspace.side_by_side(marked(""), "K.102").lines == ()


def test_with_nothing_to_compare_it_says_why(workspace, tmp_path):
    assert "too damaged" in workspace.joins(Fragment(id="new", signs="X X\nX")).notes[0]
    assert "filters" in workspace.joins("K.101", only=Filter(prefixes=["VAT"])).notes[0]
    assert made(tmp_path, [fragment("K.1", LEFT)]).joins(top=5) == []
    with pytest.raises(InputError, match="score of their own"):
        workspace.joins("K.101", score="overlap")


def test_the_commands(gabari):
    made(gabari.folder)
    printed = gabari("joins", "K.101").stdout
    assert "- K.101 3–10 could go on in K.102 1–8" in printed and "Only the clay" in printed
    rows = gabari.rows("joins", "--all", "--top", 2)
    assert len(rows) == 2 and {"query", "match", "rank", "score", "confidence", "reasons"} <= rows[0].keys()
    assert re.search(rf"{LEFT[2][-1]} +│ +{RIGHT[0][0]}", gabari("show", "K.102", "K.101").stdout)
    assert "cannot join" in gabari("show", "K.104", "K.101").stdout


def test_suggestions_go_to_an_expert_and_come_back_as_joins(gabari):
    workspace = made(gabari.folder)
    gabari("export", "--joins", "--all", "--top", 3, "--output", "all.html")
    assert "could go on in" in (gabari.folder / "all.html").read_text("utf-8")
    sheet = gabari.folder / "joins.csv"
    assert workspace.export(["K.101"], sheet, joins=True, top=2).hits == 2
    first, _ = csv.DictReader(sheet.open(encoding="utf-8-sig"))
    assert first["fragment"] == "K.102" and first["reasons"].startswith("K.101 3–10 could go on in K.102")
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([first, (first | {"decision": "join", "reviewer": "A"}).values()])
    gabari("review", "--import", sheet)
    assert workspace.joins("K.101").hidden == {"joined": 1}


def test_no_two_copies_of_a_common_text_are_suggested(tmp_path):
    """Among so many copies, not every two have been compared as duplicates."""
    running = [sign for line in TEXT[:12] for sign in line]
    copies = [
        fragment(f"Rm.{n}", [running[at : at + width] for at in range(0, 140, width)])
        for n, width in enumerate([9] * 150 + [13] * 100)
    ]
    workspace = made(tmp_path, FRAGMENTS[:300] + copies)
    rows = [row for row in workspace.joins("Rm.149", top=600) if row.match in {f"Rm.{n}" for n in range(150)}]
    assert len(rows) == 149 and {(row.confidence, row.flags) for row in rows} == {("weak", ("same spot",))}
    assert "cannot join" in workspace.side_by_side("Rm.0", "Rm.1").objection


def test_a_line_that_is_the_other_copys_next_makes_no_seam():
    def runs(lines):
        return triples_by_line(Fragment(id="new", signs=written(lines)))

    seam = Seam(END, range(8), range(8))
    assert by_shifted_lines(runs(TEXT[:9]), runs(copy(Random(1), TEXT[1:9], 0.2)), seam) == 1
    assert not by_shifted_lines(runs(patch(TEXT, 0, 9, 0, 6)), runs(patch(TEXT, 0, 9, 7)), seam)


def test_a_formula_counts_for_less_with_each_text_that_has_it_and_at_last_for_nothing(tmp_path):
    random = Random(8)
    formula = compose(random, 10, 14)
    title = [["ABZ281", "ABZ282", "ABZ283", "ABZ284", "ABZ285"]]
    pairs = {"K.1": patch(formula, 0, 10, 0, 6), "K.2": patch(formula, 0, 10, 7), "K.3": title, "K.4": title}
    sharers = [fragment(f"Rm.{n}", compose(random, 3) + formula + title) for n in range(100)]
    halves, scraps = [], []
    for count in (1, 30, 31, 60, 100):
        (folder := tmp_path / str(count)).mkdir()
        own = [fragment(id, lines) for id, lines in pairs.items()]
        workspace = made(folder, [*FRAGMENTS[:300], *own, *sharers[:count]])
        halves.append(by_match(workspace.joins("K.1", top=500))["K.2"])
        scraps.append(by_match(workspace.joins("K.3", top=500))["K.4"])
    scores = [row.score for row in halves]
    assert scores == sorted(scores, reverse=True) and scores[1] - scores[2] < 3
    assert (halves[0].confidence, halves[-1].confidence, scraps[-1].confidence) == ("strong", "weak", "weak")
    assert halves[-1].score < 0
