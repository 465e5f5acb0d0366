"""Names for the array types that the layers pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Concatenate `range(start, start + count)` for each pair."""
    before = np.cumsum(counts) - counts
    return np.repeat(starts - before, counts) + np.arange(int(counts.sum()))
