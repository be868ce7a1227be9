"""Supplementary variables, groups and rows, which are related to the components but not fitted.

The definitions are those of Lê, Josse and Husson (2008), Journal of Statistical Software 25.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import GROUP_ROLES, LABEL_ROLES, Recipe, Role
from engine.core.reshaping import with_rows
from engine.core.table import Column, NumberColumn, role_of
from engine.core.text import Text
from engine.stats.pca.analysis import project_rows
from engine.stats.pca.quality import share, squares_between
from engine.stats.pca.resampling import Correlogram, row_dependence
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solver import NULL_SHARE
from engine.stats.validation.dependence import Dependence

# A column of more groups than this names the rows.
MOST_GROUPS = 5000


def supplementary_variables(result: PcaResult, recipe: Recipe) -> list[NumberColumn]:
    """The supplementary columns and the numeric labels, unless they are constant."""
    columns = result.table.with_role(recipe, Role.LABEL, Role.SUPPLEMENTARY)
    return [column for column in columns if isinstance(column, NumberColumn) and column.low < column.high]


def grouping_columns(result: PcaResult, recipe: Recipe) -> list[Column]:
    """The groups, and the text labels that repeat. One that names every row would explain everything."""
    return [
        column
        for column in result.table.with_role(recipe, Role.GROUP, *LABEL_ROLES)
        if (role_of(column, recipe) in GROUP_ROLES or not isinstance(column, NumberColumn))
        and 1 < len(column.levels.names) <= min(MOST_GROUPS, len(result.rows) - 1)
    ]


def correlations_with(result: PcaResult, column: NumberColumn, count: int) -> tuple[Vector, int]:
    """Return a column's correlations with the first components, and the number of rows that have it."""
    values = column.values[result.rows]
    seen = np.flatnonzero(~np.isnan(values)) if column.missing else slice(None)
    values = values[seen] / max(abs(column.low), abs(column.high))
    if len(values) < 2 or values.min() == values.max():
        return np.full(count, np.nan), len(values)
    values = values - values.mean()
    values /= np.linalg.norm(values)
    centred = [scores[seen] - scores[seen].mean() for scores in result.score_columns(range(count))]
    products, lengths = np.array([(scores @ values, np.linalg.norm(scores)) for scores in centred]).T
    return share(products, lengths).clip(-1, 1), len(values)


def correlations_of(
    result: PcaResult, columns: list[NumberColumn], count: int, progress: Progress = no_progress
) -> Matrix:
    """Return the correlations of several columns with the first components: (len(columns), count)."""
    found = np.empty((len(columns), count))
    for index, column in enumerate(columns):
        progress(index / len(columns))
        found[index] = correlations_with(result, column, count)[0]
    return found


@dataclass(frozen=True, eq=False)
class GroupCentres:
    """The groups of one column that have rows in the fit. Matrices are (groups, kept components)."""

    names: list[str]
    sizes: Indices
    scores: Matrix
    cos2: Matrix
    # How many standard errors the centre lies from that of as many rows drawn at random.
    v_test: Matrix


def group_centres(result: PcaResult, column: Column, dependence: Dependence) -> GroupCentres:
    model, names = result.model, column.levels.names
    codes = column.levels.codes[result.rows].astype(np.intp) + 1
    sizes = np.bincount(codes, minlength=len(names) + 1)[1:]
    present = np.flatnonzero(sizes)
    sizes = sizes[present]
    sums = [
        np.bincount(codes, values - mean, len(names) + 1)[present + 1]
        for values, mean in zip(result.inputs.T, model.scaler.mean, strict=True)
    ]
    centres = np.array(sums).T / sizes[:, None] / model.scaler.spread
    scores = centres @ model.weights_of(range(model.kept))
    distances = np.square(centres).sum(axis=1, keepdims=True)
    distances[distances < NULL_SHARE * model.eigenvalues[0]] = 0
    chance = np.outer((model.count - sizes) / (model.count - 1) / sizes, model.squares[: model.kept])
    if not dependence.independent:
        correlogram = Correlogram(dependence)
        own = correlogram.of_groups(column.levels.codes[result.rows])
        chance *= correlogram.design_effect(own, _autocorrelations(result, correlogram, model.kept))
    if dependence.on_changes or dependence.obstacle:
        chance[:] = np.nan
    return GroupCentres(
        [names[code] for code in present.tolist()],
        sizes,
        scores,
        share(np.square(scores), distances),
        share(scores, np.sqrt(chance / model.count)),
    )


@dataclass(frozen=True, eq=False)
class Associations:
    """How much of each component each other column accounts for. Matrices are (columns, components)."""

    names: list[str]
    # η² for a column of groups, r² for one of numbers.
    r_squared: Matrix
    # Less what that many groups would account for by chance.
    adjusted: Matrix
    # Of the F test; NaN for series that wander, where it is not valid.
    p_values: Matrix
    # How many independent rows the test is worth.
    effective_rows: Matrix
    # The share of the fitted rows that have a number in the column, or a group with other rows: (columns,).
    coverage: Vector
    # Which columns are supplementary, not groups or labels.
    supplementary: Mask


def _autocorrelations(result: PcaResult, correlogram: Correlogram, count: int) -> Matrix:
    return np.array([*map(correlogram.of_numbers, result.score_columns(range(count)))])


def _pooled_codes(result: PcaResult, column: Column) -> Indices:
    """Put the groups of a single row together in one. Each would explain its own row perfectly."""
    codes = column.levels.codes[result.rows].astype(np.intp)
    is_alone = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] == 1)
    return np.where(is_alone, len(column.levels.names), codes)


def _between_groups(result: PcaResult, codes: Indices, count: int) -> tuple[Vector, int, int]:
    """Return η² on the first components, and the numbers of rows and groups behind it."""
    seen = np.flatnonzero(codes >= 0) if codes.min() < 0 else slice(None)
    codes = codes[seen]
    if not len(codes):
        return np.full(count, np.nan), 0, 0
    parts = [squares_between(codes, scores[seen]) for scores in result.score_columns(range(count))]
    between, total = np.array(parts).T
    return share(between, total).clip(0, 1), len(codes), int(np.count_nonzero(np.bincount(codes)))


def associations(
    result: PcaResult, recipe: Recipe, count: int, progress: Progress = no_progress
) -> Associations:
    from scipy.special import betainc

    groups, numbers = grouping_columns(result, recipe), supplementary_variables(result, recipe)
    names = [column.name for column in (*groups, *numbers)]
    if not names:
        raise InputError(
            Text(
                "The table has no group or label column to set against the components. "
                "To look for a batch effect, join a sample sheet."
            )
        )
    dependence = row_dependence(result, recipe)
    correlogram = Correlogram(dependence)
    of_scores = _autocorrelations(result, correlogram, count)
    explained, design_effects = np.ones((2, len(names), count))
    rows, terms, alone = *np.ones((2, len(names), 1)), np.zeros(len(names))
    for index, column in enumerate(groups):
        progress(index / len(names))
        codes = _pooled_codes(result, column)
        explained[index], rows[index], kinds = _between_groups(result, codes, count)
        terms[index], alone[index] = kinds - 1, np.count_nonzero(codes == len(column.levels.names))
        # Whether the subjects themselves differ is a question about the rows within them.
        if not dependence.independent and role_of(column, recipe) is not Role.SUBJECT:
            design_effects[index] = correlogram.design_effect(correlogram.of_groups(codes), of_scores)
    for index, numeric in enumerate(numbers, len(groups)):
        progress(index / len(names))
        correlations, rows[index] = correlations_with(result, numeric, count)
        explained[index] = np.square(correlations)
        if not dependence.independent:
            own = correlogram.of_numbers(numeric.values[result.rows])
            design_effects[index] = correlogram.design_effect(own, of_scores)
    effective = rows / design_effects
    spare = np.where((terms > 0) & (effective - terms > 1), effective - terms - 1, np.nan)
    adjusted = 1 - (1 - explained) * (effective - 1) / spare
    p_values = betainc(spare / 2, terms / 2, 1 - explained)
    if dependence.on_changes or dependence.obstacle:
        p_values[:] = np.nan
    supplementary = np.array(
        [role_of(column, recipe) is Role.SUPPLEMENTARY for column in (*groups, *numbers)]
    )
    coverage = (rows[:, 0] - alone) / len(result.rows)
    return Associations(names, explained, adjusted, p_values, effective, coverage, supplementary)


def excluded_rows(result: PcaResult, recipe: Recipe, progress: Progress = no_progress) -> PcaResult | None:
    """Place the rows that the user left out of the fit, or return None if there are none to place."""
    positions = np.flatnonzero(recipe.excluded.mask(result.table.row_ids))
    if not len(positions):
        return None
    try:
        placed = project_rows(result.model, with_rows(result.table, positions), progress)
    except InputError:
        # They may have been excluded for the very values that the logarithm or the scaling refuses.
        return None
    own = replace(placed.require_rows(), rows=positions[placed.rows])
    return replace(placed, table=result.table, placed=own) if len(own.rows) else None
