"""The files that go into a paper, as their own programs set them."""

import subprocess
from datetime import date
from importlib.metadata import version

import openpyxl
import pytest
import sign_table
from programs import libreoffice, program

from gabari import Fragment, Workspace

SCORE = """\
&Hymn = Prayer to Šamaš & 100% _more_
@score
1. %n ana ḫurāṣi ŋiš
#tr.en: Ἥλιος ᾠδή ≠ gold ≈ ½ mina, § 3 for $5: é̱ 𒀭 ‟ Ж
A_o_1: a-na {d}UTU ⸢LUGAL⸣ [...]
B_r_ii_4': ina {d}UTU šar₃ KUR{ki} |KA×IM|
"""
NOTE = "⌈ki⌉ ≠ ἀρχή"


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "hymn.atf").write_text(SCORE, "utf-8")
    workspace = Workspace(folder / "workspace")
    workspace.add(signs=sign_table.written(folder), chapters=folder / "hymn.atf")
    workspace.put([Fragment(id="⌈K.1⌉", signs="ABZ13 ABZ381 ABZ151 ABZ366 ABZ461")])
    workspace.review("Hymn", "⌈K.1⌉", "accept", reviewer="me", note=NOTE)
    return workspace


def run(*command, folder):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=120
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def text_of(pdf):
    return " ".join(run(program("pdftotext"), pdf.name, "-", folder=pdf.parent).split())


def assert_credited(text):
    for words in f"gabari {version('gabari')}", date.today().isoformat(), "CC BY-NC-SA 4.0":
        assert words.replace("-", "") in text.replace("-", "")


def test_the_latex_compiles_whatever_characters_it_has(ws, tmp_path):
    ws.collate("Hymn", output=tmp_path / "hymn.tex")
    assert (tmp_path / "hymn.tex").read_text("utf-8").isascii()
    run(program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "hymn.tex", folder=tmp_path)
    assert "Missing character" not in (tmp_path / "hymn.log").read_text("latin-1")
    text = text_of(tmp_path / "hymn.pdf")
    assert_credited(text)
    for shown in "λιoς", "⌈K.1⌉", "LUGAL", "[U+1202D]", "100%":
        assert shown in text.replace(" ", "")


def test_the_word_files_open_and_show_their_text(ws, tmp_path):
    ws.collate("Hymn", output=tmp_path / "hymn.docx")
    ws.finds(output=tmp_path / "finds.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run(
        libreoffice("writer"),
        profile,
        "--headless",
        "--convert-to",
        "pdf",
        "hymn.docx",
        "finds.docx",
        folder=tmp_path,
    )
    score, finds = text_of(tmp_path / "hymn.pdf"), text_of(tmp_path / "finds.pdf")
    assert "LUGAL" in score and "r ii 4'" in score and "accept (me)" in finds
    assert_credited(score)
    assert_credited(finds)


def test_the_other_files_are_credited_too(ws, tmp_path):
    for name in "hymn.html", "hymn.txt":
        ws.collate("Hymn", output=tmp_path / name)
        assert_credited(" ".join((tmp_path / name).read_text("utf-8").split()))
    ws.finds(output=tmp_path / "finds.xlsx")
    assert_credited(openpyxl.load_workbook(tmp_path / "finds.xlsx")["About"]["A1"].value)
