"""Cross-products in place of rows. One pass over the rows then serves every inner fold and every shuffle."""

from dataclasses import dataclass
from operator import add, sub
from typing import Self

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks
from engine.stats.validation.target import Labels, Target


def times(stack: Matrix, matrix: Matrix) -> Matrix:
    """(b, k, p) @ (p, q) as one product. NumPy would make b of them, and read the matrix for each."""
    versions, count, width = stack.shape
    return (stack.reshape(versions * count, width) @ matrix).reshape(versions, count, matrix.shape[1])


@dataclass(frozen=True, eq=False)
class Sums:
    """Of some rows with p variables, for b versions of a target of m columns."""

    count: int
    x: Vector  # (p,)
    xx: Matrix  # (p, p)
    y: Matrix  # (b, m)
    xy: Matrix  # (b, p, m)
    yy: Matrix  # (b, m)

    @classmethod
    def of(cls, x: Matrix, target: Target, labels: Labels) -> Self:
        """(n, p), (b, n)"""
        versions, width = len(labels), target.width
        y, xy = np.zeros(versions * width), np.zeros((x.shape[1], versions * width))
        for rows in blocks(len(x), versions * width, at_least=512):
            columns = target.columns(labels[:, rows].T).reshape(-1, versions * width)
            y += columns.sum(axis=0)
            xy += x[rows].T @ columns
        yy = y if target.groups else np.square(labels - target.origin).sum(axis=1)
        by_version = np.ascontiguousarray(xy.reshape(-1, versions, width).transpose(1, 0, 2))
        return cls(
            len(x),
            x.sum(axis=0),
            x.T @ x,
            y.reshape(versions, width),
            by_version,
            yy.reshape(versions, width),
        )

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(add, vars(self).values(), vars(other).values()))

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(*map(sub, vars(self).values(), vars(other).values()))

    def centred_on(self, other: "Sums") -> "Sums":
        """Return the sums after the means of `other` are taken from every row."""
        x_mean, y_mean = other.x / other.count, other.y / other.count
        x, y = self.x - self.count * x_mean, self.y - self.count * y_mean
        shifts = np.column_stack([self.x, x_mean])
        xx, xy = shifts @ np.array([-x_mean, -x]), shifts @ np.stack([-y_mean, -y], axis=1)
        xx += self.xx
        xy += self.xy
        return Sums(self.count, x, xx, y, xy, self.yy - (self.y + y) * y_mean)
