"""The point cloud at each step of a walk, and at every moment in between.

Points are given in the picture's own coordinates, in which the cloud is about 1 across: a variable in grams
and one in metres could not share a canvas otherwise. `units` turns them back into data.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of
from engine.core.text import tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import Colouring
from engine.teach.matrices.rotations import CIRCLE, rotation_of
from engine.teach.steps.shown import Shown

# A larger cloud moves as a sample, and is drawn whole when it comes to rest.
MOST_MOVING = 2000
# Before scaling, no variable is drawn less than this share as wide as the widest.
NARROWEST = 0.25


@dataclass(frozen=True, eq=False)
class FramedCloud(Cloud):
    """A cloud whose view is set for it, so that the view holds still while the points move."""

    # The least and the greatest corner: (2, 2 or 3).
    box: Matrix = field(kw_only=True)
    # In 3D: 1 where the points may reach the corners of the box, 0 where they keep to the ball inside it.
    corners: float = field(default=1.0, kw_only=True)

    @cached_property
    def bounds(self) -> Matrix:
        return self.box

    def extent(self, camera: Camera) -> tuple[tuple[float, float], tuple[float, float]]:
        middle, half = self.box.mean(axis=0), 1.08 * (self.box[1] - self.box[0]) / 2
        if len(middle) == 3:
            edges = camera.axes[:2] * half
            half = _mix(np.linalg.norm(edges, axis=1), np.abs(edges).sum(axis=1), self.corners)
            middle = camera.flatten(middle)
        (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
        return (left, right), (bottom, top)


@dataclass(frozen=True, eq=False)
class Moment:
    # (d, m), and the data units that one unit of each axis stands for: (d,).
    points: Matrix
    units: Vector
    box: Matrix
    titles: list[str]
    # Where each point was before components were dropped.
    before: Matrix | None = None
    # The semi-axes of the covariance ellipse in columns, and how far it and their arrows have grown.
    axes: Matrix | None = None
    ellipse: float = 0.0
    arrows: float = 0.0
    corners: float = 1.0

    def cloud(self, rows: Indices, colouring: Colouring) -> FramedCloud:
        return FramedCloud(self.points, rows, self.titles, colouring, box=self.box, corners=self.corners)


def turned(axes: Matrix, share: float) -> Matrix:
    """Go part of the way from the identity to axes.T, rigidly. Where that is a reflection, the last axis
    flips over after the turn.
    """
    mirror, flip = np.ones((len(axes), 1)), np.ones((len(axes), 1))
    if np.linalg.det(axes) < 0:
        mirror[-1], flip[-1] = -1, np.cos(np.pi * _part(share, 0.7, 1))
        share /= 0.7
    return flip * rotation_of(mirror * axes.T).matrix(_part(share, 0, 1))


def rings(axes: Matrix) -> list[Matrix]:
    """Return the ellipse through the tips of each pair of semi-axes: (d, d) -> one or three of (d, 73)."""
    return [axes[:, pair] @ CIRCLE for pair in ([[0, 1]] if len(axes) == 2 else [[0, 1], [0, 2], [1, 2]])]


def _part(share: float, start: float, end: float) -> float:
    """Return how far a stretch of the whole has got, easing in and out."""
    part = min(max((share - start) / (end - start), 0), 1)
    return part * part * (3 - 2 * part)


def _mix(start: Matrix, end: Matrix, share: float) -> Matrix:
    return end if share >= 1 else start if share <= 0 else start + share * (end - start)


def _between(start: Moment, end: Moment, share: float) -> Moment:
    eased = _part(share, 0, 1)
    units = start.units * (end.units / start.units) ** eased
    before = None if start.before is None or end.before is None else _mix(start.before, end.before, eased)
    points, box = _mix(start.points, end.points, eased), _mix(start.box, end.box, eased)
    corners = start.corners + eased * (end.corners - start.corners)
    return Moment(points, units, box, (end if share > 0.5 else start).titles, before, corners=corners)


def _slid(start: Moment, end: Moment, share: float) -> Moment:
    """Draw back until both places are in view, move, and close in again."""
    both = np.array([np.minimum(start.box[0], end.box[0]), np.maximum(start.box[1], end.box[1])])
    box = _mix(_mix(start.box, both, _part(share, 0, 0.3)), end.box, _part(share, 0.7, 1))
    return replace(_between(start, end, min(max((share - 0.3) / 0.4, 0), 1)), box=box)


def _framed(values: Matrix, titles: list[str]) -> Moment:
    spreads = np.ptp(values, axis=1) / 2
    widest = spreads.max() or 1.0
    units = np.where(spreads > 1e-300, np.minimum(widest, spreads / NARROWEST), widest)
    points = values / units[:, None]
    low, high = points.min(axis=1), points.max(axis=1)
    room = np.maximum(0.2 - (high - low), 0) / 2
    return Moment(points, units, np.array([low - room, high + room]), titles)


class Scene:
    """Making one takes a few passes over the shown variables."""

    def __init__(self, shown: Shown) -> None:
        self.shown, walk = shown, shown.walk
        size, names = len(shown.variables), shown.names
        self.kept = min(walk.kept, size if shown.exact or walk.kept == walk.model.rank else size - 1)
        self.sample = sample_of(walk.count, MOST_MOVING, walk.recipe.seed)
        result, scaler = walk.result, walk.model.scaler
        mean, spread = (constants[shown.variables, None] for constants in (scaler.mean, scaler.spread))

        inputs = _framed(result.inputs.T[shown.variables], names)
        data = inputs
        if walk.transformed:
            data = _framed(result.values.T[shown.variables], names)
            inputs = replace(inputs, titles=[tr("transformed {name}", name=name) for name in names])
        shift = mean / inputs.units[:, None]
        titles = [tr("centred {name}", name=name) for name in names]
        centred = Moment(inputs.points - shift, inputs.units, inputs.box - shift.T, titles)

        values = shown.scaled()
        radius = max(float(np.sqrt(np.einsum("ij,ij->j", values, values).max())), 1e-300)
        values /= radius
        self._axes = shown.arrows / radius
        # One frame holds the cloud both before and after it turns, and its ellipse.
        reach = np.maximum(np.abs(values).max(axis=1), np.abs(shown.axes.T @ values).max(axis=1))
        reach = np.maximum(reach, 2 * np.linalg.norm(self._axes[:, 0])) if size == 2 else np.ones(3)
        scaled = Moment(
            values, np.full(size, radius), np.array([-reach, reach]), shown.scaled_names, corners=0.0
        )

        flat = shown.axes[:, : self.kept] @ shown.axes[:, : self.kept].T @ values
        rebuilt = mean + spread * radius * flat
        if walk.transformed:
            with np.errstate(over="ignore"):
                rebuilt = np.nan_to_num(walk.model.pipeline.transform.inverse(rebuilt.T, result.values).T)
        rebuilt /= data.units[:, None]
        box = np.array(
            [np.minimum(data.box[0], rebuilt.min(axis=1)), np.maximum(data.box[1], rebuilt.max(axis=1))]
        )
        back = Moment(rebuilt, data.units, box, names, data.points)
        self._whole = {"data": data, "inputs": inputs, "centred": centred, "scaled": scaled, "back": back}
        self._moving = {
            key: replace(
                moment,
                points=moment.points[:, self.sample],
                before=None if moment.before is None else moment.before[:, self.sample],
            )
            for key, moment in self._whole.items()
        }

    def at(self, position: float, whole: bool = False) -> Moment:
        """`position` counts steps from 0. Unless `whole`, the points are those of the sample."""
        index = int(np.ceil(position))
        step, share = self.shown.walk.steps[index], 1 - (index - position)
        still = self._whole if whole else self._moving
        scaled, eased = still["scaled"], _part(share, 0, 1)
        if step == "data":
            return still["data"]
        if step == "transform":
            return _between(still["data"], still["inputs"], share)
        if step == "centre":
            return _slid(still["inputs"], still["centred"], share)
        if step == "scale":
            return _between(still["centred"], scaled, share)
        if step == "covariance":
            return replace(scaled, axes=self._axes, ellipse=eased)
        if step == "eigen":
            return replace(scaled, axes=self._axes, ellipse=1.0, arrows=eased)
        if step == "rotate":
            return replace(self._turned(scaled, share), ellipse=1.0, arrows=1.0)
        if step == "keep":
            return replace(self._dropped(scaled, 1, eased), ellipse=1 - eased, arrows=1 - eased)
        if share < 0.5:
            return self._dropped(scaled, 1 - 2 * share, 1)
        return (
            still["back"]
            if share == 1
            else _between(self._dropped(scaled, 0, 1), still["back"], 2 * share - 1)
        )

    def _turned(self, scaled: Moment, share: float) -> Moment:
        turn = turned(self.shown.axes, share)
        titles = self.shown.component_names if share > 0.5 else scaled.titles
        return replace(scaled, points=turn @ scaled.points, titles=titles, axes=turn @ self._axes)

    def _dropped(self, scaled: Moment, turn: float, share: float) -> Moment:
        moment, lost = self._turned(scaled, turn), self.shown.axes[:, self.kept :]
        residuals = self._turned(replace(scaled, points=lost @ (lost.T @ scaled.points)), turn).points
        return replace(moment, points=moment.points - share * residuals, before=moment.points)
