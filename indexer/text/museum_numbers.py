"""Museum numbers as catalogues and books cite them, and as eBL spells them."""

import re

_ROMAN = {"2": "II", "3": "III", "4": "IV"}
_FINDER = r"(?:(?:AH|Bu|Ki|Th)\b[., ]*)?"
"""The British Museum's registers name some collections after their finder, before or behind the date."""
_CITED = re.compile(
    rf"""\s*(?:(?:BM[. ]*)?{_FINDER}(?P<year>(?:[12][0-9])?[0-9]{{2}})
        [-–‐‑](?P<month>[01]?[0-9])[-–‐‑](?P<day>[0-3]?[0-9])[,. ]+{_FINDER}
    |(?P<series>Rm|Sp)[-. ]*(?P<volume>[234](?=[,. ])|III?|IV)[,. ]*
    |SU[-. ]*(?:19)?(?P<season>5[12])[/,.][ ]?
    |Ist\.?\ (?P<istanbul>Si|Ni)[. ]*
    |Ashm?(?:ol)?[-. ]*(?P<ashmolean>19[0-9]{{2}})[-.,][ ]?
    )(?=[0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
"""How a number begins where books differ from eBL by more than punctuation."""
_NUMBER = re.compile(
    r"(?P<prefix>[^\W\d_]+(?:[- ][^\W\d_]+|-19[0-9]{2}(?=\.))?|[0-9]{4},[0-9]{4}(?=\.))[. ]*"
    r"0*(?P<number>[0-9]+(?:-[0-9]+)*)(?:[./ ]?(?P<suffix>[^\W\d_]{1,2}|(?<=[./])[0-9]+))?"
)
_JOIN = re.compile(r"\(\+\??\)|[+;()&=]")
_BARE = re.compile(r"[0-9]+[a-zA-Z]?")
_COLLECTIONS = re.compile(
    r"(?:[0-9]{4},[0-9]{4}|AO|Ashm|BM|CBS|DT|HS|IM|K|MLC|N|NBC|ND|Ni|Rm|Si|Sm|Sp|SU|UM|VA|VAT|W|YBC)[-.]"
)


def respelled(cited: str) -> str:
    """The number with eBL's name for its collection: `1879,0708.48` for `79-7-8, 48`."""
    head = _CITED.match(cited)
    if not head:
        return cited
    if head["year"]:
        year = f"18{head['year']}" if len(head["year"]) == 2 else head["year"]
        prefix = f"{year},{head['month']:0>2}{head['day']:0>2}"
    elif head["series"]:
        prefix = f"{head['series'].title()}-{_ROMAN.get(head['volume'], head['volume'].upper())}"
    elif head["season"]:
        prefix = f"SU-19{head['season']}"
    else:
        prefix = head["istanbul"] or f"Ashm-{head['ashmolean']}"
    return f"{prefix}.{cited[head.end() :]}"


def museum_number(cited: str) -> str:
    """eBL's spelling of one museum number: `K.1354` for `K 01354`, `Rm-II.102` for `Rm 2, 102`.

    Any other text comes back as it is.
    """
    return _in_ebl_form(cited) or cited


def pieces(cited: str) -> list[str]:
    """The museum numbers in a citation of a tablet, in eBL's spelling: `K 2518 + 2520 (+) DT 358`."""
    found: list[str] = []
    for part in _JOIN.split(cited[:10_000]):
        part = part.strip(" ?*,")
        if found and _BARE.fullmatch(part):
            part = f"{found[-1].partition('.')[0]}.{part}"
        if number := _in_ebl_form(part):
            found.append(number)
    return list(dict.fromkeys(found))


def names_a_collection(number: str) -> bool:
    """Whether a number in eBL's spelling is a tablet's. `VAT.10` is one, and `KAR.10` is a book."""
    return bool(_COLLECTIONS.match(number))


def _in_ebl_form(cited: str) -> str:
    parts = _NUMBER.fullmatch(respelled(cited.strip())) if len(cited) < 100 else None
    if not parts:
        return ""
    return f"{parts['prefix']}.{parts['number']}.{(parts['suffix'] or '').upper()}".removesuffix(".")
