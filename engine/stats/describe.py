"""Describing, ordering and searching the values of columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Mask, Vector, blocks
from engine.core.progress import Progress, no_progress
from engine.core.recipe import RowSet
from engine.core.table import Levels, Table
from engine.core.text import number, tr
from engine.io.cells import to_number
from engine.io.cells.dates import dates_of
from engine.stats.prepare.moments import quantiles

# As many bars as can be told apart in a small histogram, and as many as there is room to name.
BINS, LISTED_LEVELS = 30, 12
# Bin edges closer than this share of their size would round to the same number.
RESOLUTION = 1e-12
_DIGITS = re.compile("[0-9]+")


@dataclass(frozen=True, eq=False)
class Distribution:
    """A column's summary statistics and histogram."""

    # Each one's name and value, as shown.
    statistics: list[tuple[str, str]]
    # How many rows fall in each bin, and how many of those are selected.
    counts: Indices
    selected: Indices
    # Numbers have bin edges; categories have names.
    edges: Vector | None = None
    names: Sequence[str] = ()


def describe(cells: Vector | Levels, selection: Mask, ddof: int = 1) -> Distribution:
    if isinstance(cells, Levels):
        return _describe_levels(cells, selection)
    seen = ~np.isnan(cells)
    values = cells[seen]
    statistics = [(tr("Values"), f"{len(values):,}"), (tr("Missing"), f"{len(cells) - len(values):,}")]
    if not len(values):
        return Distribution(statistics, np.zeros(0, int), np.zeros(0, int))
    low, lower, median, upper, high = quantiles(values[:, None], [0, 0.25, 0.5, 0.75, 1])[:, 0]
    with np.errstate(over="ignore"):
        named = {
            tr("Mean"): values.mean(),
            tr("Standard deviation"): values.std(ddof=min(ddof, len(values) - 1)),
        }
    named |= {tr("Minimum"): low, tr("Lower quartile"): lower, tr("Median"): median}
    named |= {tr("Upper quartile"): upper, tr("Maximum"): high}
    statistics += [(name, number(float(value), 5)) for name, value in named.items()]
    edges = bin_edges(values, low, high)
    counts, chosen = (np.histogram(part, edges)[0] for part in (values, cells[seen & selection]))
    return Distribution(statistics, counts, chosen, edges)


def bin_edges(values: Vector, low: float, high: float) -> Vector:
    """Equal bins, as many as the square root of the number of values, from 5 to BINS."""
    if high - low <= RESOLUTION * abs(high):
        half = max(abs(low) * 1e-6, 0.5)
        return np.array([low - half, low + half])
    # Whole numbers get a bin each, so that no bin is empty or doubled by accident.
    if high - low <= BINS and abs(high) < 1 / RESOLUTION and np.array_equal(values, np.round(values)):
        return np.arange(low - 0.5, high + 1)
    return np.linspace(low, high, int(np.clip(np.sqrt(len(values)), 5, BINS)) + 1)


def _describe_levels(levels: Levels, selection: Mask) -> Distribution:
    counts, chosen = levels.counts(), Levels(levels.codes[selection], levels.names).counts()
    commonest, values = np.argsort(-counts, kind="stable")[:LISTED_LEVELS], int(counts.sum())
    statistics = {
        tr("Values"): values,
        tr("Missing"): len(levels.codes) - values,
        tr("Distinct"): len(counts),
    }
    names = [levels.names[code] for code in commonest]
    written = [(name, f"{count:,}") for name, count in statistics.items()]
    if (seconds := dates_of(levels)) is not None:
        ends = {tr("Earliest"): np.nanargmin(seconds), tr("Latest"): np.nanargmax(seconds)}
        written += [(name, levels.names[int(code)]) for name, code in ends.items()]
    return Distribution(written, counts[commonest], chosen[commonest], None, names)


def sorted_rows(cells: Vector | Levels, rows: Indices, descending: bool) -> Indices:
    """Put rows in order of their cells. Missing cells come last either way, and ties keep their order."""
    if isinstance(cells, Levels):
        ranks = np.full(len(cells.names) + 1, np.nan)
        if (seconds := dates_of(cells)) is not None:
            ranks[:-1] = seconds
        else:
            ranks[_natural_order(cells.names)] = np.arange(len(cells.names))
        cells = ranks[cells.codes]
    keys = cells[rows]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]


def _natural_order(names: Sequence[str]) -> Indices:
    """Natural sort: "run 2" before "run 10". Unlike sorted(), NumPy releases the GIL meanwhile."""
    keys = np.empty(len(names), np.dtypes.StringDType())
    for part in blocks(len(names)):
        keys[part] = [
            _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()) for name in names[part]
        ]
    return np.argsort(keys, kind="stable")


def order_after_deleting(order: Indices, before: Table, after: Table) -> Indices | None:
    """Return the same order of the rows that are left, or None if `after` has others too."""
    kept = RowSet(after.row_ids).mask(before.row_ids)
    return (np.cumsum(kept) - 1)[order[kept[order]]] if np.count_nonzero(kept) == len(after) else None


def matching(cells: Vector | Levels, query: str) -> Mask:
    """Find text anywhere in a cell, or a number to as many decimals as were typed."""
    if isinstance(cells, Levels):
        wanted = query.casefold()
        found: Mask = np.array([*(wanted in name.casefold() for name in cells.names), False])[cells.codes]
        return found
    value = to_number(query)
    if value is None:
        return np.zeros(len(cells), bool)
    decimals = len(query.strip().partition(".")[2])
    reach = 0.5 * 10.0**-decimals if decimals and "e" not in query.casefold() else 0
    return (cells >= value - reach) & (cells <= value + reach)


def find_next(
    cells_of: Callable[[int], Vector | Levels],
    columns: int,
    rows: Indices,
    query: str,
    after: tuple[int, int],
    progress: Progress = no_progress,
) -> tuple[int, tuple[int, int] | None]:
    """Count the cells that match, and return the next in reading order as (index in rows, column)."""
    total, candidates = 0, []
    for column in range(columns):
        progress(column / columns)
        found = matching(cells_of(column), query)
        if found.any() and len(hits := np.flatnonzero(found[rows])):
            total += len(hits)
            later = np.searchsorted(hits, after[0] + (column <= after[1]))
            candidates.append((later == len(hits), int(hits[later % len(hits)]), column))
    return total, min(candidates)[1:] if candidates else None
