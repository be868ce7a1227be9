"""Rows that add up other rows. One would be the first component all by itself."""

from dataclasses import replace

import numpy as np

from engine.arrays import Indices, Matrix
from engine.notices import Notice, Remedy
from engine.recipe import RowSet
from engine.tables.footer import TOTAL
from engine.tables.reshaping import with_rows
from engine.tables.table import MEASUREMENT, NumberColumn, Table, TextColumn
from engine.text import Plural, Text, listing

# Subtotals belong to tables that are made to be read.
_MOST_ROWS = 100_000
_WHOLES = ("all", "overall", "world", "both sexes", "전국", "전체", "요약")


def without_totals(table: Table) -> Table:
    """Skip the rows that are both called a total and are one."""
    named = _called_total(table) if len(table) <= _MOST_ROWS and _judged(table) else {}
    if not named:
        return table
    rows = np.array(sorted(named))
    totals = rows[_add_up(np.array([column.values for column in _judged(table)]), rows)]
    if not len(totals):
        return table
    what = Plural("{n:,} row of totals skipped", "{n:,} rows of totals skipped", len(totals))
    names = listing(list(dict.fromkeys(named[row] for row in totals.tolist())), 3)
    why = Text("sums of other rows are not data ({names}).", names=names)
    keep = Remedy(Plural("Read it as a row", "Read them as rows", len(totals)), reading={"keep_footer": True})
    table = with_rows(table, np.delete(np.arange(len(table)), totals))
    return replace(table, findings=(*table.findings, Notice(what, why, keep)))


def _judged(table: Table) -> list[NumberColumn]:
    return [c for c in table.columns[:40] if isinstance(c, NumberColumn) and c.guess is MEASUREMENT]


def _called_total(table: Table) -> dict[int, str]:
    named: dict[int, str] = {}
    for column in table.columns[:3]:
        if isinstance(column, TextColumn):
            codes = [code for code, name in enumerate(column.levels.names) if _is_total(name)]
            rows = np.flatnonzero(np.isin(column.levels.codes, codes))
            named |= dict(zip(rows.tolist(), column.texts(rows), strict=True))
    return named


def _is_total(name: str) -> bool:
    """A pivot table writes "North Total"."""
    words = [name, name.rpartition(" ")[2]] if " " in name else [name]
    return name.casefold() in _WHOLES or any(map(TOTAL.fullmatch, words))


def _add_up(values: Matrix, rows: Indices) -> list[bool]:
    """Tell which rows sum those above them, those below them (as far as the next total), or all the rest."""
    parts, claimed = np.nan_to_num(values), values[:, rows]
    parts[:, rows] = 0
    edges = np.array([-1, *rows, values.shape[1]])
    with np.errstate(all="ignore"):
        sums = np.add.reduceat(np.pad(parts, ((0, 0), (1, 0))), edges[:-1] + 1, axis=1)
        ways = (sums[:, :-1], sums[:, 1:], sums.sum(axis=1, keepdims=True))
        agreeing = [(abs(way - claimed) < 0.002 * abs(claimed)).sum(axis=0) for way in ways]
    return list(np.max(agreeing, axis=0) > np.count_nonzero(np.nan_to_num(claimed), axis=0) / 2)


def total_notices(table: Table) -> list[Notice]:
    """A first or last row may add up the others under any name."""
    judged = _judged(table)
    for row in (0, len(table) - 1) if len(table) > 3 and len(judged) > 1 else ():
        highest = [column for column in judged if column.values[row] == column.high > 0]
        with np.errstate(over="ignore", invalid="ignore"):
            sums = sum(abs(np.nansum(column.values) / column.high - 2) < 0.002 for column in highest)
        if sums > max(len(judged) / 2, 1):
            remedy = Remedy(Text("Leave it out"), recipe={"excluded": RowSet(table.row_ids[[row]])})
            what = Text("Row {row:,} may be a total", row=row + 1)
            why = Text("its numbers are the sums of the other rows, but it was kept.")
            return [Notice(what, why, remedy, about=((None, int(table.row_ids[row])),))]
    return []
