"""Floors under the ranking, joins, groups and editions: `gabari evaluate` on a fifth of the real fragments.

The tests are seeded, so a figure moves only when the model does. Each floor lies a little below the present
figure: raise it after a gain. Only the tuning part is looked at.
"""

import csv
import json

import pytest
from scribes import save

from gabari import Workspace


@pytest.fixture(scope="module")
def workspace(data, tmp_path_factory):
    """All chapters, every fifth fragment, and those that scholars have joined, with their joins."""
    folder, joins = tmp_path_factory.mktemp("quality"), {}
    with (data / "ebl" / "joins.tsv").open(encoding="utf-8") as file:
        for one, other in list(csv.reader(file, delimiter="\t"))[1:]:
            joins.setdefault(one, []).append(other)
            joins.setdefault(other, []).append(one)
    every = map(json.loads, (data / "ebl" / "fragments.jsonl").read_text("utf-8").splitlines())
    chosen = [one for n, one in enumerate(every) if n % 5 == 0 or one["id"] in joins]
    fragments = save(folder / "f.jsonl", [one | {"joins": joins.get(one["id"], [])} for one in chosen])
    with Workspace(folder / "workspace") as workspace:
        workspace.add(chapters=data / "ebl" / "chapters.jsonl", fragments=fragments)
        yield workspace


def measured(workspace, test):
    return {row.kind: row for row in getattr(workspace.evaluate(tests=[test], part="tuning"), test)}


def test_plants_lead_their_queues_and_few_others_are_strong(workspace):
    rows = workspace.evaluate(tests=["sweep"], part="tuning").sweep
    rows = {row.kind: row for row in rows if row.score == "evidence"}
    floors = {
        "whole": 0.89,
        "piece": 0.81,
        "chip": 0.62,
        "excerpt": 0.61,
        "prose-piece": 0.82,
        "prose-chip": 0.55,
    }
    assert [kind for kind, floor in floors.items() if rows[kind].at_10 < floor] == []
    assert rows["chip"].strong >= 0.55 and max(row.other_strong for row in rows.values()) <= 2.2


def test_pieces_find_the_rest_of_their_tablets(workspace):
    rows = measured(workspace, "joins")
    assert rows["recorded"].pairs == 82 and rows["recorded"].at_15 >= 0.37
    assert rows["apart"].at_15 >= 0.25
    assert rows["side by side"].at_15 >= 0.58 and rows["side by side"].strong >= 0.16
    assert max(row.other_strong for row in rows.values()) <= 0.03


def test_dissolved_chapters_come_together_again(workspace):
    rows = measured(workspace, "groups")
    assert rows["manuscripts"].precision >= 0.905 and rows["manuscripts"].recall >= 0.80
    assert rows["with school tablets"].precision >= 0.88 and rows["with school tablets"].recall >= 0.79


def test_an_edition_gives_its_text_once_and_its_witnesses_in_order(workspace):
    rows = measured(workspace, "collation")
    assert rows["prose"].faithful >= 0.90 and 0.95 <= rows["prose"].length <= 1.05
    assert rows["chapters"].order >= 0.97 and rows["chapters"].stacked >= 0.86
    assert rows["groups"].order >= 0.97 and rows["groups"].stacked >= 0.53
    assert min(row.related for row in rows.values()) >= 0.90


def test_the_formulae_of_the_queries_to_the_sun_god_make_no_strong_join(data, tmp_path):
    with Workspace(tmp_path) as workspace:
        workspace.add(
            signs=data / "signs" / "ebl-signs.json", fragments=data / "formulaic" / "saao-saa04.zip"
        )
        best = workspace.joins(top=3)
    assert len(best) == 3 and best[0].confidence != "strong"


def test_a_query_to_the_sun_god_is_known_by_its_question_and_not_by_its_formulae(data, tmp_path):
    with Workspace(tmp_path) as workspace:
        workspace.add(signs=data / "signs" / "ebl-signs.json", chapters=data / "formulaic" / "saao-saa04.zip")
        workspace.add(fragments=data / "ebl" / "fragments.jsonl")
        hits = workspace.identify("1881,0204.189", top=50)
        only_formula = workspace.identify("K.20042", top=50)
    assert sum(hit.confidence == "strong" for hit in only_formula) <= 2
    strong = [hit.chapter for hit in hits if hit.confidence == "strong"]
    saa_4_132 = "P336077"
    assert strong[0] == saa_4_132 and len(strong) <= 8
