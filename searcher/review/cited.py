"""What the editors already cite in their `//` lines is no discovery. This flags it, and never scores it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indexer.ebl.resume_state import waiting_chapters
from indexer.text import names
from indexer.text.citations import citations
from indexer.text.documents import Chapter, Document, Fragment, Kind, Text
from searcher.corpus import Corpus
from searcher.results import Caveat, Flag, Hit, Queue, Search


class _Names(NamedTuple):
    """Museum numbers and titles in their loose spelling, and chapters' ids or the beginnings of ids."""

    numbers: frozenset[str]
    titles: frozenset[str] = frozenset()
    chapters: frozenset[str] = frozenset()


class _Side(NamedTuple):
    """One text of a pair."""

    own: _Names
    """What it is called, with the numbers of all its pieces or manuscripts."""
    cited: _Names
    caveat: Caveat | None
    """Why gabari cannot tell what its editors know."""

    def cites(self, other: "_Side") -> bool:
        if self.cited.numbers & other.own.numbers or self.cited.titles & other.own.titles:
            return True
        return any(names.has_prefix(id, cited) for cited in self.cited.chapters for id in other.own.chapters)


def flag_cited(corpus: Corpus, queue: Queue, query: Document | None = None) -> Queue:
    """Flag the hits of which one side cites the other, and note on the queue where that cannot be known.

    `query` is the document that was asked for, if it may not be the stored one.
    """
    if not queue:
        return queue
    of_chapters = queue[0].search is Search.SIMILAR and isinstance(query, Chapter)
    match_kind: Kind = "chapter" if of_chapters or queue[0].search is Search.IDENTIFY else "fragment"
    matches = _stored_sides(corpus, match_kind, [hit.match for hit in queue])
    if query is None:
        queries = _stored_sides(corpus, "fragment", [hit.query for hit in queue])
    else:
        queries = {query.id: _given_side(corpus, query)}
    doubted: dict[Caveat, set[str]] = {}
    for hit in queue:
        one, other = queries[hit.query], matches[hit.match]
        if one.cites(other) or other.cites(one):
            hit.flags += (Flag.CITED,)
        elif hit.confidence != "weak":
            for id, side in ((hit.query, one), (hit.match, other)):
                if side.caveat:
                    doubted.setdefault(side.caveat, set()).add(id)
    queue.caveats = {caveat: sorted(ids) for caveat, ids in doubted.items()}
    return queue


def flag_pair(corpus: Corpus, hit: Hit, fragment: Fragment, other: Document) -> None:
    """The same for one pair."""
    one, another = _side(corpus, fragment), _given_side(corpus, other)
    if one.cites(another) or another.cites(one):
        hit.flags += (Flag.CITED,)


def _given_side(corpus: Corpus, document: Document) -> _Side:
    """A stored chapter counts as its editors made it, whatever pieces a search has added or left out."""
    if isinstance(document, Chapter) and corpus.has(document.id, "chapter"):
        return _stored_sides(corpus, "chapter", [document.id])[document.id]
    return _side(corpus, document)


def _stored_sides(corpus: Corpus, kind: Kind, ids: Sequence[str]) -> dict[str, _Side]:
    """A table that has at least these stored documents. It grows as more are asked for."""
    backend = corpus.backend
    known: dict[str, _Side] = backend.cache.remembered(f"citing {kind}s", [kind, "fetch status"], dict)
    if missing := [id for id in dict.fromkeys(ids) if id not in known]:
        read = backend.documents.chapters if kind == "chapter" else backend.documents.brief_fragments
        known.update({document.id: _side(corpus, document) for document in read(missing)})
    return known


def _side(corpus: Corpus, document: Document) -> _Side:
    if isinstance(document, Fragment):
        is_bare = not (document.machine_read or document.readings or document.parallels)
        own = _Names(_loose([document.id, *document.joins]))
        return _Side(own, _cited([document]), Caveat.BARE_SIGNS if is_bare else None)
    numbers = _loose(number for one in document.manuscripts for number in (*one.numbers, *one.joins))
    own = _Names(numbers, _loose([document.name, *document.aliases]), frozenset([document.id]))
    caveat = None if numbers else Caveat.NO_MANUSCRIPTS
    if not document.edition and document.id in waiting_chapters(corpus.backend.documents):
        caveat = Caveat.ONLY_SIGNS
    return _Side(own, _cited(document.manuscripts), caveat)


def _cited(texts: Iterable[Text]) -> _Names:
    found = [citation for text in texts for citation in citations(text)]
    return _Names(
        _loose(citation.name for citation in found if citation.kind == "fragment"),
        _loose(citation.name for citation in found if citation.kind == "composition"),
        frozenset(citation.name for citation in found if citation.kind == "chapter"),
    )


def _loose(spelled: Iterable[str]) -> frozenset[str]:
    return frozenset(names.loose(name) for name in spelled if name)
