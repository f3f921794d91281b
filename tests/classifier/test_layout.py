"""Boxes become sides, columns and lines; whole signs become the corpus's positions."""

import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from classifier.reading.beam_search import SpelledGuess, best_reading, positions
from classifier.reading.layout import missed_signs
from classifier.reading.sides import arrange
from classifier.training.weak_labels import confirmed
from classifier.upright import Upright
from indexer.text.documents import Guess

CLAY = Image.new("L", (3000, 3000), 140)


def written(rng, lines, *, left=100, top=700, width=900, slope=0.0, bend=0.0, lost=0.0):
    """Lines of loose, overlapping boxes 60 pixels high, as people draw them."""
    text = []
    for n in range(lines):
        x, line = left, []
        while x + (w := rng.randint(35, 130)) < left + width:
            along = x + w / 2 - left
            y = top + 56 * n + slope * along + bend * (along - width / 2) ** 2 / width + rng.uniform(-5, 5)
            if rng.random() >= lost:
                line.append((x, round(y), w, 60))
            x += w - rng.randint(2, 14)
        text.append(line)
    return text


def arranged(photo, *texts, turn=0, **options):
    boxes = [box for text in texts for line in text for box in line]
    random.Random(0).shuffle(boxes)
    photo = photo.rotate(-turn, expand=True, fillcolor=photo.getpixel((0, 0)))
    sides = arrange(
        photo,
        Upright(photo, turn).on_photo(np.array(boxes, np.float32)),
        np.full(len(boxes), turn),
        **options,
    )
    return [
        [
            [[boxes[n] for n in line + side.ends.get(line[-1], [])] for line in column]
            for column in side.columns
        ]
        for side in sides
    ]


def clay(ground, *sides):
    photo = Image.new("L", (2400, 2400), ground)
    for corners in sides:
        ImageDraw.Draw(photo).rectangle(corners, 140)
    return photo


@pytest.mark.parametrize("seed", range(20))
def test_slanted_curved_lines_with_lost_signs_are_followed(seed):
    rng = random.Random(seed)
    text = written(
        rng, rng.randint(3, 14), slope=rng.uniform(-0.25, 0.25), bend=rng.uniform(-0.12, 0.12), lost=0.12
    )
    assert arranged(CLAY, text) == [[text]]


def test_columns_are_read_one_after_the_other():
    rng = random.Random(1)
    first, second = written(rng, 14), written(rng, 12, left=1040, top=730)
    assert arranged(CLAY, first, second) == [[first, second]]


@pytest.mark.parametrize(("ground", "turn"), [(0, 0), (255, 0), (110, 0), (0, 90), (0, 180), (255, 270)])
def test_sides_come_from_the_top_down_and_a_left_flank_last(ground, turn):
    rng, photo = (
        random.Random(2),
        clay(ground, (400, 50, 1400, 600), (400, 650, 1400, 1300), (60, 50, 360, 600)),
    )
    obverse, reverse = written(rng, 5, left=420, top=100), written(rng, 8, left=420, top=700)
    flank = written(rng, 3, left=70, top=100, width=280)
    assert arranged(photo, flank, reverse, obverse, turn=turn) == [[obverse], [reverse], [flank]]


def test_a_right_flank_ends_the_lines_beside_it():
    rng, photo = random.Random(2), clay(0, (400, 50, 1350, 600), (1400, 50, 1700, 600))
    face, flank = written(rng, 5, left=420, top=100), written(rng, 2, left=1410, top=164, width=280)
    lines = [face[0], face[1] + flank[0], face[2] + flank[1], *face[3:]]
    assert arranged(photo, face, flank) == [[lines]]


def test_the_columns_of_a_reverse_run_from_right_to_left():
    rng, photo = (
        random.Random(1),
        clay(0, (50, 50, 2000, 1000), (50, 1050, 2000, 1200), (50, 1250, 2000, 2200)),
    )
    i, ii, iii, iv = (
        written(rng, 14, left=left, top=top)
        for left, top in [(100, 90), (1040, 110), (1040, 1300), (100, 1320)]
    )
    assert arranged(photo, i, ii, iii, iv) == [[i, ii], [iii, iv]]
    assert arranged(photo, iii, iv) == arranged(CLAY, iii, iv, reverse=True) == [[iii, iv]]


def test_gaps_part_the_sides_on_a_mottled_ground():
    rng = random.Random(3)
    photo = Image.fromarray(np.random.default_rng(0).integers(0, 255, (60, 60), np.uint8)).resize(
        (2400, 2400)
    )
    obverse, reverse = written(rng, 4, top=100), written(rng, 5, top=100, left=1400)
    assert arranged(photo, reverse, obverse) == [[obverse], [reverse]]


@pytest.mark.parametrize("turn", [0, 17, 45, 90, 150, 180, 241, 270, 330])
def test_a_box_is_found_again_on_the_upright_picture(turn):
    photo = Image.new("L", (500, 300))
    ImageDraw.Draw(photo).rectangle((395, 55, 404, 64), 255)
    view, box = Upright(photo, turn), np.array([[360, 20, 80, 80]], np.float32)
    ((x, y, w, h),) = view.boxes(box)
    assert np.argwhere(np.asarray(view.picture) > 127).mean(0) == pytest.approx(
        (y + h / 2, x + w / 2), abs=1.6
    )
    assert view.on_photo(view.boxes(box)) == pytest.approx(box, abs=0.01)


@pytest.mark.parametrize(
    "boxes", [[], [(5, 5, 1, 1)], [(0, 0, 50, 50)] * 3, [(0, 0, 2999, 2), (9, 9, 2, 2900)]]
)
def test_odd_boxes_are_each_placed_once(boxes):
    sides = arrange(CLAY, np.array(boxes, np.float32).reshape(-1, 4))
    placed = [n for side in sides for column in side.columns for line in column for n in line]
    assert sorted(placed) == list(range(len(boxes)))


def test_a_rough_gap_is_a_missed_sign_and_a_smooth_one_is_room():
    grey = np.random.default_rng(0).integers(60, 200, (20, 200), np.uint8).repeat(4, 0).repeat(4, 1)
    grey[:, 420:600] = 130
    boxes = np.array([(x, 10, 60, 60) for x in (0, 55, 190, 380, 600)], np.float32)
    assert [missed_signs(Image.fromarray(grey), *boxes[n : n + 2]) for n in range(4)] == [0, 1, 2, 0]


def test_a_compound_fills_a_position_for_each_part():
    slot = [SpelledGuess(("I", "A"), 0.6), SpelledGuess(("I",), 0.2), SpelledGuess(("SI", "A", "B"), 0.1)]
    assert positions(slot) == [(Guess("I", 0.8), Guess("SI", 0.1)), (Guess("A", 0.7),)]
    assert positions([]) == [()]


def test_the_language_settles_a_doubt_but_overrules_no_clear_sign():
    def language(runs):
        return [8 if tuple(run[-2:]) == ("A", "NA") else 1 for run in runs]

    a = [SpelledGuess(("A",), 0.9)]
    doubtful = [SpelledGuess(("KI",), 0.5), SpelledGuess(("NA",), 0.3)]
    clear = [SpelledGuess(("KI",), 0.95), SpelledGuess(("NA",), 0.01)]
    lines = [[a, doubtful, [], a], [a, clear]]
    assert best_reading(lines, None) == [("A", "KI", "X", "A"), ("A", "KI")]
    assert best_reading(lines, language) == [("A", "NA", "X", "A"), ("A", "KI")]


def test_a_text_confirms_only_the_boxes_that_agree_with_it():
    spellings = [("A",), ("B",), ("C",), ("I", "A"), ("D",)]
    probabilities = np.eye(5, dtype=np.float32)[[0, 1, 4, 3, 2]]
    probabilities[1] = 0, 0.3, 0.7, 0, 0
    text = [["C", "C"], ["X", "A", "B", "C", "I", "A", "C", "B"]]
    assert confirmed(probabilities, spellings, text) == {0: 0, 1: 1, 3: 3, 4: 2}
    assert confirmed(probabilities, spellings, [["A", "Z", "Z", "C"]]) == {}
