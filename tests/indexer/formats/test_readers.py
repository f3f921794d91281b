"""JSON, files and folders, limits, and the commands `add` and `convert`."""

import json

import ebl_mock
import pytest
import sign_table
from sign_table import TABLE

from indexer.core.files import MAX_FILE_BYTES
from indexer.core.hints import worded
from indexer.formats import json_line, parse, read
from indexer.formats.checks import MAX_TEXT_LINES
from indexer.store.database import Database
from indexer.text.documents import MAX_DOCUMENT_SIGNS, MAX_LINE_SIGNS, Fragment

A, B = {"id": "K.1", "signs": "ABZ1 ABZ13\nX ABZ579/ABZ342"}, {"id": "Schøyen₁", "signs": "X"}
BOTH = [Fragment(**A), Fragment(**B)]


def lines(*records):
    return "".join(f"{record if isinstance(record, str) else json.dumps(record)}\n" for record in records)


def write(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def stored(gabari, kind="fragment"):
    return Database(gabari.workspace).ids(kind)


@pytest.mark.parametrize(
    "text",
    [
        lines(A, B),
        "\ufeff" + lines(A, "", " ", B).replace("\n", "\r\n"),
        lines(A | {"note": [1], "period": None}, B).strip(),
        lines(A | {"id": " K.1 ", "signs": A["signs"].replace("\n", "\r\n").replace(" ", "\t")}, B),
        json.dumps([A, B], indent=2),
        json.dumps([{"_id": one["id"], "signs": one["signs"]} for one in (A, B)]),
    ],
)
def test_fragments_in_json(text):
    batch = parse(text, "f", "fragment", signs=None)
    assert (batch.documents, batch.problems) == (BOTH, [])


@pytest.mark.parametrize("text", ["", " \r\n", "[]\n"])
def test_an_empty_file_is_noted(text):
    assert [problem.severity for problem in parse(text, "f", None, signs=None).problems] == ["note"]


def test_ebls_bulk_chapters():
    records = ebl_mock.Library(chapters=2).answer(["api", "corpus", "all-signs"], {})
    records[1]["stage"] = "Martian"
    records[0]["manuscripts"][2]["siglumDisambiguator"] = "7"
    first, second = parse(json.dumps(records), "c", "chapter", signs=None).documents
    assert (first.id, second.id) == ("L/1/4/SB/I", "L/1/4/Martian/II")
    assert [(one.siglum, one.museum_number, one.colophon_lines) for one in first.manuscripts] == [
        ("NinNA7", "K.1", (5, 7)),
        ("NinNA2", "", None),
        ("NinNA7 (2)", "", None),
    ]


def test_machine_readings_are_marked():
    boxes = [{"box": [0, 0, 9, 9], "line": 0, "signs": [{"sign": "ABZ1", "p": 0.5}]}]
    text = lines(
        {"_id": "K.1", "ocredSigns": "ABZ1 \nABZ5"}, {"id": "K.2", "signs": "ABZ1", "boxes": boxes}, A
    )
    assert [one.machine_read for one in parse(text, "f", None, signs=None).documents] == [True, True, False]


def test_a_record_with_atf_keeps_its_own_signs():
    text = lines(
        {"id": "K.1", "atf": "1'. [a]-na\n2'. u₃", "signs": "IDIM ABZ70\nABZ455"},
        {"id": "K.2", "atf": "1. a"},
    )
    first, second = parse(text, "f", None, signs=TABLE).documents
    assert (first.signs, first.readings, first.states) == ("IDIM ABZ70\nABZ455", "a- na\n|IGI.DIB|", "rp\np")
    assert second.signs == "ABZ579"
    without = parse(lines({"id": "K.2", "atf": "1. a"}, A), "f", None, signs=None)
    assert without.documents == BOTH[:1] and "gabari fetch" in worded(without.problems[0].hint, "terminal")


PIECE = {"collection": "Kuyunjik", "description": "Omens", "publication": "CT 1", "atf": "1. a-na"}
NOTE = {"text": "@i{duplicate} of K.3", "parts": []}


@pytest.mark.parametrize(
    "record",
    [
        {"id": "K.1", "period": "NA", "genre": "A > B", "notes": "duplicate of K.3", "cdli_number": "P1"}
        | {"length": 3.5, "width": "2 cm", "thickness": [], "joins": ["K.2"]},
        {"_id": "K.1", "script": {"period": "NA"}, "genres": [{"category": ["A", "B"]}], "notes": NOTE}
        | {"externalNumbers": {"cdliNumber": "P1"}, "length": {"value": 3.5}, "width": {"value": 2}}
        | {"thickness": {}, "joins": [[{"museumNumber": {"prefix": "K", "number": n}} for n in "12"]]},
        {
            "number": "K.1",
            "script": {"period": {"name": "NA"}},
            "genres": {"genres": [{"category": ["A", "B"]}]},
        }
        | {"notes": NOTE, "cdliNumber": "P1", "measures": {"length": 3.5, "width": 2, "thickness": None}}
        | {"joins": [[{"museumNumber": "K.1"}], [{"museumNumber": "K.2"}]], "text": {"allLines": []}},
    ],
    ids=["JSON Lines", "eBL's API", "eBL's Download button"],
)
def test_the_catalogue_is_kept(record):
    (found,) = parse(json.dumps(PIECE | record, indent=2), "f", None, signs=TABLE).documents
    assert (found.id, found.signs, found.period, found.genre) == ("K.1", "ABZ579 ABZ70", "NA", "A > B")
    assert (found.collection, found.description, found.publication) == ("Kuyunjik", "Omens", "CT 1")
    assert (found.notes, found.cdli_number, found.joins) == ("duplicate of K.3", "P1", ("K.2",))
    assert (found.length, found.width, found.thickness) == (3.5, 2, None)
    assert parse(json_line(found), "f", None, signs=None).documents == [found]


def chapter(**more):
    return {"id": "C1", "manuscripts": [{"siglum": "A", "signs": "ABZ1\nABZ5"} | more]}


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ('{"id": "K.9", "signs": "ABZ1', "truncated"),
        ("[" * 5000, "not a JSON record"),
        ("[1, 2]", 'expected "object"'),
        ({"id": "K.9"}, 'missing key "signs"'),
        ({"signs": "ABZ1"}, 'missing key "id"'),
        ({"id": " ", "signs": "ABZ1"}, "cannot be an id"),
        ({"id": "K\x1b[2J", "signs": "ABZ1"}, "cannot be an id"),
        ({"id": "K.9", "signs": ["ABZ1"]}, 'at "signs"'),
        ({"id": "K.9", "signs": "ABZ1\0"}, "control character"),
        (A, "already on line 1"),
        ({"id": "K.9", "signs": "ABZ1 ABZ5", "readings": "a"}, '"readings"'),
        ({"id": "K.9", "signs": "ABZ1", "states": "q"}, '"states"'),
        ({"id": "K.9", "signs": "ABZ1", "labels": ["1", "2"]}, '"labels" has 2 entries for 1 lines'),
        ({"id": "K.9", "signs": "ABZ1", "lattice": [[], []]}, '"lattice"'),
        ({"id": "K.9", "signs": "ABZ1", "lattice": [[{"sign": "ABZ1", "p": 2}]]}, '"p"'),
        (chapter(line_numbers=[1]), 'manuscript A: "line_numbers"'),
        (chapter(colophon_lines=[1, 3]), '"colophon_lines"'),
        ({"id": "C1", "manuscripts": [{"signs": "ABZ1"}]}, 'missing key "siglum"'),
    ],
)
def test_a_bad_record_is_located_and_the_rest_loads(record, words):
    batch = parse(lines(A, record, B), "f", None, signs=None)
    (problem,) = batch.problems
    assert batch.documents == BOTH and (problem.severity, problem.line) == ("error", 2)
    assert words in problem.message and problem.hint


def test_atf_given_as_signs_is_noticed():
    (problem,) = parse(lines({"id": "K.1", "signs": "1. a-na"}), "f", None, signs=TABLE).problems
    assert "looks like ATF" in problem.message


def test_a_file_of_nothing_but_faults_is_given_up():
    problems = parse(lines(A, *["?"] * 20_000), "f", None, signs=None).problems
    assert len(problems) == 10_000 and "the rest is not read" in problems[-1].message


def test_line_numbers_may_be_numbers():
    (found,) = parse(lines(chapter(line_numbers=[12, None])), "c", "chapter", signs=None).documents
    assert found.manuscripts[0].line_numbers == ("12", "")


def test_a_download_that_broke_off_is_one_error():
    batch = parse(json.dumps([A, B], indent=2)[:-9], "f", "fragment", signs=None)
    assert batch.documents == [] and [problem.line for problem in batch.problems] == [8]


def test_a_comma_after_an_arrays_last_record_is_named():
    (problem,) = parse(json.dumps([A, B])[:-1] + ",]", "f", "fragment", signs=None).problems
    assert "trailing comma" in problem.message


def test_files_and_folders(tmp_path):
    for name in ("a/K.1.atf", "a/BM.12.A.TXT", "a/.hidden.atf", "a/photo.jpg", "K.77"):
        write(tmp_path, name, "1. a-na")
    (tmp_path / "a/latin.atf").write_bytes("1. a\n2. šá".encode("cp1252"))
    (tmp_path / "a/wide.atf").write_bytes("1. a".encode("utf-16"))
    write(tmp_path, "a/notes.csv", "who,when\nAnna,Monday")
    (tmp_path / "empty").mkdir()
    names = ["a", "a/K.1.atf", "K.77", "empty", "missing.atf"]
    batch = read([tmp_path / name for name in names], "fragment", signs=TABLE)
    assert [fragment.id for fragment in batch.documents] == ["BM.12.A", "K.1", "K.77"]
    assert [str(problem).removeprefix(f"{tmp_path}/").split("\n")[0] for problem in batch.problems] == [
        "a/latin.atf:2: this is not UTF-8 text",
        "a/wide.atf: this is not UTF-8 text",
        "a: not read: notes.csv, photo.jpg",
        "empty: this folder has nothing to read",
        "missing.atf: No such file or directory",
    ]


def test_files_of_the_same_name_do_not_replace_each_other_unseen(tmp_path):
    files = [write(tmp_path, "a/K.1.atf", "1. a"), write(tmp_path, "b/K.1.atf", "1. na")]
    batch = read(files, "fragment", signs=TABLE)
    assert [one.signs for one in batch.documents] == ["ABZ70"] and "replaces" in batch.problems[0].message


@pytest.mark.parametrize(
    "text",
    [
        lines({"id": "Long", "signs": "A " * (MAX_LINE_SIGNS + 1)}, B),
        lines({"id": "Long", "signs": ("A " * 1000 + "\n") * (MAX_DOCUMENT_SIGNS // 1000 + 1)}, B),
        lines({"id": "Long", "signs": "A" * 200_000}, B),
        "&Long\n1. " + "a-" * (MAX_LINE_SIGNS + 1) + "\n&Schøyen₁\n1. x",
        "&Long\n1. " + "{d}" * (MAX_LINE_SIGNS + 1) + "\n&Schøyen₁\n1. x",
        "&Long\n" + ("1. " + "a " * 10_000 + "\n") * (MAX_DOCUMENT_SIGNS // 10_000 + 1) + "&Schøyen₁\n1. x",
        "&Long\n" + "1. a\n" * (MAX_TEXT_LINES + 1) + "&Schøyen₁\n1. x",
    ],
    ids=range(7),
)
def test_a_document_past_a_limit_is_refused_alone(text):
    batch = parse(text, "f", "fragment", signs=TABLE)
    assert [fragment.id for fragment in batch.documents] == [B["id"]]
    (problem,) = batch.problems
    assert problem.line == 1 and ("limit" in problem.message or "more than" in problem.message)


def test_a_document_at_the_limit_loads():
    (fragment,) = parse("1. " + "a-" * (MAX_LINE_SIGNS - 1) + "a", "f", "fragment", signs=TABLE).documents
    assert fragment.states == "p" * MAX_LINE_SIGNS


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.atf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "limit" in read([tmp_path / "huge.atf"], None, signs=TABLE).problems[0].message


def test_add_takes_patterns_and_several_kinds_at_once(gabari, tmp_path):
    files = [write(tmp_path, f"K.{n}.atf", "1. a-na") for n in (1, 2)]
    table = sign_table.written(tmp_path)
    done = gabari("add", "--fragments", *files, "--signs", table, "--chapters", "-", input=lines(chapter()))
    assert "Added 1 chapter, 2 fragments and the sign table." in done.stderr
    gabari("add", write(tmp_path, "K.3.atf", "1. ma"), "--quiet", "--fragments")
    assert (stored(gabari), stored(gabari, "chapter")) == (["K.1", "K.2", "K.3"], ["C1"])


@pytest.mark.parametrize("words", ["a.atf", "--fragments", "--fragments a.atf --as Mine", "--strict"])
def test_add_used_wrongly(gabari, words):
    assert "--" in gabari("add", *words.split(), code=2).stderr
    assert not gabari.workspace.exists()


def test_add_loads_what_is_sound_unless_strict(gabari, tmp_path):
    empty = {"id": "K.3", "signs": ""}
    bad = write(tmp_path, "bad.jsonl", lines(A, "{oops", {"id": "K.2"}, empty, B))
    gabari("add", "--fragments", write(tmp_path, "fine.jsonl", lines({"id": "K.0", "signs": "X"}, empty)))
    gabari("add", "--fragments", bad, "--strict", code=1)
    assert stored(gabari) == ["K.0"]
    errors = gabari("add", "--fragments", bad, code=1).stderr
    assert all(f"bad.jsonl:{line}: " in errors for line in (2, 3, 4))
    assert stored(gabari) == ["K.0", "K.1", "Schøyen₁"]


def test_an_unknown_reading_fails_only_a_strict_run(gabari, tmp_path):
    tablet, table = write(tmp_path, "tablet.atf", "1. a\n2. a-na quux"), sign_table.written(tmp_path)
    assert "gabari add --signs" in gabari("convert", tablet, code=1).stderr
    assert gabari("convert", tablet, "--signs", table, "--strict", code=1).stdout == ""
    done = gabari("convert", tablet, "--signs", table)
    assert 'tablet.atf:2: unknown reading "quux"' in done.stderr
    assert done.stdout.startswith('{"id":"tablet","signs":"ABZ579\\nABZ579 ABZ70 X"')


def test_a_chapter_of_ones_own_witnesses(gabari, tmp_path):
    witnesses = write(tmp_path, "A.atf", "1. a-na"), write(tmp_path, "more.jsonl", lines(A))
    gabari("add", "--chapters", *witnesses, "--as", "My hymn", "--signs", sign_table.written(tmp_path))
    (mine,) = Database(gabari.workspace).chapters()
    assert (mine.id, [one.siglum for one in mine.manuscripts]) == ("My hymn", ["A", "K.1"])
    assert "--as" in gabari("add", "--chapters", witnesses[1], code=1).stderr


def test_what_convert_prints_is_what_add_would_store(gabari, tmp_path):
    tablet = write(tmp_path, "K.1.atf", "@obverse\n1'. [...] a#-[na] u₃")
    gabari("add", "--fragments", tablet, "--signs", sign_table.written(tmp_path))
    gabari("convert", tablet, "--output", "out.jsonl")
    gabari("convert", "missing.atf", "--output", "out.jsonl", code=1)
    assert read([tmp_path / "out.jsonl"], None, signs=None).documents == list(
        Database(gabari.workspace).fragments()
    )
