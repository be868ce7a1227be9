"""Cross-validation folds. Each learns its filling and scaling from its own training rows alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.arrays import Indices, Matrix, sample_of, take
from engine.core.notices import InputError, Notice, Remedy
from engine.core.progress import Progress, portion
from engine.core.text import Plural, Text, shorten
from engine.stats.methods.parameters import LEAVE_ONE_OUT
from engine.stats.methods.scaled import Scaled, pooled, summary
from engine.stats.methods.settings import MethodSettings
from engine.stats.methods.study import Study
from engine.stats.prepare.filling import Filler, learn_filler
from engine.stats.prepare.moments import Moments, measure
from engine.stats.prepare.scaling import Scaler, fit_scaler
from engine.stats.prepare.transform import Transform
from engine.stats.validation.target import Labels, Target

INNER_FOLDS = 5
FEWEST_ROWS, MOST_ROWS, MOST_SINGLY = 8, 100_000, 500
# Folds are kept for the next setting while they take no more cells than this: scaled, and only filled.
# Scaling again is quicker than finding fresh memory for it; filling again is not.
KEPT_CELLS, KEPT_FILLED_CELLS = 4_000_000, 26_000_000


@dataclass(frozen=True, eq=False)
class Preparation:
    filler: Filler | None
    transform: Transform
    scaler: Scaler

    def __call__(self, raw: Matrix) -> Matrix:
        """Fill, transform, scale and centre, learning nothing: (n, p) -> (n, p)."""
        return self.scaler.centred(self.transform(self.filler.fill(raw) if self.filler else raw))


def _learn_filler(study: Study, values: Matrix, progress: Progress) -> Filler | None:
    whole = study.prepared.filler
    return whole and learn_filler(values, "iterative" if whole.rank else "mean", study.recipe, progress)


def learn_preparation(study: Study, rows: Indices, progress: Progress) -> tuple[Preparation, Matrix]:
    """Prepare as the study was prepared, but from these of its rows only; return them prepared too."""
    prepared, values = study.prepared, take(study.raw, rows)
    filler = _learn_filler(study, values, progress)
    inputs = prepared.transform(filler.fill(values) if filler else values)
    scaler = fit_scaler(measure(inputs), study.recipe, prepared.variables)
    # These rows are a copy already.
    inputs -= scaler.mean
    inputs *= 1 / scaler.spread
    return Preparation(filler, prepared.transform, scaler), inputs


@dataclass(frozen=True, eq=False)
class Fold:
    # Positions among the plan's rows. Those for training lie in the order of the inner folds.
    train: Indices
    test: Indices
    # The training rows, among all the plan's.
    scaled: Scaled

    @cached_property
    def x_train(self) -> Matrix:
        return self.scaled.whole()

    @cached_property
    def x_test(self) -> Matrix:
        return self.scaled.whole(self.test)

    @cached_property
    def inner(self) -> list[slice]:
        """The inner folds, as runs of the training rows."""
        ends = np.linspace(0, len(self.train), min(INNER_FOLDS, len(self.train)) + 1).astype(int)
        return [slice(start, end) for start, end in pairwise(ends.tolist())]


@dataclass(frozen=True, eq=False)
class Plan:
    """Which rows are scored, and in which fold each is held out."""

    study: Study
    target: Target
    # Positions among the study's rows, ascending.
    rows: Indices
    fold_of: Indices
    count: int
    _kept: dict[int, Fold] = field(default_factory=dict, repr=False)

    @cached_property
    def labels(self) -> Labels:
        return self.target.labels[self.rows]

    @property
    def cells(self) -> Indices:
        """How many numbers each fold predicts: for groups, one for each row and 0/1 column."""
        return np.bincount(self.fold_of) * self.target.width

    @property
    def notices(self) -> tuple[Notice, ...]:
        if len(self.rows) == len(self.study.rows):
            return ()
        what = Text("Cross-validated on {n:,} rows", n=len(self.rows))
        why = Text("they are a random sample (seed {seed}), to save time.", seed=self.study.recipe.seed)
        return (Notice(what, why),)

    def folds(self, progress: Progress) -> Iterator[tuple[Fold, Progress]]:
        """Yield each fold, with the Progress of the work on it."""
        cells = self.count * len(self.rows) * len(self.study.features)
        for index in range(self.count):
            step = portion(progress, index / self.count, (index + 1) / self.count)
            step(0)
            fold = self._kept.get(index) or self.fold(index, portion(step, 0, 0))
            if cells <= KEPT_FILLED_CELLS:
                self._kept[index] = fold
            # What a copy works out goes with it.
            yield fold if cells <= KEPT_CELLS else replace(fold), step

    def fold(self, index: int | None, progress: Progress) -> Fold:
        """With None, every row is for training."""
        held = self.fold_of == index if index is not None else np.zeros(len(self.rows), bool)
        train = np.random.default_rng(self.study.recipe.seed).permutation(np.flatnonzero(~held))
        study, inputs = self.study, self._inputs
        if study.prepared.filler:
            filler = _learn_filler(study, take(inputs, train), progress)
            assert filler is not None
            inputs = study.prepared.transform(filler.fill(inputs))
        if study.prepared.filler or self.count == len(self.rows):
            moments = summary(inputs, train)
        else:
            moments = pooled([part for slot, part in enumerate(self._parts) if slot != index], inputs, train)
        scaler = fit_scaler(moments, study.recipe, study.prepared.variables)
        return Fold(train, np.flatnonzero(held), Scaled(inputs, train, moments, scaler))

    @cached_property
    def _inputs(self) -> Matrix:
        """Its rows, as far as they can be prepared without learning from any of them."""
        prepared = self.study.prepared
        values = self.study.raw if prepared.filler else prepared.inputs
        return values if len(self.rows) == len(values) else take(values, self.rows)

    @cached_property
    def _parts(self) -> list[Moments]:
        """Each fold's held-out rows, measured once for all the folds that train on them."""
        held = (np.flatnonzero(self.fold_of == index) for index in range(self.count))
        return [summary(self._inputs, rows) for rows in held]

    def with_shuffles(self, count: int) -> Labels:
        """Return the labels, then `count` shuffles of them: (1 + count, n)."""
        random = np.random.default_rng([self.study.recipe.seed, 1])
        labels = np.tile(self.labels, (1 + count, 1))
        # The folds are balanced for the true groups. Shuffling across them would unbalance them, which
        # lowers the shuffled scores and so flatters the true one.
        within = self.target.groups and self.count < len(self.rows)
        for part in range(self.count if within else 1):
            rows = np.flatnonzero(self.fold_of == part) if within else slice(None)
            labels[1:, rows] = random.permuted(labels[1:, rows], axis=1)
        return labels


def make_plan(study: Study, settings: MethodSettings) -> Plan:
    assert study.target is not None
    target, seed = study.target, study.recipe.seed
    _check_size(target, settings)
    rows = sample_of(len(study.rows), MOST_ROWS, seed)
    if len(rows) < len(study.rows):
        # A rare group must reach every fold.
        for group in range(len(target.groups)):
            if np.count_nonzero(target.labels[rows] == group) < settings.folds:
                rows = np.union1d(rows, np.flatnonzero(target.labels == group)[: settings.folds])
    count = len(rows) if settings.folds == LEAVE_ONE_OUT else settings.folds
    order = np.random.default_rng([seed, 2]).permutation(len(rows))
    if target.groups:
        order = order[np.argsort(target.labels[rows][order], kind="stable")]
    fold_of = np.empty(len(rows), np.int64)
    fold_of[order] = np.arange(len(rows)) % count
    return Plan(study, target, rows, fold_of, count)


def _check_size(target: Target, settings: MethodSettings) -> None:
    def using(folds: int) -> Remedy:
        return Remedy(Text("Use {n} folds", n=folds), recipe={"method": settings.changed(folds=folds)})

    rows, folds = len(target.labels), settings.folds
    if rows < FEWEST_ROWS:
        raise InputError(
            Text("Cross-validation needs at least {least} rows, not {n}.", least=FEWEST_ROWS, n=rows)
        )
    if rows < folds:
        raise InputError(Text("{n} rows are too few for {folds} folds.", n=rows, folds=folds), using(5))
    if folds == LEAVE_ONE_OUT and rows > MOST_SINGLY:
        raise InputError(Text("Leave-one-out is for at most {most} rows.", most=MOST_SINGLY), using(10))
    if not target.groups:
        return
    sizes = np.bincount(target.labels)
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
