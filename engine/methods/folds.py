"""Cross-validation folds. Each learns its filling and scaling from its own training rows alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.arrays import Indices, Matrix, Vector
from engine.methods.settings import LEAVE_ONE_OUT, MethodSettings
from engine.methods.study import Study
from engine.methods.target import Labels, Target
from engine.notices import InputError, Notice, Remedy
from engine.prepare.filling import Filler, learn_filler
from engine.prepare.moments import measure
from engine.prepare.scaling import Scaler, fit_scaler
from engine.prepare.transform import Transform
from engine.progress import Progress, portion
from engine.text import Plural, Text, shorten

INNER_FOLDS = 5
FEWEST_ROWS, MOST_ROWS, MOST_SINGLY = 8, 100_000, 500
# Prepared folds are kept for the next setting while they take no more cells than this. Scaling again
# is quicker than finding fresh memory for them; filling again is not.
KEPT_CELLS, KEPT_FILLED_CELLS = 4_000_000, 26_000_000


@dataclass(frozen=True, eq=False)
class Preparation:
    filler: Filler | None
    transform: Transform
    scaler: Scaler

    def __call__(self, raw: Matrix) -> Matrix:
        """Fill, transform, scale and centre, learning nothing: (n, p) -> (n, p)."""
        return self.scaler.centred(self.transform(self.filler.fill(raw) if self.filler else raw))


def take(values: Matrix, rows: Indices) -> Matrix:
    """Pick rows, keeping each column in one run of memory."""
    # Clipping spares the check of every index, which costs more than the copying.
    return values.T.take(rows, axis=1, mode="clip").T


def learn_preparation(study: Study, rows: Indices, progress: Progress) -> tuple[Preparation, Matrix]:
    """Prepare as the study was prepared, but from these of its rows only; return them prepared too."""
    prepared, values, filler = study.prepared, take(study.raw, rows), None
    if prepared.filler:
        filler = learn_filler(values, "iterative" if prepared.filler.rank else "mean", study.recipe, progress)
        values = filler.fill(values)
    inputs = prepared.transform(values)
    scaler = fit_scaler(measure(inputs), study.recipe, prepared.variables)
    # These rows are a copy already.
    inputs -= scaler.mean
    inputs *= 1 / scaler.spread
    return Preparation(filler, prepared.transform, scaler), inputs


def sample_rows(count: int, limit: int, seed: int) -> Indices:
    """Return all of range(count), or a seeded sample of it, ascending."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, limit, replace=False))


def row_space(x: Matrix) -> tuple[Matrix, Matrix]:
    """Turn a wide matrix onto its own principal axes, which loses nothing: (n, p) -> (n, r), (n, r).

    Return the turned rows, and the mixture of rows that makes each axis: the axes are x.T @ mixture.
    """
    squares, vectors = np.linalg.eigh(x @ x.T)
    real = np.flatnonzero(squares > 1e-13 * max(squares[-1], 1e-300))[::-1]
    lengths = np.sqrt(squares[real])
    return vectors[:, real] * lengths, vectors[:, real] / lengths


def narrowed(train: Matrix, test: Matrix) -> tuple[Matrix, Matrix]:
    """Return both with fewer columns than training rows, for methods that a rotation does not change."""
    if train.shape[1] <= len(train) or not train.any():
        return train, test
    turned, mixture = row_space(train)
    return turned, (test @ train.T) @ mixture


@dataclass(frozen=True, eq=False)
class Fold:
    # Positions among the plan's rows. Those for training lie in the order of the inner folds.
    train: Indices
    test: Indices
    x_train: Matrix
    x_test: Matrix
    # What each variable was divided by.
    spread: Vector

    @cached_property
    def inner(self) -> list[slice]:
        """The inner folds, as runs of the training rows."""
        ends = np.linspace(0, len(self.train), min(INNER_FOLDS, len(self.train)) + 1).astype(int)
        return [slice(start, end) for start, end in pairwise(ends.tolist())]

    @cached_property
    def narrow(self) -> tuple[Matrix, Matrix]:
        return narrowed(self.x_train, self.x_test)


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
        room = KEPT_FILLED_CELLS if self.study.prepared.filler else KEPT_CELLS
        for index in range(self.count):
            step = portion(progress, index / self.count, (index + 1) / self.count)
            step(0)
            fold = self._kept.get(index) or self.fold(index, portion(step, 0, 0))
            if self.count * len(self.rows) * len(self.study.features) <= room:
                self._kept[index] = fold
            yield fold, step

    def fold(self, index: int | None, progress: Progress) -> Fold:
        """With None, every row is for training."""
        held = self.fold_of == index if index is not None else np.zeros(len(self.rows), bool)
        train = np.random.default_rng(self.study.recipe.seed).permutation(np.flatnonzero(~held))
        test = np.flatnonzero(held)
        preparation, x_train = learn_preparation(self.study, self.rows[train], progress)
        x_test = preparation(take(self.study.raw, self.rows[test])) if len(test) else x_train[:0]
        return Fold(train, test, x_train, x_test, preparation.scaler.spread)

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
    rows = sample_rows(len(study.rows), MOST_ROWS, seed)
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
