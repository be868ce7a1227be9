"""A PCA as the material of its plots."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Indices, Matrix
from engine.core.progress import Progress, unwatched
from engine.core.text import number, tr
from engine.present.charts.cloud import Arrows, Cloud
from engine.present.charts.colouring import Colouring
from engine.present.charts.variables import BarChart, BarColumn
from engine.stats.pca.model import Model, component_name
from engine.stats.pca.result import Result

USUAL_ARROWS, ALL_ARROWS_UP_TO = 6, 10
# A row with this share of its cells filled is marked, since its place is in good part an estimate.
HEAVILY_FILLED = 0.25


def arrow_count(model: Model | None, wanted: int | None) -> int:
    """How many arrows to label. Unless the user says, a few more than usual are better than a few unnamed."""
    if wanted is not None:
        return max(wanted, 0)
    return len(model.features) if model and len(model.features) <= ALL_ARROWS_UP_TO else USUAL_ARROWS


def shown_components(model: Model, wanted: Sequence[int]) -> list[int]:
    """Return the wanted components, with the first unused ones in place of any that the model lacks."""
    spare = (component for component in range(model.rank) if component not in wanted)
    shown = [component if component < model.rank else next(spare, None) for component in wanted]
    return [component for component in shown if component is not None]


def strongest_variables(model: Model, components: Sequence[int], count: int) -> Indices:
    """Return the variables of which these components show the most, strongest first."""
    strength = np.square(model.loadings(components)).sum(axis=1)
    return np.argsort(-strength, kind="stable")[:count]


def weights_chart(model: Model, wanted: Sequence[int]) -> BarChart:
    shown = shown_components(model, wanted)
    weights = model.weights_of(shown)
    spec = "z.2f" if np.abs(weights).max() > 0.2 else "z.3f"
    columns = [
        BarColumn(component_name(each), values, spec=spec)
        for each, values in zip(shown, weights.T, strict=True)
    ]
    order = strongest_variables(model, shown, len(model.features))
    return BarChart(model.features, order, columns, diverging=True, note=variance_note(model, shown))


def score_cloud(
    result: Result,
    components: Sequence[int],
    colouring: Colouring,
    progress: Progress = unwatched,
) -> Cloud:
    model = result.model
    points = at_least_flat(np.array(result.score_columns(components, progress)))
    titles = [*map(model.axis_title, components), ""][: len(points)]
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


def variance_note(model: Model, components: Sequence[int]) -> str:
    return tr("Variance in the components shown: {share:.1%}.", share=model.explained[list(components)].sum())


def weight_arrows(
    model: Model, components: Sequence[int], count: int, faint: int = 0, as_loadings: bool = False
) -> Arrows:
    """Each variable's unit axis as it falls on these components, all stretched alike to reach the points.

    The strongest `count` are labelled, and up to `faint` more follow without labels.
    """
    chosen = strongest_variables(model, components, count + faint if count else 0)
    tips = (model.loadings(components) if as_loadings else model.weights_of(components))[chosen].T
    if not tips.any():
        return Arrows(tips=at_least_flat(tips[:, :0]))
    # No arrow reaches past about two and a half standard deviations on any axis.
    reach = min(2.4, 0.6 * np.sqrt(model.count)) * np.sqrt(model.eigenvalues[list(components)])
    # The axes share a scale, so a flat cloud leaves room that its arrows need to be seen at all.
    reach = np.maximum(reach, 0.35 * reach.max())
    stretch = float(f"{1 / (np.abs(tips).max(axis=1) / reach).max():.2g}")
    if as_loadings:
        caption = tr("Points: scores · Arrows: loadings × {stretch}", stretch=number(stretch))
    else:
        caption = tr("Points: scores · Arrows: weights × {stretch}", stretch=number(stretch))
    return Arrows([model.features[index] for index in chosen], at_least_flat(tips * stretch), caption, count)


def at_least_flat(points: Matrix) -> Matrix:
    return np.vstack([points, np.zeros_like(points)]) if len(points) == 1 else points
