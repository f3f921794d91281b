"""What a museum number leads to: the manuscripts that it is part of, and the pieces that are joined to it."""

from collections.abc import Iterable
from typing import NamedTuple

from indexer.text import names
from searcher.corpus import Corpus
from searcher.results import Flag
from searcher.review.flags import known_pairs


class KnownManuscript(NamedTuple):
    """A manuscript of a chapter."""

    chapter: str
    title: str
    siglum: str


def witnesses(corpus: Corpus, number: str) -> list[KnownManuscript]:
    """The manuscripts that have this number, or a piece of this number, however it is written."""
    documents = corpus.backend.documents

    def by_number() -> dict[str, list[KnownManuscript]]:
        found: dict[str, list[KnownManuscript]] = {}
        for chapter in documents.chapters(documents.chapter_ids()):
            for one in chapter.manuscripts:
                for key in {names.loose(own) for own in (*one.numbers, *one.joins) if own}:
                    found.setdefault(key, []).append(KnownManuscript(chapter.id, chapter.name, one.siglum))
        return found

    found = corpus.backend.cache.remembered("witnesses", ["chapter"], by_number).get(names.loose(number), [])
    # A composite lists all its sources, and some projects list them under every chapter.
    return [one for one in found if one.siglum != "composite"] or found


def stored_fragments(corpus: Corpus, numbers: Iterable[str]) -> dict[str, str]:
    """For each museum number, the id of its fragment; empty if the workspace has none."""
    ids = corpus.backend.index.fragment_ids()
    return {
        number: next((ids[place] for place in names.cited(number, ids)), "") for number in numbers if number
    }


def joined_to(corpus: Corpus, id: str) -> list[str]:
    """The stored fragments that a reviewer or the catalogue has joined to this one."""
    known = known_pairs(corpus.backend).get(id, {})
    return names.in_order(
        other for other, flags in known.items() if Flag.JOINED in flags and corpus.has(other, "fragment")
    )
