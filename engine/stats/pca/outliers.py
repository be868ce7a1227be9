"""Odd rows: far from the centre within the kept components (T²), or far from those components (Q)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel
from engine.core.progress import Progress, portion, unwatched
from engine.core.recipe import Recipe
from engine.core.text import Text
from engine.stats.pca.held_out import can_hold_out, held_out, parts_of, rescaling_factor
from engine.stats.pca.limits import (
    Limit,
    held_out_q_limit,
    held_out_t2_limit,
    q_limit,
    score_variances,
    t2_limit,
)
from engine.stats.pca.model import Model
from engine.stats.pca.result import Result

# With this many rows for each variable, a new row lies hardly further from the model than a fitted one.
AMPLE_ROWS = 25


@dataclass(frozen=True, eq=False)
class Distances:
    t2: Vector
    # None with all the components kept, which leaves no residual.
    q: Vector | None
    t2_limit: Limit | None
    q_limit: Limit | None

    @cached_property
    def beyond_t2(self) -> Mask:
        return _excess(self.t2, self.t2_limit) > 1

    @cached_property
    def beyond_q(self) -> Mask:
        return np.zeros(len(self.t2), bool) if self.q is None else _excess(self.q, self.q_limit) > 1

    @cached_property
    def beyond(self) -> Mask:
        return self.beyond_t2 | self.beyond_q

    def worst(self, count: int) -> Indices:
        """Return the rows that are beyond a limit by the largest factors, the worst first."""
        rows = np.flatnonzero(self.beyond)
        excess = _excess(self.t2[rows], self.t2_limit)
        if self.q is not None:
            excess = np.maximum(excess, _excess(self.q[rows], self.q_limit))
        return rows[np.argsort(-excess, kind="stable")[:count]]


def _excess(values: Vector, limit: Limit | None) -> Vector:
    return (values - limit.usual) / (limit.value - limit.usual) if limit else np.zeros(len(values))


def is_judged_held_out(model: Model) -> bool:
    return model.count <= len(model.features) and can_hold_out(model)


def method(model: Model) -> list[Text]:
    """What a reader has to know of how the fitted rows were measured."""
    alone = Text("With so few rows for the variables, each is measured on the model of the others.")
    return [alone] * is_judged_held_out(model)


def distances(result: Result, level: float, progress: Progress = unwatched) -> Distances:
    """Judge the fitted rows: where they are few for the variables, each on the model of the others."""
    if not is_judged_held_out(result.model):
        return fitted_distances(result, level, progress)
    found = held_out(result, progress)
    limits = held_out_t2_limit(found.t2_parts, level), held_out_q_limit(found.adjusted_q, level)
    return Distances(found.t2_parts.sum(axis=1), found.adjusted_q, *limits)


def fitted_distances(result: Result, level: float, progress: Progress = unwatched) -> Distances:
    """Return the textbook figures, on the model that these rows helped to fit."""
    model = result.model
    limits = t2_limit(model.count, model.kept, level), q_limit(model, level)
    return Distances(*_measured(result, progress), *limits)


def new_distances(
    result: Result, recipe: Recipe, placed: Result, level: float, progress: Progress = unwatched
) -> Distances:
    """Judge rows that had no say in the result's model."""
    limits = new_limits(result, recipe, level, portion(progress, 0, 0.5))
    return Distances(*_measured(placed, portion(progress, 0.5, 1)), *limits)


def new_limits(
    result: Result, recipe: Recipe, level: float, progress: Progress = unwatched
) -> tuple[Limit | None, Limit | None]:
    """Return the limits of T² and Q for rows that had no say in the fit."""
    model = result.model
    t2 = t2_limit(model.count, model.kept, level, new=True)
    if model.count >= AMPLE_ROWS * len(model.features) or not can_hold_out(model):
        return t2, q_limit(model, level)
    found, factor = held_out(result, progress), rescaling_factor(result, recipe)
    if is_judged_held_out(model):
        # A score multiplies the row by the weights, and the scaling stretches both.
        t2 = held_out_t2_limit(found.t2_parts * factor**2, level)
    return t2, held_out_q_limit(found.q * factor, level)


def _parts(model: Model, inputs: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Return the centred rows, their scores, and what the scores leave out: (n, p), (n, k), (n, p)."""
    weights = np.ascontiguousarray(model.weights_of(range(model.kept)))
    centred = model.scaler.centred(inputs)
    scores = centred @ weights
    # Subtracting squared norms instead would cancel for rows that lie close to the model.
    return centred, scores, centred - (weights @ scores.T).T


def _measured(placed: Result, progress: Progress) -> tuple[Vector, Vector | None]:
    model = placed.model
    t2, q = np.empty((2, len(placed.rows)))
    precision = 1 / score_variances(model)[: model.kept]

    def measure(rows: slice) -> None:
        _, scores, residual = _parts(model, placed.inputs[rows])
        t2[rows], q[rows] = np.square(scores) @ precision, np.einsum("ij,ij->i", residual, residual)

    in_parallel(measure, blocks(len(t2), len(model.features), at_least=32), progress)
    return t2, q if model.kept < model.rank else None


def contributions(
    placed: Result, rows: Indices, progress: Progress = unwatched, new: bool = False
) -> tuple[Vector, Vector]:
    """Split the mean T² and the mean Q of some rows among the variables: two of (p,).

    `new` says that the model was not fitted to these rows.
    """
    model = placed.model
    back = (model.weights_of(range(model.kept)) / score_variances(model)[: model.kept]).T

    def split(part: slice) -> Matrix:
        inputs = placed.inputs[rows[part]]
        if not new and is_judged_held_out(model):
            return np.array([parts.sum(axis=0) for parts in parts_of(model, inputs)])
        centred, scores, residual = _parts(model, inputs)
        return np.array([(centred * (scores @ back)).sum(axis=0), np.square(residual).sum(axis=0)])

    sums = in_parallel(split, blocks(len(rows), len(model.features), at_least=32), progress)
    t2, q = np.sum(sums, axis=0) / len(rows)
    return t2, q
