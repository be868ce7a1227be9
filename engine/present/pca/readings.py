"""The heat maps, curves and rankings of the PCA page, made from a result."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks
from engine.core.notices import InputError
from engine.core.progress import Progress, unwatched
from engine.core.recipe import Recipe
from engine.core.text import Text, number, tr
from engine.present.charts.lines import LineChart
from engine.present.charts.variables import BarChart, BarColumn, HeatMap, spectrum_chart
from engine.present.export.sheets import Sheet, words
from engine.stats.pca import outliers
from engine.stats.pca.factors import rotated_name, varimax
from engine.stats.pca.groups import contrast
from engine.stats.pca.model import Model, component_name
from engine.stats.pca.quality import correlation_matrix
from engine.stats.pca.result import Result
from engine.stats.pca.supplementary import associations

MOST_IN_HEAT_MAP, MOST_CURVES, MOST_ASSOCIATED = 400, 6, 8
# Groups and labels may take as many lines as can all be named; ignored columns only fill up to the fewer.
LEGIBLE_ASSOCIATIONS, ROOMY_ASSOCIATIONS = 10, 7


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The weights or the loadings of the kept components: (p, k)."""

    variables: tuple[str, ...]
    components: list[str]
    values: Matrix
    title: str
    meaning: str

    def sheet(self) -> Sheet:
        return Sheet(
            self.title,
            [("variable", words(self.variables)), *zip(self.components, self.values.T, strict=True)],
        )

    def heat(self) -> HeatMap:
        shown = _for_heat_map(self.values)
        names = [self.variables[index] for index in shown.tolist()]
        return HeatMap(
            names,
            self.components,
            self.values[shown],
            float(np.abs(self.values).max()),
            _part(len(shown), len(self.variables)),
        )

    def chart(self) -> HeatMap | LineChart:
        """Curves for a spectrum, and otherwise a heat map."""
        first = slice(MOST_CURVES)
        return (
            spectrum_chart(self.variables, self.values[:, first], self.components[first], self.title)
            or self.heat()
        )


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


def _part(shown: int, total: int) -> str:
    return tr("The strongest {n} of {all:,} variables", n=shown, all=total) if shown < total else ""


def coefficients(
    model: Model, recipe: Recipe, loadings: bool, progress: Progress = unwatched
) -> Coefficients:
    """Varimax rotates the loadings. The weights always stay those of the PCA."""
    kept = range(model.kept)
    names = list(map(component_name, kept))
    if not loadings:
        meaning = tr("Unit eigenvectors: how much of each scaled variable goes into a component.")
        return Coefficients(model.features, names, model.weights_of(kept), tr("Weight"), meaning)
    if recipe.varimax:
        meaning = tr(
            "Weights times the square root of the eigenvalue, rotated by varimax with Kaiser's normalisation."
        )
        rotated = model.loadings(kept) @ varimax(model, progress)
        return Coefficients(model.features, list(map(rotated_name, kept)), rotated, tr("Loading"), meaning)
    if recipe.loadings_are_weights:
        meaning = tr("Under the convention in use, loadings are the unit eigenvectors themselves.")
    else:
        meaning = tr("Weights times the square root of the eigenvalue. For z-scores, these are correlations.")
    return Coefficients(model.features, names, model.reported_loadings(kept, recipe), tr("Loading"), meaning)


def correlation_heat(result: Result) -> HeatMap:
    model = result.model
    shown = _for_heat_map(model.weights_of(range(model.kept)))
    names = [model.features[index] for index in shown.tolist()]
    if model.eigenvectors.ready == model.rank:
        values = correlation_matrix(model, shown)
    else:
        # One pass over these variables is quicker than the rest of the decomposition.
        with np.errstate(all="ignore"):
            values = np.atleast_2d(np.corrcoef(result.inputs.T[shown] / model.scaler.spread[shown, None]))
    return HeatMap(names, names, values, 1.0, _part(len(shown), len(model.features)))


def association_heat(result: Result, recipe: Recipe, progress: Progress = unwatched) -> HeatMap:
    """A batch effect often lies just past the kept components, so a few more are shown."""
    count = min(max(result.model.kept, 5), result.model.rank, MOST_ASSOCIATED)
    found = associations(result, recipe, count, progress)
    shares = found.adjusted.clip(0)
    # A column that few rows have can match them by chance, and explains nothing of the others.
    strength = np.nan_to_num(shares) @ result.model.explained[:count] * found.coverage
    order = np.argsort(-strength, kind="stable")
    own, extra = order[~found.supplementary[order]], order[found.supplementary[order]]
    order = np.concatenate([own, extra[: max(ROOMY_ASSOCIATIONS - len(own), 2)]])[:LEGIBLE_ASSOCIATIONS]
    caption = tr("Adjusted R²")
    if len(order) < len(found.names):
        caption = tr("Adjusted R², {n} of {all:,} columns", n=len(order), all=len(found.names))
    names = [found.names[index] for index in order.tolist()]
    return HeatMap(names, list(map(component_name, range(count))), shares[order], 1.0, caption, signed=False)


def selection_ranking(result: Result, selection: Mask, progress: Progress = unwatched) -> BarChart:
    found = contrast(result, selection, progress)
    means = [(tr("Selected"), found.inside), (tr("Others"), found.outside)]
    return _ranking(result.model, found.ranked, means, BarColumn(tr("Difference, in SDs"), found.effect))


def _ranking(model: Model, order: Indices, means: list[tuple[str, Vector]], bars: BarColumn) -> BarChart:
    return BarChart(model.features, order, [*(BarColumn(*mean, has_bars=False) for mean in means), bars])


def blame_rankings(
    result: Result, placed: Result, rows: Indices, progress: Progress = unwatched
) -> list[BarChart]:
    """Rank the variables by their part in the T², then in any Q, of some rows. `rows` index `placed.rows`."""
    model = result.model
    if not len(rows):
        raise InputError(Text("Click a row to see which variables make it odd."))
    t2, q = outliers.contributions(result, placed, rows, progress)
    own = np.concatenate(
        [placed.values.T[part].take(rows, axis=1).mean(axis=1) for part in blocks(len(t2), len(rows))]
    )
    figures = [
        (tr("This row") if len(rows) == 1 else tr("Selected"), own),
        (tr("Mean"), result.values.mean(axis=0)),
    ]
    parts = [(tr("Parts of T² = {total}", total=number(t2.sum())), t2)]
    if model.kept < model.rank:
        parts.append((tr("Parts of Q = {total}", total=number(q.sum())), q))
    return [
        _ranking(model, np.argsort(-part, kind="stable"), figures, BarColumn(title, part))
        for title, part in parts
    ]
