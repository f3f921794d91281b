"""The pages on which a photo is read, and its reading corrected and kept."""

import io
import shutil
from typing import Any

import msgspec
from flask import Blueprint, render_template, request, send_file, send_from_directory, url_for
from flask.typing import ResponseReturnValue

from classifier.reading.overlay import DOUBTFUL
from gabari.web import tablets
from gabari.web.actions import keep
from gabari.web.context import bench, with_cards, workspace
from gabari.web.jobs import Outcome
from gabari.web.pages import matches
from gabari.web.tablets import Tablet
from gabari.web.uploads import uploads
from indexer.core.progress import Progress
from indexer.text.documents import Fragment, SignBox

routes = Blueprint("photos", __name__, url_prefix="/photos")


class Edit(msgspec.Struct):
    """One box taken away, or added, or put in another's place."""

    old: SignBox | None = None
    new: SignBox | None = None


@routes.get("")
def listing() -> str:
    return render_template("photos.html", tablets=tablets.every(workspace()))


@routes.post("")
def drop() -> ResponseReturnValue:
    tablet = tablets.opened(workspace(), uploads())
    if not tablet.reading.boxes:
        read(tablet.id)
    return {"link": url_for(".page", id=tablet.id)}


@routes.get("/<id>")
def page(id: str) -> str:
    jobs = [job for job in bench().jobs.by_id.values() if job.key == ("read", id)]
    return render_template(
        "photo.html", tablet=tablets.load(workspace(), id), reading=jobs[-1] if jobs else None
    )


@routes.get("/<id>/picture/<name>")
def picture(id: str, name: str) -> ResponseReturnValue:
    return send_from_directory(
        tablets.folder(workspace(), id) / tablets.PREVIEWS, name, mimetype="image/jpeg"
    )


@routes.post("/<id>/read")
def read(id: str) -> ResponseReturnValue:
    """Read the photos anew, in place of all corrections."""
    ws, model = workspace(), bench().model

    def work(progress: Progress) -> Outcome:
        found, problems = ws.read(tablets.load(ws, id).reading.photos, model=model, progress=progress)
        progress("Saving", 1, 1)
        with tablets.changing:
            tablet = tablets.load(ws, id)
            tablet.problems = problems
            tablet.reading = _with_all_photos(found[0], tablet) if found else tablet.reading
            tablets.save(ws, tablet)
        return Outcome("")

    return {"job": bench().jobs.start(("read", id), "Reading the signs", work, listed=False).id}


def _with_all_photos(reading: Fragment, tablet: Tablet) -> Fragment:
    """A reading leaves out a photo that shows no sign. The page keeps it, for boxes to be drawn on."""
    blank = tuple(photo for photo in tablet.reading.photos if photo not in reading.photos)
    digests = reading.photo_digests + ("",) * len(blank)
    return msgspec.structs.replace(reading, photos=reading.photos + blank, photo_digests=digests)


def _state(tablet: Tablet) -> dict[str, Any]:
    """What the page's script draws."""
    reading = tablet.reading
    correcting = workspace().correcting(reading, model=bench().model)
    lines = correcting.lines()
    return {
        "photos": [
            {
                "name": name,
                "size": tablet.sizes[name],
                "address": url_for(".picture", id=tablet.id, name=name),
            }
            for name in tablet.photos
        ],
        "boxes": msgspec.to_builtins(reading.boxes),
        "names": {guess.sign: correcting.name(guess.sign) for box in reading.boxes for guess in box.signs},
        "text": render_template(
            "reading.html", reading=reading, lines=lines, doubtful=DOUBTFUL, problems=tablet.problems
        ),
    }


@routes.get("/<id>/boxes")
def boxes(id: str) -> ResponseReturnValue:
    return _state(tablets.load(workspace(), id))


@routes.post("/<id>/boxes")
def correct(id: str) -> ResponseReturnValue:
    ws, edit = workspace(), msgspec.json.decode(request.data, type=Edit)
    gone = [(box.photo, box.box) for box in (edit.old, edit.new) if box]
    with tablets.changing:
        tablet = tablets.load(ws, id)
        kept = [box for box in tablet.reading.boxes if (box.photo, box.box) not in gone]
        correcting = ws.correcting(tablet.reading, model=bench().model)
        tablet.reading = correcting.with_boxes([*kept, edit.new] if edit.new else kept).reading
        tablets.save(ws, tablet)
    return _state(tablet)


@routes.get("/<id>/matches")
def search(id: str) -> str:
    reading = tablets.load(workspace(), id).reading
    # The page shows the photo itself, so its cards need no crops.
    found = matches(workspace(), msgspec.structs.replace(reading, boxes=()), {})
    return with_cards("photo_matches.html", **found)


@routes.post("/<id>/keep")
def keep_reading(id: str) -> ResponseReturnValue:
    return keep(tablets.load(workspace(), id).reading, request.form["name"])


@routes.get("/<id>/reading.<any(atf, csv):ending>")
def download(id: str, ending: str) -> ResponseReturnValue:
    reading = tablets.load(workspace(), id).reading
    correcting = workspace().correcting(reading, model=bench().model)
    text = correcting.atf() if ending == "atf" else correcting.boxes_csv()
    return send_file(io.BytesIO(text.encode()), download_name=f"{reading.id}.{ending}", as_attachment=True)


@routes.post("/<id>/discard")
def discard(id: str) -> ResponseReturnValue:
    with tablets.changing:
        shutil.rmtree(tablets.folder(workspace(), id))
    return {"link": url_for(".listing")}
