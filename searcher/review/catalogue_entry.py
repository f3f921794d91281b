"""What the catalogue says of a fragment, in words for whoever judges a hit."""

from indexer.text.documents import Fragment


def catalogue_entry(fragment: Fragment) -> dict[str, str]:
    """By heading, each on one line and empty if unknown. What may show that a hit is known comes first."""
    sides = {"long": fragment.length, "wide": fragment.width, "thick": fragment.thickness}
    entry = {
        "editors' remarks": fragment.notes,
        "joined to": ", ".join(fragment.joins),
        "description": fragment.description,
        "publication": fragment.publication,
        "collection": fragment.collection,
        "size": ", ".join(f"{size:g} cm {side}" for side, size in sides.items() if size),
        "CDLI": fragment.cdli_number,
    }
    return {heading: " ".join(text.split()) for heading, text in entry.items()}
