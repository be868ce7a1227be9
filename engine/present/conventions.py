"""The conventions behind the numbers, in the words used on screen and in every export."""

import numpy as np

from engine.core.ignored import WITHHELD, mentions
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import listing, tr, trn
from engine.stats.pca.model import DEFAULT_FEWEST, DEFAULT_MOST, DEFAULT_SHARE, PcaModel, component_name
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps import active_steps, step_texts, without_columns
from engine.stats.prepare.steps.base import COLUMNS, Step
from engine.stats.prepare.steps.lineage import ignored_names
from engine.stats.prepare.steps.logarithm import logarithm_in
from engine.stats.prepare.steps.matrix import matrix_step


def divisor(recipe: Recipe) -> str:
    """What standard deviations divide by."""
    return "n-1" if recipe.ddof else "n"


def covariance_divisor(recipe: Recipe) -> str:
    return "n-1" if recipe.eigenvalue_ddof else "n"


def step_fields(recipe: Recipe) -> dict[str, object]:
    """The JSON's fields for the preparation steps."""
    logarithm = logarithm_in(recipe.steps)
    return {"steps": step_texts(recipe.steps), "log": logarithm is not None, "log1p": logarithm == "log1p"}


def headline(result: PcaResult, recipe: Recipe) -> str:
    if result.placed is None:
        model = result.model
        parts = [
            tr("correlation matrix") if np.allclose(model.variances, 1) else tr("covariance matrix"),
            trn("{n:,} variable", "{n:,} variables", len(model.features)),
            *[tr("{n:,} observations", n=model.count)] * bool(model.count),
            *[str(SCALINGS[recipe.scaling].title)] * (recipe.scaling not in ("zscore", "center")),
        ]
        return " · ".join(parts)
    return extent_and_scaling(len(result.rows), result.table, len(result.model.features), recipe)


def extent_and_scaling(used: int, table: Table, width: int, recipe: Recipe) -> str:
    """For example "342 of 344 rows · 4 variables · z-score (n-1)"."""
    total = len(table)
    rows = (
        trn("{n:,} row", "{n:,} rows", total)
        if used == total
        else tr("{used:,} of {n:,} rows", used=used, n=total)
    )
    variables = trn("{n:,} variable", "{n:,} variables", width)
    title = str(SCALINGS[recipe.scaling].title)
    scaling = title if title.isupper() else title.lower()
    for step in reversed(_steps_without(ignored_names(table, recipe), recipe)):
        named = COLUMNS.of(step.values) if COLUMNS in step.parameters else ()
        own = f"{step.title} ({listing(named, 2)})" if named else step.title
        scaling = tr("{step}, then {scaling}", step=own, scaling=scaling)
    divisors = divisor(recipe)
    if recipe.eigenvalue_ddof != recipe.ddof:
        divisors = tr("{own}; covariances {other}", own=divisors, other=covariance_divisor(recipe))
    return f"{rows} · {variables} · {scaling} ({divisors})"


def kept_rule(model: PcaModel, recipe: Recipe) -> str:
    """Say which rule gave the number of components kept."""
    if recipe.components is not None:
        return tr("{n:,} kept, by your choice.", n=model.kept)
    return tr(
        "{n:,} kept by the default rule: {share:.0%} of the variance, in {fewest} to {most} components.",
        n=model.kept,
        share=DEFAULT_SHARE,
        fewest=DEFAULT_FEWEST,
        most=DEFAULT_MOST,
    )


def loadings_meaning(recipe: Recipe) -> str:
    if recipe.loadings_are_weights:
        return tr("Weights are unit eigenvectors, and loadings are the same numbers.")
    return tr("Weights are unit eigenvectors; loadings are weights times the square root of the eigenvalue.")


def divisor_line(recipe: Recipe) -> str:
    if matrix_step(recipe):
        return tr("The matrix keeps the divisor that it was computed with.")
    own, other = divisor(recipe), covariance_divisor(recipe)
    if own == other:
        return tr("Standard deviations and covariances divide by {divisor}.", divisor=own)
    return tr("Standard deviations divide by {own}, and covariances by {other}.", own=own, other=other)


def _steps_without(names: set[str], recipe: Recipe) -> list[Step]:
    return active_steps(recipe.changed(steps=without_columns(recipe.steps, names)))


def step_sentences(table: Table, recipe: Recipe, kind: type = Step) -> list[str]:
    """Say what each step did, but nothing of ignored columns: a filter can tell what they hold."""
    private = ignored_names(table, recipe)
    return [
        tr("{what}: {why}", what=tr("The step “{name}”", name=step.title), why=WITHHELD)
        if mentions(step.sentence(), private)
        else str(step.sentence())
        for step in _steps_without(private, recipe)
        if isinstance(step, kind)
    ]


def conventions(table: Table, recipe: Recipe) -> list[str]:
    lines = step_sentences(table, recipe)
    return [*lines, divisor_line(recipe), loadings_meaning(recipe), *sign_lines(recipe)]


def notes(result: PcaResult, recipe: Recipe) -> list[object]:
    """What should go with any table of its numbers."""
    heading = f"{result.table.name}: {headline(result, recipe)}"
    return [heading, kept_rule(result.model, recipe), *conventions(result.table, recipe), *result.notices]


def sign_lines(recipe: Recipe) -> list[str]:
    lines = []
    if recipe.sign_rule == "sum":
        lines.append(tr("Each component's sign makes its weights sum to a positive number."))
    else:
        lines.append(tr("Each component's sign makes its largest weight positive."))
    if recipe.flipped:
        names = ", ".join(map(component_name, recipe.flipped))
        lines.append(tr("Flipped by hand, against that rule: {names}.", names=names))
    return lines
