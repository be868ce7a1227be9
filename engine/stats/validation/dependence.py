"""How rows depend on each other, and how to shuffle and resample them so that the dependence is kept."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of
from engine.core.notices import Notice
from engine.core.recipe import Recipe, Role
from engine.core.table import Column, Table
from engine.core.text import Text, shorten
from engine.io.dates import time_ranks

INDEPENDENT = Text("This assumes that the rows are independent.")
# A panel of shorter series has too few common shifts for a test, so each subject gets its own.
FEWEST_FOR_COMMON_SHIFT = 20
# With fewer subjects, a panel is resampled in blocks of time.
FEWEST_TO_RESAMPLE = 10


@dataclass(frozen=True, eq=False)
class Dependence:
    """Which of `count` rows belong together, and their order in time. With both, they are a panel."""

    count: int
    # Each row's subject or set of copies, numbered from 0 without gaps.
    clusters: Indices | None = None
    # Each row's time, numbered from 0 without gaps. Equal dates tie.
    times: Indices | None = None
    # Whether the series wander or trend, so that only their changes can be tested.
    on_changes: bool = False
    # Why no test is valid, if none is.
    obstacle: Text | None = None
    # The sentence that goes with every verdict.
    assumption: Text = INDEPENDENT
    notices: tuple[Notice, ...] = ()

    @property
    def independent(self) -> bool:
        return self.clusters is None and self.times is None

    @cached_property
    def units(self) -> Indices:
        """Each row's cluster. A lone series is one cluster, and an independent row is its own."""
        if self.clusters is not None:
            return self.clusters
        return np.arange(self.count) if self.times is None else np.zeros(self.count, np.int64)

    @cached_property
    def sizes(self) -> Indices:
        """The number of rows in each unit."""
        return np.bincount(self.units)

    @cached_property
    def order(self) -> Indices:
        """The rows by unit, and in time within each."""
        return np.argsort(self._cells, kind="stable")

    @cached_property
    def later(self) -> Indices:
        """The rows that have an earlier time in their unit, ascending: those that `changes` returns."""
        firsts = self._cells[self.order[self._starts]]
        return np.flatnonzero(self._cells > firsts[self.units])

    def subset(self, rows: Indices) -> "Dependence":
        """Return the dependence among these rows, in the order given."""
        clusters, times = (None if c is None else _renumbered(c[rows]) for c in (self.clusters, self.times))
        return replace(self, count=len(rows), clusters=clusters, times=times)

    def sample(self, most: int, random: np.random.Generator) -> Indices:
        """Return at most this many rows, ascending: whole subjects, or an unbroken stretch of time."""
        if self.independent or self.count <= most:
            return sample_of(self.count, most, random)
        if self.times is not None and (self.clusters is None or self.sizes.max() * FEWEST_TO_RESAMPLE > most):
            return np.sort(np.argsort(self.times, kind="stable")[-most:])
        if self.sizes.max() * FEWEST_TO_RESAMPLE > most:
            # Too few of such large subjects would fit whole.
            return sample_of(self.count, most, random)
        return np.sort(self._rows_of(random.permutation(len(self.sizes)))[:most])

    def changes(self, values: Matrix) -> Matrix:
        """Subtract from each later row its unit's mean at the time before: (n, ...) -> (len(later), ...).

        A change from or to a gap is a gap. The dependence among the changes is `subset(later)`.
        """
        ordered, seen = values[self.order], ~np.isnan(values[self.order])
        starts = np.flatnonzero(np.diff(self._cells[self.order], prepend=-1))
        if len(starts) < self.count:
            with np.errstate(invalid="ignore"):
                sums = np.add.reduceat(np.where(seen, ordered, 0), starts)
                ordered = sums / np.add.reduceat(seen, starts, dtype=float)
        return np.asarray(values[self.later] - ordered[self._cells[self.later] - 1])

    def shuffle(self, random: np.random.Generator) -> Indices:
        """Return for each row the row whose value it takes under the null hypothesis: (n,).

        Clusters are exchanged whole and shuffled within (Winkler et al. 2015, NeuroImage 123), and series
        are shifted circularly. A cluster that takes the values of a smaller one repeats them, so with
        unequal sizes this is not a permutation.
        """
        if self.independent:
            return random.permutation(self.count)
        units = self.units[self.order]
        donors = random.permutation(len(self.sizes))[units]
        places, source = np.arange(self.count) - self._starts[units], self.order
        if self.times is None:
            source = np.argsort(self.units + random.random(self.count))
        elif self.clusters is None:
            places += np.count_nonzero(self.times <= random.integers(max(self.times.max(), 1)))
        else:
            # One shift for all keeps what the subjects share at each time.
            common = np.median(self.sizes) >= FEWEST_FOR_COMMON_SHIFT
            shares = random.random() if common else random.random(len(self.sizes))
            places += (shares * self.sizes).astype(np.int64)[donors]
        taken = np.empty(self.count, np.int64)
        taken[self.order] = source[self._starts[donors] + places % self.sizes[donors]]
        return taken

    def resample(self, random: np.random.Generator) -> Indices:
        """Return a bootstrap sample of about n rows: whole clusters, or blocks of a series.

        The blocks are circular (Politis and Romano 1992), and √n long.
        """
        units = len(self.sizes)
        if self.times is None or units >= FEWEST_TO_RESAMPLE:
            return self._rows_of(random.integers(units, size=units))
        length = round((self.count / units) ** 0.5)
        starts = random.integers(self.count, size=(-(-self.count // length), 1))
        return self.order[(starts + np.arange(length)).ravel()[: self.count] % self.count]

    @cached_property
    def _cells(self) -> Indices:
        """Each row's pair of unit and time, numbered in that order."""
        if self.times is None:
            return self.units
        return _renumbered(self.units.astype(np.int64) * self.count + self.times)

    @cached_property
    def _starts(self) -> Indices:
        return np.asarray(np.cumsum(self.sizes) - self.sizes)

    def _rows_of(self, units: Indices) -> Indices:
        sizes = self.sizes[units]
        offsets = np.repeat(self._starts[units] - (np.cumsum(sizes) - sizes), sizes)
        return np.asarray(self.order.take(offsets + np.arange(len(offsets))))


def find_dependence(
    table: Table, recipe: Recipe, rows: Indices, values: Matrix, target: Vector | None = None
) -> Dependence:
    """Find the dependence among these rows of the table.

    `values` (n, p) are their variables, in any units and with or without gaps. `target` (n,) is what is to
    be predicted: numbers, or the codes of groups.
    """
    subjects, clocks = table.with_role(recipe, Role.SUBJECT), table.with_role(recipe, Role.TIME)
    found = Dependence(len(rows))
    if subjects:
        assumption = Text(
            "This assumes that rows are independent unless they share a {name}.",
            name=shorten(subjects[0].name),
        )
        found = replace(found, clusters=_subject_codes(subjects[0], rows), assumption=assumption)
    if clocks:
        found = replace(found, times=time_ranks(clocks, rows))
        steps = found.changes(values)
        wanders = np.nanvar(steps, axis=0) < 0.5 * np.nanvar(values, axis=0)
        found = replace(found, on_changes=bool(wanders.any()))
    return found


def _subject_codes(column: Column, rows: Indices) -> Indices:
    """A row that names no subject is a subject of its own."""
    codes = column.levels.codes[rows]
    return _renumbered(np.where(codes < 0, -1 - np.arange(len(rows)), codes))


def _renumbered(codes: Indices) -> Indices:
    return np.unique(codes, return_inverse=True)[1]
