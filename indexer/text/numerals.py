"""Numbers as the wedges that write them, so that `12`, `10+2` and `1(u) 2(diš)` are the same signs.

A stored string has a number as it was typed. Whatever compares signs has its wedges, a position for each
group of them. Only the paper's overlap score keeps to the stored string.
"""

import re
from functools import lru_cache

_ONE, _TEN = "ABZ480", "ABZ411"
_UNITS = (
    (),
    (_ONE,),
    ("ABZ570",),
    (_ONE, _ONE, _ONE),
    ("4",),
    ("ABZ598a",),
    ("ABZ598b",),
    ("ABZ598n1",),
    ("ABZ598",),
    ("9",),
)
_TENS = ((), (_TEN,), (_TEN, _TEN), (_TEN, _TEN, _TEN), ("ABZ473",), ("U&U", "U&U", _TEN))
"""Both as eBL's strings spell 1 to 9 and 10 to 50."""
STORED_APART = ("3", "20", "30", "50")
"""A sign string has these as their wedges already."""
_FIFTEEN = "ABZ470"
_FRACTIONS = {
    "ABZ480/ABZ570": "ABZ74",
    "ABZ480/ABZ593": "ABZ571",
    "ABZ570/ABZ593": "ABZ572",
    "ABZ598a/ABZ598b": "ABZ573",
}
"""eBL's strings have `1/2`, `1/3`, `2/3` and `5/6` as alternatives, though the fraction is meant."""
_LARGEST = 599
"""From 600 on, a number in decimals does not tell which signs wrote it."""
MOST_WEDGES = 9
"""Positions of one number: 3,33 has so many."""
_NUMBER = re.compile(r"([0-9]{1,3})(?:\(GEŠ₂\))?")
"""Sixties are the same upright wedges as ones."""
_DIGIT_FIRST = re.compile(r" [0-9]")
"""A pattern that begins with one fixed character is searched for several times as fast."""


def may_have_numbers(signs: str) -> bool:
    """A quick test of a sign string. If it fails, `wedges` changes none of its tokens."""
    if "/" in signs and any(fraction in signs for fraction in _FRACTIONS):
        return True
    return _FIFTEEN in signs or bool(_DIGIT_FIRST.search(f" {signs}".replace("\n", " ").replace("/", " ")))


@lru_cache(maxsize=1 << 14)
def wedges(token: str) -> tuple[str, ...]:
    """The tokens of a number's wedges. Any other token comes back alone.

    Alternatives are taken position by position: `14/16` is a ten, and then 4 or 6.
    """
    if token in _FRACTIONS:
        return (_FRACTIONS[token],)
    if "/" in token:
        alternatives = [wedges(one) for one in token.split("/")]
        if len({len(one) for one in alternatives}) > 1:
            return (token,)
        return tuple("/".join(dict.fromkeys(signs)) for signs in zip(*alternatives, strict=True))
    number = _NUMBER.fullmatch(in_digits(token))
    if not number or not 0 < int(number[1]) <= _LARGEST:
        return (token,)
    sixties, rest = divmod(int(number[1]), 60)
    return _UNITS[sixties] + _TENS[rest // 10] + _UNITS[rest % 10]


def in_digits(token: str) -> str:
    """A number's token as one would type it."""
    return token.replace(_FIFTEEN, "15")


def stored_token(typed: str) -> str:
    """The token that a sign string has for a number in digits."""
    return "/".join(_FIFTEEN if one == "15" else one for one in typed.split("/"))
