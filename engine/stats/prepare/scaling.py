"""The scalings. To add one, add an entry to SCALINGS: the window and the command line list them from here.

Each entry holds its arithmetic and its words together, so that it is the only place to edit. For the column
scalings, see van den Berg and others (2006), BMC Genomics 7.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError, Remedy, too_large
from engine.core.recipe import Recipe, Role
from engine.core.table import CONSTANT_SPREAD, NumberColumn
from engine.core.text import Text, listing
from engine.stats.prepare.moments import Moments
from engine.stats.prepare.steps.rows import RowScaling


@dataclass(frozen=True)
class Spread:
    """What a scaling divides each column by: how it is measured, and how pages and scripts write it."""

    name: Text
    # From the moments and the ddof.
    measure: Callable[[Moments, int], Vector]
    # For the Steps page: its sentences, its formula (SD stands for that of the standard deviation), and the
    # lines of NumPy that make `s` from the centred `D`.
    story: Text
    formula: str
    numpy: tuple[str, ...]
    # For the exported script: an expression in the frame {known}.
    pandas: str
    # The Steps page works it out in full if it is the variance to the power 0.5 or 0.25, or the distance up
    # from a `start`, as the sentence `span` says. Otherwise it gives the formula and the answer.
    power: float = 0
    start: Callable[[Moments], Vector] | None = None
    span: Text | None = None
    # If it can be zero in a column that varies: the refusal, from the names of such columns.
    when_zero: Callable[[Text], Text] | None = None


STANDARD_DEVIATION = Spread(
    Text("Standard deviation"),
    lambda moments, ddof: moments.standard_deviation(ddof),
    Text(
        "Dividing by the standard deviation gives z-scores, which have no units. Now no variable counts "
        "for more just because its numbers are larger."
    ),
    "SD",
    ("s = D.std(axis=0, ddof={ddof})",),
    "{known}.std(ddof={ddof})",
    power=0.5,
)
ROOT_OF_DEVIATION = Spread(
    Text("Root of the SD"),
    lambda moments, ddof: np.sqrt(moments.standard_deviation(ddof)),
    Text(
        "Pareto scaling divides by the square root of the standard deviation. Wide variables still count "
        "for more, but less so than before."
    ),
    r"\sqrt{SD}",
    ("s = np.sqrt(D.std(axis=0, ddof={ddof}))",),
    "np.sqrt({known}.std(ddof={ddof}))",
    power=0.25,
)
RANGE = Spread(
    Text("Range"),
    lambda moments, ddof: moments.high - moments.low,
    Text("Each column is divided by its range. This equals stretching it from 0 to 1 and then centring it."),
    r"\text{max}_j - \text{min}_j",
    ("s = D.max(axis=0) - D.min(axis=0)",),
    "({known}.max() - {known}.min())",
    start=lambda moments: moments.low,
    span=Text("The largest value of the column minus the smallest."),
)
INTERQUARTILE_RANGE = Spread(
    Text("Interquartile range"),
    lambda moments, ddof: moments.quartiles[2] - moments.quartiles[0],
    Text(
        "Each column is divided by its interquartile range, which outliers hardly move. This equals "
        "robust scaling followed by centring."
    ),
    "Q_{3j} - Q_{1j}",
    ("q1, q3 = np.quantile(D, [0.25, 0.75], axis=0)", "s = q3 - q1"),
    "({known}.quantile(0.75) - {known}.quantile(0.25))",
    start=lambda moments: moments.quartiles[0],
    span=Text("The upper quartile of the column minus the lower."),
    when_zero=lambda names: Text(
        "Robust scaling cannot divide by the interquartile range of {names}, which is zero.", names=names
    ),
)


@dataclass(frozen=True)
class Scaling:
    """A rule of the form (x - origin) / spread, with one origin and one spread for each variable."""

    title: Text
    explanation: Text
    origin: Callable[[Moments], Vector]
    # None where the columns are not divided.
    spread: Spread | None
    # In the notation of engine/present/formula.py.
    formula: str
    # Its sentence in a report's methods paragraph.
    in_a_paper: Text
    # What the origin is called. None where it is not fitted.
    origin_name: Text | None = None
    # What is done to each row first.
    rows: RowScaling | None = None

    def spreads(self, moments: Moments, ddof: int) -> Vector:
        return self.spread.measure(moments, ddof) if self.spread else np.ones_like(moments.mean)


SCALINGS = {
    "zscore": Scaling(
        Text("Z-score"),
        Text(
            "Subtract the mean and divide by the standard deviation, so that every variable counts equally."
        ),
        origin=lambda moments: moments.mean,
        spread=STANDARD_DEVIATION,
        formula=r"z = \frac{x - \bar{x}}{s}",
        in_a_paper=Text("Each variable was centred on its mean and divided by its standard deviation."),
        origin_name=Text("Mean"),
    ),
    "center": Scaling(
        Text("Centre only"),
        Text("Subtract the mean and keep the units. Right when all the variables share one unit."),
        origin=lambda moments: moments.mean,
        spread=None,
        formula=r"z = x - \bar{x}",
        in_a_paper=Text("Each variable was centred on its mean, and not scaled."),
        origin_name=Text("Mean"),
    ),
    "minmax": Scaling(
        Text("Min-max"),
        Text("Stretch each variable to run from 0 to 1. One extreme value can squeeze all the others."),
        origin=lambda moments: moments.low,
        spread=RANGE,
        formula=r"z = \frac{x - x_{\text{min}}}{x_{\text{max}} - x_{\text{min}}}",
        in_a_paper=Text("Each variable was rescaled to the range from 0 to 1."),
        origin_name=Text("Minimum"),
    ),
    "robust": Scaling(
        Text("Robust"),
        Text("Subtract the median and divide by the interquartile range, which outliers hardly move."),
        origin=lambda moments: moments.quartiles[1],
        spread=INTERQUARTILE_RANGE,
        formula=r"z = \frac{x - Q_2}{Q_3 - Q_1}",
        in_a_paper=Text("Each variable was centred on its median and divided by its interquartile range."),
        origin_name=Text("Median"),
    ),
    "pareto": Scaling(
        Text("Pareto"),
        Text("Divide by the square root of the standard deviation: halfway between centring and z-scores."),
        origin=lambda moments: moments.mean,
        spread=ROOT_OF_DEVIATION,
        formula=r"z = \frac{x - \bar{x}}{\sqrt{s}}",
        in_a_paper=Text(
            "Each variable was centred on its mean and divided by the square root of its standard deviation "
            "(Pareto scaling)."
        ),
        origin_name=Text("Mean"),
    ),
    "unit": Scaling(
        Text("Unit-length rows"),
        Text("Give every row the length 1, so that only its proportions count."),
        origin=lambda moments: np.zeros_like(moments.mean),
        spread=None,
        rows="unit",
        formula=r"z_{ij} = \frac{x_{ij}}{\sqrt{\sum_k x_{ik}^2}}",
        in_a_paper=Text("Each observation was scaled to unit Euclidean length."),
    ),
    "snv": Scaling(
        Text("SNV"),
        Text("Z-score each row instead of each column, which removes baseline and scatter from spectra."),
        origin=lambda moments: np.zeros_like(moments.mean),
        spread=None,
        rows="snv",
        formula=r"z_{ij} = \frac{x_{ij} - \bar{x}_i}{s_i}",
        in_a_paper=Text(
            "Each observation was centred on its own mean and divided by its own standard deviation "
            "(standard normal variate)."
        ),
    ),
}


@dataclass(frozen=True, eq=False)
class Scaler:
    """A scaling's fitted constants. PCA centres after any scaling, so it needs the mean as well."""

    origin: Vector
    spread: Vector
    mean: Vector
    # The lower end of a spread that is a range.
    start: Vector | None = None

    def scaled(self, values: Matrix, columns: slice | int = slice(None)) -> Matrix:
        return (values - self.origin[columns]) / self.spread[columns]

    def centred(self, values: Matrix, columns: slice | int = slice(None)) -> Matrix:
        """Scale and centre in one step, subtracting first so that a large offset costs no digits."""
        centred = values - self.mean[columns]
        centred *= 1 / self.spread[columns]
        return centred


def fit_scaler(moments: Moments, recipe: Recipe, variables: Sequence[NumberColumn]) -> Scaler:
    """`moments` are those of the transformed values, and `variables` name their columns in a refusal."""
    rule = SCALINGS[recipe.scaling]
    # A constant that the user insists on has no spread to divide by. It stays at zero and gets no weight.
    spread = np.where(
        moments.constant, np.maximum(np.abs(moments.mean), 1), rule.spreads(moments, recipe.ddof)
    )
    origin = rule.origin(moments)
    # Quartiles that differ only in their last digits, as 0.3 and 0.1 + 0.2 do, are as good as equal.
    is_zero, refusal = spread <= CONSTANT_SPREAD * np.abs(origin), rule.spread and rule.spread.when_zero
    if refusal and (bad := list(compress(variables, is_zero))):
        remedy = Remedy(Text("Leave them out"), roles={column.id: Role.SUPPLEMENTARY for column in bad})
        if len(bad) == len(variables):
            remedy = Remedy(Text("Use z-scores"), recipe={"scaling": "zscore"})
        raise InputError(refusal(listing([column.name for column in bad])), remedy)
    if spread.min() < np.finfo(float).tiny:
        raise too_large()
    start = rule.spread.start(moments) if rule.spread and rule.spread.start else None
    return Scaler(origin, spread, moments.mean, start)
