"""Cross-validation folds. Each fits the steps, imputation and scaling from its own training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, take
from engine.core.notices import InputError, Notice, Remedy
from engine.core.parameters import IntegerParameter
from engine.core.progress import Progress, portion
from engine.core.recipe import MethodSettings
from engine.core.text import Plural, Text, shorten
from engine.stats.prepare.imputation import fit_imputer
from engine.stats.prepare.moments import Moments, measure
from engine.stats.prepare.transform import Transform
from engine.stats.validation.data import INNER_FOLDS, Preparation, PreparedData, ScaledRows, TrainingData
from engine.stats.validation.dependence import Dependence
from engine.stats.validation.target import Labels, Target

LEAVE_ONE_OUT = 0
FOLDS = IntegerParameter(
    "folds",
    Text("Folds"),
    Text("The rows are split into this many parts, and each is held out in turn"),
    5,
    2,
    20,
    special={LEAVE_ONE_OUT: ("loo", Text("Leave one out"))},
    advanced=True,
)
# Fewer rows give no score; more are sampled; and each row left out costs a fit.
FEWEST_ROWS, MOST_ROWS, MOST_SINGLY = 8, 100_000, 500
# One subject or time to test on, and two for the inner folds.
FEWEST_BLOCKS = 3
# Changes smaller than this share of the target's range are rounding error.
CONSTANT_CHANGES = 1e-9
# A group that changes less often over time is confounded with every other event.
FEWEST_SWITCHES = 3
# Subjects move together where that doubles the variance of the target's total at a time.
SHARED_MOVES = 2
# The search for different shuffles gives up after this many draws for each.
DRAWS_PER_SHUFFLE = 10
# Folds are kept for the next setting while they take no more cells than this: scaled, and only filled.
# Scaling again is quicker than finding fresh memory for it; filling again is not.
KEPT_CELLS, KEPT_FILLED_CELLS = 4_000_000, 26_000_000


@dataclass(frozen=True, eq=False)
class Fold:
    """One split into training and test rows, prepared as learned from the training rows."""

    training: TrainingData
    held_out: ScaledRows

    @property
    def train(self) -> Indices:
        """Positions among the plan's rows, in the order of the inner folds."""
        return self.training.x.rows

    @property
    def test(self) -> Indices:
        return self.held_out.rows


@dataclass(frozen=True, eq=False)
class Plan:
    """Which rows are scored, and in which fold each is held out."""

    data: PreparedData
    # Positions among the data's rows, ascending, and the target and the dependence among them.
    rows: Indices
    target: Target
    dependence: Dependence
    # Those rows, as far as they can be prepared without learning from any of them.
    inputs: Matrix
    # Where changes are judged and the steps learn, `inputs` are raw levels instead, with this dependence.
    levels: Dependence | None
    # Whether the folds are successive stretches of time, each predicted from all before it.
    forward: bool
    # The folds that were asked for.
    wanted: int
    _kept: dict[int, Fold] = field(default_factory=dict, repr=False)

    @property
    def labels(self) -> Labels:
        return self.target.labels

    @cached_property
    def blocks(self) -> Indices:
        """Rows that share a number are never parted: a time, a subject, or a single row."""
        dependence = self.dependence
        return dependence.times if self.forward and dependence.times is not None else dependence.units

    @cached_property
    def fold_of(self) -> Indices:
        """Each row's fold. The first stretch of a series, -1, is only trained on."""
        count = int(self.blocks.max()) + 1
        if self.forward:
            # Rolling-origin evaluation (Tashman 2000, International Journal of Forecasting 16).
            first = max(-(-count // ((self.wanted or INNER_FOLDS) + 1)), FEWEST_BLOCKS - 1)
            folds = min(self.wanted or count, count - first)
            return np.maximum((self.blocks - first) * folds // (count - first), -1)
        order = np.random.default_rng([self.data.recipe.seed, 2]).permutation(count)
        return self._dealt(order, min(self.wanted or count, count))[self.blocks]

    @cached_property
    def count(self) -> int:
        return int(self.fold_of.max()) + 1

    @cached_property
    def tested(self) -> Indices:
        return np.flatnonzero(self.fold_of >= 0)

    @property
    def cells(self) -> Indices:
        """How many numbers each fold predicts: for groups, one for each row and 0/1 column."""
        return np.bincount(self.fold_of[self.tested]) * self.target.width

    @property
    def notices(self) -> tuple[Notice, ...]:
        if len(self.data.rows) <= MOST_ROWS:
            return ()
        what = Text("Cross-validated on {n:,} rows", n=len(self.rows))
        why = Text("they are a random sample (seed {seed}), to save time.", seed=self.data.recipe.seed)
        return (Notice(what, Text("they are the latest, to save time.") if self.forward else why),)

    def training_rows(self, index: int) -> Mask:
        return self.fold_of < index if self.forward else self.fold_of != index

    def folds(self, progress: Progress) -> Iterator[tuple[Fold, Progress]]:
        """Yield each fold, with the Progress of the work on it."""
        cells = self.count * len(self.rows) * len(self.data.features)
        for index in range(self.count):
            step = portion(progress, index / self.count, (index + 1) / self.count)
            step(0)
            fold = self._kept.get(index) or self.fold(index, portion(step, 0, 0))
            if cells <= KEPT_FILLED_CELLS:
                self._kept[index] = fold
            if cells > KEPT_CELLS:
                # The matrices that a copy caches are freed with it.
                fold = Fold(replace(fold.training, x=replace(fold.training.x)), replace(fold.held_out))
            yield fold, step

    def fold(self, index: int, progress: Progress) -> Fold:
        """With the index `count`, every row is for training."""
        data, inputs, pipeline = self.data, self.inputs, self.data.prepared.pipeline
        train, inner = self._inner_folds(np.flatnonzero(self.training_rows(index)))
        learns = pipeline.imputer or pipeline.steps_learn
        if self.levels:
            pipeline = pipeline.refit(take(inputs, self.levels.later[train]), progress)
            values = pipeline.apply_steps(inputs)
            inputs = _changes(self.levels, pipeline.finish(values), np.isnan(values))
        if pipeline.imputer and self.dependence.on_changes:
            # Changes are those of values that have been transformed already.
            inputs = fit_imputer(take(inputs, train), Transform(), data.recipe, progress).fill(inputs)
        elif learns and not self.levels:
            pipeline = pipeline.refit(take(inputs, train), progress)
            inputs = pipeline(inputs)
        if learns or self.forward or self.wanted == LEAVE_ONE_OUT:
            moments = moments_of(inputs, train)
        else:
            moments = _pooled([part for slot, part in enumerate(self._parts) if slot != index], inputs, train)
        preparation = Preparation.fit(pipeline, moments, data.recipe)
        x = ScaledRows(inputs, train, preparation.scaler)
        training = TrainingData(preparation, data.recipe, x, moments, self.target, self.labels[train], inner)
        return Fold(training, replace(x, rows=np.flatnonzero(self.fold_of == index)))

    @cached_property
    def _parts(self) -> list[Moments]:
        """Each fold's held-out rows, measured once for all the folds that train on them."""
        held = (np.flatnonzero(self.fold_of == index) for index in range(self.count))
        return [moments_of(self.inputs, rows) for rows in held]

    def _dealt(self, order: Indices, folds: int) -> Indices:
        """Deal these blocks out in turn, one group after another. Return the fold of each, by its number."""
        if self.target.groups:
            # A block of several groups counts as the rarest of them.
            rarity = np.argsort(np.argsort(-self.target.sizes, kind="stable"))
            strata = np.zeros(self.blocks.max() + 1, np.int64)
            np.maximum.at(strata, self.blocks, rarity[self.labels])
            order = order[np.argsort(np.argsort(rarity)[strata[order]], kind="stable")]
        fold_of = np.zeros(self.blocks.max() + 1, np.int64)
        fold_of[order] = np.arange(len(order)) % folds
        return fold_of

    def _inner_folds(self, train: Indices) -> tuple[Indices, list[slice]]:
        """Order the training rows by inner fold. In a series those are stretches of time."""
        train = np.random.default_rng(self.data.recipe.seed).permutation(train)
        order = self.blocks[train]
        if not self.dependence.independent:
            blocks, firsts = np.unique(order, return_index=True)
            order = blocks if self.forward else blocks[firsts.argsort()]
        count = min(INNER_FOLDS, len(order))
        fold_of = self._dealt(order, count)
        if self.forward or not self.target.groups:
            sizes = np.diff(np.linspace(0, len(order), count + 1).astype(int))
            fold_of[order] = np.repeat(np.arange(count), sizes)
        inner = fold_of[self.blocks[train]].astype(np.int8)
        ends = [0, *np.bincount(inner).cumsum().tolist()]
        return train[inner.argsort(kind="stable")], [slice(*run) for run in pairwise(ends)]

    def with_shuffles(self, count: int) -> Labels:
        """Return the labels, then up to `count` shuffles of them: (1 + count, n).

        No two are the same (Phipson and Smyth 2010), so a small table can have fewer than were asked for.
        """
        random, groups = np.random.default_rng([self.data.recipe.seed, 1]), self.target.groups
        # The folds are balanced for the true groups. Shuffling across them would unbalance them, which
        # lowers the shuffled scores and so flatters the true one. It is done only to find enough shuffles.
        stratified = bool(groups) and self.dependence.independent and self.wanted != LEAVE_ONE_OUT
        by_fold, found = np.argsort(self.fold_of, kind="stable"), dict[int, Labels]()
        for draw in range(1 + 2 * DRAWS_PER_SHUFFLE * count):
            labels = self.labels.copy()
            if stratified and 0 < draw <= DRAWS_PER_SHUFFLE * count:
                parts = np.split(by_fold, np.bincount(self.fold_of).cumsum()[:-1])
                labels[by_fold] = np.concatenate([random.permutation(labels[part]) for part in parts])
            elif draw:
                labels = labels[self.dependence.shuffle(random)]
            # Groups that have only swapped names are the same groups.
            firsts = np.array([(labels == group).argmax() for group in range(len(groups))], np.int32)
            if labels[self.tested].min() < labels[self.tested].max() or not draw:
                found.setdefault(hash((firsts[labels] if groups else labels).tobytes()), labels)
            if len(found) > count:
                break
        return np.array(list(found.values()))


def make_plan(data: PreparedData, settings: MethodSettings, levels: bool = False) -> Plan:
    """Plan the cross-validation. With `levels`, a series that wanders is not replaced by its changes."""
    assert data.target is not None
    target, dependence, prepared, folds = (
        data.target,
        data.dependence,
        data.prepared,
        FOLDS.of(settings.values),
    )
    rows = dependence.sample(MOST_ROWS, np.random.default_rng(data.recipe.seed))
    if dependence.times is None and len(rows) < len(data.rows):
        # A rare group must reach every fold.
        for group in range(len(target.groups)):
            if np.count_nonzero(target.labels[rows] == group) < (folds or 2):
                rows = np.union1d(rows, np.flatnonzero(target.labels == group)[:MOST_SINGLY])
    labels, dependence = target.labels[rows], dependence.subset(rows)
    dependence, forward = _design(dependence, replace(target, labels=labels))

    def picked(values: Matrix) -> Matrix:
        return values if len(rows) == len(values) else take(values, rows)

    of_levels = None
    if dependence.on_changes and not levels:
        later = dependence.later
        if prepared.pipeline.steps_learn:
            inputs, of_levels = picked(data.raw), dependence
        else:
            inputs = _changes(
                dependence, picked(prepared.inputs), prepared.gaps is not None and prepared.gaps[rows]
            )
        labels = labels[later] if target.groups else dependence.changes(labels)
        target, rows, dependence = replace(target, origin=0.0), rows[later], dependence.subset(later)
    else:
        inputs = picked(
            data.raw if prepared.pipeline.imputer or prepared.pipeline.steps_learn else prepared.inputs
        )
        dependence = replace(dependence, on_changes=False)
    plan = Plan(data, rows, replace(target, labels=labels), dependence, inputs, of_levels, forward, folds)
    _check_size(plan, settings)
    return plan


def _changes(dependence: Dependence, inputs: Matrix, gaps: Mask | bool) -> Matrix:
    """A change from or to a filled cell is a gap again."""
    return np.asfortranarray(dependence.changes(np.where(gaps, np.nan, inputs)))


def _design(dependence: Dependence, target: Target) -> tuple[Dependence, bool]:
    """Return the dependence as it bears on this target, and whether to validate forward in time."""
    if dependence.times is None:
        return dependence, False
    y = target.contrasts(target.labels)
    if dependence.on_changes and np.ptp(dependence.changes(y)) <= CONSTANT_CHANGES * np.ptp(y):
        obstacle = Text("The target rises or falls in step with time, as any trend would.")
        dependence = replace(dependence, on_changes=False, obstacle=obstacle)
    if target.groups and np.count_nonzero(np.diff(target.labels[dependence.order])) < FEWEST_SWITCHES:
        obstacle = Text(
            "The group changes only once or twice over time, "
            "so anything else that changed then would predict it."
        )
        dependence = replace(dependence, obstacle=obstacle)
    if dependence.clusters is None:
        return dependence, True
    judged = dependence.subset(dependence.later) if dependence.on_changes else dependence
    if dependence.on_changes:
        y = y[dependence.later] if target.groups else dependence.changes(y)
    assert judged.times is not None
    if len(dependence.sizes) >= FEWEST_ROWS and variance_inflation(y, judged.times) < SHARED_MOVES:
        return dependence, False
    # Holding subjects out would not do here. A subject's own level must then not help to predict it.
    if target.groups:
        obstacle = Text("The subjects are too few, or their groups change at the same times.")
        return replace(dependence, obstacle=dependence.obstacle or obstacle), True
    assumption = Text("This is judged on each subject's changes from one time to the next.")
    return dependence if dependence.on_changes else replace(
        dependence, on_changes=True, assumption=assumption
    ), True


def holdout(dependence: Dependence, share: float, seed: int) -> tuple[Indices, Indices]:
    """Return the rows to train on and to hold out: whole subjects, or else the end of a series."""
    random = np.random.default_rng(seed)
    if dependence.independent:
        order = random.permutation(dependence.count)[:MOST_ROWS]
        held, train = np.split(order, [round(share * len(order))])
        return train, held
    rows = dependence.sample(MOST_ROWS, random)
    dependence = dependence.subset(rows)
    if dependence.times is not None and len(dependence.sizes) < FEWEST_ROWS:
        places = dependence.times.max() - dependence.times
    else:
        places = random.permutation(len(dependence.sizes))[dependence.units]
    _check_blocks(int(places.max()) + 1, FEWEST_BLOCKS)
    held = places < max(round(share * (places.max() + 1)), 1)
    return random.permutation(rows[~held]), random.permutation(rows[held])


def _check_blocks(count: int, least: int) -> None:
    if count < least:
        raise InputError(
            Text("The rows belong to only {n} subjects or times, too few to hold some out.", n=count)
        )


def autocorrelations(series: Matrix) -> Vector:
    """Return the autocorrelation at each lag from 0, pooled over the columns: (n, m) -> (n,)."""
    power = np.square(np.abs(np.fft.rfft(series - series.mean(axis=0), 2 * len(series), axis=0))).sum(axis=1)
    covariances = np.fft.irfft(power)[: len(series)]
    return np.asarray(covariances / (covariances[0] or 1))


def variance_inflation(values: Matrix, clusters: Indices) -> float:
    """Return the variance of the clusters' totals over what independent rows would give: (n, m), (n,)."""
    centred = values - values.mean(axis=0)
    totals = sum(np.square(np.bincount(clusters, column)).sum() for column in centred.T)
    return float(totals / (np.square(centred).sum() or 1))


def _check_size(plan: Plan, settings: MethodSettings) -> None:
    def using(folds: int) -> Remedy:
        return Remedy(
            Text("Use {n} folds", n=folds), recipe={"method": settings.with_values({FOLDS.name: folds})}
        )

    target, rows, folds = plan.target, len(plan.rows), plan.wanted
    if rows < FEWEST_ROWS:
        raise InputError(
            Text("Cross-validation needs at least {least} rows, not {n}.", least=FEWEST_ROWS, n=rows)
        )
    if rows < folds:
        raise InputError(Text("{n} rows are too few for {folds} folds.", n=rows, folds=folds), using(5))
    _check_blocks(blocks := int(plan.blocks.max()) + 1, FEWEST_BLOCKS + plan.forward)
    if not (target.groups or np.ptp(target.labels[plan.tested])):
        raise InputError(
            Text("{name} is constant, so there is nothing to predict.", name=shorten(target.name))
        )
    if folds == LEAVE_ONE_OUT and blocks > MOST_SINGLY:
        raise InputError(Text("Leave-one-out is for at most {most} rows.", most=MOST_SINGLY), using(10))
    if not (target.groups and plan.dependence.independent):
        return
    sizes = target.sizes
    if (smallest := int(sizes.min())) < (folds or 2):
        message = Plural(
            "The group “{group}” of {name} has only {n} row, too few for the folds, which need {least}.",
            "The group “{group}” of {name} has only {n} rows, too few for the folds, which need {least}.",
            smallest,
            group=shorten(target.groups[sizes.argmin()]),
            name=shorten(target.name),
            least=folds or 2,
        )
        raise InputError(message, using(smallest) if smallest > 1 else None)


def moments_of(values: Matrix, rows: Indices) -> Moments:
    """Return the moments of some rows, without holding on to a copy of them."""
    # Sums run fastest along the longer side.
    some = take(values, rows) if len(rows) > values.shape[1] else np.ascontiguousarray(values[rows])
    return replace(measure(some), source=values, rows=rows)


def _pooled(parts: Sequence[Moments], values: Matrix, rows: Indices) -> Moments:
    """Return the moments of some rows from those of the parts that they consist of."""
    shares = np.array([part.count for part in parts]) / len(rows)
    means, deviations = np.array([part.mean for part in parts]), np.array([part.deviation for part in parts])
    low, high = np.min([part.low for part in parts], axis=0), np.max([part.high for part in parts], axis=0)
    mean = np.clip(shares @ means, low, high)
    # In units of the span, since the squares themselves may leave the range of a float.
    span = np.where(high > low, high - low, 1)
    variance = shares @ (np.square(deviations / span) + np.square((means - mean) / span))
    return Moments(len(rows), mean, low, high, span * np.sqrt(variance), values, rows=rows)
