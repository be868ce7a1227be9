"""The figures that interpret a PCA, as sheets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import Levels
from engine.core.text import Text
from engine.present.export.sheets import Cells, Sheet, cells_at, words
from engine.present.export.tables import by_row
from engine.stats.pca import factors, groups, limits, outliers, quality, supplementary
from engine.stats.pca.model import DEFAULT_LEVEL, component_name
from engine.stats.pca.new_rows import labelling_recipe
from engine.stats.pca.result import PcaResult
from engine.stats.validation.resampling import row_dependence

Columns = list[tuple[str, Cells]]
MOST_CORRELATED, MOST_PROFILED_CELLS = 1000, 1_000_000
MOST_BLAMED_ROWS, MOST_BLAMED_VARIABLES = 100, 3


@dataclass(frozen=True, eq=False)
class Inquiry:
    """A result, and what is asked of it."""

    result: PcaResult
    recipe: Recipe
    level: float = DEFAULT_LEVEL
    # The rows of another table, placed on the same model.
    new: PcaResult | None = None
    progress: Progress = no_progress

    @property
    def kept(self) -> range:
        return range(self.result.model.kept)

    @property
    def variables(self) -> tuple[str, Cells]:
        return "variable", words(self.result.model.features)

    @cached_property
    def distances(self) -> outliers.Distances:
        return outliers.distances(self.result, self.level, self.progress)

    def distances_of(self, placed: PcaResult) -> outliers.Distances:
        """Of rows that had no say in the fit."""
        return outliers.new_distances(self.result, self.recipe, placed, self.level, self.progress)


def by_component(
    matrix: Matrix, prefix: str = "", name: Callable[[int], str] = component_name
) -> list[tuple[str, Vector]]:
    return [(prefix + name(index), values) for index, values in enumerate(matrix.T)]


def loadings(asked: Inquiry) -> Sheet:
    values = asked.result.model.reported_loadings(asked.kept, asked.recipe)
    return Sheet("loadings", [asked.variables, *by_component(values)])


def variable_quality(asked: Inquiry) -> Sheet:
    correlations = quality.variable_correlations(asked.result.model, asked.kept)
    columns = [
        asked.variables,
        *by_component(correlations, "correlation_"),
        *by_component(np.square(correlations), "cos2_"),
        ("cos2_kept", np.square(correlations).sum(axis=1)),
        *by_component(quality.variable_contributions(asked.result.model, asked.kept), "contribution_"),
    ]
    return Sheet("variable_quality", columns)


def row_quality(asked: Inquiry) -> Sheet:
    result = asked.result
    distances = quality.squared_distances(result, asked.progress)
    columns = [
        ("distance", np.sqrt(distances)),
        *by_component(quality.row_cos2(result, distances), "cos2_"),
        *by_component(quality.row_contributions(result), "contribution_"),
    ]
    return by_row("row_quality", result, asked.recipe, columns)


def _distance_columns(found: outliers.Distances) -> list[tuple[str, Vector]]:
    columns = [("T2", found.t2), ("beyond_T2_limit", found.beyond_t2.astype(float))]
    return columns + (
        [] if found.q is None else [("Q", found.q), ("beyond_Q_limit", found.beyond_q.astype(float))]
    )


def _adjustment(result: PcaResult) -> str:
    """How the names begin of the T² and Q that are judged, where those are not the textbook ones."""
    return "held_out" if outliers.is_judged_held_out(result.model) else "adjusted"


def outlying_rows(asked: Inquiry) -> Sheet:
    found, columns = asked.distances, dict(_distance_columns(asked.distances))
    if not outliers.is_textbook(asked.result):
        fitted = outliers.fitted_distances(asked.result, asked.level, asked.progress)
        kind = _adjustment(asked.result)
        columns |= {"T2": fitted.t2, f"{kind}_T2": found.t2}
        if fitted.q is not None and found.q is not None:
            columns |= {"Q": fitted.q, f"{kind}_Q": found.q}
    return by_row("outliers", asked.result, asked.recipe, list(columns.items()))


def outlier_causes(asked: Inquiry) -> Sheet:
    result, found = asked.result, asked.distances
    worst = found.worst(MOST_BLAMED_ROWS)
    if not len(worst):
        raise InputError(Text("No row is beyond a limit."))
    lines = []
    for index in worst.tolist():
        beyond = found.beyond_t2[index], found.beyond_q[index]
        for which, parts in enumerate(outliers.contributions(result, result, np.array([index]))):
            for variable in np.argsort(-parts, kind="stable")[: MOST_BLAMED_VARIABLES * beyond[which]]:
                figures = result.values[index, variable], parts[variable], parts[variable] / parts.sum()
                lines.append([result.rows[index] + 1, which, variable, *figures])
    rows, statistics, variables, *figures_by_title = np.array(lines).T
    columns: Columns = [
        ("row", rows),
        ("statistic", Levels(statistics.astype(int), ["T2", "Q"])),
        ("variable", Levels(variables.astype(int), result.model.features)),
        *zip(["value", "part", "share"], figures_by_title, strict=True),
    ]
    return Sheet("outlier_causes", columns)


def outlier_limits(asked: Inquiry) -> Sheet:
    model = asked.result.model
    new_t2, new_q = outliers.new_limits(asked.result, asked.recipe, asked.level, asked.progress)
    named = {
        "T2": limits.t2_limit(model.count, model.kept, asked.level),
        "T2_new_rows": new_t2,
        "Q": limits.q_limit(model, asked.level),
        "Q_new_rows": new_q,
    }
    if not outliers.is_textbook(asked.result):
        kind = _adjustment(asked.result)
        named |= {f"{kind}_T2": asked.distances.t2_limit, f"{kind}_Q": asked.distances.q_limit}
    found = {name: limit for name, limit in named.items() if limit}
    columns: Columns = [
        ("statistic", words(list(found))),
        ("level", np.full(len(found), asked.level)),
        ("limit", np.array([limit.value for limit in found.values()])),
        ("method", words([str(limit.method) for limit in found.values()])),
    ]
    return Sheet("outlier_limits", columns)


def _placed(name: str, placed: PcaResult, recipe: Recipe, asked: Inquiry) -> Sheet:
    found = asked.distances_of(placed)
    cos2 = quality.row_cos2(placed, quality.squared_distances(placed))
    columns = [*by_component(placed.scores()), *_distance_columns(found), *by_component(cos2, "cos2_")]
    return by_row(name, placed, recipe, columns)


def applied(asked: Inquiry) -> Sheet:
    if asked.new is None:
        raise InputError(Text("No other file has been placed on this model."))
    return _placed("applied", asked.new, labelling_recipe(asked.new.model.pipeline, asked.new.table), asked)


def supplementary_rows(asked: Inquiry) -> Sheet:
    placed = supplementary.excluded_rows(asked.result, asked.recipe, asked.progress)
    if placed is None:
        raise InputError(
            Text("Rows that you exclude from the fit are placed here, if they have the values for it.")
        )
    whole, rows = _placed("supplementary_rows", placed, asked.recipe, asked), placed.rows
    return Sheet(
        whole.name,
        [
            ("row", (rows + 1).astype(float)),
            *((title, cells_at(cells, rows)) for title, cells in whole.columns),
        ],
    )


def supplementary_variables(asked: Inquiry) -> Sheet:
    columns = supplementary.supplementary_variables(asked.result, asked.recipe)
    if not columns:
        raise InputError(Text("Every numeric column is in the fit. Untick one to make it supplementary."))
    correlations = supplementary.correlations_of(asked.result, columns, len(asked.kept), asked.progress)
    figures = [*by_component(correlations, "correlation_"), *by_component(np.square(correlations), "cos2_")]
    return Sheet("supplementary_variables", [("variable", words([c.name for c in columns])), *figures])


def _no_groups() -> InputError:
    return InputError(Text("The table has no group column. Save a selection or k-means clusters as one."))


def supplementary_groups(asked: Inquiry) -> Sheet:
    columns = supplementary.grouping_columns(asked.result, asked.recipe)
    if not columns:
        raise _no_groups()
    found, dependence = [], row_dependence(asked.result, asked.recipe)
    for done, column in enumerate(columns):
        asked.progress(done / len(columns))
        found.append(supplementary.group_centres(asked.result, column, dependence))
    owners = np.repeat(np.arange(len(columns)), [len(centres.names) for centres in found])
    figures: Columns = [
        ("column", Levels(owners, [column.name for column in columns])),
        ("group", words([name for centres in found for name in centres.names])),
        ("rows", np.concatenate([centres.sizes for centres in found]).astype(float)),
        *by_component(np.vstack([centres.scores for centres in found])),
        *by_component(np.vstack([centres.cos2 for centres in found]), "cos2_"),
        *by_component(np.vstack([centres.v_test for centres in found]), "v_test_"),
    ]
    return Sheet("supplementary_groups", figures)


def group_profiles(asked: Inquiry) -> Sheet:
    result, features = asked.result, asked.result.model.features
    columns, room = [], MOST_PROFILED_CELLS
    for column in supplementary.grouping_columns(result, asked.recipe):
        if (size := len(column.levels.names) * len(features)) <= room:
            columns.append(column)
            room -= size
    if not columns:
        raise _no_groups()
    owners, names, orders, figures = [], [], [], []
    for owner, column in enumerate(columns):
        levels = column.levels
        found = groups.contrasts(result, levels.codes[result.rows], len(levels.names), asked.progress)
        for name, contrast in zip(levels.names, found, strict=True):
            owners.append(owner)
            names.append(name)
            orders.append(contrast.ranked)
            figures.append(np.array([contrast.inside, contrast.outside, contrast.effect])[:, orders[-1]])
    profile: Columns = [
        ("column", Levels(np.repeat(owners, len(features)), [column.name for column in columns])),
        ("group", Levels(np.repeat(np.arange(len(names)), len(features)), names)),
        ("variable", Levels(np.concatenate(orders), features)),
    ]
    titles = ["mean_in_group", "mean_in_others", "difference_in_sd"]
    return Sheet("group_profiles", [*profile, *zip(titles, np.hstack(figures), strict=True)])


def associations(asked: Inquiry) -> Sheet:
    found = supplementary.associations(asked.result, asked.recipe, len(asked.kept), asked.progress)
    columns: Columns = [
        ("column", words(found.names)),
        *by_component(found.r_squared, "r2_"),
        *by_component(found.adjusted, "adjusted_r2_"),
        *by_component(found.p_values, "p_"),
        *by_component(found.effective_rows, "effective_rows_"),
    ]
    return Sheet("associations", columns)


def correlations(asked: Inquiry) -> Sheet:
    model = asked.result.model
    if len(model.features) > MOST_CORRELATED:
        raise InputError(Text("Correlations are listed for at most {n:,} variables.", n=MOST_CORRELATED))
    matrix = quality.correlation_matrix(model, np.arange(len(model.features)))
    return Sheet("correlations", [asked.variables, *zip(model.features, matrix, strict=True)])


def _rotation(asked: Inquiry) -> Matrix:
    if not asked.recipe.varimax:
        raise InputError(Text("Varimax is off. Tick it under Variables."))
    return factors.varimax(asked.result.model, asked.progress)


def varimax_loadings(asked: Inquiry) -> Sheet:
    rotated = asked.result.model.loadings(asked.kept) @ _rotation(asked)
    columns = [
        *by_component(rotated, name=factors.rotated_name),
        ("communality", np.square(rotated).sum(axis=1)),
    ]
    return Sheet("varimax_loadings", [asked.variables, *columns])


def varimax_scores(asked: Inquiry) -> Sheet:
    result, rotation = asked.result, _rotation(asked)
    rotated = result.scores() / np.sqrt(result.model.eigenvalues[: result.model.kept]) @ rotation
    columns = by_component(rotated, name=factors.rotated_name)
    return by_row("varimax_scores", result, asked.recipe, columns)


def adequacy(asked: Inquiry) -> Sheet:
    found, features = (
        factors.adequacy(asked.result, asked.recipe, asked.progress),
        asked.result.model.features,
    )
    assumed = str(found.dependence.obstacle or found.dependence.assumption)
    overall = {
        "KMO": found.kmo,
        "bartlett_chi_square": found.chi_square,
        "bartlett_df": found.degrees_of_freedom,
        "bartlett_p": found.p_value,
    }
    columns: Columns = [
        ("statistic", words([*overall, *["KMO"] * len(features)])),
        ("variable", words([*[""] * len(overall), *features])),
        ("value", np.array([*overall.values(), *found.kmo_by_variable])),
        ("assumption", words([assumed * (name == "bartlett_p") for name in overall] + [""] * len(features))),
    ]
    return Sheet("adequacy", columns)
