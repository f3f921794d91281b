"""Refitting the score's numbers."""

from indexer.core.parameters import TUNED
from searcher.evaluation import fitting


def test_a_refit_mends_a_spoilt_number_and_shows_it_on_held_out_plants(stocked, monkeypatch):
    monkeypatch.setattr(fitting, "TUNED", TUNED._replace(excerpts=TUNED.excerpts._replace(cost=60.0)))
    monkeypatch.setattr(fitting, "FITTED", ("excerpts",))
    monkeypatch.setattr(fitting, "STEPS", (2.0,))
    monkeypatch.setattr(fitting, "HELD_OUT_SEEDS", range(103, 109))
    report = list(fitting.refit(stocked.workspace))
    assert report[0] == "excerpts.cost: 60 -> 8.12"
    before, after = (float(line.split()[-1]) for line in report if line.startswith("  excerpt "))
    assert before < after
