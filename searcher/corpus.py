"""A back end's documents, and the one place where a name that someone typed becomes a document."""

import json
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

import msgspec

from indexer.arrays.ragged import Flags
from indexer.backends.base import Backend
from indexer.core.errors import MisspeltName, UnknownName
from indexer.core.hints import Hint
from indexer.core.shell import quoted
from indexer.index.catalogue import Filter
from indexer.text import names
from indexer.text.documents import Chapter, Document, Fragment, Kind
from indexer.text.sign_table import SignTable
from searcher.evidence.inputs import ScoringInputs

Given = TypeVar("Given", Chapter, Document)

GroupFinder = Callable[["Corpus", str], Chapter | None]
"""Gives the chapter that a name such as `group:K.123` stands for, and None for any other name."""


class _ChapterNames(NamedTuple):
    titles: dict[str, str]
    """By id."""
    aliases: dict[str, str]
    """Ids, by the loose spelling of their other names."""


def with_only(chapter: Chapter, siglum: str) -> Chapter:
    """The chapter as if it had only the manuscript of that siglum."""
    sigla = names.in_order(manuscript.siglum for manuscript in chapter.manuscripts)
    wanted = sigla[names.resolve(siglum, sigla, f"manuscript of {chapter.id}")]
    return msgspec.structs.replace(
        chapter, manuscripts=tuple(m for m in chapter.manuscripts if m.siglum == wanted)
    )


class Corpus:
    """The chapters and fragments that a search sees.

    Groups are made by searching a corpus, so it cannot import them. Whoever wants `group:K.123` to be
    a name hands in `find_group`.
    """

    def __init__(self, backend: Backend, find_group: GroupFinder | None = None) -> None:
        self.backend = backend
        self.inputs = ScoringInputs(backend)
        self._find_group = find_group

    def signs(self) -> SignTable | None:
        return self.backend.cache.remembered(
            "sign table", ["signs"], lambda: SignTable.stored(self.backend.documents)
        )

    def fetch_status(self) -> tuple[str, list[str]]:
        """The day of the last fetch, if any, and what it has still to get."""
        status = json.loads(self.backend.documents.get("fetch status") or "{}")
        return status.get("date", ""), status.get("missing", [])

    def titles(self) -> dict[str, str]:
        """Each chapter's name by its id."""
        return self._chapter_names().titles

    def _chapter_names(self) -> _ChapterNames:
        def read() -> _ChapterNames:
            found = _ChapterNames({}, {})
            for chapter in self.backend.documents.chapters(self._all_ids("chapter")):
                found.titles[chapter.id] = chapter.name
                for alias in chapter.aliases:
                    found.aliases[names.loose(alias)] = chapter.id
            return found

        return self.backend.cache.remembered("titles", ["chapter"], read)

    def passing(self, kind: Kind, only: Filter) -> Flags:
        """For each stored document of a kind, whether it passes the filter."""
        if kind == "chapter":
            return only.chapters(self._all_ids(kind))
        return only.fragments(self.backend.index.catalogue(), self._all_ids(kind))

    def ids(self, kind: Kind, only: Filter) -> list[str]:
        return list(compress(self._all_ids(kind), self.passing(kind, only)))

    def _all_ids(self, kind: Kind) -> list[str]:
        if kind == "chapter":
            return self.backend.documents.chapter_ids()
        return self.backend.index.fragment_ids()

    def has(self, id: str, kind: Kind) -> bool:
        """Whether a document of that kind is stored under exactly this id."""
        if kind == "chapter":
            return id in self.backend.documents.chapter_ids()
        return id in self.backend.index.fragment_ordinals()

    # Names. Each of these also takes a document, which need not be stored, and gives it back.

    def chapter(self, name: str | Chapter) -> Chapter:
        """A chapter, or a group in a chapter's place."""
        found = self.resolve(name, ["chapter"])
        assert isinstance(found, Chapter)
        return found

    def fragment(self, name: str | Fragment) -> Fragment:
        found = self.resolve(name, ["fragment"])
        assert isinstance(found, Fragment)
        return found

    def document(self, name: str | Document, first: Kind = "fragment") -> Document:
        """A document of the `first` kind, or else of the other."""
        return self.resolve(name, [first, _other(first)])

    def chapter_names(
        self, given: str | Given | Sequence[str | Given] | None, only: Filter
    ) -> list[str | Given]:
        """One name or several as a list, in which a title is replaced by the ids of all its versions.

        None stands for all chapters that pass the filter.
        """
        if given is None:
            return list(self.ids("chapter", only))
        listed: list[str | Given] = []
        for name in [given] if isinstance(given, str | Chapter | Fragment) else given:
            if isinstance(name, str) and not self.has(name, "chapter") and not self.has(name, "fragment"):
                listed += names.versions(name, self.titles()) or [name]
            else:
                listed.append(name)
        return listed

    def resolve(self, name: str | Document, kinds: Sequence[Kind]) -> Document:
        """The document that a name means, of the first of these kinds that has one. An exact id wins."""
        if not isinstance(name, str | Chapter | Fragment):
            raise TypeError(f"give a name or a document, not {name!r:.60}")
        if not isinstance(name, str):
            kind: Kind = "chapter" if isinstance(name, Chapter) else "fragment"
            if kind not in kinds:
                raise _wrong_kind(name.id, kind)
            return name
        for kind in kinds:
            if self.has(name, kind):
                return self._stored(name, kind)
        errors = []
        for kind in kinds:
            try:
                return self._loosely_named(name, kind)
            except UnknownName as error:
                errors.append(error)
        raise self._unknown(name, kinds, errors)

    def _stored(self, id: str, kind: Kind) -> Document:
        documents = self.backend.documents
        return next(documents.chapters([id])) if kind == "chapter" else next(documents.fragments([id]))

    def _loosely_named(self, name: str, kind: Kind) -> Document:
        """A group, or the document of which this is another spelling, an alias, a URL or a title."""
        ids, titles = self._all_ids(kind), None
        if kind == "chapter":
            if self._find_group and (group := self._find_group(self, name)):
                return group
            titles, aliases = self._chapter_names()
            if not names.spellings(name, ids) and names.loose(name) in aliases:
                return self._stored(aliases[names.loose(name)], kind)
        try:
            return self._stored(ids[names.resolve(name, ids, kind, titles)], kind)
        except UnknownName as error:
            date, _ = self.fetch_status()
            message = f"{error.message} in the data of {date}" if date else error.message
            raise type(error)(message, error.hint) from None

    def _unknown(self, name: str, kinds: Sequence[Kind], errors: list[UnknownName]) -> UnknownName:
        """One error for a name that was looked for among each of these kinds."""
        if len(kinds) == 1:
            other = _other(kinds[0])
            is_other = names.spellings(name, self._all_ids(other))
            if is_other and not names.spellings(name, self._all_ids(kinds[0])):
                return _wrong_kind(name, other)
            return errors[0]
        near_matches = [error.hint for error in errors if isinstance(error, MisspeltName)]
        message = ", and ".join(error.message for error in errors)
        return UnknownName(message, " ".join(near_matches) or errors[0].hint)


def _other(kind: Kind) -> Kind:
    return "fragment" if kind == "chapter" else "chapter"


def _wrong_kind(name: str, kind: Kind) -> UnknownName:
    """The error for a document of this kind, where one of the other is needed."""
    if kind == "fragment":
        group = f"For the text that it shares with other fragments, name group:{name}."
        hint = Hint(
            f"Name a chapter. {group}",
            terminal=f"`gabari identify {quoted(name)}` finds its chapter, and "
            f"`collate CHAPTER --with {quoted(name)}` tries it in one. {group}",
            python=f'`identify("{name}")` finds its chapter, and `collate(chapter, trying="{name}")` '
            f"tries it in one. {group}",
        )
    else:
        hint = Hint(
            "Name a fragment by its museum number.",
            terminal="The commands are: sweep CHAPTER, identify FRAGMENT, show FRAGMENT CHAPTER, "
            "review CHAPTER FRAGMENT DECISION.",
            python="The calls are: sweep(chapter), identify(fragment), align(fragment, chapter), "
            "review(chapter, fragment, decision).",
        )
    return UnknownName(f'"{name}" is a {kind}, not a {_other(kind)}', hint)
