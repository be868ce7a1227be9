"""What is done to the values before each column is scaled: a logarithm, then a rule for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, blocks, in_parallel
from engine.core.notices import InputError, Remedy
from engine.core.recipe import Role
from engine.core.table import CONSTANT_SPREAD, NumberColumn
from engine.core.text import Text, listing

RowRule = Literal["unit", "snv"]


@dataclass(frozen=True)
class Transform:
    """It learns nothing from the table, so it treats new rows as it treats old ones."""

    # The natural logarithm.
    log: bool = False
    rows: RowRule | None = None
    ddof: int = 1
    # Whether the logarithm is of x + 1.
    plus_one: bool = False

    def logged(self, values: Matrix) -> Matrix:
        return (np.log1p if self.plus_one else np.log)(values) if self.log else values

    def unlogged(self, values: Matrix) -> Matrix:
        return (np.expm1 if self.plus_one else np.exp)(values) if self.log else values

    def log_formula(self, value: str) -> str:
        """Write the logarithm, if there is one, in the notation of engine/present/formula.py."""
        if not self.log:
            return value
        return rf"\text{{ln}}({value} + 1)" if self.plus_one else rf"\text{{ln}}({value})"

    def __call__(self, values: Matrix) -> Matrix:
        """Transform complete rows: (n, p) -> (n, p). With nothing to do, it makes no copy."""
        if not (self.log or self.rows):
            return values
        inputs = np.empty(values.shape, order="F")

        def transform(part: slice) -> None:
            block = self.logged(values[part])
            centre, size = self.row_constants(block)
            # `check_rows` refuses a flat row, but a fold or a shuffle can make one. It counts as zeros.
            inputs[part] = (block - centre[:, None]) / np.where(size > 0, size, 1)[:, None]

        in_parallel(transform, blocks(len(values), values.shape[1], at_least=64))
        return inputs

    def row_constants(self, logged: Matrix) -> tuple[Vector, Vector]:
        """Return what is subtracted from each row, and what divides it: (n, p) -> two of (n,)."""
        if not self.rows:
            return np.zeros(len(logged)), np.ones(len(logged))
        centre = logged.mean(axis=1) if self.rows == "snv" else np.zeros(len(logged))
        about = logged - centre[:, None] if self.rows == "snv" else logged
        size = np.sqrt(np.einsum("ij,ij->i", about, about))
        # Squares of values near 1e200 or 1e-200 leave the range of a float. hypot is safe but slow.
        extreme = (size < 1e-140) | (size > 1e140)
        size[extreme] = np.hypot.reduce(about[extreme], axis=1)
        return centre, size / np.sqrt(logged.shape[1] - self.ddof) if self.rows == "snv" else size

    def inverse(self, inputs: Matrix, values: Matrix) -> Matrix:
        """Return to original units. A row rule forgets each row's size, so the original rows supply it."""
        if self.rows:
            centre, size = self.row_constants(self.logged(values))
            inputs = inputs * size[:, None] + centre[:, None]
        return self.unlogged(inputs)

    def check_columns(self, values: Matrix, variables: Sequence[NumberColumn]) -> None:
        """Refuse columns that have no logarithm. `values` may have gaps."""
        if self.rows and len(variables) < 2:
            raise InputError(Text("Scaling each row needs at least two variables."), _by_columns())
        if not self.log or not len(values):
            return
        lows = np.fmin.reduce(values, axis=0)
        if bad := list(compress(variables, lows <= (-1 if self.plus_one else 0))):
            remedy = Remedy(Text("Leave them out"), roles={column.id: Role.SUPPLEMENTARY for column in bad})
            if len(bad) == len(variables):
                remedy = Remedy(Text("Take no logarithm"), recipe={"log": False})
            names = listing([column.name for column in bad])
            if self.plus_one:
                raise InputError(
                    Text("There is no log(x + 1) of the values of -1 or less in {names}.", names=names),
                    remedy,
                )
            if not (lows < 0).any():
                remedy = Remedy(Text("Use log(x + 1)"), recipe={"plus_one": True}, otherwise=remedy)
                raise InputError(Text("There is no logarithm of the zeros in {names}.", names=names), remedy)
            raise InputError(
                Text("There is no logarithm of the zero or negative values in {names}.", names=names), remedy
            )

    def check_rows(self, values: Matrix, rows: Indices) -> None:
        """Refuse rows that the row rule would divide by zero. `rows` are their positions in the table."""
        if not self.rows or not len(values):
            return

        def flat(part: slice) -> Indices:
            centre, size = self.row_constants(self.logged(values[part]))
            return rows[part][size <= CONSTANT_SPREAD * np.abs(centre)]

        bad = np.concatenate(in_parallel(flat, blocks(len(values), values.shape[1], at_least=64)))
        if len(bad):
            where = listing((bad + 1).tolist())
            message = (
                Text("SNV cannot scale a row whose values are all equal (row {rows}).", rows=where)
                if self.rows == "snv"
                else Text("A row of zeros cannot be given unit length (row {rows}).", rows=where)
            )
            raise InputError(message, _by_columns())


def _by_columns() -> Remedy:
    return Remedy(Text("Use z-scores"), recipe={"scaling": "zscore"})
