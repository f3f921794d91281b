"""Queues as one page that needs no other file and no network."""

import hashlib
from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from searcher.exchange.contents import ExportContents
from searcher.exchange.html.cards import Cards, environment
from searcher.exchange.html.photo_crops import OpenPhoto


def _joined(*names: str) -> Markup:
    return Markup("".join(files(__package__).joinpath(name).read_text("utf-8") for name in names))


def write(contents: ExportContents, path: Path, open_photo: OpenPhoto) -> None:
    script, template = _joined("review.js", "saving.js"), environment().get_template("page.html")
    parts = template.generate(
        cards=Cards(contents, open_photo),
        style=_joined("review.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
