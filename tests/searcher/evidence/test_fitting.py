"""Refitting the score's numbers."""

from indexer.core.parameters import TUNED
from searcher.evaluation import fitting


def test_a_refit_mends_a_spoilt_number_and_shows_it_on_held_out_plants(stocked, monkeypatch):
    monkeypatch.setattr(fitting, "TUNED", TUNED._replace(ending=TUNED.ending._replace(beyond=60.0)))
    monkeypatch.setattr(fitting, "FITTED", ("ending",))
    monkeypatch.setattr(fitting, "STEPS", (2.0,))
    monkeypatch.setattr(fitting, "HELD_OUT_SEEDS", range(103, 109))
    report = list(fitting.refit(stocked.workspace))
    assert "ending.beyond: 60 -> 8.12" in report
    before, after = (float(line.split()[-1]) for line in report if line.startswith("  excerpt "))
    assert before < after
