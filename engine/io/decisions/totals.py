"""Totals and other summary rows. Left in, one would make the first component by itself."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.notices import Notice, Remedy, Suggestion
from engine.core.recipe import RowSet
from engine.core.reshaping import with_notices, with_rows
from engine.core.table import MEASUREMENT, Levels, NumberColumn, Table, TextColumn, without_unused
from engine.core.text import Plural, Text, listing
from engine.io.columns.parsing import Parsed
from engine.io.layout.detection import reading_as_rows
from engine.io.layout.footer import TOTAL, names_a_summary
from engine.io.roles import guessed_again

# Subtotals belong to tables that are made to be read. Of a longer one, only the last rows are looked at.
_MOST_ROWS, _LAST_ROWS, _LONGEST_NAME = 100_000, 12, 60
# Labels stand in the first few columns, and a few dozen columns show whether a row adds up.
_LABEL_COLUMNS, _JUDGED_COLUMNS = 3, 40
# Printed sums and means are rounded, by up to these shares; a mean, by far less than the rows' range.
_SUM_ROUNDING, _MEAN_ROUNDING, _MEAN_SPREAD = 0.002, 0.02, 0.03
# A statistic must hold in this share of the columns.
_AGREEING_SHARE = 0.7
# And in this share of the rows with its name, of which some may be totals of totals.
_PROVEN_SHARE = 0.25
_WHOLE = re.compile(r"all|overall|world|both sexes|전국|전체|요약", re.IGNORECASE)
_MEAN = re.compile(r"mean|average|avg|mittelwert|moyenne|평균", re.IGNORECASE)
# Other statistics of the rows above, for (p, n) values.
_STATISTICS: dict[str, Callable[[Matrix], Vector]] = {
    "median": partial(np.nanmedian, axis=1),
    "min(imum)?": partial(np.nanmin, axis=1),
    "max(imum)?": partial(np.nanmax, axis=1),
    "count|n": lambda values: np.isfinite(values).sum(axis=1),
    r"s\.?d\.?|std?\.? ?(dev)?\.?|standard deviation|표준편차": lambda values: np.nanstd(
        values, axis=1, ddof=1
    ),
    "variance": lambda values: np.nanvar(values, axis=1, ddof=1),
}
# What a laboratory's report or a grade book puts above the first row.
_BOUND = re.compile(
    r"(?-i:L[Oo][DQR]|MDL)|(?:detection|reporting) limits?|points possible"
    r"|max(?:imum|\.)? (?:points|marks|score)|만점|배점|검출한계",
    re.IGNORECASE,
)


def without_summaries(table: Table, parsed: Parsed) -> Table:
    """Skip the rows that are both called a total or a mean and are one, with the statistics beside them."""
    is_sought = not parsed.options.keep_footer and _judged(table)
    if not (named := _called_summary(table) if is_sought else {}):
        return table
    values = np.array([column.values for column in _judged(table)])
    skipped = _true_summaries(values, named)
    if (last := len(table) - 1) in named and last not in skipped and _is_near(named[last], values):
        what = Text("Leave out the row “{name}”?", name=named[last])
        why = Text("It is named like a summary, but its numbers only come near to being one.")
        leave = Remedy(Text("Leave it out"), recipe={"excluded": RowSet(table.row_ids[[last]])})
        table = with_notices(table, Suggestion(what, why, leave, about=((None, last),), id="rows"))
    if not 0 < len(skipped) < len(table):
        return table
    what = Plural("{n:,} summary row skipped", "{n:,} summary rows skipped", len(skipped))
    listed = listing(list(dict.fromkeys(named[row] for row in skipped.tolist())), 3)
    why = Text("totals, means and limits are not data ({names}).", names=listed)
    table = guessed_again(with_rows(table, np.delete(np.arange(len(table)), skipped)))
    return with_notices(table, Notice(what, why, reading_as_rows(len(skipped))))


def _is_near(name: str, values: Matrix) -> bool:
    """The last row may total rows that are not listed, or be a weighted mean."""
    claimed, rest = values[:, -1], values[:, :-1]
    if not rest.size:
        return False
    with warnings.catch_warnings(action="ignore"):
        if _has_word(name, TOTAL):
            return bool(2 * np.sum(claimed > np.nanmax(rest, axis=1)) >= np.isfinite(claimed).sum() > 0)
        is_central = abs(claimed - np.nanmean(rest, axis=1)) < np.nanstd(rest, axis=1) / 2
    return _has_word(name, _MEAN) and bool(is_central.mean() > _AGREEING_SHARE)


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
        bounds &= are_low[np.isfinite(limit[:, 0])].sum() > _AGREEING_SHARE * np.isfinite(limit).sum()
    # SD is also a state, so it is set apart only beside a mean, or once at the foot.
    at_foot = (runs == runs[-1]) & (rows[-1] == values.shape[1] - 1)
    others = ~totals & ~means & np.array([names_a_summary(name) for name in names])
    times = Counter(named.values())
    others &= np.isin(runs, runs[means]) | (at_foot & [times[name] == 1 for name in names])
    apart = totals | means | bounds | others
    are_sums, are_means, are_others = np.zeros((3, len(rows)), bool)
    if apart.any():
        are_sums[apart], are_means[apart] = _agreements(values, rows[apart], at_foot[apart])
    for place in np.flatnonzero(others & at_foot).tolist():
        are_others[place] = _is_statistic(
            names[place], values[:, rows[place]], np.delete(values, rows[apart], 1)
        )
    # Beside Good and Poor, Average is a rating, and then not every such row is a mean.
    means &= are_means[means].all()
    proven = (totals & (are_sums | (are_means & at_foot))) | means | are_others
    # Among many rows of one name, as of "All ages" in a long table, a few agree by chance.
    proofs = Counter(names[proven].tolist())
    proven &= [proofs[name] >= _PROVEN_SHARE * times[name] for name in names]
    beside = (others & np.isin(runs, runs[means])) | (apart & np.isin(runs, runs[are_others]))
    is_true: Mask = proven | bounds | beside
    return rows[is_true]


def _is_statistic(name: str, claimed: Vector, values: Matrix) -> bool:
    for pattern, statistic in _STATISTICS.items():
        if values.shape[1] > 1 and re.fullmatch(pattern, name, re.IGNORECASE):
            with warnings.catch_warnings(action="ignore"):
                agreeing = np.count_nonzero(np.isclose(statistic(values), claimed, rtol=_MEAN_ROUNDING))
            return bool(agreeing > _AGREEING_SHARE * np.count_nonzero(np.isfinite(claimed)))
    return False


def _judged(table: Table) -> list[NumberColumn]:
    return [
        c for c in table.columns[:_JUDGED_COLUMNS] if isinstance(c, NumberColumn) and c.guess is MEASUREMENT
    ]


def _called_summary(table: Table) -> dict[int, str]:
    named: dict[int, str] = {}
    for column in table.columns[:_LABEL_COLUMNS]:
        # KOSIS writes 합계 beside every district of the whole, which marks no row out.
        if isinstance(column, TextColumn) and (column.missing or len(column.levels.names) > 1):
            first = 0 if len(table) <= _MOST_ROWS else len(table) - _LAST_ROWS
            levels = without_unused(Levels(column.levels.codes[first:], column.levels.names))
            codes = [code for code, name in enumerate(levels.names) if _may_be_summary(name)]
            rows = first + np.flatnonzero(np.isin(levels.codes, codes))
            named |= {row: column.text(row).rstrip(":") for row in rows.tolist()}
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


def _agreements(values: Matrix, rows: Indices, at_foot: Mask) -> tuple[Mask, Mask]:
    """Tell which rows are the sums of other rows, and which the means: (p, n), (k,) -> (k,), (k,).

    The others are those above, or those below, as far as the next of `rows`; or all the rest. A total at the
    foot need only add up in one column, since the others may be rates.
    """
    claimed, parts = values[:, rows], np.pad(values, ((0, 0), (1, 0)), constant_values=np.nan)
    parts[:, rows + 1] = np.nan
    starts = np.array([0, *rows + 1])

    def three_ways(cells: Matrix) -> Matrix:
        blocks = np.add.reduceat(cells, starts, axis=1)
        return np.array(np.broadcast_arrays(blocks[:, :-1], blocks[:, 1:], blocks.sum(axis=1, keepdims=True)))

    def agree(expected: Matrix, tolerance: Matrix, fewest: int, share: Vector | float) -> Mask:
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
        are_sums = agree(sums, _SUM_ROUNDING * abs(claimed), 1, np.where(at_foot, 0, 0.5))
        return are_sums, agree(means, rounding, min(len(values), 2), _AGREEING_SHARE)
