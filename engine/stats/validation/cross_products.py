"""Cross-products in place of rows. Least squares cannot tell them apart, and one pass serves many fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add, sub
from typing import Self

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks
from engine.stats.validation.target import Labels, Target

# Each sum of squares is raised by this share, which outweighs rounding error where the rank is not full.
JITTER = 1e-12


def _factor(products: Matrix) -> Matrix:
    """Return the triangle L for which LLᵀ is `products`. Eigenvectors would serve, at ten times the cost."""
    np.fill_diagonal(products, products.diagonal() * (1 + JITTER) + 1e-300)
    return np.linalg.cholesky(products).astype(np.float64, copy=False)


def narrowed(train: Matrix, test: Matrix) -> tuple[Matrix, Matrix]:
    """Return both with no more columns than training rows, for methods that a rotation does not change."""
    count = len(train)
    if train.shape[1] <= count or not train.any():
        return train, test
    across = test @ train.T
    # A row of the factor depends only on the rows before it, so the test rows have no say in the others.
    factor = _factor(np.block([[train @ train.T, across.T], [across, test @ test.T]]))
    return factor[:count, :count], factor[count:, :count]


@dataclass(frozen=True, eq=False)
class CompressedRows:
    """The rows of a regression of y on x, or fewer rows that have the same cross-products."""

    # How many real rows they stand for.
    count: int
    # What has become of the intercept's column of ones.
    ones: Vector
    x: Matrix
    y: Matrix

    @classmethod
    def of(cls, x: Matrix, y: Matrix) -> "CompressedRows":
        return cls(len(x), np.ones(len(x)), x, y).shortened()

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        stacked = (np.concatenate([getattr(part, name) for part in parts]) for name in ("ones", "x", "y"))
        return cls(sum(part.count for part in parts), *stacked)

    def shortened(self) -> "CompressedRows":
        """(n, p), (n, m) -> at most 2 (1 + p + m) rows."""
        length, width = self.x.shape
        if length <= 2 * (1 + width + self.y.shape[1]):
            return self
        x, rest = self.x.astype(float, copy=False), np.column_stack([self.ones, self.y]).astype(float)
        mixed = x.T @ rest
        rows = _factor(np.block([[x.T @ x, mixed], [mixed.T, rest.T @ rest]])).T
        return CompressedRows(self.count, rows[:, width], rows[:, :width], rows[:, width + 1 :])

    def centred_on(self, other: "CompressedRows") -> "CompressedRows":
        x_mean, y_mean = other.ones @ other.x / other.count, other.ones @ other.y / other.count
        x = np.outer(x_mean, self.ones).T
        np.subtract(self.x, x, out=x)
        return CompressedRows(
            self.count, self.ones, x, np.asfortranarray(self.y - np.outer(self.ones, y_mean))
        )


def times(stack: Matrix, matrix: Matrix) -> Matrix:
    """(b, k, p) @ (p, q) as one product. NumPy would make b of them, and read the matrix for each."""
    versions, count, width = stack.shape
    return (stack.reshape(versions * count, width) @ matrix).reshape(versions, count, matrix.shape[1])


@dataclass(frozen=True, eq=False)
class Sums:
    """The sums and cross-products of some rows with p variables, for b versions of a target of m columns."""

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
