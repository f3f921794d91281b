"""Dropped files: saying what they would change, and adding them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gabari.adding import Added
from gabari.photographs import Photo, by_tablet
from gabari.previewing import Content, Preview
from gabari.web.context import Files, bench, check_seen, uploaded, workspace
from gabari.web.jobs import Outcome
from gabari.web.notices import changing
from gabari.web.photos import start_reading
from gabari.workspace import Workspace
from indexer.core.errors import InputError, Problem, WorkspaceError
from indexer.core.progress import Progress
from indexer.core.wording import counted, some_of
from indexer.text.documents import Chapter, Kind

routes = Blueprint("drops", __name__, url_prefix="/drop")


@contextmanager
def _on_disk(files: Files, problems: list[Problem]) -> Iterator[list[Path]]:
    """The files in a folder that goes again. Errors, and `problems` after the block, do not name that."""
    with TemporaryDirectory() as folder:
        within = re.compile(re.escape(folder) + r"[/\\]\d+[/\\]")
        paths = [Path(folder, str(number), name) for number, (name, _) in enumerate(files)]
        for path, (_, data) in zip(paths, files, strict=True):
            path.parent.mkdir()
            path.write_bytes(data)
        try:
            yield paths
        except InputError as error:
            raise type(error)(within.sub("", error.message), error.hint) from None
    problems[:] = [
        replace(p, file=within.sub("", p.file), message=within.sub("", p.message)) for p in problems
    ]


def _texts_as() -> Kind | None:
    kinds: dict[str, Kind] = {"fragment": "fragment", "chapter": "chapter"}
    return kinds.get(request.form.get("texts_as", ""))


def in_words(batch: Added | Preview, new: str, changed: str) -> list[str]:
    """A sentence for the new and one for the changed texts of each kind, and one for the unchanged."""
    stored, sentences = batch.stored, []
    titles = {("chapter", one.id): one.name for one in batch.documents if isinstance(one, Chapter)}
    for verb, documents in ((new, stored.new), (changed, stored.changed)):
        for kind in ("chapter", "fragment"):
            if names := [titles.get((kind, id)) or id for own_kind, id in documents if own_kind == kind]:
                sentences.append(f"{verb} {counted(len(names), kind)}: {some_of(names)}.")
    if stored.unchanged:
        sentences.append(f"{counted(len(stored.unchanged), 'text')} unchanged.")
    return sentences


@routes.post("/preview")
def preview() -> str:
    problems: list[Problem] = []
    with _on_disk(uploaded(), problems) as paths:
        found = workspace().texts.preview(paths, texts_as=_texts_as())
        problems += found.problems
    photos = [Photo(path.name, b"") for path in found.files.get(Content.PHOTOS, [])]
    has_others = bool(found.files.keys() & {Content.SIGNS, Content.DECISIONS, Content.EDITS, Content.PHOTOS})
    return render_template(
        "preview.html",
        found=replace(found, problems=problems),
        texts_as=_texts_as() or "",
        changes=in_words(found, "This adds", "This replaces"),
        tablets=list(by_tablet(photos)),
        has_effect=bool(found.stored.new or found.stored.changed or has_others),
    )


@routes.post("")
def drop() -> ResponseReturnValue:
    files, form, texts_as = uploaded(), request.form.to_dict(), _texts_as()
    check_seen(form["seen"])

    def work(progress: Progress) -> Outcome:
        problems: list[Problem] = []
        if form["action"] == "fetch":
            problems += workspace().fetch(quick=True, server=bench().ebl, progress=progress)
        with _on_disk(files, problems) as paths:
            found = workspace().texts.preview(paths, texts_as=texts_as)
            outcome = _restore(found) if form["action"] == "restore" else _add(found, form, progress)
            problems += outcome.problems
        return replace(outcome, problems=problems)

    title = files[0][0] if len(files) == 1 else counted(len(files), "file")
    return changing(("drop", hash(tuple(files))), title, work)


def _restore(found: Preview) -> Outcome:
    backups = found.files.get(Content.BACKUP, [])
    if len(backups) != 1 or len(found.files) > 1:
        raise InputError("a backup is restored by itself", "Drop just that one file.")
    ws = workspace()
    try:
        ws.version()
    except WorkspaceError:
        ws.close()  # a damaged record is moved aside
    # Other pages go on using the open workspace, which follows its record.
    with Workspace(ws.folder) as other:
        earlier = other.restore_backup(backups[0])
    kept = f" What the workspace held before is kept as {earlier}." if earlier else ""
    return Outcome(f"The backup is restored.{kept}", link=url_for("pages.home"))


def _add(found: Preview, form: dict[str, str], progress: Progress) -> Outcome:
    if found.unsigned and not form.get("reviewer", "").strip():
        raise InputError(f"{found.unsigned[0]} names no reviewer", "Drop it again, and say whose it is.")
    files, outcomes = found.files, []
    if files.keys() & {Content.SIGNS, Content.CHAPTERS, Content.FRAGMENTS}:
        added = workspace().add(
            signs=files[Content.SIGNS][-1] if Content.SIGNS in files else None,
            chapters=files.get(Content.CHAPTERS, []),
            fragments=files.get(Content.FRAGMENTS, []),
            progress=progress,
        )
        outcomes.append(outcome_of(added))
    sheets = [*files.get(Content.DECISIONS, []), *files.get(Content.EDITS, [])]
    if signed := [sheet for sheet in sheets if sheet not in found.unsigned]:
        outcomes.append(_import(signed, None))
    if found.unsigned:
        outcomes.append(_import(found.unsigned, form["reviewer"]))
    if photos := [Photo(path.name, path.read_bytes()) for path in files.get(Content.PHOTOS, [])]:
        outcomes.append(
            _add_tablet(photos) if form.get("photos_as") == "one" else _keep_all(photos, progress)
        )
    return Outcome(
        " ".join(outcome.message for outcome in outcomes).strip(),
        [problem for outcome in outcomes for problem in outcome.problems],
        link=outcomes[-1].link if outcomes else "",
        undo=outcomes[0].undo if len(outcomes) == 1 else None,
    )


def outcome_of(added: Added) -> Outcome:
    """What an addition of texts has to tell, and how it is undone."""

    def undo(progress: Progress) -> Outcome:
        workspace().texts.undo(added, progress=progress)
        return Outcome("The workspace is as it was before the addition.")

    sentences = in_words(added, "Added", "Replaced")
    if added.earlier_signs is not None:
        sentences.insert(0, "Added the sign table.")
    has_changed = added.stored.new or added.stored.changed or added.earlier_signs is not None
    return Outcome(
        " ".join(sentences) or "No text was added.", added.problems, undo=undo if has_changed else None
    )


def _import(sheets: Sequence[Path], reviewer: str | None) -> Outcome:
    done = workspace().import_decisions(sheets, reviewer=reviewer)
    unread = f" These columns were not read: {', '.join(done.unread_columns)}." if done.unread_columns else ""
    return Outcome(f"{done}{unread}", done.problems)


def _add_tablet(photos: list[Photo]) -> Outcome:
    tablet = bench().photographs().receive(photos)
    start_reading(tablet.id)
    return Outcome(f"The photos are those of {tablet.reading.id}.", link=url_for("photos.page", id=tablet.id))


def _keep_all(photos: list[Photo], progress: Progress) -> Outcome:
    done = bench().photographs().add(photos, progress=progress)
    sentences = []
    if done.added:
        sentences.append(f"Read and kept {counted(len(done.added), 'tablet')}: {some_of(done.added)}.")
    if done.unchanged:
        sentences.append(f"Here already, and left as they are: {some_of(done.unchanged)}.")
    return Outcome(" ".join(sentences), done.problems, link=url_for("photos.listing"))
