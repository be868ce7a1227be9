"""The correlation filter: keep the variables closest to the target, and drop the redundant ones.

Guyon and Elisseeff (2003), Journal of Machine Learning Research 3.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.parameters import RealParameter, Values
from engine.core.progress import Progress
from engine.core.text import Text
from engine.stats.methods.base import (
    LIMIT,
    Method,
)
from engine.stats.methods.selection import (
    KEEP,
    SELECTION_PARAMETERS,
    Selection,
    ranked,
    relevance,
)
from engine.stats.validation.data import TrainingData

CORRELATION_LIMIT = RealParameter(
    "correlation_limit",
    Text("Limit of |r|"),
    Text("A variable that correlates more than this with one already kept is dropped"),
    0.9,
    0.05,
    1,
)
# With a target, no more than this many are kept unless the user asks.
USUAL_MOST = 10
# Candidates are correlated with those kept this many at a time.
BLOCK = 256


@dataclass(frozen=True, eq=False)
class CorrelationSelection(Selection):
    """The variables that are relevant to the target and not redundant with each other."""

    # Each variable's |r| with the target (0 without one), and with the closest variable kept before it.
    with_target: Vector
    with_kept: Vector
    # How many could have been kept.
    most: int


def drop_redundant(
    data: TrainingData, order: Indices, limit: float, most: int, progress: Progress
) -> tuple[Indices, Vector]:
    """Go down the columns in order, keeping each whose |r| with all kept so far is within the limit.

    Return those kept, and each column's greatest |r| with one kept before it (NaN if it was not reached).
    """
    x, sizes = data.x, data.norms
    order = order[sizes[order] > 0]
    kept: list[int] = []
    closest, units = np.full(len(sizes), np.nan), np.empty((min(most, len(order)), len(x.rows)))
    # Where few are wanted, the first few often supply them.
    for start, end in pairwise([0, *range(min(2 * most, BLOCK), len(order), BLOCK), len(order)]):
        progress(start / max(len(order), 1))
        block = order[start:end]
        columns = x.columns(block).T / sizes[block, None]
        nearest = np.abs(units[: len(kept)] @ columns.T).max(axis=0, initial=0)
        among = np.abs(columns @ columns.T)
        for slot, index in enumerate(block.tolist()):
            closest[index] = min(nearest[slot], 1)
            if closest[index] <= limit:
                units[len(kept)] = columns[slot]
                kept.append(index)
                nearest = np.maximum(nearest, among[slot])
                if len(kept) == most:
                    return np.array(kept), closest
    return np.array(kept, np.int64), closest


def fit(data: TrainingData, values: Values, progress: Progress) -> CorrelationSelection:
    width = len(data.norms)
    most = LIMIT.of(values) or KEEP.of(values) or (USUAL_MOST if data.target else width)
    with_target = relevance(data) if data.target else np.zeros(width)
    kept, with_kept = drop_redundant(data, ranked(with_target), CORRELATION_LIMIT.of(values), most, progress)
    return CorrelationSelection(data.preparation, kept, with_target, with_kept, most)


METHOD = Method(
    Text("Correlation"),
    Text("Keep the variables closest to the target, and drop redundant ones"),
    "select",
    "takes",
    (CORRELATION_LIMIT, KEEP, *SELECTION_PARAMETERS),
    fit,
    supervised=True,
)
