"""A method's outcome as the clouds that its plots draw."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.recipe import Role
from engine.core.table import Column, NumberColumn
from engine.core.text import shorten, tr
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import by_column
from engine.present.charts.marks import ColumnChoice
from engine.present.charts.outlines import Outline
from engine.present.methods.charts import Agreement, Embedding
from engine.present.pca.cells import naming_cells
from engine.stats.methods.outcome import Outcome
from engine.stats.methods.study import Study
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import likeliest_target


@dataclass(frozen=True, eq=False)
class Scene:
    picture: Cloud | None
    # Predicted against observed, for a number.
    agreement: Cloud | None
    # By method, in a comparison.
    gallery: dict[str, Cloud]


def shown_axes(embedding: Embedding, wanted: Sequence[int]) -> list[int]:
    """Return two or three different axes: those wanted, with the first unused in place of any it lacks."""
    every = range(len(embedding.names))
    spare = (axis for axis in every if axis not in wanted)
    shown = [
        axis if axis in every and axis not in wanted[:slot] else next(spare, None)
        for slot, axis in enumerate(wanted[:3])
    ]
    return [axis for axis in [*shown, *spare] if axis is not None][: max(len(shown), 2)]


def _colour_column(study: Study, choice: ColumnChoice) -> Column | None:
    """Automatic is the target or, failing that, the first group, or a label that is a measurement."""
    table, recipe = study.table, study.recipe
    if choice != "auto":
        return table.by_id.get(choice or 0)
    target = table.by_id.get(recipe.method.target or 0) or likeliest_target(table, recipe)
    labels = table.with_role(recipe, Role.LABEL)
    return target or next(
        (c for c in labels if isinstance(c, NumberColumn) and not c.high.is_integer()), None
    )


def scene_of(outcome: Outcome, choice: ColumnChoice, axes: Sequence[int], held_out_only: bool) -> Scene:
    """A cloud that has not changed is the same object as last time, so that its plot can be left alone."""
    study, embedding, colour = outcome.study, outcome.embedding, _colour_column(outcome.study, choice)

    def kept(topic: str, make: Callable[..., Cloud], *sources: Hashable) -> Cloud:
        return study.remember(f"cloud of {topic}", sources, lambda: make(study, *sources))

    picture = None
    if embedding:
        picture = kept("rows", _picture, embedding, colour, tuple(shown_axes(embedding, axes)))
    scores = [chart.score for chart in outcome.charts if isinstance(chart, Agreement)]
    gallery = {
        entry.key: kept(
            entry.key, partial(_tile, held_out=entry.held_out), entry.embedding, colour, held_out_only
        )
        for entry in outcome.entries
        if entry.embedding
    }
    return Scene(picture, kept("predictions", _agreement, scores[0]) if scores else None, gallery)


def _picture(study: Study, embedding: Embedding, colour: Column | None, axes: Sequence[int]) -> Cloud:
    titles = [str(embedding.titles[axis]) for axis in axes]
    return _cloud(
        study, embedding.scores.T[list(axes)], embedding.rows, titles, colour, embedding.equal_aspect
    )


def _agreement(study: Study, score: Score) -> Cloud:
    points = np.array([score.observed, score.predicted])
    ends = [score.observed.min(), score.observed.max()]
    diagonal = Outline(None, np.array([ends, ends]), filled=False)
    titles = (
        [tr("Observed change"), tr("Predicted change")]
        if score.of_changes
        else [tr("Observed"), tr("Predicted")]
    )
    return _cloud(study, points, score.rows, titles, None, False, diagonal)


def _tile(
    study: Study, embedding: Embedding, colour: Column | None, held_out_only: bool, held_out: Mask
) -> Cloud:
    rows = held_out if held_out_only else slice(None)
    titles = [shorten(str(title)) for title in embedding.titles]
    return _cloud(study, embedding.scores[rows].T, embedding.rows[rows], titles, colour, False)


def _cloud(
    study: Study,
    points: Matrix,
    rows: Indices,
    titles: list[str],
    colour: Column | None,
    equal_aspect: bool,
    *outlines: Outline,
) -> Cloud:
    if len(points) == 1:
        points, titles, equal_aspect = np.vstack([points, np.zeros_like(points)]), [*titles, ""], False
    # The study keeps the cloud, which must not keep the study.
    table, recipe = study.table, study.recipe
    return Cloud(
        np.ascontiguousarray(points),
        rows,
        titles,
        by_column(colour, recipe, rows),
        equal_aspect=equal_aspect,
        outlines=outlines,
        describe=lambda row: naming_cells(table, recipe, row, colour),
    ).ready()
