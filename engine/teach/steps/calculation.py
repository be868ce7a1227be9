"""The intermediate matrices of a PCA. Their entries are computed on demand, so none is ever held whole."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.recipe import LABEL_ROLES, Recipe
from engine.core.table import TextColumn
from engine.core.text import shorten, tr
from engine.present.formula import format_value
from engine.present.result_table import Mark, TableSource
from engine.stats.pca.model import component_name
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.scaling import SCALINGS

# Relative to its neighbours, a number this small is a zero with rounding error.
NOISE = 1e-13
# Scores are made for this many rows at once, which on a wide table takes little longer than for one.
ROWS_AT_ONCE = 16
# A heat map saturates at this many standard deviations, which few normal values exceed.
HEAT_SDS = 2.5
# A standard deviation below this, after scaling, is that of a constant.
CONSTANT_SD = 1e-12


class Cell(NamedTuple):
    """The address of one number: the key of its table, its row and its column."""

    table: str
    row: int
    column: int


@dataclass(frozen=True)
class TableAxis:
    """The rows or the columns of a table: their number, and the name of each."""

    length: int
    name: Callable[[int], str]


@dataclass(frozen=True)
class LazyMatrix(TableSource):
    """A matrix of the calculation, whose entries are computed as they are shown."""

    caption: str
    # In the notation of engine/present/formula.py.
    symbol: str
    rows: TableAxis
    columns: TableAxis
    value: Callable[[int, int], float]
    # The magnitude at which the heat map saturates, if there is one.
    heat_limit: float | None = None
    # For each column, the size of the differences that must show, where that is not the number's own size.
    resolution: Vector | None = None
    # Whether its numbers are shown as they were typed.
    exact: bool = False
    # The columns from this one on have been dropped.
    used: int | None = None

    def __len__(self) -> int:
        return self.rows.length

    @property
    def width(self) -> int:
        return self.columns.length

    def title(self, column: int) -> str:
        return self.columns.name(column)

    def row_name(self, row: int) -> str:
        return self.rows.name(row)

    def cell(self, row: int, column: int) -> tuple[str, Mark]:
        return self.text(row, column), ""

    def cells(self, column: int) -> Vector:
        return np.array([self.value(row, column) for row in range(len(self))])

    def tooltip(self, row: int, column: int) -> str:
        return repr(self.value(row, column))

    def text(self, row: int, column: int) -> str:
        value = self.value(row, column)
        if self.exact and float(f"{value:.9g}") == value:
            return f"{value + 0.0:.9g}".replace("-", "−")
        return format_value(value, None if self.resolution is None else float(self.resolution[column]))


class PcaCalculation:
    """The steps and tables of a fitted PCA. Constructing one takes no pass over the rows."""

    def __init__(self, result: PcaResult, recipe: Recipe) -> None:
        self.result, self.recipe, self.model = result, recipe, result.model
        model = self.model
        self.count, self.width = len(result.rows), len(model.features)
        # By default only PC1 is kept, since keeping every component would show no projection.
        self.kept = model.kept if recipe.components else 1
        self.transformed = bool(model.pipeline.transform.steps or model.pipeline.transform.rows)
        self.spread = SCALINGS[recipe.scaling].spread
        # Of the scaled variables.
        self.deviations: Vector = np.sqrt(model.variances)
        labels = result.table.with_role(recipe, *LABEL_ROLES)
        self._label = next((column for column in labels if isinstance(column, TextColumn)), None)
        self._block_scores = lru_cache(16)(self._scores_of_block)
        self.row_constants = lru_cache(256)(self._row_constants)

    @property
    def steps(self) -> list[str]:
        first = ["data", "transform"] if self.transformed else ["data"]
        return [*first, "centre", "scale", "covariance", "eigen", "rotate", "keep", "reconstruct"]

    @property
    def inputs(self) -> str:
        """The key of the table that gets centred."""
        return "transformed" if self.transformed else "data"

    def is_ready_for(self, step: str) -> bool:
        """From the covariance on, the tables need every eigenvector, which a large fit computes later."""
        return self.model.eigenvectors.is_whole or self.steps.index(step) < self.steps.index("covariance")

    def value(self, cell: Cell) -> float:
        return self.tables[cell.table].value(cell.row, cell.column)

    def has(self, cell: Cell) -> bool:
        numbers = self.tables[cell.table]
        return 0 <= cell.row < numbers.rows.length and 0 <= cell.column < numbers.columns.length

    def row_name(self, row: int) -> str:
        """The row's label, or else its number in the table."""
        position = int(self.result.rows[row])
        return shorten(self._label.text(position) if self._label else "", 28) or str(position + 1)

    def is_filled(self, row: int, column: int) -> bool:
        return self.result.gaps is not None and bool(self.result.gaps[row, column])

    def scaled(self, variables: list[int], rows: Indices | slice = slice(None)) -> Matrix:
        """Return these variables of these rows, centred and scaled: (d, m)."""
        return np.array([self.model.scaler.centred(self.result.inputs[rows, j], j) for j in variables])

    def covariance(self, variables: list[int]) -> Matrix:
        """Return a block of the covariance matrix: if possible from W Λ Wᵀ, with no pass over the rows."""
        deviations = self.deviations[variables]
        if self.model.eigenvectors.is_whole:
            weights = self.model.weights[variables]
            block = (weights * self.model.eigenvalues) @ weights.T
        else:
            columns = self.scaled(variables)
            block = columns @ columns.T / (self.count - self.model.ddof)
        return np.where(np.abs(block) > NOISE * np.outer(deviations, deviations), (block + block.T) / 2, 0.0)

    def _reconstructed(self, row: int, column: int) -> float:
        scaler, (centre, size) = self.model.scaler, self.row_constants(row)
        scores, weights = self._row_scores(row)[: self.kept], self.model.weights[column, : self.kept]
        shift = float(scores @ weights) * scaler.spread[column]
        value = _chop(scaler.mean[column] + shift, abs(shift)) * size + centre
        with np.errstate(over="ignore"):
            return float(
                self.model.pipeline.transform.invert_steps(np.full((1, self.width), value))[0, column]
            )

    def _row_scores(self, row: int) -> Vector:
        return np.asarray(self._block_scores(row // ROWS_AT_ONCE)[row % ROWS_AT_ONCE])

    def _scores_of_block(self, block: int) -> Matrix:
        rows = self.result.inputs[block * ROWS_AT_ONCE : (block + 1) * ROWS_AT_ONCE]
        return self.model.scaler.centred(rows) @ self.model.weights

    def _row_constants(self, row: int) -> tuple[float, float]:
        transform, values = self.model.pipeline.transform, self.result.values[row : row + 1]
        centre, size = transform.row_constants(transform.apply_steps(values))
        return float(centre[0]), float(size[0])

    @cached_property
    def tables(self) -> dict[str, LazyMatrix]:
        result, model, kept = self.result, self.model, self.kept
        mean, spread, eigenvalues = model.scaler.mean, model.scaler.spread, model.eigenvalues
        rows, variables = (
            TableAxis(self.count, self.row_name),
            TableAxis(self.width, model.features.__getitem__),
        )
        components, first = TableAxis(model.rank, component_name), TableAxis(kept, component_name)
        sizes, max_deviation = self.deviations * spread, float(self.deviations.max())
        lengths = np.sqrt(eigenvalues)
        max_weight = float(np.abs(model.weights_of(range(model.rank)[:10])).max())
        max_score = HEAT_SDS * float(lengths[0])
        unit = self.spread is None

        def lines(*names: str) -> TableAxis:
            return TableAxis(len(names), names.__getitem__)

        def centred(row: int, column: int) -> float:
            return _chop(result.inputs[row, column] - mean[column], sizes[column])

        def score(row: int, column: int) -> float:
            return _chop(self._row_scores(row)[column], lengths[column])

        def weight(row: int, column: int) -> float:
            return _chop(model.weights[row, column], 0.01)

        def average(row: int, column: int) -> float:
            return _chop(mean[column], sizes[column])

        def datum(row: int, column: int) -> float:
            return float(result.values[row, column])

        def transformed(row: int, column: int) -> float:
            return _chop(result.inputs[row, column], sizes[column])

        def divisor(row: int, column: int) -> float:
            return 1.0 if unit else float(spread[column])

        def scaled(row: int, column: int) -> float:
            return centred(row, column) / float(spread[column])

        def covariance(row: int, column: int) -> float:
            return float(self.covariance([row, column])[0, 1])

        def share(row: int, column: int) -> float:
            return float((model.cumulative if row else model.explained)[column])

        data, square, raw = (rows, variables), (variables, variables), None if self.transformed else sizes
        caption = tr("Prepared data") if model.pipeline.steps else tr("Data")
        for_covariance = max_deviation**2, self.deviations * self.deviations.min()
        for_weights = max_weight, np.full(model.rank, max_weight)
        shares = (
            lines(tr("individual"), tr("cumulative")),
            components,
            share,
            None,
            np.minimum(10 * model.explained, 0.1),
        )
        return {
            "data": LazyMatrix(
                caption, r"\mat{X}", *data, datum, resolution=raw, exact=not model.pipeline.steps
            ),
            "transformed": LazyMatrix(tr("Transformed"), r"\mat{U}", *data, transformed, resolution=sizes),
            "mean": LazyMatrix(tr("Means"), "m", lines(tr("mean")), variables, average, resolution=sizes),
            "centred": LazyMatrix(tr("Centred"), r"\mat{D}", *data, centred, HEAT_SDS * sizes.max(), sizes),
            "spread": LazyMatrix(tr("Spreads"), "s", lines(tr("spread")), variables, divisor, exact=unit),
            "scaled": LazyMatrix(
                tr("Scaled"), r"\mat{Z}", *data, scaled, HEAT_SDS * max_deviation, self.deviations
            ),
            "covariance": LazyMatrix(
                tr("Covariance matrix"), r"\mat{C}", *square, covariance, *for_covariance
            ),
            "eigenvalues": LazyMatrix(
                tr("Eigenvalues"), "λ", lines(tr("variance")), components, lambda _, k: float(eigenvalues[k])
            ),
            "weights": LazyMatrix(
                tr("Eigenvectors (weights)"), r"\mat{W}", variables, components, weight, *for_weights
            ),
            "scores": LazyMatrix(tr("Scores"), r"\mat{T}", rows, components, score, max_score, lengths),
            "shares": LazyMatrix(tr("Share of the variance"), "", *shares, used=kept),
            "kept": LazyMatrix(tr("Kept scores"), r"\mat{T}_k", rows, first, score, max_score, lengths),
            "rebuilt": LazyMatrix(
                tr("Reconstruction"), r"\hat{\mat{X}}", *data, self._reconstructed, resolution=raw
            ),
        }


def _chop(value: float, size: float) -> float:
    return float(value) if abs(value) > NOISE * size else 0.0
