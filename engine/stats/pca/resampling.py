"""Permutations, bootstrap samples and effective sample sizes of a PCA's rows, which may be dependent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, sample_of, take
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, as_matrix
from engine.stats.pca.from_matrix import assumed_rows
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.moments import measure
from engine.stats.prepare.pipeline import fit_pipeline
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps import STEPS, is_table_step, parse_step
from engine.stats.prepare.steps.base import NumericStep
from engine.stats.prepare.steps.compositions import RowShares
from engine.stats.prepare.steps.counts import MedianLevel, SizeFactors
from engine.stats.prepare.steps.rows import column_moments, row_means
from engine.stats.prepare.steps.spectra import Msc, Snv
from engine.stats.validation.dependence import Dependence, find_dependence

# To take seconds, a larger table is tested on a seeded sample of this many rows and about this many cells.
MOST_ROWS, MOST_CELLS, MOST_FILLED_CELLS = 5000, 800_000, 100_000
# Enough for the leading eigenvalues. The table itself is refilled in the same way, so the test is fair.
FILLING_ROUNDS = 8
# More variables share this many permutations of dependent rows, which makes the test slightly stricter.
MOST_PERMUTATIONS = 500
# Rows whose sizes have a smaller relative standard deviation differ only by rounding.
UNEQUAL_SIZES = 0.02
# From this many rows, the noise is fitted as a parabola in the size and not as a line, both in logarithms.
ROWS_FOR_CURVE = 8
# A correlogram is measured on this many rows, up to this lag, which bounds it at 200,000 pairs.
CORRELOGRAM_ROWS, LONGEST_LAG = 2000, 100


def row_dependence(result: PcaResult, recipe: Recipe) -> Dependence:
    """Find the subjects, copies and series among the fitted rows."""
    if result.placed is None:
        return assumed_rows(result.model)
    pipeline = result.model.pipeline
    values = as_matrix(pipeline.variables, result.rows) if pipeline.imputer else result.values
    return find_dependence(result.table, recipe, result.rows, values)


@dataclass(frozen=True, eq=False)
class Resampler:
    """Makes random versions of a table, and prepares and scales each as the table itself was."""

    # The rows and variables to work on, with their gaps: (n, p).
    values: Matrix
    variables: Sequence[NumberColumn]
    dependence: Dependence
    recipe: Recipe
    # The rank of the filling; 0 is the mean, and None means that there are no gaps.
    filling: int | None
    # Whether rows or variables of the table were left out.
    is_sample: bool

    @property
    def repeats(self) -> int:
        """As many as take about a second. With 19, 39 or 99, the 95th percentile is one of them."""
        cost = self.values.size * (1 + min(self.values.shape) / 100) * (20 if self.filling else 1)
        return 99 if cost < 1e5 else 39 if cost < 4e5 or not self.dependence.independent else 19

    @cached_property
    def observed(self) -> Matrix:
        """The table itself, treated as its random versions are: (n, p)."""
        return self.centred(self.values)

    def permuted(self, random: np.random.Generator) -> Matrix:
        """Permute each variable on its own, keeping its gaps and the dependence among its rows: (n, p)."""
        dependence, width = self.dependence, self.values.shape[1]
        if self.filling is None and dependence.independent:
            return random.permuted(self.values.T, axis=1).T
        if self.filling is None:
            orders = np.array([dependence.shuffle(random) for _ in range(min(width, MOST_PERMUTATIONS))])
            return np.take_along_axis(self.values.T, orders[random.permutation(width) % len(orders)], 1).T
        columns = self.values.T.copy()
        for column, (seen, among_seen) in zip(columns, self._observed_cells, strict=True):
            if len(seen) > 1:
                column[seen] = column[seen[among_seen.shuffle(random)]]
        return columns.T

    @cached_property
    def _observed_cells(self) -> list[tuple[Indices, Dependence]]:
        return [
            (seen, self.dependence.subset(seen)) for seen in map(np.flatnonzero, ~np.isnan(self.values.T))
        ]

    def bootstrapped(self, random: np.random.Generator) -> Matrix:
        """Draw rows, whole subjects or blocks of a series with replacement: (about n, p)."""
        return take(self.values, self.dependence.resample(random))

    def centred(self, values: Matrix) -> Matrix:
        """Prepare, scale and centre, fitting everything afresh: (n, p) -> (n, p). Dropped columns are 0."""
        # A random version can have a constant row or column where the table has none. It counts as zeros.
        with np.errstate(all="ignore"):
            imputes = self.filling is not None
            pipeline, values = fit_pipeline(
                values, self.variables, self.recipe, imputes, rank=self.filling, rounds=FILLING_ROUNDS
            )
            inputs = pipeline.finish(values)
            moments = measure(inputs)
        spread = SCALINGS[self.recipe.scaling].spreads(moments, self.recipe.ddof)
        centred = inputs - moments.mean
        centred *= 1 / np.where(moments.constant | (spread <= 0), np.inf, spread)
        return self._among_variables(centred.T, [column.id for column in pipeline.remaining]).T

    def axes_of(self, model: PcaModel, count: int) -> Matrix:
        """Return the model's first weights for these variables: (p, count)."""
        return self._among_variables(model.weights_of(range(count)), model.feature_ids)

    def _among_variables(self, rows: Matrix, ids: Sequence[int]) -> Matrix:
        """Line up a row for each of these columns with `variables`, with zeros for the others."""
        if (own := [column.id for column in self.variables]) == list(ids):
            return rows
        slots = dict(zip(ids, range(len(ids)), strict=True))
        return np.vstack([rows, np.zeros(rows.shape[1])])[[slots.get(key, -1) for key in own]]


def resampler_for(
    result: PcaResult, recipe: Recipe, dependence: Dependence, random: np.random.Generator
) -> Resampler:
    """Sample a large table. Series that wander or trend are replaced by their changes."""
    model, pipeline = result.model, result.model.pipeline
    columns = pipeline.remaining if dependence.on_changes else pipeline.variables
    count, width = len(result.rows), len(columns)
    filling = model.pipeline.imputer.rank if model.pipeline.imputer else None
    is_slow = filling or (model.pipeline.imputer and not dependence.independent)
    cells = MOST_FILLED_CELLS if is_slow else MOST_CELLS
    # Rows give way first, since fewer variables make other components; but not to fewer than a square.
    rows = dependence.sample(min(MOST_ROWS, max(cells // width, int(cells**0.5))), random)
    # A step may need every variable, as smoothing does.
    chosen = sample_of(width, width if pipeline.steps else max(cells // len(rows), 2), random)
    variables, dependence = [columns[index] for index in chosen], dependence.subset(rows)
    is_sample = (len(rows), len(chosen)) != (count, width)
    if not dependence.on_changes:
        values = as_matrix(variables, result.rows[rows])
        return Resampler(values, variables, dependence, recipe, filling, is_sample)
    # Steps and row scalings apply to the levels. So does the imputation's rank, so changes get the mean.
    cut = np.ix_(rows, chosen)
    changes = dependence.changes(
        np.where(result.gaps is not None and result.gaps[cut], np.nan, result.inputs[cut])
    )
    recipe = recipe.changed(steps=(), scaling="center" if pipeline.transform.rows else recipe.scaling)
    filling = 0 if pipeline.imputer else None
    return Resampler(changes, variables, dependence.subset(dependence.later), recipe, filling, is_sample)


@dataclass(frozen=True, eq=False)
class NormalisedResampler(Resampler):
    """Permutes normalised rows. Its `values` are their deviations from the means, at one level of noise."""

    # The rows as the steps so far leave them, (n, p), and how noisy each is for its size, (n, 1).
    normalised: Matrix
    noise: Matrix
    # Whether each row sums to zero, and the least value that the remaining steps take.
    is_closed: bool
    least: float

    @cached_property
    def observed(self) -> Matrix:
        return self.centred(self.normalised)

    def permuted(self, random: np.random.Generator) -> Matrix:
        deviations = self.noise * super().permuted(random)
        closure = row_means(deviations)[:, None] if self.is_closed else 0
        return np.asarray(np.maximum(row_means(self.normalised.T) + deviations - closure, self.least))


def after_normalisation(resampler: Resampler) -> Resampler:
    """Return the resampler for parallel analysis, which permutes after any steps that normalise the rows.

    Permuting raw values would turn the rows' sizes into equal noise in every variable and row, and real
    noise, which is unequal, would then pass for structure. Smoothing still follows each permutation.
    """
    recipe, raw = resampler.recipe, resampler.values
    steps = tuple(step for step in recipe.steps if step.enabled and not is_table_step(step))
    if recipe.scaling == "snv":
        recipe, steps = recipe.changed(scaling="center"), (*steps, parse_step("snv"))
    linear = [step.name for step in takewhile(lambda step: step.name in ("range", "savgol"), steps)]
    if "savgol" in linear and steps[len(linear) :][:1] == (parse_step("snv"),):
        # SNV after smoothing gives the same whether or not SNV also comes before it.
        steps = (parse_step("snv"), *steps)
    first = tuple(takewhile(lambda step: step.name != "savgol", steps))
    kinds = [STEPS[step.name] for step in first]
    is_unit = recipe.scaling == "unit" and not steps
    if not is_unit and not any(issubclass(kind, NumericStep) and kind.normalises for kind in kinds):
        return resampler
    # What ties the variables together must act on each permuted table too.
    last = kinds[-1] if kinds else None
    rest = steps[len(first) - (last in (MedianLevel, Snv, Msc)) :]
    if are_shares := any(issubclass(kind, RowShares) for kind in kinds):
        if not issubclass(kinds[0], RowShares):
            return resampler
        first, rest = (parse_step("size-factors=poscounts"),), steps
    with np.errstate(all="ignore"):
        pipeline, x = fit_pipeline(raw, resampler.variables, recipe.changed(steps=first), imputes=False)
        x = pipeline.transform.apply_steps(x)
        if is_unit:
            x = x / np.sqrt(row_means(np.square(x)))[:, None]
        means, variances = column_moments(x)
        deviations, width = x - means, x.shape[1]
        if last is MedianLevel and not are_shares:
            # The error of a row's median is common to its cells, and levelling again will bring it back.
            deviations -= row_means(deviations)[:, None]
        noise = np.ones((len(x), 1))
        if are_shares or SizeFactors in kinds:
            noise = _noise_by_size(raw, deviations)[:, None]
        elif is_unit or Snv in kinds or Msc in kinds:
            # Scaling up a faint spectrum scales up its noise. Its size often follows the signal too, but
            # that is smooth, and cancels between neighbouring wavelengths.
            noise = _noise_by_size(raw - row_means(raw)[:, None], np.diff(deviations, min(2, width - 1)))[
                :, None
            ]
        deviations /= noise
        if is_closed := last is STEPS["clr"] and not are_shares and width > 2:
            # Closure shares out each part's variance. Friedman and Alm (2012), PLoS Computational Biology 8.
            own = (variances - np.nansum(variances) / (width * (width - 1))).clip(0)
            deviations *= np.sqrt(np.nan_to_num(own / variances))
    return NormalisedResampler(
        deviations,
        pipeline.remaining,
        resampler.dependence,
        recipe.changed(steps=rest),
        resampler.filling,
        resampler.is_sample,
        x,
        noise,
        is_closed,
        0 if are_shares else -np.inf,
    )


def _noise_by_size(raw: Matrix, deviations: Matrix) -> Vector:
    """Return each row's relative noise as far as its size explains it: a shallow sample is noisier."""
    logs = np.log([row_means(np.abs(raw)), row_means(np.square(deviations))])
    size, spread = np.nan_to_num(logs - row_means(logs)[:, None], posinf=0, neginf=0)
    terms = np.vander(size, 1 if size.std() < UNEQUAL_SIZES else 2 if len(size) < ROWS_FOR_CURVE else 3)
    return np.asarray(np.exp(terms @ np.linalg.lstsq(terms, spread, rcond=None)[0] / 2))


class Correlogram:
    """Measures how alike the rows of a subject or a series are, at each lag, and what that costs a test."""

    def __init__(self, dependence: Dependence) -> None:
        rows = (
            np.arange(0)
            if dependence.independent
            else dependence.sample(CORRELOGRAM_ROWS, np.random.default_rng(0))
        )
        sample = dependence.subset(rows)
        self._rows, units = rows[sample.order], sample.units[sample.order]
        # Past a quarter of a series, autocorrelations are too noisy to use.
        lags = np.arange(1, min(len(rows) // 4 if sample.clusters is None else len(rows), LONGEST_LAG) + 1)
        later = np.arange(len(rows)) + lags[:, None]
        self._lags, self._first = np.nonzero((later < len(rows)) & (units.take(later, mode="clip") == units))
        self._second = self._first + self._lags + 1
        self._pairs_per_row = np.bincount(self._lags) / max(len(rows), 1)

    def of_numbers(self, values: Vector) -> Vector:
        """Return the autocorrelations of a column that may have gaps: (n,) -> (lags,)."""
        values = values[self._rows]
        seen = ~np.isnan(values)
        count = max(int(seen.sum()), 1)
        centred = np.where(seen, values - values[seen].sum() / count, 0)
        return self._by_lag(centred[self._first] * centred[self._second], seen, centred @ centred / count)

    def of_groups(self, codes: Indices) -> Vector:
        """Return the agreement beyond chance (Cohen's κ) of group codes, -1 for none: (n,) -> (lags,)."""
        codes = codes[self._rows]
        seen = codes >= 0
        chance = np.square(np.bincount(codes[seen]) / max(int(seen.sum()), 1)).sum()
        return self._by_lag((codes[self._first] == codes[self._second]) - chance, seen, 1 - chance)

    def _by_lag(self, products: Vector, seen: Mask, variance: float) -> Vector:
        both = seen[self._first] & seen[self._second]
        means = np.bincount(self._lags, products * both) / np.maximum(np.bincount(self._lags, both), 1)
        # A column that is constant in the sample changes more slowly than the sample can show.
        return np.asarray((means / variance).clip(-1, 1) if variance > 0 else np.ones_like(means))

    def design_effect(self, first: Vector, others: Matrix) -> Vector:
        """Return n over the effective n for correlating one column with k others: (lags,), (k, lags) -> (k,).

        Clifford, Richardson and Hémon (1989), Biometrics 45. It is 1 for independent rows.
        """
        return np.asarray(np.maximum(1 + 2 * others @ (self._pairs_per_row * first), 1))
