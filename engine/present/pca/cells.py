"""The table as the window shows it: raw, scaled, or as scores, one lazily computed column at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np

from engine.core.arrays import Vector
from engine.core.ignored import visible_columns
from engine.core.recipe import GROUP_ROLES, LABEL_ROLES, Recipe, Role
from engine.core.table import Column, NumberColumn, Table, TextColumn
from engine.core.text import fixed, number, tr
from engine.io.cells.censored import is_censored
from engine.present.result_table import Cells, Mark, TableSource, cells_of
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import Solution
from engine.stats.prepare.steps.substitution import dash

Mode = Literal["raw", "prepared", "scaled", "scores"]
# More gaps than this are all shown as missing, since listing their texts would hold up the painting.
MOST_WRITTEN = 100_000


@dataclass(frozen=True, eq=False)
class DataGrid(TableSource):
    """The user's table for display. Each column is one of the table's, or the index of a component."""

    table: Table
    result: PcaResult | None
    columns: Sequence[Column | int]
    scaled: bool
    # Where each variable, by column id, stands in the result's matrix.
    slots: dict[int, int]

    def __len__(self) -> int:
        return len(self.table)

    @property
    def width(self) -> int:
        return len(self.columns)

    def title(self, index: int) -> str:
        if not isinstance(column := self.columns[index], int):
            return column.name
        assert self.result is not None
        return Solution(self.result.model).name(column)

    def is_numeric(self, index: int) -> bool:
        return isinstance(self.columns[index], int | NumberColumn)

    def is_used(self, row: int) -> bool:
        return self.result is None or self.result.slots[row] >= 0

    def tooltip(self, row: int, index: int) -> str:
        text, mark = self.cell(row, index)
        if mark == "filled":
            return tr("Missing in the file, and filled with this estimate")
        # A shorter text fits in its cell.
        return text * (len(text) > 14) if self.is_used(row) else tr("This row is left out of the fit")

    def cell(self, row: int, index: int) -> tuple[str, Mark]:
        text, mark = self._cell(row, index)
        if mark and not isinstance(column := self.columns[index], int):
            # A row without a comment lacks nothing, and an empty column may be still to be typed in.
            is_comment = isinstance(column, TextColumn) and column.guess.role not in GROUP_ROLES
            mark = "" if is_comment or column.missing == len(self) else mark
            if mark == "missing":
                text = self._written.get((column.id, int(self.table.row_ids[row])), text)
        return text, mark

    @cached_property
    def _written(self) -> dict[tuple[int, int], str]:
        """By column and row id, the gaps that a step may give a value, such as <0.5, as they were read."""
        cells, names = self.table.blanked, self.table.blanked.texts.names
        if self.scaled or len(cells) > MOST_WRITTEN:
            return {}
        is_meant = np.array([is_censored(name) or dash(name) is not None for name in names], bool)
        cells = cells.where(is_meant[cells.texts.codes])
        places = zip(cells.column_ids.tolist(), cells.row_ids.tolist(), strict=True)
        return dict(zip(places, map(cells.texts.names.__getitem__, cells.texts.codes.tolist()), strict=True))

    def _cell(self, row: int, index: int) -> tuple[str, Mark]:
        column, result = self.columns[index], self.result
        place = -1 if result is None else int(result.slots[row])
        if isinstance(column, int):
            if result is None or place < 0:
                return "", ""
            if column >= result.model.eigenvectors.ready:
                # Working it out can take seconds, and cells are asked for while painting.
                return "…", ""
            return _rounded(Solution(result.model).score(result.inputs[place], column)), ""
        text, slot = column.text(row), self.slots.get(column.id)
        if result is None or slot is None or place < 0:
            return ("" if self.scaled and slot is not None else text), "" if text else "missing"
        value = result.values[place, slot]
        if self.scaled:
            return _rounded(
                float(result.model.scaler.scaled(result.inputs[place, slot], slot))
            ), "" if text else "filled"
        return (text, "") if text else (number(value, 5), "filled")

    def cells(self, index: int) -> Cells:
        """Return a whole column, aligned with the table's rows."""
        column, result = self.columns[index], self.result
        if isinstance(column, int):
            assert result is not None
            return result.aligned(Solution(result.model).scores(result, [column])[0])
        slot = self.slots.get(column.id)
        if result is None or slot is None:
            return cells_of(column)
        values: Vector = result.values[:, slot]
        if self.scaled:
            return result.aligned(result.model.scaler.scaled(result.inputs[:, slot], slot))
        raw = cells_of(column)
        if column.missing and isinstance(raw, np.ndarray):
            return np.where(np.isnan(raw), result.aligned(values), raw)
        return raw


def _rounded(value: float) -> str:
    return fixed(value, 4) if 1e-3 <= abs(value) < 1e5 else number(value)


def make_grid(
    table: Table,
    recipe: Recipe,
    result: PcaResult | None,
    mode: Mode,
    components: Sequence[int] | None = None,
) -> DataGrid:
    """In "scores" mode, naming the components also brings the variables, after them."""
    columns: Sequence[Column | int] = table.columns if components is None else visible_columns(table, recipe)
    if result is None or result.placed is None:
        return DataGrid(table, None, columns, False, {})
    if mode == "scores":
        labels = table.with_role(recipe, *LABEL_ROLES, Role.GROUP)
        variables = [] if components is None else table.with_role(recipe, Role.VARIABLE)
        shown = range(result.model.kept) if components is None else components
        columns = [*labels[:4], *shown, *variables, *labels[4:]] if variables else [*labels, *shown]
    slots = dict(zip(result.model.feature_ids, count(), strict=False))
    return DataGrid(table, result, columns, mode == "scaled", slots)


def naming_column(table: Table, recipe: Recipe) -> TextColumn | None:
    """The first text label that tells most of the rows apart."""
    texts = (column for column in table.with_role(recipe, *LABEL_ROLES) if isinstance(column, TextColumn))
    return next((column for column in texts if 2 * len(column.levels.names) > len(table)), None)


def row_details(
    result: PcaResult, recipe: Recipe, row: int, also: Column | None = None
) -> list[tuple[str, str]]:
    return naming_cells(result.table, recipe, row, also)


def naming_cells(table: Table, recipe: Recipe, row: int, also: Column | None) -> list[tuple[str, str]]:
    """Return the names and values that tell which row this is."""
    naming = table.with_role(recipe, *LABEL_ROLES)[:3] + table.with_role(recipe, Role.GROUP)[:4]
    columns = dict.fromkeys(naming + ([also] if also else []))
    return [(column.name, column.text(row) or "–") for column in columns]
