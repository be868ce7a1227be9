"""The kinds of preparation step. A step is a subclass of one of them, with a line in STEPS."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.notices import InputError, Notice, Remedy
from engine.core.parameters import ColumnsParameter, Parameter, Values
from engine.core.recipe import Recipe, Role, RowSet, StepSettings
from engine.core.table import NumberColumn, Table
from engine.core.text import Text, listing, shorten

# A numeric step that declares this parameter is given only those columns, and cannot drop any.
COLUMNS = ColumnsParameter(
    "columns", Text("Columns"), Text("The variables to change. Without any, all are changed."), ()
)


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """One preparation step, with the values of its parameters."""

    # A few words, or a formula.
    title: ClassVar[Text | str]
    # The heading under which the window's menu lists it.
    purpose: ClassVar[Text] = Text("Other steps")
    # What it does, and why one would take it.
    explanation: ClassVar[Text | str] = ""
    formula: ClassVar[str] = ""
    # In the order in which `--step NAME=A,B` gives them.
    parameters: ClassVar[tuple[Parameter[Any], ...]] = ()
    # The work that its sentence cites, in full, for a report's references.
    source: ClassVar[str] = ""
    # What parts them there, if a comma cannot because the first is a list.
    separator: ClassVar[str] = ","

    values: Values = field(default_factory=dict)

    @classmethod
    def shown_formula(cls) -> str:
        return cls.formula.replace("$", "")

    @classmethod
    def parse(cls, text: str) -> Values:
        """Read A,B. The last parameter takes all the rest. A ValueError says what would do."""
        parts = zip(cls.parameters, text.split(cls.separator, len(cls.parameters) - 1), strict=False)
        return {parameter.name: parameter.parse(part) for parameter, part in parts if part}

    @classmethod
    def text(cls, values: Values) -> str:
        """Write values as `parse` reads them."""
        parts = [one.text(values[one.name]) if one.name in values else "" for one in cls.parameters]
        return cls.separator.join(parts) if any(parts) else ""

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


class TableStep(Step):
    """Changes which rows and columns there are. It learns nothing, and runs before roles are looked at."""

    purpose = Text("Rows and columns")

    # Whether taking it twice is as taking it once. It then stays in a project that holds only its output.
    is_idempotent: ClassVar[bool] = False

    @abstractmethod
    def apply(self, table: Table, recipe: Recipe) -> Table:
        """Return the new table. Rows and columns that stay keep their ids; new ones get `made_ids`.

        The result is cached, so of the recipe it may use only a MergingStep's excluded rows. See `bound`.
        """

    def bound(self, table: Table, recipe: Recipe) -> Self:
        """Return the step with what it takes from the roles among its values, by name, as new rows need."""
        return self

    def notice(self, table: Table) -> Notice | None:
        """Say what it does to this table, if it may be taken by default. Its remedy needs only a label."""
        return None

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        """Return its part of the script. Without one, data.csv holds the table as this step leaves it."""
        return None


class MergingStep(TableStep):
    """Makes one row of several. Rows that were excluded before it are left out of it."""

    @abstractmethod
    def merged_ids(self, table: Table) -> Indices:
        """Return, for each row, the id of the row that it goes into."""


@dataclass(frozen=True, eq=False)
class StepInput:
    """The values that reach a numeric step, with what its refusal needs to name cells and offer a way out."""

    x: Matrix
    variables: Sequence[NumberColumn]
    # The rows' positions in their table, and their ids unless they are new rows, which cannot be excluded.
    rows: Indices
    row_ids: Indices | None
    # The recipe's steps, and this one among them.
    steps: Sequence[StepSettings]
    settings: StepSettings

    @cached_property
    def lows(self) -> Vector:
        return np.asarray(np.fmin.reduce(self.x, axis=0))

    def names(self, columns: Mask) -> Text:
        return listing([column.name for column in compress(self.variables, columns)])

    def row_numbers(self, rows: Mask) -> Text:
        return listing((self.rows[rows] + 1).tolist())

    def cells(self, bad: Mask) -> Text:
        """Name the first few of these cells, and count the rest: (n, p)."""
        rows, columns = np.nonzero(bad)
        named = [
            Text("{variable} in row {row}", variable=shorten(self.variables[column].name, 24), row=row + 1)
            for row, column in zip(self.rows[rows[:3]], columns[:3].tolist(), strict=True)
        ]
        if len(rows) == len(named):
            return listing(named)
        return Text("{items} and {rest:,} more", items=listing(named), rest=len(rows) - len(named))

    def replacing(self, label: Text, *others: StepSettings, otherwise: Remedy | None = None) -> Remedy:
        steps = (new for step in self.steps for new in (others if step is self.settings else [step]))
        return Remedy(label, recipe={"steps": tuple(steps)}, otherwise=otherwise)

    def removing(self) -> Remedy:
        return self.replacing(Text("Remove the step"))

    def without_columns(self, bad: Mask) -> Remedy:
        roles = {column.id: Role.SUPPLEMENTARY for column in compress(self.variables, bad)}
        return self.removing() if bad.all() else Remedy(Text("Leave them out"), roles=roles)

    def without_rows(self, bad: Mask) -> Remedy:
        if self.row_ids is None or np.count_nonzero(~bad) < 2:
            return self.removing()
        excluded = {"excluded": RowSet(self.row_ids[self.rows[bad]])}
        return Remedy(Text("Leave those rows out"), recipe=excluded, otherwise=self.removing())

    def refuse_negative(self) -> None:
        if (bad := self.lows < 0).any():
            message = Text(
                "The step “{name}” takes no negative values: {cells}.",
                name=self.settings.name,
                cells=self.cells(self.x < 0),
            )
            # Where most columns have them, the values are logarithms or differences already.
            raise InputError(message, self.removing() if bad.mean() > 0.5 else self.without_columns(bad))

    def refuse_rows_of_zeros(self) -> None:
        if (bad := np.fmax.reduce(self.x, axis=1) == 0).any():
            message = Text(
                "The step “{name}” cannot scale a row of zeros (row {rows}).",
                name=self.settings.name,
                rows=self.row_numbers(bad),
            )
            raise InputError(message, self.without_rows(bad))


# A formula, and the number for each of its $symbols but $x.
Worked = tuple[str, dict[str, float]]


@dataclass(frozen=True, eq=False)
class NumericStep(Step):
    """Changes the variables, one row independently of another. Gaps are NaN, since imputation comes later."""

    # In the notation of engine/present/formula.py. $x is the cell, and other $symbols are constants.
    formula: ClassVar[str]
    # The source of a function that its `code` calls.
    function: ClassVar[str] = ""
    # Whether it decides which cells are gaps. If such steps come first, rows are judged by what they leave.
    screens: ClassVar[bool] = False
    # Whether it takes out each row's overall size.
    normalises: ClassVar[bool] = False

    # Set by `fit` in a step that drops columns: the positions of those that remain, ascending.
    kept: Indices | None = None

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        """Return a copy that holds what it learned from these rows, (n, p). Each fold calls it afresh."""
        return self

    @property
    def learns(self) -> bool:
        """Whether `fit` looks at the values, and not only at the names."""
        return type(self).fit is not NumericStep.fit

    def check(self, given: StepInput) -> None:
        """Raise InputError for values that it cannot take. It is called before `fit`, and for new rows."""

    @abstractmethod
    def apply(self, x: Matrix) -> Matrix:
        """(n, p) -> (n, p), or (n, len(kept)). It must not write to x."""

    def worked(self, row: Vector, column: int) -> Worked:
        """Return how it computes one cell from the row that reaches it, (p,)."""
        return self.formula, {}

    @abstractmethod
    def code(self) -> str:
        """For the script: an expression in the frames $x, to change, and $known, to learn from."""


class ColumnFilter(NumericStep):
    """Keeps some of the variables as they are. Its formula is the rule that chooses them."""

    def apply(self, x: Matrix) -> Matrix:
        return x.T[self.kept].T

    def worked(self, row: Vector, column: int) -> Worked:
        return "$x", {}


class InvertibleStep(NumericStep):
    """An increasing function of each cell, so that estimates can be taken back to the original units.

    The Steps page works it out in full, so its `code` must suit an array as well as a frame.
    """

    # Of $x: in the notation of `formula`, and in NumPy.
    inverse_formula: ClassVar[str]
    inverse_code: ClassVar[str]

    @abstractmethod
    def invert(self, y: Matrix) -> Matrix:
        """(n, p) -> (n, p)."""
