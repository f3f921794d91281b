"""The signs that eBL's editors have marked on photos, as a dataset for the classifier.

Each sign gets a folder of crops and a table. The table is written last, so it says that the sign is done.
"""

import csv
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from indexer.core.errors import InputError
from indexer.core.files import read_text, replacing
from indexer.ebl import file_names, ids, photos, resume_state, sign_list
from indexer.ebl.client import Absent, ServerError
from indexer.ebl.run import FetchRun
from indexer.formats.batch import Origin
from indexer.formats.ebl_abbreviations import STAGES
from indexer.text.documents import ILLEGIBLE
from indexer.text.sign_table import Sign

COLUMNS = ("file", "sign", "abz", "tablet", "period", "provenience")
TYPICAL = "?centroids_only=true&include_unclustered=true"
"""Asks for the crops that eBL's own page shows of a sign."""
PERIODS = {short: name for name, short in STAGES.items() if short}


class _Crop(msgspec.Struct, rename="camel"):
    fragment_number: str
    image: bytes
    script: Any = None
    provenance: Any = None


class Crops(NamedTuple):
    """What a folder of crops holds."""

    signs: int
    tablets: int
    by_period: Counter[str]


def fetch(run: FetchRun, folder: Path, names: Iterable[str], limit: int) -> Crops:
    """Get the crops of these signs or, without names, of the `limit` commonest. Those in the folder stay."""
    if folder.is_file() or not folder.parent.is_dir():
        raise InputError(f"{folder}: a folder cannot be made here", "Name a new folder in an existing one.")
    sign_list.save(run.reader.table, run.record)
    signs = _named(run, names) or _commonest(run)[:limit]
    wanted = {f"crops of {sign.name}": sign for sign in signs if not _table(folder, sign).exists()}
    if wanted and run.open_ids:
        run.say(f"Signs to fetch: {len(wanted):,}, with a request each. Ctrl-C loses nothing.")
        folder.mkdir(exist_ok=True)
    fresh, failed = resume_state.load(run.record).by_failure(wanted)
    run.each("Signs' crops", fresh + failed, lambda item: _fetch(run, folder, wanted[item]), remember=True)
    held = [rows for sign in run.reader.table.by_name.values() if (rows := _rows(_table(folder, sign)))]
    crops = [row for rows in held for row in rows]
    return Crops(
        len(held), len({row.get("tablet") for row in crops}), Counter(row.get("period", "") for row in crops)
    )


def _named(run: FetchRun, names: Iterable[str]) -> list[Sign]:
    signs = []
    for name in [names] if isinstance(names, str) else names:
        if not (sign := run.reader.table.find(name)):
            raise InputError(
                f'there is no sign "{name}"', "Give its name (AN), a reading (dingir), or its ABZ number."
            )
        signs.append(sign)
    return signs


def _commonest(run: FetchRun) -> list[Sign]:
    """By eBL's fragments in the workspace; where those do not tell, by the number of readings."""
    table = run.reader.table
    whole = "\n".join(f" {' '.join(one.signs.split())} " for one in run.record.fragments(source="ebl"))
    counts = Counter(whole.split())

    def renown(sign: Sign) -> tuple[int, int]:
        parts = table.split(sign.name)
        if len(parts) == 1:  # signs that share a number are counted for the best known
            count = counts[sign.token] * (table.find(sign.token) is sign)
        else:  # the corpus writes such a compound part by part, and only a numbered one is taken for a sign
            count = whole.count(f" {' '.join(parts)} ") if sign.token.startswith("ABZ") else 0
        return count, len(sign.values)

    signs = (sign for name, sign in table.by_name.items() if name != ILLEGIBLE and ids.has_route(name))
    return sorted(signs, key=renown, reverse=True)


def _table(folder: Path, sign: Sign) -> Path:
    return folder / f"{_stem(sign)}.csv"


def _stem(sign: Sign) -> str:
    """Signs' names are in capitals, but for a few that must not collide with those."""
    name = file_names.stem(sign.name)
    return name if name == name.upper() else f"{name}-{hashlib.sha256(name.encode()).hexdigest()[:4]}"


def _rows(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_text(table).splitlines())) if table.is_file() else []


def _fetch(run: FetchRun, folder: Path, sign: Sign) -> None:
    try:
        records = run.client.json(list[msgspec.Raw], "signs", sign.name, "images")
    except Absent:
        if sign.name in run.sign_names:  # the route is missing, not the sign: it must not pass for done
            raise
        records = []
    except ServerError:
        # The server makes a query for each crop, and gives up on the commonest signs.
        run.client.check_alive()
        records = run.client.json(list[msgspec.Raw], "signs", sign.name, "images", query=TYPICAL)
        run.batch.remark(sign.name, "eBL could not list all its crops, so only the typical ones were fetched")
    run.acknowledge()
    rows = dict.fromkeys(_saved(run, folder, sign, records))
    with replacing(_table(folder, sign)) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *sorted(rows)])


def _saved(
    run: FetchRun, folder: Path, sign: Sign, records: Sequence[msgspec.Raw]
) -> Iterator[tuple[str, ...]]:
    """Write the crops of fragments that are open to the public, and give a row for each."""
    unreadable = 0
    for record in records:
        try:
            crop = msgspec.json.decode(record, type=_Crop)
        except (msgspec.DecodeError, UnicodeError):
            crop = None
        if not crop or not (suffix := photos.suffix(crop.image)):
            unreadable += 1
        elif crop.fragment_number in run.open_ids:
            name = f"{_stem(sign)}/{hashlib.sha256(crop.image).hexdigest()[:16]}{suffix}"
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(crop.image)
            script, place = (one if isinstance(one, str) else "" for one in (crop.script, crop.provenance))
            yield name, sign.name, sign.token, crop.fragment_number, PERIODS.get(script, script), place
    if records and unreadable == len(records):
        raise InputError("none of them is an image that gabari can read", "A newer gabari may read them.")
    if unreadable:
        run.batch.report("warning", Origin(sign.name), f"left out {unreadable:,} unreadable crops")
