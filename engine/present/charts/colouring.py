"""Sorting rows into the classes that a plot tells apart by colour."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Vector
from engine.core.recipe import GROUP_ROLES, Recipe, Role
from engine.core.table import Column, Levels, NumberColumn, role_of
from engine.core.text import number
from engine.io.cells.dates import dates_of
from engine.stats.pca.quality import squares_between
from engine.stats.pca.result import PcaResult

# The palette's length, and the steps of a continuous scale.
HUES, RAMP_STEPS = 10, 12
MOST_NUMERIC_GROUPS, MOST_AUTOMATIC_GROUPS = 1000, 30
SMALLEST_PATCH = 5


@dataclass(frozen=True, eq=False)
class Colouring:
    """A class for each point. Points with no value are in the last class, after the named ones."""

    title: str
    classes: Indices
    # Categories have names; a continuous scale has the values at its ends, as they are written.
    names: Sequence[str] = ()
    limits: tuple[str, str] | None = None

    @property
    def missing_class(self) -> int:
        return RAMP_STEPS if self.limits else max(len(self.names), 1)

    def counts(self) -> Indices:
        return np.bincount(self.classes, minlength=self.missing_class + 1)

    @cached_property
    def present(self) -> list[int]:
        """The classes that have points."""
        return list(map(int, np.flatnonzero(self.counts())))

    def members(self, which: int) -> Mask:
        return np.asarray(self.classes == which)


def plain(count: int) -> Colouring:
    return Colouring("", np.zeros(count, np.int32))


def by_levels(title: str, levels: Levels, rows: Indices | slice = slice(None)) -> Colouring:
    codes = levels.codes[rows]
    return Colouring(title, np.where(codes < 0, max(len(levels.names), 1), codes), levels.names)


def by_values(title: str, values: Vector) -> Colouring:
    if np.isnan(values).all():
        return by_levels(title, Levels(np.full(len(values), -1), []))
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    steps = np.minimum((values - low) * (RAMP_STEPS / (high - low or 1)), RAMP_STEPS - 1)
    return Colouring(
        title, np.nan_to_num(steps, nan=RAMP_STEPS).astype(np.int32), limits=(number(low), number(high))
    )


def by_column(column: Column | None, recipe: Recipe, rows: Indices) -> Colouring:
    if column is None:
        return plain(len(rows))
    if isinstance(column, NumberColumn):
        most = MOST_NUMERIC_GROUPS if role_of(column, recipe) in GROUP_ROLES else min(HUES, len(rows) // 4)
        if len(np.unique(column.values[:5000])) > most or len(column.levels.names) > most:
            return by_values(column.name, column.values[rows])
    elif (seconds := dates_of(levels := column.levels)) is not None:
        values = np.append(seconds, np.nan)[levels.codes[rows]]
        # A few dates that group the rows, such as the days of a laboratory's batches, keep a colour each.
        are_batches = role_of(column, recipe) in GROUP_ROLES and len(levels.names) <= HUES
        if not (are_batches or np.isnan(values).all()):
            first, last = column.texts(rows[[np.nanargmin(values), np.nanargmax(values)]])
            return replace(by_values(column.name, values), limits=(first, last))
    return by_levels(column.name, column.levels, rows)


def likeliest_colour(result: PcaResult, recipe: Recipe) -> Column | None:
    """Return the group that the first two components separate best, or else a subject or a label."""
    step = max(len(result.rows) // 5000, 1)
    # Past the palette colours repeat, which is worth it only for groups large enough to show as patches.
    most = min(max(len(result.rows) // SMALLEST_PATCH, HUES), MOST_AUTOMATIC_GROUPS)
    groups, subjects = (
        [
            column
            for column in result.table.with_role(recipe, role)[:50]
            if 1 < len(column.levels.names) <= most
        ]
        for role in GROUP_ROLES
    )
    if len(groups) > 1:
        scores = [values[::step] for values in result.score_columns(range(min(2, result.model.rank)))]

        def merit(column: Column) -> float:
            return _separation(column.levels.codes[result.rows[::step]] + 1, scores)

        return max(groups, key=merit)
    labels = result.table.with_role(recipe, Role.LABEL)
    measured = [
        column for column in labels if isinstance(column, NumberColumn) and not column.high.is_integer()
    ]
    return next(iter([*groups, *subjects, *measured]), None)


def _separation(classes: Indices, scores: list[Vector]) -> float:
    """Return the F ratio of variance between classes to that within, which many classes cannot fake."""
    present = int(np.count_nonzero(np.bincount(classes)))
    between, total = map(sum, zip(*(squares_between(classes, values) for values in scores), strict=True))
    if not 1 < present < len(classes):
        return 0.0
    return float(between / (present - 1) / max((total - between) / (len(classes) - present), 1e-300))
