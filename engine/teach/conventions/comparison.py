"""One table's PCA under several scalings, made ready to be laid side by side."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import listing, shorten, tr, trn
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import plain
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.pca.biplot import score_cloud
from engine.present.pca.marks import ColumnChoice, Marks, styled_cloud
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.steps import step_texts

COMPARED = ("center", "zscore", "minmax")
# A variable stands out when it has this share of the variance, and this many times the others' median.
LEAST_SHARE, LEAST_RATIO = 0.05, 4
FEW_VARIABLES = 6


@dataclass(frozen=True, eq=False)
class ScalingResult:
    """The PCA under one scaling, with its charts."""

    model: PcaModel
    # The scores on the first two components.
    cloud: Cloud
    # Each variable's share of the variance, beside its weight in PC1.
    ranking: BarChart


def variance_shares(model: PcaModel) -> Vector:
    """Return each scaled variable's share of the total variance: (p,)."""
    return model.variances / float(model.eigenvalues.sum())


def dominant(shares: Vector) -> list[int]:
    """Return the variables that stand out, widest first, if together they hold most of the variance."""
    wide = [
        index
        for index in np.argsort(-shares, kind="stable")[: round(1 / LEAST_SHARE)].tolist()
        if len(shares) > 1
        and shares[index] >= max(LEAST_SHARE, LEAST_RATIO * float(np.median(np.delete(shares, index))))
    ]
    return wide if shares[wide].sum() > 0.5 else []


def units_verdict(centred: PcaModel) -> tuple[bool, str]:
    """Return whether a variable dominates the unscaled PCA through its units, and a sentence saying so."""
    if step_texts(centred.pipeline.recipe.steps) == ["log"]:
        return False, tr("After logarithms the units make no difference: a new unit only shifts a variable.")
    shares = variance_shares(centred)
    if not (wide := dominant(shares)):
        return False, tr(
            "No variable dominates through its units. Unscaled, {name} has the largest variance: "
            "{share:.1%} of the total.",
            name=shorten(centred.features[int(shares.argmax())]),
            share=shares.max(),
        )
    return True, trn(
        "{names} dominates through its units alone: unscaled it holds {share:.2%} of the variance, against "
        "{equal:.2%} as a z-score. Scale, unless all the variables share one unit.",
        "{names} dominate through their units alone: unscaled they hold {share:.2%} of the variance, against "
        "{equal:.2%} as z-scores. Scale, unless all the variables share one unit.",
        len(wide),
        names=listing([centred.features[index] for index in wide], 6),
        share=shares[wide].sum(),
        equal=len(wide) / np.count_nonzero(shares > 0),
    )


class ScalingComparison:
    """The PCAs of one table under several scalings. The usual three are cached, so switching is instant."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self._table, self._recipe = table, _apart_from_scaling(recipe)
        self._fits: dict[str, PcaResult] = {}

    def is_of(self, table: Table, recipe: Recipe) -> bool:
        return table is self._table and _apart_from_scaling(recipe) == self._recipe

    def fitted(
        self, scaling: str, colour_by: ColumnChoice, stages: Stages, progress: Progress = no_progress
    ) -> ScalingResult:
        """Return the PCA under a scaling, with the signs of the z-scored PCA. May raise InputError."""
        result = self._fit(scaling, stages, progress)
        try:
            guide = self._fit("zscore", stages, progress)
        except InputError:
            guide = result
        cloud, signs = _aligned(_scores(result), _scores(guide))
        return ScalingResult(
            result.model,
            styled_cloud(cloud, result, self._recipe, Marks(colour_by)),
            ranking_chart(result.model, signs[0]),
        )

    def _fit(self, scaling: str, stages: Stages, progress: Progress) -> PcaResult:
        result = self._fits.get(scaling)
        if result is None:
            result = analyse(self._table, self._recipe.changed(scaling=scaling), progress, stages)
        if scaling in COMPARED:
            self._fits[scaling] = result
        return result


def _apart_from_scaling(recipe: Recipe) -> Recipe:
    return recipe.changed(scaling="zscore", components=None)


def _scores(result: PcaResult) -> Cloud:
    result = replace(result, model=replace(result.model, rotation=None))
    return score_cloud(result, range(min(result.model.rank, 2)), plain(len(result.rows)))


def _aligned(cloud: Cloud, guide: Cloud) -> tuple[Cloud, Vector]:
    """Mirror each component whose scores are negatively correlated with the guide's, and name it −PC."""
    signs = np.where(np.einsum("ij,ij->i", cloud.points, guide.points) < 0, -1.0, 1.0)
    titles = ["−" * bool(sign < 0) + title for sign, title in zip(signs, cloud.axis_titles, strict=True)]
    return replace(cloud, points=cloud.points * signs[:, None], axis_titles=titles), signs


def ranking_chart(model: PcaModel, sign: float) -> BarChart:
    shares, weights = 100 * variance_shares(model), sign * model.weights_of([0])[:, 0]
    # A few variables keep their order, so that the lists can be read across.
    few = len(shares) <= FEW_VARIABLES
    order = np.arange(len(shares)) if few else np.lexsort((-np.abs(weights).round(9), -shares.round(9)))
    first = BarColumn("−PC1" if sign < 0 else "PC1", weights, has_bars=False, spec="z.3f")
    return BarChart(model.features, order, [first, BarColumn(tr("% of variance"), shares)])
