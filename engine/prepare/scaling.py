"""The scalings. To add one, add an entry to SCALINGS: the window and the command line list them from here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Matrix, Vector
from engine.prepare.moments import Moments
from engine.text import Text


@dataclass(frozen=True)
class Scaling:
    """A rule of the form (x - origin) / spread, with one origin and one spread for each variable."""

    title: Text
    explanation: Text
    origin: Callable[[Moments], Vector]
    spread: Callable[[Moments, int], Vector]


SCALINGS = {
    "zscore": Scaling(
        Text("Z-score"),
        Text(
            "Subtract the mean and divide by the standard deviation, so that every variable counts equally."
        ),
        origin=lambda moments: moments.mean,
        spread=lambda moments, ddof: moments.standard_deviation(ddof),
    ),
    "center": Scaling(
        Text("Centre only"),
        Text("Subtract the mean and keep the units. Right when all the variables share one unit."),
        origin=lambda moments: moments.mean,
        spread=lambda moments, ddof: np.ones_like(moments.mean),
    ),
    "minmax": Scaling(
        Text("Min-max"),
        Text("Stretch each variable to run from 0 to 1. One extreme value can squeeze all the others."),
        origin=lambda moments: moments.low,
        spread=lambda moments, ddof: moments.high - moments.low,
    ),
}


@dataclass(frozen=True, eq=False)
class Scaler:
    """A scaling's fitted constants. PCA centres after any scaling, so it needs the mean as well."""

    origin: Vector
    spread: Vector
    mean: Vector

    def scaled(self, values: Matrix, columns: slice | int = slice(None)) -> Matrix:
        return (values - self.origin[columns]) / self.spread[columns]

    def centred(self, values: Matrix, columns: slice | int = slice(None)) -> Matrix:
        """Scale and centre in one step, subtracting first so that a large offset costs no digits."""
        centred = values - self.mean[columns]
        centred *= 1 / self.spread[columns]
        return centred


def fit_scaler(moments: Moments, scaling: str, ddof: int) -> Scaler:
    rule = SCALINGS[scaling]
    # A constant that the user insists on has no spread to divide by. It stays at zero and gets no weight.
    spread = np.where(moments.constant, np.maximum(np.abs(moments.mean), 1), rule.spread(moments, ddof))
    return Scaler(rule.origin(moments), spread, moments.mean)
