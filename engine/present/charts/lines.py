"""Line charts: curves and upright bars over a numeric axis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, log10
from typing import Literal

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import Text, number
from engine.present.charts.chart import Chart

Range = tuple[float, float]
# Each tick's position on its axis, and its label.
Ticks = list[tuple[float, str]]

MOST_TICKS = 12
# A longer curve is drawn from the extremes of this many bands, about one a pixel.
CURVE_BANDS = 400
# The room for the names at the ends of lines, as a share of the room for the lines.
NAME_ROOM = 0.55


@dataclass(frozen=True)
class Scale:
    """One axis of a line chart. A "log1p" axis is logarithmic, but has a place for zero."""

    title: Text | str = ""
    kind: Literal["number", "count", "share", "degrees", "log", "log1p"] = "number"
    # The values at its ends. Without them it fits the data.
    limits: Range | None = None
    includes_zero: bool = False

    def position(self, values: Vector | float) -> Vector:
        if self.kind in ("log", "log1p"):
            return np.log10(np.add(values, self.kind == "log1p"))
        return np.asarray(values, float)

    def value(self, position: float) -> float:
        return 10**position - (self.kind == "log1p") if self.kind in ("log", "log1p") else position

    def tick_choices(self, low: float, high: float) -> Iterator[Ticks]:
        """Yield ever coarser ticks between two positions; none where any round numbers will do."""
        if self.kind == "number":
            return
        if self.kind == "log" and high - low < 4:
            values = [digit * 10.0**power for power in range(floor(low), ceil(high)) for digit in (1, 3)]
            yield [(log10(value), number(value, 1)) for value in values if low <= log10(value) <= high]
        unit, sign = {"share": (0.01, "%"), "degrees": (1, "°")}.get(self.kind, (1, ""))
        high = min(high, 1) if self.kind == "share" else high
        steps = (30, 90) if self.kind == "degrees" else (m * 10**e for e in range(8) for m in (1, 2, 5))
        for step in steps:
            places = range(ceil(low / unit / step) * step, floor(high / unit) + 1, step)
            if len(places) > MOST_TICKS:
                continue
            if self.kind == "log":
                yield [(place, number(10.0**place, 1)) for place in places]
            elif self.kind == "log1p":
                yield [(0, "0"), *((log10(1 + 10**place), f"{10**place:,}") for place in places)]
            else:
                yield [(place * unit, f"{place}{sign}") for place in places]


@dataclass(frozen=True, eq=False)
class Series:
    """One line, or one set of bars."""

    x: Vector
    y: Vector
    name: Text | str = ""
    # A number is an index into the palette.
    colour: Literal["accent", "faint", "danger", "text"] | int = "accent"
    style: Literal["line", "dashes", "dots", "bars"] = "line"
    # The lower and upper edge of a band round it: (2, n).
    band: Matrix | None = None
    # A tooltip for each point, in place of its coordinates.
    tips: Sequence[str] = ()

    @property
    def spacing(self) -> float:
        return float(self.x[1] - self.x[0]) if len(self.x) > 1 else 1.0

    @cached_property
    def decimated(self) -> Matrix:
        """The points to draw, (2, m). Each band keeps its lowest and highest, so no peak is lost."""
        kept = np.arange(len(self.x))
        if len(kept) > 2 * CURVE_BANDS:
            bands = np.array_split(kept, CURVE_BANDS)
            kept = np.unique([(band[self.y[band].argmin()], band[self.y[band].argmax()]) for band in bands])
        return np.array([self.x[kept], self.y[kept]])


@dataclass(frozen=True)
class ReferenceLine:
    """An upright line with a label. If it names a parameter, dragging it sets that."""

    x: float
    text: Text | str
    parameter: str = ""


@dataclass(frozen=True, eq=False)
class LineChart(Chart):
    """Several series on two axes."""

    x: Scale
    y: Scale
    series: Sequence[Series]
    reference: ReferenceLine | None = None
    # Whether the lines are named where they end, not in a legend.
    name_ends: bool = False
    # The x at which a dot marks each solid line.
    cursor: float | None = None

    @cached_property
    def span(self) -> Range:
        """The least and the greatest x of all that is drawn."""
        x = np.concatenate([*(each.x for each in self.series), [self.reference.x] if self.reference else []])
        return float(x.min()), float(x.max())

    @cached_property
    def x_range(self) -> Range:
        """The positions at the ends of the data, with a margin."""
        left, right = self.x.position(np.array(self.x.limits or self.span)).tolist()
        bars = (0.7 * each.spacing for each in self.series if each.style == "bars")
        margin = max([0.03 * (right - left), *bars]) or 0.5
        # A limit is often a round number, whose label needs room.
        return left - margin, right + margin * (2 if self.x.limits else 1)

    def extent(self) -> tuple[Range, Range]:
        """Return the ranges of positions to show, across and up."""
        left, right = self.x_range
        across = left - NAME_ROOM * (right - left) * self.name_ends, right
        if self.y.limits:
            low, high = self.y.position(np.array(self.y.limits)).tolist()
            return across, (low, high)
        has_bars = any(each.style == "bars" for each in self.series)
        heights = [(each.y if each.band is None else each.band).ravel() for each in self.series]
        y = self.y.position(np.concatenate([*heights, [0.0] * (has_bars or self.y.includes_zero)]))
        low, high = float(y.min()), float(y.max())
        margin = 0.06 * (high - low) or 0.1 * abs(high) or 1.0
        # The reference line's handle needs headroom.
        return across, (
            0 if has_bars and low == 0 else low - margin,
            high + margin * (3.5 if self.reference else 1),
        )
