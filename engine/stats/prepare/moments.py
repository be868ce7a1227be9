"""The column statistics that scalings are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel, in_turn, take
from engine.core.progress import Progress, no_progress
from engine.core.table import is_constant

# Up to this many cells a plain SVD takes no time worth saving, and no cross-product is needed.
SVD_CELLS = 20_000
# Sums of squares stay within the range of a float while a column's span is within this factor of 1.
SAFE_SPAN = 1e100
# The provisional mean is that of this many rows. It serves if its squared error is under this share of the
# variance, since correcting for it then costs no digits.
PROVISIONAL_ROWS, PROVISIONAL_ERROR = 512, 0.1
# BLAS reaches full speed on blocks of this many rows.
PRODUCT_ROWS = 6000


@dataclass(frozen=True, eq=False)
class Moments:
    """The count, mean, extremes and standard deviation of each column of some rows. Vectors are (p,)."""

    count: int
    mean: Vector
    low: Vector
    high: Vector
    # The standard deviation that divides by n.
    deviation: Vector
    source: Matrix
    # The cross-product of the centred columns, (p, p), where it came with the rest. Every scaling can use it.
    products: Matrix | None = None
    # Which rows of `source` they are of, if not all: a fold's training rows.
    rows: Indices | None = None

    @property
    def values(self) -> Matrix:
        """The rows that were measured and no others, for a statistic that is not among the fields."""
        return self.source if self.rows is None else take(self.source, self.rows)

    @cached_property
    def quartiles(self) -> Matrix:
        """The lower quartile, median and upper quartile: (3, p)."""
        return quantiles(self.values, (0.25, 0.5, 0.75))

    @property
    def constant(self) -> Mask:
        return is_constant(self.low, self.high)

    def standard_deviation(self, ddof: int) -> Vector:
        return self.deviation * float(np.sqrt(self.count / (self.count - ddof)))


def quantiles(values: Matrix, levels: Sequence[float], progress: Progress = no_progress) -> Matrix:
    """Of each column, of Hyndman and Fan's (1996) type 7, as in R: (n, p) -> (len(levels), p).

    Gaps are passed over.
    """

    def of(part: slice) -> Matrix:
        # A vectorised sort is several times quicker than the selection that np.quantile makes.
        ordered = np.sort(values.T[part], axis=1)
        # NaN sorts last.
        counts = np.full(len(ordered), len(values))
        with_gaps = np.isnan(ordered[:, -1])
        counts[with_gaps] -= np.isnan(ordered[with_gaps]).sum(axis=1)
        places = np.outer(counts - 1, levels)
        below, above = (np.take_along_axis(ordered, f(places).astype(int), 1) for f in (np.floor, np.ceil))
        return np.asarray(below + places % 1 * (above - below)).T

    return np.hstack(in_parallel(of, blocks(*values.T.shape), progress))


def _extreme(span: Vector) -> Mask:
    return (span > SAFE_SPAN) | ((span < 1 / SAFE_SPAN) & (span > 0))


def measure_with_products(
    values: Matrix, progress: Progress = no_progress, limits: tuple[Vector, Vector] | None = None
) -> Moments:
    """As `measure`, for a tall matrix: one pass gives the means, the deviations and the cross-product.

    The data are shifted by a provisional mean: Chan, Golub and LeVeque (1983), The American Statistician 37.
    """
    count, width = values.shape
    low, high = limits or (values.min(axis=0), values.max(axis=0))
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(high - low).all() or _extreme(high - low).any():
            return measure(values, progress, (low, high))
    parts = blocks(count, width, at_least=PRODUCT_ROWS)
    # The row of ones makes the same product give each column's sum.
    block = np.ones((width + 1, parts[0].stop))
    mean = np.clip(values[:: max(count // PROVISIONAL_ROWS, 1)].mean(axis=0), low, high)
    for _ in range(2):
        sums = np.zeros((width + 1, width + 1))
        for rows in in_turn(parts, progress):
            centred = block[:, : rows.stop - rows.start]
            np.subtract(values[rows].T, mean[:, None], out=centred[:-1])
            sums += centred @ centred.T
        error = sums[-1, :-1] / count
        products = sums[:-1, :-1] - count * np.outer(error, error)
        mean, variance = np.clip(mean + error, low, high), products.diagonal().clip(0) / count
        if (np.square(error) <= PROVISIONAL_ERROR * variance).all():
            break
    return Moments(count, mean, low, high, np.sqrt(variance), values, products)


def measure(
    values: Matrix, progress: Progress = no_progress, limits: tuple[Vector, Vector] | None = None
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
        # Where the squares of the values leave the range of a float, the squares of their shares do not.
        extreme = _extreme(span)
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
