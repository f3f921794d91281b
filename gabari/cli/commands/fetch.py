"""`gabari fetch`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from gabari.cli import terminal
from gabari.cli.commands.photos import add_photos
from gabari.cli.options.common import Where, grouped
from indexer.core.shell import quoted
from indexer.ebl.site import API, CROPPED_SIGNS, PAUSE_SECONDS, PHOTOS_AT_ONCE, SIGN_DUMP

if TYPE_CHECKING:
    from indexer.ebl.crops import Crops
    from indexer.ebl.fetch import Server

app = typer.Typer()

Tell = Callable[[str], None] | None


@app.command(short_help="Download eBL's chapters, fragments and sign table.")
@grouped
def fetch(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Only these chapters or fragments, by id or address. Default: all."),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Stop after the signs, which are enough to search.")
    ] = False,
    full: Annotated[
        bool, Option("--full", help="Get every edition again, also where the signs are unchanged.")
    ] = False,
    machine_read: Annotated[
        bool, Option("--machine-read", help="Also get the signs that eBL's software read from photos.")
    ] = False,
    trust_lists: Annotated[
        bool, Option("--trust-lists", help="Follow eBL's lists even if they withdraw over a tenth.")
    ] = False,
    crops: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Get annotated signs for `model finetune`; the IDs are then signs."),
    ] = None,
    photos: Annotated[bool, Option("--photos", help="Get the fragments' photos, and read them.")] = False,
    untransliterated: Annotated[
        bool, Option("--untransliterated", help="With --photos: those of fragments that nobody has read.")
    ] = False,
    prefix: Annotated[str, Option(help="With --untransliterated: only this collection, such as Sm.")] = "",
    limit: Annotated[
        int | None,
        Option(
            min=1,
            help=f"How many photos with --untransliterated ({PHOTOS_AT_ONCE}), "
            f"or signs with --crops ({CROPPED_SIGNS}).",
        ),
    ] = None,
    pause: Annotated[
        float, Option(min=0, max=3600, help="Seconds between requests; eBL asks for the default.")
    ] = PAUSE_SECONDS,
    api: Annotated[str, Option(metavar="URL", envvar="GABARI_EBL_API", help="eBL's API.")] = API,
    signs_url: Annotated[
        str,
        Option(
            metavar="URL",
            envvar="GABARI_SIGNS_URL",
            help="The dump of the sign table. Default: the one in eBL's repository.",
            show_default=False,
        ),
    ] = SIGN_DUMP,
    *,
    where: Where,
) -> None:
    """Download eBL's chapters, fragments and sign table, or what has changed. Ctrl-C loses nothing."""
    _check_combination(
        ids=bool(ids),
        quick=quick,
        full=full,
        other_texts=machine_read or trust_lists,
        crops=crops is not None,
        photos=photos,
        untransliterated=untransliterated,
    )
    if prefix and not untransliterated:
        raise BadParameter("--prefix goes with --photos --untransliterated.")
    if limit and (ids or not (untransliterated or crops)):
        raise BadParameter("--limit goes with --untransliterated or --crops, and with no ids.")

    from indexer.ebl.fetch import Server

    server, tell = Server(api, signs_url, pause), None if where.quiet else terminal.note
    if crops:
        sound = _fetch_crops(where, server, tell, crops, ids or [], limit or CROPPED_SIGNS)
    elif photos:
        sound = _fetch_photos(where, server, tell, ids or [], prefix, limit or PHOTOS_AT_ONCE)
    else:
        with terminal.progress() as progress:
            problems = where.opened().fetch(
                ids or (),
                quick=quick,
                full=full,
                machine_read=machine_read,
                trust_lists=trust_lists,
                server=server,
                progress=progress,
                tell=tell,
            )
        sound = terminal.report(problems)
    raise typer.Exit(0 if sound else 1)


def _check_combination(
    *,
    ids: bool,
    quick: bool,
    full: bool,
    other_texts: bool,
    crops: bool,
    photos: bool,
    untransliterated: bool,
) -> None:
    """Refuse the options that ask for different things. Each flag says whether its option was given."""
    if full and any([ids, quick, photos]):
        raise BadParameter("--full goes with neither ids, --quick nor --photos.")
    if untransliterated and (ids or not photos):
        raise BadParameter("--untransliterated goes with --photos, and with no ids.")
    if photos and not (ids or untransliterated):
        raise BadParameter("--photos needs museum numbers, or --untransliterated.")
    if crops and any([quick, full, other_texts, photos]):
        raise BadParameter("--crops goes with signs' names or with --limit, and nothing else.")


def _fetch_crops(
    where: Where, server: "Server", tell: Tell, folder: Path, signs: list[str], limit: int
) -> bool:
    """Returns whether nothing failed."""
    with terminal.progress() as progress:
        held, problems = where.opened().fetch_crops(
            folder, signs, limit=limit, server=server, progress=progress, tell=tell
        )
    sound = terminal.report(problems)
    terminal.note(_about(held, folder))
    return sound


def _fetch_photos(
    where: Where, server: "Server", tell: Tell, ids: list[str], prefix: str, limit: int
) -> bool:
    """Download the photos and read them. Returns whether nothing failed."""
    with terminal.progress() as progress:
        files, problems = where.opened().fetch_photos(
            ids, prefix=prefix, limit=limit, server=server, progress=progress, tell=tell
        )
    sound = terminal.report(problems)
    if files:
        sound &= add_photos(files, where)
    elif not problems:
        terminal.note("eBL has no photo of an untransliterated fragment there.")
    return sound


def _about(held: "Crops", folder: Path) -> str:
    if not held.signs:
        return f"{folder} holds no crops."
    periods = ", ".join(f"{count:,} {period or 'undated'}" for period, count in held.by_period.most_common())
    return (
        f"{folder} holds crops of {terminal.counted(held.signs, 'sign')} "
        f"from {terminal.counted(held.tablets, 'tablet')}: {periods}.\n"
        f"For a model of one script: gabari model finetune {quoted(folder)} "
        "--where period=PERIOD -o MODEL"
    )
