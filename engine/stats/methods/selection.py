"""What the methods that select variables have in common."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, take
from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Recipe, Role
from engine.core.text import Text, listing
from engine.present.charts.chart import Chart
from engine.present.methods.charts import Embedding
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import PENDING, Finding, Outcome, Reduced, Task, score_finding
from engine.stats.methods.scaled import Scaled
from engine.stats.methods.settings import Shortlist
from engine.stats.methods.study import Study
from engine.stats.pca.model import component_name
from engine.stats.pca.solver import decompose, signs
from engine.stats.prepare.moments import measure
from engine.stats.prepare.scaling import Scaler, fit_scaler
from engine.stats.validation.folds import Fold
from engine.stats.validation.predictor import ridge_predict
from engine.stats.validation.scoring import Score, score_of
from engine.stats.validation.target import Labels, Target


def relevance(x: Scaled, target: Target, labels: Labels) -> Vector:
    """Return how closely each column follows the target, from 0 to 1: (n, p) -> (p,).

    For a number this is |r|. For groups it is the correlation ratio, which is |r| where there are two.
    """
    y = target.columns(labels)
    y = y if target.groups else y - y.mean()
    explained = np.linalg.norm(x.products(y / np.maximum(np.linalg.norm(y, axis=0), 1e-300)), axis=1)
    return np.asarray(explained / np.where(x.moments.constant, np.inf, x.sizes))


def ranked(merits: Vector) -> Indices:
    """Return the best first. Those that differ only by rounding keep the table's order."""
    return np.argsort(-np.log(merits + 1e-300).round(9), kind="stable")


def pca_of(x: Matrix, count: int, recipe: Recipe) -> tuple[Vector, Matrix]:
    """Return the share of the variance and the weights of a centred matrix's leading components."""
    if not x.any():
        return np.zeros(0), np.zeros((x.shape[1], 0))
    zeros = np.zeros(x.shape[1])
    squares, axes = decompose(x, Scaler(zeros, zeros + 1, zeros), wanted=count)
    weights = axes.of(range(min(count, len(squares))))
    return squares[:count] / squares.sum(), weights * signs(weights, recipe.sign_rule)


def columns_of(task: Task, fold: Fold, chosen: Indices) -> Reduced:
    names = [task.study.features[index] for index in chosen]
    return Reduced(fold.scaled.columns(chosen), fold.scaled.columns(chosen, fold.test), names)


def nested_score(
    task: Task, select: Callable[[Fold, Labels, Progress], Indices], progress: Progress
) -> Score:
    """Select afresh in each fold, and predict its held-out rows from what was selected there."""
    plan = task.plan
    predicted = np.zeros_like(plan.labels)
    for fold, step in plan.folds(progress):
        known = plan.labels[fold.train]
        kept = columns_of(task, fold, select(fold, known, step))
        predicted[fold.test] = ridge_predict(plan.target, known[None], kept.train, kept.test)[0]
    return score_of(plan, plan.labels[None], predicted[None])


def as_mask(study: Study, chosen: Indices) -> Mask:
    return np.bincount(chosen, minlength=len(study.features)) > 0


def selection_outcome(
    task: Task,
    chosen: Indices | None,
    score: Score | None,
    charts: Sequence[Chart],
    findings: Sequence[Finding] = (),
    most_rows: int | None = None,
    **rest: Any,
) -> Outcome:
    """Show the PCA of the chosen variables, which are None while they are not yet known."""
    study, title = task.study, Text("PCA of the selection")
    scored = [score_finding(score)] if study.target else []
    if chosen is None:
        findings = [*scored, Finding(Text("Selected"), PENDING), *findings]
        return Outcome(
            study, Chart(title=title, tip=Text("Choosing the variables…")), None, findings, charts, **rest
        )
    selected, names = np.sort(chosen), [study.features[index] for index in chosen]
    count = Text("{n:,} of {all:,}", n=len(chosen), all=len(study.features))
    found = Finding(Text("Selected"), count, listing(names, 3), listing(names, 200))
    tip = Text("No variable is selected: none earns its place.")
    outcome = Outcome(
        study, Chart(title=title, tip=tip), None, [*scored, found, *findings], charts, score=score, **rest
    )
    if study.target:
        outcome = replace(outcome, notices=[*outcome.notices, *task.plan.notices])
    if not len(chosen):
        return replace(outcome, selected=selected)
    shown = task.settings.components
    tip = Text("Each point is a row, placed by the PCA of the selected variables alone.")
    try:
        embedding = study.remember(
            "selected",
            (selected.tobytes(), shown, most_rows),
            lambda: _embed(study, selected, shown, most_rows),
        )
    except InputError as error:
        return replace(outcome, picture=Chart(title=title, tip=error.message), selected=selected)
    return replace(outcome, picture=Chart(title=title, tip=tip), embedding=embedding, selected=selected)


def _embed(study: Study, selected: Indices, count: int, most_rows: int | None) -> Embedding:
    some = np.arange(len(study.rows))
    if most_rows and len(some) > most_rows:
        some = np.linspace(0, len(some) - 1, most_rows).astype(int)
    rows, x = study.rows[some], study.lazily_scaled.columns(selected, some)
    if (transform := study.prepared.pipeline.transform).rows:
        # Each row is scaled by the selected variables alone, as it is once the others are left out.
        variables = [study.prepared.variables[index] for index in selected]
        values = transform.apply_steps(take(study.prepared.values, some))[:, selected]
        transform = replace(transform, steps=())
        transform.check_rows(values, rows)
        moments = measure(inputs := transform(values))
        if moments.constant.all():
            raise InputError(Text("After scaling each row, all the rows are the same."))
        x = fit_scaler(moments, study.recipe, variables).centred(inputs)
    shares, weights = pca_of(x, count, study.recipe)
    names = [component_name(index) for index in range(len(shares))]
    titles = [f"{name} ({share:.1%})" for name, share in zip(names, shares, strict=True)]
    return Embedding(rows, (weights.T @ x.T).T, names, titles)


def only_selected(outcome: Outcome, recipe: Recipe) -> Recipe:
    """Return the recipe whose variables are the selected ones."""
    assert outcome.selected is not None
    study = outcome.study
    kept = {study.prepared.variables[index].id for index in outcome.selected}
    offered = {column.id for column in study.prepared.variables}
    others = [column.id for column in study.table.with_role(recipe, Role.VARIABLE) if column.id not in kept]
    roles = {key: Role.LABEL if key == recipe.method.target else Role.SUPPLEMENTARY for key in others}
    shortlists = [one.without(offered) for one in recipe.shortlists]
    target = study.target.name if study.target and METHODS[recipe.method.name].supervised else ""
    left_out = tuple(sorted(offered - kept))
    shortlists.append(Shortlist(recipe.method.name, target, len(kept), len(offered), left_out))
    recipe = recipe.with_roles(roles | dict.fromkeys(kept, Role.VARIABLE))
    return recipe.changed(shortlists=tuple(one for one in shortlists if one.left_out))
