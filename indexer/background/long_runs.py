"""Long runs of signs, across line ends.

One that few tablets have is evidence, however common its parts are.
"""

from typing import NamedTuple

import numpy as np

from indexer.arrays.lattice import LINE_END, Lattice
from indexer.arrays.postings import NO_RUN, extend, runs_ending
from indexer.arrays.ragged import Ints, Keys

LONG_RUN = 10
"""Signs."""


class LongRuns(NamedTuple):
    keys: Keys
    end: Ints


def long_runs(texts: Lattice, length: int = LONG_RUN) -> LongRuns:
    """Every run of so many legible signs, with the position at which it ends."""
    within = texts.sign != LINE_END
    within[texts.text_start()[1:] - 1] = True
    signs, keys = texts.legible()[within], runs_ending(texts.legible()[within], None)
    for _ in range(length - 1):
        keys = extend(np.roll(keys, 1), signs)
    return LongRuns(keys[keys != NO_RUN], np.flatnonzero(within)[keys != NO_RUN].astype(np.int32))
