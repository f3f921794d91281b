"""Any text in plain LaTeX, so that every engine sets it with its standard fonts."""

import re
import unicodedata
from functools import lru_cache

_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"}
_ACCENTS |= {"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030c": "v"}
_ACCENTS |= {"\u0323": "d", "\u0327": "c", "\u0331": "b"}
_IN_MATHS = r"""
⸢ \ulcorner  ⸣ \urcorner  ˹ \ulcorner  ˺ \urcorner  ⸤ \llcorner  ⸥ \lrcorner  ⌈ \lceil  ⌉ \rceil  ⌊ \lfloor
⌋ \rfloor  ⟨ \langle  ⟩ \rangle  ‹ \langle  › \rangle  « \ll  » \gg  ′ '  ″ {''}  ≈ \approx  ≠ \neq  ≤ \leq
≥ \geq  ± \pm  × \times  ÷ \div  − -  → \rightarrow  ← \leftarrow  ∅ \emptyset  • \bullet  · \cdot  ° ^\circ
† \dagger  ‡ \ddagger  § \mathsection  ¶ \mathparagraph
"""
_GREEK_LETTERS = r"""
α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ζ \zeta  η \eta  θ \theta  ι \iota  κ \kappa  λ \lambda
μ \mu  ν \nu  ξ \xi  ο o  π \pi  ρ \rho  σ \sigma  ς \varsigma  τ \tau  υ \upsilon  φ \varphi  χ \chi  ψ \psi
ω \omega  Α \mathrm{A}  Β \mathrm{B}  Γ \Gamma  Δ \Delta  Ε \mathrm{E}  Ζ \mathrm{Z}  Η \mathrm{H}  Θ \Theta
Ι \mathrm{I}  Κ \mathrm{K}  Λ \Lambda  Μ \mathrm{M}  Ν \mathrm{N}  Ξ \Xi  Ο \mathrm{O}  Π \Pi  Ρ \mathrm{P}
Σ \Sigma  Τ \mathrm{T}  Υ \Upsilon  Φ \Phi  Χ \mathrm{X}  Ψ \Psi  Ω \Omega
"""
_PAIR = re.compile(r"(\S) (\S+)")
"""A character in those two tables, and its command in maths mode."""
_SPELLED = {letter: f"\\{letter}" for letter in "#%&_{}"} | {
    "$": r"$\mathdollar$",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "*": "{*}",
    "`": "{`}",
    "ʾ": "'",
    "ʿ": "{`}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "„": "{,,}",
    "–": "{--}",
    "—": "{---}",
    "…": r"\ldots{}",
    "⁄": "/",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "œ": r"\oe{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "ı": r"\i{}",
    "İ": r"\.{I}",
    "ŋ": r"\ng{}",
    "Ŋ": r"\NG{}",
    "ḫ": r"{\ooalign{h\cr\hidewidth\raisebox{-1.6ex}{\u{}}\hidewidth}}",
    "Ḫ": r"{\ooalign{H\cr\hidewidth\raisebox{-1.6ex}{\u{}}\hidewidth}}",
}
_SPELLED |= {symbol: f"${command}$" for symbol, command in _PAIR.findall(_IN_MATHS)}

_GREEK = dict(_PAIR.findall(_GREEK_LETTERS))
_GREEK_MARKS = {
    "\u0300": r"\grave{%s}",
    "\u0301": r"\acute{%s}",
    "\u0342": r"\tilde{%s}",
    "\u0308": r"\ddot{%s}",
    "\u0304": r"\bar{%s}",
    "\u0306": r"\breve{%s}",
    "\u0313": r"\mbox{'}%s",
    "\u0314": r"\mbox{`}%s",
    "\u0345": r"{%s}_{\iota}",
}
_BREATHINGS = ("\u0313", "\u0314")
_WITH_MARKS = re.compile(r"(?s).[\u0300-\u036f]*")
_SUBSCRIPTS_MEET = re.compile(r"(?<=\\textsubscript\{\d)\}\\textsubscript\{")


def in_latex(text: str) -> str:
    letters = _WITH_MARKS.findall(unicodedata.normalize("NFC", text))
    return _SUBSCRIPTS_MEET.sub("", "".join(map(_letter, letters)))


@lru_cache(1 << 12)
def _letter(letter: str) -> str:
    """One character, with the accents that follow it."""
    if letter in _SPELLED:
        return _SPELLED[letter]
    if not letter.isprintable():
        return " "
    if letter.isascii():
        return letter
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base in _GREEK and all(mark in _GREEK_MARKS for mark in marks):
        return _greek(base, marks)
    if base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        # Only the outer accent may be one that stands below.
        for mark in sorted(marks, key=unicodedata.combining, reverse=True):
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    if len(letter) > 1:
        return "".join(map(_letter, letter))
    return _without_a_glyph(letter)


def _greek(base: str, marks: list[str]) -> str:
    spelled = _GREEK[base]
    for mark in sorted(marks, key=lambda mark: mark in _BREATHINGS):
        spelled = _GREEK_MARKS[mark] % spelled
    return f"${spelled}$"


def _without_a_glyph(letter: str) -> str:
    """A raised or lowered letter, a fraction or a ligature by its parts; any other character by its code."""
    kind, plain = unicodedata.decomposition(letter).partition(" ")[0], unicodedata.normalize("NFKC", letter)
    if plain == letter:
        return rf"\unicodechar{{{ord(letter):04X}}}"
    command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind, "")
    return f"{command}{{{in_latex(plain)}}}"
