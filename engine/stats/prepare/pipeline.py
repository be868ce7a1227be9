"""Steps, imputation and row scaling: fitted on some rows, and applied to any.

    raw --steps--> values with gaps --imputer--> values --transform--> inputs --Scaler--> the fit

The main fit, new rows, cross-validation folds and resampled tables all take this route. Invertible steps at
the end of the list, such as a logarithm, are in the transform: the imputer models their output but answers
in their input's units, so that filled cells can be shown beside measured ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import cast

import numpy as np

from engine.core.arrays import Indices, Matrix
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, Table, as_matrix
from engine.stats.prepare.imputation import MOST_ROUNDS, Imputer, fit_imputer
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps import active_steps
from engine.stats.prepare.steps.base import COLUMNS, InvertibleStep, NumericStep, StepInput, TableStep
from engine.stats.prepare.transform import FittedStep, Transform

# The positions of the rows in their table, and their ids unless they are new rows: for a refusal to name.
RowPlaces = tuple[Indices, Indices | None]


@dataclass(frozen=True, eq=False)
class Pipeline:
    """All that preparation learned from the rows that it was fitted on."""

    # What it was fitted with. Only its steps, rule for missing cells, seed and row scaling count.
    recipe: Recipe
    # The columns of the raw matrix.
    variables: Sequence[NumberColumn]
    # The numeric steps, up to the last that cannot be inverted.
    steps: tuple[FittedStep[NumericStep], ...]
    # None where incomplete rows are left out.
    imputer: Imputer | None
    transform: Transform
    # Those that made the fitted table, bound to its roles.
    table_steps: tuple[TableStep, ...] = ()

    def stepped(self, table: Table) -> Table:
        """Take another table through the table steps."""
        for step in self.table_steps:
            table = step.apply(table, Recipe())
        return table

    @property
    def remaining(self) -> Sequence[NumberColumn]:
        """The variables that the steps leave."""
        return self.steps[-1].remaining if self.steps else self.variables

    @property
    def steps_learn(self) -> bool:
        return any(fitted.step.learns for fitted in (*self.steps, *self.transform.steps))

    def __call__(self, raw: Matrix) -> Matrix:
        """Return the inputs, learning nothing: (n, len(variables)) -> (n, len(remaining))."""
        return self.finish(self.apply_steps(raw))

    def apply_steps(self, raw: Matrix, check: RowPlaces | None = None) -> Matrix:
        """Return the values with their gaps. With `check`, refuse what any step cannot take."""
        steps = (*self.steps, *self.transform.steps)
        return _run(steps if check else self.steps, len(self.steps), raw, self.recipe, check)[1]

    def screened(self, variables: Sequence[NumberColumn]) -> Matrix | None:
        """Return another table's columns as the first steps leave them, if those decide what is a gap."""
        steps = list(takewhile(lambda fitted: fitted.step.screens, self.steps))
        return _run(steps, len(steps), as_matrix(variables), self.recipe, None)[1] if steps else None

    def finish(self, values: Matrix) -> Matrix:
        """Take values with gaps to inputs."""
        return self.transform(self.imputer.fill(values) if self.imputer else values)

    def refit(self, raw: Matrix, progress: Progress = no_progress) -> "Pipeline":
        """Return the same preparation, with everything learned afresh from these rows."""
        return fit_pipeline(raw, self.variables, self.recipe, self.imputer is not None, progress)[0]


def fit_pipeline(
    raw: Matrix,
    variables: Sequence[NumberColumn],
    recipe: Recipe,
    imputes: bool,
    progress: Progress = no_progress,
    check: RowPlaces | None = None,
    rank: int | None = None,
    rounds: int = MOST_ROUNDS,
) -> tuple[Pipeline, Matrix]:
    """Return the pipeline, and these rows' values with their gaps. `rank` and `rounds` are the imputer's."""
    steps = [step for step in active_steps(recipe) if isinstance(step, NumericStep)]
    split = max((at for at, step in enumerate(steps, 1) if not isinstance(step, InvertibleStep)), default=0)
    fitted, values = _run(
        [FittedStep(step, variables, None) for step in steps], split, raw, recipe, check, fit=True
    )
    invertible = cast(tuple[FittedStep[InvertibleStep], ...], fitted[split:])
    transform = Transform(invertible, SCALINGS[recipe.scaling].rows, recipe.ddof)
    imputer = fit_imputer(values, transform, recipe, progress, rank, rounds) if imputes else None
    return Pipeline(recipe, variables, fitted[:split], imputer, transform), values


def screened(variables: Sequence[NumberColumn], rows: Indices, recipe: Recipe) -> Matrix | None:
    """Return these rows as the first steps leave them, if those decide which cells are gaps."""
    steps = [step for step in active_steps(recipe) if isinstance(step, NumericStep)]
    first = [FittedStep(step, variables, None) for step in takewhile(lambda step: step.screens, steps)]
    if not first or len(rows) < 2:
        return None
    return _run(first, len(first), as_matrix(variables, rows), recipe, (rows, None), fit=True)[1]


def _run(
    steps: Sequence[FittedStep[NumericStep]],
    split: int,
    x: Matrix,
    recipe: Recipe,
    check: RowPlaces | None,
    fit: bool = False,
) -> tuple[tuple[FittedStep[NumericStep], ...], Matrix]:
    """Take x through the steps. Return them, fitted if asked, and x as it is after the first `split`."""
    done: list[FittedStep[NumericStep]] = []
    values = x
    for number, one in enumerate(steps, 1):
        if fit:
            one = _placed(one.step, done[-1].remaining if done else one.variables)
        own = one.own(x)
        if check and own.size:
            settings = next(each for each in recipe.steps if each.values is one.step.values)
            one.step.check(StepInput(own, one.own_variables, *check, recipe.steps, settings))
        if fit and own.size:
            one = replace(one, step=one.step.fit(own, [column.name for column in one.own_variables]))
        done.append(one)
        # The output of the last invertible step is left to the transform, which makes it block by block.
        if number <= split or number < len(steps):
            x = one.applied(one.step.apply, x)
        if number == split:
            values = x = np.asfortranarray(x)
    return tuple(done), values


def _placed(step: NumericStep, variables: Sequence[NumberColumn]) -> FittedStep[NumericStep]:
    """A named column that is not a variable just now is passed over."""
    named = set(COLUMNS.of(step.values)) if COLUMNS in step.parameters else None
    return FittedStep(
        step, variables, np.flatnonzero([c.name in named for c in variables]) if named else None
    )
