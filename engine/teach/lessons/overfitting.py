"""The training and held-out error of least squares, as columns of pure noise are added to a table.

Groups are predicted by regression on an indicator matrix: Hastie, Tibshirani and Friedman (2009), The
Elements of Statistical Learning, section 4.2.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe, Role
from engine.core.table import Column, NumberColumn, Table, role_of
from engine.core.text import Text, shorten

# With many more rows to learn from, it would take thousands of columns to show the same effect.
MOST_TRAINING, MOST_HELD_OUT, MOST_VARIABLES, MOST_GROUPS = 100, 300, 20, 20
# Fewer rows leave no room for noise columns. The splits smooth the curves, and need only a sample of rows.
FEWEST_ROWS, SPLITS, SAMPLED_ROWS = 20, 30, 5000
MOST_NOISE = MOST_TRAINING


@dataclass(frozen=True, eq=False)
class ErrorCurves:
    """The errors with 0, 1, 2 and more noise columns, averaged over random splits."""

    training: Vector
    held_out: Vector
    # The held-out error of the intercept alone.
    baseline: float
    # Whether the errors are misclassification rates, not mean squared errors over the variance.
    is_classification: bool
    training_rows: int
    held_out_rows: int
    variables: int


def possible_targets(table: Table, recipe: Recipe) -> list[Column]:
    """Groups come first, then variables from the last: that is where a table usually has its outcome."""
    groups = [c for c in table.with_role(recipe, Role.GROUP) if 1 < len(c.levels.names) <= MOST_GROUPS]
    return [*groups, *reversed(table.with_role(recipe, Role.VARIABLE))]


def errors_with_noise(
    table: Table, recipe: Recipe, target: Column, progress: Progress = no_progress
) -> ErrorCurves:
    x, y, is_classification = _complete_rows(table, recipe, target)
    training = min(len(x) // 2, MOST_TRAINING)
    x = x[:, : training // 2]
    # Least squares fits any target exactly once there are as many columns as rows; stop short of that.
    noise = training - x.shape[1] - 4
    random, sums = np.random.RandomState(recipe.seed), np.zeros((2, 1 + x.shape[1] + noise))
    for split in range(SPLITS):
        progress(split / SPLITS)
        rows = random.permutation(len(x))[: training + MOST_HELD_OUT]
        design = np.hstack([np.ones((len(rows), 1)), x[rows], random.standard_normal((len(rows), noise))])
        predicted, observed = nested_predictions(design, y[rows], training), y[rows][:, None]
        if is_classification:
            misses = (predicted.argmax(axis=2) != observed.argmax(axis=2)).astype(float)
        else:
            misses = ((predicted - observed) ** 2)[..., 0]
        sums += misses[:training].mean(axis=0), misses[training:].mean(axis=0)
    means = sums / SPLITS
    curves = means[:, x.shape[1] :]
    return ErrorCurves(
        curves[0],
        curves[1],
        float(means[1, 0]),
        is_classification,
        training,
        len(rows) - training,
        x.shape[1],
    )


def nested_predictions(design: Matrix, y: Matrix, training: int) -> Matrix:
    """Fit the first rows on the first 1, 2, 3… columns, and predict every row: (n, p), (n, t) -> (n, p, t).

    Each column is made orthogonal to those before it, so each adds one term to the prediction.
    """
    basis = np.zeros_like(design)
    for index, column in enumerate(design.T):
        rest = column - basis @ (column[:training] @ basis[:training])
        # A column that repeats earlier ones in the training rows adds nothing.
        if (length := np.linalg.norm(rest[:training])) > 1e-7 * np.linalg.norm(column[:training]):
            basis[:, index] = rest / length
    return np.cumsum(basis[:, :, None] * (basis[:training].T @ y[:training]), axis=1)


def _complete_rows(table: Table, recipe: Recipe, target: Column) -> tuple[Matrix, Matrix, bool]:
    """Return z-scored variables, and the target as z-scores or as one column of 0 and 1 for each group."""
    variables = [
        column
        for column in table.with_role(recipe, Role.VARIABLE)
        if isinstance(column, NumberColumn) and column is not target and 2 * column.missing < len(table)
    ][:MOST_VARIABLES]
    if not variables:
        raise InputError(Text("There is no variable to predict {name} from.", name=shorten(target.name)))
    if isinstance(target, NumberColumn) and role_of(target, recipe) != Role.GROUP:
        outcome, is_classification = target.values, False
    else:
        outcome, is_classification = np.where(target.levels.codes < 0, np.nan, target.levels.codes), True
    usable = ~np.isnan(outcome) & ~recipe.excluded.mask(table.row_ids)
    for column in variables:
        usable &= ~np.isnan(column.values)
    if (count := int(usable.sum())) < FEWEST_ROWS:
        raise InputError(
            Text("This needs {least} complete rows, and the table has {n}.", least=FEWEST_ROWS, n=count)
        )
    rows = np.flatnonzero(usable)
    if count > SAMPLED_ROWS:
        rows = np.random.default_rng(recipe.seed).choice(rows, SAMPLED_ROWS, replace=False)
    x, y = np.array([column.values[rows] for column in variables]).T, outcome[rows, None]
    if (distinct := len(np.unique(y))) < 2 or (is_classification and distinct > MOST_GROUPS):
        raise InputError(
            Text("{name} must vary, and have {n} groups at most.", name=shorten(target.name), n=MOST_GROUPS)
        )
    return (
        _standard(x),
        (y == np.unique(y)).astype(float) if is_classification else _standard(y),
        is_classification,
    )


def _standard(values: Matrix) -> Matrix:
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.where(np.ptp(values, axis=0) > 0, centred.std(axis=0), np.inf))
