"""The sign table: nearly all of it from one dump, and the rest from the API."""

import hashlib
from contextlib import suppress

from indexer.core.errors import InputError
from indexer.core.progress import Progress
from indexer.ebl import resume_state
from indexer.ebl.client import Absent, Client, unusable
from indexer.store.database import Database
from indexer.text.sign_table import KEY, Sign, SignTable

BROKEN_IN_DUMP = "GUD"


def download(client: Client) -> SignTable:
    body = client.get(client.sign_dump)
    try:
        table = SignTable.from_json(body)
    except InputError as error:
        raise unusable(client.sign_dump, body, error.message) from None
    return _with(BROKEN_IN_DUMP, table, client)


def save(table: SignTable, record: Database) -> None:
    """Store a fetched table, unless the user has added one."""
    with resume_state.changing(record) as done:
        if record.get(KEY) is None or _is_fetched(record):
            record.set(KEY, data := table.to_json())
            done.sign_table = hashlib.sha256(data).hexdigest()


def complete(table: SignTable, record: Database, client: Client, progress: Progress) -> SignTable:
    """Add the signs that eBL has listed since the dump was made."""
    if not _is_fetched(record):
        return table
    newer = []
    with suppress(Absent):
        newer = sorted(set(client.json(list[str], "signs", "all")) - table.by_name.keys())
    for n, name in enumerate(newer):
        progress("Newer signs", n, len(newer))
        table = _with(name, table, client)
        save(table, record)
        progress("Newer signs", n + 1, len(newer))
    return table


def _is_fetched(record: Database) -> bool:
    return hashlib.sha256(record.get(KEY) or b"").hexdigest() == resume_state.load(record).sign_table


def _with(name: str, table: SignTable, client: Client) -> SignTable:
    """The table with the API's record of this sign. The order is kept, because it settles shared readings."""
    with suppress(Absent):
        sign = client.json(Sign, "signs", name)
        if sign.name == name and name in table.by_name:
            return SignTable(sign if old.name == name else old for old in table.signs)
        if sign.name == name:
            return SignTable([*table.signs, sign])
    return table
