"""How rows depend on each other, and how to shuffle and resample them so that the dependence is kept."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, sample_of
from engine.core.notices import Notice, Remedy
from engine.core.recipe import Recipe, Role
from engine.core.table import NumberColumn, Table
from engine.core.text import Text, shorten
from engine.io.cells.dates import instants, time_ranks
from engine.io.dependent_rows import (
    FEWEST_TIMES,
    MOST_CANDIDATES,
    coarsest_first,
    level_codes,
    level_means,
    renumbered,
    series_key,
    subject_in_names,
)
from engine.stats.validation.copies import find_copies
from engine.stats.validation.series import are_in_order_of_time, seasonal_peaks, wandering

# Series are judged on a sample of this size.
JUDGED_ROWS, JUDGED_VARIABLES = 4000, 40
# A trend or a season counts once this share of the variables has it.
NOTABLE_SHARE = 0.1
INDEPENDENT = Text("This assumes that the rows are independent.")
STATIONARY = Text("This assumes that the series keep their level and spread over time.")
AS_INDEPENDENT = Remedy(Text("Treat the rows as independent"), recipe={"independent_rows": True})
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
    # The times in their own units, with a column for each part of the date: (n, k).
    clock: Matrix | None = None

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
        return np.argsort(self.cells, kind="stable")

    @cached_property
    def later(self) -> Indices:
        """The rows that have an earlier time in their unit, ascending: those that `changes` returns."""
        firsts = self.cells[self.order[self._starts]]
        return np.flatnonzero(self.cells > firsts[self.units])

    def subset(self, rows: Indices) -> "Dependence":
        """Return the dependence among these rows, in the order given."""
        clusters, times = (None if c is None else renumbered(c[rows]) for c in (self.clusters, self.times))
        clock = None if self.clock is None else self.clock[rows]
        return replace(self, count=len(rows), clusters=clusters, times=times, clock=clock)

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
        Every trend changes more over a longer step, so what the lengths of uneven steps explain is taken out.
        """
        changes = self._differences(values)
        if self.clock is None or not len(changes):
            return changes
        steps = _standardised(self._differences(self.clock))
        centred = np.ma.masked_invalid(changes).anom(axis=0).filled(0) if steps.any() else None
        return changes if centred is None else np.asarray(changes - steps @ (np.linalg.pinv(steps) @ centred))

    def _differences(self, values: Matrix) -> Matrix:
        ordered, seen = values[self.order], ~np.isnan(values[self.order])
        starts = np.flatnonzero(np.diff(self.cells[self.order], prepend=-1))
        if len(starts) < self.count:
            with np.errstate(invalid="ignore"):
                sums = np.add.reduceat(np.where(seen, ordered, 0), starts)
                ordered = sums / np.add.reduceat(seen, starts, dtype=float)
        return np.asarray(values[self.later] - ordered[self.cells[self.later] - 1])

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
            places += (random.random() * self.sizes).astype(np.int64)[donors]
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
    def cells(self) -> Indices:
        """Each row's pair of unit and time, numbered in that order."""
        if self.times is None:
            return self.units
        return renumbered(self.units.astype(np.int64) * self.count + self.times)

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
    subjects, clock = table.with_role(recipe, Role.SUBJECT), table.with_role(recipe, Role.TIME)
    found = Dependence(len(rows))
    if clock:
        parts = np.column_stack([instants(column, rows) for column in coarsest_first(clock)])
        found = replace(found, times=time_ranks(parts), clock=parts)
    if found.times is not None and not subjects and not recipe.independent_rows:
        # A few countries or stocks are groups for colouring, yet each is a series of its own.
        names = table.with_role(recipe, Role.GROUP, Role.LABEL)[:MOST_CANDIDATES]
        subjects = [key] if (key := series_key(names, rows, found.times)) else []
    if subjects:
        # Of patients and their samples, the patients are what is independent.
        codes = {column: level_codes(column, rows) for column in subjects}
        subject = min(codes, key=lambda column: int(codes[column].max()))
        assumption = Text(
            "This assumes that rows are independent unless they have the same {name}.",
            name=shorten(subject.name),
        )
        found = replace(found, clusters=codes[subject], assumption=assumption)
    elif not clock and recipe.independent_rows:
        found = _declared_independent(found)
    elif not clock:
        found = _named_replicates(table, recipe, rows, target) or _undeclared(rows, values, target)
    return found if found.times is None else _as_series(found, values, target)


def _declared_independent(found: Dependence) -> Dependence:
    look = Remedy(Text("Look for them"), recipe={"independent_rows": False})
    why = Text("copies and undated series are not looked for.")
    return replace(
        found, notices=(Notice(Text("The rows are taken as independent"), why, look, routine=True),)
    )


def _named_replicates(
    table: Table, recipe: Recipe, rows: Indices, target: Vector | None
) -> Dependence | None:
    """Look for subjects that only the names of the rows declare."""
    variables = [c for c in table.with_role(recipe, Role.VARIABLE) if isinstance(c, NumberColumn)]
    for label in table.with_role(recipe, Role.LABEL)[:MOST_CANDIDATES]:
        if (subject := subject_in_names(label, variables)) is None:
            continue
        clusters, name = level_codes(subject, rows), shorten(label.name)
        if clusters.max() + 1 < len(rows) and not _are_the_classes(clusters, target):
            what = Text("The names in {name} mark replicates", name=name)
            why = Text(
                "rows whose names differ only at the end are alike, so every test keeps them together."
            )
            assumption = Text(
                "This assumes that rows are independent unless {name} marks them as replicates.", name=name
            )
            notice = Notice(what, why, AS_INDEPENDENT)
            return Dependence(len(rows), clusters, assumption=assumption, notices=(notice,))
    return None


def _undeclared(rows: Indices, values: Matrix, target: Vector | None) -> Dependence:
    """Look for the dependence that no column declares: copies, or else a series in the order of the rows."""
    count = len(values)
    copies = find_copies(values)
    if copies is not None and not _are_the_classes(copies, target):
        sizes = np.bincount(copies)
        what = Text("{n:,} rows are copies or near copies of others", n=int(sizes[sizes > 1].sum()))
        why = Text("they are far closer than any other rows, so every test keeps them together.")
        assumption = Text("This assumes that rows are independent unless they are copies of each other.")
        return Dependence(count, copies, assumption=assumption, notices=(Notice(what, why, AS_INDEPENDENT),))
    if are_in_order_of_time(values[:JUDGED_ROWS, sample_of(values.shape[1], JUDGED_VARIABLES)]):
        why = Text("each row is close to the one before, so every test keeps them in order.")
        notice = Notice(Text("The rows are taken as a series"), why, AS_INDEPENDENT)
        return Dependence(count, times=np.arange(count), notices=(notice,), clock=rows[:, None].astype(float))
    return Dependence(count)


def _are_the_classes(clusters: Indices, target: Vector | None) -> bool:
    """Tell whether the clusters are just the groups to be predicted, which are well separated."""
    if target is None or not np.array_equal(np.unique(target), np.arange(clusters.max() + 1)):
        return False
    return _is_constant_within(clusters, target)


def _is_constant_within(clusters: Indices, target: Vector) -> bool:
    return np.array_equal(target[np.unique(clusters, return_index=True)[1]][clusters], target)


def _as_series(found: Dependence, values: Matrix, target: Vector | None) -> Dependence:
    """Decide whether the series are judged as they are, on their changes, or not at all."""
    is_panel = found.clusters is not None
    if is_panel and target is not None and _is_constant_within(found.units, target):
        # What never changes within a subject is tested between subjects.
        return replace(found, times=None)
    rows = found.sample(JUDGED_ROWS, np.random.default_rng(0))
    part, judged = found.subset(rows), values[np.ix_(rows, sample_of(values.shape[1], JUDGED_VARIABLES))]
    judged = _standardised(judged if target is None else np.column_stack([target[rows], judged]))
    on_changes = bool(_notable(_wandering(part, judged), target is not None).any())
    is_short = found.cells.max() + 1 < FEWEST_TIMES * len(found.sizes)
    if is_short and is_panel and not on_changes:
        return replace(found, times=None)
    if is_short and not is_panel:
        why = Text("A series needs at least {n} different times to be tested.", n=FEWEST_TIMES)
        return replace(found, obstacle=why, assumption=STATIONARY)

    if on_changes:
        part, judged = part.subset(part.later), _standardised(part.changes(judged))
        series = Text("The series wander or trend, so their changes from one time to the next are judged.")
    else:
        series = STATIONARY
    assumption = Text("{first} {second}", first=series, second=found.assumption) if is_panel else series
    assert part.times is not None
    obstacle = None
    if _shared(seasonal_peaks(level_means(judged, part.times)), target is not None):
        obstacle = Text("The series share a season, which makes unrelated series look related.")
    elif on_changes and _shared(_wandering(part, judged), target is not None):
        obstacle = Text("Even the changes of the series trend, which makes unrelated series look related.")
    return replace(found, on_changes=on_changes, obstacle=obstacle, assumption=assumption)


def _standardised(values: Matrix) -> Matrix:
    """Return z-scores, with 0 in the gaps. A column that varies only by rounding error is all 0."""
    masked = np.ma.masked_invalid(values)
    deviation = masked.std(axis=0)
    deviation[deviation <= 1e-9 * np.abs(masked).max(axis=0)] = np.inf
    return np.asarray(((masked - masked.mean(axis=0)) / deviation).filled(0))


def _wandering(rows: Dependence, values: Matrix) -> Mask:
    firsts = np.unique(rows.cells, return_index=True)[1]
    return wandering(level_means(values, rows.cells), rows.units[firsts])


def _notable(marks: Mask, has_target: bool) -> Mask:
    """Of marks on the target, if it leads the columns, and on the variables: (..., p) -> (..., 2).

    Return whether the target has each mark, and whether enough of the variables do.
    """
    variables = marks[..., has_target:].mean(axis=-1) >= NOTABLE_SHARE
    return np.stack([marks[..., 0] if has_target else variables, variables], axis=-1)


def _shared(marks: Mask, has_target: bool) -> bool:
    """Tell whether the target has a mark in common with a variable or, without one, variables have."""
    together = marks.sum(axis=-1) >= 2
    return bool((together & _notable(marks, has_target)[..., 0]).any())
