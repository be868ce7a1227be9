"""PCA's entry points: analyse(Table, Recipe), which prepares and fits, and apply(PcaModel, Table)."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Generic, TypeVar

from engine.core.ignored import visible_notices
from engine.core.notices import Notice, most_urgent_first, too_few_components
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, Table
from engine.stats.pca.from_matrix import fit_matrix
from engine.stats.pca.model import PcaModel, fit
from engine.stats.pca.result import PcaResult, PlacedRows
from engine.stats.pca.solution import rotated_and_named
from engine.stats.prepare.prepared import (
    Prepared,
    prepare_new_rows,
    prepare_variables,
    usable_variables,
)
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.selections import selection_notices
from engine.stats.prepare.steps import apply_table_steps
from engine.stats.prepare.steps.defaults import step_notices
from engine.stats.prepare.steps.matrix import matrix_step
from engine.stats.prepare.time_axis import time_columns

T = TypeVar("T")
# As many as the Prepare page shows side by side.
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
        self.models = _Latest[dict[object, PcaModel]]()
        self.fitted = _Latest[PcaResult]()
        self.flipped = _Latest[PcaResult]()

    def branch(self) -> "Stages":
        """Return stages that start from what these know, and leave these as they are."""
        other = Stages()
        vars(other).update({name: copy(latest) for name, latest in vars(self).items()})
        return other


def analyse(
    table: Table, recipe: Recipe, progress: Progress = no_progress, stages: Stages | None = None
) -> PcaResult:
    """Fit a model, and place the rows that it was fitted to."""
    stages, table = stages or Stages(), apply_table_steps(table, recipe)
    variables, set_aside = stages.chosen.get((table, recipe.roles), lambda: usable_variables(table, recipe))
    unflipped, notices = _fitted(table, variables, recipe, progress, stages)
    fitted = stages.flipped.get((unflipped, recipe.flipped), lambda: unflipped.flipping(recipe.flipped))
    model = fitted.model.keeping(recipe.components)
    # Here, off the window's thread, so that no view waits for a kept component.
    model.weights_of([model.kept - 1])
    model, unmet = rotated_and_named(model, recipe, portion(progress, 1, 1))
    notices = [
        *unmet,
        *selection_notices(table, recipe),
        *step_notices(table, recipe),
        *notices,
        *visible_notices(table, recipe),
        *set_aside,
        *too_few_components(model.rank, recipe.components),
    ]
    return replace(fitted, table=table, model=model, notices=tuple(most_urgent_first(notices)))


def _fitted(
    table: Table, variables: list[NumberColumn], recipe: Recipe, progress: Progress, stages: Stages
) -> tuple[PcaResult, Sequence[Notice]]:
    if step := matrix_step(recipe):
        model, notices = fit_matrix(table, variables, recipe, step)
        return PcaResult(model, table, None), notices
    # Not the table itself: adding a group or editing a label should not fill and fit again.
    rows = SCALINGS[recipe.scaling].rows
    choices = (
        recipe.roles,
        recipe.excluded,
        recipe.reference and (recipe.reference, time_columns(table, recipe)),
        recipe.steps,
        recipe.missing,
        recipe.seed,
        rows and (rows, recipe.ddof),
    )
    prepared = stages.prepared.get(
        (variables, choices),
        lambda: prepare_variables(table, recipe, variables, portion(progress, 0, 0.5), True),
    )

    conventions = recipe.scaling, recipe.ddof, recipe.eigenvalue_ddof, recipe.sign_rule

    def fit_and_place() -> PcaResult:
        models = stages.models.get(prepared, dict)
        model = models.pop(conventions, None) or fit(prepared, recipe, portion(progress, 0.5, 1))
        models[conventions] = model
        for oldest in list(models)[:-MOST_MODELS]:
            models.pop(oldest, None)
        return PcaResult(
            model, table, PlacedRows(prepared.rows, prepared.values, prepared.gaps, prepared.inputs)
        )

    return stages.fitted.get((prepared, conventions), fit_and_place), prepared.notices


def apply(model: PcaModel, table: Table, progress: Progress = no_progress) -> PcaResult:
    """Place a table's rows on a model without refitting it. Columns are matched by name."""
    return project_rows(model, model.pipeline.stepped(table), progress)


def project_rows(model: PcaModel, table: Table, progress: Progress = no_progress) -> PcaResult:
    """As `apply`, for a table to which the table steps have been applied already."""
    rows, values, gaps, inputs, notices = prepare_new_rows(model.pipeline, table, progress)
    return PcaResult(model, table, PlacedRows(rows, values, gaps, inputs), (*table.notices, *notices))
