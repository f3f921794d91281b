"""Correcting a photo's reading, and taking it elsewhere."""

import pytest
import wedges
from msgspec.structs import replace

from classifier.data.datasets import read_dataset
from classifier.report.evaluation import predict
from classifier.signs.model import Classifier
from gabari import InputError, Workspace
from indexer.text.documents import Guess, SignBox


@pytest.fixture
def workspace(tmp_path, request):
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.add(signs=request.config.rootpath / "demo/signs.json")
        yield workspace


@pytest.fixture
def desk(workspace, tmp_path):
    """An upright obverse, and a reverse that lies on its side."""
    wedges.photo(1, 3)[0].save(tmp_path / "K.1_obv.png")
    wedges.photo(2, 4)[0].rotate(-90, expand=True).save(tmp_path / "K.1_rev.png")
    (reading,), _ = workspace.read(sorted(tmp_path.glob("*.png")))
    return workspace.correcting(reading)


def certain(box, label):
    return replace(box, signs=(Guess(label, 1),))


def test_the_same_boxes_in_any_order_give_the_same_reading(desk):
    assert desk.with_boxes(desk.reading.boxes[::-1]).reading == desk.reading
    assert [one.box for line in desk.lines() for one in line if one.name != "x"] == list(
        range(len(desk.reading.boxes))
    )


def test_corrected_signs_are_certain_and_a_new_box_is_classified_as_its_side_lies(desk):
    first, second, third, _, *rest, last = desk.reading.boxes
    changed = [certain(first, "lugal"), certain(second, "IA"), certain(third, "x"), *rest]
    after = desk.with_boxes([*changed, SignBox(last.box, 0, (), photo=1, turn=last.turn)])
    assert after.reading.signs.split()[:5] == ["ABZ151", "ABZ142", "ABZ579", "X", "X"]
    assert after.reading.lattice[:4] == (
        (Guess("ABZ151", 1),),
        (Guess("ABZ142", 1),),
        (Guess("ABZ579", 1),),
        (),
    )
    assert [one[1::2] for one in after.lines()[0][:3]] == [("LUGAL", 0), ("IA", 1), ("x", 2)]
    x, y, w, h = last.box
    moved = desk.with_boxes([first, SignBox((x + 1, y, w, h), 0, (), photo=1)]).reading.boxes[-1]
    assert (moved.turn, moved.signs[0].sign, moved.line) == (90, last.signs[0].sign, 1)
    assert desk.with_boxes([]).reading.signs == ""


def test_what_cannot_be_used_is_named(desk, tmp_path):
    first = desk.reading.boxes[0]
    for box, message in [
        (certain(first, "quux"), 'unknown sign "quux"'),
        (replace(first, box=(9000, 0, 50, 50)), "outside the photo"),
        (replace(first, photo=2), "a photo that this reading lacks"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.with_boxes([box])
    wedges.photo(3, 3)[0].save(tmp_path / "K.1_obv.png")
    with pytest.raises(InputError, match="has changed since it was read"):
        desk.with_boxes([first])


def test_the_atf_is_read_back_and_the_reading_can_be_kept(desk, workspace):
    labels = ["AN", "lugal", "x", "IA", "MEŠ"] * 20
    after = desk.with_boxes(list(map(certain, desk.reading.boxes, labels)))
    (typed,), problems = workspace.read(text=after.atf())
    assert (typed.id, typed.signs, problems) == ("K.1", after.reading.signs, [])
    assert typed.places == ("o",) * 3 + ("r",) * 4
    workspace.put([after.reading])
    assert workspace.fragment("K.1") == after.reading


def test_the_boxes_are_a_dataset_of_the_certain_signs_set_upright(desk, tmp_path):
    boxes = [certain(box, box.signs[0].sign) if box.photo else box for box in desk.reading.boxes]
    (tmp_path / "boxes.csv").write_text(desk.with_boxes(boxes).boxes_csv(), encoding="utf-8")
    instances, problems = read_dataset([tmp_path / "boxes.csv"])
    assert (len(instances), problems) == (len(boxes), [])
    run = predict(Classifier.load(), instances)
    assert len(run.instances) == sum(box.photo for box in boxes)
    assert (run.ranks == 1).mean() > 0.85
