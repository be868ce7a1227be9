"""What a method works on: the prepared variables, with the target kept apart from them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from engine.core.arrays import Indices, Matrix
from engine.core.ignored import visible_notices
from engine.core.notices import InputError, Notice, too_large
from engine.core.progress import Progress
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Column, Table, as_matrix, role_of
from engine.core.text import Plural, Text, shorten
from engine.stats.methods.scaled import Scaled
from engine.stats.prepare.prepared import Prepared, prepare
from engine.stats.prepare.scaling import Scaler, fit_scaler
from engine.stats.prepare.steps import apply_table_steps
from engine.stats.validation.dependence import Dependence, find_dependence
from engine.stats.validation.target import Target, known, read_target

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    # With the target out of the variables, and without the rows that lack it.
    recipe: Recipe
    # As it was given: the target may be the subject or the time.
    design: Recipe
    prepared: Prepared
    scaler: Scaler
    target: Target | None
    notices: tuple[Notice, ...]
    _remembered: dict[str, tuple[Hashable, Any]] = field(default_factory=dict, repr=False)

    @property
    def rows(self) -> Indices:
        return self.prepared.rows

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.prepared.variables)

    @cached_property
    def scaled(self) -> Matrix:
        """Filled, scaled and centred on all the rows: for a final fit, never for a score. (n, p)"""
        return self.scaler.centred(self.prepared.inputs)

    @property
    def lazily_scaled(self) -> Scaled:
        """The same, for a method that needs only a few of its columns."""
        prepared = self.prepared
        return Scaled(prepared.inputs, np.arange(len(self.rows)), prepared.moments, self.scaler)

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

    def recall(self, topic: str, question: Hashable) -> Any:
        """Return the latest answer on a topic if it was to this question, or else None."""
        asked, answer = self._remembered.get(topic, (None, None))
        return answer if asked == question else None

    def remember(self, topic: str, question: Hashable, work: Callable[[], T]) -> T:
        """Do the work unless it was the last done on this topic, so that a dragged setting redoes little."""
        answer: T | None = self.recall(topic, question)
        if answer is None:
            answer = work()
            self._remembered[topic] = question, answer
        return answer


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


def make_study(table: Table, recipe: Recipe, predicts: bool, progress: Progress) -> Study:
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
    return Study(table, own, recipe, prepared, scaler, target, (*visible_notices(table, recipe), *notices))


def _without_unknown(table: Table, recipe: Recipe, column: Column) -> tuple[Recipe, int]:
    wanted = ~recipe.excluded.mask(table.row_ids)
    usable = wanted & known(column)
    if np.count_nonzero(usable) < 2:
        raise InputError(
            Text("{name} has fewer than two values, so it cannot be the target.", name=shorten(column.name))
        )
    lacking = int(np.count_nonzero(wanted & ~usable))
    return recipe.changed(excluded=RowSet(table.row_ids[~usable])), lacking
