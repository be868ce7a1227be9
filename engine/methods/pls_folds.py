"""PLS under cross-validation, for the true target and all its shuffles at once."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Matrix
from engine.methods.folds import Fold, Plan
from engine.methods.predictor import predict
from engine.methods.scoring import Errors, Score, score_of
from engine.methods.settings import MethodSettings
from engine.methods.sums import Sums
from engine.methods.target import Labels, Target
from engine.progress import Progress

MOST_COMPONENTS = 15
# Shuffles are fitted this many at a time, which bounds the memory and the wait for a cancel.
BATCH = 100


@dataclass(frozen=True, eq=False)
class Components:
    """Scores are x @ rotations, and the fitted target is scores @ loadings. Null components are zero."""

    rotations: Matrix  # (b, p, k)
    loadings: Matrix  # (b, k, m)

    def errors(self, rows: Sums) -> Matrix:
        """Return the sums of squared errors in some centred rows, with 0 to k components: (b, 1 + k)."""
        turned = self.rotations.transpose(0, 2, 1)
        gains = ((turned @ rows.xy) * self.loadings).sum(axis=2).cumsum(axis=1)
        overlaps = (turned @ rows.xx @ self.rotations) * (self.loadings @ self.loadings.transpose(0, 2, 1))
        sizes = overlaps.cumsum(axis=1).cumsum(axis=2).diagonal(axis1=1, axis2=2)
        return np.column_stack([rows.yy, rows.yy[:, None] - 2 * gains + sizes])


def components_of(rows: Sums, count: int) -> Components:
    """PLS from centred cross-products (Dayal and MacGregor, 1997). It gives what NIPALS converges to."""
    xy = rows.xy.copy()
    versions, width, targets = xy.shape
    rotations, x_loadings = np.zeros((2, versions, count, width))
    y_loadings = np.zeros((versions, count, targets))
    negligible = 1e-22 * np.trace(rows.xx) * rows.yy
    for index in range(min(count, width)):
        squares, mixtures = np.linalg.eigh(xy.transpose(0, 2, 1) @ xy)
        real = squares[:, -1] > negligible
        weights = (xy @ mixtures[:, :, -1:]) * (real / np.sqrt(np.where(real, squares[:, -1], 1)))[
            :, None, None
        ]
        earlier = rotations[:, :index].transpose(0, 2, 1) @ (x_loadings[:, :index] @ weights)
        rotation = (weights - earlier)[..., 0]
        spread = rotation @ rows.xx
        size = (spread * rotation).sum(axis=1, keepdims=True)
        size[size <= 1e-14 * np.trace(rows.xx)] = np.inf
        rotations[:, index], x_loadings[:, index] = rotation * np.isfinite(size), spread / size
        y_loadings[:, index] = (rotation[:, None, :] @ xy)[:, 0] / size
        xy -= spread[:, :, None] * y_loadings[:, index, None, :]
    return Components(rotations.transpose(0, 2, 1), y_loadings)


def most_components(plan: Plan, settings: MethodSettings) -> int:
    training = len(plan.rows) - int(np.bincount(plan.fold_of).max())
    return min(max(MOST_COMPONENTS, settings.pls_components or 0), len(plan.study.features), training - 1)


def cross_validate(plan: Plan, settings: MethodSettings, progress: Progress) -> tuple[Errors, Score]:
    """Return the error with each number of components, and the nested score with its shuffles."""
    labels, most = plan.with_shuffles(settings.permutations), most_components(plan, settings)
    predicted, curves = np.empty_like(labels), []
    for fold, step in plan.folds(progress):
        for start in range(0, len(labels), BATCH):
            step(start / len(labels))
            batch = slice(start, start + BATCH)
            predicted[batch, fold.test], errors = _in_fold(fold, plan.target, labels[batch], most, settings)
            if not start:
                curves.append(errors)
    return Errors(np.array(curves), plan.cells), score_of(plan, labels, predicted)


def _in_fold(
    fold: Fold, target: Target, labels: Labels, most: int, settings: MethodSettings
) -> tuple[Labels, Matrix]:
    """Return the predictions for each version of the labels, and the first version's curve of errors."""
    (train, test), known = fold.narrow, labels[:, fold.train]
    parts = [Sums.of(train[rows], target, known[:, rows]) for rows in fold.inner]
    whole = Sums.total(parts)
    fitted = components_of(whole.centred_on(whole), most)
    if settings.pls_components:
        counts = np.full(len(labels), settings.pls_components)
    else:
        errors = []
        for held in parts:
            rest = Sums.total([part for part in parts if part is not held])
            errors.append(components_of(rest.centred_on(rest), most).errors(held.centred_on(rest))[:, 1:])
        counts = 1 + Errors(np.array(errors), np.array([p.count for p in parts])).choice(settings.simplest)
    coefficients = (fitted.rotations * (np.arange(most) < counts[:, None])[:, None, :]) @ fitted.loadings
    held_out = Sums.of(test, target, labels[:1, fold.test]).centred_on(whole)
    return predict(target, whole, coefficients, test), fitted.errors(held_out)[0]
