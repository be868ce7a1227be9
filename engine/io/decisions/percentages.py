"""Columns of percentages: 56.4% is read as 56.4, which another file of the same data may hold as 0.564."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.core.arrays import Vector
from engine.core.notices import Notice
from engine.core.reshaping import with_notices, with_replaced
from engine.core.table import NumberColumn, Table, number_columns
from engine.core.text import Text, listing

if TYPE_CHECKING:
    # New rows use this module, and must not load pandas.
    from engine.io.columns.parsing import Parsed

# Version 0.2 read the percentages of any workbook as fractions, and all but .xlsx and .xlsm still are.
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A reading is overruled if it leaves the new values this many times further from the fitted ones.
_IMPLAUSIBLE = 5


def with_percentages(table: Table, parsed: "Parsed") -> Table:
    """Record which columns are written with a per cent sign."""
    rows = (row for row in parsed.layout.sample if "%" in "".join(row))
    signed = {position + 1 for row in rows for position, cell in enumerate(row) if "%" in cell}
    return replace(table, percentages=frozenset(signed))


def in_fitted_units(new: Table, fitted: Table, key: Callable[[str], str]) -> Table:
    """Rescale the columns of which one table has percentages and the other fractions. `key` matches names."""
    if not (new.percentages or fitted.percentages):
        return new
    rescaled, by_name = [], {key(column.name): column for column in fitted.columns}
    for column in new.columns:
        known = by_name.get(key(column.name))
        if not (isinstance(column, NumberColumn) and isinstance(known, NumberColumn)):
            continue
        if (is_signed := column.id in new.percentages) == (known.id in fitted.percentages):
            continue
        ours, theirs = _sizes(column), _sizes(known)
        factor, plain, name = (0.01, theirs, fitted.name) if is_signed else (100, ours, new.name)
        if len(ours) and len(theirs):
            are_fractions = (np.median(plain) if name.lower().endswith(_WORKBOOKS) else plain.max()) <= 1
            gain = _distance(ours, theirs) / _distance(factor * ours, theirs)
            if gain > (1 / _IMPLAUSIBLE if are_fractions else _IMPLAUSIBLE):
                values = factor * column.values[None]
                rescaled += number_columns([column.id], [column.name], values, [column.guess])
    if not rescaled:
        return new
    what = Text("Percentages are put on the scale of the fit")
    why = Text(
        "one table has 56.4% where the other has 0.564 ({names}).", names=listing([c.name for c in rescaled])
    )
    marks = new.percentages ^ {column.id for column in rescaled}
    return with_notices(replace(with_replaced(new, rescaled), percentages=marks), Notice(what, why))


def _sizes(column: NumberColumn) -> Vector:
    sizes = np.abs(column.values)
    return sizes[sizes > 0]


def _distance(sizes: Vector, known: Vector) -> float:
    """Return by what factor the median of `sizes` lies outside the range of `known`: 1 if it is inside."""
    middle = float(np.median(sizes))
    return max(1.0, middle / float(known.max()), float(known.min()) / middle)
