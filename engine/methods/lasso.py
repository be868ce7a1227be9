"""Selecting variables with the LASSO."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import BLOCK_CELLS, Indices, Matrix, Vector, in_pipeline
from engine.export.script import Fit
from engine.export.sheets import Sheet
from engine.methods.charts import Bars, Chart, Line, Lines, Marker
from engine.methods.folds import Fold
from engine.methods.lasso_path import EXACT, ROUGH, Descent, Trial
from engine.methods.outcome import PENDING, Finding, Outcome, Reduced, Task, prediction_chart
from engine.methods.predictor import predict
from engine.methods.regression import (
    coefficient_columns,
    error_line,
    error_title,
    how_chosen,
    in_original_units,
    set_by_hand,
)
from engine.methods.scoring import Errors, Score, score_of
from engine.methods.script import response, selection_fit, source
from engine.methods.selection import columns_of, ranked, selection_outcome
from engine.methods.sums import Rows, Sums
from engine.methods.target import Labels
from engine.notices import Notice
from engine.progress import Progress, portion
from engine.recipe import Recipe
from engine.text import Text, number, tr

DRAWN_PATHS, NAMED_PATHS = 60, 6
# An inner search ends once its error has not fallen for this many penalties.
PATIENCE = 8


@dataclass(frozen=True, eq=False)
class Path:
    rows: Rows
    penalties: Vector
    # The variables that ever enter, in the order in which they do, and their coefficients: (penalties, e).
    entered: Indices
    sizes: Matrix


def _centred(x: Matrix, y: Matrix) -> Rows:
    rows = Rows.of(x, y)
    return rows.centred_on(rows)


def _sizes(coefficients: Matrix) -> Vector:
    """One figure for each variable: its coefficient or, with groups, the length of its coefficients."""
    return coefficients[:, 0].copy() if coefficients.shape[1] == 1 else np.linalg.norm(coefficients, axis=1)


def trace_path(rows: Rows, progress: Progress, enough: int | None = None) -> Path:
    """Follow the path to its end, or until `enough` variables have entered."""
    descent = Descent(rows)
    penalties, sizes, entered = descent.penalties(), [], dict[int, None]()
    for done, penalty in enumerate(penalties):
        progress(done / len(penalties))
        descent.move_to(penalty)
        sizes.append(_sizes(descent.coefficients))
        entered |= dict.fromkeys(descent.active[np.argsort(-np.abs(sizes[-1][descent.active]))].tolist())
        if enough and len(entered) >= enough:
            break
    order = np.array(list(entered), np.int64)
    return Path(rows, penalties[: len(sizes)], order, np.array(sizes)[:, order])


def fit_at(rows: Rows, penalty: float, effort: tuple[float, int], progress: Progress) -> Descent:
    descent = Descent(rows)
    for higher in descent.penalties()[::3]:
        progress(0)
        if higher > penalty:
            descent.move_to(higher)
    descent.move_to(penalty, effort, progress)
    return descent


def _curve(task: Task, penalties: Vector, progress: Progress) -> Errors:
    """The held-out error at each penalty. It chooses the final penalty, so it is never the score."""
    plan, errors = task.plan, []
    y = plan.target.columns(plan.labels)
    for fold, step in plan.folds(progress):
        trial = Trial(Rows.of(fold.x_train, y[fold.train]), Rows.of(fold.x_test, y[fold.test]))
        for done, penalty in enumerate(penalties):
            step(done / len(penalties))
            errors.append(trial.error_at(penalty))
    return Errors(np.reshape(errors, (plan.count, -1)), plan.cells)


def _inner_penalty(parts: list[Rows], penalties: Vector, simplest: bool, progress: Progress) -> float:
    trials = [Trial(Rows.joined([part for part in parts if part is not held]), held) for held in parts]
    # The solver lets other threads run, which pays where it has much to do.
    large = parts[0].x.size > BLOCK_CELLS
    errors: list[list[float]] = []
    for done, penalty in enumerate(penalties):
        progress(done / len(penalties))
        step = partial(Trial.error_at, penalty=penalty)
        errors.append(list(in_pipeline(step, trials) if large else map(step, trials)))
        if done - np.sum(errors, axis=1).argmin() >= PATIENCE:
            break
    return float(penalties[Errors(np.array(errors).T, np.array([p.count for p in parts])).choice(simplest)])


def _nested_score(task: Task, progress: Progress) -> Score:
    plan, settings = task.plan, task.settings
    predicted = np.empty_like(plan.labels)
    for fold, step in plan.folds(progress):
        known = plan.labels[fold.train]
        y = plan.target.columns(known)
        parts = [Rows.of(fold.x_train[rows], y[rows]) for rows in fold.inner]
        whole = Rows.joined(parts)
        whole = whole.centred_on(whole)
        penalty = settings.penalty or _inner_penalty(
            parts, Descent(whole).penalties(), settings.simplest, step
        )
        fit = fit_at(whole, penalty, (ROUGH[0] / 100, ROUGH[1]), portion(step, 1, 1))
        sums = Sums.of(fold.x_train[:, fit.active], plan.target, known[None])
        coefficients = fit.coefficients[None, fit.active]
        predicted[fold.test] = predict(plan.target, sums, coefficients, fold.x_test[:, fit.active])[0]
    return score_of(plan, plan.labels[None], predicted[None])


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    """Keep the first k variables to enter."""
    count, rows = task.settings.components, _centred(fold.x_train, task.target.columns(labels))
    return columns_of(task, fold, trace_path(rows, task.progress, count).entered[:count])


def run(task: Task) -> Outcome:
    study, settings, target, progress = task.study, task.settings, task.target, task.progress
    folds = task.plan.count
    path = study.remember(
        "lasso path",
        True,
        lambda: trace_path(_centred(study.scaled, target.columns(target.labels)), portion(progress, 0, 0.05)),
    )
    if study.recall("lasso curve", folds) is None:
        task.publish(lambda: _outcome(task, path, None, None, None))
    errors = study.remember(
        "lasso curve", folds, lambda: _curve(task, path.penalties, portion(progress, 0.05, 0.3))
    )
    penalty = settings.penalty or float(path.penalties[errors.choice(settings.simplest)])
    fit = penalty, fit_at(path.rows, penalty, EXACT, portion(progress, 0.3, 0.3))
    task.publish(lambda: _outcome(task, path, errors, fit, None))
    return _outcome(task, path, errors, fit, _nested_score(task, portion(progress, 0.3, 1)))


def _outcome(
    task: Task, path: Path, errors: Errors | None, fit: tuple[float, Descent] | None, score: Score | None
) -> Outcome:
    study, target = task.study, task.target
    marker = Marker(fit[0], Text("λ = {penalty}", penalty=number(fit[0], 3)), "penalty") if fit else None
    curve = Chart(
        Text("Error by penalty"),
        Text("The cross-validated error, with one standard error."),
    )
    if errors:
        line = error_line(path.penalties, errors)
        curve = Lines(curve.title, curve.tip, Text("Penalty λ"), error_title(target), [line], marker, "log")
    bars = Chart(Text("Chosen variables"), Text("Their coefficients on the scaled variables."))
    charts = [_path_chart(task, path, errors, marker), curve, bars, prediction_chart(target, score)]
    how = Text("Set by you") if task.settings.penalty else Text("Chosen by cross-validation")
    findings = [Finding(Text("Penalty λ"), number(fit[0]) if fit else PENDING, how)]
    if fit is None:
        return selection_outcome(task, None, None, charts, findings)

    penalty, descent = fit
    sizes = _sizes(descent.coefficients)
    order = np.argsort(-np.abs(sizes), kind="stable")
    # A copy of a variable in use sits right on the threshold, and can be left with rounding error.
    effects = np.abs(sizes) * np.linalg.norm(path.rows.x, axis=0)
    chosen = order[effects[order] > 1e-9 * np.linalg.norm(path.rows.y)]
    charts[2] = Bars(bars.title, bars.tip, study.features, chosen, [(_size_title(task), sizes)])
    slopes, intercept = in_original_units(study, descent.coefficients)
    notices = set_by_hand(task.settings, "penalty")
    if not descent.converged:
        why = Text("some variables are so alike that the solver could not settle their shares.")
        notices.append(Notice(Text("The coefficients are approximate"), why))
    conventions = [
        Text(
            "The LASSO minimises RSS/2n + λ·Σ|b| on the scaled variables; coefficients are in original units."
        )
    ]
    if target.groups:
        conventions.append(
            Text("Groups enter as 0/1 columns, and |b| is the length of a variable's coefficients.")
        )
    return selection_outcome(
        task,
        chosen,
        score,
        charts,
        findings,
        notices=notices,
        parameters={"penalty": penalty, "tol": EXACT[0], "max_iter": EXACT[1]},
        numbers={
            "coefficients": slopes,
            "intercept": intercept,
            "penalties": path.penalties,
            "rmsep": np.sqrt(errors.mean) if errors else [],
        },
        sheets=[Sheet("coefficients", coefficient_columns(study, slopes, intercept))],
        conventions=conventions,
    )


def _size_title(task: Task) -> Text:
    return Text("Coefficient size") if task.target.groups else Text("Coefficient")


def _path_chart(task: Task, path: Path, errors: Errors | None, marker: Marker | None) -> Lines:
    # Named by their size at the automatic penalty, so that the colours hold still under a drag.
    at = int(errors.choice(True)) if errors else len(path.sizes) // 2
    names, strongest = task.study.features, ranked(np.abs(path.sizes[at]))[:DRAWN_PATHS]
    lines = [
        Line(
            path.penalties,
            path.sizes[:, slot],
            names[path.entered[slot]],
            rank if rank < NAMED_PATHS else "faint",
        )
        for rank, slot in enumerate(strongest)
    ]
    tip = Text(
        "Each line is a variable's coefficient, for up to {n} of the strongest. "
        "The higher the penalty, the fewer variables remain.",
        n=DRAWN_PATHS,
    )
    lines = lines or [Line(path.penalties, np.zeros_like(path.penalties), ink="faint")]
    return Lines(
        Text("Coefficient path"), tip, Text("Penalty λ"), _size_title(task), lines, marker, "log", True
    )


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    settings = recipe.method
    yield tr(
        "Variables were selected by the LASSO, with λ = {penalty}.",
        penalty=number(outcome.parameters["penalty"]),
    )
    if settings.penalty is None:
        yield how_chosen(settings)


def script(outcome: Outcome, recipe: Recipe) -> Fit:
    known, target = outcome.parameters, outcome.study.target
    estimator = "MultiTaskLasso" if target and target.groups else "Lasso"
    lines = [
        response(outcome),
        f"PENALTY = {known['penalty']!r}  # {source(recipe.method.penalty)}",
        f"lasso = {estimator}(PENALTY, tol={known['tol']}, max_iter={known['max_iter']}).fit(scaled, y)",
        "sizes = np.linalg.norm(np.atleast_2d(lasso.coef_), axis=0) * np.linalg.norm(scaled, axis=0)",
        "selected = scaled.columns[sizes > 1e-9 * np.linalg.norm(y - y.mean(axis=0))]",
    ]
    return selection_fit("The LASSO", outcome, recipe, lines, f"from sklearn.linear_model import {estimator}")
