"""Decisions, and what they do to searches."""

import getpass
import random

import ebl_mock
import pytest
from msgspec.structs import replace
from queues import EPIC, HYMN, ODD, TEXT, epic, manuscript, patch, signs, strong, workspace

from gabari import Fragment, InputError, Manuscript, UnknownName, Workspace
from indexer.ebl.fetch import Server
from indexer.text.documents import Guess

NEWS = {"A.1": (), "K.3": ("uncertain",), "K.4": (), ODD: ()}


@pytest.fixture
def ws(gabari):
    return workspace(gabari.workspace)


def scores(queue):
    return {hit.fragment: hit.score for hit in queue}


def test_a_queue_holds_news_and_counts_the_rest(ws):
    queue = ws.sweep(EPIC)
    assert strong(queue) == NEWS
    assert queue.notes[0] == "hidden: 1 known, 1 joined, 1 not a tablet"
    hidden = {"K.1": ("known",), "K.2": ("joined",), "Asb.c": ("not a tablet",)}
    assert strong(ws.sweep(EPIC, include_hidden=True)) == NEWS | hidden


@pytest.mark.parametrize("score", ["evidence", "overlap"])
def test_hiding_costs_no_place_and_changes_no_score(ws, score):
    ws.review(EPIC, "K.4", "reject")
    every = ws.sweep(EPIC, score=score, top=50, include_hidden=True)
    shown = [hit for hit in every if hit.fragment not in ("K.1", "K.2", "Asb.c", "K.4")]
    for top in (1, 2, 3, 6):
        rows = [(hit.rank, hit.fragment, hit.score) for hit in ws.sweep(EPIC, score=score, top=top)]
        assert rows == [(rank, hit.fragment, hit.score) for rank, hit in enumerate(shown[:top], 1)]


def test_a_sweep_with_one_manuscript_hides_the_same_and_takes_no_pieces(ws):
    ws.review(EPIC, "A.1", "accept")
    assert strong(ws.sweep(ws.chapter(EPIC, manuscript="Schøyen₁"))).keys() <= {"K.3", "K.4"}


def test_identify_and_show_flag_and_similar_hides_only_what_is_no_tablet(ws):
    assert ws.identify("K.1")[0].flags == ("known",)
    assert ws.align("K.2", EPIC).hit.flags == ("joined",)
    assert "Asb.c" not in [row.match for row in ws.similar("K.4")]
    assert "K.1" in [row.match for row in ws.similar("K.4")]
    assert {r.match: r.flags for r in ws.similar("K.4", include_hidden=True)}["Asb.c"] == ("not a tablet",)


def test_a_fragment_that_repeats_a_manuscript_is_labelled_and_a_mere_copy_is_not(ws):
    broken = [["X", *row[n % 3 + 1 : 8], "X"] for n, row in enumerate(TEXT[20:28])]
    chapter = epic(Manuscript(siglum="Ur1", signs=signs(broken)))
    ws.put([chapter, Fragment(id="U.1", signs=signs(broken)), Fragment(id="U.2", signs=signs(TEXT[16:21]))])
    flags = strong(ws.sweep(EPIC))
    assert (flags["U.1"], flags["U.2"]) == (("same tablet as Ur1?",), ())
    assert ws.identify("U.1")[0].flags == ("same tablet as Ur1?",)


def test_decided_hits_are_hidden_and_unsure_ones_stay(ws):
    for fragment, decision in (("K.3", "parallel"), ("K.4", "reject"), (ODD, "unsure")):
        ws.review(EPIC, fragment, decision)
    assert strong(ws.sweep(EPIC)) == {"A.1": (), ODD: ("unsure",)}
    flags = strong(ws.sweep(EPIC, include_hidden=True))
    assert (flags["K.3"], flags["K.4"]) == (("uncertain", "parallel"), ("rejected",))


def test_a_rejection_is_reopened_when_the_signs_change_and_only_then(ws):
    ws.review(EPIC, "K.4", "reject")
    ws.put([replace(ws.fragment("K.4"), period="Neo-Assyrian")])
    assert "K.4" not in strong(ws.sweep(EPIC))
    ws.put([patch("K.4", TEXT[8:15])])
    assert strong(ws.sweep(EPIC))["K.4"] == ("reopened",)
    ws.review(EPIC, "K.4", "reject")
    assert "K.4" not in strong(ws.sweep(EPIC))


def test_a_chain_of_accepted_pieces_reaches_further(ws):
    assert not {"B.1", "C.1"} & strong(ws.sweep(EPIC)).keys()
    ws.review(EPIC, "A.1", "accept")
    assert strong(ws.sweep(EPIC)).keys() == {"K.3", "K.4", ODD, "B.1"}, "D.1 copies only A.1's other side"
    ws.review(EPIC, "B.1", "accept")
    (hit,) = (hit for hit in Workspace(ws.folder).sweep(EPIC) if hit.fragment == "C.1")
    assert (hit.confidence, hit.siglum) == ("strong", "B.1")
    assert [m.siglum for m in ws.chapter(EPIC).manuscripts] == ["NinNA1", "Schøyen₁"]


def test_a_machine_reading_can_be_accepted(ws):
    piece = ws.fragment("A.1")
    lattice = tuple(
        (Guess(sign, 0.8), Guess(f"ABZ{300 + n}", 0.1)) for n, sign in enumerate(piece.signs.split())
    )
    ws.put([replace(piece, id="P.1", lattice=lattice, machine_read=True)])
    ws.review(EPIC, "P.1", "accept")
    assert "B.1" in strong(ws.sweep(EPIC)) and "D.1" not in strong(ws.sweep(EPIC))


def test_a_parallel_is_no_manuscript(ws):
    ws.review(EPIC, "A.1", "parallel")
    assert "B.1" not in strong(ws.sweep(EPIC))


@pytest.mark.parametrize("score", ["evidence", "overlap"])
def test_undoing_restores_the_scores_exactly(ws, score):
    before = ws.sweep_many([EPIC, HYMN], score=score, top=100)
    ws.review(EPIC, "A.1", "accept")
    ws.review(EPIC, "A.1", "yes")
    assert ws.sweep_many([EPIC, HYMN], score=score, top=100) != before
    assert ws.undo(EPIC, "a 1").action == "accept"
    assert ws.sweep_many([EPIC, HYMN], score=score, top=100) == before


@pytest.mark.parametrize("score", ["evidence", "overlap"])
def test_an_accepted_piece_is_never_scored_against_itself(ws, score):
    before = scores(ws.sweep(EPIC, score=score))["A.1"], ws.identify("A.1", score=score)[0].score
    ws.review(EPIC, "A.1", "accept")
    after = ws.sweep(EPIC, score=score, top=300, include_hidden=True)
    assert (scores(after)["A.1"], ws.identify("A.1", score=score)[0].score) == pytest.approx(before)
    assert [hit.score for hit in after] == sorted(scores(after).values(), reverse=True)


def test_a_pair_scores_the_same_everywhere_once_pieces_are_accepted(ws):
    for fragment in ("A.1", "K.4"):
        ws.review(EPIC, fragment, "accept")
    swept = scores(ws.sweep(EPIC, include_hidden=True))
    for fragment in ("A.1", "B.1", "K.3", "K.4"):
        best = ws.identify(fragment)[0]
        assert (best.chapter, best.score) == (EPIC, swept[fragment])
        assert ws.align(fragment, EPIC).hit.score == swept[fragment]


def test_an_only_piece_that_shares_nothing_with_its_chapter_has_no_row_there(ws):
    ws.put([Fragment(id="Odd.1", signs=f"ABZ900 ABZ901\n{' '.join(TEXT[3][:2])}")])
    assert [hit.chapter for hit in ws.identify("Odd.1")] == [EPIC]
    ws.review(HYMN, "Odd.1", "accept")
    assert [hit.chapter for hit in ws.identify("Odd.1")] == [EPIC]


def test_placed_pieces_are_stored_once_and_follow_every_change(ws):
    def stored():
        return {path: path.stat().st_mtime_ns for path in (ws.folder / "derived").iterdir()}

    def found():
        with Workspace(ws.folder) as fresh:
            return fresh.identify("B.1"), fresh.identify("Sm.7", top=1), fresh.finds()

    seen = []
    for change in (
        lambda: [ws.review(*pair, "accept") for pair in ((EPIC, "A.1"), (HYMN, "Sm.7"))],
        lambda: ws.review(EPIC, "C.1", "accept"),
        lambda: ws.put([patch("A.1", TEXT[24:38])]),
        lambda: ws.put([epic(manuscript("New", 28, 37))]),
        lambda: ws.undo(EPIC, "A.1"),
    ):
        change()
        seen.append(found())
        assert len([path for path in stored() if path.name.startswith("pieces-")]) == 2
        for path in stored():
            path.write_bytes(path.read_bytes()[:100])
        assert found() == seen[-1] not in seen[:-1]
        before = stored()
        Workspace(ws.folder).finds()
        assert stored() == before


def test_the_editions_version_of_a_piece_takes_over(ws, tmp_path):
    ws.review(EPIC, "A.1", "accept")
    listed = epic(manuscript("NinNA2", 25, 38, museum_number="A.1"))
    ws.put([listed])
    undecided = workspace(tmp_path / "other")
    undecided.put([listed])
    assert ws.sweep(EPIC) == undecided.sweep(EPIC)
    assert ws.finds()[0].flags == ("known",)


def test_conflicting_decisions_are_both_kept_and_settle_nothing(ws):
    ws.review(EPIC, "A.1", "accept", reviewer="Ann", note="same hand")
    ws.review(EPIC, "A.1", "reject", reviewer="Bo")
    flags = strong(ws.sweep(EPIC))
    assert flags["A.1"] == ("disputed",) and "B.1" not in flags
    assert [(f.reviewer, f.decision, f.note) for f in ws.finds()] == [
        ("Ann", "accept", "same hand"),
        ("Bo", "reject", ""),
    ]
    ws.review(EPIC, "A.1", "unsure", reviewer="bo")
    assert "B.1" in strong(ws.sweep(EPIC))
    assert ws.finds()[1].earlier.startswith("reject (Bo, ")


def test_any_run_of_decisions_and_undos_leaves_what_a_stack_would(ws):
    rng, stacks = random.Random(6), {"Ann": [], "Bo": []}
    for step in range(60):
        reviewer = rng.choice(list(stacks))
        if stacks[reviewer] and rng.random() < 0.5:
            assert ws.undo(EPIC, "K.4", reviewer=reviewer).action == stacks[reviewer].pop()
        else:
            stacks[reviewer].append(rng.choice(["accept", "parallel", "reject", "unsure"]))
            ws.review(EPIC, "K.4", stacks[reviewer][-1], reviewer=reviewer, note=str(step))
        standing = {decision.reviewer: decision.action for decision in ws.standing(EPIC, "K.4")}
        assert standing == {name: stack[-1] for name, stack in stacks.items() if stack}


def test_decisions_survive_adding_removing_and_rebuilding(ws):
    ws.review(EPIC, "A.1", "accept")
    piece, before = ws.fragment("A.1"), ws.sweep(EPIC)
    ws.remove("A.1", EPIC)
    assert [(find.fragment, find.flags) for find in ws.finds()] == [("A.1", ("not in the workspace",))]
    ws.put([piece, epic()])
    for path in (ws.folder / "derived").iterdir():
        path.unlink()
    assert Workspace(ws.folder).sweep(EPIC) == before


def test_what_cannot_be_decided_is_refused(ws):
    with pytest.raises(InputError, match="not a clear decision"):
        ws.review(EPIC, "K.4", "join")
    with pytest.raises(UnknownName, match=r"no fragment"):
        ws.review(EPIC, "K.444", "accept")
    ws.review(EPIC, "K.4", "accept", reviewer="Ann")
    with pytest.raises(InputError, match=r"accept \(Ann.*reviewer="):
        ws.undo(EPIC, "K.4", reviewer="Bo")


def test_new_lists_what_no_export_held_or_has_changed(ws, tmp_path):
    ws.put([patch("K.50", TEXT[29:33], 3, 6)])
    assert ws.sweep(EPIC, new=True) == ws.sweep(EPIC)
    ws.export(EPIC, tmp_path / "first.html", top=300)
    assert ws.sweep(EPIC, new=True) == []
    ws.put([patch("K.4", TEXT[8:15]), patch("K.9", TEXT[1:5]), epic(manuscript("Ur1", 28, 33))])
    news = {"K.4": ("text changed",), "K.9": (), "K.50": ("confidence rose",)}
    assert strong(ws.sweep(EPIC, new=True)) == news
    assert ws.export(EPIC, tmp_path / "second.csv", new=True).hits >= len(news)
    assert ws.export(EPIC, tmp_path / "third.csv", new=True).hits == 0


def test_the_weekly_run_after_a_fetch(tmp_path):
    library, ws = ebl_mock.Library(), Workspace(tmp_path / "workspace")
    lines = [signs for _, signs in library.chapters[0]["manuscripts"][2]["lines"].values()]

    def copy(id, first):
        library.fragments[id] = {"signs": "\n".join(lines[first : first + 6]), "atf": ""}

    for first, id in enumerate(["K.5", "K.7", "K.20"]):
        copy(id, first)
    with ebl_mock.Server(library) as mock:
        server = Server(mock.api, mock.sign_dump, pause=0)
        ws.fetch(server=server)
        assert strong(ws.sweep(EPIC)) == {"K.7": ("uncertain",), "K.20": ()}, "K.5 is joined to a manuscript"
        ws.export(EPIC, tmp_path / "queue.html")
        ws.review(EPIC, "K.20", "reject")
        copy("K.61", 4)
        ws.fetch(["K.20", "K.61"], server=server)
    assert strong(ws.sweep(EPIC, new=True)) == {"K.61": ()}
    page = (tmp_path / "queue.html").read_text()
    assert "fetched from eBL on 20" in page and "<q>Verse 102</q>" in page


def test_the_command_decides_lists_and_undoes(ws, gabari):
    gabari("review", "gilgames", "a 1", "Accept", "--note", "[ma] <b>")
    gabari("review", EPIC, "K.4", "no", "--reviewer", "Bo")
    (find,) = gabari.rows("review", "--list")
    assert (
        find.items()
        >= {
            "fragment": "A.1",
            "decision": "accept",
            "fragment_lines": "o 1'–5'",
            "chapter_lines": "26–30",
            "reviewer": getpass.getuser(),
            "link": "https://www.ebl.lmu.de/library/A.1",
        }.items()
    )
    listed = gabari("review", "--list", "--all").stdout
    assert "[ma] <b>" in listed and "reject" in listed
    assert "1 accepted, 1 rejected" in gabari("sweep", EPIC).stderr
    gabari("review", EPIC, "A.1", "undo")
    assert ws.finds() == []
    gabari("review", EPIC, "A.1", code=2)


def test_a_team_shares_decisions_and_exports_on_a_cluster(ws, cluster, tmp_path):
    owner, colleague = Workspace(ws.folder, cluster), Workspace(tmp_path / "colleague", cluster)
    owner.index()
    for one in (ws, colleague):
        one.review(EPIC, "A.1", "accept", reviewer="Bo")
    assert owner.sweep(EPIC) == ws.sweep(EPIC) and "B.1" in strong(owner.sweep(EPIC))
    colleague.export(EPIC, tmp_path / "queue.html")
    ws.put([patch("K.9", TEXT[1:5])])
    owner.index()
    assert strong(colleague.sweep(EPIC, new=True)) == {"K.9": ()}
    (tmp_path / "back.csv").write_text("fragment,decision\nA.1,no")
    owner.import_decisions(tmp_path / "back.csv", reviewer="Ann", chapter=EPIC)
    assert strong(colleague.sweep(EPIC))["A.1"] == ("disputed",)


def test_real_queues_export_and_tell_a_tablet_from_its_copies(data, tmp_path):
    real = Workspace(tmp_path / "real")
    real.add(chapters=data / "ebl/chapters.jsonl", fragments=data / "atf/ebl-fragments.jsonl")
    chapters = real.ids("chapter")[::6]
    hits = [hit for queue in real.sweep_many(chapters, top=5) for hit in queue]
    assert real.export(chapters, tmp_path / "queue.html", top=5).hits == len(hits)
    assert (tmp_path / "queue.html").read_text().count("<article ") == len(hits)
    chapter = real.chapter("C050")
    own = max(chapter.manuscripts, key=lambda manuscript: len(manuscript.signs))
    assert real.align(Fragment(id="Q.1", signs=own.signs), chapter).hit.flags == (
        f"same tablet as {own.siglum}?",
    )
    assert real.align("CBS.30", "C061").hit.flags == ()
