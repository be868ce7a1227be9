"""The column statistics that scalings are made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Mask, Matrix, Vector, blocks, in_parallel
from engine.progress import Progress, unwatched
from engine.tables.table import is_constant


@dataclass(frozen=True, eq=False)
class Moments:
    count: int
    mean: Vector
    low: Vector
    high: Vector
    # The standard deviation that divides by n.
    deviation: Vector
    values: Matrix

    @cached_property
    def quartiles(self) -> Matrix:
        """The lower quartile, median and upper quartile, interpolated as in R and NumPy: (3, p)."""
        count, width = self.values.shape
        columns = self.values.T
        parts = in_parallel(
            lambda part: np.quantile(columns[part], [0.25, 0.5, 0.75], axis=1), blocks(width, count)
        )
        return np.hstack(parts)

    @property
    def constant(self) -> Mask:
        return is_constant(self.low, self.high)

    def standard_deviation(self, ddof: int) -> Vector:
        return self.deviation * float(np.sqrt(self.count / (self.count - ddof)))


def measure(
    values: Matrix, progress: Progress = unwatched, limits: tuple[Vector, Vector] | None = None
) -> Moments:
    """Summarise each column of a complete matrix: (n, p) -> four of (p,).

    `limits` are the least and greatest values, where they are known already.
    """
    count, width = values.shape
    mean, deviation = np.empty((2, width))
    low, high = limits or np.empty((2, width))

    def summarise(part: slice) -> None:
        columns = values.T[part]
        mean[part] = columns.mean(axis=1)
        if not limits:
            low[part], high[part] = columns.min(axis=1), columns.max(axis=1)
        span = high[part] - low[part]
        # Squares of values near 1e200 or 1e-200 leave the range of a float; squares of their shares do not.
        extreme = (span > 1e100) | ((span < 1e-100) & (span > 0))
        unit = np.where(extreme, span, 1.0)
        squares = np.zeros(len(columns))
        for rows in blocks(count, len(columns)):
            centred = columns[:, rows] - mean[part, None]
            if extreme.any():
                centred /= unit[:, None]
            squares += np.einsum("ij,ij->i", centred, centred)
        deviation[part] = unit * np.sqrt(squares / count)

    with np.errstate(over="ignore", invalid="ignore"):
        in_parallel(summarise, blocks(width, count), progress)
    # The mean of 0.1, 0.1, 0.1 is not 0.1, which would leave a constant column with a little variance.
    return Moments(count, np.clip(mean, low, high), low, high, deviation, values)
