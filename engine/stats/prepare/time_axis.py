"""The rows' times as numbers on one axis, and periods of it as people type and read them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Mask, Vector
from engine.core.notices import InputError, Remedy
from engine.core.recipe import Period, Recipe, Role
from engine.core.table import Column, Levels, NumberColumn, Table, TextColumn, exact_text, role_of
from engine.core.text import Text, listing, shorten, tr
from engine.io.cells.dates import date_seconds, dates_of, level_order
from engine.io.dependent_rows import coarsest_first
from engine.io.roles import DATES, calendar_part
from engine.stats.prepare.variables import loosely

DAY = 86_400
# Dates are told apart to the millisecond, so a period of a whole day ends this long before the next.
INSTANT = 0.001
# A time whose numbers all lie between these, from 1989 to 2096, counts the seconds since 1970.
UNIX_TIMES = 6e8, 4e9
FIT_ALL = Remedy(Text("Fit on all rows"), recipe={"reference": None})
_MONTHS = {calendar_part("quarter"): 3, calendar_part("month"): 1}
_DAYS = {calendar_part("week"): 7 * DAY, calendar_part("day"): DAY, calendar_part("doy"): DAY}
_SECONDS = {calendar_part("hour"): 3600, calendar_part("minute"): 60, calendar_part("second"): 1}
_TIME_OF_DAY = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
_ISO = re.compile(r"\d{4}(-\d\d(-\d\d([ T][\d:.]+)?)?)?")
# So many of the table's own dates settle whether another 03/04/2021 has its day first.
_EXAMPLES = 200


@dataclass(frozen=True)
class AxisUnits:
    """What the numbers on an axis stand for: themselves, seconds since 1970, or the positions of names."""

    dates: bool = False
    names: Sequence[str] = ()
    # Times of day that have no date are put on the first of 1970, which is then left unsaid.
    time_of_day: bool = False

    def texts(self, values: Vector) -> list[str]:
        """Dates are written in ISO 8601, as finely as any of them needs."""
        if self.names:
            return [self.names[round(value)] for value in values.clip(0, len(self.names) - 1).tolist()]
        if not self.dates or not len(values):
            return list(map(exact_text, values.tolist()))
        moments, units = as_datetimes(values), ("D", "m", "s", "ms")[self.time_of_day :]
        unit = next(u for u in units if (moments.astype(f"M8[{u}]") == moments).all())
        texts = moments.astype(f"M8[{unit}]").astype(str).tolist()
        return [text.partition("T")[2] if self.time_of_day else text.replace("T", " ") for text in texts]

    def text(self, value: float) -> str:
        return self.texts(np.array([value]))[0]


def as_datetimes(seconds: Vector) -> np.ndarray:
    return np.round(seconds * 1000).astype("M8[ms]")


def as_seconds(moments: np.ndarray) -> Vector:
    return np.asarray(moments.astype("M8[ms]").astype(np.int64) / 1000)


def on_axis(column: Column) -> tuple[Vector, AxisUnits]:
    """Return a position for each cell, or NaN. Words that are not dates go in their natural order."""
    if isinstance(column, NumberColumn):
        return column.values, AxisUnits()
    levels = column.levels
    if (seconds := dates_of(levels)) is not None:
        return _by_row(levels, seconds), AxisUnits(dates=True)
    order = level_order(levels.names)
    return _by_row(levels, np.argsort(order)), AxisUnits(names=[levels.names[code] for code in order])


def _by_row(levels: Levels, values: Sequence[float] | np.ndarray) -> Vector:
    return np.asarray(np.append(values, np.nan)[levels.codes])


@dataclass(frozen=True, eq=False)
class TimeAxis:
    """When each row of a table was measured. Without columns, that is its row number."""

    columns: Sequence[Column]
    # NaN where it is unknown: (n,).
    values: Vector
    units: AxisUnits

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(column.id for column in self.columns)

    @property
    def title(self) -> str:
        return str(listing([column.name for column in self.columns])) if self.columns else tr("Row")

    def period(self, start: str, end: str) -> Period | None:
        """Read typed ends, either of which may be blank. Both count in full: 2004-04 ends as May begins."""
        first, last = (self._span(text.strip()) if text.strip() else None for text in (start, end))
        if first and last and first[0] > last[1]:
            raise InputError(Text("The period ends before it starts."))
        return Period(self.ids, first and first[0], last and last[1]) if first or last else None

    def _span(self, text: str) -> tuple[float, float]:
        with suppress(ValueError, OverflowError):
            if not self.units.dates:
                value = float(self.units.names.index(text) if self.units.names else text)
                if np.isfinite(value):
                    return value, value
            elif _ISO.fullmatch(full := "1970-01-01 " * self.units.time_of_day + text):
                start, after = as_seconds(np.datetime64(full) + np.arange(2)).tolist()
                return start, after - INSTANT
            elif np.isfinite(start := float(self._dates_like_ours([text])[0])):
                return start, start + (0 if ":" in text or start % DAY else DAY - INSTANT)
        example = self.units.text(float(np.fmin.reduce(self.values)))
        raise InputError(
            Text("“{text}” is not a time. Write it like {example}.", text=shorten(text), example=example)
        )

    def _dates_like_ours(self, names: Sequence[str]) -> Vector:
        own = self.columns[0].levels.names if isinstance(self.columns[0], TextColumn) else []
        examples = own[:: len(own) // _EXAMPLES + 1]
        for known in (examples, []):
            seconds = date_seconds([*known, *names])
            if seconds is not None and np.isfinite(seconds[len(known) :]).any():
                return seconds[len(known) :]
        return np.full(len(names), np.nan)

    def ends(self, period: Period | None) -> tuple[str, str]:
        """Write a period as `period` reads it."""
        start, end = (period.start, period.end) if period else (None, None)
        if end is not None and self.units.dates:
            whole = next((unit for unit in (DAY, 60, 1) if round(end + INSTANT, 3) % unit == 0), 0)
            end = round(end + INSTANT, 3) - whole if whole else end
            # A bare date would take in the rest of its day.
            clock = " 00:00" * (whole != DAY and end % DAY == 0 and not self.units.time_of_day)
            return "" if start is None else self.units.text(start), self.units.text(end) + clock
        return "" if start is None else self.units.text(start), "" if end is None else self.units.text(end)

    def describe(self, period: Period) -> str:
        start, end = self.ends(period)
        first, last = self.units.texts(np.array([np.fmin.reduce(self.values), np.fmax.reduce(self.values)]))
        text = tr("{start} to {end}", start=start or first, end=end or last)
        return text if self.units.dates else f"{self.title} {text}"

    def of_other(self, table: Table) -> Vector | None:
        """Return the times of another table's rows on this axis, or None if it does not have them."""
        by_name = {loosely(column.name): column for column in table.columns}
        theirs = [column for own in self.columns if (column := by_name.get(loosely(own.name)))]
        if not theirs or self.units.names or list(map(type, theirs)) != list(map(type, self.columns)):
            return None
        first = theirs[0]
        if isinstance(first, TextColumn) and self.units.time_of_day:
            values = _seconds_of_day(first.levels)
        elif isinstance(first, NumberColumn):
            values = _refined(first.values, False, theirs[1:])[0]
        else:
            values = _refined(
                _by_row(first.levels, self._dates_like_ours(first.levels.names)), True, theirs[1:]
            )[0]
        return values if np.isfinite(values).any() else None


def time_columns(table: Table, recipe: Recipe) -> list[Column]:
    """Return those in which the reference period was chosen, or else the time, or else the first date."""
    if recipe.reference:
        columns = filter(None, map(table.by_id.get, recipe.reference.columns))
        return [column for column in columns if role_of(column, recipe) is not Role.IGNORED]
    clock = table.with_role(recipe, Role.TIME) or [
        c for c in table.with_role(recipe, Role.LABEL) if c.guess is DATES and isinstance(c, TextColumn)
    ]
    clock = coarsest_first(clock)
    return [*clock[:1], *filter(_is_part, clock[1:])]


def _is_part(column: Column) -> bool:
    return bool(calendar_part(column.name)) or _is_time_of_day(column)


def _is_time_of_day(column: Column) -> bool:
    return isinstance(column, TextColumn) and any(map(_TIME_OF_DAY.fullmatch, column.levels.names[:1]))


def time_axis(table: Table, recipe: Recipe) -> TimeAxis:
    columns = time_columns(table, recipe)
    if recipe.reference and len(columns) < len(recipe.reference.columns):
        raise InputError(Text("The reference period is in a time column that is gone."), FIT_ALL)
    if not columns:
        return TimeAxis((), np.arange(1.0, len(table) + 1), AxisUnits())
    if _is_time_of_day(columns[0]):
        return TimeAxis(
            columns[:1], _seconds_of_day(columns[0].levels), AxisUnits(dates=True, time_of_day=True)
        )
    values, units = on_axis(columns[0])
    if np.isnan(values).all():
        raise InputError(Text("{name} holds no times.", name=shorten(columns[0].name)))
    if units.names:
        return TimeAxis(columns[:1], values, units)
    is_unix = UNIX_TIMES[0] < np.fmin.reduce(values) and np.fmax.reduce(values) < UNIX_TIMES[1]
    values, dates = _refined(values, units.dates or bool(is_unix), columns[1:])
    return TimeAxis(columns, values, AxisUnits(dates))


def _refined(first: Vector, dates: bool, parts: Sequence[Column]) -> tuple[Vector, bool]:
    """Add the month, the day, the hour and so on to a date or a year. Also say if the sum is a date."""
    if not parts:
        return first, dates
    months, seconds = np.zeros(len(first)), np.zeros(len(first))
    for part in parts:
        if _is_time_of_day(part):
            seconds += _seconds_of_day(part.levels)
            continue
        (values, units), rank = on_axis(part), calendar_part(part.name)
        if units.dates:
            # The names of the months.
            values = np.floor(values / DAY % 365.25 / 30.4 + 0.5) + 1
        values = values + bool(units.names)
        seconds += _SECONDS.get(rank, 0) * values
        if not dates:
            months += _MONTHS.get(rank, 0) * (values - 1)
            seconds += _DAYS.get(rank, 0) * (values - 1)
    if dates:
        return first + seconds, True
    if not 1000 <= np.fmin.reduce(first) <= np.fmax.reduce(first) <= 9999:
        # Days that are only counted, and the hours in them.
        return first + seconds / DAY, False
    months += 12 * (first - 1970)
    return np.where(
        np.isnan(months), np.nan, as_seconds(np.nan_to_num(months).astype("M8[M]")) + seconds
    ), True


def _seconds_of_day(levels: Levels) -> Vector:
    def seconds(text: str) -> float:
        if not (found := _TIME_OF_DAY.fullmatch(text)):
            return np.nan
        hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
        return 3600 * hour + 60 * int(found[2]) + float(found[3] or 0)

    return _by_row(levels, list(map(seconds, levels.names)))


def outside_reference(table: Table, recipe: Recipe) -> Mask:
    """Return which rows are monitored and not fitted."""
    if recipe.reference is None:
        return np.zeros(len(table), bool)
    return ~recipe.reference.mask(time_axis(table, recipe).values)
