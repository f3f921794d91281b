"""The Python API. The commands do nothing that it cannot."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from gabari.photos import Readings, add_photos, is_photo, read_photos
from indexer import background, formats, names
from indexer.backend import Backend
from indexer.catalogue import Filter
from indexer.compiled import Doubles
from indexer.documents import Chapter, Document, Fragment, Kind
from indexer.embedded import Embedded
from indexer.errors import InputError, Problem, UnknownName
from indexer.formats import Batch
from indexer.progress import Progress, silent
from indexer.record import Record
from indexer.shingles import USUAL_SIZES
from indexer.signs import SignTable
from searcher.corpus import Corpus, with_only
from searcher.evidence import Evidence
from searcher.hits import Alignment, Hit, Match, Queue
from searcher.overlap import Overlap
from searcher.review import deciding, decisions, importing, news, queues
from searcher.review.decisions import Decision, reviewer_or_login
from searcher.review.finds import Find, finds
from searcher.review.importing import Imported
from searcher.review.queues import Showing
from searcher.status import Status, status
from searcher.sweeping import Score

if TYPE_CHECKING:
    from classifier.batch import Added
    from indexer.cluster import Share
    from indexer.ebl.fetch import Server
    from searcher.evaluation import Evaluation, Test
    from searcher.review.exporting import Exported

PathName = str | PathLike[str]
Paths = PathName | Iterable[PathName]
ScoreName = Literal["evidence", "overlap"]

TOP = 20
EVERYTHING = Filter()


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def _score(score: Score | ScoreName, top: int) -> Score:
    if top < 1:
        raise InputError(f"cannot list the top {top}", "Ask for 1 or more.")
    if isinstance(score, Evidence | Overlap):
        return score
    if score not in ("evidence", "overlap"):
        raise InputError(f'there is no score "{score}"', 'Choose "evidence" or "overlap".')
    return Evidence() if score == "evidence" else Overlap()


class Workspace:
    """A folder of chapters and fragments. With `opensearch`, searches run on that cluster instead."""

    def __init__(self, folder: PathName = "gabari-workspace", opensearch: str | None = None) -> None:
        self.folder = Path(folder)
        self.opensearch = opensearch

    @cached_property
    def record(self) -> Record:
        return Record(self.folder)

    @cached_property
    def embedded(self) -> Embedded:
        return Embedded(self.record)

    @cached_property
    def backend(self) -> Backend:
        if not self.opensearch:
            return self.embedded
        from indexer.cluster import Cluster

        return Cluster(self.opensearch, self.folder)

    def _create(self) -> None:
        if "record" not in vars(self):
            self.record = Record(self.folder, create=True)

    @contextmanager
    def reading(self) -> Iterator[Corpus]:
        """The corpus as it stands now, whatever is written meanwhile."""
        with self.backend.snapshot():
            yield Corpus(self.backend)

    @contextmanager
    def writing(self) -> Iterator[Record]:
        """One transaction. The arrays are rebuilt within it, so that a killed command changes nothing."""
        self._create()
        embedded = self.embedded
        with self.record.transaction():
            before = {embedded.version("fragment"), embedded.version("chapter")}
            embedded.derived.keep_only(before)
            yield self.record
            Corpus(embedded).collated()
            for size in USUAL_SIZES:
                embedded.fragment_shingles(size)
                embedded.chapter_shingles(size)
            after = {embedded.version("fragment"), embedded.version("chapter")}
        embedded.derived.drop(before - after)

    def add(
        self,
        *,
        chapters: Paths = (),
        fragments: Paths = (),
        signs: PathName | None = None,
        name: str | None = None,
        strict: bool = False,
    ) -> Batch:
        """Add or replace what the files hold. With `strict`, any fault adds nothing.

        `name` makes one chapter of that name from all the witnesses in `chapters`.
        """
        new_table = formats.read_signs(Path(signs)) if signs else None
        table = new_table or self._own_signs()
        parts = [
            formats.read(_paths(chapters), "chapter", signs=table, name=name),
            formats.read(_paths(fragments), "fragment", signs=table),
        ]
        batch = Batch(
            [d for part in parts for d in part.documents], [p for part in parts for p in part.problems]
        )
        if (batch.documents or new_table) and not (strict and batch.fails(strict=True)):
            with self.writing() as record:
                if new_table:
                    record.set("signs", new_table.to_json())
                record.put(batch.documents)
        return batch

    def add_photos(
        self, paths: Paths, *, model: PathName | None = None, progress: Progress = silent
    ) -> "Added":
        """Read photos and add them as machine-read fragments. It needs the vision extra."""
        return add_photos(self, paths, model=model, progress=progress)

    def fetch(
        self,
        ids: Sequence[str] = (),
        *,
        quick: bool = False,
        machine_read: bool = False,
        server: "Server | None" = None,
        progress: Progress = silent,
        tell: Callable[[str], None] | None = None,
    ) -> list[Problem]:
        """Bring these documents, or all of eBL, up to date. Each step is saved as it is done."""
        from indexer.ebl.fetch import EBL, fetch

        self._create()
        named = [ids] if isinstance(ids, str) else ids
        problems = fetch(
            self.record,
            named,
            quick=quick,
            machine_read=machine_read,
            server=server or EBL,
            progress=progress,
            tell=tell,
        )
        with self.writing():
            return problems

    def index(
        self,
        *,
        replace: bool = False,
        dry_run: bool = False,
        shards: int | None = None,
        progress: Progress = silent,
    ) -> "Share":
        """Push this workspace to the cluster. `replace` is needed if that holds another's."""
        from indexer.cluster import push

        return push(
            self.embedded, self._url(), replace=replace, dry_run=dry_run, shards=shards, progress=progress
        )

    def pull_decisions(self) -> int:
        """Copy the team's decisions from the cluster into this workspace. Returns how many were new."""
        from indexer.cluster import pull

        return pull(self._url(), self.folder)

    def _url(self) -> str:
        if not self.opensearch:
            raise InputError("no cluster is named", "Give --opensearch URL, or set GABARI_OPENSEARCH.")
        return self.opensearch

    def evaluate(
        self, *, tests: "Collection[Test]" = ("paper", "sweep"), seed: int = 1, progress: Progress = silent
    ) -> "Evaluation":
        """How well each score finds this workspace's own manuscripts, once they are broken."""
        from searcher.evaluation import evaluate

        return evaluate(self.embedded, tests, seed, progress)

    def _own_signs(self) -> SignTable | None:
        return Corpus(self.embedded).signs() if Record.exists(self.folder) else None

    def put(self, documents: Iterable[Document]) -> None:
        """Add or replace documents that are already in memory. They are checked as a file's would be."""
        lines = "".join(map(formats.json_line, documents))
        batch = formats.parse(lines, "documents", None, signs=None)
        for problem in batch.problems:
            if problem.severity == "error":
                raise InputError(str(problem))
        with self.writing() as record:
            record.put(batch.documents)

    def read(self, paths: Paths = (), *, text: str | None = None) -> Readings:
        """The fragments in files, photos or a pasted transliteration, to search with. Nothing is added."""
        files, signs = _paths(paths), self.signs()
        batches = [formats.read([file for file in files if not is_photo(file)], "fragment", signs=signs)]
        if text is not None:
            batches.append(formats.parse(text, "text", "fragment", signs=signs))
        fragments = [d for batch in batches for d in batch.documents if isinstance(d, Fragment)]
        problems = [problem for batch in batches for problem in batch.problems]
        if photos := [file for file in files if is_photo(file)]:
            seen = read_photos(photos, language=self.language())
            return Readings(fragments + seen.fragments, problems + seen.problems)
        return Readings(fragments, problems)

    def language(self) -> Callable[[Sequence[Sequence[str]]], Doubles] | None:
        """The corpus's sign language model, if there are transliterations to learn it from."""
        if not self.opensearch and not Record.exists(self.folder):
            return None
        with self.reading() as corpus:
            counts = corpus.backend.background()
        return partial(background.language_odds, counts) if background.size(counts) else None

    def remove(self, *ids: str, kind: Kind | None = None) -> list[str]:
        """Delete fragments and chapters, all or none. Decisions on them stay. Returns their ids."""
        record, removed = self.record, []
        with self.writing():
            kinds: Sequence[Kind] = [kind] if kind else ["fragment", "chapter"]
            stored = {kind: names.in_order(record.ids(kind)) for kind in kinds}
            every = names.in_order({id for own in stored.values() for id in own})
            for name in ids:
                # Part of a title is too loose a name for something that cannot be undone.
                id = every[names.resolve(name, every, " or ".join(kinds))]
                having = [kind for kind in kinds if id in stored[kind]]
                if len(having) > 1:
                    raise UnknownName(f'"{id}" is both a fragment and a chapter', "Say which with --kind.")
                record.delete(having[0], [id])
                removed.append(id)
        return removed

    def status(self) -> Status:
        with self.reading() as corpus:
            return status(corpus)

    def signs(self) -> SignTable | None:
        """The sign table, once it has been fetched or added."""
        if not self.opensearch:
            return self._own_signs()
        with self.reading() as corpus:
            return corpus.signs()

    def document(self, name: str, *, first: Kind = "fragment") -> Document:
        with self.reading() as corpus:
            return corpus.document(name, first)

    def chapter(self, name: str, *, manuscript: str | None = None) -> Chapter:
        """With `manuscript`, the chapter as if it had only the one of that siglum."""
        with self.reading() as corpus:
            return with_only(corpus.chapter(name), manuscript) if manuscript else corpus.chapter(name)

    def titles(self) -> dict[str, str]:
        """Each chapter's name by its id."""
        with self.reading() as corpus:
            return dict(corpus.titles())

    def missing(self) -> list[str]:
        """What an unfinished fetch has still to get."""
        with self.reading() as corpus:
            return corpus.fetch_status()[1]

    def fragment(self, name: str) -> Fragment:
        with self.reading() as corpus:
            return corpus.fragment(name)

    def ids(self, kind: Kind, *, only: Filter = EVERYTHING) -> list[str]:
        with self.reading() as corpus:
            return corpus.ids(kind, only)

    def sweep(
        self,
        chapter: str | Chapter,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
        new: bool = False,
    ) -> Queue[Hit]:
        """The fragments that most likely copy a chapter.

        Known and decided ones are hidden. With `new`, so are those of the top that an export has held.
        """
        (queue,) = self.sweep_many(
            [chapter], score=score, top=top, only=only, include_hidden=include_hidden, new=new
        )
        return queue

    def sweep_many(
        self,
        chapters: Sequence[str | Chapter],
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
        new: bool = False,
        progress: Progress = silent,
    ) -> list[Queue[Hit]]:
        """A queue for each chapter, on all cores."""
        showing = Showing(top=top, include_hidden=include_hidden, new=new)
        with self.reading() as corpus:
            every = queues.sweep(corpus, chapters, _score(score, top), only, showing, progress)
            return [swept.queue for swept in every]

    def identify(
        self,
        fragment: str | Fragment,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
    ) -> Queue[Hit]:
        """The chapters that a fragment most likely copies. It need not be in the workspace."""
        with self.reading() as corpus:
            document = corpus.fragment(fragment) if isinstance(fragment, str) else fragment
            return queues.identify(corpus, document, _score(score, top), only, top)

    def similar(
        self,
        document: str | Document,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
    ) -> Queue[Match]:
        """The fragments most like a fragment, or the chapters most like a chapter."""
        with self.reading() as corpus:
            query = corpus.document(document) if isinstance(document, str) else document
            showing = Showing(top=top, include_hidden=include_hidden)
            return queues.similar(corpus, query, _score(score, top), only, showing)

    def align(self, fragment: str | Fragment, chapter: str | Document) -> Alignment:
        """A fragment beside a chapter's manuscripts, sign by sign."""
        with self.reading() as corpus:
            return queues.align(
                corpus,
                corpus.fragment(fragment) if isinstance(fragment, str) else fragment,
                corpus.document(chapter, "chapter") if isinstance(chapter, str) else chapter,
            )

    def overlap(self, document: Document, query: Document, score: Overlap) -> float:
        """The paper's score of any two documents."""
        with self.reading() as corpus:
            return score.between(corpus.backend, document, queues.beside(corpus, document, query))

    def export(
        self,
        chapters: str | Sequence[str | Chapter],
        output: PathName,
        *,
        score: Score | ScoreName = "evidence",
        top: int = TOP,
        only: Filter = EVERYTHING,
        include_hidden: bool = False,
        new: bool = False,
        progress: Progress = silent,
    ) -> "Exported":
        """Write the chapters' queues as a page (.html), a workbook (.xlsx) or a table (.csv)."""
        from classifier.images import open_photo
        from searcher.review.exporting import export

        named = [chapters] if isinstance(chapters, str) else chapters
        showing, opener = (
            Showing(top=top, include_hidden=include_hidden, new=new),
            partial(open_photo, mode="RGB"),
        )
        with self.reading() as corpus:
            done, held = export(
                corpus, named, Path(output), _score(score, top), only, showing, opener, progress
            )
        news.record(self.backend, held)
        return done

    def review(
        self, chapter: str, fragment: str, decision: str, *, reviewer: str | None = None, note: str = ""
    ) -> Decision:
        """Record "accept", "parallel", "reject" or "unsure". The reviewer defaults to the login name."""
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
            done = importing.imported(corpus, _paths(paths), reviewer_or_login(reviewer), chapter)
        decisions.record(self.backend, done.decisions)
        return done

    def standing(self, chapter: str, fragment: str) -> list[Decision]:
        """Each reviewer's last decision on a pair of ids."""
        with self.reading() as corpus:
            return decisions.case(corpus.backend, chapter, fragment).standing()

    def finds(self, chapter: str | None = None, *, everything: bool = False) -> list[Find]:
        """The accepted pieces and the parallels, a row for each reviewer; or every standing decision."""
        with self.reading() as corpus:
            return finds(corpus, chapter, everything)
