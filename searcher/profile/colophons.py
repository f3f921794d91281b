"""A colophon tells of the scribe, not of the text. Where none is marked, its formulae show it."""

import re

from msgspec.structs import replace

from indexer.text.documents import Chapter, Manuscript

LONGEST = 10
"""Lines. Further from a manuscript's end, or in its first line, the same signs are taken for its text."""

TABLET_NUMBER = re.compile(r"\bABZ138( \S+){1,4} (ABZ279|ABZ406|ABZ143)")  # DUB n.KAM
"""Its line names the chapter, so it is kept."""
SCRIBAL = re.compile(
    r"\bABZ440 ABZ69 (ABZ545|ABZ214)\b"  # GIM SUMUN-šu₂, "like its original"
    r"|\bABZ167 ABZ86( \S+){1,4} ABZ461\b"  # GABA.RI ...{ki}, "copy from"
    r"|^(ABZ354 ABZ570|ABZ399) ABZ480\b"  # ŠU.MIN or IM {m}..., "hand of", "tablet of"
    # É.GAL or KUR {m}Aššur-DÙ-A, "palace of Ashurbanipal"
    r"|^(ABZ324 ABZ343|ABZ366) ABZ480 (ABZ13 )?(ABZ396|ABZ1 ABZ101) ABZ230 ABZ579\b"
)


def with_colophon(manuscript: Manuscript) -> Manuscript:
    if not manuscript.colophon_lines:
        lines = manuscript.signs.split("\n")
        for n in range(max(1, len(lines) - LONGEST), len(lines)):
            if TABLET_NUMBER.search(lines[n]):
                return replace(manuscript, colophon_lines=(n + 1, len(lines)))
            if SCRIBAL.search(lines[n]):
                return replace(manuscript, colophon_lines=(n, len(lines)))
    return manuscript


def with_colophons(chapter: Chapter) -> Chapter:
    return replace(chapter, manuscripts=tuple(map(with_colophon, chapter.manuscripts)))
