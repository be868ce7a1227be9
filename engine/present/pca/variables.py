"""What the components mean: weights, loadings, correlations and the correlation circle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import new_column, with_columns
from engine.core.table import Table
from engine.core.text import tr
from engine.present.charts.cloud import Arrows, Cloud
from engine.present.charts.colouring import plain
from engine.present.charts.lines import LineChart
from engine.present.charts.outlines import Outline, ellipse
from engine.present.charts.variables import BarChart, BarColumn, HeatMap, column_axis, spectrum_chart
from engine.present.pca.biplot import (
    arrow_count,
    at_least_flat,
    distinct_first,
    shown_components,
    strongest_variables,
    variance_note,
)
from engine.present.pca.summary import rotation_method, sorted_by_component
from engine.present.result_table import ResultTable, words
from engine.stats.pca.model import PcaModel
from engine.stats.pca.quality import correlation_matrix, variable_correlations
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import Solution
from engine.stats.pca.supplementary import correlations_of, supplementary_variables
from engine.stats.prepare.steps.lineage import source_of, source_positions

# More rows of a heat map, curves or arrows than these cannot be told apart.
MOST_IN_HEAT_MAP, MOST_CURVES, FAINT_IN_CIRCLE, MOST_SUPPLEMENTARY = 400, 6, 300, 12


def weights_chart(model: PcaModel, wanted: Sequence[int]) -> BarChart | LineChart:
    """Curves for a spectrum or other ordered columns, and otherwise bars. A rotation shows its loadings."""
    shown = shown_components(model, wanted)
    solution = Solution(model)
    rotated = solution.any_rotated(shown)
    weights = solution.loadings(shown) if rotated else model.weights_of(shown)
    spec = "z.2f" if np.abs(weights).max() > 0.2 else "z.3f"
    columns = [
        BarColumn(solution.name(each), values, spec=spec)
        for each, values in zip(shown, weights.T, strict=True)
    ]
    if curves := spectrum_chart(
        model.features,
        weights,
        [str(each.heading) for each in columns],
        tr("Loading") if rotated else tr("Weight"),
    ):
        return replace(curves, note=variance_note(model, shown))
    order = (
        np.array(sorted_by_component(weights)) if rotated else strongest_variables(model, shown, len(weights))
    )
    return BarChart(model.features, order, columns, diverging=True, note=variance_note(model, shown))


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The weights or the loadings of the kept components: (p, k)."""

    variables: tuple[str, ...]
    components: list[str]
    values: Matrix
    title: str
    meaning: str
    communalities: Vector | None = None

    def sheet(self) -> ResultTable:
        columns = list(zip(self.components, self.values.T, strict=True))
        columns += [] if self.communalities is None else [("communality", self.communalities)]
        return ResultTable(self.title, [("variable", words(self.variables)), *columns])

    def heat(self) -> HeatMap:
        shown = _for_heat_map(self.values)
        names = [self.variables[index] for index in shown.tolist()]
        return HeatMap(
            names,
            self.components,
            self.values[shown],
            float(np.abs(self.values).max()),
            _caption(len(shown), len(self.variables)),
        )

    def chart(self) -> HeatMap | LineChart:
        """Curves for a spectrum, and otherwise a heat map."""
        first = slice(MOST_CURVES)
        return (
            spectrum_chart(self.variables, self.values[:, first], self.components[first], self.title)
            or self.heat()
        )


def coefficients(model: PcaModel, recipe: Recipe, loadings: bool) -> Coefficients:
    """A rotation turns the loadings. The weights always stay those of the PCA."""
    kept = range(model.kept)
    names = list(map(model.name, kept))
    if not loadings:
        meaning = tr("Unit eigenvectors: how much of each scaled variable goes into a component.")
        return Coefficients(model.features, names, model.weights_of(kept), tr("Weight"), meaning)
    if rotation := model.rotation:
        pattern, names = rotation.pattern, list(map(Solution(model).name, kept))
        # A spectrum keeps its order, since it is drawn as curves.
        order = list(range(len(pattern))) if column_axis(model.features) else sorted_by_component(pattern)
        variables, meaning = tuple(model.features[row] for row in order), rotation_method(recipe)
        return Coefficients(
            variables, names, pattern[order], tr("Loading"), meaning, rotation.communalities[order]
        )
    if recipe.loadings_are_weights:
        meaning = tr("Under the convention in use, loadings are the unit eigenvectors themselves.")
    else:
        meaning = tr("Weights times the square root of the eigenvalue. For z-scores, these are correlations.")
    return Coefficients(model.features, names, model.reported_loadings(kept, recipe), tr("Loading"), meaning)


def with_score_columns(result: PcaResult, recipe: Recipe) -> tuple[Table, Recipe]:
    """Add the kept scores on show to the source table, as supplementary columns that stay out of the fit."""
    source, positions, columns = source_of(result.table), source_positions(result.table), []
    for name, scores in Solution(result.model).columns(result):
        values = result.aligned(scores)
        values = values if positions is None else np.append(values, np.nan)[positions]
        columns.append(new_column(name, values))
    table = with_columns(source, columns)
    return table, recipe.with_roles({c.id: Role.SUPPLEMENTARY for c in table.columns[len(source.columns) :]})


def correlation_map(result: PcaResult) -> HeatMap:
    model = result.model
    shown = _for_heat_map(model.weights_of(range(model.kept)))
    names = [model.features[index] for index in shown.tolist()]
    if model.eigenvectors.ready == model.rank:
        values = correlation_matrix(model, shown)
    else:
        # One pass over these variables is quicker than the rest of the decomposition.
        with np.errstate(all="ignore"):
            values = np.atleast_2d(np.corrcoef(result.inputs.T[shown] / model.scaler.spread[shown, None]))
    return HeatMap(names, names, values, 1.0, _caption(len(shown), len(model.features)))


def _for_heat_map(coefficients: Matrix) -> Indices:
    """Return every variable in the table's order or, of too many, the strongest of each component in turn.

    Those stand together, by sign, so that the map shows blocks. The strongest overall would all belong to
    whichever component has the fewest variables.
    """
    if len(coefficients) <= MOST_IN_HEAT_MAP:
        return np.arange(len(coefficients))
    ranked = np.argsort(-np.abs(coefficients), axis=0, kind="stable")[:MOST_IN_HEAT_MAP].ravel()
    places = np.sort(np.unique(ranked, return_index=True)[1])[:MOST_IN_HEAT_MAP]
    chosen, owners = ranked[places], places % coefficients.shape[1]
    return chosen[np.lexsort((-coefficients[chosen, owners], owners))]


def _caption(shown: int, total: int) -> str:
    return tr("The strongest {n} of {all:,} variables", n=shown, all=total) if shown < total else ""


def correlation_circle(
    result: PcaResult,
    recipe: Recipe,
    wanted: tuple[int, ...],
    labelled: int | None,
    progress: Progress = no_progress,
) -> Cloud:
    """Each variable's correlations with two components on show: for oblimin, the structure."""
    model = result.model
    components = shown_components(model, wanted[:2])
    solution, count = Solution(model), max(model.kept, max(components) + 1)
    turn = solution.mixing(components) * np.sqrt(model.eigenvalues[:count, None])
    turn /= np.linalg.norm(turn, axis=0)
    titles = list(map(solution.axis_title, components))

    # The correlations with two correlated components are bounded by an ellipse.
    rim = np.linalg.cholesky(turn.T @ turn).astype(float) if len(components) == 2 else np.eye(2)

    def strongest(correlations: Matrix, most: int) -> tuple[list[int], Matrix]:
        tips = np.nan_to_num(correlations) @ turn
        order = distinct_first(tips.T, np.square(tips).sum(axis=1), arrow_count(model, labelled))[:most]
        return order.tolist(), at_least_flat(tips[order].T)

    own, tips = strongest(variable_correlations(model, range(count)), FAINT_IN_CIRCLE)
    others = supplementary_variables(result, recipe)
    extra, extra_tips = strongest(correlations_of(result, others, count, progress), MOST_SUPPLEMENTARY)
    partial = tr("Arrows: correlations, the strongest {n} of {all:,}", n=len(own), all=len(model.features))
    caption = partial if len(own) < len(model.features) else tr("Arrows: correlations")
    return Cloud(
        np.zeros((2, 0)),
        np.zeros(0, np.int64),
        [*titles, ""][:2],
        plain(0),
        Arrows([model.features[index] for index in own], tips, caption, arrow_count(model, labelled)),
        side_arrows=Arrows([others[index].name for index in extra], extra_tips),
        outlines=[Outline(None, ellipse(np.zeros(2), rim), filled=False)],
        keys=[("arrow", tr("Supplementary variables"))] if extra else [],
        note=tr("The kept components are rotated by {name}.", name=recipe.rotation)
        if solution.any_rotated(components)
        else variance_note(model, components),
    ).ready()
