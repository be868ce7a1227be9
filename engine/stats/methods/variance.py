"""The variance filter: keep the variables that vary most."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Vector
from engine.core.parameters import Values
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
)
from engine.stats.validation.data import TrainingData

# Unless the user asks, half of the variables are kept, and no more than can be read at a glance.
USUAL_MOST = 10


@dataclass(frozen=True, eq=False)
class VarianceSelection(Selection):
    """The variables with the greatest variances."""

    variances: Vector


def fit(data: TrainingData, values: Values, progress: Progress) -> VarianceSelection:
    variances = data.norms**2 / (len(data.x.rows) - data.recipe.ddof)
    if data.recipe.scaling == "zscore":
        # Z-scores all have the variance 1, so the ranking is of the values before scaling.
        variances = variances * data.x.scaler.spread**2
    wanted = LIMIT.of(values) or KEEP.of(values) or min(USUAL_MOST, (len(variances) + 1) // 2)
    count = min(wanted, int(np.count_nonzero(variances)))
    return VarianceSelection(data.preparation, ranked(variances)[:count], variances)


METHOD = Method(
    Text("Variance"),
    Text("Keep the variables that vary most, and drop those that hardly vary"),
    "select",
    "takes",
    (KEEP, *SELECTION_PARAMETERS),
    fit,
)
