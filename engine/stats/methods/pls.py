"""Partial least squares for a number, and PLS-DA for groups."""

from collections.abc import Iterator

import numpy as np

from engine.core.notices import InputError, too_few_components
from engine.core.progress import portion
from engine.core.recipe import Recipe
from engine.core.text import Text, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.export.script import Fit
from engine.present.export.sheets import Cells, Sheet, words
from engine.present.methods.charts import Embedding
from engine.present.methods.report import score_names
from engine.present.methods.script import response, source
from engine.stats.methods.outcome import (
    PENDING,
    Finding,
    Outcome,
    Reduced,
    Task,
    prediction_chart,
    score_finding,
)
from engine.stats.methods.pls_folds import cross_validate, most_components
from engine.stats.methods.pls_model import fit_pls
from engine.stats.methods.regression import (
    coefficient_columns,
    error_line,
    error_title,
    how_chosen,
    in_original_units,
    set_by_hand,
)
from engine.stats.validation.folds import Fold
from engine.stats.validation.scoring import Errors, Score
from engine.stats.validation.target import Labels, Target


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    y, rule = task.target.columns(labels), task.study.recipe.sign_rule
    model = fit_pls(fold.x_train, y, task.settings.components, rule)
    return Reduced(model.scores(fold.x_train), model.scores(fold.x_test), _names(len(model.explained)))


def run(task: Task) -> Outcome:
    study, settings, plan = task.study, task.settings, task.plan
    most = most_components(task.level_plan, settings)
    fixed = min(settings.pls_components or 0, most)
    # The last curve stays on show meanwhile, since its line may be what is being dragged.
    task.publish(lambda: _outcome(task, fixed or 2, study.recall("pls curve", plan.count), None))
    errors, score = cross_validate(plan, settings, settings.permutations, portion(task.progress, 0.05, 0.95))
    if plan is not task.level_plan:
        errors = cross_validate(task.level_plan, settings, 0, portion(task.progress, 0.95, 1))[0]
    study.remember("pls curve", plan.count, lambda: errors)
    chosen = 1 + int(Errors(errors.squares[:, 1:], errors.sizes).choice(settings.simplest))
    return _outcome(task, fixed or chosen, errors, score)


def _names(count: int) -> list[str]:
    return [f"PLS{index + 1}" for index in range(count)]


def _outcome(task: Task, count: int, errors: Errors | None, score: Score | None) -> Outcome:
    study, target, settings = task.study, task.target, task.settings
    # A plot needs a second component even where the model does not.
    model = fit_pls(study.scaled, target.columns(target.labels), max(count, 2), study.recipe.sign_rule)
    if not len(model.explained):
        raise InputError(Text("No variable has any covariance with the target, so PLS has no component."))
    names, count = _names(len(model.explained)), min(count, len(model.explained))
    titles = [f"{name} ({share:.1%})" for name, share in zip(names, model.explained, strict=True)]
    vip = model.vip(count)
    coefficients, intercept = in_original_units(study, model.rotations[:, :count] @ model.loadings[:count])
    weights: list[tuple[str, Cells]] = list(zip(names[:count], model.weights.T, strict=False))
    bars = BarChart(
        study.features,
        np.argsort(-vip, kind="stable"),
        [BarColumn("VIP", vip), *map(BarColumn, names[:2], model.weights.T)],
        title=Text("VIP and weights"),
        tip=Text("VIP is a variable's importance to the prediction; above 1 is more than average."),
    )
    notices = [*task.plan.notices, *set_by_hand(settings, "pls_components")]
    notices += too_few_components(count, settings.pls_components)
    numbers: dict[str, object] = {
        "weights": model.weights[:, :count].T,
        "explained_ratio": model.explained[:count],
        "target_explained_ratio": model.target_explained[:count],
        "vip": vip,
        "coefficients": coefficients,
        "intercept": intercept,
        "rmsep": np.sqrt(errors.mean) if errors else [],
    }
    tip = Text(
        "Each point is a row. The target shaped these axes, so even noise looks well ordered here: "
        "trust the held-out score, not the picture."
    )
    settled = score is not None or settings.pls_components
    how = Text("Set by you") if settings.pls_components else Text("Chosen by cross-validation")
    return Outcome(
        study,
        Chart(title=Text("PLS-DA scores") if target.groups else Text("PLS scores"), tip=tip),
        Embedding(study.rows, model.scores(study.scaled), names, titles),
        [
            score_finding(score),
            _test_finding(score),
            Finding(Text("Components"), str(count) if settled else PENDING, how),
        ],
        [_error_chart(target, errors, count), prediction_chart(target, score), _test_chart(score), bars],
        notices,
        score,
        parameters={"components": count},
        numbers=numbers,
        sheets=[
            Sheet("weights", [("variable", words(study.features)), *weights, ("VIP", vip)]),
            Sheet("coefficients", coefficient_columns(study, coefficients, intercept)),
        ],
        conventions=[
            Text("The target is centred, not scaled; groups enter as 0/1 columns."),
            Text("Weights are unit vectors with the sign rule of PCA; coefficients are in original units."),
        ],
    )


def _error_chart(target: Target, errors: Errors | None, count: int) -> Chart:
    title = Text("Error by components")
    tip = Text("The cross-validated error, with one standard error.")
    if errors is None:
        return Chart(title=title, tip=tip)
    line = error_line(np.arange(float(len(errors.mean))), errors)
    marker = ReferenceLine(count, Text("{n} kept", n=count), "pls_components")
    return LineChart(
        Scale(Text("Components"), "count"), Scale(error_title(target)), [line], marker, title=title, tip=tip
    )


def _test_finding(score: Score | None) -> Finding:
    title = Text("Permutation test")
    if score is None:
        return Finding(title, PENDING, Text("Shuffling the target"))
    tip = Text(
        "The whole procedure was repeated on {n} shuffles of the target; p is how often they do as well.",
        n=len(score.shuffled),
    )
    remark = Text("{n:,} of {all:,} shuffles did as well", n=score.as_good, all=len(score.shuffled))
    return Finding(title, f"p = {score.p_value:.3g}", remark, tip)


def _test_chart(score: Score | None) -> Chart:
    title = Text("Permutation test")
    tip = Text("Bars: the held-out scores of shuffled targets. A real score stands clear of them.")
    if score is None or not len(score.shuffled):
        return Chart(title=title, tip=tip)
    low, high = min(score.shuffled.min(), score.value), max(score.shuffled.max(), score.value)
    step = max(high - low, 0.05) / 24
    if score.accuracy:
        # Accuracy moves a row at a time, and bins out of step with that would look like a comb.
        step = np.ceil(step * len(score.rows)) / len(score.rows)
    bins = np.floor((score.shuffled - score.value) / step + 0.5 + 1e-9).astype(int)
    counts = np.bincount(bins - bins.min(), minlength=2).astype(float)
    places = score.value + step * (bins.min() + np.arange(len(counts)))
    marker = ReferenceLine(score.value, Text("True target"))
    line = Series(places, counts, colour="faint", style="bars")
    return LineChart(
        Scale(score.title, "share" if score.accuracy else "number"),
        Scale(Text("Shuffles")),
        [line],
        marker,
        title=title,
        tip=tip,
    )


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    settings = recipe.method
    yield tr("The number of partial least squares components was {n}.", n=outcome.parameters["components"])
    if settings.pls_components is None:
        yield how_chosen(settings)


def script(outcome: Outcome, recipe: Recipe) -> Fit:
    lines = [
        response(outcome),
        f"COMPONENTS = {outcome.parameters['components']}  # {source(recipe.method.pls_components)}",
        "# Dividing by the overall size changes no weight, and makes the solver's tolerance relative.",
        "x, y = scaled.to_numpy(), y - y.mean(axis=0)",
        "pls = PLSRegression(COMPONENTS, scale=False, tol=1e-20, max_iter=5000)",
        "pls.fit(x / np.linalg.norm(x), y / np.linalg.norm(y))",
        "scores = x @ pls.x_rotations_ * signs(pls.x_weights_)",
    ]
    imports = ["from sklearn.cross_decomposition import PLSRegression"]
    return Fit("PLS", imports, "\n".join(lines), score_names(outcome), recipe.sign_rule)
