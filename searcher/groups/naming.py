"""What a group probably is, and why: by its editors' citations, a chapter, the catalogue or a rubric."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import held_runs
from indexer.arrays.postings import places
from indexer.arrays.ragged import members
from indexer.backends.derived import Derived
from indexer.core.parameters import TUNED
from indexer.text.citations import citations
from indexer.text.documents import Fragment
from indexer.text.sign_table import SignTable
from searcher.alignment.notation import running_text
from searcher.corpus import Corpus
from searcher.evidence.score import STRONG, ScoringBatch, all_bits
from searcher.evidence.shared_phrases import PHRASE

RUBRIC = "ABZ15 ABZ15 ABZ342 "
"""KA.INIM.MA, "wording of", which names an incantation's purpose below it."""


OVERLAPS = Derived(
    "overlaps",
    dict[str, tuple[str, float]],
    ("fragment", "chapter"),
    before_stage="join_wording",
    shared=True,
)


class Name(NamedTuple):
    name: str = ""
    why: str = ""


def _overlaps(corpus: Corpus, ids: Sequence[str]) -> Iterator[tuple[str, tuple[str, float]]]:
    index, chapters, chapter_ids = (
        corpus.backend.index,
        corpus.inputs.collated(),
        corpus.backend.documents.chapter_ids(),
    )
    ordinals, holders = (
        np.array([index.fragment_ordinals()[id] for id in ids], np.int32),
        chapters.phrases.holders,
    )
    keys, text = held_runs(index.texts(ordinals).likeliest(1.0), PHRASE, PHRASE)
    term = places(holders.terms, keys)
    rare = (term >= 0) & (holders.start[term + 1] - holders.start[term] <= TUNED.grouping.most_holders)
    entry, run = members(holders.start, term[rare])
    cast, votes = np.unique(text[rare][run].astype(np.int64) << 32 | holders.items[entry], return_counts=True)
    enough = np.count_nonzero(votes >= TUNED.grouping.fewest_phrases)
    best_first = cast[np.argsort(-votes, kind="stable")][:enough]
    chosen = best_first[np.unique(best_first >> 32, return_index=True)[1]]
    own, chapter = chosen >> 32, chosen.astype(np.int32)
    batch = ScoringBatch(
        *index.weighted(ordinals[own]), chapters, chapter, chapters, chapter, corpus.inputs.uncertainty()
    )
    bits, found = all_bits(batch)
    for n in np.flatnonzero((bits >= 2 * STRONG) & (found.agreement() >= TUNED.pairing.duplicate)).tolist():
        yield ids[own[n]], (chapter_ids[chapter[n]], float(bits[n]))


def overlapped_chapters(corpus: Corpus, ids: Sequence[str]) -> dict[str, tuple[str, float]]:
    """For those of the fragments that surely copy a chapter: that chapter, and the bits."""
    if not ids or not corpus.backend.documents.chapter_ids():
        return {}
    return OVERLAPS.get(corpus.backend, lambda: dict(_overlaps(corpus, ids)), ids)


def continued(copied: Sequence[tuple[str, float]], size: int) -> str:
    """The chapter that enough of a group's members copy, given those that copy any."""
    bits: dict[str, list[float]] = defaultdict(list)
    for chapter, score in copied:
        bits[chapter].append(score)
    often = (chapter for chapter, scores in bits.items() if len(scores) >= TUNED.grouping.continues * size)
    return max(often, key=lambda chapter: sum(bits[chapter]), default="")


def _commonest(by_piece: Sequence[set[str]]) -> tuple[str, str]:
    """What most pieces say, and how many of those that say anything do."""
    votes = Counter(said for own in by_piece for said in sorted(own))
    if not votes:
        return "", ""
    said, count = min(votes.items(), key=lambda vote: (-vote[1], -len(vote[0]), vote[0]))
    saying = sum(map(bool, by_piece))
    return said, f"{count} of {saying}" if count < saying else str(count)


def _cited(fragment: Fragment, titles: Mapping[str, str]) -> set[str]:
    works = (one for one in citations(fragment) if one.kind != "fragment" and not one.is_loose)
    return {titles.get(one.name) or one.name for one in works}


def _rubrics(fragment: Fragment, table: SignTable | None) -> set[str]:
    if RUBRIC not in fragment.signs:
        return set()
    lines = zip(fragment.signs.split("\n"), fragment.lines(), strict=True)
    return {
        running_text(line, table)
        for signs, line in lines
        if signs.startswith(RUBRIC) and len(line.positions) > 5
    }


def proposed_names(corpus: Corpus, groups: Mapping[str, Sequence[str]]) -> dict[str, Name]:
    """The genre that gabari proposes for each of these groups, given with its members."""
    from searcher.tablet.genres import likely_genres

    likely = likely_genres(corpus, groups).items()
    return {
        id: Name(one.genre, f"proposed, {one.p:.0%}")
        for id, one in likely
        if one.p >= TUNED.grouping.likely_genre
    }


def name_of(
    fragments: Sequence[Fragment], chapter: str, titles: Mapping[str, str], table: SignTable | None
) -> Name:
    """`fragments` have only their lines of the group's text. `chapter` is the one that it continues, if
    any."""
    work, pieces = _commonest([_cited(fragment, titles) for fragment in fragments])
    if work:
        return Name(work, f"cited in the // lines of {pieces}")
    if chapter:
        return Name(titles.get(chapter) or chapter, "overlaps that chapter")
    genre, pieces = _commonest(
        [{" > ".join(genre.path) for genre in fragment.genres} for fragment in fragments]
    )
    if genre:
        return Name(genre, f"the catalogue's genre of {pieces}")
    rubric, pieces = _commonest([_rubrics(fragment, table) for fragment in fragments])
    return Name(rubric, f"a rubric on {pieces}") if rubric else Name()
