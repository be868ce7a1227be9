"""Multivariate statistical process control: T² and Q in order of time, their alarms, and the causes.

Kourti and MacGregor (1995), Chemometrics and Intelligent Laboratory Systems 28. The rows of the reference
period are phase I. All others are phase II, and are held against the limits for new rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_turn
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Period, Recipe, Role
from engine.core.reshaping import merged_levels
from engine.core.table import Column, Levels, Table
from engine.io.dependent_rows import MOST_CANDIDATES, level_codes, renumbered, series_key
from engine.stats.pca import outliers
from engine.stats.pca.new_rows import monitored_rows
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.time_axis import TimeAxis, outside_reference, time_axis, time_columns
from engine.stats.prepare.variables import loosely

# A pause of more usual steps than this ends an episode. A long weekend in daily data does not.
LONGEST_PAUSE = 5
CAUSES = 3


@dataclass(frozen=True, eq=False)
class Stretch:
    """Rows that were placed and judged together: the fitted ones, the monitored ones, or the new ones."""

    placed: PcaResult
    distances: outliers.Distances
    # Their row numbers from 0, in which new rows follow those of the table.
    rows: Indices


@dataclass(frozen=True, eq=False)
class Monitoring:
    """A table's rows and any new ones on one time axis. Its arrays have an entry for each: (n,)."""

    result: PcaResult
    recipe: Recipe
    level: float
    axis: TimeAxis
    times: Vector
    # The fitted rows come first.
    stretches: list[Stretch]
    new: PcaResult | None
    # The rows that can raise an alarm: those outside the fit, or all if there are none.
    watched: Mask

    def spread(self, values: list[Vector] | list[Mask]) -> Vector:
        """Put each stretch's values in their rows, with NaN in the rows that could not be placed."""
        whole = np.full(len(self.times), np.nan)
        for stretch, own in zip(self.stretches, values, strict=True):
            whole[stretch.rows] = own
        return whole

    @cached_property
    def statistics(self) -> dict[str, Vector]:
        found = [stretch.distances for stretch in self.stretches]
        residuals = [each.q for each in found if each.q is not None]
        return {"T2": self.spread([each.t2 for each in found])} | (
            {"Q": self.spread(residuals)} if residuals else {}
        )

    @cached_property
    def beyond(self) -> dict[str, Mask]:
        found = [stretch.distances for stretch in self.stretches]
        return {
            "T2": self.spread([each.beyond_t2 for each in found]) == 1,
            "Q": self.spread([each.beyond_q for each in found]) == 1,
        }

    @cached_property
    def is_placed(self) -> Mask:
        return ~np.isnan(self.statistics["T2"]) & ~np.isnan(self.times)

    @cached_property
    def series(self) -> Levels:
        """Each row's subject. A single series has no names."""
        column = subject_column(self.result.table, self.recipe, self.axis.values)
        if column is None:
            return Levels(np.zeros(len(self.times), np.int32), [])
        theirs = {loosely(each.name): each for each in (self.new.table.columns if self.new else ())}
        unknown = Levels(np.full(len(self.times) - len(self.result.table), -1), [])
        same = theirs.get(loosely(column.name))
        return merged_levels([column.levels, same.levels if same else unknown])

    @cached_property
    def order(self) -> Indices:
        """The placed rows, by series and then by time."""
        rows = np.flatnonzero(self.is_placed)
        return rows[np.lexsort((self.times[rows], self.series.codes[rows]))]

    @cached_property
    def continues(self) -> Mask:
        """Whether each row of `order` follows the one before, in the same series and with no long pause."""
        same, steps = np.diff(self.series.codes[self.order]) == 0, np.diff(self.times[self.order])
        moves = steps[same & (steps > 0)]
        return np.append(False, same & (steps <= LONGEST_PAUSE * (np.median(moves) if len(moves) else 0)))


def subject_column(table: Table, recipe: Recipe, times: Vector) -> Column | None:
    """Return the subject, or else the column that has each of its values once at each time."""
    if subjects := table.with_role(recipe, Role.SUBJECT):
        return max(subjects, key=lambda column: len(column.levels.names))
    clock, rows = time_columns(table, recipe), np.flatnonzero(~np.isnan(times))
    others = [c for c in table.with_role(recipe, Role.GROUP, Role.LABEL)[:MOST_CANDIDATES] if c not in clock]
    return series_key(others, rows, renumbered(times[rows])) if clock and others else None


def next_in_series(table: Table, recipe: Recipe, rows: Indices) -> Indices:
    """For each of these rows, the index among them of its subject's next one in time, or -1: (n,) -> (n,)."""
    times = time_axis(table, recipe).values
    column, times = subject_column(table, recipe, times), times[rows]
    codes = level_codes(column, rows) if column else np.zeros(len(rows), np.int64)
    order, following = np.lexsort((times, codes)), np.full(len(rows), -1)
    joined = (np.diff(codes[order]) == 0) & ~np.isnan(times[order[1:]])
    following[order[:-1][joined]] = order[1:][joined]
    return following


def is_monitored(table: Table, recipe: Recipe, has_new_rows: bool) -> bool:
    return recipe.reference is not None or (has_new_rows and bool(time_columns(table, recipe)))


def monitor(
    result: PcaResult,
    recipe: Recipe,
    new: PcaResult | None,
    level: float,
    progress: Progress = no_progress,
) -> Monitoring:
    """New rows without times of their own follow the last of the table, at its usual step."""
    table, axis = result.table, time_axis(result.table, recipe)
    stretches = [Stretch(result, outliers.distances(result, level, portion(progress, 0, 0.3)), result.rows)]
    for placed, start in ((monitored_rows(result, recipe), 0), (new, len(table))):
        if placed and len(placed.rows):
            found = outliers.new_distances(result, recipe, placed, level, portion(progress, 0.3, 1))
            stretches.append(Stretch(placed, found, placed.rows + start))
    times, included = axis.values, ~recipe.excluded.mask(table.row_ids)
    watched = included & outside_reference(table, recipe) if recipe.reference or new else included
    if new:
        if (theirs := axis.of_other(new.table)) is None:
            known = np.unique(times[~np.isnan(times)])
            step = np.median(np.diff(known)) if len(known) > 1 else 1
            theirs = known[-1] + step * np.arange(1, len(new.table) + 1)
        times, watched = np.append(times, theirs), np.append(watched, np.ones(len(theirs), bool))
    return Monitoring(result, recipe, level, axis, times, stretches, new, watched)


@dataclass(frozen=True, eq=False)
class Alarms:
    """The watched rows of a period that are beyond a limit. Each run of them is an episode."""

    monitoring: Monitoring
    period: Period | None
    # How many rows of the period were judged, and how many could not be.
    judged: int
    unjudged: int
    # The alarms' rows, episode after episode, and where among them each episode starts.
    rows: Indices
    starts: Indices

    @property
    def sizes(self) -> Indices:
        return np.diff(self.starts, append=len(self.rows))

    @property
    def expected(self) -> float:
        """How many alarms chance would raise. T² and Q are independent for normal data."""
        found = self.monitoring.stretches[-1].distances
        return self.judged * (1 - self.monitoring.level ** (bool(found.t2_limit) + bool(found.q_limit)))

    def of_episodes(self, episodes: Indices) -> Indices:
        return self.rows[np.isin(np.repeat(np.arange(len(self.starts)), self.sizes), episodes)]


def find_alarms(monitoring: Monitoring, period: Period | None = None) -> Alarms:
    """A period that was chosen on another time axis is disregarded."""
    period = period if period and period.columns == monitoring.axis.ids else None
    watched = monitoring.watched & period.mask(monitoring.times) if period else monitoring.watched
    alarming = (watched & (monitoring.beyond["T2"] | monitoring.beyond["Q"]))[monitoring.order]
    opens = ~(monitoring.continues[: len(alarming)] & np.roll(alarming, 1))[alarming]
    rows, episodes = monitoring.order[alarming], np.cumsum(opens) - 1
    # The episodes of several subjects go in the order in which they began.
    by_start = np.argsort(monitoring.times[rows[opens]][episodes], kind="stable")
    judged = int(np.count_nonzero(watched & monitoring.is_placed))
    unjudged = int(np.count_nonzero(watched)) - judged
    return Alarms(monitoring, period, judged, unjudged, rows[by_start], np.flatnonzero(opens[by_start]))


def causes(alarms: Alarms, progress: Progress = no_progress) -> tuple[Indices, Matrix, Mask]:
    """Return each episode's leading variables, their shares of it, and whether each was high: three (e, 3).

    A row counts its contributions to the statistics that it is beyond, in units of their limits. "High"
    is against the reference mean for T², and against what the other variables predict for Q.
    """
    monitoring, width = alarms.monitoring, len(alarms.monitoring.result.model.features)
    episodes = np.repeat(np.arange(len(alarms.starts)), alarms.sizes)
    sums, signed = np.zeros((2, len(alarms.starts), width))
    for stretch in monitoring.stretches:
        among, found = np.flatnonzero(np.isin(alarms.rows, stretch.rows)), stretch.distances
        for part in in_turn(blocks(len(among), width, at_least=32), progress):
            rows = np.searchsorted(stretch.rows, alarms.rows[among[part]])
            parts, deviations = outliers.row_contributions(monitoring.result, stretch.placed, rows)
            judgements = (found.beyond_t2, found.t2_limit), (found.beyond_q, found.q_limit)
            for own, deviation, (beyond, limit) in zip(parts, deviations, judgements, strict=True):
                if limit:
                    weighted = own * (beyond[rows] / limit.value)[:, None]
                    np.add.at(sums, episodes[among[part]], weighted)
                    np.add.at(signed, episodes[among[part]], np.abs(weighted) * np.sign(deviation))
    leading = np.argsort(-sums, axis=1, kind="stable")[:, :CAUSES]
    # A contribution to T² can be negative, and then takes no share.
    shares = sums.clip(0) / sums.clip(0).sum(axis=1, keepdims=True)
    return leading, np.take_along_axis(shares, leading, 1), np.take_along_axis(signed, leading, 1) > 0
