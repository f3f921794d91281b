"""Signs under the names that scholars use. The sign table names many by their parts: `|3×AN|` is MUL."""

from indexer.text.sign_table import RENAMED, SignTable

_PAIRS = """
U.GUD UL | IGI.DIB U₃ | SAL.TUG₂ NIN | I.A IA | IGI.RI AR | IGI.ERIN₂ SIG₅ | TE.A KAR | PIRIG×ZA AZ
PIRIG×UD UG | UD×(U.U.U) ITI | 3×AN MUL | AN&AN NAB | HI×BAD KAM | HI×AŠ₂ HAR | HI×NUN AH | HI×ŠE BIR
U.5(DIŠ) 15 | 6(DIŠ) 6 | IA₂ 5 | IMIN 7 | P₂ : | P₄ :. | ALEPH ʾ | GIR₂@g GIR₂ | GUD×KUR AM | NINDA₂×NE AG₂
NINDA₂×ŠE ŠAM₂ | HA@g GIR | MA@g HAŠHUR | AB@g UNUG | DU@g SUHUŠ | DU@s KAS₄ | DU&DU LAH₄ | IGI@g SIG₇
SAG@g DUL₃ | SI@g SU₄ | MUŠ₃@g SUH | MUŠ₃×(A.DI) SED | LAGAR@g DU₆ | DUN₃@g@g MIR | NE@s GIBIL | MUG@g ZADIM
GU₂@g USAN₂ | GU₂×NUN USAN | GU₂×KAK DUR | GUM×ŠE GAZ | DIM×ŠE MUN | AMAR×ŠE SISKUR | EN×GAN₂@t BURU₁₄
KA×GAR GU₇ | KA×A NAG | KA×ME EME | KA×LI TU₆ | KA×BAD UŠ₁₁ | KA×NUN NUNDUM | KA×ŠU ŠUD₃ | KA×IM BUN₂
KA×MI KAN₅ | URU×MIN GIŠGAL | URU×IGI ASARI | URU×UD URU₂ | URU×URUDA BANŠUR | URU×BAR UKKIN | URU×GU GUR₅
GA₂×AN AMA | GA₂×PA GAZI | GA₂×NUN&NUN UR₃ | GA₂×SAL AMA₅ | GA₂×GAR GALGA | GA₂×(ME.EN) MEN | EZEN×BAD BAD₃
LAGAB×HAL ENGUR | LAGAB×U PU₂ | LAGAB×BAD GIGIR | LAGAB×A SUG | LAGAB×SUM ZAR | LAGAB×(GUD&GUD) U₈
LAGAB×(U.U.U) BUL | LAGAB×(U.U.U).LAGAB×(U.U.U) NENNI | NUN&NUN NIR | MU&MU TAH | GI%GI GIL | GU%GU SUH₃
NIM×GAN₂@t TUM₃ | AŠ@z&AŠ@z&AŠ@z&AŠ@z ZIB | GIR₃×(A.IGI) ALIM | AK×ERIN₂ ME₃ | AB₂×ŠA₃ LIBIŠ | AB×HA NINA
AB×GAL URUGAL | ŠA₃×A PEŠ₄ | KI×U HABRUD | UŠ×A KAŠ₃ | KAL×BAD ALAD | ARAD×KUR IR₁₁ | HUB₂×UD HUB
PA.IB ŠAB | LU₂×BAD AD₆ | ZU₅×A AZU | DAG.KISIM₅×(LU.MAŠ₂) AMAŠ
"""
USUAL = dict(pair.split() for line in _PAIRS.strip().split("\n") for pair in line.split(" | "))
"""By the table's name, without its bars."""

SHARED_NUMBERS = {
    "ABZ74": "MAŠ/BAR",
    "ABZ88": "KAB/HUB₂",
    "ABZ352": "BALAG/DUB₂",
    "ABZ444": "GIR₃/PIRIG",
    "ABZ537": "LU/DIB",
    "ABZ598": "8/9",
}
"""Where one number covers two common signs, a sign string does not say which is meant."""

WRITTEN_APART = {
    ("ABZ411", "ABZ297"): "UL",
    ("ABZ449", "ABZ537"): "U₃",
    ("ABZ554", "ABZ536"): "NIN",
    ("ABZ142", "ABZ579"): "IA",
    ("ABZ449", "ABZ86"): "AR",
    ("ABZ295", "ABZ535"): "ŠAB",
}
"""Signs that eBL's strings write as two, and whose parts seldom meet otherwise."""


def usual_name(token: str, table: SignTable | None) -> str:
    """What to show for a token: `MUL` for `ABZ129a`, `A/MA` for `ABZ579/ABZ342`. Without a table, itself."""
    if table is None:
        return token
    signs = (RENAMED.get(sign, sign) for sign in token.split("/"))
    return "/".join(SHARED_NUMBERS.get(sign) or usual(table.name(sign)) for sign in signs)


def usual(name: str) -> str:
    """The usual name for one of the sign table's."""
    return USUAL.get(name.strip("|"), name)
