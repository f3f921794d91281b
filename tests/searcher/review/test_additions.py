"""Every view gives the same three counts of what a piece adds, and one fetch settles the third."""

import csv
from random import Random

import docx
import ebl_mock
from conftest import Cli
from queues import TEXT, lines, patch, signs, workspace

from gabari import Chapter, Fragment, Manuscript, Workspace


def counts(ws, folder):
    """New signs, further lines and unsettled signs of K.1, once all views are seen to agree."""
    added = ws.align("K.1", "Hymn").additions
    (find,) = ws.finds("Hymn", output=folder / "finds.docx")
    (witness,) = (one for one in ws.collate("Hymn").witnesses if one.text.siglum == "K.1")
    assert find.added == witness.added == added
    printed = docx.Document(folder / "finds.docx").tables[0].rows[1].cells
    assert [cell.text for cell in printed[5:8]] == list(map(str, added))
    ws.export("Hymn", folder / "queue.csv", include_hidden=True)
    with (folder / "queue.csv").open(encoding="utf-8-sig") as file:
        row = next(row for row in csv.DictReader(file) if row["fragment"] == "K.1")
    assert [int(row[name]) for name in ("adds", "further lines", "preserved or restored")] == list(added)
    return added


def test_bare_signs_are_never_new_until_a_fetch_settles_them(tmp_path):
    library, random = ebl_mock.Library(), Random(3)
    text = [ebl_mock.line(random, 14) for _ in range(8)]
    # The manuscript has lost each line's last three signs. On the piece, the last two are restored.
    readings = [typed.split("-") for typed, _ in text]
    atf = "".join(f"{n}. {'-'.join(own[:-2])}-[{'-'.join(own[-2:])}]\n" for n, own in enumerate(readings, 1))
    library.fragments["K.1"] |= {"atf": atf, "signs": "\n".join(line for _, line in text)}
    broken = Manuscript(
        siglum="A", signs=signs(line.split()[:-3] for _, line in text), states="\n".join(["p" * 11 + "."] * 8)
    )
    with ebl_mock.Server(library) as mock:
        gabari = Cli(tmp_path, GABARI_EBL_API=mock.api, GABARI_SIGNS_URL=mock.sign_dump)
        gabari("fetch", "--quick", "--pause", 0)
        with Workspace(gabari.workspace) as ws:
            ws.put([Chapter(id="Hymn", manuscripts=(broken,))])
            ws.review("Hymn", "K.1", "accept")
            assert counts(ws, tmp_path) == (0, 0, 24)
            ws.export("Hymn", tmp_path / "queue.html", include_hidden=True)
            assert "? 24 signs preserved or restored" in (tmp_path / "queue.html").read_text("utf-8")
            for words in (["show", "K.1", "Hymn"], ["review", "--list"], ["collate", "Hymn"]):
                done = gabari(*words)
                said = " ".join((done.stdout + done.stderr).split())
                assert "24 signs preserved or restored" in said and "`gabari fetch K.1`" in said
                assert "new sign" not in said

            gabari("fetch", "K.1", "--pause", 0)
            assert counts(ws, tmp_path) == (8, 0, 0)
            shown = gabari("show", "K.1", "Hymn").stdout
            assert "8 new signs" in shown and "gabari fetch" not in shown


def test_a_pair_says_what_it_shares_and_where(gabari):
    entry, second = lines("entry", 2, 14), lines("second entry", 2, 14)
    one = Fragment(id="N.1", signs=signs(lines("a", 6) + entry + lines("b", 6) + second + lines("c", 3)))
    other = Fragment(id="N.2", signs=signs(lines("d", 3) + entry + lines("e", 9) + second + lines("f", 5)))
    with workspace(gabari.workspace, one, other, patch("N.3", TEXT[42:49], 1, 7)) as ws:
        assert ws.similar("N.1")[0].relation == "shares only an entry"
        assert {hit.relation for hit in ws.similar("N.3") if hit.match == "C.1"} == {"duplicate"}
        assert {hit.relation for hit in ws.similar("N.3") if hit.confidence == "weak"} == {""}
        ws.export("N.1", gabari.folder / "pairs.html")
    for shown in (gabari("show", "N.2", "N.1").stdout, (gabari.folder / "pairs.html").read_text("utf-8")):
        assert "shares only an entry" in shown and "4–5 ≈ 7–8 (" in shown and shown.count(" bits)") >= 2
    table = gabari("similar", "N.1", "--top", 1).stdout
    assert "shares only an entry" in table and "passage bits" in table and "7–8" in table
