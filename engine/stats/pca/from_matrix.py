"""The PCA of a correlation or covariance matrix. It has eigenvalues and weights, but no rows."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError, Notice, Remedy
from engine.core.progress import Progress
from engine.core.recipe import Recipe, RowSet, StepSettings
from engine.core.table import NumberColumn, Table
from engine.core.text import Plural, Text, number
from engine.stats.pca.model import PcaModel
from engine.stats.pca.solver import Weights, signs
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.scaling import SCALINGS, Scaler
from engine.stats.prepare.steps import is_table_step
from engine.stats.prepare.steps.matrix import OBSERVATIONS, no_rows
from engine.stats.prepare.transform import Transform
from engine.stats.validation.dependence import Dependence

# Eigenvalues within this share of the largest are the rounding error of the decomposition, of either sign.
NULL_SHARE = 1e-12
# Either number of simulations has an exact 95% quantile. Those of a large matrix are slow, and vary little.
REPEATS, FEWEST_REPEATS, MANY_VARIABLES = 199, 19, 100


def matrix_of(table: Table, variables: Sequence[NumberColumn]) -> Matrix:
    """Return these variables' rows and columns of the table that the step left: (p, p)."""
    rows = {name: row for row, name in enumerate(table.columns[0].texts(slice(None)))}
    if any(column.name not in rows for column in variables):
        raise InputError(Text("Another step has changed the matrix's rows or columns: remove that step."))
    own = [rows[column.name] for column in variables]
    return np.array([column.values[own] for column in variables])


def variance_power(recipe: Recipe) -> float:
    """Return the power of its variance by which the scaling divides a variable."""
    rule = SCALINGS[recipe.scaling]
    if rule.rows or (rule.spread and not rule.spread.power):
        raise InputError(no_rows().message, Remedy(Text("Use z-scores"), recipe={"scaling": "zscore"}))
    return rule.spread.power if rule.spread else 0


def fit_matrix(
    table: Table, variables: Sequence[NumberColumn], recipe: Recipe, step: StepSettings
) -> tuple[PcaModel, list[Notice]]:
    """Scale the matrix as its variables would have been, and decompose it."""
    if unusable := [each for each in recipe.steps if each.enabled and not is_table_step(each)]:
        others = tuple(each for each in recipe.steps if each not in unusable)
        raise InputError(no_rows().message, Remedy(Text("Remove the step"), recipe={"steps": others}))
    if len(recipe.excluded):
        raise InputError(no_rows().message, Remedy(Text("Bring them back"), recipe={"excluded": RowSet()}))
    matrix = matrix_of(table, variables)
    spread = matrix.diagonal() ** variance_power(recipe)
    scaled = matrix / np.outer(spread, spread)
    values, vectors = np.linalg.eigh(scaled)
    null = NULL_SHARE * values[-1]
    real = np.flatnonzero(values > null)[::-1]
    weights = vectors[:, real] * signs(vectors[:, real], recipe.sign_rule)
    # The means are not known, and nothing that needs them is offered.
    means = np.full(len(variables), np.nan)
    model = PcaModel(
        tuple(column.name for column in variables),
        tuple(column.id for column in variables),
        OBSERVATIONS.of(step.values) or 0,
        Pipeline(recipe, variables, (), None, Transform((), None, recipe.ddof)),
        Scaler(means, spread, means),
        values[real],
        Weights(weights),
        scaled.diagonal(),
        0,
    )
    if not (negative := int(np.count_nonzero(values < -null))):
        return model, []
    why = Plural(
        "no data have exactly this matrix, so look for a typing error, rounding or pairwise deletion. "
        "{n:,} negative eigenvalue ({least}) is left out, also of the shares of the variance.",
        "no data have exactly this matrix, so look for a typing error, rounding or pairwise deletion. "
        "{n:,} negative eigenvalues (down to {least}) are left out, also of the shares of the variance.",
        negative,
        least=number(float(values[0])),
    )
    return model, [Notice(Text("The matrix is not positive semi-definite"), why, urgent=True)]


def assumed_rows(model: PcaModel) -> Dependence:
    """Return what tests may assume of the rows that the matrix was computed from."""
    if not model.count:
        obstacle = Text(
            "A matrix does not say how many rows it came from, which Bartlett's test and parallel analysis "
            "need. Give that number under Observations on the Prepare page, or as --step matrix=N."
        )
        return Dependence(0, obstacle=obstacle)
    assumption = Text(
        "The matrix is taken to come from {n:,} independent, normal rows. "
        "Without the rows themselves there is no bootstrap, and so no verdict on each component.",
        n=model.count,
    )
    return Dependence(model.count, assumption=assumption)


def normal_noise(model: PcaModel, power: float, random: np.random.Generator, progress: Progress) -> Matrix:
    """Return the shares of the variance in simulations of unrelated normal variables: (repeats, p).

    Horn (1965), Psychometrika 30. Bartlett's (1933) decomposition gives their cross-product without any rows.
    """
    size, freedom = len(model.features), model.count - 1
    deviations = np.sqrt(model.variances) * model.scaler.spread
    shares = np.zeros((REPEATS if size <= MANY_VARIABLES else FEWEST_REPEATS, size))
    for done, own in enumerate(shares):
        progress(done / len(shares))
        root = np.triu(random.normal(size=(min(size, freedom), size)), 1)
        np.fill_diagonal(root, np.sqrt(random.chisquare(freedom - np.arange(len(root)))))
        root *= deviations
        root /= np.square(root).sum(axis=0) ** power
        own[:] = np.linalg.eigvalsh(root.T @ root)[::-1] / np.square(root).sum()
    return shares
