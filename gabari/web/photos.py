"""The pages on which a photo is read, and its reading corrected and kept."""

import io
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from flask import Blueprint, abort, copy_current_request_context, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from PIL import Image

from classifier.images import open_photo
from classifier.reading.overlay import DOUBTFUL
from gabari.photographs import VIEWS, Photo, views_of
from gabari.web.context import bench, uploaded, with_cards, workspace
from gabari.web.jobs import Job, Outcome
from gabari.web.notices import changing, pushed
from gabari.web.pages import address, matches
from indexer.core.progress import Progress, silent
from indexer.store.photographed import PhotographedTablet
from indexer.text.documents import SignBox
from searcher.edition.proposed_atf import proposed_atf

PREVIEW_SIDE, THUMBNAIL_SIDE = 6000, 400
ONE_YEAR = 365 * 24 * 3600

routes = Blueprint("photos", __name__, url_prefix="/photos")


class Edit(msgspec.Struct):
    """One box taken away, or added, or put in another's place."""

    revision: int
    old: SignBox | None = None
    new: SignBox | None = None


def _tablet(id: str) -> PhotographedTablet:
    return bench().photographs().tablet(id)


def _picture_address(tablet: PhotographedTablet, number: int, **size: Any) -> str:
    photo = Path(tablet.reading.photos[number])
    return url_for("photos.picture", id=tablet.id, folder=photo.parent.name, name=photo.name, **size)


@routes.get("")
def listing() -> str:
    photographs = bench().photographs()
    tablets = [
        (tablet, photographs.kept(tablet), _picture_address(tablet, 0, small=1))
        for tablet in photographs.tablets()
    ]
    return render_template("photos.html", tablets=tablets)


@routes.post("")
@routes.post("/<id>/sides", endpoint="add_sides")
def drop(id: str | None = None) -> ResponseReturnValue:
    tablet = bench().photographs().receive([Photo(*file) for file in uploaded()], into=id)
    if tablet.unread:
        start_reading(tablet.id)
    return {"link": url_for(".page", id=tablet.id)}


@routes.post("/of-fragment")
def of_fragment() -> ResponseReturnValue:
    return {"link": url_for(".page", id=bench().photographs().open_fragment(request.form["id"]).id)}


@routes.get("/<id>")
def page(id: str) -> str:
    tablet = _tablet(id)
    jobs = [job for job in bench().jobs.by_id.values() if job.key[:2] == ("read", id)]
    if tablet.unread and not jobs:  # the workbench was stopped while it read them
        jobs = [start_reading(id)]
    waited_for = [job for job in jobs if tablet.unread or not job.result.done()]
    return render_template("photo.html", tablet=tablet, reading=waited_for[-1] if waited_for else None)


@routes.get("/<id>/picture/<folder>/<name>")
def picture(id: str, folder: str, name: str) -> ResponseReturnValue:
    """A photo as a JPEG, since browsers show no TIFF. Its address always means the same picture."""
    paths = [Path(photo) for photo in _tablet(id).reading.photos]
    path = next((path for path in paths if path.parts[-2:] == (folder, name)), None) or abort(404)
    side = THUMBNAIL_SIDE if "small" in request.args else PREVIEW_SIDE
    shown, jpeg = open_photo(path, "RGB"), io.BytesIO()
    shown.thumbnail((side, side), Image.Resampling.BILINEAR)
    shown.save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue(), {"Content-Type": "image/jpeg", "Cache-Control": f"private, max-age={ONE_YEAR}"}


@lru_cache(256)
def _size(photo: str) -> tuple[int, int]:
    return open_photo(Path(photo)).size


def start_reading(id: str, *, again: bool = False) -> Job:
    def work(progress: Progress) -> Outcome:
        bench().photographs().read(id, again=again, progress=progress)
        return Outcome("", pushed(progress))

    key = "read", id, _tablet(id).unread
    return bench().jobs.start(key, "Reading the signs", copy_current_request_context(work), listed=False)


@routes.post("/<id>/read")
def read(id: str) -> ResponseReturnValue:
    return {"job": start_reading(id, again=True).id}


def _state(tablet: PhotographedTablet) -> dict[str, Any]:
    """What the page's script draws."""
    photographs, reading = bench().photographs(), tablet.reading
    correcting, kept = photographs.correcting(tablet), photographs.kept(tablet)
    photos = [
        {"name": Path(photo).name, "view": view, "size": _size(photo), "address": _picture_address(tablet, n)}
        for n, (photo, view) in enumerate(zip(reading.photos, views_of(tablet), strict=True))
    ]
    about = render_template(
        "photo_about.html",
        tablet=tablet,
        kept=kept,
        photos=photos,
        views=list(VIEWS),
        has_transliteration=kept and workspace().texts.stored("fragment", kept.id) != kept,
    )
    text = render_template(
        "reading.html", reading=reading, lines=correcting.lines(), doubtful=DOUBTFUL, problems=tablet.problems
    )
    return {
        "revision": tablet.revision,
        "photos": photos,
        "boxes": msgspec.to_builtins(reading.boxes),
        "names": {guess.sign: correcting.name(guess.sign) for box in reading.boxes for guess in box.signs},
        "about": about,
        "text": text,
    }


@routes.get("/<id>/boxes")
def boxes(id: str) -> ResponseReturnValue:
    return _state(_tablet(id))


@routes.post("/<id>/boxes")
def correct(id: str) -> ResponseReturnValue:
    edit = msgspec.json.decode(request.data, type=Edit)
    tablet = bench().photographs().correct(id, edit.revision, edit.old, edit.new)
    return _state(msgspec.structs.replace(tablet, problems=(*tablet.problems, *pushed(silent))))


@routes.get("/<id>/matches")
def search(id: str) -> str:
    # The page shows the photo itself, so its cards need no crops.
    reading = msgspec.structs.replace(_tablet(id).reading, boxes=())
    return with_cards("photo_matches.html", **matches(workspace(), reading, {}))


@routes.post("/<id>/arrange")
def arrange(id: str) -> ResponseReturnValue:
    views = list(views_of(_tablet(id)))[::-1] if "exchange" in request.form else request.form.getlist("view")
    revision = request.form.get("revision", -1, type=int)

    def work(progress: Progress) -> Outcome:
        bench().photographs().arrange(id, revision, views)
        return Outcome("They are set.")

    return changing(("arrange", id, revision), "The sides", work)


@routes.post("/<id>/keep")
def keep(id: str) -> ResponseReturnValue:
    name = request.form["name"]

    def work(progress: Progress) -> Outcome:
        tablet = bench().photographs().keep(id, name)
        return Outcome("It is now a fragment, which follows your corrections.", link=address(tablet.reading))

    return changing(("keep", id), f"Keeping {name}", work)


@routes.get("/<id>/reading.atf")
def download_atf(id: str) -> ResponseReturnValue:
    tablet = _tablet(id)
    read = workspace().transliterate(tablet.reading, sign_names="sign_names" in request.args)
    if read.proposed:
        text = f"&{tablet.reading.id}\n{proposed_atf(read)}"
    else:
        text = bench().photographs().correcting(tablet).atf()
    return send_file(io.BytesIO(text.encode()), download_name=f"{tablet.reading.id}.atf", as_attachment=True)


@routes.get("/<id>/boxes.zip")
def download_boxes(id: str) -> ResponseReturnValue:
    tablet, file = _tablet(id), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("boxes.csv", bench().photographs().correcting(tablet).boxes_csv())
        for photo in map(Path, tablet.reading.photos):
            archive.writestr(photo.name, photo.read_bytes())
    file.seek(0)
    return send_file(file, download_name=f"{tablet.reading.id}.zip", as_attachment=True)


@routes.post("/<id>/discard")
def discard(id: str) -> ResponseReturnValue:
    bench().photographs().discard(id, request.form.get("revision", -1, type=int))
    return {"link": url_for(".listing")}
