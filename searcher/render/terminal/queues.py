"""Queues, chains and finds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from rich.console import RenderableType
from rich.text import Text as Styled

from indexer.core.hints import worded
from indexer.core.wording import printable
from indexer.text.documents import Chapter, Document, Fragment
from searcher.alignment.added_in_words import added_in_words, how_to_settle
from searcher.render.passages import passages_in_words
from searcher.render.terminal.grid import table
from searcher.results import Flag, Hit, Queue, Search
from searcher.review.catalogue_entry import catalogue_entry
from searcher.review.finds import Find

MOST_PASSAGES = 4


def queue_table(queue: Queue, titles: Mapping[str, str], texts: Mapping[str, Document]) -> RenderableType:
    """`titles` names the matches that are chapters. `texts` has the documents of the hits."""
    rows = [_cells(hit, titles, texts) for hit in queue]
    return table(rows, title=f"{queue.query}  {queue.title}".strip())


def _cells(hit: Hit, titles: Mapping[str, str], texts: Mapping[str, Document]) -> dict[str, Any]:
    cells: dict[str, Any] = {"rank": hit.rank}
    if hit.search is Search.SWEEP:
        cells["fragment"] = hit.match
    else:
        cells["chapter" if hit.search is Search.IDENTIFY else "match"] = hit.match
        cells["name"] = titles.get(hit.match, "")
    if hit.confidence is None:
        cells["overlap"] = f"{hit.score:7.4f}"
    else:
        cells |= {"bits": round(hit.score, 1), "confidence": hit.confidence}
    if hit.search.has_chapter:
        # The edition's line numbers and a manuscript's own get a column each.
        chapter = texts.get(hit.chapter)
        own = isinstance(chapter, Chapter) and not hit.has_edition_lines(chapter)
        cells |= {"its lines": hit.fragment_lines, "siglum": hit.siglum}
        cells |= {"lines": "" if own else hit.chapter_lines, "ms. lines": hit.chapter_lines if own else ""}
        cells["rival"] = hit.rival
    else:
        cells |= {"relation": hit.relation} | _passage_cells(hit, texts.get(hit.match), texts.get(hit.query))
    cells["flags"] = ", ".join(flag for flag in hit.flags if flag != Flag.SHARED_ENTRY)
    if hit.shingles is not None:
        cells |= {"shingles": ", ".join(hit.shingles), "shared": len(hit.shingles)}
    return cells


def _passage_cells(hit: Hit, match: Document | None, query: Document | None) -> dict[str, str]:
    """A pair's lines. One with several passages has a line for each of the best, with its bits."""
    if not (
        hit.relation and len(hit.passages) > 1 and isinstance(match, Fragment) and isinstance(query, Fragment)
    ):
        return {"lines": hit.query_lines, "its lines": hit.match_lines, "passage bits": ""}
    every = passages_in_words(hit, match, query)
    best = sorted(every, key=lambda passage: -passage.bits)[:MOST_PASSAGES]
    more = f"\nand {len(every) - len(best)} more" if len(every) > len(best) else ""
    return {
        "lines": "\n".join(passage.query_lines for passage in best),
        "its lines": "\n".join(passage.match_lines for passage in best),
        "passage bits": "\n".join(f"{passage.bits:6.1f}" for passage in best) + more,
    }


def catalogue_lines(fragments: Iterable[Fragment]) -> Iterator[Styled]:
    """A line for each fragment that has remarks, joins or a description, cut to the terminal's width."""
    for fragment in fragments:
        if fragment.notes or fragment.joins or fragment.description:
            entry = catalogue_entry(fragment)
            if entry["joined to"]:
                entry["joined to"] = f"joined to {entry['joined to']}"
            about = printable(" | ".join(filter(None, entry.values())))
            yield Styled.assemble(
                f" {printable(fragment.id)}  ", (about, "dim"), no_wrap=True, overflow="ellipsis"
            )


def chain_table(chains: Sequence[Hit]) -> RenderableType:
    rows = [
        {
            "fragment": hit.match,
            "its lines": hit.match_lines,
            "duplicates": hit.query,
            "lines": hit.query_lines,
            "bits": round(hit.score, 1),
            "flags": ", ".join(hit.flags),
        }
        for hit in chains
    ]
    return table(rows, title="These overlap no manuscript, but may continue the text")


def finds(listed: Sequence[Find]) -> Iterator[RenderableType]:
    """A paragraph for each pair, since a table of so many columns would not fit a terminal."""
    for (chapter, fragment), group in groupby(listed, attrgetter("chapter", "fragment")):
        decided = list(group)
        first = decided[0]
        where = f"  {first.fragment_lines} ≈ {first.chapter_lines} ({first.siglum})" if first.siglum else ""
        lines = [", ".join([*_worth(first), *first.flags]), first.link]
        if first.signs_unsettled:
            lines.insert(1, worded(how_to_settle(fragment), "terminal"))
        for find in decided:
            signed = f"{find.decision} ({find.reviewer}, {find.time[:10]})"
            lines.append(f"{signed}: {find.note}" if find.note else signed)
            if find.earlier:
                lines.append(f"  before that: {find.earlier}")
        heading = f"{fragment} and {chapter} {first.chapter_name}".strip()
        text = where + "".join(f"\n  {line}" for line in lines if line)
        yield Styled.assemble((printable(heading), "bold"), printable(text))


def _worth(find: Find) -> Iterator[str]:
    if find.score is not None:
        yield f"{find.score:.1f} bits"
    yield from added_in_words(find.added).values()
