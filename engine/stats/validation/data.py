"""What a method is fitted to: the prepared variables, with the target kept apart from them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, blocks, take
from engine.core.ignored import visible_notices
from engine.core.notices import InputError, Notice, too_large
from engine.core.progress import Progress
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Column, Table, as_matrix, role_of
from engine.core.text import Plural, Text, shorten
from engine.stats.prepare.moments import Moments
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.prepared import Prepared, prepare
from engine.stats.prepare.scaling import Scaler, fit_scaler
from engine.stats.prepare.steps import apply_table_steps
from engine.stats.validation.dependence import Dependence, find_dependence
from engine.stats.validation.target import Labels, Target, known, read_target

T = TypeVar("T")
INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Preparation:
    """A fitted pipeline with the scaling that follows it."""

    pipeline: Pipeline
    scaler: Scaler

    @classmethod
    def fit(cls, pipeline: Pipeline, moments: Moments, recipe: Recipe) -> Self:
        return cls(pipeline, fit_scaler(moments, recipe, pipeline.remaining))

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.pipeline.remaining)


@dataclass(frozen=True, eq=False)
class ScaledRows:
    """Some rows of a matrix, scaled and centred on demand: a filter needs few of the columns."""

    # Imputed and transformed: (all rows, p).
    inputs: Matrix
    rows: Indices
    scaler: Scaler

    @cached_property
    def matrix(self) -> Matrix:
        """(n, p)"""
        x = take(self.inputs, self.rows)
        x -= self.scaler.mean
        x *= 1 / self.scaler.spread
        return x

    def columns(self, chosen: Indices) -> Matrix:
        """(n, len(chosen))"""
        x = np.empty((len(chosen), len(self.rows)))
        for part in blocks(len(chosen), len(self.inputs)):
            some = chosen[part]
            self.inputs.T[some].take(self.rows, axis=1, out=x[part], mode="clip")
            x[part] -= self.scaler.mean[some, None]
            x[part] *= 1 / self.scaler.spread[some, None]
        return x.T

    def products(self, y: Matrix) -> Matrix:
        """Return xᵀy: (n, m) -> (p, m)."""
        # Against centred columns the means of x drop out, and against zeros so do the other rows.
        padded = np.zeros((len(self.inputs), y.shape[1]))
        padded[self.rows] = y - y.mean(axis=0)
        products = self.inputs.T @ padded - np.outer(self.scaler.mean, padded.sum(axis=0))
        return np.asarray(products / self.scaler.spread[:, None])


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that one fit may learn from: every prepared row, or a fold's training rows."""

    preparation: Preparation
    recipe: Recipe
    x: ScaledRows
    moments: Moments
    # The target and its value in each of these rows: None and empty for a fit that has none.
    target: Target | None
    labels: Labels
    # The inner folds, on which a fit tunes itself.
    inner: Sequence[slice]

    @property
    def y(self) -> Matrix:
        """What is regressed on: (n, m)."""
        assert self.target
        return self.target.columns(self.labels)

    @property
    def norms(self) -> Vector:
        """The length of each scaled column."""
        return np.asarray(self.moments.deviation / self.x.scaler.spread * np.sqrt(len(self.x.rows)))


@dataclass(frozen=True, eq=False)
class PreparedData:
    """A table prepared for the methods. It caches their slow steps, so a dragged setting redoes little."""

    table: Table
    # With the target out of the variables, and without the rows that lack it.
    recipe: Recipe
    # As it was given: the target may be the subject or the time.
    design: Recipe
    prepared: Prepared
    preparation: Preparation
    target: Target | None
    notices: tuple[Notice, ...]
    _cache: dict[str, tuple[Hashable, Any]] = field(default_factory=dict, repr=False)

    @property
    def rows(self) -> Indices:
        return self.prepared.rows

    @property
    def features(self) -> tuple[str, ...]:
        return self.preparation.features

    @cached_property
    def training(self) -> TrainingData:
        """Imputed and scaled on all the rows: for a final fit, never for a score."""
        x = ScaledRows(self.prepared.inputs, np.arange(len(self.rows)), self.preparation.scaler)
        labels = self.target.labels if self.target else np.zeros(0)
        inner = [slice(first, None, INNER_FOLDS) for first in range(INNER_FOLDS)]
        return TrainingData(
            self.preparation, self.recipe, x, self.prepared.moments, self.target, labels, inner
        )

    @cached_property
    def dependence(self) -> Dependence:
        target = None if self.target is None else self.target.labels.astype(float)
        found = find_dependence(self.table, self.design, self.rows, self.raw, target)
        if found.on_changes and self.target and self.target.groups:
            # Spells of a group that shifts the variables look like wandering. What counts is whether the
            # variables wander about their group's mean.
            within = self.prepared.inputs.copy()
            for group in range(self.target.width):
                within[target == group] -= within[target == group].mean(axis=0)
            rest = find_dependence(self.table, self.design, self.rows, within)
            found = replace(found, on_changes=rest.on_changes, assumption=rest.assumption)
        subjects = [column.name for column in self.table.with_role(self.design, Role.SUBJECT)]
        if self.target and self.target.groups and subjects[:1] == [self.target.name]:
            # A subject that is held out whole could never be recognised.
            assumption = Text(
                "This assumes that the rows of one {name} are independent, and says nothing of a new one.",
                name=shorten(self.target.name),
            )
            return replace(found, clusters=None, assumption=assumption)
        return found

    @cached_property
    def raw(self) -> Matrix:
        """Before the steps and with its gaps, for each fold to prepare by itself: (n, variables before)."""
        pipeline = self.prepared.pipeline
        is_changed = pipeline.imputer or pipeline.steps
        return as_matrix(pipeline.variables, self.rows) if is_changed else self.prepared.values

    def peek(self, name: str, key: Hashable) -> Any:
        """Return the value cached under this name if it has this key, or else None."""
        cached_key, value = self._cache.get(name, (None, None))
        return value if cached_key == key else None

    def cached(self, name: str, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute a value, unless the last one of this name had the same key."""
        value: T | None = self.peek(name, key)
        if value is None:
            value = compute()
            self._cache[name] = key, value
        return value


def without_target(table: Table, recipe: Recipe) -> Recipe:
    """Return the recipe with the target, unless it is a label or a group already, turned into a label."""
    column = table.by_id.get(recipe.method.target or 0)
    if column is None or role_of(column, recipe) in (Role.LABEL, Role.GROUP):
        return recipe
    if table.with_role(recipe, Role.VARIABLE) == [column]:
        raise InputError(
            Text("{name} is the target, which leaves no other variable.", name=shorten(column.name))
        )
    return recipe.with_roles({column.id: Role.LABEL})


def prepare_data(table: Table, recipe: Recipe, predicts: bool, progress: Progress) -> PreparedData:
    """With `predicts`, only the rows that have the target are used."""
    table = apply_table_steps(table, recipe)
    column = table.by_id.get(recipe.method.target or 0)
    own, notices = without_target(table, recipe), []
    if column and role_of(column, recipe) is Role.VARIABLE:
        what = Text("{name} is the target", name=shorten(column.name))
        notices.append(Notice(what, Text("a target is never one of the variables."), routine=True))
    lacking = 0
    if column and predicts and column.missing:
        own, lacking = _without_unknown(table, own, column)
    prepared = prepare(table, own, progress)
    scaler = fit_scaler(prepared.moments, own, prepared.variables)
    if not 1e-70 < (prepared.moments.deviation / scaler.spread).max() < 1e70:
        raise too_large()

    for notice in prepared.notices:
        if column and notice.remedy and list(notice.remedy.roles) == [column.id]:
            # It offers to use the target as a variable.
            continue
        if lacking and notice.remedy and "excluded" in notice.remedy.recipe:
            # It counts the rows without a target among those that the user excluded.
            if not (asked := len(own.excluded) - lacking):
                continue
            notice = replace(notice, what=Plural("{n:,} row excluded", "{n:,} rows excluded", asked))
        notices.append(notice)
    if lacking:
        what = Plural("{n:,} row without a target left out", "{n:,} rows without a target left out", lacking)
        notices.insert(0, Notice(what, Text("a missing target is never filled.")))
    target = read_target(column, recipe, prepared.rows) if column and predicts else None
    return PreparedData(
        table,
        own,
        recipe,
        prepared,
        Preparation(prepared.pipeline, scaler),
        target,
        (*visible_notices(table, recipe), *notices),
    )


def _without_unknown(table: Table, recipe: Recipe, column: Column) -> tuple[Recipe, int]:
    wanted = ~recipe.excluded.mask(table.row_ids)
    usable = wanted & known(column)
    if np.count_nonzero(usable) < 2:
        raise InputError(
            Text("{name} has fewer than two values, so it cannot be the target.", name=shorten(column.name))
        )
    lacking = int(np.count_nonzero(wanted & ~usable))
    return recipe.changed(excluded=RowSet(table.row_ids[~usable])), lacking
