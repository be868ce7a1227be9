"""Selecting variables with the LASSO (Tibshirani 1996), and its cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.parameters import RealParameter, Values
from engine.core.progress import Progress, no_progress, portion
from engine.core.text import Text
from engine.stats.methods.base import (
    LIMIT,
    Method,
    MethodResult,
    RunContext,
    cross_validate,
    not_in_comparison,
)
from engine.stats.methods.lasso_path import (
    CANDIDATES,
    CLOSE,
    EXACT,
    LassoPath,
    LassoSolver,
    fit_at,
    trace_path,
)
from engine.stats.methods.selection import (
    SELECTION_PARAMETERS,
    Selection,
    selection_result,
)
from engine.stats.validation.cross_products import CompressedRows, Sums
from engine.stats.validation.data import TrainingData
from engine.stats.validation.folds import Plan
from engine.stats.validation.predictor import fit_predictor
from engine.stats.validation.scoring import ONE_STANDARD_ERROR, Errors

PENALTY = RealParameter[float | None](
    "penalty",
    Text("Penalty λ"),
    Text("The higher the penalty, the fewer variables remain"),
    None,
    1e-100,
    1e100,
    applies=not_in_comparison,
)
# An inner search ends once its error has not fallen for this many penalties.
PATIENCE = 8
# A variable right on the threshold can be left with an effect of this share of the target: rounding error.
NULL_EFFECT = 1e-9


@dataclass(frozen=True, eq=False)
class LassoModel(Selection):
    """The LASSO at one penalty."""

    penalty: float
    # From the scaled variables to the target's columns, (p, m), and one number for each variable.
    coefficients: Matrix
    sizes: Vector
    converged: bool


@dataclass(frozen=True, eq=False)
class LassoResult(MethodResult[LassoModel]):
    """A LASSO model with its path. Until the errors along it are known, nothing is selected."""

    path: LassoPath
    errors: Errors | None


def fit(data: TrainingData, values: Values, progress: Progress) -> Selection:
    assert data.target
    x, y = data.x.matrix, data.y
    if limit := LIMIT.of(values):
        return Selection(data.preparation, trace_path(x, y, progress, limit).entered[:limit])
    parts = [CompressedRows.of(x[rows], y[rows]) for rows in data.inner]
    whole = CompressedRows.joined(parts)
    whole = whole.centred_on(whole)
    penalty = PENALTY.of(values) or _inner_penalty(
        parts, LassoSolver(whole).penalties(), data.target.weights, ONE_STANDARD_ERROR.of(values), progress
    )
    return _model(data, penalty, fit_at(whole, penalty, CLOSE, portion(progress, 1, 1)))


def _model(data: TrainingData, penalty: float, solver: LassoSolver) -> LassoModel:
    assert data.target
    sizes = solver.sizes
    order = np.argsort(-np.abs(sizes), kind="stable")
    selected = order[(np.abs(sizes) * data.norms)[order] > NULL_EFFECT * np.linalg.norm(solver.rows.y)]
    sums = Sums.of(data.x.columns(selected), data.target, data.labels[None])
    predictor = fit_predictor(data.target, sums, solver.coefficients[None, selected])
    return LassoModel(
        data.preparation, selected, penalty, solver.coefficients, sizes, solver.converged, predictor=predictor
    )


def run(context: RunContext) -> LassoResult:
    data, values, plan = context.data, context.values, context.plan
    training = data.training
    path = data.cached(
        "lasso path", True, lambda: trace_path(training.x.matrix, training.y, context.step(0, 0.05))
    )

    def result(penalty: float, errors: Errors | None) -> LassoResult:
        model = _model(
            training,
            penalty,
            fit_at(path.rows, penalty, EXACT, context.step(0.3, 0.3) if errors else no_progress),
        )
        return LassoResult(data, *selection_result(context, model), path, errors)

    if data.peek("lasso curve", plan.count) is None:
        context.publish(lambda: result(float(path.penalties[0]), None))
    errors = data.cached(
        "lasso curve",
        plan.count,
        lambda: _error_curve(context.level_plan, path.penalties, context.step(0.05, 0.3)),
    )
    by_hand = PENALTY.of(values)
    final = result(by_hand or float(path.penalties[errors.choice(ONE_STANDARD_ERROR.of(values))]), errors)
    context.publish(lambda: final)
    if by_hand and plan is not context.level_plan:
        # Changes are on another scale, so they get the same share of the penalty that keeps everything out.
        changes = plan.fold(plan.count, context.step(0.3, 0.3)).training
        rows = CompressedRows.of(changes.x.matrix, changes.y)
        highest = LassoSolver(rows.centred_on(rows)).highest
        values = {PENALTY.name: max(by_hand / path.penalties[0] * highest, PENALTY.low)}
    return replace(final, score=cross_validate(fit, plan, values, context.step(0.3, 1)))


class _HeldOutPath:
    """A path that is wanted only for its errors in some held-out rows."""

    def __init__(self, train: CompressedRows, held: CompressedRows, x_unit: float, y_unit: float) -> None:
        self._solver, self._held = LassoSolver(train.centred_on(train)), held.centred_on(train)
        self._x_unit, self._y_unit = x_unit, y_unit

    def error_at(self, penalty: float, weights: Vector) -> float:
        """Return the sum of squared errors. Each penalty should be a little below the last."""
        self._solver.move_to(penalty / self._x_unit / self._y_unit)
        return float(np.square(self._solver.residual(self._held)).sum(axis=0) @ weights) * self._y_unit**2


def _held_out_paths(parts: list[CompressedRows]) -> Iterator[_HeldOutPath]:
    """Hold out each part in turn."""
    x_unit = y_unit = 1.0
    if parts[0].x.shape[1] > max(sum(part.count for part in parts), CANDIDATES):
        # Reading a wide table again at each penalty is most of the work, and single precision halves it.
        x_unit = max(float(max(part.x.max(), -part.x.min())) for part in parts) or 1.0
        y_unit = max(float(np.abs(part.y).max()) for part in parts) or 1.0
        parts = [
            CompressedRows(
                part.count, _single(part.ones, 1), _single(part.x, x_unit), _single(part.y, y_unit)
            )
            for part in parts
        ]
    for held in parts:
        yield _HeldOutPath(
            CompressedRows.joined([part for part in parts if part is not held]), held, x_unit, y_unit
        )


def _single(values: Vector, unit: float) -> Any:
    return np.divide(values, unit, out=np.empty_like(values, np.float32))


def _error_curve(plan: Plan, penalties: Vector, progress: Progress) -> Errors:
    """Return the held-out error at each penalty. It chooses the final penalty, so it is never the score."""
    y, errors = plan.target.columns(plan.labels), []
    for fold, step in plan.folds(progress):
        path = next(
            _held_out_paths(
                [
                    CompressedRows.of(fold.held_out.matrix, y[fold.test]),
                    CompressedRows.of(fold.training.x.matrix, y[fold.train]),
                ]
            )
        )
        for done, penalty in enumerate(penalties):
            step(done / len(penalties))
            errors.append(path.error_at(penalty, plan.target.weights))
    return Errors(np.reshape(errors, (plan.count, -1)), plan.cells)


def _inner_penalty(
    parts: list[CompressedRows], penalties: Vector, weights: Vector, simplest: bool, progress: Progress
) -> float:
    paths, errors = list(_held_out_paths(parts)), []
    for done, penalty in enumerate(penalties):
        progress(done / len(penalties))
        errors.append([path.error_at(penalty, weights) for path in paths])
        if done - np.sum(errors, axis=1).argmin() >= PATIENCE:
            break
    return float(penalties[Errors(np.array(errors).T, np.array([p.count for p in parts])).choice(simplest)])


METHOD = Method(
    Text("LASSO"),
    Text("A regression whose penalty drops the variables that it does not need"),
    "select",
    "needs",
    (
        PENALTY,
        *SELECTION_PARAMETERS,
        replace(ONE_STANDARD_ERROR, applies=lambda values: not (LIMIT.of(values) or PENALTY.of(values))),
    ),
    fit,
    run,
    supervised=True,
)
