"""A corpus of ten times the size: python -m benchmarks.large REAL_FOLDER NEW_FOLDER

It keeps the real documents and adds new ones of the same shapes, whose lines are spliced from real lines.
"""

import json
import sys
from pathlib import Path
from random import Random

import msgspec

from indexer.text.documents import Guess

FRAGMENTS, CHAPTERS = 220_000, 900
READINGS_A_FILE = 5000
CHANGED = 0.15
"""The share of a spliced line's signs that are replaced at random."""
VARIANT = 0.1
"""The share in which a new manuscript differs from its chapter's text."""
MISREAD = 0.3
"""The share that a machine reading has wrong."""

SignLines = list[list[str]]


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def lines_of(record: dict) -> SignLines:
    return [line.split() for line in record["signs"].split("\n")]


class Generator:
    """Makes new documents in the shapes of real ones."""

    def __init__(self, fragments: list[dict]) -> None:
        self.random = Random(1)
        legible = ([sign for sign in line if sign != "X"] for one in fragments for line in lines_of(one))
        self.lines = [line for line in legible if line]
        self.signs = [sign for line in self.lines for sign in line]

    def changed(self, line: list[str], share: float) -> list[str]:
        chance, choice = self.random.random, self.random.choice
        return [choice(self.signs) if chance() < share else sign for sign in line]

    def line(self, length: int) -> list[str]:
        spliced: list[str] = []
        while len(spliced) < length:
            source = self.random.choice(self.lines)
            start = self.random.randrange(len(source))
            spliced += source[start : start + 6]
        return self.changed(spliced[:length], CHANGED)

    @staticmethod
    def broken_like(model: SignLines, text: SignLines) -> str:
        """The text, cut to the model's lines and illegible where the model is."""
        pairs = (zip(broken, line, strict=False) for broken, line in zip(model, text, strict=False))
        return "\n".join(" ".join("X" if old == "X" else new for old, new in line) for line in pairs)

    def fragment(self, id: str, model: dict) -> dict:
        shape = lines_of(model)
        return {"id": id, "signs": self.broken_like(shape, [self.line(len(line)) for line in shape])}

    def guesses(self) -> tuple[float, str]:
        """The probability of a position's best sign, and four further candidates as JSON."""
        p = self.random.uniform(0.3, 0.99)
        others = [Guess(self.random.choice(self.signs), round((1 - p) / 2**k, 3)) for k in (1, 2, 3, 4)]
        return round(p, 3), msgspec.json.encode(others).decode()[1:]

    def chapter(self, id: str, model: dict) -> dict:
        shapes = [lines_of(manuscript) for manuscript in model["manuscripts"]]
        height = max(*map(len, shapes), sum(map(len, shapes)) * 2 // 5)
        text = [self.line(self.random.randint(10, 18)) for _ in range(height)]
        manuscripts = []
        for n, shape in enumerate(shapes):
            top = self.random.randint(0, height - len(shape))
            copy = [self.changed(line, VARIANT) for line in text[top : top + len(shape)]]
            manuscripts.append({"siglum": f"M{n}", "signs": self.broken_like(shape, copy)})
        return {"id": id, "manuscripts": manuscripts}


def generate(real: Path, folder: Path) -> None:
    chapters, fragments = records(real / "chapters.jsonl"), records(real / "fragments.jsonl")
    generator = Generator(fragments)
    folder.mkdir(parents=True, exist_ok=True)
    for name, models, count, make in (
        ("chapters", chapters, CHAPTERS, generator.chapter),
        ("fragments", fragments, FRAGMENTS, generator.fragment),
    ):
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for n in range(count):
                model = models[n % len(models)]
                file.write(json.dumps(model if n < len(models) else make(f"New-{name[0]}.{n}", model)) + "\n")


def readings(real: Path, folder: Path, count: int) -> None:
    """Files of machine readings: the real fragments, partly misread, with five candidates for each sign."""
    fragments = records(real / "fragments.jsonl")
    generator = Generator(fragments)
    guesses = [generator.guesses() for _ in range(100_000)]
    folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, count, READINGS_A_FILE):
        with (folder / f"{first}.jsonl").open("w", encoding="utf-8") as file:
            for n in range(first, min(count, first + READINGS_A_FILE)):
                lines = [generator.changed(line, MISREAD) for line in lines_of(fragments[n % len(fragments)])]
                signs = [sign for line in lines for sign in line]
                drawn = zip(signs, generator.random.choices(guesses, k=len(signs)), strict=True)
                lattice = ",".join(f'[{{"sign":"{sign}","p":{p}}},{others}' for sign, (p, others) in drawn)
                head = {"id": f"Photo.{n}", "signs": "\n".join(map(" ".join, lines)), "machine_read": True}
                file.write(f'{json.dumps(head)[:-1]}, "lattice": [{lattice}]}}\n')


if __name__ == "__main__":
    generate(Path(sys.argv[1]), Path(sys.argv[2]))
