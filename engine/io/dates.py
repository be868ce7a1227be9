"""Reading a time column as points in time."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.core.arrays import Indices, Vector
from engine.core.table import Column, NumberColumn


def instants(column: Column, rows: Indices) -> Vector:
    """Return a number for each of these rows that rises with time, or NaN where it has no date."""
    if isinstance(column, NumberColumn):
        return column.values[rows]
    codes, positions = np.unique(column.levels.codes[rows], return_inverse=True)
    names = [column.levels.names[code] if code >= 0 else "" for code in codes.tolist()]
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(names, errors="coerce", utc=True)
    return np.asarray((dates - dates.min()).total_seconds())[positions]


def time_ranks(columns: Sequence[Column], rows: Indices) -> Indices:
    """Number the distinct times of these rows from 0, by the first column, then by the next."""
    ranks = np.zeros(len(rows), np.int64)
    for column in columns:
        finer = np.unique(instants(column, rows), return_inverse=True)[1]
        ranks = np.unique(ranks * len(rows) + finer, return_inverse=True)[1]
    return ranks
