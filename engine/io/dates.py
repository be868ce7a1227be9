"""Putting rows in order of time."""

import re
import warnings

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.table import Column, NumberColumn, natural_key

# With fewer dates than this share, a text column holds names of times, such as "visit 2".
ENOUGH_DATES = 0.9
_DAY_FIRST = re.compile(r"(1[3-9]|2\d|3[01])[-/.] ?\d\d?[-/.]")
_MONTH_AND_YEAR = re.compile(r"[A-Za-z]{3}-\d\d")


def time_ranks(clock: Matrix) -> Indices:
    """Number the distinct times from 0, by the first column of instants, then by the next: (n, k) -> (n,).

    Rows without a time come last.
    """
    ranks = np.zeros(len(clock), np.int64)
    for column in clock.T:
        finer = np.unique(column, return_inverse=True)[1]
        ranks = np.unique(ranks * len(clock) + finer, return_inverse=True)[1]
    return ranks


def instants(column: Column, rows: Indices) -> Vector:
    """Return a number for each row that rises with time, or NaN."""
    if isinstance(column, NumberColumn):
        return column.values[rows]
    codes, positions = np.unique(column.levels.codes[rows], return_inverse=True)
    names = [column.levels.names[code] for code in codes[codes >= 0].tolist()]
    return np.concatenate([np.full(len(codes) - len(names), np.nan), _order_of(names)])[positions]


def _order_of(names: list[str]) -> Vector:
    import pandas as pd

    # Spreadsheets write March 2021 as Mar-21, which would otherwise be read as a day.
    spelling = "%b-%y" if all(map(_MONTH_AND_YEAR.fullmatch, names)) else None
    day_first = any(map(_DAY_FIRST.match, names))
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(names, errors="coerce", format=spelling, dayfirst=day_first, utc=True)
    if len(dates.dropna()) > ENOUGH_DATES * len(names):
        return np.asarray((dates - dates.min()).total_seconds())
    return np.argsort(sorted(range(len(names)), key=lambda index: natural_key(names[index]))).astype(float)
