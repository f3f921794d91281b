"""`gabari classify`: the likeliest signs for boxes or ready crops."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gabari.cli import terminal
from gabari.cli.options.common import Printing, QuietOption, grouped
from gabari.cli.options.model import Model
from gabari.cli.terminal import Format

if TYPE_CHECKING:
    from classifier.signs.answers import Answer

app = typer.Typer()


@app.command()
@grouped
def classify(
    images: Annotated[list[Path], Argument(help="A photo, or ready crops and folders of them.")],
    printing: Printing,
    box: Annotated[
        list[str] | None, Option(metavar="X,Y,W,H", help="A sign on the photo; repeatable.")
    ] = None,
    top: Annotated[int, Option(min=1, help="Signs for each box.")] = 5,
    model: Model = None,
    quiet: QuietOption = False,
) -> None:
    """Name the sign in each box of a photo, or in each ready crop."""
    from classifier.images import Box

    boxes = [Box.parse(text) for text in box or ()]  # a slip is told before torch has loaded
    from classifier.signs import answers
    from classifier.signs.model import Classifier

    with terminal.progress() as progress:
        found = answers.classify(images, boxes, classifier=Classifier.load(model), top=top, progress=progress)
    printing.emit([_row(answer, printing.format) for answer in found.answers])
    if not terminal.report(found.problems):
        raise typer.Exit(1)


def _row(answer: "Answer", format: Format) -> dict[str, Any]:
    signs = [{"sign": sign, "p": round(p, 4), "name": name} for sign, p, name in answer.signs]
    if format is Format.jsonl:
        return {"box": answer.box, "signs": signs, "file": str(answer.file)}
    if format is Format.table:
        lines = {key: "\n".join(str(sign[key]) for sign in signs) + "\n" for key in ("name", "sign")}
        shares = "\n".join(f"{sign.p:6.1%}" for sign in answer.signs)
        return {"file": answer.file.name, "box": str(answer.box), **lines, "p": shares}
    cells = {f"{key}_{rank}": sign[key] for rank, sign in enumerate(signs, 1) for key in sign}
    return {"file": str(answer.file), **answer.box._asdict(), **cells}
