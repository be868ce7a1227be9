"""PLS under cross-validation, for the true target and all its shuffles at once."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress, portion
from engine.stats.methods.gram_compression import JITTER, narrowed
from engine.stats.methods.pls_model import NULL_SHARE, Components, components_of
from engine.stats.methods.settings import MethodSettings
from engine.stats.methods.sums import Sums, times
from engine.stats.validation.folds import Plan
from engine.stats.validation.predictor import predict
from engine.stats.validation.scoring import Errors, Score, score_of

MOST_COMPONENTS = 15
# Shuffles are fitted this many at a time, which bounds the memory and the wait for a cancel.
BATCH = 100


def most_components(plan: Plan, settings: MethodSettings) -> int:
    training = min(int(np.count_nonzero(plan.training_rows(index))) for index in range(plan.count))
    return min(max(MOST_COMPONENTS, settings.pls_components or 0), len(plan.study.features), training - 1)


def cross_validate(
    plan: Plan, settings: MethodSettings, shuffles: int, progress: Progress
) -> tuple[Errors, Score]:
    """Return the error with each number of components, and the nested score with its shuffles."""
    labels, most = plan.with_shuffles(shuffles), most_components(plan, settings)
    batches = [slice(start, start + BATCH) for start in range(0, len(labels), BATCH)]
    target, predicted, curves = plan.target, np.zeros_like(labels), []
    for fold, step in plan.folds(progress):
        train, test = narrowed(fold.x_train, fold.x_test)
        inner = [train[rows] for rows in fold.inner]
        for done, batch in enumerate(batches):
            known, parts = labels[batch, fold.train], []
            for rows in fold.inner:
                step(done / len(batches))
                parts.append(Sums.of(train[rows], target, known[:, rows]))
            whole = sum(parts[1:], parts[0])
            fitted = _fit(whole, most)
            if not done:
                held = Sums.of(test, target, labels[batch, fold.test])
                curves.append(_errors(fitted, whole, held, test, target.weights)[0])
            if settings.pls_components:
                counts = np.full(len(known), settings.pls_components)
            else:
                part = portion(step, done / len(batches), (done + 1) / len(batches))
                counts = 1 + _inner_errors(whole, parts, inner, most, target.weights, part).choice(
                    settings.simplest
                )
            kept = fitted.y_loadings * (np.arange(most) < counts[:, None])[:, :, None]
            predicted[batch, fold.test] = predict(target, whole, fitted.rotations.mT @ kept, test)
    return Errors(np.array(curves), plan.cells), score_of(plan, labels, predicted)


def _inner_errors(
    whole: Sums, parts: list[Sums], rows: list[Matrix], most: int, weights: Vector, progress: Progress
) -> Errors:
    """Hold out each part in turn. The models have from 1 to `most` components."""
    errors = []
    for done, (held, x) in enumerate(zip(parts, rows, strict=True)):
        progress(done / len(parts))
        rest = whole - held
        errors.append(_errors(_fit(rest, most), rest, held, x, weights)[:, 1:])
    return Errors(np.array(errors), np.array([part.count for part in parts]))


def _fit(sums: Sums, count: int) -> Components:
    rows = sums.centred_on(sums)
    # Narrowed rows have a trace of variance in every direction, which is no component.
    null_share = JITTER if len(rows.xx) >= rows.count else NULL_SHARE
    # Where these rows are all alike, subtracting the others' sums can leave a little less than nothing.
    totals = np.trace(rows.xx).clip(0), rows.yy.sum(axis=1).clip(0)
    return components_of(rows.xy, lambda vectors: vectors @ rows.xx, *totals, count, null_share)


def _errors(fitted: Components, train: Sums, held: Sums, x: Matrix, weights: Vector) -> Matrix:
    """Return the sums of squared errors in the held-out rows `x`, with 0 to k components: (b, 1 + k)."""
    held, rotations, loadings = held.centred_on(train), fitted.rotations, fitted.y_loadings
    if len(x) < x.shape[1]:
        scores = times(rotations, (x - train.x / train.count).T)
        overlaps = scores @ scores.mT
    else:
        overlaps = times(rotations, held.xx) @ rotations.mT
    overlaps *= (loadings * weights) @ loadings.mT
    gains = ((rotations @ held.xy) * loadings * weights).sum(axis=2).cumsum(axis=1)
    sizes = overlaps.cumsum(axis=1).cumsum(axis=2).diagonal(axis1=1, axis2=2)
    total = held.yy @ weights
    return np.column_stack([total, total[:, None] - 2 * gains + sizes])
