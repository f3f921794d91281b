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

LEAST_SHOWN = 0.01
"""A table leaves out a smaller chance that the box holds no sign."""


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

    boxes = [Box.parse(text) for text in box or ()]  # a slip is told before the model has loaded
    from classifier.signs import answers
    from classifier.signs.model import Classifier

    with terminal.progress() as progress:
        found = answers.classify(images, boxes, classifier=Classifier.load(model), top=top, progress=progress)
    printing.emit([_row(answer, printing.format) for answer in found.answers])
    if not terminal.report(found.problems):
        raise typer.Exit(1)


def _row(answer: "Answer", format: Format) -> dict[str, Any]:
    signs = [{"sign": sign, "p": round(p, 4), "name": name} for sign, p, name in answer.signs]
    no_sign = round(answer.no_sign, 4)
    if format is Format.jsonl:
        return {"box": answer.box, "signs": signs, "no_sign": no_sign, "file": str(answer.file)}
    if format is Format.table:
        shown: list[tuple[str, float, str]] = list(answer.signs)
        if no_sign >= max(answer.signs[-1].p, LEAST_SHOWN):
            shown.append(("", no_sign, "no sign"))
        tokens, chances, names = zip(*sorted(shown, key=lambda one: -one[1]), strict=True)
        lines = {"name": "\n".join(names) + "\n", "sign": "\n".join(tokens)}
        return {
            "file": answer.file.name,
            "box": str(answer.box),
            **lines,
            "p": "\n".join(f"{p:6.1%}" for p in chances),
        }
    cells = {f"{key}_{rank}": sign[key] for rank, sign in enumerate(signs, 1) for key in sign}
    return {"file": str(answer.file), **answer.box._asdict(), **cells, "no_sign": no_sign}
