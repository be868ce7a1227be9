"""Finding the components of counts or intensities that merely follow each row's total, its library size."""

import numpy as np

from engine.core.arrays import Matrix, Vector, sample_of
from engine.core.table import as_matrix
from engine.stats.pca.result import PcaResult

# Enough to recognise such a table, and to measure a correlation.
SAMPLE_ROWS, SAMPLE_CELLS = 2000, 200_000
# With fewer variables a total is no library size. With fewer rows, any two columns correlate.
FEWEST_VARIABLES, FEWEST_ROWS = 50, 4
# Genes and peaks differ in abundance, as years and questionnaire items do not: the least ratio of the
# 90th to the 10th percentile of the variables' means, for whole numbers and for others.
COUNT_RANGE, INTENSITY_RANGE = 2.5, 5
# Peak areas and ion counts are typically above this, and read counts below.
INTENSITY = 10_000
# Where this share of the variables reach one maximum, they are ratings or pixels.
SHARED_MAXIMUM = 0.2
# Where neighbouring rows or variables correlate more than this, they are steps in time or points of a curve.
SMOOTHNESS = 0.9
# Totals that differ by less than this factor were already normalised.
LEAST_SIZE_RATIO = 1.05


def library_size_correlations(result: PcaResult, count: int) -> Vector:
    """Return the first components' |r| with the raw row totals, or zeros where those are no sizes: (count,).

    The totals are taken before any logarithm or row scaling, which may hide their effect but not remove it.
    """
    if result.values.shape[1] < FEWEST_VARIABLES or len(result.rows) < FEWEST_ROWS:
        return np.zeros(count)
    rows = slice(None, None, -(-len(result.rows) // SAMPLE_ROWS))
    values, pipeline = result.values[rows], result.model.pipeline
    if pipeline.steps:
        values = np.nan_to_num(as_matrix(pipeline.variables, result.rows[rows]))
    totals = values.sum(axis=1)
    some = values[:, sample_of(values.shape[1], SAMPLE_CELLS // len(values))]
    if values.min() < 0 or not (are_abundances(some) and _scale_with(some, totals)):
        return np.zeros(count)
    scores = result.model.project(result.inputs[rows], range(count))
    sizes = [totals, np.log(np.maximum(totals, totals[totals > 0].min()))]
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.abs(np.corrcoef(sizes, scores.T)[:2, 2:])).max(axis=0))


def are_whole(values: Matrix) -> bool:
    """Whether most cells are whole numbers. Those that were filled in are not."""
    return bool(np.count_nonzero(values % 1) <= np.count_nonzero(values) / 2)


def are_counts(values: Matrix) -> bool:
    """Tell counts from intensities, which some programs round too."""
    return are_whole(values) and bool(np.median(values[values > 0]) <= INTENSITY)


def are_abundances(values: Matrix) -> bool:
    """Whether non-negative values look like counts or intensities: (n, p)."""
    fewest = min(values.shape[1], FEWEST_VARIABLES) / 2
    values = values[:, values.any(axis=0)]
    if values.shape[1] < fewest:
        return False
    low, high = np.quantile(values.mean(axis=0), [0.1, 0.9])
    if high < low * (COUNT_RANGE if are_whole(values) else INTENSITY_RANGE):
        return False
    if np.mean(values.max(axis=0) == values.max()) > SHARED_MAXIMUM:
        return False
    residuals = np.log(values + values[values > 0].min())
    residuals -= residuals.mean(axis=0)
    residuals -= residuals.mean(axis=1, keepdims=True)
    lagged = max(np.sum(each[1:] * each[:-1]) for each in (residuals, residuals.T))
    return bool(lagged <= SMOOTHNESS * np.square(residuals).sum())


def _scale_with(values: Matrix, totals: Vector) -> bool:
    """Whether the median variable grows with the totals. A treatment moves totals through a few."""
    smaller, larger = np.array_split(np.argsort(totals), 2)
    below, above = values[smaller].mean(axis=0), values[larger].mean(axis=0)
    with np.errstate(all="ignore"):
        growth = totals[larger].mean() / totals[smaller].mean()
        return bool(growth > LEAST_SIZE_RATIO and np.nanmedian(above / below) > np.sqrt(growth))
