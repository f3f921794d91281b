"""The Python API. It has every default and hands each job to a stage; commands and pages only call it.

Stages that a sweep does not need are imported by the methods that use them, to keep start-up short.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, Unpack

from gabari import defaults
from gabari.photos import Readings, read_queries
from gabari.storage import State, Storage, temporary_storage
from indexer.arrays.ragged import Doubles
from indexer.background import ngram_model
from indexer.core.errors import Problem
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.ebl.site import CROPPED_SIGNS, PHOTOS_AT_ONCE
from indexer.index.catalogue import Filter
from indexer.store import history
from indexer.store.history import Version
from indexer.text.documents import Chapter, Document, Fragment, Kind
from indexer.text.sign_table import SignTable
from searcher.corpus import Corpus, with_only
from searcher.groups import assembly, group, listing
from searcher.groups.chains import chains
from searcher.groups.group import Group
from searcher.groups.texts import named as named_group
from searcher.results import Alignment, Queue, Queues
from searcher.review import deciding, decisions, editing, export_log, reviewed_search
from searcher.review.accepted import as_reviewed
from searcher.review.cited import flag_cited
from searcher.review.deciding import Seen
from searcher.review.decisions import Decision, reviewer_or_login
from searcher.review.editing import Edit
from searcher.review.finds import Find, finds
from searcher.search.overlap import Overlap
from searcher.search.settings import Options, Settings
from searcher.status import Status, status

if TYPE_CHECKING:
    from classifier.reading.correcting import Correcting
    from classifier.reading.ingest import Added as AddedPhotos
    from classifier.reading.reader import Reader
    from gabari.adding import Added
    from gabari.combined_search import Found
    from gabari.editing import Editor
    from gabari.photographs import Photographs
    from gabari.revising import Texts
    from indexer.backends.opensearch import Share
    from indexer.ebl.crops import Crops
    from indexer.ebl.fetch import Server
    from searcher.edition.collating import Outline
    from searcher.edition.concordance import Concordance
    from searcher.edition.score_edition import ScoreEdition, ScoreLine
    from searcher.evaluation import Evaluation, Test
    from searcher.evaluation.holdout import Part
    from searcher.exchange.contents import Candidate, ExportContents
    from searcher.exchange.import_decisions import Imported
    from searcher.joins.side_by_side import SideBySide
    from searcher.render.export import Exported
    from searcher.tablet.proposals import (
        Annotated,
        ParallelLine,
        Proposals,
        ProposedGenre,
        Restoration,
        Transliteration,
    )

Chapters = str | Chapter | Sequence[str | Chapter]

Shown = TypeVar("Shown", Fragment, Alignment)
EVERYTHING = Filter()
PAPERS_OVERLAP = Overlap()


class Workspace:
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead.

    A method that wants a document takes its name or the document itself, which need not be stored.
    Every method that returns queues takes the same `Options`.
    """

    def __init__(self, folder: PathName = defaults.WORKSPACE, opensearch: str | None = None) -> None:
        self.folder = Path(folder)
        self.opensearch = opensearch
        self._storage = Storage(self.folder, opensearch)

    @classmethod
    @contextmanager
    def _scratch(cls, documents: Sequence[Document]) -> Iterator[Self]:
        """A workspace that holds only these documents, and leaves nothing behind."""
        with temporary_storage(documents) as storage:
            workspace = cls(storage.folder)
            workspace._storage = storage
            yield workspace

    def close(self) -> None:
        """Let go of the workspace's files. They are opened again if it is used further."""
        self._storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # What it holds

    def exists(self) -> bool:
        """Whether there is anything to open: a record in the folder, or a cluster."""
        return bool(self.opensearch) or self._storage.exists()

    def version(self) -> State:
        """A value that changes whenever a result may."""
        return self._storage.state()

    def status(self) -> Status:
        with self._storage.reading() as corpus:
            return status(corpus)

    def signs(self) -> SignTable | None:
        """The sign table, once it has been fetched or added."""
        if not self.exists():
            return None
        with self._storage.reading() as corpus:
            return corpus.signs()

    def language(self) -> Callable[[Sequence[Sequence[str]]], Doubles] | None:
        """The corpus's sign language model, if there are transliterations to learn it from."""
        if not self.exists():
            return None
        with self._storage.reading() as corpus:
            counts = corpus.backend.index.background()
        return partial(ngram_model.language_odds, counts) if ngram_model.size(counts) else None

    def document(self, name: str, *, first: Kind = "fragment") -> Document:
        with self._storage.reading() as corpus:
            return corpus.document(name, first)

    def chapter(self, name: str, *, manuscript: str | None = None) -> Chapter:
        """With `manuscript`, the chapter as if it had only the one of that siglum."""
        with self._storage.reading() as corpus:
            return with_only(corpus.chapter(name), manuscript) if manuscript else corpus.chapter(name)

    def fragment(self, name: str) -> Fragment:
        with self._storage.reading() as corpus:
            return corpus.fragment(name)

    def chapters(self, ids: Iterable[str]) -> list[Chapter]:
        """The stored chapters among these exact ids."""
        with self._storage.reading() as corpus:
            return list(corpus.backend.documents.chapters(ids))

    def fragments(self, ids: Iterable[str]) -> list[Fragment]:
        """The stored fragments among these exact ids."""
        with self._storage.reading() as corpus:
            return list(corpus.backend.documents.fragments(ids))

    def ids(self, kind: Kind, *, only: Filter = EVERYTHING) -> list[str]:
        with self._storage.reading() as corpus:
            return corpus.ids(kind, only)

    def titles(self) -> dict[str, str]:
        """Each chapter's name by its id."""
        with self._storage.reading() as corpus:
            return dict(corpus.titles())

    def missing(self) -> list[str]:
        """What an unfinished fetch has still to get."""
        with self._storage.reading() as corpus:
            return corpus.fetch_status()[1]

    # Adding, removing and restoring documents

    def add(
        self,
        *,
        chapters: Paths = (),
        fragments: Paths = (),
        signs: PathName | None = None,
        name: str | None = None,
        strict: bool = False,
        progress: Progress = silent,
    ) -> "Added":
        """Add or replace what the files hold. With `strict`, any fault adds nothing.

        `name` makes one chapter of that name from all the witnesses in `chapters`.
        """
        from gabari.adding import add_files

        return add_files(
            self._storage, chapters, fragments, signs, name=name, strict=strict, progress=progress
        )

    def put(self, documents: Iterable[Document]) -> None:
        """Add or replace documents that are already in memory. They are checked as a file's would be."""
        from gabari.adding import put

        put(self._storage, list(documents))

    def keep(self, fragment: Fragment, name: str) -> Fragment:
        """Store a pasted text or a reading under a name. It replaces only a reading of the same photos."""
        from gabari.adding import keep

        return keep(self._storage, fragment, name)

    def remove(self, *ids: str, kind: Kind | None = None) -> list[str]:
        """Delete fragments and chapters, all or none. Decisions on them stay. Returns their ids."""
        record = self._storage.record  # opened first, since `writing` would create a missing one
        with self._storage.writing():
            return history.remove(record, ids, kind)

    def history(self, id: str | None = None, *, kind: Kind | None = None) -> list[Version]:
        """The earlier versions of one document, or of all that were replaced or removed."""
        with self._storage.record.transaction(write=False):
            return history.versions(self._storage.record, id, kind)

    def restore(self, id: str, version: int | None = None, *, kind: Kind | None = None) -> Version:
        """Bring back an earlier version, by default the last, and return it."""
        record = self._storage.record
        with self._storage.writing():
            return history.restore(record, id, version, kind)

    @property
    def texts(self) -> "Texts":
        """For the workbench: editing and renaming texts, and previewing and undoing an addition."""
        from gabari.revising import Texts

        return Texts(self._storage)

    def backup(self, path: PathName) -> Path:
        """Copy the record into one file, safely at any time. In a folder, the file is named by the time."""
        return self._storage.record.backup(Path(path))

    def restore_backup(self, path: PathName) -> Path | None:
        """Bring back all that a backup holds. Returns the file that keeps what was here, if anything was."""
        from indexer.store import backups

        self.close()
        return backups.restore(Path(path), self.folder)

    # Fetching from eBL

    def fetch(
        self,
        ids: Sequence[str] = (),
        *,
        quick: bool = False,
        full: bool = False,
        machine_read: bool = False,
        trust_lists: bool = False,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> list[Problem]:
        """Bring these documents, or all of eBL, up to date. Each step is saved as it is done."""
        from gabari.adding import fragments_in_queues
        from indexer.ebl.fetch import EBL, fetch

        problems = fetch(
            self._storage.created(),
            ids,
            quick=quick,
            full=full,
            machine_read=machine_read,
            trust_lists=trust_lists,
            in_queues=partial(fragments_in_queues, self._storage, progress),
            server=server or EBL,
            progress=progress,
            tell=tell,
        )
        self._storage.update_arrays(progress, bulk=not ids)
        return problems

    def fetch_photos(
        self,
        ids: Sequence[str] = (),
        *,
        prefix: str = "",
        limit: int = PHOTOS_AT_ONCE,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> tuple[list[Path], list[Problem]]:
        """Download these fragments' photos or, without ids, untransliterated ones, for `add_photos`."""
        from indexer.ebl.fetch import EBL, fetch_photos

        return fetch_photos(
            self._storage.created(),
            ids,
            prefix=prefix,
            limit=limit,
            server=server or EBL,
            progress=progress,
            tell=tell,
        )

    def fetch_crops(
        self,
        folder: PathName,
        signs: Sequence[str] = (),
        *,
        limit: int = CROPPED_SIGNS,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> "tuple[Crops, list[Problem]]":
        """Download eBL's annotated crops of these signs, or of the commonest, as a dataset for a model."""
        from indexer.ebl.fetch import EBL, fetch_crops

        return fetch_crops(
            self._storage.created(),
            Path(folder),
            signs,
            limit=limit,
            server=server or EBL,
            progress=progress,
            tell=tell,
        )

    # Reading files and photos

    def add_photos(
        self, paths: Paths, *, model: PathName | None = None, progress: Progress = silent
    ) -> "AddedPhotos":
        """Add photos as machine-read fragments, but for those that are here already, unchanged."""
        from classifier.reading.ingest import add
        from classifier.reading.reader import Reader

        # The workspace's own language model: a cluster is filled from here, so it may still be empty.
        reader = Reader(model, Workspace(self.folder).language())
        added = add(self._storage.created(), reader, as_paths(paths), progress)
        if added.added or added.unchanged:
            self._storage.update_arrays(progress)
        return added

    def read(
        self,
        paths: Paths = (),
        *,
        text: str | None = None,
        model: PathName | None = None,
        turn: int | None = None,
        progress: Progress = silent,
    ) -> Readings:
        """The fragments in files, photos or a pasted transliteration, to search with. Nothing is added."""
        return read_queries(as_paths(paths), text, self.signs(), self.language, model, turn, progress)

    def photographs(self, *, model: PathName | None = None) -> "Photographs":
        """For the workbench: the tablets whose photos the workspace keeps, with their corrections."""
        from gabari.photographs import Photographs

        def reader() -> "Reader":
            from classifier.reading.reader import Reader

            return Reader(model, self.language(), self.signs())

        return Photographs(self._storage, reader)

    def correcting(self, reading: Fragment, *, model: PathName | None = None) -> "Correcting":
        """A photo's reading, to look at sign by sign, to correct, and to write as ATF or as boxes."""
        from classifier.reading.correcting import Correcting
        from classifier.reading.reader import Reader

        return Correcting(Reader(model, self.language(), self.signs()), reading)

    # Searching, aligning and evaluating

    def sweep(
        self, chapter: str | Chapter, *, progress: Progress = silent, **options: Unpack[Options]
    ) -> Queue:
        """The fragments that most likely copy a chapter: by default, every strong and possible hit."""
        with self._storage.reading() as corpus:
            (swept,) = reviewed_search.sweep(corpus, [chapter], Settings.of(options), progress)
            return swept.queue

    def sweep_many(
        self,
        chapters: Chapters | None = None,
        *,
        manuscript: str | None = None,
        progress: Progress = silent,
        **options: Unpack[Options],
    ) -> Queues:
        """A queue for each of these chapters, or of all, on all cores. A title stands for all its versions.

        With `manuscript`, each chapter is swept as if it had only the one of that siglum.
        """
        settings = Settings.of(options)
        with self._storage.reading() as corpus:
            queries = corpus.chapter_names(chapters, settings.only)
            if manuscript:
                queries = [with_only(corpus.chapter(query), manuscript) for query in queries]
            return Queues(swept.queue for swept in reviewed_search.sweep(corpus, queries, settings, progress))

    def identify(self, fragment: str | Fragment, **options: Unpack[Options]) -> Queue:
        """The chapters that a fragment most likely copies. None is hidden."""
        settings = Settings.of(options, top=defaults.TOP)
        with self._storage.reading() as corpus:
            queue = reviewed_search.identify(corpus, corpus.fragment(fragment), settings)
            return export_log.without_exported(corpus.backend, queue, settings)

    def similar(self, document: str | Document, **options: Unpack[Options]) -> Queue:
        """The fragments most like a fragment, or the chapters most like a chapter."""
        settings = Settings.of(options, top=defaults.TOP)
        with self._storage.reading() as corpus:
            queue = reviewed_search.similar(corpus, corpus.document(document), settings)
            return export_log.without_exported(corpus.backend, queue, settings)

    def search(self, text: str, *, variants: bool = False, top: int | None = None) -> "Found":
        """Try a text as a name, a title, a phrase and a fragment. The keywords are those of `find`."""
        from gabari.combined_search import search

        with self._storage.reading() as corpus:
            return search(corpus, text, variants=variants, top=top)

    def align(self, fragment: str | Fragment, chapter: str | Document) -> Alignment:
        """A fragment beside a chapter's manuscripts, sign by sign."""
        with self._storage.reading() as corpus:
            found = reviewed_search.align(
                corpus, corpus.fragment(fragment), corpus.document(chapter, "chapter")
            )
            return replace(found, signs=corpus.signs())

    def overlap(
        self, document: str | Document, query: str | Document, score: Overlap = PAPERS_OVERLAP
    ) -> float:
        """The paper's score of any two documents."""
        with self._storage.reading() as corpus:
            return score.between(corpus.backend, *reviewed_search.as_compared(corpus, document, query))

    def shared_shingles(
        self, document: str | Document, query: str | Document, score: Overlap = PAPERS_OVERLAP
    ) -> tuple[str, ...]:
        """The shingles that make up that score, longest first."""
        with self._storage.reading() as corpus:
            document, query = reviewed_search.as_compared(corpus, document, query)
            return score.shared(query, [document])[0]

    def evaluate(
        self,
        *,
        tests: "Collection[Test] | None" = None,
        seed: int = 1,
        part: "Part" = "all",
        progress: Progress = silent,
    ) -> "Evaluation":
        """How well gabari finds this workspace's manuscripts and joins, once they are hidden."""
        from searcher.evaluation import evaluate

        return evaluate(Corpus(self._storage.embedded), self._scratch, tests, seed, part, progress)

    # All pairs, groups and chains

    def similar_all(self, *, progress: Progress = silent, **options: Unpack[Options]) -> Queues:
        """A queue for each fragment that has duplicates: by default, the strong and possible ones."""
        settings = Settings.of(options)
        with self._storage.reading() as corpus:
            queues = (flag_cited(corpus, queue) for queue in listing.queues(corpus, settings, progress))
            return Queues(export_log.without_exported(corpus.backend, queue, settings) for queue in queues)

    def groups(
        self,
        fragment: str | None = None,
        *,
        called: str = "",
        only: Filter = EVERYTHING,
        progress: Progress = silent,
    ) -> list[Group]:
        """The texts that several fragments carry, the most promising first; or those of one fragment.

        `series:K.1` stands for all groups of a series. `called` keeps those with that text in their names.
        """
        with self._storage.reading() as corpus:
            return group.groups(corpus, fragment, only, called, progress)

    def edit(self, text: str, *, reviewer: str | None = None) -> "Editor":
        """For an editor's decisions on a group or a chapter: its title and extent, and how it is collated."""
        from gabari.editing import Editor

        return Editor(self._storage, text, reviewer)

    def moved_by(self, fragment: str, other: str, *, progress: Progress = silent) -> list[str]:
        """The further fragments whose group the decisions on these two have changed."""
        with self._storage.reading() as corpus:
            return assembly.moved_by(corpus, fragment, other, progress)

    def links(self, name: str) -> Queue:
        """The pairs that hold a group together."""
        with self._storage.reading() as corpus:
            return flag_cited(corpus, group.holding_together(corpus, name))

    def keep_group(self, name: str, title: str, *, progress: Progress = silent) -> Chapter:
        """Store a group as a chapter, whose id and name are the title."""
        from gabari.editing import check_title

        with self._storage.reading() as corpus:
            chapter = group.as_kept(corpus, name, title, progress)
            check_title(corpus, chapter.id, named_group(corpus, name).id, ("chapter", chapter.id))
        self.put([chapter])
        return chapter

    def chains(self, chapter: str | Queue, *, only: Filter = EVERYTHING) -> Queue:
        """The fragments that overlap no manuscript but duplicate a strong hit, each row's `query`."""
        queue = self.sweep(chapter) if isinstance(chapter, str) else chapter
        with self._storage.reading() as corpus:
            whole = as_reviewed(corpus, corpus.chapter(queue.query))
            return Queue(queue.query, queue.title, chains(corpus, whole, queue, only))

    # Help with any tablet. With `sign_names`, no readings are proposed for bare signs.

    def parallels(
        self, fragment: str | Fragment, *, top: int | None = None, sign_names: bool = False
    ) -> "Annotated[ParallelLine]":
        """For each line, the other places where it stands, the closest first. `top` lists weak ones too."""
        from searcher.tablet.parallels import parallels
        from searcher.tablet.study import Study

        with self._storage.reading() as corpus:
            return parallels(Study(corpus, corpus.fragment(fragment), sign_names=sign_names), top)

    def gaps(
        self, fragment: str | Fragment, *, top: int | None = None, sign_names: bool = False
    ) -> "Annotated[Restoration]":
        """For each break, proposed restorations with their sources. `top` lists unlikely ones too."""
        from searcher.tablet.restorations import restorations
        from searcher.tablet.study import Study

        with self._storage.reading() as corpus:
            return restorations(Study(corpus, corpus.fragment(fragment), sign_names=sign_names), top)

    def transliterate(self, fragment: str | Fragment, *, sign_names: bool = False) -> "Transliteration":
        """A tablet with proposed readings and word division for its bare signs. Nothing is stored."""
        from searcher.tablet.study import Study

        with self._storage.reading() as corpus:
            return Study(corpus, corpus.fragment(fragment), sign_names=sign_names).transliteration

    def with_readings(self, shown: Shown) -> Shown:
        """A fragment or an alignment with proposed readings, marked. It is only for showing."""
        from searcher.tablet.display import read_alignment, read_fragment

        with self._storage.reading() as corpus:
            return (
                read_fragment(corpus, shown) if isinstance(shown, Fragment) else read_alignment(corpus, shown)
            )

    def genre(
        self,
        fragments: str | Fragment | Sequence[str | Fragment] | None = None,
        *,
        top: int | None = None,
        proposed: str = "",
        only: Filter = EVERYTHING,
        progress: Progress = silent,
    ) -> "Proposals[ProposedGenre]":
        """The likely genre and series of fragments. For None: of all that pass `only`, the surest first.

        `proposed` keeps the paths that have that text.
        """
        from searcher.tablet.genres import genres, of_corpus

        with self._storage.reading() as corpus:
            if fragments is None:
                return of_corpus(corpus, only, top, proposed, progress)
            named = [fragments] if isinstance(fragments, str | Fragment) else fragments
            return genres(corpus, named, top, proposed, progress)

    # Join suggestions

    def joins(
        self, query: str | Document | None = None, *, progress: Progress = silent, **options: Unpack[Options]
    ) -> Queue:
        """Other pieces that may belong to a fragment's tablet, weak ones too.

        For a chapter or a group: the best pairs among its manuscripts and hits. For None: the corpus's best.
        """
        from searcher.joins.suggestions import suggestions

        settings = Settings.of(options, top=defaults.joins_listed(of_all=query is None))
        with self._storage.reading() as corpus:
            queue = suggestions(corpus, None if query is None else corpus.document(query), settings, progress)
            return export_log.without_exported(corpus.backend, queue, settings)

    def side_by_side(self, fragment: str | Fragment, other: str | Fragment) -> "SideBySide":
        """How the lines of two fragments would meet at a break, or why they cannot join."""
        from searcher.joins.side_by_side import side_by_side

        with self._storage.reading() as corpus:
            return side_by_side(corpus, corpus.fragment(fragment), corpus.fragment(other))

    # Phrases and score editions

    def find(
        self,
        pattern: str,
        *,
        variants: bool = False,
        restored: bool = True,
        machine_read: bool = True,
        only: Filter = EVERYTHING,
        top: int | None = None,
    ) -> "Concordance":
        """Every place where these signs stand. With `top`, so many are listed and all are counted."""
        from searcher.edition.concordance import Wanted, concordance

        wanted = Wanted(only=only, variants=variants, restored=restored, machine_read=machine_read, top=top)
        with self._storage.reading() as corpus:
            return concordance(corpus, pattern, wanted)

    def collate(
        self,
        chapter: str | Chapter,
        *,
        lines: str | None = None,
        trying: str | Fragment | Sequence[str | Fragment] = (),
        output: PathName | None = None,
        sign_names: bool = False,
    ) -> "ScoreEdition":
        """The score edition of a chapter or group, with its accepted pieces and those that one is `trying`.

        `lines` selects, as in "20-45". An `output` ends in .html, .docx, .tex, .atf or .txt.
        """
        from searcher.edition.collating import score_edition
        from searcher.edition.writing import write_edition
        from searcher.render.credit import credit

        with self._storage.reading() as corpus:
            edition = score_edition(corpus, chapter, trying, lines, sign_names=sign_names)
            source = credit(corpus)
        if output is not None:
            write_edition(edition, source, Path(output))
        return edition

    def outline(self, chapter: str, *, lines: str | None = None) -> "Outline":
        """For the workbench: the same score, of which each page has only its own lines `laid_out`."""
        from searcher.edition.collating import outline

        with self._storage.reading() as corpus:
            return outline(corpus, chapter, (), lines)

    def laid_out(self, outline: "Outline", lines: "Sequence[ScoreLine]") -> "ScoreEdition":
        with self._storage.reading() as corpus:
            return outline.laid_out(corpus, lines)

    # Queues for experts, and their decisions

    def candidates(
        self,
        *queries: str | Document,
        related: bool = False,
        joins: bool = False,
        progress: Progress = silent,
        **options: Unpack[Options],
    ) -> "ExportContents":
        """What `export` would write: the hits of chapters, groups or fragments, each with its alignment.

        `related` adds a chapter's chains, and the pairs that hold a group together. `joins`: see `export`.
        """
        from searcher.exchange.contents import gather, listed

        settings = Settings.of(options, top=defaults.joins_listed(of_all=not queries) if joins else None)
        with self._storage.reading() as corpus:
            named, pairs = listed(corpus, queries, joins, settings, progress)
            return gather(corpus, named, settings, progress, pairs, related=related)

    def all_candidates(self, *, progress: Progress = silent) -> "ExportContents":
        """The same for all chapters. After a decision, only its chapter is swept again."""
        from searcher.exchange.best_hits import all_candidates

        with self._storage.reading() as corpus:
            return all_candidates(corpus, progress)

    def last_candidates(self) -> "ExportContents | None":
        """What `all_candidates` last gave, less the hits that have been decided since. It sweeps nothing."""
        from searcher.exchange.best_hits import last_candidates

        with self._storage.reading() as corpus:
            return last_candidates(corpus)

    def candidate(self, fragment: str, other: str, *, progress: Progress = silent) -> "Candidate":
        """The same for one fragment beside a chapter, a group or another fragment, whatever their score."""
        from searcher.exchange.contents import candidate

        with self._storage.reading() as corpus:
            return candidate(corpus, corpus.fragment(fragment), corpus.document(other, "chapter"), progress)

    def export(
        self,
        chapters: Chapters | None,
        output: PathName,
        *,
        joins: bool = False,
        pairs: Collection[tuple[str, str]] | None = None,
        progress: Progress = silent,
        **options: Unpack[Options],
    ) -> "Exported":
        """Write queues as a page (.html), a workbook (.xlsx) or a table (.csv).

        `chapters` are those of `sweep_many`; a fragment among them gets its duplicates. With `joins`, the
        queues are the join suggestions; for None, those of the whole corpus. `pairs` keeps only the rows of
        these chapters and fragments.
        """
        from classifier.images import open_photo
        from searcher.exchange.contents import listed
        from searcher.render.export import export

        settings = Settings.of(options, top=defaults.joins_listed(of_all=not chapters) if joins else None)
        in_colour = partial(open_photo, mode="RGB")
        with self._storage.reading() as corpus:
            named, partners = listed(corpus, chapters, joins, settings, progress)
            done, held = export(corpus, named, Path(output), settings, in_colour, progress, partners, pairs)
        export_log.record(self._storage.backend, held)
        return done

    def review(
        self,
        chapter: str,
        fragment: str,
        decision: str,
        *,
        reviewer: str | None = None,
        note: str = "",
        seen: Seen | None = None,
    ) -> Decision:
        """Record "accept", "parallel", "reject" or "unsure". The reviewer defaults to the login name.

        `chapter` can be a group, or another fragment: two fragments can also "join".
        "withdraw" takes back all that the reviewer has decided on the pair.
        With `seen`, it raises `OutOfDate` unless the pair still stands as the reviewer saw it.
        """
        with self._storage.reading() as corpus:
            if seen:
                deciding.check_seen(corpus, chapter, fragment, reviewer_or_login(reviewer), seen)
            made = deciding.decided(corpus, chapter, fragment, decision, reviewer_or_login(reviewer), note)
        decisions.record(self._storage.backend, [made])
        return made

    def undo(
        self, chapter: str, fragment: str, *, reviewer: str | None = None, seen: Seen | None = None
    ) -> Decision:
        """Take back the reviewer's last decision on the pair, and return it."""
        with self._storage.reading() as corpus:
            if seen:
                deciding.check_seen(corpus, chapter, fragment, reviewer_or_login(reviewer), seen)
            last, undoing = deciding.undone(corpus, chapter, fragment, reviewer_or_login(reviewer))
        decisions.record(self._storage.backend, [undoing])
        return last

    def import_decisions(
        self, paths: Paths, *, reviewer: str | None = None, chapter: str | None = None
    ) -> "Imported":
        """Record what pages saved, spreadsheets hold, or `edits` wrote.

        `reviewer` and `chapter` fill in a spreadsheet's empty cells.
        """
        from gabari.edit_sheets import edit_rows, new_edits
        from searcher.exchange.import_decisions import imported

        files = as_paths(paths)
        of_edits = {path: rows for path in files if (rows := edit_rows(path)) is not None}
        with self._storage.reading() as corpus:
            done, events = imported(corpus, [f for f in files if f not in of_edits], reviewer, chapter)
            done.edits = list(new_edits(corpus, of_edits, done.problems))
        decisions.record(self._storage.backend, events)
        editing.add(self._storage.backend, done.edits)
        return done

    def edits(self, text: str | None = None, *, output: PathName | None = None) -> list[Edit]:
        """The standing edits of a chapter or a group, or of all. An `output` is a .csv for a colleague."""
        from gabari.edit_sheets import write_edits

        with self._storage.reading() as corpus:
            names = decisions.names_of(corpus.chapter(text)) if text else None
            if output is not None:
                write_edits(corpus, names, Path(output))
            return editing.standing(corpus.backend, names)

    def standing(self, chapter: str, fragment: str) -> list[Decision]:
        """Each reviewer's last decision on a pair of ids."""
        with self._storage.reading() as corpus:
            return deciding.standing(corpus, chapter, fragment)

    def finds(
        self, chapter: str | None = None, *, everything: bool = False, output: PathName | None = None
    ) -> list[Find]:
        """The accepted pieces, parallels and joins, a row for each reviewer; or every standing decision.

        An `output` ends in .docx or .xlsx.
        """
        from searcher.render.credit import credit
        from searcher.render.table_of_finds import write_finds

        with self._storage.reading() as corpus:
            found = finds(corpus, chapter, everything)
            source = credit(corpus)
        if output is not None:
            write_finds(found, source, Path(output))
        return found

    # Sharing through a cluster

    def index(
        self,
        *,
        replace: bool = False,
        dry_run: bool = False,
        shards: int | None = None,
        announce: "Callable[[Share], None]" = lambda share: None,
        progress: Progress = silent,
    ) -> "Share":
        """Push this workspace to the cluster. `replace` is needed if that holds another's.

        `announce` is told what will be shared, before anything is.
        """
        from gabari.pushing import push_workspace

        return push_workspace(
            self._storage, announce, progress, replace=replace, dry_run=dry_run, shards=shards
        )

    def push_changes(
        self, *, announce: "Callable[[Share], None]" = lambda share: None, progress: Progress = silent
    ) -> "Share | None":
        """Push, if a cluster is named and this object has changed the workspace since its last push.

        Every command and page ends with this. A program chooses its own moment, so nothing leaves unasked.
        """
        if not (self.opensearch and self._storage.has_unpushed_change):
            return None
        from gabari.pushing import push_changes

        return push_changes(self._storage, announce, progress)

    def pull_decisions(self) -> int:
        """Copy the team's decisions from the cluster into this workspace. Returns how many were new."""
        from gabari.pushing import pull_decisions

        return pull_decisions(self._storage)
