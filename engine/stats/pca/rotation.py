"""Varimax and oblimin rotations of a matrix of loadings."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.text import Text
from engine.stats.pca.solver import signs

# A sweep rotates every pair, so its cost grows with the square of the components.
MOST_ROTATED, MOST_SWEEPS = 30, 1000
# Varimax has converged when no pair rotates by this many radians.
SETTLED_ANGLE = 1e-11
# Oblimin has converged when its projected gradient is this short; rounding stops it soon after.
SETTLED_GRADIENT, MOST_STEPS = 1e-7, 10_000


def varimax(loadings: Matrix, progress: Progress = no_progress) -> Matrix:
    """Return the orthogonal matrix that turns the kept loadings into their varimax rotation: (k, k).

    Kaiser (1958), Psychometrika 23.
    Rows are given unit length first (Kaiser's normalisation). Each pair of columns is turned to its own
    optimum in turn, which, unlike the usual SVD iteration, cannot stall on a symmetric table.
    """
    if (count := loadings.shape[1]) > MOST_ROTATED:
        raise InputError(Text("At most {n} components can be rotated: keep fewer.", n=MOST_ROTATED))
    columns, rotation_t = np.ascontiguousarray(_unit_rows(loadings).T), np.eye(count)
    for sweep in range(MOST_SWEEPS):
        progress(sweep / (sweep + 10))
        largest = 0.0
        for pair in map(list, combinations(range(count), 2)):
            doubled = np.square(columns[pair[0]] + 1j * columns[pair[1]])
            moment = doubled @ doubled - doubled.sum() ** 2 / len(doubled)
            # Where the criterion is flat, every angle is as good as another.
            angle = float(np.angle(moment)) / 4 if abs(moment) > 1e-12 * len(doubled) else 0.0
            givens = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            columns[pair], rotation_t[pair] = givens @ columns[pair], givens @ rotation_t[pair]
            largest = max(largest, abs(angle))
        if largest < SETTLED_ANGLE:
            break
    rotation = rotation_t.T[
        :, np.argsort(-np.square(rotation_t) @ np.square(loadings).sum(axis=0), kind="stable")
    ]
    return np.asarray(rotation * signs(loadings @ rotation / np.linalg.norm(loadings, axis=1).max()))


def _unit_rows(loadings: Matrix) -> Matrix:
    """Kaiser's normalisation. A variable without loadings has no direction, and is left out."""
    lengths = np.linalg.norm(loadings, axis=1)
    shown = lengths > 1e-12 * lengths.max()
    return np.asarray(loadings[shown] / lengths[shown, None])


def oblimin(loadings: Matrix, progress: Progress = no_progress) -> Matrix:
    """Return the axes of the direct oblimin rotation (delta 0, Kaiser's normalisation) as unit columns.

    Jennrich and Sampson (1966), Psychometrika 31, by the gradient projection of Jennrich (2002),
    Psychometrika 67. It starts from varimax, since the unrotated axes can be a stationary point.
    """
    axes = varimax(loadings, progress)
    rows, step = _unit_rows(loadings), 1.0

    def criterion(axes: Matrix) -> tuple[float, Matrix]:
        inverse = np.linalg.inv(axes)
        pattern = rows @ inverse.T
        squares = np.square(pattern)
        others = (squares.sum(axis=1, keepdims=True) - squares) / len(rows)
        gradient = -(pattern.T @ (pattern * others) @ inverse).T
        return float((squares * others).sum()) / 4, gradient - axes * (axes * gradient).sum(axis=0)

    value, gradient = criterion(axes)
    for done in range(MOST_STEPS):
        progress(done / (done + 100))
        slope = float(np.linalg.norm(gradient))
        if slope < SETTLED_GRADIENT:
            break
        trial = axes - step * gradient
        trial /= np.linalg.norm(trial, axis=0)
        trial_value, trial_gradient = criterion(trial)
        if value - trial_value > step * slope**2 / 2:
            axes, value, gradient, step = trial, trial_value, trial_gradient, step * 2
        else:
            step /= 2
    else:
        raise InputError(Text("Oblimin did not converge: keep fewer components, or use varimax."))
    found = FactorRotation(loadings / np.abs(loadings).max(), axes)
    return np.asarray((axes * signs(found.pattern))[:, np.argsort(-found.variances, kind="stable")])


@dataclass(frozen=True, eq=False)
class FactorRotation:
    """The kept components, rotated. Standardised scores times `axes` are the rotated scores."""

    unrotated: Matrix
    axes: Matrix

    @property
    def pattern(self) -> Matrix:
        """The coefficients that give each variable from the rotated components: (p, k)."""
        return np.asarray(np.linalg.solve(self.axes, self.unrotated.T).T, float)

    @property
    def structure(self) -> Matrix:
        """The covariances of the variables with the rotated components: (p, k)."""
        return np.asarray(self.unrotated @ self.axes)

    @property
    def correlations(self) -> Matrix:
        return np.asarray(self.axes.T @ self.axes)

    @property
    def communalities(self) -> Vector:
        return np.asarray(np.square(self.unrotated).sum(axis=1))

    @property
    def variances(self) -> Vector:
        """Each component's part of the kept variance, as in R's psych. They add up, also when oblique."""
        return np.asarray((self.pattern * self.structure).sum(axis=0))


ROTATIONS = {"varimax": varimax, "oblimin": oblimin}
