"""Giving points the colours, shapes, labels and outlines that the user has chosen."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Matrix
from engine.core.recipe import Recipe, Role
from engine.core.table import Column, Levels, NumberColumn, Table
from engine.core.text import number, tr
from engine.present.charts.cloud import FEW_POINTS, Cloud
from engine.present.charts.colouring import (
    SHAPE_COUNT,
    Colouring,
    by_column,
    by_levels,
    likeliest_colour,
    ordered_levels,
)
from engine.present.charts.outlines import Kind, outlines
from engine.present.charts.style import PlotStyle, with_style
from engine.present.pca.cells import naming_column, row_details
from engine.stats.pca.model import DEFAULT_LEVEL
from engine.stats.pca.monitoring import next_in_series
from engine.stats.pca.result import PcaResult

# A column's id, "auto" for the likeliest group, or None.
ColumnChoice = int | Literal["auto"] | None
# How many of many points are named, and how many rows show whether a column of numbers names them.
EXTREME_POINTS, SAMPLED_NAMES = 6, 1000


@dataclass(frozen=True)
class Marks:
    """How the user wants points to be coloured, shaped, labelled and outlined."""

    colour_by: ColumnChoice = "auto"
    shape_by: int | None = None
    # A column's id, "row" for the row's number, or "auto" for the names of few or of extreme points.
    label_by: int | Literal["auto", "row"] | None = None
    outline: Kind | None = None
    level: float = DEFAULT_LEVEL
    # Whether each subject's points are joined in order of time.
    joined: bool = False
    style: PlotStyle = field(default_factory=PlotStyle)


def colour_column(result: PcaResult, recipe: Recipe, choice: ColumnChoice) -> Column | None:
    return likeliest_colour(result, recipe) if choice == "auto" else result.table.by_id.get(choice or 0)


def shapes_for(column: Column, rows: Indices) -> Colouring:
    """There are few shapes: numbers go by quartile, and rare groups share the last shape."""
    if (
        isinstance(column, NumberColumn)
        and len(np.unique(column.values[~np.isnan(column.values)])) > SHAPE_COUNT
    ):
        edges = np.unique(np.nanquantile(column.values, [0.25, 0.5, 0.75]))
        codes = np.where(np.isnan(column.values), -1, np.searchsorted(edges, column.values))
        ranges = [*(f"≤ {number(edge)}" for edge in edges.tolist()), f"> {number(edges[-1])}"]
        return by_levels(column.name, Levels(codes, ranges), rows)
    levels = ordered_levels(column)
    if len(levels.names) > SHAPE_COUNT:
        sizes = levels.counts()
        common = np.sort(np.argsort(-sizes, kind="stable")[: SHAPE_COUNT - 1])
        recode = np.append(np.full(len(sizes), len(common)), -1)
        recode[common] = np.arange(len(common))
        levels = Levels(
            recode[levels.codes], [*(levels.names[code] for code in common.tolist()), tr("other")]
        )
    return by_levels(column.name, levels, rows)


def _row_names(table: Table, recipe: Recipe) -> Column | None:
    """Return the text that names the rows, or else a label of whole numbers that all differ."""
    numbers = (column for column in table.with_role(recipe, Role.LABEL) if isinstance(column, NumberColumn))
    heads = ((column, column.values[:SAMPLED_NAMES]) for column in numbers)
    ids = (column for column, head in heads if len(np.unique(head[head == head.round()])) == len(head))
    return naming_column(table, recipe) or next(ids, None)


def _extreme(points: Matrix) -> Indices:
    """Return the points furthest from the middle, in standard deviations of each axis, the furthest first."""
    if points.shape[1] <= FEW_POINTS:
        return np.arange(points.shape[1])
    distances = sum(np.square((axis - axis.mean()) / (axis.std() or 1)) for axis in points)
    furthest = np.argpartition(distances, -EXTREME_POINTS)[-EXTREME_POINTS:]
    return furthest[np.argsort(-np.take(distances, furthest))]


def styled_cloud(cloud: Cloud, result: PcaResult, recipe: Recipe, marks: Marks) -> Cloud:
    """Return the cloud with its marks, ready to draw. Its rows are those of the result's table."""
    table, column = result.table, colour_column(result, recipe, marks.colour_by)
    cloud = replace(
        cloud,
        colouring=by_column(column, recipe, cloud.rows),
        describe=lambda row: row_details(result, recipe, row, column),
    )
    if shaping := table.by_id.get(marks.shape_by or 0):
        cloud = replace(cloud, shapes=shapes_for(shaping, cloud.rows))
    if marks.label_by == "row":
        cloud = replace(cloud, label=lambda row: str(row + 1))
    elif marks.label_by == "auto":
        if names := _row_names(table, recipe):
            cloud = replace(cloud, label=names.text, extreme=_extreme(cloud.points))
    elif naming := table.by_id.get(marks.label_by or 0):
        cloud = replace(cloud, label=naming.text)
    if marks.joined:
        cloud = replace(cloud, following=next_in_series(table, recipe, cloud.rows), directed=True)
    if marks.outline and len(cloud.points) == 2 and cloud.axis_titles[1] and len(cloud):
        found, legend = outlines(cloud.points, cloud.colouring, marks.outline, marks.level)
        cloud = replace(cloud, outlines=[*cloud.outlines, *found], keys=[*cloud.keys, ("outline", legend)])
    return with_style(cloud, marks.style).ready()
