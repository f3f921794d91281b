import csv
import io
import json
import random
import re
import shutil
import sys
from collections import Counter
from contextlib import closing
from datetime import date

import clay
import ebl_mock
import pytest
import torch
import wedges
from conftest import Cli

from classifier.data.datasets import read_dataset
from classifier.images import open_photo
from classifier.report import analyses
from classifier.report.evaluation import evaluate, runs_in
from classifier.signs.model import Classifier, ClassifierSettings
from classifier.signs.recipes import PRESETS, Recipe
from classifier.storage import SHIPPED, ModelFiles
from classifier.training import augmentation
from classifier.training.train import TrainingInputs, TrainingRun, fine_tunings, repeated, train
from gabari import Workspace, classify
from indexer.core.errors import InputError
from indexer.ebl.fetch import Server, fetch_crops
from indexer.store.database import Database
from indexer.text.sign_table import SignTable

TINY = Recipe("efficientnet-short", pretrained=False).changed("32", epochs=1, batch=64)


@pytest.fixture(autouse=True)
def one_thread():
    """Tiny networks gain nothing from threads, which wait for each other on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The command, in a folder with made-up tablets and a model that it has trained on them."""
    gabari = Cli(tmp_path_factory.mktemp("lab"), OMP_NUM_THREADS="1")
    clay.tablets(gabari.folder)
    clay.sign_table(gabari.folder / "signs.json")
    options = "--signs signs.json --no-pretrained --size 32 --epochs 8 --batch 32 --rate 0.003 -o model"
    gabari.figures = gabari.rows("model", "train", "boxes.csv", *options.split())
    return gabari


@pytest.fixture(scope="module")
def instances(lab):
    table = SignTable.from_json((lab.folder / "signs.json").read_bytes())
    return read_dataset([lab.folder / "boxes.csv"], table).instances


def test_a_tiny_model_learns(lab):
    (test,) = [row for row in lab.figures if (row["part"], row["classes"]) == ("test", "all")]
    assert test["signs"] == 72
    assert test["top1"] >= 90
    assert abs(test["mean_p"] - test["top1"]) < 15


def test_classify_answers_each_box_in_order_and_names_the_bad_ones(lab):
    boxes = ["--box", "80,40,40,40", "--box", "900,1,40,40", "--box", "40,40,40,40"]
    done = lab("classify", "K.0.png", "signs.json", *boxes, "--model", "model", "-f", "jsonl", code=1)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["box"], row["signs"][0]["sign"], row["signs"][0]["name"]) for row in rows] == [
        ([80, 40, 40, 40], "ABZ480", "DIŠ"),
        ([40, 40, 40, 40], "ABZ1", "AŠ"),
    ]
    assert sum(sign["p"] for sign in rows[0]["signs"]) + rows[0]["no_sign"] == pytest.approx(1, abs=1e-3)
    assert "K.0.png: the box 900,1,40,40 lies outside the photo, which is 320 × 320" in done.stderr
    assert "signs.json: not a readable image" in done.stderr


def test_a_users_model_reads_photos_in_every_command(lab):
    wedges.photo(1, 3)[0].save(lab.folder / "Sm.1.png")
    (read,) = lab.rows("read", "Sm.1.png", "--model", "model")
    assert {*clay.SIGNS.values()} >= {*read["signs"].split()} - {"X"} > set()
    lab("add", "--photos", "Sm.1.png", "--model", "model")
    with Workspace(lab.workspace) as workspace:
        assert workspace.fragment("Sm.1").signs == read["signs"]
    assert "no classifier here" in lab("identify", "--file", "Sm.1.png", "--model", "gone", code=1).stderr


def test_classify_takes_a_folder_of_ready_crops(lab, tmp_path):
    for name in clay.SIGNS:
        clay.drawn(name, random.Random(1)).save(tmp_path / f"{name}.png")
    shutil.copytree(tmp_path, tmp_path / ".thumbnails")
    (tmp_path / "folder.png").mkdir()
    rows = csv.DictReader(io.StringIO(lab("classify", tmp_path, "--model", "model", "-f", "csv").stdout))
    assert [row["name_1"] for row in rows] == ["AŠ", "MAŠ/BAR", "DIŠ", "U"]


def test_the_api_takes_paths_as_text_and_goes_on_past_an_empty_folder(lab, tmp_path):
    model, photo = Classifier.load(lab.folder / "model"), str(lab.folder / "K.0.png")
    (alone,), _ = classify(photo, [(80, 40, 40, 40)], classifier=model)
    (second,), (problem,) = classify([str(tmp_path), photo], [(80, 40, 40, 40)], classifier=model)
    assert alone == second
    assert (alone.signs[0].name, problem.message) == ("DIŠ", "no images in this folder")


@pytest.mark.skipif(sys.platform != "linux", reason="only there does torch use GNU OpenMP")
def test_the_commands_threads_do_not_spin_for_long(lab):
    telling = Cli(lab.folder, OMP_DISPLAY_ENV="verbose")
    assert "GOMP_SPINCOUNT = '1000'" in telling("classify", "K.0.png", "--model", "model").stderr


def test_the_tenth_run_comes_after_the_ninth(tmp_path):
    folders = [run.output for run in repeated(tmp_path, TINY, 11)]
    for folder in folders:
        folder.mkdir()
        (folder / "classifier.json").touch()
    assert runs_in(tmp_path) == folders


def test_evaluate_leaves_out_the_tablets_that_the_model_learnt_from(lab):
    options = "--signs signs.json --model model --by position -f jsonl"
    done = lab("model", "evaluate", "boxes.csv", *options.split())
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["position"], row["signs"]) for row in rows] == [(place, 12) for place in analyses.POSITIONS]
    assert "252 signs are left out" in done.stderr


def test_the_report_names_its_data_and_what_was_left_out(lab):
    assert (
        "`gabari model plot`" in lab("model", "evaluate", "--model", "model", "-o", "x.html", code=2).stderr
    )
    options = "--signs signs.json --model model --where provenience=Ur -o ur.html"
    lab("model", "plot", "boxes.csv", *options.split())
    page = " ".join((lab.folder / "ur.html").read_text(encoding="utf-8").split())
    assert "from boxes.csv. Selection: provenience=Ur." in page
    assert (
        "54 signs of 3 tablets. Left out: 180 outside the selection; 126 on tablets that the model has"
        in page
    )


@pytest.mark.parametrize("own", [False, True])
def test_ground_and_a_whole_tablet_are_no_sign(lab, tmp_path, own):
    photo, sign = lab.folder / "K.0.png", (80, 40, 40, 40)
    if not own:
        picture, text = wedges.photo(1, 6)
        picture.save(photo := tmp_path / "K.1.png")
        sign = text[1][1]
    model = Classifier.load(lab.folder / "model" if own else None)
    (one, *others), _ = classify(
        photo, [sign, (0, 0, 35, 35), (0, 0, *open_photo(photo).size)], classifier=model
    )
    assert one.no_sign < 0.05
    assert all(other.no_sign > (0.15 if own else 0.8) for other in others)  # the toy has poor features


def test_fine_tuning_and_the_report_of_both_models(lab):
    options = "--signs signs.json --model model --where provenience=Ur --epochs 1 --preset paper"
    tuned = lab.rows("model", "finetune", "boxes.csv", *options.split(), "-o", "<b>ur")
    assert (tuned[-1]["part"], tuned[-1]["signs"]) == ("test", 36)
    assert tuned[-1]["top1"] >= 75
    lab("model", "plot", "--model", "model", "--model", "<b>ur")
    page = (lab.folder / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert {"By provenience", "By visualisation", "By class"} < set(re.findall("<h2>(.*)</h2>", page))
    assert re.findall("<h2>(.*)</h2>", page)[0] == "The worst classes"
    assert f"Made on {date.today()}" in page
    assert page.count("<circle") == 72
    assert page.count("<small>of 36</small>") == 4
    assert page.count("<small>of 8</small>") == 18


def test_the_tables_count_what_the_model_got_wrong(lab):
    fresh = evaluate([lab.folder / "model"]).models
    (run,) = next(iter(fresh.values()))
    run.probabilities[:] = torch.eye(4)[run.truth] * 0.6 + 0.1
    wrong = [index for index, one in enumerate(run.instances) if one.sign == "ABZ1"][:10]
    run.probabilities[wrong] = torch.eye(4)[[sign.name for sign in run.settings.signs].index("U")] * 0.6 + 0.1
    assert [list(row.values())[1:] for row in analyses.table(fresh, "confusion")] == [
        ["AŠ (ABZ1)", "U (ABZ411)", 10, 50]
    ]
    by_class = {row["class"]: row["top1"] for row in analyses.table(fresh, "class")}
    assert by_class == {"AŠ (ABZ1)": 50, "MAŠ/BAR (ABZ74)": 100, "DIŠ (ABZ480)": 100, "U (ABZ411)": 100}
    assert [(row["class"], row["taken_for"]) for row in analyses.worst_classes(fresh)] == [
        ("AŠ (ABZ1)", "U (ABZ411)")
    ]
    (row,) = analyses.table(fresh, "frequency")
    assert (row["frequency"], row["top1"], row["top5"], row["mean_p"]) == ("50–99", 86.1, 100, 70)


def test_an_interrupted_run_resumes_to_the_same_weights(instances, tmp_path):
    recipe, steps = TINY.changed(epochs=2), []

    def interrupt(task, done, total):
        if task == "Training" and done == total - 1:
            raise KeyboardInterrupt

    train(instances, [TrainingRun(tmp_path / "whole", recipe)], TrainingInputs())
    with pytest.raises(KeyboardInterrupt):
        train(instances, [TrainingRun(tmp_path / "parts", recipe)], TrainingInputs(), progress=interrupt)
    for folder in ("whole", "parts"):
        with pytest.raises(InputError, match="other data or settings"):
            train(instances, [TrainingRun(tmp_path / folder, recipe.changed(seed=1))], TrainingInputs())
    train(
        instances,
        [TrainingRun(tmp_path / "parts", recipe)],
        TrainingInputs(),
        progress=lambda *step: steps.append(step),
    )
    assert [done for task, done, _ in steps if task == "Training"] == [4, 5, 6]
    whole, parts = ({f.name: f.read_bytes() for f in (tmp_path / n).iterdir()} for n in ("whole", "parts"))
    assert whole == parts


def test_the_paper_preset_over_two_runs_keeps_its_test_signs_through_fine_tuning(instances, tmp_path):
    recipe = PRESETS["paper"].changed("32", architecture="resnet18", pretrained=False, epochs=1)
    base = train(instances[:100], repeated(tmp_path / "base", recipe, 2), TrainingInputs()).models["test"]
    runs = fine_tunings(tmp_path / "tuned", tmp_path / "base", "paper", epochs=1, seed=7)
    tuned = train(instances[:100], runs, TrainingInputs()).models["test"]
    assert base[0].instances == tuned[0].instances != base[1].instances == tuned[1].instances
    with pytest.raises(InputError, match="has learnt"):
        fine_tunings(tmp_path / "leaky", tmp_path / "base", "paper", test_share=0.5)
    row = analyses.table(evaluate([tmp_path / "tuned"]).models)[-1]
    first, second = (100 * (run.ranks == 1).mean() for run in tuned)
    assert (row["top1"], row["top1_sd"]) == (
        round((first + second) / 2, 1),
        round(abs(first - second) / 2**0.5, 1),
    )


def test_a_pupil_learns_unlabelled_signs_from_its_teacher(lab, instances, tmp_path):
    teacher = Classifier.load(lab.folder / "model")
    learnt = teacher.settings.tablets
    unread = [type(one)(one.image, one.box, "", one.tablet) for one in instances if one.tablet in learnt]
    read = [one for one in instances if one.tablet not in learnt]
    few = [one for one in instances if one.tablet == learnt[0]][:2]
    recipe = TINY.changed(epochs=6, batch=32, test_share=0.6)
    found = train(unread + read + few, [TrainingRun(tmp_path, recipe)], TrainingInputs(teacher=teacher))
    assert analyses.table(found.models)[-1]["top1"] >= 70


def test_the_studys_augmentation_leaves_a_quarter_of_the_crops_alone():
    torch.manual_seed(0)
    crops = torch.randint(256, (400, 3, 16, 16), dtype=torch.uint8)
    same = (augmentation.paper(crops) - crops).abs().amax((1, 2, 3)) < 0.1
    assert 75 < same.sum() < 125


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("classifier.safetensors", lambda data: data[:-1], "checksum"),
        ("classifier.safetensors", lambda data: data[:-9] + b"123456789", "checksum"),
        ("classifier.json", lambda data: data[:100], "damaged"),
        ("classifier.json", lambda data: b"[]", "damaged"),
        ("classifier.json", lambda data: data.replace(b"efficientnet", b"other"), "damaged"),
        ("classifier.json", lambda data: data.replace(b'"temperature": ', b'"temperature": -'), "damaged"),
    ],
)
def test_a_damaged_model_is_named(lab, tmp_path, file, damage, message):
    path = shutil.copytree(lab.folder / "model", tmp_path / "model") / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{file}: .*{message}"):
        Classifier.load(path.parent)
    path.unlink()
    with pytest.raises(InputError, match=f"{file} is missing"):
        Classifier.load(path.parent)


def test_the_shipped_model_is_fine_tuned_on_a_labs_own_signs(instances, tmp_path):
    found = train(
        instances[:108], fine_tunings(tmp_path, None, "default", epochs=1, batch=18), TrainingInputs()
    )
    (test,) = found.models["test"]
    assert len(test.instances) == 36
    assert [sign.token for sign in test.settings.signs] == Classifier.load().signs
    assert (test.ranks <= 5).mean() > 0.5


def test_ebls_crops_give_a_model_for_one_script(tmp_path):
    def png(name, seed):
        clay.drawn(name, random.Random(seed)).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    library = ebl_mock.Library()
    library.crops = {
        sign: [(f"K.{n // 2 + 1}", ("NB", "NA")[n % 2], png(shape, n)) for n in range(20)]
        for sign, shape in (("AN", "BAR"), ("IGI", "U"))
    }
    gabari = Cli(tmp_path, OMP_NUM_THREADS="1")
    with ebl_mock.Server(library) as mock, closing(Database(gabari.workspace, create=True)) as record:
        fetch_crops(
            record, tmp_path / "crops", ["AN", "IGI"], server=Server(mock.api, mock.sign_dump, pause=0)
        )
    gabari("model", "finetune", "crops", "--where", "period=Neo-Babylonian", "--epochs", 1, "-o", "mine")
    rows = gabari.rows("model", "evaluate", "--model", "mine", "--by", "period")
    assert [(row["period"], row["signs"]) for row in rows] == [("Neo-Assyrian", 4), ("Neo-Babylonian", 4)]
    assert ModelFiles(tmp_path / "mine", "classifier").settings(ClassifierSettings).no_sign


def test_the_shipped_model_covers_the_training_signs_and_reads_unseen_photos(data):
    instances = read_dataset([data / "images" / "crops.csv", data / "images" / "boxes.csv"]).instances
    counts = Counter(one.sign for one in instances if one.sign and one.split != "test")
    tests = [one for one in instances if one.split == "test"]
    model = Classifier.load()
    assert set(model.signs) == {sign for sign, count in counts.items() if count >= 5}
    assert {one.tablet for one in tests}.isdisjoint(model.settings.tablets)
    assert (SHIPPED / "classifier.safetensors").stat().st_size <= 25_000_000
    (run,) = evaluate([None], [one for one in tests if counts[one.sign] >= 20][::5]).models["gabari's model"]
    assert (run.ranks == 1).mean() >= 0.76
    assert (run.ranks <= 5).mean() >= 0.91
    first = run.instances[0]
    alone = model.probabilities(open_photo(first.image), [first.box])
    assert alone[0] == pytest.approx(run.probabilities[0], abs=1e-3)
