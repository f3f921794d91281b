"""A group is one text: whatever else quotes it, however often it is copied, and however it came together."""

from random import Random

import pytest
from scribes import compose, copy, patch, written

from gabari import Fragment, InputError, Workspace
from indexer.text.documents import Parallel

random = Random(11)
OMENS, RITUAL, HYMN = (compose(random, 60) for _ in range(3))
FILLING = {f"X.{n}": compose(random, random.randint(3, 14)) for n in range(400)}


def tablets(texts, **more):
    return [Fragment(id=id, signs=written(text), **more) for id, text in texts.items()]


def copies(prefix, text, count=4, height=30):
    """Overlapping copies, of which the first is the largest."""
    scribe, step = Random(prefix), (len(text) - height) // (count - 1)
    return {
        f"{prefix}.{n + 1}": copy(scribe, text[n * step : n * step + height + 6 * (n == 0)], 0.06)
        for n in range(count)
    }


def sorted_into(workspace, *name, **options):
    return {one.id: {member.fragment for member in one.members} for one in workspace.groups(*name, **options)}


K, SM, RM = copies("K", OMENS), copies("Sm", RITUAL), copies("Rm", HYMN)
GROUPS = {"group:K.1": set(K), "group:Sm.1": set(SM), "group:Rm.1": set(RM)}


@pytest.fixture
def ws(gabari):
    with Workspace(gabari.workspace) as workspace:
        workspace.put(tablets(K | SM | RM | FILLING))
        yield workspace


@pytest.mark.parametrize("count", [3, 45, 500])
def test_any_number_of_copies_make_one_group(ws, count):
    scribe, text = Random(count), compose(Random(5), 12)
    cuts = ((scribe.randint(0, 3), scribe.randint(9, 12), scribe.randint(0, 2)) for _ in range(count))
    many = {f"U.{n}": copy(scribe, patch(text, *cut)) for n, cut in enumerate(cuts)}
    ws.put(tablets(many))
    (members,) = (own for own in sorted_into(ws).values() if own & many.keys())
    # Among hundreds of copies, the very smallest cannot be told from a formula.
    assert members <= many.keys() and len(members) >= 0.99 * count


def test_a_pupils_tablet_belongs_to_each_text_and_ties_none(ws):
    scribe, school = Random(2), {}
    for n in range(12):
        tops = [scribe.randrange(8, 48) for _ in range(3)]
        excerpts = (text[top : top + 5] for text, top in zip((OMENS, RITUAL, HYMN), tops, strict=True))
        school[f"S.{n}"] = copy(scribe, [line for excerpt in excerpts for line in excerpt], 0.06)
    ws.put(tablets(school))
    assert sorted_into(ws) == {id: members | set(school) for id, members in GROUPS.items()}
    lines = {one.id: m.lines for one in ws.groups("S.3") for m in one.members if m.fragment == "S.3"}
    assert lines == {"group:K.1": "1–5", "group:Sm.1": "6–10", "group:Rm.1": "11–15"}


def test_collections_that_share_entries_are_two_texts_of_one_series(ws):
    other = compose(Random(3), 60)
    other[20:24], other[40:44] = OMENS[22:26], OMENS[33:37]
    ws.put(tablets(copies("BM", other)))
    assert sorted_into(ws) == GROUPS | {"group:BM.1": set(copies("BM", other))}
    assert sorted_into(ws, "series:BM.2").keys() == {"group:K.1", "group:BM.1"}
    assert not ws.groups("Sm.1")[0].series


def test_catchlines_put_a_series_in_order(ws, gabari):
    ws.put(tablets({"Sm.5": [*RITUAL[45:], HYMN[0]], "Rm.5": [*HYMN[45:], OMENS[0]]}))
    rows = gabari.rows("groups", "series:K.2")
    places = dict.fromkeys((row["group"], row["place"]) for row in rows)
    assert list(places) == [("group:Sm.1", 1), ("group:Rm.1", 2), ("group:K.1", 3)]


def test_a_group_is_named_by_what_is_recorded_of_its_members(ws, gabari):
    ws.put(tablets({"K.2": K["K.2"]}, parallels=(Parallel(3, "(Urra 14 107)"),), genre="CANONICAL > Lexical"))
    ws.put(tablets({"Sm.2": SM["Sm.2"]}, genre="CANONICAL > Magic"))
    assert {one.id: (one.name, one.why) for one in ws.groups()} == {
        "group:K.1": ("Urra 14", "cited in the // lines of 1"),
        "group:Sm.1": ("CANONICAL > Magic", "the catalogue's genre of 1"),
        "group:Rm.1": ("", ""),
    }
    assert {row["group"] for row in gabari.rows("groups", "--called", "urra xiv")} == {"group:K.1"}


def test_a_groups_lines_are_those_of_its_score(ws):
    for group in ws.groups():
        lines = ws.collate(group.id).lines
        assert group.lines == len(lines) == 60
        assert group.shared_lines == sum(len({witness for witness, _ in one.sources}) > 1 for one in lines)


def test_the_editor_merges_splits_titles_and_undoes(ws, gabari):
    said = gabari("edit", "group:K.3", "merge", "Sm.2").stderr
    assert "Now in it: Sm.1, Sm.2, Sm.3, Sm.4." in said
    assert sorted_into(ws)["group:K.1"] == set(K | SM)
    assert "No longer in it: Sm.1, Sm.2, Sm.3, Sm.4." in gabari("edit", "group:Sm.1", "undo").stderr

    assert ws.edit("group:K.1").split("37").gone == []
    halves = {one.id: {m.fragment: m.lines for m in one.members} for one in ws.groups("K.2")}
    assert halves["group:K.1"] == {"K.1": "", "K.2": "1–26", "K.3": "1–16", "K.4": "1–6"}
    assert halves["group:K.4"] == {"K.4": "7–30", "K.2": "27–30", "K.3": "17–30"}

    ws.edit("group:Sm.2").title("A  ritual")
    assert ws.edit("a ritual").leave_out("sm 4").gone == ["Sm.4"]
    (group,) = ws.groups("A ritual")
    assert (group.id, group.name, group.size, group.lines) == ("group:Sm.1", "A ritual", 3, 50)
    for taken in ("a Ritual", "k 1", "group:K.9"):
        with pytest.raises(InputError):
            ws.edit("group:Rm.1").title(taken)
        with pytest.raises(InputError):
            ws.keep_group("group:Rm.1", taken)
    assert ws.keep_group("A ritual", "A ritual").id == "A ritual"
    assert "group:Sm.1" not in sorted_into(ws)


def test_a_decision_on_a_pair_says_what_else_it_moves(ws, gabari):
    ws.groups()
    assert "also moves" in (said := gabari("review", "K.2", "Sm.3", "accept").stderr)
    assert "Sm.1, Sm.2, Sm.4" in said or "K.1, K.3, K.4" in said
    assert "also moves" in gabari("review", "K.2", "Sm.3", "undo").stderr
    assert "also moves" not in gabari("review", "K.2", "X.1", "reject").stderr


def test_decisions_on_a_group_outlast_all_that_happens_to_it(ws, tmp_path):
    ws.review("group:K.1", "K.3", "reject", reviewer="a")
    ws.review("group:K.1", "X.9", "accept", reviewer="a")
    ws.review("group:Sm.1", "Sm.4", "reject", reviewer="a")
    ws.edit("group:K.1").title("Omens")

    def holds(workspace, members):
        assert sorted_into(workspace, "Omens") == {"group:K.1": members}
        assert not any("not in the workspace" in find.flags for find in workspace.finds(everything=True))

    members = {"K.1", "K.2", "K.4", "X.9", "A.1"}
    ws.put(tablets({"A.1": copy(Random(1), OMENS)}))
    with Workspace(tmp_path / "restored") as restored:
        restored.restore_backup(ws.backup(tmp_path / "backup.sqlite"))
        holds(restored, members)
    ws.remove("K.1")
    ws.groups()
    ws.restore("K.1")
    holds(ws, members)
    ws.review("K.4", "Sm.1", "accept", reviewer="a")
    holds(ws, members | {"Sm.1", "Sm.2", "Sm.3"})
    assert len(ws.finds("Omens", everything=True)) == 3
    ws.undo("Omens", "Sm.4", reviewer="a")
    holds(ws, members | set(SM))


@pytest.mark.parametrize("seed", [1])
def test_history_makes_no_difference(data, tmp_path, seed):
    random = Random(seed)
    with Workspace(tmp_path / "lived") as lived, Workspace(tmp_path / "fresh") as fresh:
        every = [
            one for one in lived.read(data / "ebl" / "fragments.jsonl").fragments if one.id.startswith("K.2")
        ]
        waiting = random.sample(every, 1040)
        lived.put(waiting.pop() for _ in range(1000))
        linked = [(queue.query, queue[0].match) for queue in lived.similar_all(min_bits=20) if queue]
        for size in (1, 1, 1, 37):
            lived.put(waiting.pop() for _ in range(size))
            pair, (gone, _), (back, _) = random.sample(linked, 3)
            if set(pair) | {gone, back} <= set(lived.ids("fragment")):
                decision = *pair, random.choice(["reject", "accept"])
                lived.review(*decision, reviewer="a")
                lived.remove(*{back, *([gone] if size > 1 else [])})
                lived.groups()
                lived.restore(back)
            fresh.restore_backup(lived.backup(tmp_path))
            ours, theirs = (
                {(row.query, row.match): row.score for queue in one.similar_all(min_bits=3) for row in queue}
                for one in (lived, fresh)
            )
            assert max(abs(ours.get(pair, 3) - theirs.get(pair, 3)) for pair in ours | theirs) < 0.5
            assert sorted_into(lived) == sorted_into(fresh)
        for (query, match), bits in random.sample(sorted(ours.items()), 20):
            assert lived.align(match, query).hit.score == pytest.approx(bits, abs=0.5)
