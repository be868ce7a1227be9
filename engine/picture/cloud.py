"""Everything that a scatter plot shows, worked out before the window is asked to draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.arrays import Indices, Mask, Matrix, Vector
from engine.picture.camera import Camera
from engine.picture.colouring import HUES, RAMP_STEPS, Colouring


@dataclass(frozen=True, eq=False)
class Arrows:
    """Arrows from the origin, strongest first."""

    names: Sequence[str] = ()
    # Their tips, in columns: (2 or 3, m).
    tips: Matrix = field(default_factory=lambda: np.zeros((2, 0)))
    # What their length means.
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Cloud:
    # In columns, so that each coordinate lies in one run of memory: (2 or 3, n).
    points: Matrix
    # The position in the table of each point's row, ascending.
    rows: Indices
    axis_titles: Sequence[str]
    colouring: Colouring
    arrows: Arrows = field(default_factory=Arrows)
    # Whether the axes share a unit, so that distances and angles mean something.
    equal_aspect: bool = True

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def bounds(self) -> Matrix:
        """The least and greatest coordinate on each axis, arrows included: (2, 2 or 3)."""
        ends = (
            [self.points.min(axis=1), self.points.max(axis=1)] if len(self) else [np.zeros(len(self.points))]
        )
        corners = np.array([*ends, *self.arrows.tips.T])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def axis_lines(self) -> list[Matrix]:
        """The two ends of each axis, in columns. They cross as near the origin as the cloud reaches."""
        crossing = np.clip(0, *self.bounds)
        return [
            np.where(own[:, None], self.bounds.T, crossing[:, None])
            for own in np.eye(len(crossing), dtype=bool)
        ]

    def extent(self, camera: Camera) -> tuple[tuple[float, float], tuple[float, float]]:
        """The ranges across and up that show everything, with a margin."""
        low, high = self.bounds
        if len(low) == 3:
            step = max(len(self) // 20_000, 1)
            outline = camera.flatten(
                np.hstack([self.points[:, ::step], self.arrows.tips, *self.axis_lines()])
            )
            low, high = outline.min(axis=1), outline.max(axis=1)
        margin = 0.07 * (high - low)
        margin[margin == 0] = margin.max() or 1.0
        (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
        return (left, right), (bottom, top)

    @cached_property
    def counts(self) -> Indices:
        return self.colouring.counts()

    @property
    def hues(self) -> int:
        """How many colours its classes use, not counting the one for "missing"."""
        return RAMP_STEPS if self.colouring.limits else min(self.colouring.missing_class, HUES)

    @cached_property
    def inks(self) -> Indices:
        """Each point's colour, from 0 to hues, which is "missing". Many groups take the colours in turn."""
        ink_of_class = np.append(np.arange(self.colouring.missing_class) % self.hues, self.hues)
        return ink_of_class.astype(np.uint8).take(self.colouring.classes)

    @cached_property
    def say(self) -> Vector:
        """How much one point of each ink counts where inks meet; see density.shade."""
        if self.colouring.limits:
            return np.ones(self.hues + 1)
        sizes = np.append(
            np.bincount(np.arange(len(self.counts) - 1) % self.hues, self.counts[:-1]), len(self)
        )
        return np.asarray(1 / np.maximum(sizes, 1))

    def ready(self) -> "Cloud":
        """Do the passes over every point now, on a worker thread, so that drawing finds them done."""
        _ = self.bounds, self.inks, self.say
        return self

    def of_rows(self, mask: Mask) -> Mask:
        """Turn a mask over the table's rows into one over the points."""
        return mask if len(mask) == len(self) else mask[self.rows]

    def to_rows(self, mask: Mask, table_length: int) -> Mask:
        if table_length == len(self):
            return mask
        rows = np.zeros(table_length, bool)
        rows[self.rows] = mask
        return rows


def shuffled(points: Indices) -> Indices:
    """Return a drawing order that mixes the groups, and that stays the same as points come into view."""
    return points[np.argsort(points.astype(np.uint32) * np.uint32(2654435761))]
