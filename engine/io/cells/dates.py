"""Reading text as dates, and putting rows in order of time."""

import re
import warnings
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.table import Column, Levels, NumberColumn, natural_key
from engine.io.cells import is_date

# With fewer dates than this share, a text column holds names of times, such as "visit 2".
ENOUGH_DATES = 0.9
# So many names show whether a column has dates. Dates in several formats are parsed singly, which is slow.
_SAMPLED, _MOST_IN_MIXED_FORMATS = 20, 20_000
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]")
_MONTH = re.compile(
    r"(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?",
    re.IGNORECASE,
)
_MONTH_AND_YEAR = re.compile(r"[A-Za-z]{3}-\d\d")
# What pandas does not read, and how it would. A replacement applies if the first date needs it.
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(\d+)년 ?(\d+)월(?: ?(\d+)일)?", lambda found: f"{found[1]}-{found[2]}-{found[3] or 1}"),
        (r"^(\d+)\. ?(\d+)\. ?(\d+)\.?", r"\1.\2.\3"),
        (r"(오전|오후) (\S+)", lambda found: found[2] + (" AM" if found[1] == "오전" else " PM")),
        (r"^q(\d)[- ](\d{4})$", r"\2Q\1"),
        (r"^(\d{4})[- ]?q(\d)$", lambda found: f"{found[1]}-{3 * int(found[2])}"),
        (r"^(\d{4})[- ]?m(\d+)$", r"\1-\2"),
    )
]
_known = WeakKeyDictionary[Levels, Vector | None]()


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
    if (seconds := date_seconds(names)) is not None:
        return seconds
    return np.argsort(level_order(names)).astype(float)


def level_order(names: Sequence[str]) -> list[int]:
    """Return the positions of the names in order: of time if they are dates, and otherwise as people sort."""
    order = sorted(range(len(names)), key=lambda index: natural_key(names[index]))
    if (seconds := date_seconds(names)) is None:
        return order
    return [order[place] for place in np.argsort(seconds[order], kind="stable").tolist()]


def dates_of(levels: Levels) -> Vector | None:
    """As `date_seconds`, remembered for as long as the column lasts."""
    if levels not in _known:
        _known[levels] = date_seconds(levels.names)
    return _known[levels]


def date_seconds(names: Sequence[str]) -> Vector | None:
    """Return each date's seconds since 1970, and NaN for a stray word; or None if they are not dates."""
    if names and all(_MONTH.fullmatch(name) for name in names):
        return _parsed([f"1 {name[:3]} 2001" for name in names], True)
    sample = names[:: len(names) // _SAMPLED + 1]
    if not (first := next(filter(is_date, sample), "")) or 2 * sum(map(is_date, sample)) <= len(sample):
        return None
    for pattern, replacement in _RESPELLINGS:
        if pattern.search(first):
            names = [pattern.sub(replacement, name) for name in names]
            first = pattern.sub(replacement, first)
    readings = (_parsed([first, *names], day_first) for day_first in _day_first_choices(names, first))
    return min((seconds[1:] for seconds in readings if seconds is not None), key=_unevenness, default=None)


def _day_first_choices(names: Sequence[str], first: str) -> tuple[bool, ...]:
    """One day over 12 anywhere in the column settles 03/04/2021. So does a point, as in 03.04.2021."""
    if not (found := _DAY_AND_MONTH.match(first)):
        return (False,)
    for each in filter(None, map(_DAY_AND_MONTH.match, names)):
        if not int(each[3]):
            return ()  # 18.00.00 is a time of day
        if max(int(each[1]), int(each[3])) > 12:
            return (int(each[1]) > 12,)
    return (True,) if found[2] == "." else (False, True)


def _unevenness(seconds: Vector) -> float:
    """Read the wrong way round, the firsts of the months are twelve days of each January."""
    gaps = np.diff(np.unique(seconds[~np.isnan(seconds)]))
    return float(gaps.max() / np.median(gaps)) if len(gaps) else 0.0


def _parsed(names: list[str], day_first: bool) -> Vector | None:
    import pandas as pd

    # Spreadsheets write March 2021 as Mar-21, which would otherwise be read as a day.
    spelling = "%b-%y" if all(map(_MONTH_AND_YEAR.fullmatch, names)) else None
    spellings, best = [spelling, "ISO8601", "mixed"][: 2 + (len(names) <= _MOST_IN_MIXED_FORMATS)], None
    for spelling in spellings:
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(names, errors="coerce", format=spelling, dayfirst=day_first, utc=True)
        if (count := len(dates.dropna())) > (ENOUGH_DATES * len(names) if best is None else best[0]):
            best = count, np.asarray((dates - pd.Timestamp(0, tz="UTC")).total_seconds())
        if count == len(names):
            break
    return best[1] if best else None
