"""Phrases and score editions."""

from dataclasses import replace
from random import Random

from benchmarks import corpora
from benchmarks.cases import DEMO, SHARED, TENFOLD, Call, Case, Command, Input, Table, Target, seconds
from benchmarks.harness import Run
from gabari import Workspace

PHRASES = 101
IN_MEMORY = """
import re
with workspace._storage.reading() as corpus:
    documents = corpus.backend.documents
    texts = [*documents.fragments(workspace.ids("fragment"))]
    texts += (text for chapter in documents.chapters(chapters) for text in chapter.manuscripts)
everything = "\\n".join(text.signs for text in texts)
"""
# With the signs first and the check of the left edge after them, `re` can skip ahead: its fastest form.
COMPILED = 'signs = re.escape(phrase); regex = re.compile(rf"{signs}(?<!\\S{signs})(?!\\S)")'


def _with_phrases(corpus: Input) -> Input:
    """Runs of three to five legible signs, drawn from the fragments' lines."""
    random, phrases = Random(18), []
    with Workspace(corpus.folder / corpora.WORKSPACE) as workspace:
        ids = workspace.ids("fragment")
        while len(phrases) < PHRASES:
            line = random.choice(workspace.fragment(random.choice(ids)).signs.split("\n")).split()
            size = random.randint(3, 5)
            start = random.randrange(max(1, len(line) - size + 1))
            run = line[start : start + size]
            if len(run) == size and all(sign.startswith("ABZ") and "/" not in sign for sign in run):
                phrases.append(" ".join(run))
    return replace(corpus, turns=corpus.turns | {"phrase": phrases})


def demo(run: Run) -> Input:
    return _with_phrases(run.get(corpora.demo))


def shared(run: Run) -> Input:
    return _with_phrases(run.get(corpora.shared))


def tenfold(run: Run) -> Input:
    return replace(run.get(shared), folder=run.get(corpora.tenfold).folder)


def times_faster(peer: Case, name: str, bound: float) -> Target:
    return Target(
        f"times faster than {name}",
        lambda row: row.timing(SHARED, peer).median / row.timing(SHARED).median,
        bound,
        at_least=True,
    )


SWEEP = Command("gabari sweep $median", runs=5, skip=[TENFOLD])
REGEX = Call("regex.findall(everything)", setup=IN_MEMORY, before=COMPILED, runs=PHRASES, skip=[TENFOLD])

COMMANDS = [
    Command('gabari find "$phrase"', runs=5, targets=[times_faster(SWEEP, "a sweep", 1)]),
    SWEEP,
    Command('gabari find "$phrase" --variants', runs=3),
    Command(
        "gabari find ABZ13 --format jsonl",
        "the commonest sign",
        once=True,
        skip=[TENFOLD],
        targets=[times_faster(SWEEP, "a sweep", 0.5)],
    ),
    Command("gabari collate $median", runs=3),
    Command("gabari collate $median --with $hit", skip=[TENFOLD]),
    *(
        Command(f"gabari collate $largest{output}", skip=[TENFOLD], targets=[seconds(2)])
        for output in ("", *(f" --output score.{ending}" for ending in ("html", "docx", "tex", "atf")))
    ),
]
CALLS = [
    Call(
        "workspace.find(phrase)",
        runs=PHRASES,
        targets=[seconds(0.005), times_faster(REGEX, "the regular expression", 20)],
    ),
    REGEX,
    Call("workspace.collate(median)"),
    Call("workspace.collate(largest)", skip=[TENFOLD]),
]
COLUMNS = {DEMO: demo, SHARED: shared, TENFOLD: tenfold}
TABLES = [Table("Command", COLUMNS, COMMANDS), Table("Warm call", COLUMNS, CALLS)]
