"""How a text line begins: with ATF's label, a looser line number, or a witness's siglum in a score."""

import re
from collections.abc import Sequence
from itertools import pairwise

_SIDE = r"(?:obv(?:erse)?|rev(?:erse)?|[or]|[lrtb]\.e)\.?"
_COLUMN = r"(?:col\.? )?[ivx]+'*"
_PLACE = rf"(?P<place>(?:(?i:{_SIDE}) )?(?:{_COLUMN} )?)"

LABELLED = re.compile(
    _PLACE + r"(?P<label>(?=[^ ]{0,40}?[0-9])[^ \[\]{}]{1,40}|[A-Za-z]'*)\.(?: |$)(?P<text>.*)"
)
"""`3'. a-na`, perhaps after a side and a column."""
NUMBERED = re.compile(
    rf"\(?{_PLACE}(?P<label>(?P<number>[0-9]{{1,9}})'*(?:\.?[a-z]'*(?= ))?)"
    r"(?:(?P<mark>[.):]+) ?| |$)(?P<text>.*)"
)
"""`3 a-na`, `(3) a-na`, `o 3' a-na`: as books and web pages have it."""
WITNESS = re.compile(r"(?P<siglum>[^\s_:\[]{1,40})(?P<where>(?:_[^\s:]{1,60})?):(?: |$)(?P<text>.*)")
"""`A_obv_i_2': a-na`"""


def is_labelled(text: str) -> bool:
    return bool(LABELLED.match(text)) or is_placed_witness(text)


def is_placed_witness(text: str) -> bool:
    """Whether this can only be a line of a score. `A: a-na` could be anything."""
    witness = WITNESS.match(text) if ":" in text[:102] else None
    return bool(witness and witness["where"])


def are_numbered(texts: Sequence[str]) -> bool:
    """Whether the numbers that lead these lines count them. Those of an account are on the clay."""
    found = [match for text in texts if (match := NUMBERED.match(text))]
    like_labels = [
        bool(line["mark"] or "'" in line["label"]) or int(line["number"]) == int(above["number"]) + 1
        for above, line in pairwise(found)
    ]
    return 2 * len(found) > len(texts) and any(like_labels) and 2 * sum(like_labels) >= len(like_labels)
