"""The simple predictor that every method is scored with: a linear one, for a number or for groups."""

import numpy as np

from engine.core.arrays import Matrix, blocks
from engine.stats.methods.gram_compression import narrowed
from engine.stats.methods.sums import Sums, times
from engine.stats.validation.target import Labels, Target

# The penalties that ridge regression chooses from, as shares of the mean eigenvalue.
RIDGE_PENALTIES = np.logspace(-8, 3, 23)
# Keeps the spread within groups invertible, as a share of the total spread.
SHRINKAGE = 1e-3
TIE_BREAK = 1e-9


def predict(target: Target, train: Sums, coefficients: Matrix, x: Matrix) -> Labels:
    """Predict rows from b regressions on centred training rows: (b, p, m), (n, p) -> (b, n).

    The group is chosen by linear discriminant analysis of the fitted 0/1 columns. Taking the largest of them
    instead would hardly ever pick a group that lies between two others.
    """
    means = train.y / train.count
    if not target.groups:
        return np.asarray(coefficients[..., 0] @ x.T + means + target.origin)
    transposed = coefficients.mT
    total = times(transposed, train.xx) @ coefficients
    centres = transposed @ train.xy / np.maximum(train.y, 1)[:, None, :]
    within = total - (centres * train.y[:, None, :]) @ centres.mT
    floor = SHRINKAGE * np.trace(total, axis1=1, axis2=2) / target.width + 1e-200
    within += floor[:, None, None] * np.eye(target.width)
    directions = np.linalg.solve(within / train.count, centres)
    # Equal priors are the class weights of balanced accuracy. Size only breaks a tie.
    offsets = np.where(means > 0, TIE_BREAK * means, -np.inf) - (directions * centres).sum(axis=1) / 2
    weights = (coefficients @ directions).transpose(1, 0, 2).reshape(x.shape[1], offsets.size)
    groups = np.empty((len(x), len(offsets)), np.int8)
    for rows in blocks(len(x), offsets.size, at_least=512):
        groups[rows] = ((x[rows] @ weights).reshape(-1, *offsets.shape) + offsets).argmax(axis=2)
    return groups.T


def ridge_predict(target: Target, labels: Labels, train: Matrix, test: Matrix) -> Labels:
    """Fit ridge regression to each version of the training labels, (b, n), and predict the test rows.

    The penalty is chosen on the training rows, by generalised cross-validation.
    """
    mean = train.mean(axis=0)
    train, test = narrowed(train - mean, test - mean)
    sums = Sums.of(train, target, labels)
    centred = sums.centred_on(sums)
    if not centred.xx.any():
        return predict(target, sums, np.zeros_like(sums.xy), test)
    squares, axes = np.linalg.eigh(centred.xx)
    squares = np.maximum(squares, 0)
    along = axes.T @ centred.xy
    inverse = 1 / (squares + squares.mean() * RIDGE_PENALTIES[:, None])
    residual = (
        centred.yy.sum(axis=1)[:, None]
        - np.square(along).sum(axis=2) @ (2 * inverse - squares * inverse**2).T
    )
    freedom = len(train) - 1 - (squares * inverse).sum(axis=1)
    # With less than one degree of freedom left, the criterion is rounding error over rounding error.
    criterion = np.where(freedom >= min(1, freedom[-1]), residual / freedom**2, np.inf)
    return predict(target, sums, axes @ (along * inverse[criterion.argmin(axis=1), :, None]), test)
