"""Fitted numeric steps, and the part of a pipeline that can be undone: invertible steps and a row scaling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import Template
from typing import Generic, TypeVar

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, blocks, in_parallel
from engine.core.notices import InputError, Remedy
from engine.core.table import CONSTANT_SPREAD, NumberColumn
from engine.core.text import Text, listing
from engine.stats.prepare.steps.base import InvertibleStep, NumericStep
from engine.stats.prepare.steps.rows import RowScaling, cellwise, row_constants, standardised

S = TypeVar("S", bound=NumericStep, covariant=True)


@dataclass(frozen=True, eq=False)
class FittedStep(Generic[S]):
    """A numeric step in its place in a pipeline."""

    step: S
    # The variables that reach it, and the positions of those that it acts on, if not all.
    variables: Sequence[NumberColumn]
    columns: Indices | None

    @property
    def own_variables(self) -> Sequence[NumberColumn]:
        return self.variables if self.columns is None else [self.variables[index] for index in self.columns]

    @property
    def remaining(self) -> Sequence[NumberColumn]:
        return self.variables if self.step.kept is None else [self.variables[i] for i in self.step.kept]

    def own(self, x: Matrix) -> Matrix:
        return x if self.columns is None else x[:, self.columns]

    def acts_on(self, column: int | None) -> bool:
        return column is None or self.columns is None or column in self.columns

    def applied(self, function: Callable[[Matrix], Matrix], x: Matrix) -> Matrix:
        """Return x with the step's function, or its inverse, applied to the step's columns."""
        if self.columns is None:
            return function(x)
        changed = x.copy(order="K")
        changed[:, self.columns] = function(self.own(x))
        return changed


@dataclass(frozen=True, eq=False)
class Transform:
    """Takes a pipeline's values, which users see, to its inputs, which are scaled; and back."""

    steps: tuple[FittedStep[InvertibleStep], ...] = ()
    rows: RowScaling | None = None
    ddof: int = 1

    def __call__(self, values: Matrix) -> Matrix:
        """Transform complete rows: (n, p) -> (n, p). With nothing to do, it makes no copy."""
        if not (self.steps or self.rows):
            return values
        if not self.rows and all(fitted.columns is None for fitted in self.steps):
            return cellwise(self.apply_steps, values)
        inputs = np.empty(values.shape, order="F")

        def transform(part: slice) -> None:
            block = self.apply_steps(values[part])
            inputs[part] = standardised(block, *self.row_constants(block)) if self.rows else block

        in_parallel(transform, blocks(len(values), values.shape[1], at_least=64))
        return inputs

    def inverse(self, inputs: Matrix, values: Matrix) -> Matrix:
        """Return to original units. A row scaling forgets each row's size, so the original rows supply it."""
        if self.rows:
            centre, size = self.row_constants(self.apply_steps(values))
            inputs = inputs * size[:, None] + centre[:, None]
        return self.invert_steps(inputs)

    def apply_steps(self, x: Matrix) -> Matrix:
        for fitted in self.steps:
            x = fitted.applied(fitted.step.apply, x)
        return x

    def invert_steps(self, x: Matrix) -> Matrix:
        for fitted in reversed(self.steps):
            x = fitted.applied(fitted.step.invert, x)
        return x

    def formula(self, value: str, column: int | None = None, inverse: bool = False) -> str:
        """Write the steps that act on a column, or else all of them, as a formula of `value`."""
        steps = [fitted.step for fitted in self.steps if fitted.acts_on(column)]
        for step in reversed(steps) if inverse else steps:
            value = Template(step.inverse_formula if inverse else step.formula).substitute(x=value)
        return value

    def row_constants(self, x: Matrix) -> tuple[Vector, Vector]:
        return row_constants(x, self.rows, self.ddof)

    def check_rows(self, values: Matrix, rows: Indices) -> None:
        """Refuse rows that the row scaling would divide by zero. `rows` are their positions in the table."""
        if not self.rows or not len(values):
            return
        remedy = Remedy(Text("Use z-scores"), recipe={"scaling": "zscore"})
        if values.shape[1] < 2:
            raise InputError(Text("Scaling each row needs at least two variables."), remedy)

        def constant(part: slice) -> Indices:
            centre, size = self.row_constants(self.apply_steps(values[part]))
            return rows[part][size <= CONSTANT_SPREAD * np.abs(centre)]

        bad = np.concatenate(in_parallel(constant, blocks(len(values), values.shape[1], at_least=64)))
        if len(bad):
            where = listing((bad + 1).tolist())
            message = (
                Text("SNV cannot scale a row whose values are all equal (row {rows}).", rows=where)
                if self.rows == "snv"
                else Text("A row of zeros cannot be given unit length (row {rows}).", rows=where)
            )
            raise InputError(message, remedy)
