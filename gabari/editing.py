"""An editor's say on a text: which tablets make a group, what it is called, and how its score is collated."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from gabari.adding import check_free
from gabari.storage import Storage
from indexer.core.errors import InputError, UnknownName
from indexer.core.wording import some_of
from indexer.text import names
from indexer.text.documents import Chapter, Kind, Manuscript
from searcher.alignment.line_ranges import line_names
from searcher.corpus import Corpus
from searcher.edition.collating import score_edition
from searcher.groups import texts
from searcher.groups.assembly import PREFIX
from searcher.review import editing
from searcher.review.accepted import as_reviewed
from searcher.review.decisions import names_of, reviewer_or_login
from searcher.review.editing import Change, Edit


class Edited(NamedTuple):
    """An edit that has just been made or undone, and what it has moved."""

    edit: Edit
    is_undone: bool
    come: list[str]
    gone: list[str]
    """Witnesses of the text."""
    parted: list[str]
    """The groups that were part of it until now."""

    def __str__(self) -> str:
        sentences = [f"{'Undone' if self.is_undone else 'Recorded'} for {self.edit.text}: {self.edit}."]
        if self.come:
            sentences.append(f"Now in it: {some_of(self.come)}.")
        if self.gone:
            sentences.append(f"No longer in it: {some_of(self.gone)}.")
        if self.parted:
            sentences.append(f"Now a group of its own: {some_of(self.parted)}.")
        return " ".join(sentences)


class Editor:
    """Makes decisions on one chapter or group. Each lasts when pieces are added, and can be undone."""

    def __init__(self, storage: Storage, name: str, reviewer: str | None) -> None:
        self._storage, self._name, self._reviewer = storage, name, reviewer_or_login(reviewer)

    def _record(
        self, chapter: Chapter, change: Change, name: str, line: str = "", other: tuple[str, str] = ("", "")
    ) -> Edited:
        edit = Edit(chapter.id, change, self._reviewer, datetime.now(UTC), name, line, *other)
        return self._made(edit)

    def _made(self, edit: Edit) -> Edited:
        return self._changed(lambda _: editing.record(self._storage.backend, edit), is_undone=False)

    def _changed(self, change: Callable[[Chapter], Edit], *, is_undone: bool) -> Edited:
        """Make a change to the text, and see what that has moved."""
        before = self._chapter()
        with self._storage.reading() as corpus:
            groups = _groups_beside(corpus, before)
        edit = change(before)
        with self._storage.reading() as corpus:
            after = as_reviewed(corpus, corpus.chapter(before.id))
            parted = names.in_order(_groups_beside(corpus, after) - groups)
        old, new = ({witness.siglum for witness in text.manuscripts} for text in (before, after))
        return Edited(edit, is_undone, names.in_order(new - old), names.in_order(old - new), parted)

    def _chapter(self) -> Chapter:
        with self._storage.reading() as corpus:
            return as_reviewed(corpus, corpus.chapter(self._name))

    def _group(self, corpus: Corpus, name: str) -> Chapter:
        if not texts.is_group((chapter := corpus.chapter(name)).id):
            raise InputError(f"{chapter.id} is a chapter, not a group", f"Name a group, as in {PREFIX}K.123.")
        return chapter

    def edits(self) -> list[Edit]:
        """Those that stand, in their order."""
        with self._storage.reading() as corpus:
            return editing.standing(corpus.backend, names_of(corpus.chapter(self._name)))

    def undo(self) -> Edited:
        """Take back the last edit, whoever made it."""
        backend, reviewer = self._storage.backend, self._reviewer
        return self._changed(lambda text: editing.undo(backend, names_of(text), reviewer), is_undone=True)

    def title(self, title: str) -> Edited:
        """Give a group a title, by which it can then be named."""
        with self._storage.reading() as corpus:
            chapter, title = self._group(corpus, self._name), " ".join(title.split())
            check_title(corpus, title, chapter.id)
        return self._record(chapter, "title", title)

    def merge(self, other: str) -> Edited:
        """Make one group of this one and another."""
        with self._storage.reading() as corpus:
            chapter, second = self._group(corpus, self._name), texts.named(corpus, other)
        if second.id == chapter.id:
            raise InputError(f"{other} is in {chapter.id} already", "Name another group.")
        return self._record(chapter, "merge", second.id)

    def split(self, line: str) -> Edited:
        """Cut a group in two, before this line of its score."""
        with self._storage.reading() as corpus:
            chapter = self._group(corpus, self._name)
            text = texts.named(corpus, chapter.id)
            source = _first_source(corpus, chapter.id, line, [part.fragment for part in text.parts])
            edit = Edit(chapter.id, "split", self._reviewer, datetime.now(UTC), *source)
            if len(texts.split(corpus, text.found, edit)) < 2:
                raise InputError(
                    f"no tablet lies mostly on each side of line {line}",
                    "Choose another line, or leave a piece out.",
                )
        return self._made(edit)

    def leave_out(self, witness: str) -> Edited:
        """Leave a witness out of the text."""
        chapter = self._chapter()
        if len(chapter.manuscripts) < 2:
            raise InputError(f"{chapter.id} has only one witness", "Add another before you leave it out.")
        return self._record(chapter, "leave out", _witness(chapter, witness).siglum)

    def base(self, witness: str) -> Edited:
        """Choose the witness whose lines and spellings the score follows, where it is preserved."""
        chapter = self._chapter()
        return self._record(chapter, "base", _witness(chapter, witness).siglum)

    def pin(self, witness: str, witness_line: str, line: str) -> Edited:
        """Set a witness's line, named by its label (`o 3'`), under a line of the score."""
        chapter = self._chapter()
        own = _witness(chapter, witness)
        with self._storage.reading() as corpus:
            others = [one.siglum for one in chapter.manuscripts if one is not own]
            other = _first_source(corpus, chapter.id, line, others)
        return self._record(chapter, "pin", own.siglum, _line(own, witness_line), other)


def _groups_beside(corpus: Corpus, text: Chapter) -> set[str]:
    """The ids of the other groups. An edit of a chapter changes none, and must not wait for them."""
    if not texts.is_group(text.id):
        return set()
    return {group.id for group in texts.group_texts(corpus)} - {text.id}


def check_title(corpus: Corpus, title: str, group: str, kept: tuple[Kind, str] | None = None) -> None:
    """Refuse a title that is the name or number of any text but this group, or its `kept` chapter."""
    if ":" in title and title.partition(":")[0].strip().lower() in ("group", "series"):
        raise InputError(
            f'"{title}" cannot be a title', "Choose one that does not start as a group's id does."
        )
    check_free(corpus, title, kept)
    if texts.names_a_group(corpus, title) and (other := texts.named(corpus, title).id) != group:
        raise InputError(f'{other} is called "{title}" already', "Choose another title.")


def _witness(chapter: Chapter, name: str) -> Manuscript:
    sigla = names.in_order(witness.siglum for witness in chapter.manuscripts)
    siglum = sigla[names.resolve(name, sigla, f"witness of {chapter.id}")]
    return next(witness for witness in chapter.manuscripts if witness.siglum == siglum)


def _line(witness: Manuscript, typed: str) -> str:
    """The name of the line that is meant. Its side and its prime can be left out where that is clear."""
    full = line_names(witness)
    labels = list(witness.labels) or full
    wanted = " ".join(typed.split()).casefold().replace("′", "'").replace("’", "'")
    for forms in (full, labels, [label.rstrip("'") for label in labels]):
        fitting = [name for name, form in zip(full, forms, strict=True) if form.casefold() == wanted]
        if len(fitting) == 1:
            return fitting[0]
    raise UnknownName(
        f'"{typed}" is not exactly one line of {witness.siglum}',
        f'Name it as the score does, from "{full[0]}" to "{full[-1]}".',
    )


def _first_source(corpus: Corpus, text: str, line: str, sigla: Sequence[str]) -> tuple[str, str]:
    """One of these witnesses that begins a line in this line of the score, and the name of its own line."""
    edition = score_edition(corpus, text, (), line, sign_names=True)
    if len(edition.lines) != 1:
        raise InputError(f'"{line}" is not one line of the score', "Give a single line's number.")
    for n, own in edition.lines[0].beginnings:
        witness = edition.witnesses[n].text
        if witness.siglum in sigla:
            return witness.siglum, line_names(witness)[own]
    raise InputError(f"no other witness begins a line at line {line}", "Choose a line that one has.")
