"""Adding single witnesses to a chapter that is stored."""

from msgspec.structs import replace

from indexer.text.documents import Chapter, Manuscript


def completed(new: Chapter, stored: Chapter | None) -> Chapter:
    """What to store for a chapter. A `partial` one adds or updates its witnesses, and leaves the others."""
    if not new.partial or stored is None:
        return replace(new, partial=False)
    manuscripts = list(stored.manuscripts)
    for witness in new.manuscripts:
        same = (n for n, old in enumerate(stored.manuscripts) if _is_same(old, witness))
        if (n := next(same, None)) is None:
            taken = any(old.siglum == witness.siglum for old in manuscripts)
            manuscripts.append(replace(witness, siglum=witness.museum_number) if taken else witness)
        elif witness.signs or not manuscripts[n].signs:
            old = manuscripts[n]
            manuscripts[n] = replace(witness, siglum=old.siglum, joins=witness.joins or old.joins)
    return replace(
        stored,
        name=stored.name or new.name,
        manuscripts=tuple(manuscripts),
        edition=new.edition or stored.edition,
        aliases=tuple(dict.fromkeys(stored.aliases + new.aliases)),
    )


def _is_same(old: Manuscript, new: Manuscript) -> bool:
    """Whether two manuscripts are one tablet. Two editors' `ex. 1` need not be."""
    if old.museum_number and new.museum_number and old.siglum != new.museum_number:
        return not set(old.numbers).isdisjoint(new.numbers)
    return old.siglum == new.siglum
