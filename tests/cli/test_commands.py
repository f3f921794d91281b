"""The commands' habits: formats, names, filters, errors and pipes."""

import csv
import io
import re
import subprocess

import pytest
from scribes import fragment, save

from gabari import Filter, UnknownName, Workspace


def test_all_formats_give_the_same_rows(stocked):
    rows = stocked.rows("sweep", "C1", "--top", "4")
    assert list(rows[0])[:5] == ["chapter", "fragment", "rank", "score", "confidence"]
    assert [row["rank"] for row in rows] == [1, 2, 3, 4]
    for format, delimiter in (("csv", ","), ("tsv", "\t")):
        stocked("sweep", "C1", "--top", "4", "--format", format, "--output", "queue.txt")
        read = csv.DictReader(
            io.StringIO((stocked.folder / "queue.txt").read_text("utf-8")), delimiter=delimiter
        )
        assert [(r["fragment"], float(r["score"])) for r in read] == [
            (r["fragment"], r["score"]) for r in rows
        ]
    table = stocked("sweep", "C1", "--top", "4").stdout
    assert "Gilgameš I" in table and "K.1" in table and "strong" in table and "\x1b" not in table


def test_an_outputs_ending_chooses_the_format(stocked):
    for name, start in (
        ("q.CSV", "chapter,"),
        ("q.tsv", "chapter\t"),
        ("q.jsonl", "{"),
        ("q.txt", "C1  Gilg"),
    ):
        stocked("sweep", "C1", "--output", name)
        assert (stocked.folder / name).read_text("utf-8").startswith(start)
    assert "gabari export" in stocked("sweep", "C1", "--output", "q.xlsx", code=2).stderr
    assert not (stocked.folder / "q.xlsx").exists()


def test_one_chapter_can_stand_where_several_can(stocked):
    workspace = Workspace(stocked.workspace)
    for chapter in ("C1", workspace.chapter("C1")):
        assert workspace.sweep_many(chapter) == [workspace.sweep("C1")]
        assert workspace.export(chapter, stocked.folder / "queue.csv").chapters == 1


def test_top_and_rank_count_per_query(stocked):
    rows = stocked.rows(
        "sweep", "--all", "--top", "2", "--score", "overlap", "--ngrams", "2-3", "--weight", "idf"
    )
    assert [(row["chapter"], row["rank"]) for row in rows] == [
        (f"C{n}", rank) for n in range(1, 5) for rank in (1, 2)
    ]
    assert {row["confidence"] for row in rows} == {None}
    assert [(r["fragment"], r["chapter"]) for r in stocked.rows("identify", "K.2", "k 03", "--top", "1")] == [
        ("K.2", "C2"),
        ("K.3", "C3"),
    ]
    assert list(stocked.rows("similar", "K.1", "--top", "1")[0])[:5] == [
        "query",
        "match",
        "rank",
        "score",
        "confidence",
    ]


def test_a_pasted_text_is_searched_and_not_added(stocked, library):
    signs = library.fragments[2]["signs"]
    (stocked.folder / "desk.txt").write_text(signs)
    for words, piped in ((["--text", signs], ""), (["--file", "desk.txt"], ""), ([], signs)):
        assert stocked.rows("identify", *words, input=piped)[0]["chapter"] == "C3"
    assert "strong" in stocked("show", "--text", signs, "C3").stdout
    assert stocked.rows("status")[0]["fragments"] == len(library.fragments)


def test_files_among_the_arguments_are_read_but_never_stand_in_for_a_fragment(stocked, library):
    for name, record in zip(("a.txt", "b.txt", "K.3"), library.fragments[:2] * 2, strict=False):
        (stocked.folder / name).write_text(record["signs"])
    rows = stocked.rows("identify", "--top", "1", "--file", "a.txt", "b.txt", "K.3")
    assert [(row["fragment"], row["chapter"]) for row in rows] == [("K.3", "C3"), ("a", "C1"), ("b", "C2")]


def test_show_gives_the_alignment_the_document_or_the_shingles(stocked, library):
    (hit,) = stocked.rows("sweep", "C1", "--top", "1")
    lines = stocked.rows("show", "K.1", "C1")
    assert {line["score"] for line in lines} == {hit["score"]} and len(lines) == 6
    assert {"agree", "missing"} <= {sign["mark"] for line in lines for sign in line["signs"]}
    assert stocked.rows("show", "K.1") == [library.fragments[0]]
    overlap = {row["fragment"]: row["score"] for row in stocked.rows("sweep", "C1", "--score", "overlap")}
    (pair,) = stocked.rows("show", "K.1", "C1", "--score", "overlap")
    assert pair["score"] == overlap["K.1"] and pair["shared"] == len(pair["shingles"]) > 20
    own = stocked.rows("show", "C1", "--manuscript", "m3", "--score", "overlap", "--ngrams", "1")
    assert {row["shingle"] for row in own} == {"#", *library.chapters[0]["manuscripts"][2]["signs"].split()}


def test_show_only_counts_the_lines_far_from_a_match(stocked, library):
    broken = ["X X"] * 3
    text = "\n".join([*broken, library.fragments[0]["signs"], *broken, *broken])
    stocked("add", "--fragments", save(stocked.folder / "f.jsonl", [{"id": "N.1", "signs": text}]))
    shown = stocked("show", "N.1", "C1").stdout
    assert re.findall(r"\((.+) without a match\)", shown) == ["1 line", "4 lines"]


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("BM 00123", "BM.123"),
        ("bm.123", "BM.123"),
        ("BM123", "BM.123"),
        ("https://www.ebl.lmu.de/library/BM.123?tab=photo", "BM.123"),
        ("maqlu", "C3"),
        ("Gilgames I", "C1"),
        ("gilgameš ii", "C2"),
        ("c4", "C4"),
        ("https://www.ebl.lmu.de/corpus/D/1/4/SB/Stomach%204#12", "D/1/4/SB/Stomach 4"),
    ],
)
def test_names_are_loose(searching, library, name, id):
    workspace = searching(
        [*library.chapters, library.chapters[0] | {"id": "D/1/4/SB/Stomach 4", "name": ""}], library.fragments
    )
    assert workspace.document(name).id == id


def test_an_unknown_or_ambiguous_name_gets_suggestions(stocked):
    assert "Did you mean BM.123" in stocked("identify", "BN.123", code=1).stderr
    assert "C1 (Gilgameš I), C2 (Gilgameš II)" in stocked("sweep", "Gilg", code=1).stderr
    with pytest.raises(UnknownName, match="Maqlû I"):
        Workspace(stocked.workspace).sweep("Maqly I")


def test_prefixes_end_where_a_part_ends(searching):
    ids = ["L/1/4/SB/I", "L/1/40/SB/I", "Lex/1/4/SB/I"]
    chapters = [{"id": id, "manuscripts": [{"siglum": "A", "signs": "A B"}]} for id in ids]
    fragments = [
        fragment(id, [["A", "B"]], period=period)
        for id, period in (("K.1", "Neo-Assyrian"), ("KAL.1", "Ur III"))
    ]
    workspace = searching(chapters, fragments)
    assert workspace.ids("chapter", only=Filter(chapter_prefixes=["l/1/4"])) == ids[:1]
    assert workspace.ids("chapter", only=Filter(chapter_prefixes=["L"])) == ids[:2]
    assert workspace.ids("fragment", only=Filter(prefixes=["k"])) == ["K.1"]
    assert workspace.ids("fragment", only=Filter(period="ur iii")) == ["KAL.1"]


def test_an_empty_result_says_why_and_is_no_failure(stocked):
    done = stocked("sweep", "C1", "--min-signs", "9999", "--format", "csv")
    assert done.stdout.startswith("chapter,fragment,rank") and "the filters leave nothing" in done.stderr
    assert "no fragment to identify" in stocked("identify", "--all", "--prefix", "Nowhere").stderr
    assert "too damaged" in stocked("identify", "--text", "X ABZ1 X").stderr
    assert stocked("identify", "--text", "X ABZ1 X", "--quiet").stderr == ""


def test_a_table_of_weak_hits_says_that_they_are_chance(stocked):
    assert "BM.1: nothing matches better than by chance" in stocked("identify", "BM.1").stderr
    assert "by chance" not in stocked("identify", "K.1").stderr
    assert stocked("identify", "BM.1", "--format", "csv").stderr == ""


@pytest.mark.parametrize(
    "words",
    [
        "sweep",
        "sweep C1 --top 0",
        "sweep C1 --ngrams 2",
        "sweep C1 --score overlap --ngrams 6",
        "sweep C1 --score overlap --ngrams 3-1",
        "identify K.1 --all",
        "review C1 BM 123 accept",
    ],
)
def test_wrong_usage_exits_with_2(gabari, words):
    assert gabari(*words.split(), code=2).stdout == ""


def test_a_search_creates_no_workspace(gabari):
    assert "gabari fetch" in gabari("sweep", "C1", code=1).stderr
    assert not gabari.workspace.exists()


def test_users_text_stays_text(stocked, library):
    signs = library.fragments[0]["signs"]
    named = [{"id": "=SUM(1)", "signs": signs}, {"id": "[ma].1", "signs": signs, "period": "[bold]\x1b[2J"}]
    stocked("add", "--fragments", save(stocked.folder / "odd.jsonl", named))
    assert "[ma].1" in stocked("sweep", "C1").stdout
    assert ",'=SUM(1)," in stocked("sweep", "C1", "--format", "csv").stdout
    shown = stocked("show", "[ma].1").stdout
    assert "[bold]" in shown and "\x1b" not in shown


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_a_closed_pipe_is_quiet(stocked, format):
    process = stocked.start(
        "sweep", "--all", "--top", "300", "--format", format, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def imported(gabari, *words):
    gabari.env["PYTHONPROFILEIMPORTTIME"] = "1"
    modules = {line.rpartition("|")[2].strip() for line in gabari(*words).stderr.splitlines()}
    assert "typer" in modules
    return modules


@pytest.mark.parametrize("words", ["--help", "--version", "sweep --help", "model train --help"])
def test_help_imports_nothing_heavy(gabari, words):
    assert not imported(gabari, *words.split()) & {"numpy", "numba", "torch", "opensearchpy", "httpx"}


@pytest.mark.parametrize("words", ["review C1 K.1 accept", "status", "show K.1"])
def test_a_command_that_runs_no_loop_does_not_wait_for_numba(stocked, words):
    assert "numba" not in imported(stocked, *words.split())


def test_evaluate_is_seeded_and_has_every_row(stocked):
    rows = stocked.rows("evaluate", "--seed", "3")
    paper = {row["method"]: row for row in rows if row["test"] == "paper"}
    assert len(paper) == 24 and paper["evidence"]["P@1"] > 0.8 and paper["Jaccard"]["P@3"] > 0.8
    assert paper["longest common substring"]["P@1"] > 0.7 and paper["Needleman-Wunsch"]["P@1"] > 0.5
    sweep = [row for row in rows if row["test"] == "sweep"]
    assert [(row["kind"], row["score"]) for row in sweep] == [
        (k, s)
        for k in ("whole", "piece", "chip", "excerpt", "prose-piece", "prose-chip")
        for s in ("overlap", "evidence")
    ]
    assert sweep[1]["R@10"] == sweep[1]["strong"] == 1
    assert stocked.rows("evaluate", "--seed", "3") == rows
