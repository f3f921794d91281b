"""The benchmarks leave nothing out, and report what fails. Nothing here depends on a time."""

import re

import pytest
import typer

import gabari
from benchmarks import __main__ as bench
from benchmarks import report
from benchmarks.cases import Call, Command, Input, Table, megabytes
from benchmarks.harness import ROOT, Run
from benchmarks.topics import TOPICS
from gabari.cli.main import application

CASES = [(table, case) for tables in TOPICS.values() for table in tables for case in table.cases]


def commands(group, words=("gabari",)):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def documented_calls():
    names = set(re.findall(r"(\w+)\(", (ROOT / "docs" / "api.md").read_text("utf-8")))
    methods = {f"workspace.{name}(" for name in names if hasattr(gabari.Workspace, name)}
    return methods | {f"gabari.{name}(" for name in names & set(gabari.__all__) if name.islower()}


COMMANDS = dict(commands(typer.main.get_command(application())))


def test_every_command_and_documented_call_is_timed_on_two_inputs():
    wanted = {f"{name} " for name in COMMANDS} | documented_calls()
    assert {"gabari model train ", "workspace.sweep(", "gabari.read_photos("} <= wanted
    timed = [f"{case.code} " for table, case in CASES if len(set(table.columns) - set(case.skip)) >= 2]
    assert sorted(words for words in wanted if not any(words in code for code in timed)) == []


def test_the_cases_use_options_that_exist():
    lines = [line for _, case in CASES if isinstance(case, Command) for line in case.code.split(" && ")]
    for name, command in COMMANDS.items():
        known = {word for option in command.params for word in (*option.opts, *option.secondary_opts)}
        used = {word for line in lines if line.startswith(f"{name} ") for word in line.split()}
        assert {word for word in used if word.startswith("-")} <= known, name


def table_of(*cases):
    def sound(run):
        return Input(run.folder("sound"), {"size": 200 << 20}, {"letter": ["a", "b"]})

    def broken(run):
        raise OSError("no such input")

    return Table("Trial", {"Sound": sound, "Broken": broken}, cases)


def test_a_failure_loses_no_other_case_and_fails_the_run(tmp_path, monkeypatch, capsys):
    table = table_of(Command("false"), Call("1 / 0"), Command("true", once=True))
    monkeypatch.setitem(TOPICS, "trial", [table])
    monkeypatch.setattr("sys.argv", ["benchmarks", "trial", "--data", str(tmp_path)])
    assert bench.main() == "3 of the steps failed: see above."
    printed, errors = capsys.readouterr()
    assert "| `false` | **failed** | **failed** |\n| `1 / 0` | **failed** | **failed** |" in printed
    assert re.search(r"\| `true` \| [\d.,]+ m?s, \d+ MB \| \*\*failed\*\* \|", printed)
    assert "ZeroDivisionError" in errors and errors.count("OSError: no such input") == 1


def test_a_skipped_column_is_not_made_and_its_targets_are_not_judged(tmp_path, monkeypatch, capsys):
    targets = [megabytes(1000, "Sound"), megabytes(1000, "Broken")]
    monkeypatch.setitem(TOPICS, "trial", [table_of(Command("true", targets=targets))])
    monkeypatch.setattr("sys.argv", ["benchmarks", "trial", "--data", str(tmp_path), "--skip", "Broken"])
    assert bench.main() is None
    printed = capsys.readouterr().out
    assert "MB (Sound)" in printed and "Broken" not in printed


def test_an_update_keeps_the_topics_tables_with_their_origin(tmp_path, monkeypatch):
    table = Table("Trial", {"Empty": lambda run: Input(run.folder("empty"))}, [Command("true", once=True)])
    monkeypatch.setitem(TOPICS, "trial", [table])
    monkeypatch.setattr(bench, "RESULTS", tmp_path)
    monkeypatch.setattr("sys.argv", ["benchmarks", "trial", "--update", "--data", str(tmp_path)])
    assert bench.main() is None
    kept = (tmp_path / "trial.md").read_text("utf-8")
    assert re.search(r"Gabari \d.* cores of .*\n\n\| Trial \| Empty \|\n.*\n\| `true` \| \d", kept)


@pytest.mark.parametrize(
    ("kind", "hungry", "modest"),
    [(Command, "python -c \"b'x' * $size\"", "true"), (Call, "b'x' * size", "pass")],
)
def test_peak_memory_is_that_of_the_case_alone(tmp_path, kind, hungry, modest):
    table = table_of(*(kind(code, once=True, targets=[megabytes(200, "Sound")]) for code in (hungry, modest)))
    held = b"x" * (300 << 20)
    *_, first, second = report.lines(Run(tmp_path, tmp_path), [table])
    assert held and "missed" in first and "missed" not in second


def test_each_run_takes_its_turn_between_the_untimed_steps(tmp_path):
    case = Command("printf $letter", setup="printf S", before="printf '('", after="printf ')'", runs=3)
    run = Run(tmp_path, tmp_path)
    timing = run.time(case, run.get(table_of().columns["Sound"]))
    assert timing.output.startswith("S(a)(b)(a)") and len(timing.seconds) == timing.output.count("(")
