"""The Python API. It hands each job to a stage, and the commands do nothing that it cannot."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from gabari.defaults import TOP, WORKSPACE
from gabari.indexing import indexed_change
from gabari.photos import Readings, is_photo, read_photos
from indexer.arrays.ragged import Doubles
from indexer.backends.base import Backend
from indexer.backends.embedded import Embedded
from indexer.background import ngram_model
from indexer.core.errors import InputError, Problem
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.ebl.site import CROPPED_SIGNS, PHOTOS_AT_ONCE
from indexer.index.catalogue import Filter
from indexer.store import history
from indexer.store.database import Database
from indexer.store.history import Version
from indexer.text.documents import Chapter, Document, Fragment, Kind
from indexer.text.sign_table import SignTable
from searcher.corpus import Corpus, with_only
from searcher.edition.collating import score_edition
from searcher.edition.concordance import Concordance, Wanted, concordance
from searcher.edition.score_edition import ScoreEdition
from searcher.edition.writing import write_edition
from searcher.exchange import import_decisions
from searcher.exchange.import_decisions import Imported
from searcher.groups import group, listing
from searcher.groups.chains import chains
from searcher.groups.group import Group, bring_up_to_date, unedited
from searcher.results import Alignment, Hit, Queue, Queues
from searcher.review import deciding, decisions, export_log, reviewed_search
from searcher.review.accepted import amended
from searcher.review.decisions import Decision, reviewer_or_login
from searcher.review.finds import Find, finds
from searcher.search.overlap import Overlap
from searcher.search.score import Score
from searcher.search.settings import Options, ScoreName, Settings
from searcher.status import Status, status

if TYPE_CHECKING:
    from classifier.reading.correcting import Correcting
    from classifier.reading.ingest import Added as AddedPhotos
    from gabari.adding import Added
    from indexer.backends.opensearch import Share
    from indexer.ebl.crops import Crops
    from indexer.ebl.fetch import Server
    from searcher.evaluation import Evaluation, Test
    from searcher.exchange.contents import ExportContents
    from searcher.exchange.export import Exported
    from searcher.joins.side_by_side import SideBySide

BULK = 1000
"""Documents in one change."""


Chapters = str | Chapter | Sequence[str | Chapter]

EVERYTHING = Filter()


def _as_chapters(chapters: Chapters) -> Sequence[str | Chapter]:
    return [chapters] if isinstance(chapters, str | Chapter) else chapters


class Workspace:
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead."""

    def __init__(self, folder: PathName = WORKSPACE, opensearch: str | None = None) -> None:
        self.folder = Path(folder)
        self.opensearch = opensearch

    @cached_property
    def record(self) -> Database:
        return Database(self.folder)

    @cached_property
    def embedded(self) -> Embedded:
        return Embedded(self.record)

    @cached_property
    def backend(self) -> Backend:
        if not self.opensearch:
            return self.embedded
        from indexer.backends.opensearch import Cluster

        return Cluster(self.opensearch, self.folder)

    def close(self) -> None:
        """Let go of the workspace's files. They are opened again if it is used further."""
        if "record" in vars(self):
            self.record.close()
        for name in ("record", "embedded", "backend"):
            vars(self).pop(name, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _create(self) -> None:
        if "record" not in vars(self):
            self.record = Database(self.folder, create=True)

    @contextmanager
    def reading(self) -> Iterator[Corpus]:
        """The corpus as it stands now, whatever is written meanwhile."""
        with self.backend.snapshot():
            yield Corpus(self.backend, unedited)

    @contextmanager
    def writing(self, progress: Progress = silent, *, bulk: bool = False) -> Iterator[Database]:
        """One change to the record, all or nothing, with its indexing. A `bulk` load prepares overlap too."""
        self._create()
        with indexed_change(self.embedded, progress, bulk=bulk):
            yield self.record

    def _update_arrays(self, progress: Progress, *, bulk: bool = False) -> None:
        """Once for a whole batch whose documents were saved one by one."""
        with self.writing(progress, bulk=bulk):
            pass

    def status(self) -> Status:
        with self.reading() as corpus:
            return status(corpus)

    def signs(self) -> SignTable | None:
        """The sign table, once it has been fetched or added."""
        if not self.opensearch:
            return self._own_signs()
        with self.reading() as corpus:
            return corpus.signs()

    def _own_signs(self) -> SignTable | None:
        return Corpus(self.embedded).signs() if Database.exists(self.folder) else None

    def language(self) -> Callable[[Sequence[Sequence[str]]], Doubles] | None:
        """The corpus's sign language model, if there are transliterations to learn it from."""
        if not self.opensearch and not Database.exists(self.folder):
            return None
        with self.reading() as corpus:
            counts = corpus.backend.index.background()
        return partial(ngram_model.language_odds, counts) if ngram_model.size(counts) else None

    def document(self, name: str, *, first: Kind = "fragment") -> Document:
        with self.reading() as corpus:
            return corpus.document(name, first)

    def chapter(self, name: str, *, manuscript: str | None = None) -> Chapter:
        """With `manuscript`, the chapter as if it had only the one of that siglum."""
        with self.reading() as corpus:
            return with_only(corpus.chapter(name), manuscript) if manuscript else corpus.chapter(name)

    def fragment(self, name: str) -> Fragment:
        with self.reading() as corpus:
            return corpus.fragment(name)

    def ids(self, kind: Kind, *, only: Filter = EVERYTHING) -> list[str]:
        with self.reading() as corpus:
            return corpus.ids(kind, only)

    def titles(self) -> dict[str, str]:
        """Each chapter's name by its id."""
        with self.reading() as corpus:
            return dict(corpus.titles())

    def missing(self) -> list[str]:
        """What an unfinished fetch has still to get."""
        with self.reading() as corpus:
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
        from gabari.adding import Added, doubled
        from indexer import formats
        from searcher.search.placing import place

        new_table = formats.read_signs(Path(signs)) if signs else None
        table = new_table or self._own_signs()
        parts = [
            formats.read(as_paths(chapters), "chapter", signs=table, name=name, placer=place),
            formats.read(as_paths(fragments), "fragment", signs=table),
        ]
        batch = Added(parts[0].documents + parts[1].documents, parts[0].problems + parts[1].problems)
        if (batch.documents or new_table) and not (strict and batch.fails(strict=True)):
            with self.writing(progress, bulk=len(batch.documents) >= BULK) as record:
                if new_table:
                    record.set("signs", new_table.to_json())
                batch.stored = record.put(batch.beside(record.chapters))
                batch.problems += doubled(record, batch.documents.data)
        return batch

    def put(self, documents: Iterable[Document]) -> None:
        """Add or replace documents that are already in memory. They are checked as a file's would be."""
        from gabari.adding import checked_batch

        batch = checked_batch(list(documents))
        with self.writing(bulk=len(batch.documents) >= BULK) as record:
            record.put(batch.beside(record.chapters))

    def remove(self, *ids: str, kind: Kind | None = None) -> list[str]:
        """Delete fragments and chapters, all or none. Decisions on them stay. Returns their ids."""
        record = self.record  # opened first, since `writing` would create a missing one
        with self.writing():
            return history.remove(record, ids, kind)

    def history(self, id: str | None = None, *, kind: Kind | None = None) -> list[Version]:
        """The earlier versions of one document, or of all that were replaced or removed."""
        with self.record.transaction(write=False):
            return history.versions(self.record, id, kind)

    def restore(self, id: str, version: int | None = None, *, kind: Kind | None = None) -> Version:
        """Bring back an earlier version, by default the last, and return it."""
        record = self.record
        with self.writing():
            return history.restore(record, id, version, kind)

    def backup(self, path: PathName) -> Path:
        """Copy the record into one file, safely at any time. In a folder, the file is named by the time."""
        return self.record.backup(Path(path))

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
        from indexer.ebl.fetch import EBL, fetch

        self._create()
        problems = fetch(
            self.record,
            ids,
            quick=quick,
            full=full,
            machine_read=machine_read,
            trust_lists=trust_lists,
            in_queues=lambda: self._in_queues(progress),
            server=server or EBL,
            progress=progress,
            tell=tell,
        )
        self._update_arrays(progress, bulk=not ids)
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

        self._create()
        return fetch_photos(
            self.record, ids, prefix=prefix, limit=limit, server=server or EBL, progress=progress, tell=tell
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

        self._create()
        return fetch_crops(
            self.record, Path(folder), signs, limit=limit, server=server or EBL, progress=progress, tell=tell
        )

    def _in_queues(self, progress: Progress) -> list[str]:
        """The fragments that this workspace's own queues show, the best first."""
        self._update_arrays(progress)
        with Workspace(self.folder) as own:
            queues = own.sweep_many(own.ids("chapter"), progress=progress)
        hits = sorted((hit for queue in queues for hit in queue), key=lambda hit: -hit.score)
        return [hit.fragment for hit in hits]

    # Reading files and photos

    def add_photos(
        self, paths: Paths, *, model: PathName | None = None, progress: Progress = silent
    ) -> "AddedPhotos":
        """Add photos as machine-read fragments, but for those that are here already, unchanged."""
        from classifier.reading.ingest import add
        from classifier.reading.reader import Reader

        # The workspace's own language model: a cluster is filled from here, so it may still be empty.
        reader = Reader(model, Workspace(self.folder).language())
        self._create()
        added = add(self.record, reader, as_paths(paths), progress)
        if added.added or added.unchanged:
            self._update_arrays(progress)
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
        from indexer import formats

        files, signs = as_paths(paths), self.signs()
        batches = [formats.read([file for file in files if not is_photo(file)], "fragment", signs=signs)]
        if text is not None:
            batches.append(formats.parse(text, "text", "fragment", signs=signs))
        fragments = [d for batch in batches for d in batch.documents if isinstance(d, Fragment)]
        problems = [problem for batch in batches for problem in batch.problems]
        if photos := [file for file in files if is_photo(file)]:
            seen = read_photos(photos, model=model, language=self.language(), turn=turn, progress=progress)
            return Readings(fragments + seen.fragments, problems + seen.problems)
        return Readings(fragments, problems)

    def correcting(self, reading: Fragment, *, model: PathName | None = None) -> "Correcting":
        """A photo's reading, to look at sign by sign, to correct, and to write as ATF or as boxes."""
        from classifier.reading.correcting import Correcting
        from classifier.reading.reader import Reader

        return Correcting(Reader(model, self.language(), self.signs()), reading)

    # Searching, aligning and evaluating

    def sweep(self, chapter: str | Chapter, **options: Unpack[Options]) -> Queue:
        """The fragments that most likely copy a chapter: by default, every strong and possible hit.

        Known and decided ones are hidden. With `new`, so are those that an export has held.
        """
        return self.sweep_many([chapter], **options)[0]

    def sweep_many(
        self, chapters: Chapters, *, progress: Progress = silent, **options: Unpack[Options]
    ) -> Queues:
        """A queue for each chapter, on all cores."""
        settings = Settings.of(**options)
        with self.reading() as corpus:
            every = reviewed_search.sweep(corpus, _as_chapters(chapters), settings, progress)
            return Queues(swept.queue for swept in every)

    def identify(
        self,
        fragment: str | Fragment,
        *,
        score: Score | ScoreName = "evidence",
        top: int | None = TOP,
        min_bits: float | None = None,
        only: Filter = EVERYTHING,
    ) -> Queue:
        """The chapters that a fragment most likely copies. It need not be in the workspace."""
        settings = Settings.of(score=score, top=top, min_bits=min_bits, only=only)
        with self.reading() as corpus:
            return reviewed_search.identify(corpus, corpus.fragment(fragment), settings)

    def similar(
        self,
        document: str | Document,
        *,
        score: Score | ScoreName = "evidence",
        top: int | None = TOP,
        min_bits: float | None = None,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
    ) -> Queue:
        """The fragments most like a fragment, or the chapters most like a chapter."""
        settings = Settings.of(
            score=score, top=top, min_bits=min_bits, only=only, include_hidden=include_hidden
        )
        with self.reading() as corpus:
            return reviewed_search.similar(corpus, corpus.document(document), settings)

    def align(self, fragment: str | Fragment, chapter: str | Document) -> Alignment:
        """A fragment beside a chapter's manuscripts, sign by sign."""
        with self.reading() as corpus:
            found = reviewed_search.align(
                corpus, corpus.fragment(fragment), corpus.document(chapter, "chapter")
            )
            return replace(found, signs=corpus.signs())

    def overlap(self, document: Document, query: Document, score: Overlap) -> float:
        """The paper's score of any two documents."""
        with self.reading() as corpus:
            return score.between(corpus.backend, document, reviewed_search.beside(corpus, document, query))

    def evaluate(
        self, *, tests: "Collection[Test]" = ("paper", "sweep"), seed: int = 1, progress: Progress = silent
    ) -> "Evaluation":
        """How well each score finds this workspace's own manuscripts, once they are broken."""
        from searcher.evaluation import evaluate

        return evaluate(self.embedded, tests, seed, progress)

    # All pairs, groups and chains

    def similar_all(self, *, progress: Progress = silent, **options: Unpack[Options]) -> list[Queue]:
        """A queue for each fragment that has duplicates: by default, the strong and possible ones."""
        with self.reading() as corpus:
            return list(listing.queues(corpus, Settings.of(**options), progress))

    def groups(
        self, fragment: str | None = None, *, only: Filter = EVERYTHING, progress: Progress = silent
    ) -> list[Group]:
        """The texts that several fragments carry, the most promising first; or those of one fragment."""
        with self.reading() as corpus:
            return group.groups(corpus, fragment, only, progress)

    def links(self, name: str) -> Queue:
        """The pairs that hold a group together."""
        with self.reading() as corpus:
            return group.holding_together(corpus, name)

    def keep_group(self, name: str, title: str, *, progress: Progress = silent) -> Chapter:
        """Store a group as a chapter, whose id and name are the title."""
        with self.reading() as corpus:
            chapter = group.as_kept(corpus, name, title, progress)
        self.put([chapter])
        return chapter

    def chains(self, chapter: str | Queue, *, only: Filter = EVERYTHING) -> list[Hit]:
        """The fragments that overlap no manuscript but duplicate a strong hit, each row's `query`."""
        queue = self.sweep(chapter) if isinstance(chapter, str) else chapter
        with self.reading() as corpus:
            return chains(corpus, amended(corpus, corpus.chapter(queue.query)), queue, only)

    # Join suggestions

    def joins(
        self, query: str | Document | None = None, *, progress: Progress = silent, **options: Unpack[Options]
    ) -> Queue:
        """Other pieces that may belong to a fragment's tablet: by default, the strong and possible ones.

        For a chapter or a group: the best pairs among its manuscripts and hits. For None: the corpus's best.
        """
        from searcher.joins.suggestions import suggestions

        with self.reading() as corpus:
            document = corpus.document(query) if isinstance(query, str) else query
            return suggestions(corpus, document, Settings.of(**options), progress)

    def side_by_side(self, fragment: str | Fragment, other: str | Fragment) -> "SideBySide":
        """How the lines of two fragments would meet at a break, or why they cannot join."""
        from searcher.joins.side_by_side import side_by_side

        with self.reading() as corpus:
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
    ) -> Concordance:
        """Every place where these signs stand. With `top`, so many are listed and all are counted."""
        wanted = Wanted(only=only, variants=variants, restored=restored, machine_read=machine_read, top=top)
        with self.reading() as corpus:
            return concordance(corpus, pattern, wanted)

    def collate(
        self,
        chapter: str | Chapter,
        *,
        lines: str | None = None,
        trying: str | Fragment | Sequence[str | Fragment] = (),
        output: PathName | None = None,
    ) -> ScoreEdition:
        """The score edition of a chapter or group, with its accepted pieces and those that one is `trying`.

        `lines` selects, as in "20-45". An `output` ends in .html, .docx, .tex, .atf or .txt.
        """
        with self.reading() as corpus:
            edition = score_edition(corpus, chapter, trying, lines)
        if output is not None:
            write_edition(edition, Path(output))
        return edition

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

        settings = Settings.of(**options)
        with self.reading() as corpus:
            named, pairs = listed(corpus, queries, joins, settings, progress)
            return gather(corpus, named, settings, progress, pairs, related=related)

    def export(
        self,
        chapters: Chapters,
        output: PathName,
        *,
        joins: bool = False,
        progress: Progress = silent,
        **options: Unpack[Options],
    ) -> "Exported":
        """Write queues as a page (.html), a workbook (.xlsx) or a table (.csv).

        A group stands for a chapter. A fragment gets its duplicates. With `joins`, the queues are
        the join suggestions; for an empty list, those of the whole corpus.
        """
        from classifier.images import open_photo
        from searcher.exchange.contents import listed
        from searcher.exchange.export import export

        settings = Settings.of(**options)
        in_colour = partial(open_photo, mode="RGB")
        with self.reading() as corpus:
            named, pairs = listed(corpus, _as_chapters(chapters), joins, settings, progress)
            done, held = export(corpus, named, Path(output), settings, in_colour, progress, pairs)
        export_log.record(self.backend, held)
        return done

    def review(
        self, chapter: str, fragment: str, decision: str, *, reviewer: str | None = None, note: str = ""
    ) -> Decision:
        """Record "accept", "parallel", "reject" or "unsure". The reviewer defaults to the login name.

        `chapter` can be a group, or another fragment: two fragments can also "join".
        "withdraw" takes back all that the reviewer has decided on the pair.
        """
        with self.reading() as corpus:
            made = deciding.decided(corpus, chapter, fragment, decision, reviewer_or_login(reviewer), note)
        decisions.record(self.backend, [made])
        return made

    def undo(self, chapter: str, fragment: str, *, reviewer: str | None = None) -> Decision:
        """Take back the reviewer's last decision on the pair, and return it."""
        with self.reading() as corpus:
            last, undoing = deciding.undone(corpus, chapter, fragment, reviewer_or_login(reviewer))
        decisions.record(self.backend, [undoing])
        return last

    def import_decisions(
        self, paths: Paths, *, reviewer: str | None = None, chapter: str | None = None
    ) -> Imported:
        """Record what pages saved or spreadsheets hold. `reviewer` and `chapter` fill in empty cells."""
        with self.reading() as corpus:
            done, events = import_decisions.imported(corpus, as_paths(paths), reviewer, chapter)
        decisions.record(self.backend, events)
        return done

    def standing(self, chapter: str, fragment: str) -> list[Decision]:
        """Each reviewer's last decision on a pair of ids."""
        with self.reading() as corpus:
            return deciding.standing(corpus, chapter, fragment)

    def finds(self, chapter: str | None = None, *, everything: bool = False) -> list[Find]:
        """The accepted pieces, parallels and joins, a row for each reviewer; or every standing decision."""
        with self.reading() as corpus:
            return finds(corpus, chapter, everything)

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
        from indexer.backends.opensearch import push

        if not dry_run:
            with self.embedded.snapshot():
                bring_up_to_date(Corpus(self.embedded, unedited), progress)
        return push(
            self.embedded,
            self._url(),
            replace=replace,
            dry_run=dry_run,
            shards=shards,
            announce=announce,
            progress=progress,
        )

    def pull_decisions(self) -> int:
        """Copy the team's decisions from the cluster into this workspace. Returns how many were new."""
        from indexer.backends.opensearch import pull

        return pull(self._url(), self.folder)

    def _url(self) -> str:
        if not self.opensearch:
            raise InputError("no cluster is named", "Give --opensearch URL, or set GABARI_OPENSEARCH.")
        return self.opensearch
