"""All that an export says, whichever file it becomes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from importlib.metadata import version

from indexer.ebl.site import TERMS
from indexer.text.documents import Chapter
from indexer.text.sign_table import SignTable
from searcher.alignment.aligner import AlignedLine
from searcher.alignment.line_cache import Lines
from searcher.corpus import Corpus
from searcher.overlap import Overlap
from searcher.profile.coverage import Coverage, coverage
from searcher.results import Alignment, Hit
from searcher.review import decisions, ebl_urls
from searcher.review.decisions import Decision, fingerprint
from searcher.search.settings import Settings
from searcher.search.sweeping import Swept

AT_A_GLANCE = 10
"""Lines. The others are folded away on the page, and left out of the spreadsheet."""


@dataclass(frozen=True)
class Candidate:
    found: Alignment
    earlier: list[Decision]

    @property
    def hit(self) -> Hit:
        return self.found.hit

    @cached_property
    def text_version(self) -> str:
        return fingerprint(self.found.fragment)

    @cached_property
    def own_lines(self) -> Lines:
        return Lines(self.found.fragment)

    @cached_property
    def adds(self) -> int:
        return sum(line.adds for line in self.found.lines)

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
    def chapter_link(self) -> str:
        number = next((line.number for line in self.best_lines if line.number), "")
        return ebl_urls.chapter_page(self.hit.chapter, number)


@dataclass(frozen=True)
class Section:
    """One chapter's queue."""

    chapter: Chapter
    coverage: Coverage
    candidates: list[Candidate]
    hidden: Counter[str]
    seen: int
    best_unlisted: float | None


def section(corpus: Corpus, swept: Swept) -> Section:
    candidates = [
        Candidate(found, decisions.case(corpus.backend, found.hit.chapter, found.hit.fragment).standing())
        for found in swept.alignments(swept.queue)
    ]
    covered = coverage(corpus.inputs.target(swept.chapter))
    return Section(
        swept.chapter, covered, candidates, swept.queue.hidden, swept.queue.seen, swept.queue.best_unlisted
    )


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
    def hidden(self) -> Counter[str]:
        return sum((section.hidden for section in self.sections), Counter())

    def title(self, chapter: str) -> str:
        return self.titles.get(chapter) or chapter


def about(corpus: Corpus, settings: Settings) -> dict[str, str]:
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
    score = settings.score
    if isinstance(score, Overlap):
        lengths = ", ".join(map(str, score.ngrams))
        yield f"overlap score (n-grams {lengths}; weight {score.weight}; normalised by {score.normalise})"
    else:
        yield "evidence score, exhaustive" if score.exhaustive else "evidence score"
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
