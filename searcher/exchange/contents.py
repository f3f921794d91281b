"""All that a queue shows an expert, in an exported file or in the workbench."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from importlib.metadata import version

from indexer.core.progress import Progress
from indexer.ebl.site import TERMS
from indexer.text.documents import Chapter, Document, Fragment
from indexer.text.sign_table import SignTable
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.coverage import Coverage, coverage
from searcher.alignment.line_cache import Lines
from searcher.corpus import Corpus
from searcher.groups.assembly import PREFIX
from searcher.groups.chains import chains
from searcher.groups.group import holding_together
from searcher.joins.side_by_side import SideBySide, side_by_side
from searcher.results import Alignment, Flag, Hit, Queue, Search
from searcher.review import decisions, ebl_urls, export_log, reviewed_search
from searcher.review.cited import flag_cited
from searcher.review.decisions import Decision, Verdict
from searcher.search.score import Swept
from searcher.search.settings import Settings

AT_A_GLANCE = 10
"""Lines. The page folds the others away unless they add signs, and the spreadsheet leaves them out."""
JOINS_SEARCHED = 200
"""A joined pair is looked for among so many suggestions, for its score and its reasons."""

Pairs = Callable[[Corpus, Fragment, Settings], Queue]
"""Lists the fragments that go with a fragment."""


@dataclass(frozen=True)
class Candidate:
    """A hit with its alignment, and the decisions that stand on it."""

    found: Alignment
    earlier: list[Decision]
    other: Fragment | None = None
    """For a pair of fragments, the one that stands in for the chapter."""
    reasons: tuple[str, ...] = ()
    seam: SideBySide | None = None
    """For a suggested join, why it is suggested and how the two pieces would lie."""

    @property
    def hit(self) -> Hit:
        return self.found.hit

    @property
    def is_pair(self) -> bool:
        return self.other is not None

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return decisions.verdicts(self.is_pair)

    @cached_property
    def text_version(self) -> str:
        return decisions.text_version(self.found.fragment, self.other or self.found.chapter)

    @cached_property
    def own_lines(self) -> Lines:
        return Lines(self.found.fragment)

    @cached_property
    def may_add(self) -> bool:
        """Whether it has signs of any kind that no manuscript has."""
        return any(line.adds for line in self.found.lines)

    @cached_property
    def glance(self) -> slice:
        """The run of aligned lines that tells most."""
        worth = [line.bits + 3 * min(line.adds, 5) for line in self.found.lines]
        if len(worth) <= AT_A_GLANCE + 2:
            return slice(0, len(worth))
        start = max(range(len(worth) - AT_A_GLANCE + 1), key=lambda n: sum(worth[n : n + AT_A_GLANCE]))
        return slice(start, start + AT_A_GLANCE)

    @property
    def best_lines(self) -> list[AlignedLine]:
        return self.found.lines[self.glance]

    @property
    def numbered(self) -> bool:
        """Whether its chapter lines go by the edition's numbers rather than by a manuscript's."""
        return any(line.number for line in self.found.lines)

    @property
    def link(self) -> str:
        return ebl_urls.fragment_page(self.hit.fragment)

    @property
    def first_number(self) -> str:
        return next((line.number for line in self.best_lines if line.number), "")

    @property
    def chapter_link(self) -> str:
        if self.is_pair:
            return ebl_urls.fragment_page(self.hit.chapter)
        return ebl_urls.chapter_page(self.hit.chapter, self.first_number)


@dataclass(frozen=True)
class Section:
    """The queue of a chapter or a group, or the pairs of a fragment, which has no coverage."""

    query: Document
    coverage: Coverage | None
    candidates: list[Candidate]
    queue: Queue
    """The candidates' rows, with the notes on what is left out."""
    links: list[Candidate] = field(default_factory=list)
    """For a group, the pairs that hold it together."""
    chains: list[Candidate] = field(default_factory=list)
    """The duplicates of strong hits, each beside the hit."""

    @property
    def is_group(self) -> bool:
        return self.query.id.startswith(PREFIX)


def _swept(corpus: Corpus, swept: Swept, settings: Settings, related: bool) -> Section:
    queue = swept.queue
    candidates = [
        Candidate(found, decisions.case_on(corpus.backend, swept.chapter, found.hit.fragment).standing())
        for found in swept.alignments(queue)
    ]
    covered = coverage(corpus.inputs.target(swept.chapter))
    section = Section(swept.chapter, covered, candidates, queue)
    if not related:
        return section
    links = _closest(flag_cited(corpus, holding_together(corpus, queue.query))) if section.is_group else ()
    return replace(
        section,
        links=_pairs(corpus, links),
        chains=_pairs(corpus, chains(corpus, swept.chapter, queue, settings.only)),
    )


def _closest(links: Iterable[Hit]) -> Iterator[Hit]:
    """Of a group's links, which come best first, those that tie two of its parts together."""
    parts: dict[str, set[str]] = {}
    for link in links:
        one, other = (parts.setdefault(id, {id}) for id in (link.query, link.match))
        if one is not other:
            parts |= dict.fromkeys(whole := one | other, whole)
            yield link


def _pairs(corpus: Corpus, matches: Iterable[Hit], query: Fragment | None = None) -> list[Candidate]:
    """Each match beside its query, which is a stored fragment unless it is given."""
    pairs = []
    for match in matches:
        other = query or corpus.fragment(match.query)
        found = reviewed_search.align(corpus, corpus.fragment(match.match), other)
        hit = replace(
            found.hit, rank=match.rank, score=match.score, confidence=match.confidence, flags=match.flags
        )
        standing = decisions.case(corpus.backend, match.query, match.match, pair=True).standing()
        pair = Candidate(replace(found, hit=hit), standing, other)
        pairs.append(_as_join(corpus, pair, other, match) if match.search is Search.JOINS else pair)
    return pairs


def _as_join(corpus: Corpus, pair: Candidate, other: Fragment, row: Hit) -> Candidate:
    """Pieces of one tablet share no passage, so a suggestion has a seam in place of an alignment."""
    hit = replace(pair.hit, query_lines=row.query_lines, match_lines=row.match_lines)
    seam = side_by_side(corpus, other, pair.found.fragment)
    return replace(pair, found=replace(pair.found, hit=hit, lines=[]), reasons=row.reasons, seam=seam)


def candidate(corpus: Corpus, fragment: Fragment, other: Document, progress: Progress) -> Candidate:
    """One pair, whatever its score. Two pieces that have been joined come with their seam."""
    found = reviewed_search.align(corpus, fragment, other)
    standing = decisions.case_on(corpus.backend, other, fragment.id).standing()
    if isinstance(other, Chapter):
        return Candidate(found, standing)
    pair = Candidate(found, standing, other)
    if Flag.JOINED not in found.hit.flags and not any(one.action == "join" for one in standing):
        return pair
    from searcher.joins.suggestions import suggestions

    for row in suggestions(corpus, other, Settings(top=JOINS_SEARCHED, include_hidden=True), progress):
        if row.match == fragment.id:
            return _pairs(corpus, [row], other)[0]
    # It is no suggestion, and the score of two copies says nothing about a join.
    unscored = Hit(other.id, fragment.id, 1, 0, flags=found.hit.flags, search=Search.JOINS)
    return _as_join(corpus, replace(pair, found=replace(found, hit=unscored)), other, unscored)


def _paired(corpus: Corpus, fragment: Fragment, queue: Queue) -> Section:
    pairs = _pairs(corpus, queue, fragment)
    return Section(fragment, None, pairs, queue)


@dataclass(frozen=True)
class ExportContents:
    sections: list[Section]
    about: dict[str, str]
    titles: dict[str, str]
    signs: SignTable | None

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for section in self.sections for candidate in section.candidates]

    @property
    def queues(self) -> list[Queue]:
        return [section.queue for section in self.sections]

    def only(self, pairs: Collection[tuple[str, str]]) -> "ExportContents":
        """With just the candidates whose chapter and fragment are among these."""

        def among(candidates: list[Candidate]) -> list[Candidate]:
            return [one for one in candidates if (one.hit.chapter, one.hit.fragment) in pairs]

        sections = [
            replace(one, candidates=among(one.candidates), links=among(one.links), chains=among(one.chains))
            for one in self.sections
        ]
        about = self.about | {"Settings": f"{self.about['Settings']}; of these, a selection"}
        return replace(self, sections=sections, about=about)

    def title(self, chapter: str) -> str:
        return self.titles.get(chapter) or chapter


def gather(
    corpus: Corpus,
    names: Sequence[str | Document],
    settings: Settings,
    progress: Progress,
    pairs: Pairs = reviewed_search.similar,
    *,
    related: bool = False,
) -> ExportContents:
    """A section for each chapter or group, and then for each fragment: by default, with its duplicates.

    `related` adds the chains and a group's links, which take a search for each strong hit.
    """
    named = (corpus.document(name, "chapter") for name in names)
    queries = list({query.id: query for query in named}.values())
    chapters = [query for query in queries if isinstance(query, Chapter)]
    sections = [
        _swept(corpus, one, settings, related)
        for one in reviewed_search.sweep(corpus, chapters, settings, progress)
    ]
    for query in queries:
        if isinstance(query, Fragment):
            queue = export_log.without_exported(corpus.backend, pairs(corpus, query, settings), settings)
            sections.append(_paired(corpus, query, queue))
    titles = {chapter.id: chapter.name for chapter in chapters}
    rivals = {candidate.hit.rival for section in sections for candidate in section.candidates}
    titles |= {one.id: one.name for one in corpus.backend.documents.chapters(sorted(rivals - {"", *titles}))}
    return ExportContents(sections, _about(corpus, settings), titles, corpus.signs())


def _about(corpus: Corpus, settings: Settings) -> dict[str, str]:
    (fetched, missing), today = corpus.fetch_status(), date.today().isoformat()
    backend = corpus.backend
    chapters, fragments = len(backend.documents.chapter_ids()), len(backend.index.fragment_ids())
    data = f"{chapters:,} chapters and {fragments:,} fragments"
    credit = " ".join(TERMS.format(date=fetched or today).split())
    if fetched:
        data += f", fetched from eBL on {fetched}"
    else:
        data += f", from files, as they stood on {today}"
        credit = (
            f"The texts are their editors' work, and their terms apply. For any that come from eBL: {credit}"
        )
    if missing:
        data += f". Still to fetch: {'; '.join(missing)}"
    return {
        "Data": data,
        "Settings": "; ".join(_in_words(settings)),
        "Made": f"on {today} by gabari {version('gabari')}",
        "Credit": credit,
    }


def _in_words(settings: Settings) -> Iterator[str]:
    yield settings.score.describe()
    if settings.top:
        yield f"the top {settings.top:,} of each chapter"
    if settings.min_bits is not None:
        yield f"from {settings.min_bits:g} bits"
    elif not settings.top:
        yield "every strong and possible hit"
    for key, value in vars(settings.only).items():
        if value:
            yield f"{key.replace('_', ' ')} {value if isinstance(value, str | int) else ', '.join(value)}"
    yield f"known and decided fragments {'included' if settings.include_hidden else 'hidden'}"
    if settings.new:
        yield "only what no earlier export held"


def listed(
    corpus: Corpus,
    given: str | Document | Sequence[str | Document] | None,
    joins: bool,
    settings: Settings,
    progress: Progress,
) -> tuple[Sequence[str | Document], Pairs]:
    """What gets a section, and where a fragment's pairs come from."""
    queries = [] if joins and given is None else corpus.chapter_names(given, settings.only)
    if not joins:
        return queries, reviewed_search.similar
    from searcher.joins.suggestions import by_fragment

    found = by_fragment(corpus, queries, settings, progress)
    queues: dict[str, Queue] = {fragment.id: queue for fragment, queue in found}
    return [fragment for fragment, _ in found], lambda _, fragment, __: queues[fragment.id]
