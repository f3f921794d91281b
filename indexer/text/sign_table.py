"""The sign table: from readings and names to the tokens of eBL's sign strings, and back."""

import re
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import Protocol

import msgspec
from msgspec import Struct

from indexer.core.errors import InputError
from indexer.text.normalise import SUBSCRIPTS, in_unicode

KEY = "signs"
"""Where the record keeps the table."""
LISTS = ("ABZ", "MZL")
RENAMED = {"IDIM": "ABZ69"}
"""Tokens that older strings have for signs that have since been given a number."""
DEMO_NAMES = 225503295
"""The checksum of the names in the demo's table."""

_READING = re.compile(r"([^\W\d]+)(?:@\w+)*")
_LIST_LABEL = re.compile(r"(ABZ|MZL) ?0*(\S+)", re.IGNORECASE)


class KeyValues(Protocol):
    """Where a sign table may be stored: a record or a back end."""

    def get(self, key: str) -> bytes | None: ...


class ListNumber(Struct, frozen=True):
    name: str
    number: str


class Value(Struct, frozen=True, omit_defaults=True, rename="camel"):
    value: str
    sub_index: int | None = None

    @property
    def reading(self) -> str:
        index = "x" if self.sub_index is None else "" if self.sub_index == 1 else str(self.sub_index)
        return self.value.replace("&quot;", '"') + index.translate(SUBSCRIPTS)


class Sign(Struct, frozen=True, omit_defaults=True):
    name: str = ""
    lists: tuple[ListNumber, ...] = ()
    values: tuple[Value, ...] = ()
    unicode: tuple[int | str | None, ...] | None = None
    """Code points. The dump has a few that are not numbers."""
    dump_name: str = msgspec.field(default="", name="_id")

    @property
    def token(self) -> str:
        return escaped(next((f"ABZ{n.number}" for n in self.lists if n.name == "ABZ"), self.name))


def escaped(name: str) -> str:
    """A name as a token: a slash would part alternatives, and a space positions."""
    return name.replace("/", "\\u002F").replace(" ", "\\u0020")


class SignTable:
    def __init__(self, signs: Iterable[Sign]) -> None:
        self.signs = [
            Sign(
                sign.name or sign.dump_name,
                tuple(n for n in sign.lists if n.name in LISTS),
                sign.values,
                sign.unicode or None,
            )
            for sign in signs
        ]
        # Where signs share a name or a reading, eBL takes the first.
        self.by_name = {sign.name: sign for sign in reversed(self.signs)}

    @classmethod
    def from_json(cls, data: bytes | str, name: str = "the sign table") -> "SignTable":
        """Read an array of eBL's sign records. `name` says in an error where they came from."""
        hint = 'A sign table is a JSON array of {"name": ..., "lists": [...], "values": [...]}.'
        try:
            table = cls(msgspec.json.decode(data, type=list[Sign]))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"{name}: {error}", hint) from None
        if "" in table.by_name or not any(sign.values for sign in table.signs):
            raise InputError(f"{name}: no signs with names and readings", hint)
        return table

    @classmethod
    def stored(cls, state: KeyValues) -> "SignTable | None":
        data = state.get(KEY)
        return cls.from_json(data) if data else None

    def to_json(self) -> bytes:
        """Names, numbers, readings and code points. The rest of eBL's records is not ours to copy."""
        return msgspec.json.encode(self.signs)

    @cached_property
    def is_the_demos(self) -> bool:
        """That table has too few signs for real texts, and only stands in until eBL's has come."""
        return zlib.crc32(" ".join(self.by_name).encode()) == DEMO_NAMES

    @cached_property
    def by_reading(self) -> dict[str, Sign]:
        return {value.reading: sign for sign in reversed(self.signs) for value in sign.values}

    @cached_property
    def by_character(self) -> dict[str, Sign]:
        """By Unicode's cuneiform. A table that gabari 0.2.0 stored has none."""
        return {
            "".join(chr(int(point or 0)) for point in sign.unicode): sign
            for sign in reversed(self.signs)
            if sign.unicode
            and all(isinstance(point, int) and 0x12000 <= point < 0x12550 for point in sign.unicode)
        }

    @cached_property
    def _token_by_name(self) -> dict[str, str]:
        return {name: sign.token for name, sign in self.by_name.items()}

    @cached_property
    def _by_token(self) -> dict[str, Sign]:
        """Of signs that share a number, the best known stands for all."""

        def renown(sign: Sign) -> tuple[bool, int]:
            return any(n.name == "MZL" for n in sign.lists), sum(v.sub_index is not None for v in sign.values)

        best_first = sorted(self.signs, key=renown, reverse=True)
        return {sign.token: sign for sign in reversed(best_first)}

    @cached_property
    def _by_number(self) -> dict[ListNumber, Sign]:
        return {number: sign for sign in reversed(self.signs) for number in sign.lists}

    def name(self, token: str) -> str:
        """What to show for a token: `AN` for `ABZ13`, `A/MA` for `ABZ579/ABZ342`, else the token itself."""
        names = (self._by_token[one].name if one in self._by_token else one for one in token.split("/"))
        return "/".join(names).replace("\\u002F", "/").replace("\\u0020", " ")

    def find(self, label: str) -> Sign | None:
        """The sign with this name, reading (Unicode, ASCII or accents), token or list number (`MZL10`)."""
        spelled = in_unicode(label.strip())
        numbered = _LIST_LABEL.fullmatch(label.strip())
        return (
            self.by_reading.get(spelled.lower())
            or self.by_name.get(label)
            or self.by_name.get(spelled)
            or self._by_token.get(label)
            or self.by_name.get(f"|{in_unicode(f'|{label}|').strip('|')}|")
            or (self._by_number.get(ListNumber(numbered[1].upper(), numbered[2])) if numbered else None)
        )

    def token(self, label: str) -> str | None:
        """The whole sign's token for any label that `find` knows: `ABZ455` for `u3`."""
        sign = self.find(label)
        return sign.token if sign else None

    def spell(self, token: str) -> list[str]:
        """A whole sign's token as the corpus spells it: `ABZ455` is `ABZ449 ABZ537`."""
        return self.split(self._by_token[token].name) if token in self._by_token else [token]

    def whole(self, name: str) -> str:
        """The token for a sign's name; an unlisted name is its own token."""
        return self._token_by_name.get(name) or escaped(name)

    def split(self, name: str, _within: frozenset[str] = frozenset()) -> list[str]:
        """The tokens for a sign's name. eBL writes signs that stand side by side (`|IGI.DIB|`) one by one."""
        if "." not in name or "(" in name or name in _within:
            return [self.whole(name)]
        tokens = []
        for part in filter(None, name.strip("|").split(".")):
            reading = _READING.fullmatch(part)
            sign = self.by_reading.get(reading[1].lower()) if reading and part != "x" else None
            tokens += self.split(sign.name, _within | {name}) if sign else [self.whole(part)]
        return tokens
