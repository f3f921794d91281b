"""Queues as one page that needs no other file and no network."""

import hashlib
from base64 import b64encode
from pathlib import Path

from searcher.exchange.contents import ExportContents
from searcher.render import html
from searcher.render.cards import Cards, environment
from searcher.render.photo_crops import OpenPhoto


def write(contents: ExportContents, path: Path, open_photo: OpenPhoto) -> None:
    script = html.static("review.js", "saving.js")
    template = environment().get_template("queue_page.html")
    parts = template.generate(
        cards=Cards(contents, open_photo),
        style=html.static("review.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
