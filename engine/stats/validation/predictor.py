"""The simple predictor that every method is scored with: a linear one, for a number or for groups."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Matrix, blocks
from engine.stats.validation.cross_products import Sums, times
from engine.stats.validation.target import Labels, Target

# The penalties that ridge regression chooses from, as shares of the mean eigenvalue.
RIDGE_PENALTIES = np.logspace(-8, 3, 23)
# Keeps the spread within groups invertible, as a share of the total spread.
SHRINKAGE = 1e-3
# The weight of a group's share of the rows, too small to do more than break a tie.
TIE_BREAK = 1e-9


@dataclass(frozen=True, eq=False)
class Predictor:
    """Linear functions of centred rows, for b versions of a target: its value, or the discriminants."""

    weights: Matrix  # (b, p, m)
    offsets: Matrix  # (b, m)

    def __call__(self, x: Matrix) -> Labels:
        """(n, p) -> (b, n)"""
        if self.offsets.shape[1] == 1:
            return np.asarray(self.weights[..., 0] @ x.T + self.offsets)
        weights = self.weights.transpose(1, 0, 2).reshape(x.shape[1], self.offsets.size)
        groups = np.empty((len(x), len(self.offsets)), np.int8)
        for rows in blocks(len(x), self.offsets.size, at_least=512):
            groups[rows] = ((x[rows] @ weights).reshape(-1, *self.offsets.shape) + self.offsets).argmax(
                axis=2
            )
        return groups.T


def fit_predictor(target: Target, train: Sums, coefficients: Matrix) -> Predictor:
    """Complete b regressions on centred training rows, whose coefficients are (b, p, m).

    The group is chosen by linear discriminant analysis of the fitted 0/1 columns (Hastie, Tibshirani and
    Buja 1994). Taking the largest of them would hardly ever pick a group that lies between two others.
    """
    means = train.y / train.count
    if not target.groups:
        return Predictor(coefficients, means + target.origin)
    transposed = coefficients.mT
    total = times(transposed, train.xx) @ coefficients
    centres = transposed @ train.xy / np.maximum(train.y, 1)[:, None, :]
    within = total - (centres * train.y[:, None, :]) @ centres.mT
    floor = SHRINKAGE * np.trace(total, axis1=1, axis2=2) / target.width + 1e-200
    within += floor[:, None, None] * np.eye(target.width)
    directions = np.linalg.solve(within / train.count, centres)
    # Equal priors are the class weights of balanced accuracy. Size only breaks a tie.
    offsets = np.where(means > 0, TIE_BREAK * means, -np.inf) - (directions * centres).sum(axis=1) / 2
    return Predictor(coefficients @ directions, offsets)


def fit_ridge(target: Target, labels: Labels, x: Matrix) -> Predictor:
    """Fit ridge regression on centred rows, (n, p), to each version of their labels, (b, n).

    The penalty is chosen by generalised cross-validation (Golub, Heath and Wahba 1979).
    """
    if x.shape[1] > len(x):
        basis = np.linalg.qr(x.T)[0]
        narrow = fit_ridge(target, labels, x @ basis)
        return replace(narrow, weights=basis @ narrow.weights)
    sums = Sums.of(x, target, labels)
    centred = sums.centred_on(sums)
    if not centred.xx.any():
        return fit_predictor(target, sums, np.zeros_like(sums.xy))
    squares, axes = np.linalg.eigh(centred.xx)
    squares = np.maximum(squares, 0)
    along = axes.T @ centred.xy
    inverse = 1 / (squares + squares.mean() * RIDGE_PENALTIES[:, None])
    residual = (
        centred.yy.sum(axis=1)[:, None]
        - np.square(along).sum(axis=2) @ (2 * inverse - squares * inverse**2).T
    )
    freedom = len(x) - 1 - (squares * inverse).sum(axis=1)
    # With less than one degree of freedom left, the criterion is rounding error over rounding error.
    criterion = np.where(freedom >= min(1, freedom[-1]), residual / freedom**2, np.inf)
    return fit_predictor(target, sums, axes @ (along * inverse[criterion.argmin(axis=1), :, None]))
