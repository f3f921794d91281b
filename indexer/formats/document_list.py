"""A list of documents that stays small when it holds many machine readings."""

import zlib
from collections import UserList
from typing import Any, NamedTuple

import msgspec

from indexer.text.documents import Document, Fragment

PACKED_FROM = 1000
"""Documents in the list. As Python's objects, a reading's candidates take twenty times the room."""


class _Packed(NamedTuple):
    id: str
    body: bytes


class DocumentList(UserList[Any]):
    """Compresses machine readings as they are appended, and unpacks one whenever it is asked for.

    Going through `data` unpacks nothing. Every item there has its `id`, and chapters are whole.
    """

    def append(self, item: Document) -> None:
        if len(self.data) >= PACKED_FROM and isinstance(item, Fragment) and item.lattice:
            self.data.append(_Packed(item.id, zlib.compress(msgspec.msgpack.encode(item), 1)))
        else:
            self.data.append(item)

    def __getitem__(self, place: Any) -> Any:
        item = super().__getitem__(place)
        if isinstance(item, _Packed):
            return msgspec.msgpack.decode(zlib.decompress(item.body), type=Fragment)
        return item
