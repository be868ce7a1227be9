"""Which points a click, a rectangle or a lasso means. Always exact, however the cloud is drawn."""

from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.present.charts.density import bin_points
from engine.present.charts.frame import Frame

Combine = Literal["replace", "add", "remove", "toggle"]
_BANDS, _GRID, _UNSURE = 256, 160, 2


def nearest(points: Matrix, frame: Frame, pixel: tuple[float, float], reach: float) -> int | None:
    """Return the point closest to a pixel, if one lies within `reach` pixels: (2, n) -> index."""
    x, y = frame.to_data(*pixel)
    x_reach, y_reach = reach / frame.x_scale, reach / frame.y_scale
    near = np.flatnonzero((points[0] >= x - x_reach) & (points[0] <= x + x_reach))
    distances = np.square((points[0, near] - x) / x_reach) + np.square((points[1, near] - y) / y_reach)
    return int(near[distances.argmin()]) if len(near) and distances.min() <= 1 else None


def in_box(points: Matrix, corners: Matrix) -> Mask:
    """Return which points lie in the upright box round some corners: (2, n), (2, m) -> (n,)."""
    (left, bottom), (right, top) = corners.min(axis=1), corners.max(axis=1)
    return np.asarray((points[0] >= left) & (points[0] <= right) & (points[1] >= bottom) & (points[1] <= top))


def in_lasso(points: Matrix, outline: Matrix) -> Mask:
    """Return which points a closed outline winds round: (2, n), (2, m) -> (n,).

    In a grid, a cell that the outline does not touch is wholly in or wholly out. So only the points in the
    cells along the outline need a test of their own.
    """
    low, high = outline.min(axis=1), outline.max(axis=1)
    if (low == high).any():
        return np.zeros(points.shape[1], bool)
    margin = 3 * (high - low) / _GRID
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    frame, side = Frame(left, right, bottom, top, _GRID, _GRID), _GRID + 2
    row, column = np.divmod(np.arange(side * side), side)
    state = _wound(np.array(frame.to_data(column - 0.5, row - 0.5)), outline).astype(np.uint8)

    # Steps of under a cell along the outline, with their neighbours, cover every cell that it touches.
    ring = np.hstack([outline, outline[:, :1]])
    walked = np.append(0, np.cumsum(np.hypot(*np.diff(frame.to_pixels(ring[0], ring[1])))))
    stops = np.arange(0, walked[-1], 0.9)
    touched = bin_points(np.array([np.interp(stops, walked, axis) for axis in ring]), frame, 1).cells
    for step in (-side, 0, side):
        state[np.add.outer(touched, np.arange(step - 1, step + 2))] = _UNSURE

    states = state.take(bin_points(points, frame, 1).cells)
    inside, unsure = states == 1, np.flatnonzero(states == _UNSURE)
    inside[unsure] = _wound(points[:, unsure], outline)
    return np.asarray(inside)


def _wound(points: Matrix, outline: Matrix) -> Mask:
    """Test each point. They are sorted into bands, so an edge meets only the points at its height.

    Counting windings, not crossings, keeps the overlap of a lasso that runs past its start.
    """
    inside = np.zeros(points.shape[1], bool)
    bottom, top = outline[1].min(), outline[1].max()

    def band(heights: Matrix) -> Indices:
        return np.asarray((heights - bottom) * ((_BANDS - 1) / (top - bottom)), np.uint8)

    candidates = np.flatnonzero(in_box(points, outline))
    bands = band(points[1].take(candidates))
    order = np.argsort(bands, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(bands, minlength=_BANDS)))
    candidates = candidates.take(order)
    x, y = points[0].take(candidates), points[1].take(candidates)
    windings = np.zeros(len(candidates), np.int16)
    corners = list(zip(*outline.tolist(), band(outline[1]).tolist(), strict=True))
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        (x0, y0, band0), (x1, y1, band1) = sorted((start, end), key=lambda corner: corner[1])
        if y0 < y1:
            part = slice(starts[band0], starts[band1 + 1])
            crossed = (
                (y[part] >= y0) & (y[part] < y1) & (x[part] - x0 < (y[part] - y0) * ((x1 - x0) / (y1 - y0)))
            )
            windings[part] += crossed.view(np.int8) if end[1] > start[1] else -crossed.view(np.int8)
    inside[candidates] = windings != 0
    return inside


def combined(selection: Mask, picked: Mask, how: Combine) -> Mask:
    if how == "replace":
        return picked
    if how == "remove" or (how == "toggle" and not (picked & ~selection).any()):
        return selection & ~picked
    return selection | picked
