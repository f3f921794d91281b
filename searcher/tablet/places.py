"""The library's lines as a scholar cites and reads them."""

from collections.abc import Iterable

from indexer.text.documents import Line, Manuscript, Text
from searcher.alignment.notation import in_print, label
from searcher.corpus import Corpus
from searcher.tablet.comparison import Comparison
from searcher.tablet.proposals import Place


def looked_up(corpus: Corpus, comparison: Comparison, lines: Iterable[int]) -> dict[int, tuple[Place, Line]]:
    """These lines, whose documents are read all at once for a cluster's sake."""
    holders = {line: comparison.text_of(line) for line in lines}
    names = {comparison.name(text) for text in holders.values() if text != comparison.own}
    stored = corpus.backend.documents
    texts: dict[tuple[str, str], Text] = {
        (one.id, ""): one for one in stored.fragments({name.id for name in names if not name.siglum})
    }
    for chapter in stored.chapters({name.id for name in names if name.siglum}):
        texts |= {(chapter.id, one.siglum): one for one in chapter.manuscripts}
    found = {}
    for line, holder in holders.items():
        name, n = comparison.name(holder), line - comparison.first_line(holder)
        text = comparison.tablet if holder == comparison.own else texts[name.id, name.siglum]
        shown = in_print(_only_line(text, n))
        number = text.line_numbers[n] if isinstance(text, Manuscript) and text.line_numbers else ""
        title = corpus.titles().get(name.id, "") if name.siglum else ""
        found[line] = Place(name.id, name.siglum, label(shown), number, title), shown
    return found


def _only_line(text: Text, n: int) -> Line:
    """A line of a text, without making all the others."""
    parts = text.signs, text.readings, text.states
    signs, readings, states = (part.split("\n")[n] if part else "" for part in parts)
    labels, places = text.labels[n : n + 1] or (str(n + 1),), text.places[n : n + 1]
    return next(
        Text(signs=signs, readings=readings, states=states, labels=labels, places=places).stored_lines()
    )
