"""Everything that a scatter plot shows, worked out before the window is asked to draw it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.present.charts.camera import Camera
from engine.present.charts.chart import Chart
from engine.present.charts.colouring import Colouring
from engine.present.charts.density import Coordinates
from engine.present.charts.frame import Frame, is_range
from engine.present.charts.outlines import Outline
from engine.stats.prepare.time_axis import AxisUnits

# So many points can all have their names beside them.
FEW_POINTS = 50
# Gives the names and values that identify a row of a table.
Describe = Callable[[int], Sequence[tuple[str, str]]]
# An entry of the legend: how its sample is drawn, and its text.
Key = tuple[Literal["outline", "dashed", "dotted", "arrow", "ring"], str]


@dataclass(frozen=True, eq=False)
class Arrows:
    """Arrows from the origin, strongest first."""

    names: Sequence[str] = ()
    # Their tips, in columns: (2 or 3, m).
    tips: Matrix = field(default_factory=lambda: np.zeros((2, 0)))
    # What their length means.
    caption: str = ""
    # How many are drawn in full; the rest are faint, and named on hover. None is all of them.
    labelled: int | None = None


@dataclass(frozen=True, eq=False)
class Overlay:
    """Points that are drawn apart from the cloud's own, and cannot be selected."""

    title: str
    points: Matrix
    # Their positions in their own table.
    rows: Indices
    describe: Describe


@dataclass(frozen=True)
class Threshold:
    """A line across a flat plot, at a value of one axis."""

    axis: int
    value: float
    dotted: bool = False
    # How far a level line reaches to the left and the right.
    span: tuple[float, float] = (-np.inf, np.inf)
    label: str = ""


@dataclass(frozen=True)
class Band:
    """A shaded range of the horizontal axis."""

    left: float
    right: float
    label: str


@dataclass(frozen=True, eq=False)
class Cloud(Chart):
    """A scatter plot in two or three dimensions."""

    # In columns, so that each coordinate lies in one run of memory: (2 or 3, n).
    points: Matrix
    # The position in the table of each point's row, ascending.
    rows: Indices
    axis_titles: Sequence[str]
    colouring: Colouring
    arrows: Arrows = field(default_factory=Arrows)
    # Whether the axes share a unit, so that distances and angles mean something.
    equal_aspect: bool = True
    # Classes told apart by shape. Without them, shape follows colour.
    shapes: Colouring | None = None
    # Gives the text to write beside a row's point.
    label: Callable[[int], str] | None = None
    describe: Describe | None = None
    # Arrows for supplementary variables.
    side_arrows: Arrows | None = None
    outlines: Sequence[Outline] = ()
    thresholds: Sequence[Threshold] = ()
    overlays: Sequence[Overlay] = ()
    # Rows of the same table that are not in the fit. They are drawn while they are selected.
    monitored: Overlay | None = None
    # The indices of points that get a ring, which a key explains.
    ringed: Indices = field(default_factory=lambda: np.zeros(0, np.int64))
    # The indices of points that keep their markers when the others are shaded by density.
    prominent: Indices = field(default_factory=lambda: np.zeros(0, np.int64))
    keys: Sequence[Key] = ()
    # Of the horizontal and the vertical axis.
    units: Sequence[AxisUnits] = (AxisUnits(), AxisUnits())
    band: Band | None = None
    # The index of the point to which a line leads from each, or -1. With `directed`, it has an arrowhead.
    following: Indices | None = None
    directed: bool = False
    # With these, only the points at these indices are labelled, until few are in view or selected.
    extreme: Indices | None = None
    # The user's choices. The limits are the ends of each axis, (2, 2), with NaN for one that fits the points.
    is_styled: bool = False
    heading: str = ""
    point_size: float | None = None
    opacity: float | None = None
    limits: Matrix | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def bounds(self) -> Matrix:
        """The least and greatest coordinate on each axis, with all that is drawn: (2, 2 or 3)."""
        ends = (
            [self.points.min(axis=1), self.points.max(axis=1)] if len(self) else [np.zeros(len(self.points))]
        )
        for other in [
            *(overlay.points for overlay in self.overlays),
            *(line.corners for line in self.outlines),
        ]:
            ends += [other.min(axis=1), other.max(axis=1)]
        ends += [np.where(np.arange(2) == line.axis, line.value, ends[0]) for line in self.thresholds]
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
            overlays = [each.points[:, :: max(len(each.rows) // 20_000, 1)] for each in self.overlays]
            outline = camera.flatten(
                np.hstack(
                    [self.points[:, ::step], self.arrows.tips.reshape(3, -1), *overlays, *self.axis_lines()]
                )
            )
            low, high = outline.min(axis=1), outline.max(axis=1)
        margin = 0.07 * (high - low)
        margin[margin == 0] = margin.max() or 1.0
        if not (self.equal_aspect or self.axis_titles[1]):
            # A strip, which should look like one.
            margin[1] = max(high[1] - low[1], 1)
        ends = np.array([low - margin, high + margin]).T
        if self.limits is not None:
            chosen = np.where(np.isnan(self.limits), ends, self.limits)
            # A lone limit may lie past all the points, and a saved one may be too large to draw.
            usable = [[is_range(*pair)] for pair in chosen.tolist()]
            ends = np.where(usable, chosen, ends)
        (left, right), (bottom, top) = ends.tolist()
        return (left, right), (bottom, top)

    @cached_property
    def counts(self) -> Indices:
        return self.colouring.counts()

    @cached_property
    def named_classes(self) -> Indices:
        """Those that a legend lists: the groups that have points, and "missing" if it has any."""
        present = self.colouring.present
        return present.compress(
            (present < len(self.colouring.names)) | (present == self.colouring.missing_class)
        )

    @cached_property
    def colour_indices(self) -> Indices:
        """Each point's colour; see Colouring.colour_of."""
        return self.colouring.colour_of.astype(np.uint8).take(self.colouring.classes)

    @cached_property
    def blend_weights(self) -> Vector:
        """How much one point of each colour counts where colours meet; see density.shade."""
        sizes = np.bincount(self.colouring.colour_of, self.counts)
        sizes[-1] = len(self)
        return np.ones(len(sizes)) if self.colouring.limits else np.asarray(1 / np.maximum(sizes, 1))

    @cached_property
    def _single(self) -> Coordinates | None:
        return self.points.astype(np.float32) if 1e-20 < np.abs(self.bounds).max() < 1e20 else None

    def to_count(self, frame: Frame) -> Coordinates:
        """Single precision is quicker to read, and serves while it errs by under a tenth of a pixel."""
        largest = np.abs([*self.bounds.ravel(), frame.left, frame.right, frame.bottom, frame.top]).max()
        serves = largest < 1e20 and 1e-6 * largest * max(frame.x_scale, frame.y_scale) < 0.1
        return self._single if serves and self._single is not None else self.points

    def ready(self) -> "Cloud":
        """Do the passes over every point now, on a worker thread, so that drawing finds them done."""
        _ = (
            self._single,
            self.colour_indices,
            self.blend_weights,
            self.named_classes,
            self.shapes and len(self.shapes.present),
        )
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
