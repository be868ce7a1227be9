"""Finding rows that are copies of each other, in a table that does not say so.

Every row has a nearest neighbour, and coarse values repeat by chance. So rows count as copies only where
their distances stand clearly apart from all others.
"""

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of, take
from engine.io.dependent_rows import level_means, renumbered

# A larger table is judged on one neighbourhood of this many rows, and on a sample of its variables.
JUDGED_ROWS, JUDGED_VARIABLES = 1200, 500
# One or two repeats are a coincidence that changes no verdict.
FEWEST_SETS = 3
# The next distance is at least this many times the largest between copies, but for a share of strays.
LEAST_GAP, STRAYS = 1.5, 0.05
# Even on a line, k distances lie below a gap of g with probability g^-k. This is minus its logarithm.
LEAST_EVIDENCE = 8
# A variable with fewer values sorts rows into cells, which would pass for sets of near copies.
FEWEST_VALUES, FEWEST_COARSE_VARIABLES = 12, 30
# The share of a variable's variance that may lie within sets of near copies.
MOST_WITHIN = 0.4
# Each pass of hashing finds a share of the near copies. So many rows are hashed in all, within these limits.
HASHED_ROWS, FEWEST_PASSES, MOST_PASSES = 2_000_000, 4, 40


def find_copies(values: Matrix) -> Indices | None:
    """Number the sets of exact or near copies from 0, or return None: (n, p), with gaps -> (n,)."""
    if values.shape[1] > JUDGED_VARIABLES:
        values = values[:, sample_of(values.shape[1], JUDGED_VARIABLES)]
    spread = take(values, sample_of(len(values), JUDGED_ROWS))
    spread = spread[:, varies := np.fmin.reduce(spread) < np.fmax.reduce(spread)]
    if len(values) < 2 * FEWEST_SETS or np.count_nonzero(varies) < 2:
        return None
    mean, deviation = np.nanmean(spread, axis=0), np.nanstd(spread, axis=0)
    columns = np.flatnonzero(varies)

    def standardised(rows: Matrix) -> Matrix:
        return np.asarray((rows[:, columns] - mean) / deviation)

    judged = take(values, _neighbourhood(values, columns))
    _, firsts, repeats = np.unique(_exact_sets(judged), return_index=True, return_counts=True)
    if radius := _radius(standardised(judged[firsts])):
        return _near_sets(standardised(values), radius)
    return _exact_sets(values) if _repeats_stand_apart(judged[firsts], repeats) else None


def _neighbourhood(values: Matrix, columns: Indices) -> Indices:
    """Return the rows of one cell of a k-d tree. Unlike a random sample, it keeps copies together."""
    rows = np.arange(len(values))
    for depth, column in enumerate(np.resize(columns, 60).tolist()):
        if len(rows) <= JUDGED_ROWS:
            break
        cells = values[rows, column] * (-1) ** depth
        middle = np.sort(cells[:: max(len(rows) // 500, 1)])
        # Rows with a gap here stay, as they may be copies of any other.
        rows = rows[~(cells > middle[np.count_nonzero(~np.isnan(middle)) // 2])]
    return rows[:JUDGED_ROWS]


def _exact_sets(values: Matrix) -> Indices:
    """Number the distinct rows, by a 64-bit hash of their cells."""
    keys = np.zeros(len(values), np.uint64)
    for column in values.T:
        keys ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        keys ^= keys >> np.uint64(32)
        keys *= np.uint64(0x9E3779B97F4A7C15)
    return renumbered(keys)


def _repeats_stand_apart(distinct: Matrix, repeats: Indices) -> bool:
    """Where rows repeat by chance, as in a survey, even more of them are a single step from another row."""
    # The same answer to every question is a habit, not a copy.
    repeated = np.count_nonzero((repeats > 1) & (np.fmin.reduce(distinct, 1) < np.fmax.reduce(distinct, 1)))
    if repeated < FEWEST_SETS:
        return False
    steps = np.array([np.unique(column, return_inverse=True)[1] for column in distinct.T], float).T
    # One step can change two columns, where categories are coded as 0 and 1 or there is a total.
    adjacent = np.count_nonzero(_squared_distances(steps).min(axis=1) < 2.5)
    return bool(repeated >= FEWEST_SETS + 2 * adjacent)


def _squared_distances(rows: Matrix) -> Matrix:
    """Between all rows, scaled up from the cells that both have; infinite to itself: (n, p) -> (n, n)."""
    seen, filled = ~np.isnan(rows) * 1.0, np.nan_to_num(rows)
    own, shared = np.square(filled) @ seen.T, seen @ seen.T
    squares = (own + own.T - 2 * filled @ filled.T).clip(1e-12) * (rows.shape[1] / shared.clip(1))
    squares[2 * shared < rows.shape[1]] = np.inf
    np.fill_diagonal(squares, np.inf)
    return np.asarray(squares)


def _spanning_tree(squares: Matrix) -> tuple[Indices, Vector]:
    """Return each row's parent in the minimum spanning tree, and the distance to it (Prim's algorithm)."""
    count = len(squares)
    parents, lengths, nearest = np.arange(count), np.full(count, np.inf), np.full(count, np.inf)
    waiting, row = np.ones(count, bool), 0
    for _ in range(count - 1):
        waiting[row], nearest[row] = False, np.inf
        closer = waiting & (squares[row] < nearest)
        parents[closer], nearest[closer] = row, squares[row, closer]
        row = int(nearest.argmin() if nearest.min() < np.inf else waiting.argmax())
        lengths[row] = nearest[row]
    return parents, np.sqrt(lengths)


def _radius(distinct: Matrix) -> float | None:
    """Return a distance in a clear gap of the single-linkage tree, if one leaves many small clusters."""
    squares = _squared_distances(distinct)
    parents, lengths = _spanning_tree(squares)
    heights = np.sort(lengths[np.isfinite(lengths)])
    below = np.arange(FEWEST_SETS, len(heights) - FEWEST_SETS)
    strays = (STRAYS * np.minimum(below, len(heights) - below)).astype(int)
    lows, highs = heights[below - 1 - strays], heights[below + strays]
    gaps = highs / lows
    clear = (gaps >= LEAST_GAP) & (below * np.log(gaps) >= LEAST_EVIDENCE)
    for index in np.flatnonzero(clear)[np.argsort(-gaps[clear])][:10]:
        radius = float(np.sqrt(lows[index] * highs[index]))
        linked = np.flatnonzero(lengths < radius)
        sets = renumbered(_joined(np.arange(len(distinct)), linked, parents[linked]))
        sizes, within = np.bincount(sets), squares[sets[:, None] == sets]
        # A few big clusters are classes, and a chain of close rows is only a crowded region.
        are_small = np.count_nonzero(sizes > 1) >= FEWEST_SETS and sizes @ sizes / len(sets) <= len(sizes) / 2
        are_compact = np.mean(within[np.isfinite(within)] > highs[index] ** 2) <= STRAYS
        if are_small and are_compact and _agree(distinct, sets):
            return radius
    return None


def _agree(rows: Matrix, sets: Indices) -> bool:
    """Tell whether the rows of a set share more than their categories, as the cells of a design do not."""
    is_measured = np.count_nonzero(np.diff(np.sort(rows, axis=0), axis=0) > 0, axis=0) + 1 >= FEWEST_VALUES
    filled = np.nan_to_num(rows)
    within = np.square(filled - level_means(filled, sets)[sets]).sum(axis=0) / (len(rows) - sets.max() - 1)
    if np.count_nonzero(is_measured) > 1:
        return bool(within[is_measured].mean() < MOST_WITHIN)
    # Rows of a few coarse values are close by chance.
    return rows.shape[1] >= FEWEST_COARSE_VARIABLES and bool(within.max() < MOST_WITHIN)


def _near_sets(rows: Matrix, radius: float) -> Indices:
    """Link the rows that are closer than the radius.

    A large table compares only neighbours: in the file, and in the order of locality-sensitive hashes
    (Charikar 2002).
    """
    count, width = rows.shape
    sets: Indices = np.arange(count)
    if count <= JUDGED_ROWS:
        return renumbered(_joined(sets, *np.nonzero(_squared_distances(rows) < radius**2)))
    random, order, rows = np.random.default_rng(0), np.arange(count), rows.astype(np.float32, order="C")
    filled, bits = np.nan_to_num(rows), count.bit_length()
    for _ in range(np.clip(HASHED_ROWS // count, FEWEST_PASSES, MOST_PASSES)):
        squares = np.square(np.diff(rows[order], axis=0))
        shared = np.count_nonzero(~np.isnan(squares), axis=1)
        close = (np.nansum(squares, axis=1) * width < radius**2 * shared) & (2 * shared >= width)
        sets = _joined(sets, order[:-1][close], order[1:][close])
        sides = filled @ random.standard_normal((width, bits + 1), np.float32)
        cuts = np.median(sides[random.integers(count, size=5)], axis=0)
        order = np.argsort((sides > cuts)[:, 1:] @ 2.0 ** np.arange(2, bits + 2) + np.arctan(sides[:, 0]))
    return renumbered(sets)


def _joined(sets: Indices, left: Indices, right: Indices) -> Indices:
    """Merge the sets of these pairs of rows. A set is known by its first row."""
    while (apart := sets[left] != sets[right]).any():
        ends = sets[left[apart]], sets[right[apart]]
        np.minimum.at(sets, np.maximum(*ends), np.minimum(*ends))
        while (sets[sets] != sets).any():
            sets = sets[sets]
    return sets
