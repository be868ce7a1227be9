"""The score plot, with the variables' arrows and the supplementary rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import number, shorten, tr
from engine.present.charts.cloud import Arrows, Cloud, Overlay
from engine.present.charts.colouring import Colouring, plain
from engine.present.charts.outlines import Outline, ellipse
from engine.present.charts.style import with_axes
from engine.present.charts.variables import column_axis
from engine.present.pca.cells import row_details
from engine.present.pca.marks import Marks, styled_cloud
from engine.stats.pca.limits import score_variances, t2_limit
from engine.stats.pca.model import PcaModel
from engine.stats.pca.new_rows import labelling_recipe, monitored_rows, place
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import Solution
from engine.stats.pca.supplementary import (
    excluded_rows,
)

ArrowKind = Literal["weights", "loadings"]
# How many arrows get a label before the labels crowd, and how many more are drawn without one.
USUAL_ARROWS, ALL_ARROWS_UP_TO, FAINT_IN_BIPLOT = 6, 10, 40
# Of more variables than this, the faint arrows would be an arbitrary few, and only hide the points.
FAINT_UP_TO = 200
# An arrow beside a labelled one still comes before one that has this share of its squared loadings.
LEAST_SINE = 0.05
# A row with this share of its cells filled is marked, since its place is in good part an estimate.
HEAVILY_FILLED = 0.25


@dataclass(frozen=True)
class SupplementaryChoice:
    """Which rows to draw although they are not in the fit: another file's, and the excluded ones."""

    new: Table | None = None
    excluded: bool = False


@dataclass(frozen=True, eq=False)
class SupplementaryRows:
    """One such set of rows, projected on the model, with the roles that label them."""

    title: str
    placed: PcaResult
    recipe: Recipe

    def at(self, points: Matrix) -> Overlay:
        return Overlay(
            self.title, points, self.placed.rows, lambda row: row_details(self.placed, self.recipe, row)
        )


def supplementary_rows(
    result: PcaResult, recipe: Recipe, supplementary: SupplementaryChoice, progress: Progress = no_progress
) -> list[SupplementaryRows]:
    found = []
    if supplementary.new is not None:
        # After a change of variables the file may lack some. The page then says so.
        with suppress(InputError):
            new = place(result, recipe, supplementary.new, progress)
            found.append(
                SupplementaryRows(
                    tr("New rows: {file}", file=shorten(new.table.name, 28)),
                    new,
                    labelling_recipe(new.model.pipeline, new.table),
                )
            )
    if supplementary.excluded and (placed := excluded_rows(result, recipe, progress)):
        found.append(SupplementaryRows(tr("Excluded rows"), placed, recipe))
    with suppress(InputError):
        if supplementary.excluded and (placed := monitored_rows(result, recipe, progress)):
            found.append(SupplementaryRows(tr("Monitored rows"), placed, recipe))
    return found


@dataclass(frozen=True)
class BiplotOptions:
    """What the user has chosen for the score plot."""

    components: tuple[int, ...]
    marks: Marks
    arrows: int | None
    arrow_kind: ArrowKind
    t2_ellipse: bool
    supplementary: SupplementaryChoice


def biplot(
    result: PcaResult, recipe: Recipe, asked: BiplotOptions, progress: Progress = no_progress
) -> Cloud:
    """Return the scores with the variables as arrows. Gabriel (1971), Biometrika 58."""
    model, level = result.model, asked.marks.level
    solution, components = Solution(model), shown_components(model, asked.components)
    as_loadings = asked.arrow_kind == "loadings" and not recipe.loadings_are_weights
    cloud = replace(
        score_cloud(result, components, plain(0), progress),
        arrows=weight_arrows(
            model, components, arrow_count(model, asked.arrows), FAINT_IN_BIPLOT, as_loadings
        ),
        overlays=[
            each.at(at_least_flat(solution.scores(each.placed, components)))
            for each in supplementary_rows(result, recipe, asked.supplementary, progress)
        ],
    )
    # A step may refuse the monitored rows' values. The Time view says so.
    with suppress(InputError):
        if recipe.reference and (placed := monitored_rows(result, recipe, progress)):
            points = at_least_flat(solution.scores(placed, components))
            cloud = replace(cloud, monitored=SupplementaryRows("", placed, recipe).at(points))
    # Whatever is kept, the ellipse is about the two components on show.
    if asked.t2_ellipse and len(components) == 2 and (limit := t2_limit(model.count, 2, level)):
        half_axes = np.linalg.cholesky(solution.covariance(components, score_variances(model)) * limit.value)
        legend = tr("T² limit, {level:.0%}, 2 degrees of freedom", level=level)
        cloud = replace(
            cloud,
            outlines=[Outline(None, ellipse(np.zeros(2), half_axes.astype(float)), dashed=True)],
            keys=[*cloud.keys, ("dashed", legend)],
        )
    return styled_cloud(with_axes(cloud, asked.marks.style, components), result, recipe, asked.marks)


def arrow_count(model: PcaModel | None, wanted: int | None) -> int:
    """Return how many arrows to label: as many as wanted, or else all of a few, or else a handful.

    Neighbouring wavelengths or years all point one way, so they get none: their weights are curves.
    """
    if wanted is not None:
        return max(wanted, 0)
    if model and column_axis(model.features):
        return 0
    return len(model.features) if model and len(model.features) <= ALL_ARROWS_UP_TO else USUAL_ARROWS


def shown_components(model: PcaModel, wanted: Sequence[int]) -> list[int]:
    """Return the wanted components, with the first unused ones in place of any that the model lacks."""
    spare = (component for component in range(model.rank) if component not in wanted)
    shown = [component if component < model.rank else next(spare, None) for component in wanted]
    return [component for component in shown if component is not None]


def strongest_variables(model: PcaModel, components: Sequence[int], count: int) -> Indices:
    """Return the variables with the largest loadings on these components, the largest first."""
    strength = np.square(Solution(model).loadings(components)).sum(axis=1)
    return np.argsort(-strength, kind="stable")[:count]


def distinct_first(tips: Matrix, strength: Vector, count: int) -> Indices:
    """Order arrows, (d, p), by strength, but start with `count` that point in different directions.

    Each of those is the strongest after weighting by the sine of its angle to the nearest one before it.
    """
    directions = tips / np.maximum(np.linalg.norm(tips, axis=0), 1e-300)
    strength, sines = strength.copy(), np.ones(len(strength))
    chosen = []
    for _ in range(count if count < len(strength) else 0):
        chosen.append(best := int(np.argmax(strength * np.maximum(sines, LEAST_SINE))))
        cosines = (directions[:, best] @ directions).clip(0, 1)
        sines, strength[best] = np.minimum(sines, np.sqrt(1 - cosines**2)), -1
    rest = np.argsort(-strength, kind="stable")[: len(strength) - len(chosen)]
    return np.append(chosen, rest).astype(np.int64)


def score_cloud(
    result: PcaResult,
    components: Sequence[int],
    colouring: Colouring,
    progress: Progress = no_progress,
) -> Cloud:
    model, solution = result.model, Solution(result.model)
    points = at_least_flat(solution.scores(result, components, progress))
    titles = [*map(solution.axis_title, components), ""][: len(points)]
    filled = np.flatnonzero(result.gap_counts >= HEAVILY_FILLED * len(model.features))
    key = tr("{share:.0%} or more of the row filled in", share=HEAVILY_FILLED)
    return Cloud(
        points,
        result.rows,
        titles,
        colouring,
        ringed=filled,
        keys=[("ring", key)] if len(filled) else [],
        equal_aspect=len(components) > 1,
        note=variance_note(model, components),
    )


def variance_note(model: PcaModel, components: Sequence[int]) -> str:
    return tr(
        "Variance in the components shown: {share:.1%}.",
        share=Solution(model).explained[list(components)].sum(),
    )


def weight_arrows(
    model: PcaModel, components: Sequence[int], count: int, faint: int = 0, as_loadings: bool = False
) -> Arrows:
    """Project each variable's unit axis on these components, all stretched alike to reach the points.

    `count` strong and distinct ones are labelled, and up to `faint` more follow without labels.
    """
    solution = Solution(model)
    loadings, as_loadings = solution.loadings(components), as_loadings or solution.any_rotated(components)
    tips = (loadings if as_loadings else model.weights_of(components)).T
    faint *= count > 0 and len(loadings) <= FAINT_UP_TO
    chosen = distinct_first(tips, np.square(loadings).sum(axis=1), count)[: count + faint]
    tips = tips[:, chosen]
    if not tips.any():
        return Arrows(tips=at_least_flat(tips[:, :0]))
    # No arrow reaches past about two and a half standard deviations on any axis.
    reach = min(2.4, 0.6 * np.sqrt(model.count)) * np.sqrt(
        solution.covariance(components, model.eigenvalues).diagonal()
    )
    # The axes share a scale, so a flat cloud leaves room that its arrows need to be seen at all.
    reach = np.maximum(reach, 0.35 * reach.max())
    stretch = float(f"{1 / (np.abs(tips).max(axis=1) / reach).max():.2g}")
    if as_loadings:
        caption = tr("Points: scores · Arrows: loadings × {stretch}", stretch=number(stretch))
    else:
        caption = tr("Points: scores · Arrows: weights × {stretch}", stretch=number(stretch))
    return Arrows([model.features[index] for index in chosen], at_least_flat(tips * stretch), caption, count)


def at_least_flat(points: Matrix) -> Matrix:
    """Give one-dimensional points a second coordinate of zero: (d, n) -> (max(d, 2), n)."""
    return np.vstack([points, np.zeros_like(points)]) if len(points) == 1 else points
