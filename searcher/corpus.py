"""A back end's documents by name."""

import json
from collections.abc import Callable
from itertools import compress

import msgspec

from indexer.backends.base import Backend
from indexer.core.errors import UnknownName
from indexer.index.catalogue import Filter
from indexer.text import names
from indexer.text.documents import Chapter, Document, Fragment, Kind
from indexer.text.sign_table import SignTable
from searcher.evidence.inputs import ScoringInputs


def with_only(chapter: Chapter, siglum: str) -> Chapter:
    sigla = names.in_order(manuscript.siglum for manuscript in chapter.manuscripts)
    wanted = sigla[names.resolve(siglum, sigla, f"manuscript of {chapter.id}")]
    return msgspec.structs.replace(
        chapter, manuscripts=tuple(m for m in chapter.manuscripts if m.siglum == wanted)
    )


class Corpus:
    """`unedited` gives the chapter that a group's name stands for, and None for any other name."""

    def __init__(
        self,
        backend: Backend,
        unedited: Callable[["Corpus", str], Chapter | None] = lambda corpus, name: None,
    ) -> None:
        self.backend, self.inputs, self._unedited = backend, ScoringInputs(backend), unedited

    def signs(self) -> SignTable | None:
        return self.backend.cache.remembered(
            "sign table", ["signs"], lambda: SignTable.stored(self.backend.documents)
        )

    def fetch_status(self) -> tuple[str, list[str]]:
        """The day of the last fetch, if any, and what it has still to get."""
        status = json.loads(self.backend.documents.get("fetch status") or "{}")
        return status.get("date", ""), status.get("missing", [])

    def titles(self) -> dict[str, str]:
        return self._chapter_names()[0]

    def _chapter_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """Titles by id, and ids by the loose spelling of their aliases."""

        def read() -> tuple[dict[str, str], dict[str, str]]:
            titles: dict[str, str] = {}
            aliases: dict[str, str] = {}
            for chapter in self.backend.documents.chapters(self.backend.documents.chapter_ids()):
                titles[chapter.id] = chapter.name
                aliases |= dict.fromkeys(map(names.loose, chapter.aliases), chapter.id)
            return titles, aliases

        return self.backend.cache.remembered("titles", ["chapter"], read)

    def ids(self, kind: Kind, only: Filter) -> list[str]:
        backend, ids = self.backend, self._ids(kind)
        return list(
            compress(
                ids,
                only.chapters(ids) if kind == "chapter" else only.fragments(backend.index.catalogue(), ids),
            )
        )

    def _ids(self, kind: Kind) -> list[str]:
        return (
            self.backend.documents.chapter_ids() if kind == "chapter" else self.backend.index.fragment_ids()
        )

    def chapter_ordinal(self, name: str) -> int:
        ids = self.backend.documents.chapter_ids()
        if name not in ids and not names.spellings(name, ids):
            name = self._chapter_names()[1].get(names.loose(name), name)
        return ids.index(name) if name in ids else self._resolve(name, "chapter")

    def fragment_ordinal(self, name: str) -> int:
        return self._resolve(name, "fragment")

    def _resolve(self, name: str, kind: Kind) -> int:
        ids = self._ids(kind)
        try:
            return names.resolve(name, ids, kind, self.titles() if kind == "chapter" else None)
        except UnknownName as error:
            other: Kind = "fragment" if kind == "chapter" else "chapter"
            if names.spellings(name, self._ids(other)) and not names.spellings(name, ids):
                raise UnknownName(
                    f'"{name}" is a {other}, not a {kind}',
                    "The commands are: sweep CHAPTER, identify FRAGMENT, show FRAGMENT CHAPTER, "
                    "review CHAPTER FRAGMENT DECISION.",
                ) from None
            date, _ = self.fetch_status()
            raise UnknownName(
                error.message + (f" in the data of {date}" if date else ""), error.hint
            ) from None

    def chapter(self, name: str) -> Chapter:
        if name not in self.backend.documents.chapter_ids() and (group := self._unedited(self, name)):
            return group
        return next(
            self.backend.documents.chapters(
                [self.backend.documents.chapter_ids()[self.chapter_ordinal(name)]]
            )
        )

    def fragment(self, name: str) -> Fragment:
        return next(
            self.backend.documents.fragments([self.backend.index.fragment_ids()[self.fragment_ordinal(name)]])
        )

    def document(self, name: str, first: Kind = "fragment") -> Document:
        """One of the `first` kind, else of the other; but an exact id goes before a loose one."""
        finders: list[Callable[[str], Document]] = [self.fragment, self.chapter]
        exact = {
            "chapter": name in self.backend.documents.chapter_ids(),
            "fragment": name in self.backend.index.fragment_ordinals(),
        }
        if exact["chapter"] > exact["fragment"] or (
            first == "chapter" and exact["chapter"] == exact["fragment"]
        ):
            finders.reverse()
        errors = []
        for find in finders:
            try:
                return find(name)
            except UnknownName as error:
                errors.append(error)
        hints = [error.hint for error in errors if error.hint.endswith("?")] or [errors[0].hint]
        raise UnknownName(", and ".join(error.message for error in errors), " ".join(hints))
