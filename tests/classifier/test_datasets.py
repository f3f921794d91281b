import json
import random
from collections import Counter
from pathlib import Path

import clay
import pytest
from PIL import Image

from classifier.data.annotations import read_annotations
from classifier.data.datasets import read_dataset, write_dataset
from classifier.data.instances import Instance, select
from classifier.data.splits import split
from classifier.signs.recipes import Recipe
from indexer.core.errors import InputError
from indexer.text.sign_table import SignTable

POLYGON = {
    "body": [{"purpose": "Transliteration", "value": "1(disz)"}],
    "target": {"selector": {"value": '<svg><polygon points="10,25 40,20 35,60 12,55"></polygon></svg>'}},
}
WEDGE = {"body": [{"purpose": "Wedgeindex", "value": "2"}], "target": POLYGON["target"]}
PERCENT = {"x": 5, "y": 20, "width": 15, "height": 40}
ONE_SIGN = {
    "boxes.csv": "photo,x,y,w,h,sign\nK.1.png,10,20,30,40,DIŠ\n",
    "excel.csv": "\ufeffMine\r\n\r\nPhoto;X;Y;Width;Height;Sign\r\nK.1.png; 10,0;20;30;40;diš\r\n;;\r\n",
    "tokens.tsv": "photo\tx\ty\tw\th\tabz\nK.1\t10\t20\t30\t40\tABZ480\n",
    "heidelberg.csv": 'tablet_CDLI,mzl_label,bbox\nK.1,2,"[10, 20, 40, 60]"\n',
    "corners.csv": "Checked, twice, by me, in May, 2026\nphoto;bbox;sign\nK.1;10,20,40,60;DIŠ\n",
    "gt_K.1.txt": "10,20,30,40,DIŠ\n5,5,0,0,BLANK\n",
    "K.1.csv": "x,y,w,h,sign\n10,20,30,40,diš#\n",
    "K.1.png.json": json.dumps({"#a": POLYGON, "#b": WEDGE}),
    "ebl.json": json.dumps(
        {
            "fragmentNumber": "K.1",
            "annotations": [
                {"geometry": PERCENT, "data": {"type": "HasSign", "signName": "DIŠ", "value": "ana"}},
                {"geometry": PERCENT, "data": {"type": "Blank", "value": ""}},
                {"geometry": PERCENT, "data": {"type": "SURFACE_AT_LINE", "value": "obverse"}},
            ],
        }
    ),
    "coco.json": json.dumps(
        {
            "images": [{"id": 7, "file_name": "K.1.png"}],
            "categories": [{"id": 1, "name": "DIŠ"}],
            "annotations": [{"image_id": 7, "category_id": 1, "bbox": [10, 20, 30, 40]}],
        }
    ),
}


@pytest.fixture
def read(tmp_path):
    table = SignTable.from_json(clay.sign_table(tmp_path / "signs.json").read_bytes())
    Image.new("L", (200, 100)).save(tmp_path / "K.1.png")

    def read(name, text=None):
        if text is not None:
            (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return read_dataset([tmp_path / name], table)

    return read


@pytest.mark.parametrize("name", ONE_SIGN)
def test_every_format_gives_the_same_sign(read, name):
    (one,), problems = read(name, ONE_SIGN[name])
    assert (one.image.name, one.box, one.sign, one.tablet) == ("K.1.png", (10, 20, 30, 40), "ABZ480", "K.1")
    assert not problems


def test_folders_by_class_and_tablet(read, tmp_path):
    for crop in ("AŠ/a.png", "u/K.5_seal/b.PNG", "u/.hidden/c.png"):
        (tmp_path / "crops" / crop).parent.mkdir(parents=True)
        Image.new("L", (9, 9)).save(tmp_path / "crops" / crop)
    (tmp_path / "crops" / "notes.txt").write_text("Cut out in May.")
    found = read("crops").instances
    assert [(one.sign, one.tablet, one.box) for one in found] == [
        ("ABZ1", "AŠ/a.png", None),
        ("ABZ411", "K.5", None),
    ]


def test_one_run_names_every_fault_and_keeps_the_rest(read):
    rows = ["K.1.png,1,2,3,4,AŠ", "K.1.png,1,2,3,4,quux", "K.1.png,1,two,3,4,U", "K.2.png,1,2,3,4,U"]
    instances, problems = read("boxes.csv", "\n".join(["photo,x,y,w,h,sign", *rows]))
    assert [one.sign for one in instances] == ["ABZ1", ""]
    assert sorted((p.line, p.severity, p.message) for p in problems) == [
        (3, "warning", 'unknown label "quux": 1 of the signs stay unlabelled'),
        (4, "error", '"1,two,3,4" is not a box'),
        (5, "error", "no image K.2.png"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "no signs found"),
        ("a.csv", "name,age\nx,y", "no column"),
        ("a.csv", "name,age\nAsh,3", "neither a header nor boxes"),
        ("a.csv", "photo,x,y,w,sign\n", "a.csv:1: no column h"),
        ("a.csv", "file,sign,Sign\n", 'two columns are called "sign"'),
        ("a.csv", 'file,sign\nK.1.png,"U\nK.1.png,U\n', "a.csv:2: this row cannot be read"),
        ("a.json", '{"a":\n', "a.json:2: this is not JSON"),
        ("a.json", "[1]", "not annotations"),
        ("a.json", '{"images": []}', "lacks 'categories'"),
    ],
)
def test_a_file_of_another_kind_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_a_damaged_photo_costs_only_its_own_boxes_in_percent(read, tmp_path):
    (tmp_path / "K.2.png").write_bytes(b"")
    record = json.loads(ONE_SIGN["ebl.json"])
    (one,), (problem,) = read("ebl.json", json.dumps([record | {"fragmentNumber": "K.2"}] * 2 + [record]))
    assert (one.tablet, Path(problem.file).name, problem.message) == (
        "K.1",
        "K.2.png",
        "not a readable image",
    )


def test_names_need_a_sign_table(read, tmp_path):
    read("boxes.csv", ONE_SIGN["boxes.csv"])
    with pytest.raises(InputError, match="Add a sign table"):
        read_dataset([tmp_path / "boxes.csv"])


def test_a_written_dataset_reads_back(read, tmp_path):
    image = (tmp_path / "K.1.png").resolve()
    instances = read("boxes.csv", ONE_SIGN["boxes.csv"]).instances
    instances.append(Instance(image, None, "ABZ1", "1879,0708.86", {"period": 'Ur "III"'}))
    write_dataset(tmp_path / "again.csv", instances)
    assert [
        (one.image, one.box, one.sign, one.tablet, one.get("period")) for one in read("again.csv").instances
    ] == [
        (image, (10, 20, 30, 40), "ABZ480", "K.1", ""),
        (image, None, "ABZ1", "1879,0708.86", 'Ur "III"'),
    ]


def made_up(seed):
    rng = random.Random(seed)
    return [
        Instance(Path(f"{n}.png"), None, f"ABZ{n % 4}", f"K.{rng.randrange(40)}", {"site": "AB"[n % 2]})
        for n in range(400)
    ]


def test_selecting():
    instances = made_up(0)
    assert select(instances, ["Site=a"]) == select(instances, ["site!=B"]) == instances[::2]
    assert select(instances, ["site=A,B", "abz=ABZ1"]) == instances[1::4]
    for condition, message in (
        ("site=C", "There are: A, B"),
        ("town=A", "It has: abz, site"),
        ("A", "Write"),
    ):
        with pytest.raises(InputError, match=message):
            select(instances, [condition])


@pytest.mark.parametrize("seed", range(10))
def test_the_default_split_keeps_a_tablet_on_one_side(seed):
    instances, recipe = made_up(seed), Recipe(split_seed=seed)
    parts = split(instances, recipe)
    assert sum(len({one.tablet for one in part}) for part in parts) == len({one.tablet for one in instances})
    assert sum(map(len, parts)) == 400
    assert 70 <= len(parts.test) <= 80
    assert parts.validation
    assert split(instances, recipe, learnt={one.tablet for one in parts.train}) == parts
    assert split(instances, Recipe(split_seed=seed + 1)).test != parts.test


def test_the_studys_split_takes_a_fifth_of_each_class():
    parts = split(made_up(0), Recipe(split="class", validation_share=0))
    assert set(Counter(one.sign for one in parts.test).values()) == {20}
    assert len(parts.train) == 320


def test_a_marked_test_row_takes_its_tablet_out_of_training():
    marked = Instance(Path("t.png"), None, "ABZ1", "K.3", {"split": "Test"})
    parts = split([*made_up(0), marked], Recipe(), validation=["K.4"])
    assert parts.test == [marked]
    assert {one.tablet for one in parts.validation} == {"K.4"}
    assert not {"K.3", "K.4"} & {one.tablet for one in parts.train}


def test_the_real_data(data):
    images = data / "images"
    table = SignTable.from_json((data / "signs" / "ebl-signs.json").read_bytes())
    instances, problems = read_dataset([images / "crops.csv", images / "boxes.csv"])
    counts = Counter(one.sign for one in instances if one.sign and one.split != "test")
    assert (len(instances), sum(count >= 20 for count in counts.values()), problems) == (20_495, 146, [])
    for name, tablet in (("gt_K.19604.txt", "K.19604"), ("heidelberg-P336660.csv", "P336660")):
        sample = read_dataset([images / "formats" / name], table).instances
        assert {(one.box, one.sign) for one in sample} == {
            (i.box, i.sign) for i in instances if i.tablet == tablet
        }
    front, _ = read_annotations(images / "formats" / "HS1174_front.png.json")
    assert [table.token(mark.label) for mark in front] == ["ABZ331", "ABZ536", "ABZ207"]
    assert len(read_annotations(images / "formats" / "HS1174_back.png.json")[0]) == 4
    assert read_annotations(images / "formats" / "ebl-coco.json")[0][0].box == (86, 48, 111, 79)


def test_only_peoples_boxes_of_signs_are_taken_from_ebls_files(read):
    kinds = ["DIŠ", "SURFACE_AT_LINE", "STRUCT", "Predicted", "OCR"]
    marks = [
        {"geometry": PERCENT, "data": {"type": kind, "signName": "DIŠ"}} for kind in ["HasSign", *kinds[1:]]
    ]
    files = {
        "gt_K.1.txt": "\n".join(f"10,20,30,40,{kind}" for kind in kinds) + "\n5,5,0,0,STRUCT",
        "K.1.json": json.dumps({"annotations": marks}),
    }
    for name, text in files.items():
        (one,), (note,) = read(name, text)
        assert (one.sign, note.severity) == ("ABZ480", "note")
        assert note.message.startswith("2 of its boxes are left out")
