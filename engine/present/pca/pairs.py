"""Components or raw variables against each other: a grid of pairs, and an enlarged plot of up to three."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of
from engine.core.ignored import visible_columns
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import TextColumn
from engine.core.text import Text, shorten, tr
from engine.present.charts.chart import Chart
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import plain
from engine.present.pca.biplot import strongest_variables
from engine.present.pca.marks import Marks, styled_cloud
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import Solution
from engine.stats.prepare.time_axis import AxisUnits, on_axis, time_axis, time_columns

Source = Literal["components", "variables"]
# The cells are small: more of them, or more points or bins in one, could not be read.
GRID_SIDE, GRID_POINTS, BINS = 6, 1500, 16


def _meaning(source: Source, key: int) -> tuple[bool, int]:
    """Return whether a key is a component, and its index or column id. ~key is one of the other source."""
    return (source == "components") == (key >= 0), max(key, ~key)


def _axis_name(result: PcaResult, source: Source, key: int) -> str | None:
    """Return None where there is nothing to plot."""
    is_component, key = _meaning(source, key)
    if is_component:
        return Solution(result.model).axis_title(key) if key < result.model.rank else None
    column = result.table.by_id.get(key)
    return column.name if column and column.missing < len(result.table) else None


def axis_names(result: PcaResult, recipe: Recipe, source: Source) -> dict[int, str]:
    """Return all that an axis can show, by key: the source's own first."""
    components, columns = range(result.model.rank), [c.id for c in visible_columns(result.table, recipe)]
    own, others = (components, columns) if source == "components" else (columns, components)
    keys = [*own, *(~key for key in others)]
    return {key: name for key in keys if (name := _axis_name(result, source, key)) is not None}


def grid_keys(result: PcaResult, source: Source) -> list[int]:
    """The first components, or the variables of which the kept components show the most."""
    model = result.model
    if source == "components":
        return list(range(min(max(model.kept, 4), model.rank, GRID_SIDE)))
    strongest = np.sort(strongest_variables(model, range(model.kept), GRID_SIDE))
    return [model.feature_ids[index] for index in strongest.tolist()]


def chosen_keys(result: PcaResult, source: Source, wanted: Sequence[int]) -> list[int]:
    """Return those of the wanted keys that exist, or else the first pair of the grid."""
    known = [key for key in dict.fromkeys(wanted) if _axis_name(result, source, key) is not None]
    return known[:3] or grid_keys(result, source)[:2]


def _plain_cloud(
    result: PcaResult, recipe: Recipe, source: Source, keys: Sequence[int], progress: Progress
) -> Cloud:
    """With a component among the axes, only the fitted rows have a place."""
    meanings = [_meaning(source, key) for key in keys]
    components = [key for is_component, key in meanings if is_component]
    rows = result.rows if components else np.arange(len(result.table))
    scores = dict(zip(components, Solution(result.model).scores(result, components, progress), strict=True))
    points, units = [], []
    for is_component, key in meanings:
        if is_component:
            values, unit = scores[key], AxisUnits()
        elif (
            isinstance(column := result.table.by_id[key], TextColumn)
            and [column] == time_columns(result.table, recipe)[:1]
        ):
            # A date takes its time of day along.
            axis = time_axis(result.table, recipe)
            values, unit = axis.values[rows], axis.units
        else:
            values, unit = on_axis(column)
            values = values[rows]
        points.append(values)
        units.append(unit)
    titles = [_axis_name(result, source, key) or "" for key in keys]
    flat = [*units, AxisUnits()][:2] if len(keys) < 3 else [AxisUnits()] * 2
    return Cloud(
        np.array(points),
        rows,
        titles,
        plain(len(rows)),
        equal_aspect=len(components) == len(keys),
        units=flat,
    )


def pair_cloud(
    result: PcaResult,
    recipe: Recipe,
    source: Source,
    wanted: Sequence[int],
    marks: Marks,
    progress: Progress = no_progress,
) -> Cloud:
    """Raw variables are shown as in the file: every row that has them, and nothing filled."""
    cloud = _plain_cloud(result, recipe, source, chosen_keys(result, source, wanted), progress)
    complete = ~np.isnan(cloud.points).any(axis=0)
    if not complete.any():
        raise InputError(Text("No row has all of these variables."))
    points, titles = cloud.points.compress(complete, axis=1), list(cloud.axis_titles)
    if len(points) == 1:
        # A strip: the height means nothing, and only keeps the points apart.
        heights = np.random.default_rng(recipe.seed).uniform(-1, 1, points.shape[1])
        cloud, points, titles = (
            replace(cloud, equal_aspect=False),
            np.vstack([points, heights]),
            [*titles, ""],
        )
    elif len(points) == 3 and not cloud.equal_aspect:
        # Turning mixes the axes, so they need one unit.
        points = (points - points.mean(axis=1, keepdims=True)) / _nonzero(np.ptp(points, axis=1))[:, None]
        points /= _nonzero(points.std(axis=1, ddof=min(recipe.ddof, points.shape[1] - 1)))[:, None]
        titles = [tr("{name} (z)", name=shorten(title, 22)) for title in titles]
    return styled_cloud(
        replace(cloud, points=points, rows=cloud.rows[complete], axis_titles=titles), result, recipe, marks
    )


def _nonzero(sizes: Vector) -> Vector:
    return np.where(sizes > 0, sizes, 1.0)


@dataclass(frozen=True, eq=False)
class PairGrid(Chart):
    """A scatterplot matrix, with histograms on its diagonal."""

    keys: list[int]
    # A seeded sample of the rows, with one coordinate a key, each running from 0 to 1. Gaps are NaN.
    cloud: Cloud
    # How many rows the sample was drawn from. The histograms and correlations use all of them.
    total: int
    histograms: Indices
    # None for components, which only an oblique rotation correlates.
    correlations: Matrix | None


def pair_grid(
    result: PcaResult, recipe: Recipe, source: Source, marks: Marks, progress: Progress = no_progress
) -> PairGrid:
    import pandas as pd

    keys = grid_keys(result, source)
    cloud = _plain_cloud(result, recipe, source, keys, progress)
    low, high = np.fmin.reduce(cloud.points, axis=1), np.fmax.reduce(cloud.points, axis=1)
    unit = (cloud.points - low[:, None]) / _nonzero(high - low)[:, None]
    histograms = np.array([np.histogram(values[~np.isnan(values)], BINS, (0, 1))[0] for values in unit])
    progress(0.5)
    correlations = pd.DataFrame(unit.T).corr().to_numpy() if source == "variables" else None
    shown = sample_of(len(cloud), GRID_POINTS, np.random.default_rng(recipe.seed))
    sample = replace(cloud, points=unit[:, shown], rows=cloud.rows[shown])
    if source == "components":
        sample = replace(sample, axis_titles=list(map(Solution(result.model).name, keys)))
    return PairGrid(
        keys,
        styled_cloud(sample, result, recipe, Marks(marks.colour_by, style=marks.style)),
        len(cloud),
        histograms,
        correlations,
    )
