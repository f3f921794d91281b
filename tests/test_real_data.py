"""The main job on eBL's real chapters and fragments."""

import csv
import json

import pytest
from paper_score import coefficients

from gabari import Overlap, Workspace


@pytest.fixture(scope="module")
def workspace(data, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("ebl"))
    batch = workspace.add(
        chapters=data / "ebl" / "chapters.jsonl", fragments=data / "ebl" / "fragments.jsonl"
    )
    assert not batch.fails()
    return workspace


def test_overlap_equals_its_definition(data, workspace):
    chapters, fragments = (
        [json.loads(line) for line in (data / "ebl" / f"{kind}.jsonl").read_text("utf-8").splitlines()]
        for kind in ("chapters", "fragments")
    )
    sample = fragments[::2000]
    found = {
        (h.chapter, h.fragment): h.score
        for f in sample
        for h in workspace.identify(f["id"], score="overlap", top=100)
    }
    assert found == pytest.approx(coefficients(chapters, sample, Overlap()), abs=1e-6)
    swept = {hit.fragment: hit.score for hit in workspace.sweep("C031", score="overlap", top=30_000)}
    assert all(
        swept.get(fragment) == score for (chapter, fragment), score in found.items() if chapter == "C031"
    )


def test_tablets_that_are_manuscripts_already_are_strong_and_few_others_are(data, workspace):
    with (data / "ebl" / "known.tsv").open(encoding="utf-8") as file:
        known = {(row["chapter"], row["fragment"]) for row in csv.DictReader(file, delimiter="\t")}
    queues = workspace.sweep_many(["C062", "C012", "C050", "C009", "C037"], top=100)
    strong = {(hit.chapter, hit.fragment) for queue in queues for hit in queue if hit.confidence == "strong"}
    assert len(strong & known) >= 40 and len(strong - known) <= 60
    # Ashurbanipal's colophon closes a manuscript of C050, unmarked, and these have little else.
    assert not strong & {("C050", id) for id in ("K.5703.B", "Sm.242", "Rm.437", "K.7142")}


def test_a_kept_groups_unedited_score_changes_nothing(data, workspace, tmp_path):
    # All pairs of the whole corpus would take a minute.
    ids = {"K.3240", *(hit.match for hit in workspace.similar("K.3240")), *workspace.ids("fragment")[::50]}
    with Workspace(tmp_path / "workspace") as small:
        small.add(signs=data / "signs" / "ebl-signs.json")
        small.put(workspace.fragments(ids))
        kept = small.keep_group("group:K.3240", "Kept")
        score = small.collate("Kept", output=tmp_path / "kept.atf").table()
        assert small.add(chapters=tmp_path / "kept.atf").stored.unchanged == [("chapter", "Kept")]
        assert len(kept.manuscripts) > 2
        assert (small.chapter("Kept"), small.collate("Kept").table()) == (kept, score)


@pytest.mark.parametrize(
    ("one", "other", "confidence"),
    [
        ("K.15252", "K.3671", "strong"),  # 30 signs in a row, on lines that end elsewhere
        ("BM.36852", "K.15329", "strong"),
        ("K.2129", "K.2282", "weak"),  # only the frame of a list of the months
        ("U.11043", "U.4147", "weak"),  # two receipts of one archive
        ("K.9580", "K.10026", "possible"),  # a few words, which would be strong for a chapter
    ],
)
def test_a_pair_is_strong_only_for_a_passage_of_its_own(workspace, one, other, confidence):
    assert workspace.align(one, other).hit.confidence == confidence
