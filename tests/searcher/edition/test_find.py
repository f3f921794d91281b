"""`gabari find`: every place where some signs stand."""

import re
from random import Random

import pytest
import sign_table
from scribes import chapter, compose, fragment, save

from gabari import Filter, Fragment, InputError, Workspace

TABLETS = """
&K.1
@obverse
1'. [...] a-na {d}UTU LUGAL u3 ma-ti
2'. šu-ma [...] i-na E₂
@reverse
1. KA.AN.KUR{ki} LUGAL
&K.2
1. a-na {d}[UTU] ba/ma-ti
2. x šu-ma i-na
&Sm.3
1. a-na x UTU
"""
SCORE = """
&Hymn = A hymn
@score
7. %n ana Šamaš
A_o_3: a-na DINGIR.UD
"""


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    folder = tmp_path_factory.mktemp("find")
    for name, text in (("tablets.atf", TABLETS), ("hymn.atf", SCORE)):
        (folder / name).write_text(text, "utf-8")
    workspace = Workspace(folder / "workspace")
    workspace.add(
        signs=sign_table.written(folder), fragments=folder / "tablets.atf", chapters=folder / "hymn.atf"
    )
    workspace.put([Fragment(id="Photo.1", signs="ABZ579 ABZ70 ABZ13 ABZ381", machine_read=True)])
    return workspace


def places(found):
    return [f"{row.source} {row.line}" for row in found]


EVERYWHERE = ["Hymn A o 3", "K.1 o 1'", "K.2 1", "Photo.1 1"]


@pytest.mark.parametrize(
    "pattern",
    [
        "a-na {d}UTU",
        "A NA AN UD",
        "a-na-an-tú",
        "a-na ᵈUTU",
        "1'. [... a]-⸢na⸣ {d}UTU? [...]",
        "ABZ579 ABZ70 ABZ13 ABZ381",
        "abz 579 ABZ070 {d}UTU",
        "a-[na|ma] {d}UTU",
        "a-?-an UD",
    ],
)
def test_any_spelling_of_the_signs_is_found(ws, pattern):
    assert places(ws.find(pattern)) == EVERYWHERE


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("na ? UTU", ["na DINGIR.UD", "na {d}UTU", "na {d}[UTU]", "NA AN UD", "na x UTU"]),
        ("na x", ["na x"]),
        ("UTU * ti", ["UTU LUGAL u3 ma-ti", "[UTU] ba/ma-ti"]),
        ("ba-ti", ["ba/ma-ti"]),
        ("LUGAL [u₃|u] ma", ["LUGAL u3 ma-"]),
        ("LUGAL [|IGI.DIB||u] ma", ["LUGAL u3 ma-"]),
        ("ABZ151 ABZ455", ["LUGAL u3"]),
        ("DIB ma", ["u3 ma-"]),
        ("šu-ma i-na", ["šu-ma i-na"]),
        ("ma ... i-na", ["ma [...] i-na"]),
        ("LUGAL // i-na", ["LUGAL … // … i-na"]),
        ("ma-ti\nx šu", ["ba/ma-ti // x šu-"]),
        ("E₂ KA", []),
    ],
)
def test_wildcards_alternatives_and_gaps(ws, pattern, matches):
    assert [row.match for row in ws.find(pattern)] == matches


def test_a_row_is_the_running_text_with_what_is_known_of_it(ws):
    hymn, first, restored, machine = ws.find("{d}UTU")
    assert (first.before, first.match, first.after) == ("[...] a-na ", "{d}UTU", " LUGAL u3 ma-ti")
    assert (hymn.document, hymn.siglum, hymn.chapter, hymn.chapter_line) == ("Hymn", "A", "Hymn", "7")
    assert (first.flags, restored.flags, machine.flags) == ((), ("restored",), ("machine-read",))
    assert ws.find("KUR ki")[0].after == " LUGAL"
    ws.review("Hymn", "K.1", "accept")
    assert [row.chapter for row in ws.find("{d}UTU")] == ["Hymn", "Hymn", "", ""]
    assert places(ws.find("{d}UTU", only=Filter(chapter_prefixes=["Hymn"]))) == EVERYWHERE[:2]
    ws.undo("Hymn", "K.1")


def test_matches_can_be_left_out_and_are_counted_beyond_the_top(ws):
    assert places(ws.find("{d}UTU", restored=False, machine_read=False)) == EVERYWHERE[:2]
    assert places(ws.find("a-na", only=Filter(prefixes=["Sm"]))) == ["Sm.3 1"]
    found = ws.find("a-na", top=2)
    assert (len(found), found.total, repr(found)) == (2, 5, "<Concordance of a-na: 5 matches in 5 texts>")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("? * ?", "no sign"),
        (" // ", "no sign"),
        ("x x", "no sign"),
        ("a " * 101, "more than 100 signs"),
        ("a " * 10**6, "longer than"),
        ("a-shu", 'unknown reading "shu"'),
        ("[a|*] na", "cannot stand in"),
    ],
    ids=range(7),
)
def test_a_pattern_that_cannot_be_searched_is_refused(ws, pattern, message):
    with pytest.raises(InputError, match=message):
        ws.find(pattern)


def test_what_would_make_a_regular_expression_backtrack_is_answered(searching):
    ws = searching([chapter("C", [["ABZ9"]])], [fragment("K.1", [["ABZ1"] * 3000])])
    assert ws.find("ABZ1 * " * 20 + "[ABZ1|ABZ1 ABZ1] " * 40 + "ABZ2").total == 0
    assert ws.find("ABZ1 * " * 20 + "ABZ1", top=1).total == 3000 - 40


def test_variants_come_after_exact_matches(tmp_path):
    text = [[*line, "ABZ354", *line[:2]] for line in compose(Random(1), 40)]
    other = [[sign.replace("ABZ354", "ABZ545") for sign in line] for line in text]
    lines = {"K.1": "ABZ401 ABZ402 ABZ9", "K.2": "ABZ401 ABZ402 ABZ545", "K.3": "ABZ401 ABZ402 ABZ354"}
    fragments = [{"id": id, "signs": signs} for id, signs in (lines | {"K.4": "ABZ401 ABZ8 ABZ9"}).items()]
    ws = Workspace(tmp_path / "workspace")
    ws.add(
        chapters=save(tmp_path / "c.jsonl", [chapter("C", text, other)]),
        fragments=save(tmp_path / "f.jsonl", fragments),
    )
    found = [(row.document, row.kind) for row in ws.find(lines["K.3"], variants=True)]
    assert found == [("K.3", "exact"), ("K.2", "other spelling"), ("K.1", "one sign differs")]


def test_it_equals_a_plain_scan(searching):
    random, signs = Random(7), [f"ABZ{n}" for n in (1, 11, 13, 113, 69, 2, 3)]
    tokens = [*signs * 3, "X", "IDIM", "ABZ1/ABZ2", "ABZ3/ABZ11/ABZ69", "X/ABZ13"]

    def text():
        return [random.choices(tokens, k=random.randint(1, 7)) for _ in range(random.randint(1, 4))]

    def step():
        one, two, three = random.choices(signs, k=3)
        a, b, c = (rf"(?:\S+/)?{sign}(?:/\S+)? " for sign in (one, two, three))
        either = (f"[{one}|{two} {three}]", f"(?:{a}|{b}{c})"), (f"{one}/{two}", f"(?:{a}|{b})")
        return random.choice([*[(one, a)] * 6, *either, ("?", r"\S+ "), ("*", r"(?:\S+ )+")])

    texts = {f"K.{n}": text() for n in range(60)} | {"C": text() + text()}
    ws = searching([chapter("C", texts["C"])], [fragment(id, own) for id, own in texts.items() if id != "C"])
    matched = 0
    for _ in range(150):
        lines = [[step() for _ in range(random.randint(1, 4))] for _ in range(random.choice([1, 1, 2]))]
        typed = " // ".join(" ".join(word for word, _ in line) for line in lines)
        if "ABZ" not in typed:
            continue
        first, *below = ("".join(part for _, part in line) for line in lines)
        first = first.replace(r"(?:\S+ )+", r"\S+ ", lines[0][0][0] == "*")
        scanned = [
            (id, str(n + 1))
            for id, own in texts.items()
            for rows in [["".join(f"{sign} " for sign in line).replace("IDIM", "ABZ69") for line in own]]
            for n in range(len(rows) - len(below))
            if all(re.search(rf"(?<!\S){regex}", rows[n + 1]) for regex in below)
            for _ in re.finditer(rf"(?<!\S)(?={first})", rows[n])
        ]
        assert sorted((row.document, row.line) for row in ws.find(typed)) == sorted(scanned), typed
        matched += bool(scanned)
    assert matched > 80


def test_bare_signs_are_quoted_as_they_are_with_their_states(tmp_path):
    """Lines of bare signs take a quicker way."""
    random = Random(5)
    tokens = [
        "ABZ13",
        "ABZ579",
        "ABZ142",
        "ABZ411",
        "ABZ297",
        "X",
        "12",
        "14",
        "600",
        "ABZ70/ABZ13",
        "ABZ9999",
    ]
    lines = [random.choices(tokens, k=random.randrange(1, 25)) for _ in range(150)]
    signs, states = "\n".join(map(" ".join, lines)), "\n".join("p" * len(line) for line in lines)
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.add(signs=sign_table.written(tmp_path))
        workspace.put([Fragment(id="A.1", signs=signs), Fragment(id="A.2", signs=signs, states=states)])
        for pattern in ("ABZ13", "ABZ570", "ABZ411 ?", "ABZ13 * ABZ579", "ABZ13 // ABZ411"):
            quoted = {"A.1": [], "A.2": []}
            for row in workspace.find(pattern):
                quoted[row.document].append((row.line, row.before, row.match, row.after))
            assert quoted["A.1"] == quoted["A.2"] != []


def test_the_command_lists_all_for_programs_and_counts_for_people(ws, gabari):
    rows = gabari.rows("find", "a-na", "{d}UTU", "--no-machine-read", "-w", ws.folder)
    assert [(row["document"], row["line"]) for row in rows] == [
        ("Hymn", "o 3"),
        ("K.1", "o 1'"),
        ("K.2", "1"),
    ]
    done = gabari("find", "{d}UTU", "--top", 3, "-w", ws.folder)
    assert "4 matches in 4 texts" in done.stdout and "a-na ▸{d}[UTU]◂ ba/ma-ti   (restored)" in done.stdout
    assert "3 rows of 4" in done.stderr
