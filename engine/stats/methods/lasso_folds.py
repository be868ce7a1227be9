"""The LASSO under cross-validation: its error at each penalty, and its nested score."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.core.progress import Progress, portion
from engine.stats.methods.gram_compression import Rows
from engine.stats.methods.lasso_path import CANDIDATES, CLOSE, Descent, fit_at
from engine.stats.methods.settings import MethodSettings
from engine.stats.methods.sums import Sums
from engine.stats.validation.folds import Plan
from engine.stats.validation.predictor import predict
from engine.stats.validation.scoring import Errors, Score, score_of

# An inner search ends once its error has not fallen for this many penalties.
PATIENCE = 8


class _Trial:
    """A path that is wanted only for its errors in some held-out rows."""

    def __init__(self, train: Rows, held: Rows, x_unit: float, y_unit: float) -> None:
        self._descent, self._held = Descent(train.centred_on(train)), held.centred_on(train)
        self._x_unit, self._y_unit = x_unit, y_unit

    def error_at(self, penalty: float, weights: Vector) -> float:
        """Return the sum of squared errors. Each penalty should be a little below the last."""
        self._descent.move_to(penalty / self._x_unit / self._y_unit)
        return float(np.square(self._descent.residual(self._held)).sum(axis=0) @ weights) * self._y_unit**2


def _trials(parts: list[Rows]) -> Iterator[_Trial]:
    """Hold out each part in turn."""
    x_unit = y_unit = 1.0
    if parts[0].x.shape[1] > max(sum(part.count for part in parts), CANDIDATES):
        # Reading a wide table again at each penalty is most of the work, and single precision halves it.
        x_unit = max(float(max(part.x.max(), -part.x.min())) for part in parts) or 1.0
        y_unit = max(float(np.abs(part.y).max()) for part in parts) or 1.0
        parts = [
            Rows(part.count, _single(part.ones, 1), _single(part.x, x_unit), _single(part.y, y_unit))
            for part in parts
        ]
    for held in parts:
        yield _Trial(Rows.joined([part for part in parts if part is not held]), held, x_unit, y_unit)


def _single(values: Vector, unit: float) -> Any:
    return np.divide(values, unit, out=np.empty_like(values, np.float32))


def error_curve(plan: Plan, penalties: Vector, progress: Progress) -> Errors:
    """Return the held-out error at each penalty. It chooses the final penalty, so it is never the score."""
    y, errors = plan.target.columns(plan.labels), []
    for fold, step in plan.folds(progress):
        trial = next(_trials([Rows.of(fold.x_test, y[fold.test]), Rows.of(fold.x_train, y[fold.train])]))
        for done, penalty in enumerate(penalties):
            step(done / len(penalties))
            errors.append(trial.error_at(penalty, plan.target.weights))
    return Errors(np.reshape(errors, (plan.count, -1)), plan.cells)


def nested_score(plan: Plan, settings: MethodSettings, progress: Progress) -> Score:
    predicted = np.zeros_like(plan.labels)
    for fold, step in plan.folds(progress):
        known = plan.labels[fold.train]
        y = plan.target.columns(known)
        parts = [Rows.of(fold.x_train[rows], y[rows]) for rows in fold.inner]
        whole = Rows.joined(parts)
        whole = whole.centred_on(whole)
        penalty = settings.penalty or _inner_penalty(
            parts, Descent(whole).penalties(), plan.target.weights, settings.simplest, step
        )
        fit = fit_at(whole, penalty, CLOSE, portion(step, 1, 1))
        sums = Sums.of(fold.x_train[:, fit.active], plan.target, known[None])
        coefficients = fit.coefficients[None, fit.active]
        predicted[fold.test] = predict(plan.target, sums, coefficients, fold.x_test[:, fit.active])[0]
    return score_of(plan, plan.labels[None], predicted[None])


def _inner_penalty(
    parts: list[Rows], penalties: Vector, weights: Vector, simplest: bool, progress: Progress
) -> float:
    trials, errors = list(_trials(parts)), []
    for done, penalty in enumerate(penalties):
        progress(done / len(penalties))
        errors.append([trial.error_at(penalty, weights) for trial in trials])
        if done - np.sum(errors, axis=1).argmin() >= PATIENCE:
            break
    return float(penalties[Errors(np.array(errors).T, np.array([p.count for p in parts])).choice(simplest)])
