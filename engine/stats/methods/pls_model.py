"""Partial least squares from cross-products, for many versions of the target at once.

scikit-learn fits one target at a time, and deflates the whole table for each component.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.stats.pca.solver import signs

# The cross-product of this many columns costs about as much as the passes for one component.
COLUMNS_PER_COMPONENT = 50
# A component with less than this share of the sum of squares is rounding error.
NULL_SHARE = 1e-14


@dataclass(frozen=True, eq=False)
class Components:
    """For b versions of the target. Scores are x @ rotationsᵀ. Null components are zero."""

    # Unit vectors, and what turns rows into scores: both (b, k, p).
    weights: Matrix
    rotations: Matrix
    # From scores back to the variables, (b, k, p), and on to the target's columns, (b, k, m).
    x_loadings: Matrix
    y_loadings: Matrix
    # The sums of squares of the scores: (b, k).
    sizes: Matrix


def components_of(
    xy: Matrix,
    times_xx: Callable[[Matrix], Matrix],
    x_total: float,
    y_totals: Vector,
    count: int,
    null_share: float = NULL_SHARE,
) -> Components:
    """Find what NIPALS converges to, as Dayal and MacGregor (1997) do.

    `xy` is (b, p, m), `times_xx` multiplies (b, p) by xᵀx, and the totals are sums of squares: all centred.
    """
    left = xy.mT.copy()
    versions, targets, width = left.shape
    weights, rotations, x_loadings = np.zeros((3, versions, count, width))
    y_loadings, sizes = np.zeros((versions, count, targets)), np.zeros((versions, count))
    for index in range(min(count, width)):
        squares, mixtures = np.linalg.eigh(left @ left.mT)
        real = squares[:, -1] > 1e-22 * x_total * y_totals
        lengths = np.sqrt(np.where(real, squares[:, -1], np.inf))
        weights[:, index] = weight = np.vecmat(mixtures[:, :, -1] / lengths[:, None], left)
        rotation = weight - np.vecmat(np.matvec(x_loadings[:, :index], weight), rotations[:, :index])
        spread = times_xx(rotation)
        size = np.vecdot(spread, rotation)
        real = size > null_share * x_total
        inverse = 1 / np.where(real, size, np.inf)[:, None]
        sizes[:, index], rotations[:, index] = size * real, rotation * real[:, None]
        x_loadings[:, index], y_loadings[:, index] = spread * inverse, np.matvec(left, rotation) * inverse
        for column in range(targets):
            left[:, column] -= y_loadings[:, index, column, None] * spread
    return Components(weights, rotations, x_loadings, y_loadings, sizes)


@dataclass(frozen=True, eq=False)
class PlsModel:
    # Unit vectors, and what turns scaled rows into scores: both (p, k).
    weights: Matrix
    rotations: Matrix
    # From scores to the target's columns: (k, m).
    loadings: Matrix
    # Each component's share of the variance of the variables, and of the target.
    explained: Vector
    target_explained: Vector

    def scores(self, x: Matrix) -> Matrix:
        """(n, p) -> (n, k)"""
        return (self.rotations.T @ x.T).T

    def vip(self, count: int) -> Vector:
        """Variable importance in the projection on the first components. Its mean square is 1."""
        shares = self.target_explained[:count] / self.target_explained[:count].sum()
        # A constant is no variable, and must not raise the importance of the others.
        variables = np.count_nonzero(self.weights.any(axis=1))
        return np.asarray(np.sqrt(variables * np.square(self.weights[:, :count]) @ shares))


def fit_pls(x: Matrix, y: Matrix, count: int, sign_rule: str) -> PlsModel:
    """Return up to `count` components of a centred x, (n, p), for y, (n, m)."""
    y = y - y.mean(axis=0)
    xx = x.T @ x if x.shape[1] < min(len(x), COLUMNS_PER_COMPONENT * count) else None

    def times_xx(vectors: Matrix) -> Matrix:
        return (vectors @ x.T) @ x if xx is None else vectors @ xx

    x_total, y_total = float(np.linalg.norm(x)) ** 2, float(np.linalg.norm(y)) ** 2
    found = components_of((y.T @ x).T[None], times_xx, x_total, np.array([y_total]), count)
    real = found.sizes[0] > 0
    weights, rotations, x_loadings, y_loadings, sizes = (part[0, real] for part in vars(found).values())
    turns = signs(weights.T, sign_rule)
    return PlsModel(
        weights.T * turns,
        rotations.T * turns,
        y_loadings * turns[:, None],
        sizes * np.square(x_loadings).sum(axis=1) / x_total,
        sizes * np.square(y_loadings).sum(axis=1) / y_total,
    )
