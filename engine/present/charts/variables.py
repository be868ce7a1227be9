"""Charts of the variables: bars, box plots, histograms, heat maps and spectra."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.text import Text, listing, number, shorten, tr
from engine.present.charts.chart import Chart, format_among
from engine.present.charts.colouring import Colouring
from engine.present.charts.lines import LineChart, Scale, Series
from engine.stats.describe import Distribution
from engine.stats.prepare.steps.spectra import wavelengths


@dataclass(frozen=True, eq=False)
class BarColumn:
    """A number for each variable, under a heading."""

    heading: Text | str
    values: Vector
    # Without bars it is a plain column of numbers.
    has_bars: bool = True
    # A format specification. Without one, the decimals suit the values.
    spec: str = ""

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis, which includes zero."""
        return float(np.fmin.reduce(self.values, initial=0)), float(np.fmax.reduce(self.values, initial=0))

    def text(self, index: int) -> str:
        value, (low, high) = float(self.values[index]), self.limits
        if self.spec and value == value:
            return format(value, self.spec).replace("-", "−")
        # Plain columns hold values in their own units, which have no common size.
        return format_among(value, high - low) if self.has_bars else number(value)


@dataclass(frozen=True, eq=False)
class BarChart(Chart):
    """A row of horizontal bars for each variable."""

    names: Sequence[str]
    # The variables to list, strongest first.
    order: Indices
    columns: Sequence[BarColumn]
    # The others are drawn faintly.
    chosen: Mask | None = None
    # Whether the columns share one axis with zero in its middle, and keep the table's order if all fit.
    diverging: bool = False


@dataclass(frozen=True, eq=False)
class BoxChart(Chart):
    """A box plot of each variable, all on one axis."""

    names: Sequence[str]
    # The minimum, quartiles and maximum of each: (5, p).
    levels: Matrix
    # Whether each box has an axis of its own instead, which shows its shape whatever its units.
    own_axes: bool = False


@dataclass(frozen=True, eq=False)
class SpectraChart(LineChart):
    """A curve for each row, coloured as its point is in the score plot."""

    colouring: Colouring = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Histogram(Chart):
    """The distribution of one column, with the selected rows picked out."""

    distribution: Distribution


@dataclass(frozen=True, eq=False)
class HeatMap(Chart):
    """A matrix as coloured cells."""

    rows: Sequence[str]
    columns: Sequence[str]
    # NaN where there is no value.
    values: Matrix
    # The colours run from -limit, or from 0 if it is not signed, to limit.
    limit: float
    caption: str = ""
    signed: bool = True

    def steps(self, count: int) -> Indices:
        """Return each cell's colour out of `count` from -limit to limit; a blank cell's is `count`."""
        places = (self.values / (self.limit or 1)).clip(-1, 1)
        return np.asarray(np.nan_to_num(((places + 1) / 2 * (count - 1)).round(), nan=count), np.uint8)


def spectrum_chart(
    variables: Sequence[str], values: Matrix, names: Sequence[str], quantity: str = ""
) -> LineChart | None:
    """Draw each column of `values`, (p, k), as a curve, if numbers such as wavelengths name the variables."""
    if (positions := wavelengths(variables, numbered=False)) is None:
        return None
    positions = positions[spectral := ~np.isnan(positions)]
    title = tr("Position in the spectrum, from the column names")
    if others := [shorten(name, 14) for name in compress(variables, ~spectral)]:
        title = tr("Position in the spectrum (not drawn: {names})", names=listing(others, 2))
    order = np.argsort(positions, kind="stable")
    curves = enumerate(zip(values[spectral][order].T, names, strict=True))
    series = [Series(positions[order], curve, name, hue) for hue, (curve, name) in curves]
    return LineChart(Scale(title), Scale(quantity, includes_zero=True), series)
