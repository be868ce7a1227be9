"""Fewer rows, or fewer columns, that have the same cross-products. Least squares cannot tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.core.arrays import Matrix, Vector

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
class Rows:
    """The rows of a regression of y on x, or their stand-ins."""

    # How many real rows they stand for.
    count: int
    # What has become of the intercept's column of ones.
    ones: Vector
    x: Matrix
    y: Matrix

    @classmethod
    def of(cls, x: Matrix, y: Matrix) -> "Rows":
        return cls(len(x), np.ones(len(x)), x, y).shortened()

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        stacked = (np.concatenate([getattr(part, name) for part in parts]) for name in ("ones", "x", "y"))
        return cls(sum(part.count for part in parts), *stacked)

    def shortened(self) -> "Rows":
        """(n, p), (n, m) -> at most 2 (1 + p + m) rows."""
        length, width = self.x.shape
        if length <= 2 * (1 + width + self.y.shape[1]):
            return self
        x, rest = self.x.astype(float, copy=False), np.column_stack([self.ones, self.y]).astype(float)
        mixed = x.T @ rest
        rows = _factor(np.block([[x.T @ x, mixed], [mixed.T, rest.T @ rest]])).T
        return Rows(self.count, rows[:, width], rows[:, :width], rows[:, width + 1 :])

    def centred_on(self, other: "Rows") -> "Rows":
        x_mean, y_mean = other.ones @ other.x / other.count, other.ones @ other.y / other.count
        x = np.outer(x_mean, self.ones).T
        np.subtract(self.x, x, out=x)
        return Rows(self.count, self.ones, x, np.asfortranarray(self.y - np.outer(self.ones, y_mean)))
