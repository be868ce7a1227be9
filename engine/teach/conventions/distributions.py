"""What a scaling does to each variable: its spread before and after, and the constants that do it."""

import re
from dataclasses import dataclass
from functools import reduce
from string import Template

import numpy as np

from engine.core.arrays import Mask, Matrix, Vector
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn
from engine.core.text import number, tr
from engine.present.charts.lines import LineChart
from engine.present.charts.variables import spectrum_chart
from engine.present.formula import format_value, tex_number, tex_standardised
from engine.present.result_table import Cells, ResultTable, words
from engine.stats.describe import Distribution, describe
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.moments import quantiles
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps import active_steps
from engine.stats.prepare.steps.base import InvertibleStep
from engine.teach.matrices.exact import NEGLIGIBLE

# A variable's minimum, quartiles and maximum.
LEVELS = (0, 0.25, 0.5, 0.75, 1)
# How many rows are drawn as curves.
SPECTRA = 5


@dataclass(frozen=True, eq=False)
class FiveNumberSummary:
    """The five-number summary of each variable, in original units and after the transform: (5, p) each."""

    result: PcaResult
    before: Matrix
    transformed: Matrix

    @property
    def after(self) -> Matrix:
        return self.result.model.scaler.scaled(self.transformed)


def five_number_summary(
    result: PcaResult, earlier: FiveNumberSummary | None = None, progress: Progress = no_progress
) -> FiveNumberSummary:
    """Column scaling is monotonic, so the quantiles in `earlier` can be reused without sorting."""
    if earlier and earlier.result.inputs is result.inputs:
        return FiveNumberSummary(result, earlier.before, earlier.transformed)
    before = quantiles(result.values, LEVELS, progress)
    return FiveNumberSummary(
        result,
        before,
        before if result.inputs is result.values else quantiles(result.inputs, LEVELS, progress),
    )


def spectra_of(result: PcaResult) -> list[LineChart]:
    """Where the variables are places in a spectrum, return a few rows as curves: before, and after."""
    some = np.unique(np.linspace(0, len(result.rows) - 1, SPECTRA).round().astype(int))
    names = [tr("Row {n:,}", n=row + 1) for row in result.rows[some].tolist()]
    before, after = result.values[some], result.model.scaler.scaled(result.inputs[some])
    return [
        chart for rows in (before, after) if (chart := spectrum_chart(result.model.features, rows.T, names))
    ]


def variable_index(result: PcaResult, column_id: int | None) -> int:
    """Return a variable's place in the model or, failing that, the place of the widest."""
    ids = result.model.feature_ids
    if column_id in ids:
        return ids.index(column_id)
    columns = map(result.table.by_id.__getitem__, ids)
    return int(
        np.argmax([column.high - column.low for column in columns if isinstance(column, NumberColumn)])
    )


def constants_table(result: PcaResult, recipe: Recipe) -> ResultTable:
    scaling, scaler = SCALINGS[recipe.scaling], result.model.scaler
    columns: list[tuple[str, Cells]] = [(tr("Variable"), words(result.model.features))]
    for name, values in (
        (scaling.origin_name, scaler.origin),
        (scaling.spread and scaling.spread.name, scaler.spread),
    ):
        if name:
            columns.append((str(name), values))
    if scaler.origin is not scaler.mean:
        columns.append((tr("Then centred by"), scaler.scaled(scaler.mean)))
    return ResultTable("constants", columns)


def scaling_formula(recipe: Recipe) -> str:
    """Return the scaling's formula, in the notation of engine/present/formula.py."""
    formula = SCALINGS[recipe.scaling].formula
    steps = [step for step in active_steps(recipe) if isinstance(step, InvertibleStep)]
    first = reduce(lambda value, step: Template(step.formula).substitute(x=value), steps, "x")
    return rf"u = {first} \newline " + re.sub(r"\bx(?![a-z])", "u", formula) if steps else formula


@dataclass(frozen=True, eq=False)
class ScaledVariable:
    """One variable's distribution before and after scaling, and the formula between them."""

    name: str
    before: Distribution
    after: Distribution
    # The scaling with its constants filled in, and then with the first row's value too.
    formula: str
    summaries: tuple[str, str]


def scaled_variable(result: PcaResult, recipe: Recipe, variable: int, selection: Mask) -> ScaledVariable:
    """`selection` is over the rows of the table."""
    model, chosen = result.model, selection[result.rows]
    before = result.values[:, variable]
    after = model.scaler.scaled(result.inputs[:, variable], variable)
    # A rule for rows has other constants in each row, so no one formula serves the variable.
    formula = (
        "" if model.pipeline.transform.rows else rf"z = {_substituted(result, recipe, variable, 'x')} \quad "
    )
    first = tex_number(f"{before[0]:.10g}".replace("-", "−"))
    formula += (
        f"z_1 = {_substituted(result, recipe, variable, first)} = {tex_number(format_value(float(after[0])))}"
    )
    shape = describe(before, chosen)
    if result.inputs is result.values and shape.edges is not None:
        # Binning again would move values that lie on an edge, as if the scaling had changed the shape.
        new_shape = Distribution([], shape.counts, shape.selected, model.scaler.scaled(shape.edges, variable))
    else:
        new_shape = describe(after, chosen)
    return ScaledVariable(
        model.features[variable],
        shape,
        new_shape,
        formula,
        (_summary(before, recipe), _summary(after, recipe)),
    )


def _substituted(result: PcaResult, recipe: Recipe, variable: int, value: str) -> str:
    """Return the formula with its constants. A row scaling takes those of the first row."""
    model, scaling = result.model, SCALINGS[recipe.scaling]
    origin, spread = float(model.scaler.origin[variable]), float(model.scaler.spread[variable])
    if scaling.rows:
        row = model.pipeline.transform.apply_steps(result.values[:1])
        origin, spread = (float(constants[0]) for constants in model.pipeline.transform.row_constants(row))
    return tex_standardised(
        model.pipeline.transform.formula(value, variable),
        None if scaling.rows == "unit" else origin,
        spread if scaling.rows or scaling.spread else None,
        (0, 1),
    )


def _summary(values: Vector, recipe: Recipe) -> str:
    size = float(np.abs(values).max()) or 1.0
    mean, deviation = (
        size * float((values / size).mean()),
        size * float((values / size).std(ddof=recipe.ddof)),
    )
    mean = mean if abs(mean) > NEGLIGIBLE * size else 0.0
    return tr("mean {mean}, SD {deviation}", mean=number(mean), deviation=number(deviation))
