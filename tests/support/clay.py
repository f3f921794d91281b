"""Made-up tablets whose four signs any network can learn in seconds."""

import csv
import json
import random

from PIL import Image, ImageDraw

SIGNS = {"AŠ": "ABZ1", "DIŠ": "ABZ480", "U": "ABZ411", "BAR": "ABZ74"}
SIDE = 40


def sign_table(path):
    records = [
        {
            "name": name,
            "lists": [{"name": "ABZ", "number": token[3:]}, {"name": "MZL", "number": str(number)}],
            "values": [{"value": name.lower(), "subIndex": 1}],
        }
        for number, (name, token) in enumerate(SIGNS.items(), 1)
    ]
    records[1]["values"].append({"value": "1", "subIndex": 1})
    path.write_text(json.dumps(records))
    return path


def drawn(name, rng):
    image = Image.new("RGB", (SIDE, SIDE), (rng.randint(170, 220), 160, 120))
    pen = ImageDraw.Draw(image)
    x, y = rng.randint(17, 23), rng.randint(17, 23)
    if name in ("AŠ", "BAR"):
        pen.polygon([(3, y - 6), (3, y + 6), (38, y)], "#321")
    if name in ("DIŠ", "BAR"):
        pen.polygon([(x - 6, 3), (x + 6, 3), (x, 38)], "#321")
    if name == "U":
        pen.line([(34, 4), (8, y), (34, 36)], "#321", 5)
    return image


def tablets(folder, count=10):
    """Photos of six lines of six signs on black, and boxes.csv."""
    rng = random.Random(0)
    rows = [["photo", "x", "y", "w", "h", "sign", "provenience", "visualisation"]]
    for number in range(count):
        photo = Image.new("RGB", (8 * SIDE, 8 * SIDE))
        for place in range(36):
            name, x, y = (
                list(SIGNS)[(place + place // 6) % 4],
                SIDE * (1 + place % 6),
                SIDE * (1 + place // 6),
            )
            photo.paste(drawn(name, rng), (x, y))
            rows.append([f"K.{number}.png", x, y, SIDE, SIDE, name, ("Ur", "Uruk")[place % 2], "lit"])
        photo.save(folder / f"K.{number}.png")
    with (folder / "boxes.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder / "boxes.csv"
