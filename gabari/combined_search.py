"""One search for whatever someone types: a name, a title, a phrase, or the text of a fragment."""

from dataclasses import dataclass, field

from indexer import formats
from indexer.core.errors import GabariError, InputError, Problem, UnknownName
from indexer.index.catalogue import Filter
from indexer.text import names
from indexer.text.documents import Document, Fragment
from searcher.corpus import Corpus
from searcher.edition.concordance import Concordance, Wanted, concordance
from searcher.review.tablets import KnownManuscript, witnesses


@dataclass
class Found:
    """What a typed text may mean. An id means its document and nothing else."""

    named: Document | None = None
    """The one document that it names."""
    titled: dict[str, str] = field(default_factory=dict)
    """Or else the titles of all chapters that it fits, by id."""
    concordance: Concordance | None = None
    """Where it stands as a phrase, if it can be read as one."""
    pasted: list[Fragment] = field(default_factory=list)
    """The tablets in the text, to search with."""
    witnesses: list[KnownManuscript] = field(default_factory=list)
    """The manuscripts that have it as a museum number."""
    problems: list[Problem] = field(default_factory=list)
    """Those of reading it as a fragment."""
    failures: dict[str, GabariError] = field(default_factory=dict)
    """Why it is no "name", or no "phrase"."""

    @property
    def only_a_name(self) -> bool:
        """Whether the named document is all that there is to show."""
        return self.named is not None and not self.concordance and not self.witnesses


def search(corpus: Corpus, text: str, *, variants: bool, top: int | None) -> Found:
    typed = text.strip().replace("\r\n", "\n")
    found = Found()
    try:
        found.named = corpus.document(typed, "chapter")
    except UnknownName as error:
        found.failures["name"] = error
        found.titled = _titled(corpus, typed)
    if found.named is not None and names.loose(found.named.id) == names.loose(typed):
        return found
    found.witnesses = witnesses(corpus, typed)

    wanted = Wanted(only=Filter(), variants=variants, restored=True, machine_read=True, top=top)
    try:
        found.concordance = concordance(corpus, typed, wanted)
    except InputError as error:
        found.failures["phrase"] = error
    if found.only_a_name:
        return found

    if "\n" in typed or found.concordance is not None:
        batch = formats.parse(typed, "text", "fragment", signs=corpus.signs())
        found.pasted = [one for one in batch.documents if isinstance(one, Fragment)]
        found.problems = batch.problems
    return found


def _titled(corpus: Corpus, typed: str) -> dict[str, str]:
    titles = corpus.titles()
    ids = list(titles)
    return {ids[n]: titles[ids[n]] for n in names.titled(typed, ids, titles)}
