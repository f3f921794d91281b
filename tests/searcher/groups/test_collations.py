"""A large group's collation is kept, and a score can be laid out page by page. Neither changes the score."""

from random import Random

from msgspec.structs import replace
from scribes import compose, copy, written

from gabari import Fragment, Workspace
from searcher.review import collations

GROUP = "group:K.0"


def test_a_kept_collation_and_single_pages_give_the_same_score(tmp_path, monkeypatch):
    random = Random(1)
    text = compose(random, 40)
    texts = {f"K.{n}": copy(random, text[n : n + 16], 0.06) for n in range(collations.KEPT_FROM + 2)}
    texts |= {f"X.{n}": compose(random, 8) for n in range(200)}
    with Workspace(tmp_path) as ws:
        ws.put(Fragment(id=id, signs=written(lines)) for id, lines in texts.items())
        ws.edit(GROUP).leave_out("K.5")
        ws.groups()
        unkept = replace(ws.chapter(GROUP), id="A chapter")
        expected = [line.rows for line in ws.collate(unkept).lines]
        ws.close()
        monkeypatch.delattr(collations, "collate")
        outline = ws.outline(GROUP)
        pages = [ws.laid_out(outline, lines) for lines in (outline.lines[:9], outline.lines[9:])]
        assert [line.rows for page in pages for line in page.lines] == expected
        assert ws.laid_out(outline, outline.lines[:9]).lines == pages[0].lines
        monkeypatch.undo()
        ws.edit(GROUP).leave_out("K.6")
        assert "K.6" not in {row.siglum for line in ws.collate(GROUP).lines for row in line.rows}
        ws.keep_group(GROUP, "Lullaby")
        first = ws.collate("Lullaby")
        ws.close()
        monkeypatch.delattr(collations, "collate")
        assert ws.collate("Lullaby").lines == first.lines and first.title == "Lullaby"
