"""A line's remarks, and the conventions of books and other projects, rewritten as plain ATF.

Each step takes the line and gives it back. One that chooses between two readings records a `Doubt`.
"""

import re
from dataclasses import dataclass, field

from indexer.formats.atf import determinatives
from indexer.formats.choices import SURE_DECIMAL, Choice, Choices, Doubt

_UNUSUAL = re.compile(r"[$^%°\\*=½⅓⅔⅚]|ii|\((?!(?:disz|u|x)\))|[0-9][.,][0-9]|- ?-|\[[-_.?·•~ ]*\]")
"""A line without any of these is plain ATF already."""

_REMARK = re.compile(r"\(\$[^$]*+\$\)|\(#[^#]*+#\)|\^[0-9]++\^|(?<=%[a-z]{3})-x-\w++")
"""Inline comments, footnote marks, and the dialect in a shift."""
_ASIDE = re.compile(
    r"\((?i:sic|coll\.|ras\.|rasur|"
    r"(?:over |sup\. )?(?:erasure|ras\.)|erased|blank|blank space|vacat|ruling)[!?]?\)"
    r"|!? ?\((?i:text|tablet|copy|tafel|t\.|wr\.):? ?(?<=[: .])([^() ]{1,20})\)"
)
"""A book's remarks, and the sign that the tablet has instead: `šu (text: MA)`."""
_EMPTY_BRACKETS = re.compile(r"\[[-_.?·•~ ]++\]")
_DASHES = re.compile(r"(?<![^\s\[])-(?: ?-){1,100}(?![^\s\]])")
_RAISED_BY_DEGREES = re.compile(
    r"(?<![^\s.\[⸢°-])°(\w[\w.]{0,15})°(?=[\w\[⸢°])|(?<=[\w\]⸣])°(\w[\w.]{0,15})°(?!\w)"
)
_ERASURE = re.compile(r"(°[^°\\]*+\\[^°]*+°)|((?<![^\s.\[{-])°[^°]*+°?)|(?<!%)°")
"""With its backslash, and without. Any other ° is a flag, for a sign that is no longer visible."""
_HALF_BRACKETS = re.compile(r"(?<![^\s.\[{-])/([^/\\°\s][^/\\°]*+)\\")
"""ETCSL's."""
_MODIFIER = re.compile(r"\\(?:[a-z][0-9]?|[0-9]++)(?!\w)")
"""Oracc's `ta\\d`, for a sign's other form."""
_DUAL = re.compile(r"(?<![^\s_\[⸢{}-])(?![aeiu][#?\]]*+-)([\w\[\]#?.]{1,20}[-.]\[?)ii(?![^\W_])")
"""CDLI's `szu-ii`. After a vowel it is the syllable, as in `a-ii-isz`."""
_OPENING_ASTERISK = re.compile(r"(?<![^\s.\[⸢(-])\*++(?=[\[⸢{]?[^\W_])")
_CLITIC = re.compile(r"(?<![^\W\d_])([^\W\d_]++)([\[\]⸢⸣]?)=([\[\]⸢⸣]?)(?=([^\W\d_]++))")
_VOWEL = re.compile("(?i)[aeiuáéíúàèìù]")
_IN_PARENTHESES = re.compile(r"(?<![^\s}_-])((?:\(\w{1,6}\)){1,3})(?=[\[⸢]?[^\W_])")
_FRACTION_AFTER_DIGIT = re.compile(r"(?<=[0-9])(?=[½⅓⅔⅚])")
_PLACES = re.compile(r"(?<![\w,])[0-9]{1,2}(?:[\[\]⸢⸣#?]*+,[\[⸢]?[0-9]{1,2})++(?!\w)")
_DECIMAL = re.compile(r"(?<![\w.,;])([0-9]{1,9})\.([0-9]{1,20})(?![\w,;]|\.[0-9])")
_FRACTIONS = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "⅚": 5 / 6, "1/4(diš)": 1 / 4, "1/6(diš)": 1 / 6}
_ROUNDING = 0.007
"""0.66 is still two thirds."""


def as_plain_atf(text: str, choices: Choices) -> tuple[str, list[Doubt]]:
    if not _UNUSUAL.search(text):
        return text, []
    line = _Rewriting(choices)
    for step in (
        line.breaks,
        line.remarks,
        line.degrees,
        line.asterisks,
        line.clitics,
        line.parentheses,
        line.numbers,
    ):
        text = step(text)
    return _DUAL.sub(r"\1II", text) if "ii" in text else text, line.doubts


def _word_at(found: re.Match[str]) -> str:
    """The word in which a match stands, for a message."""
    before = found.string[max(found.start() - 20, 0) : found.start()].rpartition(" ")[2]
    after = found.string[found.end() : found.end() + 20].partition(" ")[0]
    return f"{before}{found[0]}{after}"[:40]


@dataclass(slots=True)
class _Rewriting:
    choices: Choices
    doubts: list[Doubt] = field(default_factory=list)

    def breaks(self, text: str) -> str:
        """Brackets without a sign, and a row of dashes, are a break. A line of dashes is a ruling."""
        if not text.strip("- "):
            return text
        return _DASHES.sub("...", _EMPTY_BRACKETS.sub("[...]", text))

    def remarks(self, text: str) -> str:
        return _ASIDE.sub(lambda aside: f"!({aside[1]})" if aside[1] else "", _REMARK.sub(" ", text))

    def degrees(self, text: str) -> str:
        if "°" not in text and "\\" not in text:
            return text
        if "\\" not in text:
            text = _RAISED_BY_DEGREES.sub(self._raised, text)
        text = _HALF_BRACKETS.sub(r"⸢\1⸣", _ERASURE.sub(self._erasure, text))
        return text if "°" in text else _MODIFIER.sub("", text)

    def _raised(self, found: re.Match[str]) -> str:
        written = f"{{{found[1] or found[2]}}}"
        self.doubts.append(
            Doubt(
                "degrees",
                f'"{found[0]}" is read as the determinative {written}, but may be an erasure',
                f"Write {written} for a determinative, and {found[0][:-1]}\\° for an erasure.",
            )
        )
        return written

    def _erasure(self, found: re.Match[str]) -> str:
        if found[2] and found[2].count("°") == 2:
            self.doubts.append(
                Doubt(
                    "erasure",
                    f'"{found[2][:40]}" is left out as an erasure, but may be raised letters',
                    "Write an erasure as °old\\new°, and a determinative in braces.",
                )
            )
        return found[1] or found[2] or ""

    def asterisks(self, text: str) -> str:
        if "*" not in text or not (first := _OPENING_ASTERISK.search(text)):
            return text
        self.doubts.append(
            Doubt(
                "asterisks",
                f'the asterisk that opens "{_word_at(first)}" is taken for emphasis, but may be the sign DIŠ',
                "Remove such asterisks. Where one is the wedge that begins an entry, put a space after it.",
            )
        )
        return _OPENING_ASTERISK.sub("", text)

    def clitics(self, text: str) -> str:
        """Hittite `n=a` is the one sign na, and `nu=kán` is two."""
        if "=" not in text or "<(" in text:  # CDLI marks long vowels so, in what is not on the clay
            return text
        return _CLITIC.sub(self._clitic, text)

    def _clitic(self, found: re.Match[str]) -> str:
        left, closing, opening, right = found.groups()
        joiner = "-" if _VOWEL.search(left) and _VOWEL.search(right) else ""
        message = f'"{found[0][:20]}{right[:20]}" is read as {left[:20]}{joiner}{right[:20]}, with a clitic'
        hint = "Check the signs in such words, or write them without the =, and with hyphens between signs."
        self.doubts.append(Doubt("clitics", message, hint))
        return left + closing + joiner + opening

    def parentheses(self, text: str) -> str:
        """A determinative before its word: `(d)UTU`. One after it is left to the lookup of signs."""
        return _IN_PARENTHESES.sub(self._leading, text) if ")" in text else text

    def _leading(self, found: re.Match[str]) -> str:
        names = found[1].strip("()").split(")(")
        if not all(map(determinatives.leads, names)):
            return found[0]
        return "".join(f"{{{name}}}" for name in names)

    def numbers(self, text: str) -> str:
        text = _DECIMAL.sub(self._decimal, _FRACTION_AFTER_DIGIT.sub(" ", text))
        return _PLACES.sub(lambda places: places[0].replace(",", "."), text) if "," in text else text

    def _decimal(self, found: re.Match[str]) -> str:
        """A full stop parts sexagesimal places, unless the file has decimals."""
        stated, part = self.choices.stated, float(f"0.{found[2]}")
        fraction = next((sign for sign, value in _FRACTIONS.items() if abs(value - part) < _ROUNDING), "")
        is_sure = bool(SURE_DECIMAL.fullmatch(found[0]))
        if Choice.SEXAGESIMAL in stated or not (fraction or is_sure or Choice.DECIMALS in stated):
            return found[0]
        written = f"{found[1].lstrip('0')} {fraction}".strip()
        if not fraction:
            return found[0].replace(".", "·")  # no sign writes it, so it is reported as unknown
        if Choice.DECIMALS in stated:
            return written
        if is_sure or self.choices.has_decimals:
            message = f'"{found[0]}" is read as the decimal {written}, and so are others of its kind'
            hint = f"If the full stop parts sexagesimal places, {Choice.SEXAGESIMAL.advice}."
            self.doubts.append(Doubt("decimals", message, hint, is_usual=is_sure))
            return written
        if found[2] == "5":
            message = f'"{found[0]}" is read as two sexagesimal places, but may be {written}'
            self.doubts.append(Doubt("decimals", message, f"If it is a decimal, {Choice.DECIMALS.advice}."))
        return found[0]
