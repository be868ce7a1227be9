"""Ellipses and hulls round the groups of a flat cloud."""

from dataclasses import dataclass
from math import log, sqrt
from typing import Literal

import numpy as np

from engine.core.arrays import Matrix
from engine.core.text import Text, tr, trn
from engine.present.charts.colouring import Colouring

Kind = Literal["data", "prediction", "mean", "hull"]
# Each kind's name, and what it means.
KINDS: dict[Kind, tuple[Text, Text]] = {
    "data": (Text("Data ellipse"), Text("Holds that share of a normal group whose spread is known.")),
    "prediction": (Text("Prediction ellipse"), Text("Where a new row of the group will fall, that often.")),
    "mean": (Text("Ellipse of the mean"), Text("The confidence region of the group's centre.")),
    "hull": (Text("Hull"), Text("The smallest convex shape round all of the group's rows.")),
}
FEWEST_FOR_ELLIPSE, MOST_OUTLINES = 4, 30
# An ellipse this thin for its length, in standardised units, is a line.
THINNEST = 1e-6


@dataclass(frozen=True, eq=False)
class Outline:
    """An ellipse or a convex hull."""

    # The class that it belongs to; None for one that is about all the points.
    group: int | None
    # A closed path: (2, m).
    corners: Matrix
    is_hull: bool = False
    dashed: bool = False
    filled: bool = True


def radius(kind: Kind, count: int, level: float) -> float:
    """Return an ellipse's radius in standard deviations. χ² and F have closed forms in two dimensions."""
    if kind == "data":
        return sqrt(-2 * log(1 - level))
    hotelling = (count - 1) * ((1 - level) ** (-2 / (count - 2)) - 1)
    return sqrt(hotelling * ((count + 1) if kind == "prediction" else 1) / count)


def ellipse(centre: Matrix, half_axes: Matrix) -> Matrix:
    """Return the image of the unit circle: (2,), (2, 2) -> (2, m)."""
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    return np.asarray(centre[:, None] + half_axes @ np.array([np.cos(angles), np.sin(angles)]))


def outline_of(group: int | None, points: Matrix, kind: Kind, level: float) -> Outline:
    """A group that is too small or too straight for an ellipse gets a hull: (2, n)."""
    count, centre = points.shape[1], points.mean(axis=1)
    spans = np.ptp(points, axis=1)
    # A span that is only rounding error counts as none.
    spans = np.where(spans > 1e-12 * np.abs(points).max(), spans, np.inf)
    shape = (points - centre[:, None]) / spans[:, None]
    variances, axes = np.linalg.eigh(shape @ shape.T / max(count - 1, 1))
    if variances[0] <= THINNEST**2 * variances[1]:
        along = axes[:, 1] @ shape
        return Outline(group, points[:, [along.argmin(), along.argmax()]], True)
    if kind != "hull" and count >= FEWEST_FOR_ELLIPSE:
        half_axes = spans[:, None] * axes * np.sqrt(variances) * radius(kind, count, level)
        return Outline(group, ellipse(centre, half_axes))
    from scipy.spatial import ConvexHull

    return Outline(group, points[:, ConvexHull(((axes / np.sqrt(variances)).T @ shape).T).vertices], True)


def outlines(points: Matrix, colouring: Colouring, kind: Kind, level: float) -> tuple[list[Outline], str]:
    """Outline the largest groups, or the whole cloud if it has none. Return them with their legend."""
    if colouring.names:
        sizes = colouring.counts()[:-1]
        largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_OUTLINES)]
        found = [
            outline_of(group, points.compress(colouring.members(group), axis=1), kind, level)
            for group in sorted(largest.tolist())
        ]
        left_out = bool(np.count_nonzero(sizes) > len(found))
    else:
        found, left_out = [outline_of(None, points, kind, level)], False
    title = str(KINDS[kind][0])
    parts = [title if kind == "hull" else tr("{kind}, {level:.0%}", kind=title, level=level)]
    if left_out:
        parts.append(tr("the {n} largest groups", n=len(found)))
    if kind != "hull" and (hulls := sum(outline.is_hull for outline in found)):
        parts.append(
            trn("a hull for {n} small or straight group", "hulls for {n} small or straight groups", hulls)
        )
    return found, " · ".join(parts)
