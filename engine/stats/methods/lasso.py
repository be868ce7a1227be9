"""Selecting variables with the LASSO."""

from collections.abc import Iterator

import numpy as np

from engine.core.notices import Notice
from engine.core.progress import portion
from engine.core.recipe import Recipe
from engine.core.text import Text, number, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.export.script import Fit, assignment
from engine.present.export.sheets import Sheet, guarded
from engine.present.methods.script import response, selection_fit, source
from engine.stats.methods.gram_compression import Rows
from engine.stats.methods.lasso_folds import error_curve, nested_score
from engine.stats.methods.lasso_path import EXACT, Descent, Path, fit_at, repeats, trace_path
from engine.stats.methods.outcome import PENDING, Finding, Outcome, Reduced, Task, prediction_chart
from engine.stats.methods.regression import (
    coefficient_columns,
    error_line,
    error_title,
    how_chosen,
    in_original_units,
    set_by_hand,
)
from engine.stats.methods.selection import columns_of, ranked, selection_outcome
from engine.stats.methods.study import Study
from engine.stats.validation.folds import Fold
from engine.stats.validation.scoring import Errors, Score
from engine.stats.validation.target import Labels

DRAWN_PATHS, NAMED_PATHS = 60, 6


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    """Keep the first k variables to enter."""
    count = task.settings.components
    path = trace_path(fold.x_train, task.plan.target.columns(labels), task.progress, count)
    return columns_of(task, fold, path.entered[:count])


def run(task: Task) -> Outcome:
    study, settings, plan, progress = task.study, task.settings, task.plan, task.progress
    y = task.target.columns(task.target.labels)
    path = study.remember("lasso path", True, lambda: trace_path(study.scaled, y, portion(progress, 0, 0.05)))
    if study.recall("lasso curve", plan.count) is None:
        task.publish(lambda: _outcome(task, path, None, None, None))
    errors = study.remember(
        "lasso curve",
        plan.count,
        lambda: error_curve(task.level_plan, path.penalties, portion(progress, 0.05, 0.3)),
    )
    penalty = settings.penalty or float(path.penalties[errors.choice(settings.simplest)])
    fit = penalty, fit_at(path.rows, penalty, EXACT, portion(progress, 0.3, 0.3))
    task.publish(lambda: _outcome(task, path, errors, fit, None))
    if settings.penalty and plan is not task.level_plan:
        # Changes are on another scale, so they get the same share of the penalty that keeps everything out.
        changes = plan.fold(plan.count, portion(progress, 0.3, 0.3))
        rows = Rows.of(changes.x_train, plan.target.columns(plan.labels[changes.train]))
        share = settings.penalty / path.penalties[0]
        settings = settings.changed(penalty=max(share * Descent(rows.centred_on(rows)).highest, 1e-100))
    return _outcome(task, path, errors, fit, nested_score(plan, settings, portion(progress, 0.3, 1)))


def _outcome(
    task: Task, path: Path, errors: Errors | None, fit: tuple[float, Descent] | None, score: Score | None
) -> Outcome:
    study, target = task.study, task.target
    marker = (
        ReferenceLine(fit[0], Text("λ = {penalty}", penalty=number(fit[0], 3)), "penalty") if fit else None
    )
    curve = Chart(
        title=Text("Error by penalty"), tip=Text("The cross-validated error, with one standard error.")
    )
    if errors:
        line = error_line(path.penalties, errors)
        curve = LineChart(
            Scale(Text("Penalty λ"), "log"),
            Scale(error_title(target)),
            [line],
            marker,
            title=curve.title,
            tip=curve.tip,
        )
    bars = Chart(title=Text("Chosen variables"), tip=Text("Their coefficients on the scaled variables."))
    charts = [_path_chart(task, path, errors, marker), curve, bars, prediction_chart(target, score)]
    how = Text("Set by you") if task.settings.penalty else Text("Chosen by cross-validation")
    findings = [Finding(Text("Penalty λ"), number(fit[0]) if fit else PENDING, how)]
    if fit is None:
        return selection_outcome(task, None, None, charts, findings)

    penalty, descent = fit
    sizes = descent.sizes
    order = np.argsort(-np.abs(sizes), kind="stable")
    # A variable right on the threshold can be left with rounding error.
    effects = np.abs(sizes) * np.linalg.norm(path.rows.x, axis=0)
    chosen = order[effects[order] > 1e-9 * np.linalg.norm(path.rows.y)]
    charts[2] = BarChart(
        study.features, chosen, [BarColumn(_size_title(task), sizes)], title=bars.title, tip=bars.tip
    )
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


def _path_chart(task: Task, path: Path, errors: Errors | None, marker: ReferenceLine | None) -> LineChart:
    # Named by their size at the automatic penalty, so that the colours hold still under a drag.
    at = int(errors.choice(True)) if errors else len(path.sizes) // 2
    names, strongest = task.study.features, ranked(np.abs(path.sizes[at]))[:DRAWN_PATHS]
    lines = [
        Series(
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
    lines = lines or [Series(path.penalties, np.zeros_like(path.penalties), colour="faint")]
    return LineChart(
        Scale(Text("Penalty λ"), "log"),
        Scale(_size_title(task)),
        lines,
        marker,
        name_ends=True,
        title=Text("Coefficient path"),
        tip=tip,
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
        *_without_copies(outcome.study),
        f"lasso = {estimator}(PENALTY, tol={known['tol']}, max_iter={known['max_iter']}).fit(scaled, y)",
        "sizes = np.linalg.norm(np.atleast_2d(lasso.coef_), axis=0) * np.linalg.norm(scaled, axis=0)",
        "selected = scaled.columns[sizes > 1e-9 * np.linalg.norm(y - y.mean(axis=0))]",
    ]
    return selection_fit("The LASSO", outcome, recipe, lines, f"from sklearn.linear_model import {estimator}")


def _without_copies(study: Study) -> list[str]:
    copies = [guarded(study.features[index]) for index in np.flatnonzero(repeats(study.scaled))]
    why = "# Each of these repeats an earlier variable, so the LASSO could take either."
    return [why, assignment("COPIES", copies), "scaled = scaled.drop(columns=COPIES)"] if copies else []
