"""The result tables of a PCA. Each raises InputError, with the reason, where it does not apply."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Period, Recipe
from engine.core.table import Levels
from engine.core.text import Text
from engine.present.charts.outlines import FEWEST_FOR_ELLIPSE, MOST_OUTLINES, radius
from engine.present.pca.control_chart import alarm_table, chart_table
from engine.present.pca.summary import sorted_by_component
from engine.present.pca.verdicts import retention_rules, verdicts
from engine.present.result_table import Cells, ResultTable, cells_at, labelled, words
from engine.stats.pca import factors, groups, limits, outliers, quality, supplementary
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.stats.pca.monitoring import Alarms, find_alarms, monitor
from engine.stats.pca.new_rows import labelling_recipe
from engine.stats.pca.resampling import row_dependence
from engine.stats.pca.result import PcaResult
from engine.stats.pca.retention import broken_stick
from engine.stats.pca.rotation import FactorRotation
from engine.stats.pca.solution import Solution
from engine.stats.pca.stability import ComponentStability, assess
from engine.stats.pca.supplementary import grouping_columns

Columns = list[tuple[str, Cells]]
# These tables grow with the square of the variables, or with variables times groups.
MOST_CORRELATED, MOST_PROFILED_CELLS = 1000, 1_000_000
# As many outliers, and variables for each, as anyone would look through.
MOST_EXPLAINED_ROWS, MOST_EXPLAINED_VARIABLES = 100, 3


@dataclass(frozen=True, eq=False)
class ExportContext:
    """A fitted PCA, and the settings that its tables and its report are made with."""

    result: PcaResult
    recipe: Recipe
    # The level of the outlier limits and the ellipses.
    level: float = DEFAULT_LEVEL
    # The rows of another table, placed on the same model.
    new: PcaResult | None = None
    progress: Progress = no_progress
    # The share of the variance for the threshold rule.
    threshold: float = DEFAULT_SHARE
    # The period whose alarms are listed; by default all.
    alarm_period: Period | None = None
    # Shared with the copies that `replace` makes, so that the resampling runs once.
    _assessed: list[ComponentStability] = field(default_factory=list)

    @property
    def stability(self) -> ComponentStability:
        if not self._assessed:
            self._assessed.append(assess(self.result, self.recipe, self.progress))
        return self._assessed[0]

    @property
    def kept(self) -> range:
        return range(self.result.model.kept)

    @property
    def variables(self) -> tuple[str, Cells]:
        return "variable", words(self.result.model.features)

    def by_component(
        self, matrix: Matrix, prefix: str = "", rotated: bool = False
    ) -> list[tuple[str, Vector]]:
        name = self.result.model.name
        return [(prefix + name(index, rotated), values) for index, values in enumerate(matrix.T)]

    @cached_property
    def distances(self) -> outliers.Distances:
        return outliers.distances(self.result, self.level, self.progress)

    @cached_property
    def alarms(self) -> Alarms:
        return find_alarms(
            monitor(self.result, self.recipe, self.new, self.level, self.progress), self.alarm_period
        )

    def distances_of(self, placed: PcaResult) -> outliers.Distances:
        """Return T² and Q of rows that were not in the fit."""
        return outliers.new_distances(self.result, self.recipe, placed, self.level, self.progress)


def by_row(
    name: str, result: PcaResult, recipe: Recipe, columns: Iterable[tuple[str, Vector]]
) -> ResultTable:
    """`columns` have a value for each row used. The rows that were left out are blank."""
    aligned = [(title, result.aligned(values)) for title, values in columns]
    return labelled(name, result.table, recipe, aligned)


def scores(context: ExportContext) -> ResultTable:
    columns = zip(
        map(context.result.model.name, context.kept), context.result.score_columns(context.kept), strict=True
    )
    return by_row("scores", context.result, context.recipe, columns)


def weights(context: ExportContext) -> ResultTable:
    return ResultTable(
        "weights", [context.variables, *context.by_component(context.result.model.weights_of(context.kept))]
    )


def variance(result: PcaResult) -> ResultTable:
    model = result.model
    columns: list[tuple[str, Cells]] = [
        ("component", words([model.name(index) for index in range(model.rank)])),
        ("eigenvalue", model.eigenvalues),
        ("explained_ratio", model.explained),
        ("cumulative_ratio", model.cumulative),
    ]
    return ResultTable("variance", columns)


def scaled(context: ExportContext) -> ResultTable:
    result, model = context.result, context.result.model
    values = model.scaler.scaled(result.inputs)
    return by_row("scaled", result, context.recipe, zip(model.features, values.T, strict=True))


def reconstruction(context: ExportContext) -> ResultTable:
    result, model = context.result, context.result.model
    rebuilt = (model.weights_of(context.kept) @ result.scores(progress=context.progress).T).T
    rebuilt *= model.scaler.spread
    rebuilt += model.scaler.mean
    values = model.pipeline.transform.inverse(rebuilt, result.values)
    return by_row("reconstruction", result, context.recipe, zip(model.features, values.T, strict=True))


def loadings(context: ExportContext) -> ResultTable:
    values = context.result.model.reported_loadings(context.kept, context.recipe)
    return ResultTable("loadings", [context.variables, *context.by_component(values)])


def variable_quality(context: ExportContext) -> ResultTable:
    correlations = quality.variable_correlations(context.result.model, context.kept)
    columns = [
        context.variables,
        *context.by_component(correlations, "correlation_"),
        *context.by_component(np.square(correlations), "cos2_"),
        ("cos2_kept", np.square(correlations).sum(axis=1)),
        *context.by_component(
            quality.variable_contributions(context.result.model, context.kept), "contribution_"
        ),
    ]
    return ResultTable("variable_quality", columns)


def row_quality(context: ExportContext) -> ResultTable:
    result = context.result
    distances = quality.squared_distances(result, context.progress)
    columns = [
        ("distance", np.sqrt(distances)),
        *context.by_component(quality.row_cos2(result, distances), "cos2_"),
        *context.by_component(quality.row_contributions(result), "contribution_"),
    ]
    return by_row("row_quality", result, context.recipe, columns)


def _distance_columns(found: outliers.Distances) -> list[tuple[str, Vector]]:
    columns = [("T2", found.t2), ("beyond_T2_limit", found.beyond_t2.astype(float))]
    return columns + (
        [] if found.q is None else [("Q", found.q), ("beyond_Q_limit", found.beyond_q.astype(float))]
    )


def _adjustment(result: PcaResult) -> str:
    """How the names begin of the T² and Q that are judged, where those are not the textbook ones."""
    return "held_out" if outliers.is_judged_held_out(result.model) else "adjusted"


def outlying_rows(context: ExportContext) -> ResultTable:
    found, columns = context.distances, dict(_distance_columns(context.distances))
    if not outliers.is_textbook(context.result):
        fitted = outliers.fitted_distances(context.result, context.level, context.progress)
        kind = _adjustment(context.result)
        columns |= {"T2": fitted.t2, f"{kind}_T2": found.t2}
        if fitted.q is not None and found.q is not None:
            columns |= {"Q": fitted.q, f"{kind}_Q": found.q}
    return by_row("outliers", context.result, context.recipe, list(columns.items()))


def outlier_causes(context: ExportContext) -> ResultTable:
    result, found = context.result, context.distances
    worst = found.worst(MOST_EXPLAINED_ROWS)
    if not len(worst):
        raise InputError(Text("No row is beyond a limit."))
    lines = []
    for index in worst.tolist():
        beyond = found.beyond_t2[index], found.beyond_q[index]
        for which, parts in enumerate(outliers.contributions(result, result, np.array([index]))):
            for variable in np.argsort(-parts, kind="stable")[: MOST_EXPLAINED_VARIABLES * beyond[which]]:
                numbers = result.values[index, variable], parts[variable], parts[variable] / parts.sum()
                lines.append([result.rows[index] + 1, which, variable, *numbers])
    rows, statistics, variables, *by_title = np.array(lines).T
    columns: Columns = [
        ("row", rows),
        ("statistic", Levels(statistics.astype(int), ["T2", "Q"])),
        ("variable", Levels(variables.astype(int), result.model.features)),
        *zip(["value", "part", "share"], by_title, strict=True),
    ]
    return ResultTable("outlier_causes", columns)


def outlier_limits(context: ExportContext) -> ResultTable:
    context.result.require_rows()
    model = context.result.model
    new_t2, new_q = outliers.new_limits(context.result, context.recipe, context.level, context.progress)
    named = {
        "T2": limits.t2_limit(model.count, model.kept, context.level),
        "T2_new_rows": new_t2,
        "Q": limits.q_limit(model, context.level),
        "Q_new_rows": new_q,
    }
    if not outliers.is_textbook(context.result):
        kind = _adjustment(context.result)
        named |= {f"{kind}_T2": context.distances.t2_limit, f"{kind}_Q": context.distances.q_limit}
    found = {name: limit for name, limit in named.items() if limit}
    columns: Columns = [
        ("statistic", words(list(found))),
        ("level", np.full(len(found), context.level)),
        ("limit", np.array([limit.value for limit in found.values()])),
        ("method", words([str(limit.method) for limit in found.values()])),
    ]
    return ResultTable("outlier_limits", columns)


def _placed(name: str, placed: PcaResult, recipe: Recipe, context: ExportContext) -> ResultTable:
    found = context.distances_of(placed)
    cos2 = quality.row_cos2(placed, quality.squared_distances(placed))
    columns = [
        *context.by_component(placed.scores()),
        *_distance_columns(found),
        *context.by_component(cos2, "cos2_"),
    ]
    columns += Solution(placed.model).columns(placed) if placed.model.rotation else []
    return by_row(name, placed, recipe, columns)


def applied(context: ExportContext) -> ResultTable:
    if context.new is None:
        raise InputError(Text("No other file has been placed on this model."))
    return _placed(
        "applied", context.new, labelling_recipe(context.new.model.pipeline, context.new.table), context
    )


def alarms(context: ExportContext) -> ResultTable:
    return alarm_table(context.alarms, context.progress)


def control_chart(context: ExportContext) -> ResultTable:
    return chart_table(context.alarms.monitoring)


def supplementary_rows(context: ExportContext) -> ResultTable:
    placed = supplementary.excluded_rows(context.result, context.recipe, context.progress)
    if placed is None:
        raise InputError(
            Text("Rows that you exclude from the fit are placed here, if they have the values for it.")
        )
    whole, rows = _placed("supplementary_rows", placed, context.recipe, context), placed.rows
    return ResultTable(
        whole.name,
        [
            ("row", (rows + 1).astype(float)),
            *((title, cells_at(cells, rows)) for title, cells in whole.columns),
        ],
    )


def supplementary_variables(context: ExportContext) -> ResultTable:
    columns = supplementary.supplementary_variables(context.result, context.recipe)
    if not columns:
        raise InputError(Text("Every numeric column is in the fit. Untick one to make it supplementary."))
    correlations = supplementary.correlations_of(context.result, columns, len(context.kept), context.progress)
    numbers = [
        *context.by_component(correlations, "correlation_"),
        *context.by_component(np.square(correlations), "cos2_"),
    ]
    return ResultTable("supplementary_variables", [("variable", words([c.name for c in columns])), *numbers])


def _no_groups() -> InputError:
    return InputError(Text("The table has no group column. Save a selection or k-means clusters as one."))


def supplementary_groups(context: ExportContext) -> ResultTable:
    columns = supplementary.grouping_columns(context.result, context.recipe)
    if not columns:
        raise _no_groups()
    found, dependence = [], row_dependence(context.result, context.recipe)
    for done, column in enumerate(columns):
        context.progress(done / len(columns))
        found.append(supplementary.group_centres(context.result, column, dependence))
    owners = np.repeat(np.arange(len(columns)), [len(centres.names) for centres in found])
    numbers: Columns = [
        ("column", Levels(owners, [column.name for column in columns])),
        ("group", words([name for centres in found for name in centres.names])),
        ("rows", np.concatenate([centres.sizes for centres in found]).astype(float)),
        *context.by_component(np.vstack([centres.scores for centres in found])),
        *context.by_component(np.vstack([centres.cos2 for centres in found]), "cos2_"),
        *context.by_component(np.vstack([centres.v_test for centres in found]), "v_test_"),
    ]
    return ResultTable("supplementary_groups", numbers)


def group_profiles(context: ExportContext) -> ResultTable:
    result, features = context.result, context.result.model.features
    columns, budget = [], MOST_PROFILED_CELLS
    for column in supplementary.grouping_columns(result, context.recipe):
        if (size := len(column.levels.names) * len(features)) <= budget:
            columns.append(column)
            budget -= size
    if not columns:
        raise _no_groups()
    owners, names, orders, numbers = [], [], [], []
    for owner, column in enumerate(columns):
        levels = column.levels
        found = groups.contrasts(result, levels.codes[result.rows], len(levels.names), context.progress)
        for name, contrast in zip(levels.names, found, strict=True):
            owners.append(owner)
            names.append(name)
            orders.append(contrast.ranked)
            numbers.append(np.array([contrast.inside, contrast.outside, contrast.effect])[:, orders[-1]])
    profile: Columns = [
        ("column", Levels(np.repeat(owners, len(features)), [column.name for column in columns])),
        ("group", Levels(np.repeat(np.arange(len(names)), len(features)), names)),
        ("variable", Levels(np.concatenate(orders), features)),
    ]
    titles = ["mean_in_group", "mean_in_others", "difference_in_sd"]
    return ResultTable("group_profiles", [*profile, *zip(titles, np.hstack(numbers), strict=True)])


def associations(context: ExportContext) -> ResultTable:
    found = supplementary.associations(context.result, context.recipe, len(context.kept), context.progress)
    columns: Columns = [
        ("column", words(found.names)),
        *context.by_component(found.r_squared, "r2_"),
        *context.by_component(found.adjusted, "adjusted_r2_"),
        *context.by_component(found.p_values, "p_"),
        *context.by_component(found.effective_rows, "effective_rows_"),
    ]
    return ResultTable("associations", columns)


def correlations(context: ExportContext) -> ResultTable:
    model = context.result.model
    if len(model.features) > MOST_CORRELATED:
        raise InputError(Text("Correlations are listed for at most {n:,} variables.", n=MOST_CORRELATED))
    matrix = quality.correlation_matrix(model, np.arange(len(model.features)))
    return ResultTable("correlations", [context.variables, *zip(model.features, matrix, strict=True)])


def _rotation(context: ExportContext, name: str) -> FactorRotation:
    if (rotation := context.result.model.rotation) is None or context.recipe.rotation != name:
        raise InputError(Text("This rotation is off. Choose it under Variables."))
    return rotation


def rotated_loadings(name: str, context: ExportContext) -> ResultTable:
    found = _rotation(context, name)
    columns = [*context.by_component(found.pattern, rotated=True), ("communality", found.communalities)]
    return ResultTable(f"{name}_loadings", [context.variables, *columns])


def sorted_loadings(context: ExportContext) -> ResultTable:
    name = context.recipe.rotation
    order, whole = (
        np.array(sorted_by_component(_rotation(context, name).pattern)),
        rotated_loadings(name, context),
    )
    return ResultTable("sorted_loadings", [(title, cells_at(cells, order)) for title, cells in whole.columns])


def rotated_scores(name: str, context: ExportContext) -> ResultTable:
    _rotation(context, name)
    result = context.result
    return by_row(f"{name}_scores", result, context.recipe, Solution(result.model).columns(result))


def oblimin_structure(context: ExportContext) -> ResultTable:
    columns = context.by_component(_rotation(context, "oblimin").structure, rotated=True)
    return ResultTable("oblimin_structure", [context.variables, *columns])


def rotated_variance(context: ExportContext) -> ResultTable:
    found, solution = _rotation(context, context.recipe.rotation), Solution(context.result.model)
    columns: Columns = [
        ("component", words(list(map(solution.name, context.kept)))),
        ("variance", found.variances),
        ("explained_ratio", solution.explained[context.kept]),
    ]
    if context.recipe.rotation == "oblimin":
        columns += context.by_component(found.correlations, "correlation_", rotated=True)
    return ResultTable("rotated_variance", columns)


def adequacy(context: ExportContext) -> ResultTable:
    found, features = (
        factors.adequacy(context.result, context.recipe, context.progress),
        context.result.model.features,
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
    return ResultTable("adequacy", columns)


def component_verdicts(context: ExportContext) -> ResultTable:
    model, stability = context.result.model, context.stability
    found = verdicts(context.result, context.recipe, stability)
    judged = len(found)
    components: Columns = [
        ("component", words([model.name(index) for index in range(judged)])),
        ("explained_ratio", model.explained[:judged]),
        ("noise_ratio", stability.noise[:judged]),
        ("broken_stick_ratio", broken_stick(model)[:judged]),
        ("swing_degrees", stability.bootstrap_angle),
        ("heaviest_row", (stability.top_row + 1).astype(float)),
        ("heaviest_row_share", stability.top_share),
        ("verdict", words([verdict.kind for verdict in found])),
        ("sentence", words([str(verdict.sentence) for verdict in found])),
        ("tested_ratio", stability.tested[:judged]),
        (
            "assumption",
            words([str(stability.dependence.obstacle or stability.dependence.assumption)] * judged),
        ),
    ]
    return ResultTable("verdicts", components)


def component_counts(context: ExportContext) -> ResultTable:
    counts = retention_rules(context.result.model, context.stability, context.threshold)
    suggested: Columns = [
        ("rule", words([rule.key for rule in counts])),
        ("components", np.array([rule.count for rule in counts], float)),
        ("title", words([str(rule.title) for rule in counts])),
    ]
    return ResultTable("component_counts", suggested)


def ellipses(context: ExportContext) -> ResultTable:
    """The ellipses of every group on the first two components, as centres, covariances and radii."""
    result, lines, owners, names = context.result, [], [], []
    if result.model.rank < 2:
        raise InputError(Text("Ellipses need two components."))
    points = result.scores([0, 1]).T
    for column in grouping_columns(result, context.recipe):
        codes = column.levels.codes[result.rows]
        sizes = np.bincount(codes + 1)[1:]
        for code in np.flatnonzero(sizes >= FEWEST_FOR_ELLIPSE)[:MOST_OUTLINES]:
            own, size = points.compress(codes == code, axis=1), int(sizes[code])
            radii = [radius(kind, size, context.level) for kind in ("data", "prediction", "mean")]
            lines.append([size, *own.mean(axis=1), *np.cov(own)[np.triu_indices(2)], context.level, *radii])
            owners.append(column.name)
            names.append(column.levels.names[code])
    titles = ["rows", "PC1", "PC2", "variance_PC1", "covariance", "variance_PC2", "level"]
    titles += ["data_radius", "prediction_radius", "mean_radius"]
    if not lines:
        raise _no_groups()
    values = zip(titles, np.array(lines).T, strict=True)
    return ResultTable("ellipses", [("column", words(owners)), ("group", words(names)), *values])
