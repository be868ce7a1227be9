"""Totals and other summary rows. Left in, one would make the first component by itself."""

import re

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.notices import Notice
from engine.core.reshaping import with_notices, with_rows
from engine.core.table import MEASUREMENT, NumberColumn, Table, TextColumn
from engine.core.text import Plural, Text, listing
from engine.io.columns.parsing import Parsed
from engine.io.layout.detection import reading_as_rows
from engine.io.layout.footer import TOTAL, names_a_summary
from engine.io.roles import guessed_again

# Subtotals belong to tables that are made to be read.
_MOST_ROWS, _LONGEST_NAME = 100_000, 60
# Labels stand in the first few columns, and a few dozen columns show whether a row adds up.
_LABEL_COLUMNS, _JUDGED_COLUMNS = 3, 40
# Printed sums and means are rounded, by up to these shares; a mean, by far less than the rows' range.
_SUM_ROUNDING, _MEAN_ROUNDING, _MEAN_SPREAD = 0.002, 0.02, 0.03
_WHOLE = re.compile(r"all|overall|world|both sexes|전국|전체|요약", re.IGNORECASE)
_MEAN = re.compile(r"mean|average|avg|mittelwert|moyenne|평균", re.IGNORECASE)
# What a laboratory's report or a grade book puts above the first row.
_BOUND = re.compile(
    r"(?-i:L[Oo][DQR]|MDL)|(?:detection|reporting) limits?|points possible"
    r"|max(?:imum|\.)? (?:points|marks|score)|만점|배점|검출한계",
    re.IGNORECASE,
)


def without_summaries(table: Table, parsed: Parsed) -> Table:
    """Skip the rows that are both called a total or a mean and are one, with the statistics beside them."""
    is_sought = not parsed.options.keep_footer and len(table) <= _MOST_ROWS and _judged(table)
    if not (named := _called_summary(table) if is_sought else {}):
        return table
    skipped = _true_summaries(np.array([column.values for column in _judged(table)]), named)
    if not 0 < len(skipped) < len(table):
        return table
    what = Plural("{n:,} summary row skipped", "{n:,} summary rows skipped", len(skipped))
    listed = listing(list(dict.fromkeys(named[row] for row in skipped.tolist())), 3)
    why = Text("totals, means and limits are not data ({names}).", names=listed)
    table = guessed_again(with_rows(table, np.delete(np.arange(len(table)), skipped)))
    return with_notices(table, Notice(what, why, reading_as_rows(len(skipped))))


def _true_summaries(values: Matrix, named: dict[int, str]) -> Indices:
    rows = np.array(sorted(named))
    names = np.array([named[row] for row in rows.tolist()])
    totals = np.array([_has_word(name, TOTAL) or bool(_WHOLE.fullmatch(name)) for name in names])
    means = np.array([_has_word(name, _MEAN) for name in names])
    runs = np.cumsum(np.diff(rows, prepend=-2) > 1)
    bounds = (runs == 1) & (rows[0] == 0) & [bool(_BOUND.fullmatch(name)) for name in names]
    # LOD and MDL are also an airport and a currency, so one of them alone has to lie below most values.
    if bounds.sum() == 1 and len(names[bounds][0]) == 3 and names[bounds][0].isascii():
        limit = values[:, rows[bounds]]
        are_low = (values < limit).sum(axis=1) < np.isfinite(values).sum(axis=1) / 4
        bounds &= are_low[np.isfinite(limit[:, 0])].sum() > 0.7 * np.isfinite(limit).sum()
    # SD is also a state, so it has to stand in a run of such rows with a mean.
    statistics = np.isin(runs, runs[means]) & ~totals & [names_a_summary(name) for name in names]
    apart = totals | means | bounds | statistics
    are_sums, are_means = np.zeros((2, len(rows)), bool)
    are_sums[apart], are_means[apart] = _agreements(values, rows[apart])
    # Beside Good and Poor, Average is a rating, and then not every such row is a mean.
    means &= are_means[means].all()
    is_true: Mask = (totals & are_sums) | means | bounds | (statistics & np.isin(runs, runs[means]))
    return rows[is_true]


def _judged(table: Table) -> list[NumberColumn]:
    return [
        c for c in table.columns[:_JUDGED_COLUMNS] if isinstance(c, NumberColumn) and c.guess is MEASUREMENT
    ]


def _called_summary(table: Table) -> dict[int, str]:
    named: dict[int, str] = {}
    for column in table.columns[:_LABEL_COLUMNS]:
        if isinstance(column, TextColumn):
            codes = [code for code, name in enumerate(column.levels.names) if _may_be_summary(name)]
            rows = np.flatnonzero(np.isin(column.levels.codes, codes))
            named |= dict(zip(rows.tolist(), column.texts(rows), strict=True))
    return named


def _may_be_summary(name: str) -> bool:
    # Most labels end in a digit, and a look at that saves the searches.
    if len(name) > _LONGEST_NAME or (name[-1].isdigit() and " " not in name):
        return False
    is_worded = _has_word(name, TOTAL) or _has_word(name, _MEAN)
    return is_worded or names_a_summary(name) or bool(_WHOLE.fullmatch(name) or _BOUND.fullmatch(name))


def _has_word(name: str, word: re.Pattern[str]) -> bool:
    """A pivot table writes "North Total", and a ledger "Total for Alice"."""
    return any(map(word.fullmatch, {name, name.partition(" ")[0], name.rpartition(" ")[2]}))


def _agreements(values: Matrix, rows: Indices) -> tuple[Mask, Mask]:
    """Tell which rows are the sums of other rows, and which the means: (p, n), (k,) -> (k,), (k,).

    The others are those above, or those below, as far as the next of `rows`; or all the rest.
    """
    claimed, parts = values[:, rows], np.pad(values, ((0, 0), (1, 0)), constant_values=np.nan)
    parts[:, rows + 1] = np.nan
    starts = np.array([0, *rows + 1])

    def three_ways(cells: Matrix) -> Matrix:
        blocks = np.add.reduceat(cells, starts, axis=1)
        return np.array(np.broadcast_arrays(blocks[:, :-1], blocks[:, 1:], blocks.sum(axis=1, keepdims=True)))

    def agree(expected: Matrix, tolerance: Matrix, fewest: int, share: float) -> Mask:
        agreeing = (abs(expected - claimed) < tolerance).sum(axis=1).max(axis=0)
        is_true: Mask = (agreeing >= fewest) & (
            agreeing > np.count_nonzero(np.nan_to_num(claimed), axis=0) * share
        )
        return is_true

    with np.errstate(all="ignore"):
        sums, counts = three_ways(np.nan_to_num(parts)), three_ways(np.isfinite(parts).astype(float))
        spread = np.fmax.reduce(parts, axis=1) - np.fmin.reduce(parts, axis=1)
        rounding = np.fmin(_MEAN_ROUNDING * abs(claimed), _MEAN_SPREAD * spread[:, None])
        means = np.where(counts > 1, sums / counts, np.nan)
        return agree(sums, _SUM_ROUNDING * abs(claimed), 1, 0.5), agree(means, rounding, 2, 0.7)
