"""The kinds of preparation step. A step is a subclass of one of them, with a line in STEPS."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from engine.core.arrays import Indices, Matrix
from engine.core.parameters import ColumnsParameter, Parameter, Values
from engine.core.recipe import Recipe, StepSettings
from engine.core.table import NumberColumn, Table
from engine.core.text import Text

# A numeric step that declares this parameter is given only those columns, and cannot drop any.
COLUMNS = ColumnsParameter(
    "columns", Text("Columns"), Text("The variables to change. Without any, all are changed."), ()
)


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """One preparation step, with the values of its parameters."""

    # A few words, or a formula.
    title: ClassVar[Text | str]
    # In the order in which `--step NAME=A,B` gives them.
    parameters: ClassVar[tuple[Parameter[Any], ...]] = ()

    values: Values = field(default_factory=dict)

    @abstractmethod
    def sentence(self) -> Text:
        """Say what was done, as a methods paragraph would."""


class TableStep(Step):
    """Changes which rows and columns there are. It learns nothing, and runs before roles are looked at."""

    @abstractmethod
    def apply(self, table: Table, recipe: Recipe) -> Table:
        """Return the new table. Rows and columns that stay keep their ids."""


@dataclass(frozen=True, eq=False)
class NumericStep(Step):
    """Changes the variables, one row independently of another. Gaps are NaN, since imputation comes later."""

    # Set by `fit` in a step that drops columns: the positions of those that remain, ascending.
    kept: Indices | None = None

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        """Return a copy that holds what it learned from these rows, (n, p). Each fold calls it afresh."""
        return self

    @property
    def learns(self) -> bool:
        return type(self).fit is not NumericStep.fit

    def check(self, x: Matrix, variables: Sequence[NumberColumn], steps: Sequence[StepSettings]) -> None:
        """Raise InputError for values that it cannot take. `steps` are the recipe's, for a remedy to edit."""

    @abstractmethod
    def apply(self, x: Matrix) -> Matrix:
        """(n, p) -> (n, p), or (n, len(kept)). It must not write to x."""

    @abstractmethod
    def code(self) -> str:
        """For the script: an expression in the frames $x, to change, and $known, to learn from."""


class InvertibleStep(NumericStep):
    """An increasing function of each cell, so that estimates can be taken back to the original units.

    The Steps page works it out in full, so its `code` must suit an array as well as a frame.
    """

    # Of $x: in the notation of engine/present/formula.py, and in NumPy.
    formula: ClassVar[str]
    inverse_formula: ClassVar[str]
    inverse_code: ClassVar[str]
    # Why one would take it, for the Steps page.
    explanation: ClassVar[Text]

    @abstractmethod
    def invert(self, y: Matrix) -> Matrix:
        """(n, p) -> (n, p)."""
