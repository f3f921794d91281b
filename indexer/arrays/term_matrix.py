"""Texts by their weighted terms, as a sparse matrix, and the search for each text's nearest neighbours."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays.jit import compiled, in_parts, inner
from indexer.arrays.postings import Postings
from indexer.arrays.ragged import Flags, Floats, Ints, members, offsets


class TermMatrix(NamedTuple):
    """Compressed rows: a row for each text and a column for each term or, transposed, the other way round."""

    value: Floats
    column: Ints
    start: Ints
    """Where each row's entries start, and where the last one's end."""

    @classmethod
    def of_postings(cls, holders: Postings) -> "TermMatrix":
        """A row for each term, with a 1 for each text that holds it."""
        return cls(np.ones(len(holders.items), np.float32), holders.items, holders.start)

    def sizes(self) -> Ints:
        """How many entries each row has."""
        return np.diff(self.start)

    def take(self, rows: NDArray[Any]) -> "TermMatrix":
        """These rows alone, in this order."""
        entries, _ = members(self.start, rows)
        return TermMatrix(self.value[entries], self.column[entries], offsets(self.sizes()[rows]))

    def followed_by(self, more: "TermMatrix") -> "TermMatrix":
        """These rows, and then those."""
        start = np.concatenate([self.start[:-1], more.start + self.start[-1]])
        return TermMatrix(np.append(self.value, more.value), np.append(self.column, more.column), start)

    def where(self, keep: Flags) -> "TermMatrix":
        """The flagged entries alone."""
        return TermMatrix(self.value[keep], self.column[keep], offsets(keep)[self.start])

    def transposed(self, columns: int) -> "TermMatrix":
        """A row for each of the columns. Its entries are in the order of the old rows."""
        start = offsets(np.bincount(self.column, minlength=columns))
        turned = TermMatrix(np.empty_like(self.value), np.empty_like(self.column), start)
        _deal_out(self, turned, start.copy())
        return turned


@compiled
def _deal_out(matrix: TermMatrix, turned: TermMatrix, free: Ints) -> None:
    """A counting sort. `free` has the next free place in each of the turned rows."""
    for row in range(len(matrix.start) - 1):
        for entry in range(matrix.start[row], matrix.start[row + 1]):
            place = free[matrix.column[entry]]
            free[matrix.column[entry]] += 1
            turned.value[place], turned.column[place] = matrix.value[entry], row


class Neighbours(NamedTuple):
    """A row for each query, in no order. A place that no text has taken has the text -1 and the vote 0."""

    text: Ints
    vote: Floats


def top_neighbours(
    queries: TermMatrix, own: Ints, holders: TermMatrix, damping: Floats, k: int
) -> Neighbours:
    """For each row of `queries`, the `k` texts with the most votes: the dot product times their damping.

    `holders` has a row for each term, and all values are positive. `own` has the text that each query is, and
    which is not its own neighbour, or -1. A query takes a step for each holder of each of its terms, so leave
    the commonest terms out of it.
    """
    found = Neighbours(np.full((len(own), k), -1, np.int32), np.zeros((len(own), k), np.float32))

    def search(part: slice) -> None:
        rows = queries._replace(start=queries.start[part.start : part.stop + 1])
        scratch = np.zeros(len(damping), np.float32), np.zeros(len(damping) + 1, np.int32)
        _vote(rows, own[part], holders, damping, Neighbours(found.text[part], found.vote[part]), *scratch)

    in_parts(search, queries.start[1:])
    return found


@inner
def weakest(values: NDArray[Any]) -> int:
    """The place of the first of the least values."""
    found = 0
    for i in range(1, len(values)):
        if values[i] < values[found]:
            found = i
    return found


@compiled
def _vote(
    queries: TermMatrix,
    own: Ints,
    holders: TermMatrix,
    damping: Floats,
    found: Neighbours,
    sums: Floats,
    met: Ints,
) -> None:
    for query in range(len(own)):
        count = 0
        for entry in range(queries.start[query], queries.start[query + 1]):
            term, weight = queries.column[entry], queries.value[entry]
            for held in range(holders.start[term], holders.start[term + 1]):
                # Written always, and kept if the text is new: a branch here would be mispredicted.
                text = met[count] = holders.column[held]
                count += sums[text] == 0
                sums[text] += weight * holders.value[held]
        best, place = found.vote[query], 0
        for text in met[:count]:
            vote = sums[text] * damping[text]
            sums[text] = 0
            if vote > best[place] and text != own[query]:
                found.text[query, place], best[place] = text, vote
                place = weakest(best)
