"""What a chapter that was read does to the stored one: replace it, add witnesses to it, or correct it."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from indexer.core.hints import Hint
from indexer.core.shell import quoted
from indexer.formats import score_edits
from indexer.formats.batch import Batch
from indexer.formats.checks import checked
from indexer.text.documents import Chapter, Document, Manuscript


def to_store(batch: Batch, stored: Callable[[Iterable[str]], Iterable[Chapter]]) -> Iterator[Document]:
    """The batch's documents as they are to be stored. `stored` gives the stored chapters by their ids."""
    chapters = [document for document in batch.documents.data if isinstance(document, Chapter)]
    if former := [old.id for old in stored(alias for new in chapters for alias in new.aliases)]:
        which = f"this chapter and {len(former) - 1:,} more" if former[1:] else "this chapter"
        hint = Hint(
            "They stay until you remove them.",
            terminal=f"They stay until you remove them: gabari remove --kind chapter {quoted(*former)}",
        )
        batch.remark(former[0], f"{which} of the workspace now also belong to others, as manuscripts", hint)
    old = {old.id: old for old in stored(new.id for new in chapters if new.partial or new.edits)}
    return (_updated(new, old.get(new.id)) if isinstance(new, Chapter) else new for new in batch.documents)


def _updated(new: Chapter, stored: Chapter | None) -> Chapter:
    """What to store for a chapter. A `partial` one adds or updates its witnesses, and leaves the others."""
    if new.edits and stored:
        return checked(score_edits.applied(new, new.edits, stored))
    if not new.partial or stored is None:
        return replace(new, partial=False, edits=None)
    manuscripts = list(stored.manuscripts)
    for witness in new.manuscripts:
        same = (n for n, old in enumerate(stored.manuscripts) if _is_same(old, witness))
        if (n := next(same, None)) is None:
            taken = any(old.siglum == witness.siglum for old in manuscripts)
            manuscripts.append(replace(witness, siglum=witness.museum_number) if taken else witness)
        elif witness.signs or not manuscripts[n].signs:
            old = manuscripts[n]
            manuscripts[n] = replace(
                witness,
                siglum=old.siglum,
                museum_number=witness.museum_number or old.museum_number,
                other_numbers=witness.other_numbers or old.other_numbers,
                joins=witness.joins or old.joins,
            )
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
