"""The kinds of preparation step. A step is a subclass of one of them, with a line in STEPS."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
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


# Writes a name or a cell of the table as a Python literal, as data.csv has it.
Quote = Callable[[str], str]


@dataclass(frozen=True)
class StepScript:
    """Lines of pandas that take the frame `data` through a table step, and the columns that they name."""

    lines: Sequence[str]
    needs: Collection[str]
    # Whether a row's result depends on rows that do not go into it.
    uses_other_rows: bool = False


class TableStep(Step):
    """Changes which rows and columns there are. It learns nothing, and runs before roles are looked at."""

    @abstractmethod
    def apply(self, table: Table, recipe: Recipe) -> Table:
        """Return the new table. Rows and columns that stay keep their ids; new ones get `made_ids`.

        The result is cached, so of the recipe it may use only a MergingStep's excluded rows. See `bound`.
        """

    def bound(self, table: Table, recipe: Recipe) -> Self:
        """Return the step with what it takes from the roles among its values, by name, as new rows need."""
        return self

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        """Return its part of the script. Without one, data.csv holds the table as this step leaves it."""
        return None


class MergingStep(TableStep):
    """Makes one row of several. Rows that were excluded before it are left out of it."""

    @abstractmethod
    def merged_ids(self, table: Table) -> Indices:
        """Return, for each row, the id of the row that it goes into."""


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
