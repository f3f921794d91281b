import io
import random

import numpy as np
import pytest
from PIL import Image

from classifier.data.instances import Instance
from classifier.images import Box, open_photo
from classifier.signs.crops import Frame, cut_all
from indexer.core.errors import InputError

GREYS = np.random.default_rng(0).integers(20, 256, (30, 50), np.uint8)


def reopened(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return np.asarray(open_photo(file, name="upload"), int)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P", "CMYK"])
def test_every_mode_gives_the_same_greys(mode):
    assert (reopened(Image.fromarray(GREYS).convert(mode), "TIFF") == GREYS).all()


def test_a_lab_tiff_gives_nearly_the_same_greys():
    assert abs(reopened(Image.fromarray(GREYS).convert("RGB").convert("LAB"), "TIFF") - GREYS).max() <= 2


@pytest.mark.parametrize(
    ("kind", "factor", "format"),
    [
        ("<u2", 257, "TIFF"),
        (">u2", 257, "TIFF"),
        ("<u2", 16, "TIFF"),
        ("<u2", 257, "PNG"),
        ("f4", 1 / 255, "TIFF"),
    ],
)
def test_deep_greys_are_scaled_not_clipped(kind, factor, format):
    deep = Image.fromarray((GREYS.astype(float) * factor).astype(kind))
    assert abs(reopened(deep, format) - GREYS).max() <= 1


@pytest.mark.parametrize("format", ["PNG", "TIFF", "JPEG"])
def test_exif_rotation_is_applied_once(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    options = {"quality": 100} if format == "JPEG" else {}
    upright = reopened(Image.fromarray(np.rot90(GREYS)), format, exif=exif, **options)
    assert abs(upright - GREYS).max() <= 2


@pytest.mark.parametrize(("ink", "ground"), [(180, 0), (0, 255)])
def test_what_is_transparent_becomes_a_ground_that_shows_the_rest(ink, ground):
    pixels = np.array([[[ink, 255], [90, 0]]], np.uint8)
    assert reopened(Image.fromarray(pixels), "PNG").tolist() == [[ink, ground]]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_file_cut_short_anywhere_is_refused_by_name(format, tmp_path):
    path = tmp_path / "photo"
    Image.fromarray(GREYS).save(path, format)
    whole = path.read_bytes()
    for length in range(0, len(whole) - 40, 37):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"photo: .*(truncated|not a readable image)"):
            open_photo(path)


@pytest.mark.parametrize("side", [12_500, 20_000])
def test_an_oversized_photo_is_refused(side, tmp_path):
    Image.new("1", (side, side)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="larger than 150 megapixels"):
        open_photo(tmp_path / "huge.png")


def test_an_image_that_cannot_be_opened_costs_only_its_own_signs(tmp_path):
    Image.fromarray(GREYS).save(tmp_path / "here.png")
    gone, here = (Instance(tmp_path / f"{name}.png", None, "ABZ1", name) for name in ("gone", "here"))
    kept, _, (problem,) = cut_all([gone, here], Frame(32, 32))
    assert (kept, problem.file, problem.message) == ([here], str(gone.image), "No such file or directory")


def test_boxes_as_people_type_them():
    assert {Box.parse(text) for text in ("1,2,3,4", "1, 2, 3, 4", "[1.0 2 3 4]")} == {(1, 2, 3, 4)}
    for text in ("1,2,3", "1,2,3,4,5", "a,b,c,d", "1,2,0,4", "1,2,-3,4", "nan,2,3,4", "1,2,inf,4"):
        with pytest.raises(InputError, match="box"):
            Box.parse(text)


def test_the_square_frame_extends_the_shorter_side():
    crop = Frame(20, 20, square=True).cut(Image.fromarray(GREYS), Box(10, 10, 20, 6))
    assert (crop[0] == GREYS[3:23, 10:30]).all()


def test_any_box_is_refused_or_cut_to_size():
    rng, image, cut = random.Random(0), Image.fromarray(GREYS), 0
    for _ in range(1000):
        box = Box(rng.uniform(-30, 60), rng.uniform(-20, 40), rng.uniform(1, 60), rng.uniform(1, 40))
        frame, slack = Frame(32, 48, rng.random() < 0.5, rng.random() < 0.5), rng.choice([1, 1.4])
        try:
            box.check(image.size, "photo")
        except InputError:
            continue
        assert frame.cut(image, box, slack).shape == frame.shape(slack)
        cut += 1
    assert 100 < cut < 900
