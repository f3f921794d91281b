"""Adding a piece to a collation, by the alignment that a search has given it."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays.lattice import Lattice
from searcher.collation.collation import NOWHERE, Collation, merged
from searcher.collation.passages import AlignedPassage
from searcher.collation.placing import Placer, lines_of
from searcher.collation.witnesses import Piece, aligned_sides, as_edited, body_lines
from searcher.profile.profiles import Profiles, profiles_of


def frame_of(collation: Collation) -> Profiles:
    """The profile in which pieces are placed. It needs no seeds."""
    return profiles_of(collation.columns(), [])[0]


def with_piece(collation: Collation, frame: Profiles, piece: Piece, pins: Mapping[int, int]) -> Collation:
    """The collation with a further witness. `pins` has the verses to which an editor has pinned its lines."""
    own, old = as_edited([piece]), collation.texts
    texts = Lattice._make(map(np.concatenate, zip(old, own.after(old), strict=True)))
    first, top = len(old.sign), len(old.turns)
    pinned = np.isin(np.searchsorted(own.line_start, np.arange(len(own.sign)), "right") - 1, list(pins))
    passages = []
    for anchors in piece.passages:
        kept = ~pinned[list(anchors.own)]
        positions = np.array(anchors.own)[kept] + first
        columns = collation.position_column[list(anchors.theirs)][kept]
        if (placed := columns != NOWHERE).any():
            passages.append(
                AlignedPassage(positions[placed].tolist(), columns[placed].tolist(), anchors.bits)
            )
    body = body_lines([piece], own) & aligned_sides(piece, own)
    body[list(pins)] = True
    lines = lines_of(texts, len(old.text_line) - 1, np.append(np.zeros(top, bool), body))
    placement = Placer(frame, texts, lines).placement(
        passages, {top + line: verse for line, verse in pins.items()}
    )
    nowhere = np.full(len(own.sign), NOWHERE, np.int32)
    longer = collation._replace(
        texts=texts,
        position_verse=np.append(collation.position_verse, nowhere),
        position_column=np.append(collation.position_column, nowhere),
    )
    return merged(longer, [placement])
