"""A small invented corpus: texts in a language with common and rare signs, and scribes who copy them."""

import json
from random import Random

SIGNS = [f"ABZ{n}" for n in range(1, 301)]
FREQUENCIES = [1 / (n + 4) for n in range(len(SIGNS))]


def compose(random, lines, width=10):
    return [random.choices(SIGNS, FREQUENCIES, k=width + random.randint(-2, 2)) for _ in range(lines)]


def copy(random, text, variants=0.1):
    return [[random.choice(SIGNS) if random.random() < variants else sign for sign in line] for line in text]


def patch(text, top, bottom, left=0, right=None):
    return [line[left:right] for line in text[top:bottom]]


def written(text):
    return "\n".join(map(" ".join, text))


def chapter(id, *texts, **more):
    return {
        "id": id,
        "manuscripts": [{"siglum": f"M{n}", "signs": written(t)} for n, t in enumerate(texts, 1)],
    } | more


def fragment(id, text, **more):
    return {"id": id, "signs": written(text)} | more


def save(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


class Library:
    """Four chapters of three manuscripts, a copy of each (`K.1` to `K.4`), and 300 unrelated fragments."""

    def __init__(self, seed=1):
        random = Random(seed)
        self.texts = {f"C{n}": compose(random, 40) for n in range(1, 5)}
        names = ["Gilgameš I", "Gilgameš II", "Maqlû I", "Šurpu IV"]
        self.chapters = [
            chapter(id, text[:30], copy(random, text[10:]), copy(random, text[5:20]), name=name)
            for (id, text), name in zip(self.texts.items(), names, strict=True)
        ]
        self.fragments = [
            fragment(f"K.{n}", copy(random, patch(text, 12, 18, 2, 8)))
            for n, text in enumerate(self.texts.values(), 1)
        ]
        self.fragments += [
            fragment(f"BM.{n}", compose(random, random.randint(1, 12), random.randint(3, 10)))
            for n in range(1, 301)
        ]

    def files(self, folder):
        return {
            "chapters": save(folder / "chapters.jsonl", self.chapters),
            "fragments": save(folder / "fragments.jsonl", self.fragments),
        }
