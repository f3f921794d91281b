"""A few signs in the shape of eBL's table."""

import json
import re

from indexer.text.sign_table import SignTable

LISTED = """
AŠ 1 aš ina | BA 5 ba | AN 13 an d dingir | KA 15 ka | MU 61 mu | NA 70 na | TI 73 ti | MAŠ 74 maš ½
BAR 74 bar | NU 75 nu | HU 78 hu | EN 99 en | I 142 i | LUGAL 151 lugal šar3 | GUD 297 gud gu4 | E₂ 324 e2
MA 342 ma | GAL 343 gal | ŠA 353 ša | ŠU 354 šu | KUR 366 kur | UD 381 ud utu tu2 | ZI 84 zi ṣi2 | U 411 u 10
IGI 449 igi ši | KI 461 ki | DIŠ 480 diš m 1 60 | DIB 537 dib | MIN 570 min 2 | A 579 a | GAR 597 gar ša2 niĝ2
P₂ 377n1 : | DI 457 di ṭi | HI 396 hi | ʾA 397 ʾa ʾ | NU₁₁ - nu11 | |IGI.DIB| 455 u3 | |U.U| 471 20
|U.U.U| 472 eš 30 | |DIŠ.DIŠ.DIŠ| 593 3 | |KA×IM| 30 bun2 | |I.A| 142a ia | ODD 207a/207b odd
"""
CHARACTERS = {"A": "𒀀", "NA": "𒈾", "MA": "𒈠", "|I.A|": "𒅀"}


def _record(entry):
    name, number, *readings = entry.split()
    values = [re.fullmatch(r"(\D+|\d+)(\d*)", reading).groups() for reading in readings]
    return {
        "name": name,
        "lists": [{"name": "ABZ", "number": number}] * (number != "-")
        + [{"name": "MZL", "number": "10"}] * (name == "AN"),
        "values": [{"value": value, "subIndex": int(index or 1)} for value, index in values],
        "unicode": [ord(CHARACTERS[name])] if name in CHARACTERS else [],
        "mesZl": "not ours to keep",
    }


RECORDS = [_record(entry) for entry in re.split(r" \| |\n", LISTED.strip())]
TABLE = SignTable.from_json(json.dumps(RECORDS))


def written(folder):
    path = folder / "signs.json"
    path.write_text(json.dumps(RECORDS), encoding="utf-8")
    return path
