"""How one number of a walk comes about: its sum with the real values in it, and the cells they come from.

Long sums are abbreviated, and their totals are known from the model, so the number of rows costs nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.text import shorten, tr
from engine.stats.pca.model import component_name
from engine.teach.steps.notation import figure, marked, rounded, standardised
from engine.teach.steps.story import spread_formula
from engine.teach.steps.walk import Cell, Walk

MOST_TERMS = 5


@dataclass(frozen=True)
class Source:
    """A block of cells, and the mark that their values carry in the formula."""

    table: str
    rows: range
    columns: range
    mark: int

    def holds(self, row: int, column: int) -> bool:
        return row in self.rows and column in self.columns


@dataclass(frozen=True)
class Arithmetic:
    title: str
    # In the notation of engine/present/formula.py.
    formula: str
    note: str
    sources: tuple[Source, ...]


def explain(walk: Walk, cell: Cell) -> Arithmetic:
    working = _Working(walk, cell)
    title, formula, note = _EXPLAINERS[cell.table](working, cell.row, cell.column)
    return Arithmetic(title, formula, note, tuple(working.sources))


def _sum(count: int, term: Callable[[int], str]) -> str:
    if count <= MOST_TERMS:
        return " + ".join(map(term, range(count)))
    return " + ".join([term(0), term(1), term(2), r"\dots", term(count - 1)])


def _span(index: int | range | None, length: int) -> range:
    if index is None:
        return range(length)
    return range(index, index + 1) if isinstance(index, int) else index


class _Working:
    def __init__(self, walk: Walk, cell: Cell) -> None:
        self.walk, self.model, self.value = walk, walk.model, walk.value(cell)
        self.answer = figure(walk.tables[cell.table].text(cell.row, cell.column))
        self.sources: list[Source] = []

    def take(self, table: str, row: int | range | None, column: int | range | None) -> Callable[..., str]:
        """Note a source, where None is every row or column, and return the means to quote its cells."""
        numbers, mark = self.walk.tables[table], len(self.sources)
        rows, columns = _span(row, numbers.rows.length), _span(column, numbers.columns.length)
        self.sources.append(Source(table, rows, columns, mark))

        def quote(i: int = rows[0], j: int = columns[0], enclosed: bool = True) -> str:
            return marked(mark, numbers.text(i, j), enclosed)

        return quote

    def names(self, row: int, column: int) -> dict[str, str]:
        return {"row": self.walk.row_name(row), "variable": self.variable(column)}

    def variable(self, column: int) -> str:
        return shorten(self.model.features[column], 28)

    def terms_note(self, count: int) -> str:
        return tr("The sum has {n:,} terms.", n=count) if count > MOST_TERMS else ""


Told = tuple[str, str, str]


def _datum(w: _Working, i: int, j: int) -> Told:
    note = (
        tr("It is missing in the table, and was filled with this estimate.")
        if w.walk.is_filled(i, j)
        else tr("It comes straight from the table.")
    )
    return tr("{variable} in row {row}", **w.names(i, j)), f"x = {w.answer}", note


def _transformed(w: _Working, i: int, j: int) -> Told:
    transform, (centre, size) = w.model.pipeline.transform, w.walk.row_constants(i)
    own, note = transform.formula(w.take("data", i, j)(enclosed=False), j), ""
    if transform.rows:
        w.take("data", i, None)
        own = standardised(own, centre if transform.rows == "snv" else None, size, (1, 1))
        note = (
            tr("The mean and the standard deviation are those of the row.")
            if transform.rows == "snv"
            else tr("The divisor is the length of the row: the root of its sum of squares.")
        )
    return tr("Transformed {variable} in row {row}", **w.names(i, j)), f"u = {own} = {w.answer}", note


def _mean(w: _Working, _: int, j: int) -> Told:
    count, value = w.walk.count, w.take(w.walk.inputs, None, j)
    formula = rf"m = \frac{{{_sum(count, lambda i: value(i, j))}}}{{{count:,}}} = {w.answer}"
    return tr("Mean of {variable}", variable=w.variable(j)), formula, w.terms_note(count)


def _centred(w: _Working, i: int, j: int) -> Told:
    formula = f"d = {w.take(w.walk.inputs, i, j)(enclosed=False)} - {w.take('mean', 0, j)()} = {w.answer}"
    return tr("Centred {variable} in row {row}", **w.names(i, j)), formula, ""


def _spread(w: _Working, _: int, j: int) -> Told:
    walk, spread, name = w.walk, w.walk.spread, w.variable(j)
    title = tr("Spread of {variable}", variable=name)
    if spread is None:
        return title, "s = 1", tr("This scaling does not divide the columns.")
    scaler = w.model.scaler
    # A column of tiny numbers under Pareto scaling has as small a deviation, but is not at its mean.
    if walk.deviations[j] < 1e-12 and (walk.result.inputs[:2, j] == scaler.mean[j]).all():
        return title, f"s = {w.answer}", tr("A constant has no spread, so any divisor leaves it at zero.")
    value = w.take("centred", None, j)
    if scaler.start is not None:
        low = float(scaler.start[j] - scaler.mean[j])
        ends = (marked(0, rounded(end, w.value), True) for end in (low + w.value, low))
        return title, f"s = {' - '.join(ends)} = {w.answer}", str(spread.span)
    if spread.power not in (0.5, 0.25):
        return title, f"s = {spread_formula(walk)} = {w.answer}", ""
    squares = _sum(walk.count, lambda i: f"{value(i, j)}^2")
    root = rf"\sqrt{{\frac{{{squares}}}{{{_divisor(walk.count, walk.recipe.ddof)}}}}}"
    if spread.power == 0.25:
        formula = rf"s = \sqrt{{{root}}} = \sqrt{{{figure(rounded(w.value**2))}}} = {w.answer}"
        return title, formula, w.terms_note(walk.count)
    title = tr("Standard deviation of {variable}", variable=name)
    return title, f"s = {root} = {w.answer}", w.terms_note(walk.count)


def _divisor(count: int, ddof: int) -> str:
    return f"{count:,} - {ddof}" if ddof else f"{count:,}"


def _scaled(w: _Working, i: int, j: int) -> Told:
    walk = w.walk
    bottom, top = (w.take(*cell)(enclosed=False) for cell in (("spread", 0, j), ("centred", i, j)))
    start, mean = walk.tables[walk.inputs].text(i, j), walk.tables["mean"].text(0, j)
    whole = rf"\frac{{{figure(start)} - {figure(mean, True)}}}{{{bottom}}}"
    title = (
        tr("Z-score of {variable} in row {row}", **w.names(i, j))
        if walk.recipe.scaling == "zscore"
        else tr("Scaled {variable} in row {row}", **w.names(i, j))
    )
    return title, rf"z = {whole} = \frac{{{top}}}{{{bottom}}} = {w.answer}", ""


def _covariance(w: _Working, j: int, k: int) -> Told:
    count, ddof, one = w.walk.count, w.walk.recipe.eigenvalue_ddof, w.take("scaled", None, j)
    if j == k:
        title = tr("Variance of scaled {variable}", variable=w.variable(j))
        terms = _sum(count, lambda i: f"{one(i, j)}^2")
    else:
        title = tr("Covariance of scaled {one} and {other}", one=w.variable(j), other=w.variable(k))
        other = w.take("scaled", None, k)
        terms = _sum(count, lambda i: f"{one(i, j)} × {other(i, k)}")
    total = rf"\frac{{{figure(rounded(w.value * (count - ddof)))}}}{{{count - ddof:,}}}"
    formula = rf"c = \frac{{1}}{{{_divisor(count, ddof)}}} × [{terms}] = {total} = {w.answer}"
    return title, formula, w.terms_note(count)


def _eigenvalue(w: _Working, _: int, k: int) -> Told:
    width, entry, weight = w.walk.width, w.take("covariance", None, None), w.take("weights", None, k)

    def term(index: int) -> str:
        a, b = divmod(index, width)
        return f"{weight(a, k)} × {entry(a, b)} × {weight(b, k)}"

    formula = rf"λ = \mat{{w}}^{{\text{{T}}}} \mat{{C}} \mat{{w}} = {_sum(width**2, term)} = {w.answer}"
    note = tr("The variance along its eigenvector: one term for each cell of C.")
    return tr("Eigenvalue of {component}", component=component_name(k)), formula, note


def _weight(w: _Working, j: int, k: int) -> Told:
    width = w.walk.width
    entry, weight, value = (
        w.take("covariance", j, None),
        w.take("weights", None, k),
        w.take("eigenvalues", 0, k),
    )
    terms = _sum(width, lambda b: f"{entry(j, b)} × {weight(b, k)}")
    title = tr("Weight of {variable} in {component}", variable=w.variable(j), component=component_name(k))
    note = tr("A solver finds all the weights together. This checks that Cw = λw.")
    return title, rf"w = \frac{{1}}{{{value()}}} × [{terms}] = {w.answer}", note


def _score(w: _Working, i: int, k: int) -> Told:
    value, weight = w.take("scaled", i, None), w.take("weights", None, k)
    terms = _sum(w.walk.width, lambda j: f"{value(i, j)} × {weight(j, k)}")
    title = tr("Score of row {row} on {component}", row=w.walk.row_name(i), component=component_name(k))
    return title, f"t = {terms} = {w.answer}", w.terms_note(w.walk.width)


def _share(w: _Working, running: int, k: int) -> Told:
    first, name = 0 if running else k, component_name(k)
    part, every = w.take("eigenvalues", 0, range(first, k + 1)), w.take("eigenvalues", 0, None)
    top = _sum(k + 1 - first, lambda index: part(0, first + index))
    bottom = _sum(w.model.rank, lambda index: (part if first <= index <= k else every)(0, index))
    title = (
        tr("Share of the variance up to {component}", component=name)
        if running
        else tr("Share of the variance in {component}", component=name)
    )
    return title, rf"\frac{{{top}}}{{{bottom}}} = {w.answer}", tr("That is {share:.2%}.", share=w.value)


def _kept(w: _Working, i: int, k: int) -> Told:
    title = tr("Score of row {row} on {component}", row=w.walk.row_name(i), component=component_name(k))
    formula = f"t = {w.take('scores', i, k)(enclosed=False)} = {w.answer}"
    return title, formula, tr("A kept score is copied as it is.")


def _rebuilt(w: _Working, i: int, j: int) -> Told:
    walk, transform = w.walk, w.model.pipeline.transform
    score, weight = w.take("kept", i, None), w.take("weights", j, range(walk.kept))
    terms = _sum(walk.kept, lambda k: f"{score(i, k)} × {weight(j, k)}")
    whole = f"{w.take('mean', 0, j)(enclosed=False)} + {w.take('spread', 0, j)()} × [{terms}]"
    if transform.rows:
        centre, size = walk.row_constants(i)
        whole = f"{figure(rounded(size), True)} × ({whole})"
        whole = f"{figure(rounded(centre, size))} + {whole}" if transform.rows == "snv" else whole
    whole = transform.formula(whole, j, inverse=True)
    note = tr("The table has {value}.", value=walk.tables["data"].text(i, j))
    return (
        tr("Reconstructed {variable} in row {row}", **w.names(i, j)),
        rf"\hat{{x}} = {whole} = {w.answer}",
        note,
    )


_EXPLAINERS: dict[str, Callable[[_Working, int, int], Told]] = {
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
    "rebuilt": _rebuilt,
}
