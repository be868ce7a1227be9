"""Finding the subject and the time: the columns along which rows are more alike than chance.

The tests work on ranks, so that skew and outliers do not sway them, and on a sample of a large table.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of
from engine.core.recipe import LABEL_ROLES, Role
from engine.core.reshaping import new_column, with_replaced
from engine.core.table import MEASUREMENT, Column, Guess, Levels, NumberColumn, Table, TextColumn
from engine.io import roles
from engine.io.cells.dates import instants, time_ranks
from engine.io.numbering import Numbering
from engine.io.sample_names import replicate_groups

# The size of the sample, and how many columns are tried for each role.
JUDGED_ROWS, JUDGED_VARIABLES, MOST_CANDIDATES = 1500, 32, 12
# Normal deviates that chance exceeds once in 2,000 and once in 400 tries. Fewer columns are tried as times.
SUBJECT_DEVIATE, TIME_DEVIATE = 3.3, 2.8
# Weaker dependence is significant in a large table, but changes no verdict.
LEAST_ICC, LEAST_AUTOCORRELATION = 0.05, 0.1
# To take a column out of the variables changes the PCA, so that needs more.
LEAST_ICC_OF_A_VARIABLE = 0.2
# Fewer levels are classes. A name such as "patient" lowers the bar, and one such as "species" raises it.
FEWEST_SUBJECTS, FEWEST_NAMED_SUBJECTS, FEWEST_NAMED_CLASSES = 8, 5, 11
# Larger levels are classes however many they are.
MOST_ROWS_A_SUBJECT = 500
# Categories, such as currencies, have a few large levels among many rare ones. A typical row's subject is at
# most this many times the size of the average subject.
MOST_UNEVEN = 2.5
# Names that count further than this number the members of a class. More rows take too long to search.
MOST_NAMED_REPLICATES, MOST_SEARCHED_NAMES = 6, 50_000
FEWEST_TIMES = 8
# A time axis may have gaps, but this share of its steps are of one size.
EVEN_SHARE = 0.7

_BEFORE = {
    roles.SUBJECT: roles.IDENTIFIER,
    roles.NUMBERED_SUBJECT: MEASUREMENT,
    roles.TIME: roles.DATES,
    roles.TIME_INDEX: MEASUREMENT,
}
_CLOCK = re.compile(r"\d\d?[:.]\d\d([:.][\d.]+)? ?([ap]m)?", re.IGNORECASE)


def with_subject_and_time(table: Table) -> Table:
    """Guess these two roles afresh, from the other guesses."""
    if earlier := [column for column in table.columns if column.guess in _BEFORE]:
        table = with_replaced(table, [replace(column, guess=_guess_before(column)) for column in earlier])
    variables = [c for c in table.columns if c.guess is MEASUREMENT and isinstance(c, NumberColumn)]
    if not variables or len(table) < FEWEST_TIMES:
        return table
    others = [column for column in table.columns if column.guess.role in (Role.GROUP, *LABEL_ROLES)]
    dates = [column for column in others if _is_dated(column)][:MOST_CANDIDATES]
    names = [column for column in others if not _is_dated(column)][:MOST_CANDIDATES]
    # Indices and codes stand at the edges of a wide table.
    edges = list(dict.fromkeys([*variables[:JUDGED_VARIABLES], variables[-1]])) if len(variables) > 2 else []
    indices = [column for column in edges if _is_time_index(column)]
    judged = [variables[index] for index in sample_of(len(variables), JUDGED_VARIABLES)]
    judged = [column for column in judged if column not in indices] or judged

    subjects = _subjects(names, judged) or _subjects(_possible_codes(edges, indices, table), judged)
    judged = [column for column in judged if column not in subjects]
    clock = _time([*dates, *indices], subjects, names, judged)
    if not subjects and not clock:
        # Rows of one day can be alike although one day says nothing of the next.
        subjects = _subjects([column for column in dates if isinstance(column, TextColumn)], judged)
    found = [
        *(replace(c, guess=roles.NUMBERED_SUBJECT if c in edges else roles.SUBJECT) for c in subjects),
        *(replace(c, guess=roles.TIME_INDEX if c in edges else roles.TIME) for c in clock),
    ]
    return with_replaced(table, found) if found else table


def subject_in_names(names: Column, variables: Sequence[NumberColumn]) -> Column | None:
    """Return the P7 of names such as P7-a and P7-b, if as a column it would be a subject."""
    if not isinstance(names, TextColumn) or len(names.levels.names) > MOST_SEARCHED_NAMES or not variables:
        return None
    stems = replicate_groups(names.levels.names)
    if stems is None or np.median(np.bincount(stems.codes)) > MOST_NAMED_REPLICATES:
        return None
    codes = np.append(stems.codes, np.int32(-1))[names.levels.codes]
    column = new_column("", Levels(codes, stems.names))
    judged = [variables[index] for index in sample_of(len(variables), JUDGED_VARIABLES)]
    return column if _likeness(column, judged) else None


def _is_dated(column: Column) -> bool:
    return column.guess in (roles.DATES, roles.YEARS) or roles.calendar_part(column.name) > 0


def _guess_before(column: Column) -> Guess:
    return roles.guess_text_role(column) if isinstance(column, TextColumn) else _BEFORE[column.guess]


def intraclass_correlation(scores: Matrix, codes: Indices) -> tuple[float, float]:
    """Return ICC(1), pooled over standardised variables, and the normal deviate of its F test: (n, p), (n,).

    Shrout and Fleiss (1979), Psychological Bulletin 86. The degrees of freedom are multiplied by the
    effective number of variables (Dempster 1958), and F is made normal by Paulson's (1942) cube root.
    """
    sizes, means = np.bincount(codes), level_means(scores, codes)
    count, levels = len(codes), len(sizes)
    if not 1 < levels < count or not scores.any():
        return 0.0, 0.0
    between = sizes @ np.square(means - scores.mean(axis=0)).sum(axis=1) / (levels - 1)
    within = np.square(scores - means[codes]).sum() / (count - levels)
    ratio = between / max(within, 1e-12 * between)
    typical = (count - sizes @ sizes / count) / (levels - 1)
    a, b = (2 / (9 * freedom * _effective_width(scores)) for freedom in (levels - 1, count - levels))
    deviate = ((1 - b) * np.cbrt(ratio) - (1 - a)) / np.sqrt(a + b * np.cbrt(ratio) ** 2)
    return float((ratio - 1) / (ratio - 1 + typical)), float(deviate)


def autocorrelations(series: Matrix, units: Indices) -> tuple[Vector, float]:
    """Return each column's lag-1 autocorrelation within units, and its standard error under independence.

    The rows (n, p) are sorted by unit, then by time. It is one minus half of the ratio of von Neumann
    (1941), Annals of Mathematical Statistics 12.
    """
    steps = np.diff(series, axis=0)[np.diff(units) == 0]
    squares = np.square(series - level_means(series, units)[units]).sum(axis=0)
    halves = np.divide(np.square(steps).sum(axis=0), 2 * squares, np.ones(len(squares)), where=squares > 1e-9)
    variance = (np.bincount(units) - 2).clip(0).sum() / max(len(steps) * (len(steps) + 2), 1)
    return 1 - halves, float(np.sqrt(variance)) or np.inf


def level_means(values: Matrix, codes: Indices) -> Matrix:
    """Average the rows of each code, for codes from 0 without gaps: (n, p), (n,) -> (levels, p)."""
    sizes = np.bincount(codes)
    sums = np.add.reduceat(values[np.argsort(codes, kind="stable")], np.cumsum(sizes) - sizes)
    return np.asarray(sums / sizes[:, None])


def rank_scores(values: Matrix) -> Matrix:
    """Return each column's ranks, standardised, with 0 in its gaps: (n, p) -> (n, p)."""
    scores = np.zeros(values.shape, order="F")
    for column, target in zip(values.T, scores.T, strict=True):
        seen = ~np.isnan(column)
        _, codes, sizes = np.unique(column[seen], return_inverse=True, return_counts=True)
        if len(sizes) > 1:
            ranks = (np.cumsum(sizes) - sizes / 2)[codes]
            target[seen] = (ranks - ranks.mean()) / ranks.std()
    return scores


def renumbered(codes: Indices | Vector) -> Indices:
    """Number the distinct values from 0, in order. Each NaN is a value of its own."""
    return np.unique(codes, return_inverse=True, equal_nan=False)[1]


def level_codes(column: Column, rows: Indices) -> Indices:
    """Number the levels of these rows from 0. A row with an empty cell is a level of its own."""
    return renumbered(_keys(column, rows))


def series_key(columns: Sequence[Column], rows: Indices, times: Indices) -> Column | None:
    """Where times repeat, return the column that has each of its values once at each time, as in a panel."""
    if 1.5 * (times.max() + 1) > len(rows):
        return None
    for column in columns:
        codes = level_codes(column, rows)
        is_key = len(np.unique(codes * len(rows) + times)) > 0.98 * len(rows)
        # Among many times, a column of many values would seldom repeat one by chance either.
        if is_key and codes.max() < min(len(rows) / 3, 2 * np.bincount(times).max()):
            return column
    return None


def _keys(column: Column, rows: Indices | slice = slice(None)) -> Vector:
    if isinstance(column, NumberColumn):
        return column.values[rows]
    codes = column.levels.codes[rows]
    return np.where(codes < 0, np.nan, codes)


def _scores(variables: Sequence[NumberColumn], rows: Indices) -> Matrix:
    return rank_scores(np.array([column.values[rows] for column in variables]).T)


def _effective_width(scores: Matrix) -> float:
    """Return how many independent variables would tell as much as these."""
    products = scores.T @ scores
    return float(np.trace(products) ** 2 / np.square(products).sum()) if products.any() else 1.0


def _whole_levels(column: Column) -> Indices:
    """Return the rows of a column's first levels: enough rows and enough levels to judge by."""
    keys = _keys(column)
    step = -(-len(keys) // JUDGED_ROWS)
    seen = np.sort(keys[::step][~np.isnan(keys[::step])])
    if step == 1 or not len(seen):
        return np.flatnonzero(~np.isnan(keys))
    return np.flatnonzero(keys <= max(seen[len(seen) // step], np.unique(seen)[:30][-1]))


def _subjects(candidates: Sequence[Column], variables: Sequence[NumberColumn]) -> list[Column]:
    """Return the column whose rows are most alike, then any that holds it as a patient holds samples."""
    found = [(icc, column) for column in candidates if (icc := _likeness(column, variables))]
    if not found:
        return []
    best = max(found, key=lambda pair: (roles.names_a_subject(pair[1].name), pair[0]))[1]
    outer = [
        c for _, c in found if c is not best and c.guess is not MEASUREMENT and _nests(c, best, variables)
    ]
    return [best, *outer]


def _likeness(column: Column, variables: Sequence[NumberColumn]) -> float:
    """Return the intraclass correlation of a column of many small levels, or 0 if it is no subject."""
    is_named = roles.names_a_subject(column.name)
    fewest = FEWEST_NAMED_CLASSES if roles.names_a_class(column.name) else FEWEST_SUBJECTS
    fewest = FEWEST_NAMED_SUBJECTS if is_named else fewest
    length = len(variables[0].values)
    if isinstance(column, TextColumn):
        possible = fewest <= len(column.levels.names) < length - column.missing
    else:
        possible = column.high - column.low + 1 >= fewest and column.guess is not roles.COUNTER
    if not possible:
        return 0.0
    rows = _whole_levels(column)
    share, thinned = len(rows) / (length - column.missing), sample_of(len(rows), 2 * JUDGED_ROWS)
    codes = level_codes(column, rows[thinned])
    sizes = np.bincount(codes)
    # The size of a typical row's level, so that a few big classes among rare ones count as big.
    levels, size = len(sizes) / share, sizes @ sizes * len(rows) / len(codes) ** 2
    largest = min(levels**2 / 2, MOST_ROWS_A_SUBJECT, MOST_UNEVEN * len(rows) / len(sizes))
    if (
        levels < fewest
        or (size > largest and not is_named)
        or len(codes) - len(sizes) < FEWEST_NAMED_SUBJECTS
    ):
        return 0.0
    scores = _scores([variable for variable in variables if variable is not column], rows[thinned])
    icc, deviate = intraclass_correlation(scores, codes)
    if deviate < SUBJECT_DEVIATE or icc < LEAST_ICC:
        return 0.0
    if column.guess is MEASUREMENT:
        # Rows with nearly the same value of a measurement are alike too. Subjects 7 and 8 are not.
        means = level_means(scores, codes)
        is_smooth = np.square(np.diff(means, axis=0)).sum() < np.square(means - means.mean(axis=0)).sum()
        return 0.0 if is_smooth or icc < LEAST_ICC_OF_A_VARIABLE else icc
    return icc


def _nests(outer: Column, inner: Column, variables: Sequence[NumberColumn]) -> bool:
    """Tell whether each inner level lies in one outer level, and those of one outer level are alike."""
    rows = _whole_levels(outer)[: 2 * JUDGED_ROWS]
    coarse, fine = level_codes(outer, rows), level_codes(inner, rows)
    holder = coarse[np.unique(fine, return_index=True)[1]]
    if roles.names_a_class(outer.name) or (holder[fine] != coarse).any():
        return False
    return intraclass_correlation(level_means(_scores(variables, rows), fine), holder)[1] > SUBJECT_DEVIATE


def _possible_codes(variables: list[NumberColumn], indices: list[NumberColumn], table: Table) -> list[Column]:
    """Return the variables whose numbers look assigned. A rounded measurement is not used evenly."""
    whole = [c for c in variables if c.low.is_integer() and c.high.is_integer() and c not in indices]
    found: list[Column] = []
    # Among many counts or ratings, only the first column can be anything else.
    for column in whole[:1] if len(whole) > 3 else whole:
        if roles.names_a_measurement(column.name) or column.name[-1:].isdigit():
            continue
        numbers = Numbering(column)
        is_placed = column is table.columns[0] or column.low % 100 <= 1
        if is_placed and (numbers.are_arranged or numbers.are_counted_off) and numbers.are_whole:
            found.append(column)
    return found


def _is_time_index(column: NumberColumn) -> bool:
    """Tell a time axis, which has even steps and is in order or balanced, from a measured duration."""
    if not roles.names_a_time(column.name):
        return False
    numbers = Numbering(column)
    steps, moves = np.diff(np.unique(numbers.values)), np.sign(np.diff(numbers.values))
    if len(steps) < 2 or np.isclose(steps, np.median(steps), 0.05).mean() < EVEN_SHARE:
        return False
    return numbers.are_distinct or numbers.are_arranged or abs(moves.sum()) > abs(moves).sum() / 2


def coarsest_first(columns: Sequence[Column]) -> list[Column]:
    """Order the columns of a time: a date or an index, then the month, the day, the hour and so on."""
    return sorted(columns, key=_fineness)


def _fineness(column: Column) -> int:
    is_clock = isinstance(column, TextColumn) and any(map(_CLOCK.fullmatch, column.levels.names[:1]))
    return roles.calendar_part("hour" if is_clock else column.name)


def _clocks(candidates: Sequence[Column], rows: Indices) -> Iterator[tuple[list[Column], Indices]]:
    """Yield each date with those parts of the calendar and the clock that refine it, and the rows' times."""
    parts = [column for column in coarsest_first(candidates) if _fineness(column)]
    for first in [column for column in candidates if column not in parts] or parts[:1]:
        clock, times = [first], time_ranks(instants(first, rows)[:, None])
        for part in parts:
            if (finer := time_ranks(np.column_stack([times, instants(part, rows)]))).max() > times.max():
                clock, times = [*clock, part], finer
        yield clock, times


def _time(
    candidates: list[Column], subjects: list[Column], names: list[Column], variables: list[NumberColumn]
) -> list[Column]:
    """Return the columns of the time over which the variables are most autocorrelated, if there is one."""
    if not candidates:
        return []
    length = len(variables[0].values)
    # The first rows show a short memory. Only a spread of rows shows anything if thousands share a date.
    samples: list[Indices] = [np.arange(min(length, JUDGED_ROWS))]
    if length > JUDGED_ROWS:
        samples = [_whole_levels(subjects[0])[:JUDGED_ROWS]] if subjects else samples
        samples.append(sample_of(length, JUDGED_ROWS))
    for rows in samples:
        scores, best, strongest = _scores(variables, rows), [], 0.0
        for clock, times in _clocks(candidates, rows):
            key = subjects[0] if subjects else series_key(names, rows, times)
            units = level_codes(key, rows) if key else np.zeros(len(rows), np.int64)
            if (key or times.max() + 1 >= FEWEST_TIMES) and (r := _memory(scores, units, times)) > strongest:
                best, strongest = clock, r
        if best:
            return best
    return []


def _memory(scores: Matrix, units: Indices, times: Indices) -> float:
    """Return the autocorrelation of all the variables, or of the one with most, or 0 if it may be chance."""
    _, firsts, cells = np.unique(units * len(times) + times, return_index=True, return_inverse=True)
    series, levels = level_means(scores, cells), level_means(scores, units)[units]
    found, error = autocorrelations(series, units[firsts])
    # Where rows share a time, only what they have in common can carry over.
    shared = np.square(series[cells] - levels).sum() / (np.square(scores - levels).sum() or 1)
    width = _effective_width(series - levels[firsts])
    together = found.mean() if found.mean() * width**0.5 > TIME_DEVIATE * error else 0
    # The largest of p normal deviates has the same tail about this much further out.
    alone = found.max() if found.max() > error * np.sqrt(TIME_DEVIATE**2 + 2 * np.log(4 * len(found))) else 0
    strength = shared * max(together, alone / 3)
    return float(strength) if strength >= LEAST_AUTOCORRELATION else 0.0
