"""Parting a dataset into signs to train on, to calibrate on and to test on."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from classifier.data.instances import Instance, on_tablets
from classifier.signs.recipes import Recipe


class Split(NamedTuple):
    train: list[Instance]
    validation: list[Instance]
    test: list[Instance]

    def among(self, instances: Sequence[Instance]) -> "Split":
        """The same parts, with only these very instances in them."""
        chosen = set(map(id, instances))
        return Split(*([one for one in part if id(one) in chosen] for part in self))


def split(
    instances: Sequence[Instance],
    recipe: Recipe,
    validation: Sequence[str] = (),
    learnt: Collection[str] = (),
) -> Split:
    """Hold out what the data marks as test or validation, or else a share, by tablet or by class.

    `validation` names tablets. Those in `learnt` have taught an earlier stage and are not drawn.
    """

    def draw(pool: Sequence[Instance], share: float) -> list[Instance]:
        def rank(name: str) -> bytes:
            return hashlib.sha256(f"{recipe.split_seed} {name}".encode()).digest()

        labelled = [one for one in pool if one.sign]
        return (
            _of_each_class(labelled, share, rank)
            if recipe.split == "class"
            else _whole_tablets(labelled, share, rank, learnt)
        )

    def without(pool: Sequence[Instance], taken: Sequence[Instance]) -> list[Instance]:
        gone = set(map(id, taken))
        tablets = {one.tablet for one in taken if recipe.split == "tablet"}
        return [one for one in pool if id(one) not in gone and one.tablet not in tablets]

    named = on_tablets(instances, validation)
    marked = [one for one in instances if one.split == "test"]
    test = marked or draw(without(instances, named), recipe.test_share)
    rest = without(instances, test)
    given = named or [one for one in rest if one.split in ("val", "validation")]
    validating = without(given, test) or draw(rest, recipe.validation_share)
    return Split(without(rest, validating), validating, test)


def _whole_tablets(
    pool: Sequence[Instance], share: float, rank: Callable[[str], bytes], learnt: Collection[str]
) -> list[Instance]:
    """The signs of as many tablets as fit into the share, taken in the order of `rank`."""
    sizes = Counter(one.tablet for one in pool)
    free = sorted(sizes.keys() - set(learnt), key=rank)
    room = share * len(pool)
    chosen = set()
    for tablet in free:
        if sizes[tablet] <= room:
            chosen.add(tablet)
            room -= sizes[tablet]
    if share and not chosen and free and len(sizes) > 2:
        chosen.add(min(free, key=sizes.__getitem__))
    return [one for one in pool if one.tablet in chosen]


def _of_each_class(pool: Sequence[Instance], share: float, rank: Callable[[str], bytes]) -> list[Instance]:
    classes = defaultdict(list)
    for one in sorted(pool, key=lambda one: rank(f"{one.image.name} {one.box}")):
        classes[one.sign].append(one)
    return [one for members in classes.values() for one in members[: round(share * len(members))]]
