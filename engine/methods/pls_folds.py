"""PLS under cross-validation, for the true target and all its shuffles at once."""

import numpy as np

from engine.arrays import Matrix, in_turn
from engine.methods.folds import Fold, Plan
from engine.methods.pls_model import Components, components_of
from engine.methods.predictor import predict
from engine.methods.scoring import Errors, Score, score_of
from engine.methods.settings import MethodSettings
from engine.methods.sums import Sums, times
from engine.methods.target import Labels, Target
from engine.progress import Progress, portion

MOST_COMPONENTS = 15
# Shuffles are fitted this many at a time, which bounds the memory and the wait for a cancel.
BATCH = 100


def most_components(plan: Plan, settings: MethodSettings) -> int:
    training = len(plan.rows) - int(np.bincount(plan.fold_of).max())
    return min(max(MOST_COMPONENTS, settings.pls_components or 0), len(plan.study.features), training - 1)


def cross_validate(plan: Plan, settings: MethodSettings, progress: Progress) -> tuple[Errors, Score]:
    """Return the error with each number of components, and the nested score with its shuffles."""
    labels, most = plan.with_shuffles(settings.permutations), most_components(plan, settings)
    predicted, curves = np.empty_like(labels), []
    for fold, step in plan.folds(progress):
        for start in range(0, len(labels), BATCH):
            batch = slice(start, start + BATCH)
            part = portion(step, start / len(labels), min(batch.stop / len(labels), 1))
            predicted[batch, fold.test], errors = _in_fold(
                fold, plan.target, labels[batch], most, settings, part
            )
            if not start:
                curves.append(errors)
    return Errors(np.array(curves), plan.cells), score_of(plan, labels, predicted)


def _in_fold(
    fold: Fold, target: Target, labels: Labels, most: int, settings: MethodSettings, progress: Progress
) -> tuple[Labels, Matrix]:
    """Return the predictions for each version of the labels, and the first version's curve of errors."""
    (train, test), known = fold.narrow, labels[:, fold.train]
    parts = [
        Sums.of(train[rows], target, known[:, rows])
        for rows in in_turn(fold.inner, portion(progress, 0, 0.2))
    ]
    whole = sum(parts[1:], parts[0])
    fitted = _fit(whole, most)
    if settings.pls_components:
        counts = np.full(len(labels), settings.pls_components)
    else:
        errors = []
        for rows, held in zip(in_turn(fold.inner, portion(progress, 0.3, 1)), parts, strict=True):
            rest = whole - held
            errors.append(_errors(_fit(rest, most), rest, held, train[rows])[:, 1:])
        counts = 1 + Errors(np.array(errors), np.array([p.count for p in parts])).choice(settings.simplest)
    kept = fitted.y_loadings * (np.arange(most) < counts[:, None])[:, :, None]
    predicted = predict(target, whole, fitted.rotations.mT @ kept, test)
    return predicted, _errors(fitted, whole, Sums.of(test, target, labels[:, fold.test]), test)[0]


def _fit(sums: Sums, count: int) -> Components:
    rows = sums.centred_on(sums)
    return components_of(rows.xy, lambda vectors: vectors @ rows.xx, np.trace(rows.xx), rows.yy, count)


def _errors(fitted: Components, train: Sums, held: Sums, x: Matrix) -> Matrix:
    """Return the sums of squared errors in the held-out rows `x`, with 0 to k components: (b, 1 + k)."""
    held, rotations, loadings = held.centred_on(train), fitted.rotations, fitted.y_loadings
    if len(x) < x.shape[1]:
        scores = times(rotations, (x - train.x / train.count).T)
        overlaps = scores @ scores.mT
    else:
        overlaps = times(rotations, held.xx) @ rotations.mT
    overlaps *= loadings @ loadings.mT
    gains = ((rotations @ held.xy) * loadings).sum(axis=2).cumsum(axis=1)
    sizes = overlaps.cumsum(axis=1).cumsum(axis=2).diagonal(axis1=1, axis2=2)
    return np.column_stack([held.yy, held.yy[:, None] - 2 * gains + sizes])
