"""Some rows of a matrix under a scaling of their own, worked out only as far as they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, blocks, take
from engine.stats.prepare.moments import Moments, measure
from engine.stats.prepare.scaling import Scaler


@dataclass(frozen=True, eq=False)
class Scaled:
    """Stands for a scaled and centred matrix, (n, p). A filter needs little of it, so it is not held."""

    inputs: Matrix
    rows: Indices
    moments: Moments
    scaler: Scaler

    @property
    def sizes(self) -> Vector:
        """The length of each column."""
        return np.asarray(self.moments.deviation / self.scaler.spread * np.sqrt(len(self.rows)))

    def whole(self, rows: Indices | None = None) -> Matrix:
        """Return its own rows, or others of `inputs` under the same scaling."""
        x = take(self.inputs, self.rows if rows is None else rows)
        x -= self.scaler.mean
        x *= 1 / self.scaler.spread
        return x

    def columns(self, chosen: Indices, rows: Indices | None = None) -> Matrix:
        rows = self.rows if rows is None else rows
        x = np.empty((len(chosen), len(rows)))
        for part in blocks(len(chosen), len(self.inputs)):
            some = chosen[part]
            self.inputs.T[some].take(rows, axis=1, out=x[part], mode="clip")
            x[part] -= self.scaler.mean[some, None]
            x[part] *= 1 / self.scaler.spread[some, None]
        return x.T

    def products(self, y: Matrix) -> Matrix:
        """Return xᵀy: (n, m) -> (p, m)."""
        # Against centred columns the means of x drop out, and against zeros so do the other rows.
        padded = np.zeros((len(self.inputs), y.shape[1]))
        padded[self.rows] = y - y.mean(axis=0)
        products = self.inputs.T @ padded - np.outer(self.scaler.mean, padded.sum(axis=0))
        return np.asarray(products / self.scaler.spread[:, None])


def summary(values: Matrix, rows: Indices) -> Moments:
    """Return the moments of some rows, without holding on to a copy of them."""
    # Sums run fastest along the longer side.
    some = take(values, rows) if len(rows) > values.shape[1] else np.ascontiguousarray(values[rows])
    return replace(measure(some), source=values, rows=rows)


def pooled(parts: Sequence[Moments], values: Matrix, rows: Indices) -> Moments:
    """Return the moments of some rows from those of the parts that they consist of."""
    shares = np.array([part.count for part in parts]) / len(rows)
    means, deviations = np.array([part.mean for part in parts]), np.array([part.deviation for part in parts])
    low, high = np.min([part.low for part in parts], axis=0), np.max([part.high for part in parts], axis=0)
    mean = np.clip(shares @ means, low, high)
    # In units of the span, since the squares themselves may leave the range of a float.
    span = np.where(high > low, high - low, 1)
    variance = shares @ (np.square(deviations / span) + np.square((means - mean) / span))
    return Moments(len(rows), mean, low, high, span * np.sqrt(variance), values, rows=rows)
