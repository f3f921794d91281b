"""A line's remarks, and the conventions of books and other projects, rewritten as plain ATF.

Each step takes the line and gives it back. One that chooses between two readings records a `Doubt`.
"""

import re
from dataclasses import dataclass, field

from indexer.formats.atf import determinatives
from indexer.formats.choices import SURE_DECIMAL, Choice, Choices, Doubt

_UNUSUAL = re.compile(
    r"[$^%°\\*=½⅓⅔⅚]|ii|XX|\((?!(?:disz|u|x)\))|[0-9][.,;][0-9]|- ?-|___|////|\[[-_.?·•~o ]*\]"
)
"""A line without any of these is plain ATF already."""

_REMARK = re.compile(r"\(\$[^$]*+\$\)|\(#[^#]*+#\)|\^[0-9]++\^|(?<=%[a-z]{3})-x-\w++")
"""Inline comments, footnote marks, and the dialect in a shift."""
_ASIDE = re.compile(
    r"\((?i:sic|coll\.|ras\.|rasur|"
    r"(?:over |sup\. )?(?:erasure|ras\.)|erased|blank|blank space|vacat|ruling)[!?]?\)"
    r"|!? ?\((?i:text|tablet|copy|tafel|t\.|wr\.):? ?(?<=[: .])([^() ]{1,20})\)"
)
"""A book's remarks, and the sign that the tablet has instead: `šu (text: MA)`."""
_EMPTY_BRACKETS = re.compile(r"\[(?:[-_.?·•~/ ]*+|o(?: ?o)++)\]")
"""A single `[o]` is a blank. Several measure a break, as in editions from Mari."""
_DASHES = re.compile(r"(?<![^\s\[])(?:-(?: ?-){1,100}|_{3,}+|/{4,}+|\*{2,}+)(?![^\s\]])")
"""A row of dashes, underscores, slashes or asterisks, as a word of its own."""
_FLAG_IN_PARENTHESES = re.compile(r"\(([?!])\)")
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
_IN_PARENTHESES = re.compile(r"(?<![^\s}_-])((?:\(\w{1,6}(?:\.\w{1,6})?\)){1,3})(?=[\[⸢]?[^\W_])")
_SPELLED_OUT = re.compile(r"(?<=[\w#?!])\((\w{1,12}(?:[.×+]\w{1,12}){1,7})\)")
"""Several signs in parentheses after one: `u₃(IGI.DIB)`, `UDU(ḪI.A)`."""
_FRACTION_AFTER_DIGIT = re.compile(r"(?<=[0-9])(?=[½⅓⅔⅚])")
_PLACES = re.compile(r"(?<![\w,])[0-9]{1,2}(?:[\[\]⸢⸣#?]*+,[\[⸢]?[0-9]{1,2})++(?!\w)")
_DECIMAL = re.compile(r"(?<![\w.,;])([0-9]{1,9})(?:\.|,(?=5\b|[0-9]{3}))([0-9]{1,20})(?![\w,;]|\.[0-9])")
"""With a comma, only `2,5` and `0,333` can be decimals: `12,45` is how sexagesimal places are printed."""
_OUTER_ZEROS = re.compile(r"(?<![\w.,;])0;(?:00?,)*+(?=[1-9][0-9]?(?![\w.]))|(?<=[0-9])(?:,00?)++(?![\w.,;])")
"""`0;30` and `1,0` show a number's size. The scribe wrote only 30 and 1."""
_ROMAN_TENS = re.compile(r"(?<![^\s}.-])XXX?(?![^\s.{-])")
_FRACTIONS = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "⅚": 5 / 6, "1/4(diš)": 1 / 4, "1/6(diš)": 1 / 6}
_ROUNDING = 0.007
"""0.66 is still two thirds."""


def as_plain_atf(text: str, choices: Choices) -> tuple[str, list[Doubt]]:
    """The line in ATF's own notation, and the doubts about how it was read."""
    if not _UNUSUAL.search(text):
        return text, []
    line = _Rewriting(choices)
    for step in (
        line.remarks,
        line.breaks,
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
        if not text.strip("-_* "):
            return text
        return _DASHES.sub("...", _EMPTY_BRACKETS.sub("[...]", text))

    def remarks(self, text: str) -> str:
        text = _FLAG_IN_PARENTHESES.sub(r"\1", _REMARK.sub(" ", text))
        return _ASIDE.sub(lambda aside: f"!({aside[1]})" if aside[1] else "", text)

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
        parts_numbers = found.string[found.end() : found.end() + 1].isdigit()  # as in 1°30
        return found[1] or found[2] or (" " if parts_numbers else "")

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
        """`(d)UTU` and `u₃(IGI.DIB)`. A single sign after its word is left to the lookup of signs."""
        if ")" not in text:
            return text
        return _SPELLED_OUT.sub(self._spelled_out, _IN_PARENTHESES.sub(self._leading, text))

    def _spelled_out(self, found: re.Match[str]) -> str:
        """Capitals name the sign before them, as in ATF. A plural's marker and small letters are added."""
        signs, stated = found[1], self.choices.stated
        if not signs.isupper() or determinatives.follows(signs) or Choice.ADDITIONS in stated:
            return found[0]
        if found.string.count("|", 0, found.start()) % 2:  # inside a compound
            return found[0]
        if Choice.CORRECTIONS not in stated:
            message = f'"{_word_at(found)}" is read with {signs} in place of the sign before it'
            hint = f"If parentheses hold further signs, {Choice.ADDITIONS.advice}."
            self.doubts.append(Doubt("signs in parentheses", message, hint))
        return f"(|{signs}|)"

    def _leading(self, found: re.Match[str]) -> str:
        names = found[1].strip("()").split(")(")
        first, *others = re.findall(r"\w+", found[1])
        are_determinatives = (determinatives.leads(one) or determinatives.follows(one) for one in others)
        if not determinatives.leads(first) or not all(are_determinatives):
            return found[0]
        return "".join(f"{{{name}}}" for name in names)

    def numbers(self, text: str) -> str:
        if roman := _ROMAN_TENS.search(text):
            number = 10 * len(roman[0])
            message = f'"{roman[0]}" is read as illegible signs, but may be the number {number}'
            self.doubts.append(Doubt("Roman tens", message, f"Write {number}, or a small x for each sign."))
        text = _OUTER_ZEROS.sub("", _FRACTION_AFTER_DIGIT.sub(" ", text))
        text = _DECIMAL.sub(self._decimal, text)
        return _PLACES.sub(lambda places: places[0].replace(",", "."), text) if "," in text else text

    def _decimal(self, found: re.Match[str]) -> str:
        """A full stop parts sexagesimal places, unless the file has decimals."""
        stated, part = self.choices.stated, float(f"0.{found[2]}")
        mark = found[0][len(found[1])]
        fraction = next((sign for sign, value in _FRACTIONS.items() if abs(value - part) < _ROUNDING), "")
        is_sure = bool(SURE_DECIMAL.fullmatch(found[0]))
        if Choice.SEXAGESIMAL in stated or not (fraction or is_sure or Choice.DECIMALS in stated):
            return found[0]
        written = f"{found[1].lstrip('0')} {fraction}".strip()
        hint = f"If these are sexagesimal places, {Choice.SEXAGESIMAL.advice}."
        if not fraction:
            if len(found[2]) < 3 and Choice.DECIMALS not in stated:
                self.doubts.append(
                    Doubt("unwritten decimals", f'"{found[0]}" is taken for a decimal', hint, True)
                )
            return found[0].replace(mark, "·")  # no sign writes it, so it is reported as unknown
        if Choice.DECIMALS in stated:
            return written
        if is_sure or self.choices.has_decimals:
            message = f'"{found[0]}" is read as the decimal {written}, and so are others of its kind'
            self.doubts.append(Doubt("decimals", message, hint, is_usual=is_sure))
            return written
        if found[2] == "5":
            message = f'"{found[0]}" is read as two sexagesimal places, but may be {written}'
            hint = f"If it is a decimal, {Choice.DECIMALS.advice}."
            self.doubts.append(Doubt("decimals", message, hint, is_usual=mark == ","))
        return found[0]
