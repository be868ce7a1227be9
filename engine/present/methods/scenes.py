"""A method's embeddings and predictions as scatter plots."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.recipe import Role
from engine.core.table import Column, NumberColumn
from engine.core.text import shorten, tr
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import by_column
from engine.present.charts.outlines import Outline
from engine.present.charts.style import DEFAULT_STYLE, PlotStyle, with_style
from engine.present.pca.cells import naming_cells
from engine.present.pca.marks import ColumnChoice
from engine.stats.methods.base import Embedding, MethodResult
from engine.stats.methods.compare import ComparisonResult
from engine.stats.validation.data import PreparedData
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import likeliest_target


def shown_axes(embedding: Embedding, wanted: Sequence[int]) -> list[int]:
    """Return two or three different axes: those wanted, with the first unused in place of any it lacks."""
    every = range(len(embedding.names))
    spare = (axis for axis in every if axis not in wanted)
    shown = [
        axis if axis in every and axis not in wanted[:slot] else next(spare, None)
        for slot, axis in enumerate(wanted[:3])
    ]
    return [axis for axis in [*shown, *spare] if axis is not None][: max(len(shown), 2)]


def _colour_column(data: PreparedData, choice: ColumnChoice) -> Column | None:
    """Automatic is the target or, failing that, the first group, or a label that is a measurement."""
    table, recipe = data.table, data.recipe
    if choice != "auto":
        return table.by_id.get(choice or 0)
    target = table.by_id.get(recipe.method.target or 0) or likeliest_target(table, recipe)
    labels = table.with_role(recipe, Role.LABEL)
    return target or next(
        (c for c in labels if isinstance(c, NumberColumn) and not c.high.is_integer()), None
    )


def embedding_cloud(
    result: MethodResult[Any], choice: ColumnChoice, axes: Sequence[int], style: PlotStyle = DEFAULT_STYLE
) -> Cloud | None:
    """A cloud that has not changed is the same object as last time, so that its plot can be left alone."""
    data, embedding, colour = result.data, result.embedding, _colour_column(result.data, choice)
    if embedding is None:
        return None
    shown, shares = shown_axes(embedding, axes), embedding.explained
    titles = [embedding.names[axis] + ("" if shares is None else f" ({shares[axis]:.1%})") for axis in shown]
    return data.cached(
        "cloud",
        (embedding, colour, style, *shown),
        lambda: with_style(
            _cloud(data, embedding.scores.T[shown], embedding.rows, titles, colour, shares is not None), style
        ).ready(),
    )


def gallery_clouds(
    result: MethodResult[Any], choice: ColumnChoice, held_out_only: bool, style: PlotStyle = DEFAULT_STYLE
) -> dict[str, Cloud]:
    """Return each method's embedding, if the result is a comparison."""
    data, colour = result.data, _colour_column(result.data, choice)

    def tile(embedding: Embedding, held_out: Mask) -> Cloud:
        rows, titles = held_out if held_out_only else slice(None), [*map(shorten, embedding.names)]
        cloud = _cloud(data, embedding.scores[rows].T, embedding.rows[rows], titles, colour, False)
        return with_style(cloud, style).ready()

    return {
        each.key: data.cached(
            f"cloud of {each.key}",
            (each.embedding, colour, style, held_out_only),
            partial(tile, each.embedding, each.held_out),
        )
        for each in (result.entries if isinstance(result, ComparisonResult) else ())
        if each.embedding
    }


def prediction_cloud(data: PreparedData, score: Score) -> Cloud:
    points = np.array([score.observed, score.predicted])
    ends = [score.observed.min(), score.observed.max()]
    diagonal = Outline(None, np.array([ends, ends]), filled=False)
    titles = (
        [tr("Observed change"), tr("Predicted change")]
        if score.of_changes
        else [tr("Observed"), tr("Predicted")]
    )
    return _cloud(data, points, score.rows, titles, None, False, diagonal)


def _cloud(
    data: PreparedData,
    points: Matrix,
    rows: Indices,
    titles: list[str],
    colour: Column | None,
    equal_aspect: bool,
    *outlines: Outline,
) -> Cloud:
    if len(points) == 1:
        points, titles, equal_aspect = np.vstack([points, np.zeros_like(points)]), [*titles, ""], False
    # The prepared data cache the cloud, which must not refer back to them.
    table, recipe = data.table, data.recipe
    return Cloud(
        np.ascontiguousarray(points),
        rows,
        titles,
        by_column(colour, recipe, rows),
        equal_aspect=equal_aspect,
        outlines=outlines,
        describe=lambda row: naming_cells(table, recipe, row, colour),
    ).ready()
