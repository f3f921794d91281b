"""The sign table: nearly all of it from one dump, and the rest from the API."""

import hashlib
from contextlib import suppress

from indexer.core.errors import InputError
from indexer.ebl import resume_state
from indexer.ebl.client import Absent, Client, ServerError, unusable
from indexer.formats.batch import Batch, Origin
from indexer.store.database import Database
from indexer.text.sign_table import KEY, Sign, SignTable

BROKEN_IN_DUMP = "GUD"


def download(client: Client, batch: Batch) -> SignTable:
    body = client.get(client.sign_dump)
    try:
        table = SignTable.from_json(body)
    except InputError as error:
        raise unusable(client.sign_dump, body, error.message) from None
    try:
        return with_sign(BROKEN_IN_DUMP, table, client)
    except ServerError as error:
        hint = "Its readings are wrong in the sign table until a later fetch has got it."
        batch.report("warning", Origin(BROKEN_IN_DUMP), error.message, hint)
        return table


def stored(record: Database) -> SignTable | None:
    """The workspace's table, unless it is the demo's."""
    table = SignTable.stored(record)
    return None if table and table.is_the_demos else table


def save(table: SignTable, record: Database) -> None:
    """Store a fetched table, unless the user has added one."""
    with resume_state.changing(record) as done:
        if is_fetched(record) or stored(record) is None:
            record.set(KEY, data := table.to_json())
            done.sign_table = hashlib.sha256(data).hexdigest()


def lacking(table: SignTable, listed: set[str]) -> list[str]:
    """The listed signs that are newer than the dump, or still as broken as it has them."""
    sound = {name for name, sign in table.by_name.items() if sign.lists or name != BROKEN_IN_DUMP}
    return sorted(listed - sound)


def is_fetched(record: Database) -> bool:
    return hashlib.sha256(record.get(KEY) or b"").hexdigest() == resume_state.load(record).sign_table


def with_sign(name: str, table: SignTable, client: Client) -> SignTable:
    """The table with the API's record of this sign. The order is kept, because it settles shared readings."""
    with suppress(Absent):
        sign = client.json(Sign, "signs", name)
        if sign.name == name and name in table.by_name:
            return SignTable(sign if old.name == name else old for old in table.signs)
        if sign.name == name:
            return SignTable([*table.signs, sign])
    return table
