"""The arithmetic behind one number: its formula with the values substituted, and the cells that they are in.

Long sums are abbreviated, and their totals are known from the model, so the number of rows costs nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string import Template

import numpy as np

from engine.core.text import shorten, tr
from engine.present.formula import format_value, tex_marked, tex_number, tex_standardised
from engine.stats.pca.model import component_name
from engine.teach.steps.calculation import CONSTANT_SD, Cell, PcaCalculation
from engine.teach.steps.explanations import spread_formula

# A longer sum is abbreviated, to fit on one line.
MOST_TERMS = 5
# A title, a formula and a note.
_Texts = tuple[str, str, str]


@dataclass(frozen=True)
class Operand:
    """A block of cells that a formula uses, and the highlight that marks their values in it."""

    table: str
    rows: range
    columns: range
    mark: int

    def holds(self, row: int, column: int) -> bool:
        return row in self.rows and column in self.columns


@dataclass(frozen=True)
class Arithmetic:
    """The worked formula of one number, with its title, a note and its operands."""

    title: str
    # In the notation of engine/present/formula.py.
    formula: str
    note: str
    operands: tuple[Operand, ...]


def explain(calc: PcaCalculation, cell: Cell) -> Arithmetic:
    derivation = _Derivation(calc, cell)
    title, formula, note = _EXPLAINERS[cell.table](derivation, cell.row, cell.column)
    return Arithmetic(title, formula, note, tuple(derivation.operands))


def _sum(count: int, term: Callable[[int], str]) -> str:
    if count <= MOST_TERMS:
        return " + ".join(map(term, range(count)))
    return " + ".join([term(0), term(1), term(2), r"\dots", term(count - 1)])


def _span(index: int | range | None, length: int) -> range:
    if index is None:
        return range(length)
    return range(index, index + 1) if isinstance(index, int) else index


class _Derivation:
    def __init__(self, calc: PcaCalculation, cell: Cell) -> None:
        self.calc, self.model, self.value = calc, calc.model, calc.value(cell)
        self.answer = tex_number(calc.tables[cell.table].text(cell.row, cell.column))
        self.operands: list[Operand] = []

    def take(self, table: str, row: int | range | None, column: int | range | None) -> Callable[..., str]:
        """Record an operand (None is every row or column), and return a function that quotes its cells."""
        numbers, mark = self.calc.tables[table], len(self.operands)
        rows, columns = _span(row, numbers.rows.length), _span(column, numbers.columns.length)
        self.operands.append(Operand(table, rows, columns, mark))

        def quote(i: int = rows[0], j: int = columns[0], enclosed: bool = True) -> str:
            return tex_marked(mark, numbers.text(i, j), enclosed)

        return quote

    def names(self, row: int, column: int) -> dict[str, str]:
        return {"row": self.calc.row_name(row), "variable": self.variable(column)}

    def variable(self, column: int) -> str:
        return shorten(self.model.features[column], 28)

    def score_title(self, row: int, k: int) -> str:
        return tr(
            "Score of row {row} on {component}", row=self.calc.row_name(row), component=component_name(k)
        )

    def terms_note(self, count: int) -> str:
        return tr("The sum has {n:,} terms.", n=count) if count > MOST_TERMS else ""


def _datum(w: _Derivation, i: int, j: int) -> _Texts:
    title, is_filled = tr("{variable} in row {row}", **w.names(i, j)), w.calc.is_filled(i, j)
    if is_filled or not (lines := list(_prepared_lines(w.calc, i, j))):
        note = (
            tr("It is missing in the table; this is its imputed value.")
            if is_filled
            else tr("It comes straight from the table.")
        )
        return title, f"x = {w.answer}", note
    return title, r" \newline ".join(lines), ""


class _Symbols(Template):
    """A formula whose $symbols may be Greek."""

    idpattern = r"\w+"


def _prepared_lines(calc: PcaCalculation, i: int, j: int) -> Iterator[str]:
    """Follow one cell from the table through the steps that come before the imputation."""
    if not (pipeline := calc.model.pipeline).steps:
        return
    variable, position = pipeline.remaining[j], int(calc.result.rows[i])
    row = np.array([[column.store.item(column.slot, position) for column in pipeline.variables]])

    def quoted(value: float) -> str:
        return tex_number(format_value(value), enclosed=True)

    for fitted in pipeline.steps:
        after = fitted.applied(fitted.step.apply, row)
        if variable in (own := fitted.own_variables):
            column, values = own.index(variable), fitted.own(row)[0]
            formula, constants = fitted.step.worked(values, column)
            numbers = {name: quoted(value) for name, value in {"x": values[column], **constants}.items()}
            worked = _Symbols(formula).substitute(numbers)
            answer = tex_number(format_value(after[0, fitted.remaining.index(variable)]))
            worked = (
                rf"{answer} \quad \text{{{tr('unchanged')}}}" if formula == "$x" else f"{worked} = {answer}"
            )
            yield rf"\text{{{fitted.step.title}:}} \quad {worked}"
        row = after


def _transformed(w: _Derivation, i: int, j: int) -> _Texts:
    transform, (centre, size) = w.model.pipeline.transform, w.calc.row_constants(i)
    own, note = transform.formula(w.take("data", i, j)(enclosed=False), j), ""
    if transform.rows:
        w.take("data", i, None)
        own = tex_standardised(own, centre if transform.rows == "snv" else None, size, (1, 1))
        note = (
            tr("The mean and the standard deviation are those of the row.")
            if transform.rows == "snv"
            else tr("The divisor is the row's Euclidean norm: the root of its sum of squares.")
        )
    return tr("Transformed {variable} in row {row}", **w.names(i, j)), f"u = {own} = {w.answer}", note


def _mean(w: _Derivation, _: int, j: int) -> _Texts:
    count, value = w.calc.count, w.take(w.calc.inputs, None, j)
    formula = rf"m = \frac{{{_sum(count, lambda i: value(i, j))}}}{{{count:,}}} = {w.answer}"
    return tr("Mean of {variable}", variable=w.variable(j)), formula, w.terms_note(count)


def _centred(w: _Derivation, i: int, j: int) -> _Texts:
    formula = f"d = {w.take(w.calc.inputs, i, j)(enclosed=False)} - {w.take('mean', 0, j)()} = {w.answer}"
    return tr("Centred {variable} in row {row}", **w.names(i, j)), formula, ""


def _spread(w: _Derivation, _: int, j: int) -> _Texts:
    calc, spread, name = w.calc, w.calc.spread, w.variable(j)
    title = tr("Spread of {variable}", variable=name)
    if spread is None:
        return title, "s = 1", tr("This scaling does not divide the columns.")
    scaler = w.model.scaler
    # A column of tiny numbers under Pareto scaling has as small a deviation, but is not at its mean.
    if calc.deviations[j] < CONSTANT_SD and (calc.result.inputs[:2, j] == scaler.mean[j]).all():
        return title, f"s = {w.answer}", tr("A constant has no spread, so any divisor leaves it at zero.")
    value = w.take("centred", None, j)
    if scaler.start is not None:
        low = float(scaler.start[j] - scaler.mean[j])
        ends = (tex_marked(0, format_value(end, w.value), True) for end in (low + w.value, low))
        return title, f"s = {' - '.join(ends)} = {w.answer}", str(spread.span)
    if spread.power not in (0.5, 0.25):
        return title, f"s = {spread_formula(calc)} = {w.answer}", ""
    squares = _sum(calc.count, lambda i: f"{value(i, j)}^2")
    root = rf"\sqrt{{\frac{{{squares}}}{{{_divisor(calc.count, calc.recipe.ddof)}}}}}"
    if spread.power == 0.25:
        formula = rf"s = \sqrt{{{root}}} = \sqrt{{{tex_number(format_value(w.value**2))}}} = {w.answer}"
        return title, formula, w.terms_note(calc.count)
    title = tr("Standard deviation of {variable}", variable=name)
    return title, f"s = {root} = {w.answer}", w.terms_note(calc.count)


def _divisor(count: int, ddof: int) -> str:
    return f"{count:,} - {ddof}" if ddof else f"{count:,}"


def _scaled(w: _Derivation, i: int, j: int) -> _Texts:
    calc = w.calc
    bottom, top = (w.take(*cell)(enclosed=False) for cell in (("spread", 0, j), ("centred", i, j)))
    start, mean = calc.tables[calc.inputs].text(i, j), calc.tables["mean"].text(0, j)
    whole = rf"\frac{{{tex_number(start)} - {tex_number(mean, True)}}}{{{bottom}}}"
    title = (
        tr("Z-score of {variable} in row {row}", **w.names(i, j))
        if calc.recipe.scaling == "zscore"
        else tr("Scaled {variable} in row {row}", **w.names(i, j))
    )
    return title, rf"z = {whole} = \frac{{{top}}}{{{bottom}}} = {w.answer}", ""


def _covariance(w: _Derivation, j: int, k: int) -> _Texts:
    count, ddof, one = w.calc.count, w.calc.recipe.eigenvalue_ddof, w.take("scaled", None, j)
    if j == k:
        title = tr("Variance of scaled {variable}", variable=w.variable(j))
        terms = _sum(count, lambda i: f"{one(i, j)}^2")
    else:
        title = tr("Covariance of scaled {one} and {other}", one=w.variable(j), other=w.variable(k))
        other = w.take("scaled", None, k)
        terms = _sum(count, lambda i: f"{one(i, j)} × {other(i, k)}")
    total = rf"\frac{{{tex_number(format_value(w.value * (count - ddof)))}}}{{{count - ddof:,}}}"
    formula = rf"c = \frac{{1}}{{{_divisor(count, ddof)}}} × [{terms}] = {total} = {w.answer}"
    return title, formula, w.terms_note(count)


def _eigenvalue(w: _Derivation, _: int, k: int) -> _Texts:
    width, entry, weight = w.calc.width, w.take("covariance", None, None), w.take("weights", None, k)

    def term(index: int) -> str:
        a, b = divmod(index, width)
        return f"{weight(a, k)} × {entry(a, b)} × {weight(b, k)}"

    formula = rf"λ = \mat{{w}}^{{\text{{T}}}} \mat{{C}} \mat{{w}} = {_sum(width**2, term)} = {w.answer}"
    note = tr("The variance along its eigenvector: one term for each cell of C.")
    return tr("Eigenvalue of {component}", component=component_name(k)), formula, note


def _weight(w: _Derivation, j: int, k: int) -> _Texts:
    width = w.calc.width
    entry, weight = w.take("covariance", j, None), w.take("weights", None, k)
    value = w.take("eigenvalues", 0, k)
    terms = _sum(width, lambda b: f"{entry(j, b)} × {weight(b, k)}")
    title = tr("Weight of {variable} in {component}", variable=w.variable(j), component=component_name(k))
    note = tr("A solver finds all the weights together. This checks that Cw = λw.")
    return title, rf"w = \frac{{1}}{{{value()}}} × [{terms}] = {w.answer}", note


def _score(w: _Derivation, i: int, k: int) -> _Texts:
    value, weight = w.take("scaled", i, None), w.take("weights", None, k)
    terms = _sum(w.calc.width, lambda j: f"{value(i, j)} × {weight(j, k)}")
    return w.score_title(i, k), f"t = {terms} = {w.answer}", w.terms_note(w.calc.width)


def _share(w: _Derivation, cumulative: int, k: int) -> _Texts:
    first, name = 0 if cumulative else k, component_name(k)
    part, every = w.take("eigenvalues", 0, range(first, k + 1)), w.take("eigenvalues", 0, None)
    top = _sum(k + 1 - first, lambda index: part(0, first + index))
    bottom = _sum(w.model.rank, lambda index: (part if first <= index <= k else every)(0, index))
    title = (
        tr("Cumulative explained variance up to {component}", component=name)
        if cumulative
        else tr("Explained variance of {component}", component=name)
    )
    return title, rf"\frac{{{top}}}{{{bottom}}} = {w.answer}", tr("That is {share:.2%}.", share=w.value)


def _kept(w: _Derivation, i: int, k: int) -> _Texts:
    formula = f"t = {w.take('scores', i, k)(enclosed=False)} = {w.answer}"
    return w.score_title(i, k), formula, tr("A kept score is copied as it is.")


def _reconstructed(w: _Derivation, i: int, j: int) -> _Texts:
    calc, transform = w.calc, w.model.pipeline.transform
    score, weight = w.take("kept", i, None), w.take("weights", j, range(calc.kept))
    terms = _sum(calc.kept, lambda k: f"{score(i, k)} × {weight(j, k)}")
    whole = f"{w.take('mean', 0, j)(enclosed=False)} + {w.take('spread', 0, j)()} × [{terms}]"
    if transform.rows:
        centre, size = calc.row_constants(i)
        whole = f"{tex_number(format_value(size), True)} × ({whole})"
        whole = f"{tex_number(format_value(centre, size))} + {whole}" if transform.rows == "snv" else whole
    whole = transform.formula(whole, j, inverse=True)
    value = calc.tables["data"].text(i, j)
    note = (
        tr("After the preparation steps, it was {value}.", value=value)
        if w.model.pipeline.steps
        else tr("The table has {value}.", value=value)
    )
    title = tr("Reconstructed {variable} in row {row}", **w.names(i, j))
    return title, rf"\hat{{x}} = {whole} = {w.answer}", note


_EXPLAINERS: dict[str, Callable[[_Derivation, int, int], _Texts]] = {
    "data": _datum,
    "transformed": _transformed,
    "mean": _mean,
    "centred": _centred,
    "spread": _spread,
    "scaled": _scaled,
    "covariance": _covariance,
    "eigenvalues": _eigenvalue,
    "weights": _weight,
    "scores": _score,
    "shares": _share,
    "kept": _kept,
    "rebuilt": _reconstructed,
}
