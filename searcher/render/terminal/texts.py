"""Documents, alignments and shingles."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text as Styled

from indexer.core.hints import worded
from indexer.core.wording import counted, printable
from indexer.text.documents import Chapter, Document, Fragment, Line, Text
from indexer.text.sign_table import SignTable
from indexer.text.usual_names import usual_name
from searcher.alignment.added_in_words import SYMBOLS, added_in_words, how_to_settle
from searcher.alignment.aligned_lines import AlignedLine
from searcher.alignment.interlinear import interlinear
from searcher.alignment.notation import BORROWED, BORROWED_LEGEND, label, running_text
from searcher.alignment.sign_marks import ADDITIONS
from searcher.render import Row
from searcher.render.passages import passages_in_words
from searcher.render.terminal import grid
from searcher.results import Alignment, Flag
from searcher.review.catalogue_entry import catalogue_entry

MARKS = {
    "agree": ("=", "bold green"),
    "differ": ("≠", "red"),
    "missing": ("", "dim"),
    "adds": (SYMBOLS["adds"], "bold cyan"),
    "further": (SYMBOLS["further"], "cyan"),
    "unsettled": (SYMBOLS["unsettled"], "cyan"),
}
CONTEXT = 2
"""Lines of the fragment above and below a match. Those beyond are only counted."""


def _catalogue(fragment: Fragment) -> Iterator[Styled]:
    for heading, text in catalogue_entry(fragment).items():
        if text:
            yield Styled.assemble((f"{heading}: ", "dim"), printable(text))


def _label(line: Line) -> str:
    return printable(label(line))


def _text(text: Text, table: SignTable | None) -> Iterator[Styled]:
    lines = list(text.lines())
    margin = max(len(_label(line)) for line in lines)
    for line in lines:
        yield Styled.assemble((_label(line).rjust(margin), "dim"), "  ", printable(running_text(line, table)))


def document(shown: Document, table: SignTable | None) -> Iterator[RenderableType]:
    if isinstance(shown, Chapter):
        yield Styled(printable(f"{shown.id}  {shown.name}".strip()), "bold")
        for manuscript in shown.manuscripts:
            yield Styled(printable(f"\n{manuscript.siglum}  {manuscript.museum_number}".rstrip()), "bold")
            yield from _text(manuscript, table)
    else:
        about = [shown.id, shown.period, shown.genre, "machine-read" if shown.machine_read else ""]
        yield Styled(printable("  ".join(filter(None, about))), "bold")
        yield from _catalogue(shown)
        yield from _text(shown, table)
        if BORROWED in shown.states:
            yield Styled(BORROWED_LEGEND, "dim")


class _Interlinear:
    """A fragment's line above a manuscript's, sign over sign, folded to the terminal's width."""

    def __init__(self, own: Line, line: AlignedLine, margin: int, table: SignTable | None) -> None:
        self.heads = [_label(own), f"{line.bits:.1f} bits" if line.witness else "", _witness(line)]
        self.columns, self.margin = interlinear(line, own, table), margin

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Styled]:
        rows = [Styled.assemble((head.rjust(self.margin), "dim"), " ") for head in self.heads]
        for column in self.columns:
            mark, style = MARKS[column.mark]
            words = printable(column.ours), mark, printable(column.theirs)
            width = max(map(cell_len, words))
            if rows[0].cell_len + 1 + width > options.max_width:
                yield from rows
                rows = [Styled(" " * (self.margin + 1)) for _ in rows]
            for row, word in zip(rows, words, strict=True):
                row.append(" ").append(word, style).append(" " * (width - cell_len(word)))
        for row in rows:
            row.rstrip()
        yield from [*rows, Styled()]


def _witness(line: AlignedLine) -> str:
    return printable(
        f"{line.siglum} {line.manuscript_label}".strip() + (f" (line {line.number})" if line.number else "")
    )


def alignment(found: Alignment, other: Document, table: SignTable | None) -> Iterator[RenderableType]:
    """A fragment beside the `other` text: its score, what it adds, its lines, and a legend."""
    hit, own = found.hit, list(found.fragment.lines())
    chapter = f"{hit.chapter} {found.chapter.name}".strip()
    about = [f"{hit.score:.1f} bits", hit.confidence or "", hit.relation]
    about += [flag for flag in hit.flags if flag != Flag.SHARED_ENTRY]
    about.append(f"also in {hit.rival}" if hit.rival else "")
    yield Styled(printable(f"{hit.fragment} against {chapter}: {', '.join(filter(None, about))}"), "bold")
    if isinstance(other, Fragment):
        for passage in passages_in_words(hit, found.fragment, other):
            yield Styled.assemble(("passage: ", "dim"), printable(str(passage)))
    added = added_in_words(found.additions)
    if added:
        yield Styled.assemble(("in no manuscript: ", "dim"), ", ".join(added.values()))
    if found.additions.unsettled:
        yield Styled(printable(f"  {worded(how_to_settle(hit.fragment), 'terminal')}"))
    yield from _catalogue(found.fragment)
    yield Styled()
    yield from _aligned_lines(own, found.lines, table)
    legend = "= agrees   ≠ differs" + "".join(f"\n{SYMBOLS[mark]} {ADDITIONS[mark]}" for mark in added)
    yield Styled(legend if found.lines else "No passage of the fragment aligns with this chapter.", "dim")
    witnesses = [line.witness for line in found.lines if line.witness]
    cells = (one for line in found.lines for cell in line.cells for one in cell[:2])
    if _only_some_have_readings(own + witnesses) or any(one and one.state == BORROWED for one in cells):
        yield Styled(BORROWED_LEGEND, "dim")


def _only_some_have_readings(lines: Sequence[Line]) -> bool:
    return len({any(position.reading for position in line.positions) for line in lines if line.positions}) > 1


def _aligned_lines(
    own: Sequence[Line], lines: Sequence[AlignedLine], table: SignTable | None
) -> Iterator[RenderableType]:
    """The fragment's lines: aligned ones above their witness, those near them dimmed, the others counted."""
    margin = max(10, *(len(_label(line)) for line in own), *(len(_witness(line)) for line in lines))
    aligned: dict[int, list[AlignedLine]] = {}
    for line in lines:
        aligned.setdefault(line.line, []).append(line)

    def is_near(n: int) -> bool:
        return not aligned or any(near in aligned for near in range(n - CONTEXT, n + CONTEXT + 1))

    for near, run in groupby(range(len(own)), is_near):
        if not near:
            yield Styled(f"{'':{margin}}  ({counted(len(list(run)), 'line')} without a match)", "dim")
            continue
        for n in run:
            if n in aligned:
                yield from (_Interlinear(own[n], line, margin, table) for line in aligned[n])
            else:
                text = f"{_label(own[n]):>{margin}}  {printable(running_text(own[n], table))}"
                yield Styled(f"{text}\n" if n + 1 in aligned else text, "dim")
    if len(own) - 1 not in aligned:
        yield Styled()


def alignment_rows(found: Alignment) -> list[Row]:
    """For programs: a row for each aligned line, or one that has the score alone."""
    hit, own = found.hit, list(found.fragment.lines())
    head = {
        name: getattr(hit, name) for name in ("chapter", "fragment", "score", "confidence", "rival", "flags")
    }
    signs, lines, unsettled = found.additions
    counts = {"signs_added": signs, "lines_added": lines, "signs_unsettled": unsettled}
    return [
        head
        | {
            "line": _label(own[line.line]),
            "bits": round(line.bits, 4),
            "siglum": line.siglum,
            "manuscript_line": line.manuscript_label,
            "chapter_line": line.number,
            "signs": [
                {"fragment": ours and ours.sign, "manuscript": theirs and theirs.sign, "mark": mark}
                for ours, theirs, mark in line.cells
            ],
        }
        | counts
        for line in found.lines
    ] or [head | counts]


def shared_shingles(row: Row, table: SignTable | None) -> Iterator[RenderableType]:
    pair = f"{row['fragment']} against {row['chapter']}"
    yield printable(f"{pair}: overlap {row['score']:.6f}, {counted(row['shared'], 'shared shingle')}")
    if row["shingles"]:
        yield shingles(row["shingles"], table)


def shingles(listed: Sequence[str], table: SignTable | None) -> RenderableType:
    def named(shingle: str) -> str:
        return " ".join(usual_name(token, table) for token in shingle.split()) if table else ""

    return grid.table([{"shingle": shingle, "signs": named(shingle)} for shingle in listed])
