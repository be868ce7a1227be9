"""The way through: fit(Table, Recipe) -> Model, apply(Model, Table) -> Result, and both at once."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from engine.core.ignored import visible_notices
from engine.core.notices import InputError, Notice, gravest_first, too_few_components
from engine.core.progress import Progress, portion, unwatched
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, Table, as_matrix
from engine.core.text import Plural, Text, listing
from engine.stats.methods.shortlists import selection_notices
from engine.stats.pca.model import Model, fit_prepared
from engine.stats.pca.result import Result
from engine.stats.prepare.filling import Filler
from engine.stats.prepare.prepared import (
    Prepared,
    can_fill,
    count_gaps,
    half_empty_notice,
    prepare_variables,
    usable_variables,
)
from engine.stats.prepare.scaling import transform_for

T = TypeVar("T")
# As many as the Scaling page shows side by side.
MOST_MODELS = 4


class _Latest(Generic[T]):
    """Remembers one answer and the question it belongs to."""

    def __init__(self) -> None:
        self._known: tuple[object, T] | None = None

    def get(self, question: object, work: Callable[[], T]) -> T:
        known = self._known
        if known is None or known[0] != question:
            known = self._known = (question, work())
        return known[1]


class Stages:
    """The latest outcome of each stage, so that a change redoes only what depends on it."""

    def __init__(self) -> None:
        self.chosen = _Latest[tuple[list[NumberColumn], list[Notice]]]()
        self.prepared = _Latest[Prepared]()
        # The recent fits of the prepared table. Branches add to the same ones.
        self.models = _Latest[dict[object, Model]]()
        self.fitted = _Latest[Result]()
        self.flipped = _Latest[Result]()

    def branch(self) -> "Stages":
        """Return stages that start from what these know, and leave these as they are."""
        other = Stages()
        vars(other).update({name: copy(latest) for name, latest in vars(self).items()})
        return other


def analyse(
    table: Table, recipe: Recipe, progress: Progress = unwatched, stages: Stages | None = None
) -> Result:
    """Fit a model, and place the rows that it was fitted to."""
    stages = stages or Stages()
    variables, set_aside = stages.chosen.get((table, recipe.roles), lambda: usable_variables(table, recipe))
    # Not the table itself: adding a group or editing a label should not fill and fit again.
    choices = recipe.roles, recipe.excluded, recipe.missing, recipe.seed, transform_for(recipe)
    prepared = stages.prepared.get(
        (variables, choices),
        lambda: prepare_variables(table, recipe, variables, portion(progress, 0, 0.5), True),
    )

    conventions = recipe.scaling, recipe.ddof, recipe.eigenvalue_ddof, recipe.sign_rule

    def fit_and_place() -> Result:
        models = stages.models.get(prepared, dict)
        model = models.pop(conventions, None) or fit_prepared(prepared, recipe, portion(progress, 0.5, 1))
        models[conventions] = model
        for oldest in list(models)[:-MOST_MODELS]:
            models.pop(oldest, None)
        return Result(model, table, prepared.rows, prepared.values, prepared.inputs, gaps=prepared.gaps)

    unflipped = stages.fitted.get((prepared, conventions), fit_and_place)
    fitted = stages.flipped.get((unflipped, recipe.flipped), lambda: unflipped.flipping(recipe.flipped))
    model = fitted.model.keeping(recipe.components)
    # Here, off the window's thread, so that no view waits for a kept component.
    model.weights_of([model.kept - 1])
    notices = [
        *selection_notices(table, recipe),
        *prepared.notices,
        *visible_notices(table, recipe),
        *set_aside,
    ]
    notices += too_few_components(model.rank, recipe.components)
    return replace(fitted, table=table, model=model, notices=tuple(gravest_first(notices)))


def fit(table: Table, recipe: Recipe, progress: Progress = unwatched) -> Model:
    return analyse(table, recipe, progress).model


def apply(model: Model, table: Table, progress: Progress = unwatched) -> Result:
    """Place a table's rows on a model without refitting it. Columns are matched by name."""
    variables = matching_columns(model, table)
    gaps = count_gaps(variables, len(table))
    filler: Filler | None = model.filler
    rows = np.flatnonzero(can_fill(gaps, len(variables)) if filler else gaps == 0)
    values = as_matrix(variables, rows)
    notices = list(table.notices)
    if left_out := len(table) - len(rows):
        what = Plural("{n:,} incomplete row left out", "{n:,} incomplete rows left out", left_out)
        dropped = Notice(what, Text("choose a filling for missing cells to place them."))
        notices.append(half_empty_notice(left_out) if filler else dropped)
    if filled := int(gaps[rows].sum()):
        what = Plural("{n:,} missing cell filled", "{n:,} missing cells filled", filled)
        notices.append(Notice(what, Text("the filling was learned from the rows of the fit.")))
    model.transform.check_columns(values, variables)
    missing = np.isnan(values) if filled else None
    values = filler.fill(values, progress) if filler else values
    model.transform.check_rows(values, rows)
    return Result(model, table, rows, values, model.transform(values), tuple(notices), missing)


def matching_columns(model: Model, table: Table) -> list[NumberColumn]:
    """Return the column for each variable. Where no name is the same, one may differ in case and spacing."""
    by_name, own = {column.name: column for column in table.columns}, set(model.features)
    if lacking := [name for name in model.features if name not in by_name]:
        spare = [column for column in table.columns if column.name not in own]
        offered, wanted = Counter(loosely(c.name) for c in spare), Counter(map(loosely, lacking))
        alike = {key: c for c in spare if offered[key := loosely(c.name)] == wanted[key] == 1}
        by_name |= {name: alike[loosely(name)] for name in lacking if loosely(name) in alike}
    if absent := [name for name in model.features if name not in by_name]:
        names = listing(absent, 8)
        raise InputError(
            Plural(
                "{table} has no column {names}.",
                "{table} has no columns {names}.",
                len(absent),
                table=table.name,
                names=names,
            )
        )
    columns = [by_name[name] for name in model.features]
    if words := [column.name for column in columns if not isinstance(column, NumberColumn)]:
        raise InputError(
            Text(
                "{table} has text where {names} should have numbers.", table=table.name, names=listing(words)
            )
        )
    return [column for column in columns if isinstance(column, NumberColumn)]


def loosely(name: str) -> str:
    return "".join(name.casefold().split())
