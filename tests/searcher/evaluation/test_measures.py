"""The measures themselves: on results whose figures can be worked out by hand, and as a command."""

from functools import cache
from random import Random

import pytest
from scribes import chapter, compose, copy, fragment, patch, save

from gabari import Chapter, Fragment, InputError, Manuscript, Workspace
from searcher.evaluation import collation, damage, fitting_groups, fitting_joins, groups, holdout
from searcher.evaluation.baselines import Baselines
from searcher.evaluation.collation import MeasuredEdition, WitnessRow


def test_precision_and_recall_of_groups():
    home = {"a1": "A", "a2": "A", "a3": "A", "b1": "B", "b2": "B", "c1": "C"}
    found = [{"a1", "a2", "b1", "stranger"}, {"b1", "b2"}]
    quality = groups.quality("", found, home, {"A", "B", "C"})
    assert (quality.manuscripts, quality.largest) == (5, 4)
    assert quality.precision == pytest.approx((1 / 2 + 1 / 2 + 1 / 3 + 1) / 4, abs=1e-4)
    assert quality.recall == pytest.approx((1 / 2 + 1 / 2 + 0 + 1 + 1) / 5)
    assert groups.quality("", found, home, {"B"}).recall == 1


def test_order_and_stacking_of_a_score():
    lines = [
        [WitnessRow("A", 1, list("abc")), WitnessRow("B", 2, list("bcd"))],
        [WitnessRow("A", 2, list("ef")), WitnessRow("B", 1, list("xy"))],
        [WitnessRow("B", 3, list("gh"))],
    ]
    quality = collation.layout_quality("", [MeasuredEdition([], lines, [WitnessRow("C", 1, list("uvw"))])])
    assert (quality.order, quality.stacked, quality.related) == (0.5, round(10 / 15, 4), 0.6)
    assert collation.is_in_order([4, 5, 5, 1, 2]) and not collation.is_in_order([1, 4, 2, 5])


def test_the_common_length_is_that_of_the_recursion():
    @cache
    def plainly(one, other):
        if not one or not other:
            return 0
        if one[0] == other[0]:
            return 1 + plainly(one[1:], other[1:])
        return max(plainly(one[1:], other), plainly(one, other[1:]))

    random = Random(1)
    for _ in range(100):
        one, other = ("".join(random.choices("abcd", k=random.randint(0, 20))) for _ in range(2))
        assert collation.common_length(one, other) == plainly(one, other)


@pytest.mark.parametrize("seed", range(20))
def test_damage_keeps_the_signs_in_order_and_no_two_pieces_share_a_spot(seed):
    random = Random(seed)
    numbers = iter(range(1000))
    lines = [[str(next(numbers)) for _ in range(random.randint(1, 14))] for _ in range(random.randint(8, 30))]

    def places(grid):
        return [int(sign) for line in grid for sign in line if sign != "X"]

    prose = damage.rewrapped(lines, random)
    assert places(prose) == places(lines) and prose != lines
    for kind in damage.BREAKS.values():
        one, other = map(places, kind(lines, random))
        assert one == sorted(one) and other == sorted(other) and set(one).isdisjoint(other)


def test_the_two_parts_share_nothing_and_make_up_the_whole():
    ids = [f"K.{n}" for n in range(900)]
    tuning, held_out = ({id for id in ids if holdout.in_part(part, id)} for part in ("tuning", "held-out"))
    assert tuning.isdisjoint(held_out) and tuning | held_out == set(ids) and 270 < len(held_out) < 330
    chapters = [Chapter(id=id, manuscripts=()) for id in "abcdef"]
    assert [one.id for one in holdout.chapters_in("held-out", chapters)] == ["c", "f"]


@pytest.fixture
def scriptorium(gabari):
    """The command, on long texts of which there are several copies, and two pieces with a recorded join."""
    random = Random(2)
    texts = [compose(random, 30, 12) for _ in range(16)]
    fragments = [
        fragment(f"BM.{n}.{m}", copy(random, text)) for n, text in enumerate(texts) for m in range(3)
    ]
    fragments += [
        fragment("K.1", patch(texts[0], 4, 14, 0, 6), joins=["K.2"]),
        fragment("K.2", patch(texts[0], 4, 14, 7)),
    ]
    edited = [compose(random, 30) for _ in range(3)]
    chapters = [chapter(f"C{n}", *(copy(random, text) for _ in range(3))) for n, text in enumerate(edited)]
    with Workspace(gabari.workspace) as workspace:
        workspace.add(
            chapters=save(gabari.folder / "c.jsonl", chapters),
            fragments=save(gabari.folder / "f.jsonl", fragments),
        )
    return gabari


def test_the_command_measures_joins_groups_and_editions(scriptorium):
    def rows(test, *options):
        return {row["kind"]: row for row in scriptorium.rows("evaluate", "--test", test, *options)}

    joins = rows("joins")
    assert list(joins) == ["recorded", "side by side", "apart"]
    assert (joins["recorded"]["pairs"], joins["recorded"]["R@1"], joins["recorded"]["strong"]) == (1, 1, 1)
    assert joins["side by side"]["R@1"] > 0.7
    grouped = rows("groups", "--part", "held-out")["manuscripts"]
    assert (grouped["manuscripts"], grouped["precision"], grouped["recall"]) == (3, 1, 1)
    collated = rows("collation")
    assert list(collated) == ["prose", "chapters", "groups"]
    assert collated["chapters"]["order"] == collated["chapters"]["stacked"] == 1
    assert 0.6 < collated["prose"]["faithful"] < 1


def test_a_test_says_what_it_lacks(gabari):
    with Workspace(gabari.workspace) as workspace:
        workspace.add(fragments=save(gabari.folder / "f.jsonl", [fragment("K.1", [["ABZ1", "ABZ2"]])]))
        found = workspace.evaluate(tests=["joins", "groups", "collation"])
        assert found.joins == found.groups == found.collation == []
        with pytest.raises(InputError, match='no test "join"'):
            workspace.evaluate(tests=["join"])
    assert "needs recorded joins" in gabari("evaluate", "--test", "joins").stderr


def test_a_refit_mends_spoilt_weights_and_shows_it_on_held_out_tablets(scriptorium, monkeypatch):
    tuned = fitting_joins.TUNED
    spoilt = tuned.join_weights._replace(seam=-1.0, hosts=-3.0)
    monkeypatch.setattr(fitting_joins, "TUNED", tuned._replace(join_weights=spoilt))
    monkeypatch.setattr(fitting_joins, "SEAM_STEPS", 1)
    report = list(fitting_joins.refit(scriptorium.workspace))
    assert report[0].startswith("JoinSeams(") and report[1].startswith("JoinWeights(")
    before, after = (float(line.split("R@15")[1].split()[0]) for line in report if "side by side" in line)
    assert before < 0.5 < after


def test_a_refit_mends_a_spoilt_number_of_the_groups(scriptorium, monkeypatch):
    tuned = fitting_groups.TUNED
    monkeypatch.setattr(
        fitting_groups, "TUNED", tuned._replace(grouping=tuned.grouping._replace(core=4000.0))
    )
    monkeypatch.setattr(fitting_groups, "STEPS", (7.0,))
    *changes, before, after = fitting_groups.refit(scriptorium.workspace)
    assert "grouping.core: 4000 -> 3.65" in changes
    assert "recall 0.000" in before and "recall 1.000" in after


@pytest.mark.parametrize("seed", range(10))
def test_the_baselines_are_the_best_over_every_stretch_of_a_manuscript(seed):
    @cache
    def end_to_end(one, other):
        if not one or not other:
            return -len(one) - len(other)
        paired = end_to_end(one[1:], other[1:]) + (1 if one[0] == other[0] else -1)
        return max(paired, end_to_end(one[1:], other) - 1, end_to_end(one, other[1:]) - 1)

    random = Random(seed)
    piece, *texts = ("".join(random.choices("abc", k=size)) for size in (6, 14, 9))
    stretches = {text[a:b] for text in texts for b in range(len(text) + 1) for a in range(b + 1)}
    manuscripts = tuple(Manuscript(siglum=text, signs=" ".join(text)) for text in texts)
    found, query = (
        Baselines([Chapter(id="C", manuscripts=manuscripts)]),
        Fragment(id="F", signs=" ".join(piece)),
    )
    assert found.longest_common_substring(query)[0] == max(len(one) for one in stretches if one in piece)
    assert found.needleman_wunsch(query)[0] == max(end_to_end(piece, one) for one in stretches)
