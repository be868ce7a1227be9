"""Charts of the variables: bars, box plots, histograms, heat maps and spectra."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.text import Text, language, listing, number, shorten, tr
from engine.io.cells.dates import date_seconds
from engine.present.charts.chart import Chart, format_among
from engine.present.charts.colouring import Colouring
from engine.present.charts.lines import LineChart, Scale, Series
from engine.stats.describe import Distribution
from engine.stats.prepare.steps.spectra import wavelengths

# Fewer times than this read as well from bars.
FEWEST_TIMES = 6
# Whole numbers in this range are years, but for a step of 2, which is that of near-infrared spectrometers.
YEARS = 1750, 2100
SPECTRAL_WORDS, SHORTEST_WAVELENGTH = ("x", "wl", "nm", "nir", "wavelength"), 150
# What stands beside the number in the name of a time, and the title of its axis.
TIME_WORDS = {
    word: title
    for words, title in [
        ("t time", Text("Time")),
        ("hour 시간", Text("Hour")),
        ("day", Text("Day")),
        ("week wk", Text("Week")),
        ("month", Text("Month")),
        ("year", Text("Year")),
        ("age", Text("Age")),
    ]
    for word in words.split()
}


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


def column_axis(variables: Sequence[str]) -> tuple[Vector, Scale] | None:
    """Return each variable's position and their axis, if wavelengths, years or other times name them.

    A variable that has no place on the axis is at NaN.
    """
    return _column_axis(tuple(variables), language())


# The controls ask on every change, on the UI thread.
@lru_cache(4)
def _column_axis(names: tuple[str, ...], _language: str) -> tuple[Vector, Scale] | None:
    if len(names) < FEWEST_TIMES:
        return None
    if (numbers := wavelengths(names)) is None:
        return _date_axis(names)
    found = numbers[placed := ~np.isnan(numbers)]
    first = names[int(placed.argmax())]
    words = " ".join(re.findall(r"[^\W\d_]+", first)).casefold()
    steps = np.diff(np.sort(found))
    if len(found) < FEWEST_TIMES:
        return None
    is_yearly = YEARS[0] <= found.min() and found.max() <= YEARS[1] and not (found % 1).any() and steps.all()
    if is_yearly and not words.endswith(("nm", "cm", "hz")) and (steps.min() != 2 or words):
        return numbers, Scale(tr("Year"), "count")
    if words in TIME_WORDS:
        return numbers, Scale(str(TIME_WORDS[words]))
    # R writes X before a name that is a number. Items of a questionnaire are numbered from 1.
    is_spectrum = words in SPECTRAL_WORDS and found.min() >= SHORTEST_WAVELENGTH
    if is_spectrum or wavelengths(names, numbered=False) is not None:
        return numbers, Scale(
            tr("Wavelength (nm)") if "nm" in words.split() else tr("Position in the spectrum")
        )
    return None


def _date_axis(names: Sequence[str]) -> tuple[Vector, Scale] | None:
    if (seconds := date_seconds(names)) is None or len(np.unique(seconds[seconds == seconds])) < FEWEST_TIMES:
        return None
    days, first = (seconds - np.nanmin(seconds)) / 86_400, names[int(np.nanargmin(seconds))]
    if first.isalpha():
        months = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12 + 1.0
        return months, Scale(tr("Month"), "count")
    if np.nanmax(days) > 3 * 365:
        return 1970 + seconds / (365.2425 * 86_400), Scale(tr("Year"), "count")
    return days, Scale(tr("Days since {date}", date=shorten(first)))


def spectrum_chart(
    variables: Sequence[str], values: Matrix, names: Sequence[str], quantity: str = ""
) -> LineChart | None:
    """Draw each column of `values`, (p, k), as a curve, if the variables lie on an axis; see column_axis."""
    if (found := column_axis(variables)) is None:
        return None
    positions, axis = found
    positions = positions[placed := ~np.isnan(positions)]
    if others := [shorten(name, 14) for name in compress(variables, ~placed)]:
        axis = replace(
            axis, title=tr("{axis} (not drawn: {names})", axis=axis.title, names=listing(others, 2))
        )
    order = np.argsort(positions, kind="stable")
    curves = enumerate(zip(values[placed][order].T, names, strict=True))
    series = [Series(positions[order], curve, name, hue) for hue, (curve, name) in curves]
    return LineChart(axis, Scale(quantity, includes_zero=True), series)
