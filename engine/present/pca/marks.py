"""Giving points the colours, shapes, labels and outlines that the user has chosen."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.core.arrays import Indices
from engine.core.recipe import Recipe
from engine.core.table import Column, Levels, NumberColumn
from engine.core.text import number, tr
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import Colouring, by_column, by_levels, likeliest_colour
from engine.present.charts.outlines import Kind, outlines
from engine.present.pca.cells import row_details
from engine.stats.pca.model import DEFAULT_LEVEL
from engine.stats.pca.monitoring import next_in_series
from engine.stats.pca.result import PcaResult

# A column's id, "auto" for the likeliest group, or None.
ColumnChoice = int | Literal["auto"] | None
MOST_SHAPES = 7


@dataclass(frozen=True)
class Marks:
    """How the user wants points to be coloured, shaped, labelled and outlined."""

    colour_by: ColumnChoice = "auto"
    shape_by: int | None = None
    # A column's id, or "row" for the row's number.
    label_by: int | Literal["row"] | None = None
    outline: Kind | None = None
    level: float = DEFAULT_LEVEL
    # Whether each subject's points are joined in order of time.
    joined: bool = False


def colour_column(result: PcaResult, recipe: Recipe, choice: ColumnChoice) -> Column | None:
    return likeliest_colour(result, recipe) if choice == "auto" else result.table.by_id.get(choice or 0)


def shapes_for(column: Column, rows: Indices) -> Colouring:
    """There are few shapes: numbers go by quartile, and rare groups share the last shape."""
    if (
        isinstance(column, NumberColumn)
        and len(np.unique(column.values[~np.isnan(column.values)])) > MOST_SHAPES
    ):
        edges = np.unique(np.nanquantile(column.values, [0.25, 0.5, 0.75]))
        codes = np.where(np.isnan(column.values), -1, np.searchsorted(edges, column.values))
        ranges = [*(f"≤ {number(edge)}" for edge in edges.tolist()), f"> {number(edges[-1])}"]
        return by_levels(column.name, Levels(codes, ranges), rows)
    levels = column.levels
    if len(levels.names) > MOST_SHAPES:
        sizes = levels.counts()
        common = np.sort(np.argsort(-sizes, kind="stable")[: MOST_SHAPES - 1])
        recode = np.append(np.full(len(sizes), len(common)), -1)
        recode[common] = np.arange(len(common))
        levels = Levels(
            recode[levels.codes], [*(levels.names[code] for code in common.tolist()), tr("other")]
        )
    return by_levels(column.name, levels, rows)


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
    elif naming := table.by_id.get(marks.label_by or 0):
        cloud = replace(cloud, label=naming.text)
    if marks.joined:
        cloud = replace(cloud, following=next_in_series(table, recipe, cloud.rows), directed=True)
    if marks.outline and len(cloud.points) == 2 and cloud.axis_titles[1] and len(cloud):
        found, legend = outlines(cloud.points, cloud.colouring, marks.outline, marks.level)
        cloud = replace(cloud, outlines=[*cloud.outlines, *found], keys=[*cloud.keys, ("outline", legend)])
    return cloud.ready()
