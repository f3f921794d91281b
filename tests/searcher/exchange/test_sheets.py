"""The workbook and the CSV, on their way to an expert and back."""

import csv
import io
import random
import subprocess
import sys
import time

import openpyxl
import pytest
from programs import libreoffice
from queues import EPIC, ODD, TEXT, patch, strong, workspace

from gabari import InputError, Workspace

FORMULA = "=SUM(A1).9"
NOTE = '=SUM(1;2), "Schøyen₁"\nšá <script>'
FILLED = {"A.1": ("Yes", NOTE), "K.3": ("parallel ", ""), "K.4": ("no", "- too short"), ODD: ("?", "")}
DECIDED = {
    "A.1": ("accept", NOTE),
    "K.3": ("parallel", ""),
    "K.4": ("reject", "- too short"),
    ODD: ("unsure", ""),
}


@pytest.fixture
def ws(gabari):
    return workspace(gabari.workspace, patch(FORMULA, TEXT[20:26]))


def decided(ws):
    return {find.fragment: (find.decision, find.note) for find in ws.finds(everything=True)}


def through_libreoffice(path, kind):
    folder = path.parent / "converted"
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    reading = ["--infilter=CSV:44,34,76"] * (path.suffix == ".csv")
    command = [
        libreoffice("calc"),
        profile,
        "--headless",
        *reading,
        "--convert-to",
        kind,
        "--outdir",
        folder,
        path,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return folder / f"{path.stem}.{kind.partition(':')[0]}"


def fill(path):
    book = openpyxl.load_workbook(path)
    for row in book.active.iter_rows(min_row=2):
        if row[1].value in FILLED:
            row[2].value, row[3].value = FILLED[row[1].value]
            row[3].data_type = "s"
    book.save(path)
    return path


def filled_rows(ws, folder):
    ws.export(EPIC, folder / "queue.csv")
    header, *rows = csv.reader(io.StringIO((folder / "queue.csv").read_text("utf-8-sig")))
    for row in rows:
        row[1] = ODD if ODD in row[1] else row[1]
        row[2:4] = FILLED.get(row[1], ("", ""))
    return [header, *rows]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_the_workbook_is_ready_to_fill_in(ws, gabari):
    assert "1 known, 1 joined" in gabari("export", EPIC, "--output", "queue.xlsx").stderr
    book = openpyxl.load_workbook(gabari.folder / "queue.xlsx")
    header, *cells = book["Queue"].iter_rows()
    rows = {row[1].value: dict(zip((cell.value for cell in header), row, strict=True)) for row in cells}
    assert list(rows) == [hit.fragment for hit in ws.sweep(EPIC)]
    assert book["Queue"].freeze_panes == "D2"
    (choices,) = book["Queue"].data_validations.dataValidation
    assert choices.formula1 == '"accept,parallel,reject,unsure"' and "C2" in choices.sqref
    assert rows[ODD]["fragment"].hyperlink.target == "https://www.ebl.lmu.de/library/1881%2C0204.10"
    assert rows["K.4"]["chapter link"].value == "https://www.ebl.lmu.de/corpus/L/1/4/SB/I#9"
    assert rows["K.4"]["edition"].value.startswith("9 ša nagba 9 “He who saw 9”")
    assert rows[FORMULA]["fragment"].data_type == "s"
    about = dict(book["About"].iter_rows(values_only=True))
    assert (
        "evidence score; every strong and possible hit" in about["Settings"]
        and "CC BY-NC-SA" in about["Credit"]
    )
    assert "by gabari " in about["Made"] and time.strftime("%Y-%m-%d") in about["Data"]


@pytest.mark.parametrize("kind", ["xlsx", "ods", "csv:Text - txt - csv (StarCalc):59,34,76"])
def test_a_workbook_comes_back_whole_from_libreoffice(ws, tmp_path, kind):
    ws.export(EPIC, tmp_path / "queue.xlsx")
    done = ws.import_decisions(through_libreoffice(fill(tmp_path / "queue.xlsx"), kind))
    assert (done.problems, decided(ws)) == ([], DECIDED)


def test_the_csv_opens_in_a_spreadsheet_with_its_ids_and_diacritics(ws, tmp_path):
    ws.export(EPIC, tmp_path / "queue.csv")
    assert (tmp_path / "queue.csv").read_bytes().startswith(b"\xef\xbb\xbfchapter,fragment,decision,note,")
    sheet = openpyxl.load_workbook(through_libreoffice(tmp_path / "queue.csv", "xlsx"), data_only=True).active
    cells = {cell for row in sheet.iter_rows(values_only=True) for cell in row}
    assert {ODD, "Gilgameš I", f"'{FORMULA}"} <= cells


RESAVINGS = {
    "as it is": as_csv,
    "semicolons and a BOM": lambda rows: "\ufeff" + as_csv(rows, delimiter=";"),
    "Excel's hint at the separator": lambda rows: "sep=;\n" + as_csv(rows, delimiter=";"),
    "tabs": lambda rows: as_csv(rows, delimiter="\t", lineterminator="\n"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "title and empty rows": lambda rows: as_csv(
        [["My queue; done, mostly"], [], *rows[:3], [""] * 9, *rows[3:]]
    ),
    "sorted": lambda rows: as_csv([rows[0], *sorted(rows[1:], reverse=True)]),
    "columns moved and added": lambda rows: as_csv([["mine", *row[::-1], ""] for row in rows]),
    "columns deleted": lambda rows: as_csv([row[:4] for row in rows]),
    "capitals and spaces": lambda rows: as_csv([[f" {cell.upper()} " for cell in rows[0]], *rows[1:]]),
    "ids retyped": lambda rows: as_csv(rows).replace(",K.4,", ",k 004,"),
    "an id turned into a number": lambda rows: as_csv(rows).replace(f'"{ODD}"', "18810204.1"),
}


def test_the_usual_resavings_import_alike(ws, tmp_path):
    rows = filled_rows(ws, tmp_path)
    for name, resave in RESAVINGS.items():
        (tmp_path / "back.csv").write_bytes(resave(rows).encode())
        done = ws.import_decisions(tmp_path / "back.csv", reviewer=name)
        assert done.problems == [], name
        assert {d.fragment: (d.action, d.note) for d in done.decisions} == DECIDED, name


def test_bad_rows_are_named_and_the_others_are_kept(ws, gabari):
    rows = [
        "fragment;decision;note",
        "K.4;no",
        "K.444;yes",
        "K.3;yes?",
        "A.1;;ask Bo",
        ";yes",
        f"'{FORMULA};YES",
    ]
    (gabari.folder / "back.csv").write_text("\n".join(["Queue", *rows]))
    said = gabari("review", EPIC, "--import", "back.csv", "--import", "gone.csv", code=1).stderr
    for problem in (
        'error: back.csv:4: there is no fragment "K.444"',
        'error: back.csv:5: "yes?" is not a clear decision',
        "warning: back.csv:6: A.1 has a note but no decision",
        "error: back.csv:7: the row names no fragment",
        "error: gone.csv: No such file",
    ):
        assert problem in said
    assert decided(ws) == {"K.4": ("reject", ""), "A.1": ("unsure", "ask Bo"), FORMULA: ("accept", "")}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("back.csv", b"", "no row has the headings"),
        ("back.csv", "chapter,fragment,decision\nGilgameš,K.4,no".encode("cp1252"), "not UTF-8"),
        ("back.csv", b'fragment,decision,note\nK.4,no,"open\nK.3,yes,', "quotation marks"),
        ("back.csv", b"fragment,decision\nK.4,no", "names no chapter"),
        ("back.csv", f"chapter,fragment,decision,decision\n{EPIC},K.4,no,yes".encode(), '"no / yes" is not'),
        ("back.xlsx", b"PK\x03\x04 cut short", "no workbook"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(ws, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    done = ws.import_decisions(tmp_path / name)
    assert done.failed and message in str(done.problems[0]) and name in str(done.problems[0])
    assert decided(ws) == {}


def test_the_page_itself_is_told_from_its_decisions(ws, tmp_path):
    ws.export(EPIC, tmp_path / "queue.html")
    (problem,) = ws.import_decisions(tmp_path / "queue.html").problems
    assert "the page itself" in problem.message and "Save decisions" in problem.hint


def test_every_file_of_a_shell_pattern_is_imported(ws, gabari):
    files = {f"back-{n}.csv": f"BM.{n}" for n in range(100, 105)}
    for name, fragment in files.items():
        (gabari.folder / name).write_text(f"chapter,fragment,decision\n{EPIC},{fragment},no")
    assert "mistyped.csv" in gabari("review", "--import", "back-100.csv", "mistyped.csv", code=1).stderr
    gabari("review", "--import", *files)
    assert list(decided(ws)) == list(files.values())


def test_a_stray_cell_far_from_the_table_is_refused_by_name(ws, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["K1000000"] = "fragment", "oops"
    book.save(tmp_path / "back.xlsx")
    assert "has 1,000,000 rows of 11 cells" in str(ws.import_decisions(tmp_path / "back.xlsx").problems[0])


def test_a_file_imported_twice_adds_nothing_and_two_reviewers_are_both_kept(ws, tmp_path):
    back = tmp_path / "back.csv"
    back.write_text(as_csv(filled_rows(ws, tmp_path)))
    assert len(ws.import_decisions(back, reviewer="Ann").decisions) == 4
    again = ws.import_decisions(back, reviewer="Ann")
    assert (again.decisions, again.already_known) == ([], 4)
    back.write_text(back.read_text().replace(",Yes,", ",No,"))
    ws.import_decisions(back, reviewer="Bo")
    assert strong(ws.sweep(EPIC))["A.1"] == ("disputed",)
    assert "reject takes the place of accept (Ann" in str(
        ws.import_decisions(back, reviewer="Ann").problems[0]
    )


@pytest.mark.parametrize("then", ["reject", "undo", "withdraw"])
def test_no_copy_of_a_sheet_brings_back_what_was_corrected(ws, tmp_path, then):
    rows, back = filled_rows(ws, tmp_path), tmp_path / "back.csv"
    back.write_text(as_csv(rows))
    ws.import_decisions(back, reviewer="Ann")
    ws.undo(EPIC, "A.1", reviewer="Ann") if then == "undo" else ws.review(EPIC, "A.1", then, reviewer="Ann")
    corrected = decided(ws)
    lossy = {
        "no notes": lambda rows: as_csv([row[:3] for row in rows]),
        "notes on one line": lambda rows: as_csv([[cell.replace("\n", " ") for cell in row] for row in rows]),
    }
    for name, resave in (RESAVINGS | lossy).items():
        back.write_bytes(resave(rows).encode())
        for reviewer in ("ann", None):
            done = ws.import_decisions(back, reviewer=reviewer)
            assert (done.decisions, done.already_known, decided(ws)) == ([], 4, corrected), name
            assert ["A.1, accept (Ann" in str(problem) for problem in done.problems] == [True]


def test_the_same_word_in_a_later_sheet_is_a_new_decision(ws, tmp_path):
    for _ in range(2):
        (tmp_path / "back.csv").write_text(as_csv(filled_rows(ws, tmp_path)))
        ws.import_decisions(tmp_path / "back.csv")
        assert ws.undo(EPIC, "A.1").action == "accept"


def test_a_row_that_was_also_typed_is_one_decision_and_is_not_imported_later(ws, tmp_path):
    (tmp_path / "back.csv").write_text(f"chapter,fragment,decision\n{EPIC},K.4,yes")
    ws.review(EPIC, "K.4", "accept")
    assert ws.import_decisions(tmp_path / "back.csv").already_known == 1
    ws.undo(EPIC, "K.4")
    ws.import_decisions(tmp_path / "back.csv")
    assert decided(ws) == {}


def test_a_list_of_decisions_imported_again_restores_nothing(ws, gabari):
    ws.review(EPIC, "K.4", "accept")
    gabari("review", "--list", "--all", "-o", "d.csv")
    ws.undo(EPIC, "K.4")
    assert ws.import_decisions(gabari.folder / "d.csv").already_known == 1 and decided(ws) == {}


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("decision,note (Anna)", "no,worn", [("me", "reject", "worn")]),
        ("decision,Anna's comments,note", "no,worn,thin", [("me", "reject", "worn / thin")]),
        ("decision (Anna),note (Anna)", "no,worn", [("Anna", "reject", "worn")]),
        ("decision,note,Decision Anna", ",worn,no", [("Anna", "reject", "worn")]),
        ("decision (yes/no),my note,decision date", "no,worn,May", [("me", "reject", "worn")]),
        (
            "decision (Anna),decision (Bo),note (Bo)",
            "no,yes,hand",
            [("Anna", "reject", ""), ("Bo", "accept", "hand")],
        ),
        ("decision (Anna),decision (Bo),note", "no,,worn", [("Anna", "reject", "worn")]),
        (
            "decision (Anna),decision (Bo),note (Bo)",
            "no,,hm",
            [("Anna", "reject", ""), ("Bo", "unsure", "hm")],
        ),
    ],
)
def test_headings_may_name_their_reviewer(ws, tmp_path, monkeypatch, header, row, expected):
    monkeypatch.setenv("LOGNAME", "me")
    (tmp_path / "back.csv").write_text(f"fragment,{header}\nK.4,{row}")
    done = ws.import_decisions(tmp_path / "back.csv", chapter=EPIC)
    assert [(d.reviewer, d.action, d.note) for d in done.decisions] == expected


def test_a_column_that_is_not_imported_is_named(ws, gabari):
    rows = filled_rows(ws, gabari.folder)
    (gabari.folder / "back.csv").write_text(as_csv([[*rows[0], "Notiz", "empty"], [*rows[1], "klein", ""]]))
    assert 'not imported: "Notiz". ' in gabari("review", "--import", "back.csv").stderr


def test_a_reopened_hit_stays_reopened_in_another_workspace(ws, gabari, tmp_path):
    other = workspace(tmp_path / "other")
    ws.review(EPIC, "K.4", "reject")
    for one in (ws, other):
        one.put([patch("K.4", TEXT[8:15])])
    gabari("review", "--list", "--all", "-o", "d.csv")
    (decision,) = other.import_decisions(tmp_path / "d.csv").decisions
    assert strong(other.sweep(EPIC))["K.4"] == ("reopened",)
    assert decision.id == ws.standing(EPIC, "K.4")[0].id


def test_a_name_in_one_row_signs_the_whole_sheet(ws, tmp_path):
    (tmp_path / "back.csv").write_text("fragment,decision,reviewer\nK.3,no,Ann\nK.4,no,")
    assert [d.reviewer for d in ws.import_decisions(tmp_path / "back.csv", chapter=EPIC).decisions] == [
        "Ann"
    ] * 2


def test_a_rejection_of_a_text_that_has_changed_since_the_export_is_reopened(ws, tmp_path):
    (tmp_path / "back.csv").write_text(as_csv(filled_rows(ws, tmp_path)))
    ws.put([patch("K.4", TEXT[8:15])])
    ws.import_decisions(tmp_path / "back.csv")
    assert strong(ws.sweep(EPIC))["K.4"] == ("reopened",)


def test_the_list_of_decisions_can_be_imported_elsewhere(ws, gabari, tmp_path):
    ws.review(EPIC, ODD, "parallel", reviewer="Ann", note=NOTE)
    gabari("review", "--list", "--all", "--format", "csv", "--output", "all.csv")
    other = workspace(tmp_path / "other", patch(FORMULA, TEXT[20:26]))
    other.import_decisions(tmp_path / "all.csv")
    assert other.finds() == ws.finds()


def test_an_export_does_not_overwrite_an_experts_work(ws, tmp_path):
    path = tmp_path / "queue.xlsx"
    ws.export(EPIC, path)
    ws.export(EPIC, path)
    fill(path)
    ws.export(EPIC, path)
    (aside,) = tmp_path.glob("queue.old*")
    assert (ws.import_decisions(aside).problems, decided(ws)) == ([], DECIDED)


def test_an_export_that_fails_is_not_remembered(ws, tmp_path):
    for output in ("queue.pdf", "nowhere/queue.html"):
        with pytest.raises(InputError):
            ws.export(EPIC, tmp_path / output)
    assert ws.sweep(EPIC, new=True) == ws.sweep(EPIC)


WARMED_UP = """
import sys
from gabari import Workspace
from gabari.cli.main import main
Workspace(sys.argv.pop(1)).sweep("L/1/4/SB/I")
print(flush=True)
main()
"""


def run_for(seconds, gabari, *words):
    """Kills the command after so many seconds of its real work. Returns how long that lasted."""
    command = [sys.executable, "-c", WARMED_UP, gabari.workspace, *words]
    with subprocess.Popen(command, env=gabari.env, cwd=gabari.folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        start = time.monotonic()
        try:
            assert process.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            process.kill()
    return time.monotonic() - start


def test_a_killed_import_is_whole_or_absent(ws, gabari):
    rows = [["chapter", "fragment", "decision"], *([EPIC, f"BM.{n}", "no"] for n in range(100, 300))]
    many = [[*row, f"reviewer {n}"] for n in range(15) for row in rows[1:]]
    rng, importing = random.Random(9), ("review", "--import", "back.csv")
    (gabari.folder / "back.csv").write_text(as_csv([[*rows[0], "reviewer"], *many]))
    whole = run_for(120, gabari, *importing)
    for round in range(4):
        (gabari.folder / "back.csv").write_text(
            as_csv([[*rows[0], "reviewer", "note"], *([*r, round] for r in many)])
        )
        run_for(whole * rng.uniform(0.1, 0.7), gabari, *importing)
        finds = Workspace(ws.folder).finds(everything=True)
        assert len(finds) == len(many) and len({find.note for find in finds}) == 1
    gabari(*importing)
    assert {find.note for find in ws.finds(everything=True)} == {"3"}


def test_a_killed_export_leaves_a_whole_file_and_forgets_no_news(ws, gabari):
    rng, page, exporting = random.Random(9), gabari.folder / "queue.html", ("export", "--all", "--top", "200")
    whole = run_for(120, gabari, *exporting)
    for n in range(4):
        ws.put([patch(f"N.{n}", TEXT[n : n + 5])])
        run_for(whole * rng.uniform(0.1, 0.8), gabari, *exporting)
        text = page.read_text()
        assert text.endswith("</html>")
        assert f'data-fragment="N.{n}"' in text or f"N.{n}" in strong(ws.sweep(EPIC, new=True))


@pytest.mark.parametrize(
    "imports", [[["later", "earlier"]], [["later"], ["earlier"]], [["earlier"], ["later"]]]
)
def test_decisions_go_by_their_times_and_not_by_their_files(ws, tmp_path, imports):
    for name, word, day in (("earlier", "accept", 1), ("later", "withdraw", 2)):
        rows = f"fragment,decision,reviewer,time\nK.4,{word},Ann,2020-01-0{day}T00:00:00Z"
        (tmp_path / f"{name}.csv").write_text(rows)
    for files in imports:
        ws.import_decisions([tmp_path / f"{name}.csv" for name in files], chapter=EPIC)
    assert ws.finds(everything=True) == []


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ("fragment,decision\nK.4,no", "names no reviewer"),
        ("fragment,decision,reviewer,sheet version\nK.4,no,Ann,s20200101T000000.000000Z", "exported before"),
    ],
)
def test_a_sheet_does_not_replace_a_decision_that_its_writer_has_not_seen(
    ws, tmp_path, monkeypatch, sheet, reason
):
    monkeypatch.setenv("LOGNAME", "Ann")
    made = ws.review(EPIC, "K.4", "accept")
    (tmp_path / "back.csv").write_text(sheet)
    (problem,) = ws.import_decisions(tmp_path / "back.csv", chapter=EPIC).problems
    assert reason in problem.message and ws.standing(EPIC, "K.4") == [made]
