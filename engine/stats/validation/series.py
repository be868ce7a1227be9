"""What kind of series the columns are. Each function takes rows that are in order of time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.core.arrays import Indices, Mask, Matrix
from engine.io.dependent_rows import autocorrelations, level_means, rank_scores

# The 1% point of Dickey and Fuller's n(ρ - 1), with a trend.
UNIT_ROOT_LIMIT = -29.5
# Normal deviates. Many columns are tested for a trend; autocorrelation only confirms a unit root.
TREND_DEVIATE, MEMORY_DEVIATE = 3.5, 2.3
# A season repeats at least this often, holds this share of the variance, and is significant at this level.
FEWEST_CYCLES, LEAST_SEASONAL_SHARE, SEASON_LEVEL = 3, 0.02, 0.005
# A periodogram's background is the median of this many frequencies on each side.
NEIGHBOURS = 10
# Without a date, the autocorrelation must be this high, or this many standard errors: a drifting instrument
# does not make a series of its samples.
PLAIN_MEMORY, PLAIN_DEVIATE, FEWEST_IN_ROW_ORDER = 0.75, 6, 25


def wandering(series: Matrix, units: Indices) -> Mask:
    """Tell which columns have a unit root or a trend within units: (n, p), (n,) -> (p,).

    Each change is regressed on the level before and on time: Dickey and Fuller (1979), JASA 74.
    """
    later = np.flatnonzero(np.diff(units) == 0) + 1
    own = np.unique(units[later], return_inverse=True)[1]
    if (freedom := len(later) - own.max(initial=0) - 3) < 1:
        return np.zeros(series.shape[1], bool)
    time, level, change = (
        part - level_means(part, own)[own]
        for part in (later[:, None].astype(np.float64), series[later - 1], series[later] - series[later - 1])
    )
    with np.errstate(all="ignore"):
        drift, slope = (time.T @ part / np.square(time).sum() for part in (level, change))
        level, change = level - time * drift, change - time * slope
        squares = np.square(level).sum(axis=0)
        pull = np.where(squares > 1e-9, (level * change).sum(axis=0) / squares, 0)
        variance = np.square(change - level * pull).sum(axis=0) / freedom
        trend = (slope - pull * drift) / np.sqrt(variance * (1 / np.square(time).sum() + drift**2 / squares))
    memory, error = autocorrelations(series, units)
    has_unit_root = (pull * len(later) / (own.max() + 1) > UNIT_ROOT_LIMIT) & (
        memory > MEMORY_DEVIATE * error
    )
    return np.asarray(has_unit_root | (np.abs(trend[0]) > TREND_DEVIATE))


def seasonal_peaks(series: Matrix) -> Mask:
    """Tell at which frequencies each column has a season: (n, p) -> (frequencies, p).

    This is Fisher's (1929) test of the largest periodogram ordinate, against a local background as in
    Priestley's grouped periodogram test, since the series need not be white noise.
    """
    count, centred = len(series), series - series.mean(axis=0)
    if count < 2 * NEIGHBOURS:
        return np.zeros((0, series.shape[1]), bool)
    total = np.square(centred).sum(axis=0).clip(1e-300)
    # Padding to twice the length finds a peak that lies between two frequencies.
    power = np.square(np.abs(np.fft.rfft(centred, 2 * count, axis=0)))
    # Dividing by the spectrum of an AR(1) process flattens the background.
    memory = (centred[1:] * centred[:-1]).sum(axis=0) / total
    flat = power * (1 + memory**2 - 2 * memory * np.cos(np.linspace(0, np.pi, count + 1))[:, None])
    padded = np.pad(flat[::2], ((NEIGHBOURS, NEIGHBOURS), (0, 0)), "reflect")
    background = np.median(sliding_window_view(padded, 2 * NEIGHBOURS + 1, axis=0), axis=2) / np.log(2)
    # A median of 2k ordinates is about as exact as a mean of k, which makes the ratio F(2, 2k).
    ratio = flat / background.repeat(2, axis=0)[: count + 1].clip(1e-12)
    p = np.where(2 * power > LEAST_SEASONAL_SHARE * count * total, (1 + ratio / NEIGHBOURS) ** -NEIGHBOURS, 1)
    # A season is sought among all the frequencies; once one column has it, the others are tested there alone.
    is_season = (count * p < SEASON_LEVEL).any(axis=1, keepdims=True)
    return np.asarray(is_season & (p < SEASON_LEVEL))[2 * FEWEST_CYCLES :]


def are_in_order_of_time(values: Matrix) -> bool:
    """Tell whether undated rows are plainly a series, in that most columns move further in more steps.

    A random walk moves twice as far in four steps as in one: the variance ratio of Lo and MacKinlay (1988),
    here with medians. Rows that are only sorted, by a class or by a column, move about equally far.
    """
    if len(values) < FEWEST_IN_ROW_ORDER:
        return False
    steps = np.diff(values, axis=0)
    # A column that never turns may be the one that the rows were sorted by.
    scores = rank_scores(values[:, (steps > 0).any(axis=0) & (steps < 0).any(axis=0)])
    # Sorting is a steady drift, which adds more to four steps than to one, so that is taken out.
    moved = (scores[lag:] - scores[:-lag] for lag in (1, 4))
    near, far = (np.median(np.abs(each - each.mean(axis=0)), axis=0) for each in moved)
    memory, error = autocorrelations(scores, np.zeros(len(scores), np.int64))
    moves = (
        (near > 0) & (far > (1.2 + 2 * error) * near) & (memory > min(PLAIN_MEMORY, PLAIN_DEVIATE * error))
    )
    return bool(np.count_nonzero(moves) >= max(2, len(moves) / 2))
