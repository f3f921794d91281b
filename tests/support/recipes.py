"""An invented language with readings, and tablets of two genres in it."""

from random import Random

from scribes import SIGNS

SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstz" for vowel in "aeiu"]
GENRES = ["CANONICAL > Technical > Medicine", "CANONICAL > Divination > Celestial"]


class Language:
    """Each genre has words of its own, in which one and the same sign is read differently."""

    def __init__(self, seed=1):
        self.random = random = Random(seed)
        self.words = []
        for genre in range(len(GENRES)):
            values = {sign: random.choice(SYLLABLES) + "₂" * genre for sign in SIGNS[:120]}
            spelled = [random.sample(list(values), random.randint(2, 4)) for _ in range(150)]
            self.words.append([[(sign, values[sign]) for sign in word] for word in spelled])

    def compose(self, genre, lines, words=4):
        """Lines of signs, each with its reading and joiner."""
        return [
            [
                (sign, value if n == len(word) else f"{value}-")
                for word in self.random.choices(self.words[genre], k=words)
                for n, (sign, value) in enumerate(word, 1)
            ]
            for _ in range(lines)
        ]

    def tablets(self, count=60, lines=12):
        """Catalogued and transliterated, `BM.1` of the first genre, `BM.2` of the second, and so on."""
        return [edited(f"BM.{n + 1}", self.compose(n % 2, lines), genre=GENRES[n % 2]) for n in range(count)]


def column(text, part):
    return "\n".join(" ".join(cell[part] for cell in line) for line in text)


def bare(id, text, **more):
    return {"id": id, "signs": column(text, 0)} | more


def edited(id, text, states=None, **more):
    """`states` has those of some lines, by their place from 0. All else is preserved."""
    letters = [(states or {}).get(n, "p" * len(line)) for n, line in enumerate(text)]
    return bare(id, text, readings=column(text, 1), states="\n".join(letters), **more)
